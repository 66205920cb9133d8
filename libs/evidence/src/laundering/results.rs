//! What does not count in a result that is a table, and the results that later queries can read.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::{Map, Value as Json};

use super::relation::{Column, Heading, Name, Origin, Relation, merged, table_name};
use super::{identities, identity};
use crate::ledger::{Entry, Key};
use crate::read::{Unit, cell_ranges};

/// The arguments that say how many records to give.
const PAGING: [&str; 7] = ["limit", "offset", "page", "page_size", "per_page", "max_results", "top_k"];

/// The tables that a query can name.
#[derive(Default)]
pub struct Tables {
    /// What a query may call the files that were written with invented figures.
    pub planted: HashSet<u64>,
    /// The results that are read as `results.NAME`.
    pub kept: HashMap<u64, Taint>,
    /// The tables of files and databases that queries have read so far.
    pub stored: HashSet<u64>,
}

/// How far the columns of one result rest on what a model invented.
#[derive(Clone, Default)]
pub struct Taint {
    pub relation: Relation,
    /// The query's invented numbers as they are written, in the order of the bits of [`Origin::literals`].
    pub literals: Vec<String>,
    /// The invented figures that may come back unchanged, in the columns that have echoes.
    pub echoes: HashSet<u64>,
    /// The years that the query selects as labels. They have a source, but must not become a source for an amount.
    pub years: HashSet<u64>,
    pub stored_tables: Vec<u64>,
}

impl Tables {
    pub fn keep(&mut self, name: &str, taint: &Taint) {
        let mut kept = taint.clone();
        // The next query numbers its own literals.
        kept.relation.rows.literals = 0;
        for column in &mut kept.relation.columns {
            column.origin.literals = 0;
        }
        self.kept.insert(table_name(name), kept);
    }
}

impl Taint {
    /// A result of which nothing counts.
    pub fn void() -> Self {
        Self { relation: Relation::uniform(Origin::VOID), ..Self::default() }
    }

    /// The result of a tool that gives a JSON list of records. `invented` are the figures of its `arguments` that have
    /// no source, and `refused` the invented figures that its text says back.
    pub fn of_records(
        result: &str,
        arguments: &Json,
        invented: &HashSet<u64>,
        refused: impl Iterator<Item = Key>,
    ) -> Self {
        let mut echoes = invented.clone();
        let mut amounts = HashSet::new();
        for key in refused {
            echoes.insert(identity(key));
            if matches!(key, Key::Number(_, unit) if unit != Unit::Ordinal) {
                amounts.insert(identity(key));
            }
        }
        // A record that happens to hold the page size does not spoil the sum of its column.
        for size in PAGING.iter().filter_map(|name| arguments[name].as_f64()) {
            amounts.remove(&identity(Key::Number(size, Unit::Plain)));
        }
        let any_column = Origin { has_echoes: true, ..Origin::DATA };
        let echoing_column = Origin { has_echoed_numbers: true, ..any_column };
        let mut relation = Relation::uniform(any_column);
        if !amounts.is_empty() {
            match echoing_fields(result, &amounts) {
                Some(fields) => relation.columns.extend(
                    fields
                        .iter()
                        .map(|name| Column { heading: Heading::Named(Name::new(name)), origin: echoing_column }),
                ),
                None => relation = Relation::uniform(echoing_column),
            }
            // The places of the named fields among the columns are not known.
            relation.columns.extend(Relation::uniform(any_column).columns);
        }
        Self { relation, echoes, ..Self::default() }
    }

    /// A table that models have filled in, with the figures of each column that they had no source for.
    pub fn of_filled_in(table: &str, unsourced: &[Vec<String>]) -> Self {
        let column = |(name, figures): (&String, &Vec<String>)| {
            let has_echoes = !figures.is_empty();
            let origin = Origin { has_echoes, has_echoed_numbers: has_echoes, ..Origin::DATA };
            Column { heading: Heading::Named(Name::new(name)), origin }
        };
        let columns = headings(table).iter().zip(unsourced).map(column).collect();
        let echoes = unsourced.iter().flatten().flat_map(|figure| identities(figure)).collect();
        Self { relation: Relation { columns, rows: Origin::DATA }, echoes, ..Self::default() }
    }

