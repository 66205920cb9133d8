//! A workbook as Markdown, with each cell as the sheet shows it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use calamine::SheetType;

use super::Workbook;
use super::details::{Details, Object, Place, address};
use super::grid::{Content, Entry, first_label};
use super::look::Remark;
use super::remarks::{scale_name, text_box};
use super::rich::Rich;
use super::scan::Reach;
use crate::Error;
use crate::cell::Cell;
use crate::read::{Budget, table_row};
use crate::sheet::merges::{MERGED_ABOVE, wide_mark};

const MAX_INDENT: usize = 30;
/// A comment on more cells than these is written out once, above the rows.
const MAX_REPEATS: usize = 2;
const MAX_SCALES: usize = 5;

pub fn markdown(book: &mut Workbook, budget: Budget) -> Result<String, Error> {
    let mut text = String::new();
    for sheet in book.sheets() {
        let heading = format!("## Sheet: {}{}\n\n", sheet.name, if sheet.is_hidden { " (hidden)" } else { "" });
        match sheet.content {
            SheetType::WorkSheet => text += &heading,
            SheetType::ChartSheet => {
                text += &format!("{heading}[Not read: 1 chart.]\n\n");
                continue;
            }
            _ => continue,
        }
        let details = book.details(&sheet.name, Reach::Whole)?;
        let mut page = Page::new(&details);
        let start = text.len();
        book.rows(&sheet.name, &details, &mut |row, entries| {
            text += &page.row(row, entries);
            budget.check(text.len()).map(ControlFlow::Continue)
        })?;
        // A long sheet is read in pages, so what tells how to read its rows stands before them.
        text.insert_str(start, &bracketed(page.notes_above()));
        text += &bracketed(notes_below(&details));
        text.push('\n');
        budget.check(text.len())?;
    }
    Ok(text.trim_end().into())
}

/// Writes the rows of one sheet, and keeps what must be said about them.
struct Page<'d> {
    details: &'d Details,
    /// The comments that many cells have, with the number of those cells.
    repeated: Vec<(&'d str, usize)>,
    /// The position of each text in `repeated`.
    positions: HashMap<&'d str, usize>,
    marked_columns: HashSet<u32>,
    /// The powers of ten that were seen, and a note on each.
    scales: BTreeSet<i32>,
    scale_notes: Vec<String>,
    is_rounded: bool,
}

impl<'d> Page<'d> {
    fn new(details: &'d Details) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        for comment in details.comments.values() {
            *counts.entry(comment).or_default() += 1;
        }
        let in_order = details.comments.values().filter_map(|comment| counts.remove_entry(&**comment));
        let repeated: Vec<_> = in_order.filter(|(_, cells)| *cells > MAX_REPEATS).collect();
        Self {
            details,
            positions: repeated.iter().enumerate().map(|(position, (comment, _))| (*comment, position)).collect(),
            repeated,
            marked_columns: HashSet::new(),
            scales: BTreeSet::new(),
            scale_notes: Vec::new(),
            is_rounded: false,
        }
    }

    fn row(&mut self, row: u32, entries: &[Entry]) -> String {
        let mut cells = vec![String::new(); entries.last().map_or(0, |last| last.column as usize + 1)];
        for entry in entries {
            let place = (row, entry.column);
            let mut cell = self.shown(place, entry);
            cell.extend(entry.headings.map(wide_mark));
            if self.details.hidden_columns.has(entry.column) && self.marked_columns.insert(entry.column) {
                cell += " [hidden column]";
            }
            if let Some(comment) = self.details.comments.get(&place) {
                cell += &match self.positions.get(&**comment) {
                    Some(position) => format!(" [comment {}]", position + 1),
                    None => format!(" [Comment on {}: {comment}]", address(place)),
                };
            }
            cells[entry.column as usize] = cell;
        }
        if let Some(first) = cells.first_mut().filter(|_| self.details.hidden_rows.has(row)) {
            first.insert_str(0, "[hidden row] ");
        }
        let mut line = table_row(&cells);
        // The indent shows which rows are parts of the one above them.
        if let Some((label, indent @ 1..)) = first_label(entries) {
            let start = table_row(&cells[..label.column as usize]).len();
            line.insert_str(start, &" ".repeat(indent.min(MAX_INDENT)));
        }
        line
    }

    fn shown(&mut self, place: Place, Entry { content, style, .. }: &Entry) -> String {
        let text = match content {
            Content::Empty => return String::new(),
            Content::Covered { .. } => return MERGED_ABOVE.into(),
            Content::Number(number) => {
                let shown = style.look.code.show(*number);
                let stored = Cell::Number(*number, "".into());
                self.is_rounded |= shown.is_rounded;
                for remark in &style.look.meaning(*number).remarks {
                    match remark {
                        Remark::Hidden if *number != 0.0 => return format!("[hidden by its format: {stored}]"),
                        Remark::Scaled(power)
                            if *number != 0.0 && self.scales.len() < MAX_SCALES && self.scales.insert(*power) =>
                        {
                            let example = format!("{} holds {stored} and shows {}", address(place), shown.text);
                            self.scale_notes
                                .push(format!("A number format shows values {}: {example}.", scale_name(*power)));
                        }
                        _ => {}
                    }
                }
                let text = Cell::tidy(&shown.text).to_string();
                return if style.font.is_marked() { Rich::whole(text, style.font).marked() } else { text };
            }
            Content::Text(text) if style.font.is_marked() => &Rich::whole(text.clone(), style.font).marked(),
            Content::Text(text) => text,
            Content::Runs(runs) => &Rich::new(runs, style.font).marked(),
        };
        match style.look.code.around_text() {
            Some((before, after)) => format!("{before}{}{after}", with_breaks(&Cell::tidy(text).to_string())),
            None => format!("[hidden by its format: {}]", Cell::tidy(text)),
        }
    }

    fn notes_above(self) -> Vec<String> {
        let mut notes = self.details.printed.clone();
        notes.extend(self.scale_notes);
        if self.is_rounded || !self.scales.is_empty() {
            let how = if self.is_rounded { "rounded" } else { "scaled" };
            notes.push(format!("Numbers are {how} as the sheet shows them. sql_query has their full values."));
        }
        let repeated = self.repeated.iter().zip(1..);
        notes.extend(
            repeated.map(|((comment, cells), number)| format!("Comment {number}, on {cells} cells: {comment}")),
        );
        notes
    }
}

/// A line break between two figures is kept, since with a space they would read as one.
fn with_breaks(text: &str) -> String {
    let mut joined = String::new();
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if !joined.is_empty() {
            joined +=
                if joined.ends_with(char::is_numeric) && line.starts_with(char::is_numeric) { "<br>" } else { " " };
        }
        joined += line;
    }
    joined
}

fn notes_below(details: &Details) -> Vec<String> {
    let mut notes = details.notes();
    notes.extend(details.text_boxes.iter().map(|(place, text)| text_box(*place, text)));
    let unread = details.unread.iter().map(|(object, count)| {
        let name = match object {
            Object::Chart => "chart",
            Object::Picture => "picture",
            Object::Control => "form control",
            Object::Other => "embedded object",
        };
        format!("{count} {name}{}", if *count > 1 { "s" } else { "" })
    });
    if !details.unread.is_empty() {
        notes.push(format!("Not read: {}.", unread.collect::<Vec<_>>().join(", ")));
    }
    notes
}

fn bracketed(notes: Vec<String>) -> String {
    notes.iter().map(|note| format!("[{note}]\n")).collect()
}
