//! Files that are damaged, encrypted, oversized or no workbooks.

use std::io::{Cursor, Read};
use std::ops::ControlFlow;

use proptest::prelude::*;

use super::{ods, samples, xls};
use crate::Error;
use crate::tests::office::{archive, compound_file};
use crate::tests::{assert_has, seeded};

/// Reads every sheet for SQL. Unlike the crate's public functions, it lets a panic through.
fn read(file: &[u8]) -> Result<(), Error> {
    let mut sheets = crate::workbook::open(Cursor::new(file))?;
    for name in sheets.names() {
        sheets.survey(&name)?;
        sheets.rows(&name, &mut |_| Ok(ControlFlow::Continue(())))?;
    }
    Ok(())
}

#[track_caller]
fn assert_refused(file: &[u8], why: &str) {
    assert_has(read(file).unwrap_err().to_string(), why);
    assert_has(crate::text("a.xls", file).unwrap_err().to_string(), why);
}

/// A sample with each of its parts changed, in a container that is sound.
fn changed(which: usize, mut change: impl FnMut(&str, &mut Vec<u8>)) -> Vec<u8> {
    let (format, file) = samples()[which].clone();
    if format == "XLS" {
        let mut stream = xls::sample_stream();
        change("Workbook", &mut stream);
        return compound_file("Workbook", &stream);
    }
    let mut zip = zip::ZipArchive::new(Cursor::new(file)).unwrap();
    let mut parts = Vec::new();
    for index in 0..zip.len() {
        let mut part = zip.by_index(index).unwrap();
        let name = String::from_utf8_lossy(part.name_raw()).into_owned();
        let mut bytes = Vec::new();
        part.read_to_end(&mut bytes).unwrap();
        change(&name, &mut bytes);
        parts.push((name, bytes));
    }
    archive(&parts)
}

#[test]
fn a_file_that_is_no_workbook_is_named_for_what_it_is() {
    for (stream, why) in [
        ("WordDocument", "(DOC)"),
        ("PowerPoint Document", "(PPT)"),
        ("__properties_version1.0", "(MSG)"),
        ("EncryptedPackage", "it is encrypted"),
        ("VisioDocument", "no XLS workbook"),
    ] {
        assert_refused(&compound_file(stream, b"x"), why);
    }
    assert_refused(&ods::package("text", "", ""), "(ODT)");
}

#[test]
fn an_encrypted_workbook_is_refused() {
    assert_refused(&xls::workbook(&[xls::record(0x002F, &[&[0; 6]])], &[]), "the XLS workbook is encrypted");
    assert_refused(&ods::package("spreadsheet", "<manifest:encryption-data/>", ""), "the ODS workbook is encrypted");
}

#[test]
fn a_sheet_that_breaks_off_is_refused_with_its_format() {
    for (which, (format, _)) in samples().into_iter().enumerate() {
        let file = changed(which, |name, bytes| {
            if ["sheet1.xml", "sheet1.bin", "Workbook", "content.xml"].iter().any(|end| name.ends_with(end)) {
                bytes.truncate(bytes.len() * 2 / 3);
            }
        });
        assert_refused(&file, &format!("the {format} workbook is damaged"));
    }
    assert_refused(&xls::workbook(&[], &[xls::record(0x00E5, &[&[9, 0]])]), "the XLS workbook is damaged");
}

#[test]
fn comments_that_break_off_are_not_passed_over() {
    let file = changed(0, |name, bytes| {
        if name == "xl/comments.xml" {
            bytes.truncate("<comments><commentList>".len());
        }
    });
    assert_refused(&file, "its XML breaks off");
}

#[test]
fn a_small_file_that_would_fill_the_memory_is_refused() {
    assert_refused(
        &xls::workbook(&[], &[xls::number(0, 0, 0, 1.0), xls::number(65_535, 255, 0, 1.0)]),
        "span more than",
    );
    let long = xls::record(0x00FC, &[&xls::shorts(&[1, 0, 1, 0]), &xls::string(&"a".repeat(8_000))]);
    let cells: Vec<_> = (0..9_000).map(|row| xls::record(0x00FD, &[&xls::shorts(&[row, 0, 0, 0, 0])])).collect();
    assert_refused(&xls::workbook(&[long], &cells), "repeat more than 64 MB");

    let many = "table:number-rows-repeated='1000000'";
    assert_refused(
        &ods::workbook(&ods::row(many, &[ods::label("table:number-columns-repeated='90'", "")])),
        "span more than",
    );
    assert_refused(&ods::workbook(&ods::row(many, &[ods::label("", "<text:s text:c='9000'/>")])), "repeat more than");
    let far = ods::row("", &[ods::cell("table:number-columns-repeated='900'", ""), ods::label("", "a")]);
    assert_refused(&ods::workbook(&format!("{far}{}{far}", ods::row(many, &[]))), "span more than");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn no_changed_bytes_cause_a_panic(which in 0..4_usize, edits in prop::collection::vec(any::<(u8, usize, u8)>(), 1..6)) {
        let mut part = 0;
        let file = changed(which, |name, bytes| {
            for (_, at, byte) in edits.iter().filter(|(chosen, ..)| name == "Workbook" || chosen % 9 == part) {
                let at = at % bytes.len();
                bytes[at] = *byte;
            }
            part += 1;
        });
        if let Err(error) = read(&file) {
            prop_assert!(error.to_string().contains("; ask for"), "{error}");
        }
    }
}
