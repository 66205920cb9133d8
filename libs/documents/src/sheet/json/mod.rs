//! The records of a JSON or JSON Lines file, streamed.

mod columns;
mod items;
mod outline;
mod record;
mod scanner;

use std::io::{Cursor, Read, Seek};
use std::ops::ControlFlow::{self, Break, Continue};

use encoding_rs::{Encoding, UTF_8};

use self::columns::Columns;
use self::items::{Item, Rows};
use self::outline::{Container, Outline, Part};
use self::record::{JOINT, Take};
use self::scanner::{NAN, Position, Scanner, broken};
use super::{Layout, Notes, Sheets, no_such_sheet, read_all};
use crate::cell::{Cell, Line, MAX_COLUMNS, Visit};
use crate::table::is_number;
use crate::{Error, decode};

/// How many objects deep a record is spread over columns.
const MAX_LEVELS: usize = 6;
/// The records that name the columns until the sheet is surveyed.
const SAMPLE_RECORDS: u64 = 200;
/// Such a file is decoded as a whole.
const MAX_UTF16_BYTES: usize = 256 << 20;

pub struct Json<'a> {
    scanner: Scanner<'a>,
    outline: Outline,
    surveyed: Option<(String, Plan)>,
}

/// How to make rows of a sheet's items.
#[derive(Default)]
struct Plan {
    parts: Vec<Part>,
    levels: usize,
    /// Whether the first item holds the names.
    has_header: bool,
    columns: Columns,
}

impl<'a> Json<'a> {
    /// `start` is the file's first bytes, and `has_lines` says that its name is that of JSON Lines.
    pub fn open(reader: impl Read + Seek + 'a, start: &[u8], has_lines: bool) -> Result<Self, Error> {
        let mut scanner;
        match Encoding::for_bom(start) {
            Some((encoding, _)) if encoding != UTF_8 => {
                let text = decode(&read_all(reader, MAX_UTF16_BYTES)?);
                scanner = Scanner::new(Box::new(Cursor::new(text)));
            }
            mark => {
                scanner = Scanner::new(Box::new(reader));
                scanner.go_to(Position { offset: mark.map_or(0, |(_, length)| length as u64), line: 1 })?;
            }
        }
        let outline = Outline::of(&mut scanner, has_lines)?;
        Ok(Self { scanner, outline, surveyed: None })
    }

    /// Reads up to `most` records for their columns.
    fn plan(&mut self, name: &str, most: u64) -> Result<Plan, Error> {
        let sheet = self.outline.sheets.iter().find(|sheet| sheet.name == name).ok_or_else(|| no_such_sheet(name))?;
        let mut plan = Plan { parts: sheet.parts.clone(), ..Plan::default() };
        let (names, doubt) = match sheet.names {
            Some(position) => (stated_names(&mut self.scanner, position)?, None),
            None => header(&mut self.scanner, &plan.parts)?,
        };
        plan.has_header = sheet.names.is_none() && !names.is_empty();
        // Inner objects with ids as their keys would give a column to each id.
        for levels in [MAX_LEVELS, 1, 0] {
            plan.levels = levels;
            let mut columns = Columns::default();
            let mut count = 0;
            plan.each_row(&mut self.scanner, |number, row| {
                plan.fields(row, &mut |path, json| columns.add(number, path, json))?;
                count += 1;
                Ok(if count < most && columns.count() <= MAX_COLUMNS { Continue(()) } else { Break(()) })
            })?;
            if columns.count() <= MAX_COLUMNS {
                columns.finish(&names);
                if count == 0 {
                    columns.header = names.iter().map(|name| Cell::tidy(name).to_static()).collect();
                }
                columns.notes.of_sheet.extend(doubt.into_iter().chain(self.outline.note()));
                return Ok(Plan { columns, ..plan });
            }
        }
        Err(Error::too_large(format!("its records have more than {MAX_COLUMNS} different keys")))
    }
}

