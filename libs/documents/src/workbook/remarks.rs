//! The notes beside a query: what the sheet shows, and its table does not.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::details::{Details, Place, address};
use super::grid::{Content, Entry, first_label};
use super::look::Remark;
use super::sql;
use crate::cell::Cell;
use crate::number_format::section::Sign;
use crate::sheet::Notes;
use crate::sheet::merges::{amount_note, wide_note};

/// For each column, of comments and of other findings each.
const MAX_NOTES: usize = 6;
/// The different findings that are told apart in a column. The most frequent of them are named.
const MAX_COUNTED: usize = 200;
const MAX_NAMED: usize = 3;
const MAX_TEXT_BOXES: usize = 5;
const MAX_TEXT_CHARS: usize = 300;
const MAX_LABEL_CHARS: usize = 40;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Finding {
    Format(Remark),
    Mark(String),
}

/// The cells or rows of which one thing is said.
#[derive(Default)]
struct Cases {
    statement: String,
    count: u64,
    named: Vec<String>,
}

impl Cases {
    fn add(&mut self, name: impl FnOnce() -> String) {
        self.count += 1;
        if self.named.len() < MAX_NAMED {
            self.named.push(name());
        }
    }

    fn note(&self) -> String {
        let unnamed = self.count - self.named.len() as u64;
        let more = if unnamed > 0 { format!(" and {unnamed} more") } else { String::new() };
        format!("{}: {}{more}.", self.statement, self.named.join(", "))
    }
}

/// Cases by their kind, within a bound.
struct Tally<K> {
    kinds: BTreeMap<K, Cases>,
    uncounted: u64,
}

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self { kinds: BTreeMap::new(), uncounted: 0 }
    }
}

impl<K: Ord> Tally<K> {
    fn add(&mut self, kind: K, statement: impl FnOnce() -> String, name: impl FnOnce() -> String) {
        if self.kinds.len() >= MAX_COUNTED && !self.kinds.contains_key(&kind) {
            self.uncounted += 1;
            return;
        }
        self.kinds.entry(kind).or_insert_with(|| Cases { statement: statement(), ..Cases::default() }).add(name);
    }

    /// `others` names what the cells have that are left out.
    fn notes(&self, others: &str) -> Vec<String> {
        let mut kinds: Vec<&Cases> = self.kinds.values().collect();
        kinds.sort_by_key(|cases| Reverse(cases.count));
        let left_out = self.uncounted + kinds.iter().skip(MAX_NOTES).map(|cases| cases.count).sum::<u64>();
        let rest =
            (left_out > 0).then(|| format!("has other {others} on {left_out} more cells, which read_file shows."));
        kinds.into_iter().take(MAX_NOTES).map(Cases::note).chain(rest).collect()
    }
}

#[derive(Default)]
struct Column<'d> {
    findings: Tally<Finding>,
    comments: Tally<&'d str>,
    /// The first line of the first amount that is merged over rows.
    merged_line: Option<u64>,
    /// The line of the first amount that is merged under several headings.
    wide_line: Option<u64>,
}

pub struct Remarks<'d> {
    details: &'d Details,
    columns: BTreeMap<u32, Column<'d>>,
    hidden_rows: Cases,
}

impl<'d> Remarks<'d> {
    pub fn new(details: &'d Details) -> Self {
        let hidden_rows = Cases { statement: "Hidden or filtered rows are kept".into(), ..Cases::default() };
        Self { details, columns: BTreeMap::new(), hidden_rows }
    }

    /// An ordinary sheet is spared a pass over its rows.
    pub fn needs_rows(&self) -> bool {
        let Details { has_telling_style, texts, comments, hidden_rows, hidden_columns, merged, .. } = self.details;
        *has_telling_style
            || !texts.is_empty()
            || !comments.is_empty()
            || !hidden_rows.is_empty()
            || !hidden_columns.is_empty()
            || !merged.is_empty()
    }

