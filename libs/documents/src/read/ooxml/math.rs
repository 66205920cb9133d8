//! An equation (Office Math, OMML) as one line of text, with brackets wherever its layout grouped something.

use unicode_normalization::UnicodeNormalization;

use super::{children, symbols};
use crate::font::Font;
use crate::read::xml::Element;

/// `oMath`, or `oMathPara`, whose equations each have a line.
pub fn linear(equation: &Element) -> String {
    if equation.name == "oMathPara" {
        return equation.all("oMath").map(sequence).collect::<Vec<_>>().join("\n");
    }
    sequence(equation)
}

/// How the text of one piece of an equation behaves beside its neighbours.
#[derive(Clone, Copy, PartialEq)]
enum Binding {
    /// Typed text, or something in brackets.
    Closed,
    Fraction,
    /// It ends in a power, an index or an operand, which the next letter or digit would seem to continue.
    OpenEnded,
}

fn sequence(parent: &Element) -> String {
    let mut pieces = Vec::new();
    collect(parent, &mut pieces);
    let mut text = String::new();
    for (index, (piece, binding)) in pieces.iter().enumerate() {
        let next = pieces.get(index + 1).map_or("", |(next, _)| next);
        let digit_follows = next.starts_with(char::is_numeric);
        let term_follows = next.starts_with(|sign| !is_separator(sign));
        match binding {
            Binding::Fraction if is_mixed_number(&text, piece) && !digit_follows => {
                text.truncate(text.trim_end().len());
                text.extend([" ", piece, if term_follows && !next.starts_with('%') { " " } else { "" }]);
            }
            Binding::Fraction if term_follows || text.trim_end().ends_with(|sign| !is_separator(sign)) => {
                text.extend(["(", piece, ")"]);
            }
            Binding::OpenEnded if digit_follows => text.extend(["(", piece, ")"]),
            Binding::OpenEnded if next.starts_with(char::is_alphabetic) => text.extend([piece, " "]),
            _ => text += piece,
        }
    }
    text.trim().into()
}

/// Signs that bind less tightly than division does, so that a fraction beside them needs no brackets.
fn is_separator(sign: char) -> bool {
    sign.is_whitespace() || "+-−±∓=≠≈≡<>≤≥→⇒,;".contains(sign)
}

fn is_mixed_number(before: &str, fraction: &str) -> bool {
    let before = before.trim_end();
    let before_whole = before.trim_end_matches(|sign: char| sign.is_ascii_digit());
    before_whole.len() < before.len()
        && !before_whole.ends_with(['.', '^', '_', '/'])
        && fraction.chars().all(|sign| sign.is_ascii_digit() || sign == '/')
}

fn collect(parent: &Element, pieces: &mut Vec<(String, Binding)>) {
    for child in children(parent) {
        let properties = child.at(&[&format!("{}Pr", child.name)]);
        match child.name.as_str() {
            "del" | "moveFrom" => {}
            name if name.ends_with("Pr") => {}
            // A structure whose deletion is tracked may still hold text that stays.
            _ if properties.is_some_and(|properties| properties.at(&["ctrlPr", "del"]).is_some()) => {
                collect(child, pieces);
            }
            _ => match piece(child, properties.unwrap_or(&Element::default())) {
                Some(piece) => pieces.extend(Some(piece).filter(|(text, _)| !text.is_empty())),
                None => collect(child, pieces),
            },
        }
    }
}

