//! The rows of one worksheet.

use std::collections::{BTreeMap, HashMap};

use super::events::{Events, Tag, damaged};
use super::style::Style;
use crate::Error;
use crate::cell::{Cell, Line, MAX_COLUMNS, Visit};
use crate::sheet::{Merges, Notes, Span, digits, is_label};

const MAX_NAMED: usize = 5;

pub struct Table<'a> {
    events: Events<'a>,
    styles: &'a HashMap<String, Style>,
    /// For text, a cell is what the sheet shows. For SQL it is the stored value.
    is_for_text: bool,
    column_styles: Vec<Option<&'a Style>>,
    merges: Merges,
    line: u64,
    hidden: Cases,
    comments: Cases,
    uncomputed: Cases,
    /// For each column, the first number that the sheet shows otherwise.
    shown_otherwise: BTreeMap<usize, String>,
}

/// How often something was seen, and its first cases.
#[derive(Default)]
struct Cases(usize, Vec<String>);

impl Cases {
    fn add(&mut self, case: String) {
        self.0 += 1;
        if self.1.len() < MAX_NAMED {
            self.1.push(case);
        }
    }

    fn note(&self, what: &str) -> Option<String> {
        let more = if self.0 > MAX_NAMED { format!(" and {} more", self.0 - MAX_NAMED) } else { String::new() };
        (self.0 > 0).then(|| format!("{what}: {}{more}.", self.1.join(", ")))
    }
}

impl<'a> Table<'a> {
    /// `xml` begins with the element `Table`.
    pub fn new(xml: &'a str, styles: &'a HashMap<String, Style>, is_for_text: bool) -> Self {
        Self {
            events: Events::new(xml),
            styles,
            is_for_text,
            column_styles: Vec::new(),
            merges: Merges::new(is_for_text),
            line: 0,
            hidden: Cases::default(),
            comments: Cases::default(),
            uncomputed: Cases::default(),
            shown_otherwise: BTreeMap::new(),
        }
    }

    pub fn read(mut self, visit: Visit) -> Result<Notes, Error> {
        self.events.child()?;
        while let Some(tag) = self.events.child()? {
            match tag.name() {
                "Row" => {
                    let indent = self.row(&tag)?;
                    let number = self.line;
                    self.line += u64::from(tag.number("Span").unwrap_or(0));
                    let Some(cells) = self.merges.end_row()? else { continue };
                    if tag.number("Hidden") == Some(1) {
                        self.hidden.add(format!("line {number} (\"{:.40}\")", cells[0].to_string()));
                    }
                    if visit(Line { number, cells, indent })?.is_break() {
                        break;
                    }
                }
                "Column" => self.column(&tag)?,
                _ => self.events.skip(&tag)?,
            }
        }
        let of_sheet = [
            self.hidden.note("Rows that the sheet hides are kept"),
            self.comments.note("Cells have comments"),
            self.uncomputed.note("Formulas were saved without their results"),
        ];
        let of_columns = self.merges.column_notes().into_iter().chain(self.shown_otherwise).collect();
        Ok(Notes { of_sheet: of_sheet.into_iter().flatten().collect(), of_columns })
    }

