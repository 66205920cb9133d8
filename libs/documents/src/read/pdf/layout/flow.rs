//! Finds the gutters between columns that are read one after the other, such as those of a newspaper.
//!
//! A table has white strips between its columns too, and cutting it there would part values from their labels. So a
//! strip is a gutter only if what stands on its two sides is seen to be independent.

use std::collections::HashSet;
use std::ops::Range;

use super::rows::{self, Row};
use super::rules::Rules;
use super::sides::{CARD_SCALE, Side, are_blocks};
use super::spans::Span;
use crate::Error;
use crate::read::Budget;

/// How often a part of the page is cut again. Past that, it is read row by row.
const MAX_DEPTH: usize = 24;
/// How many of the tallest strips are examined in each part.
const MAX_STRIPS: usize = 64;
/// In ems. Columns do not go on across more white than this.
const MAX_BLANK: f64 = 3.0;
/// Between two level lines, fewer lines of text than this are a row of a table.
const MIN_BOXED_LINES: usize = 12;
/// In points. Figures of this size that stand side by side may be on cards, and not in a table.
const DISPLAY_SIZE: f64 = 16.0;

/// A white strip that runs down through some rows.
struct Strip {
    x: f64,
    rows: Range<usize>,
}

/// The parts of a page in reading order. Each is read row by row.
pub fn regions(spans: Vec<Span>, rules: &Rules, budget: Budget) -> Result<Vec<Vec<Row>>, Error> {
    let mut regions = Vec::new();
    let mut pending = vec![(rows::of(spans), 0)];
    while let Some((mut rows, depth)) = pending.pop() {
        let gutter = if depth < MAX_DEPTH { gutter(&rows, rules, budget)? } else { None };
        let Some(gutter) = gutter else {
            regions.push(rows);
            continue;
        };
        let below = rows.split_off(gutter.rows.end);
        let beside = rows.split_off(gutter.rows.start).into_iter().flat_map(|row| row.spans);
        let (left, right) = beside.partition(|span| span.left < gutter.x);
        pending.extend([below, rows::of(right), rows::of(left), rows].map(|part| (part, depth + 1)));
    }
    Ok(regions)
}

fn gutter(rows: &[Row], rules: &Rules, budget: Budget) -> Result<Option<Strip>, Error> {
    let mut strips = Vec::new();
    let mut seen = HashSet::new();
    let spans = || rows.iter().flat_map(|row| &row.spans);
    let leftmost = spans().map(|span| span.right).fold(f64::MAX, f64::min);
    let rightmost = spans().map(|span| span.left).fold(f64::MIN, f64::max);
    // Strips that lie closer together than this are taken for one.
    let step = ((rightmost - leftmost) / 400.0).max(2.0);
    for (row, number) in rows.iter().zip(0..) {
        for x in row.spans.iter().flat_map(|span| [span.left - 0.3 * span.size, span.right + 0.3 * span.size]) {
            if !(leftmost..rightmost).contains(&x) {
                continue;
            }
            budget.check(0)?;
            let key = (x / step).round() as i64;
            if !seen.contains(&(key, number)) && is_open(row, x) {
                let strip = Strip::through(rows, number, x, rules);
                seen.extend(strip.rows.clone().map(|number| (key, number)));
                strips.push(strip);
            }
        }
    }
    strips.retain(|strip| strip.rows.len() > 1);
    strips.sort_by(|one, other| other.rows.len().cmp(&one.rows.len()).then(one.x.total_cmp(&other.x)));
    // The ragged edge of a column gives the same strip many times.
    let on_left = |strip: &Strip| rows[strip.rows.clone()].iter().map(|row| sides(row, strip.x).0.len()).sum::<usize>();
    let mut examined = HashSet::new();
    for strip in strips {
        budget.check(0)?;
        let left = on_left(&strip);
        let has_two_sides = left > 0 && rows[strip.rows.clone()].iter().any(|row| !sides(row, strip.x).1.is_empty());
        if has_two_sides && examined.insert((strip.rows.clone(), left)) {
            let strip = strip.trimmed(rows);
            if strip.is_gutter(rows, rules) {
                return Ok(Some(strip));
            }
        }
        if examined.len() >= MAX_STRIPS {
            break;
        }
    }
    Ok(None)
}

