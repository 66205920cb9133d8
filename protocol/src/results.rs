//! Results: the typed tables that queries and tools return, which their task keeps under a name.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::text::excerpt;
use crate::{Answers, Blob, Step};

/// A longer or larger result is not kept, since a sum over a part of it would be wrong without a word.
pub const MAX_RESULT_ROWS: usize = 200_000;
pub const MAX_RESULT_BYTES: usize = 64 << 20;
const MAX_NAME_CHARS: usize = 64;

/// A result as its record names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ResultTable {
    pub name: String,
    pub columns: Vec<Column>,
    pub rows: usize,
    /// Its [`Row`]s, as JSON.
    pub blob: Blob,
    /// The files and databases that its query has read, also through earlier results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read_from: Vec<String>,
    /// Set if its rows are a step's items with their answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<Box<Answers>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    /// No other column of its table has it, in any letter case.
    pub name: String,
    pub kind: ColumnKind,
}

/// A column has the last of these kinds that any of its values has, unless one is a text that looks like a number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnKind {
    #[default]
    Text,
    Boolean,
    Integer,
    Real,
}

/// Each value as its source writes it, so that no digit of a decimal is lost. `None` is NULL.
pub type Row = Vec<Option<String>>;

/// A row as a JSON object. A number with more digits than JSON keeps stays text.
pub fn record_of(columns: &[Column], row: &[Option<impl Deref<Target = str>>]) -> Map<String, Value> {
    let typed = |kind: ColumnKind, cell: &str| {
        let is_exact = |value: &Value| match value {
            Value::Number(number) => !number.is_f64() || cell.len() < 16 || number.to_string() == cell,
            other => other.is_boolean(),
        };
        cell.parse().ok().filter(|value| kind != ColumnKind::Text && is_exact(value)).unwrap_or_else(|| cell.into())
    };
    let field = |(column, cell): (&Column, Option<&str>)| {
        (column.name.clone(), cell.map_or(Value::Null, |cell| typed(column.kind, cell)))
    };
    columns.iter().zip(row.iter().map(Option::as_deref)).map(field).collect()
}

impl ResultTable {
    /// Its key on the blackboard, which is also its name in SQL.
    pub fn key(&self) -> String {
        format!("results.{}", self.name)
    }

    /// Whether a model that writes `name` means this result.
    pub fn is_called(&self, name: &str) -> bool {
        result_name(name).as_ref() == Some(&self.name)
    }

    pub fn without_content(&self) -> Self {
        Self { blob: self.blob.without_content(), ..self.clone() }
    }
}

/// The name that SQL takes without quotes: `Net Sales` and `results.net-sales` are `net_sales`.
pub fn result_name(written: &str) -> Option<String> {
    let lower = written.trim().to_lowercase();
    let bare = lower.strip_prefix("results.").unwrap_or(&lower);
    let words: Vec<&str> = bare.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("_").chars().take(MAX_NAME_CHARS).collect();
    let first = name.chars().next()?;
    Some(if first.is_ascii_digit() { format!("_{name}") } else { name })
}

impl Step {
    /// The name of a result that its call did not name. A step with just one result gives it its own id.
    pub fn name_for_result(&self, call: u32) -> String {
        let has_one = self.tool.is_some() || self.for_each.is_some();
        let name = if has_one { self.id.clone() } else { format!("{}_{call}", self.id) };
        result_name(&name).unwrap_or_else(|| "result".into())
    }
}

/// One table in the text of [`FIRST_ROWS`](crate::FIRST_ROWS), where an empty line parts it from the next.
pub struct ShownRows<'a> {
    pub tool: &'a str,
    /// Those of the query that gives the table, in JSON.
    pub arguments: &'a str,
    /// Its file or database.
    pub read_from: &'a str,
    pub rows: &'a str,
}

impl<'a> ShownRows<'a> {
    pub fn all_in(text: &'a str) -> impl Iterator<Item = Self> {
        // No line of a query's answer begins as a heading does.
        text.strip_prefix("### ").unwrap_or_default().split("\n\n### ").filter_map(|part| {
            let (call, rows) = part.split_once('\n')?;
            let (tool, rest) = call.split_once(' ')?;
            let (arguments, reads) = rest.split_at(rest.find("\"} reads ")? + 2);
            Some(Self { tool, arguments, read_from: reads.strip_prefix(" reads ")?, rows })
        })
    }
}

impl fmt::Display for ShownRows<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "### {} {} reads {}\n{}", self.tool, self.arguments, excerpt(self.read_from, 200), self.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_levelled_so_that_sql_needs_no_quotes() {
        let names = ["Net Sales", "results.net-sales", "门店 销售", "2026 plan", "_2026_plan", " - "].map(result_name);

        let expected =
            [Some("net_sales"), Some("net_sales"), Some("门店_销售"), Some("_2026_plan"), Some("_2026_plan"), None];
        assert_eq!(names.each_ref().map(Option::as_deref), expected);
    }
}
