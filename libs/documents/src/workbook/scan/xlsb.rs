//! The details of an XLSB file's sheets, streamed. The records are those of Microsoft's [MS-XLSB].

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::rc::Rc;

use super::bytes::Fields;
use super::drawing::read_attachments;
use super::styles::Styles;
use super::{Package, Reach, START_ROWS, Scan, no_such_sheet};
use crate::Error;
use crate::workbook::details::Details;
use crate::workbook::rich::Run;

const ROW: u32 = 0;
const BLANK: u32 = 1;
const SHARED_TEXT: u32 = 7;
const TEXT_FORMULA: u32 = 8;
const NUMBER_FORMULA: u32 = 9;
const ERROR_FORMULA: u32 = 11;
/// These repeat the records from `BLANK` to `SHARED_TEXT` for the next column, which they do not state.
const SHORT_CELLS: std::ops::RangeInclusive<u32> = 12..=18;
const SHARED_STRING: u32 = 19;
const FONT: u32 = 43;
const FORMAT: u32 = 44;
const STYLE: u32 = 47;
const COLUMNS: u32 = 60;
const RICH_TEXT: u32 = 62;
const SHEET: u32 = 156;
const MERGED: u32 = 176;
const CONDITIONAL_RULE: u32 = 463;
const HEADERS_AND_FOOTERS: u32 = 479;
const BEGIN_CELL_STYLES: u32 = 617;
const END_CELL_STYLES: u32 = 618;
const BEGIN_COMMENT: u32 = 635;
const COMMENT_TEXT: u32 = 637;

const RIGHT_ALIGNED: u8 = 3;

pub struct Xlsb<'a> {
    package: Package<'a>,
    /// The part of each sheet, by the sheet's name.
    parts: HashMap<String, String>,
    styles: Styles,
    /// The shared strings that have fonts of their own, by their positions.
    rich: HashMap<u32, Rc<[Run]>>,
}

impl<'a> Xlsb<'a> {
    pub fn open(mut package: Package<'a>) -> Result<Self, Error> {
        let parts = read_sheets(&mut package)?;
        let styles = read_styles(&mut package)?;
        let rich = read_strings(&mut package, &styles)?;
        Ok(Self { package, parts, styles, rich })
    }
}

fn read_sheets(package: &mut Package) -> Result<HashMap<String, String>, Error> {
    let relations = package.relations("xl/workbook.bin")?;
    let mut parts = HashMap::new();
    let mut records = Records::new(package.part("xl/workbook.bin")?);
    while let Some((kind, data)) = records.next()? {
        if kind == SHEET {
            let id = units(data.rest_at(8));
            let name = text(data.rest_at(12 + 2 * id.len()));
            parts.extend(relations.get(&String::from_utf16_lossy(&id)).map(|relation| (name, relation.part.clone())));
        }
    }
    Ok(parts)
}

fn read_styles(package: &mut Package) -> Result<Styles, Error> {
    let mut styles = Styles::default();
    let mut is_for_cells = false;
    let mut records = Records::new(package.part("xl/styles.bin")?);
    while let Some((kind, data)) = records.next()? {
        match kind {
            FORMAT => drop(styles.add_format(data.u16_at(0).into(), &text(data.rest_at(2)))?),
            FONT => styles.add_binary_font(data.u16_at(2), data.u16_at(6)),
            BEGIN_CELL_STYLES | END_CELL_STYLES => is_for_cells = kind == BEGIN_CELL_STYLES,
            STYLE if is_for_cells => {
                let indent = if data.u8_at(12) & 0x07 == RIGHT_ALIGNED { 0 } else { data.u8_at(11) };
                styles.add(data.u16_at(2).into(), data.u16_at(4).into(), indent.into())?;
            }
            _ => {}
        }
    }
    Ok(styles)
}

fn read_strings(package: &mut Package, styles: &Styles) -> Result<HashMap<u32, Rc<[Run]>>, Error> {
    let mut rich = HashMap::new();
    let mut position = 0;
    let mut records = Records::new(package.part("xl/sharedStrings.bin")?);
    while let Some((kind, data)) = records.next()? {
        if kind == SHARED_STRING {
            if has_fonts(data) {
                rich.insert(position, runs(data, styles));
            }
            position += 1;
        }
    }
    Ok(rich)
}

