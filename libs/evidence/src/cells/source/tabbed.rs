//! Finds the tables in a document whose cells are parted by tabs, as those of a PDF are. Prose may stand between them.
//!
//! Invariant: rows whose header is in doubt are in no table. Their figures are then traced by value alone, so that a
//! wrong heading cannot contradict a right figure.

use std::collections::HashSet;
use std::ops::Range;

use super::column::{is_blank, is_number, is_year};
use super::grid::{self, Format, Grid, Line};
use super::marks;
use crate::notes::PDF_PAGE;

/// The PDF reader's note on a page whose figures may stand in the wrong columns.
const MISALIGNED: &str = "[Some figures in a table on this page do not line up";
/// This many lines, such as a page number, may stand below a table that goes on on the next page.
const MAX_FOOTER_LINES: usize = 2;
/// A longer line is prose, and neither a footer nor the heading of some rows.
const MAX_TITLE_WORDS: usize = 10;

/// Lines with tabs that follow each other and have as many cells. Only its first lines may be a header.
struct Run {
    header: Vec<Line>,
    rows: Vec<Line>,
    width: usize,
    gap: Gap,
}

/// What stands between a run and the one before it.
enum Gap {
    /// One line such as `Current assets`, which heads the rows below it.
    Section(Range<usize>),
    /// The run is at the top of a page, and the one before it at the foot of the last.
    PageBreak,
    Other,
}

pub fn find(text: &str) -> Vec<Grid> {
    let mut tables: Vec<Run> = Vec::new();
    let mut is_open = false;
    for mut run in runs(text) {
        match tables.last_mut().filter(|table| is_open && run.continues(table, text)) {
            Some(table) => {
                if let Gap::Section(line) = run.gap {
                    table.rows.push(vec![grid::trimmed(text, line)]);
                }
                table.rows.append(&mut run.rows);
            }
            None => {
                is_open = !run.header.is_empty();
                if is_open {
                    tables.push(run);
                }
            }
        }
    }
    let into_grid =
        |table: Run| Grid { format: Format::Tabbed(table.header.len()), lines: [table.header, table.rows].concat() };
    tables.into_iter().filter(|table| table.has_clear_header(text)).map(into_grid).collect()
}

fn runs(text: &str) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut last_end = 0;
    // How many runs there were before the current page.
    let mut before_page = 0;
    for range in grid::lines(text) {
        let written = &text[range.clone()];
        if written.starts_with(PDF_PAGE) {
            before_page = runs.len();
        } else if written.starts_with(MISALIGNED) {
            runs.truncate(before_page);
            runs.push(Run { header: Vec::new(), rows: Vec::new(), width: 0, gap: Gap::Other });
            before_page = runs.len();
        }
        if !written.contains('\t') || written.contains('|') || written.trim().is_empty() {
            continue;
        }
        let cells = grid::split(text, range.clone(), '\t');
        let line: Line = cells.into_iter().map(|cell| marks::content(text, cell)).collect();
        let is_header = could_be_header(&line, text);
        let goes_on = |run: &Run| {
            let is_next_header = is_header && run.rows.last().is_some_and(|row| differs_in_kind(row, &line, text));
            last_end == range.start && run.width == line.len() && !is_next_header
        };
        if !runs.last().is_some_and(goes_on) {
            let gap = Gap::of(last_end..range.start, text);
            runs.push(Run { header: Vec::new(), rows: Vec::new(), width: line.len(), gap });
        }
        match runs.last_mut() {
            Some(run) if is_header && run.rows.is_empty() => run.header.push(line),
            Some(run) => run.rows.push(line),
            None => {}
        }
        last_end = range.end;
    }
    runs
}

impl Gap {
    fn of(between: Range<usize>, text: &str) -> Self {
        let written = &text[between.clone()];
        let is_title = |line: &str| {
            line.split_whitespace().nth(MAX_TITLE_WORDS).is_none() && !line.trim_end().ends_with(['.', '。'])
        };
        if let Some((foot, top)) = written.split_once(PDF_PAGE) {
            // The reader's notes and the page's comments stand at its end.
            let footer: Vec<_> = foot.lines().filter(|line| !line.is_empty() && !line.starts_with('[')).collect();
            let is_footer = footer.len() <= MAX_FOOTER_LINES && footer.into_iter().all(is_title);
            if is_footer && top.trim_end().lines().count() == 1 { Self::PageBreak } else { Self::Other }
        } else if written.lines().count() == 1 && written.contains(char::is_alphanumeric) && is_title(written) {
            Self::Section(between)
        } else {
            Self::Other
        }
    }
}

