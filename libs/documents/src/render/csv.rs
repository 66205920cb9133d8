//! A report's only table, or plain rows, as CSV.

use std::borrow::Cow;

use super::tables::{Cell, Table, Value};
use crate::{Error, Report};

/// Without it, Excel reads the file in the system's old code page, which garbles Chinese.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

impl Report {
    /// Its only table, or with no table the data of its only chart. Numbers are exact, and have no format.
    /// The error reads on from "cannot make the CSV file: ".
    pub fn csv(&self) -> Result<Vec<u8>, Error> {
        let mut tables = self.text_tables(self.language());
        tables.extend(self.data.iter().map(Table::of_data));
        let what = if tables.is_empty() { "charts" } else { "tables" };
        if tables.is_empty() {
            tables.extend(self.charts.iter().map(|named| Table::of_chart(&named.chart)));
        }
        match &tables[..] {
            [table] => write(table).map_err(|error| Error::new(error.to_string())),
            [] => Err(Error::new("the report has no table; save it as XLSX, which also holds its text")),
            several => Err(Error::new(format!(
                "the report has {} {what}, and CSV holds only one; save it as XLSX, which has a sheet for each",
                several.len()
            ))),
        }
    }
}

/// Rows of texts, all of one length, as a CSV file that is safe to open in a spreadsheet program.
pub fn csv_of_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Vec<u8>, Error> {
    // Every text is quoted, so that a `;` or a tab in it starts no cell under another separator.
    let mut writer = new_writer(csv::QuoteStyle::NonNumeric);
    for row in rows {
        let fields = row.iter().map(|text| neutralised(text).into_owned());
        writer.write_record(fields).map_err(|error| Error::new(error.to_string()))?;
    }
    Ok(writer.into_inner().map_err(|error| error.into_error())?)
}

fn new_writer(quoting: csv::QuoteStyle) -> csv::Writer<Vec<u8>> {
    csv::WriterBuilder::new().quote_style(quoting).terminator(csv::Terminator::CRLF).from_writer(BYTE_ORDER_MARK.into())
}

fn write(table: &Table) -> csv::Result<Vec<u8>> {
    let mut writer = new_writer(csv::QuoteStyle::Necessary);
    let units = shared_units(table);
    let headings = table.headings.iter().zip(&units).map(|(heading, unit)| match unit {
        Some(unit) if !heading.text.contains(&**unit) => format!("{} ({unit})", heading.text),
        _ => heading.text.to_string(),
    });
    writer.write_record(headings.map(|heading| neutralised(heading.trim_start()).into_owned()))?;
    for row in table.rows() {
        for (cell, unit) in row.iter().zip(&units) {
            writer.write_field(field(cell, unit).as_bytes())?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    let bytes: Vec<u8> = writer.into_inner().map_err(|error| error.into_error())?;
    Ok(bytes)
}

/// For each column, the unit that all of its numbers were typed with. It moves to the heading.
fn shared_units(table: &Table) -> Vec<Option<Box<str>>> {
    let mut first_units = vec![None; table.headings.len()];
    for row in table.rows() {
        for (cell, first) in row.iter().zip(&mut first_units) {
            if matches!(cell.value, Value::Number(_)) && *first.get_or_insert_with(|| cell.unit.clone()) != cell.unit {
                *first = Some(None);
            }
        }
    }
    first_units.into_iter().map(Option::flatten).collect()
}

fn field<'a>(cell: &'a Cell, column_unit: &Option<Box<str>>) -> Cow<'a, str> {
    match cell.value {
        // As it is written, 1.10 keeps its zero.
        Value::Number(number) if !cell.text.starts_with('+') && cell.text.parse() == Ok(number) => {
            Cow::Borrowed(&cell.text)
        }
        Value::Number(number) if cell.unit == *column_unit => number.to_string().into(),
        _ => neutralised(&cell.text),
    }
}

/// A spreadsheet program runs a field that begins with one of these signs, unless an apostrophe comes first.
fn neutralised(text: &str) -> Cow<'_, str> {
    const STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_amount = |rest: &str| rest.chars().all(|sign| sign.is_ascii_digit() || ".,%$€£¥".contains(sign));
    let could_run = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(STARTS);
    if could_run && !text.strip_prefix('-').is_some_and(is_amount) { format!("'{text}").into() } else { text.into() }
}

#[cfg(test)]
mod tests {
    use crate::{Chart, DataColumn, DataTable, NamedChart, Report, Series, ValueKind};

    fn csv(report: &Report) -> String {
        let text = String::from_utf8(report.csv().unwrap()).unwrap();
        text.strip_prefix('\u{FEFF}').expect("a byte order mark").replace("\r\n", "\n")
    }

    #[test]
    fn typed_numbers_lose_their_format_and_keep_their_unit() {
        let text = "|店|Net|Change|Mixed|\n|-|-|-|-|\n|北京, 西|$1,200.50|−3.2%|$5|\n|Mill|($7)|+4.0%|12|";
        assert_eq!(
            csv(&Report::new(text)),
            "店,Net ($),Change,Mixed\n\"北京, 西\",1200.5,-0.032,$5\nMill,-7,0.04,12\n"
        );
    }

    #[test]
    fn a_text_cannot_run_and_a_number_is_exact() {
        let column = |heading: &str, kind| DataColumn { heading: heading.into(), kind, format: Some("0".into()) };
        let rows = [("=1+1", "-0.125"), (" @SUM(A1)", "-12345678901234567890"), ("-2+3", "=1"), ("-", "1e-7")];
        let data = DataTable {
            columns: vec![column("+name", ValueKind::Text), column("n", ValueKind::Number)],
            rows: rows.map(|(name, number)| vec![Some(name.into()), Some(number.into())]).into(),
            ..DataTable::default()
        };
        assert_eq!(
            csv(&Report { data: vec![data], ..Report::default() }),
            "'+name,n\n'=1+1,-0.125\n' @SUM(A1),-12345678901234567890\n'-2+3,'=1\n-,1e-7\n"
        );
    }

    #[test]
    fn a_chart_stands_in_for_a_table() {
        let series = vec![Series { name: "net".into(), values: vec![Some(-1.5), None] }];
        let chart = Chart { x_heading: "shop".into(), x: vec!["A".into(), "B".into()], series, ..Chart::default() };
        let charts = vec![NamedChart { path: "c.svg".into(), chart, source: None }];
        let report = Report { charts, ..Report::new("![Net](c.svg)") };
        assert_eq!(csv(&report), "shop,net\nA,-1.5\nB,\n");
        assert_eq!(csv(&Report { text: "|a|\n|-|\n|1|".into(), ..report }), "a\n1\n");
    }

    #[test]
    fn no_table_or_several_point_to_a_workbook() {
        for (text, cause) in [("Only words.", "no table"), ("|a|\n|-|\n\n|b|\n|-|", "2 tables")] {
            let error = Report::new(text).csv().unwrap_err().to_string();
            assert!(error.contains(cause) && error.contains("save it as XLSX"), "{error}");
        }
    }
}
