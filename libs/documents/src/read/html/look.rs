//! How a tag and its style show an element, as flags.

use super::element::{Role, Tag};
use super::style::{Property, Style, Value};

/// Bits that say how an element is shown and what it holds.
pub mod flag {
    pub const HIDDEN: u16 = 1;
    /// It takes up its room, but shows nothing.
    pub const INVISIBLE: u16 = 1 << 1;
    pub const STRUCK: u16 = 1 << 2;
    pub const RAISED: u16 = 1 << 3;
    pub const LOWERED: u16 = 1 << 4;
    pub const HOLDS_TABLE: u16 = 1 << 5;
    /// It holds a table of several rows.
    pub const HOLDS_ROWS: u16 = 1 << 6;
    /// It holds a main heading or preformatted text, which cannot stand in one line of a Markdown table.
    pub const HOLDS_PROSE: u16 = 1 << 7;
    pub const HOLDS_TEXT: u16 = 1 << 8;
    /// It is on a line of its own, whatever its role.
    pub const BLOCK: u16 = 1 << 9;
    /// It is within a line, but in a box of its own, so that its text does not run into its neighbour's.
    pub const BOX: u16 = 1 << 10;
    /// Styles that are not known may make it a box.
    pub const MAY_BE_BOX: u16 = 1 << 11;
    /// Its children are boxes.
    pub const CONTAINER: u16 = 1 << 12;
    pub const MAY_BE_CONTAINER: u16 = 1 << 13;
    /// Only a stylesheet makes it hidden or invisible.
    pub const HIDDEN_BY_RULE: u16 = 1 << 14;
    /// It is a picture that the text names as not read.
    pub const NAMED: u16 = 1 << 15;
    pub const INHERITED: u16 = HIDDEN | INVISIBLE | STRUCK;
}

impl Tag<'_> {
    /// Whether its content is for a program, or stands in for what a browser shows instead.
    pub fn is_never_shown(&self) -> bool {
        matches!(self.name, "script" | "style" | "template" | "datalist")
            || matches!(self.name, "noscript" | "noembed" | "noframes" | "annotation" | "annotation-xml")
            || (self.is_svg && matches!(self.name, "title" | "desc" | "metadata" | "defs" | "symbol" | "mask"))
    }

    /// `has_unknown_styles` says that the page has a stylesheet elsewhere.
    pub fn flags(&self, role: Role, style: &Style, has_unknown_styles: bool) -> u16 {
        let display = style.get(Property::Display);
        let is_container = matches!(display, Some(Value::Container | Value::InlineContainer));
        let layout = set([(is_container, flag::CONTAINER), (style.may_be_container, flag::MAY_BE_CONTAINER)]);
        // A page that hides all of itself does so only until its scripts have run.
        if matches!(self.name, "html" | "body") {
            return layout;
        }
        let is_hidden_by_tag = self.is_never_shown()
            || self.get("hidden").is_some_and(|how| how != "until-found")
            || (self.is_svg && (self.get("display") == Some("none") || self.get("visibility") == Some("hidden")));
        let is_struck = matches!(self.name, "del" | "s" | "strike") || style.is(Property::Decoration, Value::Struck);
        let is_inline =
            matches!(role, Role::Inline | Role::Bold | Role::Italic | Role::Code | Role::Link | Role::Picture(_));
        let is_box = matches!(display, Some(Value::InlineBlock | Value::InlineContainer)) || self.is_box();
        let may_be_box = style.may_be_box
            || style.is(Property::Spacing, Value::Spaced)
            || (has_unknown_styles && !self.is_plain_formatting());
        let shift = if is_inline { self.shift(style) } else { 0 };
        let look = set([
            (is_hidden_by_tag || display == Some(Value::Hidden), flag::HIDDEN),
            (style.is(Property::Visibility, Value::Hidden), flag::INVISIBLE),
            (style.is_hidden_by_rule && !is_hidden_by_tag, flag::HIDDEN_BY_RULE),
            (is_struck, flag::STRUCK),
            (is_inline && matches!(display, Some(Value::Block | Value::Container)), flag::BLOCK),
            (is_box, flag::BOX),
            (may_be_box, flag::MAY_BE_BOX),
        ]);
        layout | shift | look
    }

    fn is_box(&self) -> bool {
        match self.name {
            "button" | "input" | "select" | "textarea" | "output" | "rt" | "mtd" | "mtr" => true,
            "text" | "foreignObject" => self.is_svg,
            "tspan" => ["x", "y", "dy"].iter().any(|place| self.has(place)),
            _ => false,
        }
    }

    fn is_plain_formatting(&self) -> bool {
        let is_formatting = matches!(self.name, "b" | "strong" | "i" | "em" | "u" | "font" | "mark" | "wbr");
        is_formatting && !self.has("class") && !self.has("id")
    }

    /// Word and the programs that write financial filings raise small text by its position.
    fn shift(&self, style: &Style) -> u16 {
        match (self.name, style.get(Property::Alignment)) {
            ("sup", _) | (_, Some(Value::Raised)) => flag::RAISED,
            ("sub", _) | (_, Some(Value::Lowered)) => flag::LOWERED,
            _ if self.style("position").is_some_and(|position| position == "relative")
                && self.style("font-size").is_some()
                && self.pixels("top").is_some_and(|top| top < -2.0) =>
            {
                flag::RAISED
            }
            _ => 0,
        }
    }
}

fn set<const N: usize>(flags: [(bool, u16); N]) -> u16 {
    flags.into_iter().filter(|(is_set, _)| *is_set).fold(0, |all, (_, flag)| all | flag)
}
