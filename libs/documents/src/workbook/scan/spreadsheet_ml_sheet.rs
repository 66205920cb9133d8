//! The values and the details of one worksheet in Excel 2003's XML.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::events::{Node, Tag};
use crate::Error;
use crate::cell::{Cell, MAX_COLUMNS};
use crate::font::{Font, Script};
use crate::sheet::digits;
use crate::workbook::details::{Details, Place, Style};
use crate::workbook::rich::{Rich, Run};
use crate::workbook::values::{Take, Value};

/// A row, a column or a cell that does not state its index follows the one before it.
#[derive(Default)]
pub struct SheetReader {
    pub details: Details,
    styles: Rc<HashMap<String, Rc<Style>>>,
    default_style: Rc<Style>,
    column_styles: Vec<Option<Rc<Style>>>,
    row_style: Option<Rc<Style>>,
    /// For each column, the first row that no merged range reaches into.
    free_rows: Vec<u32>,
    place: Place,
    next_row: u32,
    next_column: u32,
    cell: CellState,
    /// The font of each open element of a text. It is empty outside a text.
    fonts: Vec<Font>,
    runs: Vec<Run>,
}

#[derive(Default)]
struct CellState {
    style: Rc<Style>,
    formula: Option<String>,
    /// The type of its data, such as `Number`.
    kind: String,
    is_in_comment: bool,
    value: Option<Value>,
}

impl SheetReader {
    pub fn new(styles: Rc<HashMap<String, Rc<Style>>>) -> Self {
        let default_style = styles.get("Default").cloned().unwrap_or_default();
        Self { styles, default_style, ..Self::default() }
    }

