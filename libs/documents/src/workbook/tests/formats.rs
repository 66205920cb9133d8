//! What number formats mean, for text and for SQL.

use proptest::prelude::*;

use super::xlsx::{data, number, workbook};
use super::{rows_and_notes, text};
use crate::tests::{assert_has, assert_lacks, seeded};

fn one_cell(value: f64, code: &str) -> Vec<u8> {
    let code = code.replace('<', "&lt;");
    let styles = format!(
        "<numFmts><numFmt numFmtId='164' formatCode='{code}'/></numFmts><cellXfs><xf numFmtId='164'/></cellXfs>"
    );
    workbook(&styles, "", &data(&[number(0, value)]), &[])
}

#[test]
fn text_has_what_is_shown_and_sql_what_is_stored() {
    let accounts = r#"_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"??_);_(@_)"#;
    for (value, code, shown, stored, note) in [
        (2.5e6, r#"0.0,,"M""#, "2.5M", "2500000", "in millions (2500000 as \"2.5M\")"),
        (2.5e6, r#""$"0.0,,"M""#, "$2.5M", "2500000<$>", "in millions"),
        (48e3, r#"0," TEUR""#, "48 TEUR", "48000<EUR>", "in thousands"),
        (35e3, r#"0\.0,"万元""#, "3.5万元", "35000<元>", "in ten thousands"),
        (2.5e3, r#"[<1000]0" g";0.0," kg""#, "2.5 kg", "2500", "in thousands"),
        (2.5, r#"0.0" M""#, "2.5 M", "2.5<M>", ""),
        (48.0, r#"0",000""#, "48,000", "48", "shows 48 as \"48,000\""),
        (-0.017, "0.0%", "-1.7%", "-0.017<%>", ""),
        (0.0, r#"0%;(0%);"-""#, "-", "0<%>", ""),
        (12.5, r#"0.0"%""#, "12.5%", "12.5<percent>", "holds percent, and no fractions"),
        (5.0, r#"0" kg""#, "5 kg", "5<kg>", ""),
        (5.0, r#"0" Cr""#, "5 Cr", "5<Cr>", ""),
        (-5.0, r#"0" Dr";0" Cr""#, "5 Cr", "-5", "a negative number is one that the sheet marks \"Cr\""),
        (-5.0, r#"₹0" Dr";₹0" Cr""#, "₹5 Cr", "-5<₹>", "a negative number"),
        (-5.0, "0;0", "5", "-5", "shows -5 as \"5\""),
        (5.0, "(0)", "(5)", "5", "shows 5 as \"(5)\""),
        (-5.0, "0;[Red]0", "-5", "-5", ""),
        (-5.0, accounts, "$(5)", "-5<$>", ""),
        (0.0, accounts, "$-", "0<$>", ""),
        (5.0, r"0\ [$Fr.-807]", "5 Fr.", "5<Fr.>", ""),
        (5.0, r#"0"*""#, "5*", "5", "shows 5 as \"5*\""),
        (0.0, r#"0;-0;"n/a""#, "n/a", "0", "shows 0 as \"n/a\""),
        (3.0, r#"[<5]"<5";0"#, "<5", "3", "shows 3 as \"<5\""),
        (42.0, ";;;", "[hidden by its format: 42]", "42", "a number format hides"),
        (0.0, "0;-0;;@", "", "0", ""),
        (12_345_678.0, "000-00-0000", "012-34-5678", "'012-34-5678'", ""),
        (1_234_567.0, r"#\ ###\ ##0", "1 234 567", "1234567", ""),
        (1.5, "[h]:mm", "36:00:00", "'36:00:00'", ""),
        (45_322.0, r#"[$-411]ggge"年"m"月"d"日";@"#, "2024-01-31", "'2024-01-31'", ""),
    ] {
        let file = one_cell(value, code);
        assert_has(text(&file), &format!("| {shown} |"));
        let (rows, notes) = rows_and_notes(&file);
        assert_eq!(rows, stored, "{code}");
        if note.is_empty() { assert_eq!(notes, "", "{code}") } else { assert_has(notes, note) }
    }
}

#[test]
fn a_format_may_be_named_by_its_number_alone() {
    for (id, shown) in [
        (3, "45,322"),
        (7, "$45,322.00"),
        (9, "4532200%"),
        (31, "2024-01-31"),
        (58, "2024-01-31"),
        (62, "45,322.00"),
        (999, "45322"),
    ] {
        let file =
            workbook(&format!("<cellXfs><xf numFmtId='{id}'/></cellXfs>"), "", &data(&[number(0, 45_322.0)]), &[]);
        assert_has(text(&file), &format!("| {shown} |"));
    }
}

#[test]
fn rounding_is_named_only_where_digits_are_lost() {
    assert_lacks(text(&one_cell(1.5, "0.00")), "rounded");
    assert_has(
        text(&one_cell(1.005, "0.00")),
        "rounded as the sheet shows them. sql_query has their full values.]\n| 1.01 |",
    );
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_format_changes_a_number_for_sql(value in -1e9..1e9, code in r#"(#,##0|0\.0),{0,2}(%|"k"| \[\$€\])?(;\(0,?\))?(;"-")?"#) {
        let (rows, _) = rows_and_notes(&one_cell(value, &code));
        prop_assert_eq!(rows.split('<').next().unwrap().parse::<f64>().unwrap(), value);
    }
}
