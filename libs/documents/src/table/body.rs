//! Telling data from totals, repeated headers and footnotes, row by row as they stream past.
//!
//! What shows only in many rows together is left to [`super::outline`], for which the table's start is held.

use super::column::{self, Profile};
use super::extent::Extent;
use super::finding::{Finding, Findings};
use super::header::Header;
use super::outline::Entry;
use super::reading::Reading;
use super::row::{Spacing, filled, weight};
use super::sums::Sums;
use super::tally::joined;
use super::words::{is_placeholder, is_remark, is_struck, is_total_word, mentions_total};
use crate::cell::{Cell, Line};
use crate::sheet::Layout;

const MAX_FOOTER_ROWS: usize = 50;
const MAX_HELD_ROWS: usize = 50_000;
const MAX_HELD_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Data,
    /// Data that may be a total.
    Suspect,
    /// Data with a total beside it.
    PartlyTotal,
    /// Data that may be another table's header.
    LikelyHeader,
    Total,
    /// A total if no data follows.
    LikelyTotal,
    /// A footnote if no data follows.
    Remark,
}

/// What one reading of a table's rows has shown.
#[derive(Default)]
pub struct Scan {
    pub profiles: Vec<Profile>,
    pub extent: Extent,
    /// The rows of data, totals and footnotes, as far as they can be held. Each has its own finding.
    pub entries: Vec<Entry>,
    /// Whether there are more rows than those.
    pub is_cut: bool,
    /// About all other rows.
    pub findings: Findings,
    pub rows: u64,
}

pub struct Body<'a> {
    header: &'a Header,
    layout: Layout,
    scan: Scan,
    held_bytes: usize,
    spacing: Spacing,
    all: Sums,
    since_total: Sums,
    /// Since the last row that added up, even if it was kept.
    since_sum: Sums,
    has_totals: bool,
    /// The figures of the first row, which may be the total of those below.
    first: Sums,
    /// The last row so far, if it adds up to those above.
    last_sum: Option<(u64, String)>,
    last_descriptors: Descriptors,
    /// The fewest columns that a row of data has reached.
    narrowest: usize,
    /// The rows that are a footer if the table ends here.
    footer: Vec<(Entry, Role)>,
}

/// The labels and dates in a row.
#[derive(Clone, Copy, Default)]
struct Descriptors {
    count: usize,
    last_column: Option<usize>,
}

impl Descriptors {
    fn of(readings: &[Reading]) -> Self {
        let is_one = |reading: &Reading| matches!(reading, Reading::Label | Reading::Date(_));
        let count = readings.iter().filter(|reading| is_one(reading)).count();
        Self { count, last_column: readings.iter().rposition(is_one) }
    }
}

impl<'a> Body<'a> {
    pub fn new(header: &'a Header, layout: Layout) -> Self {
        Self {
            header,
            layout,
            scan: Scan { extent: Extent::after(header.line), ..Scan::default() },
            held_bytes: 0,
            spacing: Spacing::new(layout, header.line),
            all: Sums::default(),
            since_total: Sums::default(),
            since_sum: Sums::default(),
            has_totals: false,
            first: Sums::default(),
            last_sum: None,
            last_descriptors: Descriptors::default(),
            narrowest: usize::MAX,
            footer: Vec::new(),
        }
    }

    pub fn take(&mut self, line: Line) {
        let Line { number, cells, .. } = line;
        if number <= self.header.line {
            return;
        }
        let readings: Vec<Reading> = cells.iter().map(Reading::of).collect();
        if self.layout == Layout::Records {
            self.scan.rows += 1;
            return column::add_row(&mut self.scan.profiles, number, cells, &readings);
        }
        let is_set_apart = self.spacing.is_set_apart(line);
        if cells.len() > 1 && self.header.rows.iter().any(|row| row == cells) {
            self.scan.extent.leave_out(number);
            return self.scan.findings.add(Finding::RepeatedHeader, number, || joined(cells));
        }
        match self.role(cells, &readings, is_set_apart) {
            Role::Total => {
                self.scan.extent.leave_out(number);
                self.record(line, is_set_apart, Some(Finding::Total));
                self.has_totals = true;
                (self.since_total, self.since_sum) = Default::default();
            }
            role @ (Role::LikelyTotal | Role::Remark) if self.footer.len() < MAX_FOOTER_ROWS => {
                self.footer.push((Entry::new(line, is_set_apart, None), role));
            }
            role => {
                for (entry, role) in std::mem::take(&mut self.footer) {
                    let readings: Vec<Reading> = entry.cells.iter().map(Reading::of).collect();
                    self.keep(entry.as_line(), &readings, role, entry.is_set_apart);
                }
                self.keep(line, &readings, role, is_set_apart);
            }
        }
    }

