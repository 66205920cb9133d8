//! Finding the header among titles, notes, group names and units.

mod names;

use super::row::{Row, Shape};
use super::tally::{joined, short};
use crate::cell::Cell;

pub const HEAD_ROWS: usize = 100;
/// The most rows above a header that are as wide as the table and still only a preamble.
pub const PREAMBLE_ROWS: usize = 10;
const MAX_HEADER_ROWS: usize = 6;

#[derive(Default)]
pub struct Header {
    /// The header's last line, or the line before the data if there is no header.
    pub line: u64,
    /// By position; `None` where the header is empty.
    pub names: Vec<Option<String>>,
    /// As written, to know them again where an export repeats them on each page.
    pub rows: Vec<Vec<Cell<'static>>>,
    /// The columns that begin with numbers or dates.
    pub value_columns: Vec<usize>,
    /// The fields in a row, empty ones included.
    pub width: usize,
    /// By position, from a row of units below the names.
    pub units: Vec<(usize, String)>,
    pub notes: Vec<String>,
}

impl Header {
    /// A program's names for its fields, whatever they look like.
    pub fn of_records(row: &Row) -> Self {
        let width = row.cells.len();
        let name = |column| Some(row.text(column)).filter(|name| !name.is_empty()).or_else(|| Some(unnamed(column)));
        Self { line: row.line, names: (0..width).map(name).collect(), width, ..Self::default() }
    }

    pub fn find(head: &[Row]) -> Option<Self> {
        let at = position(head)?;
        let row = &head[at];
        let below = &head[at + 1..];
        let width = row.cells.len();
        let all_columns = 0..head.iter().map(|row| row.cells.len()).max()?;
        let data = &below[below.iter().take(MAX_HEADER_ROWS).position(Row::has_values).unwrap_or(0)..];
        let value_columns = all_columns.filter(|column| holds_values(data, *column)).collect();
        let mut header = Self { value_columns, width, ..Self::default() };
        let mut first = at;
        if header.is_data(row, below) {
            header.notes.push(format!("Line {} looks like data, so the table is taken to have no header.", row.line));
            header.names =
                (0..width).map(|column| (row.shape(column) != Shape::Empty).then(|| unnamed(column))).collect();
            header.line = row.line - 1;
        } else {
            let mut last = at;
            while last - first + 1 < MAX_HEADER_ROWS && header.goes_on(&head[last], &head[last + 1..]) {
                last += 1;
            }
            while last - first + 1 < MAX_HEADER_ROWS && first > 0 && header.has_groups(&head[first - 1..=last]) {
                first -= 1;
            }
            header.take_names(&head[first..=last]);
        }
        let above = &head[..first];
        if !above.is_empty() {
            let texts: Vec<String> = above.iter().take(3).map(|row| short(&joined(&row.cells))).collect();
            let more = if above.len() > 3 { format!(" and {} more lines", above.len() - 3) } else { String::new() };
            header.notes.push(format!("Left out above the header: \"{}\"{more}.", texts.join("\", \"")));
        }
        Some(header)
    }

    /// Whether a column with no name parts those that have one, as between tables that stand side by side.
    pub fn has_gap(&self) -> bool {
        self.names.iter().skip_while(|name| name.is_none()).skip_while(|name| name.is_some()).any(Option::is_some)
    }

    /// Whether the row that stands where a header should looks just like those below it.
    fn is_data(&self, row: &Row, below: &[Row]) -> bool {
        let fits = |column: &usize| match row.shape(*column) {
            Shape::Empty | Shape::Missing => true,
            shape => shape.is_value() && below.iter().any(|row| row.shape(*column) == shape),
        };
        let has_dates = row.shapes.contains(&Shape::Date);
        row.has_values() && !self.value_columns.is_empty() && self.value_columns.iter().all(fits) && {
            has_dates || !row.could_be_header() || below.iter().all(Row::could_be_header)
        }
    }

    /// Whether the row after `row` has names or units above the numbers, and is not a first record with gaps.
    fn goes_on(&self, row: &Row, below: &[Row]) -> bool {
        let Some(next) = below.first() else { return false };
        let is_label = |column: &&usize| next.shape(**column) == Shape::Label;
        let labels: Vec<String> = self.value_columns.iter().filter(is_label).map(|column| next.text(*column)).collect();
        let are_units = labels.iter().any(|label| label.starts_with(['(', '[']));
        let are_names = labels.len() > 1 && (row.has_repeats() || row.filled < next.filled);
        // A name that is merged over several rows stands in each.
        let start = below.iter().filter(|row| row.filled > 1).fold(row.start(), |start, row| start.min(row.start()));
        let has_no_label = next.shape(start) == Shape::Empty || next.text(start) == row.text(start);
        // Among names, "1 unit" and "5 years" are names too.
        let values = next.shapes.iter().filter(|shape| shape.is_value()).count();
        let has_names = !next.has_bare_values()
            && values <= labels.len()
            && !labels.is_empty()
            && !labels.iter().any(|label| label.starts_with(['=', '#']))
            && (are_units || are_names || has_no_label);
        (has_names && next.cells != row.cells) || has_periods_below_groups(row, below)
    }

