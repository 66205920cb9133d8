//! The letters that glyphs stand for.

use hayro_interpret::font::Glyph as FontGlyph;
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::kurbo::Point;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::glyph::Glyph;
use crate::read::symbol_fonts::SymbolFont;

pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
/// A ligature or a syllable has fewer glyphs than this, and fewer letters.
const MAX_CLUSTER: usize = 16;
/// An ellipsis has fewer dots than this.
const LEADER_DOTS: usize = 5;

pub fn of(glyph: &FontGlyph) -> String {
    let mapped = match glyph.as_unicode() {
        Some(BfString::Char(letter)) => Some(letter.to_string()),
        Some(BfString::String(letters)) => Some(letters),
        None => None,
    };
    let letter = mapped.as_ref().and_then(|letters| letters.chars().next());
    if let Some(symbol) = symbol(glyph, letter) {
        return symbol.into();
    }
    let letters = mapped.map_or_else(|| UNKNOWN.into(), |letters| plain(&letters));
    let is_blank =
        || matches!(glyph, FontGlyph::Outline(glyph) if glyph.glyph_id().to_u32() != 0 && glyph.outline().is_empty());
    if letters.contains(UNKNOWN) && is_blank() { " ".into() } else { letters }
}

/// Undoes ligatures and the joined forms of Arabic letters, and leaves no character that could pass for layout.
fn plain(letters: &str) -> String {
    let mut plain = String::new();
    for letter in letters.chars().take(4 * MAX_CLUSTER) {
        match letter {
            '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}' => {}
            // A soft hyphen that is drawn shows, and some fonts map their minus to it.
            '\u{AD}' => plain.push('-'),
            '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FDF}' => {
                plain.extend(letter.nfkc().skip_while(|part| *part == ' '));
            }
            _ if letter.is_whitespace() => plain.push(' '),
            _ if letter.is_control() || is_private(letter) => plain.push(UNKNOWN),
            _ => plain.push(letter),
        }
    }
    plain
}

fn is_private(letter: char) -> bool {
    matches!(letter, '\u{E000}'..='\u{F8FF}' | '\u{F0000}'..)
}

/// Symbol fonts map a glyph to its code in the font, either as it is or moved into the private range from U+F000.
fn symbol(glyph: &FontGlyph, letter: Option<char>) -> Option<char> {
    let FontGlyph::Outline(outline) = glyph else { return None };
    let code = match letter.map(u32::from) {
        Some(code @ (0x21..=0xFF | 0xF020..=0xF0FF)) => code as u8,
        Some(_) => return None,
        None => u8::try_from(glyph.char_code()).ok().filter(|code| *code > b' ')?,
    };
    let font = outline.font_data().and_then(|font| font.postscript_name).unwrap_or_default().to_lowercase();
    let is_moved = letter.is_some_and(is_private);
    let name = match font.split_once("wingdings") {
        _ if code == b' ' => return Some(' '),
        Some((_, rest)) if rest.contains('2') => "Wingdings 2",
        Some((_, rest)) if rest.contains('3') => "Wingdings 3",
        Some(_) => "Wingdings",
        None if font.contains("webdings") => "Webdings",
        // LibreOffice draws Wingdings and the bullet of Symbol with its own font.
        None if is_moved && font.contains("opensymbol") && code != 0xB7 => "Wingdings",
        None if is_moved && font.contains("symbol") => "Symbol",
        None => return None,
    };
    Some(match SymbolFont::named(name)?.character(code) {
        // Word's other bullets become the one by which the layout knows a list.
        Some('⬧' | '⧫' | '❖' | '◆' | '·' | '▪' | '➢') => '•',
        Some('−') => '-',
        symbol => symbol.unwrap_or(UNKNOWN),
    })
}

/// Puts the text that a PDF gives for a ligature or a syllable in place of the glyphs from `first` on. Plain letters
/// and digits stay as they are drawn, since the given text need not be what the page shows.
pub fn use_actual_text(glyphs: &mut Vec<Glyph>, first: usize, text: &str) {
    let Some(cluster @ [start, ..]) = glyphs.get(first..) else { return };
    let is_short = cluster.len() <= MAX_CLUSTER && (1..=MAX_CLUSTER).contains(&text.chars().count());
    let letters = plain(text);
    if !is_short || letters.contains(UNKNOWN) || cluster.iter().all(|glyph| glyph.letters.is_ascii()) {
        return;
    }
    let along = |point: Point| (point - start.origin).dot(start.direction);
    let width = cluster.iter().map(|glyph| along(glyph.at(1.0, 0.0))).fold(0.0, f64::max);
    let base = cluster.iter().find(|glyph| glyph.width > 0.0).unwrap_or(start);
    let whole = Glyph { letters, width: width - along(base.origin), ..base.clone() };
    glyphs.truncate(first);
    glyphs.push(whole);
}

