//! Splits a row of a table into its cells.

use std::ops::Range;

/// Where the cells of `row` stand, with their spaces and quotation marks. The `separator` must be ASCII.
///
/// In Markdown, `\|` parts nothing. In separated values, neither does a separator within a quoted cell.
pub fn cell_ranges(row: &str, separator: char) -> impl Iterator<Item = Range<usize>> {
    let mut is_quoted = false;
    let mut start = 0;
    let separators = row.bytes().enumerate().filter(move |&(at, byte)| {
        if byte == b'"' && separator != '|' {
            is_quoted = is_quoted_after(&row[..at], separator, is_quoted);
        }
        char::from(byte) == separator && !is_quoted && !(separator == '|' && row[..at].ends_with('\\'))
    });
    separators.map(|(at, _)| at).chain([row.len()]).map(move |end| std::mem::replace(&mut start, end + 1)..end)
}

/// The cells of `row`, without their spaces and quotation marks.
pub fn cells(row: &str, separator: char) -> impl Iterator<Item = &str> {
    cell_ranges(row, separator).map(|cell| row[cell].trim().trim_matches('"'))
}

/// Whether the text is quoted after the quotation mark that follows `before`. A mark opens a quotation only at the
/// start of a cell, so that of `Monitor 27"` does not. The second mark of `""` reopens what the first has closed.
pub(super) fn is_quoted_after(before: &str, separator: char, was_quoted: bool) -> bool {
    let lead = before.trim_end_matches([' ', '\u{feff}']);
    !was_quoted && (lead.is_empty() || lead.ends_with([separator, '\n']) || before.ends_with('"'))
}
