//! The details of an ODS file's sheets.

use std::rc::Rc;

use super::events::{Node, walk};
use super::ods_sheet::{Cell, Sheet};
use super::ods_styles::OdsStyles;
use super::{Package, check_sheet_count, check_text_bytes, max_cells, too_many_cells};
use crate::Error;
use crate::font::Font;
use crate::workbook::details::{Details, Object};
use crate::workbook::rich::{Rich, Run};

/// What may have text of its own within a cell.
const SHAPES: [&str; 12] = [
    "annotation",
    "caption",
    "circle",
    "connector",
    "custom-shape",
    "ellipse",
    "frame",
    "line",
    "path",
    "polygon",
    "polyline",
    "rect",
];
const MAX_NESTING: usize = 100;
/// A run of spaces is stated by its length. More than these add nothing to an indent.
const MAX_SPACES: u64 = 100;

/// The details of each sheet, in the file's order.
pub fn ods(package: &mut Package) -> Result<Vec<Details>, Error> {
    let mut reader = Reader { file_bytes: package.unpacked_bytes, ..Reader::default() };
    walk(package.part("styles.xml")?, |node| {
        reader.styles.take(node);
        Ok(())
    })?;
    walk(package.part("content.xml")?, |node| reader.take(node))?;
    Ok(reader.sheets)
}

#[derive(Default)]
struct Reader {
    styles: OdsStyles,
    sheets: Vec<Details>,
    sheet: Option<Sheet>,
    file_bytes: u64,
    /// How many cells and how much text `calamine` will hold for the sheets so far.
    cells: u64,
    text_bytes: u64,
    /// The elements that hold text and are open, from the outermost.
    open: Vec<Holder>,
}

/// A cell, a comment or a shape, with its text so far.
struct Holder {
    element: String,
    runs: Vec<Run>,
    /// The font of each paragraph and span that is open.
    fonts: Vec<Font>,
    object: Option<Object>,
}

impl Reader {
    fn take(&mut self, node: Node) -> Result<(), Error> {
        let Some(sheet) = &mut self.sheet else {
            match node {
                Node::Open("table", tag) if tag.get("name").is_some() => self.sheet = Some(Sheet::default()),
                _ => self.styles.take(node),
            }
            return Ok(());
        };
        let is_outside = self.open.is_empty();
        match node {
            Node::Open(name @ ("table-cell" | "covered-table-cell"), tag) if is_outside => {
                sheet.open_cell(tag);
                let font = if sheet.cell.is_text {
                    sheet.style(sheet.place.1, &mut self.styles)?.font
                } else {
                    Font::default()
                };
                self.open_holder(name, font)?;
            }
            Node::Open(name, _) if SHAPES.contains(&name) => {
                sheet.cell.has_shape |= name != "annotation";
                self.open_holder(name, Font::default())?;
            }
            Node::Close(name) if self.open.last().is_some_and(|holder| holder.element == name) => {
                self.close_holder()?
            }
            _ if !is_outside => self.take_text(node)?,
            Node::Close("table") => {
                self.cells += sheet.extent.0 * sheet.extent.1;
                self.sheets.extend(self.sheet.take().map(|sheet| sheet.details));
                check_sheet_count(self.sheets.len())?;
            }
            Node::Open("condition", tag)
                if tag.get("apply-style-name").is_some_and(|name| self.styles.is_telling(&name)) =>
            {
                sheet.details.doubts.insert(Details::CONDITIONAL);
            }
            _ => sheet.take_layout(node),
        }
        Ok(())
    }

    fn open_holder(&mut self, element: &str, font: Font) -> Result<(), Error> {
        self.open.push(Holder { element: element.into(), runs: Vec::new(), fonts: vec![font], object: None });
        check_nesting(self.open.len())
    }

