//! What hangs on a sheet of XLSX or XLSB: comments, text boxes, charts and pictures.

use std::collections::{BTreeSet, HashSet};

use super::Package;
use super::events::{Node, walk};
use crate::Error;
use crate::font::Font;
use crate::workbook::details::{Details, Object, Place, place};
use crate::workbook::rich::{Rich, Run};

/// Reads the part with a sheet's plain comments, which XLSX and XLSB write differently.
type ReadComments = fn(&mut Package, &str, &mut Details) -> Result<(), Error>;

pub fn read_attachments(
    package: &mut Package,
    sheet: &str,
    details: &mut Details,
    read_comments: ReadComments,
) -> Result<(), Error> {
    // In this order, threads come after the plain comments that they replace.
    let relations: BTreeSet<_> =
        package.relations(sheet)?.into_values().map(|relation| (relation.kind, relation.part)).collect();
    for (kind, part) in relations {
        match kind.as_str() {
            "comments" => read_comments(package, &part, details)?,
            "threadedComment" => read_threads(package, &part, details)?,
            "drawing" => read_drawing(package, &part, details)?,
            "ctrlProp" | "control" => details.add_unread(Object::Control),
            "oleObject" | "package" => details.add_unread(Object::Other),
            _ => {}
        }
    }
    Ok(())
}

/// Beside each thread, Excel saves a plain comment that tells older versions to upgrade.
fn read_threads(package: &mut Package, part: &str, details: &mut Details) -> Result<(), Error> {
    let mut begun = HashSet::new();
    let mut cell = None;
    let mut text = String::new();
    walk(package.part(part)?, |node| {
        match (node, cell) {
            (Node::Open("threadedComment", tag), _) => {
                cell = tag.get("ref").as_deref().and_then(place);
                text = if tag.is_on("done") { "(resolved) ".into() } else { String::new() };
            }
            (Node::Text(more), _) => text += more,
            (Node::Close("text"), Some(cell)) => {
                if begun.insert(cell) {
                    details.comments.remove(&cell);
                }
                details.add_comment(cell, &std::mem::take(&mut text));
            }
            _ => {}
        }
        Ok(())
    })
}

fn read_drawing(package: &mut Package, part: &str, details: &mut Details) -> Result<(), Error> {
    let mut corner: Option<Place> = None;
    let mut is_in_corner = false;
    // A fallback repeats a shape for older programs.
    let mut is_in_fallback = false;
    let mut is_hidden = false;
    let mut runs = Vec::new();
    let mut font = Font::default();
    let mut text = String::new();
    walk(package.part(part)?, |node| {
        match node {
            Node::Open("Fallback", _) => is_in_fallback = true,
            Node::Close("Fallback") => is_in_fallback = false,
            _ if is_in_fallback => {}
            Node::Open("absoluteAnchor", _) => corner = None,
            Node::Open("from", _) => is_in_corner = true,
            Node::Close("from") => is_in_corner = false,
            Node::Open("row" | "col" | "t", _) => text.clear(),
            Node::Text(more) => text += more,
            Node::Close("row") if is_in_corner => corner.get_or_insert_default().0 = text.trim().parse().unwrap_or(0),
            Node::Close("col") if is_in_corner => corner.get_or_insert_default().1 = text.trim().parse().unwrap_or(0),
            Node::Open("cNvPr", tag) => is_hidden = tag.is_on("hidden"),
            Node::Open("r" | "fld", _) => font = Font::default(),
            Node::Open("rPr", tag) => {
                font = Font::of_drawing(tag.get("strike").as_deref(), tag.get("baseline").as_deref())
            }
            Node::Close("t") => runs.push(Run { text: std::mem::take(&mut text), font: Some(font) }),
            Node::Close("p" | "br") => runs.push(Run { text: " ".into(), font: None }),
            Node::Close("sp") => {
                let runs = std::mem::take(&mut runs);
                if !is_hidden {
                    details.add_text_box(corner, &Rich::new(&runs, Font::default()).marked());
                }
            }
            Node::Open("pic", _) => details.add_unread(Object::Picture),
            Node::Open("graphicData", tag) => {
                let is_chart = tag.get("uri").is_some_and(|uri| uri.contains("/chart"));
                details.add_unread(if is_chart { Object::Chart } else { Object::Other });
            }
            _ => {}
        }
        Ok(())
    })
}
