//! What a page shows that its text does not hold.

use hayro_interpret::kurbo::{Point, Rect};

use super::damage;
use super::page::{Page, PointIndex, UNKNOWN};

/// The share of a page from which a picture is more than a logo.
const SIZEABLE: f64 = 0.04;
/// The share of a page from which a picture amid the text is more than an icon.
const SMALL: f64 = 0.003;
/// How many small pictures are examined on a page.
const MAX_SMALL_PICTURES: usize = 100;
/// A stamp, a header or a page number on a scan has fewer glyphs than this.
const STAMP_GLYPHS: usize = 400;
/// An OCR layer with fewer glyphs than this has not caught the page.
const OCR_GLYPHS: usize = 50;
/// A logo has fewer shapes that look like letters than this.
const OUTLINED_LETTERS: usize = 60;
/// The share that pictures take is measured at this many points across and down.
const SAMPLES: u32 = 40;

pub struct Survey {
    legible: usize,
    unknown: usize,
    ocr: usize,
    outlined: usize,
    picture_share: f64,
    has_picture_amid_text: bool,
    has_symbols: bool,
    is_damaged: bool,
    has_chart: bool,
    has_marks: bool,
    has_hidden_text: bool,
}

impl Survey {
    pub fn of(page: &Page, is_damaged: bool) -> Self {
        let unknown = page.glyphs.iter().filter(|glyph| glyph.letters.contains(UNKNOWN)).count();
        Self {
            legible: page.glyphs.len() - unknown,
            unknown,
            ocr: page.ocr_glyphs,
            outlined: page.outlined_letters,
            picture_share: share(&page.pictures, page.bounds),
            has_picture_amid_text: has_picture_amid_text(page),
            has_symbols: page.has_symbols,
            is_damaged,
            has_chart: page.has_chart,
            has_marks: page.has_marks,
            has_hidden_text: page.has_hidden_text,
        }
    }

    pub fn is_legible(&self) -> bool {
        self.legible > 0
    }

    pub fn is_scanned(&self) -> bool {
        if !self.is_legible() {
            return self.has_marks || self.unknown > 0;
        }
        self.is_mostly_picture() || self.is_mostly_outlined() || self.unknown * 4 > self.legible
    }

    pub fn notes(&self) -> Vec<&'static str> {
        let mut notes = Vec::new();
        if self.is_damaged {
            notes.push(damage::PAGE);
        }
        if !self.is_legible() {
            notes.extend(match (self.unknown, self.has_marks) {
                _ if self.is_damaged => None,
                (1.., _) => Some("[No text: this page's glyphs have no Unicode mapping, so it is only a picture.]"),
                (0, true) => Some("[No text: this page is a picture.]"),
                (0, false) => Some("[No text: this page is empty.]"),
            });
        } else {
            if self.ocr > 0 {
                notes.push("[This page has text that OCR read from a picture. OCR can misread figures.]");
            }
            notes.extend(self.picture_note());
            if self.unknown > 0 {
                notes.push("[Each \u{FFFD} is a glyph with no Unicode mapping, which cannot be read.]");
            }
        }
        if self.has_hidden_text {
            notes.push("[Text that is covered or invisible on this page is left out.]");
        }
        notes
    }

    fn picture_note(&self) -> Option<&'static str> {
        if self.is_mostly_picture() {
            Some("[This page is mostly a picture, which is not read.]")
        } else if self.is_mostly_outlined() {
            Some("[This page is mostly a picture: its shapes, which may be letters, are not read.]")
        } else if self.ocr >= OCR_GLYPHS {
            None
        } else if self.picture_share >= SIZEABLE {
            Some("[This page has a picture, which is not read.]")
        } else if self.has_chart || self.outlined >= OUTLINED_LETTERS {
            Some("[This page has a chart or drawing. Its lines and shapes are not read.]")
        } else if self.has_picture_amid_text {
            Some("[This page has a small picture, which is not read.]")
        } else if self.has_symbols {
            Some("[This page has drawn symbols, such as ticks or ratings, which are not read.]")
        } else {
            None
        }
    }

    /// A full page of text over a picture is a letter on printed paper, and no scan.
    fn is_mostly_picture(&self) -> bool {
        self.picture_share >= 0.5 && self.legible < STAMP_GLYPHS && self.ocr < OCR_GLYPHS
    }

    fn is_mostly_outlined(&self) -> bool {
        self.outlined >= OUTLINED_LETTERS && self.outlined > self.legible
    }
}

/// A logo stands above the text or at the foot of the page, and a background has text on it.
fn has_picture_amid_text(page: &Page) -> bool {
    let index = PointIndex::of(&page.glyphs);
    let has_text = |area: Rect| index.within(area).next().is_some();
    let is_sizeable =
        |picture: &&Rect| picture.area() >= SMALL * page.bounds.area() && picture.size().min_side() > 12.0;
    page.pictures.iter().filter(is_sizeable).take(MAX_SMALL_PICTURES).any(|picture| {
        let is_in_body = (0.08..0.9).contains(&(picture.center().y / page.bounds.height()));
        is_in_body && has_text(Rect { y0: 0.0, y1: picture.y0, ..*picture }) && !has_text(*picture)
    })
}

/// The share of the page that the pictures take together. Scanners may write a page in strips, or in layers.
fn share(pictures: &[Rect], page: Rect) -> f64 {
    let along = |step: u32| (f64::from(step) + 0.5) / f64::from(SAMPLES);
    let point = |step| Point::new(along(step % SAMPLES) * page.width(), along(step / SAMPLES) * page.height());
    let points = (0..SAMPLES * SAMPLES).map(point);
    let covered = points.filter(|point| pictures.iter().any(|picture| picture.contains(*point))).count();
    covered as f64 / f64::from(SAMPLES * SAMPLES)
}
