//! A program's records, in which no layout is guessed.

use super::{given, load};
use crate::sheet::Layout;

#[track_caller]
fn assert_records(text: &str, rows: &str) {
    assert_eq!(load(&mut given(Layout::Records, &[("", text)]), ""), (rows.into(), String::new()));
}

#[test]
fn the_first_row_has_the_names_whatever_they_look_like() {
    assert_records("'1|'2.5\n3|4", "1|2.5\n3|4");
}

#[test]
fn every_other_row_is_data() {
    assert_records(
        "a|n\nx|10\n|20\nTotal|30\n|\nNote: y|",
        "a|n\n'x'|10\nNULL|20\n'Total'|30\nNULL|NULL\n'Note: y'|NULL",
    );
    assert_records("a|b\nx|y\na|b", "a|b\n'x'|'y'\n'a'|'b'");
}

#[test]
fn quoted_codes_stay_text_and_quoted_amounts_do_not() {
    assert_records("zip|userId|id|price\n'80331|'7|7|'12.50", "zip|userId|id|price\n'80331'|'7'|7|12.5");
}

#[test]
fn an_empty_list_is_not_called_damaged() {
    let mut file = crate::table::Spreadsheet::open("a.json", std::io::Cursor::new("[]")).unwrap();
    crate::tests::assert_has(file.sheets().unwrap_err().to_string(), "holds no JSON records");
}
