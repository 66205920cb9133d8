//! The text of a PDF, in the order in which it is drawn.

mod picture;
mod size;
#[cfg(all(test, feature = "ooxml"))]
mod tests;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::BfString;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, SoftMask, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

#[cfg_attr(not(test), expect(unused_imports))]
pub use self::picture::picture;
use super::Budget;
use crate::Error;

/// Glyphs are measured in thousandths of the font's size.
const EM: f64 = 1000.0;
/// Each drawing within a drawing is clipped, so this stops those that contain themselves.
const MAX_CLIPS_A_PAGE: usize = 100_000;
const UNKNOWN: char = char::REPLACEMENT_CHARACTER;
const UNEVEN_ROWS: &str = "\n[Empty cells leave no mark, so in a short row of a table a value's column is not known.]";

/// What a PDF says, and which of its pages have to be looked at instead.
pub struct Content {
    /// Each page begins with the line `[PDF page N]`.
    pub text: String,
    /// The pages, counted from 1, that show something which their text does not hold: scans, text drawn as outlines,
    /// and glyphs with no Unicode mapping.
    #[cfg_attr(not(test), expect(dead_code))]
    pub scanned_pages: Vec<usize>,
    /// Whether any page has legible text.
    pub has_text: bool,
}

pub fn text(bytes: Vec<u8>, budget: Budget) -> Result<Content, Error> {
    let pdf = open(bytes, budget)?;
    let cache = InterpreterCache::new();
    let mut text = String::new();
    let mut scanned_pages = Vec::new();
    let mut has_text = false;
    for (page, number) in pdf.pages().iter().zip(1..) {
        let collector = collect(page, number, &cache, budget)?;
        let is_legible = collector.text.contains(|letter: char| letter != UNKNOWN && !letter.is_whitespace());
        let content = if is_legible { collector.text.trim() } else { "[No text: this page is empty or a picture.]" };
        let doubt = if has_uneven_rows(content) { UNEVEN_ROWS } else { "" };
        text += &format!("[PDF page {number}]\n{content}{doubt}\n\n");
        if !is_legible && (collector.has_drawing || collector.text.contains(UNKNOWN)) {
            scanned_pages.push(number);
        }
        has_text |= is_legible;
        budget.check(text.len())?;
    }
    Ok(Content { text: text.trim_end().into(), scanned_pages, has_text })
}

fn open(bytes: Vec<u8>, budget: Budget) -> Result<Pdf, Error> {
    size::check_bytes(&bytes, budget)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::encrypted(),
        LoadPdfError::Invalid => Error::damaged("its pages cannot be found"),
    })?;
    size::check_objects(&pdf, budget)?;
    Ok(pdf)
}

fn collect<'a>(
    page: &Page<'a>,
    number: usize,
    cache: &InterpreterCache<'a>,
    budget: Budget,
) -> Result<TextCollector, Error> {
    let area = Rect::new(-1e6, -1e6, 1e6, 1e6);
    let mut context = Context::new(Affine::IDENTITY, area, cache, page.xref(), InterpreterSettings::default());
    let mut collector = TextCollector { text: String::new(), last: None, clips: 0, has_drawing: false, budget };
    catch_unwind(AssertUnwindSafe(|| interpret_page(page, &mut context, &mut collector))).map_err(|cause| {
        cause.downcast::<Error>().map_or_else(|_| Error::damaged(format!("page {number}")), |error| *error)
    })?;
    Ok(collector)
}

fn has_uneven_rows(page: &str) -> bool {
    let gaps: Vec<usize> =
        page.lines().filter(|line| !line.is_empty()).map(|line| line.matches('\t').count()).collect();
    gaps.windows(2).any(|pair| pair[0] != pair[1] && !pair.contains(&0))
}

struct TextCollector {
    text: String,
    /// Where the last glyph began and ended, and its height.
    last: Option<(Point, Point, f64)>,
    clips: usize,
    has_drawing: bool,
    budget: Budget,
}

impl TextCollector {
    /// The interpreter takes no order to stop, so it is unwound.
    fn stop_on(result: Result<(), Error>) {
        if let Err(error) = result {
            resume_unwind(Box::new(error));
        }
    }

    fn add(&mut self, letters: &str, place: Affine, advance: f64) {
        let start = place * Point::ZERO;
        let along = place * Point::new(EM, 0.0) - start;
        let up = place * Point::new(0.0, EM) - start;
        if let Some((last_start, last_end, last_height)) = self.last {
            // Bold is sometimes made by printing a letter twice.
            if (start - last_start).hypot() < 0.05 * along.hypot() && self.text.ends_with(letters) {
                return;
            }
            let jump = start - last_end;
            // Unmarked, 10² would read as 102.
            let is_raised =
                up.hypot() < 0.9 * last_height && (0.2..0.7).contains(&(jump.dot(up) / up.hypot() / last_height));
            let gap = if is_raised && jump.hypot() < last_height { "^" } else { separator(jump, along, up) };
            if gap.starts_with('\n') {
                self.text.truncate(self.text.trim_end_matches(' ').len());
            }
            if gap != " " || !(self.text.ends_with(' ') || letters == " ") {
                self.text += gap;
            }
        }
        let is_ligature = letters.contains(|letter| ('\u{FB00}'..='\u{FB06}').contains(&letter));
        if is_ligature {
            self.text.extend(letters.nfkc())
        } else {
            self.text += letters
        }
        self.last = Some((start, place * Point::new(advance, 0.0), up.hypot()));
    }
}

/// What a jump between two glyphs means, measured in the font's size.
fn separator(jump: Vec2, along: Vec2, up: Vec2) -> &'static str {
    let forward = jump.dot(along) / along.hypot2();
    let sideways = (jump.cross(along) / along.hypot() / up.hypot()).abs();
    match (forward, sideways) {
        (_, 2.0..) => "\n\n",
        (_, 0.7..) => "\n",
        (1.0.., _) => "\t",
        (0.15.. | ..-2.0, _) => " ",
        _ => "",
    }
}

impl Device<'_> for TextCollector {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, _: &DrawMode) {
        Self::stop_on(self.budget.check(self.text.len()));
        let letters = |glyph: &Glyph| match glyph.as_unicode() {
            Some(BfString::Char(letter)) => letter.into(),
            Some(BfString::String(letters)) => letters,
            None => String::from(UNKNOWN),
        };
        let advance = |glyph: &Glyph| match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        for glyph in run.glyphs() {
            let advance = advance(glyph).map_or(EM / 2.0, f64::from);
            self.add(&letters(glyph), props.transform * glyph.transform(), advance);
        }
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.clips += 1;
        Self::stop_on(match self.clips {
            MAX_CLIPS_A_PAGE.. => Err(Error::damaged("a page draws without end")),
            _ => self.budget.check(0),
        });
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'_>, _: &DrawMode) {
        self.has_drawing = true;
    }
    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'_>>, _: BlendMode) {}
    fn draw_image(&mut self, _: Image<'_, '_>, _: ImageDrawProps<'_>) {
        self.has_drawing = true;
    }
    fn pop_clip(&mut self) {}
    fn pop_transparency_group(&mut self) {}
}
