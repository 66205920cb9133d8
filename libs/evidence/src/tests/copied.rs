//! Cells that code copies from a result into a draft.

use crate::{Cell, CopiedCell, How, Report, Source, check_with};

const QUERY: &str = r#"{"sql": "SELECT x, x * 1.37 AS goal, 'about 640' AS note FROM sales"}"#;
const RESULT: &str = "| x | goal | note |\n| --- | --- | --- |\n| 500 | 685 | about 640 |\n\n[Cut after 1 rows.]";

/// Checks a table with a row for each value and its formatted text, all from one column, and `after` below it.
fn check_column(column: usize, rows: &[(&str, &str)], after: &str) -> Report {
    let mut draft = "**Sales** by shop\n\n| Shop | Net |\n| --- | --- |\n".to_owned();
    let mut copied = Vec::new();
    for (value, shown) in rows {
        draft += "| North | ";
        let range = draft.len()..draft.len() + shown.len();
        let cell = Cell { row: "North".into(), column: "x".into() };
        copied.push(CopiedCell { range, source: 1, column, cell, value: (*value).into(), excerpt: "North".into() });
        draft += &format!("{shown} |\n");
    }
    let sources = [Source::text("The rent is 685."), Source::tool("sql_query", QUERY, RESULT)];
    check_with(&(draft + after), &sources, &copied)
}

#[test]
fn a_copied_cell_is_traced_however_it_is_formatted() {
    for (value, shown, how) in [
        ("1234.5", "1,234.50", How::Exact),
        ("-1234.567", "($1,234.57)", How::Rounded),
        ("0.125", "12.5%", How::Exact),
        ("0.12345", "12.3%", How::Rounded),
        ("1234567", "1.2M", How::Rounded),
        ("1234000", "1,234", How::Exact),
        ("35000", "3.5万", How::Exact),
        ("2031-03-04", "4 Mar 2031", How::Exact),
        ("https://example.com/a", "https://example.com/a", How::Exact),
        ("“we will never raise our prices”", "“we will never raise our prices”", How::Exact),
    ] {
        let report = check_column(0, &[(value, shown)], "");
        let [figure] = &report.figures[..] else { panic!("{shown}: {report:?}") };
        let trace = figure.trace.as_ref().expect(shown);
        assert_eq!((trace.source, &trace.how), (1, &how), "{shown}");
        assert_eq!(trace.cell.as_ref().map(|cell| cell.row.as_str()), Some("North"));
    }
}

#[test]
fn a_void_column_or_an_echo_stays_untraced() {
    assert_eq!(check_column(1, &[("685", "685"), ("9411.2", "9,411")], "").unverified(), ["685", "9,411"]);
    assert_eq!(check_column(2, &[("about 640", "about 640")], "").unverified(), ["640"]);
    assert!(check_column(0, &[("640", "640")], "").unverified().is_empty());
}

#[test]
fn a_total_follows_from_the_values_before_they_were_rounded() {
    let rows = [("1200.4", "1,200"), ("3400.4", "3,400"), ("5100.4", "5,100")];
    assert!(check_column(0, &rows, "| Total | 9,701 |").unverified().is_empty());
    assert_eq!(check_column(0, &rows, "| Total | 9,751 |").unverified(), ["9,751"]);
    assert_eq!(check_column(1, &rows, "| Total | 9,701 |").unverified().len(), 4);
}

#[test]
fn each_cell_of_a_long_table_is_traced() {
    let values: Vec<_> = (0..20_000).map(|row| (10_000 + 7 * row).to_string()).collect();
    let rows: Vec<_> = values.iter().map(|value| (value.as_str(), value.as_str())).collect();
    let report = check_column(0, &rows, "\nWe have 977 shops.");
    assert_eq!((report.figures.len(), report.unverified()), (20_001, vec!["977"]));
    assert_eq!(check_column(1, &rows, "").unverified().len(), 20_000);
}

#[test]
fn a_cell_with_a_faulty_source_or_range_is_passed_over() {
    let cell = Cell { row: String::new(), column: String::new() };
    let copied = |range, source| CopiedCell {
        range,
        source,
        column: 9,
        cell: cell.clone(),
        value: "NaN".into(),
        excerpt: String::new(),
    };
    let report = check_with("é 4217", &[Source::text("")], &[copied(0..7, 5), copied(1..4, 0), copied(50..90, 0)]);
    assert_eq!(report.unverified(), ["4217"]);
}
