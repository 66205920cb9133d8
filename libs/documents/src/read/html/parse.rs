//! Builds the tree with `html5ever`, which mends broken markup as browsers do.

use std::borrow::Cow;
use std::cell::RefCell;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, Tracer, TreeSink};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{Attribute, ExpandedName, QualName, local_name, ns};

use super::element::{Role, Tag};
use super::picture::Picture;
use super::source;
use super::stylesheet::Stylesheet;
use super::tree::{Id, ROOT, Tree};
use crate::Error;
use crate::read::Budget;

pub const MAX_DEPTH: usize = 2_000;
/// A page of nothing but `<p>a` needs twelve times its size. Only formatting that is left open, and that the parser
/// repeats in each paragraph, needs more.
const MAX_GROWTH: usize = 14;
const SPARE_BYTES: usize = 16 << 20;

pub struct Parsed {
    pub tree: Tree,
    /// The tables within which the source breaks off.
    pub cut_tables: Vec<Id>,
}

/// Parses bit by bit, because the parser's time grows with the square of the depth.
pub fn parse(html: &str, budget: Budget) -> Result<Parsed, Error> {
    let sink = Sink { tree: RefCell::new(Tree::new()), stylesheet: source::stylesheet(html, budget)? };
    let mut parser = html5ever::parse_document(sink, Default::default());
    for chunk in source::chunks(html) {
        parser.process(chunk.into());
        budget.check(0)?;
        let tree = parser.tokenizer.sink.sink.tree.borrow();
        if tree.ancestors(tree.newest()).nth(MAX_DEPTH).is_some() {
            return Err(too_deep());
        }
        if tree.bytes() > SPARE_BYTES + MAX_GROWTH * html.len() {
            return Err(Error::damaged("it leaves too many elements open"));
        }
    }
    let open_tables = OpenTables::default();
    if !source::has_end(html) {
        parser.tokenizer.sink.trace_handles(&open_tables);
    }
    Ok(Parsed { tree: parser.finish(), cut_tables: open_tables.0.into_inner() })
}

pub fn too_deep() -> Error {
    Error::damaged(format!("its elements are nested more than {MAX_DEPTH} deep"))
}

/// Collects the tables among the elements that the parser still holds.
#[derive(Default)]
struct OpenTables(RefCell<Vec<Id>>);

impl Tracer for OpenTables {
    type Handle = Handle;

    fn trace_handle(&self, node: &Handle) {
        if node.name.local == local_name!("table") {
            self.0.borrow_mut().extend(node.id);
        }
    }
}

struct Sink {
    tree: RefCell<Tree>,
    stylesheet: Stylesheet,
}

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

fn drops_text(tag: &Tag, role: Role) -> bool {
    match role {
        Role::Title => false,
        // The parser moves all text but white space out from between a table's cells.
        Role::Table | Role::TableHead | Role::TableBody | Role::TableFoot | Role::Row => true,
        Role::Picture(Picture::Canvas) => true,
        _ if tag.is_svg => !matches!(tag.name, "text" | "tspan" | "textPath" | "a" | "foreignObject"),
        _ => tag.is_never_shown() || tag.name == "iframe",
    }
}

impl Sink {
    fn insert(&self, parent: Option<Id>, before: Option<Id>, child: NodeOrText<Handle>) {
        let Some(parent) = parent else { return };
        match child {
            NodeOrText::AppendText(text) => self.tree.borrow_mut().insert_text(parent, before, &text),
            NodeOrText::AppendNode(Handle { id: Some(id), .. }) => self.tree.borrow_mut().insert(parent, before, id),
            NodeOrText::AppendNode(_) => {}
        }
    }

    fn parent(&self, node: &Handle) -> Option<Id> {
        self.tree.borrow().parent(node.id?)
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Tree;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Tree {
        self.tree.into_inner()
    }

    fn get_document(&self) -> Handle {
        Handle::unnamed(Some(ROOT))
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        target.name.expanded()
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Handle {
        let tag = Tag { name: &name.local, attributes: &attributes, is_svg: name.ns == ns!(svg) };
        let role = tag.role();
        let flags = tag.flags(role, &self.stylesheet.style_of(&tag), self.stylesheet.is_partial);
        let id = self.tree.borrow_mut().add_element(&tag, role, flags);
        let drops_text = drops_text(&tag, role);
        Handle { id: Some(id), name, drops_text }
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
            self.tree.borrow_mut().detach(id);
        }
    }

    fn reparent_children(&self, from: &Handle, to: &Handle) {
        let (Some(from), Some(to)) = (from.id, to.id) else { return };
        let mut tree = self.tree.borrow_mut();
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
