use std::time::Instant;

use super::{picture, text};
use crate::read::Budget;
use crate::tests::assert_has;
use crate::tests::office::{INVOICE, pdf};

fn budget() -> Budget {
    Budget { start: Instant::now(), depth: 0 }
}

#[test]
fn a_page_that_shows_something_but_has_no_text_counts_as_scanned() {
    let content = text(pdf(&[INVOICE, "", "0 0 90 90 re f"], ""), budget()).unwrap();
    assert_eq!((content.scanned_pages, content.has_text), (vec![3], true));
}

#[test]
fn a_page_is_drawn_with_a_longer_side_of_1568_pixels() {
    let png = picture(pdf(&[INVOICE], ""), 1, budget()).unwrap();
    assert_eq!(png[16..24], [1108_u32.to_be_bytes(), 1568_u32.to_be_bytes()].concat());
    assert_has(picture(pdf(&[INVOICE, ""], ""), 3, budget()).unwrap_err().to_string(), "it has 2 pages");
}
