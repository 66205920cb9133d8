//! Runs a page's drawing commands, and keeps what they draw.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hayro_interpret::font::{Glyph as FontGlyph, GlyphRun};
use hayro_interpret::hayro_cmap::WritingMode;
use hayro_interpret::hayro_syntax::object::Dict;
use hayro_interpret::hayro_syntax::page::Page as Source;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Shape, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps, InterpreterCache,
    InterpreterSettings, Paint, RenderContent, SoftMask, TransformExt, interpret_page,
};

use super::annotations::string;
use super::glyph::{Glyph, Ink};
use super::letters;
use super::shapes::{Brush, Shapes, is_rectangle};
use crate::Error;
use crate::read::Budget;
use crate::read::pdf::{median, size};

/// Fonts measure their glyphs in thousandths of an em.
const EM: f64 = 1000.0;
/// Each drawing within a drawing is clipped, so this stops those that contain themselves.
const MAX_CLIPS_A_PAGE: usize = 100_000;
/// A page of a newspaper has some 30,000.
const MAX_GLYPHS_A_PAGE: usize = 500_000;

pub struct Drawing {
    pub bounds: Rect,
    pub glyphs: Vec<Glyph>,
    pub shapes: Shapes,
    /// Whatever has a greater `order` was drawn by an annotation, such as a form field.
    pub last_of_content: usize,
}

pub fn record<'a>(
    source: &Source<'a>,
    number: usize,
    cache: &InterpreterCache<'a>,
    budget: Budget,
) -> Result<Drawing, Error> {
    let (width, height) = source.render_dimensions();
    let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
    let drawing = Drawing { bounds, glyphs: Vec::new(), shapes: Shapes::default(), last_of_content: 0 };
    let (clips, groups, marked) = Default::default();
    let mut recorder = Recorder { drawing, order: 0, clips, clip_count: 0, groups, marked, budget };
    for render_content in [RenderContent::PAGE, RenderContent::ANNOTATIONS] {
        recorder.drawing.last_of_content = recorder.order;
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        let mut context =
            Context::new(source.initial_transform(true).to_kurbo(), bounds, cache, source.xref(), settings);
        catch_unwind(AssertUnwindSafe(|| interpret_page(source, &mut context, &mut recorder))).map_err(|cause| {
            cause
                .downcast::<Error>()
                .map_or_else(|_| Error::damaged(format!("page {number} cannot be read")), |error| *error)
        })?;
    }
    Ok(recorder.drawing)
}

struct Recorder {
    drawing: Drawing,
    order: usize,
    /// The bounds of each open clip within those around it, and whether all of them are rectangles.
    clips: Vec<(Rect, bool)>,
    clip_count: usize,
    /// The opacity of each open transparency group within those around it.
    groups: Vec<f32>,
    /// For each open piece of marked content: its first glyph, and the text that it says it stands for.
    marked: Vec<(usize, Option<String>)>,
    budget: Budget,
}

/// The interpreter takes no order to stop, so it is unwound.
fn stop(error: Error) -> ! {
    resume_unwind(Box::new(error))
}

/// A mask or a blend mode lets through an unknown part of what lies beneath, which counts as half.
fn opacity(has_mask: bool, blend_mode: BlendMode) -> f32 {
    if has_mask || blend_mode != BlendMode::Normal { 0.5 } else { 1.0 }
}

impl Recorder {
    fn clip(&self) -> (Rect, bool) {
        self.clips.last().copied().unwrap_or((self.drawing.bounds, true))
    }

    fn opacity(&self) -> f32 {
        self.groups.last().copied().unwrap_or(1.0)
    }

    fn ink(&self, props: &DrawProps) -> Ink {
        let Paint::Color(colour) = &props.paint else { return Ink::Mixed };
        let [red, green, blue, alpha] = colour.to_rgba().to_rgba8();
        match f32::from(alpha) / 255.0 * self.opacity() * opacity(props.soft_mask.is_some(), props.blend_mode) {
            ..0.01 => Ink::Invisible,
            0.98.. => Ink::Solid([red, green, blue]),
            _ => Ink::Mixed,
        }
    }

    fn next_brush(&mut self, ink: Ink) -> Brush {
        self.budget.check(0).unwrap_or_else(|error| stop(error));
        self.order += 1;
        let (clip, is_clip_exact) = self.clip();
        Brush { ink, clip, is_clip_exact, order: self.order }
    }
}

