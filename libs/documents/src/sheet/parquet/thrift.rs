//! As much of Thrift's compact protocol as it takes to look at a size before the `parquet` crate acts on it.

const MAX_DEPTH: usize = 8;
const STOP: u8 = 0;
const INTEGER: u8 = 5;
const LIST: u8 = 9;

/// The bytes that are still to be read. Each method gives `None` if they are malformed.
pub struct Thrift<'a>(pub &'a [u8]);

impl Thrift<'_> {
    fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn unsigned(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    fn signed(&mut self) -> Option<i64> {
        self.unsigned().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// The next field's type. Its number, which is written as a step from the last, goes into `id`.
    fn field(&mut self, id: &mut i64) -> Option<u8> {
        let header = self.byte()?;
        if header != STOP {
            *id = if header >> 4 == 0 { self.signed()? } else { id.checked_add(i64::from(header >> 4))? };
        }
        Some(header & 0x0F)
    }

    /// Lists and maps do not occur in the structs that are looked at.
    fn skip(&mut self, kind: u8, depth: usize) -> Option<()> {
        let bytes = match kind {
            1 | 2 => 0,
            3 => 1,
            4..=6 => self.unsigned().map(|_| 0)?,
            7 => 8,
            8 => usize::try_from(self.unsigned()?).ok()?,
            12 if depth < MAX_DEPTH => {
                while let kind @ 1.. = self.field(&mut 0)? {
                    self.skip(kind, depth + 1)?;
                }
                0
            }
            _ => return None,
        };
        self.0.split_off(..bytes).map(drop)
    }

    /// Reads a whole struct for one of its fields, which is 0 if it is absent.
    pub fn integer_in_struct(&mut self, wanted: i64) -> Option<i64> {
        let mut id = 0;
        let mut value = 0;
        loop {
            match self.field(&mut id)? {
                STOP => return Some(value),
                INTEGER if id == wanted => value = self.signed()?,
                kind => self.skip(kind, 0)?,
            }
        }
    }

    /// Reads a struct up to the first item of a list, and gives the list's length.
    pub fn list_in_field(&mut self, wanted: i64) -> Option<u64> {
        let mut id = 0;
        loop {
            match self.field(&mut id)? {
                LIST if id == wanted => break,
                kind => self.skip(kind, 0)?,
            }
        }
        let length = self.byte()? >> 4;
        if length == 0x0F { self.unsigned() } else { Some(length.into()) }
    }
}
