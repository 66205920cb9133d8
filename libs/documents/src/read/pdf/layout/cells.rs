//! Fills a table's cells, and joins the lines of those that are wrapped.

use super::columns::Columns;
use super::rows::Row;
use super::rules::Rules;
use super::spans::Span;
use crate::Error;
use crate::read::Budget;

/// A ruled header with more lines than this is taken for rows.
const MAX_HEADER_LINES: usize = 5;
/// How far up a line looks for the cell that it goes on with.
const RECENT_LINES: usize = 20;

/// One printed line of a table.
struct Line<'a> {
    row: &'a Row,
    /// Each span with its column.
    cells: Vec<(usize, &'a Span)>,
}

impl Line<'_> {
    fn cell(&self, column: usize) -> Option<&Span> {
        self.cells.iter().find(|(place, _)| *place == column).map(|(_, span)| *span)
    }
}

/// The table with a tab between two cells, and whether a figure's column is in doubt.
pub fn text(rows: &[Row], columns: &Columns, rules: &Rules, budget: Budget) -> Result<(String, bool), Error> {
    let mut lines = Vec::new();
    for row in rows {
        budget.check(0)?;
        lines.push(Line { row, cells: row.spans.iter().map(|span| (columns.place(span, row, rules), span)).collect() });
    }
    let is_misaligned = lines.iter().any(|line| is_misaligned(line, columns));

    let bands: Vec<&[Line]> = lines.chunk_by(|above, below| !is_ruled_between(above, below, rules)).collect();
    let mut records = Vec::new();
    for (band, number) in bands.iter().zip(0..) {
        budget.check(0)?;
        if is_one_record(band, number, bands.len(), columns, rules) {
            records.push(record(band, columns));
        } else {
            records.extend(unruled_records(band, columns).into_iter().map(|lines| record(lines, columns)));
        }
    }
    Ok((records.join("\n"), is_misaligned))
}

fn is_misaligned(line: &Line, columns: &Columns) -> bool {
    let shares_cell = |pair: &[(usize, &Span)]| {
        pair[0].0 == pair[1].0 && !pair[0].1.overlaps(pair[1].1) && pair.iter().all(|(_, span)| span.is_figure())
    };
    let straddles = |span: &Span| span.is_amount() && columns.under(span.left, span.right).len() > 1;
    line.cells.windows(2).any(shares_cell) || (!line.row.is_single() && line.row.spans.iter().any(straddles))
}

fn record(lines: &[Line], columns: &Columns) -> String {
    let mut cells = vec![String::new(); columns.len()];
    for (column, span) in lines.iter().flat_map(|line| &line.cells) {
        let cell = &mut cells[*column];
        if !cell.is_empty() {
            cell.push(' ');
        }
        cell.push_str(&span.text);
    }
    let is_heading = cells.iter().skip(1).all(String::is_empty);
    if is_heading { cells.concat() } else { cells.join("\t") }
}

fn is_ruled_between(above: &Line, below: &Line, rules: &Rules) -> bool {
    let (top, bottom) = (above.row.baseline, below.row.spans[0].middle());
    // An underline is no longer than its text.
    let is_ruled = |span: &Span| {
        rules.has_level(top, bottom, span.left - 0.15 * span.size, span.centre())
            || rules.has_level(top, bottom, span.centre(), span.right + 0.5 * span.size)
    };
    above.row.spans.iter().chain(&below.row.spans).any(is_ruled)
}

