//! Tells the pictures that may hold content from those that adorn the page.

use super::element::{Role, Tag};

/// A picture that is no wider or no higher than this is an icon, a rule or a banner.
const ICON_PIXELS: f32 = 64.0;
/// One as thin as this keeps a distance or counts visits.
const SPACER_PIXELS: f32 = 4.0;
/// How the classes of icon fonts begin.
const ICON_CLASSES: [&str; 5] = ["fa-", "bi-", "mdi-", "icon-", "glyphicon-"];
const MAX_HINT_BYTES: usize = 60;

#[derive(Clone, Copy, PartialEq)]
pub enum Picture {
    /// The element's text describes it. That of the other kinds is a hint at most, such as a file's name.
    Described,
    /// It is named only where a table's cell has nothing else.
    Icon,
    Image,
    /// An `iframe`, an `object` or an `embed`.
    Embedded,
    Canvas,
}

impl Picture {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Described | Self::Image => "Image",
            Self::Icon => "Icon",
            Self::Embedded => "Embedded content",
            Self::Canvas => "Canvas",
        }
    }
}

impl<'a> Tag<'a> {
    /// `None` if it is no picture.
    pub fn picture_role(&self) -> Option<Role> {
        let kind = match self.name {
            "svg" => return Some(Role::Drawing { is_icon: self.is_adornment() }),
            "img" if self.description().is_some() => Picture::Described,
            "img" | "iframe" | "canvas" if self.is_spacer() => return None,
            "img" if self.is_adornment() || self.has("alt") => Picture::Icon,
            "img" => Picture::Image,
            "iframe" | "embed" => Picture::Embedded,
            "object" if self.has("data") => Picture::Embedded,
            "canvas" => Picture::Canvas,
            "i" | "span" if self.classes().any(is_icon_class) => Picture::Icon,
            _ => return None,
        };
        Some(Role::Picture(kind))
    }

    pub fn description(&self) -> Option<&'a str> {
        ["alt", "aria-label", "title"]
            .into_iter()
            .find_map(|name| self.get(name).filter(|text| !text.trim().is_empty()))
    }

    /// What may tell one picture from another. Its whole address would only fill the prompt.
    pub fn hint(&self) -> Option<&'a str> {
        let address = self.get("src").or(self.get("data")).filter(|address| !address.starts_with("data:"));
        let file = address.and_then(|address| address.split(['?', '#']).next()?.rsplit('/').next());
        let class = self.get("class").filter(|_| !self.is_svg && self.classes().any(is_icon_class));
        self.description().or(file.or(class).filter(|hint| hint.len() <= MAX_HINT_BYTES))
    }

    fn is_spacer(&self) -> bool {
        let is_named_so = |file: &str| ["spacer.", "blank.", "pixel."].iter().any(|name| file.starts_with(name));
        self.shorter_side().is_some_and(|side| side <= SPACER_PIXELS) || self.hint().is_some_and(is_named_so)
    }

    fn is_adornment(&self) -> bool {
        self.shorter_side().is_some_and(|side| side <= ICON_PIXELS)
            || self.get("aria-hidden") == Some("true")
            || matches!(self.get("role"), Some("presentation" | "none"))
            || self.classes().any(|class| class == "icon" || is_icon_class(class))
    }

    /// In pixels, if the tag states it.
    fn shorter_side(&self) -> Option<f32> {
        let stated = |side| self.pixels(side).or_else(|| super::element::pixels(self.get(side)?));
        let view = || self.get("viewBox")?.rsplit([' ', ',']).next()?.parse().ok();
        ["width", "height"].into_iter().filter_map(stated).reduce(f32::min).or_else(view)
    }
}

fn is_icon_class(class: &str) -> bool {
    ICON_CLASSES.iter().any(|start| class.starts_with(start))
}
