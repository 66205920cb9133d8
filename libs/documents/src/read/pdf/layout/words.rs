//! Groups the glyphs that the order of drawing shows to belong together.

use super::rules::Rules;
use crate::read::pdf::page::Glyph;

/// In ems. A justified line in a narrow column can have very wide spaces.
const MAX_JUSTIFIED_SPACE: f64 = 6.0;

/// Words, and whole lines where they are justified, since their wide spaces would pass for the borders of cells.
/// Glyphs that are drawn one right after the other stay together, so that text over text does not interleave.
pub fn of<'a>(glyphs: &'a [Glyph], rules: &Rules) -> Vec<&'a [Glyph]> {
    let is_one_line = |one: &Glyph, next: &Glyph| one.gap_to(next).is_some_and(|gap| gap > -0.25);
    let lines: Vec<Line> = glyphs.chunk_by(is_one_line).map(Line::new).collect();
    let mut words = Vec::new();
    for (number, line) in lines.iter().enumerate() {
        let near = number.saturating_sub(2)..lines.len().min(number + 3);
        let is_justified =
            line.is_even && near.into_iter().any(|other| other != number && line.is_flush_with(&lines[other]));
        if is_justified && !line.is_ruled(rules) {
            words.push(line.glyphs);
        } else {
            words.extend(&line.words);
        }
    }
    words
}

/// Whether the page draws the spaces between its words. TeX and others leave a gap instead.
pub fn has_drawn_spaces(glyphs: &[Glyph]) -> bool {
    let vote = |pair: &[Glyph]| {
        let is_gap = pair[0].gap_to(&pair[1]).is_some_and(|gap| (0.15..0.65).contains(&gap));
        // A gap before a capital or a figure may be the border of a cell, which has no space either.
        let is_in_sentence = pair[1].letters.starts_with(char::is_lowercase);
        if pair[1].spaces_before > 0 { i64::from(is_gap) } else { -i64::from(is_gap && is_in_sentence) }
    };
    glyphs.windows(2).map(vote).sum::<i64>() > 0
}

/// Glyphs that are drawn one after the other on one baseline.
struct Line<'a> {
    glyphs: &'a [Glyph],
    words: Vec<&'a [Glyph]>,
    /// Whether it is mostly letters, with the same gap between all its words.
    is_even: bool,
}

fn left(glyphs: &[Glyph]) -> f64 {
    glyphs[0].origin.x
}

fn right(glyphs: &[Glyph]) -> f64 {
    glyphs[glyphs.len() - 1].at(1.0, 0.0).x
}

impl<'a> Line<'a> {
    fn new(glyphs: &'a [Glyph]) -> Self {
        let is_one_word = |one: &Glyph, next: &Glyph| {
            one.gap_to(next).is_some_and(|gap| gap < 0.1) && (0.9..1.1).contains(&(next.size / one.size))
        };
        let words: Vec<_> = glyphs.chunk_by(is_one_word).collect();
        let gap = |pair: &[&[Glyph]]| (left(pair[1]) - right(pair[0])) / glyphs[0].size;
        // TeX leaves more room after punctuation.
        let ends_clause = |word: &[Glyph]| word[word.len() - 1].letters.ends_with(['.', ',', ';', '?', '!']);
        let least = words.windows(2).map(gap).fold(f64::MAX, f64::min);
        let is_usual = |pair: &[&[Glyph]]| gap(pair) < 0.1 + least * if ends_clause(pair[0]) { 3.0 } else { 1.05 };
        let letters = glyphs.iter().filter(|glyph| glyph.letters.starts_with(char::is_alphabetic)).count();
        let is_even = least < MAX_JUSTIFIED_SPACE && words.windows(2).all(is_usual) && letters * 3 > glyphs.len() * 2;
        Self { glyphs, words, is_even }
    }

    /// Whether the two are lines of one justified paragraph: their edges line up, but their words do not.
    fn is_flush_with(&self, other: &Self) -> bool {
        let size = self.glyphs[0].size;
        let is_same = |one: f64, other: f64| (one - other).abs() < 0.2 * size;
        let has_columns = self.words.len() == other.words.len()
            && self.words.iter().zip(&other.words).all(|(one, other)| is_same(left(one), left(other)));
        other.is_even
            && other.words.len() > 2
            && !has_columns
            && (self.glyphs[0].origin.y - other.glyphs[0].origin.y).abs() < 4.5 * size
            && (left(self.glyphs) - left(other.glyphs)).abs() < 3.5 * size
            && is_same(right(self.glyphs), right(other.glyphs))
    }

    fn is_ruled(&self, rules: &Rules) -> bool {
        let (first, last) = (self.glyphs[0].centre(), self.glyphs[self.glyphs.len() - 1].centre());
        rules.has_upright(first.x, last.x, first.y)
    }
}
