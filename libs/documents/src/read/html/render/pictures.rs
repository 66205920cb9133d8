//! What stands in the text for a picture or a drawing.

use super::{Id, Picture, Renderer, Role, Target, flag};

impl<'a> Renderer<'a> {
    /// `is_adornment` says that it is named only where a cell has nothing else.
    pub(super) fn picture(&mut self, id: Id, kind: Picture, is_adornment: bool) {
        if self.writer.target != Target::Value && !is_adornment {
            self.name_picture(id, kind);
        } else if kind == Picture::Described || self.picture.is_none() {
            self.picture = Some((id, kind));
        }
    }

    pub(super) fn name_picture(&mut self, id: Id, kind: Picture) {
        let noun = kind.noun();
        self.writer.words(&match self.picture_text(id) {
            text if kind == Picture::Described => format!("[{noun}: {text}]"),
            "" => format!("[{noun}, not read]"),
            hint => format!("[{noun}, not read: {hint}]"),
        });
    }

    pub(super) fn drawing(&mut self, id: Id, is_icon: bool) {
        let tree = &self.page.tree;
        if self.drawing.is_some() {
            return;
        }
        if !tree.has(id, flag::HOLDS_TEXT) {
            let undescribed = if is_icon { Picture::Icon } else { Picture::Image };
            let kind = if self.picture_text(id).is_empty() { undescribed } else { Picture::Described };
            self.picture(id, kind, !tree.has(id, flag::NAMED));
        } else if self.writer.target != Target::Value {
            self.drawing = Some(id);
            self.writer.words(" [Drawing, of which only the labels are read: ");
        }
    }

    /// Its description or hint. A drawing may have that as a title within it.
    pub(super) fn picture_text(&self, id: Id) -> &'a str {
        let tree = &self.page.tree;
        let title = tree.children(id).find(|child| tree.role(*child) == Some(Role::Title));
        tree.text(title.and_then(|title| tree.first_child(title)).unwrap_or(id)).trim()
    }
}