impl Device<'_> for Recorder {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, '_>, props: DrawProps<'_>, mode: &DrawMode) {
        let ink = if matches!(mode, DrawMode::Invisible) { Ink::Invisible } else { self.ink(&props) };
        let brush = self.next_brush(ink);
        if self.drawing.glyphs.len() + run.glyphs().len() > MAX_GLYPHS_A_PAGE {
            stop(Error::too_large(format!("a page has more than {MAX_GLYPHS_A_PAGE} glyphs")));
        }
        let Some(metrics) = Metrics::of(run, props.transform) else { return };
        for source in run.glyphs() {
            self.order += 1;
            let place = props.transform * source.transform();
            let mut glyph = Glyph {
                letters: letters::of(source),
                origin: place * Point::ZERO,
                direction: metrics.direction,
                width: advance(source) * metrics.scale,
                size: metrics.size,
                order: self.order,
                ink,
                is_clipped: false,
                spaces_before: 0,
                is_struck: false,
            };
            if run.writing_mode() == WritingMode::Vertical {
                glyph.turn_down();
            }
            let slack = 0.15 * glyph.size;
            glyph.is_clipped = !brush.clip.inflate(0.01, slack).contains(glyph.centre()) || brush.clip.is_zero_area();
            if glyph.centre().is_finite() {
                self.drawing.glyphs.push(glyph);
            }
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'_>, mode: &DrawMode) {
        let brush = self.next_brush(self.ink(&props));
        let path = props.transform * path;
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            self.drawing.shapes.fill(&path, *rule, brush);
        }
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            let thickness = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
            self.drawing.shapes.stroke(&path, thickness, brush);
        }
    }

    fn draw_image(&mut self, image: Image<'_, '_>, props: ImageDrawProps<'_>) {
        let brush = self.next_brush(Ink::Mixed);
        let stream = match &image {
            Image::Stencil(stencil) => stencil.stream(),
            Image::Raster(raster) => raster.stream(),
        };
        let has_mask = ["SMask", "Mask", "SMaskInData"].iter().any(|key| stream.dict().contains_key(key));
        let is_solid = matches!(image, Image::Raster(_)) && !has_mask;
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        // A picture that is written among the commands is no object of the file, so it has not been measured.
        if stream.dict().obj_id().is_none() {
            size::check_picture(stream, pixels.area() as u64).unwrap_or_else(|error| stop(error));
        }
        let outline = props.transform * pixels.to_path(0.1);
        let is_opaque = is_solid && self.opacity() >= 0.98 && is_rectangle(&outline);
        self.drawing.shapes.picture(outline.bounding_box(), is_opaque, brush);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.budget.check(0).unwrap_or_else(|error| stop(error));
        self.clip_count += 1;
        if self.clip_count >= MAX_CLIPS_A_PAGE {
            stop(Error::damaged("a page draws without end"));
        }
        let (outer, is_exact) = self.clip();
        self.clips.push((outer.intersect(clip.path.bounding_box()), is_exact && is_rectangle(&clip.path)));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(&mut self, alpha: f32, mask: Option<SoftMask<'_>>, blend_mode: BlendMode) {
        self.groups.push(self.opacity() * alpha * opacity(mask.is_some(), blend_mode));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        self.marked.push((self.drawing.glyphs.len(), properties.and_then(|dict| string(dict, "ActualText"))));
    }

    fn end_marked_content(&mut self) {
        if let Some((first, Some(text))) = self.marked.pop() {
            letters::use_actual_text(&mut self.drawing.glyphs, first, &text);
        }
    }
}

/// A glyph's width in ems.
fn advance(glyph: &FontGlyph) -> f64 {
    let advance = match glyph {
        FontGlyph::Outline(glyph) => glyph.advance_width(),
        FontGlyph::Type3(glyph) => glyph.advance_width(),
    };
    advance.map_or(0.5, |advance| f64::from(advance).abs() / EM)
}

/// What the glyphs of one run have in common.
struct Metrics {
    direction: Vec2,
    size: f64,
    /// The length of an em along the baseline.
    scale: f64,
}

impl Metrics {
    fn of(run: &GlyphRun, transform: Affine) -> Option<Self> {
        let glyphs = run.glyphs();
        let first = glyphs.first()?;
        let [a, b, c, d, ..] = (transform * first.transform()).as_coeffs();
        let direction = Vec2::new(a, b).normalize();
        let mut size = (Vec2::new(c, d).cross(direction) * EM).abs();

        // The glyphs of a font that is not embedded come stretched to their widths, and that stretch must not count
        // twice. The distance from glyph to glyph tells it from a stretch that the page asked for.
        let places: Vec<Affine> = glyphs.iter().map(|glyph| transform * glyph.transform()).collect();
        let stretched =
            median(places.iter().map(|place| (*place * Point::new(EM, 0.0)).distance(*place * Point::ZERO)))?;
        let steps = places.windows(2).zip(glyphs).filter(|(_, glyph)| advance(glyph) > 0.0);
        let step =
            median(steps.map(|(pair, glyph)| (pair[1].translation() - pair[0].translation()).hypot() / advance(glyph)));
        let is_substitute = matches!(&**first, FontGlyph::Outline(glyph) if glyph.font_data().is_none());
        let fits_size = step.is_none_or(|step| (step - size).abs() < (step - stretched).abs());
        let scale = if is_substitute && fits_size { size } else { stretched };

        // A Type 3 font may use any unit, so the widths of its glyphs have to tell its size.
        let usual_width = median(glyphs.iter().map(|glyph| advance(glyph) * scale))?;
        if matches!(**first, FontGlyph::Type3(_)) && usual_width > 0.0 && !(0.1..2.0).contains(&(usual_width / size)) {
            size = 2.0 * usual_width;
        }
        (direction.is_finite() && size.is_normal() && scale.is_finite()).then_some(Self { direction, size, scale })
    }
}