impl Run {
    /// Whether these are further rows of `table`, with no header or with the same one again.
    fn continues(&self, table: &Self, text: &str) -> bool {
        let words = |header: &[Line]| header.iter().flat_map(|line| cells(line, text)).collect::<Vec<_>>();
        let Some(first) = self.rows.first().filter(|_| self.width == table.width) else { return false };
        let is_alike = table.rows.last().is_none_or(|last| !differs_in_kind(last, first, text));
        match self.gap {
            Gap::Section(_) => self.header.is_empty() && is_alike,
            Gap::PageBreak if self.header.is_empty() => is_alike && !has_field_name(first, text),
            Gap::PageBreak => self.header.len() == table.header.len() && words(&self.header) == words(&table.header),
            Gap::Other => false,
        }
    }

    fn has_clear_header(&self, text: &str) -> bool {
        let is_empty = |line: &Line, column: usize| line[column].is_empty();
        let is_one_header = match &self.header[..] {
            [_] => true,
            // Each column has both lines, or `2026` and `2025` each stand over the same headings.
            [upper, lower] => {
                let is_full = (1..self.width).all(|column| !is_empty(upper, column));
                let repeats = cells(lower, text).skip(1).collect::<HashSet<_>>().len() + 1 < self.width;
                let spans = repeats && !is_empty(upper, 1) && (2..self.width).any(|column| !is_empty(upper, column));
                (is_empty(upper, 0) || is_empty(lower, 0)) && (is_full || spans)
            }
            _ => false,
        };
        let has_numbers = |column: &usize| {
            self.rows.iter().any(|row| row.get(*column).is_some_and(|cell| is_number(&text[cell.clone()])))
        };
        let mut with_numbers = (1..self.width).filter(has_numbers).peekable();
        is_one_header
            && with_numbers.peek().is_some()
            && with_numbers.all(|column| self.header.last().is_some_and(|line| !is_empty(line, column)))
    }
}

fn cells<'t>(line: &Line, text: &'t str) -> impl Iterator<Item = &'t str> {
    line.iter().map(|cell| &text[cell.clone()])
}

/// `Net:` or `Customer:`, which its value follows.
fn has_field_name(line: &Line, text: &str) -> bool {
    cells(line, text).any(|cell| cell.ends_with([':', '：']))
}

/// Whether the cells after the first are words, dates or years, and no amounts.
fn could_be_header(line: &Line, text: &str) -> bool {
    let headings: Vec<_> = cells(line, text).skip(1).filter(|cell| !is_blank(cell)).collect();
    let is_heading = |cell: &&str| {
        let has_year = cell.split(['-', '/', '.', '–']).any(is_year);
        if is_number(cell) { is_year(cell) || is_scale(cell) } else { has_year || cell.contains(char::is_alphabetic) }
    };
    // `Desks 1950 2010` is a row of amounts that only look like years.
    let years: Vec<u32> = headings.iter().filter_map(|cell| cell.parse().ok()).collect();
    let are_in_sequence = years.len() > 1 && years.windows(2).all(|two| two[0].abs_diff(two[1]) == 1);
    let may_be_amounts = years.len() == headings.len() && !line[0].is_empty() && !are_in_sequence;
    !headings.is_empty() && headings.iter().all(is_heading) && !may_be_amounts && !has_field_name(line, text)
}

/// `£'000` or `(000)`.
fn is_scale(cell: &str) -> bool {
    cell.trim_matches(|c: char| !c.is_ascii_digit()) == "000"
}

/// Whether some column has an amount in one line, and words or a year in the other.
fn differs_in_kind(one: &Line, other: &Line, text: &str) -> bool {
    let are_years = |line: &Line| could_be_header(line, text) && cells(line, text).skip(1).any(is_year);
    let mut filled = cells(one, text).zip(cells(other, text)).filter(|(one, other)| !is_blank(one) && !is_blank(other));
    filled.any(|(one, other)| is_number(one) != is_number(other)) || are_years(one) != are_years(other)
}
