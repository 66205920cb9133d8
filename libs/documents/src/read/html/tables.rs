//! The tables of a page that hold data, for SQL.

use super::element::{Role, flag};
use super::render::render;
use super::tree::{Id, ROOT};
use super::writer::Target;
use super::{Page, grid};
use crate::Error;
use crate::cell::Visit;
use crate::sheet::merges::Merges;

#[derive(Clone, Copy)]
pub struct Table {
    id: Id,
    /// Its caption, or else the last heading since the table before.
    title: Option<Id>,
}

impl Page {
    /// Those that hold other tables come last, and those that do little else are left out.
    pub fn tables(&self) -> Vec<Table> {
        let tree = &self.tree;
        let mut tables = Vec::new();
        let mut heading = None;
        for id in tree.descendants(ROOT).filter(|id| !tree.has(*id, flag::HIDDEN | flag::INVISIBLE)) {
            match tree.role(id) {
                Some(Role::Heading(_)) => heading = Some(id),
                Some(Role::Table) if self.holds_data(id) => {
                    tables.push(Table { id, title: tree.shown(id, Role::Caption).next().or(heading.take()) });
                }
                _ => {}
            }
        }
        // A lone row is a menu or a box, unless the page has nothing else.
        let has_rows = |table: &Table| grid::rows(tree, table.id).nth(1).is_some();
        if tables.iter().any(has_rows) {
            tables.retain(has_rows);
        }
        tables.sort_by_key(|table| tree.has(table.id, flag::HOLDS_ROWS));
        tables
    }

    fn holds_data(&self, table: Id) -> bool {
        let tree = &self.tree;
        let count = |counts: &dyn Fn(Id) -> bool| grid::rows(tree, table).filter(|row| counts(*row)).count();
        match count(&|row| tree.has(row, flag::HOLDS_ROWS)) {
            0 => grid::rows(tree, table).next().is_some(),
            wrappers => count(&|row| grid::is_plain(tree, row) && grid::has_columns(tree, row)) > wrappers,
        }
    }

    pub fn title(&self, table: Table) -> Result<String, Error> {
        let Some(title) = table.title else { return Ok(String::new()) };
        Ok(render(self, title, Target::Value)?.finish().replace('\n', " "))
    }

    /// How many rows with text the table hides.
    pub fn hidden_rows(&self, table: Table) -> usize {
        let tree = &self.tree;
        let has_text =
            |row: Id| tree.descendants(row).any(|id| tree.role(id).is_none() && !tree.text(id).trim().is_empty());
        let rows = tree.children(table.id).flat_map(|group| tree.children(group));
        rows.filter(|row| tree.role(*row) == Some(Role::Row) && tree.has(*row, flag::HIDDEN) && has_text(*row)).count()
    }

    pub fn rows(&self, table: Table, visit: Visit) -> Result<Merges, Error> {
        grid::visit(self, grid::rows(&self.tree, table.id), Target::Value, visit)
    }
}