impl Scan for Xlsb<'_> {
    fn details(&mut self, sheet: &str, reach: Reach) -> Result<Rc<Details>, Error> {
        let part = self.parts.get(sheet).ok_or_else(|| no_such_sheet(sheet))?;
        let mut details = Details::default();
        let (mut row, mut next_column) = (0, 0);
        let (mut filled_rows, mut last_filled_row) = (0, None);
        let mut records = Records::new(self.package.part(part)?);
        while let Some((kind, data)) = records.next()? {
            let (kind, column, cell) = match kind {
                BLANK..=ERROR_FORMULA | RICH_TEXT => (kind, data.u32_at(0), data.rest_at(4)),
                _ if SHORT_CELLS.contains(&kind) => (kind - SHORT_CELLS.start() + BLANK, next_column, data),
                _ => {
                    if kind == ROW {
                        (row, next_column) = (data.u32_at(0), 0);
                    }
                    read_layout(kind, data, &mut details);
                    continue;
                }
            };
            next_column = column.saturating_add(1);
            if kind == BLANK {
                continue;
            }
            let place = (row, column);
            let style = self.styles.of_cell(cell.u32_at(0) as usize & 0xFF_FFFF);
            details.set_style(place, style);
            match kind {
                SHARED_TEXT => {
                    self.rich.get(&cell.u32_at(4)).into_iter().for_each(|runs| details.set_runs(place, runs, style))
                }
                // `calamine` passes over such a cell.
                RICH_TEXT => drop(details.texts.insert(place, runs(cell.rest_at(4), &self.styles))),
                TEXT_FORMULA..=ERROR_FORMULA => {
                    details.formulas.count += 1;
                    details.formulas.zeros += u64::from(kind == NUMBER_FORMULA && cell.bytes_at(4) == [0; 8]);
                }
                _ => {}
            }
            filled_rows += usize::from(last_filled_row.replace(row) != Some(row));
            if reach == Reach::Start && filled_rows > START_ROWS {
                break;
            }
        }
        drop(records);
        if reach == Reach::Whole {
            read_attachments(&mut self.package, part, &mut details, read_comments)?;
        }
        Ok(Rc::new(details))
    }
}

fn read_layout(kind: u32, data: &[u8], details: &mut Details) {
    let [first, second, third, fourth] = [0, 4, 8, 12].map(|at| data.u32_at(at));
    match kind {
        ROW if data.u8_at(11) & 0x10 != 0 => details.hidden_rows.add(first, first),
        COLUMNS if data.u8_at(16) & 0x01 != 0 => details.hidden_columns.add(first, second),
        MERGED => drop(details.merged.insert((first, third), (second, fourth))),
        CONDITIONAL_RULE => drop(details.doubts.insert(Details::CONDITIONAL)),
        HEADERS_AND_FOOTERS => read_printed(data, details),
        _ => {}
    }
}

/// Two flags say whether even pages and the first page have their own. A header and a footer follow for the odd pages,
/// the even ones and the first.
fn read_printed(data: &[u8], details: &mut Details) {
    const NO_STRING: u32 = u32::MAX;
    let mut rest = data.rest_at(2);
    for is_used in [true, data.u8_at(0) & 0x01 != 0, data.u8_at(0) & 0x02 != 0] {
        for margin in ["header", "footer"] {
            let code = if rest.u32_at(0) == NO_STRING { Vec::new() } else { units(rest) };
            rest = rest.rest_at(4 + 2 * code.len());
            if is_used {
                details.add_printed(margin, &String::from_utf16_lossy(&code));
            }
        }
    }
}

fn read_comments(package: &mut Package, part: &str, details: &mut Details) -> Result<(), Error> {
    let mut place = (0, 0);
    let mut records = Records::new(package.part(part)?);
    while let Some((kind, data)) = records.next()? {
        match kind {
            BEGIN_COMMENT => place = (data.u32_at(4), data.u32_at(12)),
            COMMENT_TEXT => details.add_comment(place, &text(data.rest_at(1))),
            _ => {}
        }
    }
    Ok(())
}

/// A string is its length, and then UTF-16.
fn units(string: &[u8]) -> Vec<u16> {
    string.units_at(4, string.u32_at(0) as usize)
}

fn text(string: &[u8]) -> String {
    String::from_utf16_lossy(&units(string))
}

fn has_fonts(rich_string: &[u8]) -> bool {
    rich_string.u8_at(0) & 0x01 != 0
}

/// A rich string is its flags, a string, and then the number of its changes of font and those changes.
fn runs(rich_string: &[u8], styles: &Styles) -> Rc<[Run]> {
    let text = units(rich_string.rest_at(1));
    let rest = rich_string.rest_at(5 + 2 * text.len());
    let bytes = if has_fonts(rich_string) { (rest.u32_at(0) as usize).saturating_mul(4) } else { 0 };
    styles.runs(&text, rest.rest_at(4).get(..bytes).unwrap_or_default())
}

struct Records<R> {
    reader: BufReader<R>,
    data: Vec<u8>,
}

impl<R: Read> Records<R> {
    fn new(part: R) -> Self {
        Self { reader: BufReader::new(part), data: Vec::new() }
    }

    /// The kind and the content of the next record.
    fn next(&mut self) -> Result<Option<(u32, &[u8])>, Error> {
        if self.reader.fill_buf().map_err(Error::damaged)?.is_empty() {
            return Ok(None);
        }
        let kind = self.number(2)?;
        let length = u64::from(self.number(4)?);
        self.data.clear();
        let read = self.reader.by_ref().take(length).read_to_end(&mut self.data).map_err(Error::damaged)?;
        if (read as u64) < length {
            return Err(Error::damaged("a record breaks off"));
        }
        Ok(Some((kind, &self.data)))
    }

    /// Seven bits to a byte, whose eighth says that another follows.
    fn number(&mut self, most_bytes: u32) -> Result<u32, Error> {
        let mut number = 0;
        for position in 0..most_bytes {
            let mut byte = [0];
            self.reader.read_exact(&mut byte).map_err(Error::damaged)?;
            number |= u32::from(byte[0] & 0x7F) << (7 * position);
            if byte[0] < 0x80 {
                break;
            }
        }
        Ok(number)
    }
}