/// The spans of a row on the left of `x`, and those on its right.
fn sides(row: &Row, x: f64) -> (&[Span], &[Span]) {
    row.spans.split_at(row.spans.partition_point(|span| span.left < x))
}

/// Whether a gutter could pass through the row at `x`.
fn is_open(row: &Row, x: f64) -> bool {
    let (left, right) = sides(row, x);
    let Some(before) = left.last() else { return true };
    before.right < x && !right.first().is_some_and(|after| are_cells(before, after))
}

/// Whether a row has the small print of two cards, which stand on the two sides of `x` with their figures in `figures`.
fn are_captions(row: &Row, figures: &Row, x: f64) -> bool {
    let ([.., before], [after, ..]) = sides(figures, x) else { return false };
    let is_large = |span: &Span| span.is_amount() && span.size >= DISPLAY_SIZE.max(CARD_SCALE * row.size);
    is_large(before) && is_large(after) && sides(row, x).0.last().is_none_or(|span| span.right < x)
}

/// Whether two neighbours are surely cells of one row.
fn are_cells(before: &Span, after: &Span) -> bool {
    let is_prose = before.is_running_text() || after.is_running_text() || (before.is_wordy() && after.is_wordy());
    // Most programs draw a table row by row, and columns of prose one after the other.
    let is_drawn_next = before.order.abs_diff(after.order) == 1;
    let is_level = (before.baseline - after.baseline).abs().max((before.size - after.size).abs()) < 0.1 * before.size;
    let is_value = is_level && after.is_amount() && !after.text.ends_with('.') && !before.text.ends_with('.');
    let are_displayed = before.is_amount() && before.size >= DISPLAY_SIZE;
    !is_prose && (is_drawn_next || (is_value && !are_displayed))
}

/// Whether a line between two heights crosses `x`, as that between two rows of a table does.
fn is_crossed(top: f64, bottom: f64, x: f64, size: f64, rules: &Rules) -> bool {
    rules.has_level(top, bottom, x - 2.0 * size, x + 2.0 * size)
}

impl Strip {
    fn through(rows: &[Row], number: usize, x: f64, rules: &Rules) -> Self {
        let is_linked = |above: &Row, below: &Row| {
            above.space_to(below) < MAX_BLANK && !is_crossed(above.baseline, below.baseline, x, above.size, rules)
        };
        let goes_on = |from: &Row, to: &Row| is_open(to, x) || are_captions(to, from, x);
        let up = rows[..=number]
            .windows(2)
            .rev()
            .take_while(|pair| goes_on(&pair[1], &pair[0]) && is_linked(&pair[0], &pair[1]));
        let down =
            rows[number..].windows(2).take_while(|pair| goes_on(&pair[0], &pair[1]) && is_linked(&pair[0], &pair[1]));
        Self { x, rows: number - up.count()..number + down.count() + 1 }
    }

    /// Leaves out the short lines beneath both columns, such as the next heading or the header of a table.
    fn trimmed(mut self, rows: &[Row]) -> Self {
        let is_header =
            |row: &Row| row.spans.len() > 2 && !row.spans.iter().any(|span| span.is_wordy() || span.is_amount());
        if let [last, next, ..] = &rows[self.rows.end - 1..]
            && is_header(last)
            && !next.is_single()
        {
            self.rows.end -= 1;
        }
        let rows = &rows[self.rows.clone()];
        let orders =
            |side: fn(&Row, f64) -> &[Span]| rows.iter().flat_map(move |row| side(row, self.x)).map(|span| span.order);
        let last_of_right = orders(|row, x| sides(row, x).1).max();
        if orders(|row, x| sides(row, x).0).min() < last_of_right {
            let is_later = |row: &&Row| row.spans.iter().all(|span| Some(span.order) > last_of_right);
            self.rows.end -= rows.iter().rev().take_while(is_later).count();
        }
        self
    }

