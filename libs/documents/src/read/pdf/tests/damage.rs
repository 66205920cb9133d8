//! Files that are corrupt or cut off.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::*;
use crate::read::pdf::damage::{CORRUPT, CUT_OFF, PAGE};
use crate::tests::office::pdf;
use crate::tests::{assert_has, assert_lacks};

/// Stored without compression, so that a changed byte still unpacks, and only the checksum tells.
fn packed(commands: &str) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(commands.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn packed_stream(entries: &str, data: &[u8]) -> String {
    let group = |bytes: &[u8]| {
        let value = (0..4).fold(0, |value, place| value << 8 | u32::from(*bytes.get(place).unwrap_or(&0)));
        (0..5).rev().map(move |power| char::from(b'!' + (value / 85_u32.pow(power) % 85) as u8)).take(bytes.len() + 1)
    };
    let text: String = data.chunks(4).flat_map(group).collect();
    stream(&format!("{entries} /Filter [/ASCII85Decode /FlateDecode]"), &(text + "~>"))
}

/// Reads a page whose second part is object 5.
fn with_second_part(objects: &[String]) -> String {
    let bytes = Sheet { commands: &at(72, 700, "Fee"), objects, ..Sheet::default() }.bytes();
    // The two are equally long, so that the file's index still holds.
    let file = String::from_utf8(bytes)
        .unwrap()
        .replace("/Type /Page /Parent 2 0 R /Contents 4 0 R", "/Type/Page/Contents[4 0 R 5 0 R]         ");
    crate::text("a.pdf", file.as_bytes()).unwrap()
}

#[test]
fn a_page_whose_commands_are_corrupt_cut_or_missing_is_said_to_be_damaged() {
    let sound = packed(&at(72, 688, "900"));
    let changed: Vec<u8> = sound.iter().map(|byte| if *byte == b'9' { b'7' } else { *byte }).collect();
    for data in [&changed[..], &sound[..20]] {
        assert_has(with_second_part(&[packed_stream("", data)]), PAGE);
    }
    assert_has(with_second_part(&[]), PAGE);
    for data in [&sound[..], &sound[..sound.len() - 4]] {
        assert_eq!(with_second_part(&[packed_stream("", data)]), "[PDF page 1]\nFee\n900");
    }
}

#[test]
fn a_corrupt_drawing_is_said_for_the_whole_file() {
    let form = packed_stream("/Subtype /Form /BBox [0 0 595 842]", &packed(&at(72, 688, "900"))[..20]);
    let sheet = Sheet { commands: &(at(72, 700, "Fee") + "/X Do"), objects: &[form], ..Sheet::default() };
    assert_has(sheet.content().text, CORRUPT);
}

#[test]
fn a_file_that_is_cut_off_says_so_and_calls_no_page_empty() {
    let bytes = pdf(&[&at(72, 700, "Fee"), &at(72, 700, "Last")], "");
    let end = bytes.windows(4).rposition(|word| word == b"ends").unwrap() - 20;
    let text = crate::text("a.pdf", &bytes[..end]).unwrap();
    assert_has(&text, CUT_OFF);
    assert_has(&text, "Fee");
    assert_lacks(&text, "empty");
}
