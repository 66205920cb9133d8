//! Text that is printed twice, hidden or struck.

use super::*;
use crate::tests::assert_has;

const LEFT_OUT: &str = "\n[Text that is covered or invisible on this page is left out.]";

#[test]
fn bold_that_is_printed_twice_is_read_once() {
    assert_eq!(read(&(at(72, 700, "1,100.00 ill") + &at(72.4, 700.3, "1,100.00 ill"))), "1,100.00 ill");
    assert_eq!(read(&(at(72, 700, "2,007") + &at(80.5, 700, "007,36") + &at(100.1, 700, "367"))), "2,007,367");
    assert_eq!(read("BT /F 10 Tf 2 Tr 72 700 Td (1100) Tj ET"), "1100");
    assert_eq!(read("BT /F 10 Tf -1 Tc 72 700 Td (1100) Tj ET"), "1100");
}

#[test]
fn covered_text_gives_way_to_the_text_on_top() {
    let round_box = "1 g 60 690 m 120 690 l 130 690 130 715 120 715 c 60 715 l f 0 g ".to_string();
    for cover in ["1 g 70 695 40 15 re f 0 g ".into(), round_box, image(70, 695, 40, 15)] {
        assert_eq!(read(&(at(72, 700, "900") + &cover + &at(72, 700, "950"))), format!("950{LEFT_OUT}"));
    }
}

#[test]
fn paint_that_lets_text_through_hides_nothing() {
    let frame = "60 690 60 30 re 62 692 56 26 re f*";
    for paint in ["/Half gs 1 1 0 rg 70 695 40 15 re f", frame, "0 0 9 9 re W n 70 695 40 15 re f"] {
        assert_eq!(read(&(at(72, 700, "900") + paint)), "900");
    }
}

#[test]
fn text_in_the_colour_of_its_background_is_left_out() {
    let label = at(72, 720, "Fee");
    assert_eq!(read(&format!("{label} 1 g {}", at(72, 700, "900"))), format!("Fee{LEFT_OUT}"));
    assert_eq!(read(&format!("{label} 3 Tr {}", at(72, 700, "900"))), format!("Fee{LEFT_OUT}"));
    assert_eq!(read(&format!("{label} 70 695 40 15 re f {}", at(72, 700, "900"))), format!("Fee{LEFT_OUT}"));
    assert_eq!(read(&format!("70 695 40 15 re f 1 g {}", at(72, 700, "900"))), "900");
    assert_eq!(read(&format!("{} 1 g {}", image(70, 695, 40, 15), at(72, 700, "900"))), "900");
}

#[test]
fn a_printers_white_mark_at_the_edge_of_the_paper_gets_no_note() {
    assert_eq!(read(&format!("{} 1 g {}", at(72, 720, "Fee"), at(72, 18, "Job 250001"))), "Fee");
}

#[test]
fn text_off_the_page_or_clipped_away_is_left_out_and_a_cut_figure_says_so() {
    assert_eq!(read(&(at(72, 700, "Fee") + &at(700, 700, "1") + &at(72, -50, "2"))), "Fee");
    assert_eq!(read(&format!("70 695 21 15 re W n {}", lines(72, 700, &["1,234,567", "8"]))), "1,23…");
}

#[test]
fn different_figures_printed_over_each_other_stay_apart() {
    let text = read(&(at(72, 700, "900") + &at(72, 700, "751")));
    assert_has(text, "900 751\n[Some text on this page is printed over other text.]");
}

#[test]
fn a_line_through_text_strikes_it_but_an_underline_or_a_grid_line_does_not() {
    let prices = at(72, 700, "900 750");
    assert_eq!(read(&(prices.clone() + &rule(72, 703, 89, 703))), "~~900~~ 750");
    assert_eq!(read(&(prices.clone() + "72 702.5 36 0.6 re f")), "~~900 750~~");
    assert_eq!(read(&(prices.clone() + &rule(72, 699, 108, 699))), "900 750");
    assert_eq!(read(&(prices + &rule(20, 703, 400, 703))), "900 750");
}
