//! Telling data from totals, repeated headers and footnotes.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::column::Profile;
use super::header::Header;
use super::reading::Reading;
use super::sums::Sums;
use super::{Tally, joined};
use crate::cell::Cell;
use crate::sheet::Layout;

const TOTAL_WORDS: [&str; 27] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "grand total",
    "overall",
    "average",
    "mean",
    "summe",
    "gesamt",
    "gesamtsumme",
    "gesamtergebnis",
    "insgesamt",
    "zwischensumme",
    "totale",
    "totaal",
    "totalt",
    "sous-total",
    "suma",
    "Итого",
    "Всего",
    "合计",
    "总计",
    "小计",
    "合計",
    "합계",
];
const REMARK_STARTS: [&str; 7] = ["*", "#", "(", "```", "©", "source", "note"];
const MAX_FOOTER_ROWS: usize = 50;

/// The lines that are data.
pub struct Extent {
    after: u64,
    before: u64,
    left_out: BTreeSet<u64>,
}

impl Extent {
    pub fn has(&self, line: u64) -> bool {
        self.after < line && line < self.before && !self.left_out.contains(&line)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Data,
    /// Data that may be a total.
    Suspect,
    Total,
    /// A total if no data follows.
    LikelyTotal,
    /// A footnote if no data follows.
    Remark,
}

pub struct Body<'a> {
    header: &'a Header,
    /// In a text file every row should have the header's number of fields.
    counts_fields: bool,
    are_records: bool,
    profiles: Vec<Profile>,
    extent: Extent,
    all: Sums,
    since_total: Sums,
    /// Since the last row that added up, even if it was kept.
    since_sum: Sums,
    /// The first row, which may be the total of those below.
    first: (Sums, Tally),
    last_line: u64,
    /// The labels and dates in the last row of data.
    last_descriptors: usize,
    /// The rows that are a footer if the table ends here.
    held: Vec<(u64, Vec<Cell<'static>>, Role)>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    totals: Tally,
    suspects: Tally,
    add_up: Tally,
    headers: Tally,
    footnotes: Tally,
    lone_labels: Tally,
    longer: Tally,
    shorter: Tally,
    next_table: Tally,
    likely_headers: Tally,
}

impl<'a> Body<'a> {
    pub fn new(header: &'a Header, layout: Layout) -> Self {
        Self {
            header,
            counts_fields: matches!(layout, Layout::Delimited(Some(_))),
            are_records: layout == Layout::Records,
            profiles: header.names.iter().map(|_| Profile::default()).collect(),
            extent: Extent { after: header.line, before: u64::MAX, left_out: BTreeSet::new() },
            all: Sums::default(),
            since_total: Sums::default(),
            since_sum: Sums::default(),
            first: Default::default(),
            last_line: header.line,
            last_descriptors: 0,
            held: Vec::new(),
            seen: Seen::default(),
        }
    }

    pub fn take(&mut self, line: u64, cells: &[Cell]) -> ControlFlow<()> {
        if line <= self.header.line {
            return ControlFlow::Continue(());
        }
        let is_set_apart = line > std::mem::replace(&mut self.last_line, line + extra_lines(cells)) + 1;
        let readings: Vec<Reading> = cells.iter().map(Reading::of).collect();
        if self.are_records {
            self.profile(line, cells, &readings);
            self.all.rows += 1;
            return ControlFlow::Continue(());
        }
        if cells == self.header.cells && cells.len() > 1 {
            self.seen.headers.add(line, || joined(cells));
            self.extent.left_out.insert(line);
            return ControlFlow::Continue(());
        }
        if (is_set_apart || !self.held.is_empty()) && self.all.rows > 0 {
            match self.names_above_values(cells, &readings) {
                0 => {}
                // One word where a number belongs may as well be a "pending".
                1 if readings.iter().filter(|reading| reading.is_label()).count() < 2 => {}
                1 => self.seen.likely_headers.add_row(line, || joined(cells)),
                _ => {
                    self.seen.next_table.add(line, || joined(cells));
                    self.extent.before = line;
                    return ControlFlow::Break(());
                }
            }
        }
        match self.role(cells, &readings, is_set_apart) {
            Role::Total => {
                self.seen.totals.add(line, || joined(cells));
                self.extent.left_out.insert(line);
                (self.since_total, self.since_sum) = Default::default();
            }
            role @ (Role::LikelyTotal | Role::Remark) if self.held.len() < MAX_FOOTER_ROWS => {
                self.held.push((line, cells.iter().map(Cell::to_static).collect(), role));
            }
            role => {
                for (line, cells, role) in std::mem::take(&mut self.held) {
                    self.keep(line, &cells, &cells.iter().map(Reading::of).collect::<Vec<_>>(), role);
                }
                self.keep(line, cells, &readings, role);
            }
        }
        ControlFlow::Continue(())
    }

