//! Lines and small shapes that change what text means: strokes through it, and check boxes beside it.

use hayro_interpret::kurbo::Rect;

use super::glyph::{Glyph, PointIndex};
use super::shapes::{Figure, Rule};
use crate::Error;
use crate::read::Budget;

/// A smaller box is a bullet, or a point of a chart.
const MIN_CHECK_BOX_SIDE: f64 = 6.0;
/// How far, in points, a check box can stand from its label.
const LABEL_REACH: f64 = 30.0;

/// Marks the glyphs that a line is drawn through.
pub fn strike(glyphs: &mut [Glyph], rules: &[Rule], budget: Budget) -> Result<(), Error> {
    let index = PointIndex::of(glyphs);
    for rule in rules.iter().filter(|rule| !rule.is_white) {
        budget.check(0)?;
        let line = rule.line;
        let (start, end) = (line.origin(), line.origin() + line.size().to_vec2());
        let direction = (end - start).normalize();
        let is_crossed = |glyph: &Glyph| {
            let height = (glyph.origin - start).dot(glyph.direction.turn_90()) / glyph.size;
            glyph.direction.dot(direction).abs() > 0.99 && (0.17..0.5).contains(&height)
        };
        let band = if line.height() == 0.0 { line.inflate(0.0, 6.0) } else { line.inflate(6.0, 0.0) };
        let crossed: Vec<usize> = index.within(band).filter(|found| is_crossed(&glyphs[*found])).collect();
        // A chart's grid line may run through a label too, but goes on far beyond it.
        let reaches =
            |end| crossed.iter().any(|found| glyphs[*found].centre().distance(end) < 1.5 * glyphs[*found].size);
        if reaches(start) && reaches(end) {
            for found in crossed {
                glyphs[found].is_struck = true;
            }
        }
    }
    Ok(())
}

/// Makes one glyph of each check box or radio button and the mark in it, whether they are shapes or glyphs.
pub fn add_check_boxes(glyphs: &mut Vec<Glyph>, figures: &[Figure], budget: Budget) -> Result<(), Error> {
    let index = PointIndex::of(glyphs);
    let figure_index = PointIndex::new(figures.iter().map(|figure| figure.bounds.center()));
    let has_drawn_mark = |bounds: Rect, is_round: bool| {
        figure_index.within(bounds).any(|found| is_mark(&figures[found], bounds, is_round))
    };

    for found in 0..glyphs.len() {
        if matches!(glyphs[found].letters.as_str(), "☐" | "□" | "❏" | "❐" | "❑" | "❒") {
            budget.check(0)?;
            let bounds = Rect::from_center_size(glyphs[found].centre(), (glyphs[found].width, glyphs[found].size));
            let tick = index.within(bounds).find(|other| is_tick(&glyphs[*other]));
            if let Some(tick) = tick {
                glyphs[tick].letters.clear();
            }
            glyphs[found].letters = check_box(tick.is_some() || has_drawn_mark(bounds, false)).into();
        }
    }

    let mut is_done = vec![false; figures.len()];
    let mut boxes = Vec::new();
    for (figure, number) in figures.iter().zip(0..).filter(|(figure, _)| is_box(figure)) {
        budget.check(0)?;
        let bounds = figure.bounds;
        let label =
            index.within(bounds.inflate(LABEL_REACH, 0.0)).find(|found| !bounds.contains(glyphs[*found].centre()));
        let inside: Vec<usize> = index.within(bounds).collect();
        if is_done[number] || !inside.iter().all(|found| is_tick(&glyphs[*found])) {
            continue;
        }
        let is_ticked = !inside.is_empty() || has_drawn_mark(bounds, figure.sides.square == 0);
        // A box that is filled with a colour is the key of a chart.
        let is_coloured =
            |other: &Figure| other.is_filled && !other.is_white && other.bounds.area() > 0.7 * bounds.area();
        let is_empty = || {
            label.is_some()
                && !figure.is_filled
                && !figure_index.within(bounds).any(|found| is_coloured(&figures[found]))
        };
        let Some(neighbour) = label.or(inside.first().copied()).or((!glyphs.is_empty()).then_some(0)) else { continue };
        if is_ticked || is_empty() {
            boxes.push(Glyph::standing_for(check_box(is_ticked), bounds, glyphs[neighbour].direction, figure.order));
            for found in figure_index.within(bounds) {
                is_done[found] = true;
            }
            for found in inside {
                glyphs[found].letters.clear();
            }
        }
    }
    glyphs.retain(|glyph| !glyph.letters.is_empty());
    glyphs.extend(boxes);
    glyphs.sort_by_key(|glyph| glyph.order);
    Ok(())
}

pub fn check_box(is_ticked: bool) -> &'static str {
    if is_ticked { "☒" } else { "☐" }
}

fn is_tick(glyph: &Glyph) -> bool {
    matches!(glyph.letters.as_str(), "✓" | "✔" | "✕" | "✖" | "✗" | "✘" | "×" | "x" | "X" | "√")
}

/// A square, with sharp or round corners, or a circle.
fn is_box(figure: &Figure) -> bool {
    let (size, sides) = (figure.bounds.size(), figure.sides);
    let is_closed = sides.square >= 3 || sides.curved >= 4;
    // The outline of a letter such as `O` is filled.
    let is_letter = figure.is_filled && !figure.is_white && sides.square < 3;
    is_closed && !is_letter && sides.slanted == 0 && size.min_side() >= MIN_CHECK_BOX_SIDE.max(0.85 * size.max_side())
}

/// A tick, a stroke of a cross, or the dot of a radio button.
fn is_mark(figure: &Figure, within: Rect, is_round: bool) -> bool {
    let share = figure.bounds.width() / within.width();
    if is_round {
        let is_centred = figure.bounds.center().distance(within.center()) < 1.0;
        is_centred && figure.is_filled && !figure.is_white && figure.sides.curved >= 4 && (0.3..0.8).contains(&share)
    } else {
        let is_drawn_tick = figure.is_filled && figure.sides.curved > 8 && figure.sides.square < 3 && share < 0.9;
        (figure.sides.slanted > 0 || is_drawn_tick) && (0.3..1.5).contains(&share)
    }
}
