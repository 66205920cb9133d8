//! Where the table stands in a file of separated values: below its titles, and above its footnotes.

use std::ops::Range;

use super::row::{cell_ranges, cells};

const SEPARATORS: [char; 3] = [',', '\t', ';'];
/// A header is looked for among this many filled lines.
const MAX_TITLE_LINES: usize = 12;
/// With more lines than this below its last row, a text is a document and no table.
const MAX_NOTE_LINES: usize = 16;
/// This many lines below a doubtful header must fit it.
const PROVING_ROWS: usize = 2;
/// This many rows are searched for prose.
const SAMPLE_ROWS: usize = 200;
/// A longer cell is a clause, and no heading.
const MAX_HEADING_WORDS: usize = 6;
const NOTE_STARTS: [&str; 7] = ["note:", "notes:", "source:", "注：", "注:", "备注：", "说明："];

pub struct Layout {
    pub separator: char,
    /// From the start of the header to the end of the last row.
    pub table: Range<usize>,
}

/// A line that has more than separators.
struct Line<'a> {
    text: &'a str,
    start: usize,
    follows_gap: bool,
}

impl Layout {
    pub fn of(text: &str) -> Option<Self> {
        let lines: Vec<_> = filled_lines(text).take(MAX_TITLE_LINES + PROVING_ROWS).collect();
        let [first, second, ..] = &lines[..] else { return None };
        let from_top = SEPARATORS.into_iter().find(|&separator| first.opens_file(second, separator));
        let is_titled = from_top.is_none_or(|separator| first.is_title(second, separator));
        let below_titles = is_titled.then(|| Self::below_titles(text, &lines)).flatten();
        below_titles.or_else(|| Some(Self::under(text, first, from_top?)))
    }

    fn below_titles(text: &str, lines: &[Line]) -> Option<Self> {
        let is_other_format = |line: &str| line.starts_with(['{', '|']) || line.contains("\":") || line.contains(" | ");
        let mut starts = (0..lines.len()).take_while(|&at| !is_other_format(lines[at].text));
        let layout = starts.find_map(|at| {
            let separator = SEPARATORS.into_iter().find(|&separator| lines[at].heads(&lines[at + 1..], separator))?;
            Some(Self::under(text, &lines[at], separator))
        })?;
        let notes = &text[layout.table.end..];
        let has_few_notes = filled_lines(notes).nth(MAX_NOTE_LINES).is_none() && !notes.lines().any(is_other_format);
        (has_few_notes && !layout.has_prose_within(text)).then_some(layout)
    }

    /// Whether sentences stand between the rows, as in a letter that quotes a table.
    fn has_prose_within(&self, text: &str) -> bool {
        let mut lines = filled_lines(&text[self.table.clone()]).take(SAMPLE_ROWS);
        let width = lines.next().map_or(0, |header| cells(header.text, self.separator).count());
        lines.any(|line| ends_sentence(line.text) && cells(line.text, self.separator).count() != width)
    }

    /// The table under `header`, without the notes at the end of the text.
    fn under(text: &str, header: &Line, separator: char) -> Self {
        let body_start = header.start + header.text.len();
        let width = cells(header.text, separator).count();
        let lines = text[body_start..].split_inclusive('\n').rev();
        let notes: usize = lines.take_while(|line| is_note(line, width, separator)).map(str::len).sum();
        Self { separator, table: header.start..text.len() - notes }
    }
}

