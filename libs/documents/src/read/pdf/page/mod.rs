//! What one page shows: its visible glyphs, its ruling lines and its comments.
//!
//! Positions are in points from the top left corner of the page as it is displayed, so `y` grows downwards.

mod annotations;
mod bars;
mod glyph;
mod letters;
mod marks;
mod recorder;
mod shapes;
mod symbols;
mod visible;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::kurbo::Rect;

pub use self::annotations::file_name;
pub use self::glyph::{Glyph, PointIndex};
pub use self::letters::UNKNOWN;
pub use self::recorder::record;
use self::shapes::Surface;
use crate::Error;
use crate::read::Budget;

pub struct Page {
    pub bounds: Rect,
    /// In the order in which they are drawn, without spaces.
    pub glyphs: Vec<Glyph>,
    /// Level and upright lines, each as a rectangle with no thickness.
    pub rules: Vec<Rect>,
    /// Each is a line of text in square brackets.
    pub comments: Vec<String>,
    pub pictures: Vec<Rect>,
    /// How many of the glyphs belong to the hidden text of a scan.
    pub ocr_glyphs: usize,
    /// How many shapes look like letters.
    pub outlined_letters: usize,
    pub has_chart: bool,
    /// The upright bars of each chart, from left to right.
    pub bar_charts: Vec<Vec<Rect>>,
    /// Whether small shapes or pictures, which are not read, stand where values would.
    pub has_symbols: bool,
    /// Whether anything but text shows on the paper.
    pub has_marks: bool,
    pub has_hidden_text: bool,
}

pub fn read<'a>(
    source: &Source<'a>,
    number: usize,
    cache: &InterpreterCache<'a>,
    budget: Budget,
) -> Result<Page, Error> {
    let mut drawing = record(source, number, cache, budget)?;
    let comments = annotations::apply(source, &mut drawing, budget)?;
    let sight = visible::keep(&mut drawing, budget)?;
    let mut glyphs = letters::tidy(drawing.glyphs);
    let shapes = drawing.shapes;
    marks::strike(&mut glyphs, &shapes.rules, budget)?;
    marks::add_check_boxes(&mut glyphs, &shapes.figures, budget)?;
    symbols::join_fractions(&mut glyphs, &shapes.rules, budget)?;
    // The points of a chart may be crosses too.
    if !shapes.has_chart {
        symbols::add_ticks(&mut glyphs, &shapes.figures, budget)?;
    }
    let pictures = shapes.areas.iter().filter(|area| matches!(area.surface, Surface::Picture { .. }));
    let pictures: Vec<Rect> = pictures.map(|area| area.bounds).collect();
    let has_symbols = symbols::has_unread(&glyphs, &shapes.figures, &pictures, budget)?;
    let bar_charts = bars::upright(&shapes.boxes, &glyphs, budget)?;
    let has_chart = shapes.has_chart || !bar_charts.is_empty() || bars::has_level(&shapes.boxes, &glyphs, budget)?;
    Ok(Page {
        bounds: drawing.bounds,
        glyphs,
        rules: shapes.rules.iter().map(|rule| rule.line).collect(),
        comments,
        pictures,
        ocr_glyphs: sight.ocr_glyphs,
        outlined_letters: shapes.outlined_letters,
        has_chart,
        bar_charts,
        has_symbols,
        has_marks: shapes.has_marks,
        has_hidden_text: sight.has_hidden_text,
    })
}