    fn style(&self, tag: &Tag) -> Option<&'a Style> {
        self.styles.get(&tag.get("StyleID")?)
    }

    fn column(&mut self, tag: &Tag) -> Result<(), Error> {
        let start = tag.number("Index").map_or(self.column_styles.len(), |index| index.saturating_sub(1) as usize);
        let end = start + 1 + tag.number("Span").unwrap_or(0) as usize;
        self.column_styles.resize(start.min(MAX_COLUMNS), None);
        self.column_styles.resize(end.min(MAX_COLUMNS), self.style(tag));
        self.events.skip(tag)
    }

    /// Reads a row into `merges`, and gives the indent of its first label.
    fn row(&mut self, row: &Tag) -> Result<usize, Error> {
        self.line = row.number("Index").map_or(0, u64::from).max(self.line + 1);
        self.merges.begin_row(self.line);
        let plain = Style::default();
        let row_style = self.style(row);
        let mut indent = None;
        let mut next_column = 0;
        while let Some(tag) = self.events.child()? {
            if tag.name() != "Cell" {
                self.events.skip(&tag)?;
                continue;
            }
            let column =
                tag.number("Index").map_or(self.merges.free_column(), |index| index.saturating_sub(1) as usize);
            if column < next_column {
                return Err(damaged(format!("the cells of line {} overlap", self.line)));
            }
            next_column = column + 1;
            let inherited = row_style.or(self.column_styles.get(column).copied().flatten());
            let style = self.style(&tag).or(inherited).or(self.styles.get("Default")).unwrap_or(&plain);
            let (mut cell, comment) = self.cell(&tag, column, style)?;
            let [across, down] = ["MergeAcross", "MergeDown"].map(|name| tag.number(name).unwrap_or(0));
            let span = Span {
                columns: across as usize + 1,
                rows: u64::from(down) + 1,
                repeats: down > 0 && is_label(&cell, column),
            };
            indent = indent.or((!cell.is_empty()).then_some(style.indent));
            match comment {
                Some(comment) if self.is_for_text => cell = Cell::Text(format!("{cell} [Comment: {comment}]").into()),
                Some(comment) => self.comments.add(format!("line {} (\"{comment:.200}\")", self.line)),
                None => {}
            }
            self.merges.place(column, cell, span)?;
        }
        Ok(indent.unwrap_or(0))
    }

    /// Reads the rest of a cell, for its value and its comment.
    fn cell(&mut self, tag: &Tag, column: usize, style: &Style) -> Result<(Cell<'static>, Option<String>), Error> {
        let mut value = None;
        let mut comment = None;
        while let Some(part) = self.events.child()? {
            let text = self.events.text()?;
            match part.name() {
                "Data" => value = Some(self.value(&part.get("Type").unwrap_or_default(), text.trim(), column, style)),
                "Comment" => comment = Some(text.split_whitespace().collect::<Vec<_>>().join(" ")),
                _ => {}
            }
        }
        let cell = match (value.filter(|value| !value.is_empty()), tag.get("Formula")) {
            (Some(value), _) if style.is_struck => Cell::Text(format!("~~{value}~~").into()),
            (Some(value), _) => value,
            (None, Some(formula)) if !formula.contains("\"\"") => {
                self.uncomputed.add(format!("line {}", self.line));
                Cell::Text(format!("{formula:.40}").into())
            }
            (None, _) => Cell::tidy(""),
        };
        Ok((cell, comment))
    }

    fn value(&mut self, kind: &str, text: &str, column: usize, style: &Style) -> Cell<'static> {
        match (kind, digits::cell(text)) {
            ("Number", Cell::Number(number, _)) => match style.apply(number) {
                (_, Some(shown)) if self.is_for_text => Cell::Text(shown.into()),
                (cell, Some(shown)) if number != 0.0 => {
                    let note = || format!("has the stored values: the sheet shows {cell} as \"{shown}\".");
                    self.shown_otherwise.entry(column).or_insert_with(note);
                    cell
                }
                (cell, _) => cell,
            },
            ("Boolean", _) => Cell::tidy(if matches!(text, "1" | "true") { "TRUE" } else { "FALSE" }),
            ("DateTime", _) => Cell::Text(moment(text).into()),
            _ => Cell::tidy(text).to_static(),
        }
    }
}

/// A time without a day is stored on the last day of 1899.
fn moment(iso: &str) -> String {
    let iso = iso.strip_suffix(".000").unwrap_or(iso);
    let short = iso.strip_prefix("1899-12-31T").or_else(|| iso.strip_suffix("T00:00:00"));
    short.unwrap_or(iso).replace('T', " ")
}
