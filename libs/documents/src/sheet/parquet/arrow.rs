//! The units of durations, from the schema that Arrow's writers keep in a file's metadata.
//!
//! That schema is a FlatBuffers message in Base64. The numbers here are those of Arrow's `Message.fbs` and
//! `Schema.fbs`. Arrow's own crates are many times the size of this reader.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

const MESSAGE_HEADER: usize = 2;
const SCHEMA_FIELDS: usize = 1;
const FIELD_NAME: usize = 0;
const FIELD_TYPE_TAG: usize = 2;
const FIELD_TYPE: usize = 3;
const FIELD_CHILDREN: usize = 5;
const DURATION_UNIT: usize = 0;
const STRUCT_TAG: u8 = 13;
const DURATION_TAG: u8 = 18;
pub const UNITS: [&str; 4] = ["s", "ms", "us", "ns"];
const DEFAULT_UNIT: u8 = 1;
/// Offsets can lead to the same field again and again.
const MAX_FIELDS: usize = 20_000;
const MAX_NAME_BYTES: usize = 1_000;

/// The name and the unit of each column of durations. `None` if the schema is malformed.
pub fn durations(encoded: &str) -> Option<Vec<(String, &'static str)>> {
    let bytes = STANDARD.decode(encoded).ok()?;
    // A marker, which old writers omit, and the message's length come first.
    let bytes = bytes.strip_prefix(&[0xFF; 4]).unwrap_or(&bytes).get(4..)?;
    let schema = Place { bytes, at: 0 }.follow()?.field(MESSAGE_HEADER)?.follow()?;
    let mut groups = vec![(String::new(), schema.field(SCHEMA_FIELDS)?.follow()?)];
    let mut durations = Vec::new();
    let mut room = MAX_FIELDS;
    while let Some((prefix, fields)) = groups.pop() {
        room = room.checked_sub(fields.number()?)?;
        for place in 1..=fields.number()? {
            let field = fields.plus(4 * place)?.follow()?;
            let own_name = field.field(FIELD_NAME).and_then(Place::string).unwrap_or_default();
            let name = format!("{prefix}{own_name}");
            match field.field(FIELD_TYPE_TAG)?.read()? {
                _ if name.len() > MAX_NAME_BYTES => {}
                [STRUCT_TAG] => groups.push((name + "_", field.field(FIELD_CHILDREN)?.follow()?)),
                [DURATION_TAG] => {
                    let stated = field.field(FIELD_TYPE)?.follow()?.optional_field(DURATION_UNIT)?;
                    let [unit] = stated.map_or(Some([DEFAULT_UNIT]), Place::read)?;
                    durations.push((name, *UNITS.get(usize::from(unit))?));
                }
                _ => {}
            }
        }
    }
    Some(durations)
}

/// A position in a FlatBuffers message.
#[derive(Clone, Copy)]
struct Place<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Place<'a> {
    fn plus(self, bytes: usize) -> Option<Self> {
        Some(Self { at: self.at.checked_add(bytes)?, ..self })
    }

    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.at..)?.first_chunk().copied()
    }

    /// An offset, or the length with which a vector or a string begins.
    fn number(self) -> Option<usize> {
        Some(u32::from_le_bytes(self.read()?) as usize)
    }

    fn follow(self) -> Option<Self> {
        self.plus(self.number()?)
    }

    fn string(self) -> Option<&'a str> {
        let string = self.follow()?;
        let length = string.number().filter(|length| *length <= MAX_NAME_BYTES)?;
        str::from_utf8(self.bytes.get(string.at + 4..)?.get(..length)?).ok()
    }

    fn field(self, index: usize) -> Option<Self> {
        self.optional_field(index)?
    }

    /// `Some(None)` if the field has its default value, which is not stored.
    ///
    /// A table begins with the distance back to its vtable, which has two sizes and then each field's offset.
    fn optional_field(self, index: usize) -> Option<Option<Self>> {
        let back = i32::from_le_bytes(self.read()?) as isize;
        let vtable = Self { at: self.at.checked_add_signed(back.checked_neg()?)?, ..self };
        let entry = |at: usize| Some(usize::from(u16::from_le_bytes(vtable.plus(at)?.read()?)));
        let at = 4 + 2 * index;
        let offset = if at < entry(0)? { entry(at)? } else { 0 };
        Some(self.plus(offset).filter(|_| offset != 0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A table, then its vtable, then its fields. A field of one byte is a number, and an empty one is absent.
    fn table(fields: &[&[u8]]) -> Vec<u8> {
        let size = 4 + 4 * fields.len();
        let mut table = (-(size as i32)).to_le_bytes().to_vec();
        let mut rest = [4 + 2 * fields.len() as u16, size as u16].map(u16::to_le_bytes).concat();
        for (index, field) in fields.iter().enumerate() {
            rest.extend(if field.is_empty() { 0 } else { 4 + 4 * index as u16 }.to_le_bytes());
        }
        for field in fields {
            let value = if let [number] = field { usize::from(*number) } else { size - table.len() + rest.len() };
            table.extend((value as u32).to_le_bytes());
            rest.extend(*field);
        }
        [table, rest].concat()
    }

    fn field(name: u8, tag: u8, unit: &[u8], children: &[u8]) -> Vec<u8> {
        table(&[&[1, 0, 0, 0, name], &[], &[tag], &table(&[unit]), &[], children])
    }

    fn vector_of_one(item: &[u8]) -> Vec<u8> {
        [&[1, 0, 0, 0, 4, 0, 0, 0], item].concat()
    }

    fn message(field: &[u8]) -> Vec<u8> {
        let schema = table(&[&[], &vector_of_one(field)]);
        [&[0xFF; 4][..], &[0; 4], &[4, 0, 0, 0], &table(&[&[], &[], &schema])].concat()
    }

    #[test]
    fn a_duration_has_its_unit_and_the_name_of_its_column() {
        let read = |field: &[u8]| durations(&STANDARD.encode(message(field))).unwrap();
        assert_eq!(read(&field(b'a', DURATION_TAG, &[2], &[])), [("a".into(), "us")]);
        let inner = vector_of_one(&field(b'b', DURATION_TAG, &[], &[]));
        assert_eq!(read(&field(b'a', STRUCT_TAG, &[], &inner)), [("a_b".into(), "ms")]);
        assert_eq!(read(&field(b'a', 2, &[], &[])), []);
    }

    #[test]
    fn a_damaged_schema_gives_no_other_unit() {
        let whole = message(&field(b'a', DURATION_TAG, &[2], &[]));
        for length in 0..whole.len() {
            let found = durations(&STANDARD.encode(&whole[..length])).unwrap_or_default();
            assert!(found.iter().all(|(_, unit)| *unit == "us"), "{length}");
        }
    }
}
