//! The tables of all sources.

pub mod column;
pub mod fact;
pub mod grid;
pub mod label;
pub mod labels;
mod marks;
mod records;
mod shown;
mod sums;
mod tabbed;
pub mod table;
pub mod totals;

use std::collections::HashSet;
use std::rc::Rc;

use column::Content;
use fact::Fact;
use label::LabelId;
use labels::Labels;
use table::Table;

use crate::cells::language::tokens;
use crate::cells::language::vocabulary::PLAN;
use crate::ledger::{Entry, Ledger};
use crate::table::FULL_VALUES;
use crate::{Cell, notes};

/// How a tool says that its result is only a part.
const CUT_NOTES: [&str; 3] = ["[Cut", "[Only the first ", "[There are "];

pub struct Tables<'l> {
    pub ledger: &'l Ledger<'l>,
    /// In the order of the sources and their text.
    pub all: Vec<Table>,
    pub labels: Labels,
}

impl<'l> Tables<'l> {
    pub fn new(ledger: &'l Ledger<'l>) -> Self {
        let mut all = Vec::new();
        let mut labels = Labels::default();
        for (at, page) in ledger.pages.iter().enumerate() {
            let grids = grid::find(&page.text, page.style.layout.as_ref());
            let is_cut_note = |line| notes::is_page_count(line) || CUT_NOTES.iter().any(|note| line.starts_with(note));
            let is_cut = !grids.is_empty() && page.text.lines().any(is_cut_note);
            let arguments = page.source.call.filter(|_| !grids.is_empty()).map_or("", |call| call.arguments);
            let words = tokens::split(arguments, 0..arguments.len());
            let query: Rc<HashSet<_>> = Rc::new(words.iter().map(|token| token.key).collect());
            // The `LIMIT` of a query counts rows.
            let names_plan = words.iter().any(|token| token.is(PLAN) && !token.is(&["limit"]));
            let may_be_about_plans = page.source.call.is_none() || names_plan;
            for mut table in grids.into_iter().flat_map(|grid| table::read(grid, &page.text, at, &mut labels)) {
                for (column, inherited) in table.columns.iter_mut().zip(&page.inherited_scales) {
                    column.scale =
                        if *inherited == Some(FULL_VALUES) { *inherited } else { column.scale.or(*inherited) };
                }
                table.is_cut = is_cut;
                table.query = Rc::clone(&query);
                table.may_hide_plans = may_be_about_plans && table.columns.iter().all(|column| !column.names_plan);
                all.push(table);
            }
        }
        all.retain(|table| !table.rows.is_empty());
        labels.place(&all);
        Self { ledger, all, labels }
    }

    /// The table, row and column that hold a byte of a source.
    fn locate(&self, source: usize, at: usize) -> Option<(usize, usize, usize)> {
        let is_before = |table: &Table| (table.page, table.rows[0].span.start) <= (source, at);
        let table_at = self.all.partition_point(is_before).checked_sub(1)?;
        let table = Some(&self.all[table_at]).filter(|table| table.page == source)?;
        let row_at = table.rows.partition_point(|row| row.span.start <= at).checked_sub(1)?;
        let column_at = table.rows[row_at].cells.iter().position(|cell| cell.contains(&at))?;
        Some((table_at, row_at, column_at))
    }

    pub fn fact_of(&'l self, entry: &Entry) -> Option<Fact<'l>> {
        let (table, row, column) = self.locate(entry.source(), entry.range.end - 1)?;
        if entry.is_struck { self.fact_even_struck(table, row, column) } else { self.fact(table, row, column) }
    }

    /// Whether the entry is a number that names its row.
    pub fn is_id(&self, entry: &Entry) -> bool {
        let place = self.locate(entry.source(), entry.range.end - 1);
        let column = place.and_then(|(table, _, column)| self.all[table].columns.get(column));
        column.is_some_and(|column| matches!(column.content, Content::Ids(_)))
    }

    /// The labels of the row that holds a byte of a source.
    pub fn labels_at(&self, source: usize, at: usize) -> impl Iterator<Item = LabelId> {
        let row = self.locate(source, at).map(|(table, row, _)| &self.all[table].rows[row]);
        row.into_iter().flat_map(|row| row.labels.iter().map(|&(_, id)| id))
    }

    pub fn cell_of(&self, entry: &Entry) -> Option<Cell> {
        self.cell_at(entry.source(), entry.range.end - 1)
    }

    pub fn cell_at(&self, source: usize, at: usize) -> Option<Cell> {
        let (table, row, column) = self.locate(source, at)?;
        let table = &self.all[table];
        let row = table.row_name(&table.rows[row], &self.ledger.pages[source].text);
        Some(Cell { row, column: table.columns.get(column)?.heading.clone() })
    }
}
