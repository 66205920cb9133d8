use super::text;
use crate::tests::assert_has;
use crate::tests::office::compound_file;

const EXCEL_95: u16 = 0x0500;
const EXCEL_97: u16 = 0x0600;

pub fn record(kind: u16, fields: &[&[u8]]) -> Vec<u8> {
    let data = fields.concat();
    [shorts(&[kind, data.len() as u16]), data].concat()
}

pub fn shorts(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// With one byte to a character.
pub fn string(text: &str) -> Vec<u8> {
    [&shorts(&[text.len() as u16]), &[0][..], text.as_bytes()].concat()
}

pub fn number(row: u16, column: u16, style: u16, value: f64) -> Vec<u8> {
    record(0x0203, &[&shorts(&[row, column, style]), &value.to_le_bytes()])
}

fn label(row: u16, column: u16, style: u16, text: &str) -> Vec<u8> {
    record(0x0204, &[&shorts(&[row, column, style]), &string(text)])
}

fn style(font: u16, format: u16, indent: u16) -> Vec<u8> {
    record(0x00E0, &[&shorts(&[font, format, 0, 1, indent]), &[0; 10]])
}

fn stream(version: u16, shared: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    let begin = |kind| record(0x0809, &[&shorts(&[version, kind, 0, 0, 0, 0, 0, 0])]);
    let end = record(0x000A, &[]);
    let name: &[u8] = if version == EXCEL_95 { b"\x05Farms" } else { b"\x05\0Farms" };
    let head = |start: u32| {
        [begin(0x05), shared.concat(), record(0x0085, &[&start.to_le_bytes(), &[0, 0], name]), end.clone()].concat()
    };
    [head(head(0).len() as u32), begin(0x10), sheet.concat(), end.clone()].concat()
}

pub fn workbook(shared: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    compound_file("Workbook", &stream(EXCEL_97, shared, sheet))
}

pub fn sample() -> Vec<u8> {
    compound_file("Workbook", &sample_stream())
}

pub fn sample_stream() -> Vec<u8> {
    let font = |flags, script| record(0x0031, &[&shorts(&[200, flags, 8, 400, script, 0, 0]), b"\x01\0A"]);
    let shared = [
        [font(0, 0), font(8, 0), font(0, 0), font(0, 0), font(0, 1)].concat(),
        record(0x041E, &[&shorts(&[164]), &string("#,##0,")]),
        record(0x041E, &[&shorts(&[165]), &string("0.0%")]),
        [style(0, 0, 0), style(0, 164, 0), style(0, 165, 0), style(1, 0, 0), style(0, 14, 0), style(0, 0, 2)].concat(),
        // The string goes on in a further piece, with two bytes to a character. Its last one is in the fifth font.
        record(0x00FC, &[&shorts(&[1, 0, 1, 0, 4]), &[0x08], &shorts(&[1]), b"42"]),
        record(0x003C, &[b"\x010\x001\0", &shorts(&[3, 5])]),
    ];
    let object = |kind, id| record(0x005D, &[&shorts(&[0x15, 18, kind, id]), &[0; 18]]);
    let words = |text: &str| {
        let head = record(0x01B6, &[&shorts(&[0, 0, 0, 0, 0, text.len() as u16, 16, 0, 0])]);
        [
            head,
            record(0x003C, &[&[0], text.as_bytes()]),
            record(0x003C, &[&shorts(&[0, 0, 0, 0, text.len() as u16, 0, 0, 0])]),
        ]
        .concat()
    };
    let sheet = [
        record(0x007D, &[&shorts(&[3, 3, 2_000, 0, 1, 0])]),
        record(0x0208, &[&shorts(&[3, 0, 2, 255, 0, 0, 0x0120, 0])]),
        [label(0, 0, 0, "farm"), label(0, 1, 0, "hens"), label(0, 2, 0, "share"), label(0, 3, 0, "staff")].concat(),
        [label(1, 0, 0, "North"), number(1, 1, 1, 48_200.0), number(1, 2, 2, 0.075)].concat(),
        record(0x00FD, &[&shorts(&[1, 3, 0, 0, 0])]),
        // Two whole numbers in one record, each moved up by two bits of flags.
        record(0x00BD, &[&shorts(&[2, 1, 1, 7_100 << 2 | 2, 0, 3, 12 << 2 | 2, 0, 2])]),
        [number(2, 3, 4, 45_322.0), label(3, 0, 0, "Old"), number(3, 1, 1, 1_000.0), label(4, 0, 5, "Barn")].concat(),
        [object(0x19, 1), words("Disputed"), object(0x08, 2)].concat(),
        record(0x00EC, &[&shorts(&[0, 0xF010, 18, 0, 0, 5, 0, 1, 0, 8, 0, 4, 0])]),
        [object(0x06, 3), words("Draft")].concat(),
        record(0x001C, &[&shorts(&[1, 1, 0, 1]), &string("Ann")]),
        record(0x00E5, &[&shorts(&[1, 1, 2, 0, 0])]),
    ];
    stream(EXCEL_97, &shared, &sheet)
}

#[test]
fn a_file_of_excel_95_has_its_formats_and_says_what_is_not_read() {
    let shared =
        [record(0x0042, &[&shorts(&[1252])]), record(0x041E, &[&shorts(&[164]), b"\x03\xA30,"]), style(0, 164, 0)];
    let sheet = [number(0, 0, 0, 48_000.0), record(0x001C, &[&shorts(&[0, 0, 2]), b"No"])];
    let shown = text(&compound_file("Book", &stream(EXCEL_95, &shared, &sheet)));
    assert_has(shown, "| £48 |\n[In a file of Excel 95, comments, drawings and fonts within a cell are not read.]");
}

#[test]
fn dates_may_count_from_1904() {
    let file = workbook(&[record(0x0022, &[&shorts(&[1])]), style(0, 14, 0)], &[number(0, 0, 0, 43_860.0)]);
    assert_has(text(&file), "| 2024-01-31 |");
}

#[test]
fn a_print_header_is_shown() {
    let records = [record(0x0014, &[&string("&CIn thousands")]), record(0x0015, &[]), number(0, 0, 0, 5.0)];
    assert!(super::text(&workbook(&[], &records)).ends_with("\n\n[Print header: In thousands]\n| 5 |"));
}
