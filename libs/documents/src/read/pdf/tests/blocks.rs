//! Blocks that stand side by side stay whole.

use super::*;
use crate::tests::assert_has;

fn side_by_side(left: &[&str], right: &[&str]) -> String {
    read(&(lines(72, 700, left) + &lines(300, 700, right)))
}

#[test]
fn addresses_and_signature_blocks_stay_whole() {
    let addresses =
        (["Bill to", "Acme Ltd", "12 High Street", "London"], ["Ship to", "Beta", "Ring 5", "10115 Berlin"]);
    let signatures = (["SELLER", "Acme", "By: Al", "Title: CEO"], ["BUYER", "By: Eva", "Title: CFO", "Beta"]);
    for (left, right) in [addresses, signatures] {
        assert_eq!(side_by_side(&left, &right), format!("{}\n\n{}", left.join("\n"), right.join("\n")));
    }
}

#[test]
fn two_lists_stay_whole() {
    let text = side_by_side(&[r"\267 Plan A", r"\267 Cheap"], &[r"\267 Plan B", r"\267 Fast"]);
    assert_eq!(text, "• Plan A\n• Cheap\n\n• Plan B\n• Fast");
}

#[test]
fn a_sidebar_stays_whole() {
    let sidebar = sized(13, 72, 700, "Skills") + &lines(72, 683, &["Python", "SQL", "Excel", "French"]);
    let main =
        sized(20, 200, 696, "Jane Doe") + &at(200, 676, "Analyst") + &at(200, 659, "Clerk") + &at(200, 643, "Cook");
    assert_has(read(&(sidebar + &main)), "Python\nSQL\nExcel\nFrench\n\nJane Doe\n");
}

#[test]
fn cards_stay_whole() {
    let card = |x, name, figure, change| at(x, 700, name) + &sized(24, x, 676, figure) + &at(x, 662, change);
    let page = card(72, "Sales", "4.2M", "+12%") + &card(250, "Users", "1,208", "+3%");
    assert_eq!(read(&page), "Sales\n4.2M\n+12%\n\nUsers\n1,208\n+3%");
}

#[test]
fn a_table_or_a_form_that_is_drawn_column_by_column_keeps_its_rows() {
    assert_has(
        side_by_side(&["Name", "Street", "Town"], &["Jane", "12 High Street", "Leeds"]),
        "Street\t12 High Street",
    );
    let names =
        lines(72, 700, &["Firm", "Studio 54", "Acme"]) + &lines(200, 700, &["Street", "12 High Street", "The Mall"]);
    assert_has(read(&(names + &lines(350, 700, &["Staff", "10", "20"]))), "Studio 54\t12 High Street\t10");
    let form = at(72, 700, "Plan") + &at(72, 680, "Options") + &at(200, 700, "Gold") + &at(200, 673, "Two");
    assert_has(read(&form), "Plan\tGold");
}