    /// How many columns of numbers or dates this row would name, if it were a header.
    fn names_above_values(&self, cells: &[Cell], readings: &[Reading]) -> usize {
        let under = self.header.value_columns.iter().filter(|at| readings.get(**at).is_some_and(Reading::is_label));
        let names: BTreeSet<String> = under.map(|column| cells[*column].to_string()).collect();
        let is_data = readings.iter().any(Reading::is_value) || names.iter().any(|name| name.starts_with(['=', '#']));
        if is_data { 0 } else { names.len() }
    }

    fn role(&self, cells: &[Cell], readings: &[Reading], is_set_apart: bool) -> Role {
        let labels = || cells.iter().zip(readings).filter_map(|(cell, reading)| label(cell, reading));
        let numbers = readings.iter().filter(|reading| matches!(reading, Reading::Number(_))).count();
        let matches = self.all.matches(readings).max(self.since_total.matches(readings));
        let is_sparse = descriptors(readings) < self.last_descriptors;
        let has_figures = numbers > 0 || labels().any(|text| text.starts_with('='));
        if has_figures && labels().any(mentions_total) {
            let is_exact = labels().any(is_total_word);
            let is_sure = match self.since_total.rows {
                // "Colgate Total" may cost what "Colgate" does.
                1 => matches == numbers && (numbers > 1 || is_sparse || self.seen.totals.count > 0),
                _ => matches * 2 >= numbers,
            };
            if matches < numbers && !is_sparse && self.header.has_gap() {
                // The rest of the row may belong to a table beside this one.
                return Role::Suspect;
            }
            // The word alone is not enough, since a firm may be called Total.
            let is_footer = is_sparse || (is_exact && (numbers == 0 || is_set_apart || self.since_total.rows == 0));
            return match (matches > 0 && (is_sure || is_exact), is_footer) {
                (true, _) => Role::Total,
                (false, true) if self.all.rows > 0 => Role::LikelyTotal,
                (false, _) if is_exact || descriptors(readings) == 1 => Role::Suspect,
                (false, _) => Role::Data,
            };
        }
        if numbers > 0 && matches == numbers && is_sparse && self.all.rows > 1 {
            return Role::LikelyTotal;
        }
        let is_alone = cells.iter().filter(|cell| !cell.is_empty()).count() == 1 && self.header.names.len() > 1;
        let is_after_data = is_set_apart || !self.held.is_empty() || (self.since_total.rows == 0 && self.all.rows > 0);
        let is_unseparated = self.counts_fields && cells.len() == 1;
        match labels().next() {
            Some(text) if is_alone && (is_after_data || is_unseparated || is_remark(text)) => Role::Remark,
            _ => Role::Data,
        }
    }

