//! Gathers the cells that a figure may be about: those of the rows that are named, or else the totals.

use super::source::Tables;
use super::source::fact::Fact;
use super::source::label::LabelId;
use super::subject::{Certainty, NamedRows, Subject};

/// A figure is held against no more tables than this. The latest go first.
pub const MAX_TABLES: usize = 12;
/// A label that more rows of a table carry does not select them.
const MAX_ROWS_SCANNED: usize = 400;
/// Of more rows than this, those near the named period are taken.
const MAX_ROWS: usize = 24;
/// No more cells are gathered for the named rows, nor for their sums, nor for the totals.
const MAX_CELLS: usize = 384;
/// No more cells of totals, and no more sums, are taken from one table.
const MAX_TOTALS: usize = 96;
/// No more labels of one family select rows.
const MAX_LABELS: usize = 8;

#[derive(Default)]
pub struct Scope<'t> {
    /// The cells of the named rows, in all their periods.
    pub named: Vec<Fact<'t>>,
    /// The cells of rows that are totals or have only a period for a label, and the sums of columns.
    pub totals: Vec<Fact<'t>>,
    /// The sums of the columns over the rows that one name or one list of names selects, period by period and in all.
    pub sums: Vec<Fact<'t>>,
    /// What else the named rows are called.
    pub other_names: Vec<LabelId>,
    /// Some of the named rows were left out.
    pub is_cut: bool,
}

impl<'t> Scope<'t> {
    pub fn new(subject: &Subject, tables: &'t Tables<'t>) -> Self {
        let mut scope = Self::default();
        let labels = subject.rows.iter().flat_map(|rows| rows.labels.iter().take(MAX_LABELS));
        let named_tables = tables_with(labels.copied(), tables);
        let mut rows = Vec::new();
        for &table in &named_tables {
            let own = named_rows(subject, table, tables);
            scope.is_cut |= own.is_empty() || own.len() > MAX_ROWS;
            rows.extend(near_period(own, subject, table, tables).into_iter().map(|row| (table, row)));
        }
        scope.other_names = other_names(&rows, subject, tables);
        scope.named = facts_in(rows, tables);
        let is_in_other_table = |fact: &Fact| !named_tables.contains(&fact.table_at);
        let of_other_names = facts_of(&scope.other_names, subject, tables);
        scope.named.extend(of_other_names.into_iter().filter(is_in_other_table));
        scope.is_cut |=
            scope.named.len() >= MAX_CELLS || subject.rows.iter().any(|rows| rows.labels.len() > MAX_LABELS);
        let mut cells_added = 0;
        for named in subject.rows.iter().filter(|named| named.labels.len() <= MAX_LABELS) {
            for &table in &named_tables {
                let rows = rows_with(&named.labels, table, tables);
                let cells = rows.len() * tables.all[table].value_columns().count();
                if rows.len() > 1 && cells_added + cells <= MAX_CELLS {
                    cells_added += cells;
                    scope.sums.extend(tables.sums_of(table, &rows));
                    if subject.is_of_quarter() {
                        scope.sums.extend(tables.quarter_sums_of(table, &rows));
                    }
                }
            }
        }
        if !subject.is_sure_of_row() {
            scope.named.extend(facts_of(&subject.nearby_rows, subject, tables));
        }
        if !subject.is_sure_of_row() || subject.cues.may_be_total {
            scope.totals = all_totals(subject, tables);
        }
        scope
    }

    /// The cells of the named rows, and the totals.
    pub fn all(&self) -> impl Iterator<Item = &Fact<'t>> {
        self.named.iter().chain(&self.totals)
    }
}

/// What else a named row is called in its table: the shop of a manager, or the id of a shop.
fn other_names(rows: &[(usize, usize)], subject: &Subject, tables: &Tables) -> Vec<LabelId> {
    let mut names = Vec::new();
    for &(table, row) in rows {
        let labels = tables.all[table].rows[row].labels.iter().map(|&(_, id)| id);
        let own: Vec<_> = labels.filter(|&id| tables.labels.places_in(id, table).len() == 1).collect();
        let is_named = |id: &LabelId| subject.labels().any(|named| named == *id);
        if own.iter().any(is_named) {
            // Elsewhere the name may be that of a group, whose rows have names of their own.
            let is_same_thing = |&(table, row): &(usize, usize)| {
                tables.all[table].rows[row].labels.iter().all(|(_, id)| own.contains(id))
            };
            let is_alias =
                |id: &&LabelId| !is_named(id) && tables.labels.places(**id).iter().take(MAX_ROWS).all(is_same_thing);
            names.extend(own.iter().filter(is_alias));
        }
    }
    names
}

