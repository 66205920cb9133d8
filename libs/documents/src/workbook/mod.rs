//! The rows of an XLSX file, streamed.

use std::collections::HashMap;
use std::io::{Read, Seek};
use std::ops::ControlFlow;

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use crate::Error;
use crate::cell::{Cell, Line, Visit, check_width};
use crate::read::archive::Archive;
use crate::read::{Budget, table_row};
use crate::sheet::{Layout, Notes, Sheets};
use crate::table::{currency, is_amount};

/// A small file can show one long string in millions of cells.
const MAX_SHEET_BYTES: usize = 1 << 30;

pub fn open<'a>(reader: impl Read + Seek + 'a) -> Result<Box<dyn Sheets + 'a>, Error> {
    Ok(Box::new((Workbook::open(reader)?, Survey::default())))
}

/// Whether the archive is a workbook.
pub fn is_in(archive: &Archive<impl Read + Seek>) -> bool {
    archive.has("xl/workbook.xml")
}

pub fn markdown(bytes: &[u8], budget: Budget) -> Result<String, Error> {
    Workbook::open(std::io::Cursor::new(bytes))?.markdown(budget)
}

impl<R: Read + Seek> Sheets for (Workbook<R>, Survey) {
    fn names(&self) -> Vec<String> {
        self.0.sheets().into_iter().map(|(name, _)| name).collect()
    }

    fn layout(&self) -> Layout {
        Layout::Grid
    }

    fn survey(&mut self, sheet: &str) -> Result<Notes, Error> {
        self.1 = self.0.survey(sheet)?;
        Ok(Notes { of_sheet: self.1.notes.clone(), ..Notes::default() })
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        self.0.rows(sheet, &self.1, visit)
    }
}

struct Workbook<R>(Xlsx<R>);

/// What must be known of a sheet before its rows are read.
#[derive(Default)]
struct Survey {
    /// For the first cell of each merged range, the range's last row.
    merged: HashMap<(u32, u32), u32>,
    /// The formulas that were saved with no result.
    uncomputed: HashMap<(u32, u32), String>,
    pub notes: Vec<String>,
}

impl<R: Read + Seek> Workbook<R> {
    pub fn open(reader: R) -> Result<Self, Error> {
        let archive = Archive::open(reader)?;
        if !archive.has("xl/workbook.xml") {
            return Err(Error::new("it is an archive, but no XLSX workbook; ask for it as XLSX or CSV"));
        }
        Xlsx::new(archive.verified()?).map(Self).map_err(Error::damaged)
    }

    /// The sheets' names, and whether each is visible. Hidden ones come last.
    pub fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let mut sheets: Vec<_> =
            sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect();
        sheets.sort_by_key(|(_, is_visible)| !is_visible);
        sheets
    }

    pub fn survey(&mut self, sheet: &str) -> Result<Survey, Error> {
        let merged = self.0.merge_cells_by_sheet_name(sheet).map_err(Error::damaged)?;
        let merged = merged.iter().map(|Dimensions { start, end }| (*start, end.0)).collect();
        let mut survey = Survey { merged, ..Survey::default() };
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
        let mut formulas = 0;
        let mut zeros = 0;
        let mut bytes = 0;
        while let Some(cell) = cells.next_cell_with_formula().map_err(Error::damaged)? {
            let Some(formula) = cell.formula else { continue };
            count(&mut bytes, formula.len())?;
            formulas += 1;
            zeros += usize::from(cell.value == DataRef::Float(0.0));
            if cell.value == DataRef::Empty {
                survey.uncomputed.insert(cell.pos, format!("={formula:.40}"));
            }
        }
        // Programs that write workbooks leave a formula's result out, or put a zero there.
        let fault = match survey.uncomputed.len() {
            0 if formulas > 0 && zeros == formulas => "All formulas show 0, so they may never have been calculated",
            0 => return Ok(survey),
            _ => "Some formulas were saved without their results",
        };
        survey.notes.push(format!("{fault}. Opening the file in a spreadsheet program and saving it mends that."));
        Ok(survey)
    }

    pub fn rows(&mut self, sheet: &str, survey: &Survey, visit: Visit) -> Result<(), Error> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
        let looks: Vec<Look> = cells.styles().iter().map(Look::of).collect();
        let mut row = Row::default();
        let mut bytes = 0;
        while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(Error::damaged)? {
            let place @ (line, column) = cell.get_position();
            if line != row.line && row.finish(line, visit)?.is_break() {
                return Ok(());
            }
            let value = match survey.uncomputed.get(&place) {
                Some(formula) => Cell::Text(formula.clone().into()),
                None => convert(cell.get_value(), looks.get(style).copied().unwrap_or_default()),
            };
            if value.is_empty() {
                continue;
            }
            check_width(u64::from(line) + 1, column as usize + 1)?;
            // A merged label belongs to each of its rows. A merged number would be counted many times.
            if let Cell::Text(text) = &value {
                let last = survey.merged.get(&place).filter(|_| !is_amount(&value));
                let last = last.copied().unwrap_or(line).max(line);
                count(&mut bytes, text.len().saturating_mul((last - line) as usize + 1))?;
                if last > line {
                    row.from_above.push((column as usize, last, value.clone()));
                }
            }
            row.set(column as usize, value);
        }
        row.finish(0, visit).map(drop)
    }

    pub fn markdown(&mut self, budget: Budget) -> Result<String, Error> {
        let mut text = String::new();
        for (sheet, is_visible) in self.sheets() {
            text += &format!("## Sheet: {sheet}{}\n\n", if is_visible { "" } else { " (hidden)" });
            let survey = self.survey(&sheet)?;
            self.rows(&sheet, &survey, &mut |line| {
                text += &table_row(line.cells.iter().map(Cell::to_string));
                budget.check(text.len()).map(ControlFlow::Continue)
            })?;
            text.extend(survey.notes.iter().map(|note| format!("[{note}]\n")));
            text.push('\n');
        }
        Ok(text.trim_end().into())
    }
}

