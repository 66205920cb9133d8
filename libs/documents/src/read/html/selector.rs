//! CSS selectors, as far as one tag can be checked against them.

use cssparser::{Parser, Token};

use super::element::Tag;

/// A longer compound is checked only by its start.
const MAX_PARTS: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Part {
    Name(String),
    Class(String),
    Id(String),
}

#[derive(Clone, Default)]
pub struct Selector {
    /// What the element that it styles must have: `li` and `.new` of `ul > li.new:hover`.
    pub parts: Vec<Part>,
    /// Whether it asks for more than those parts, or stands in a media query.
    pub is_doubtful: bool,
    /// How many ids, classes and names it has. For a doubtful one this may be too high.
    pub specificity: [u8; 3],
}

impl Selector {
    /// Reads up to the end of the input. `None` if it styles a pseudo-element, which is no text of the page.
    pub fn parse(input: &mut Parser) -> Option<Self> {
        let mut selector = Self::default();
        let mut is_pseudo_element = false;
        let mut previous = Token::Comma;
        input.skip_whitespace();
        while let Ok(token) = input.next_including_whitespace().cloned() {
            if matches!(previous, Token::WhiteSpace(_) | Token::Delim('>' | '+' | '~')) {
                selector.parts.clear();
                selector.is_doubtful = true;
            }
            match (&previous, &token) {
                (Token::Colon, Token::Colon) => is_pseudo_element = true,
                (Token::Colon, Token::Ident(name)) if matches!(&**name, "before" | "after") => is_pseudo_element = true,
                (Token::Colon, Token::Ident(_)) | (_, Token::SquareBracketBlock) => selector.add(1, None),
                (Token::Delim('.'), Token::Ident(class)) => selector.add(1, Some(Part::Class(class.to_string()))),
                (_, Token::Ident(name)) => selector.add(2, Some(Part::Name(name.to_ascii_lowercase()))),
                (_, Token::IDHash(id)) => selector.add(0, Some(Part::Id(id.to_string()))),
                (_, Token::WhiteSpace(_)) if input.is_exhausted() => break,
                (_, Token::WhiteSpace(_) | Token::Colon | Token::Delim('.' | '*' | '>' | '+' | '~')) => {}
                _ => selector.add(0, None),
            }
            previous = token;
        }
        selector.is_doubtful |= !matches!(previous, Token::Ident(_) | Token::IDHash(_) | Token::Delim('*'));
        (!is_pseudo_element).then_some(selector)
    }

    /// `None` is a condition that cannot be checked.
    fn add(&mut self, place_in_specificity: usize, part: Option<Part>) {
        let count = &mut self.specificity[place_in_specificity];
        *count = count.saturating_add(1);
        match part {
            Some(part) if self.parts.len() < MAX_PARTS => self.parts.push(part),
            _ => self.is_doubtful = true,
        }
    }

    pub fn matches(&self, tag: &Tag) -> bool {
        self.parts.iter().all(|part| match part {
            Part::Name(name) => tag.name == name,
            Part::Class(class) => tag.classes().any(|own| own == class),
            Part::Id(id) => tag.get("id") == Some(id),
        })
    }
}
