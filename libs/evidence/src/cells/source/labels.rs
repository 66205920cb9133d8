//! The labels of the rows of all tables, each once, and the rows that carry them.

use std::collections::HashMap;

use super::label::{Label, LabelId};
use super::table::Table;

const COMMON: [&str; 10] =
    ["total", "grand total", "all", "other", "others", "unknown", "合计", "总计", "小计", "其他"];

/// Labels that could stand in each other's place, such as the shops. Two columns that share a label are of one family.
pub type Family = usize;

#[derive(Default)]
pub struct Labels {
    pub all: Vec<Label>,
    by_text: HashMap<String, LabelId>,
    /// The common labels of the table that is being read.
    common: Vec<String>,
    /// For each label, the tables and rows that have it, in order.
    places: Vec<Vec<(usize, usize)>>,
    families: Vec<Family>,
}

impl Labels {
    pub fn intern(&mut self, text: &str, read: fn(&str) -> Label) -> LabelId {
        if let Some(&id) = self.by_text.get(text) {
            return id;
        }
        if COMMON.iter().any(|common| common.eq_ignore_ascii_case(text)) {
            self.common.push(text.into());
        }
        self.by_text.insert(text.into(), self.all.len());
        self.all.push(read(text));
        self.all.len() - 1
    }

    /// A table of shops and a table of products may both have a `Total`, which does not make them one family.
    pub fn begin_table(&mut self) {
        for text in self.common.drain(..) {
            self.by_text.remove(&text);
        }
    }

    /// Notes where each label stands, once all tables are read.
    pub fn place(&mut self, tables: &[Table]) {
        self.places = vec![Vec::new(); self.all.len()];
        self.families = (0..self.all.len()).collect();
        for (table_at, table) in tables.iter().enumerate() {
            let mut first_of_column = vec![None; table.columns.len()];
            for (row_at, row) in table.rows.iter().enumerate() {
                for &(column, id) in &row.labels {
                    self.places[id].push((table_at, row_at));
                    let first = *first_of_column[column].get_or_insert(id);
                    self.join(first, id);
                }
            }
        }
        for id in 0..self.all.len() {
            self.families[id] = self.root(id);
        }
    }

    pub fn family(&self, id: LabelId) -> Family {
        self.families[id]
    }

    pub fn places(&self, id: LabelId) -> &[(usize, usize)] {
        &self.places[id]
    }

    /// The places of a label in one table.
    pub fn places_in(&self, id: LabelId, table: usize) -> &[(usize, usize)] {
        let places = self.places(id);
        &places[places.partition_point(|place| place.0 < table)..places.partition_point(|place| place.0 <= table)]
    }

    fn join(&mut self, one: LabelId, other: LabelId) {
        let one = self.root(one);
        let other = self.root(other);
        self.families[one.max(other)] = one.min(other);
    }

    /// Union-find, with path halving.
    fn root(&mut self, mut id: LabelId) -> Family {
        while self.families[id] != id {
            self.families[id] = self.families[self.families[id]];
            id = self.families[id];
        }
        id
    }
}
