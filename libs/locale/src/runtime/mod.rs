//! The runtime's own messages, for a reader who has no command line.
//!
//! Errors, the reasons of gates and the like are English sentences, and journals keep them so. A message is therefore
//! known by its wording: each entry of `messages/en` has the words that the runtime writes, and its variables are read
//! back out of the text. A variable's name says what it may hold:
//!
//! | Begins with | Holds |
//! |---|---|
//! | `cause` | Another message, which is translated in turn |
//! | `text` | Anything that a person, a model or a server wrote |
//! | `n` (alone) or `n_` | A number, perhaps with `$` or `%` |
//! | `word` | A name without spaces, such as a host |
//! | Anything else | Any words within one clause, so no semicolon and no line end |
//!
//! A `cause` or `text` that ends an entry takes all the clauses that follow. So a `cause` that begins or ends an entry
//! stands there in every language. An entry with few fixed words needs `n` or `word`, or it fits texts that it is not
//! meant for.
//!
//! An entry's `.shown` attribute replaces English words that speak of the command line.

#[cfg(test)]
mod literals;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::sync::LazyLock;

use fluent_syntax::ast::{Expression, InlineExpression, PatternElement};

use crate::{Argument, Locale, Messages, Template};

macro_rules! files {
    ($tag:literal) => {
        &[
            include_str!(concat!("../../messages/", $tag, "/channels.ftl")),
            include_str!(concat!("../../messages/", $tag, "/configuration.ftl")),
            include_str!(concat!("../../messages/", $tag, "/failures.ftl")),
            include_str!(concat!("../../messages/", $tag, "/findings.ftl")),
            include_str!(concat!("../../messages/", $tag, "/gates.ftl")),
            include_str!(concat!("../../messages/", $tag, "/learning.ftl")),
            include_str!(concat!("../../messages/", $tag, "/objections.ftl")),
            include_str!(concat!("../../messages/", $tag, "/operating.ftl")),
            include_str!(concat!("../../messages/", $tag, "/scenarios.ftl")),
            include_str!(concat!("../../messages/", $tag, "/settings.ftl")),
            include_str!(concat!("../../messages/", $tag, "/tasks.ftl")),
            include_str!(concat!("../../messages/", $tag, "/toml.ftl")),
            include_str!(concat!("../../messages/", $tag, "/tools.ftl")),
        ]
    };
}

static MESSAGES: Messages = Messages::new(files!("en"), files!("zh-CN"));

/// What stands between two messages in one text.
const JOINT: &str = "; ";
/// How many joints one message may have within itself, or within what it quotes.
const MAX_CLAUSES: usize = 8;
/// How deep messages may be quoted within each other.
const MAX_DEPTH: usize = 16;
/// A longer line is shown as it is.
const MAX_BYTES: usize = 8_000;

/// Each message's id and wording, those with the most fixed words first.
static WORDINGS: LazyLock<Vec<(&str, Template)>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for message in MESSAGES.parsed(Locale::English) {
        let mut template = Template::default();
        for element in message.value.iter().flat_map(|pattern| &pattern.elements) {
            match element {
                PatternElement::TextElement { value } => template.add_words(value),
                PatternElement::Placeable { expression: Expression::Inline(inline) } => match inline {
                    InlineExpression::VariableReference { id } => template.add_value(id.name),
                    InlineExpression::StringLiteral { value } => template.add_words(value),
                    _ => {}
                },
                PatternElement::Placeable { .. } => {}
            }
        }
        all.push((message.id.name, template));
    }
    all.sort_by_cached_key(|(_, template)| Reverse(template.words().map(str::len).sum::<usize>()));
    all
});

impl Locale {
    /// A text of the runtime in this language, without advice for the command line. What is not known stays as it is,
    /// such as a server's own words.
    pub fn translate(self, text: &str) -> String {
        let line = |line: &str| if line.len() > MAX_BYTES { line.into() } else { self.clauses(line, 0) };
        text.split('\n').map(line).collect::<Vec<_>>().join("\n")
    }