    fn take_text(&mut self, node: Node) -> Result<(), Error> {
        let (Some(holder), Some(sheet)) = (self.open.last_mut(), &mut self.sheet) else { return Ok(()) };
        let font = holder.fonts.last().copied().unwrap_or_default();
        let is_in_paragraph = holder.fonts.len() > 1;
        let mut write = |text: &str| match holder.runs.last_mut() {
            Some(run) if run.font == Some(font) => run.text += text,
            _ => holder.runs.push(Run { text: text.into(), font: Some(font) }),
        };
        match node {
            Node::Text(text) => {
                sheet.cell.bytes += text.len() as u64;
                if is_in_paragraph {
                    write(text);
                }
            }
            Node::Open("s", tag) => {
                let count = tag.number::<u32>("c").map_or(1, u64::from);
                sheet.cell.bytes += count;
                write(&" ".repeat(count.min(MAX_SPACES) as usize));
            }
            Node::Open("tab" | "line-break", _) => write(" "),
            Node::Open("p" | "h", _) => holder.fonts.push(font),
            Node::Open("span", tag) => {
                holder.fonts.push(self.styles.of_span(&tag.get("style-name").unwrap_or_default(), font))
            }
            Node::Close(name @ ("p" | "h" | "span")) if is_in_paragraph => {
                if name != "span" {
                    write("\n");
                }
                holder.fonts.pop();
            }
            // A chart's frame also holds a picture of it.
            Node::Open("object", _) => holder.object = Some(Object::Chart),
            Node::Open("object-ole", _) => holder.object = Some(Object::Other),
            Node::Open("image", _) => drop(holder.object.get_or_insert(Object::Picture)),
            Node::Open("control", _) => sheet.details.add_unread(Object::Control),
            _ => {}
        }
        check_nesting(holder.fonts.len())
    }

    fn close_holder(&mut self) -> Result<(), Error> {
        let (Some(holder), Some(sheet)) = (self.open.pop(), &mut self.sheet) else { return Ok(()) };
        if holder.element.ends_with("table-cell") {
            return self.close_cell(holder.runs.into(), holder.fonts[0]);
        }
        let text = Rich::new(&holder.runs, Font::default()).marked();
        match holder.object {
            Some(object) => sheet.details.add_unread(object),
            None if holder.element == "annotation" => sheet.details.add_comment(sheet.place, &text),
            // A shape outside any cell is fixed to the page.
            None => sheet.details.add_text_box((!self.open.is_empty()).then_some(sheet.place), &text),
        }
        Ok(())
    }

    /// `font` is that of the cell.
    fn close_cell(&mut self, runs: Rc<[Run]>, font: Font) -> Result<(), Error> {
        let Some(sheet) = &mut self.sheet else { return Ok(()) };
        let Cell { repeats, is_filled, is_text, has_shape, bytes, .. } = sheet.cell;
        let (top, left) = sheet.place;
        let (bottom, right) = (top.saturating_add(sheet.row_repeats), left.saturating_add(repeats));
        sheet.place.1 = right;
        if !is_filled {
            return Ok(());
        }
        sheet.extent = (bottom.into(), sheet.extent.1.max(right.into()));
        let most = max_cells(self.file_bytes);
        if self.cells.saturating_add(sheet.extent.0 * sheet.extent.1) > most {
            return Err(too_many_cells(most));
        }
        let copies = u64::from(repeats) * u64::from(sheet.row_repeats);
        self.text_bytes = self.text_bytes.saturating_add(bytes.saturating_mul(copies));
        check_text_bytes(self.text_bytes, self.file_bytes)?;
        if let Some(formula) = sheet.cell.formula.as_ref().filter(|_| runs.is_empty()) {
            sheet.details.set_formula_without_result((top, left), formula.split_once('=').unwrap_or(("", formula)).1);
        }
        let has_spans = runs.iter().any(|run| run.font != Some(font));
        for column in left..right {
            let style = sheet.style(column, &mut self.styles)?;
            sheet.details.set_style((top, column), &style);
            // `calamine` takes the words of a shape for those of the cell that it hangs on.
            if is_text && (has_spans || has_shape) {
                sheet.details.texts.extend((top..bottom).map(|row| ((row, column), runs.clone())));
            }
        }
        Ok(())
    }
}

fn check_nesting(depth: usize) -> Result<(), Error> {
    if depth > MAX_NESTING {
        return Err(Error::damaged(format!("its text is nested more than {MAX_NESTING} deep")));
    }
    Ok(())
}