    /// Adds invented figures that may come back in any column, since a model stored them.
    pub fn add_echoes(&mut self, figures: &HashSet<u64>) {
        self.echoes.extend(figures);
        for column in &mut self.relation.columns {
            column.origin.has_echoes |= !figures.is_empty();
        }
    }

    /// What the column with this index rests on.
    pub fn origin(&self, column: usize) -> Origin {
        let columns = &self.relation.columns;
        let is_placed = columns.first().is_some_and(|first| first.heading != Heading::Wildcard);
        match columns.get(column) {
            Some(column) if is_placed => column.origin,
            _ => merged(columns).unwrap_or_default(),
        }
    }

    /// The scale that each column has from the columns that the query read.
    pub fn scales(&self) -> Vec<Option<f64>> {
        let placed = self.relation.columns.iter().take_while(|column| column.heading != Heading::Wildcard);
        placed.map(|column| column.origin.scale.factor()).collect()
    }

    /// Whether each entry of a query's result counts.
    pub fn verdicts(&self, result: &str, entries: &[Entry]) -> Vec<bool> {
        let header = result.lines().next().unwrap_or_default();
        // Unnamed columns are headed by their expressions.
        let void_header = if header.contains(['(', '*', '/', '+']) { header.len() } else { 0 };
        let any_column = merged(&self.relation.columns).unwrap_or_default();
        let is_all_void = self.relation.columns.iter().all(|column| column.origin.is_void);
        let last_bar = result.rfind('|').unwrap_or(result.len());
        let literals = identities(&self.literals.join(" and "));
        let cells = cells(result);
        let counts = |entry: &Entry| {
            let start = entry.range.start;
            let cell = cells.get(cells.partition_point(|(range, _)| range.end <= start));
            let origin = match cell.filter(|(range, _)| range.start <= start) {
                Some(&(_, column)) => self.origin(column),
                // A note may name the invented literals, as a warning.
                None if literals.contains(&identity(entry.key)) => return false,
                // The notes after the table belong to no column.
                None if start > last_bar => Origin { is_void: is_all_void, ..any_column },
                None => any_column,
            };
            let figure = identity(entry.key);
            let is_echo = (origin.has_echoes && self.echoes.contains(&figure))
                || (origin.has_echoed_numbers && self.years.contains(&figure));
            start >= void_header && !origin.is_void && !is_echo
        };
        entries.iter().map(counts).collect()
    }
}

/// The fields in which some record has one of the `amounts`, or nothing if the result is no list of records.
fn echoing_fields(result: &str, amounts: &HashSet<u64>) -> Option<HashSet<String>> {
    // A note may follow the list.
    let records: Vec<Map<String, Json>> = serde_json::Deserializer::from_str(result).into_iter().next()?.ok()?;
    let echoing =
        records.into_iter().flatten().filter(|(_, value)| !identities(&value.to_string()).is_disjoint(amounts));
    Some(echoing.map(|(name, _)| name).collect())
}

/// The headings of a Markdown table, or none if the text begins otherwise.
pub fn headings(table: &str) -> Vec<String> {
    let header = table.lines().next().unwrap_or_default().trim_end();
    cells(header).into_iter().map(|(cell, _)| header[cell].trim().replace("\\|", "|")).collect()
}

/// Each cell of a Markdown table, and the index of its column.
fn cells(table: &str) -> Vec<(Range<usize>, usize)> {
    let mut cells = Vec::new();
    let mut line_start = 0;
    for line in table.split_inclusive('\n') {
        if let Some(row) = line.trim_end().strip_prefix('|') {
            let start = line_start + 1;
            // Nothing follows the closing bar.
            let ranges = cell_ranges(row, '|').filter(|cell| cell.start < row.len());
            cells.extend(ranges.map(|cell| start + cell.start..start + cell.end).zip(0..));
        }
        line_start += line.len();
    }
    cells
}
