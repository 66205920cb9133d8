//! The details of an XLS file's sheets.

use std::collections::HashMap;
use std::rc::Rc;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::biff::{Pieces, Record, next_record};
use super::bytes::Fields;
use super::styles::Styles;
use super::{check_sheet_count, check_text_bytes};
use crate::Error;
use crate::font::Font;
use crate::workbook::details::{Details, Object, Place};
use crate::workbook::rich::{Rich, Run};

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const HEADER: u16 = 0x0014;
const FOOTER: u16 = 0x0015;
const NOTE: u16 = 0x001C;
const PASSWORD: u16 = 0x002F;
const FONT: u16 = 0x0031;
const CODE_PAGE: u16 = 0x0042;
const OBJECT: u16 = 0x005D;
const COLUMNS: u16 = 0x007D;
const SHEET: u16 = 0x0085;
const SHORT_NUMBERS: u16 = 0x00BD;
const OLD_RICH_TEXT: u16 = 0x00D6;
const STYLE: u16 = 0x00E0;
const MERGED: u16 = 0x00E5;
const DRAWING: u16 = 0x00EC;
const SHARED_STRINGS: u16 = 0x00FC;
const SHARED_TEXT: u16 = 0x00FD;
const CONDITIONAL_RULE: u16 = 0x01B1;
const OBJECT_TEXT: u16 = 0x01B6;
const NUMBER: u16 = 0x0203;
const TEXT: u16 = 0x0204;
const TRUTH_OR_ERROR: u16 = 0x0205;
const ROW: u16 = 0x0208;
const ARRAY_FORMULA: u16 = 0x0221;
const SHORT_NUMBER: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const SHARED_FORMULA: u16 = 0x04BC;
const BEGIN: u16 = 0x0809;

const EXCEL_95: u16 = 0x0500;
const RIGHT_ALIGNED: u8 = 3;
const COMMENT_OBJECT: u16 = 0x19;

/// The details of each sheet, in the file's order.
pub fn xls(stream: &[u8]) -> Result<Vec<Details>, Error> {
    let book = Book::read(stream)?;
    check_sheet_count(book.sheet_starts.len())?;
    let mut sheets = Vec::new();
    let mut scanned_bytes = 0;
    let mut text_bytes = 0;
    for start in &book.sheet_starts {
        let mut rest = stream.rest_at(*start);
        let length = rest.len();
        let sheet = SheetReader::read(&mut rest, &book)?;
        scanned_bytes += length - rest.len();
        if scanned_bytes > stream.len() {
            return Err(Error::damaged("its sheets overlap"));
        }
        text_bytes = sheet.text_bytes.saturating_add(text_bytes);
        check_text_bytes(text_bytes, stream.len() as u64)?;
        sheets.push(sheet.details);
    }
    Ok(sheets)
}

/// What all sheets share.
#[derive(Default)]
struct Book {
    /// Excel 5 and 95 write text in a code page, and lay out drawings and comments in another way.
    is_old: bool,
    sheet_starts: Vec<usize>,
    styles: Styles,
    string_lengths: Vec<u16>,
    /// The shared strings that have fonts of their own, by their positions.
    rich: HashMap<usize, Rc<[Run]>>,
}

