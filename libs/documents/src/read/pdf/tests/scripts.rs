//! Letters: other scripts, symbols, accents and raised marks.

use super::*;
use crate::tests::assert_has;

/// Draws the glyphs from left to right, each with these letters as its Unicode mapping.
fn read_glyphs(font: &str, glyphs: &[&str], wrap: impl Fn(String) -> String) -> String {
    let hex = |letters: &str| letters.encode_utf16().map(|unit| format!("{unit:04X}")).collect::<String>();
    let pairs: String =
        glyphs.iter().zip(1..).map(|(letters, code)| format!("<{code:04X}> <{}>\n", hex(letters))).collect();
    let map = format!(
        "begincmap 1 begincodespacerange <0000> <FFFF> endcodespacerange {} beginbfchar {pairs} endbfchar endcmap",
        glyphs.len()
    );
    let fonts = &format!(
        "/U << /Type /Font /Subtype /Type0 /BaseFont /{font} /Encoding /Identity-H /ToUnicode 5 0 R /DescendantFonts [<<
         /Type /Font /Subtype /CIDFontType2 /BaseFont /{font} /DW 500 /FontDescriptor << /FontName /{font} >> >>] >>"
    );
    let codes: String = (1..=glyphs.len()).map(|code| format!("{code:04X}")).collect();
    let commands = &wrap(format!("BT /U 10 Tf 72 700 Td <{codes}> Tj ET"));
    Sheet { commands, fonts, objects: &[stream("", &map)], ..Sheet::default() }.text()
}

/// Each piece is drawn from left to right. Those with right-to-left letters are written here as they are read.
fn read_pieces(pieces: &[&str]) -> String {
    let mut glyphs = Vec::new();
    for piece in pieces {
        let letters = piece.chars().map(String::from);
        if piece.is_ascii() { glyphs.extend(letters) } else { glyphs.extend(letters.rev()) }
    }
    read_glyphs("Any", &glyphs.iter().map(String::as_str).collect::<Vec<_>>(), |commands| commands)
}

#[test]
fn right_to_left_text_is_turned_around_but_its_numbers_are_not() {
    assert_eq!(read_pieces(&["שקל", " 1,250.50 ", "מחיר כולל"]), "מחיר כולל 1,250.50 שקל");
    assert_eq!(read_pieces(&["-35 ", "יתרה"]), "יתרה -35");
    assert_eq!(read_pieces(&["The word ", "שלום", " is short"]), "The word שלום is short");
    assert_eq!(read_pieces(&["(17% ", "כולל", ") ", "מחיר"]), "מחיר (כולל 17%)");
    assert_eq!(read_pieces(&[")17% ", "כולל", "( ", "מחיר"]), "מחיר (כולל 17%)");
}

#[test]
fn joined_arabic_forms_become_plain_letters_and_a_ligature_keeps_its_order() {
    let glyphs = ["٤", "٧", " ", "\u{FEE1}", "\u{FEFC}", "\u{FEB3}"];
    assert_eq!(read_glyphs("Any", &glyphs, |commands| commands), "سلام ٤٧");
}

#[test]
fn ticks_in_symbol_fonts_are_ticks() {
    assert_eq!(read_glyphs("Wingdings-Regular", &["\u{F0FD}", "\u{F0A8}", "ü"], |commands| commands), "☒☐✓");
    assert_eq!(read_glyphs("SymbolMT", &["\u{F02D}", "\u{F035}", "\u{F06D}"], |commands| commands), "-5μ");
    assert_eq!(read("BT /Z 10 Tf 72 700 Td (4) Tj 0 -12 Td (o) Tj 0 -12 Td (o) Tj 0 0 Td (8) Tj ET"), "✔\n☐\n☒");
}

#[test]
fn a_glyph_with_no_mapping_is_said_unless_the_file_gives_its_text() {
    let glyphs = ["1", "\u{E001}", "0"];
    assert_has(read_glyphs("Any", &glyphs, |commands| commands), "1\u{FFFD}0\n[Each \u{FFFD} is a glyph with no");
    let with_text = |commands| format!("/Span << /ActualText (ffi) >> BDC {commands} EMC");
    assert_eq!(read_glyphs("Any", &["\u{E001}"], with_text), "ffi");
    assert_eq!(read_glyphs("Any", &["9", "0"], with_text), "90");
}

#[test]
fn a_tab_in_a_mapping_makes_no_cell() {
    assert_eq!(read_glyphs("Any", &["1", "\t", "2", "\n", "3"], |commands| commands), "1 2 3");
}

#[test]
fn an_accent_that_is_drawn_by_itself_joins_its_letter() {
    assert_eq!(read(r"BT /F 10 Tf 72 700 Td [(caf) -110 (\302) 443 (e)] TJ ET"), "café");
}

#[test]
fn raised_and_lowered_digits_do_not_run_into_a_figure() {
    let mark = |rise: i32| format!("/F 7 Tf {rise} Ts (1) Tj /F 10 Tf 0 Ts");
    assert_eq!(read(&format!("BT /F 10 Tf 72 700 Td (45) Tj {} ET", mark(4))), "45^1");
    assert_eq!(read(&format!("BT /F 10 Tf 72 700 Td (45) Tj {} ET", mark(-2))), "45_1");
    assert_eq!(read(&format!("BT 72 700 Td {} (2019 prices) Tj ET", mark(4))), "^1 2019 prices");
}

#[test]
fn spaced_letters_are_one_word() {
    assert_eq!(read("BT /F 10 Tf 2 Tc 72 700 Td (TOTAL DUE) Tj ET"), "TOTAL DUE");
    assert_eq!(read("BT /F 10 Tf 2 Tc 72 700 Td (1250) Tj ET"), "1250");
    assert_eq!(read("BT /F 10 Tf 72 700 Td [(1) -330 (2) -330 (5)] TJ ET"), "1 2 5");
}
