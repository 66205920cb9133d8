//! A chart as the table of the values that are saved with it.

use std::collections::BTreeSet;

use super::chart_data::{self, Column, Series, label};
use super::text;
use crate::Error;
use crate::read::ooxml::{Part, not_read};
use crate::read::table;
use crate::read::xml::Element;

pub fn markdown(part: &Part) -> Result<String, Error> {
    let title = label(part, part.root.at(&["chart", "title"]))?;
    let Some(area) = part.root.at(&["chart", "plotArea"]) else { return Ok(not_read("Chart", &title)) };
    let series = chart_data::series(part, area)?;
    let mut text = if title.is_empty() { "[Chart]\n".into() } else { format!("[Chart: {title}]\n") };
    // The series of a scatter chart each have their own x values, and so their own table.
    for group in series.chunk_by(|one, other| one.categories == other.categories) {
        text += &format!("\n{}", table(&rows(part, group)?));
    }
    let mut notes = Vec::new();
    if series.iter().flat_map(|series| &series.values).all(|column| column.points.is_empty()) {
        notes.push("No values are saved with the chart, so none are read.".into());
    }
    if series.iter().any(|series| series.shows_shares) {
        notes.push("The chart shows these values as shares of their sum.".into());
    }
    for axis in area.children.iter().filter(|child| child.name.ends_with("Ax") || child.name == "axis") {
        notes.extend(axis_notes(part, axis)?);
    }
    if let Some(drawing) = part.related("chartUserShapes")? {
        for body in drawing.root.descendants().filter(|element| element.name == "txBody") {
            let words = text::body(&drawing, body, &[])?;
            notes.extend((!words.is_empty()).then(|| format!("Text on the chart: {words}")));
        }
    }
    text.extend(notes.iter().map(|note| format!("[{note}]\n")));
    Ok(text.trim_end().into())
}

fn rows(part: &Part, group: &[Series]) -> Result<Vec<Vec<String>>, Error> {
    let categories = group.iter().take(1).flat_map(|series| &series.categories);
    let columns: Vec<&Column> = categories.chain(group.iter().flat_map(|series| &series.values)).collect();
    let indexes: BTreeSet<u32> = columns.iter().flat_map(|column| column.points.keys().copied()).collect();
    part.package.count_repeat(indexes.len().saturating_mul(columns.len() * size_of::<String>()))?;
    let mut rows = vec![columns.iter().map(|column| column.name.clone()).collect()];
    for index in indexes {
        rows.push(columns.iter().map(|column| column.points.get(&index).cloned().unwrap_or_default()).collect());
    }
    Ok(rows)
}

/// An axis's title often has the unit of the values.
fn axis_notes(part: &Part, axis: &Element) -> Result<Vec<String>, Error> {
    let mut notes = Vec::new();
    let is_for_values = axis.name == "valAx" || axis.at(&["valScaling"]).is_some();
    let name = match axis.setting(&["axPos"]) {
        _ if !is_for_values => "Category axis",
        Some("b" | "t") => "Horizontal axis",
        Some("r") => "Right axis",
        _ => "Vertical axis",
    };
    let title = label(part, axis.at(&["title"]))?;
    if !title.is_empty() {
        notes.push(format!("{name}: {title}"));
    }
    let unit = axis.setting(&["dispUnits", "builtInUnit"]).or(axis.setting(&["dispUnits", "custUnit"]));
    if let Some(unit) = unit.or_else(|| axis.at(&["units"])?.attribute("unit")) {
        notes.push(format!("{name}: drawn in units of {unit}. The table has the full values."));
    }
    Ok(notes)
}
