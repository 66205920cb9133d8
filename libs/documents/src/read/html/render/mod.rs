//! Walks the tree and tells the writer what each element shows. It keeps its own stack, so depth is no danger.

mod pictures;

use super::element::Role;
use super::list::List;
use super::look::flag;
use super::picture::Picture;
use super::tree::Id;
use super::writer::{Edge, Gap, Level, Mark, Target, Writer};
use super::{Page, grid};
use crate::Error;

/// What is written of an element and all that it holds.
pub fn render(page: &Page, top: Id, target: Target) -> Result<Writer, Error> {
    let tree = &page.tree;
    let mut renderer = Renderer {
        page,
        writer: Writer::new(target),
        lists: Vec::new(),
        fence: None,
        picture: None,
        drawing: None,
        link_start: 0,
    };
    let mut open: Vec<(Id, Level)> = Vec::new();
    let mut id = top;
    loop {
        page.check(renderer.writer.text.len())?;
        let level = renderer.writer.level();
        let mut next = match renderer.enter(id)? {
            Step::Into => {
                open.push((id, level));
                tree.first_child(id)
            }
            Step::Past(last) => {
                renderer.writer.return_to(level);
                tree.next(last).filter(|_| !open.is_empty())
            }
        };
        id = loop {
            if let Some(next) = next {
                break next;
            }
            let Some((ended, level)) = open.pop() else { return Ok(renderer.finish(top)) };
            renderer.leave(ended);
            renderer.writer.return_to(level);
            next = tree.next(ended).filter(|_| !open.is_empty());
        };
    }
}

enum Step {
    Into,
    /// Everything up to and with this sibling is written.
    Past(Id),
}

struct Renderer<'a> {
    page: &'a Page,
    writer: Writer,
    lists: Vec<List<'a>>,
    /// The outermost preformatted element, and the line that ends it.
    fence: Option<(Id, &'static str)>,
    /// A picture that counts only if there is no text.
    picture: Option<(Id, Picture)>,
    /// The outermost drawing whose labels are being written.
    drawing: Option<Id>,
    /// How long the text was when the last link began.
    link_start: usize,
}