    fn keep(&mut self, line: u64, cells: &[Cell], readings: &[Reading], role: Role) {
        let seen = &mut self.seen;
        let text = || joined(cells);
        if self.all.rows == 0 {
            self.first.0.add(readings);
            self.first.1.add(line, text);
        }
        let adds_up = self.all.add_up_to(readings) || self.since_sum.add_up_to(readings);
        if adds_up {
            self.since_sum = Sums::default();
        } else {
            self.since_sum.add(readings);
        }
        if adds_up && role == Role::Data {
            seen.add_up.add_row(line, text);
        }
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        match role {
            Role::Suspect | Role::LikelyTotal | Role::Total => seen.suspects.add_row(line, text),
            Role::Remark => seen.lone_labels.add(line, text),
            Role::Data if !self.counts_fields => {}
            Role::Data if used > self.header.width => seen.longer.add(line, text),
            Role::Data if self.header.names.iter().skip(cells.len()).any(Option::is_some) => {
                seen.shorter.add(line, text)
            }
            Role::Data => {}
        }
        self.profile(line, &cells[..used], readings);
        self.all.add(readings);
        self.since_total.add(readings);
        self.last_descriptors = descriptors(readings);
    }

    fn profile(&mut self, line: u64, cells: &[Cell], readings: &[Reading]) {
        self.profiles.resize_with(self.profiles.len().max(cells.len()), Profile::default);
        for ((profile, cell), reading) in self.profiles.iter_mut().zip(cells).zip(readings) {
            profile.add(line, cell, reading);
        }
    }

    pub fn finish(mut self, notes: &mut Vec<String>) -> (Vec<Profile>, Extent) {
        let seen = &mut self.seen;
        for (line, cells, role) in &self.held {
            if *role == Role::Remark { &mut seen.footnotes } else { &mut seen.totals }.add(*line, || joined(cells));
            self.extent.left_out.insert(*line);
        }
        let first = if self.all.others_add_up_to(&self.first.0) { self.first.1 } else { Tally::default() };
        let said = [
            (&seen.totals, "Left out as a total, which would double a sum"),
            (&seen.headers, "Left out as a repeat of the header"),
            (&seen.footnotes, "Left out as a note below the table"),
            (&seen.next_table, "Another table begins below, which is left out and can be read with read_file"),
            (&seen.suspects, "Check before you add up: kept as data, but it may be a total"),
            (&seen.add_up, "Check before you add up: kept as data, but a figure equals the sum of the rows above"),
            (&first, "Check before you add up: kept as data, but a figure equals the sum of the rows below"),
            (&seen.likely_headers, "Check before you add up: kept with the rows below, but it may begin another table"),
            (&seen.lone_labels, "Kept as a row, though it holds only a label"),
            (&seen.longer, "More fields than the header, so its values may be in the wrong columns"),
            (&seen.shorter, "Fewer fields than the header, so the last columns are NULL"),
        ];
        notes.extend(said.iter().filter_map(|(tally, what)| Some(format!("{what}: {}.", tally.cases()?))));
        if self.all.rows == 0 {
            notes.push("It has a header and no rows.".into());
        }
        (self.profiles, self.extent)
    }
}

/// A line break within a cell is no gap between rows.
fn extra_lines(cells: &[Cell]) -> u64 {
    let breaks = |cell: &Cell| if let Cell::Text(text) = cell { text.matches('\n').count() as u64 } else { 0 };
    cells.iter().map(breaks).sum()
}

fn descriptors(readings: &[Reading]) -> usize {
    readings.iter().filter(|reading| matches!(reading, Reading::Label | Reading::Date(_))).count()
}

fn label<'a>(cell: &'a Cell, reading: &Reading) -> Option<&'a str> {
    match cell {
        Cell::Text(text) if reading.is_label() => Some(text),
        _ => None,
    }
}

fn is_total_word(text: &str) -> bool {
    let text = text.trim_matches([':', '：', '*', ' ']);
    TOTAL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// Such as "Total 2024" or "North Total".
fn mentions_total(text: &str) -> bool {
    match (text.split_once(' '), text.rsplit_once(' ')) {
        (Some((first, _)), Some((_, last))) => is_total_word(first) || is_total_word(last),
        // Chinese, Japanese and Korean need no space.
        _ => is_total_word(text) || TOTAL_WORDS.iter().any(|word| !word.is_ascii() && text.ends_with(word)),
    }
}

fn is_remark(text: &str) -> bool {
    let lower = text.to_lowercase();
    REMARK_STARTS.iter().any(|start| lower.starts_with(start))
        || text.contains([':', '：'])
        || text.split(' ').count() > 5
}
