//! Workbooks as text and as rows for SQL. Each test writes its own file.

mod bad_input;
mod formats;
mod ods;
mod xls;
mod xlsb;
mod xlsx;

use std::io::Cursor;
use std::ops::ControlFlow;

use crate::cell::Cell;
use crate::tests::assert_has;

/// What the sample of each format shows.
const SAMPLE: &str = "## Sheet: Farms

[A number format shows values in thousands: B2 holds 48200 and shows 48.]
[Numbers are rounded as the sheet shows them. sql_query has their full values.]
| farm | hens | share | staff [hidden column] |
| North | 48 [Comment on B2: Disputed] | 7.5% | 420^1 |
| North | 7 | ~~12~~ | 2024-01-31 |
| [hidden row] Old | 1 |
|       Barn |
[Text box at F2: Draft]
[Not read: 1 picture.]";

fn text(file: &[u8]) -> String {
    crate::text("a.xls", file).unwrap()
}

/// The first sheet as the table code gets it. Text is in quotes, a unit in angle brackets, and an indent is dots.
fn rows_and_notes(file: &[u8]) -> (String, String) {
    let mut sheets = super::open(Cursor::new(file)).unwrap();
    let name = sheets.names().remove(0);
    let notes = sheets.survey(&name).unwrap();
    let shown = |cell: &Cell| match cell {
        Cell::Text(text) => format!("'{text}'"),
        Cell::Number(number, unit) if unit.is_empty() => number.to_string(),
        Cell::Number(number, unit) => format!("{number}<{unit}>"),
    };
    let mut rows = Vec::new();
    let read = sheets.rows(&name, &mut |line| {
        rows.push(".".repeat(line.indent) + &line.cells.iter().map(shown).collect::<Vec<_>>().join("|"));
        Ok(ControlFlow::Continue(()))
    });
    read.unwrap();
    let of_columns = notes.of_columns.iter().map(|(position, note)| format!("{position}: {note}"));
    (rows.join("\n"), notes.of_sheet.into_iter().chain(of_columns).collect::<Vec<_>>().join("\n"))
}

fn samples() -> [(&'static str, Vec<u8>); 4] {
    [("XLSX", xlsx::sample()), ("XLSB", xlsb::sample()), ("XLS", xls::sample()), ("ODS", ods::sample())]
}

#[test]
fn each_format_reads_as_its_sheet_shows() {
    for (format, file) in samples() {
        assert_eq!(text(&file), SAMPLE, "{format}");
    }
}

#[test]
fn each_format_gives_sql_the_full_values_and_says_what_the_sheet_shows() {
    let expected = "'farm'|'hens'|'share'|'staff'\n'North'|48200|0.075<%>|'420'\n'North'|7100|'~~12~~'|'2024-01-31'\n\
                    'Old'|1000\n......'Barn'";
    for (format, file) in samples() {
        let (rows, notes) = rows_and_notes(&file);
        assert_eq!(rows, expected, "{format}");
        assert_has(&notes, "Hidden or filtered rows are kept: line 4 (\"Old\").\nText box at F2: Draft");
        assert_has(&notes, "1: SQL has the full values, but the sheet shows them in thousands (48200 as \"48\"): B2");
        assert_has(&notes, "1: has the comment \"Disputed\": B2 (\"North\").");
        assert_has(&notes, "3: is hidden in the sheet.\n3: the raised mark \"1\"");
    }
}
