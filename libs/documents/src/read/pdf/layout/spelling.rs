//! The text of one span: its spaces, and its raised and struck parts.

use super::bidi;
use crate::read::pdf::median;
use crate::read::pdf::page::Glyph;

/// A footnote's mark at the start of a line has no more glyphs than this.
pub const MAX_LEADING_MARK: usize = 4;
/// In ems. A narrower gap is kerning.
const MIN_SPACE: f64 = 0.14;
/// In ems. The space of most fonts is wider than this.
const WHOLE_SPACE: f64 = 0.22;

pub fn is_raised(glyph: &Glyph, base: &Glyph) -> bool {
    is_smaller(glyph, base) && (0.2..0.7).contains(&((base.origin.y - glyph.origin.y) / base.size))
}

pub fn is_lowered(glyph: &Glyph, base: &Glyph) -> bool {
    is_smaller(glyph, base) && (0.08..0.55).contains(&((glyph.origin.y - base.origin.y) / base.size))
}

fn is_smaller(glyph: &Glyph, base: &Glyph) -> bool {
    (0.3..0.9).contains(&(glyph.size / base.size))
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Height {
    #[default]
    Level,
    Raised,
    Lowered,
}

/// A glyph or a space.
#[derive(Clone, Copy, Default)]
struct Piece<'a> {
    letters: &'a str,
    height: Height,
    is_struck: bool,
}

/// The glyphs come from left to right.
pub fn text(glyphs: &[&Glyph], page_has_spaces: bool) -> String {
    let pieces = pieces(glyphs, page_has_spaces);
    let mut text = String::new();
    let mut last = Piece::default();
    let is_digit = |piece: Piece| piece.letters.starts_with(char::is_numeric);
    for (index, letters) in bidi::reading_order(&pieces.iter().map(|piece| piece.letters).collect::<Vec<_>>()) {
        let piece = pieces[index];
        if piece.is_struck != last.is_struck {
            text += "~~";
        }
        // Unmarked, 10² would read as 102, and ¹2019 as 12019.
        text += match piece.height {
            _ if piece.height == last.height => "",
            Height::Raised => "^",
            Height::Lowered if is_digit(last) => "_",
            Height::Level if is_digit(piece) => " ",
            _ => "",
        };
        text += letters;
        last = piece;
    }
    if last.is_struck {
        text += "~~";
    }
    text
}

fn pieces<'a>(glyphs: &[&'a Glyph], page_has_spaces: bool) -> Vec<Piece<'a>> {
    let Some(&first) = glyphs.first() else { return Vec::new() };
    let after_mark = glyphs.iter().take(MAX_LEADING_MARK + 1).find(|glyph| is_raised(first, glyph));
    let mut base = after_mark.copied().unwrap_or(first);
    let tracking = tracking(glyphs, page_has_spaces);
    let mut pieces = Vec::new();
    let mut previous = None;
    for &glyph in glyphs {
        let height = if is_raised(glyph, base) {
            Height::Raised
        } else if is_lowered(glyph, base) {
            Height::Lowered
        } else {
            base = glyph;
            Height::Level
        };
        if let Some(previous) = previous.replace(glyph)
            && is_space(previous, glyph, tracking)
        {
            let goes_on = pieces.last().is_some_and(|last: &Piece| last.height == height);
            let height = if goes_on { height } else { Height::Level };
            pieces.push(Piece { letters: " ", height, is_struck: previous.is_struck && glyph.is_struck });
        }
        pieces.push(Piece { letters: &glyph.letters, height, is_struck: glyph.is_struck });
    }
    pieces
}

fn gap(one: &Glyph, next: &Glyph) -> f64 {
    (next.origin.x - one.origin.x - one.width) / one.size.max(next.size)
}

fn is_space(one: &Glyph, next: &Glyph, tracking: f64) -> bool {
    let gap = gap(one, next);
    // Chinese and Japanese have no spaces, and are justified by spreading their glyphs.
    let is_ideograph = |glyph: &Glyph| glyph.letters.starts_with(|letter| matches!(letter, '\u{3000}'..='\u{9FFF}'));
    let least = if is_ideograph(one) && is_ideograph(next) { 0.45 } else { tracking + MIN_SPACE };
    gap > least || (next.spaces_before > 0 && gap > 0.04)
}

/// The gap between all the glyphs of text that is s p a c e d, or else 0.
fn tracking(glyphs: &[&Glyph], page_has_spaces: bool) -> f64 {
    let gaps = glyphs.windows(2).map(|pair| gap(pair[0], pair[1]));
    let usual = median(gaps.clone()).unwrap_or(0.0).max(0.0);
    // A formula has many gaps too, but not the same one nearly everywhere.
    let alike = gaps.filter(|gap| (gap - usual).abs() < 0.06).count();
    let is_even = alike > 1 && alike * 10 >= (glyphs.len() - 1) * 7;
    // Digits that stand a whole space apart may be separate figures.
    let letters = glyphs.iter().filter(|glyph| glyph.letters.starts_with(char::is_alphabetic)).count();
    let is_word = letters > 2 && letters * 2 >= glyphs.len();
    // They are one figure if a separator stands as far from them, or if they are one string on a page that draws spaces.
    let is_digit = |glyph: &Glyph| glyph.letters.starts_with(char::is_numeric);
    let has_separator = glyphs.windows(3).any(|three| {
        let is_separator = matches!(three[1].letters.as_str(), "," | ".") && gap(three[0], three[1]) > MIN_SPACE;
        is_separator && is_digit(three[0]) && is_digit(three[2])
    });
    let is_one_string = page_has_spaces && glyphs.windows(2).all(|pair| pair[1].order.wrapping_sub(pair[0].order) == 1);
    if is_even && (is_word || has_separator || is_one_string || usual < WHOLE_SPACE) { usual } else { 0.0 }
}
