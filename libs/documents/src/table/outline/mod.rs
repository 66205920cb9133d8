//! The structure among a table's rows: headings, totals with no word for it, and labels that are written once.
//!
//! Invariant: a row is left out or filled in only with a note that says so.

mod carry;
mod figures;
mod groups;
mod headings;
mod levels;
mod margins;
mod runs;
mod search;

use std::ops::Range;

use self::figures::Figures;
use super::body::Scan;
use super::column::{Column, Kind};
use super::finding::{Finding, Findings};
use super::row::Shape;
use super::tally::joined;
use super::words::suggests_total;
use crate::cell::{Cell, Line};

/// A row that is held for the outline.
pub struct Entry {
    pub line: u64,
    pub cells: Vec<Cell<'static>>,
    indent: usize,
    pub is_set_apart: bool,
    pub finding: Option<Finding>,
}

impl Entry {
    pub fn new(Line { number, cells, indent }: Line, is_set_apart: bool, finding: Option<Finding>) -> Self {
        Self { line: number, cells: cells.iter().map(Cell::to_static).collect(), indent, is_set_apart, finding }
    }

    pub fn as_line(&self) -> Line<'_> {
        Line { number: self.line, cells: &self.cells, indent: self.indent }
    }

    fn is_data(&self) -> bool {
        !self.finding.is_some_and(Finding::is_left_out)
    }

    fn cell(&self, column: usize) -> Option<&Cell<'static>> {
        self.cells.get(column).filter(|cell| !cell.is_empty())
    }

    fn text(&self, column: usize) -> &str {
        if let Some(Cell::Text(text)) = self.cells.get(column) { text } else { "" }
    }

    fn is_heading(&self) -> bool {
        matches!(self.finding, Some(Finding::Heading | Finding::MaybeHeading))
    }

    /// A doubt that is already named stays.
    fn doubt(&mut self, finding: Finding) {
        self.finding.get_or_insert(finding);
    }
}

/// A heading or a total, and the entries that it stands for.
struct Parent {
    entry: usize,
    parts: Range<usize>,
}

/// Where the parts of a total are.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Above,
    Below,
}

impl Side {
    /// The entries in the order in which parts come before their total.
    fn order(self, entries: impl DoubleEndedIterator<Item = usize>) -> Vec<usize> {
        if self == Self::Above { entries.collect() } else { entries.rev().collect() }
    }

    /// The entries from next to `total` as far as `furthest`.
    fn parts(self, total: usize, furthest: usize) -> Range<usize> {
        if self == Self::Above { furthest..total } else { total + 1..furthest + 1 }
    }

    fn doubt(self) -> Finding {
        if self == Self::Above { Finding::SumOfAbove } else { Finding::SumOfBelow }
    }
}

struct Outline<'a> {
    entries: Vec<Entry>,
    columns: &'a [Column],
    figures: Figures,
    /// The positions of the columns before the figures that say what a row is about.
    labels: Vec<usize>,
    /// Rows are left out only of a table that is held whole, since half of its totals would be worse than none.
    is_whole: bool,
    parents: Vec<Parent>,
}

impl Outline<'_> {
    fn data(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.entries.len()).filter(|at| self.entries[*at].is_data())
    }

    /// The last column of labels that the entry fills.
    fn label_column(&self, entry: usize) -> Option<usize> {
        self.labels.iter().copied().rfind(|column| self.entries[entry].cell(*column).is_some())
    }

    /// Below an invoice's items, a label such as "Net" stands in a column of figures.
    fn has_no_label(&self, entry: usize) -> bool {
        let is_label = |column: &usize| self.entries[entry].cell(*column).map(Shape::of) == Some(Shape::Label);
        !self.labels.is_empty() && self.label_column(entry).is_none() && !self.figures.positions.iter().any(is_label)
    }

    /// By a label such as "All regions", or by having none where the other rows do.
    fn claims_to_be_total(&self, entry: usize) -> bool {
        let row = &self.entries[entry];
        let has_word = self.labels.iter().any(|column| suggests_total(row.text(*column)));
        self.has_no_label(entry) || (has_word && row.finding != Some(Finding::PartlyTotal))
    }

    fn leave_out(&mut self, parent: Parent, finding: Finding) {
        let entry = &mut self.entries[parent.entry];
        if entry.is_data() {
            entry.finding = Some(finding);
        }
        self.parents.push(parent);
    }
}

