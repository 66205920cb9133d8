//! Puts a sheet's values and details together, row by row.

use std::collections::btree_map::{Iter, Keys};
use std::iter::Peekable;
use std::ops::{ControlFlow, Range, RangeInclusive};
use std::rc::Rc;

use super::details::{Details, Place, Style};
use super::rich::{Rich, Run};
use super::values::{Value, clock, date};
use crate::Error;
use crate::cell::{MAX_COLUMNS, check_width};
use crate::number_format::section::Body;
use crate::sheet::merges::{Headings, is_label, is_year};

/// A small file can show one long string in millions of cells.
const MAX_SHEET_BYTES: usize = 1 << 30;
const SPACES_AN_INDENT: usize = 3;

#[derive(Clone)]
pub enum Content {
    /// The cell has only a comment.
    Empty,
    /// An amount above is merged over the cell.
    Covered {
        first_row: u32,
    },
    Number(f64),
    /// A date is text, in ISO form.
    Text(String),
    Runs(Rc<[Run]>),
}

#[derive(Clone)]
pub struct Entry<'d> {
    pub column: u32,
    pub content: Content,
    pub style: &'d Style,
    /// For an amount that is merged under several headings, their number.
    pub headings: Option<usize>,
}

/// Takes a row's position from 0 and its entries from left to right, and says whether to read on.
pub type VisitRow<'v, 'd> = &'v mut dyn FnMut(u32, &[Entry<'d>]) -> Result<ControlFlow<()>, Error>;

impl Entry<'_> {
    pub fn has_letters(&self) -> bool {
        match &self.content {
            Content::Text(text) => text.contains(char::is_alphabetic),
            Content::Runs(runs) => runs.iter().any(|run| run.text.contains(char::is_alphabetic)),
            Content::Empty | Content::Covered { .. } | Content::Number(_) => false,
        }
    }

    /// How far a text is set in, in spaces. It is `None` for any other content.
    fn indent(&self) -> Option<usize> {
        let spaces = |text: &str| text.chars().take_while(|sign| sign.is_whitespace()).count();
        let typed = match &self.content {
            Content::Text(text) => spaces(text),
            Content::Runs(runs) => spaces(&runs.iter().map(|run| &*run.text).collect::<String>()),
            Content::Empty | Content::Covered { .. } | Content::Number(_) => return None,
        };
        // An accountant's format has one space before any text, to keep it off the border.
        let formatted = self.style.look.code.around_text().map_or(0, |(before, _)| spaces(before));
        Some(self.style.indent * SPACES_AN_INDENT + typed + if formatted > 1 { formatted } else { 0 })
    }
}

/// The first text of a row that has letters, or else its first text, such as a span of years. It comes with its indent.
pub fn first_label<'e, 'd>(entries: &'e [Entry<'d>]) -> Option<(&'e Entry<'d>, usize)> {
    let mut texts = entries.iter().filter_map(|entry| Some((entry, entry.indent()?)));
    texts.clone().find(|(entry, _)| entry.has_letters()).or_else(|| texts.next())
}

pub struct Grid<'v, 'd> {
    details: &'d Details,
    counts_from_1904: bool,
    visit: VisitRow<'v, 'd>,
    /// The details that lie at or behind the next cell. `calamine` may have no value for their places.
    texts: Peekable<Iter<'d, Place, Rc<[Run]>>>,
    comments: Peekable<Keys<'d, Place, String>>,
    merged: Peekable<Iter<'d, Place, Place>>,
    /// For each column, the rows of the last merged range that reached it.
    covered: Vec<Range<u32>>,
    /// The further rows of each merged range that is still open, and what stands in them.
    from_above: Vec<(RangeInclusive<u32>, Entry<'d>)>,
    headings: Headings,
    row: u32,
    entries: Vec<Entry<'d>>,
    bytes: usize,
}

impl<'v, 'd> Grid<'v, 'd> {
    pub fn new(details: &'d Details, counts_from_1904: bool, visit: VisitRow<'v, 'd>) -> Self {
        Self {
            details,
            counts_from_1904,
            visit,
            texts: details.texts.iter().peekable(),
            comments: details.comments.keys().peekable(),
            merged: details.merged.iter().peekable(),
            covered: vec![0..0; MAX_COLUMNS],
            from_above: Vec::new(),
            headings: Headings::default(),
            row: 0,
            entries: Vec::new(),
            bytes: 0,
        }
    }

    pub fn take(&mut self, place: Place, value: Value) -> Result<ControlFlow<()>, Error> {
        if self.catch_up(place)?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        let content = match value {
            _ if self.details.texts.contains_key(&place) => return Ok(ControlFlow::Continue(())),
            Value::Text(text) if text.trim().is_empty() => return Ok(ControlFlow::Continue(())),
            Value::Text(text) => Content::Text(text),
            Value::Number(number) => match self.details.style(place).look.section(number).body {
                Body::Date => Content::Text(date(number, self.counts_from_1904)),
                Body::Duration => Content::Text(clock(number)),
                _ => Content::Number(number),
            },
        };
        self.put(place, content)
    }

    pub fn finish(mut self) -> Result<(), Error> {
        if self.catch_up((u32::MAX, u32::MAX))?.is_break() { Ok(()) } else { self.finish_row().map(drop) }
    }

