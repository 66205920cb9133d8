//! The few CSS properties that change what text says.

#[derive(Clone, Copy, PartialEq)]
pub enum Property {
    Display,
    Visibility,
    Decoration,
    Alignment,
    /// Margins, padding, floats and positions, which may set an element apart from its neighbours.
    Spacing,
}

pub const PROPERTIES: usize = Property::Spacing as usize + 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Hidden,
    Inline,
    InlineBlock,
    Block,
    /// A flex or grid container, each of whose children is a box.
    Container,
    InlineContainer,
    Struck,
    Raised,
    Lowered,
    Spaced,
    /// Any value that leaves the text as it is.
    Other,
}

pub type Declaration = (Property, Value);

/// What applies to one element.
#[derive(Default)]
pub struct Style {
    pub values: [Option<Value>; PROPERTIES],
    /// A rule that cannot be checked may put the element into a box of its own.
    pub may_be_box: bool,
    /// Such a rule may do so to its children.
    pub may_be_container: bool,
    /// What hides it is a stylesheet, and not its own tag.
    pub is_hidden_by_rule: bool,
}

impl Style {
    pub fn get(&self, property: Property) -> Option<Value> {
        self.values[property as usize]
    }

    pub fn is(&self, property: Property, value: Value) -> bool {
        self.get(property) == Some(value)
    }
}

/// `None` if it is of no account for the text. The second result says whether it is `!important`.
pub fn declaration(name: &str, value: &str) -> Option<(Declaration, bool)> {
    let (value, priority) = value.split_once('!').unwrap_or((value, ""));
    let value = value.trim().to_ascii_lowercase();
    let is_length = || value.contains(|sign: char| ('1'..='9').contains(&sign));
    let declaration = match (name.trim().to_ascii_lowercase().as_str(), value.as_str()) {
        ("display", "none") => (Property::Display, Value::Hidden),
        ("display", "inline") => (Property::Display, Value::Inline),
        ("display", "inline-block" | "inline-table" | "table-cell") => (Property::Display, Value::InlineBlock),
        ("display", "block" | "flow-root" | "list-item" | "table" | "table-row") => (Property::Display, Value::Block),
        ("display", "flex" | "grid" | "-webkit-box" | "-webkit-flex" | "-ms-flexbox") => {
            (Property::Display, Value::Container)
        }
        ("display", "inline-flex" | "inline-grid") => (Property::Display, Value::InlineContainer),
        ("display", _) => (Property::Display, Value::Other),
        ("visibility", "hidden" | "collapse") => (Property::Visibility, Value::Hidden),
        ("visibility", _) => (Property::Visibility, Value::Other),
        ("text-decoration" | "text-decoration-line", lines) => {
            (Property::Decoration, if lines.contains("line-through") { Value::Struck } else { Value::Other })
        }
        ("vertical-align", "super") => (Property::Alignment, Value::Raised),
        ("vertical-align", "sub") => (Property::Alignment, Value::Lowered),
        // Prices raise their cents in this way, but labels are also lined up so.
        ("vertical-align", "top" | "text-top") => (Property::Spacing, Value::Spaced),
        ("vertical-align", _) => (Property::Alignment, Value::Other),
        ("float", "left" | "right") | ("position", "absolute" | "fixed") => (Property::Spacing, Value::Spaced),
        ("margin" | "margin-left" | "margin-right" | "padding" | "padding-left" | "padding-right", _)
            if is_length() =>
        {
            (Property::Spacing, Value::Spaced)
        }
        _ => return None,
    };
    Some((declaration, priority.trim().eq_ignore_ascii_case("important")))
}
