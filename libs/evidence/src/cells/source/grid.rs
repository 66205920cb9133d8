//! Finds the tables in a text, and where each of their cells stands: Markdown, separated values, lines with tabs and
//! JSON records.

use std::ops::Range;

use super::{records, tabbed};
use crate::notes::PDF_PAGE;
use crate::read::{Layout, cell_ranges, is_empty_row};

/// Cells past this many in a row are not read.
const MAX_COLUMNS: usize = 64;

pub type Line = Vec<Range<usize>>;

/// A table's lines, the header first. A cell that is missing is an empty range.
pub struct Grid {
    pub lines: Vec<Line>,
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Markdown,
    Separated,
    /// One of the tables in a document, with this many lines of header.
    Tabbed(usize),
    Records,
}

pub fn find(text: &str, layout: Option<&Layout>) -> Vec<Grid> {
    let has_tabs = text.contains('\t');
    let tabbed = if has_tabs { tabbed::find(text) } else { Vec::new() };
    // A document may begin as a file of separated values does, and go on with other tables.
    let is_one_table = |layout: &&Layout| {
        if text.contains(PDF_PAGE) { !has_tabs } else { layout.separator != '\t' || tabbed.len() < 2 }
    };
    if let Some(Layout { separator, table }) = layout.filter(is_one_table) {
        let is_row = |line: &Range<usize>| {
            let written = &text[line.clone()];
            table.contains(&line.start) && written.contains(*separator) && !is_empty_row(written)
        };
        let lines = lines(text).filter(is_row).map(|line| split(text, line, *separator));
        return vec![Grid { lines: lines.collect(), format: Format::Separated }];
    }
    let mut grids = markdown(text);
    if grids.is_empty() {
        grids = records::find(text, MAX_COLUMNS);
    }
    grids.extend(tabbed);
    grids.sort_by_key(|grid| grid.lines.first().and_then(|header| header.first()).map(|cell| cell.start));
    grids
}

pub fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.split_inclusive('\n').scan(0, |start, line| {
        let range = *start..*start + line.len();
        *start = range.end;
        Some(range)
    })
}

fn markdown(text: &str) -> Vec<Grid> {
    let mut grids = Vec::new();
    let mut open: Vec<Line> = Vec::new();
    let mut has_rule = false;
    for line in lines(text).chain(std::iter::once(text.len()..text.len())) {
        let written = &text[line.clone()];
        if is_rule(written) {
            has_rule = true;
        } else if written.contains('|') {
            open.push(markdown_cells(text, line));
        } else {
            let lines = std::mem::take(&mut open);
            let is_framed = |line: &Line| line.first().is_some_and(|cell| text[..cell.start].trim_end().ends_with('|'));
            if lines.len() > 1 && (has_rule || is_framed(&lines[0])) {
                grids.push(Grid { lines, format: Format::Markdown });
            }
            has_rule = false;
        }
    }
    grids
}

/// The line under a Markdown table's header.
pub fn is_rule(line: &str) -> bool {
    line.chars().all(|c| "|-: \r\n".contains(c)) && line.contains("--") && line.contains('|')
}

pub fn markdown_cells(text: &str, line: Range<usize>) -> Line {
    let mut line = trimmed(text, line);
    line.start += usize::from(text[line.clone()].starts_with('|'));
    line.end -= usize::from(text[line.clone()].ends_with('|'));
    split(text, line, '|')
}

pub fn split(text: &str, line: Range<usize>, separator: char) -> Line {
    let cells = cell_ranges(&text[line.clone()], separator).take(MAX_COLUMNS);
    cells.map(|cell| trimmed(text, line.start + cell.start..line.start + cell.end)).collect()
}

pub fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let is_padding = |c: char| c.is_whitespace() || c == '"';
    let rest = text[range.clone()].trim_start_matches(is_padding);
    let start = range.end - rest.len();
    start..start + rest.trim_end_matches(is_padding).len()
}
