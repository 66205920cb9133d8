//! SmartArt as a nested list, since the nesting says who reports to whom or what belongs to what.

use std::collections::{HashMap, HashSet};

use super::text;
use crate::Error;
use crate::read::ooxml::Part;
use crate::read::ooxml::grid::cell_text;
use crate::read::xml::Element;

const MAX_INDENT: usize = 12;

pub fn markdown(data: &Part) -> Result<String, Error> {
    let list = |name| data.root.at(&[name]).map_or(&[][..], |list| &list.children);
    let points: Vec<(&str, &Element)> =
        list("ptLst").iter().filter_map(|point| Some((point.attribute("modelId")?, point))).collect();
    let points_by_id: HashMap<&str, &Element> = points.iter().copied().collect();
    let children = children_by_parent(list("cxnLst"));

    // The tree is walked from its root, and then from each point that the root does not lead to.
    let roots = points.iter().filter(|(_, point)| point.attribute("type") == Some("doc"));
    let mut pending: Vec<(&str, usize)> = roots.chain(&points).rev().map(|(id, _)| (*id, 0)).collect();
    let mut visited = HashSet::new();
    let mut items = String::new();
    while let Some((id, depth)) = pending.pop() {
        let Some(point) = points_by_id.get(id).filter(|_| visited.insert(id)) else { continue };
        let text = point.at(&["t"]).map(|body| text::body(data, body, &[])).transpose()?.unwrap_or_default();
        if !text.is_empty() {
            items += &format!("\n{}- {}", "  ".repeat(depth.min(MAX_INDENT)), cell_text(&text));
        }
        let depth = depth + usize::from(!text.is_empty());
        pending.extend(children.get(id).into_iter().flatten().rev().map(|(_, child)| (*child, depth)));
    }
    Ok(if items.is_empty() { "[Diagram with no text]".into() } else { format!("[Diagram]{items}") })
}

/// Each point's children in their order, with their positions.
fn children_by_parent(connections: &[Element]) -> HashMap<&str, Vec<(u32, &str)>> {
    let mut children: HashMap<&str, Vec<(u32, &str)>> = HashMap::new();
    for connection in
        connections.iter().filter(|connection| matches!(connection.attribute("type"), None | Some("parOf")))
    {
        if let Some((parent, child)) = connection.attribute("srcId").zip(connection.attribute("destId")) {
            children.entry(parent).or_default().push((connection.number("srcOrd").unwrap_or(0), child));
        }
    }
    for siblings in children.values_mut() {
        siblings.sort_by_key(|(position, _)| *position);
    }
    children
}
