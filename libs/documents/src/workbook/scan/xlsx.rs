//! The details of an XLSX file's sheets, streamed.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::drawing::read_attachments;
use super::events::{Node, Tag, walk, walk_until};
use super::styles::Styles;
use super::xlsx_text::{RunReader, set_font};
use super::{Package, Reach, START_ROWS, Scan, no_such_sheet};
use crate::Error;
use crate::font::Font;
use crate::workbook::details::{Details, Object, Place, place};
use crate::workbook::rich::{Rich, Run};

pub struct Xlsx<'a> {
    package: Package<'a>,
    /// The part of each sheet, by the sheet's name.
    parts: HashMap<String, String>,
    book: Book,
}

/// What all sheets share.
#[derive(Default)]
struct Book {
    styles: Styles,
    /// The shared strings that have fonts of their own, by their positions.
    rich: HashMap<usize, Rc<[Run]>>,
    /// For each style that a conditional format can apply, whether it strikes through or has a number format.
    conditional: Vec<bool>,
}

impl<'a> Xlsx<'a> {
    pub fn open(mut package: Package<'a>) -> Result<Self, Error> {
        let relations = package.relations("xl/workbook.xml")?;
        let mut parts = HashMap::new();
        walk(package.part("xl/workbook.xml")?, |node| {
            if let Node::Open("sheet", tag) = node
                && let (Some(name), Some(relation)) = (tag.get("name"), tag.get("id").and_then(|id| relations.get(&id)))
            {
                parts.entry(name).or_insert_with(|| relation.part.clone());
            }
            Ok(())
        })?;
        let part_of = |kind: &str| {
            let relation = relations.values().find(|relation| relation.kind == kind);
            relation.map_or_else(|| format!("xl/{kind}.xml"), |relation| relation.part.clone())
        };
        let mut book = Book::default();
        book.read_styles(&mut package, &part_of("styles"))?;
        book.read_strings(&mut package, &part_of("sharedStrings"))?;
        Ok(Self { package, parts, book })
    }
}

impl Book {
    fn read_styles(&mut self, package: &mut Package, part: &str) -> Result<(), Error> {
        let mut list = "";
        let (mut format, mut font, mut indent) = (0, 0, 0);
        walk(package.part(part)?, |node| {
            match (list, node) {
                ("", Node::Open(name, _)) => {
                    list = ["numFmts", "fonts", "cellXfs", "dxfs"].into_iter().find(|list| *list == name).unwrap_or("");
                }
                (_, Node::Close(name)) if name == list => list = "",
                ("numFmts", Node::Open("numFmt", tag)) => {
                    let id = tag.number("numFmtId").unwrap_or(u32::MAX);
                    self.styles.add_format(id, &tag.get("formatCode").unwrap_or_default())?;
                }
                ("fonts", Node::Open("font", _)) => self.styles.fonts.push(Font::default()),
                ("fonts", _) => self.styles.fonts.last_mut().into_iter().for_each(|font| set_font(font, node)),
                ("cellXfs", Node::Open("xf", tag)) => {
                    format = tag.number("numFmtId").unwrap_or(0);
                    font = tag.number("fontId").unwrap_or(0);
                    indent = 0;
                }
                // An indent from the right edge is padding, and no level.
                ("cellXfs", Node::Open("alignment", tag)) if tag.get("horizontal").as_deref() != Some("right") => {
                    indent = tag.number("indent").unwrap_or(0);
                }
                ("cellXfs", Node::Close("xf")) => self.styles.add(format, font, indent)?,
                ("dxfs", Node::Open("dxf", _)) => self.conditional.push(false),
                ("dxfs", Node::Open(name, _)) => {
                    let mut font = Font::default();
                    set_font(&mut font, node);
                    if let Some(is_telling) = self.conditional.last_mut() {
                        *is_telling |= font.is_struck || name == "numFmt";
                    }
                }
                _ => {}
            }
            Ok(())
        })
    }

    fn read_strings(&mut self, package: &mut Package, part: &str) -> Result<(), Error> {
        let mut reader = RunReader::default();
        let mut position = 0;
        walk(package.part(part)?, |node| {
            reader.take(node);
            if let Node::Close("si") = node {
                if reader.has_fonts() {
                    self.rich.insert(position, reader.finish().into());
                }
                reader.clear();
                position += 1;
            }
            Ok(())
        })
    }
}