impl Sheets for Json<'_> {
    fn names(&self) -> Vec<String> {
        self.outline.sheets.iter().map(|sheet| sheet.name.clone()).collect()
    }

    fn layout(&self) -> Layout {
        Layout::Records
    }

    fn survey(&mut self, sheet: &str) -> Result<Notes, Error> {
        let plan = self.plan(sheet, u64::MAX)?;
        let notes = plan.columns.notes.clone();
        self.surveyed = Some((sheet.into(), plan));
        Ok(notes)
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        let sampled;
        let plan = match &self.surveyed {
            Some((name, plan)) if name == sheet => plan,
            _ => {
                sampled = self.plan(sheet, SAMPLE_RECORDS)?;
                &sampled
            }
        };
        let header = &plan.columns.header;
        // The names are on no line, and the first record is on line 1.
        if header.is_empty() || visit(Line { number: 0, cells: header, indent: 0 })?.is_break() {
            return Ok(());
        }
        plan.each_row(&mut self.scanner, |number, row| {
            let mut cells = vec![Cell::tidy(""); header.len()];
            plan.fields(row, &mut |path, json| {
                if let Some(place) = plan.columns.place(path).filter(|_| json != NAN) {
                    cells[place] = record::cell(json);
                }
            })?;
            visit(Line { number, cells: &cells, indent: 0 })
        })
    }
}

impl Plan {
    /// Each row is numbered by the line on which it begins. Where records share a line, they count on from it.
    fn each_row(
        &self,
        scanner: &mut Scanner,
        mut take: impl FnMut(u64, &[Item]) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut rows = Rows::new(scanner, &self.parts);
        if self.has_header {
            rows.next()?;
        }
        let mut number = 0;
        while let Some(row) = rows.next()? {
            number = row[0].line.max(number + 1);
            if take(number, &row)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    fn fields(&self, row: &[Item], take: Take) -> Result<(), Error> {
        if let Some(key) = &row[0].key {
            let name = if self.parts[0].column.is_some() { "index" } else { "key" };
            take(name, &serde_json::Value::from(key.as_str()).to_string());
        }
        for (item, part) in row.iter().zip(&self.parts) {
            let mut path = part.column.as_ref().map(|name| format!("{JOINT}{name}")).unwrap_or_default();
            let json = item.json.as_str();
            let taken = match (json.as_bytes().first(), &part.column) {
                (Some(b'{'), _) => record::flatten(json, &mut path, self.levels, take),
                (_, Some(_)) => record::check(json).map(|json| take(&path, json)),
                (Some(b'['), None) if item.key.is_none() => record::items(json).map(|items| {
                    let items = items.into_iter().take(MAX_COLUMNS + 1).enumerate();
                    items.for_each(|(place, json)| take(&place.to_string(), json));
                }),
                _ if json == "null" => Ok(()),
                _ => record::check(json).map(|json| take("value", json)),
            };
            taken.map_err(|error| invalid(item, part.container, &error))?;
        }
        Ok(())
    }
}

fn invalid(item: &Item, container: Container, error: &serde_json::Error) -> Error {
    // In JSON Lines, a line that lacks its closing bracket runs on into the next.
    let has_own_line =
        container == Container::Sequence && item.json.lines().next().is_some_and(|line| line.trim().len() > 1);
    let line = item.line + if has_own_line { 0 } else { error.line().saturating_sub(1) as u64 };
    let message = error.to_string();
    broken(
        line,
        if error.is_eof() { "its record breaks off" } else { message.split(" at line").next().unwrap_or_default() },
    )
}

fn stated_names(scanner: &mut Scanner, position: Position) -> Result<Vec<String>, Error> {
    scanner.go_to(position)?;
    let item = Item { line: position.line, key: None, json: scanner.value()? };
    let names = record::items(&item.json).map_err(|error| invalid(&item, Container::Array, &error))?;
    Ok(names.into_iter().take(MAX_COLUMNS).map(record::name).collect())
}

/// Where the rows are arrays and the first is all words, these are the names. With them comes any doubt about that.
fn header(scanner: &mut Scanner, parts: &[Part]) -> Result<(Vec<String>, Option<String>), Error> {
    let mut rows = Rows::new(scanner, parts);
    let mut next = || -> Result<Vec<String>, Error> {
        let row = rows.next()?.filter(|row| row.len() == 1 && row[0].key.is_none());
        let items = row.as_ref().and_then(|row| record::items(&row[0].json).ok()).unwrap_or_default();
        Ok(items.into_iter().take(MAX_COLUMNS + 1).map(String::from).collect())
    };
    let is_word = |json: &String| json.starts_with('"') && !is_number(&record::name(json));
    let first = next()?;
    if first.is_empty() || !first.iter().all(|json| json.starts_with('"')) {
        return Ok((Vec::new(), None));
    }
    let second = next()?;
    // "2023" is a name only above numbers that have no quotes.
    if !first.iter().all(is_word) && !second.iter().any(|json| record::is_number(json)) {
        return Ok((Vec::new(), None));
    }
    let doubt = second
        .iter()
        .all(is_word)
        .then(|| "The first array is taken for the columns' names, but could be data.".into());
    Ok((first.iter().map(|json| record::name(json)).collect(), doubt))
}
