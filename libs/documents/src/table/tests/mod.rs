//! Tables from rows that the tests lay out themselves.

mod blocks;
mod dates;
mod headers;
mod labels;
mod records;
mod totals;
mod units;

use super::{Spreadsheet, Value};
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::sheet::{Layout, Notes, Sheets};

/// Sheets by name, with cells as a workbook or a file of records hands them over.
struct Given(Layout, Vec<(&'static str, Vec<Vec<Cell<'static>>>)>);

impl Sheets for Given {
    fn names(&self) -> Vec<String> {
        self.1.iter().map(|(name, _)| (*name).into()).collect()
    }

    fn layout(&self) -> Layout {
        self.0
    }

    fn survey(&mut self, _: &str) -> Result<Notes, Error> {
        Ok(Notes::default())
    }

    fn rows(&mut self, sheet: &str, visit: Visit) -> Result<(), Error> {
        let (_, rows) = self.1.iter().find(|(name, _)| *name == sheet).unwrap();
        for (cells, number) in rows.iter().zip(1..) {
            if visit(Line { number, cells, indent: 0 })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// Bars part the cells. A cell is a number if it reads as one before its `@unit`, and `'` makes it text.
fn given(layout: Layout, sheets: &[(&'static str, &str)]) -> Spreadsheet<'static> {
    let cell = |text: &str| {
        let (number, unit) = text.split_once('@').unwrap_or((text, ""));
        match number.parse() {
            Ok(number) => Cell::Number(number, unit.to_owned().into()),
            Err(_) => Cell::tidy(text.trim_start_matches('\'')).to_static(),
        }
    };
    let rows = |text: &str| text.lines().map(|line| line.split('|').map(cell).collect()).collect();
    Spreadsheet(Box::new(Given(layout, sheets.iter().map(|(name, text)| (*name, rows(text))).collect())))
}

fn csv(text: &str) -> Spreadsheet<'static> {
    Spreadsheet::open("a.csv", std::io::Cursor::new(text.to_owned())).unwrap()
}

/// The first table of a CSV file. An empty `note` means that there must be none.
#[track_caller]
fn assert_loads(text: &str, rows: &str, note: &str) {
    let (loaded, notes) = load(&mut csv(text), "");
    assert_eq!(loaded.replace('\'', ""), rows, "from:\n{text}\nwith:\n{notes}");
    assert_notes(&notes, note);
}

/// Each line but the header must be a row.
#[track_caller]
fn assert_keeps_all(text: &str, note: &str) {
    let (rows, notes) = load(&mut csv(text), "");
    assert_eq!(rows.lines().count(), text.lines().filter(|line| !line.is_empty()).count(), "{rows}\n{notes}");
    assert_notes(&notes, note);
}

#[track_caller]
fn assert_notes(notes: &str, note: &str) {
    assert!(
        notes.contains(note) && notes.is_empty() == note.is_empty(),
        "{note:?} is wanted, but the notes are:\n{notes}"
    );
}

/// The header and the rows, with text in quotes, and then the notes.
fn load(file: &mut Spreadsheet, name: &str) -> (String, String) {
    let table = file.table(name).unwrap();
    let mut lines = vec![table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join("|")];
    let shown = |value: &Value| match value {
        Value::Null => "NULL".into(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => format!("'{text}'"),
    };
    let take = |values: &[Value]| {
        lines.push(values.iter().map(shown).collect::<Vec<_>>().join("|"));
        Ok(())
    };
    file.rows(&table, take).unwrap();
    let notes = table.notes.iter().chain(table.columns.iter().flat_map(|column| &column.notes));
    (lines.join("\n"), notes.cloned().collect::<Vec<_>>().join("\n"))
}
