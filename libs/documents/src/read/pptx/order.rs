//! Shapes in the order in which a person reads them. A file has them in the order in which they are stacked.
//!
//! The slide is cut into rows at the gaps between shapes, and each row into columns. Rows whose columns line up form
//! a grid. Whether a grid is read across or down cannot be told, so it is written as a table, which keeps both.

use std::ops::Range;

use crate::read::ooxml::grid::cell_text;
use crate::read::table_row;
use crate::read::xml::Element;

/// Boxes are larger than their text, and often overlap a little. This is 4 mm, in the file's unit (EMU).
const MARGIN: f64 = 144_000.0;
const MAX_CUTS: usize = 16;
const MAX_GRID_COLUMNS: usize = 24;

pub struct Placed {
    pub place: Rectangle,
    pub text: String,
    /// It is no table or chart, and so fits into a table's cell.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Rectangle {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rectangle {
    pub fn of_page(size: &Element) -> Option<Self> {
        Some(Self { left: 0.0, top: 0.0, right: length(size, "cx")?, bottom: length(size, "cy")? })
    }

    pub fn of_shape(transform: &Element) -> Option<Self> {
        const QUARTER_TURN: i64 = 90 * 60_000;
        let place = Self::from_parts(transform, "off", "ext")?;
        let rotation = transform.number::<i32>("rot").map_or(0, i64::from);
        if (rotation + QUARTER_TURN / 2).div_euclid(QUARTER_TURN) % 2 == 0 {
            return Some(place);
        }
        let shift = ((place.right - place.left) - (place.bottom - place.top)) / 2.0;
        Some(Self {
            left: place.left + shift,
            top: place.top - shift,
            right: place.right - shift,
            bottom: place.bottom + shift,
        })
    }

    fn from_parts(transform: &Element, offset: &str, extent: &str) -> Option<Self> {
        let (offset, extent) = transform.at(&[offset]).zip(transform.at(&[extent]))?;
        let (left, top) = length(offset, "x").zip(length(offset, "y"))?;
        Some(Self { left, top, right: left + length(extent, "cx")?, bottom: top + length(extent, "cy")? })
    }

    pub fn lies_outside(self, page: Self) -> bool {
        self.right < page.left || self.left > page.right || self.bottom < page.top || self.top > page.bottom
    }

    fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    fn across(self) -> Range<f64> {
        without_margins(self.left, self.right)
    }

    fn down(self) -> Range<f64> {
        without_margins(self.top, self.bottom)
    }
}

fn length(element: &Element, attribute: &str) -> Option<f64> {
    element.number::<i64>(attribute).map(|length| length as f64)
}

fn without_margins(start: f64, end: f64) -> Range<f64> {
    let margin = MARGIN.min((end - start) / 4.0);
    start + margin..end - margin
}

/// A group moves and stretches its shapes.
#[derive(Clone, Copy)]
pub struct Scale {
    factor: [f64; 2],
    shift: [f64; 2],
}

impl Scale {
    pub const IDENTITY: Self = Self { factor: [1.0; 2], shift: [0.0; 2] };

    /// The scale for the shapes in a group with this `xfrm`.
    pub fn within(self, transform: Option<&Element>) -> Self {
        let part = |offset, extent| Rectangle::from_parts(transform?, offset, extent);
        let Some((outer, inner)) = part("off", "ext").zip(part("chOff", "chExt")) else { return self };
        let outer = self.apply(outer);
        let ratio = |outer: f64, inner: f64| if inner > 0.0 { outer / inner } else { 1.0 };
        let x = ratio(outer.right - outer.left, inner.right - inner.left);
        let y = ratio(outer.bottom - outer.top, inner.bottom - inner.top);
        Self { factor: [x, y], shift: [outer.left - inner.left * x, outer.top - inner.top * y] }
    }

    pub fn apply(self, place: Rectangle) -> Rectangle {
        let x = |x: f64| x * self.factor[0] + self.shift[0];
        let y = |y: f64| y * self.factor[1] + self.shift[1];
        Rectangle { left: x(place.left), top: y(place.top), right: x(place.right), bottom: y(place.bottom) }
    }
}

pub fn blocks(shapes: Vec<Placed>) -> Vec<String> {
    arrange(shapes, MAX_CUTS).into_iter().map(|block| block.text).collect()
}

/// The shapes of a group as one, since the author has said that they belong together.
pub fn grouped(shapes: Vec<Placed>) -> Option<Placed> {
    joined(arrange(shapes, MAX_CUTS))
}

