//! Records as MessagePack, with each long string stored once in its journal.
//!
//! The first time a string of `SHARED_FROM` bytes or more appears, it is written out and takes the next number.
//! Afterwards an extension value with that number stands in its place. This works on the encoded bytes, so it
//! covers every field of every record, present and future.

use std::collections::HashMap;

use guildhall_protocol::{Event, Millis, Record, Seq};
use rmp::Marker;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::StoreError;

const SHARED_FROM: usize = 24;
/// `fixext 4` of type 1.
const REFERENCE: [u8; 2] = [0xd6, 1];

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    // Room for most records and rows, since growing to it costs more than encoding them.
    let mut bytes = Vec::with_capacity(512);
    rmp_serde::encode::write_named(&mut bytes, value).map_err(|error| StoreError::Io(error.to_string()))?;
    Ok(bytes)
}

pub(crate) fn from_bytes<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    rmp_serde::from_slice(bytes).map_err(StoreError::damaged)
}

#[derive(Default)]
pub(crate) struct Encoder {
    numbers: HashMap<[u8; 16], u32>,
}

impl Encoder {
    pub fn encode(&mut self, record: &Record, frames: &mut Vec<u8>) -> Result<(), StoreError> {
        let plain = to_bytes(&(record.at, &record.event))?;
        let mut rest = plain.as_slice();
        frames.reserve(plain.len().min(4096));
        while !rest.is_empty() {
            let token = Token::take(&mut rest)?;
            if token.is_shared() {
                let next = self.numbers.len() as u32;
                let number = *self.numbers.entry(fingerprint(token.bytes)).or_insert(next);
                if number != next {
                    frames.extend(REFERENCE.into_iter().chain(number.to_be_bytes()));
                    continue;
                }
            }
            frames.extend_from_slice(token.bytes);
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Decoder {
    strings: Vec<Box<[u8]>>,
}

impl Decoder {
    /// Takes up to `most` records from the start of `frames`.
    pub fn take(&mut self, after: Seq, frames: &mut &[u8], most: usize) -> Result<Vec<Record>, StoreError> {
        let mut records = Vec::new();
        while !frames.is_empty() && records.len() < most {
            let (at, event): (Millis, Event) = from_bytes(&self.expand(frames)?)?;
            records.push(Record { seq: after + records.len() as Seq + 1, at, event });
        }
        Ok(records)
    }

    pub fn known(&self) -> usize {
        self.strings.len()
    }

    pub fn rewind(&mut self, known: usize) {
        self.strings.truncate(known);
    }

    /// An encoder that goes on where the decoded records end.
    pub fn into_encoder(self) -> Encoder {
        Encoder { numbers: self.strings.iter().map(|string| fingerprint(string)).zip(0..).collect() }
    }

    /// One whole value, with its references replaced.
    fn expand(&mut self, frames: &mut &[u8]) -> Result<Vec<u8>, StoreError> {
        let mut plain = Vec::new();
        let mut missing = 1;
        while missing > 0 {
            let token = Token::take(frames)?;
            missing = missing - 1 + token.children;
            if let Some(number) = token.bytes.strip_prefix(&REFERENCE) {
                let string = self.strings.get(big_endian(number));
                plain.extend_from_slice(string.ok_or_else(|| StoreError::damaged("a record names a missing text"))?);
                continue;
            }
            if token.is_shared() {
                self.strings.push(token.bytes.into());
            }
            plain.extend_from_slice(token.bytes);
        }
        Ok(plain)
    }
}

/// A scalar, or the head of an array or map.
struct Token<'a> {
    bytes: &'a [u8],
    is_string: bool,
    children: usize,
}

impl<'a> Token<'a> {
    fn take(rest: &mut &'a [u8]) -> Result<Self, StoreError> {
        use Marker::*;
        let cut_short = || StoreError::damaged("a record is cut short");
        let marker = Marker::from_u8(*rest.first().ok_or_else(cut_short)?);
        let width = match marker {
            U8 | I8 | Str8 | Bin8 => 1,
            U16 | I16 | Str16 | Bin16 | Array16 | Map16 => 2,
            U32 | I32 | F32 | Str32 | Bin32 | Array32 | Map32 => 4,
            FixExt4 => 5,
            U64 | I64 | F64 => 8,
            _ => 0,
        };
        let length = big_endian(rest.get(1..1 + width).ok_or_else(cut_short)?);
        let (body, children) = match marker {
            FixStr(length) => (length.into(), 0),
            Str8 | Str16 | Str32 | Bin8 | Bin16 | Bin32 => (length, 0),
            FixArray(length) => (0, length.into()),
            FixMap(length) => (0, 2 * usize::from(length)),
            Array16 | Array32 => (0, length),
            Map16 | Map32 => (0, 2 * length),
            _ => (0, 0),
        };
        let bytes = rest.split_off(..1 + width + body).ok_or_else(cut_short)?;
        Ok(Self { bytes, is_string: matches!(marker, FixStr(_) | Str8 | Str16 | Str32), children })
    }

    fn is_shared(&self) -> bool {
        self.is_string && self.bytes.len() > SHARED_FROM
    }
}

fn fingerprint(string: &[u8]) -> [u8; 16] {
    blake3::hash(string).as_bytes().first_chunk().copied().unwrap_or_default()
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use fastrand::Rng;
    use guildhall_protocol::{Blob, Parcel, Submission};
    use serde_json::{Value, json};

    use super::*;

    impl Decoder {
        fn decode(&mut self, after: Seq, mut frames: &[u8]) -> Result<Vec<Record>, StoreError> {
            self.take(after, &mut frames, usize::MAX)
        }
    }

    /// Around the length from which a string is shared, and around each of MessagePack's sizes.
    const LENGTHS: [usize; 10] = [0, 1, 23, 24, 25, 31, 32, 255, 256, 1_000];

    /// Few enough different strings that most are repeats.
    fn string(random: &mut Rng) -> String {
        let length = if random.u8(..) == 0 { 1 << 16 } else { random.choice(LENGTHS).unwrap() };
        // In UTF-8 the last begins with the byte that a reference begins with.
        let sign = random.choice(["a", "b", "\u{5a0}"]).unwrap();
        sign.repeat(length / sign.len())
    }

    fn value(random: &mut Rng, depth: u32) -> Value {
        let width = random.choice([0, 1, 2, 3, 15, 16]).unwrap();
        match random.u8(..if depth == 0 { 6 } else { 8 }) {
            0 => random.choice([Value::Null, true.into(), false.into()]).unwrap(),
            1 => (random.u64(..) >> random.u32(..64)).into(),
            2 => (random.i64(..0) >> random.u32(..64)).into(),
            3 => random.f64().into(),
            4 | 5 => string(random).into(),
            6 => (0..width).map(|_| value(random, depth - 1)).collect(),
            _ => (0..width).map(|key| (format!("{}{key}", string(random)), value(random, depth - 1))).collect(),
        }
    }

    fn event(random: &mut Rng) -> Event {
        if random.u8(..4) == 0 {
            let attachments = [(string(random), Blob::new(string(random).into_bytes().into()))].into();
            let submission = Arc::new(Submission { goal: string(random).into(), attachments, ..Submission::default() });
            return Event::Submitted { submission, setup: Default::default() };
        }
        // A parcel's arguments can be any value.
        let parcel = Parcel { channel: string(random), destination: string(random), arguments: value(random, 2) };
        let content = json!({"draft": string(random), "parcels": [parcel], "done_before": []});
        let gate = json!({"number": 1, "reason": string(random), "subject": {"kind": "publish", "content": content}});
        Event::GateOpened { gate: serde_json::from_value(gate).unwrap() }
    }

    fn journal(random: &mut Rng) -> Vec<Record> {
        (1..=random.u64(1..8)).map(|seq| Record { seq, at: Millis(random.u64(..)), event: event(random) }).collect()
    }

    fn encoded(encoder: &mut Encoder, records: &[Record]) -> Vec<u8> {
        let mut frames = Vec::new();
        records.iter().for_each(|record| encoder.encode(record, &mut frames).unwrap());
        frames
    }

    #[test]
    fn records_read_back_the_same_wherever_their_writer_was_restarted() {
        for seed in 0..200 {
            let mut random = Rng::with_seed(seed);
            let records = journal(&mut random);
            let whole = encoded(&mut Encoder::default(), &records);
            assert!(Decoder::default().decode(0, &whole).unwrap() == records, "seed {seed}");

            let (before, after) = records.split_at(random.usize(..=records.len()));
            let mut frames = encoded(&mut Encoder::default(), before);
            let mut decoder = Decoder::default();
            decoder.decode(0, &frames).unwrap();
            frames.extend(encoded(&mut decoder.into_encoder(), after));
            assert!(frames == whole, "seed {seed}");
        }
    }

    #[test]
    fn a_long_string_is_stored_once() {
        let reason = "x".repeat(1_000);
        let failed = |seq| {
            let event = Event::StepFailed { step: "a".into(), reason: reason.as_str().into() };
            Record { seq, at: Millis(0), event }
        };
        let frames = encoded(&mut Encoder::default(), &[failed(1), failed(2), failed(3)]);
        assert_eq!(frames.iter().filter(|byte| **byte == b'x').count(), reason.len());
    }

    #[test]
    fn a_record_that_is_cut_short_or_names_a_missing_text_is_an_error() {
        for seed in 0..200 {
            let mut random = Rng::with_seed(seed);
            let record = &journal(&mut random)[..1];
            let frames = encoded(&mut Encoder::default(), record);
            let cut = Decoder::default().decode(0, &frames[..random.usize(1..frames.len())]);
            assert!(matches!(cut, Err(StoreError::Damaged(_))), "seed {seed}");
        }
        let dangling = Decoder::default().decode(0, &[REFERENCE, [0, 0], [0, 0]].concat());
        assert!(matches!(dangling, Err(StoreError::Damaged(_))));
    }

    /// The codec has no checksum, so a changed letter or digit is still a record.
    #[test]
    fn changed_bytes_never_cause_a_panic() {
        let mut errors = 0;
        for seed in 0..1_000 {
            let mut random = Rng::with_seed(seed);
            let mut frames = encoded(&mut Encoder::default(), &journal(&mut random));
            for _ in 0..random.usize(1..8) {
                let place = random.usize(..frames.len());
                frames[place] = random.u8(0x80..);
            }
            errors += usize::from(matches!(Decoder::default().decode(0, &frames), Err(StoreError::Damaged(_))));
        }
        assert!(errors > 500, "{errors}");
    }
}
