//! The rows of a CSV or TSV file, streamed.
//!
//! The `csv` crate will not do: it misreads a quoted field after a space, swallows the rest of a file after a stray
//! quote, and hides the empty lines that set a table apart from its notes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Seek};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{Layout, Notes, Sheets};
use crate::Error;
use crate::cell::{Cell, Line, Visit, check_width};
use crate::encoding::{SAMPLE_BYTES, doubt_about, guess};
use crate::format::check_is_text;
use crate::table::is_number;

const MAX_ROW_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 16;
const SNIFFED_BYTES: u64 = 1 << 18;
const SNIFFED_ROWS: usize = 200;
/// Among equals the last wins. Commas come first, since they also stand in numbers and sentences.
const SEPARATORS: [u8; 4] = *b",|;\t";

pub struct Delimited<R> {
    reader: R,
    encoding: &'static Encoding,
    /// `None` for a single column.
    separator: Option<u8>,
    has_sep_line: bool,
    /// About the encoding.
    doubt: Option<String>,
}

impl<R: Read + Seek> Delimited<R> {
    pub fn open(mut reader: R) -> Result<Self, Error> {
        let sample = sample(&mut reader)?;
        let encoding = guess(&sample);
        let doubt = doubt_about(&sample);
        let mut file = Self { reader, encoding, separator: None, has_sep_line: false, doubt };
        let mut start = Vec::new();
        file.text()?.take(SNIFFED_BYTES).read_to_end(&mut start)?;
        let start = String::from_utf8_lossy(&start);
        check_is_text(&start)?;
        let stated = match start.trim_start_matches('"').as_bytes() {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] if separator.is_ascii() => Some(*separator),
            _ => None,
        };
        Ok(Self { separator: stated.or_else(|| sniff(&start)), has_sep_line: stated.is_some(), ..file })
    }

    fn text(&mut self) -> Result<impl BufRead, Error> {
        self.reader.rewind()?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding)).bom_override(true).strip_bom(true);
        Ok(BufReader::with_capacity(BUFFER_BYTES, decoder.build(&mut self.reader)))
    }
}

impl<R: Read + Seek> Sheets for Delimited<R> {
    fn names(&self) -> Vec<String> {
        vec![String::new()]
    }

    fn layout(&self) -> Layout {
        Layout::Delimited(self.separator)
    }

    fn survey(&mut self, _: &str) -> Result<Notes, Error> {
        Ok(Notes { of_sheet: self.doubt.iter().cloned().collect(), ..Notes::default() })
    }

    fn rows(&mut self, _: &str, visit: Visit) -> Result<(), Error> {
        let separator = self.separator;
        let skipped = u64::from(self.has_sep_line);
        let mut records = Records::new(self.text()?, separator);
        while let Some((line, cells, indent)) = records.next()? {
            check_width(line, cells.len())?;
            if line > skipped && visit(Line { number: line, cells: &cells, indent })?.is_break() {
                break;
            }
        }
        Ok(())
    }
}

/// The first byte that is not ASCII may come late in a long file.
fn sample(reader: impl Read) -> Result<Vec<u8>, Error> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, reader);
    while let ascii @ 1.. = Encoding::ascii_valid_up_to(reader.fill_buf()?) {
        reader.consume(ascii);
    }
    let mut sample = Vec::new();
    reader.take(2 * SAMPLE_BYTES as u64).read_to_end(&mut sample)?;
    Ok(sample)
}

/// The separator that puts the most lines into rows of one width. A wrong one makes a row of each line of a long cell.
fn sniff(start: &str) -> Option<u8> {
    let mut lines = start.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).take(SNIFFED_ROWS);
    let has_lone_header = lines.next().is_some_and(|first| !first.bytes().any(|byte| SEPARATORS.contains(&byte)));
    if has_lone_header && lines.all(is_number) {
        return None;
    }
    let score = |separator: u8| {
        let mut records = Records::new(start.as_bytes(), Some(separator));
        let mut widths = Vec::new();
        let mut lines_by_width = BTreeMap::<usize, u64>::new();
        while let Ok(Some((first_line, cells, _))) = records.next()
            && widths.len() < SNIFFED_ROWS
        {
            let width = cells.len();
            if !cells.iter().all(Cell::is_empty) {
                widths.push(width);
                *lines_by_width.entry(width).or_default() += records.lines + 1 - first_line;
            }
        }
        let (width, lines) =
            lines_by_width.into_iter().filter(|(width, _)| *width > 1).max_by_key(|(_, lines)| *lines)?;
        let rows = widths.iter().filter(|other| **other == width).count();
        // A list of names, some of them with a comma, is one column.
        let lone_below = widths.iter().skip_while(|width| **width == 1).filter(|width| **width == 1).count();
        (widths[0] > 1 || rows > lone_below.max(1)).then_some((lines, width))
    };
    let scored = SEPARATORS.into_iter().filter_map(|separator| Some((score(separator)?, separator)));
    scored.max_by_key(|(score, _)| *score).map(|(_, separator)| separator)
}