fn joined(blocks: Vec<Placed>) -> Option<Placed> {
    blocks.into_iter().reduce(|mut all, block| {
        all.is_plain &= block.is_plain;
        all.text.extend([if all.is_plain { "\n" } else { "\n\n" }, &block.text]);
        Placed { place: all.place.union(block.place), ..all }
    })
}

fn arrange(mut shapes: Vec<Placed>, cuts_left: usize) -> Vec<Placed> {
    if shapes.len() < 2 || cuts_left == 0 {
        shapes.sort_by(|one, other| {
            one.place.top.total_cmp(&other.place.top).then(one.place.left.total_cmp(&other.place.left))
        });
        return shapes;
    }
    let mut blocks = Vec::new();
    let mut grid = Grid::default();
    for row in cut(shapes, Rectangle::down) {
        let columns = cut(row, Rectangle::across);
        // A row that cannot be cut has shapes that lie on each other.
        let cuts_left = if columns.len() == 1 { 0 } else { cuts_left - 1 };
        let cells: Vec<Placed> = columns.into_iter().filter_map(|column| joined(arrange(column, cuts_left))).collect();
        if let Err(cells) = grid.add(cells) {
            blocks.extend(std::mem::replace(&mut grid, Grid::starting_with(cells)).into_blocks());
        }
    }
    blocks.extend(grid.into_blocks());
    blocks
}

/// Parts the shapes at each gap along one direction.
fn cut(mut shapes: Vec<Placed>, extent: fn(Rectangle) -> Range<f64>) -> Vec<Vec<Placed>> {
    shapes.sort_by(|one, other| extent(one.place).start.total_cmp(&extent(other.place).start));
    let mut parts: Vec<Vec<Placed>> = Vec::new();
    let mut end = f64::NEG_INFINITY;
    for shape in shapes {
        let extent = extent(shape.place);
        match parts.last_mut() {
            Some(part) if extent.start <= end => part.push(shape),
            _ => parts.push(vec![shape]),
        }
        end = end.max(extent.end);
    }
    parts
}

#[derive(Default)]
struct Grid {
    columns: Vec<Range<f64>>,
    /// Each cell with the index of its column.
    rows: Vec<Vec<(usize, Placed)>>,
}

impl Grid {
    fn starting_with(cells: Vec<Placed>) -> Self {
        let columns = cells.iter().map(|cell| cell.place.across()).collect();
        Self { columns, rows: vec![cells.into_iter().enumerate().collect()] }
    }

    /// Adds a row whose cells each stand under one column, and gives any other back.
    fn add(&mut self, cells: Vec<Placed>) -> Result<(), Vec<Placed>> {
        if cells.len() < 2 || self.columns.len() > MAX_GRID_COLUMNS {
            return Err(cells);
        }
        let column_of = |cell: &Placed| {
            let extent = cell.place.across();
            let overlaps = |column: &Range<f64>| column.start <= extent.end && extent.start <= column.end;
            let first = self.columns.iter().position(overlaps)?;
            (self.columns.iter().rposition(overlaps) == Some(first)).then_some(first)
        };
        match cells.iter().map(column_of).collect::<Option<Vec<usize>>>() {
            Some(columns) if columns.is_sorted_by(|one, other| one < other) => {
                self.rows.push(columns.into_iter().zip(cells).collect());
                Ok(())
            }
            _ => Err(cells),
        }
    }

    fn into_blocks(self) -> Vec<Placed> {
        let cells = || self.rows.iter().flatten().map(|(_, cell)| cell);
        let is_one_line = self.columns.len() > 1 && cells().all(|cell| !cell.text.contains('\n'));
        let is_table = cells().all(|cell| cell.is_plain) && (self.rows.len() > 1 || is_one_line);
        let Some(place) = cells().map(|cell| cell.place).reduce(Rectangle::union).filter(|_| is_table) else {
            // Charts and tables are read column by column, so that each follows its heading.
            let mut cells: Vec<(usize, Placed)> = self.rows.into_iter().flatten().collect();
            cells.sort_by_key(|(column, _)| *column);
            return cells.into_iter().map(|(_, cell)| cell).collect();
        };
        if self.rows.len() == 1 {
            let text = cells().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("\t");
            return vec![Placed { place, text, is_plain: true }];
        }
        let line = |row: &Vec<(usize, Placed)>| {
            let mut texts = vec![String::new(); self.columns.len()];
            for (column, cell) in row {
                texts[*column] = cell_text(&cell.text);
            }
            table_row(texts)
        };
        let text: String = self.rows.iter().map(line).collect();
        vec![Placed { place, text: text.trim_end().into(), is_plain: false }]
    }
}
