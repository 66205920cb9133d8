//! The styles of an ODS file's cells and text.

use std::collections::HashMap;
use std::rc::Rc;

use super::events::{Node, Tag};
use super::ods_formats::Formats;
use crate::Error;
use crate::font::{Font, Script};
use crate::workbook::details::Style;
use crate::workbook::look::Look;

/// A style's parents may form a ring.
const MAX_ANCESTORS: usize = 20;
const POINTS_AN_INDENT: f64 = 10.0;

#[derive(Default)]
pub struct OdsStyles {
    formats: Formats,
    /// The styles of cells and those of text have names apart, so the key is the family and the name.
    declared: HashMap<(Family, String), Declared>,
    open: Option<((Family, String), Declared)>,
    /// The name of each cell style that is shown under another.
    names: HashMap<String, String>,
    /// By the style's name, and the code for cells whose style has none.
    resolved: HashMap<(String, String), Rc<Style>>,
    looks: HashMap<String, Rc<Look>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Family {
    Cell,
    Text,
}

/// What a style sets itself. The rest comes from its parent.
#[derive(Default)]
struct Declared {
    parent: Option<String>,
    format: Option<String>,
    is_struck: Option<bool>,
    script: Option<Script>,
    indent: Option<usize>,
}

impl OdsStyles {
    pub fn take(&mut self, node: Node) {
        self.formats.take(node);
        match (node, &mut self.open) {
            (Node::Open("style", tag), _) => {
                let family = match tag.get("family").as_deref() {
                    Some("table-cell") => Family::Cell,
                    Some("text") => Family::Text,
                    _ => return,
                };
                let name = tag.get("name").unwrap_or_default();
                self.names.extend(tag.get("display-name").map(|shown| (shown, name.clone())));
                let declared = Declared {
                    parent: tag.get("parent-style-name"),
                    format: tag.get("data-style-name"),
                    ..Declared::default()
                };
                self.open = Some(((family, name), declared));
            }
            (Node::Open("text-properties", tag), Some((_, style))) => {
                let line = tag.get("text-line-through-style").or_else(|| tag.get("text-line-through-type"));
                style.is_struck = line.map(|line| line != "none");
                style.script = tag.get("text-position").as_deref().map(script);
            }
            (Node::Open("paragraph-properties", tag), Some((_, style))) => style.indent = indent(tag),
            (Node::Close("style"), _) => self.declared.extend(self.open.take()),
            _ => {}
        }
    }

    /// `fallback` is the format code for a cell whose style has none.
    pub fn of_cell(&mut self, name: String, fallback: String) -> Result<Rc<Style>, Error> {
        let key = (name, fallback);
        if let Some(style) = self.resolved.get(&key) {
            return Ok(style.clone());
        }
        let lineage = || self.lineage(Family::Cell, &key.0);
        let code = lineage().find_map(|style| self.formats.code(style.format.as_ref()?));
        let code = code.filter(|code| code != "General").unwrap_or_else(|| key.1.clone());
        let font = self.font(Family::Cell, &key.0, Font::default());
        let indent = lineage().find_map(|style| style.indent).unwrap_or(0);
        let look = match self.looks.get(&code) {
            Some(look) => look.clone(),
            None => Rc::new(Look::parse(&code)?),
        };
        self.looks.insert(code, look.clone());
        Ok(self.resolved.entry(key).or_insert(Rc::new(Style { look, font, indent })).clone())
    }

    pub fn of_span(&self, name: &str, around: Font) -> Font {
        self.font(Family::Text, name, around)
    }

    /// Whether a style that a conditional format applies strikes through or has a number format.
    pub fn is_telling(&self, name: &str) -> bool {
        let name = self.names.get(name).map_or(name, String::as_str);
        self.lineage(Family::Cell, name).next().is_some_and(|style| {
            let code = style.format.as_ref().and_then(|format| self.formats.code(format));
            style.is_struck == Some(true) || code.is_some_and(|code| code != "General")
        })
    }

    fn font(&self, family: Family, name: &str, around: Font) -> Font {
        Font {
            is_struck: self.lineage(family, name).find_map(|style| style.is_struck).unwrap_or(around.is_struck),
            script: self.lineage(family, name).find_map(|style| style.script).unwrap_or(around.script),
        }
    }

    fn lineage(&self, family: Family, name: &str) -> impl Iterator<Item = &Declared> {
        let find = move |name: &str| self.declared.get(&(family, name.into()));
        std::iter::successors(find(name), move |style| find(style.parent.as_ref()?)).take(MAX_ANCESTORS)
    }
}

/// A position is `super`, `sub` or a percentage of the height, and then a size.
fn script(position: &str) -> Script {
    let height = position.split_whitespace().next().unwrap_or_default();
    match (height, height.trim_end_matches('%').parse().unwrap_or(0.0)) {
        ("super", _) | (_, 1.0..) => Script::Raised,
        ("sub", _) | (_, ..=-1.0) => Script::Lowered,
        _ => Script::Normal,
    }
}

fn indent(tag: Tag) -> Option<usize> {
    // An indent from the right edge is padding, and no level.
    if matches!(tag.get("text-align").as_deref(), Some("end" | "right")) {
        return Some(0);
    }
    let margin = tag.get("margin-left")?;
    let units = [("in", 72.0), ("cm", 28.35), ("mm", 2.835), ("pt", 1.0)];
    let points =
        units.iter().find_map(|(unit, points)| Some(margin.strip_suffix(unit)?.parse::<f64>().ok()? * points))?;
    Some(((points / POINTS_AN_INDENT).round() as usize).min(250))
}
