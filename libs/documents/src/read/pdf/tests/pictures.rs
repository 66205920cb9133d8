//! Scans, pictures on a page, and a page as a picture.

use super::*;
use crate::read::pdf::{picture, text};
use crate::tests::assert_has;
use crate::tests::office::{INVOICE, pdf};

const LINE: &str = "The total of this invoice is 1,250.00 and it is due within thirty days";

/// The page's text, and whether it counts as scanned.
fn survey(commands: &str) -> (String, bool) {
    let sheet = Sheet { commands, ..Sheet::default() };
    (sheet.text(), sheet.content().scanned_pages == [1])
}

#[test]
fn a_page_that_shows_something_but_has_no_text_counts_as_scanned() {
    let scan = image(0, 0, 595, 842);
    let content = text(pdf(&[INVOICE, "", &scan, "1 g 0 0 595 842 re f"], ""), budget()).unwrap();
    assert_has(&content.text, "[PDF page 3]\n[No text: this page is a picture.]");
    assert_eq!((content.scanned_pages, content.has_text), (vec![3], true));
    assert!(!text(pdf(&[&scan], ""), budget()).unwrap().has_text);
}

#[test]
fn a_stamp_does_not_make_a_scan_pass_as_read() {
    let strips: String = (0..20).map(|strip| image(0, 42 * strip, 595, 42)).collect();
    let expected = "Page 1\n[This page is mostly a picture, which is not read.]";
    assert_eq!(survey(&(strips + &at(72, 20, "Page 1"))), (expected.into(), true));
}

#[test]
fn text_that_is_drawn_as_outlines_counts_as_scanned() {
    let letter = "0 0 m 3 8 l 6 0 l 5 1 l 3 5 l 2 2 l 1 1 l 0.5 3 l f 1 0 0 1 7 0 cm ";
    let (text, is_scanned) = survey(&(at(72, 20, "Page 1") + "1 0 0 1 10 700 cm " + &letter.repeat(70)));
    assert_has(text, "mostly a picture");
    assert!(is_scanned);
}

#[test]
fn the_ocr_layer_of_a_scan_is_read_and_said_to_be_ocr() {
    let (scan, line) = (image(0, 0, 595, 842), at(72, 700, LINE));
    let expected = format!("{LINE}\n[This page has text that OCR read from a picture. OCR can misread figures.]");
    for page in [format!("{scan} 3 Tr {line}"), format!("3 Tr {line} {scan}"), format!("{line} {scan}")] {
        assert_eq!(survey(&page), (expected.clone(), false));
    }
}

#[test]
fn a_sizeable_picture_or_a_chart_is_said_to_be_unread_but_a_logo_is_not() {
    let line = at(72, 700, LINE);
    let expected = format!("{LINE}\n[This page has a picture, which is not read.]");
    assert_eq!(survey(&(image(72, 400, 300, 200) + &line)), (expected, false));
    assert_eq!(survey(&(image(72, 760, 90, 40) + &line)), (LINE.into(), false));
    assert_has(read(&(line + "72 400 m 100 450 l 150 420 l 200 480 l S")), "has a chart or drawing");
}

#[test]
fn a_small_picture_beneath_text_is_said_to_be_unread() {
    assert_has(read(&(at(72, 700, LINE) + &image(72, 620, 150, 60))), "has a small picture");
    assert_eq!(read(&(at(72, 700, LINE) + &image(72, 20, 90, 40))), LINE);
}

#[test]
fn a_page_is_drawn_on_white_with_a_longer_side_of_1568_pixels() {
    let draw = |page| {
        let png = picture(Sheet { commands: "0 0 300 842 re f", page, ..Sheet::default() }.bytes(), 1, budget());
        hayro::vello_cpu::Pixmap::from_png(std::io::Cursor::new(png.unwrap())).unwrap()
    };
    let upright = draw("");
    assert_eq!((upright.width(), upright.height()), (1108, 1568));
    assert_eq!([100, 1000].map(|x| upright.sample(x, 100).to_u8_array()), [[0, 0, 0, 255], [255; 4]]);
    let turned = draw("/Rotate 90");
    assert_eq!((turned.width(), turned.height()), (1568, 1108));
}

#[test]
fn a_page_that_does_not_exist_is_refused_with_the_number_of_pages() {
    for page in [0, 3] {
        assert_has(picture(pdf(&[INVOICE, ""], ""), page, budget()).unwrap_err().to_string(), "it has 2 pages");
    }
}
