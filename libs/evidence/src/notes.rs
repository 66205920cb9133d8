//! The notes in square brackets that the file readers and tools add to a text.
//!
//! What a tool says of its own work is no source. What a note passes on from the document is one: a comment, a text
//! box, a page header, or a total that was left out of a table.

use std::ops::Range;

/// How the lines begin that hold nothing of the document.
#[rustfmt::skip]
const OWN_LINES: [&str; 17] = [
    "[The picture ", "[More pages ", "[No page is shown", "[Not shown", "[Not read", "[Files ", "[It is not valid",
    "[A number format", "[To query an attachment", "[A query can read", "[A part of the mail", "[An attached file ",
    "[Column ", "[It has ", "[Its files: ", "[cannot read ", PDF_PAGE,
];
/// How the notes begin that give a place or a count, and after a colon the document's words.
const INTRODUCTIONS: [&str; 4] = ["[Comment ", "[comment ", "[Text box", "[Embedded "];
/// How a query's notes on a column begin that only show how its cells were read.
const OWN_STATEMENTS: [&str; 4] = [FULL_VALUES, STORED_VALUES, "the raised mark ", "is rounded to about "];
const FULL_VALUES: &str = "SQL has the full values, but the sheet shows them ";
const STORED_VALUES: &str = "has the stored values: the sheet shows ";
const PICTURE_EXTENSIONS: [&str; 8] = [".png", ".jpg", ".jpeg", ".gif", ".webp", ".tif", ".tiff", ".bmp"];
/// A number that a format shows this many times smaller is scaled, and not just rounded.
const MIN_SCALE: f64 = 500.0;
/// The end of a note within a line is looked for this far.
const NOTE_REACH: usize = 300;

/// How the line begins that starts a page of a PDF.
pub const PDF_PAGE: &str = "[PDF page ";

/// The parts of `text` in which a tool speaks for itself, in order. `is_query` says that it is the result of a query.
pub fn own_words(text: &str, is_query: bool) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let parts = match line.find('[') {
            None => Vec::new(),
            Some(at) if is_own_line(line, at) => Vec::from_iter(Some(at..line.len())),
            Some(0) if is_query => in_query_note(line),
            Some(_) => within_line(line),
        };
        all.extend(parts.into_iter().map(|part| start + part.start..start + part.end));
        start += line.len();
    }
    all
}

/// The length of the `file:12` with which `grep` begins a line. After it comes `: ` for a match, or `- ` for context.
pub fn place_length(line: &str) -> Option<usize> {
    line.match_indices(':').find_map(|(at, _)| {
        let digits = line[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let end = at + 1 + digits;
        (digits > 0 && (line[end..].starts_with(": ") || line[end..].starts_with("- "))).then_some(end)
    })
}

/// Whether a note of the tool's fills the line from `at`. `grep` puts the place before each line.
fn is_own_line(line: &str, at: usize) -> bool {
    (at == 0 || line[..at].ends_with(": ") || place_length(line).is_some_and(|length| length + 2 == at))
        && line.trim_end().ends_with(']')
        && OWN_LINES.iter().any(|start| line[at..].starts_with(start))
}

/// `Comment on B12`, and a picture's description if it is only a file name.
fn within_line(line: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    for (at, _) in line.match_indices('[') {
        let near = &line[at..line.floor_char_boundary(at + NOTE_REACH)];
        let note = &near[..near[1..].find(['[', ']']).map_or(near.len(), |end| end + 1)];
        let (head, detail) = note.split_once(": ").unwrap_or((note, ""));
        let is_unread = head.ends_with(" not read");
        let is_file_name = || PICTURE_EXTENSIONS.iter().any(|end| detail.to_ascii_lowercase().ends_with(end));
        // The cause of a failure begins with `it` or `its`.
        let is_cause = detail.starts_with("it ") || detail.starts_with("its ");
        // A comment's author and date are the document's.
        let is_introduction = INTRODUCTIONS.iter().any(|start| head.starts_with(start)) && !head.contains(" by ");
        if (is_unread && is_cause) || ((is_unread || head == "[Image") && is_file_name()) {
            parts.push(at..at + note.len());
        } else if is_unread || is_introduction {
            // A PDF's comment quotes the text that it marks.
            parts.push(at..at + head.find(['"', '“']).unwrap_or(head.len()));
        }
    }
    parts
}

/// A query's note is `[PATH: …]` or `[PATH, column NAME: …]`. It names cells as in `B12 ("Fen") and 17 more`.
fn in_query_note(note: &str) -> Vec<Range<usize>> {
    let Some((head, statement)) = note.split_once(": ") else { return Vec::new() };
    if column_note(note).is_some_and(|(_, statement)| OWN_STATEMENTS.iter().any(|own| statement.starts_with(own)))
        || statement.starts_with("It has ")
    {
        return Vec::from_iter(Some(0..note.len()));
    }
    let mut parts = Vec::from_iter(Some(0..head.len()));
    let mut start = head.len() + ": ".len();
    let mut before = "";
    let mut is_quoted = false;
    for word in statement.split_inclusive(' ') {
        let after = &note[start + word.len()..];
        let letters = word.bytes().take_while(u8::is_ascii_uppercase).count();
        let is_address = letters > 0 && word[letters..].starts_with(|c: char| c.is_ascii_digit());
        let is_place = is_address && (before == "at " || before.ends_with(": ") || after.starts_with("(\""));
        if !is_quoted && (is_place || before == "line " || (before == "and " && after.starts_with("more"))) {
            parts.push(start..start + word.len());
        }
        is_quoted ^= word.matches('"').count() % 2 == 1;
        before = word;
        start += word.len();
    }
    parts
}

/// The name of the column that a query's note is about, and what it says.
fn column_note(line: &str) -> Option<(&str, &str)> {
    let (_, rest) = line.strip_prefix('[')?.split_once(", column ")?;
    match rest.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\": "),
        None => rest.split_once(": "),
    }
}

/// The columns that a query's result has in full, though their sheet shows them in thousands or the like. A scale in
/// such a column's name is meant for the numbers as they are shown.
pub fn full_value_columns(result: &str) -> impl Iterator<Item = &str> {
    let is_scaled = |statement: &str| statement.starts_with(FULL_VALUES) || is_shown_smaller(statement);
    result.lines().filter_map(column_note).filter(move |(_, statement)| is_scaled(statement)).map(|(name, _)| name)
}

/// `… the sheet shows 48200 as "48.2".`
fn is_shown_smaller(statement: &str) -> bool {
    let size = |written: &str| written.replace(|c: char| !c.is_ascii_digit() && c != '.', "").parse::<f64>().ok();
    let example = statement.strip_prefix(STORED_VALUES).and_then(|example| example.split_once(" as \""));
    let sizes = example.and_then(|(stored, shown)| size(stored).zip(size(shown.split('"').next()?)));
    sizes.is_some_and(|(stored, shown)| stored > shown * MIN_SCALE)
}

/// Whether the line is `[Page 2 of 5…]`, and not a document's `[Page header: …]`.
pub fn is_page_count(line: &str) -> bool {
    line.strip_prefix("[Page ").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
