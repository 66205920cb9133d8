//! What an element means for the text, in a few bytes. The rest of its tag is forgotten.

use std::num::NonZeroU16;
use std::ops::Range;

use html5ever::Attribute;

use super::picture::Picture;

/// The limit of the HTML standard.
const MAX_COLSPAN: u16 = 1_000;
/// A longer address is a whole file or a tracker's state.
const MAX_LINK_BYTES: usize = 2_000;
/// Each rule of a stylesheet may be checked against all of an element's classes.
const MAX_CLASSES: usize = 100;
/// How wide a space is taken to be, to compare it with padding.
pub const PIXELS_A_SPACE: u16 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Inline,
    Block,
    /// With its level.
    Heading(u8),
    Quote,
    Preformatted,
    Break,
    Rule,
    Bold,
    Italic,
    Code,
    Link,
    Base,
    Picture(Picture),
    /// An inline SVG.
    Drawing {
        is_icon: bool,
    },
    /// The title of the page or of a drawing.
    Title,
    Script,
    /// The block into which a framework's script draws the page.
    AppRoot,
    /// A form's field, whose value is its text.
    Input,
    Select {
        is_multiple: bool,
    },
    Choice {
        is_selected: bool,
    },
    Bullets,
    Numbers {
        is_reversed: bool,
    },
    Item,
    Table,
    Caption,
    TableHead,
    TableBody,
    TableFoot,
    Row,
    Cell,
    Frame,
    /// MathML's `msup`, `msub`, `msubsup` and `mfrac`.
    Power,
    Index,
    IndexAndPower,
    Fraction,
}

/// The attributes that count. Most elements have none of them.
#[derive(Clone, Default, PartialEq)]
pub struct Details {
    /// Where the tree keeps a link's address, a picture's description, a field's value, a list's type, a code block's
    /// language, or a cell's exact number.
    pub text: Range<u32>,
    /// Where a list's numbers begin or go on.
    pub number: Option<i32>,
    pub colspan: Option<NonZeroU16>,
    pub rowspan: Option<NonZeroU16>,
    /// In pixels.
    pub indent: u16,
}

pub struct Tag<'a> {
    pub name: &'a str,
    pub attributes: &'a [Attribute],
    pub is_svg: bool,
}

impl<'a> Tag<'a> {
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// As browsers do, it ignores what follows the digits.
    fn integer(&self, name: &str) -> Option<i32> {
        let text = self.get(name)?.trim();
        text.trim_end_matches(|sign: char| !sign.is_ascii_digit()).parse().ok()
    }

