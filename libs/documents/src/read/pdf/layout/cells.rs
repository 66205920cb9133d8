//! Fills a table's cells, and joins the lines of those that are wrapped.

use super::columns::Columns;
use super::rows::Row;
use super::rules::Rules;
use super::spans::Span;
use crate::Error;
use crate::read::Budget;
use crate::sheet::merges::{MERGED_ABOVE, MERGED_LEFT};

/// A ruled header with more lines than this is taken for rows.
const MAX_HEADER_LINES: usize = 5;
/// How far up a line looks for the cell that it goes on with.
const RECENT_LINES: usize = 20;
/// Longer text in a merged cell is no label, and is not repeated.
const MAX_LABEL_BYTES: usize = 200;
/// More amounts than this, one above the other, are taken for rows.
const MAX_STACKED_AMOUNTS: usize = 3;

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

/// The cells of each row, and whether a figure's column is in doubt.
pub fn of(rows: &[Row], columns: &Columns, rules: &Rules, budget: Budget) -> Result<(Vec<Vec<String>>, bool), Error> {
    let mut lines = Vec::new();
    for row in rows {
        budget.check(0)?;
        lines.push(Line { row, cells: row.spans.iter().map(|span| (columns.place(span, row, rules), span)).collect() });
    }
    let is_misaligned = columns.has_stray_headers() || lines.iter().any(|line| is_misaligned(line, columns, rules));

    let bands: Vec<&[Line]> = lines.chunk_by(|above, below| !is_ruled_between(above, below, rules)).collect();
    let mut records = Vec::new();
    for (band, number) in bands.iter().zip(0..) {
        budget.check(0)?;
        if is_one_record(band, number, bands.len(), columns, rules) {
            records.push(*band);
        } else {
            records.extend(unruled_records(band, columns));
        }
    }
    let mut table: Vec<Vec<String>> = records.iter().map(|record| cells(record, columns, rules)).collect();
    for column in 0..columns.len() {
        budget.check(0)?;
        fill_merged_cells(&records, column, columns, rules, &mut table);
    }
    Ok((table, is_misaligned))
}

/// Gives each row the label of a cell that is merged over several. Centred in its cell, the label would otherwise seem
/// to begin halfway down its group. An amount would then be counted twice, so it stands in the first row, and the
/// other rows point to it.
fn fill_merged_cells(records: &[&[Line]], column: usize, columns: &Columns, rules: &Rules, table: &mut [Vec<String>]) {
    let x = columns.centre(column);
    let is_merged = |above: &&[Line], below: &&[Line]| {
        let (above, below) = (&above[above.len() - 1], &below[0]);
        let y = above.row.baseline.midpoint(below.row.spans[0].middle());
        let borders = rules.upright(f64::MIN, x, y).next_back().zip(rules.upright(x, f64::MAX, y).next());
        let is_ruled_at = |x: f64| rules.has_level(above.row.baseline, below.row.spans[0].middle(), x, x);
        // The line between the two rows stops at the border of this column.
        let reach = 0.5 * above.row.size;
        borders.is_some_and(|(left, right)| {
            columns.under(left + reach, right - reach).len() == 1
                && !is_ruled_at(x)
                && (is_ruled_at(left - reach) || is_ruled_at(right + reach))
        })
    };
    let mut start = 0;
    for group in records.chunk_by(is_merged) {
        let rows = &mut table[start..start + group.len()];
        start += group.len();
        let has_amount = group.iter().copied().flatten().any(|line| line.cell(column).is_some_and(Span::is_amount));
        let labels: Vec<&String> = rows.iter().map(|cells| &cells[column]).filter(|text| !text.is_empty()).collect();
        if let [label] = labels[..] {
            let label = label.clone();
            let is_repeated = !has_amount && label.len() <= MAX_LABEL_BYTES;
            for (number, cells) in rows.iter_mut().enumerate() {
                cells[column] = if number == 0 || is_repeated { label.clone() } else { MERGED_ABOVE.into() };
            }
        }
    }
}

fn is_misaligned(line: &Line, columns: &Columns, rules: &Rules) -> bool {
    let shares_cell = |pair: &[(usize, &Span)]| {
        pair[0].0 == pair[1].0 && !pair[0].1.overlaps(pair[1].1) && pair.iter().all(|(_, span)| span.is_figure())
    };
    let straddles = |span: &Span| {
        span.is_amount()
            && columns.under(span.left, span.right).len() > 1
            && columns.merged_under(span, line.row, rules).is_none()
    };
    line.cells.windows(2).any(shares_cell) || (!line.row.is_single() && line.row.spans.iter().any(straddles))
}