    /// In a text file every row should have the header's number of fields.
    fn counts_fields(&self) -> bool {
        matches!(self.layout, Layout::Delimited(Some(_)))
    }

    /// Whether the row has labels only, some of them where numbers or dates belong.
    fn has_names_for_values(&self, cells: &[Cell], readings: &[Reading]) -> bool {
        let is_name = |at: &usize| {
            let text = cells.get(*at).and_then(|cell| label(cell, &readings[*at]));
            text.is_some_and(|text| !is_placeholder(text) && !is_struck(text))
        };
        !readings.iter().any(Reading::is_value) && filled(cells) > 1 && self.header.value_columns.iter().any(is_name)
    }

    fn role(&self, cells: &[Cell], readings: &[Reading], is_set_apart: bool) -> Role {
        if (is_set_apart || !self.footer.is_empty()) && self.all.rows > 0 && self.has_names_for_values(cells, readings)
        {
            return Role::LikelyHeader;
        }
        let descriptors = Descriptors::of(readings);
        let labels = || cells.iter().zip(readings).filter_map(|(cell, reading)| label(cell, reading));
        let numbers = readings.iter().filter(|reading| matches!(reading, Reading::Number(_))).count();
        let matches = self.all.matches(readings).max(self.since_total.matches(readings));
        let has_fewer_labels = descriptors.count < self.last_descriptors.count;
        // A row that lacks only its first labels may be under the same ones as the row above.
        let is_sparse = has_fewer_labels && descriptors.last_column != self.last_descriptors.last_column;
        let has_figures = numbers > 0 || labels().any(|text| text.starts_with('='));
        if has_figures && labels().any(mentions_total) {
            let is_exact = labels().any(is_total_word);
            let is_sparse = is_sparse || (is_exact && has_fewer_labels);
            let is_sure = match self.since_total.rows {
                // "Colgate Total" may cost what "Colgate" does.
                1 => matches == numbers && (numbers > 1 || is_sparse || self.has_totals),
                _ => matches * 2 >= numbers,
            };
            if matches < numbers && has_entry_beside_total(cells, readings) {
                return Role::PartlyTotal;
            }
            if matches < numbers && !is_sparse && self.header.has_gap() {
                // The rest of the row may belong to a table beside this one.
                return Role::Suspect;
            }
            // The word alone is not enough, since a firm may be called Total.
            let is_footer = is_sparse || (is_exact && (numbers == 0 || is_set_apart || self.since_total.rows == 0));
            return match (matches > 0 && (is_sure || is_exact), is_footer) {
                (true, _) => Role::Total,
                (false, true) if self.all.rows > 0 => Role::LikelyTotal,
                (false, _) if is_exact || descriptors.count == 1 => Role::Suspect,
                (false, _) => Role::Data,
            };
        }
        if numbers > 0 && matches == numbers && is_sparse && self.all.rows > 1 {
            return Role::LikelyTotal;
        }
        let is_alone = filled(cells) == 1 && self.header.names.len() > 1;
        let is_after_data =
            is_set_apart || !self.footer.is_empty() || (self.since_total.rows == 0 && self.all.rows > 0);
        let is_unseparated = self.counts_fields() && cells.len() == 1;
        match labels().next() {
            Some(text) if is_alone && (is_after_data || is_unseparated || is_remark(text)) => Role::Remark,
            _ => Role::Data,
        }
    }