/// `None` for an element that only wraps others.
fn piece(element: &Element, properties: &Element) -> Option<(String, Binding)> {
    let argument = |name: &str| element.at(&[name]).map(sequence).unwrap_or_default();
    let sign = |name: &str, default| properties.setting(&[name]).unwrap_or(default);
    let is_on = |name: &str| properties.switch(&[name]) == Some(true);
    let script = |mark: &str, name: &str| match argument(name) {
        text if text.is_empty() || is_on(&format!("{name}Hide")) => String::new(),
        text => format!("{mark}{}", grouped(text)),
    };
    let scripts = || script("_", "sub") + &script("^", "sup");
    let closed = |text: String| (text, Binding::Closed);
    let open_ended = |text: String| (text, Binding::OpenEnded);
    Some(match element.name.as_str() {
        "r" => closed(run(element)),
        "f" => {
            let bar = if sign("type", "bar") == "noBar" { " atop " } else { "/" };
            (format!("{}{bar}{}", grouped(argument("num")), grouped(argument("den"))), Binding::Fraction)
        }
        "sSup" | "sSub" | "sSubSup" => open_ended(base(argument("e")) + &scripts()),
        "sPre" => closed(format!("({}){}", scripts(), base(argument("e")))),
        "limLow" => open_ended(base(argument("e")) + &script("_", "lim")),
        "limUpp" => open_ended(base(argument("e")) + &script("^", "lim")),
        "rad" => match argument("deg") {
            degree if degree.is_empty() || is_on("degHide") => closed(format!("√{}", bracketed(argument("e")))),
            degree => open_ended(format!("{}^(1/{})", bracketed(argument("e")), grouped(degree))),
        },
        "nary" => open_ended(format!("{}{} {}", sign("chr", "∫"), scripts(), grouped(argument("e")))),
        "func" => closed(argument("fName") + &bracketed(argument("e"))),
        "d" => {
            let inner = arguments(element).join(sign("sepChr", "|"));
            closed(format!("{}{inner}{}", sign("begChr", "("), sign("endChr", ")")))
        }
        "m" => {
            let rows: Vec<String> = element.all("mr").map(|row| arguments(row).join(", ")).collect();
            closed(format!("matrix({})", rows.join("; ")))
        }
        // In a stack of equations `&` marks where they align, and `#` sets off an equation's number.
        "eqArr" => open_ended(arguments(element).join("; ").replace('&', "").replace('#', " ").trim().into()),
        "acc" => closed(grouped(argument("e")) + sign("chr", "\u{302}")),
        "bar" if sign("pos", "bot") == "top" => closed(format!("overline({})", argument("e"))),
        "bar" => closed(format!("underline({})", argument("e"))),
        "groupChr" => closed(match sign("chr", "⏟") {
            "⏟" => format!("underbrace({})", argument("e")),
            "⏞" => format!("overbrace({})", argument("e")),
            arrow => format!("{arrow}({})", argument("e")),
        }),
        "borderBox" if ["strikeH", "strikeBLTR", "strikeTLBR"].into_iter().any(is_on) => {
            closed(format!("~~{}~~", argument("e")))
        }
        "phant" if properties.switch(&["show"]) == Some(false) => closed(String::new()),
        _ => return None,
    })
}

fn arguments(parent: &Element) -> Vec<String> {
    parent.all("e").map(sequence).collect()
}

fn run(run: &Element) -> String {
    let is_on = |name| run.all("rPr").any(|properties| properties.switch(&[name]) == Some(true));
    if is_on("vanish") {
        return String::new();
    }
    let mut text = String::new();
    // Word puts a tracked change within the run.
    for child in run.children.iter().chain(run.all("ins").flat_map(|inserted| &inserted.children)) {
        match child.name.as_str() {
            "t" => text.extend(symbols::Fonts::default().shown(&child.text).chars().map(upright)),
            "sym" => text += &symbols::inserted(child),
            "br" | "tab" => text.push(' '),
            _ => {}
        }
    }
    let is_struck_on_slide =
        run.all("rPr").any(|properties| Font::of_drawing(properties.attribute("strike"), None).is_struck);
    if (is_on("strike") || is_on("dstrike") || is_struck_on_slide) && !text.is_empty() {
        return format!("~~{text}~~");
    }
    text
}

/// PowerPoint stores bold and italic letters and digits as characters of their own, which no search would find.
fn upright(sign: char) -> char {
    match sign {
        'ℎ' | '\u{1D400}'..='\u{1D49B}' | '\u{1D6A8}'..='\u{1D755}' | '\u{1D7CE}'..='\u{1D7FF}' => {
            std::iter::once(sign).nfkc().next().unwrap_or(sign)
        }
        _ => sign,
    }
}

/// What a power or an index is attached to. Typed text looks on the page as it does in a line.
fn base(text: String) -> String {
    if text.contains(['/', '^', '_', '√', ' ']) { bracketed(text) } else { text }
}

/// In brackets, unless it is one number or one sign.
fn grouped(text: String) -> String {
    let is_number = text.chars().all(|sign| sign.is_ascii_digit() || sign == '.');
    if !text.is_empty() && (is_number || text.chars().count() == 1) { text } else { bracketed(text) }
}

fn bracketed(text: String) -> String {
    let mut depth = 0_isize;
    let first_outside = text.find(|sign| {
        depth += isize::from(sign == '(') - isize::from(sign == ')');
        depth == 0
    });
    let is_one_group = text.starts_with('(') && first_outside == Some(text.len() - 1);
    if is_one_group { text } else { format!("({text})") }
}
