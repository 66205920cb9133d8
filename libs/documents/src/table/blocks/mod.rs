//! Finding the tables of a sheet, which may stand below or beside each other.

mod below;
mod beside;

use std::ops::Range;

use self::below::{Band, Verdict};
use super::header::HEAD_ROWS;
use super::row::{Row, Shape, Spacing, filled};
use crate::cell::{Cell, Line};
use crate::sheet::Layout;

pub const MAX_BLOCKS: usize = 200;
/// The most rows of titles and notes between two tables.
const MAX_TITLES: usize = 50;

/// The cells of one table, with its titles and notes.
#[derive(Clone, PartialEq)]
pub struct Area {
    pub lines: Range<u64>,
    pub columns: Range<usize>,
}

impl Area {
    /// The part of a row that lies within, if it holds anything.
    pub fn part<'a>(&self, line: Line<'a>) -> Option<Line<'a>> {
        let cells = line.cells.get(self.columns.start..self.columns.end.min(line.cells.len()))?;
        // The indent is that of the row's first label.
        let indent = if line.cells[..self.columns.start].iter().all(Cell::is_empty) { line.indent } else { 0 };
        let is_within = self.lines.contains(&line.number) && !cells.iter().all(Cell::is_empty);
        is_within.then_some(Line { number: line.number, cells, indent })
    }
}

#[derive(Clone)]
pub struct Block {
    pub area: Area,
    /// The first and the last line that hold anything.
    pub used: (u64, u64),
    /// Its title, or else its header.
    pub caption: String,
    pub doubt: Option<String>,
}

/// Takes a sheet's rows in order, and holds only the start of the current table.
pub struct Finder {
    layout: Layout,
    spacing: Spacing,
    /// Of the current band: the rows from one header to the next, which may hold several tables side by side.
    area: Area,
    band: Band,
    sides: Sides,
    /// Rows that may begin the next band, each with whether an empty line comes before it.
    titles: Vec<(Row, bool)>,
    /// A row that is a header if the next row bears it out.
    candidate: Option<(Row, bool)>,
    blocks: Vec<Block>,
}

enum Sides {
    Undecided,
    /// With a doubt about that.
    One(Option<String>),
    Several(Vec<Finder>),
}

impl Finder {
    pub fn new(layout: Layout) -> Self {
        Self::within(layout, Area { lines: 0..u64::MAX, columns: 0..usize::MAX })
    }

    fn within(layout: Layout, area: Area) -> Self {
        Self {
            layout,
            spacing: Spacing::new(layout, 0),
            area,
            band: Band::default(),
            sides: Sides::Undecided,
            titles: Vec::new(),
            candidate: None,
            blocks: Vec::new(),
        }
    }

    pub fn take(&mut self, line: Line) {
        if self.layout == Layout::Records {
            return self.band.add(line, false);
        }
        // One block past the limit is found, to say where the unread rest begins.
        let Some(line) = self.area.part(line).filter(|_| self.blocks.len() < MAX_BLOCKS) else { return };
        let is_set_apart = self.spacing.is_set_apart(line);
        if let Some((header, is_apart)) = self.candidate.take() {
            if self.band.is_borne_out(&header, &Row::new(line)) {
                self.begin_band(header.line, is_apart);
            }
            self.add(header.as_line(), is_apart);
        }
        if self.band.is_wide() && filled(line.cells) == 1 && self.titles.len() < MAX_TITLES {
            let row = Row::new(line);
            if matches!(row.shape(row.start()), Shape::Label | Shape::Year) {
                return self.titles.push((row, is_set_apart));
            }
        }
        let follows_break = is_set_apart || !self.titles.is_empty();
        let has_no_figures = || line.cells.iter().all(|cell| Shape::of(cell) != Shape::Number);
        if self.band.repeats_periods(line.cells, follows_break) {
            self.begin_band(line.number, is_set_apart);
        } else if self.band.begins_as_header(line.cells) || (follows_break && has_no_figures()) {
            let row = Row::new(line);
            let titles = &self.titles[self.first_title(is_set_apart)..];
            match self.band.judge(&row, follows_break, titles) {
                Verdict::Same => {}
                Verdict::Next => self.begin_band(row.line, is_set_apart),
                Verdict::NextIfBorneOut => return self.candidate = Some((row, is_set_apart)),
            }
        }
        self.add(line, is_set_apart);
    }