impl Scan for Xlsx<'_> {
    fn details(&mut self, sheet: &str, reach: Reach) -> Result<Rc<Details>, Error> {
        let part = self.parts.get(sheet).ok_or_else(|| no_such_sheet(sheet))?;
        let mut reader = SheetReader::default();
        walk_until(self.package.part(part)?, |node| {
            reader.take(node, &self.book);
            let is_done = reach == Reach::Start && reader.filled_rows > START_ROWS;
            Ok(if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        if reach == Reach::Whole {
            read_attachments(&mut self.package, part, &mut reader.details, read_comments)?;
        }
        Ok(Rc::new(reader.details))
    }
}

fn read_comments(package: &mut Package, part: &str, details: &mut Details) -> Result<(), Error> {
    let mut reader = RunReader::default();
    let mut cell = None;
    walk(package.part(part)?, |node| {
        match node {
            Node::Open("comment", tag) => cell = tag.get("ref").and_then(|range| place(range.split(':').next()?)),
            Node::Close("comment") => {
                let text = Rich::new(&reader.finish(), Font::default()).marked();
                cell.into_iter().for_each(|cell| details.add_comment(cell, &text));
            }
            _ => reader.take(node),
        }
        Ok(())
    })
}

/// The text that is being read.
#[derive(Clone, Copy, Default, PartialEq)]
enum Field {
    #[default]
    None,
    Formula,
    Value,
    InlineText,
    /// No part of a cell, but a header or a footer for printing.
    Printed(&'static str),
}

#[derive(Default)]
struct SheetReader {
    details: Details,
    filled_rows: usize,
    last_filled_row: Option<u32>,
    /// A row or a cell that does not state its place follows the one before it.
    place: Place,
    field: Field,
    cell: CellState,
    formula: String,
    value: String,
    inline: RunReader,
    /// The pages whose headers and footers are in use: "odd", and perhaps "even" and "first".
    printed_pages: Vec<&'static str>,
}

#[derive(Default)]
struct CellState {
    style: usize,
    is_shared_text: bool,
    /// A formula's result is text, which may be empty.
    is_text_result: bool,
    is_boolean: bool,
    has_formula: bool,
    has_value: bool,
}

impl SheetReader {
    fn take(&mut self, node: Node, book: &Book) {
        match (self.field, node) {
            (_, Node::Close("f" | "v" | "is")) => self.field = Field::None,
            (Field::InlineText, _) => self.inline.take(node),
            (Field::Formula, Node::Text(text)) => self.formula += text,
            (Field::Value | Field::Printed(_), Node::Text(text)) => self.value += text,
            (Field::Printed(margin), Node::Close(_)) => {
                self.field = Field::None;
                self.details.add_printed(margin, &self.value);
            }
            (_, Node::Open("c", tag)) => self.open_cell(tag),
            (_, Node::Open("v", _)) => {
                self.field = Field::Value;
                self.cell.has_value = self.cell.is_text_result;
            }
            (_, Node::Open("f", _)) => {
                self.field = Field::Formula;
                self.cell.has_formula = true;
            }
            (_, Node::Open("is", _)) => {
                self.field = Field::InlineText;
                self.cell.has_value = true;
            }
            (_, Node::Close("c")) => self.close_cell(book),
            (_, Node::Close("row")) => self.place = (self.place.0.saturating_add(1), 0),
            (_, Node::Open(name, tag)) => self.open_other(name, tag, book),
            _ => {}
        }
    }

    fn open_cell(&mut self, tag: Tag) {
        self.cell = CellState::default();
        self.formula.clear();
        self.value.clear();
        self.inline.clear();
        for (name, value) in tag.attributes() {
            match (name, &*value) {
                ("r", address) => self.place = place(address).unwrap_or(self.place),
                ("s", style) => self.cell.style = style.parse().unwrap_or(0),
                ("t", "s") => self.cell.is_shared_text = true,
                ("t", "str") => self.cell.is_text_result = true,
                ("t", "b") => self.cell.is_boolean = true,
                // A picture within a cell leaves only an error as the cell's value.
                ("vm", _) => self.details.add_unread(Object::Picture),
                _ => {}
            }
        }
    }

    fn close_cell(&mut self, book: &Book) {
        let place @ (row, column) = self.place;
        self.place = (row, column.saturating_add(1));
        let value = self.value.trim();
        let has_value = self.cell.has_value || !value.is_empty();
        if !has_value && !self.cell.has_formula {
            return;
        }
        self.filled_rows += usize::from(self.last_filled_row.replace(row) != Some(row));
        let style = book.styles.of_cell(self.cell.style);
        self.details.set_style(place, style);
        if self.cell.has_formula {
            self.details.formulas.count += 1;
            self.details.formulas.zeros += u64::from(!self.cell.is_boolean && value.parse() == Ok(0.0));
        }
        if !has_value {
            self.details.set_formula_without_result(place, &self.formula);
        } else if self.inline.has_fonts() {
            self.details.set_runs(place, &self.inline.finish().into(), style);
        } else if self.cell.is_shared_text
            && let Some(runs) = value.parse().ok().and_then(|position| book.rich.get(&position))
        {
            self.details.set_runs(place, runs, style);
        }
    }

    fn open_other(&mut self, name: &str, tag: Tag, book: &Book) {
        let from_zero = |name| tag.number::<u32>(name)?.checked_sub(1);
        let is_hidden = |size| tag.is_on("hidden") || tag.number(size) == Some(0.0);
        match name {
            "row" => {
                let row = from_zero("r").unwrap_or(self.place.0);
                self.place = (row, 0);
                if is_hidden("ht") {
                    self.details.hidden_rows.add(row, row);
                }
            }
            "col" if is_hidden("width") => {
                if let (Some(first), Some(last)) = (from_zero("min"), from_zero("max")) {
                    self.details.hidden_columns.add(first, last);
                }
            }
            "mergeCell" => {
                let range = tag.get("ref").unwrap_or_default();
                self.details
                    .merged
                    .extend(range.split_once(':').and_then(|(first, last)| place(first).zip(place(last))));
            }
            "headerFooter" => {
                self.printed_pages = vec!["odd"];
                self.printed_pages.extend(tag.is_on("differentOddEven").then_some("even"));
                self.printed_pages.extend(tag.is_on("differentFirst").then_some("first"));
            }
            _ if self.printed_pages.iter().any(|pages| name.starts_with(pages)) => {
                self.field = Field::Printed(if name.ends_with("Header") { "header" } else { "footer" });
                self.value.clear();
            }
            "cfRule" if tag.number("dxfId").is_some_and(|id: usize| book.conditional.get(id) == Some(&true)) => {
                self.details.doubts.insert(Details::CONDITIONAL);
            }
            _ => {}
        }
    }
}
