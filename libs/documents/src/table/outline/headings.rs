//! Labels on a row of their own that head the rows below. A row of data whose values are missing looks the same, so
//! the layout has to speak for a heading.

use std::collections::{HashMap, HashSet};

use super::levels::level;
use super::{Entry, Outline, Parent};
use crate::table::finding::Finding;
use crate::table::row::{Shape, filled};
use crate::table::words::{is_total_word, subject_of_total};

/// A lone label, and the rows from it to the next.
struct Lone {
    entry: usize,
    column: usize,
    /// The first row below that is no lone label.
    next: usize,
    end: usize,
}

/// How a heading's rows are told from those after them.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// By their indent or their column.
    Level,
    NextHeading,
}

pub fn find(outline: &mut Outline) {
    let lones = lones(outline);
    let Some(first) = lones.first() else { return };
    let opens_table = outline.data().next() == Some(first.entry) && lones.len() > 1;
    let signs = Signs::new(outline, &lones);
    let mut headings = Vec::new();
    for lone in &lones {
        let is_deeper = level(outline, lone.next) > level(outline, lone.entry)
            && (outline.entries[lone.next].cell(lone.column).is_none() || is_indented(outline, lone));
        if is_deeper {
            headings.push((lone, Reach::Level));
        } else if signs.count(outline, lone) + usize::from(opens_table) > 1 {
            headings.push((lone, Reach::NextHeading));
        }
    }
    // Where most lone labels are rows with missing values, a few of them show such signs by chance.
    if headings.len() * 2 <= lones.len() {
        headings.retain(|(_, reach)| *reach == Reach::Level);
    }
    let are_headings: HashSet<usize> = headings.iter().map(|(lone, _)| lone.entry).collect();
    let mut parents = Vec::new();
    for (at, (lone, reach)) in headings.iter().enumerate().filter(|_| outline.is_whole) {
        // Of two headings in a row the first is the outer one, and reaches to the next such pair.
        let rank = |lone: &Lone| (lone.entry..lone.next).filter(|at| are_headings.contains(at)).count();
        let end = match reach {
            Reach::Level => end_of_level(outline, lone),
            Reach::NextHeading => {
                let own_rank = rank(lone);
                let next =
                    headings[at + 1..].iter().find(|(other, _)| other.entry > lone.next && rank(other) >= own_rank);
                end_before(outline, lone, next.map_or(outline.entries.len(), |(other, _)| other.entry), &are_headings)
            }
        };
        parents.push(Parent { entry: lone.entry, parts: lone.entry + 1..end });
    }
    for parent in parents {
        outline.leave_out(parent, Finding::Heading);
    }
    for lone in &lones {
        let entry = &mut outline.entries[lone.entry];
        let could_head = are_headings.contains(&lone.entry) || (opens_table && lone.end > lone.next + 1);
        if entry.is_data() && could_head {
            entry.finding = Some(Finding::MaybeHeading);
        }
    }
}

fn lones(outline: &Outline) -> Vec<Lone> {
    /// More lone labels in a row than these are data with gaps, or notes.
    const MAX_NESTED: usize = 4;
    let Some(last_label) = outline.labels.last().filter(|_| outline.columns.len() > 1) else { return Vec::new() };
    let mut lones = Vec::new();
    let mut next = None;
    let mut end = outline.entries.len();
    let mut last_lone = end;
    let mut in_a_row = 0;
    for at in outline.data().rev() {
        let cells = &outline.entries[at].cells;
        let column = cells.iter().position(|cell| !cell.is_empty()).unwrap_or(0);
        if filled(cells) > 1 || column > *last_label {
            end = last_lone;
            (next, in_a_row) = (Some(at), 0);
            continue;
        }
        in_a_row += 1;
        last_lone = at;
        if let Some(next) = next.filter(|_| in_a_row <= MAX_NESTED && Shape::of(&cells[column]) != Shape::Number) {
            lones.push(Lone { entry: at, column, next, end });
        }
    }
    lones.reverse();
    lones
}

/// One space before one label may be a slip.
fn is_indented(outline: &Outline, lone: &Lone) -> bool {
    let indent = level(outline, lone.entry).1;
    let is_deeper = |at: usize| level(outline, at).1 > indent;
    is_deeper(lone.next)
        && (lone.next + 1 >= lone.end || is_deeper(lone.next + 1) || level(outline, lone.next).1 > indent + 1)
}