/// Joins accents to their letters, and takes out spaces and leaders, which only fill gaps.
pub fn tidy(mut glyphs: Vec<Glyph>) -> Vec<Glyph> {
    join_accents(&mut glyphs);
    let mut spaces = 0_u8;
    glyphs.retain_mut(|glyph| {
        if glyph.letters.trim().is_empty() {
            spaces = spaces.saturating_add(u8::from(!glyph.letters.is_empty()));
            return false;
        }
        glyph.spaces_before = glyph.spaces_before.max(std::mem::take(&mut spaces));
        true
    });
    remove_leaders(&mut glyphs);
    turn_vertical_text(&mut glyphs);
    glyphs
}

fn join_accents(glyphs: &mut [Glyph]) {
    for index in 0..glyphs.len() {
        let Some(mark) = combining(&glyphs[index].letters) else { continue };
        let accent = &glyphs[index];
        let is_spacing = mark != accent.letters;
        let distance = |base: &Glyph| ((accent.at(0.5, 0.0) - base.at(0.5, 0.0)).dot(base.direction)).abs();
        let is_base = |base: &Glyph| {
            let reach = if is_spacing { 0.4 * base.width } else { base.width + 0.3 * base.size };
            let is_near = distance(base) < reach && accent.origin.distance(base.origin) < 2.0 * base.size;
            is_near && base.letters.starts_with(char::is_alphabetic) && combining(&base.letters).is_none()
        };
        // A mark with no width stands at one end of its letter. Right-to-left text draws it before that letter.
        let is_before = |base: &Glyph| base.letters.starts_with(|letter| ('\u{590}'..='\u{8FF}').contains(&letter));
        let near = index.saturating_sub(2)..glyphs.len().min(index + 3);
        let bases = near.filter(|other| is_base(&glyphs[*other]));
        let base = bases.min_by_key(|other| ((*other > index) != is_before(&glyphs[*other]), other.abs_diff(index)));
        if let Some(base) = base {
            let width = if is_spacing || base > index { 0.0 } else { glyphs[index].width };
            glyphs[base].letters = glyphs[base].letters.chars().chain(mark.chars()).nfc().collect();
            glyphs[base].width += width;
            glyphs[index].letters.clear();
        }
    }
}

/// The combining form of a glyph that is only an accent. TeX draws `é` as an `e` and a `´`.
fn combining(letters: &str) -> Option<String> {
    match letters {
        "" => None,
        "`" => Some("\u{300}".into()),
        "ˆ" => Some("\u{302}".into()),
        "ˇ" => Some("\u{30C}".into()),
        "´" | "¨" | "˜" | "¯" | "¸" | "˘" | "˙" | "˚" | "˝" | "˛" => Some(letters.nfkd().skip(1).collect()),
        _ => letters.chars().all(is_combining_mark).then(|| letters.into()),
    }
}

/// Browsers set vertical Chinese and Japanese as level glyphs, each right beneath the last.
fn turn_vertical_text(glyphs: &mut [Glyph]) {
    let is_beneath = |one: &Glyph, next: &Glyph| {
        let step = (next.origin - one.origin) / one.size;
        let is_wide = |glyph: &Glyph| glyph.letters.starts_with(|letter| letter >= '\u{3000}');
        is_wide(one) && is_wide(next) && (step - one.direction.turn_90()).hypot() < 0.06
    };
    for column in glyphs.chunk_by_mut(is_beneath).filter(|column| column.len() > 2) {
        column.iter_mut().for_each(Glyph::turn_down);
    }
}

/// Leaders are the dots from a label to its value, and the underscores on which a value is typed.
fn remove_leaders(glyphs: &mut Vec<Glyph>) {
    let is_filler = |glyph: &Glyph| matches!(glyph.letters.as_str(), "." | "·" | "…" | "_");
    let goes_on = |one: &Glyph, next: &Glyph| {
        is_filler(one) && one.letters == next.letters && one.gap_to(next).is_some_and(|gap| gap.abs() < 0.8)
    };
    let mut is_leader = Vec::with_capacity(glyphs.len());
    for run in glyphs.chunk_by(goes_on) {
        is_leader.resize(is_leader.len() + run.len(), run.len() >= LEADER_DOTS);
        // The last dot may be the point of `.5`: it then stands apart from the others, and next to a digit.
        if let ([.., third, second, last], Some(next)) = (run, glyphs.get(is_leader.len()))
            && next.letters.starts_with(|letter: char| letter.is_ascii_digit())
            && last.gap_to(next).is_some_and(|gap| gap < 0.05)
            && second.gap_to(last) > third.gap_to(second).map(|gap| gap + 0.1)
        {
            is_leader.pop();
            is_leader.push(false);
        }
    }
    let mut is_leader = is_leader.into_iter();
    glyphs.retain(|_| is_leader.next() == Some(false));
}