    pub fn take(&mut self, node: Node, take: Take) -> Result<ControlFlow<()>, Error> {
        match (node, self.fonts.last().copied()) {
            (Node::Open(name, _), Some(font)) => self.fonts.push(match name {
                "Sup" => Font { script: Script::Raised, ..font },
                "Sub" => Font { script: Script::Lowered, ..font },
                "S" => Font { is_struck: true, ..font },
                _ => font,
            }),
            (Node::Text(text), Some(font)) => match self.runs.last_mut() {
                Some(last) if last.font == Some(font) => last.text += text,
                _ => self.runs.push(Run { text: text.into(), font: Some(font) }),
            },
            (Node::Close(_), Some(_)) => {
                self.fonts.pop();
                if self.fonts.is_empty() {
                    self.close_data();
                }
            }
            (Node::Open("Column", tag), _) => self.open_column(tag),
            (Node::Open("Row", tag), _) => self.open_row(tag),
            (Node::Open("Cell", tag), _) => self.open_cell(tag)?,
            (Node::Open("Comment", _), _) => self.cell.is_in_comment = true,
            (Node::Close("Comment"), _) => self.cell.is_in_comment = false,
            (Node::Open("Data", tag), _) => {
                self.cell.kind = tag.get("Type").unwrap_or_default();
                self.fonts.push(if self.cell.is_in_comment { Font::default() } else { self.cell.style.font });
            }
            (Node::Close("Cell"), _) => return Ok(self.close_cell(take)),
            (Node::Open(margin @ ("Header" | "Footer"), tag), _) => {
                self.details.add_printed(&margin.to_lowercase(), &tag.get("Data").unwrap_or_default());
            }
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn style(&self, tag: Tag) -> Option<Rc<Style>> {
        self.styles.get(&tag.get("StyleID")?).cloned()
    }

    fn open_column(&mut self, tag: Tag) {
        let first = index(tag).unwrap_or(self.column_styles.len() as u32);
        let last = first.saturating_add(tag.number("Span").unwrap_or(0));
        if tag.is_on("Hidden") {
            self.details.hidden_columns.add(first, last);
        }
        let style = self.style(tag);
        self.column_styles.resize((first as usize).min(MAX_COLUMNS), None);
        self.column_styles.resize((last as usize).min(MAX_COLUMNS) + 1, style);
    }

    fn open_row(&mut self, tag: Tag) {
        let first = index(tag).unwrap_or(0).max(self.next_row);
        let last = first.saturating_add(tag.number("Span").unwrap_or(0));
        if tag.is_on("Hidden") {
            self.details.hidden_rows.add(first, last);
        }
        self.place = (first, 0);
        (self.next_row, self.next_column) = (last.saturating_add(1), 0);
        self.row_style = self.style(tag);
    }

    fn open_cell(&mut self, tag: Tag) -> Result<(), Error> {
        let row = self.place.0;
        let is_covered = |column: &u32| self.free_rows.get(*column as usize).is_some_and(|free| row < *free);
        let free_column = || (self.next_column..u32::MAX).find(|column| !is_covered(column));
        let column = index(tag).or_else(free_column).unwrap_or(u32::MAX);
        if self.next_column > 0 && column <= self.place.1 {
            return Err(Error::damaged(format!("the cells of line {} overlap", u64::from(row) + 1)));
        }
        self.place = (row, column);
        let [down, across] = ["MergeDown", "MergeAcross"].map(|name| tag.number(name).unwrap_or(0));
        let (bottom, right) = (row.saturating_add(down), column.saturating_add(across));
        self.next_column = right.saturating_add(1);
        if down > 0 {
            self.details.merged.insert(self.place, (bottom, right));
            self.free_rows.resize(MAX_COLUMNS, 0);
            let columns = self.free_rows.iter_mut().take(self.next_column as usize).skip(column as usize);
            columns.for_each(|free| *free = bottom.saturating_add(1));
        }
        let inherited = || self.row_style.clone().or_else(|| self.column_styles.get(column as usize)?.clone());
        let style = self.style(tag).or_else(inherited).unwrap_or_else(|| self.default_style.clone());
        self.cell =
            CellState { style, formula: tag.get("Formula"), kind: String::new(), is_in_comment: false, value: None };
        Ok(())
    }

    fn close_data(&mut self) {
        let runs = std::mem::take(&mut self.runs);
        if self.cell.is_in_comment {
            return self.details.add_comment(self.place, &Rich::new(&runs, Font::default()).marked());
        }
        let text: String = runs.iter().map(|run| &*run.text).collect();
        if runs.iter().any(|run| run.font != Some(self.cell.style.font)) {
            self.details.set_runs(self.place, &runs.into(), &self.cell.style);
        }
        self.cell.value = match (self.cell.kind.as_str(), text.trim()) {
            (_, "") => None,
            ("Number", written) if let Cell::Number(number, _) = digits::cell(written) => Some(Value::Number(number)),
            ("Boolean", truth) => {
                Some(Value::Text(if matches!(truth, "1" | "true") { "TRUE" } else { "FALSE" }.into()))
            }
            ("DateTime", iso) => Some(Value::Text(moment(iso))),
            _ => Some(Value::Text(text)),
        };
    }

    fn close_cell(&mut self, take: Take) -> ControlFlow<()> {
        let CellState { style, formula, value, .. } = &mut self.cell;
        self.details.formulas.count += u64::from(formula.is_some());
        self.details.formulas.zeros += u64::from(formula.is_some() && matches!(value, Some(Value::Number(0.0))));
        match (value.take(), formula) {
            (Some(value), _) => {
                self.details.set_style(self.place, style);
                return take(self.place, value);
            }
            // A formula with an empty text in it may well have that as its result.
            (None, Some(formula)) if !formula.contains("\"\"") => {
                self.details.set_style(self.place, style);
                self.details.set_formula_without_result(self.place, formula.trim_start_matches('='));
            }
            (None, _) => {}
        }
        ControlFlow::Continue(())
    }
}

/// From 0.
fn index(tag: Tag) -> Option<u32> {
    Some(tag.number::<u32>("Index")?.saturating_sub(1))
}

/// A time without a day is stored on the last day of 1899.
fn moment(iso: &str) -> String {
    let iso = iso.strip_suffix(".000").unwrap_or(iso);
    let short = iso.strip_prefix("1899-12-31T").or_else(|| iso.strip_suffix("T00:00:00"));
    short.unwrap_or(iso).replace('T', " ")
}
