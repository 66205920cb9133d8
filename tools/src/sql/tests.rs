//! Arithmetic in SQLite, as a model's query meets it.

use guildhall_protocol::TaskId;
use rusqlite::Connection;

use super::Stop;
use super::request::Request;
use super::sqlite::Sqlite;
use crate::{Secrets, ToolContext, ToolError};

const PAGE_BYTES: usize = 10_000;

fn query(sql: &str) -> Result<String, ToolError> {
    let connection = Connection::open_in_memory()?;
    connection.execute_batch(r#"CREATE TABLE t (a, b, "a/b"); INSERT INTO t VALUES (1, 2, 7)"#)?;
    let context =
        ToolContext::new(TaskId::default(), Default::default(), Default::default(), Secrets::default(), PAGE_BYTES);
    Sqlite::new(connection, Stop::default())?.run(&Request::parse(sql, None)?, &context)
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
