//! The number styles of OpenDocument, rewritten as the format codes of Excel.

use std::collections::HashMap;

use super::events::{Node, Tag};

/// No number has more digits than these on either side of its point.
const MAX_DIGITS: usize = 30;
/// Excel has three sections for numbers, and LibreOffice no more.
const MAX_CONDITIONS: usize = 3;

#[derive(Default)]
pub struct Formats {
    by_name: HashMap<String, Format>,
    /// The name of the style that is being read, and what it has so far.
    open: Option<(String, Format)>,
    /// The digits that are being read. Text may stand among them.
    number: Option<Number>,
    text: String,
}

#[derive(Default)]
struct Format {
    section: String,
    is_percentage: bool,
    is_for_text: bool,
    /// The conditions under which other styles apply, with their names.
    others: Vec<(String, String)>,
}

struct Number {
    /// The places before the point from right to left, each with the text behind it.
    whole: Vec<String>,
    rest: String,
    /// Where the text that is being read belongs.
    position: usize,
}

impl Formats {
    pub fn take(&mut self, node: Node) {
        const KINDS: [&str; 4] = ["number-style", "currency-style", "percentage-style", "text-style"];
        match node {
            Node::Open(kind @ ("date-style" | "time-style" | "boolean-style"), tag) => {
                let section = match kind {
                    "date-style" => "yyyy-mm-dd".into(),
                    "time-style" => "[h]:mm:ss".into(),
                    _ => r#""TRUE";"TRUE";"FALSE""#.into(),
                };
                self.by_name.insert(tag.get("name").unwrap_or_default(), Format { section, ..Format::default() });
            }
            Node::Open(kind, tag) if KINDS.contains(&kind) => {
                let format = Format {
                    is_percentage: kind == "percentage-style",
                    is_for_text: kind == "text-style",
                    ..Format::default()
                };
                self.open = Some((tag.get("name").unwrap_or_default(), format));
            }
            Node::Close(kind) if KINDS.contains(&kind) => self.by_name.extend(self.open.take()),
            _ => self.take_part(node),
        }
    }

    fn take_part(&mut self, node: Node) {
        let Some((_, format)) = &mut self.open else { return };
        match (node, &mut self.number) {
            (Node::Open("text" | "currency-symbol", _), _) => self.text.clear(),
            (Node::Text(text), _) => self.text += text,
            (Node::Close("text" | "currency-symbol"), _) => {
                format.section += &escaped(&self.text, format.is_percentage)
            }
            (Node::Open("text-content", _), _) => format.section += "@",
            (Node::Open("text-properties", tag), _) if tag.get("color").is_some_and(|colour| colour != "#000000") => {
                format.section.insert_str(0, "[Red]");
            }
            (Node::Open("number", tag), _) => self.number = Some(Number::new(tag)),
            (Node::Open("embedded-text", tag), Some(number)) => {
                number.position = digits(tag, "position").unwrap_or(0);
                self.text.clear();
            }
            (Node::Close("embedded-text"), Some(number)) => {
                number.whole.resize(number.whole.len().max(number.position + 1), "#".into());
                number.whole[number.position] += &escaped(&self.text, false);
            }
            (Node::Close("number"), Some(number)) => {
                format.section.extend(number.whole.drain(..).rev().chain([std::mem::take(&mut number.rest)]));
            }
            (Node::Open("scientific-number", tag), _) => {
                let whole = "#".repeat(digits(tag, "exponent-interval").unwrap_or(1).saturating_sub(1));
                let exponent = "0".repeat(digits(tag, "min-exponent-digits").unwrap_or(2).max(1));
                format.section += &format!("{whole}0{}E+{exponent}", decimals(tag));
            }
            (Node::Open("fraction", tag), _) => {
                let places = |name| "?".repeat(digits(tag, name).unwrap_or(1).max(1));
                let whole = if tag.get("min-integer-digits").is_some() { "# " } else { "" };
                let fixed = tag.number::<u32>("denominator-value").map(|denominator| denominator.to_string());
                let denominator = fixed.unwrap_or_else(|| places("min-denominator-digits"));
                format.section += &format!("{whole}{}/{denominator}", places("min-numerator-digits"));
            }
            (Node::Open("map", tag), _) if format.others.len() < MAX_CONDITIONS => {
                let condition = tag.get("condition").unwrap_or_default().replace("value()", "").replace("!=", "<>");
                format.others.push((condition.replace(' ', ""), tag.get("apply-style-name").unwrap_or_default()));
            }
            _ => {}
        }
    }

    pub fn code(&self, name: &str) -> Option<String> {
        let format = self.by_name.get(name)?;
        let mut code = String::new();
        for (position, (condition, other)) in format.others.iter().enumerate() {
            // In a code, the last section for numbers takes all that are left, and the one for text follows it.
            if !(format.is_for_text && position + 1 == format.others.len()) {
                code += &format!("[{condition}]");
            }
            code += self.by_name.get(other).map_or("General", |other| &other.section);
            code.push(';');
        }
        Some(code + &format.section)
    }
}

impl Number {
    fn new(tag: Tag) -> Self {
        let thousands = tag.number::<f64>("display-factor").map_or(0.0, |factor| (factor.log10() / 3.0).round());
        let commas = ",".repeat((thousands as usize).min(MAX_DIGITS));
        let is_grouped = tag.is_on("grouping");
        let least = digits(tag, "min-integer-digits").unwrap_or(0);
        let has_decimals = tag.get("decimal-places").is_some();
        if !has_decimals && commas.is_empty() && !is_grouped && least <= 1 {
            return Self { whole: Vec::new(), rest: "General".into(), position: 0 };
        }
        let mut whole = vec!["0".to_owned(); least];
        whole.resize(least.max(if is_grouped { 4 } else { 1 }), "#".into());
        if is_grouped {
            whole[3].push(',');
        }
        Self { whole, rest: decimals(tag) + &commas, position: 0 }
    }
}

fn digits(tag: Tag, name: &str) -> Option<usize> {
    tag.number(name).map(|count: usize| count.min(MAX_DIGITS))
}

fn decimals(tag: Tag) -> String {
    let most = digits(tag, "decimal-places").unwrap_or(0);
    let least = digits(tag, "min-decimal-places").unwrap_or(most).min(most);
    if most == 0 { String::new() } else { format!(".{}{}", "0".repeat(least), "#".repeat(most - least)) }
}

/// Only in a percentage's style does the percent sign multiply.
fn escaped(text: &str, is_percentage: bool) -> String {
    text.chars().map(|sign| if sign == '%' && is_percentage { "%".into() } else { format!("\\{sign}") }).collect()
}
