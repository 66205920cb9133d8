//! A glyph on the page, and a way to find glyphs by position.

use hayro_interpret::kurbo::{Point, Rect, Vec2};

/// Red, green and blue.
pub type Colour = [u8; 3];
pub const WHITE: Colour = [255; 3];

/// Whether the eye takes the two colours for one.
pub fn are_alike(one: Colour, other: Colour) -> bool {
    one.iter().zip(other).all(|(one, other)| one.abs_diff(other) < 8)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ink {
    Solid(Colour),
    /// A pattern, or a colour that is blended with what lies beneath.
    Mixed,
    Invisible,
}

#[derive(Clone)]
pub struct Glyph {
    /// One letter, or several for a ligature.
    pub letters: String,
    /// Where the glyph begins on its baseline.
    pub origin: Point,
    /// The direction of the baseline, as a vector of length 1.
    pub direction: Vec2,
    pub width: f64,
    /// The font's size, which is called an em.
    pub size: f64,
    /// Its place among everything that the page draws.
    pub order: usize,
    pub ink: Ink,
    pub is_clipped: bool,
    /// How many spaces were drawn right before it.
    pub spaces_before: u8,
    pub is_struck: bool,
}

impl Glyph {
    /// Text that the page shows by other means than glyphs, such as a tick in a box.
    pub fn standing_for(letters: &str, area: Rect, direction: Vec2, order: usize) -> Self {
        let is_level = direction.x.abs() >= direction.y.abs();
        let (width, height) = if is_level { (area.width(), area.height()) } else { (area.height(), area.width()) };
        let mut glyph = Self {
            letters: letters.into(),
            origin: area.center(),
            direction,
            width,
            size: height.clamp(4.0, 11.0),
            order,
            ink: Ink::Mixed,
            is_clipped: false,
            spaces_before: 1,
            is_struck: false,
        };
        glyph.origin -= glyph.centre() - glyph.origin;
        glyph
    }

    /// The point at a share of the glyph's width, and a number of ems above its baseline.
    pub fn at(&self, along: f64, up: f64) -> Point {
        self.origin + self.direction * (along * self.width) - self.direction.turn_90() * (up * self.size)
    }

    pub fn centre(&self) -> Point {
        self.at(0.5, 0.33)
    }

    /// Makes an upright glyph in a column of Chinese or Japanese part of a line that runs down the page.
    pub fn turn_down(&mut self) {
        self.origin = self.at(0.0, 0.88);
        self.direction = self.direction.turn_90();
        self.width = self.size;
    }

    /// How far `next` begins after this glyph's end, in ems, if it stands on the same baseline.
    pub fn gap_to(&self, next: &Self) -> Option<f64> {
        let jump = (next.origin - self.at(1.0, 0.0)) / self.size;
        let is_in_line = jump.cross(self.direction).abs() < 0.15 && self.direction.dot(next.direction) > 0.99;
        is_in_line.then(|| jump.dot(self.direction))
    }
}

/// Points with the indices of their owners, sorted from top to bottom.
pub struct PointIndex(Vec<(Point, usize)>);

impl PointIndex {
    pub fn new(points: impl Iterator<Item = Point>) -> Self {
        let mut points: Vec<_> = points.zip(0..).collect();
        points.sort_by(|one, other| one.0.y.total_cmp(&other.0.y));
        Self(points)
    }

    pub fn of(glyphs: &[Glyph]) -> Self {
        Self::new(glyphs.iter().map(Glyph::centre))
    }

    pub fn within(&self, area: Rect) -> impl Iterator<Item = usize> {
        let first = self.0.partition_point(|(point, _)| point.y < area.y0);
        let band = self.0[first..].iter().take_while(move |(point, _)| point.y <= area.y1);
        band.filter(move |(point, _)| area.x0 <= point.x && point.x <= area.x1).map(|(_, index)| *index)
    }
}
