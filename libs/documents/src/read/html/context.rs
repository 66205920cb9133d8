//! The text that stands above each table, which may state its subject, its unit or its scale.

use std::collections::HashMap;

use super::Page;
use super::element::Role;
use super::look::flag;
use super::render::render;
use super::tables::Table;
use super::tree::{Id, ROOT};
use super::writer::Target;
use crate::Error;

/// How much is kept of a heading, and of the start and of the end of the text below it.
const KEPT_CHARS: usize = 120;
const JOINT: &str = " | ";

/// A heading and the text below it. The page itself is the section of level 0.
#[derive(Default)]
struct Section {
    level: u8,
    heading: String,
    /// Whether the heading is already a table's title.
    is_taken: bool,
    /// Since the heading, or since the section's last table.
    text: String,
    ends_in_block: bool,
}

impl Section {
    fn add(&mut self, text: &str, is_block: bool) {
        if text.is_empty() {
            return;
        }
        let follows_block = std::mem::replace(&mut self.ends_in_block, is_block);
        if !self.text.is_empty() {
            self.text += if is_block || follows_block { JOINT } else { " " };
        }
        self.text += &text.replace('\n', JOINT);
        self.text = shortened(&self.text);
    }
}

/// Leaves out the middle of a long text, and cuts only between words so that no number is cut.
fn shortened(text: &str) -> String {
    let head_end = text.char_indices().nth(KEPT_CHARS).map(|(at, _)| at);
    let tail_start = text.char_indices().nth_back(KEPT_CHARS).map(|(at, _)| at);
    let Some((head_end, tail_start)) = head_end.zip(tail_start).filter(|(end, start)| end < start) else {
        return text.into();
    };
    let is_in_word = |sign: char| sign.is_ascii_graphic();
    let head = text[..head_end].trim_end_matches(is_in_word).trim_end_matches([' ', '…']);
    format!("{head} … {}", text[tail_start..].trim_start_matches(is_in_word).trim_start())
}

impl Page {
    /// Gives each table its title and the text above it.
    pub(super) fn describe(&self, tables: &mut [Table]) -> Result<(), Error> {
        let tree = &self.tree;
        let mut waiting: HashMap<Id, &mut Table> = tables.iter_mut().map(|table| (table.id, table)).collect();
        let headings =
            tree.descendants(ROOT).filter(|id| matches!(tree.role(*id), Some(Role::Heading(_) | Role::Title)));
        let holders = tree.holders(headings.chain(waiting.keys().copied()));
        let mut sections = vec![Section::default()];
        let mut next = tree.first_child(ROOT);
        while let Some(id) = next.filter(|_| !waiting.is_empty()) {
            let is_holder = holders.contains(&id);
            next = if is_holder { tree.first_child(id) } else { tree.after(id, ROOT) };
            if let Some(table) = waiting.remove(&id) {
                self.describe_one(table, &mut sections)?;
                continue;
            }
            // Text has no flags of its own.
            let element = if tree.role(id).is_some() { id } else { tree.parent(id).unwrap_or(ROOT) };
            match tree.role(id) {
                _ if is_holder || tree.has(element, flag::HIDDEN | flag::INVISIBLE) => {}
                Some(Role::Title) => {}
                Some(Role::Heading(level)) => {
                    sections.retain(|section| section.level < level);
                    sections.push(Section { level, heading: shortened(&self.line(id)?), ..Section::default() });
                }
                role => {
                    let is_block = !matches!(role, None | Some(Role::Inline | Role::Bold | Role::Italic | Role::Link));
                    if let Some(section) = sections.last_mut() {
                        section.add(&render(self, id, Target::Value)?.finish(), is_block);
                        section.ends_in_block |= role == Some(Role::Break);
                    }
                }
            }
        }
        Ok(())
    }

    fn describe_one(&self, table: &mut Table, sections: &mut [Section]) -> Result<(), Error> {
        let Some((own, outer)) = sections.split_last_mut() else { return Ok(()) };
        let mut above: Vec<&str> = outer.iter().flat_map(|section| [&*section.heading, &section.text]).collect();
        match self.tree.shown(table.id, Role::Caption).next() {
            Some(caption) => table.title = self.line(caption)?,
            None if !own.is_taken => table.title.clone_from(&own.heading),
            None => {}
        }
        if table.title != own.heading {
            above.push(&own.heading);
        }
        above.push(&own.text);
        above.retain(|text| !text.is_empty());
        table.text_above = above.join(JOINT);
        own.is_taken = true;
        own.text.clear();
        Ok(())
    }

    fn line(&self, id: Id) -> Result<String, Error> {
        Ok(render(self, id, Target::Value)?.finish().replace('\n', " "))
    }
}
