//! A source's table: its columns under their headings, and its rows with their labels and periods.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::column::{self, Column, Content};
use super::grid::{Format, Grid, Line};
use super::label::{Label, LabelId, MAX_LABEL_BYTES};
use super::labels::Labels;
use super::sums::Sum;
use super::{marks, totals};
use crate::cells::language::period::{MONTH, Period, QUARTER, WEEK, YEAR};
use crate::read::Style;

const MAX_HEADER_LINES: usize = 6;
/// This many cells decide what a column holds.
const SAMPLE_ROWS: usize = 32;
/// No more different periods of a table are remembered.
const MAX_PERIODS: usize = 400;
const MAX_YEAR: u32 = 9999;
const MAX_WEEK: u32 = 53;

pub struct Table {
    pub page: usize,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// The different periods of its rows and columns.
    pub periods: Vec<Period>,
    /// The keys of the words in the call that gave it.
    pub query: Rc<HashSet<u64>>,
    /// The tool gave only a part of its rows.
    pub is_cut: bool,
    /// A table of targets may call them `amount`. Its query or its file then speaks of targets, if anything does.
    pub may_hide_plans: bool,
    pub sums: OnceCell<Vec<Sum>>,
    pub quarter_sums: OnceCell<Vec<Sum>>,
    /// For each column, how many different labels or periods it has.
    counts: OnceCell<Vec<usize>>,
}

pub struct Row {
    pub cells: Line,
    /// From its first cell to its last.
    pub span: Range<usize>,
    /// The labels that have words, each with its column.
    pub labels: Vec<(usize, LabelId)>,
    pub period: Period,
    pub is_total: bool,
    /// `Gross margin (%)`.
    pub is_share: bool,
    /// `Shares (in thousands)`.
    pub scale: Option<f64>,
}

/// The tables of one grid. A line of years further down begins another.
pub fn read(grid: Grid, text: &str, page: usize, labels: &mut Labels) -> Vec<Table> {
    let mut parts: Vec<Vec<Line>> = vec![Vec::new()];
    let mut has_values = false;
    for mut line in grid.lines {
        for cell in &mut line {
            *cell = marks::content(text, cell.clone());
        }
        if grid.format == Format::Markdown && has_values && is_line_of_years(&line, text) {
            parts.push(Vec::new());
            has_values = false;
        }
        has_values = has_values || holds_values(&line, text);
        if let Some(part) = parts.last_mut() {
            part.push(line);
        }
    }
    let table = |mut lines: Vec<Line>| {
        let header_lines = match grid.format {
            Format::Markdown => header_length(&lines, text),
            Format::Tabbed(header_lines) => header_lines,
            Format::Separated if has_two_header_lines(&lines, text) => 2,
            Format::Separated | Format::Records => 1,
        };
        let body = lines.split_off(header_lines.min(lines.len()));
        // A later page of a file begins with a row.
        let has_header = grid.format == Format::Markdown || !holds_values(lines.first()?, text);
        (has_header && !body.is_empty()).then(|| Table::new(&lines, body, grid.format, text, page, labels))
    };
    parts.into_iter().filter_map(table).collect()
}

fn cell<'a>(line: &Line, column: usize, text: &'a str) -> &'a str {
    line.get(column).map_or("", |cell| &text[cell.clone()])
}

fn past_first<'a>(line: &'a Line, text: &'a str) -> impl Iterator<Item = &'a str> {
    line.iter().skip(1).map(|cell| &text[cell.clone()]).filter(|cell| !cell.is_empty())
}

fn holds_values(line: &Line, text: &str) -> bool {
    let is_scale = |cell: &str| cell.trim_matches(|c: char| !c.is_ascii_digit()) == "000";
    let is_noted_year = |cell: &str| {
        cell.get(..4).is_some_and(column::is_year) && !cell[4..].starts_with(char::is_numeric) && !cell.contains('.')
    };
    past_first(line, text).any(|cell| column::is_number(cell) && !is_noted_year(cell) && !is_scale(cell))
}

