//! Labels that are written once for their group, with gaps or ditto marks below them.
//!
//! A column of optional values has the same pattern of labels and gaps, so the pattern alone fills nothing.

use std::collections::HashSet;

use super::{Changes, Entry, Outline};
use crate::cell::Cell;
use crate::table::column::{
    Column, Kind, names_a_day_of_entry, names_a_group, names_an_identifier, names_an_optional_field,
};
use crate::table::extent::Carried;
use crate::table::finding::Finding;
use crate::table::reading::Reading;
use crate::table::row::filled;
use crate::table::tally::{Tally, joined};
use crate::table::words::{is_ditto, subject_of_total};

/// What the empty cells of a column mean.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gaps {
    Missing,
    InDoubt,
    AsAbove,
}

/// The pattern of labels and gaps in one column.
#[derive(Default)]
struct Pattern {
    labels: usize,
    gaps: Tally,
    /// The labels that have a gap right below them.
    groups: usize,
    /// The labels that are the same as the one before, which a label that is written once never is.
    repeats: usize,
    /// Whether a label comes a second time within its outer group.
    recurs: bool,
    /// Whether the table or an outer group begins with a gap.
    begins_with_gap: bool,
}

impl Pattern {
    /// `outer` is the nearest column of labels to the left, and whether it is written once too.
    fn of(rows: &[&Entry], column: usize, outer: Option<(usize, bool)>) -> Self {
        let mut pattern = Self::default();
        let mut seen = HashSet::new();
        let mut last = None;
        for (at, row) in rows.iter().enumerate() {
            let begins_outer = outer.is_some_and(|(outer, is_carried)| {
                let is_new = at > 0 && row.cell(outer) != rows[at - 1].cell(outer);
                row.cell(outer).is_some() && (is_carried || is_new)
            });
            if begins_outer {
                seen.clear();
                last = None;
            }
            match row.cell(column) {
                Some(label) => {
                    pattern.labels += 1;
                    pattern.repeats += usize::from(last.replace(label) == Some(label));
                    pattern.recurs |= !seen.insert(label.to_string());
                }
                None => {
                    pattern.begins_with_gap |= last.is_none();
                    pattern.groups += usize::from(at > 0 && rows[at - 1].cell(column).is_some());
                    pattern.gaps.add(row.line, || joined(&row.cells));
                }
            }
        }
        pattern
    }

    /// Whether labels that are written once could look like this.
    fn is_plausible(&self) -> bool {
        self.repeats * 20 <= self.labels && (self.groups * 4 >= self.labels || self.gaps.count as usize >= self.labels)
    }

    /// Whether each label comes once, and most have gaps below them.
    fn is_regular(&self) -> bool {
        // Among few groups, one or two of a single row weigh much.
        let are_few_and_long =
            self.labels <= 10 && self.groups * 2 >= self.labels && self.gaps.count as usize >= self.labels;
        self.labels > 1 && !self.recurs && (self.groups * 3 >= self.labels * 2 || are_few_and_long)
    }
}

pub fn find(outline: &Outline, changes: &mut Changes) -> Vec<Carried> {
    // A possible total, or a row of dashes, has gaps for another reason.
    let is_exempt = |row: &Entry| {
        let is_blank = |cell: &Cell| matches!(Reading::of(cell), Reading::Empty | Reading::Missing);
        let may_be_total = matches!(row.finding, Some(Finding::MaybeTotal | Finding::SumOfAbove));
        outline.labels.iter().all(|at| row.cell(*at).is_none()) && (may_be_total || row.cells.iter().all(is_blank))
    };
    let rows: Vec<&Entry> = outline.data().map(|at| &outline.entries[at]).filter(|row| !is_exempt(row)).collect();
    let mut carried = Vec::new();
    let mut outer = None;
    // The most that the columns so far allow. After one that tells rows apart, a gap is a missing value.
    let mut at_most = Gaps::AsAbove;
    for (at, column) in outline.columns.iter().enumerate() {
        let position = column.position;
        let has_gaps = rows.iter().any(|row| row.cell(position).is_none());
        let mut gaps = Gaps::Missing;
        if has_gaps && at_most > Gaps::Missing && could_name_groups(outline, at, &rows) {
            let pattern = Pattern::of(&rows, position, outer);
            gaps = judge(outline, at, &rows, &pattern).min(at_most);
            let what = match gaps {
                Gaps::AsAbove => "is written once for each group, and is filled down into the empty cells below",
                Gaps::InDoubt => "has empty cells, which stay NULL but may mean the same as the cell above",
                Gaps::Missing => "",
            };
            let note = pattern.gaps.note(what).filter(|_| gaps != Gaps::Missing);
            changes.notes.extend(note.map(|note| format!("The column {} {note}", column.name)));
        }
        let marks = ditto_marks(&rows, position);
        changes.column_notes.extend(marks.note("a ditto mark is read as the cell above").map(|note| (position, note)));
        let fills_gaps = gaps == Gaps::AsAbove;
        if fills_gaps || marks.count > 0 {
            carried.push(Carried { column: position, fills_gaps });
        }
        if has_gaps {
            at_most = gaps;
            outer = Some((position, true));
        } else if at == 0 && numbers_the_rows(&rows, position) {
            at_most = Gaps::InDoubt;
        } else if outline.labels.contains(&position) && changes_seldom(&rows, position) {
            outer = Some((position, false));
        } else {
            at_most = Gaps::Missing;
        }
    }
    carried
}