    fn is_gutter(&self, rows: &[Row], rules: &Rules) -> bool {
        let is_in_table = self.is_in_table(rows);
        let rows = &rows[self.rows.clone()];
        let left = Side(rows.iter().map(|row| sides(row, self.x).0).filter(|line| !line.is_empty()).collect());
        let right = Side(rows.iter().map(|row| sides(row, self.x).1).filter(|line| !line.is_empty()).collect());
        let lines = left.0.len().min(right.0.len());
        if lines == 0 {
            return false;
        }
        let switches = self.switches(rows);
        let is_prose = left.is_prose() && right.is_prose();
        if switches > 1 + lines / 6 {
            // OCR and some printer drivers draw line by line, straight across the columns.
            return is_prose && lines >= 6 && switches >= lines && left.runs_on() && right.runs_on();
        }

        let (first, last) = (&rows[0], &rows[rows.len() - 1]);
        let is_paired = left.is_paired_with(&right);
        let reach = 2.0 * first.size;
        let is_boxed = is_crossed(first.baseline - reach, first.baseline, self.x, first.size, rules)
            && is_crossed(last.baseline, last.baseline + 2.0 * reach, self.x, last.size, rules);
        let gap_start = left.spans().map(|span| span.right).fold(f64::MIN, f64::max);
        let gap_end = right.spans().map(|span| span.left).fold(f64::MAX, f64::min);
        let crossings = rules.crossings(gap_start - 1.0, gap_end + 1.0, first.baseline.midpoint(last.baseline), reach);
        // The top and the bottom of a frame cross a line between columns too.
        let is_grid = crossings.is_some_and(|count| count > 2 || (count == 2 && is_paired));
        if is_grid || (is_boxed && rows.len() < MIN_BOXED_LINES) {
            // It is one row of a table, whose cells have several lines.
            return false;
        }
        let stands_alone = |side: &Side| (side.is_prose() && side.0.len() > 2) || side.is_table();
        let is_beside = |main: &Side, other: &Side| {
            if is_paired {
                main.runs_on() && other.is_table()
            } else {
                let is_sidebar = (main.runs_on() && !other.is_values()) || (stands_alone(main) && crossings.is_some());
                (stands_alone(main) && stands_alone(other)) || (lines >= 4 && is_sidebar)
            }
        };
        let are_blocks = switches == 1 && !is_in_table && are_blocks(&left, &right);
        is_prose || are_blocks || is_beside(&left, &right) || is_beside(&right, &left)
    }

    /// Whether the row above or below has cells in the same columns. The strip then parts the tall cells of one row.
    fn is_in_table(&self, rows: &[Row]) -> bool {
        let own = &rows[self.rows.clone()];
        let (Some(first), Some(last)) = (own.first(), own.last()) else { return false };
        let above = rows[..self.rows.start].last().filter(|row| row.space_to(first) < MAX_BLANK);
        let below = rows.get(self.rows.end).filter(|row| last.space_to(row) < MAX_BLANK);
        above.into_iter().chain(below).any(|row| {
            let ([.., before], [after, ..]) = sides(row, self.x) else { return false };
            let mut cells = own.iter().filter_map(|row| sides(row, self.x).1.first());
            before.right < self.x && cells.any(|span| span.lines_up(after))
        })
    }

    /// How often the drawing goes from one side to the other.
    fn switches(&self, rows: &[Row]) -> usize {
        let mut spans: Vec<_> =
            rows.iter().flat_map(|row| &row.spans).map(|span| (span.order, span.left < self.x)).collect();
        spans.sort_unstable();
        spans.windows(2).filter(|pair| pair[0].1 != pair[1].1).count()
    }
}
