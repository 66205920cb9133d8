use super::text;
use super::xlsx::{DRAWING, relations};
use crate::tests::assert_has;
use crate::tests::office::archive;

fn record(kind: usize, fields: &[&[u8]]) -> Vec<u8> {
    let data = fields.concat();
    let mut record = Vec::new();
    for mut number in [kind, data.len()] {
        while number >= 0x80 {
            record.push(number as u8 | 0x80);
            number >>= 7;
        }
        record.push(number as u8);
    }
    [record, data].concat()
}

fn longs(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn string(text: &str) -> Vec<u8> {
    longs(&[text.encode_utf16().count() as u32])
        .into_iter()
        .chain(text.encode_utf16().flat_map(u16::to_le_bytes))
        .collect()
}

/// A list between the record that begins it and the one that ends it.
fn list(begin: usize, items: &[Vec<u8>]) -> Vec<u8> {
    [record(begin, &[&longs(&[items.len() as u32])]), items.concat(), record(begin + 1, &[])].concat()
}

fn row(row: u32, is_hidden: bool) -> Vec<u8> {
    record(0, &[&longs(&[row, 0]), &[44, 1, 0, if is_hidden { 0x10 } else { 0 }, 0], &longs(&[0])])
}

fn number(column: u32, style: u32, value: f64) -> Vec<u8> {
    record(5, &[&longs(&[column, style]), &value.to_le_bytes()])
}

fn label(column: u32, style: u32, text: &str) -> Vec<u8> {
    record(6, &[&longs(&[column, style]), &string(text)])
}

/// 420 with a raised 1.
fn marked() -> Vec<u8> {
    [&[1][..], &string("4201"), &longs(&[1]), &[3, 0, 2, 0]].concat()
}

fn styles() -> Vec<u8> {
    let font = |flags, script| record(43, &[&[220, 0, flags, 0, 144, 1, script, 0], &[0; 13], &string("Arial")]);
    let style = |format, font, indent| record(47, &[&[0, 0, format, 0, font, 0, 0, 0, 0, 0, 0, indent, 1, 0, 0x3F, 0]]);
    let formats = [record(44, &[&[164, 0], &string("#,##0,")]), record(44, &[&[165, 0], &string("0.0%")])];
    let of_cells =
        [style(0, 0, 0), style(164, 0, 0), style(165, 0, 0), style(0, 1, 0), style(14, 0, 0), style(0, 0, 2)];
    let fonts = [font(0, 0), font(8, 0), font(0, 1)];
    let lists = [list(615, &formats), list(611, &fonts), list(626, &[style(0, 0, 0)]), list(617, &of_cells)];
    [record(278, &[]), lists.concat(), record(279, &[])].concat()
}

fn workbook(rows: &[Vec<u8>]) -> Vec<u8> {
    let sheet = [
        record(129, &[]),
        record(148, &[&longs(&[0, 4, 0, 3])]),
        record(390, &[]),
        record(60, &[&longs(&[3, 3, 2_000, 0]), &[1, 0]]),
        record(391, &[]),
        record(145, &[]),
        rows.concat(),
        record(146, &[]),
        list(177, &[record(176, &[&longs(&[1, 2, 0, 0])])]),
        record(130, &[]),
    ];
    let entry = record(156, &[&longs(&[0, 1]), &string("r0"), &string("Farms")]);
    let book = [record(131, &[]), record(143, &[]), entry, record(144, &[]), record(132, &[])];
    let strings = [record(159, &[&longs(&[1, 1])]), record(19, &[&marked()]), record(160, &[])];
    let comment = [
        record(635, &[&longs(&[0, 1, 1, 1, 1]), &[0; 16]]),
        record(637, &[&[0], &string("Disputed")]),
        record(636, &[]),
    ];
    let comments = [record(628, &[]), record(633, &[]), comment.concat(), record(634, &[]), record(629, &[])];
    let of_book =
        [("worksheet", "worksheets/sheet1.bin"), ("styles", "styles.bin"), ("sharedStrings", "sharedStrings.bin")];
    archive(&[
        ("_rels/.rels", relations(&[("officeDocument", "xl/workbook.bin")]).into_bytes()),
        ("xl/workbook.bin", book.concat()),
        ("xl/_rels/workbook.bin.rels", relations(&of_book).into()),
        ("xl/styles.bin", styles()),
        ("xl/sharedStrings.bin", strings.concat()),
        ("xl/worksheets/sheet1.bin", sheet.concat()),
        (
            "xl/worksheets/_rels/sheet1.bin.rels",
            relations(&[("comments", "../comments1.bin"), ("drawing", "../drawing1.xml")]).into(),
        ),
        ("xl/comments1.bin", comments.concat()),
        ("xl/drawing1.xml", DRAWING.into()),
    ])
}

pub fn sample() -> Vec<u8> {
    workbook(&[
        [row(0, false), label(0, 0, "farm"), label(1, 0, "hens"), label(2, 0, "share"), label(3, 0, "staff")].concat(),
        [
            row(1, false),
            label(0, 0, "North"),
            number(1, 1, 48_200.0),
            number(2, 2, 0.075),
            record(7, &[&longs(&[3, 0, 0])]),
        ]
        .concat(),
        [row(2, false), number(1, 1, 7_100.0), number(2, 3, 12.0), number(3, 4, 45_322.0)].concat(),
        [row(3, true), label(0, 0, "Old"), number(1, 1, 1_000.0)].concat(),
        [row(4, false), label(0, 5, "Barn")].concat(),
    ])
}

#[test]
fn a_cell_may_leave_out_its_column_or_hold_its_own_rich_text() {
    let short = record(16, &[&longs(&[2]), &0.5_f64.to_le_bytes()]);
    let file = workbook(&[row(0, false), label(0, 0, "Tea"), short, record(62, &[&longs(&[2, 0]), &marked()])]);
    assert_has(text(&file), "| Tea | 50.0% | 420^1 |");
}

#[test]
fn print_headers_and_footers_that_are_in_use_are_shown() {
    let none = longs(&[u32::MAX]);
    let printed =
        record(479, &[&[2, 0], &none, &string("Draft"), &string("Unused"), &none, &string("In euros"), &none]);
    let file = workbook(&[row(0, false), number(0, 0, 5.0), printed]);
    assert_has(text(&file), "[Print footer: Draft]\n[Print header: In euros]\n| 5 |");
}