fn count(total: &mut usize, bytes: usize) -> Result<(), Error> {
    *total = total.saturating_add(bytes);
    if *total > MAX_SHEET_BYTES {
        return Err(Error::too_large(format!("a sheet has more than {} GB of text", MAX_SHEET_BYTES >> 30)));
    }
    Ok(())
}

#[derive(Default)]
struct Row {
    line: u32,
    cells: Vec<Cell<'static>>,
    /// The column, last row and value of each merged cell that is still open.
    from_above: Vec<(usize, u32, Cell<'static>)>,
}

impl Row {
    fn set(&mut self, column: usize, value: Cell<'static>) {
        self.cells.resize(self.cells.len().max(column + 1), Cell::tidy(""));
        self.cells[column] = value;
    }

    fn finish(&mut self, next_line: u32, visit: Visit) -> Result<ControlFlow<()>, Error> {
        let line = std::mem::replace(&mut self.line, next_line);
        self.from_above.retain(|(_, last, _)| *last >= line);
        if self.cells.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        for (column, _, value) in self.from_above.clone() {
            self.set(column, value);
        }
        visit(Line { number: u64::from(line) + 1, cells: &std::mem::take(&mut self.cells), indent: 0 })
    }
}

/// What a number's format adds to its meaning.
#[derive(Clone, Copy, Default)]
struct Look {
    /// The width of a format such as `00000`, which is how a workbook keeps a postcode's leading zeros.
    padding: usize,
    currency: &'static str,
}

impl Look {
    fn of(style: &calamine::Style) -> Self {
        let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
        let padding = if code.len() <= 30 && code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 };
        // `[$€-407]` is a currency with its locale, and `_€` only a space as wide as the sign.
        let shown = code.replace("[$", " ").replace('\\', "");
        let parts = shown.split('_').enumerate().flat_map(|(at, part)| part.chars().skip(at.min(1)));
        let shown: String = parts.collect();
        let mut words = shown.split(|sign| "\"[]-#0,.;*()? \u{A0}".contains(sign));
        Self { padding, currency: words.find_map(currency).unwrap_or_default() }
    }
}

fn convert(value: &DataRef, Look { padding, currency }: Look) -> Cell<'static> {
    let text = match value {
        DataRef::Float(number) if padding > 1 && number.fract() == 0.0 => format!("{number:0padding$}"),
        DataRef::Float(number) => return Cell::Number(*number, currency.into()),
        DataRef::Int(number) => number.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return Cell::tidy(text).to_static();
        }
        DataRef::SharedString(text) => return Cell::tidy(text).to_static(),
        DataRef::Bool(truth) => truth.to_string().to_uppercase(),
        DataRef::DateTime(moment) => iso(moment),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    };
    Cell::Text(text.into())
}

fn iso(moment: &ExcelDateTime) -> String {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = moment.as_f64();
    if moment.is_duration() || days.abs() < 1.0 {
        let sign = if days < 0.0 { "-" } else { "" };
        let seconds = (days.abs() * 86_400.0).round() as u64;
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    if !(0.0..=LAST_DAY).contains(&days) {
        return days.to_string();
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
