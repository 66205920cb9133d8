use std::io::Cursor;

use proptest::prelude::*;

use super::{load, refusal};
use crate::table::Spreadsheet;
use crate::tests::{assert_has, assert_lacks, seeded};

const SALES: &str = "shop|sales\n'Quay'|10\n'Hill'|2.5";
const QUAY: &str = r#"{"shop": "Quay", "sales": 10}"#;
const HILL: &str = r#"{"sales": 2.5, "shop": "Hill"}"#;

fn read(json: &str) -> String {
    load("a.json", json).unwrap()
}

#[test]
fn records_are_rows_however_they_are_set_apart() {
    for json in [
        format!("[{QUAY},{HILL}]"),
        format!("\u{FEFF}[\r\n{QUAY},\r\n{HILL},\r\n]\r\n"),
        format!("\n{QUAY}\n\n{HILL}\n"),
        format!("{QUAY}{HILL}"),
        format!("[{QUAY}]\n[]\n[{HILL}]"),
        r#"[["shop", "sales"], ["Quay", 10], ["Hill", 2.5]]"#.into(),
        "[\"shop\", \"sales\"]\n[\"Quay\", 10]\n[\"Hill\", 2.5]".into(),
    ] {
        let wide: Vec<u8> = "\u{FEFF}"
            .encode_utf16()
            .chain(json.trim_start_matches('\u{FEFF}').encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect();
        for name in ["a.json", "a.jsonl", "a.NDJSON"] {
            assert_eq!(load(name, &json).unwrap(), SALES, "{json}");
            assert_eq!(load(name, &wide).unwrap(), SALES, "{json}");
        }
    }
    assert_eq!(load("export.txt", format!("{QUAY}\n{HILL}")).unwrap(), SALES);
    assert_eq!(crate::text("a.json", QUAY.as_bytes()).unwrap(), QUAY);
}

#[test]
fn each_wrapped_array_is_a_sheet_and_the_rest_is_named() {
    let json =
        format!(r#"{{"links": [{{"a": 1}}], "unit": "kEUR", "result": {{"rows": [{QUAY}, {HILL}], "tags": ["a"]}}}}"#);
    let note = r#"[Left out, since they stand beside the records: unit = "kEUR", result.tags.]"#;
    assert_eq!(read(&json), format!("# result.rows\n{SALES}\n{note}\n# links\na\n1\n{note}"));
}

#[test]
fn an_object_before_the_array_of_records_is_named() {
    let note = r#"[Left out, since they stand beside the records: {"page": 1}.]"#;
    assert_eq!(read(&format!(r#"[{{"page": 1}}, [{QUAY}, {HILL}]]"#)), format!("{SALES}\n{note}"));
}

#[test]
fn records_under_their_ids_get_a_key() {
    let expected = "key|shop|sales\n'q'|'Quay'|10\n'h'|'Hill'|2.5";
    assert_eq!(read(&format!(r#"{{"q": {QUAY}, "h": {HILL}}}"#)), format!("# data\n{expected}"));
    assert_eq!(read(&format!(r#"{{"shops": {{"q": {QUAY}, "h": {HILL}}}}}"#)), format!("# shops\n{expected}"));
    let many: Vec<String> = (0..2_100).map(|id| format!(r#""u{id}": {id}"#)).collect();
    assert!(read(&format!("{{{}}}", many.join(","))).ends_with("\n'u2099'|2099"));
}

#[test]
fn columns_that_stand_apart_are_put_side_by_side() {
    let indexed = "# data\nindex|shop|sales\n0|'Quay'|10\n1|'Hill'|2.5";
    assert_eq!(read(r#"{"shop": {"0": "Quay", "1": "Hill"}, "sales": {"0": 10, "1": 2.5}}"#), indexed);
    assert_eq!(
        read(r#"{"columns": ["shop", "sales"], "index": [0, 1], "data": [["Quay", 10], ["Hill", 2.5]]}"#),
        indexed
    );
    assert_eq!(read(r#"{"shop": ["Quay", "Hill"], "sales": [10, 2.5]}"#), format!("# data\n{SALES}"));
    let described = r#"{"rows": [["Quay", 10], ["Hill", 2.5]], "columns": [{"name": "shop"}, {"name": "sales"}]}"#;
    assert_eq!(read(described), format!("# data\n{SALES}"));
    let list = format!("{:?}", (0..9_000).collect::<Vec<_>>());
    assert!(read(&format!(r#"{{"a": {list}, "b": {list}}}"#)).ends_with("\n8998|8998\n8999|8999"));
}

#[test]
fn arrays_without_names_get_numbered_columns() {
    assert_eq!(read(r#"[["Quay", 10], ["Hill"]]"#), "column_1|column_2\n'Quay'|10\n'Hill'|null");
    assert_eq!(read("[1, 2]"), "value\n1\n2");
    assert_has(read(r#"[["a", "b"], ["c", "d"]]"#), "could be data");
}

#[test]
fn nan_is_null_with_a_note() {
    let table = read(r#"[{"a": 1, "b": "x"}, {"a": NaN, "b": NaN}, {"a": NaN, "b": null}]"#);
    assert_has(&table, "1|'x'\nnull|null\nnull|null");
    assert_has(table, "[a: has NaN in 2 of its rows, which is NULL.]\n[b: has NaN in 1 of");
}

#[test]
fn inner_objects_are_columns_and_arrays_are_text() {
    let json = r#"[{"a": null, "tags": [1, "x \" y", {"z": 1.10}]}, {"a": {"b": {"c": 1}}, "d": NaN}, {}]"#;
    assert_has(read(json), "tags|a_b_c|d\n'[1,\"x \\\" y\",{\"z\":1.10}]'|null|null\nnull|1|null\nnull|null|null");
    assert_has(read(r#"{"a_b": 1, "a": {"b": 2}}"#), "a_b|a_b_2\n1|2");
    assert_has(read(r#"[{"a": 1, "a": 2}]"#), "a\n2\n[a: stands twice");
    let by_id: String = (0..2_100).map(|id| format!("{{\"n\": {id}, \"by\": {{\"u{id}\": 1}}}}\n")).collect();
    assert!(read(&by_id).ends_with("2099|'{\"u2099\":1}'"));
}

#[test]
fn a_key_that_comes_late_is_a_column_too() {
    let json = format!("{}{{\"late\": 7}}", "{\"a\": 1}\n".repeat(500));
    assert!(read(&json).starts_with("a|late\n1|null") && read(&json).ends_with("\nnull|7"));
}

#[test]
fn a_number_keeps_its_digits_or_a_note_says_so() {
    let json = r#"[{"id": 9007199254740993, "hash": -9007199254740993, "a": 1.234, "b": 1e3},
                   {"id": 7, "hash": 5, "a": 0.30000000000000004, "b": 8999999999999999}]"#;
    assert_has(
        read(json),
        "'9007199254740993'|'-9007199254740993'|1.234|1000\n'7'|'5'|0.30000000000000004|8999999999999999",
    );
    assert_lacks(read(json), "rounded");
    assert_has(
        read(r#"[{"a": 12345678901234567.89}]"#),
        "[a: is rounded to about 16 digits, as on line 1 (12345678901234567.89)",
    );
}

#[test]
fn a_broken_line_is_named() {
    for broken in [r#"{"a": 1"#, r#"{"a": }"#, r#"{"a": "b}"#, "oops", "}", "{'a': 1}"] {
        for name in ["a.json", "a.jsonl"] {
            assert_has(refusal(name, format!("{QUAY}\n\n{broken}\n{HILL}\n")), "line 3 is not valid JSON");
        }
    }
    assert_has(refusal("a.json", format!("[{QUAY},\n{{\n\"a\": 1,\n\"b\" 2}}]")), "line 4 is not valid JSON");
    assert_has(refusal("a.json", format!("[{QUAY},\n{HILL}")), "line 2 is not valid JSON (the file breaks off)");
    assert_has(refusal("a.json", format!("{{\"a\": [{QUAY},\n{HILL}")), "the file breaks off");
    assert_has(refusal("a.json", b"[{\"a\": \"\xE9\"}]"), "not in UTF-8");
    assert_has(refusal("a.jsonl", format!("{{\"a\": \"{}\"}}", "b".repeat(5 << 20))), "longer than 4 MB");
}

#[test]
fn the_columns_are_listed_without_reading_to_the_end() {
    let json = format!("[{}oops", format!("{QUAY},").repeat(1_000));
    let sheets = Spreadsheet::open("a.json", Cursor::new(&json)).unwrap().sheets().unwrap();
    assert_eq!(sheets, [(String::new(), vec!["shop".into(), "sales".into()])]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_text_and_number_survive(text in r#"x[a-z"\\\[\]{},: é]{0,12}(NaN)?x"#, number in -1e12..1e12_f64, is_pretty: bool) {
        let file = serde_json::json!({"rows": [{"text": text, "inner": {"n": number}}]});
        let json = if is_pretty { format!("{file:#}") } else { file.to_string() };
        prop_assert_eq!(read(&json), format!("# rows\ntext|inner_n\n'{text}'|{number}"));
    }

    #[test]
    fn any_tokens_give_a_table_or_an_error_about_json(json in r#"(\{|\}|\[|\]|,|"a":|"0":|"data":|"columns":|1|"b"|null|\n){0,20}"#) {
        if let Err(error) = load("a.json", &json) {
            prop_assert!(error.to_string().contains("JSON"), "{error}");
        }
    }
}
