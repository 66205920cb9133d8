//! A page as a picture, for a model that takes images.

use std::panic::{AssertUnwindSafe, catch_unwind};

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use hayro_interpret::{InterpreterCache, InterpreterSettings};

use super::{open, page, size};
use crate::Error;
use crate::read::Budget;

/// Models scale a larger picture down.
const LONGER_SIDE: f32 = 1568.0;

/// The page with this number, counted from 1, as a PNG on white.
pub fn picture(bytes: Vec<u8>, page: usize, budget: Budget) -> Result<Vec<u8>, Error> {
    let pdf = open(bytes, budget)?;
    let pages = pdf.pages();
    let Some(wanted) = page.checked_sub(1).and_then(|index| pages.get(index)) else {
        let count = if pages.len() == 1 { "1 page".into() } else { format!("{} pages", pages.len()) };
        return Err(Error::new(format!("it has {count}, so there is no page {page}")));
    };
    size::check_pictures(&pdf, budget)?;
    // The renderer cannot be stopped, so a page that draws without end is found by reading it first.
    page::record(wanted, page, &InterpreterCache::new(), budget)?;

    let (width, height) = wanted.render_dimensions();
    // The renderer rounds a side down, which the added quarter of a pixel makes up for.
    let scale = |side: f32| ((side / width.max(height) * LONGER_SIDE).round().max(1.0) + 0.25) / side;
    let canvas = PixmapSettings { x_scale: scale(width), y_scale: scale(height), bg_color: WHITE };
    let draw = || {
        hayro::render(wanted, &RenderCache::new(), &InterpreterSettings::default(), &RenderSettings::default(), &canvas)
    };
    let pixels =
        catch_unwind(AssertUnwindSafe(draw)).map_err(|_| Error::damaged(format!("page {page} cannot be drawn")))?;
    pixels.into_png().map_err(Error::damaged)
}
