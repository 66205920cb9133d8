//! Passes over the finished tree for what no single tag can tell.

use super::element::Role;
use super::look::flag;
use super::parse::{MAX_DEPTH, too_deep};
use super::picture::Picture;
use super::tree::{Id, ROOT, Tree};
use crate::Error;

/// How many pictures of each kind are named where they stand. The rest are counted.
const MAX_NAMED: usize = 5;

/// Shows the sections that a stylesheet hides. A script shows them in turn, as tabs, or once the page has loaded.
pub fn show_sections(tree: &mut Tree) {
    let is_section = |id: &Id| matches!(tree.role(*id), Some(Role::Table | Role::Heading(_)));
    let sections: Vec<Id> = tree.descendants(ROOT).filter(is_section).collect();
    let holders = tree.holders(sections.iter().copied());
    for id in holders.into_iter().chain(sections) {
        if tree.has(id, flag::HIDDEN_BY_RULE) {
            tree.remove_flags(id, flag::HIDDEN | flag::INVISIBLE);
        }
    }
}

/// Gives each element the look of its ancestors, and tells each what it holds.
pub fn spread_flags(tree: &mut Tree) -> Result<(), Error> {
    let mut open = vec![ROOT];
    let mut id = ROOT;
    while let Some(next) = tree.following(id, ROOT) {
        id = next;
        let parent = tree.parent(id).unwrap_or(ROOT);
        while open.pop_if(|last| *last != parent).is_some() {}
        if open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        tree.add_flags(id, given_by(tree, parent));
        let is_shown = !tree.has(parent, flag::HIDDEN | flag::INVISIBLE) && tree.role(parent) != Some(Role::Title);
        let held = match tree.role(id) {
            _ if tree.has(id, flag::HIDDEN) => 0,
            None | Some(Role::Input) if is_shown && !tree.text(id).trim().is_empty() => flag::HOLDS_TEXT,
            Some(Role::Table) if super::grid::rows(tree, id).nth(1).is_some() => flag::HOLDS_TABLE | flag::HOLDS_ROWS,
            Some(Role::Table) => flag::HOLDS_TABLE,
            Some(Role::Heading(1 | 2) | Role::Preformatted) => flag::HOLDS_PROSE,
            _ => 0,
        };
        for ancestor in open.iter().rev() {
            if tree.flags(*ancestor) & held == held {
                break;
            }
            tree.add_flags(*ancestor, held);
        }
        open.push(id);
    }
    Ok(())
}

/// The flags that an element's children get from it.
fn given_by(tree: &Tree, parent: Id) -> u16 {
    let mut flags = tree.flags(parent) & flag::INHERITED;
    if tree.has(parent, flag::CONTAINER) {
        flags |= flag::BOX;
    }
    if tree.has(parent, flag::MAY_BE_CONTAINER) {
        flags |= flag::MAY_BE_BOX;
    }
    if tree.role(parent) == Some(Role::Picture(Picture::Canvas)) {
        flags |= flag::HIDDEN;
    }
    flags
}

/// Chooses the pictures that the text names, and says how many others there are. Icons do not count.
pub fn name_pictures(tree: &mut Tree) -> usize {
    let (mut images, mut others) = (Vec::new(), Vec::new());
    for id in tree.descendants(ROOT).filter(|id| !tree.has(*id, flag::HIDDEN | flag::INVISIBLE)) {
        match tree.role(id) {
            Some(Role::Drawing { .. }) if tree.has(id, flag::HOLDS_TEXT) => {}
            Some(Role::Picture(Picture::Image) | Role::Drawing { is_icon: false }) => images.push(id),
            Some(Role::Picture(Picture::Embedded | Picture::Canvas)) => others.push(id),
            _ => {}
        }
    }
    for id in images.iter().take(MAX_NAMED).chain(others.iter().take(MAX_NAMED)) {
        tree.add_flags(*id, flag::NAMED);
    }
    images.len().saturating_sub(MAX_NAMED) + others.len().saturating_sub(MAX_NAMED)
}
