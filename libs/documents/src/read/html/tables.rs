//! The tables of a page that hold data, for SQL.

use super::element::Role;
use super::look::flag;
use super::tree::{Id, ROOT};
use super::writer::Target;
use super::{Page, grid};
use crate::Error;
use crate::cell::Visit;
use crate::sheet::merges::Merges;

pub struct Table {
    pub(super) id: Id,
    /// Its caption, or else the last heading since the table before. It may be empty.
    pub title: String,
    /// The other headings that it stands under, and the text below them. It may be empty.
    pub text_above: String,
}

impl Page {
    /// At most `most` tables. Those that hold other tables come last, and those that do little else are left out.
    pub fn tables(&self, most: usize) -> Result<Vec<Table>, Error> {
        let tree = &self.tree;
        let shown = tree.descendants(ROOT).filter(|id| !tree.has(*id, flag::HIDDEN | flag::INVISIBLE));
        let mut ids: Vec<Id> = shown.filter(|id| tree.role(*id) == Some(Role::Table) && self.holds_data(*id)).collect();
        // A lone row is a menu or a box, unless the page has nothing else.
        let has_rows = |id: &Id| grid::rows(tree, *id).nth(1).is_some();
        if ids.iter().any(has_rows) {
            ids.retain(has_rows);
        }
        ids.sort_by_key(|id| tree.has(*id, flag::HOLDS_ROWS));
        let table = |id| Table { id, title: String::new(), text_above: String::new() };
        let mut tables: Vec<Table> = ids.into_iter().take(most).map(table).collect();
        self.describe(&mut tables)?;
        Ok(tables)
    }

    fn holds_data(&self, table: Id) -> bool {
        let tree = &self.tree;
        let count = |counts: &dyn Fn(Id) -> bool| grid::rows(tree, table).filter(|row| counts(*row)).count();
        match count(&|row| tree.has(row, flag::HOLDS_ROWS)) {
            0 => grid::rows(tree, table).next().is_some(),
            wrappers => count(&|row| grid::is_plain(tree, row) && grid::has_columns(tree, row)) > wrappers,
        }
    }

    /// What to say if the source breaks off.
    pub fn note_on_end(&self, table: &Table) -> Option<&'static str> {
        if self.cut_tables.contains(&table.id) {
            Some("The file breaks off within this table: its last value may be cut, and rows may be missing.")
        } else {
            (!self.cut_tables.is_empty()).then_some("The file breaks off after this table.")
        }
    }

    /// How many rows with text the table hides.
    pub fn hidden_rows(&self, table: &Table) -> usize {
        let tree = &self.tree;
        let has_text =
            |row: Id| tree.descendants(row).any(|id| tree.role(id).is_none() && !tree.text(id).trim().is_empty());
        let rows = tree.children(table.id).flat_map(|group| tree.children(group));
        rows.filter(|row| tree.role(*row) == Some(Role::Row) && tree.has(*row, flag::HIDDEN) && has_text(*row)).count()
    }

    pub fn rows(&self, table: &Table, visit: Visit) -> Result<Merges, Error> {
        grid::visit(self, grid::rows(&self.tree, table.id), Target::Value, visit)
    }
}
