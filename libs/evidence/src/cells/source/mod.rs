//! The tables of all sources.

pub mod column;
pub mod fact;
pub mod grid;
pub mod label;
pub mod labels;
mod records;
mod sums;
pub mod table;

use fact::Fact;
use labels::Labels;
use table::Table;

use crate::Cell;
use crate::cells::language::tokens;
use crate::cells::language::vocabulary::PLAN;
use crate::ledger::{Entry, Ledger, Page};

/// How a tool says that its result is only a part.
const CUT_NOTES: [&str; 4] = ["\n[Cut", "\n[Page ", "\n[Only the first ", "\n[There are "];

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
            let grids = grid::find(&page.text, page.style.is_csv);
            let is_cut = !grids.is_empty() && CUT_NOTES.iter().any(|note| page.text.contains(note));
            let may_be_about_plans = !grids.is_empty() && may_be_about_plans(page);
            for mut table in grids.into_iter().flat_map(|grid| table::read(grid, &page.text, at, &mut labels)) {
                table.is_cut = is_cut;
                table.may_hide_plans = may_be_about_plans && table.columns.iter().all(|column| !column.names_plan);
                all.push(table);
            }
        }
        all.retain(|table| !table.rows.is_empty());
        labels.place(&all);
        Self { ledger, all, labels }
    }

    /// The table, row and column in which an entry stands.
    fn locate(&self, entry: &Entry) -> Option<(usize, usize, usize)> {
        let at = entry.range.end - 1;
        let is_before = |table: &Table| (table.page, table.rows[0].span.start) <= (entry.source(), at);
        let table_at = self.all.partition_point(is_before).checked_sub(1)?;
        let table = Some(&self.all[table_at]).filter(|table| table.page == entry.source())?;
        let row_at = table.rows.partition_point(|row| row.span.start <= at).checked_sub(1)?;
        let column_at = table.rows[row_at].cells.iter().position(|cell| cell.contains(&at))?;
        Some((table_at, row_at, column_at))
    }

    pub fn fact_of(&'l self, entry: &Entry) -> Option<Fact<'l>> {
        let (table, row, column) = self.locate(entry)?;
        self.fact(table, row, column)
    }

    pub fn cell_of(&self, entry: &Entry) -> Option<Cell> {
        let (table, row, column) = self.locate(entry)?;
        let table = &self.all[table];
        let row = table.row_name(&table.rows[row], &self.ledger.page(entry).text);
        Some(Cell { row, column: table.columns.get(column)?.heading.clone() })
    }
}

/// Whether the call that gave a page speaks of a plan. Nothing is known of a page without one.
fn may_be_about_plans(page: &Page) -> bool {
    let Some(call) = page.source.call else { return true };
    tokens::split(call.arguments, 0..call.arguments.len()).iter().any(|token| token.is(PLAN))
}
