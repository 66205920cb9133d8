//! Numbers with units, and struck cells.

use super::{assert_notes, given, load};
use crate::sheet::Layout;

#[track_caller]
fn assert_column(cells: &[&str], values: &[&str], note: &str) {
    let sheet: String = cells.iter().map(|cell| format!("\na|{cell}")).collect();
    let (rows, notes) = load(&mut given(Layout::Grid, &[("", &format!("name|n{sheet}"))]), "");
    assert_eq!(rows.lines().skip(1).map(|row| &row[4..]).collect::<Vec<_>>(), values);
    assert_notes(&notes, note);
}

#[test]
fn unlike_units_stay_text() {
    for cells in [["500@Dr", "200@Cr"], ["500 Dr", "200 Cr"]] {
        assert_column(&cells, &["'500 Dr'", "'200 Cr'"], "its units differ (Cr, Dr)");
    }
    assert_column(&["500Dr", "200Cr"], &["'500Dr'", "'200Cr'"], "its units differ (Cr, Dr)");
    assert_column(&["5@kg", "7@kg", "900"], &["'5 kg'", "'7 kg'", "'900'"], "its units differ (kg, none)");
    assert_column(&["500", "70", "200@Cr"], &["500", "70", "'200 Cr'"], "not a plain number");
}

#[test]
fn one_unit_is_named() {
    assert_column(&["5@kg", "7@kg", "0"], &["5", "7", "0"], "its unit is kg.");
    assert_column(&["5@€", "7"], &["5", "7"], "its unit is €, but none is shown on line 3");
    assert_column(&["0.12@%"], &["0.12"], "percentages are fractions");
    assert_column(
        &["-0.017@%", "1.4"],
        &["-0.017", "1.4"],
        "mixes percentages on line 2 (\"-1.7%\") with bare numbers",
    );
}

#[test]
fn a_struck_number_or_date_is_null_and_named() {
    let note = "struck out, and read as NULL: line 2 (\"~~200~~\"), line 3 (\"~~9~~\")";
    assert_column(&["~~200~~", "~~9~~", "70"], &["NULL", "NULL", "70"], note);
    assert_column(&["2024-02-01", "~~2024-01-31~~"], &["'2024-02-01'", "NULL"], "struck out");
    assert_column(&["~~tea~~", "rum"], &["'~~tea~~'", "'rum'"], "kept as text");
}

#[test]
fn commas_beside_a_column_with_decimal_points_are_in_doubt() {
    let (_, notes) = load(&mut super::csv("name,pay,off\nAnn,500.25,\"3,4\"\nBo,410.5,\"10,11\""), "");
    assert_notes(&notes, "so it may hold lists");
}
