//! A sheet that shows its numbers in thousands: the text has them as shown, and SQL has them in full.

use serde_json::json;

use super::{assert_drafts, contradiction};
use crate::Source;

const NOTE: &str = "\n\n[farms.xlsx, column \"hens (thousand)\": SQL has the full values, but the sheet shows them in \
                    thousands (48200 as \"48.2\"): B2 (\"Fen\"), B3 (\"Moor\").]";
const FARMS: &str = "| farm | hens (thousand) |\n| --- | --- |\n| Fen | 48200 |\n| Moor | 7100 |";
const ALL: &str = r#"{"sql": "SELECT * FROM farms"}"#;
const DRAFTS: [&str; 6] = [
    "Moor has 7,100 hens, and Fen has 48.2 thousand.",
    "In total they have 55,300 hens.",
    "Moor has ⟦7.1 million⟧ hens.",
    "Fen has ⟦48.2 million⟧ hens.",
    "Moor has ⟦48,200⟧ hens.",
    "In total they have ⟦55.3 million⟧ hens.",
];

#[track_caller]
fn assert_query(sql: &str, table: &str, drafts: &[&str]) {
    let (arguments, result) = (json!({"sql": sql}).to_string(), format!("{table}{NOTE}"));
    assert_drafts(&[Source::tool("sql_query", &arguments, &result)], drafts);
}

#[test]
fn the_scale_of_the_heading_does_not_apply_to_full_values() {
    assert_query("SELECT * FROM farms", FARMS, &DRAFTS);
    assert_query(r#"SELECT farm, f."hens (thousand)" FROM farms f"#, FARMS, &DRAFTS);
    assert_query("SELECT * FROM farms", FARMS, &["Moor took $7,100.", "Moor took ⟦$7.1M⟧."]);
    let result = format!("{FARMS}{NOTE}");
    let sources = [Source::tool("sql_query", ALL, &result)];
    assert_eq!(contradiction(&sources, "Moor has 7.1 million hens.").as_deref(), Some("7100"));
    let old_xml =
        "\n\n[farms.xml, column \"hens (thousand)\": has the stored values: the sheet shows 48200 as \"48.2\".]";
    assert_drafts(&[Source::tool("sql_query", ALL, &format!("{FARMS}{old_xml}"))], &DRAFTS);
}

#[test]
fn nor_to_what_a_query_derives_from_them() {
    let drafts = ["They have 55,300 hens.", "They have ⟦55.3 million⟧ hens."];
    for (sql, heading) in [
        (r#"SELECT sum("hens (thousand)") AS hens FROM farms"#, "hens"),
        (r#"SELECT sum("hens (thousand)") AS hens_thousand FROM farms"#, "hens_thousand"),
        (r#"SELECT sum("hens (thousand)") FROM farms"#, r#"sum("hens (thousand)")"#),
        (r#"SELECT sum("hens (thousand)" * share) FROM farms"#, r#"sum("hens (thousand)" * share)"#),
        (r#"SELECT sum("hens (thousand)" * share) AS hens FROM farms"#, "hens"),
        (r#"WITH t AS (SELECT "hens (thousand)" AS n_k FROM farms) SELECT sum(n_k) AS hens FROM t"#, "hens"),
    ] {
        assert_query(sql, &format!("| {heading} |\n| --- |\n| 55300 |"), &drafts);
    }
    let result = format!("{FARMS}{NOTE}");
    let later = r#"{"sql": "SELECT sum(\"hens (thousand)\") AS hens FROM results.all"}"#;
    let kept = Source::tool("sql_query", ALL, &result).kept_as("all");
    assert_drafts(&[kept, Source::tool("sql_query", later, "| hens |\n| --- |\n| 55300 |")], &drafts);
}

#[test]
fn other_scales_still_apply() {
    let divided = "| farm | hens (thousand) |\n| --- | --- |\n| Fen | 48.2 |\n| Moor | 7.1 |";
    assert_query(r#"SELECT farm, "hens (thousand)" / 1000.0 AS "hens (thousand)" FROM farms"#, divided, &DRAFTS);
    let both = "| farm | hens (thousand) | eggs (thousand) |\n| --- | --- | --- |\n| Fen | 48200 | 930 |\n| Moor | 7100 | 165 |";
    assert_query("SELECT * FROM farms", both, &["Moor has 165,000 eggs.", "Moor has ⟦7.1 million⟧ hens."]);
    assert_drafts(&[Source::tool("sql_query", ALL, FARMS)], &["Moor has 7.1 million hens."]);
}

#[test]
fn as_text_the_cells_are_at_the_scale() {
    for heading in ["hens (thousand)", "hens"] {
        let text = format!(
            "## Sheet: S\n\n[A number format shows values in thousands: B2 holds 48200 and shows 48.2.]\n\
             | farm | {heading} |\n| Fen | 48.2 |\n| Moor | 7.1 |"
        );
        assert_drafts(&[Source::text(&text)], &DRAFTS);
        assert_drafts(&[Source::tool("read_file", r#"{"path": "farms.xlsx"}"#, &text)], &DRAFTS);
    }
}
