//! What Word and PowerPoint files have in common: the package, marked text, symbol fonts, equations and tables.

pub mod embedded;
pub mod grid;
mod line;
pub mod math;
pub mod numerals;
mod package;
pub mod symbols;
#[cfg(all(test, feature = "pdf"))]
pub mod tests;

pub use line::Line;
pub use package::{Package, Part};

use super::one_line;
use super::xml::Element;

/// The children of an element, with each `AlternateContent` replaced by the content of one of its branches.
/// The branches show the same thing, for newer and for older programs, so reading all would double it.
pub fn children(parent: &Element) -> impl Iterator<Item = &Element> {
    parent.children.iter().flat_map(|child| match child.name.as_str() {
        "AlternateContent" => branch(child).map_or(&[][..], |branch| &branch.children),
        _ => std::slice::from_ref(child),
    })
}

fn branch(alternatives: &Element) -> Option<&Element> {
    const READABLE: [&str; 7] = ["t", "sym", "chart", "relIds", "oleObj", "pic", "numFmt"];
    let is_readable = |choice: &&Element| choice.descendants().any(|inner| READABLE.contains(&inner.name.as_str()));
    alternatives.all("Choice").find(is_readable).or(alternatives.at(&["Fallback"])).or(alternatives.at(&["Choice"]))
}

/// The note for something that is on the page and not in the text. `detail` may be empty.
pub fn not_read(what: &str, detail: &str) -> String {
    match one_line(detail).as_str() {
        "" => format!("[{what} not read]"),
        detail => format!("[{what} not read: {detail}]"),
    }
}

/// A paragraph behind its bullet or number, which may be empty.
pub fn list_item(marker: &str, text: &str) -> String {
    // With a space, item 2 and its text "500 bolts" would read as one number.
    let joins_digits = marker.ends_with(char::is_numeric) && text.starts_with(char::is_numeric);
    match marker {
        "" => text.into(),
        _ if text.is_empty() => marker.into(),
        _ if joins_digits => format!("{marker}\t{text}"),
        _ => format!("{marker} {text}"),
    }
}
