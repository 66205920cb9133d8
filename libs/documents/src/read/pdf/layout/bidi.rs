//! Right-to-left scripts. A PDF holds their glyphs as they stand on the page, and so backwards.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};

const BRACKETS: [(&str, &str); 3] = [("(", ")"), ("[", "]"), ("{", "}")];

pub fn is_mostly_right_to_left(letters: impl Iterator<Item = char>) -> bool {
    let vote = |letter: char| if is_right_to_left(letter) { 1 } else { -i64::from(letter.is_alphabetic()) };
    letters.map(vote).sum::<i64>() > 0
}

fn is_right_to_left(letter: char) -> bool {
    !letter.is_ascii() && matches!(bidi_class(letter), BidiClass::R | BidiClass::AL)
}

/// Takes the letters of each glyph from left to right, and gives them in reading order, each with its index.
///
/// Unicode's algorithm only reverses runs, so running it on what is displayed undoes it. It is given one character a
/// glyph, since the letters within a ligature are in reading order already.
pub fn reading_order<'a>(glyphs: &[&'a str]) -> Vec<(usize, &'a str)> {
    let mut letters: Vec<char> = glyphs.iter().map(|letters| letters.chars().next().unwrap_or(' ')).collect();
    if !letters.iter().copied().any(is_right_to_left) {
        return glyphs.iter().copied().enumerate().collect();
    }
    keep_signs(&mut letters);
    let mut strong = letters.iter().copied().filter(|letter| letter.is_alphabetic());
    let is_right_to_left = match (strong.clone().next().map(is_right_to_left), strong.next_back().map(is_right_to_left))
    {
        (Some(left), Some(right)) if left == right => left,
        _ => is_mostly_right_to_left(letters.iter().copied()),
    };
    let line: String = letters.iter().collect();
    let base = if is_right_to_left { Level::rtl() } else { Level::ltr() };
    let levels = ParagraphBidiInfo::new(&line, Some(base)).reordered_levels_per_char(0..line.len());
    let mut ordered: Vec<_> =
        ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(|index| (index, glyphs[index])).collect();

    // A bracket is drawn mirrored. Some programs map its glyph to the bracket that was typed, and some to its shape.
    for (open, close) in BRACKETS {
        let is_reversed = |(index, letters): &(usize, &str)| levels[*index].is_rtl() && [open, close].contains(letters);
        if ordered.iter().find(|glyph| is_reversed(glyph)).is_some_and(|(_, letters)| *letters == close) {
            for (_, letters) in ordered.iter_mut().filter(|glyph| is_reversed(glyph)) {
                *letters = if *letters == open { close } else { open };
            }
        }
    }
    ordered
}

/// Makes a sign on the left of a number count as a digit, so that it stays in front.
fn keep_signs(letters: &mut [char]) {
    for index in 1..letters.len() {
        let stands_free = index == 1 || letters[index - 2] == ' ';
        if stands_free && matches!(letters[index - 1], '-' | '−' | '+') && letters[index].is_numeric() {
            letters[index - 1] = letters[index];
        }
    }
}