impl Book {
    fn read(mut stream: &[u8]) -> Result<Self, Error> {
        let mut book = Self::default();
        let mut encoding: &Encoding = WINDOWS_1252;
        let mut styles = Vec::new();
        if stream.u16_at(0) != BEGIN {
            return Err(Error::fault("is damaged, or older than Excel 5; ask for it as XLSX or CSV"));
        }
        loop {
            let Record { kind, data, more } = next_record(&mut stream).ok_or_else(breaks_off)?;
            match kind {
                BEGIN => book.is_old = data.u16_at(0) == EXCEL_95,
                PASSWORD => return Err(Error::encrypted()),
                CODE_PAGE => encoding = codepage::to_encoding(data.u16_at(0)).unwrap_or(encoding),
                FONT => {
                    // No font has the number 4.
                    if book.styles.fonts.len() == 4 {
                        book.styles.fonts.push(Font::default());
                    }
                    book.styles.add_binary_font(data.u16_at(2), data.u16_at(8));
                }
                FORMAT => {
                    let code = if book.is_old {
                        encoding.decode(data.rest_at(3)).0.into_owned()
                    } else {
                        String::from_utf16_lossy(&Pieces::new(data.rest_at(2), &more).string().unwrap_or_default().0)
                    };
                    book.styles.add_format(data.u16_at(0).into(), &code)?;
                }
                STYLE => styles.push(data),
                SHEET => book.sheet_starts.push(data.u32_at(0) as usize),
                SHARED_STRINGS => book.read_strings(Pieces::new(data.rest_at(8), &more)),
                END => break,
                _ => {}
            }
        }
        for data in styles {
            let has_indent = !book.is_old && data.u8_at(6) & 0x07 != RIGHT_ALIGNED;
            let indent = if has_indent { data.u8_at(8) & 0x0F } else { 0 };
            book.styles.add(data.u16_at(2).into(), data.u16_at(0).into(), indent.into())?;
        }
        Ok(book)
    }

    fn read_strings(&mut self, mut pieces: Pieces) {
        while let Some((text, changes)) = pieces.string() {
            if !changes.is_empty() {
                self.rich.insert(self.string_lengths.len(), self.styles.runs(&text, &changes));
            }
            self.string_lengths.push(text.len() as u16);
        }
    }
}

fn breaks_off() -> Error {
    Error::damaged("its records break off")
}

#[derive(Default)]
struct SheetReader {
    details: Details,
    /// How much text `calamine` will copy into the sheet's cells.
    text_bytes: u64,
    /// The corner, the kind and the id of the last object. Its text follows it.
    corner: Option<Place>,
    object: (u16, u16),
    /// By the object's id. Their cells come at the sheet's end.
    comments: HashMap<u16, String>,
}

impl SheetReader {
    fn read(stream: &mut &[u8], book: &Book) -> Result<Self, Error> {
        let mut sheet = Self::default();
        // A chart's records lie within those of its sheet, between a beginning and an end of their own.
        let mut depth = 0;
        loop {
            let record = next_record(stream).ok_or_else(breaks_off)?;
            match record.kind {
                BEGIN => depth += 1,
                END if depth <= 1 => return Ok(sheet),
                END => depth -= 1,
                _ if depth > 1 => {}
                // `calamine` trusts the stated number of ranges, and would panic.
                MERGED if record.data.len() < 2 + 8 * usize::from(record.data.u16_at(0)) => return Err(breaks_off()),
                NOTE | OBJECT | OLD_RICH_TEXT if book.is_old => {
                    let doubt = "In a file of Excel 95, comments, drawings and fonts within a cell are not read.";
                    sheet.details.doubts.insert(doubt);
                    sheet.read_cells(&record, book);
                }
                HEADER | FOOTER if !book.is_old => {
                    let (code, _) = Pieces::new(record.data, &record.more).string().unwrap_or_default();
                    let margin = if record.kind == HEADER { "header" } else { "footer" };
                    sheet.details.add_printed(margin, &String::from_utf16_lossy(&code));
                }
                DRAWING | OBJECT | OBJECT_TEXT | NOTE => sheet.read_object(&record, book),
                ROW | COLUMNS | MERGED | CONDITIONAL_RULE => sheet.read_layout(&record),
                _ => sheet.read_cells(&record, book),
            }
        }
    }

