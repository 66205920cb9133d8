//! One section of a format code: the part between two semicolons.

use ssfmt::ast::Condition;

use super::digits::{Digits, general, shifted};

pub struct Section {
    pub condition: Option<Condition>,
    /// The sign of all numbers that the section is for.
    pub sign: Sign,
    /// The text on either side of the value, with any percent sign.
    pub before: String,
    pub after: String,
    pub body: Body,
    /// Each percent sign outside quotes multiplies by 100.
    pub percents: i32,
    has_colour: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sign {
    Any,
    Positive,
    Negative,
    Zero,
}

pub enum Body {
    /// The value is not shown.
    Nothing,
    General,
    Text,
    Date,
    Duration,
    Digits(Digits),
}

pub struct Shown {
    pub text: String,
    pub is_rounded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Token {
    /// A character that is quoted or escaped.
    Literal(char),
    /// A character that may have a meaning.
    Bare(char),
    General,
}

impl Token {
    pub fn is_placeholder(&self) -> bool {
        matches!(self, Self::Bare('0' | '#' | '?'))
    }
}

pub(super) fn split(code: &str) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut tokens = Vec::new();
    let mut brackets = Vec::new();
    let mut rest = code.chars();
    while let Some(sign) = rest.next() {
        match sign {
            ';' => sections.push(Section::new(&std::mem::take(&mut tokens), &std::mem::take(&mut brackets))),
            '"' => tokens.extend(rest.by_ref().take_while(|sign| *sign != '"').map(Token::Literal)),
            '\\' => tokens.extend(rest.next().map(Token::Literal)),
            // `_€` is a space as wide as the sign, and `*.` fills the cell with points.
            '_' => tokens.extend(rest.next().map(|_| Token::Literal(' '))),
            '*' => drop(rest.next()),
            '[' => {
                let inside: String = rest.by_ref().take_while(|sign| *sign != ']').collect();
                // `[$€-407]` is a currency with its locale.
                match inside.strip_prefix('$') {
                    Some(currency) => {
                        tokens.extend(currency.chars().take_while(|sign| *sign != '-').map(Token::Literal))
                    }
                    None => brackets.push(inside.to_lowercase()),
                }
            }
            'G' | 'g' if rest.as_str().get(..6).is_some_and(|word| word.eq_ignore_ascii_case("eneral")) => {
                rest.nth(5);
                tokens.push(Token::General);
            }
            _ => tokens.push(Token::Bare(sign)),
        }
    }
    sections.push(Section::new(&tokens, &brackets));
    sections
}

impl Section {
    fn new(tokens: &[Token], brackets: &[String]) -> Self {
        const COLOURS: [&str; 8] = ["red", "blue", "green", "cyan", "magenta", "yellow", "white", "color"];
        let is_elapsed = |inside: &String| ["h", "hh", "m", "mm", "s", "ss"].contains(&inside.as_str());
        let find = |wanted| tokens.iter().position(|token| *token == wanted);
        let (body, value) = if brackets.iter().any(is_elapsed) {
            (Body::Duration, 0..tokens.len())
        } else if let Some(at) = find(Token::General) {
            (Body::General, at..at + 1)
        } else if let Some(at) = find(Token::Bare('@')) {
            (Body::Text, at..at + 1)
        } else if is_date(tokens) {
            (Body::Date, 0..tokens.len())
        } else if let Some((digits, range)) = Digits::find(tokens) {
            (Body::Digits(digits), range)
        } else {
            (Body::Nothing, tokens.len()..tokens.len())
        };
        Self {
            condition: brackets.iter().find_map(|inside| condition(inside)),
            sign: Sign::Any,
            before: text(&tokens[..value.start]),
            after: text(&tokens[value.end..]),
            body,
            percents: tokens.iter().filter(|token| **token == Token::Bare('%')).count() as i32,
            has_colour: brackets.iter().any(|inside| COLOURS.iter().any(|colour| inside.starts_with(colour))),
        }
    }

    pub(super) fn show(&self, number: f64) -> Shown {
        let size = shifted(number.abs(), 2 * self.percents);
        let Shown { text: digits, is_rounded } = match &self.body {
            Body::Nothing => return Shown { text: self.before.trim().into(), is_rounded: false },
            Body::Digits(digits) => digits.show(size),
            _ => general(size),
        };
        let mut text = format!("{}{digits}{}", self.before, self.after).trim().to_owned();
        if number < 0.0 && self.adds_minus() && digits.contains(|sign| matches!(sign, '1'..='9')) {
            text = format!("-{}", text.strip_prefix('+').unwrap_or(&text));
        }
        Shown { text, is_rounded }
    }

    /// Whether the section's own text has a minus or a bracket.
    pub fn looks_negative(&self) -> bool {
        const MINUS: [char; 3] = ['-', '−', '–'];
        self.before.contains('(') || self.before.contains(MINUS) || self.after.trim_start().starts_with(MINUS)
    }

    /// A section for negative numbers shows their sign in its own way. Where that way is a colour, text needs a minus.
    pub fn adds_minus(&self) -> bool {
        match (self.sign, self.condition) {
            (Sign::Negative, _) => {
                let has_mark = |text: &str| text.contains(['▲', '△', '▼', '<']) || text.to_lowercase().contains("cr");
                self.has_colour && !self.looks_negative() && !has_mark(&self.before) && !has_mark(&self.after)
            }
            (_, Some(Condition::LessThan(bound) | Condition::LessOrEqual(bound))) if bound < 0.0 => {
                !self.looks_negative()
            }
            _ => true,
        }
    }
}

/// Programs also write units without quotes, as in `0 days`. A date has no digits but the fractions of its seconds.
fn is_date(tokens: &[Token]) -> bool {
    let is_letter = |token: &Token| matches!(token, Token::Bare(sign) if "ymdhse".contains(sign.to_ascii_lowercase()));
    match tokens.iter().position(Token::is_placeholder) {
        Some(at) => matches!(tokens[..at], [.., Token::Bare('s' | 'S'), Token::Bare('.' | ',') | Token::Literal('.')]),
        None => tokens.iter().any(is_letter),
    }
}

fn text(tokens: &[Token]) -> String {
    let signs = tokens.iter().filter_map(|token| match token {
        Token::Literal(sign) | Token::Bare(sign) => Some(*sign),
        Token::General => None,
    });
    signs.collect()
}

fn condition(inside: &str) -> Option<Condition> {
    let bound = inside.trim_start_matches(['<', '>', '=']);
    let make = match &inside[..inside.len() - bound.len()] {
        "<" => Condition::LessThan,
        "<=" => Condition::LessOrEqual,
        ">" => Condition::GreaterThan,
        ">=" => Condition::GreaterOrEqual,
        "=" => Condition::Equal,
        "<>" => Condition::NotEqual,
        _ => return None,
    };
    bound.trim().parse().ok().map(make)
}