fn judge(outline: &Outline, at: usize, rows: &[&Entry], pattern: &Pattern) -> Gaps {
    let column = &outline.columns[at];
    let groups: Vec<&[&Entry]> = rows.chunk_by(|_, below| below.cell(column.position).is_none()).collect();
    let has_same_members = || outline.columns.get(at + 1).is_some_and(|next| have_same_members(&groups, next.position));
    if pattern.begins_with_gap {
        Gaps::Missing
    } else if are_closed_by_totals(outline, &groups, at) {
        Gaps::AsAbove
    } else if !pattern.is_plausible() {
        Gaps::Missing
    } else if pattern.is_regular() && (names_a_group(&column.name) || has_same_members()) {
        Gaps::AsAbove
    } else if column.kind == Kind::Date && !names_a_day_of_entry(&column.name) {
        // A date such as that of shipping is empty until the event.
        Gaps::Missing
    } else {
        Gaps::InDoubt
    }
}

/// Whether each group with gaps ends in its total. One total with no name may be that of the table or of an outer group.
fn are_closed_by_totals(outline: &Outline, groups: &[&[&Entry]], at: usize) -> bool {
    let column = outline.columns[at].position;
    let totals_after = |group: &[&Entry]| {
        let next = outline.entries.partition_point(|entry| entry.line <= group[group.len() - 1].line);
        outline.entries[next..].iter().take_while(|row| matches!(row.finding, Some(Finding::Total | Finding::Parent)))
    };
    let has_named_total = |group: &&[&Entry]| {
        let label = group[0].cell(column).map(Cell::to_string).unwrap_or_default();
        totals_after(group).any(|total| subject_of_total(total.text(column)) == label)
    };
    let long: Vec<&[&Entry]> = groups.iter().copied().filter(|group| group.len() > 1).collect();
    long.iter().all(|group| totals_after(group).next().is_some())
        && ((at == 0 && long.len() > 1) || long.iter().any(has_named_total))
}

/// Whether the groups go through one list in `column`, such as the quarters of each year, and begin alike.
fn have_same_members(groups: &[&[&Entry]], column: usize) -> bool {
    let mut all = HashSet::new();
    let mut longest = 0;
    for group in groups {
        let members: Vec<String> = group.iter().filter_map(|row| row.cell(column)).map(Cell::to_string).collect();
        let has_repeats = members.iter().collect::<HashSet<_>>().len() < members.len();
        if has_repeats || group[0].cell(column) != groups[0][0].cell(column) {
            return false;
        }
        longest = longest.max(members.len());
        all.extend(members);
    }
    longest > 1 && all.len() == longest
}

fn numbers_the_rows(rows: &[&Entry], column: usize) -> bool {
    rows.iter().zip(1_u32..).all(|(row, place)| row.cell(column).map(Cell::to_string) == Some(place.to_string()))
}

/// Labels that repeat in each row of their group are an outer group too.
fn changes_seldom(rows: &[&Entry], column: usize) -> bool {
    rows.windows(2).filter(|two| two[0].cell(column) != two[1].cell(column)).count() * 3 < rows.len()
}

/// A group's label stands before the details of its rows. An amount is never carried down.
fn could_name_groups(outline: &Outline, at: usize, rows: &[&Entry]) -> bool {
    let column = &outline.columns[at];
    let is_label = |column: &Column| match column.kind {
        Kind::Integer => names_an_identifier(&column.name),
        _ => outline.labels.contains(&column.position),
    };
    let is_full =
        |column: &Column| rows.iter().filter(|row| row.cell(column.position).is_none()).count() * 10 <= rows.len();
    let mut later = outline.columns[at + 1..].iter().take(10);
    let mut has_details =
        || if at == 0 { later.any(is_full) } else { later.any(|later| is_label(later) && is_full(later)) };
    let has_other_cells = || rows.iter().all(|row| row.cell(column.position).is_none() || filled(&row.cells) > 1);
    is_label(column) && !names_an_optional_field(&column.name) && has_details() && has_other_cells()
}

/// In a column that begins with one, the sign means something else, such as inches.
fn ditto_marks(rows: &[&Entry], column: usize) -> Tally {
    let mut marks = Tally::default();
    if rows.first().is_some_and(|first| !is_ditto(first.text(column))) {
        for row in rows.iter().filter(|row| is_ditto(row.text(column))) {
            marks.add(row.line, || row.text(column).into());
        }
    }
    marks
}
