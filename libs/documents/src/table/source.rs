//! The passes over one sheet's rows.

use std::ops::ControlFlow::{Break, Continue};

use super::blocks::{Area, Block, Finder};
use super::body::{Body, Scan};
use super::extent::Extent;
use super::header::{HEAD_ROWS, Header};
use super::reading::Reading;
use super::row::{Row, weight};
use super::words::before_dot_leader;
use super::{Table, column, outline};
use crate::Error;
use crate::cell::{Cell, Line, Visit};
use crate::sheet::{Layout, Sheets};

/// How much of a sheet counts as its start, which is all that a listing reads.
const START_ROWS: usize = 2_000;
const START_BYTES: usize = 2 << 20;

pub struct Source<'a> {
    pub layout: Layout,
    pub rows: Rows<'a>,
}

pub enum Rows<'a> {
    /// With the sheet's name.
    Streamed(&'a mut dyn Sheets, &'a str),
    Held(&'a [Row]),
}

impl Source<'_> {
    /// Visits the rows that hold anything, and every record. A row's label loses its dot leader.
    fn visit(&mut self, visit: Visit) -> Result<(), Error> {
        let are_records = self.layout == Layout::Records;
        let visit: Visit = &mut |line| {
            if are_records {
                return visit(line);
            }
            let Some(first) = line.cells.iter().position(|cell| !cell.is_empty()) else { return Ok(Continue(())) };
            if let Cell::Text(text) = &line.cells[first]
                && let Some(label) = before_dot_leader(text)
            {
                let mut cells = line.cells.to_vec();
                cells[first] = Cell::tidy(label);
                return visit(Line { cells: &cells, ..line });
            }
            visit(line)
        };
        match &mut self.rows {
            Rows::Streamed(file, sheet) => file.rows(sheet, visit),
            Rows::Held(rows) => {
                for row in *rows {
                    if visit(row.as_line())?.is_break() {
                        break;
                    }
                }
                Ok(())
            }
        }
    }

    fn visit_area(&mut self, area: &Area, visit: Visit) -> Result<(), Error> {
        if self.layout == Layout::Records {
            return self.visit(visit);
        }
        self.visit(&mut |line| match area.part(line) {
            Some(part) => visit(part),
            None if line.number >= area.lines.end => Ok(Break(())),
            None => Ok(Continue(())),
        })
    }

    /// The first rows, and whether they are known to be all.
    pub fn start(&mut self) -> Result<(Vec<Row>, bool), Error> {
        let most_rows = if self.layout == Layout::Records { 1 } else { START_ROWS };
        let mut rows = Vec::new();
        let mut bytes = 0;
        let mut is_whole = true;
        self.visit(&mut |line| {
            rows.push(Row::new(line));
            bytes += weight(line.cells);
            is_whole = rows.len() < most_rows && (bytes < START_BYTES || rows.len() < HEAD_ROWS);
            Ok(if is_whole { Continue(()) } else { Break(()) })
        })?;
        Ok((rows, is_whole))
    }

    pub fn blocks(&mut self) -> Result<Vec<Block>, Error> {
        let mut finder = Finder::new(self.layout);
        self.visit(&mut |line| {
            finder.take(line);
            Ok(Continue(()))
        })?;
        Ok(finder.finish())
    }

    pub fn header(&mut self, area: &Area) -> Result<Header, Error> {
        let are_records = self.layout == Layout::Records;
        let wanted = if are_records { 1 } else { HEAD_ROWS };
        let mut head = Vec::new();
        self.visit_area(area, &mut |line| {
            head.push(Row::new(line));
            Ok(if head.len() < wanted { Continue(()) } else { Break(()) })
        })?;
        let header = if are_records { head.first().map(Header::of_records) } else { Header::find(&head) };
        header.ok_or_else(|| Error::new("it changed while it was read; try again"))
    }

    /// `finder` is shown the whole sheet on the way.
    pub fn scan(&mut self, area: &Area, header: &Header, finder: Option<&mut Finder>) -> Result<Scan, Error> {
        let mut body = Body::new(header, self.layout);
        if let Some(finder) = finder {
            self.visit(&mut |line| {
                finder.take(line);
                area.part(line).into_iter().for_each(|part| body.take(part));
                Ok(Continue(()))
            })?;
        } else {
            self.visit_area(area, &mut |line| {
                body.take(line);
                Ok(Continue(()))
            })?;
        }
        Ok(body.finish())
    }

    /// Finds all blocks, and scans the one at `place` if there is one.
    pub fn scan_block(&mut self, place: usize) -> Result<Option<(Vec<Block>, Header, Scan)>, Error> {
        let (start, is_whole) = self.start()?;
        let mut blocks = Source { layout: self.layout, rows: Rows::Held(&start) }.blocks()?;
        drop(start);
        if !is_whole && self.layout != Layout::Records {
            // A long sheet is nearly always the one table that its start shows, so one pass can do both jobs.
            if let Some(Block { area, .. }) = blocks.get(place) {
                let mut finder = Finder::new(self.layout);
                let header = self.header(area)?;
                let scan = self.scan(area, &header, Some(&mut finder))?;
                let all = finder.finish();
                if all.get(place).is_some_and(|block| block.area == *area) {
                    return Ok(Some((all, header, scan)));
                }
                blocks = all;
            } else {
                blocks = self.blocks()?;
            }
        }
        let Some(Block { area, .. }) = blocks.get(place) else { return Ok(None) };
        let header = self.header(area)?;
        let scan = self.scan(area, &header, None)?;
        Ok(Some((blocks, header, scan)))
    }

    pub fn table(&mut self, sheet: &str, area: &Area, header: Header, mut scan: Scan) -> Result<Table, Error> {
        let Header { mut names, mut notes, units, .. } = header;
        let width = names.len().max(scan.profiles.len());
        let mut columns = column::decide(&names, std::mem::take(&mut scan.profiles), self.layout);
        let changes = outline::apply(&mut scan, &columns, width);
        if changes.are_any {
            names.resize(width, None);
            names.extend(changes.added.iter().map(|(_, name)| Some(name.clone())));
            let mut profiles = Vec::new();
            self.data(area, &scan.extent, |line, cells| {
                column::add_row(&mut profiles, line, cells, &cells.iter().map(Reading::of).collect::<Vec<_>>());
                Ok(())
            })?;
            columns = column::decide(&names, profiles, self.layout);
        }
        notes.extend(scan.findings.notes());
        let is_added = |column: &&column::Column| column.position >= width;
        let added: Vec<&str> = columns.iter().filter(is_added).map(|column| column.name.as_str()).collect();
        if !added.is_empty() {
            notes.push(format!(
                "The label of each row's heading or total is added as {}. It is NULL where none was found.",
                added.join(", and within it ")
            ));
        }
        notes.extend(changes.notes);
        if scan.rows == 0 {
            notes.push("It has a header and no rows.".into());
        }
        let mut table = Table { columns, notes, sheet: sheet.into(), area: area.clone(), extent: scan.extent };
        table.add_column_notes(units.into_iter().map(|(at, unit)| (at, format!("has \"{unit}\" below its name."))));
        table.add_column_notes(changes.column_notes);
        Ok(table)
    }

    /// Visits the rows of data, with their lines.
    pub fn data(
        &mut self,
        area: &Area,
        extent: &Extent,
        mut take: impl FnMut(u64, &[Cell]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut reader = extent.reader();
        self.visit_area(area, &mut |line| {
            reader.data(line).map_or(Ok(()), |cells| take(line.number, &cells)).map(Continue)
        })
    }
}
