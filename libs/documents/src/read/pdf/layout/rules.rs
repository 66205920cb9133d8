//! The ruling lines of a page, sorted for look-up.

use hayro_interpret::kurbo::Rect;

/// Pieces that lie closer together than this, in points, are one line.
const JOINT: f64 = 1.5;

#[derive(Clone, Copy)]
struct Line {
    /// The `y` of a level line, or the `x` of an upright one.
    place: f64,
    from: f64,
    to: f64,
}

pub struct Rules {
    level: Vec<Line>,
    upright: Vec<Line>,
}

impl Rules {
    pub fn new(rules: impl Iterator<Item = Rect>) -> Self {
        let (mut level, mut upright) = (Vec::new(), Vec::new());
        for rule in rules {
            if rule.height() < 0.05 * rule.width() {
                level.push(Line { place: rule.center().y, from: rule.x0, to: rule.x1 });
            } else if rule.width() < 0.05 * rule.height() {
                upright.push(Line { place: rule.center().x, from: rule.y0, to: rule.y1 });
            }
        }
        Self { level: joined(level), upright: joined(upright) }
    }

    pub fn mirror(&mut self) {
        for line in &mut self.level {
            (line.from, line.to) = (-line.to, -line.from);
        }
        for line in &mut self.upright {
            line.place = -line.place;
        }
        self.upright.reverse();
    }

    /// The `x` of each upright line from `left` to `right` that passes the height `y`.
    pub fn upright(&self, left: f64, right: f64, y: f64) -> impl DoubleEndedIterator<Item = f64> {
        between(&self.upright, left, right)
            .iter()
            .filter(move |line| line.from <= y && y <= line.to)
            .map(|line| line.place)
    }

    pub fn has_upright(&self, left: f64, right: f64, y: f64) -> bool {
        self.upright(left, right, y).next().is_some()
    }

    /// How many level lines cross the first upright line from `left` to `right` that passes the height `y`, and go on
    /// for `reach` on both its sides. It is `None` if there is no such upright line.
    pub fn crossings(&self, left: f64, right: f64, y: f64, reach: f64) -> Option<usize> {
        let upright = between(&self.upright, left, right).iter().find(|line| line.from <= y && y <= line.to)?;
        let level = between(&self.level, upright.from - JOINT, upright.to + JOINT).iter();
        let crossing = level.filter(|line| line.from <= upright.place - reach && upright.place + reach <= line.to);
        let mut places: Vec<f64> = crossing.map(|line| line.place).collect();
        places.dedup_by(|next, place| *next - *place < reach / 2.0);
        Some(places.len())
    }

    /// Whether a level line from `top` to `bottom` reaches all the way from `left` to `right`.
    pub fn has_level(&self, top: f64, bottom: f64, left: f64, right: f64) -> bool {
        between(&self.level, top, bottom).iter().any(|line| line.from <= left && right <= line.to)
    }
}

fn between(lines: &[Line], least: f64, most: f64) -> &[Line] {
    let rest = &lines[lines.partition_point(|line| line.place < least)..];
    &rest[..rest.partition_point(|line| line.place <= most)]
}

/// Many programs draw the borders of a table cell by cell.
fn joined(mut pieces: Vec<Line>) -> Vec<Line> {
    for piece in &mut pieces {
        piece.place = (piece.place * 2.0).round() / 2.0;
    }
    pieces.sort_by(|one, other| one.place.total_cmp(&other.place).then(one.from.total_cmp(&other.from)));
    pieces.dedup_by(|piece, line| {
        let goes_on = piece.place == line.place && piece.from <= line.to + JOINT;
        if goes_on {
            line.to = line.to.max(piece.to);
        }
        goes_on
    });
    pieces
}
