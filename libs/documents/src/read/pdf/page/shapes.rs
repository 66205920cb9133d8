//! Sorts a page's paths and pictures by what they can mean for its text.

use hayro_interpret::FillRule;
use hayro_interpret::kurbo::{BezPath, PathEl, PathSeg, Point, Rect, Shape, segments};

use super::glyph::{Colour, Ink, WHITE, are_alike};

/// A map can have more shapes than this. The rest are passed over, and its text is still read.
const MAX_SHAPES_A_PAGE: usize = 200_000;
/// A filled box that is thinner than this is a line.
const MAX_RULE_THICKNESS: f64 = 3.0;
/// A box with round corners has fewer path elements than this.
const MAX_PLAIN_ELEMENTS: usize = 24;
/// The size of the largest check box or icon.
pub const MAX_SYMBOL_SIDE: f64 = 20.0;

/// How and where something is painted.
#[derive(Clone, Copy)]
pub struct Brush {
    pub ink: Ink,
    pub clip: Rect,
    /// Whether `clip` is the clipping path itself, and not only its bounds.
    pub is_clip_exact: bool,
    pub order: usize,
}

impl Brush {
    fn is_white(&self) -> bool {
        matches!(self.ink, Ink::Solid(colour) if are_alike(colour, WHITE))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Surface {
    Solid(Colour),
    Picture {
        is_opaque: bool,
    },
    /// Paint whose colour or outline is not known exactly. It hides nothing, and any text shows on it.
    Unknown,
}

/// A painted area, which may lie over or under text.
pub struct Area {
    pub bounds: Rect,
    pub surface: Surface,
    pub order: usize,
    /// The outline, unless it is the same as `bounds`.
    outline: Option<(BezPath, FillRule)>,
}

impl Area {
    pub fn contains(&self, point: Point) -> bool {
        self.bounds.contains(point)
            && self.outline.as_ref().is_none_or(|(path, rule)| match rule {
                FillRule::NonZero => path.winding(point) != 0,
                FillRule::EvenOdd => path.winding(point) % 2 != 0,
            })
    }
}

pub struct Rule {
    /// A rectangle with no width or no height.
    pub line: Rect,
    pub is_white: bool,
}

/// A small shape that may be a check box, or the mark in one.
pub struct Figure {
    pub bounds: Rect,
    pub sides: Sides,
    pub is_filled: bool,
    pub is_tick: bool,
    pub is_white: bool,
    pub order: usize,
}

/// How many segments of each kind a path has.
#[derive(Clone, Copy, Default)]
pub struct Sides {
    pub square: usize,
    pub slanted: usize,
    pub curved: usize,
}

impl Sides {
    fn of(path: &[PathEl]) -> Self {
        let mut sides = Self::default();
        for segment in segments(path.iter().copied()) {
            match segment {
                PathSeg::Line(line) if is_square(line.p0, line.p1) => sides.square += 1,
                // A very short slanted line is a piece of a curve.
                PathSeg::Line(line) if line.length() > 1.5 => sides.slanted += 1,
                _ => sides.curved += 1,
            }
        }
        sides
    }
}

#[derive(Default)]
pub struct Shapes {
    pub areas: Vec<Area>,
    pub rules: Vec<Rule>,
    pub figures: Vec<Figure>,
    /// The boxes that are filled with a colour, and so may be the bars of a chart.
    pub boxes: Vec<Rect>,
    pub outlined_letters: usize,
    pub has_chart: bool,
    pub has_marks: bool,
}

impl Shapes {
    /// Whether shapes had to be passed over.
    pub fn is_full(&self) -> bool {
        self.areas.len() + self.rules.len() + self.figures.len() + self.boxes.len() >= MAX_SHAPES_A_PAGE
    }

    pub fn fill(&mut self, path: &BezPath, rule: FillRule, brush: Brush) {
        if !self.shows(path.bounding_box(), brush) {
            return;
        }
        for part in subpaths(path) {
            let (bounds, sides) = (part.bounding_box(), Sides::of(part));
            if sides.curved == 0 && bounds.size().min_side() < MAX_RULE_THICKNESS {
                self.add_rule(bounds, brush);
            }
            let is_intricate = sides.curved + sides.slanted >= 6 || sides.square >= 9;
            self.outlined_letters += usize::from(is_intricate && (2.0..30.0).contains(&bounds.size().max_side()));
            // A slice of a pie has an arc and one or two slanted sides.
            self.has_chart |= sides.slanted > 0 && sides.curved + sides.slanted > 2 && is_chart_sized(bounds, 50.0);
            let is_box = sides.slanted == 0 && (3..=5).contains(&sides.square) && bounds.width() >= MAX_RULE_THICKNESS;
            if is_box && !brush.is_white() && !self.is_full() && bounds.overlaps(brush.clip) {
                self.boxes.push(bounds.intersect(brush.clip));
            }
            self.add_figure(part, sides, true, brush);
        }
        let is_plain = brush.is_clip_exact && path.elements().len() <= MAX_PLAIN_ELEMENTS;
        let surface = match brush.ink {
            Ink::Solid(colour) if is_plain => Surface::Solid(colour),
            _ => Surface::Unknown,
        };
        let outline = (is_plain && !is_rectangle(path)).then(|| (closed(path), rule));
        self.add_area(path.bounding_box(), surface, outline, brush);
    }

    pub fn stroke(&mut self, path: &BezPath, thickness: f64, brush: Brush) {
        let painted = path.bounding_box().inflate(thickness / 2.0, thickness / 2.0);
        if !self.shows(painted, brush) {
            return;
        }
        if thickness > MAX_RULE_THICKNESS {
            self.add_area(painted, Surface::Unknown, None, brush);
        }
        for segment in path.segments() {
            if let PathSeg::Line(line) = segment
                && is_square(line.p0, line.p1)
            {
                self.add_rule(Rect::from_points(line.p0, line.p1), brush);
            }
        }
        for part in subpaths(path) {
            let (bounds, sides) = (part.bounding_box(), Sides::of(part));
            let is_round_box = sides.slanted == 0 && (2..=5).contains(&sides.square);
            self.has_chart |= (sides.slanted >= 3 || sides.curved > 8) && !is_round_box && is_chart_sized(bounds, 10.0);
            self.add_figure(part, sides, false, brush);
        }
    }

    pub fn picture(&mut self, bounds: Rect, is_opaque: bool, brush: Brush) {
        if !self.shows(bounds, brush) {
            return;
        }
        if bounds.size().min_side() < 1.0 {
            self.add_rule(bounds, brush);
        }
        self.add_area(bounds, Surface::Picture { is_opaque: is_opaque && brush.is_clip_exact }, None, brush);
    }

    fn shows(&mut self, bounds: Rect, brush: Brush) -> bool {
        let shows = brush.ink != Ink::Invisible && bounds.is_finite() && bounds.overlaps(brush.clip);
        self.has_marks |= shows && !brush.is_white();
        shows
    }

    fn add_area(&mut self, bounds: Rect, surface: Surface, outline: Option<(BezPath, FillRule)>, brush: Brush) {
        if !self.is_full() {
            self.areas.push(Area { bounds: bounds.intersect(brush.clip), surface, order: brush.order, outline });
        }
    }

    fn add_rule(&mut self, bounds: Rect, brush: Brush) {
        let is_level = bounds.width() > bounds.height();
        let size = if is_level { (bounds.width(), 0.0) } else { (0.0, bounds.height()) };
        let line = Rect::from_center_size(bounds.center(), size);
        let clip = brush.clip.inflate(1.0, 1.0);
        if !self.is_full() && line.overlaps(clip) && line.size().max_side() > 2.0 {
            self.rules.push(Rule { line: line.intersect(clip), is_white: brush.is_white() });
        }
    }

    fn add_figure(&mut self, path: &[PathEl], sides: Sides, is_filled: bool, brush: Brush) {
        let bounds = path.bounding_box();
        let size = bounds.size();
        if !self.is_full() && size.min_side() > 1.5 && size.max_side() <= MAX_SYMBOL_SIDE {
            let is_tick = !is_filled && is_tick(path);
            self.figures.push(Figure {
                bounds,
                sides,
                is_filled,
                is_tick,
                is_white: brush.is_white(),
                order: brush.order,
            });
        }
    }
}

pub fn is_rectangle(path: &BezPath) -> bool {
    path.elements().len() <= 6 && {
        let sides = Sides::of(path.elements());
        let area = path.bounding_box().area();
        sides.slanted + sides.curved == 0 && closed(path).area().abs() >= 0.99 * area
    }
}

/// A short stroke down and a long one up. The two strokes of an arrowhead are equally long.
fn is_tick(path: &[PathEl]) -> bool {
    let [PathEl::MoveTo(start), PathEl::LineTo(foot), PathEl::LineTo(end)] = *path else { return false };
    let (left, right) = if start.x < end.x { (start, end) } else { (end, start) };
    left.x < foot.x && foot.x < right.x && left.y < foot.y && foot.y - right.y > 1.3 * (foot.y - left.y)
}

fn is_square(from: Point, to: Point) -> bool {
    (from.x - to.x).abs() < 0.3 || (from.y - to.y).abs() < 0.3
}

fn is_chart_sized(bounds: Rect, least_height: f64) -> bool {
    bounds.width() > 60.0 && bounds.height() > least_height
}

fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    let parts = path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    parts.filter(|part| matches!(part, [PathEl::MoveTo(_), _, ..]))
}

/// Filling closes each part of a path, which winding numbers do not do by themselves.
fn closed(path: &BezPath) -> BezPath {
    subpaths(path).flat_map(|part| part.iter().copied().chain([PathEl::ClosePath])).collect()
}
