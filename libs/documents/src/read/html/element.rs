//! What an element means for the text, in a few bytes. The rest of its tag is forgotten.

use std::num::NonZeroU16;
use std::ops::Range;

use html5ever::Attribute;

/// The limit of the HTML standard.
const MAX_COLSPAN: u16 = 1_000;
/// A longer address is a whole file or a tracker's state.
const MAX_LINK_BYTES: usize = 2_000;
/// How wide a space is taken to be, to compare it with padding.
pub const PIXELS_A_SPACE: u16 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Inline,
    /// Inline, but in a box of its own, so that its text does not run into its neighbour's.
    Boxed,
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
    Image,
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

/// Bits that say how an element is shown and what it holds.
pub mod flag {
    pub const HIDDEN: u8 = 1;
    /// It takes up its room, but shows nothing.
    pub const INVISIBLE: u8 = 1 << 1;
    pub const STRUCK: u8 = 1 << 2;
    pub const RAISED: u8 = 1 << 3;
    pub const LOWERED: u8 = 1 << 4;
    pub const HOLDS_TABLE: u8 = 1 << 5;
    /// It holds a table of several rows.
    pub const HOLDS_ROWS: u8 = 1 << 6;
    /// It holds a main heading or preformatted text, which cannot stand in one line of a Markdown table.
    pub const HOLDS_PROSE: u8 = 1 << 7;
    pub const INHERITED: u8 = HIDDEN | INVISIBLE | STRUCK;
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
}

impl<'a> Tag<'a> {
    fn get(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }

    fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// As browsers do, it ignores what follows the digits.
    fn integer(&self, name: &str) -> Option<i32> {
        let text = self.get(name)?.trim();
        text.trim_end_matches(|sign: char| !sign.is_ascii_digit()).parse().ok()
    }

    /// A property of the inline style, in lower case. The last declaration wins.
    fn style(&self, property: &str) -> Option<String> {
        let mut declarations = self.get("style")?.rsplit(';').filter_map(|declaration| declaration.split_once(':'));
        let (_, value) = declarations.find(|(name, _)| name.trim().eq_ignore_ascii_case(property))?;
        Some(value.split('!').next()?.trim().to_ascii_lowercase())
    }

    fn pixels(&self, property: &str) -> Option<f32> {
        let length = self.style(property)?;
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

    pub fn role(&self) -> Role {
        match (self.role_by_name(), self.style("display").as_deref()) {
            (Role::Inline, Some("block" | "flex" | "grid" | "list-item" | "table-row")) => Role::Block,
            (Role::Inline, Some("table-cell")) => Role::Boxed,
            (Role::Block, Some("inline")) => Role::Inline,
            (role, _) => role,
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
            "img" => Role::Image,
            "input" => Role::Input,
            "select" => Role::Select { is_multiple: self.has("multiple") },
            "option" => Role::Choice { is_selected: self.has("selected") },
            "button" | "textarea" | "output" | "rt" | "mtd" | "mtr" => Role::Boxed,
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
            | "nav" | "p" | "search" | "section" | "summary" | "title" => Role::Block,
            _ => Role::Inline,
        }
    }

    /// Whether its content is for a program, or stands in for what a browser shows instead.
    pub fn is_never_shown(&self) -> bool {
        matches!(self.name, "script" | "style" | "template" | "svg" | "iframe" | "canvas" | "datalist")
            || matches!(self.name, "noscript" | "noembed" | "noframes" | "annotation" | "annotation-xml")
    }

    pub fn flags(&self, role: Role) -> u8 {
        // A page that hides all of itself does so only until its scripts have run.
        if matches!(self.name, "html" | "body") {
            return 0;
        }
        let is_hidden = self.is_never_shown()
            || self.get("hidden").is_some_and(|how| how != "until-found")
            || self.style("display").is_some_and(|display| display == "none");
        let is_invisible = self.style("visibility").is_some_and(|visibility| visibility == "hidden");
        let is_struck = matches!(self.name, "del" | "s" | "strike")
            || ["text-decoration", "text-decoration-line"]
                .iter()
                .any(|property| self.style(property).is_some_and(|lines| lines.contains("line-through")));
        let is_inline = matches!(role, Role::Inline | Role::Bold | Role::Italic | Role::Link);
        let shift = if is_inline { self.shift() } else { 0 };
        let flags = [(is_hidden, flag::HIDDEN), (is_invisible, flag::INVISIBLE), (is_struck, flag::STRUCK)];
        flags.into_iter().filter(|(is_set, _)| *is_set).fold(shift, |all, (_, flag)| all | flag)
    }

    /// Word and the programs that write financial filings raise small text by its position.
    fn shift(&self) -> u8 {
        match (self.name, self.style("vertical-align").as_deref()) {
            ("sup", _) | (_, Some("super")) => flag::RAISED,
            ("sub", _) | (_, Some("sub")) => flag::LOWERED,
            _ if self.style("position").is_some_and(|position| position == "relative")
                && self.style("font-size").is_some()
                && self.pixels("top").is_some_and(|top| top < -2.0) =>
            {
                flag::RAISED
            }
            _ => 0,
        }
    }

    /// The string for [`Details::text`].
    pub fn text(&self, role: Role) -> Option<&'a str> {
        match role {
            Role::Link | Role::Base => self.get("href").filter(|address| address.len() <= MAX_LINK_BYTES),
            Role::Image => self.get("alt"),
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
