//! Drawn ticks and ratings, fractions, and figures that are lowered or spaced.

use super::*;
use crate::tests::{assert_has, assert_lacks};

#[test]
fn drawn_ticks_and_crosses_are_read_but_an_arrowhead_is_not() {
    let labels = lines(72, 700, &["Backup", "Audit", "More"]);
    let shapes =
        "200 703 m 203 700 l 209 707 l S 200 688 m 208 696 l 208 688 m 200 696 l S 200 681 m 204 676 l 208 681 l S";
    assert_eq!(read(&(labels + shapes)), "Backup\t✓\nAudit\t✗\nMore");
}

#[test]
fn a_rating_of_small_pictures_gets_a_note_but_bullets_do_not() {
    let rating: String = (0..4).map(|dot| image(200 + 10 * dot, 700, 7, 7)).collect();
    assert_has(read(&(at(72, 700, "French") + &rating)), "has drawn symbols");
    let bullets = image(60, 700, 7, 7) + &image(60, 688, 7, 7);
    assert_lacks(read(&(lines(72, 700, &["Tea", "Milk"]) + &bullets)), "symbols");
}

#[test]
fn a_stacked_fraction_is_read_but_a_sum_is_no_fraction() {
    let fraction = sized(7, 79, 705, "1") + &sized(7, 79, 696, "4") + &rule(78, 703, 84, 703);
    assert_eq!(read(&(at(72, 700, "3") + &fraction + &at(87, 700, "percent"))), "3 1/4 percent");
    assert_eq!(read(&(lines(72, 700, &["10", "30"]) + &rule(72, 698, 84, 698))), "10\n30");
}

#[test]
fn a_digit_that_is_lowered_by_half_a_line_stays_in_it() {
    assert_eq!(
        read("BT /F 10 Tf 72 700 Td (1010) Tj /F 8 Tf -5 Ts (2) Tj /F 10 Tf 0 Ts ( is ten) Tj ET"),
        "1010_2 is ten"
    );
}

#[test]
fn letter_spaced_figures_are_whole() {
    assert_eq!(read("BT /F 10 Tf 3 Tc 72 700 Td (INVOICE 20241) Tj ET"), "INVOICE 20241");
    assert_eq!(read("BT /F 10 Tf 3 Tc 72 700 Td (1,250.00) Tj ET"), "1,250.00");
    assert_eq!(read(&at(72, 700, "1 2 3 4")), "1 2 3 4");
}