/// The spans of each column, from top to bottom.
fn stacks<'a>(lines: &[Line<'a>], columns: &Columns) -> Vec<Vec<&'a Span>> {
    let mut stacks = vec![Vec::new(); columns.len()];
    for (column, span) in lines.iter().flat_map(|line| &line.cells) {
        stacks[*column].push(*span);
    }
    stacks
}

fn count_amounts(stack: &[&Span]) -> usize {
    stack.iter().filter(|span| span.is_amount()).count()
}

fn cells(lines: &[Line], columns: &Columns, rules: &Rules) -> Vec<String> {
    let stacks = stacks(lines, columns);
    // With a space between them, 12 above 500 would read as one number.
    let keeps_lines = lines.len() > 1 && stacks.iter().any(|stack| count_amounts(stack) > 1);
    let text = |stack: &Vec<&Span>| {
        let texts: Vec<&str> = stack.iter().map(|span| span.text.as_str()).collect();
        texts.join(if keeps_lines { "<br>" } else { " " })
    };
    let mut cells: Vec<String> = stacks.iter().map(text).collect();
    for line in lines {
        let merged = line.row.spans.iter().filter_map(|span| columns.merged_under(span, line.row, rules));
        for column in merged.flatten().filter(|column| stacks[*column].is_empty()) {
            cells[column] = MERGED_LEFT.into();
        }
    }
    cells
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
    let stacks = stacks(band, columns);
    let amounts = stacks.iter().map(|stack| count_amounts(stack)).max().unwrap_or(0);
    let has_blank_line = band.windows(2).any(|pair| pair[0].row.space_to(pair[1].row) > 2.0);
    if bands < 2 || has_blank_line || amounts > MAX_STACKED_AMOUNTS || !is_ruled_above() {
        return false;
    }
    let is_in_cells = |line: &Line| line.row.spans.iter().all(|span| columns.under(span.left, span.right).len() < 2);
    if !band.iter().all(is_in_cells) {
        return false;
    }
    if amounts > 1 {
        return has_borders(band, rules) && are_cells_of_one_row(&stacks);
    }
    if number == 0 && band.len() <= MAX_HEADER_LINES && amounts == 0 {
        // A header that spans columns has fewer cells than the line beneath it, and must not join just one of them.
        return band.iter().all(|line| line.cells.len() == band[0].cells.len()) || has_borders(band, rules);
    }
    let is_record = |line: &&Line| line.cells.len() > 1 && !line.cells.iter().any(|(_, span)| span.starts_small());
    let records = band.iter().filter(is_record).count();
    let small = band.iter().flat_map(|line| &line.cells).filter(|(_, span)| span.starts_small()).count();
    let has_borders = has_borders(band, rules);
    if records > 1 && !(has_borders && small > 2 * records) {
        return false;
    }
    // Unless the table is a full grid, a line with no values may be a heading, or a row whose cells are empty.
    let wraps = |pair: &[Line]| {
        let goes_on = |above: &Span, span: &Span| {
            span.starts_small()
                || (above.is_wordy() && !band[0].row.is_single())
                || (has_borders && above.text.contains(' '))
        };
        pair[1].cells.iter().all(|(column, span)| pair[0].cell(*column).is_none_or(|above| goes_on(above, span)))
    };
    let signs = [has_borders, bands > 3, band.windows(2).all(wraps)];
    signs.into_iter().filter(|sign| *sign).count() >= 2
}

/// Whether amounts that stand one above the other are the lines of a cell. If they were rows, most other columns would
/// have several lines too, or would have their amounts at odd heights.
fn are_cells_of_one_row(stacks: &[Vec<&Span>]) -> bool {
    let short = stacks.iter().filter(|stack| stack.len() == 1).count();
    let tall = stacks.iter().filter(|stack| stack.len() > 1).count();
    let wraps =
        stacks.iter().any(|stack| stack.windows(2).any(|pair| !pair[0].starts_small() && pair[1].starts_small()));
    let figures: Vec<_> = stacks.iter().filter(|stack| count_amounts(stack) > 0).collect();
    let is_next_line = |pair: &[&Span]| (0.5..1.7).contains(&((pair[1].baseline - pair[0].baseline) / pair[0].size));
    // The cells of a row share their top, their middle or their bottom.
    let are_level = [0.0, 0.5, 1.0].into_iter().any(|share| {
        let height = |stack: &[&Span]| (1.0 - share) * stack[0].baseline + share * stack[stack.len() - 1].baseline;
        figures.windows(2).all(|pair| (height(pair[0]) - height(pair[1])).abs() < 0.3 * pair[0][0].size)
    });
    (short >= tall || (short > 0 && wraps))
        && are_level
        && figures.iter().all(|stack| stack.windows(2).all(is_next_line))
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
