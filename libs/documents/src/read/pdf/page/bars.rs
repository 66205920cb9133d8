//! Finds bar charts: boxes of one thickness and different lengths that stand on one axis.

use std::collections::HashSet;

use hayro_interpret::kurbo::Rect;

use super::glyph::{Glyph, PointIndex};
use crate::Error;
use crate::read::Budget;

/// In points. Edges that differ by less are the same.
const SLACK: f64 = 1.0;
/// In points. A thinner box may be a line.
const MIN_SIDE: f64 = 3.0;
/// In points. How far beneath an axis its labels reach.
const LABEL_HEIGHT: f64 = 40.0;
const MAX_LABEL_LETTERS: usize = 30;
const MIN_SCALE_MARKS: usize = 4;
/// A page with more boxes is a map or a shaded table. The work grows with the square of their number.
const MAX_BOXES: usize = 2000;

/// The bars of each chart whose bars are upright, from left to right. A stack of boxes is one bar.
pub fn upright(boxes: &[Rect], glyphs: &[Glyph], budget: Budget) -> Result<Vec<Vec<Rect>>, Error> {
    let index = PointIndex::of(glyphs);
    // Two charts may stand side by side, with the scale of the second between them.
    let is_one_chart = |one: &Rect, next: &Rect, top: f64| {
        let between = index.within(Rect::new(one.x1, top, next.x0, one.y1));
        let lines: HashSet<i64> = between.map(|found| glyphs[found].origin.y.round() as i64).collect();
        lines.len() < MIN_SCALE_MARKS
    };
    let mut parted = Vec::new();
    for bars in charts(without_backgrounds(boxes, glyphs, budget)?, budget)? {
        budget.check(0)?;
        let top = bars.iter().map(|bar| bar.y0).fold(f64::MAX, f64::min);
        parted.extend(bars.chunk_by(|one, next| is_one_chart(one, next, top)).map(Vec::from));
    }
    Ok(parted)
}

pub fn has_level(boxes: &[Rect], glyphs: &[Glyph], budget: Budget) -> Result<bool, Error> {
    let turned = |bar: Rect| Rect::new(bar.y0, -bar.x1, bar.y1, -bar.x0);
    let boxes = without_backgrounds(boxes, glyphs, budget)?.into_iter().map(turned).collect();
    // Two level boxes of different lengths are a common ornament.
    Ok(charts(boxes, budget)?.iter().any(|bars| bars.len() > 2))
}

/// Leaves out the boxes that are there for their text, such as shaded cells. A bar holds at most figures, and the
/// label of the axis if it hangs from it.
fn without_backgrounds(boxes: &[Rect], glyphs: &[Glyph], budget: Budget) -> Result<Vec<Rect>, Error> {
    let index = PointIndex::of(glyphs);
    let mut kept = Vec::new();
    for bounds in boxes.iter().take(MAX_BOXES) {
        budget.check(0)?;
        let is_letter = |found: &usize| glyphs[*found].letters.starts_with(char::is_alphabetic);
        let has_letters = |area: Rect, most: usize| index.within(area).filter(is_letter).nth(most).is_some();
        let body =
            if bounds.height() > LABEL_HEIGHT { Rect { y0: bounds.y0 + LABEL_HEIGHT, ..*bounds } } else { *bounds };
        if !has_letters(body, 2) && !has_letters(*bounds, MAX_LABEL_LETTERS) {
            kept.push(*bounds);
        }
    }
    Ok(kept)
}

fn is_same(one: f64, other: f64) -> bool {
    (one - other).abs() < SLACK
}

fn charts(boxes: Vec<Rect>, budget: Budget) -> Result<Vec<Vec<Rect>>, Error> {
    let mut free = stacked(boxes);
    free.sort_by(|one, other| one.x0.total_cmp(&other.x0));
    let mut charts = Vec::new();
    // Bars for negative values hang from the axis, so the chart is first sought from its highest foot.
    let mut seeds = free.clone();
    seeds.sort_by(|one, other| one.y1.total_cmp(&other.y1));
    for seed in seeds.iter().filter(|seed| seed.size().min_side() >= MIN_SIDE) {
        budget.check(0)?;
        let is_on_axis =
            |bar: &Rect| is_same(bar.width(), seed.width()) && (is_same(bar.y1, seed.y1) || is_same(bar.y0, seed.y1));
        let bars: Vec<Rect> = free.iter().copied().filter(is_on_axis).collect();
        let gaps = bars.windows(2).map(|pair| pair[1].x0 - pair[0].x1);
        // Groups of bars stand up to three bars apart. Farther off, another chart begins.
        let widest = 4.0 * seed.width() + 3.0 * crate::read::pdf::median(gaps).unwrap_or(0.0);
        let found = charts.len();
        charts
            .extend(bars.chunk_by(|one, next| next.x0 - one.x1 < widest).filter(|bars| is_chart(bars)).map(Vec::from));
        if charts.len() > found {
            free.retain(|bar| !is_on_axis(bar));
        }
    }
    Ok(charts)
}

fn stacked(mut boxes: Vec<Rect>) -> Vec<Rect> {
    boxes.sort_by(|one, other| one.y0.total_cmp(&other.y0));
    let mut stacks: Vec<Rect> = Vec::new();
    for part in boxes {
        let rests_on =
            |stack: &&mut Rect| is_same(stack.x0, part.x0) && is_same(stack.x1, part.x1) && part.y0 < stack.y1 + SLACK;
        match stacks.iter_mut().rev().find(rests_on) {
            Some(stack) => *stack = stack.union(part),
            None => stacks.push(part),
        }
    }
    stacks
}

fn is_chart(bars: &[Rect]) -> bool {
    let mut heights: Vec<f64> = bars.iter().map(Rect::height).filter(|height| *height >= MIN_SIDE).collect();
    heights.sort_by(f64::total_cmp);
    heights.dedup_by(|one, other| is_same(*one, *other));
    let gaps = || bars.windows(2).map(|pair| pair[1].x0 - pair[0].x1);
    // The shaded cells of a table touch too, but have few different heights.
    let least = if gaps().all(|gap| gap < MIN_SIDE) { 4 } else { 2 };
    heights.len() >= least && heights[heights.len() - 1] > 20.0 && gaps().all(|gap| gap > -SLACK)
}