/// Whether the lines between two rules are one row with wrapped cells. Many tables rule only every fifth row or so.
fn is_one_record(band: &[Line], number: usize, bands: usize, columns: &Columns, rules: &Rules) -> bool {
    let first = band[0].row;
    let is_ruled_above = || {
        let centre = first.spans[0].centre();
        number > 0 || rules.has_level(first.baseline - 3.0 * first.size, first.spans[0].middle(), centre, centre)
    };
    let mut amounts = vec![0; columns.len()];
    for (column, span) in band.iter().flat_map(|line| &line.cells) {
        amounts[*column] += usize::from(span.is_amount());
    }
    let has_blank_line = band.windows(2).any(|pair| pair[0].row.space_to(pair[1].row) > 2.0);
    if bands < 2 || has_blank_line || amounts.iter().any(|count| *count > 1) || !is_ruled_above() {
        return false;
    }
    let is_in_cells = |line: &Line| line.row.spans.iter().all(|span| columns.under(span.left, span.right).len() < 2);
    if !band.iter().all(is_in_cells) {
        return false;
    }
    if number == 0 && band.len() <= MAX_HEADER_LINES && amounts.iter().all(|count| *count == 0) {
        // A header that spans columns has fewer cells than the line beneath it, and must not join just one of them.
        return band.iter().all(|line| line.cells.len() == band[0].cells.len()) || has_borders(band, rules);
    }
    let is_record = |line: &&Line| line.cells.len() > 1 && !line.cells.iter().any(|(_, span)| span.starts_small());
    let records = band.iter().filter(is_record).count();
    let small = band.iter().flat_map(|line| &line.cells).filter(|(_, span)| span.starts_small()).count();
    // Without upright lines, a line with no values may be a heading, or a row whose cells are empty.
    let goes_on = band.get(1).is_some_and(|line| line.cell(0).is_some_and(Span::starts_small));
    let begins_with_record = (band[0].cells.len() > 1 || goes_on) && bands > 3;
    (records < 2 || (small > 2 * records && has_borders(band, rules)))
        && (has_borders(band, rules) || begins_with_record)
}

/// Whether upright lines part the cells.
fn has_borders(band: &[Line], rules: &Rules) -> bool {
    let mut gaps = band.iter().flat_map(|line| line.row.spans.windows(2));
    gaps.all(|pair| rules.has_upright(pair[0].centre(), pair[1].centre(), pair[0].middle()))
}

/// Where no rules tell, lines are joined only on clear signs. Left apart, each piece is still in its column.
fn unruled_records<'a>(band: &'a [Line<'a>], columns: &Columns) -> Vec<&'a [Line<'a>]> {
    let mut records = Vec::new();
    let mut start = 0;
    for end in 1..band.len() {
        if !continues(&band[start..end], &band[end], columns) {
            records.push(&band[start..end]);
            start = end;
        }
    }
    records.push(&band[start..]);
    records
}

fn continues(record: &[Line], line: &Line, columns: &Columns) -> bool {
    let recent = &record[record.len().saturating_sub(RECENT_LINES)..];
    let previous = &record[record.len() - 1];
    let space = previous.row.space_to(line.row);
    let above = |column: usize| recent.iter().rev().find_map(|line| line.cell(column));
    let mut shared = line.cells.iter().filter_map(|(column, span)| Some((*column, above(*column)?, *span))).peekable();
    if space < -0.15 {
        // Lines that reach into each other are short cells centred beside tall ones.
        let has_amount = |column| recent.iter().any(|line| line.cell(column).is_some_and(Span::is_amount));
        return shared
            .all(|(column, _, span)| previous.cell(column).is_none() && !(span.is_amount() && has_amount(column)));
    }
    let wraps = |(column, above, span): (usize, &Span, &Span)| {
        let first_word = span.text.split(' ').next().unwrap_or_default().len() as f64 / span.text.len() as f64;
        let is_full = above.width() + first_word * span.width() + span.size > columns.width(column);
        is_full && (above.text.contains(' ') || column > 0) && !above.is_figure() && span.starts_small()
    };
    // The rows of a list may all begin with small letters, but then no cell is left out.
    let is_partial = line.row.is_single() || recent.iter().any(|other| other.cells.len() != line.cells.len());
    let is_tail = line.cells.iter().all(|(column, _)| above(*column).is_some());
    space < 0.6
        && is_partial
        && (is_tail || shared.clone().all(|(_, above, _)| above.is_wordy()))
        && shared.peek().is_some()
        && shared.all(wraps)
}
