use serde_json::{Map, Value};

use super::statement::Statement;
use crate::ToolError;

const MAX_SQL_BYTES: usize = 100_000;
const SAMPLE_ROWS: usize = 3;

/// Models ask for the schema in the words of whichever database they know best.
pub enum Request {
    Schema,
    Select(Statement),
}

impl Request {
    pub fn parse(sql: &str, arguments: Option<Map<String, Value>>) -> Result<Self, ToolError> {
        if sql.len() > MAX_SQL_BYTES {
            return Err(ToolError::failed(format!("the query is longer than {} KB", MAX_SQL_BYTES / 1000)));
        }
        let sql = sql.trim();
        let fenced = sql.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
        let sql = fenced.map_or(sql, |inner| inner.trim_start_matches("sql")).trim().trim_end_matches([';', ' ', '\n']);
        let after =
            |start: &str| Some(sql.get(start.len()..)?).filter(|_| sql[..start.len()].eq_ignore_ascii_case(start));
        let described = ["describe table ", "describe ", "desc ", "show columns from ", ".schema ", "\\d "];
        if let Some(table) = described.into_iter().find_map(after) {
            return Ok(Self::sample(table));
        }
        if sql.is_empty() || ["show ", ".tables", ".schema", "\\d"].into_iter().any(|start| after(start).is_some()) {
            return Ok(Self::Schema);
        }
        Ok(Self::Select(Statement { sql: sql.into(), arguments, sample_rows: None }))
    }

    /// A few rows show the columns, and how their values are written.
    pub fn sample(table: &str) -> Self {
        Self::first_rows(&format!("SELECT * FROM {} LIMIT {SAMPLE_ROWS}", table.trim()), SAMPLE_ROWS)
    }

    pub fn first_rows(sql: &str, rows: usize) -> Self {
        Self::Select(Statement { sql: sql.into(), arguments: None, sample_rows: Some(rows) })
    }
}
