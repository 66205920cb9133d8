//! Builds the tree with `html5ever`, which mends broken markup as browsers do.

use std::borrow::Cow;
use std::cell::RefCell;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, ExpandedName, QualName, local_name, ns};

use super::element::{Role, Tag, flag};
use super::tree::{Id, ROOT, Tree};
use crate::Error;
use crate::read::Budget;

const MAX_DEPTH: usize = 2_000;
const CHUNK_BYTES: usize = 1024;
/// A page of nothing but `<p>a` needs twelve times its size. Only formatting that is left open, and that the parser
/// repeats in each paragraph, needs more.
const MAX_GROWTH: usize = 14;
const SPARE_BYTES: usize = 16 << 20;

/// Parses bit by bit, because the parser's time grows with the square of the depth.
pub fn parse(html: &str, budget: Budget) -> Result<Tree, Error> {
    let mut parser = html5ever::parse_document(Sink(RefCell::new(Tree::new())), Default::default());
    let mut rest = html;
    while !rest.is_empty() {
        let chunk;
        (chunk, rest) = rest.split_at(rest.ceil_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        budget.check(0)?;
        let tree = parser.tokenizer.sink.sink.0.borrow();
        if tree.ancestors(tree.newest()).nth(MAX_DEPTH).is_some() {
            return Err(too_deep());
        }
        if tree.bytes() > SPARE_BYTES + MAX_GROWTH * html.len() {
            return Err(Error::damaged("it leaves too many elements open"));
        }
    }
    let mut tree = parser.finish();
    spread_flags(&mut tree)?;
    Ok(tree)
}

fn too_deep() -> Error {
    Error::damaged(format!("its elements are nested more than {MAX_DEPTH} deep"))
}

/// Gives each element the look of its ancestors, and tells each what it holds.
fn spread_flags(tree: &mut Tree) -> Result<(), Error> {
    let mut open = vec![ROOT];
    let mut id = ROOT;
    while let Some(next) = tree.following(id, ROOT) {
        id = next;
        let parent = tree.parent(id).unwrap_or(ROOT);
        while open.pop_if(|last| *last != parent).is_some() {}
        if open.len() > MAX_DEPTH {
            return Err(too_deep());
        }
        tree.add_flags(id, tree.flags(parent) & flag::INHERITED);
        let held = match tree.role(id) {
            _ if tree.has(id, flag::HIDDEN) => 0,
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

struct Sink(RefCell<Tree>);

/// The parser holds handles only for the open elements, so their names need no room in the tree.
#[derive(Clone)]
struct Handle {
    /// `None` for a comment.
    id: Option<Id>,
    name: QualName,
    drops_text: bool,
}

impl Handle {
    fn unnamed(id: Option<Id>) -> Self {
        Self { id, name: QualName::new(None, ns!(), local_name!("")), drops_text: false }
    }
}

impl Sink {
    fn insert(&self, parent: Option<Id>, before: Option<Id>, child: NodeOrText<Handle>) {
        let Some(parent) = parent else { return };
        match child {
            NodeOrText::AppendText(text) => self.0.borrow_mut().insert_text(parent, before, &text),
            NodeOrText::AppendNode(Handle { id: Some(id), .. }) => self.0.borrow_mut().insert(parent, before, id),
            NodeOrText::AppendNode(_) => {}
        }
    }

    fn parent(&self, node: &Handle) -> Option<Id> {
        self.0.borrow().parent(node.id?)
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Tree;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Tree {
        self.0.into_inner()
    }

    fn get_document(&self) -> Handle {
        Handle::unnamed(Some(ROOT))
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        target.name.expanded()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Handle {
        let tag = Tag { name: &name.local, attributes: &attributes };
        // The parser moves all text but white space out from between a table's cells.
        let drops_text = tag.is_never_shown() || matches!(tag.name, "table" | "thead" | "tbody" | "tfoot" | "tr");
        Handle { id: Some(self.0.borrow_mut().add_element(&tag)), name, drops_text }
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        Handle::unnamed(None)
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        Handle::unnamed(None)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        if !(parent.drops_text && matches!(child, NodeOrText::AppendText(_))) {
            self.insert(parent.id, None, child);
        }
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.insert(self.parent(sibling), sibling.id, child);
    }

    fn append_based_on_parent_node(&self, element: &Handle, previous: &Handle, child: NodeOrText<Handle>) {
        match self.parent(element) {
            Some(_) => self.append_before_sibling(element, child),
            None => self.append(previous, child),
        }
    }

    fn remove_from_parent(&self, target: &Handle) {
        if let Some(id) = target.id {
            self.0.borrow_mut().detach(id);
        }
    }

    fn reparent_children(&self, from: &Handle, to: &Handle) {
        let (Some(from), Some(to)) = (from.id, to.id) else { return };
        let mut tree = self.0.borrow_mut();
        while let Some(child) = tree.first_child(from) {
            tree.insert(to, None, child);
        }
    }

    fn get_template_contents(&self, template: &Handle) -> Handle {
        template.clone()
    }

    fn same_node(&self, first: &Handle, second: &Handle) -> bool {
        first.id == second.id
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<Attribute>) {}
}