/// The signs of a heading whose rows are not set in.
struct Signs<'a> {
    /// For each label in the rows below lone labels, below how many of them it stands.
    groups_with: HashMap<&'a str, usize>,
}

impl<'a> Signs<'a> {
    fn new(outline: &'a Outline, lones: &[Lone]) -> Self {
        let mut groups_with = HashMap::new();
        for (at, lone) in lones.iter().enumerate() {
            if lones.get(at + 1).is_none_or(|other| other.next != lone.next) {
                let rows = &outline.entries[lone.next..lone.end];
                for label in rows.iter().map(|row| row.text(lone.column)).collect::<HashSet<_>>() {
                    *groups_with.entry(label).or_default() += 1;
                }
            }
        }
        Self { groups_with }
    }

    /// Two signs make a heading, and a plain one counts twice.
    fn count(&self, outline: &Outline, lone: &Lone) -> usize {
        let (entry, next) = (&outline.entries[lone.entry], &outline.entries[lone.next]);
        let (text, below) = (entry.text(lone.column), next.text(lone.column));
        let rows = &outline.entries[lone.next..lone.end];
        let shape = |entry: &Entry| entry.cell(lone.column).map(Shape::of);
        let is_lower = |text: &str| text.contains(char::is_lowercase);
        let is_of_other_kind = shape(entry) != shape(next)
            || (!text.contains(|c: char| c.is_ascii_digit()) && below.starts_with(|c: char| c.is_ascii_digit()));
        let is_label_of_data = self.groups_with.contains_key(text) && !text.is_empty();
        let plain = [
            text.ends_with([':', '：']),
            shape(entry) == Some(Shape::Year) && shape(next) != Some(Shape::Year),
            rows.iter().any(|row| is_total_of(row, lone.column, text)),
        ];
        let weak = [
            is_of_other_kind,
            text.len() > 3 && text.contains(char::is_uppercase) && !is_lower(text) && is_lower(below),
            entry.is_set_apart && !next.is_set_apart,
            !is_label_of_data && !below.is_empty() && self.groups_with.get(below) > Some(&1),
            // The first heading has no empty line before it, but the next one does.
            !next.is_set_apart
                && outline.entries.get(lone.end).is_some_and(|row| row.is_set_apart && filled(&row.cells) == 1),
        ];
        let count = |signs: &[bool]| signs.iter().filter(|sign| **sign).count();
        2 * count(&plain) + count(&weak)
    }
}

fn is_total_of(row: &Entry, column: usize, heading: &str) -> bool {
    let label = row.text(column);
    let subject = subject_of_total(label);
    !subject.is_empty() && subject != label && subject.to_lowercase() == heading.trim_end_matches(':').to_lowercase()
}

fn end_of_level(outline: &Outline, lone: &Lone) -> usize {
    let own = level(outline, lone.entry);
    let ends = |at: &usize| {
        let entry = &outline.entries[*at];
        let has_own_label = entry.cell(lone.column).is_some() && level(outline, *at).1 <= own.1;
        (entry.is_data() || filled(&entry.cells) == 1) && (has_own_label || level(outline, *at) <= own)
    };
    (lone.next..outline.entries.len()).find(ends).unwrap_or(outline.entries.len())
}

/// A heading's rows end at its total, or at an empty line with no heading after it.
fn end_before(outline: &Outline, lone: &Lone, next_heading: usize, are_headings: &HashSet<usize>) -> usize {
    let text = outline.entries[lone.entry].text(lone.column);
    let is_innermost = !are_headings.contains(&(lone.entry + 1));
    let are_close = !outline.entries[lone.next].is_set_apart;
    let ends = |at: &usize| {
        let row = &outline.entries[*at];
        let follows_total = {
            let above = &outline.entries[at - 1];
            is_total_of(above, lone.column, text) || (is_innermost && is_total_word(above.text(lone.column)))
        };
        follows_total || (is_innermost && are_close && row.is_set_apart)
    };
    (lone.next + 1..next_heading).find(ends).unwrap_or(next_heading)
}
