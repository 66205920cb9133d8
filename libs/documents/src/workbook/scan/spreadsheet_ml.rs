//! Excel 2003's XML workbooks, which many programs export and call `.xls`.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use calamine::SheetType;
use encoding_rs::Encoding;

use super::events::{Node, Tag, walk, walk_until};
use super::spreadsheet_ml_sheet::SheetReader;
use super::{Reach, START_ROWS, Scan, check_format_count, check_sheet_count, no_such_sheet};
use crate::Error;
use crate::encoding::decode_declared;
use crate::font::{Font, Script};
use crate::unique::unique;
use crate::workbook::builtin;
use crate::workbook::details::{Details, Style};
use crate::workbook::look::Look;
use crate::workbook::values::{Sheet, Take};

const MAX_STYLES: usize = 100_000;
const DECLARATION_BYTES: usize = 200;

pub struct SpreadsheetMl {
    /// It is held, so that a worksheet can be read again from its start.
    xml: String,
    /// By their ids.
    styles: Rc<HashMap<String, Rc<Style>>>,
    /// Each with the offset at which its content begins.
    sheets: Vec<(Sheet, usize)>,
}

impl SpreadsheetMl {
    pub fn open(bytes: Vec<u8>) -> Result<Self, Error> {
        let mut xml = decode_declared(&bytes, declared_encoding(&bytes));
        drop(bytes);
        xml.shrink_to_fit();
        let mut styles = StyleReader::default();
        let mut sheets = Vec::<(Sheet, usize)>::new();
        let mut is_in_visibility = false;
        walk(xml.as_bytes(), |node| {
            match (node, sheets.last_mut()) {
                (Node::Open("Worksheet", tag), _) => {
                    let is_taken = |name: &str| sheets.iter().any(|(sheet, _)| sheet.name == name);
                    let name = unique(&tag.get("Name").unwrap_or("Sheet".into()), "", is_taken);
                    sheets.push((Sheet { name, is_hidden: false, content: SheetType::WorkSheet }, tag.offset));
                    check_sheet_count(sheets.len())?;
                }
                (Node::Text(text), Some((sheet, _))) if is_in_visibility => sheet.is_hidden = text.contains("Hidden"),
                _ => styles.take(node)?,
            }
            is_in_visibility = matches!(node, Node::Open("Visible", _));
            Ok(())
        })?;
        if sheets.is_empty() {
            return Err(Error::damaged("it has no worksheet"));
        }
        Ok(Self { xml, styles: styles.styles.into(), sheets })
    }

    pub fn sheets(&self) -> Vec<Sheet> {
        self.sheets.iter().map(|(sheet, _)| sheet.clone()).collect()
    }

    pub fn each(&self, sheet: &str, take: Take) -> Result<(), Error> {
        self.read(sheet, take).map(drop)
    }

    /// Values and details stand side by side, so one pass gives both.
    fn read(&self, name: &str, take: Take) -> Result<Details, Error> {
        let (_, start) = self.sheets.iter().find(|(sheet, _)| sheet.name == name).ok_or_else(|| no_such_sheet(name))?;
        let content = self.xml.get(*start..).unwrap_or_default();
        let mut reader = SheetReader::new(self.styles.clone());
        // The opening tag lets the parser pair the closing one.
        walk_until(std::io::Read::chain(&b"<Worksheet>"[..], content.as_bytes()), |node| match node {
            Node::Close("Worksheet") => Ok(ControlFlow::Break(())),
            _ => reader.take(node, take),
        })?;
        Ok(reader.details)
    }
}

impl Scan for Rc<SpreadsheetMl> {
    fn details(&mut self, sheet: &str, reach: Reach) -> Result<Rc<Details>, Error> {
        let (mut filled_rows, mut last_row) = (0, None);
        let details = self.read(sheet, &mut |(row, _), _| {
            filled_rows += usize::from(last_row.replace(row) != Some(row));
            let is_done = reach == Reach::Start && filled_rows > START_ROWS;
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        details.map(Rc::new)
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    let label = start.split_once("encoding")?.1.split(['"', '\'']).nth(1)?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}

#[derive(Default)]
struct StyleReader {
    styles: HashMap<String, Rc<Style>>,
    /// By their codes.
    looks: HashMap<String, Rc<Look>>,
    /// The style that is being read, with its id.
    open: Option<(String, Style)>,
}

impl StyleReader {
    fn take(&mut self, node: Node) -> Result<(), Error> {
        match (node, &mut self.open) {
            (Node::Open("Style", tag), _) => {
                let parent = self.styles.get(&tag.get("Parent").unwrap_or("Default".into()));
                self.open = tag.get("ID").map(|id| (id, parent.map(|parent| Style::clone(parent)).unwrap_or_default()));
            }
            (Node::Open("Font", tag), Some((_, style))) => style.font = font(tag),
            // An indent from the right edge is padding, and no level.
            (Node::Open("Alignment", tag), Some((_, style))) if tag.get("Horizontal").as_deref() != Some("Right") => {
                style.indent = tag.number::<u8>("Indent").unwrap_or(0).into();
            }
            (Node::Open("NumberFormat", tag), Some((_, style))) => {
                let name = tag.get("Format").unwrap_or_default();
                style.look = match self.looks.get(&name) {
                    Some(look) => look.clone(),
                    None => Rc::new(Look::parse(builtin::named(&name))?),
                };
                self.looks.insert(name, style.look.clone());
            }
            (Node::Close("Style"), _) => self.styles.extend(self.open.take().map(|(id, style)| (id, Rc::new(style)))),
            _ => {}
        }
        if self.styles.len() > MAX_STYLES {
            return Err(Error::too_large(format!("it has more than {MAX_STYLES} styles")));
        }
        check_format_count(self.looks.len())
    }
}

fn font(tag: Tag) -> Font {
    Font { is_struck: tag.is_on("StrikeThrough"), script: Script::named(&tag.get("VerticalAlign").unwrap_or_default()) }
}