impl Line<'_> {
    /// Whether the line has bare separators, and `row` as many.
    fn opens_file(&self, row: &Line, separator: char) -> bool {
        let text = self.text;
        // No number has its comma there. A later page of a file begins with a row.
        let parts_cells = |(at, _): (usize, _)| {
            let digits_after = text[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            !text[..at].ends_with(char::is_numeric) || !(1..=3).contains(&digits_after)
        };
        let is_bare = match separator {
            ',' => !text.contains(", ") && !text.contains([';', '\t']) && text.match_indices(',').any(parts_cells),
            _ => !text.contains("; "),
        };
        let width = cells(text, separator).count();
        is_bare && !text.starts_with(['{', '[', '|']) && width > 1 && width == cells(row.text, separator).count()
    }

    /// `Weekly sales,,,` or `Exported:,2026-12-01`, above a line that could be the header.
    fn is_title(&self, next: &Line, separator: char) -> bool {
        let own: Vec<_> = cells(self.text, separator).collect();
        let filled = own.iter().filter(|cell| !cell.is_empty()).count();
        let is_padded = own.len() > 2 && own[2..].iter().all(|cell| cell.is_empty());
        let is_set_apart = next.follows_gap && self.text.contains(char::is_numeric);
        let is_above_header = !next.text.starts_with(separator) && !has_value(next.text, separator);
        (filled == 1 && !own[0].is_empty() && !next.text.starts_with(separator))
            || own[0].ends_with([':', '：'])
            || (is_above_header && (is_padded || is_set_apart))
    }

    /// Whether the line has only headings, and the lines `below` have as many cells, with numbers among them.
    fn heads(&self, below: &[Line], separator: char) -> bool {
        let width = cells(self.text, separator).count();
        let has_spaces = is_spaced(self.text, separator);
        let is_heading = |cell: &str| cell.split_whitespace().nth(MAX_HEADING_WORDS).is_none();
        let fits = |row: &&Line| {
            cells(row.text, separator).count() == width
                && (!has_spaces || is_spaced(row.text, separator))
                && !ends_sentence(row.text)
        };
        let rows: Vec<_> = below.iter().take(PROVING_ROWS).take_while(fits).collect();
        // Two lines of prose may have one comma each by chance.
        let is_enough = rows.len() == PROVING_ROWS || !has_spaces || width > 2;
        width > 1
            && is_enough
            && rows.iter().any(|row| has_value(row.text, separator))
            && !self.is_title(rows[0], separator)
            && !has_value(self.text, separator)
            && !self.text.trim_end().ends_with(['!', '?', '。'])
            && cells(self.text, separator).all(is_heading)
    }
}

fn filled_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut end = 0;
    let mut follows_gap = false;
    text.split_inclusive('\n').filter_map(move |text| {
        let line = Line { text, start: end, follows_gap };
        end += text.len();
        follows_gap = is_empty_row(text);
        (!follows_gap).then_some(line)
    })
}

/// Whether the line has nothing but separators.
pub fn is_empty_row(line: &str) -> bool {
    line.chars().all(|c| c.is_whitespace() || c == '"' || SEPARATORS.contains(&c))
}

/// Whether a space follows each separator. The comma of `1,200` has none.
fn is_spaced(line: &str, separator: char) -> bool {
    let mut after_separators = cell_ranges(line, separator).skip(1).map(|cell| &line[cell]).peekable();
    after_separators.peek().is_some() && after_separators.all(|cell| cell.starts_with(char::is_whitespace))
}

fn ends_sentence(line: &str) -> bool {
    line.trim_end().ends_with(['.', '!', '?', '。'])
}

/// Whether a cell after the first is a number. A year may be a heading.
fn has_value(line: &str, separator: char) -> bool {
    cells(line, separator).skip(1).any(|cell| {
        let is_year = cell.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        let digits = cell.trim_matches(|c: char| "+-−()$€£¥% ".contains(c));
        let is_number = digits.bytes().all(|byte| byte.is_ascii_digit() || b",.".contains(&byte));
        is_number && digits.ends_with(|c: char| c.is_ascii_digit()) && !is_year
    })
}

/// Whether the line's first comma groups thousands, as in `Rebate: 1,200` or `less $1,200`.
fn has_grouped_amount(line: &str, separator: char) -> bool {
    let Some((label, rest)) = line.split_once(separator).filter(|_| separator == ',') else { return false };
    let words = label.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_grouped = words.len() < label.len() && rest.bytes().take_while(u8::is_ascii_digit).count() == 3;
    is_grouped && [": ", "：", "$", "€", "£", "¥", " was ", " is ", " of "].iter().any(|end| words.ends_with(end))
}

/// Whether a line at the end of the text is a footnote or a tool's remark, and no row.
fn is_note(line: &str, width: usize, separator: char) -> bool {
    let line = line.trim_end_matches(['\r', '\n']);
    let lead = line.trim_start_matches('"');
    let starts_with = |start: &&str| lead.get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start));
    let has_width = cells(line, separator).count() == width;
    let is_prose = ends_sentence(line) || is_spaced(line, separator);
    let is_lone = cells(line, separator).skip(1).all(str::is_empty);
    let has_words = line.split_whitespace().nth(2).is_some();
    match (has_width, has_value(line, separator)) {
        _ if is_empty_row(line) || (line.starts_with('[') && line.ends_with(']')) => true,
        _ if NOTE_STARTS.iter().any(starts_with) || has_grouped_amount(line, separator) => true,
        (true, true) => false,
        _ if lead.starts_with(['*', '†']) => true,
        (true, false) if is_lone => has_words,
        (true, false) => has_words && ends_sentence(line) && is_spaced(line, separator),
        // A row may leave out its last cells.
        (false, true) => cells(line, separator).next().is_some_and(|label| label.split_whitespace().nth(2).is_some()),
        (false, false) => is_lone || is_prose || has_words,
    }
}
