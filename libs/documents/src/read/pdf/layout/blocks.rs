//! Tells the tables of a region from its plain lines, and writes both.

use std::ops::Range;

use super::columns::Columns;
use super::outline::Outline;
use super::rows::Row;
use super::rules::Rules;
use super::spans::Span;
use super::{Output, cells};
use crate::Error;
use crate::read::Budget;
use crate::read::pdf::median;

/// In ems. This much white between two lines is a blank line.
const BLANK_LINE: f64 = 1.0;
/// In ems. Across more white than this, a table goes on only in the very same columns.
const FAR: f64 = 3.0;
/// How many lines that run across its columns a table can have in a row, as headings of its sections.
const MAX_HEADING_LINES: usize = 2;
/// How many rows of a table a new row is compared with.
const RECENT_ROWS: usize = 12;
/// How many earlier tables a table may go on from. Footers and headers stand between the two parts.
const RECENT_TABLES: usize = 6;

pub fn write(rows: &[Row], rules: &Rules, output: &mut Output, budget: Budget) -> Result<(), Error> {
    let mut done = 0;
    let mut follows_table = false;
    while done < rows.len() {
        let table = next_table(rows, done, rules);
        for number in done..table.start {
            let is_apart = number == 0 || rows[number - 1].space_to(&rows[number]) >= BLANK_LINE;
            output.add(&rows[number].spans[0].text, is_apart);
            follows_table = false;
        }
        if !table.is_empty() {
            let is_apart =
                table.start == 0 || follows_table || rows[table.start - 1].space_to(&rows[table.start]) >= BLANK_LINE;
            let rows = &rows[table.clone()];
            let columns = Columns::of(rows, rules, budget)?;
            let (cells, is_misaligned) = cells::of(rows, &columns, rules, budget)?;
            output.add_table(&cells, Outline::of(rows, &columns, rules), is_apart);
            output.is_misaligned |= is_misaligned;
            follows_table = true;
        }
        done = table.end;
    }
    Ok(())
}

impl Output {
    fn add_table(&mut self, cells: &[Vec<String>], mut outline: Outline, is_apart: bool) {
        let mut recent = self.earlier_tables.iter().chain(&self.tables).rev().take(RECENT_TABLES);
        let goes_on = recent.any(|earlier| outline.continue_from(earlier));
        if !goes_on && cells.len() > 1 && outline.is_wide() && !self.tables.iter().any(Outline::is_wide) {
            let before = self.earlier_tables.iter().rfind(|earlier| earlier.is_wide());
            self.may_lack_column |= before.is_some_and(|earlier| outline.may_lack_column_of(earlier));
        }
        self.add(&cells.iter().map(|row| outline.line(row)).collect::<Vec<_>>().join("\n"), is_apart);
        self.tables.push(outline);
    }

    fn add(&mut self, lines: &str, is_apart: bool) {
        match self.paragraphs.last_mut() {
            Some(paragraph) if !is_apart => {
                paragraph.push('\n');
                paragraph.push_str(lines);
            }
            _ => self.paragraphs.push(lines.into()),
        }
    }
}

