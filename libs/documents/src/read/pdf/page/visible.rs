//! Leaves out the glyphs that a person does not see.

use std::collections::HashMap;

use hayro_interpret::kurbo::{Point, Rect};

use super::glyph::{Glyph, Ink, PointIndex, WHITE, are_alike};
use super::recorder::Drawing;
use super::shapes::Surface;
use crate::Error;
use crate::read::Budget;

/// How far, in points, the second print of a glyph can lie from the first.
const MAX_OVERPRINT_SHIFT: f64 = 2.0;

/// In points. Hidden text this close to the edge of the paper is a printer's mark, which no reader misses.
const PRINTERS_MARGIN: f64 = 30.0;

pub struct Sight {
    pub ocr_glyphs: usize,
    pub has_hidden_text: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    Shown,
    /// Covered by paint, or of the same colour as the paint beneath.
    Hidden,
    /// Drawn with no ink, away from any picture.
    Inkless,
    /// Drawn with no ink on a picture, as OCR programs do.
    OnPicture,
    /// Covered by a picture that fills the page, as other OCR programs do.
    UnderScan,
}

/// The paint at a glyph's place.
#[derive(Clone, Copy)]
struct Layers {
    beneath: Surface,
    is_covered: bool,
    is_under_scan: bool,
    is_at_picture: bool,
}

pub fn keep(drawing: &mut Drawing, budget: Budget) -> Result<Sight, Error> {
    remove_clipped(&mut drawing.glyphs);
    let looks = looks(drawing, budget)?;
    let is_letter = |glyph: &Glyph| !glyph.letters.trim().is_empty();
    let count =
        |wanted| drawing.glyphs.iter().zip(&looks).filter(|(glyph, look)| **look == wanted && is_letter(glyph)).count();
    let shown = count(Look::Shown);
    let is_scan = count(Look::UnderScan) > shown;
    // Text that was turned into outlines may have a copy with no ink, for searching.
    let inkless = count(Look::Inkless);
    let is_outlined = inkless > shown && drawing.shapes.outlined_letters * 4 > inkless;
    let printed = PointIndex::new(
        drawing.glyphs.iter().zip(&looks).filter(|(_, look)| **look == Look::Shown).map(|(glyph, _)| glyph.centre()),
    );

    let mut sight = Sight { ocr_glyphs: 0, has_hidden_text: false };
    let (mut kept, mut hidden) = (Vec::new(), Vec::new());
    for (glyph, look) in std::mem::take(&mut drawing.glyphs).into_iter().zip(looks) {
        let is_ocr = match look {
            Look::Shown | Look::Hidden => false,
            Look::Inkless => is_outlined,
            Look::OnPicture => true,
            Look::UnderScan => is_scan,
        };
        if look == Look::Shown || !is_letter(&glyph) {
            kept.push(glyph);
        } else if !is_ocr {
            hidden.push(glyph);
        } else if printed.within(around(&glyph)).next().is_none() {
            // Where OCR has read text that the page also prints, the print is the better copy.
            sight.ocr_glyphs += 1;
            kept.push(glyph);
        }
    }
    let mut prints = Prints::default();
    kept.retain(|glyph| !is_letter(glyph) || prints.add(glyph));
    let body = drawing.bounds.inset(-PRINTERS_MARGIN.min(0.05 * drawing.bounds.size().min_side()));
    // A page that paints its text, covers it and paints it again hides nothing.
    sight.has_hidden_text = hidden.iter().any(|glyph| body.contains(glyph.centre()) && prints.add(glyph));
    drawing.glyphs = kept;
    Ok(sight)
}

fn around(glyph: &Glyph) -> Rect {
    Rect::from_center_size(glyph.centre(), (glyph.size, 0.8 * glyph.size))
}

/// A word that is cut off gets an ellipsis, so that the start of a figure does not pass for all of it.
fn remove_clipped(glyphs: &mut Vec<Glyph>) {
    for index in 1..glyphs.len() {
        let [left, right] = &mut glyphs[index - 1..=index] else { continue };
        let is_one_word =
            left.gap_to(right).is_some_and(|gap| gap.abs() < 0.15) && left.letters != " " && right.letters != " ";
        match (left.is_clipped, right.is_clipped) {
            (false, true) if is_one_word => left.letters.push('…'),
            (true, false) if is_one_word => right.letters.insert(0, '…'),
            _ => {}
        }
    }
    glyphs.retain(|glyph| !glyph.is_clipped);
}

