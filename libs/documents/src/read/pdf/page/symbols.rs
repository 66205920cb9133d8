//! What a line says with shapes instead of glyphs: ticks, crosses, ratings and the bar of a fraction.

use std::collections::{HashMap, HashSet};

use hayro_interpret::kurbo::{Point, Rect, Vec2};

use super::glyph::{Glyph, PointIndex};
use super::shapes::{Figure, MAX_SYMBOL_SIDE, Rule};
use crate::Error;
use crate::read::Budget;

/// In points. A smaller shape is a dot or a piece of a border.
const MIN_SYMBOL_SIDE: f64 = 4.0;
/// In points. A symbol with text this close on its right is a bullet, or the key of a chart.
const BULLET_REACH: f64 = 24.0;
/// In points.
const MAX_FRACTION_WIDTH: f64 = 60.0;

fn is_symbol_sized(bounds: Rect) -> bool {
    bounds.size().min_side() >= MIN_SYMBOL_SIDE && bounds.size().max_side() <= MAX_SYMBOL_SIDE
}

/// Whether a shape has text at its height, but none in it.
fn is_in_line(bounds: Rect, index: &PointIndex) -> bool {
    let line = Rect { x0: f64::MIN, x1: f64::MAX, ..bounds.inflate(0.0, 2.0) };
    index.within(bounds.inflate(1.0, 1.0)).next().is_none() && index.within(line).next().is_some()
}

/// Makes a glyph of each tick and each cross that is drawn with strokes and has no box around it.
pub fn add_ticks(glyphs: &mut Vec<Glyph>, figures: &[Figure], budget: Budget) -> Result<(), Error> {
    let index = PointIndex::of(glyphs);
    let is_diagonal = |figure: &Figure| {
        !figure.is_filled && figure.sides.slanted == 1 && figure.sides.square + figure.sides.curved == 0
    };
    for (number, figure) in figures.iter().enumerate() {
        budget.check(0)?;
        let crosses = |next: &Figure| is_diagonal(next) && next.bounds.center().distance(figure.bounds.center()) < 1.0;
        let is_cross = is_diagonal(figure) && figures.get(number + 1).is_some_and(crosses);
        if (figure.is_tick || is_cross) && is_symbol_sized(figure.bounds) && is_in_line(figure.bounds, &index) {
            let letters = if is_cross { "✗" } else { "✓" };
            glyphs.push(Glyph::standing_for(letters, figure.bounds, Vec2::new(1.0, 0.0), figure.order));
        }
    }
    glyphs.sort_by_key(|glyph| glyph.order);
    Ok(())
}

/// Whether small pictures or shapes stand where values would: in a column beside text, or in a row as a rating does.
pub fn has_unread(glyphs: &[Glyph], figures: &[Figure], pictures: &[Rect], budget: Budget) -> Result<bool, Error> {
    let index = PointIndex::of(glyphs);
    let is_icon =
        |figure: &&Figure| figure.is_filled && !figure.is_white && figure.sides.curved + figure.sides.slanted > 3;
    let shapes = figures.iter().filter(is_icon).map(|figure| figure.bounds).chain(pictures.iter().copied());
    let (mut columns, mut rows) = (HashMap::<_, HashSet<_>>::new(), HashMap::<_, HashSet<_>>::new());
    for bounds in shapes.filter(|bounds| is_symbol_sized(*bounds)) {
        budget.check(0)?;
        let has_text = |x0, x1| index.within(Rect { x0, x1, ..bounds.inflate(0.0, 2.0) }).next().is_some();
        if has_text(f64::MIN, bounds.x0) && !has_text(bounds.x0, bounds.x1 + BULLET_REACH) {
            let [x, y] = [bounds.center().x, bounds.center().y].map(|place| (place / 2.0).round() as i64);
            let size = [bounds.width(), bounds.height()].map(|side| (side * 10.0).round() as i64);
            columns.entry(x).or_default().insert(y);
            rows.entry((y, size)).or_default().insert(x);
        }
    }
    Ok(columns.values().any(|places| places.len() > 1) || rows.values().any(|places| places.len() > 2))
}

/// Makes one glyph, such as `1/4`, of two figures that are stacked within a line with a bar between them.
pub fn join_fractions(glyphs: &mut Vec<Glyph>, rules: &[Rule], budget: Budget) -> Result<(), Error> {
    let index = PointIndex::of(glyphs);
    for bar in
        rules.iter().map(|rule| rule.line).filter(|line| line.height() == 0.0 && line.width() < MAX_FRACTION_WIDTH)
    {
        budget.check(0)?;
        // The line that a sum stands under has no text running on at its own height.
        let runs_on = |found: &usize| {
            let glyph = &glyphs[*found];
            let gap = (bar.x0 - glyph.at(1.0, 0.0).x).max(glyph.origin.x - bar.x1) / glyph.size;
            (-0.1..0.7).contains(&gap) && (0.15..0.45).contains(&((glyph.origin.y - bar.y0) / glyph.size))
        };
        let Some(beside) = index.within(bar.inflate(20.0, 4.0)).filter(runs_on).min() else { continue };
        let beside = glyphs[beside].clone();
        let part = |y0: f64, y1: f64| {
            let mut part: Vec<usize> = index.within(Rect { y0, y1, ..bar }).collect();
            part.sort_unstable();
            part
        };
        let (above, below) = (part(bar.y0 - beside.size, bar.y0), part(bar.y0, bar.y0 + beside.size));
        let spell = |part: &[usize]| part.iter().map(|found| glyphs[*found].letters.as_str()).collect::<String>();
        let width = |part: &[usize]| part.iter().map(|found| glyphs[*found].width).sum::<f64>();
        let is_figure = |text: &str| {
            text.contains(char::is_numeric) && text.chars().all(|letter| letter.is_numeric() || ".,".contains(letter))
        };
        let (numerator, denominator) = (spell(&above), spell(&below));
        if is_figure(&numerator)
            && is_figure(&denominator)
            && bar.width() < width(&above).max(width(&below)) + beside.size
        {
            // The margin keeps the fraction apart from a whole number before it.
            let margin = (0.2 * beside.size).min(0.5 * bar.width());
            let order = glyphs[above[0]].order;
            for found in above.iter().chain(&below) {
                glyphs[*found].letters.clear();
            }
            glyphs[above[0]] = Glyph {
                letters: format!("{numerator}/{denominator}"),
                origin: Point::new(bar.x0 + margin, beside.origin.y),
                width: bar.width() - margin,
                order,
                spaces_before: 1,
                ..beside
            };
        }
    }
    glyphs.retain(|glyph| !glyph.letters.is_empty());
    Ok(())
}
