//! Text with runs, as XLSX writes it for shared strings, cells and comments.

use super::events::Node;
use crate::font::{Font, Script};
use crate::workbook::rich::Run;

#[derive(Default)]
pub struct RunReader {
    runs: Vec<Run>,
    is_in_text: bool,
    /// Japanese text may carry its pronunciation, which is no part of it.
    is_in_reading: bool,
    font: Option<Font>,
}

impl RunReader {
    pub fn take(&mut self, node: Node) {
        match node {
            Node::Open("rPh", _) => self.is_in_reading = true,
            Node::Close("rPh") => self.is_in_reading = false,
            Node::Open("rPr", _) => self.font = Some(Font::default()),
            Node::Close("r") => self.font = None,
            Node::Open("t", _) if !self.is_in_reading => {
                self.is_in_text = true;
                self.runs.push(Run { text: String::new(), font: self.font });
            }
            Node::Close("t") => self.is_in_text = false,
            Node::Text(text) if self.is_in_text => self.runs.last_mut().into_iter().for_each(|run| run.text += text),
            _ => self.font.iter_mut().for_each(|font| set_font(font, node)),
        }
    }

    pub fn has_fonts(&self) -> bool {
        self.runs.iter().any(|run| run.font.is_some())
    }

    pub fn clear(&mut self) {
        self.runs.clear();
    }

    /// Gives the runs so far, and starts afresh.
    pub fn finish(&mut self) -> Vec<Run> {
        self.runs.drain(..).map(|run| Run { text: unescaped(&run.text), ..run }).collect()
    }
}

/// Applies one property of a font.
pub fn set_font(font: &mut Font, node: Node) {
    match node {
        Node::Open("strike", tag) => font.is_struck = tag.get("val").is_none() || tag.is_on("val"),
        Node::Open("vertAlign", tag) => font.script = Script::named(&tag.get("val").unwrap_or_default()),
        _ => {}
    }
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
fn unescaped(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("_x") {
        plain += before;
        let code = after.get(..5).and_then(|code| u32::from_str_radix(code.strip_suffix('_')?, 16).ok());
        match code.and_then(char::from_u32) {
            Some(sign) => {
                plain.push(sign);
                rest = &after[5..];
            }
            None => {
                plain += "_x";
                rest = after;
            }
        }
    }
    plain + rest
}