/// `None` for a number, which spaces only align, and for a code such as B12, after which the label may be indented.
fn indent_of(field: &str) -> Option<usize> {
    let spaces = field.chars().take_while(|letter| letter.is_whitespace()).count();
    let is_code =
        spaces == 0 && field.len() <= 8 && field.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'.'));
    (field.contains(char::is_alphabetic) && !is_code).then_some(spaces)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    FieldStart,
    Plain,
    Quoted,
    /// After a quote that may end the field or stand for itself.
    QuoteSeen,
}

struct Records<R> {
    reader: R,
    separator: Option<u8>,
    lines: u64,
    is_after_return: bool,
    content: Vec<u8>,
    ends: Vec<usize>,
}

impl<R: BufRead> Records<R> {
    fn new(reader: R, separator: Option<u8>) -> Self {
        Self { reader, separator, lines: 0, is_after_return: false, content: Vec::new(), ends: Vec::new() }
    }

    /// The next row, with the line on which it begins and the indent of its first label.
    fn next(&mut self) -> Result<Option<(u64, Vec<Cell<'_>>, usize)>, Error> {
        let line = self.lines + 1;
        if !self.fill(line)? {
            return Ok(None);
        }
        let content = str::from_utf8(&self.content).map_err(Error::damaged)?;
        let mut start = 0;
        let mut indent = None;
        let cell = |end: &usize| {
            let field = &content[std::mem::replace(&mut start, *end)..*end];
            indent = indent.or_else(|| indent_of(field));
            // Exports write ="007" to keep Excel from dropping the zeros.
            Cell::tidy(
                field.trim_start().strip_prefix("=\"").and_then(|inner| inner.strip_suffix('"')).unwrap_or(field),
            )
        };
        let cells = self.ends.iter().map(cell).collect();
        Ok(Some((line, cells, indent.unwrap_or(0))))
    }

    fn fill(&mut self, line: u64) -> Result<bool, Error> {
        self.content.clear();
        self.ends.clear();
        let mut state = State::FieldStart;
        let mut is_complete = false;
        let first_line = self.lines;
        let unclosed =
            || Error::new(format!("line {line} opens a quote that is never closed; ask for it to be mended"));
        while !is_complete {
            let buffer = self.reader.fill_buf()?;
            let mut used = 0;
            if buffer.is_empty() {
                break;
            }
            for &byte in buffer {
                used += 1;
                if std::mem::replace(&mut self.is_after_return, byte == b'\r') && byte == b'\n' {
                    continue;
                }
                let byte = if byte == b'\r' { b'\n' } else { byte };
                state = match (state, byte) {
                    (State::Quoted, b'"') => State::QuoteSeen,
                    (State::Quoted, _) | (State::QuoteSeen, b'"') => {
                        self.lines += u64::from(byte == b'\n');
                        self.content.push(byte);
                        State::Quoted
                    }
                    (_, b'\n') => {
                        is_complete = true;
                        break;
                    }
                    _ if Some(byte) == self.separator => {
                        self.ends.push(self.content.len());
                        State::FieldStart
                    }
                    (State::FieldStart, b' ') => {
                        self.content.push(byte);
                        State::FieldStart
                    }
                    (State::FieldStart, b'"') => {
                        self.content.truncate(self.ends.last().copied().unwrap_or(0));
                        State::Quoted
                    }
                    // The quote that seemed to close this field opens another, rows further down.
                    (State::QuoteSeen, b'!'..) if self.lines > first_line => return Err(unclosed()),
                    _ => {
                        self.content.push(byte);
                        State::Plain
                    }
                };
            }
            self.reader.consume(used);
            if self.content.len() + self.ends.len() > MAX_ROW_BYTES {
                let too_long = Error::too_large(format!("line {line} is longer than {} MB", MAX_ROW_BYTES >> 20));
                return Err(if state == State::Quoted { unclosed() } else { too_long });
            }
        }
        if state == State::Quoted {
            return Err(unclosed());
        }
        self.lines += 1;
        self.ends.push(self.content.len());
        Ok(is_complete || self.ends != [0])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn commas_in_cells_of_several_lines_do_not_outvote_the_separator() {
        let rows = "1;\"Late,\nand wet\";11,50\n".repeat(4);

        assert_eq!(super::sniff(&format!("id;body;amount\n{rows}")), Some(b';'));
    }
}
