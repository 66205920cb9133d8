//! Puts a page's glyphs in reading order, with tabs between the cells of a table.
//!
//! The steps: glyphs become spans, and spans rows (`spans`, `rows`). Columns of prose are taken apart (`flow`). Within
//! each, runs of rows are found to be tables (`blocks`), and their spans get columns (`columns`) and cells (`cells`).
//!
//! Invariant: no glyph is lost, whatever these steps make of the page. Only the label of a merged cell, or of a
//! group of bars, is repeated.

mod bidi;
mod blocks;
mod cells;
mod charts;
mod columns;
mod flow;
mod outline;
mod rows;
mod rules;
mod sides;
mod spans;
mod spelling;
mod words;

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Rect, Vec2};

use self::outline::Outline;
use self::rules::Rules;
use self::spans::Span;
use super::median;
use super::page::Glyph;
use crate::Error;
use crate::read::Budget;

/// Glyphs whose directions differ by less than this are read together, as the lines of a crooked scan must be.
const DEGREES_A_LAYER: f64 = 15.0;
const MISALIGNED: &str = "[Some figures in a table on this page do not line up, so their columns are in doubt.]";
const FEWER_COLUMNS: &str =
    "[A table on this page has no header and fewer columns than the one before, so its columns are in doubt.]";
/// Level text counts this many times in choosing the page's main direction, since turned headers can outweigh their table.
const LEVEL_WEIGHT: usize = 4;
/// A watermark is at least this many times as large as the text that it lies across.
const WATERMARK_SCALE: f64 = 2.5;
const OVERPRINTED: &str = "[Some text on this page is printed over other text.]";

#[derive(Default)]
struct Output {
    /// A blank line will stand between two paragraphs.
    paragraphs: Vec<String>,
    /// The tables of the page before, and those of this page so far.
    earlier_tables: Vec<Outline>,
    tables: Vec<Outline>,
    may_lack_column: bool,
    is_misaligned: bool,
    is_overprinted: bool,
}

/// The glyphs that run in one direction, turned so that they are level.
struct Layer {
    turn: Affine,
    spans: Vec<Span>,
    rules: Rules,
}

/// `tables` holds those of the page before, and is left holding those of this page.
pub fn text(
    glyphs: Vec<Glyph>,
    rules: Vec<Rect>,
    bar_charts: &[Vec<Rect>],
    tables: &mut Vec<Outline>,
    budget: Budget,
) -> Result<String, Error> {
    let mut layers = Vec::new();
    for glyphs in by_direction(glyphs) {
        layers.push(Layer::new(glyphs, &rules, budget)?);
    }
    let mut watermarks = Vec::new();
    if let [main, others @ ..] = layers.as_mut_slice() {
        watermarks = main.take_watermarks(budget)?;
        let is_level = main.turn.as_coeffs()[0] > 0.999;
        for bars in bar_charts.iter().filter(|_| is_level) {
            budget.check(0)?;
            charts::gather(bars, &mut main.spans);
        }
        for other in others {
            main.adopt_headers(other, budget)?;
        }
    }
    let mut output = Output { earlier_tables: std::mem::take(tables), ..Output::default() };
    for (layer, number) in layers.into_iter().zip(0..) {
        layer.write(&mut output, budget)?;
        // Columns are carried over only in the main direction.
        output.earlier_tables.clear();
        let written = std::mem::take(&mut output.tables);
        if number == 0 {
            *tables = written;
        }
    }
    output.paragraphs.extend(watermarks);
    let mut lines = vec![output.paragraphs.join("\n\n")];
    lines.extend(output.is_misaligned.then(|| MISALIGNED.into()));
    lines.extend(output.may_lack_column.then(|| FEWER_COLUMNS.into()));
    lines.extend(output.is_overprinted.then(|| OVERPRINTED.into()));
    Ok(lines.join("\n"))
}

/// The direction with the most glyphs comes first.
fn by_direction(glyphs: Vec<Glyph>) -> Vec<Vec<Glyph>> {
    let mut layers = BTreeMap::<i32, Vec<Glyph>>::new();
    for glyph in glyphs {
        let step = (glyph.direction.atan2().to_degrees() / DEGREES_A_LAYER).round();
        layers.entry(step.rem_euclid(360.0 / DEGREES_A_LAYER) as i32).or_default().push(glyph);
    }
    let mut layers: Vec<_> = layers.into_iter().collect();
    layers.sort_by_key(|(step, glyphs)| std::cmp::Reverse(glyphs.len() * if *step == 0 { LEVEL_WEIGHT } else { 1 }));
    layers.into_iter().map(|(_, glyphs)| glyphs).collect()
}

