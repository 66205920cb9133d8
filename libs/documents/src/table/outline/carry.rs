//! Labels that are written once for their group, with gaps or ditto marks below them.

use std::collections::HashSet;

use super::{Changes, Entry, Outline};
use crate::cell::Cell;
use crate::table::column::{Column, Kind, names_a_group, names_an_identifier, names_an_optional_field};
use crate::table::extent::Carried;
use crate::table::finding::Finding;
use crate::table::reading::Reading;
use crate::table::row::filled;
use crate::table::tally::{Tally, joined};
use crate::table::words::is_ditto;

#[derive(PartialEq)]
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

    /// `leads` says that only columns of the same sort stand before this one.
    fn judge(&self, leads: bool, name: &str) -> Gaps {
        let gaps = self.gaps.count as usize;
        // Among few groups, one or two of a single row weigh much.
        let are_few_and_long = self.labels <= 10 && self.groups * 2 >= self.labels && gaps >= self.labels;
        let is_regular = self.labels > 1 && !self.recurs && (self.groups * 3 >= self.labels * 2 || are_few_and_long);
        if self.begins_with_gap || self.repeats * 4 > self.labels || gaps * 10 < gaps + self.labels {
            Gaps::Missing
        } else if is_regular && (leads || names_a_group(name)) {
            Gaps::AsAbove
        } else if leads || is_regular {
            Gaps::InDoubt
        } else {
            Gaps::Missing
        }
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
    let mut leads = true;
    for (at, column) in outline.columns.iter().enumerate() {
        let position = column.position;
        let has_gaps = rows.iter().any(|row| row.cell(position).is_none());
        let mut gaps = Gaps::Missing;
        if has_gaps && could_name_groups(outline, at, &rows) {
            let pattern = Pattern::of(&rows, position, outer.filter(|_| leads));
            gaps = pattern.judge(leads, &column.name);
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
        // Labels that repeat in each row of their group are an outer group too.
        let changes_seldom =
            rows.windows(2).filter(|two| two[0].cell(position) != two[1].cell(position)).count() * 3 < rows.len();
        leads &= fills_gaps || (!has_gaps && changes_seldom && outline.labels.contains(&position));
        outer = Some((position, fills_gaps));
    }
    carried
}

/// A group's label stands before what tells its rows apart, or has a name such as "region". An amount is never carried down.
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
    let is_named_so = column.kind == Kind::Text && names_a_group(&column.name);
    (is_named_so || (is_label(column) && !names_an_optional_field(&column.name) && has_details())) && has_other_cells()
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
