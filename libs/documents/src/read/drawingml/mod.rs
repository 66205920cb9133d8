//! DrawingML, in which Word and PowerPoint both store shapes' text, tables, charts, SmartArt and pictures.

mod chart;
mod chart_data;
mod chart_values;
mod diagram;
#[cfg(all(test, feature = "pdf"))]
pub mod tests;
pub mod text;

use super::ooxml::grid::{self, Slot};
use super::ooxml::{Part, children, embedded, not_read};
use super::xml::Element;
use crate::Error;

/// The text for one child of `graphicData`, or `None` if it is of no kind that is known here.
pub fn graphic(part: &Part, element: &Element, description: &str) -> Result<Option<String>, Error> {
    Ok(Some(match element.name.as_str() {
        "tbl" => table(part, element)?,
        "chart" => from_part(part, element, "id", "Chart", chart::markdown)?,
        "relIds" => from_part(part, element, "dm", "Diagram", diagram::markdown)?,
        "oleObj" => embedded::object(part, element, description)?,
        _ => return Ok(None),
    }))
}

/// The alternative text in a shape's `docPr` or `cNvPr`.
pub fn description(properties: &Element) -> &str {
    ["descr", "title"]
        .into_iter()
        .filter_map(|name| properties.attribute(name))
        .find(|text| !text.is_empty())
        .unwrap_or("")
}

/// Whether the author has marked a shape's `docPr` or `cNvPr` as having no meaning.
pub fn is_decorative(properties: &Element) -> bool {
    properties.descendant("decorative").is_some_and(|mark| mark.flag("val") == Some(true))
}

/// Reads a part of its own. If that is missing or damaged, the rest of the document is still of use.
fn from_part(
    part: &Part,
    reference: &Element,
    attribute: &str,
    what: &str,
    read: fn(&Part) -> Result<String, Error>,
) -> Result<String, Error> {
    match part.referenced(reference, attribute) {
        Ok(Some(part)) => read(&part),
        Ok(None) => Ok(not_read(what, "it is missing from the file")),
        Err(cause) => part.package.check(0).map(|()| not_read(what, &cause.to_string())),
    }
}

fn table(part: &Part, table: &Element) -> Result<String, Error> {
    let slot = |cell: &Element| match cell.at(&["txBody"]) {
        _ if cell.flag("hMerge") == Some(true) => Ok(Slot::Left),
        _ if cell.flag("vMerge") == Some(true) => Ok(Slot::Above),
        Some(body) => text::body(part, body, &[]).map(Slot::Cell),
        None => Ok(Slot::Cell(String::new())),
    };
    let row = |row| children(row).filter(|cell| cell.name == "tc").map(slot).collect();
    let rows = table.all("tr").map(row).collect::<Result<_, Error>>()?;
    Ok(grid::markdown(rows, part.package)?.trim_end().into())
}