/// What the outline adds to a table.
#[derive(Default)]
pub struct Changes {
    /// Whether rows or cells differ from those that the columns were judged by.
    pub are_any: bool,
    /// The positions and names of further columns.
    pub added: Vec<(usize, String)>,
    pub notes: Vec<String>,
    /// By the column's position.
    pub column_notes: Vec<(usize, String)>,
}

/// Completes the extent and the findings of `scan`. `width` is the first position that no row uses.
pub fn apply(scan: &mut Scan, columns: &[Column], width: usize) -> Changes {
    let entries = std::mem::take(&mut scan.entries);
    let figures = Figures::of(&entries, columns);
    let labels = label_columns(columns, &figures);
    let mut outline = Outline { entries, columns, figures, labels, is_whole: !scan.is_cut, parents: Vec::new() };
    let mut changes = Changes::default();
    let data_rows = outline.data().count();
    headings::find(&mut outline);
    levels::find(&mut outline);
    runs::find(&mut outline);
    for entry in outline.entries.iter().filter(|entry| !entry.is_data()) {
        scan.extent.leave_out(entry.line);
    }
    scan.extent.groups = groups::label(&outline, width, &mut changes);
    fill_in(&mut outline.entries, scan);
    scan.extent.carried = carry::find(&outline, &mut changes);
    fill_in(&mut outline.entries, scan);
    let added: Vec<usize> = changes.added.iter().map(|(position, _)| *position).collect();
    let mut findings = Findings::default();
    scan.extent.margins = margins::find(&mut outline, &added, &mut findings);
    changes.are_any =
        outline.data().count() < data_rows || !scan.extent.groups.is_empty() || !scan.extent.carried.is_empty();

    let mut has_doubts = false;
    for entry in &outline.entries {
        let cells = &entry.cells[..entry.cells.len().min(width)];
        match entry.finding {
            None | Some(Finding::Margin) => {}
            Some(finding) => findings.add(finding, entry.line, || joined(cells)),
        }
        has_doubts |= matches!(
            entry.finding,
            Some(Finding::SumOfAbove | Finding::SumOfBelow | Finding::MaybeParent | Finding::MaybeHeading)
        );
    }
    if let Some(last) = outline.entries.last().filter(|_| scan.is_cut && has_doubts) {
        changes.notes.push(format!("The table is too long to search for more such rows after line {}.", last.line));
    }
    findings.append(std::mem::take(&mut scan.findings));
    scan.findings = findings;
    changes
}

/// Gives the rows of data the labels that the table will have.
fn fill_in(entries: &mut [Entry], scan: &Scan) {
    let mut reader = scan.extent.reader();
    for entry in entries {
        if let Some(std::borrow::Cow::Owned(cells)) = reader.data(entry.as_line()) {
            entry.cells = cells.iter().map(Cell::to_static).collect();
        }
    }
}

/// The first columns of text or dates, up to the next column of figures. A remark after the figures is no label.
fn label_columns(columns: &[Column], figures: &Figures) -> Vec<usize> {
    let is_label = |column: &&Column| matches!(column.kind, Kind::Text | Kind::Date);
    let from_first = columns.iter().skip_while(|column| !is_label(column));
    let before_figures = from_first.take_while(|column| !figures.positions.contains(&column.position));
    let labels: Vec<usize> = before_figures.filter(is_label).map(|column| column.position).collect();
    // Failing those, rows are told apart by a year or a number.
    let first = columns.first().map(|column| column.position).filter(|first| !figures.positions.contains(first));
    if labels.is_empty() { first.into_iter().collect() } else { labels }
}

fn labels_of(entry: &Entry, labels: &[usize]) -> String {
    let cells: Vec<Cell> = labels.iter().filter_map(|column| entry.cell(*column).cloned()).collect();
    joined(if cells.is_empty() { &entry.cells } else { &cells })
}
