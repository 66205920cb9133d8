//! The readers of users' files.

use std::io::{Cursor, Write};

use guildhall_documents::table::Spreadsheet;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

pub fn tables(bytes: &[u8]) {
    as_tables("fuzzed.csv", bytes);
}

pub fn records(bytes: &[u8]) {
    as_tables("fuzzed.json", bytes);
}

pub fn parquet(bytes: &[u8]) {
    as_text_and_tables("fuzzed.parquet", bytes);
}

/// HTML, and the XML that Excel writes.
pub fn markup(bytes: &[u8]) {
    as_text_and_tables("fuzzed.xls", bytes);
}

pub fn mail(bytes: &[u8]) {
    let _ = guildhall_documents::text("fuzzed.eml", bytes);
}

pub fn pdf(bytes: &[u8]) {
    let _ = guildhall_documents::text("fuzzed.pdf", bytes);
}

/// DOCX and PPTX.
pub fn office(parts: &[u8]) {
    let _ = guildhall_documents::text("fuzzed.docx", &archive(parts));
}

/// XLSX, XLSB and ODS, or an XLS file as it is.
pub fn workbooks(parts: &[u8]) {
    if parts.starts_with(b"\xD0\xCF") {
        return as_text_and_tables("fuzzed.xls", parts);
    }
    as_text_and_tables("fuzzed.xlsx", &archive(parts));
}

fn as_text_and_tables(name: &str, bytes: &[u8]) {
    let _ = guildhall_documents::text(name, bytes);
    as_tables(name, bytes);
}

fn as_tables(name: &str, bytes: &[u8]) {
    let Ok(mut file) = Spreadsheet::open(name, Cursor::new(bytes)) else { return };
    for (sheet, _) in file.sheets().unwrap_or_default() {
        let Ok(table) = file.table(&sheet) else { continue };
        let _ = file.rows(&table, |row| {
            assert_eq!(row.len(), table.columns.len());
            Ok(())
        });
    }
}

/// A changed ZIP file would fail its checksums, so the input is its parts. Each begins with a line `=== NAME`.
fn archive(parts: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let mut lines = parts.split_inclusive(|byte| *byte == b'\n').peekable();
    while let Some(line) = lines.next() {
        let ends_part = lines.peek().is_none_or(|next| next.starts_with(b"=== "));
        // A name may come twice, or a line before any name.
        let _ = match line.strip_prefix(b"=== ") {
            Some(name) => zip.start_file(String::from_utf8_lossy(name).trim(), stored).is_ok(),
            None => zip.write_all(line.strip_suffix(b"\n").filter(|_| ends_part).unwrap_or(line)).is_ok(),
        };
    }
    zip.finish().map(Cursor::into_inner).unwrap_or_default()
}
