//! A page's nodes in one array, at 24 bytes each. A general DOM takes ten times as much.

use std::collections::HashSet;
use std::ops::Range;

use super::element::{Details, Role, Tag};
use super::look::flag;

/// A node's place in the array.
pub type Id = u32;

pub const ROOT: Id = 0;
const NONE: Id = Id::MAX;

struct Node {
    parent: Id,
    /// For a first child this is the last child, which saves each parent a field.
    previous: Id,
    next: Id,
    content: Content,
}

enum Content {
    Text(Range<u32>),
    Element { role: Role, flags: u16, first_child: Id, details: u32 },
}

pub struct Tree {
    nodes: Vec<Node>,
    /// The first is for every element that has none of its own.
    details: Vec<Details>,
    strings: String,
}

impl Tree {
    pub fn new() -> Self {
        let mut tree = Self { nodes: Vec::new(), details: vec![Details::default()], strings: String::new() };
        tree.add(Content::Element { role: Role::Inline, flags: 0, first_child: NONE, details: 0 });
        tree
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.nodes[..]) + size_of_val(&self.details[..]) + self.strings.len()
    }

    pub fn newest(&self) -> Id {
        self.nodes.len() as Id - 1
    }

    fn node(&self, id: Id) -> &Node {
        &self.nodes[id as usize]
    }

    fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id as usize]
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        some(self.node(id).parent)
    }

    pub fn next(&self, id: Id) -> Option<Id> {
        some(self.node(id).next)
    }

    pub fn first_child(&self, id: Id) -> Option<Id> {
        match self.node(id).content {
            Content::Element { first_child, .. } => some(first_child),
            Content::Text(_) => None,
        }
    }

    /// `None` for text.
    pub fn role(&self, id: Id) -> Option<Role> {
        match self.node(id).content {
            Content::Element { role, .. } => Some(role),
            Content::Text(_) => None,
        }
    }

    pub fn flags(&self, id: Id) -> u16 {
        match self.node(id).content {
            Content::Element { flags, .. } => flags,
            Content::Text(_) => 0,
        }
    }

    /// Whether the node has any of the flags.
    pub fn has(&self, id: Id, flags: u16) -> bool {
        self.flags(id) & flags != 0
    }

    pub fn details(&self, id: Id) -> &Details {
        match self.node(id).content {
            Content::Element { details, .. } => &self.details[details as usize],
            Content::Text(_) => &self.details[0],
        }
    }

    /// A text node's text, or an element's [`Details::text`].
    pub fn text(&self, id: Id) -> &str {
        let range = match &self.node(id).content {
            Content::Text(range) => range,
            Content::Element { .. } => &self.details(id).text,
        };
        &self.strings[range.start as usize..range.end as usize]
    }

    pub fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.parent(id), |id| self.parent(*id))
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.first_child(id), |id| self.next(*id))
    }

    /// The children with this role that the page shows.
    pub fn shown(&self, id: Id, role: Role) -> impl Iterator<Item = Id> {
        self.children(id).filter(move |child| self.role(*child) == Some(role) && !self.has(*child, flag::HIDDEN))
    }

    /// In the order of the source.
    pub fn descendants(&self, top: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.first_child(top), move |id| self.following(*id, top))
    }

    /// The node that comes after `id` in the source, within `top`.
    pub fn following(&self, id: Id, top: Id) -> Option<Id> {
        self.first_child(id).or_else(|| self.after(id, top))
    }

    /// The node that comes after `id` and all that it holds, within `top`.
    pub fn after(&self, id: Id, top: Id) -> Option<Id> {
        let outwards = std::iter::once(id).chain(self.ancestors(id));
        outwards.take_while(|id| *id != top).find_map(|id| self.next(id))
    }

    /// The ancestors of all of these nodes.
    pub fn holders(&self, nodes: impl Iterator<Item = Id>) -> HashSet<Id> {
        let mut holders = HashSet::new();
        for id in nodes {
            for ancestor in self.ancestors(id) {
                if !holders.insert(ancestor) {
                    break;
                }
            }
        }
        holders
    }

    pub fn remove_flags(&mut self, id: Id, removed: u16) {
        if let Content::Element { flags, .. } = &mut self.node_mut(id).content {
            *flags &= !removed;
        }
    }

    pub fn add_flags(&mut self, id: Id, added: u16) {
        if let Content::Element { flags, .. } = &mut self.node_mut(id).content {
            *flags |= added;
        }
    }

    pub fn add_element(&mut self, tag: &Tag, role: Role, flags: u16) -> Id {
        let mut own = tag.details(role);
        if let Some(text) = tag.text(role) {
            own.text = self.keep(text);
        }
        let mut details = 0;
        if own != Details::default() {
            if self.details.last() != Some(&own) {
                self.details.push(own);
            }
            details = self.details.len() as u32 - 1;
        }
        self.add(Content::Element { role, flags, first_child: NONE, details })
    }

    fn add(&mut self, content: Content) -> Id {
        self.nodes.push(Node { parent: NONE, previous: NONE, next: NONE, content });
        self.newest()
    }

    fn keep(&mut self, text: &str) -> Range<u32> {
        let start = self.strings.len() as u32;
        self.strings.push_str(text);
        start..self.strings.len() as u32
    }

    /// Adds text as [`Self::insert`] adds a node. The parser hands text over in pieces, which are joined where that
    /// needs no copy.
    pub fn insert_text(&mut self, parent: Id, before: Option<Id>, text: &str) {
        let added = self.keep(text);
        if let Some(previous) = self.preceding(parent, before)
            && let Content::Text(range) = &mut self.node_mut(previous).content
            && range.end == added.start
        {
            range.end = added.end;
            return;
        }
        let id = self.add(Content::Text(added));
        self.insert(parent, before, id);
    }

    /// The child of `parent` that stands before `before`, or else its last.
    fn preceding(&self, parent: Id, before: Option<Id>) -> Option<Id> {
        let first = self.first_child(parent).filter(|first| Some(*first) != before)?;
        Some(self.node(before.unwrap_or(first)).previous)
    }

    /// Moves a node into `parent`, before its child `before` or else to the end.
    pub fn insert(&mut self, parent: Id, before: Option<Id>, id: Id) {
        self.detach(id);
        let preceding = self.preceding(parent, before);
        let behind = before.or(self.first_child(parent)).unwrap_or(id);
        let previous = std::mem::replace(&mut self.node_mut(behind).previous, id);
        let node = self.node_mut(id);
        node.parent = parent;
        node.next = before.unwrap_or(NONE);
        node.previous = if behind == id { id } else { previous };
        match preceding {
            Some(preceding) => self.node_mut(preceding).next = id,
            None => self.set_first_child(parent, id),
        }
    }

    pub fn detach(&mut self, id: Id) {
        let Node { parent, previous, next, .. } = *self.node(id);
        let Some(first) = some(parent).and_then(|parent| self.first_child(parent)) else { return };
        self.node_mut(some(next).unwrap_or(first)).previous = previous;
        if first == id {
            self.set_first_child(parent, next);
        } else {
            self.node_mut(previous).next = next;
        }
        self.node_mut(id).parent = NONE;
    }

    fn set_first_child(&mut self, parent: Id, child: Id) {
        if let Content::Element { first_child, .. } = &mut self.node_mut(parent).content {
            *first_child = child;
        }
    }
}

fn some(id: Id) -> Option<Id> {
    (id != NONE).then_some(id)
}
