//! The place and the style of each cell in a sheet of ODS, where rows, columns and cells may all be repeated.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::events::{Node, Tag};
use super::ods_styles::OdsStyles;
use crate::Error;
use crate::workbook::details::{Details, Object, Place, Style};

#[derive(Default)]
pub struct Sheet {
    pub details: Details,
    /// The next cell, and how often its row is repeated.
    pub place: Place,
    pub row_repeats: u32,
    row_style: Option<String>,
    /// The style for cells that name none, by the first column that it is for.
    column_styles: BTreeMap<u32, String>,
    next_column: u32,
    /// For each open group of rows or columns, whether it or one around it is collapsed.
    groups: Vec<bool>,
    /// The rows and the columns up to the last cell that holds anything.
    pub extent: (u64, u64),
    pub cell: Cell,
}

#[derive(Default)]
pub struct Cell {
    pub repeats: u32,
    pub is_filled: bool,
    /// Without one, each of its repeats has the style of its column.
    style: Option<String>,
    /// The format code that the type of its value implies.
    fallback: String,
    /// A formula for which no type of result is stated.
    pub formula: Option<String>,
    pub is_text: bool,
    pub has_shape: bool,
    pub bytes: u64,
}

impl Sheet {
    pub fn take_layout(&mut self, node: Node) {
        let is_collapsed = self.groups.last() == Some(&true);
        let is_hidden =
            |tag: Tag| is_collapsed || matches!(tag.get("visibility").as_deref(), Some("collapse" | "filter"));
        match node {
            Node::Open("table-row-group" | "table-column-group", tag) => {
                self.groups.push(is_collapsed || tag.get("display").as_deref() == Some("false"));
            }
            Node::Close("table-row-group" | "table-column-group") => drop(self.groups.pop()),
            Node::Open("table-column", tag) => {
                let first = self.next_column;
                self.next_column = first.saturating_add(count(tag, "number-columns-repeated"));
                self.column_styles.insert(first, tag.get("default-cell-style-name").unwrap_or_default());
                if is_hidden(tag) {
                    self.details.hidden_columns.add(first, self.next_column - 1);
                }
            }
            Node::Open("table-row", tag) => {
                self.row_repeats = count(tag, "number-rows-repeated");
                self.row_style = tag.get("default-cell-style-name");
                if is_hidden(tag) {
                    self.details.hidden_rows.add(self.place.0, self.place.0.saturating_add(self.row_repeats - 1));
                }
            }
            Node::Close("table-row") => self.place = (self.place.0.saturating_add(self.row_repeats), 0),
            Node::Open("control", _) => self.details.add_unread(Object::Control),
            _ => {}
        }
    }

    pub fn open_cell(&mut self, tag: Tag) {
        let place @ (row, column) = self.place;
        self.cell = Cell { repeats: count(tag, "number-columns-repeated"), ..Cell::default() };
        let (rows, columns) = (count(tag, "number-rows-spanned"), count(tag, "number-columns-spanned"));
        if rows > 1 || columns > 1 {
            self.details.merged.insert(place, (row.saturating_add(rows - 1), column.saturating_add(columns - 1)));
        }
        let is_content = |name: &str| name.ends_with("value") || name == "value-type" || name == "formula";
        let contents = tag.attributes().filter(|(name, _)| is_content(name));
        let Some(bytes) = contents.map(|(_, value)| value.len() as u64).reduce(|sum, bytes| sum + bytes) else {
            return;
        };
        let kind = tag.get("value-type");
        if let Some(formula) = tag.get("formula") {
            self.details.formulas.count += 1;
            self.details.formulas.zeros += u64::from(tag.number("value") == Some(0.0));
            // LibreOffice also gives no type to a formula whose result is an empty text, but then writes a paragraph.
            self.cell.formula = kind.is_none().then_some(formula);
        }
        self.cell.fallback = match kind.as_deref() {
            Some("percentage") => "General%".into(),
            Some("currency") => format!("General\" {:.10}\"", tag.get("currency").unwrap_or_default()),
            _ => String::new(),
        };
        self.cell.style = tag.get("style-name").or_else(|| self.row_style.clone());
        self.cell.is_filled = true;
        self.cell.is_text = kind.as_deref() == Some("string");
        self.cell.bytes = bytes;
    }

    /// The style of the open cell in one of its columns.
    pub fn style(&self, column: u32, styles: &mut OdsStyles) -> Result<Rc<Style>, Error> {
        let of_column = self.column_styles.range(..=column).next_back().map(|(_, name)| name);
        styles.of_cell(self.cell.style.as_ref().or(of_column).cloned().unwrap_or_default(), self.cell.fallback.clone())
    }
}

/// How often a row, a column or a cell is repeated or spanned.
fn count(tag: Tag, name: &str) -> u32 {
    tag.number::<u64>(name).map_or(1, |count| count.clamp(1, u32::MAX.into()) as u32)
}