    /// Of the lone labels before a header, those after the last empty line are its titles. The others are notes on the
    /// table above.
    fn first_title(&self, is_header_apart: bool) -> usize {
        let is_note = |(row, _): &(Row, bool)| {
            let text = row.text(row.start()).to_lowercase();
            text.starts_with(['*', '©']) || ["source", "note", "quelle"].iter().any(|start| text.starts_with(start))
        };
        match self.titles.iter().rposition(|(_, is_set_apart)| *is_set_apart) {
            Some(last) if !(is_header_apart && is_note(&self.titles[last])) => last,
            None if !is_header_apart => self.titles.iter().take_while(|title| is_note(title)).count(),
            _ => self.titles.len(),
        }
    }

    fn begin_band(&mut self, header_line: u64, is_header_apart: bool) {
        let titles = self.titles.split_off(self.first_title(is_header_apart));
        let start = titles.first().map_or(header_line, |(row, _)| row.line);
        self.end_band(start);
        self.titles = titles;
    }

    fn add(&mut self, line: Line, is_set_apart: bool) {
        self.add_titles();
        self.add_to_band(line, is_set_apart);
    }

    fn add_titles(&mut self) {
        for (title, is_set_apart) in std::mem::take(&mut self.titles) {
            self.add_to_band(title.as_line(), is_set_apart);
        }
    }

    fn add_to_band(&mut self, line: Line, is_set_apart: bool) {
        self.band.add(line, is_set_apart);
        match &mut self.sides {
            Sides::Undecided if self.band.head.len() == HEAD_ROWS => self.decide_sides(),
            Sides::Several(sides) => sides.iter_mut().for_each(|side| side.take(line)),
            _ => {}
        }
    }

    fn decide_sides(&mut self) {
        let is_side = self.area.columns != (0..usize::MAX);
        let (starts, doubt) = if is_side { Default::default() } else { beside::starts(&self.band.head) };
        if starts.is_empty() {
            self.sides = Sides::One(doubt);
            return;
        }
        let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([usize::MAX]).collect();
        let side = |bounds: &[usize]| {
            let mut side = Self::within(self.layout, Area { columns: bounds[0]..bounds[1], ..self.area.clone() });
            self.band.head.iter().for_each(|row| side.take(row.as_line()));
            side
        };
        self.sides = Sides::Several(bounds.windows(2).map(side).collect());
    }

    fn end_band(&mut self, end: u64) {
        self.add_titles();
        if matches!(self.sides, Sides::Undecided) {
            self.decide_sides();
        }
        let band = std::mem::take(&mut self.band);
        let area = Area { lines: self.area.lines.start..end, ..self.area.clone() };
        match std::mem::replace(&mut self.sides, Sides::Undecided) {
            Sides::Several(sides) => self.blocks.extend(sides.into_iter().flat_map(|side| side.finish_at(end))),
            Sides::One(doubt) => self.blocks.extend(band.head.first().map(|first| Block {
                area,
                used: (first.line, band.last_line),
                caption: band.caption(),
                doubt,
            })),
            Sides::Undecided => {}
        }
        self.area.lines.start = end;
    }

    fn finish_at(mut self, end: u64) -> Vec<Block> {
        if let Some((row, is_set_apart)) = self.candidate.take() {
            self.add(row.as_line(), is_set_apart);
        }
        self.end_band(end);
        self.blocks
    }

    pub fn finish(self) -> Vec<Block> {
        self.finish_at(u64::MAX)
    }
}