    /// Whether the text begins with one of the runtime's messages.
    pub fn recognises(text: &str) -> bool {
        text.lines().next().is_some_and(|line| line.len() <= MAX_BYTES && Found::at_start_of(line).is_some())
    }

    fn clauses(self, text: &str, depth: usize) -> String {
        let mut shown = String::new();
        let mut rest = Some(text);
        while let Some(text) = rest {
            let (words, length, joint) = match Found::at_start_of(text) {
                Some(found) => (self.message(&found, depth), found.length, self.joint()),
                None => {
                    let clause = text.split(JOINT).next().unwrap_or_default();
                    (if is_command_advice(clause) { String::new() } else { clause.into() }, clause.len(), JOINT)
                }
            };
            if !shown.is_empty() && !words.is_empty() {
                shown += joint;
            }
            shown += &words;
            rest = text[length..].strip_prefix(JOINT);
        }
        shown
    }

    fn joint(self) -> &'static str {
        if self == Self::Chinese { "；" } else { JOINT }
    }

    fn message(self, Found { id, values, .. }: &Found, depth: usize) -> String {
        let argument = |name: &str, value: &str| match Kind::of(name) {
            Kind::Cause if depth < MAX_DEPTH => self.clauses(value, depth + 1),
            _ => value.to_owned(),
        };
        let arguments: Vec<(&str, Argument)> =
            values.iter().map(|(name, value)| (*name, argument(name, value).into())).collect();
        let shown = MESSAGES.get(self, &format!("{id}.shown"), &arguments);
        shown.or_else(|| MESSAGES.get(self, id, &arguments)).unwrap_or_default()
    }
}

/// A message within a text.
struct Found<'a> {
    id: &'static str,
    values: Vec<(&'a str, &'a str)>,
    /// In bytes.
    length: usize,
}

impl<'a> Found<'a> {
    /// The message that takes the fewest clauses, so that it does not swallow a second one of the same wording.
    fn at_start_of(text: &'a str) -> Option<Self> {
        let ends = text.match_indices(JOINT).map(|(end, _)| end).chain([text.len()]);
        let (id, template, mut values, mut length) = ends.take(MAX_CLAUSES).find_map(|end| {
            WORDINGS.iter().find_map(|(id, template)| Some((*id, template, fitting(template, &text[..end])?, end)))
        })?;
        if let Some((name, value)) = values.last_mut()
            && matches!(Kind::of(name), Kind::Cause | Kind::Text)
            && template.words().last() == Some("")
        {
            (*value, length) = (&text[length - value.len()..], text.len());
        }
        Some(Self { id, values, length })
    }
}

/// The values of `text`, if it has this wording and each variable may hold its value.
fn fitting<'a>(template: &'a Template, text: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    let values = template.read(text)?;
    // In "step `send` failed: out.md exists with other content", the path does not begin at "step".
    let swallows_a_lead = template.words().next() == Some("")
        && values.first().is_some_and(|(name, value)| Kind::of(name) != Kind::Cause && value.contains(": "));
    (!swallows_a_lead && values.iter().all(|(name, value)| Kind::of(name).may_hold(value))).then_some(values)
}

/// What a variable may hold.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Cause,
    Text,
    Number,
    Word,
    Phrase,
}

impl Kind {
    fn of(variable: &str) -> Self {
        match variable {
            _ if variable.starts_with("cause") => Self::Cause,
            _ if variable.starts_with("text") => Self::Text,
            _ if variable == "n" || variable.starts_with("n_") => Self::Number,
            _ if variable.starts_with("word") => Self::Word,
            _ => Self::Phrase,
        }
    }

    fn may_hold(self, value: &str) -> bool {
        match self {
            Self::Cause | Self::Text => true,
            Self::Number => value.trim_matches(['$', '%']).parse::<f64>().is_ok_and(f64::is_finite),
            Self::Word => !value.is_empty() && !value.contains(char::is_whitespace),
            Self::Phrase => !value.contains(JOINT),
        }
    }
}

fn is_command_advice(clause: &str) -> bool {
    clause.contains("`guildhall ")
}
