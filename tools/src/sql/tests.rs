//! Arithmetic in SQLite, as a model's query meets it.

use guildhall_protocol::TaskId;
use rusqlite::Connection;

use super::Stop;
use super::request::Request;
use super::sqlite::{Fault, Sqlite};
use crate::{Secrets, ToolContext, ToolError};

const PAGE_BYTES: usize = 10_000;

fn query(sql: &str) -> Result<String, ToolError> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(r#"CREATE TABLE t (a, b, "a/b"); INSERT INTO t VALUES (1, 2, 7)"#)?;
    let context =
        ToolContext::new(TaskId::default(), Default::default(), Default::default(), Secrets::default(), PAGE_BYTES);
    let Request::Select(query) = Request::parse(sql, None)? else { panic!("{sql} is no query") };
    match Sqlite::new(connection, Stop::default())?.select(&query, &context) {
        Ok(selection) => Ok(selection.answer.finish(&context)),
        Err(Fault::Query(fault)) => Err(ToolError::failed(fault)),
        Err(Fault::Other(error)) => Err(error),
    }
}

#[track_caller]
fn assert_says(sql: &str, part: &str) {
    let answer = query(sql).unwrap();
    assert!(answer.contains(part), "{part:?} is not in:\n{answer}");
}

#[test]
fn division_keeps_its_fraction_wherever_it_stands() {
    let sql =
        "SELECT sum(a)/sum(b), \"a/b\", [a/b] /* it's / */, 'x/''/y' s -- it's\n, 3*a/b/b r FROM t WHERE a/b > 0.25";
    let answer =
        "| sum(a)/sum(b) | a/b | a/b | s | r |\n| --- | --- | --- | --- | --- |\n| 0.5 | 7 | 7 | x/'/y | 0.75 |";
    assert_eq!(query(sql).unwrap(), answer);
    for part in ["| 2024 | 2020 |", "floor(a / b)"] {
        assert_says("SELECT 2024 / 10 * 10, floor(2024 / 10) * 10", part);
    }
    let error = query("SELECT a FROM t LIMIT 1 OFFSET (SELECT count(*) / 2 FROM t)").unwrap_err().to_string();
    assert!(error.contains("floor(a / b)"), "{error}");
}

#[test]
fn numbers_are_rounded_as_in_a_spreadsheet_and_keep_their_digits() {
    let sql = "SELECT round(2.675, 2), round(-1.005, 2), round(0.285 * 100), round(1250, -2), round(NULL, 1), \
               sqrt(2.25), sqrt(-1), power(2, 10), floor(-1.5)";
    assert_says(sql, "| 2.68 | -1.01 | 29 | 1300 | NULL | 1.5 | NULL | 1024 | -2 |");
    assert_says("SELECT 1000000.10 - 1000000, 1.0 / 3, 2.5e-8", "| 0.1 | 0.333333333333333 | 0.000000025 |");
}

#[test]
fn the_median_and_the_deviation_are_those_of_a_spreadsheet() {
    let numbers = "WITH n(x) AS (VALUES (9), (2), (4), (NULL), (4), (4), (5), (5), ('7'))";
    assert_says(
        &format!("{numbers} SELECT median(x), stddev_pop(x), round(stddev(x), 4) FROM n"),
        "| 4.5 | 2 | 2.1381 |",
    );
    assert_says("SELECT median(a), stddev(a), median(NULL) FROM t", "| 1 | NULL | NULL |");
    assert_says("SELECT median(column1) FROM (VALUES (1), ('n/a'), (3))", "such as \"n/a\"");
    let moving = "SELECT median(column1) OVER (ROWS 2 PRECEDING) m FROM (VALUES (1), (9), (NULL), (2), (4))";
    assert_says(moving, "| 1 |\n| 5 |\n| 5 |\n| 5.5 |\n| 3 |");
}
