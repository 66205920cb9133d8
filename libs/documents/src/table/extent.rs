//! Which rows are data, and the labels that they take from other rows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::words::is_ditto;
use crate::cell::{Cell, Line};

#[derive(Default)]
pub struct Extent {
    after: u64,
    left_out: BTreeSet<u64>,
    /// Left out too, but their labels hold for the rows below.
    pub margins: BTreeSet<u64>,
    /// In the order of their first lines.
    pub groups: Vec<Group>,
    /// From left to right.
    pub carried: Vec<Carried>,
}

/// A label from a heading or a total, for the rows that it covers.
pub struct Group {
    pub lines: RangeInclusive<u64>,
    pub column: usize,
    pub label: Cell<'static>,
}

/// A column in which a ditto mark stands for the cell above.
pub struct Carried {
    pub column: usize,
    /// Whether an empty cell does so too.
    pub fills_gaps: bool,
}

impl Extent {
    pub fn after(line: u64) -> Self {
        Self { after: line, ..Self::default() }
    }

    pub fn leave_out(&mut self, line: u64) {
        self.left_out.insert(line);
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { extent: self, next_group: 0, open: Vec::new(), above: vec![None; self.carried.len()] }
    }
}

/// Takes a table's rows in order.
pub struct Reader<'a> {
    extent: &'a Extent,
    next_group: usize,
    open: Vec<&'a Group>,
    /// For each column that is carried down.
    above: Vec<Option<Cell<'static>>>,
}

impl Reader<'_> {
    /// The row's cells with the labels that it takes, if it is data.
    pub fn data<'c>(&mut self, line: Line<'c>) -> Option<Cow<'c, [Cell<'c>]>> {
        let Extent { after, left_out, margins, groups, carried } = self.extent;
        if line.number <= *after || left_out.contains(&line.number) {
            return None;
        }
        while let Some(group) = groups.get(self.next_group).filter(|group| *group.lines.start() <= line.number) {
            self.open.push(group);
            self.next_group += 1;
        }
        self.open.retain(|group| group.lines.contains(&line.number));
        let mut cells = Cow::Borrowed(line.cells);
        for group in &self.open {
            set(cells.to_mut(), group.column, &group.label);
        }
        let mut begins_group = false;
        for (Carried { column, fills_gaps }, above) in carried.iter().zip(&mut self.above) {
            let cell = cells.get(*column).filter(|cell| !cell.is_empty());
            let takes_above = match cell {
                // A gap beside a new label belongs to no earlier group.
                None => *fills_gaps && !begins_group,
                Some(cell) => matches!(cell, Cell::Text(text) if is_ditto(text)),
            };
            if !takes_above {
                let own = cell.map(Cell::to_static);
                begins_group |= *fills_gaps && own != *above;
                *above = own;
            } else if let Some(above) = above {
                set(cells.to_mut(), *column, above);
            }
        }
        (!margins.contains(&line.number)).then_some(cells)
    }
}

fn set<'c>(cells: &mut Vec<Cell<'c>>, column: usize, value: &Cell<'static>) {
    cells.resize(cells.len().max(column + 1), Cell::tidy(""));
    cells[column] = value.clone();
}