/// The cells of the rows with these labels, whatever is said of them.
pub fn facts_of<'t>(labels: &[LabelId], subject: &Subject, tables: &'t Tables<'t>) -> Vec<Fact<'t>> {
    let labels = &labels[..labels.len().min(MAX_LABELS)];
    let rows_of = |table: usize| {
        let rows = near_period(rows_with(labels, table, tables), subject, table, tables);
        rows.into_iter().map(move |row| (table, row))
    };
    facts_in(tables_with(labels.iter().copied(), tables).into_iter().flat_map(rows_of), tables)
}

/// The cells of these rows, each given with its table.
fn facts_in<'t>(rows: impl IntoIterator<Item = (usize, usize)>, tables: &'t Tables<'t>) -> Vec<Fact<'t>> {
    rows.into_iter().flat_map(|(table, row)| tables.facts_of_row(table, row)).take(MAX_CELLS).collect()
}

pub fn all_totals<'t>(subject: &Subject, tables: &'t Tables<'t>) -> Vec<Fact<'t>> {
    (0..tables.all.len())
        .rev()
        .take(MAX_TABLES)
        .flat_map(|table| totals(subject, table, tables))
        .take(MAX_CELLS)
        .collect()
}

/// A table's rows of totals, its rows that have no label but a period, and the sums of its columns.
fn totals<'t>(subject: &Subject, table: usize, tables: &'t Tables<'t>) -> Vec<Fact<'t>> {
    let rows = &tables.all[table].rows;
    let scanned = rows.len().saturating_sub(MAX_ROWS_SCANNED)..rows.len();
    let whole = scanned.filter(|&row| rows[row].is_total || rows[row].labels.is_empty()).collect();
    let cells = near_period(whole, subject, table, tables).into_iter().flat_map(|row| tables.facts_of_row(table, row));
    let quarters = subject.is_of_quarter().then(|| tables.quarter_sums(table)).into_iter().flatten();
    cells.take(MAX_TOTALS).chain(quarters.take(MAX_TOTALS)).chain(tables.sums(table).take(MAX_TOTALS)).collect()
}

fn tables_with(labels: impl Iterator<Item = LabelId>, tables: &Tables) -> Vec<usize> {
    let mut found = Vec::new();
    for label in labels {
        let mut places = tables.labels.places(label);
        for _ in 0..MAX_TABLES {
            let Some(&(table, _)) = places.last() else { break };
            found.push(table);
            places = &places[..places.partition_point(|place| place.0 < table)];
        }
    }
    found.sort_unstable_by(|one, other| other.cmp(one));
    found.dedup();
    found.truncate(MAX_TABLES);
    found
}

fn rows_with(labels: &[LabelId], table: usize, tables: &Tables) -> Vec<usize> {
    let places = labels.iter().take(MAX_LABELS).map(|&label| tables.labels.places_in(label, table));
    let mut rows: Vec<_> =
        places.filter(|places| places.len() <= MAX_ROWS_SCANNED).flatten().map(|place| place.1).collect();
    rows.sort_unstable();
    rows.dedup();
    rows
}

/// The rows that the most telling name selects, narrowed by each other name that some of them have.
fn named_rows(subject: &Subject, table: usize, tables: &Tables) -> Vec<usize> {
    let select = |named: &NamedRows| (named.certainty, rows_with(&named.labels, table, tables));
    let selections = subject.rows.iter().map(select).filter(|(_, rows)| !rows.is_empty());
    let best = selections.min_by_key(|(certainty, rows)| (*certainty == Certainty::Possible, rows.len()));
    let mut rows = best.map(|(_, rows)| rows).unwrap_or_default();
    for named in subject.rows.iter().filter(|named| named.certainty > Certainty::Possible) {
        let has_label =
            |row: &usize| tables.all[table].rows[*row].labels.iter().any(|(_, id)| named.labels.contains(id));
        if rows.iter().any(has_label) {
            rows.retain(has_label);
        }
    }
    rows
}

/// Of too many rows, those around the named period, or else the last.
fn near_period(mut rows: Vec<usize>, subject: &Subject, table: usize, tables: &Tables) -> Vec<usize> {
    let is_named = |row: &usize| {
        let period = tables.all[table].rows[*row].period;
        subject.period.as_ref().is_some_and(|named| named.period.agrees_with(period) == Some(true))
    };
    if rows.len() > MAX_ROWS {
        let end = rows.iter().rposition(is_named).map_or(rows.len(), |last| last + 2).clamp(MAX_ROWS, rows.len());
        rows.truncate(end);
        rows.drain(..end - MAX_ROWS);
    }
    rows
}
