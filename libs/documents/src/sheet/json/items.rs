//! The items of a sheet's parts, a row at a time.

use std::collections::VecDeque;

use super::outline::{Container, Part};
use super::scanner::{Position, Scanner, broken};
use crate::Error;

/// Parts lie far apart, so each is read some way ahead. This is for all of them together.
const READ_AHEAD_BYTES: usize = 16 << 20;
const MAX_READ_AHEAD_BYTES: usize = 256 << 10;

pub struct Item {
    pub line: u64,
    /// Its name, in an object.
    pub key: Option<String>,
    pub json: String,
}

pub struct Rows<'s, 'a> {
    scanner: &'s mut Scanner<'a>,
    cursors: Vec<Cursor>,
}

struct Cursor {
    container: Container,
    /// `None` at the end.
    position: Option<Position>,
    is_open: bool,
    ready: VecDeque<Item>,
}

impl<'s, 'a> Rows<'s, 'a> {
    pub fn new(scanner: &'s mut Scanner<'a>, parts: &[Part]) -> Self {
        let cursor = |part: &Part| Cursor {
            container: part.container,
            position: Some(part.start),
            is_open: false,
            ready: VecDeque::new(),
        };
        Self { scanner, cursors: parts.iter().map(cursor).collect() }
    }

    /// One item from each part.
    pub fn next(&mut self) -> Result<Option<Vec<Item>>, Error> {
        let parts = self.cursors.len();
        let ahead = if parts == 1 { 0 } else { (READ_AHEAD_BYTES / parts).min(MAX_READ_AHEAD_BYTES) };
        let mut row = Vec::with_capacity(parts);
        for cursor in &mut self.cursors {
            if cursor.ready.is_empty() {
                cursor.fill(self.scanner, ahead)?;
            }
            row.extend(cursor.ready.pop_front());
        }
        let Some(first) = row.first() else { return Ok(None) };
        if row.len() < parts || row.iter().any(|item| item.key != first.key) {
            let line = first.line;
            return Err(Error::fault(format!(
                "has columns that differ in their rows from line {line} on; ask for it as records"
            )));
        }
        Ok(Some(row))
    }
}

impl Cursor {
    fn fill(&mut self, scanner: &mut Scanner, ahead: usize) -> Result<(), Error> {
        let Some(position) = self.position.take() else { return Ok(()) };
        scanner.go_to(position)?;
        let mut bytes = 0;
        while self.advance(scanner)? {
            let is_keyed = matches!(self.container, Container::Object | Container::WholeObject);
            let key = if is_keyed { Some(scanner.key()?) } else { None };
            scanner.peek()?;
            let item = Item { line: scanner.position.line, key, json: scanner.value()? };
            bytes += size_of::<Item>() + item.json.len();
            self.ready.push_back(item);
            if bytes > ahead {
                self.position = Some(scanner.position);
                break;
            }
        }
        Ok(())
    }

    /// Moves to the next item, and says whether there is one.
    fn advance(&mut self, scanner: &mut Scanner) -> Result<bool, Error> {
        let [opener, closer] = match self.container {
            Container::Sequence => {
                // Records that were cut out of an array keep their commas.
                scanner.take(b',')?;
                return Ok(scanner.peek()?.is_some());
            }
            Container::Array | Container::WholeArray => *b"[]",
            Container::Object | Container::WholeObject => *b"{}",
        };
        loop {
            let is_first = !std::mem::replace(&mut self.is_open, true);
            if is_first {
                scanner.expect(opener)?;
            }
            if scanner.next_item(is_first, closer)? {
                return Ok(true);
            }
            if matches!(self.container, Container::Array | Container::Object) {
                return Ok(false);
            }
            match scanner.peek()? {
                None => return Ok(false),
                Some(b'[') if opener == b'[' => self.is_open = false,
                Some(_) => return Err(broken(scanner.position.line, "more follows its last bracket")),
            }
        }
    }
}