fn looks(drawing: &Drawing, budget: Budget) -> Result<Vec<Look>, Error> {
    let glyphs = &drawing.glyphs;
    let index = PointIndex::of(glyphs);
    let paper =
        Layers { beneath: Surface::Solid(WHITE), is_covered: false, is_under_scan: false, is_at_picture: false };
    let mut layers = vec![paper; glyphs.len()];
    for area in &drawing.shapes.areas {
        budget.check(0)?;
        for found in index.within(area.bounds) {
            let (glyph, layers) = (&glyphs[found], &mut layers[found]);
            // A line through a glyph neither covers it nor is its background.
            let is_whole = area.contains(glyph.at(0.5, 0.1)) && area.contains(glyph.at(0.5, 0.55));
            let is_picture = matches!(area.surface, Surface::Picture { .. });
            layers.is_at_picture |= is_picture;
            if area.order < glyph.order {
                if is_whole {
                    layers.beneath = area.surface;
                } else if area.contains(glyph.centre()) && area.surface != layers.beneath {
                    layers.beneath = Surface::Unknown;
                }
            } else if is_whole && matches!(area.surface, Surface::Solid(_) | Surface::Picture { is_opaque: true }) {
                layers.is_covered = true;
                layers.is_under_scan = is_picture && area.bounds.area() > 0.5 * drawing.bounds.area();
            } else if glyph.ink == Ink::Invisible && area.surface == Surface::Unknown && !layers.is_at_picture {
                // Letters with a gradient are a clipping path with no ink, which is then painted.
                layers.beneath = Surface::Unknown;
            }
        }
    }
    // White numbers are also set on discs that are glyphs themselves.
    for disc in glyphs.iter().filter(|glyph| matches!(glyph.letters.as_str(), "●" | "⬤" | "■" | "█")) {
        budget.check(0)?;
        for found in index.within(around(disc)) {
            layers[found].beneath = Surface::Unknown;
        }
    }
    let look = |(glyph, layers): (&Glyph, Layers)| match (glyph.ink, layers.beneath) {
        (Ink::Invisible, _) if layers.is_at_picture && (!layers.is_covered || layers.is_under_scan) => Look::OnPicture,
        _ if layers.is_under_scan => Look::UnderScan,
        _ if layers.is_covered => Look::Hidden,
        (Ink::Invisible, Surface::Solid(_)) => Look::Inkless,
        (Ink::Solid(ink), Surface::Solid(paint)) if are_alike(ink, paint) && !drawing.shapes.is_full() => Look::Hidden,
        _ => Look::Shown,
    };
    Ok(glyphs.iter().zip(layers).map(look).collect())
}

/// The places of the glyphs seen so far, by their first letter and a square of the page. Bold and shadows are made by
/// printing a glyph again, a little to the side.
#[derive(Default)]
struct Prints(HashMap<(Option<char>, i64, i64), Vec<Point>>);

impl Prints {
    /// Whether the glyph is new. The second `1` of `11` is, since it lies a whole width from the first.
    fn add(&mut self, glyph: &Glyph) -> bool {
        let letter = glyph.letters.chars().next();
        let square = |place: f64| (place / (2.0 * MAX_OVERPRINT_SHIFT)).floor() as i64;
        let near = |place: f64| square(place - MAX_OVERPRINT_SHIFT)..=square(place + MAX_OVERPRINT_SHIFT);
        let (x, y) = glyph.origin.into();
        let squares = near(x).flat_map(|column| near(y).map(move |row| (letter, column, row)));
        // Only the latest few are compared, since tiny glyphs can crowd one square.
        let mut earlier = squares.filter_map(|key| self.0.get(&key)).flat_map(|places| places.iter().rev().take(16));
        let reach = (0.6 * glyph.width).clamp(0.02 * glyph.size, 0.2 * glyph.size);
        let is_repeat = earlier.any(|place| {
            let shift = glyph.origin - *place;
            shift.dot(glyph.direction).abs() < reach && shift.cross(glyph.direction).abs() < 0.15 * glyph.size
        });
        if !is_repeat {
            self.0.entry((letter, square(x), square(y))).or_default().push(glyph.origin);
        }
        !is_repeat
    }
}
