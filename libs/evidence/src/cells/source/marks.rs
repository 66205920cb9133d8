//! Takes off a cell what a file reader has put around its content: notes, footnote marks and struck text.

use std::ops::Range;

use super::grid::trimmed;
use crate::struck;
use crate::words::{is_any, last_word};

const HIDDEN_ROW: &str = "[hidden row]";
const HIDDEN_VALUE: &str = "[hidden by its format: ";
/// How the notes begin that follow a cell's content, or stand in an empty cell.
const NOTES: [&str; 5] = ["[hidden column]", "[comment ", "[Comment", "[merged ", "[^"];
/// `1,2` and `(a)` are marks, and anything longer is raised text.
const MAX_MARK_BYTES: usize = 5;
const LENGTH_UNITS: [&str; 7] = ["m", "mm", "cm", "km", "ft", "in", "yd"];

/// Where the cell's own content stands. A cell that is struck out whole keeps its text.
pub fn content(text: &str, cell: Range<usize>) -> Range<usize> {
    if !text[cell.clone()].contains(['[', '^', '~']) {
        return cell;
    }
    [without_notes, without_struck, without_footnote_mark].into_iter().fold(cell, |cell, narrow| {
        let kept = narrow(&text[cell.clone()]);
        trimmed(text, cell.start + kept.start..cell.start + kept.end)
    })
}

fn without_notes(cell: &str) -> Range<usize> {
    let start = cell.len() - cell.strip_prefix(HIDDEN_ROW).unwrap_or(cell).trim_start().len();
    let end = NOTES.iter().filter_map(|note| cell[start..].find(note)).min().map_or(cell.len(), |at| start + at);
    match cell[start..end].strip_prefix(HIDDEN_VALUE).and_then(|rest| rest.trim_end().strip_suffix(']')) {
        Some(value) => start + HIDDEN_VALUE.len()..start + HIDDEN_VALUE.len() + value.len(),
        None => start..end,
    }
}

/// The `750` of `~~900~~750`, if all that is left stands on one side of the struck text.
fn without_struck(cell: &str) -> Range<usize> {
    let spans = struck::spans(cell);
    let starts = [0].into_iter().chain(spans.iter().map(|span| span.end));
    let ends = spans.iter().map(|span| span.start).chain([cell.len()]);
    let mut live = starts.zip(ends).filter(|&(start, end)| cell[start..end].contains(char::is_alphanumeric));
    match (live.next(), live.next()) {
        (Some((start, end)), None) => start..end,
        _ => 0..cell.len(),
    }
}

/// The `420` of `420^1` or `^1 420`. A power, as in `10^3` or `m^2`, stays.
fn without_footnote_mark(cell: &str) -> Range<usize> {
    let is_mark = |mark: &str| {
        let bare = mark.strip_prefix('(').unwrap_or(mark);
        let bare = bare.strip_suffix(')').filter(|_| !cell.contains('(') || bare != mark).unwrap_or(bare);
        mark.len() <= MAX_MARK_BYTES && bare.chars().all(|c| c.is_alphanumeric() || ",*†‡".contains(c))
    };
    if let Some((mark, rest)) = cell.strip_prefix('^').and_then(|raised| raised.split_once(' '))
        && is_mark(mark)
    {
        return cell.len() - rest.len()..cell.len();
    }
    let is_power = |base: &str| {
        let number = base.rsplit(|c: char| !c.is_ascii_digit() && !matches!(c, ',' | '.')).next();
        number == Some("10") || is_any(last_word(base), &LENGTH_UNITS)
    };
    match cell.rsplit_once('^') {
        Some((base, mark)) if is_mark(mark) && !is_power(base) => 0..base.len(),
        _ => 0..cell.len(),
    }
}
