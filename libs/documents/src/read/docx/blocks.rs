//! Paragraphs, and what stands between them.

use super::{Reader, fields};
use crate::Error;
use crate::read::ooxml::{children, embedded, list_item};
use crate::read::xml::Element;

const MAX_HEADING_LEVEL: usize = 6;

impl Reader<'_> {
    /// Each block is followed by an empty line.
    pub(super) fn blocks(&mut self, parent: &Element) -> Result<String, Error> {
        let mut text = String::new();
        // Paragraphs whose ends were deleted. They join the next one.
        let mut joined = Vec::new();
        let is_marker = |name: &str| name.ends_with("Start") || name.ends_with("End") || name == "proofErr";
        let mut blocks = children(parent).filter(|child| !is_marker(&child.name)).peekable();
        while let Some(child) = blocks.next() {
            let block = match child.name.as_str() {
                "p" => {
                    joined.push(child);
                    if has_deleted_end(child) && blocks.peek().is_some_and(|next| next.name == "p") {
                        continue;
                    }
                    self.paragraph(child, &std::mem::take(&mut joined))?
                }
                "tbl" => self.table(child)?,
                "sdt" => fields::control(child, self.blocks(child)?),
                "altChunk" => embedded::chunk(self.part, child)?,
                "del" | "moveFrom" | "sdtPr" | "sectPr" | "tcPr" | "background" => continue,
                _ => self.blocks(child)?,
            };
            if !block.trim().is_empty() {
                text.extend([block.trim_end(), "\n\n"]);
            }
            self.part.package.check(text.len())?;
        }
        Ok(text)
    }

    /// `paragraph` gives the style and the number. It is the last of `pieces`, which give the text.
    fn paragraph(&mut self, paragraph: &Element, pieces: &[&Element]) -> Result<String, Error> {
        let no_properties = Element::default();
        let properties = paragraph.at(&["pPr"]).unwrap_or(&no_properties);
        let style = self.document.styles.of_paragraph(paragraph);
        let heading = style.heading;
        let list = style.list.overridden_by(properties);
        let mark = self.document.styles.of_run(self.table_style, style.run, properties.at(&["rPr"]));

        // A hidden paragraph still counts, which is how Word skips a number. A bare section break does not.
        let is_section_break = properties.at(&["sectPr"]).is_some() && paragraph.descendant("r").is_none();
        let is_counted = !is_section_break && !has_deleted_end(paragraph);
        let item = is_counted.then(|| self.document.numbering.next(list, properties.setting(&["pStyle"]))).flatten();

        let (text, anchored) = self.inline_text(pieces)?;
        let is_empty = text.trim().is_empty();
        let item = item.filter(|item| !is_empty || !mark.is_hidden() && item.marker != "-");
        let (indent, marker) = item.map_or((0, String::new()), |item| (item.level, item.marker));
        self.part.package.count_repeat(marker.len())?;
        let line = match heading {
            _ if is_empty && marker.is_empty() => String::new(),
            Some(level) => format!("{} {}", "#".repeat(level.min(MAX_HEADING_LEVEL)), list_item(&marker, text.trim())),
            None if marker.is_empty() => text.trim_start_matches('\n').trim_end().into(),
            None => "  ".repeat(indent) + &list_item(&marker, text.trim()),
        };
        let blocks = [line].into_iter().chain(anchored).filter(|block| !block.is_empty());
        Ok(blocks.collect::<Vec<_>>().join("\n\n"))
    }
}

fn has_deleted_end(paragraph: &Element) -> bool {
    ["del", "moveFrom"].into_iter().any(|change| paragraph.at(&["pPr", "rPr", change]).is_some())
}
