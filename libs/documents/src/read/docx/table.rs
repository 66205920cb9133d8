//! A table's cells, placed in its grid.

use super::{Reader, fields};
use crate::Error;
use crate::read::ooxml::children;
use crate::read::ooxml::grid::{self, Slot};
use crate::read::xml::Element;

const MAX_SPAN: usize = 1_000;

impl Reader<'_> {
    pub(super) fn table(&mut self, table: &Element) -> Result<String, Error> {
        let style = self.document.styles.of_table(table.setting(&["tblPr", "tblStyle"]));
        let outer_style = self.table_style.replace(style);
        let mut rows = Vec::new();
        let mut merging = Vec::new();
        for (row, _) in within(table, "tr", None) {
            if row.at(&["trPr", "del"]).is_none() {
                rows.push(self.row(row, &mut merging)?);
            }
        }
        self.table_style = outer_style;
        let write = if outer_style.is_some() { grid::html } else { grid::markdown };
        write(rows, self.part.package)
    }

    /// `merging` says for each column whether its cell in the row above may go on in this row.
    fn row(&mut self, row: &Element, merging: &mut Vec<bool>) -> Result<Vec<Slot>, Error> {
        let merging_above = std::mem::take(merging);
        let mut slots = Vec::new();
        if let Some(skipped) = self.span(row, &["trPr", "gridBefore"])? {
            slots.push(Slot::Cell(String::new()));
            slots.resize(skipped, Slot::Left);
        }
        for (cell, control) in within(row, "tc", None) {
            if cell.at(&["tcPr", "cellDel"]).is_some() {
                continue;
            }
            let column = slots.len();
            let continues = |merge| cell.at(&["tcPr", merge]).map(|merge| merge.attribute("val") != Some("restart"));
            slots.push(if continues("vMerge") == Some(true) && merging_above.get(column) == Some(&true) {
                Slot::Above
            } else if continues("hMerge") == Some(true) && column > 0 {
                Slot::Left
            } else {
                let text = self.blocks(cell)?;
                Slot::Cell(control.into_iter().fold(text, |text, control| fields::control(control, text)))
            });
            slots.resize(column + self.span(cell, &["tcPr", "gridSpan"])?.unwrap_or(1), Slot::Left);
            merging.resize(column, false);
            merging.push(continues("vMerge").is_some());
        }
        slots.shrink_to_fit();
        Ok(slots)
    }

    /// A number of columns, if it is at least one.
    fn span(&self, owner: &Element, path: &[&str]) -> Result<Option<usize>, Error> {
        let span = owner.at(path).and_then(|span| span.number::<usize>("val")).unwrap_or(0).min(MAX_SPAN);
        self.part.package.count_repeat(span * size_of::<Slot>())?;
        Ok(Some(span).filter(|span| *span > 0))
    }
}

/// The nearest elements of this name, each with the content control that wraps it.
fn within<'a>(
    parent: &'a Element,
    name: &str,
    control: Option<&'a Element>,
) -> Vec<(&'a Element, Option<&'a Element>)> {
    let found = children(parent).flat_map(|child| match child.name.as_str() {
        found if found == name => vec![(child, control)],
        "sdt" => within(child, name, Some(child)),
        _ => within(child, name, control),
    });
    found.collect()
}