    pub fn take(&mut self, row: u32, entries: &[Entry]) {
        // A table has no cell addresses, so the row's label says which row is meant.
        let quoted = |label: &Entry| format!(" (\"{}\")", cut(&sql::cell(label).to_string(), MAX_LABEL_CHARS));
        let label = || first_label(entries).map(|(label, _)| quoted(label)).unwrap_or_default();
        if self.details.hidden_rows.has(row) {
            self.hidden_rows.add(|| format!("line {}{}", u64::from(row) + 1, label()));
        }
        let is_heading = !entries.iter().any(|entry| matches!(entry.content, Content::Number(_)));
        for entry in entries {
            let place = (row, entry.column);
            let name = || address(place) + &if is_heading && entry.has_letters() { quoted(entry) } else { label() };
            let column = self.columns.entry(entry.column).or_default();
            if let Some(comment) = self.details.comments.get(&place) {
                column.comments.add(comment, || format!("has the comment \"{}\"", cut(comment, MAX_TEXT_CHARS)), name);
            }
            if let Content::Covered { first_row } = entry.content {
                column.merged_line.get_or_insert(u64::from(first_row) + 1);
            }
            if entry.headings.is_some() {
                column.wide_line.get_or_insert(u64::from(row) + 1);
            }
            if let Content::Number(number) = entry.content {
                let remarks = entry.style.look.meaning(number).remarks.iter();
                for remark in remarks.filter(|remark| number != 0.0 || matches!(remark, Remark::Reworded(_))) {
                    let say = || statement(remark, number, &entry.style.look.code.show(number).text);
                    column.findings.add(Finding::Format(remark.clone()), say, name);
                }
            }
            let Some(mut rich) = sql::rich(entry) else { continue };
            for mark in rich.take_marks() {
                let mark = cut(&mark, MAX_LABEL_CHARS);
                let say = || format!("the raised mark \"{mark}\" is taken for a footnote's, and left out");
                column.findings.add(Finding::Mark(mark.clone()), say, name);
            }
        }
    }

    pub fn notes(self) -> Notes {
        let mut of_sheet = self.details.notes();
        of_sheet.extend((self.hidden_rows.count > 0).then(|| self.hidden_rows.note()));
        of_sheet.extend(self.details.printed.iter().cloned());
        let boxes = &self.details.text_boxes;
        of_sheet.extend(
            boxes.iter().take(MAX_TEXT_BOXES).map(|(place, text)| text_box(*place, &cut(text, MAX_TEXT_CHARS))),
        );
        if boxes.len() > MAX_TEXT_BOXES {
            of_sheet.push(format!("It has {} text boxes in all, which read_file shows.", boxes.len()));
        }
        let mut of_columns = Vec::new();
        for (position, column) in &self.columns {
            let hidden = self.details.hidden_columns.has(*position).then(|| "is hidden in the sheet.".into());
            let notes = hidden
                .into_iter()
                .chain(column.merged_line.map(amount_note))
                .chain(column.wide_line.map(wide_note))
                .chain(column.findings.notes("formats or marks"))
                .chain(column.comments.notes("comments"));
            of_columns.extend(notes.map(|note| (*position as usize, note)));
        }
        Notes { of_sheet, of_columns }
    }
}

fn statement(remark: &Remark, number: f64, shown: &str) -> String {
    let example = format!("{} as \"{shown}\"", Cell::Number(number, "".into()));
    match remark {
        Remark::Scaled(power) => {
            format!("SQL has the full values, but the sheet shows them {} ({example})", scale_name(*power))
        }
        Remark::InPercent => format!("holds percent, and no fractions (the sheet shows {example})"),
        Remark::Signed(sign, words) => {
            let sign = if *sign == Sign::Negative { "negative" } else { "positive" };
            format!("a {sign} number is one that the sheet marks \"{words}\" ({example})")
        }
        Remark::Reworded(_) => format!("the sheet shows {example}, and the like"),
        Remark::Hidden => "has values that a number format hides in the sheet".into(),
    }
}

pub fn scale_name(power: i32) -> String {
    match power {
        3 => "in thousands".into(),
        4 => "in ten thousands".into(),
        6 => "in millions".into(),
        9 => "in billions".into(),
        _ => format!("divided by 10^{power}"),
    }
}

pub fn text_box(place: Option<Place>, text: &str) -> String {
    format!("Text box{}: {text}", place.map_or_else(String::new, |place| format!(" at {}", address(place))))
}

fn cut(text: &str, most: usize) -> String {
    let dots = if text.chars().nth(most).is_some() { "…" } else { "" };
    format!("{text:.most$}{dots}").replace('\n', " ")
}