    /// Whether the first of these rows names groups of the columns that the others name.
    fn has_groups(&self, rows: &[Row]) -> bool {
        let [groups, lower @ ..] = rows else { return false };
        let names = names::join(lower).names;
        let has_repeats = names.iter().enumerate().any(|(at, name)| name.is_some() && names[..at].contains(name));
        let is_beside_labels = groups.start() > 0;
        let is_needed = match lower {
            [_] => has_repeats || names.contains(&None),
            // One name that stands elsewhere is a centred title.
            _ if groups.filled == 1 => has_repeats || self.value_columns.contains(&groups.start()),
            _ => has_repeats || is_beside_labels || groups.text(0) == lower[0].text(0) || names.contains(&None),
        };
        groups.line + 1 == lower[0].line
            && (groups.filled > 1 || is_beside_labels)
            && !groups.text(groups.start()).ends_with(':')
            && is_needed
    }

    fn take_names(&mut self, rows: &[Row]) {
        let [.., last] = rows else { return };
        self.line = last.line;
        self.rows = rows.iter().map(|row| row.cells.clone()).collect();
        let is_odd = |row: &&Row| !row.could_be_header() && (rows.len() == 1 || row.has_bare_values());
        if let Some(row) = rows.iter().find(is_odd) {
            self.notes.push(format!("Line {} is taken as the header, though it holds numbers or dates.", row.line));
        }
        let mut named = rows;
        if let [row, units] = rows
            && are_units(row, units)
        {
            let given = (0..units.cells.len()).map(|column| (column, units.text(column)));
            self.units = given.filter(|(at, unit)| !unit.is_empty() && *unit != row.text(*at)).collect();
            let said: Vec<String> = self.units.iter().map(|(at, unit)| format!("{}: {unit}", row.text(*at))).collect();
            self.notes.push(format!(
                "Line {} is taken as units and left out: {}.",
                units.line,
                short(&said.join(", "))
            ));
            named = &rows[..1];
        }
        let joined = names::join(named);
        self.names = joined.names;
        self.notes.extend(joined.note);
    }
}

/// Whether each column has a name of its own in `row`, so that the row below adds none.
fn are_units(row: &Row, below: &Row) -> bool {
    !row.has_repeats() && (0..below.cells.len()).all(|at| !row.text(at).is_empty() || below.text(at).is_empty())
}

/// Whether names such as Actual and Budget each span several of the years or dates in the next row.
fn has_periods_below_groups(groups: &Row, below: &[Row]) -> bool {
    let [periods, data @ ..] = below else { return false };
    let is_spanned = |column: usize| {
        let name = groups.text(column);
        let before = groups.text(column - 1);
        periods.shape(column).is_value() && periods.shape(column - 1).is_value() && (name.is_empty() || name == before)
    };
    periods.could_be_header() && (1..periods.cells.len()).any(is_spanned) && !data.iter().all(Row::could_be_header)
}

pub fn unnamed(column: usize) -> String {
    format!("column_{}", column + 1)
}

/// The header is the first row that is about as full as the table, unless a fuller row of labels follows.
fn position(head: &[Row]) -> Option<usize> {
    let mut counts: Vec<usize> = head.iter().map(|row| row.filled).collect();
    counts.sort_unstable();
    let usual = *counts.get(counts.len() * 3 / 4)?;
    let first = head.iter().position(|row| row.filled * 2 > usual)?;
    let is_better = |at: &usize| {
        let row = &head[*at];
        let above = &head[first..*at];
        let below = &head[*at + 1..];
        let widest_above = above.iter().map(|row| row.filled).max().unwrap_or(0);
        let is_set_apart = row.line > head[*at - 1].line + 1;
        let are_details = above.iter().all(|row| row.text(0).starts_with('#') || row.text(0).ends_with(':'));
        let stands_out = below.first().is_some_and(Row::has_values) && !row.has_values();
        let is_preamble = above.len() <= PREAMBLE_ROWS && above.len() <= below.len() && stands_out;
        // With a header of its own, what is above is a table.
        let is_table = above.len() > 1 && !above[0].has_values() && above[1..].iter().all(Row::has_values);
        row.could_be_header()
            && row.shapes.iter().all(|shape| *shape != Shape::Missing)
            && match row.filled.cmp(&widest_above) {
                std::cmp::Ordering::Greater => stands_out || is_set_apart || are_details,
                std::cmp::Ordering::Equal => is_preamble && (are_details || (is_set_apart && !is_table)),
                std::cmp::Ordering::Less => false,
            }
    };
    let at = (first + 1..head.len().min(first + 3 * PREAMBLE_ROWS)).find(is_better).unwrap_or(first);
    // A header with many empty cells is still the header of the data right below it.
    let has_thin_header = at > 0 && !head[at].could_be_header() && {
        let above = &head[at - 1];
        above.filled > 1 && !above.has_values() && above.line + 1 == head[at].line
    };
    Some(at - usize::from(has_thin_header))
}

fn holds_values(rows: &[Row], column: usize) -> bool {
    let count = |is_it: fn(Shape) -> bool| rows.iter().filter(|row| is_it(row.shape(column))).count();
    count(Shape::is_value) >= count(|shape| shape == Shape::Label).max(1)
}