/// The rows of the first table from row `from` on. With no table, it is the empty range at the end.
fn next_table(rows: &[Row], from: usize, rules: &Rules) -> Range<usize> {
    let Some(first) = (from..rows.len()).find(|number| !rows[*number].is_single()) else {
        return rows.len()..rows.len();
    };
    let mut last = first;
    let mut headings = 0;
    for number in first + 1..rows.len() {
        let row = &rows[number];
        let recent = &rows[first.max((last + 1).saturating_sub(RECENT_ROWS))..=last];
        if row.is_single() {
            let span = &row.spans[0];
            let is_wide = recent.iter().any(|other| spans_columns(span, other));
            let ends_paragraph = headings > 0 && span.is_running_text();
            headings += usize::from(is_wide);
            if headings > MAX_HEADING_LINES || ends_paragraph {
                break;
            }
        } else if begins_table(&rows[last..=number], recent, rules) {
            break;
        } else {
            (last, headings) = (number, 0);
        }
    }

    // A lone header, a lone total or the rest of a wrapped cell belongs to the table, if it keeps to a column.
    let belongs = |row: &Row, edge: &Row, above: &Row, below: &Row| {
        let is_close = above.space_to(below) < BLANK_LINE;
        let is_value = row.spans[0].is_figure()
            && above.space_to(below) < FAR
            && edge.spans[1..].iter().any(|span| span.lines_up(&row.spans[0]));
        row.is_single()
            && (is_close || is_value || is_framed(above, below, rules))
            && !spans_columns(&row.spans[0], edge)
    };
    let above =
        rows[from..=first].windows(2).rev().take_while(|pair| belongs(&pair[0], &rows[first], &pair[0], &pair[1]));
    let below = rows[last..].windows(2).take_while(|pair| belongs(&pair[1], &rows[last], &pair[0], &pair[1]));
    first - above.count()..last + below.count() + 1
}

fn spans_columns(span: &Span, row: &Row) -> bool {
    let next = row.spans.partition_point(|other| other.right <= span.left);
    row.spans[next..].iter().take(2).filter(|other| other.overlaps(span)).count() > 1
}

/// Whether a line between two cells runs on from one row to the other.
fn is_framed(above: &Row, below: &Row, rules: &Rules) -> bool {
    let lines: Vec<f64> = rules.upright(f64::MIN, f64::MAX, above.spans[0].middle()).collect();
    let heights = [above.baseline.midpoint(below.spans[0].middle()), below.spans[0].middle()];
    // The outermost lines may be a frame around the whole page.
    let inner = lines.get(1..lines.len().saturating_sub(1)).unwrap_or_default();
    inner.iter().any(|x| heights.iter().all(|y| rules.has_upright(x - 1.0, x + 1.0, *y)))
}

/// Whether the last of `since` begins another table. The first of `since` is the last of the `recent` rows of this one,
/// and those between are single lines.
fn begins_table(since: &[Row], recent: &[Row], rules: &Rules) -> bool {
    let (last, row) = (&since[0], &since[since.len() - 1]);
    if is_framed(last, row, rules) && since.windows(2).all(|pair| is_framed(&pair[0], &pair[1], rules)) {
        return false;
    }
    // Two ruled tables may stand close together.
    let has_cells =
        |row: &Row| rules.has_upright(row.spans[0].right, row.spans[row.spans.len() - 1].left, row.spans[0].middle());
    let are_ruled = has_cells(last) && has_cells(row);
    let space = since.windows(2).map(|pair| pair[0].space_to(&pair[1])).fold(0.0, f64::max);
    let usual = median(recent.windows(2).map(|pair| pair[0].space_to(&pair[1]))).unwrap_or(0.0);
    let is_apart = space >= BLANK_LINE.max(1.4 * usual) || since.len() > 2 || are_ruled;
    if !is_apart {
        return false;
    }
    let earlier = || recent.iter().flat_map(|row| row.spans.iter().skip(usize::from(!row.is_single())));
    let in_line = row.spans.iter().skip(1).take(RECENT_ROWS).all(|span| earlier().any(|other| span.lines_up(other)));
    let has_label =
        recent.iter().any(|other| other.spans[0].overlaps(&row.spans[0]) && !spans_columns(&row.spans[0], other));
    let in_line = in_line && (has_label || earlier().any(|other| row.spans[0].lines_up(other)));
    let clashes = |one: &Row, other: &Row| one.spans.iter().any(|span| spans_columns(span, other));
    let is_longer = row.spans.len() > last.spans.len();
    let is_header = !row.spans.iter().any(Span::is_amount) && (is_longer || earlier().any(Span::is_amount));
    if in_line {
        // The headers of another table may line up by chance.
        return is_header && !has_label && since.len() > 2;
    }
    space > FAR || are_ruled || is_header || clashes(row, last) || clashes(last, row)
}
