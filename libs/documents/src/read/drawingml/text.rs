//! The text of a shape, a table's cell or a chart's title.

use crate::Error;
use crate::font::Font;
use crate::read::ooxml::numerals::numeral;
use crate::read::ooxml::symbols::{self, Fonts};
use crate::read::ooxml::{Line, Part, children, list_item, math};
use crate::read::symbol_fonts::SymbolFont;
use crate::read::xml::Element;

const LEVELS: usize = 9;

/// One line for each paragraph. `inherited` has the list styles of the shape's layout and master, nearest first.
pub fn body(part: &Part, body: &Element, inherited: &[&Element]) -> Result<String, Error> {
    let mut lines = Vec::new();
    let mut counters = Counters::default();
    for paragraph in children(body).filter(|child| child.name == "p") {
        let own = paragraph.at(&["pPr"]);
        let level = own.and_then(|own| own.number("lvl")).unwrap_or(0).min(LEVELS - 1);
        let level_name = format!("lvl{}pPr", level + 1);
        let styles = body.at(&["lstStyle"]).into_iter().chain(inherited.iter().copied());
        let styles: Vec<&Element> = styles.filter_map(|style| style.at(&[&level_name])).collect();
        let run_defaults: Vec<&Element> = styles.iter().filter_map(|style| style.at(&["defRPr"])).collect();
        let text = runs(part, paragraph, &run_defaults)?;
        // An empty paragraph shows no bullet, and takes no number.
        if !text.trim().is_empty() {
            let properties: Vec<&Element> = own.into_iter().chain(styles).collect();
            let marker = counters.marker(level, &properties);
            let indent = if marker.is_empty() { 0 } else { level };
            lines.push("  ".repeat(indent) + &list_item(&marker, text.trim()));
        }
        part.package.check(0)?;
    }
    Ok(lines.join("\n"))
}

fn runs(part: &Part, paragraph: &Element, defaults: &[&Element]) -> Result<String, Error> {
    let mut line = Line::default();
    for child in children(paragraph) {
        match child.name.as_str() {
            "br" => line.push_plain("\n"),
            "m" => child.children.iter().for_each(|equation| line.push_equation(math::linear(equation))),
            "oMath" | "oMathPara" => line.push_equation(math::linear(child)),
            "r" | "fld" => {
                let properties: Vec<&Element> =
                    child.at(&["rPr"]).into_iter().chain(defaults.iter().copied()).collect();
                let text = fonts(&properties).shown(child.at(&["t"]).map_or("", |text| &text.text));
                match child.at(&["rPr", "hlinkClick"]).map(|link| part.address(link)).transpose()?.flatten() {
                    Some(address) => line.push(&format!("[{text}]({address})"), look(&properties)),
                    None => line.push(&text, look(&properties)),
                }
            }
            _ => {}
        }
    }
    Ok(line.finish())
}

fn look(properties: &[&Element]) -> Font {
    let attribute = |name| properties.iter().find_map(|properties| properties.attribute(name));
    Font::of_drawing(attribute("strike"), attribute("baseline"))
}

fn fonts(properties: &[&Element]) -> Fonts {
    let font = |name| SymbolFont::named(typeface(properties, name)?);
    let latin = font("latin");
    Fonts { ascii: latin, latin, private: font("sym").or(latin) }
}

fn typeface<'a>(properties: &[&'a Element], name: &str) -> Option<&'a str> {
    properties.iter().find_map(|properties| properties.at(&[name])?.attribute("typeface"))
}

/// The list that is being numbered at each level.
#[derive(Default)]
struct Counters([Option<Count>; LEVELS]);

struct Count {
    scheme: String,
    start: u32,
    number: u32,
}

impl Counters {
    fn marker(&mut self, level: usize, properties: &[&Element]) -> String {
        let is_bullet = |child: &&Element| matches!(child.name.as_str(), "buNone" | "buChar" | "buBlip" | "buAutoNum");
        let bullet = properties.iter().find_map(|properties| properties.children.iter().find(is_bullet));
        let previous = self.0[level].take();
        self.0[level..].fill_with(|| None);
        let Some(bullet) = bullet.filter(|bullet| bullet.name != "buNone") else { return String::new() };
        if bullet.name != "buAutoNum" {
            let font = Fonts::only(typeface(properties, "buFont").unwrap_or_default());
            return symbols::bullet(&font.shown(bullet.attribute("char").unwrap_or_default()));
        }
        let scheme = bullet.attribute("type").unwrap_or_default();
        let start = bullet.number("startAt").unwrap_or(1);
        let previous = previous.filter(|previous| previous.scheme == scheme && previous.start == start);
        let number = previous.map_or(start, |previous| previous.number.saturating_add(1));
        self.0[level] = Some(Count { scheme: scheme.into(), start, number });
        numbered(number, scheme)
    }
}

/// A scheme's name has its digits and then its punctuation, as in `alphaLcParenR` for "a)".
fn numbered(number: u32, scheme: &str) -> String {
    const FORMATS: [(&str, &str); 6] = [
        ("alphaLc", "lowerLetter"),
        ("alphaUc", "upperLetter"),
        ("romanLc", "lowerRoman"),
        ("romanUc", "upperRoman"),
        ("circleNum", "decimalEnclosedCircle"),
        ("ea1", "chineseCounting"),
    ];
    let format = FORMATS.iter().find(|(start, _)| scheme.starts_with(start));
    let numeral = format.and_then(|(_, format)| numeral(number, format)).unwrap_or_else(|| number.to_string());
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({numeral})"),
        _ if scheme.ends_with("ParenR") => format!("{numeral})"),
        _ if scheme.ends_with("Plain") => numeral,
        _ => format!("{numeral}."),
    }
}