impl Layer {
    fn new(mut glyphs: Vec<Glyph>, rules: &[Rect], budget: Budget) -> Result<Self, Error> {
        let middle = |part: fn(&Glyph) -> f64| median(glyphs.iter().map(part)).unwrap_or(0.0);
        let direction = Vec2::new(middle(|glyph| glyph.direction.x), middle(|glyph| glyph.direction.y));
        let turn = Affine::rotate(-direction.atan2());
        for glyph in &mut glyphs {
            glyph.origin = turn * glyph.origin;
            glyph.direction = (turn * glyph.direction.to_point()).to_vec2();
        }
        let rules = Rules::new(rules.iter().map(|rule| turn.transform_rect_bbox(*rule)));
        Ok(Self { turn, spans: spans::of(&glyphs, &rules, budget)?, rules })
    }

    /// Takes out large words that lie across smaller text, so that they do not pass for a cell or a part of a line.
    fn take_watermarks(&mut self, budget: Budget) -> Result<Vec<String>, Error> {
        let least = WATERMARK_SCALE * self.spans.iter().map(|span| span.size).fold(f64::MAX, f64::min);
        let mut verdicts = Vec::new();
        for large in &self.spans {
            budget.check(0)?;
            let is_across = |small: &Span| {
                large.size >= WATERMARK_SCALE * small.size
                    && (large.baseline - 0.7 * large.size..large.baseline).contains(&small.middle())
                    && small.right.min(large.right) - small.left.max(large.left) > 0.5 * small.size
            };
            verdicts.push(large.size >= least && large.text.chars().count() > 1 && self.spans.iter().any(is_across));
        }
        let mut verdicts = verdicts.into_iter();
        Ok(self.spans.extract_if(.., |_| verdicts.next() == Some(true)).map(|span| span.text).collect())
    }

    /// Takes over the turned spans that stand side by side above level ones, as the headers of narrow columns do. Other
    /// turned text, such as a watermark or a note in the margin, is read after the page.
    fn adopt_headers(&mut self, other: &mut Self, budget: Budget) -> Result<(), Error> {
        let into_this = self.turn * other.turn.inverse();
        let mut headers = Vec::new();
        for (span, number) in other.spans.iter().zip(0..) {
            budget.check(0)?;
            let ends =
                [span.left, span.right].map(|x| into_this * Vec2::new(x, span.baseline - 0.3 * span.size).to_point());
            let foot = if ends[0].y > ends[1].y { ends[0] } else { ends[1] };
            let is_beneath = |level: &&Span| {
                (0.0..12.0 * span.size).contains(&(level.baseline - foot.y))
                    && (level.left - 3.0 * span.size..level.right + 3.0 * span.size).contains(&foot.x)
            };
            let beneath = self.spans.iter().filter(is_beneath).map(|level| level.baseline).min_by(f64::total_cmp);
            if let Some(beneath) = beneath {
                headers.push((number, foot, beneath));
            }
        }
        if headers.len() < 2 || headers.len() * 2 <= other.spans.len() {
            return Ok(());
        }
        let lowest = median(headers.iter().map(|(_, _, beneath)| *beneath)).unwrap_or(0.0);
        headers.retain(|(number, foot, _)| (0.0..12.0 * other.spans[*number].size).contains(&(lowest - foot.y)));
        if headers.len() < 2 {
            return Ok(());
        }
        // Headers that are centred in their cells end at different heights, but are one row. A level header, such as
        // that of the first column, tells where that row is.
        let foot = headers.iter().map(|(_, foot, _)| foot.y).fold(f64::MIN, f64::max);
        let length = headers.iter().map(|(number, ..)| other.spans[*number].width()).fold(0.0, f64::max);
        let beside = self.spans.iter().filter(|span| (foot - length..foot + 0.5 * span.size).contains(&span.baseline));
        let baseline = beside.map(|span| span.baseline).max_by(f64::total_cmp).unwrap_or(foot);
        for (number, foot, _) in headers.into_iter().rev() {
            let span = other.spans.swap_remove(number);
            let half = 0.5 * span.size;
            self.spans.push(Span { left: foot.x - half, right: foot.x + half, baseline, ..span });
        }
        Ok(())
    }

    fn write(mut self, output: &mut Output, budget: Budget) -> Result<(), Error> {
        // In a mirror, the columns of a right-to-left page come in the usual order.
        if bidi::is_mostly_right_to_left(self.spans.iter().flat_map(|span| span.text.chars())) {
            for span in &mut self.spans {
                (span.left, span.right) = (-span.right, -span.left);
            }
            self.rules.mirror();
        }
        self.spans.sort_by_key(|span| span.order);
        for (span, order) in self.spans.iter_mut().zip(0..) {
            span.order = order;
        }
        for region in flow::regions(self.spans, &self.rules, budget)? {
            for (mut rows, charts) in charts::set_apart(region) {
                output.is_overprinted |= rows.iter().any(rows::Row::is_overprinted);
                rows::close_word_gaps(&mut rows, &self.rules);
                blocks::write(&rows, &self.rules, output, budget)?;
                output.paragraphs.extend(charts);
            }
        }
        Ok(())
    }
}