impl Renderer<'_> {
    fn finish(mut self, top: Id) -> Writer {
        let tree = &self.page.tree;
        match self.picture.filter(|_| self.writer.text.is_empty()) {
            Some((id, Picture::Described)) if self.writer.target == Target::Value => {
                self.writer.words(self.picture_text(id));
            }
            Some((id, kind)) if tree.role(top) == Some(Role::Cell) => self.name_picture(id, kind),
            _ => {}
        }
        self.writer
    }

    fn enter(&mut self, id: Id) -> Result<Step, Error> {
        let tree = &self.page.tree;
        let text = tree.text(id);
        let Some(role) = tree.role(id) else {
            self.writer.words(text);
            return Ok(Step::Past(id));
        };
        if tree.has(id, flag::HIDDEN | flag::INVISIBLE) {
            return Ok(Step::Past(id));
        }
        self.set_apart(id, role);
        self.begin_look(id);
        let is_page = self.writer.target == Target::Page;
        match role {
            Role::Bold => self.writer.mark(Mark::Bold),
            Role::Italic => self.writer.mark(Mark::Italic),
            Role::Code => self.writer.mark(Mark::Code),
            Role::Link if !text.trim().is_empty() => {
                self.link_start = self.writer.text.len();
                self.writer.mark(Mark::Link(self.page.resolve(text.trim()).into()));
            }
            Role::Break => self.writer.line_break(),
            Role::Rule if is_page => self.writer.word("* * *"),
            Role::Heading(level) if is_page => self.writer.prefix("#".repeat(level.into()) + " ", String::new()),
            Role::Quote if is_page => self.writer.prefix("> ".into(), "> ".into()),
            Role::Preformatted if self.fence.is_none() => self.begin_preformatted(id),
            Role::Picture(kind) => self.picture(id, kind, kind != Picture::Described && !tree.has(id, flag::NAMED)),
            Role::Drawing { is_icon } => self.drawing(id, is_icon),
            Role::Input => self.writer.words(text),
            Role::Select { is_multiple } => {
                self.select(id, is_multiple);
                return Ok(Step::Past(id));
            }
            Role::Bullets | Role::Numbers { .. } => self.lists.push(List::of(tree, id)),
            Role::Item => {
                let marker = self.lists.last_mut().map_or("- ".into(), |list| list.marker(tree.details(id).number));
                let indent = if is_page { " ".repeat(marker.len()) } else { String::new() };
                self.writer.prefix(marker, indent);
            }
            Role::Table | Role::Row if is_page => return self.table(id, role),
            // Such a table is a sheet of its own.
            Role::Table if self.writer.target == Target::Value && grid::rows(tree, id).nth(1).is_some() => {
                self.writer.word("[table]");
                self.writer.gap(Gap::Line);
                return Ok(Step::Past(id));
            }
            _ => {}
        }
        Ok(Step::Into)
    }

    fn leave(&mut self, id: Id) {
        let Some(role) = self.page.tree.role(id) else { return };
        if matches!(role, Role::Bullets | Role::Numbers { .. }) {
            self.lists.pop();
        }
        // A link with no words shows an icon, which may be the only way to a file.
        let address = self.page.tree.text(id).trim();
        let leads_away = role == Role::Link && !address.is_empty() && !address.starts_with('#');
        if leads_away && self.link_start == self.writer.text.len() && self.writer.target != Target::Value {
            self.writer.word("link");
        }
        if let Some((_, fence)) = self.fence.take_if(|(outermost, _)| *outermost == id) {
            self.writer.is_preformatted = false;
            self.writer.gap(Gap::Line);
            self.writer.word(fence);
        }
        if matches!(self.place_in_formula(id), Some((Role::Fraction, _))) {
            self.writer.word(")");
        }
        if self.drawing.take_if(|outermost| *outermost == id).is_some() {
            self.writer.close_bracket();
            self.writer.gap(Gap::Space);
        }
        self.set_apart(id, role);
    }

    fn set_apart(&mut self, id: Id, role: Role) {
        let tree = &self.page.tree;
        self.writer.gap(self.gap_around(if tree.has(id, flag::BLOCK) { Role::Block } else { role }));
        if tree.has(id, flag::BOX) {
            self.writer.edge(Edge::Box);
        } else if tree.has(id, flag::MAY_BE_BOX) {
            self.writer.edge(Edge::Doubtful);
        }
    }

    fn gap_around(&self, role: Role) -> Gap {
        match role {
            Role::Title | Role::AppRoot => Gap::Paragraph,
            Role::Cell if self.writer.target != Target::Page => Gap::Line,
            Role::Item => Gap::Line,
            Role::Bullets | Role::Numbers { .. } if !self.lists.is_empty() => Gap::Line,
            Role::Block if self.writer.is_preformatted => Gap::Line,
            Role::Block | Role::Heading(_) | Role::Quote | Role::Preformatted | Role::Rule => Gap::Paragraph,
            Role::Bullets | Role::Numbers { .. } | Role::Table | Role::Caption | Role::Row | Role::Cell => {
                Gap::Paragraph
            }
            _ => Gap::None,
        }
    }

    fn begin_look(&mut self, id: Id) {
        let tree = &self.page.tree;
        for (flag, mark) in [(flag::STRUCK, Mark::Struck), (flag::RAISED, Mark::Raised), (flag::LOWERED, Mark::Lowered)]
        {
            if tree.has(id, flag) {
                self.writer.mark(mark);
            }
        }
        match self.place_in_formula(id) {
            Some((Role::Power, 1) | (Role::IndexAndPower, 2)) => self.writer.mark(Mark::Raised),
            Some((Role::Index | Role::IndexAndPower, 1)) => self.writer.mark(Mark::Lowered),
            Some((Role::Fraction, place)) => self.writer.word(if place == 0 { "(" } else { "/(" }),
            _ => {}
        }
        if self.writer.text.is_empty() {
            self.writer.indent += usize::from(tree.details(id).indent);
        }
    }

    /// If the parent is a power, an index or a fraction: its role, and which of its parts this is.
    fn place_in_formula(&self, id: Id) -> Option<(Role, usize)> {
        const MAX_NODES: usize = 8;
        let tree = &self.page.tree;
        let parent = tree.parent(id)?;
        let is_formula = |role: &Role| matches!(role, Role::Power | Role::Index | Role::IndexAndPower | Role::Fraction);
        let role = tree.role(parent).filter(is_formula)?;
        let mut parts = tree.children(parent).take(MAX_NODES).filter(|child| tree.role(*child).is_some());
        Some((role, parts.position(|part| part == id)?))
    }

    fn begin_preformatted(&mut self, id: Id) {
        let tree = &self.page.tree;
        let mut fence = "";
        if self.writer.target == Target::Page {
            fence = if tree.descendants(id).any(|node| tree.text(node).contains("```")) { "````" } else { "```" };
            let code = tree.shown(id, Role::Code).next().filter(|_| tree.text(id).is_empty());
            self.writer.word(&format!("{fence}{}", tree.text(code.unwrap_or(id))));
            self.writer.gap(Gap::Line);
            self.writer.is_preformatted = true;
        }
        self.fence = Some((id, fence));
    }

    /// A drop-down shows its first option until another is selected.
    fn select(&mut self, id: Id, is_multiple: bool) {
        let tree = &self.page.tree;
        let with = |is_selected| {
            tree.descendants(id).filter(move |node| tree.role(*node) == Some(Role::Choice { is_selected }))
        };
        let shown: Vec<Id> = if is_multiple {
            with(true).collect()
        } else {
            with(true).last().or_else(|| with(false).next()).into_iter().collect()
        };
        for (place, option) in shown.into_iter().enumerate() {
            self.writer.words(if place > 0 { ", " } else { "" });
            tree.children(option).for_each(|node| self.writer.words(tree.text(node)));
        }
        self.writer.edge(Edge::Box);
    }

    /// Rows that only lay out the page are read as prose, and the rows between them as tables.
    fn table(&mut self, id: Id, role: Role) -> Result<Step, Error> {
        let page = self.page;
        let tree = &page.tree;
        if role == Role::Row {
            let siblings = std::iter::successors(Some(id), |row| tree.next(*row));
            let run = siblings.take_while(|row| {
                tree.has(*row, flag::HIDDEN) || (grid::is_plain(tree, *row) && grid::has_columns(tree, *row))
            });
            let run: Vec<Id> = run.collect();
            let Some(last) = run.last().copied() else { return Ok(Step::Into) };
            grid::write(page, run.into_iter(), &mut self.writer)?;
            return Ok(Step::Past(last));
        }
        let is_box = grid::rows(tree, id).flat_map(|row| tree.shown(row, Role::Cell)).nth(1).is_none();
        if is_box || !grid::rows(tree, id).all(|row| grid::is_plain(tree, row)) {
            return Ok(Step::Into);
        }
        for caption in tree.shown(id, Role::Caption) {
            self.writer.word(&render(page, caption, Target::Cell)?.finish());
            self.writer.gap(Gap::Paragraph);
        }
        grid::write(page, grid::rows(tree, id), &mut self.writer)?;
        Ok(Step::Past(id))
    }
}