    fn keep(&mut self, line: Line, readings: &[Reading], role: Role, is_set_apart: bool) {
        let Line { number, cells, .. } = line;
        if self.all.rows == 0 {
            self.first.add(readings);
        }
        let adds_up = self.all.add_up_to(readings) || self.since_sum.add_up_to(readings);
        if adds_up {
            self.since_sum = Sums::default();
        } else {
            self.since_sum.add(readings);
        }
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let finding = match role {
            Role::Suspect | Role::LikelyTotal | Role::Total => Some(Finding::MaybeTotal),
            Role::PartlyTotal => Some(Finding::PartlyTotal),
            Role::LikelyHeader => Some(Finding::MaybeHeader),
            Role::Remark if is_set_apart && self.all.rows > 0 => Some(Finding::MaybeHeader),
            Role::Remark => Some(Finding::LoneLabel),
            // Among the rows that are held, the outline judges this better.
            Role::Data if adds_up && self.scan.is_cut => Some(Finding::SumOfAbove),
            Role::Data if is_set_apart && self.all.rows > 1 && (2..self.narrowest).contains(&used) => {
                Some(Finding::MaybeHeader)
            }
            Role::Data if !self.counts_fields() => None,
            Role::Data if used > self.header.width => Some(Finding::Longer),
            Role::Data if self.header.names.iter().skip(cells.len()).any(Option::is_some) => Some(Finding::Shorter),
            Role::Data => None,
        };
        let may_be_last_sum = self.scan.is_cut && finding.is_none() && self.all.matches(readings) > 0;
        self.last_sum = may_be_last_sum.then(|| (number, joined(cells)));
        self.record(line, is_set_apart, finding);
        column::add_row(&mut self.scan.profiles, number, &cells[..used], readings);
        self.scan.rows += 1;
        self.narrowest = self.narrowest.min(used);
        self.all.add(readings);
        self.since_total.add(readings);
        self.last_descriptors = Descriptors::of(readings);
    }

    fn record(&mut self, line: Line, is_set_apart: bool, finding: Option<Finding>) {
        let scan = &mut self.scan;
        scan.is_cut |= scan.entries.len() >= MAX_HELD_ROWS || self.held_bytes >= MAX_HELD_BYTES;
        if !scan.is_cut {
            self.held_bytes += weight(line.cells);
            scan.entries.push(Entry::new(line, is_set_apart, finding));
        } else if let Some(finding) = finding {
            scan.findings.add(finding, line.number, || joined(line.cells));
        }
    }

    pub fn finish(mut self) -> Scan {
        for (entry, role) in std::mem::take(&mut self.footer) {
            let finding = if role == Role::Remark { Finding::Footnote } else { Finding::Total };
            self.scan.extent.leave_out(entry.line);
            self.record(entry.as_line(), entry.is_set_apart, Some(finding));
        }
        let mut scan = self.scan;
        // A row that waited as a possible footer comes after the totals that followed it.
        scan.entries.sort_by_key(|entry| entry.line);
        if let Some((line, text)) = self.last_sum {
            scan.findings.add(Finding::SumOfAbove, line, || text);
        }
        if let Some(first) = scan.entries.first_mut().filter(|_| scan.is_cut && self.all.others_add_up_to(&self.first))
        {
            first.finding.get_or_insert(Finding::SumOfBelow);
        }
        scan
    }
}

/// Whether the row has two labels with a figure each, of which only one is a total, as in `Total | 3230 | Fuel | 80`.
fn has_entry_beside_total(cells: &[Cell], readings: &[Reading]) -> bool {
    let before_figures = (1..cells.len()).filter(|at| matches!(readings[*at], Reading::Number(_)));
    let labels: Vec<&str> = before_figures.filter_map(|at| label(&cells[at - 1], &readings[at - 1])).collect();
    labels.iter().any(|text| mentions_total(text)) && !labels.iter().all(|text| mentions_total(text))
}

fn label<'a>(cell: &'a Cell, reading: &Reading) -> Option<&'a str> {
    match cell {
        Cell::Text(text) if reading.is_label() => Some(text),
        _ => None,
    }
}