    /// Puts in the texts and the commented cells up to a place.
    fn catch_up(&mut self, until: Place) -> Result<ControlFlow<()>, Error> {
        loop {
            let next_text = self.texts.peek().map_or(until, |(place, _)| until.min(**place));
            let flow = if let Some(place) = self.comments.next_if(|place| **place <= next_text) {
                self.put(*place, Content::Empty)?
            } else if let Some((place, runs)) = self.texts.next_if(|(place, _)| **place <= until) {
                self.put(*place, Content::Runs(runs.clone()))?
            } else {
                return Ok(ControlFlow::Continue(()));
            };
            if flow.is_break() {
                return Ok(flow);
            }
        }
    }

    fn put(&mut self, place @ (row, column): Place, content: Content) -> Result<ControlFlow<()>, Error> {
        if row != self.row && self.finish_row()?.is_break() {
            return Ok(ControlFlow::Break(()));
        }
        self.row = row;
        check_width(u64::from(row) + 1, column as usize + 1)?;
        let last_row = self.details.merged.get(&place).map(|(last_row, _)| *last_row);
        // A value that a merged cell covers is not on the page.
        if last_row.is_none() && !matches!(content, Content::Empty) && self.is_covered(place) {
            return Ok(ControlFlow::Continue(()));
        }
        let headings = self.headings_over(place, &content);
        let entry = Entry { column, content, style: self.details.style(place), headings };
        self.count(&entry.content, 1)?;
        if let Some(last_row) = last_row.filter(|last_row| *last_row > row && !matches!(entry.content, Content::Empty))
        {
            let content = if is_repeated(&entry) { entry.content.clone() } else { Content::Covered { first_row: row } };
            self.count(&content, (last_row - row) as usize)?;
            self.from_above.retain(|(_, above)| above.column != column);
            self.from_above.push((row + 1..=last_row, Entry { content, headings: None, ..entry }));
        }
        self.set(entry);
        Ok(ControlFlow::Continue(()))
    }

    fn headings_over(&mut self, place @ (_, column): Place, content: &Content) -> Option<usize> {
        if self.details.merged.is_empty() {
            return None;
        }
        let width = self.details.merged.get(&place).map_or(1, |(_, right)| right.saturating_sub(column) as usize + 1);
        let text = match content {
            Content::Text(text) => text.clone(),
            Content::Number(number) => number.to_string(),
            Content::Runs(runs) => runs.iter().map(|run| &*run.text).collect(),
            Content::Empty | Content::Covered { .. } => return None,
        };
        self.headings.over(&text, column as usize, width)
    }

    fn is_covered(&mut self, place @ (row, column): Place) -> bool {
        while let Some((&(top, left), &(bottom, right))) = self.merged.next_if(|(first, _)| **first <= place) {
            let columns = self.covered.iter_mut().take((right as usize).saturating_add(1)).skip(left as usize);
            columns.for_each(|rows| *rows = top..bottom.saturating_add(1));
        }
        self.covered[column as usize].contains(&row)
    }

    fn set(&mut self, entry: Entry<'d>) {
        if self.entries.last().is_none_or(|last| last.column < entry.column) {
            return self.entries.push(entry);
        }
        match self.entries.binary_search_by_key(&entry.column, |other| other.column) {
            Ok(at) => self.entries[at] = entry,
            Err(at) => self.entries.insert(at, entry),
        }
    }

    fn count(&mut self, content: &Content, times: usize) -> Result<(), Error> {
        let bytes = match content {
            Content::Text(text) => text.len(),
            Content::Runs(runs) => runs.iter().map(|run| run.text.len() + 1).sum(),
            Content::Empty | Content::Covered { .. } | Content::Number(_) => 0,
        };
        self.bytes = self.bytes.saturating_add(bytes.saturating_mul(times));
        if self.bytes > MAX_SHEET_BYTES {
            return Err(Error::too_large(format!("a sheet has more than {} GB of text", MAX_SHEET_BYTES >> 30)));
        }
        Ok(())
    }

    fn finish_row(&mut self) -> Result<ControlFlow<()>, Error> {
        let row = self.row;
        self.from_above.retain(|(rows, _)| *rows.end() >= row);
        if self.entries.is_empty() {
            return Ok(ControlFlow::Continue(()));
        }
        if self.entries.iter().any(|entry| !matches!(entry.content, Content::Empty)) {
            for (_, entry) in self.from_above.clone().into_iter().filter(|(rows, _)| rows.contains(&row)) {
                self.set(entry);
            }
        }
        let flow = (self.visit)(row, &self.entries);
        self.entries.clear();
        flow
    }
}

/// A merged label belongs to each of its rows. A merged amount would be counted many times.
fn is_repeated(Entry { column, content, style, .. }: &Entry) -> bool {
    match content {
        Content::Text(text) => is_label(text, *column as usize),
        Content::Runs(runs) => {
            let mut rich = Rich::new(runs, style.font);
            rich.take_marks();
            is_label(&rich.marked(), *column as usize)
        }
        Content::Number(number) => {
            style.look.is_code(*number) || (*column == 0 && is_year(&style.look.code.show(*number).text))
        }
        Content::Empty | Content::Covered { .. } => false,
    }
}