fn is_line_of_years(line: &Line, text: &str) -> bool {
    cell(line, 0, text).is_empty() && past_first(line, text).count() > 1 && past_first(line, text).all(column::is_year)
}

/// A header goes on until the values begin, if its first line leaves some column without a heading of its own.
fn header_length(lines: &[Line], text: &str) -> usize {
    let Some(first) = lines.first() else { return 0 };
    let different: HashSet<_> = past_first(first, text).collect();
    let is_complete = different.len() + 1 == first.len();
    let goes_on = |line: &&Line| {
        !holds_values(line, text)
            && (cell(line, 0, text).is_empty() || (!is_complete && !past_first(line, text).all(column::is_blank)))
    };
    1 + lines[1..].iter().take(MAX_HEADER_LINES).take_while(goes_on).count()
}

/// A file of separated values may have no numbers at all, so a second line is a header only right above the values.
fn has_two_header_lines(lines: &[Line], text: &str) -> bool {
    header_length(lines, text) == 2 && lines.get(2).is_some_and(|line| holds_values(line, text))
}

fn headings(header: &[Line], text: &str) -> Vec<String> {
    let width = header.iter().map(Vec::len).max().unwrap_or(0);
    let mut headings = vec![Vec::new(); width];
    for (index, line) in header.iter().enumerate() {
        // `| | 2026 | | 2025 | |` spans two columns with each year. A lone title may stand over any of its columns.
        let filled = past_first(line, text).count();
        let spans = index + 1 < header.len() && filled > 1 && !cell(line, 1, text).is_empty();
        let is_title = index + 1 < header.len() && filled == 1 && width > 2;
        let mut above = "";
        for (column, heading) in headings.iter_mut().enumerate() {
            let own = cell(line, column, text);
            above = if own.is_empty() && spans && column > 1 { above } else { own };
            if !above.is_empty() && (column == 0 || !is_title) {
                heading.push(above);
            }
        }
    }
    headings.into_iter().map(|parts| parts.join(" ")).collect()
}

impl Table {
    fn new(header: &[Line], body: Vec<Line>, format: Format, text: &str, page: usize, labels: &mut Labels) -> Self {
        labels.begin_table();
        let mut columns = Vec::new();
        for (at, heading) in headings(header, text).iter().enumerate() {
            let sample: Vec<_> = body.iter().take(SAMPLE_ROWS).map(|line| cell(line, at, text)).collect();
            let mut column = Column::new(heading, &sample, at == 0);
            // A line such as `(in millions)` stands over one column and is meant for all.
            column.scale = column.scale.filter(|_| header.len() == 1 || format != Format::Markdown);
            columns.push(column);
        }
        column::date_last_period(&mut columns);
        let mut rows = Vec::new();
        let mut section = Period::default();
        for line in body {
            let is_section = columns.len() > 1 && past_first(&line, text).next().is_none();
            let mut row = Row::new(line, &columns, text, labels);
            if is_section && columns[0].content == Content::Labels {
                section = row.period;
                continue;
            }
            row.period = row.period.with(section);
            rows.push(row);
        }
        totals::mark_by_values(&mut rows, &columns, labels, text);
        let mut seen = HashSet::new();
        let of_columns = columns.iter().filter(|column| column.holds_values()).map(|column| column.label.period);
        let periods = of_columns.chain(rows.iter().map(|row| row.period));
        let periods = periods.filter(|period| period.is_dated() && seen.insert(*period)).take(MAX_PERIODS).collect();
        Self {
            page,
            columns,
            rows,
            periods,
            query: Rc::default(),
            is_cut: false,
            may_hide_plans: false,
            sums: OnceCell::new(),
            quarter_sums: OnceCell::new(),
            counts: OnceCell::new(),
        }
    }

