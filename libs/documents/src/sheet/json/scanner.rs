//! Finds where JSON's values begin and end, so that a file can be entered in the middle and left at any record.
//! `serde_json` offers neither, and parses each record once it is cut out.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};

use crate::Error;

pub const MAX_RECORD_BYTES: usize = 4 << 20;
const BUFFER_BYTES: usize = 1 << 15;

#[derive(Clone, Copy)]
pub struct Position {
    pub offset: u64,
    /// From 1.
    pub line: u64,
}

pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

pub struct Scanner<'a> {
    reader: BufReader<Box<dyn Source + 'a>>,
    pub position: Position,
}

pub fn broken(line: u64, cause: impl std::fmt::Display) -> Error {
    Error::new(format!("line {line} is not valid JSON ({cause}); ask for it to be mended"))
}

impl<'a> Scanner<'a> {
    /// `source` must be at its start.
    pub fn new(source: Box<dyn Source + 'a>) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, source), position: Position { offset: 0, line: 1 } }
    }

    pub fn go_to(&mut self, position: Position) -> Result<(), Error> {
        if position.offset != self.position.offset {
            self.reader.seek(SeekFrom::Start(position.offset))?;
        }
        self.position = position;
        Ok(())
    }

    /// The next byte that is not white space, which is left unread.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            match self.reader.fill_buf()?.first().copied() {
                Some(b'\n') => self.position.line += 1,
                Some(b' ' | b'\t' | b'\r') => {}
                next => return Ok(next),
            }
            self.advance(1);
        }
    }

    fn advance(&mut self, bytes: usize) {
        self.reader.consume(bytes);
        self.position.offset += bytes as u64;
    }

    /// Passes over `sign` if it comes next.
    pub fn take(&mut self, sign: u8) -> Result<bool, Error> {
        let is_next = self.peek()? == Some(sign);
        self.advance(usize::from(is_next));
        Ok(is_next)
    }

    pub fn expect(&mut self, sign: u8) -> Result<(), Error> {
        if self.take(sign)? { Ok(()) } else { Err(self.missing(&format!("`{}`", char::from(sign)))?) }
    }

    pub fn missing(&mut self, what: &str) -> Result<Error, Error> {
        let cause = if self.peek()?.is_some() { format!("expected {what}") } else { "the file breaks off".into() };
        Ok(broken(self.position.line, cause))
    }

    /// Moves to the next item of an array or an object, and says whether there is one. A comma may follow the last.
    pub fn next_item(&mut self, is_first: bool, closer: u8) -> Result<bool, Error> {
        if !is_first && self.peek()? != Some(closer) {
            self.expect(b',')?;
        }
        Ok(!self.take(closer)?)
    }

    /// A member's name, with the colon after it.
    pub fn key(&mut self) -> Result<String, Error> {
        if self.peek()? != Some(b'"') {
            return Err(self.missing("a name in double quotes")?);
        }
        let key =
            serde_json::from_str(&self.value()?).map_err(|_| broken(self.position.line, "a name is malformed"))?;
        self.expect(b':')?;
        Ok(key)
    }

    /// The next value as it is written, but for the words that Python writes for floats. It is not checked.
    pub fn value(&mut self) -> Result<String, Error> {
        if matches!(self.peek()?, None | Some(b',' | b':' | b']' | b'}')) {
            return Err(self.missing("a value")?);
        }
        let line = self.position.line;
        let mut bytes = Vec::new();
        self.pass(0, |piece| {
            bytes.extend_from_slice(piece);
            bytes.len() <= MAX_RECORD_BYTES
        })?;
        let is_cut = bytes.len() > MAX_RECORD_BYTES;
        // A record that lacks its closing bracket runs on to the limit.
        if is_cut && serde_json::from_slice::<serde::de::IgnoredAny>(&bytes).is_err_and(|error| error.is_syntax()) {
            return Err(broken(line, "its record does not end"));
        } else if is_cut {
            return Err(Error::too_large(format!(
                "the record on line {line} is longer than {} MB",
                MAX_RECORD_BYTES >> 20
            )));
        }
        let text = String::from_utf8(bytes)
            .map_err(|_| Error::fault(format!("is not in UTF-8 on line {line}; ask for it saved as UTF-8")))?;
        Ok(if text.contains("NaN") || text.contains("Infinity") { without_float_words(&text) } else { text })
    }

    /// Passes over a value of any length, and gives it if it has at most so many bytes.
    pub fn short_value(&mut self, most: usize) -> Result<Option<String>, Error> {
        let mut bytes = Vec::new();
        self.pass(0, |piece| {
            bytes.extend(piece.iter().take((most + 1).saturating_sub(bytes.len())));
            true
        })?;
        if bytes.is_empty() {
            return Err(self.missing("a value")?);
        }
        Ok(String::from_utf8(bytes).ok().filter(|text| text.len() <= most && !text.contains('\n')))
    }

    /// Passes over the rest of an open array or object. The result counts its own commas.
    pub fn skip_rest(&mut self) -> Result<u64, Error> {
        let nesting = self.pass(1, |_| true)?;
        if nesting.depth > 0 { Err(self.missing("more")?) } else { Ok(nesting.commas) }
    }

    /// Reads to the end of a value or of the file, or until `keep` says no.
    fn pass(&mut self, depth: usize, mut keep: impl FnMut(&[u8]) -> bool) -> Result<Nesting, Error> {
        let mut nesting = Nesting { depth, ..Nesting::default() };
        loop {
            let buffer = self.reader.fill_buf()?;
            let end = nesting.find_end(buffer, &mut self.position.line)?;
            let length = end.unwrap_or(buffer.len());
            let goes_on = keep(&buffer[..length]) && end.is_none() && length > 0;
            self.advance(length);
            if !goes_on {
                return Ok(nesting);
            }
        }
    }
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    commas: u64,
}