    fn read_cells(&mut self, &Record { kind, data, .. }: &Record, book: &Book) {
        let place @ (row, column) = place_in(data);
        let style = book.styles.of_cell(data.u16_at(4).into());
        match kind {
            NUMBER | SHORT_NUMBER | TEXT | OLD_RICH_TEXT | TRUTH_OR_ERROR => self.details.set_style(place, style),
            SHORT_NUMBERS => {
                for (cell, column) in data.rest_at(4).as_chunks::<6>().0.iter().zip(column..) {
                    self.details.set_style((row, column), book.styles.of_cell(cell.u16_at(0).into()));
                }
            }
            SHARED_TEXT => {
                let position = data.u32_at(6) as usize;
                self.details.set_style(place, style);
                self.text_bytes += book.string_lengths.get(position).map_or(0, |length| u64::from(*length));
                if let Some(runs) = book.rich.get(&position) {
                    self.details.set_runs(place, runs, style);
                }
            }
            FORMULA => {
                const EMPTY_TEXT: [u8; 8] = [3, 0, 0, 0, 0, 0, 0xFF, 0xFF];
                self.details.set_style(place, style);
                self.details.formulas.count += 1;
                self.details.formulas.zeros += u64::from([[0; 8], EMPTY_TEXT].contains(&data.bytes_at(6)));
            }
            SHARED_FORMULA | ARRAY_FORMULA => {
                let rows = u64::from(data.u16_at(0).abs_diff(data.u16_at(2))) + 1;
                let columns = u64::from(data.u8_at(4).abs_diff(data.u8_at(5))) + 1;
                self.text_bytes += rows * columns * data.len() as u64;
            }
            _ => {}
        }
    }

    fn read_layout(&mut self, &Record { kind, data, .. }: &Record) {
        let (first, second) = place_in(data);
        match kind {
            ROW if data.u8_at(12) & 0x20 != 0 => self.details.hidden_rows.add(first, first),
            COLUMNS if data.u8_at(8) & 0x01 != 0 || data.u16_at(4) == 0 => {
                self.details.hidden_columns.add(first, second)
            }
            MERGED => {
                for range in data.rest_at(2).as_chunks::<8>().0 {
                    let [top, bottom, left, right] = [0, 2, 4, 6].map(|at| u32::from(range.u16_at(at)));
                    self.details.merged.insert((top, left), (bottom, right));
                }
            }
            CONDITIONAL_RULE => {
                let has_format = data.u32_at(6) & (1 << 25) != 0;
                let has_font = data.u32_at(6) & (1 << 26) != 0;
                if has_format || (has_font && data.u8_at(80) & 0x80 != 0 && data.u8_at(100) & 0x80 == 0) {
                    self.details.doubts.insert(Details::CONDITIONAL);
                }
            }
            _ => {}
        }
    }

    fn read_object(&mut self, Record { kind, data, more }: &Record, book: &Book) {
        match *kind {
            DRAWING => self.corner = corner_in(data).or(self.corner),
            OBJECT => {
                self.object = (data.u16_at(4), data.u16_at(6));
                match self.object.0 {
                    0x05 => self.details.add_unread(Object::Chart),
                    0x08 => self.details.add_unread(Object::Picture),
                    // Check boxes, option buttons and list boxes. A drop-down is left out, since each filter has one.
                    0x0B | 0x0C | 0x12 => self.details.add_unread(Object::Control),
                    _ => {}
                }
            }
            OBJECT_TEXT => {
                let mut pieces = Pieces::new(&[], more);
                let text = pieces.text(data.u16_at(10).into(), 0).unwrap_or_default();
                // Here a change of font has four more bytes, which are unused.
                let changes = pieces.bytes(data.u16_at(12).into()).unwrap_or_default();
                let changes: Vec<u8> = changes.chunks(8).flat_map(|change| change.bytes_at::<4>(0)).collect();
                let text = Rich::new(&book.styles.runs(&text, &changes), Font::default()).marked();
                match self.object {
                    (COMMENT_OBJECT, id) => drop(self.comments.insert(id, text)),
                    _ => self.details.add_text_box(self.corner.take(), &text),
                }
            }
            _ => {
                let text = self.comments.remove(&data.u16_at(6)).unwrap_or_default();
                self.details.add_comment(place_in(data), &text);
            }
        }
    }
}

fn place_in(data: &[u8]) -> Place {
    (data.u16_at(0).into(), data.u16_at(2).into())
}

/// The upper left cell of a shape. A drawing is cut into records at any point, so its anchor is found by its header.
fn corner_in(drawing: &[u8]) -> Option<Place> {
    const ANCHOR: [u8; 8] = [0x00, 0x00, 0x10, 0xF0, 18, 0, 0, 0];
    let anchor = drawing.rest_at(drawing.windows(ANCHOR.len()).rposition(|header| header == ANCHOR)? + ANCHOR.len());
    Some((anchor.u16_at(6).into(), anchor.u16_at(2).into()))
}