    pub fn value_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(|&at| self.columns[at].holds_values())
    }

    /// How many different things a column of labels or periods names.
    pub fn count(&self, column: usize, text: &str) -> usize {
        let count = |at: usize| {
            let rows = self.rows.iter().filter(|row| !row.is_total && !self.columns[at].holds_values());
            rows.map(|row| cell(&row.cells, at, text))
                .filter(|cell| !column::is_blank(cell))
                .collect::<HashSet<_>>()
                .len()
        };
        self.counts.get_or_init(|| (0..self.columns.len()).map(count).collect())[column]
    }

    /// The row's labels as the source writes them.
    pub fn row_name(&self, row: &Row, text: &str) -> String {
        let name = |(at, column): (usize, &Column)| {
            let written = cell(&row.cells, at, text);
            match column.content {
                _ if column::is_blank(written) || written.len() > MAX_LABEL_BYTES => None,
                Content::Values => None,
                Content::Ids(_) | Content::Periods(_) if written.len() < 4 && column::is_number(written) => {
                    Some(format!("{} {written}", column.heading))
                }
                _ => Some(written.into()),
            }
        };
        self.columns.iter().enumerate().filter_map(name).collect::<Vec<_>>().join(", ")
    }
}

impl Row {
    fn new(cells: Line, columns: &[Column], text: &str, labels: &mut Labels) -> Self {
        let start = cells.iter().map(|cell| cell.start).min().unwrap_or(0);
        let end = cells.iter().map(|cell| cell.end).max().unwrap_or(0);
        let mut row = Self {
            cells,
            span: start..end,
            labels: Vec::new(),
            period: Period::default(),
            is_total: false,
            is_share: false,
            scale: None,
        };
        // A row with a first and a last day is of the period that holds both.
        let mut shared: Option<Period> = None;
        for (at, column) in columns.iter().enumerate() {
            let written = cell(&row.cells, at, text);
            let id = match &column.content {
                Content::Values => continue,
                Content::Periods(part) => match numbered(*part, written) {
                    Some(period) => {
                        row.period = row.period.with(period);
                        continue;
                    }
                    None => labels.intern(written, Label::of_row),
                },
                Content::Ids(thing) => labels.intern(&format!("{thing} {written}"), Label::of_id),
                _ => labels.intern(written, Label::of_row),
            };
            let label = &labels.all[id];
            if row.period.has_parts_of(label.period) == Some(false) {
                shared = Some(shared.unwrap_or(row.period).shared_with(label.period));
            }
            row.period = row.period.with(label.period);
            row.is_total |= label.total.is_sure(columns) && (at == 0 || !written.is_empty());
            row.is_share |= written.contains('%') || written.ends_with('率');
            if !label.words.is_empty() {
                row.labels.push((at, id));
            }
            if written.ends_with([')', '）']) && written.len() <= MAX_LABEL_BYTES {
                row.scale = Style::of(written).scales.first().copied();
            }
        }
        row.period = match (shared, row.period.parts[WEEK]) {
            (None, _) => row.period,
            (Some(shared), 0) => shared.with(Period::of(QUARTER, row.period.parts[QUARTER].into())),
            (Some(_), week) => Period::of(WEEK, week.into()),
        };
        row
    }
}

/// `12` or `2026-12` under `week`, and the like under `year`, `quarter` and `month`.
fn numbered(part: usize, cell: &str) -> Option<Period> {
    match cell.split_once('-') {
        Some((year, number)) if matches!(part, WEEK | MONTH) && column::is_year(year) => {
            Some(Period::of(YEAR, year.parse().ok()?).with(Period::of(part, number.parse().ok()?)))
        }
        _ => {
            let most = if part == YEAR { MAX_YEAR } else { MAX_WEEK };
            cell.parse().ok().filter(|&number| number <= most).map(|number| Period::of(part, number))
        }
    }
}