impl Nesting {
    fn find_end(&mut self, bytes: &[u8], line: &mut u64) -> Result<Option<usize>, Error> {
        for (at, byte) in bytes.iter().enumerate() {
            if self.is_in_string {
                match byte {
                    b'\n' => return Err(broken(*line, "a string is not closed")),
                    _ if self.is_escaped => self.is_escaped = false,
                    b'\\' => self.is_escaped = true,
                    b'"' if self.depth == 0 => return Ok(Some(at + 1)),
                    b'"' => self.is_in_string = false,
                    _ => {}
                }
                continue;
            }
            match (byte, self.depth) {
                (b'"', _) => self.is_in_string = true,
                (b'[' | b'{', _) => self.depth += 1,
                (b']' | b'}' | b',' | b' ' | b'\t' | b'\r' | b'\n', 0) => return Ok(Some(at)),
                (b']' | b'}', depth) => {
                    self.depth -= 1;
                    if depth == 1 {
                        return Ok(Some(at + 1));
                    }
                }
                (b',', 1) => self.commas += 1,
                (b'\n', _) => *line += 1,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Applies `change` to the stretches of JSON that lie between its strings.
pub fn outside_strings(json: &str, change: impl Fn(&str) -> String) -> String {
    let mut changed = String::new();
    let mut rest = json;
    while let Some((before, string)) = rest.split_once('"') {
        let mut is_escaped = false;
        let is_end = |byte: u8| {
            !std::mem::replace(&mut is_escaped, false) && {
                is_escaped = byte == b'\\';
                byte == b'"'
            }
        };
        let end = string.bytes().position(is_end).map_or(string.len(), |at| at + 1);
        changed.extend([&change(before), "\"", &string[..end]]);
        rest = &string[end..];
    }
    changed + &change(rest)
}

/// What stands for a bare `NaN` once it is valid JSON.
pub const NAN: &str = "\"NaN\"";

/// Python writes `NaN` for a missing value, which JSON does not allow.
fn without_float_words(json: &str) -> String {
    outside_strings(json, |part| part.replace("NaN", NAN).replace("Infinity", "\"Infinity\"").replace("-\"", "\"-"))
}
