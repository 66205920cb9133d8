//! Joins glyphs into spans: pieces of a line with no gap wider than a space.

use std::collections::BTreeMap;

use super::rules::Rules;
use super::{spelling, words};
use crate::Error;
use crate::read::Budget;
use crate::read::pdf::page::Glyph;

/// In ems. A typewriter's space, the widest in use, has 0.6.
const MAX_SPACE: f64 = 0.65;
/// In ems. On a page that draws its spaces, a wider gap with none in it may be the border of a cell.
const MAX_BARE_GAP: f64 = 0.4;
/// How many spans at one height can wait for their next word. More than one means text over text.
const MAX_OPEN: usize = 4;

#[derive(Clone)]
pub struct Span {
    pub text: String,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// Its place in the order of drawing.
    pub order: usize,
    /// Whether its text is the rows of a whole chart.
    pub is_chart: bool,
}

impl Span {
    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn centre(&self) -> f64 {
        self.left.midpoint(self.right)
    }

    /// The height of the middle of its small letters.
    pub fn middle(&self) -> f64 {
        self.baseline - 0.3 * self.size
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }

    /// Whether the two share their left edge, their right edge or their centre.
    pub fn lines_up(&self, other: &Self) -> bool {
        let shifts = [self.left - other.left, self.right - other.right, self.centre() - other.centre()];
        shifts.iter().any(|shift| shift.abs() < 0.3 * self.size)
    }

    /// Whether it is an amount or a date, perhaps with a short unit.
    pub fn is_figure(&self) -> bool {
        let digits = self.text.chars().filter(|letter| letter.is_numeric()).count();
        digits > 0 && self.letters() <= 3
    }

    /// Whether it is a figure, and not a period as headers have them: `2024`, `Q1` or `Dec 2024`.
    pub fn is_amount(&self) -> bool {
        let is_year = |word: &str| word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year));
        let is_named = self.text.starts_with(char::is_alphabetic) && !self.text.contains([' ', '.', ',']);
        self.is_figure() && !is_named && !self.text.rsplit(' ').next().is_some_and(is_year)
    }

    /// Whether it is a range of numbers, as headers have them: `0-30`, `90+` or `>60`.
    pub fn is_range(&self) -> bool {
        let is_number = |text: &str| text.trim().parse::<u32>().is_ok();
        let open_ended = self.text.strip_suffix('+').or(self.text.strip_prefix(['<', '>']));
        open_ended.is_some_and(is_number)
            || self.text.split_once(['-', '–']).is_some_and(|(from, to)| is_number(from) && is_number(to))
    }

    /// Whether it has enough words to be a line of prose.
    pub fn is_wordy(&self) -> bool {
        let ideographs = self.text.chars().filter(|letter| *letter >= '\u{3000}' && letter.is_alphabetic()).count();
        ideographs >= 8 || (self.letters() >= 14 && self.text.split(' ').count() >= 3)
    }

    /// Whether it may be a line from the middle of a paragraph.
    pub fn is_running_text(&self) -> bool {
        self.is_wordy() && self.text.starts_with(|letter: char| letter.is_alphabetic() && !letter.is_uppercase())
    }

    pub fn starts_small(&self) -> bool {
        self.text.starts_with(char::is_lowercase)
    }

    fn letters(&self) -> usize {
        self.text.chars().filter(|letter| letter.is_alphabetic()).count()
    }
}

/// A span that is still growing.
struct Open<'a> {
    glyphs: Vec<&'a Glyph>,
    /// The last glyph that is neither raised nor lowered.
    base: &'a Glyph,
    right: f64,
}

/// The glyphs must be level, and in the order of drawing.
pub fn of(glyphs: &[Glyph], rules: &Rules, budget: Budget) -> Result<Vec<Span>, Error> {
    let mut words = words::of(glyphs, rules);
    let has_drawn_spaces = words::has_drawn_spaces(glyphs);
    words.sort_by(|one, other| one[0].origin.x.total_cmp(&other[0].origin.x));

    let mut spans: Vec<Open> = Vec::new();
    let mut by_height = BTreeMap::<i64, Vec<usize>>::new();
    for word in words {
        budget.check(0)?;
        let (first, last) = (&word[0], &word[word.len() - 1]);
        let heights = (first.origin.y - first.size).floor() as i64..=(first.origin.y + first.size).ceil() as i64;
        let near = by_height.range(heights).flat_map(|(_, open)| open.iter().copied());
        let distance = |open: &usize| (spans[*open].base.origin.y - first.origin.y).abs();
        let fitting = near.filter(|open| spans[*open].goes_on_with(first, has_drawn_spaces, rules));
        let number = fitting.min_by(|one, other| distance(one).total_cmp(&distance(other))).unwrap_or_else(|| {
            spans.push(Open { glyphs: Vec::new(), base: last, right: first.origin.x });
            spans.len() - 1
        });
        let span = &mut spans[number];
        span.glyphs.extend(word);
        span.right = span.right.max(last.origin.x + last.width);
        if !spelling::is_raised(last, span.base) && !spelling::is_lowered(last, span.base) {
            span.base = last;
        }
        let open = by_height.entry(span.base.origin.y.round() as i64).or_default();
        if !open.contains(&number) {
            open.insert(0, number);
            open.truncate(MAX_OPEN);
        }
    }
    let has_any_space = glyphs.iter().any(|glyph| glyph.spaces_before > 0);
    Ok(spans.iter().map(|span| span.close(has_any_space)).collect())
}

impl Open<'_> {
    fn goes_on_with(&self, next: &Glyph, has_drawn_spaces: bool, rules: &Rules) -> bool {
        let base = self.base;
        let (small, large) = (base.size.min(next.size), base.size.max(next.size));
        let gap = next.origin.x - self.right;
        let most = if has_drawn_spaces && next.spaces_before == 0 { MAX_BARE_GAP } else { MAX_SPACE };
        if !(-0.3 * small..most * large.min(1.5 * small)).contains(&gap) {
            return false;
        }
        let is_level = (next.origin.y - base.origin.y).abs() < 0.25 * small;
        let is_mark = spelling::is_raised(next, base) || spelling::is_lowered(next, base);
        let follows_mark = self.glyphs.len() <= spelling::MAX_LEADING_MARK && spelling::is_raised(base, next);
        // A grid line of a sheet may pass behind a long title.
        let is_typed_space = next.spaces_before == 1 && next.order.wrapping_sub(base.order) == 2 && gap < 0.35 * large;
        let is_ruled = || rules.has_upright(self.right - 0.15 * small, next.origin.x + 0.15 * small, next.centre().y);
        (is_level || is_mark || follows_mark) && (is_typed_space || !is_ruled())
    }

    fn close(&self, page_has_spaces: bool) -> Span {
        let mut by_size = self.glyphs.clone();
        by_size.sort_by(|one, other| one.size.total_cmp(&other.size));
        let usual = by_size[by_size.len() * 2 / 3];
        Span {
            text: spelling::text(&self.glyphs, page_has_spaces),
            left: self.glyphs[0].origin.x,
            // A span with no width would overlap nothing, and so have no column.
            right: self.right.max(self.glyphs[0].origin.x + 0.1 * usual.size),
            baseline: usual.origin.y,
            size: usual.size,
            order: self.glyphs.iter().map(|glyph| glyph.order).min().unwrap_or(0),
            is_chart: false,
        }
    }
}
