//! Passing the labels of headings and totals on to their rows, since they are left out themselves.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Changes, Entry, Outline, labels_of};
use crate::cell::{Cell, MAX_COLUMNS};
use crate::table::extent::Group;
use crate::table::finding::Finding;
use crate::table::words::subject_of_total;

/// The most further columns for groups within groups.
pub const MAX_DEPTH: usize = 8;

/// A label goes into its own column where its rows leave that empty, and otherwise into a further one from `width` on.
pub fn label(outline: &Outline, width: usize, changes: &mut Changes) -> Vec<Group> {
    let data: Vec<&Entry> = outline.data().map(|at| &outline.entries[at]).collect();
    let place = |entry: usize| {
        outline.entries.get(entry).map_or(data.len(), |entry| data.partition_point(|row| row.line < entry.line))
    };
    let mut parents: Vec<_> = outline
        .parents
        .iter()
        .map(|parent| (place(parent.parts.start)..place(parent.parts.end), parent.entry))
        .collect();
    // The same label on each total, such as "Total sales", tells no groups apart.
    let is_total = |at: usize| !outline.entries[at].is_heading();
    let totals = || outline.parents.iter().filter(|parent| is_total(parent.entry));
    let labels: BTreeSet<String> =
        totals().map(|total| labels_of(&outline.entries[total.entry], &outline.labels)).collect();
    let are_alike = labels.len() == 1 && totals().count() > 1;
    parents.retain(|(rows, at)| !(rows.is_empty() || (are_alike && is_total(*at))));
    parents.sort_by_key(|(rows, entry)| (rows.start, Reverse(rows.end), *entry));

    let mut groups = Vec::new();
    let mut filled_columns = BTreeSet::new();
    // The end and the name of each group in a further column that is still open.
    let mut open: Vec<(usize, String)> = Vec::new();
    let mut depth = 0;
    for (rows, at) in parents {
        let entry = &outline.entries[at];
        let members = &data[rows.clone()];
        let lines = members[0].line..=members[members.len() - 1].line;
        open.retain(|(end, _)| *end > rows.start);
        let is_heading = entry.is_heading();
        let own = entry.cells.iter().position(|cell| !cell.is_empty()).filter(|_| is_heading);
        let own = own.or(outline.label_column(at));
        for column in outline.labels.iter().copied().filter(|column| Some(*column) < own).chain(own) {
            let Some(label) = entry.cell(column).and_then(|cell| subject(cell, is_heading)) else { continue };
            let name = label.to_string().to_lowercase();
            if rows.len() == data.len() && !is_heading && Some(column) == own {
                continue;
            }
            if members.iter().all(|row| row.cell(column).is_none()) {
                filled_columns.insert(column);
                groups.push(Group { lines: lines.clone(), column, label });
            } else if Some(column) == own
                && open.len() < MAX_DEPTH.min(MAX_COLUMNS.saturating_sub(width))
                && !open.iter().any(|(end, outer)| *outer == name && *end == rows.end)
                && !have_label(outline, members, &name, entry.finding == Some(Finding::Total))
            {
                groups.push(Group { lines: lines.clone(), column: width + open.len(), label });
                open.push((rows.end, name));
                depth = depth.max(open.len());
            }
        }
    }
    for column in filled_columns {
        changes.column_notes.push((column, "is filled in from the heading or total of each group of rows.".into()));
    }
    changes.added = (0..depth).map(|level| (width + level, format!("group_{}", level + 1))).collect();
    groups
}

/// What a heading or a total is about: "North" for "North:" and for "North Total", and nothing for "Total".
fn subject(cell: &Cell, is_heading: bool) -> Option<Cell<'static>> {
    let Cell::Text(text) = cell else { return Some(cell.to_static()) };
    let subject = if is_heading { text.trim_end_matches([':', '：']) } else { subject_of_total(text) };
    Some(Cell::tidy(subject).to_static()).filter(|subject| !subject.is_empty())
}

/// Whether the rows already say so in some column. A total may add words, as in "Total for the North region".
fn have_label(outline: &Outline, members: &[&Entry], name: &str, may_add_words: bool) -> bool {
    let is_in = |column: &usize| {
        let Some(first) = members[0].cell(*column) else { return false };
        let label = first.to_string().to_lowercase();
        let is_only_label = outline.labels == [*column] && members.len() == 1;
        (label == name || (may_add_words && label.len() > 2 && name.contains(&label)))
            && !is_only_label
            && members.iter().all(|row| row.cell(*column).is_none_or(|cell| cell == first))
    };
    let positions = outline.columns.iter().map(|column| column.position);
    positions.filter(|column| !outline.figures.positions.contains(column)).any(|column| is_in(&column))
}
