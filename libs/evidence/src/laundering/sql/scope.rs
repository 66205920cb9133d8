//! The tables of a `FROM`, in which the names of a `SELECT` are looked up.

use crate::laundering::relation::{Column, Name, Origin, Relation, merged, named, nameless};

#[derive(Default)]
pub struct Scope<'s> {
    /// Each table with its alias, or else its own name.
    tables: Vec<(Option<Name>, Relation)>,
    /// The scope of the query around a subquery.
    outer: Option<&'s Scope<'s>>,
    /// What the number of joined rows rests on.
    pub rows: Origin,
    /// How many columns a look-up may pass over, here and in the outer scopes.
    pub width: usize,
    /// `USING` and `NATURAL` make one column of two, so the places of the columns in a `*` are not known.
    pub merges_columns: bool,
}

impl<'s> Scope<'s> {
    pub fn within(outer: &'s Scope<'s>) -> Self {
        Self { outer: Some(outer), width: outer.width, ..Self::default() }
    }

    pub fn add(&mut self, alias: Option<Name>, relation: Relation) {
        self.rows = self.rows.merge(relation.rows);
        self.width += relation.columns.len() + 1;
        self.tables.push((alias, relation));
    }

    /// The columns of the table with this alias, or of all tables.
    fn columns(&self, table: Option<Name>) -> impl Iterator<Item = &Column> + Clone {
        let chosen = self.tables.iter().filter(move |(alias, _)| table.is_none() || *alias == table);
        chosen.flat_map(|(_, relation)| &relation.columns)
    }

    /// The columns of `*` or `table.*`.
    pub fn star(&self, table: Option<Name>) -> Vec<Column> {
        let mut columns: Vec<_> = self.columns(table).copied().collect();
        if columns.is_empty() {
            return Relation::uniform(self.everything()).columns;
        }
        if self.merges_columns && table.is_none() {
            columns.insert(0, Column::GAP);
            columns.push(Column::GAP);
        }
        columns
    }

    /// What `column` or `table.column` rests on. If the name could mean several columns, all of them count.
    pub fn resolve(&self, table: Option<Name>, column: Name) -> Option<Origin> {
        if let Some(origin) = named(self.columns(table), column) {
            return Some(origin);
        }
        let here = nameless(self.columns(table));
        if table.is_some() && here.is_some() {
            return here;
        }
        // PostgreSQL takes a table's name for its whole row.
        let whole_row = merged(self.columns(Some(column))).filter(|_| table.is_none());
        let outside = self.outer.and_then(|outer| outer.resolve(table, column));
        [here, whole_row, outside].into_iter().flatten().reduce(Origin::merge)
    }

    /// What any column rests on.
    pub fn everything(&self) -> Origin {
        merged(self.columns(None)).unwrap_or_default()
    }
}