    pub fn classes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.get("class").unwrap_or_default().split_ascii_whitespace().take(MAX_CLASSES)
    }

    /// The names and values of the inline style.
    pub fn declarations(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.get("style").unwrap_or_default().split(';').filter_map(|declaration| declaration.split_once(':'))
    }

    /// A property of the inline style, in lower case. The last declaration wins.
    pub fn style(&self, property: &str) -> Option<String> {
        let (_, value) = self.declarations().filter(|(name, _)| name.trim().eq_ignore_ascii_case(property)).last()?;
        Some(value.split('!').next()?.trim().to_ascii_lowercase())
    }

    pub fn pixels(&self, property: &str) -> Option<f32> {
        pixels(&self.style(property)?)
    }

    pub fn role(&self) -> Role {
        let is_app_root = matches!(self.get("id"), Some("root" | "app" | "__next" | "__nuxt"));
        match self.picture_role().unwrap_or_else(|| self.role_by_name()) {
            Role::Block if is_app_root => Role::AppRoot,
            Role::Block if self.style("display").is_some_and(|display| display == "inline") => Role::Inline,
            Role::Inline if self.style("display").is_some_and(|display| display == "block") => Role::Block,
            role => role,
        }
    }

    fn role_by_name(&self) -> Role {
        match self.name {
            "td" | "th" => Role::Cell,
            "tr" => Role::Row,
            "table" => Role::Table,
            "caption" => Role::Caption,
            "thead" => Role::TableHead,
            "tbody" => Role::TableBody,
            "tfoot" => Role::TableFoot,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Role::Heading(self.name.as_bytes()[1] - b'0'),
            "blockquote" => Role::Quote,
            "pre" | "xmp" | "listing" | "plaintext" => Role::Preformatted,
            "br" => Role::Break,
            "hr" => Role::Rule,
            "b" | "strong" => Role::Bold,
            "i" | "em" => Role::Italic,
            "code" => Role::Code,
            "a" => Role::Link,
            "base" => Role::Base,
            "title" => Role::Title,
            "script" if !self.get("type").is_some_and(|kind| kind.ends_with("json")) => Role::Script,
            "app-root" => Role::AppRoot,
            "input" => Role::Input,
            "select" => Role::Select { is_multiple: self.has("multiple") },
            "option" => Role::Choice { is_selected: self.has("selected") },
            "ul" | "menu" | "dir" => Role::Bullets,
            "ol" => Role::Numbers { is_reversed: self.has("reversed") },
            "li" => Role::Item,
            "frame" => Role::Frame,
            "msup" => Role::Power,
            "msub" => Role::Index,
            "msubsup" => Role::IndexAndPower,
            "mfrac" => Role::Fraction,
            "address" | "article" | "aside" | "body" | "center" | "dd" | "details" | "dialog" | "div" | "dl" | "dt"
            | "fieldset" | "figcaption" | "figure" | "footer" | "form" | "header" | "hgroup" | "legend" | "main"
            | "nav" | "p" | "search" | "section" | "summary" => Role::Block,
            _ => Role::Inline,
        }
    }

    /// The string for [`Details::text`].
    pub fn text(&self, role: Role) -> Option<&'a str> {
        match role {
            Role::Link | Role::Base => self.get("href").filter(|address| address.len() <= MAX_LINK_BYTES),
            Role::Picture(_) | Role::Drawing { .. } => self.hint(),
            Role::Numbers { .. } => self.get("type"),
            Role::Cell => self.get("x:num"),
            Role::Code | Role::Preformatted => {
                self.get("class")?.split_whitespace().find_map(|class| class.strip_prefix("language-"))
            }
            Role::Input => match self.get("type").unwrap_or_default().to_ascii_lowercase().as_str() {
                "checkbox" | "radio" => Some(if self.has("checked") { "☒" } else { "☐" }),
                "hidden" | "password" => None,
                _ => self.get("value"),
            },
            _ => None,
        }
    }

    pub fn details(&self, role: Role) -> Details {
        let mut details = Details::default();
        match role {
            Role::Numbers { .. } => details.number = self.integer("start"),
            Role::Item => details.number = self.integer("value"),
            Role::Cell => {
                let span = |span: i32| NonZeroU16::new(span.clamp(0, u16::MAX.into()) as u16);
                details.colspan = self.integer("colspan").and_then(|columns| span(columns.min(MAX_COLSPAN.into())));
                // A span of no rows reaches to the end of its group of rows.
                details.rowspan =
                    self.integer("rowspan").and_then(|rows| span(if rows == 0 { i32::MAX } else { rows }));
            }
            _ => {}
        }
        if matches!(role, Role::Cell | Role::Block) {
            let lengths =
                ["padding-left", "margin-left", "text-indent"].into_iter().filter_map(|name| self.pixels(name));
            details.indent = lengths.sum::<f32>() as u16;
        }
        details
    }
}

/// A CSS length.
pub fn pixels(length: &str) -> Option<f32> {
    let number = length.trim_end_matches(|sign: char| sign.is_ascii_alphabetic());
    let pixels_a_unit = match &length[number.len()..] {
        "em" | "rem" => 16.0,
        "pt" => 96.0 / 72.0,
        "cm" => 96.0 / 2.54,
        "in" => 96.0,
        _ => 1.0,
    };
    Some(number.parse::<f32>().ok()? * pixels_a_unit)
}
