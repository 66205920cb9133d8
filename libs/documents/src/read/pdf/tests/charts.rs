//! Bar charts.

use super::*;
use crate::tests::{assert_has, assert_lacks};

const NOTE: &str = "\n[This page has a chart or drawing. Its lines and shapes are not read.]";

/// A bar on an axis at the height 500, with its value at its end.
fn bar(x: i32, value: i32) -> String {
    let y = if value < 0 { 488 + value } else { 504 + value };
    format!("0.7 g {x} 500 30 {value} re f 0 g\n") + &at(x + 6, y, &value.to_string())
}

#[test]
fn values_stand_over_the_labels_of_their_bars() {
    let labels = at(104, 486, "2021") + &at(164, 486, "2022") + &at(224, 486, "2023");
    let page = at(100, 700, "Sales") + &bar(100, 120) + &bar(160, 40) + &bar(220, 160) + &labels;
    assert_eq!(read(&page), format!("Sales\n\n120\t40\t160\n2021\t2022\t2023{NOTE}"));
}

#[test]
fn a_negative_value_and_a_nought_keep_their_places() {
    let labels: String =
        ["Jan", "Feb", "Mar", "Apr"].iter().zip(0..).map(|(text, n)| at(106 + 60 * n, 486, text)).collect();
    let page = bar(100, 120) + &bar(160, -50) + &at(232, 504, "0") + &bar(280, 60) + &labels;
    assert_eq!(read(&page), format!("120\t-50\t0\t60\nJan\tFeb\tMar\tApr{NOTE}"));
}

#[test]
fn the_bars_of_a_group_share_its_label() {
    let bars = bar(100, 120) + &bar(130, 40) + &bar(200, 60) + &bar(230, 90);
    let page = bars + &at(118, 486, "North") + &at(218, 486, "South");
    assert_eq!(read(&page), format!("120\t40\t60\t90\nNorth\tNorth\tSouth\tSouth{NOTE}"));
}

#[test]
fn a_scale_parts_two_charts() {
    let chart = |x| lines(x, 540, &["30", "20", "10", "0"]) + &bar(x + 20, 70) + &bar(x + 80, 50);
    assert_eq!(read(&(chart(72) + &chart(230))).matches("\n70\t50\n").count(), 2);
}

#[test]
fn level_bars_get_the_note_but_shaded_cells_and_lines_do_not() {
    let labels = lines(72, 700, &["Tea", "Milk", "Rye"]);
    assert_has(read(&(labels.clone() + "120 700 90 8 re 120 688 40 8 re 120 676 60 8 re f")), NOTE);
    for shapes in ["120 700 90 1 re 120 688 40 1 re 120 676 60 1 re f", "120 670 50 40 re 170 670 50 20 re f"] {
        assert_lacks(read(&(labels.clone() + shapes)), NOTE);
    }
}
