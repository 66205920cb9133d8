//! The records of an XLS file, as Microsoft's [MS-XLS] lays them out.

use super::bytes::Fields;

const CONTINUE: u16 = 0x003C;

pub struct Record<'a> {
    pub kind: u16,
    pub data: &'a [u8],
    /// A record holds 8 KB at most, and goes on in further pieces.
    pub more: Vec<&'a [u8]>,
}

/// Takes the next record off the front of a stream.
pub fn next_record<'a>(stream: &mut &'a [u8]) -> Option<Record<'a>> {
    let (kind, data) = next_piece(stream)?;
    let mut more = Vec::new();
    while stream.u16_at(0) == CONTINUE {
        more.push(next_piece(stream)?.1);
    }
    Some(Record { kind, data, more })
}

fn next_piece<'a>(stream: &mut &'a [u8]) -> Option<(u16, &'a [u8])> {
    let (head, rest) = stream.split_at_checked(4)?;
    let (data, rest) = rest.split_at_checked(head.u16_at(2).into())?;
    *stream = rest;
    Some((head.u16_at(0), data))
}

/// Reads on from one piece of a record into the next.
pub struct Pieces<'a> {
    current: &'a [u8],
    more: std::slice::Iter<'a, &'a [u8]>,
}

impl<'a> Pieces<'a> {
    pub fn new(first: &'a [u8], more: &'a [&'a [u8]]) -> Self {
        Self { current: first, more: more.iter() }
    }

    pub fn bytes(&mut self, count: usize) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        while bytes.len() < count {
            if self.current.is_empty() {
                self.current = self.more.next()?;
            }
            let (taken, rest) = self.current.split_at(self.current.len().min(count - bytes.len()));
            bytes.extend(taken);
            self.current = rest;
        }
        Some(bytes)
    }

    /// `count` characters as UTF-16. The lowest bit of `flags` says whether each has two bytes, and each further piece
    /// begins with flags of its own.
    pub fn text(&mut self, count: usize, mut flags: u8) -> Option<Vec<u16>> {
        let mut text = Vec::new();
        loop {
            let width = if flags & 0x01 == 0 { 1 } else { 2 };
            let (taken, rest) = self.current.split_at((self.current.len() / width).min(count - text.len()) * width);
            text.extend(taken.chunks(width).map(|unit| u16::from_le_bytes([unit[0], unit.u8_at(1)])));
            self.current = rest;
            if text.len() == count {
                return Some(text);
            }
            (flags, self.current) = self.more.next()?.split_first().map(|(flags, rest)| (*flags, rest))?;
        }
    }

    /// The next string, with four bytes for each change of font in it.
    pub fn string(&mut self) -> Option<(Vec<u16>, Vec<u8>)> {
        let head = self.bytes(3)?;
        let flags = head.u8_at(2);
        let changes = if flags & 0x08 == 0 { 0 } else { self.bytes(2)?.u16_at(0) };
        let pronunciation_bytes = if flags & 0x04 == 0 { 0 } else { self.bytes(4)?.u32_at(0) };
        let text = self.text(head.u16_at(0).into(), flags)?;
        let changes = self.bytes(4 * usize::from(changes))?;
        self.bytes(pronunciation_bytes as usize)?;
        Some((text, changes))
    }
}
