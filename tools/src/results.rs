//! Makes a result's table, row by row, and reads its rows again.

use std::collections::HashSet;

use guildhall_protocol::json::as_text;
use guildhall_protocol::{Blob, Column, ColumnKind, MAX_RESULT_BYTES, MAX_RESULT_ROWS, ResultTable, Row};
use serde_json::{Map, Value};

use crate::{Blobs, NO_ROWS};

/// How the answer of a search of files begins if it has found nothing.
pub(crate) const NO_MATCH: &str = "No line matches.";
/// The same for a search of passages.
pub(crate) const NO_PASSAGE: &str = "No passage matches.";
/// The most columns that SQLite takes.
const MAX_COLUMNS: usize = 2_000;

/// A value as its source writes it, with its kind. `None` is NULL.
pub type TypedCell = Option<(ColumnKind, String)>;

pub struct TableBuilder {
    columns: Vec<Column>,
    /// The rows so far, as the start of a JSON array.
    json: Vec<u8>,
    rows: usize,
    is_too_large: bool,
    /// The columns with a text such as `007`, which must not become a number beside the numbers of their other rows.
    has_digits_as_text: Vec<bool>,
}

impl TableBuilder {
    /// A name that is empty or comes twice gets a number, so that a later query can tell the columns apart.
    pub fn new(names: &[impl AsRef<str>]) -> Self {
        let mut taken = HashSet::new();
        let mut columns = Vec::new();
        for name in names {
            let asked = Some(name.as_ref()).filter(|name| !name.is_empty()).unwrap_or("column");
            let mut name = asked.to_owned();
            let mut number = 1;
            while !taken.insert(name.to_lowercase()) {
                number += 1;
                name = format!("{asked}_{number}");
            }
            columns.push(Column { name, kind: ColumnKind::default() });
        }
        Self {
            has_digits_as_text: vec![false; columns.len()],
            columns,
            json: b"[".into(),
            rows: 0,
            is_too_large: false,
        }
    }

    /// Returns whether the table is still within the limits.
    pub fn add(&mut self, cells: &[TypedCell]) -> bool {
        for ((column, stays_text), cell) in self.columns.iter_mut().zip(&mut self.has_digits_as_text).zip(cells) {
            let Some((kind, text)) = cell else { continue };
            *stays_text |= *kind == ColumnKind::Text && text.trim().parse::<f64>().is_ok_and(f64::is_finite);
            column.kind = if *stays_text { ColumnKind::Text } else { column.kind.max(*kind) };
        }
        if self.rows > 0 {
            self.json.push(b',');
        }
        let texts: Vec<Option<&String>> = cells.iter().map(|cell| cell.as_ref().map(|(_, text)| text)).collect();
        let is_written = serde_json::to_writer(&mut self.json, &texts).is_ok();
        self.rows += 1;
        self.is_too_large |= !is_written || self.rows > MAX_RESULT_ROWS || self.json.len() > MAX_RESULT_BYTES;
        !self.is_too_large
    }

    /// The table, unless it is past the limits. Its name is empty, and is for the caller to give.
    pub fn finish(mut self) -> Option<ResultTable> {
        if self.is_too_large {
            return None;
        }
        self.json.push(b']');
        let blob = Blob::new(self.json.into());
        Some(ResultTable {
            name: String::new(),
            columns: self.columns,
            rows: self.rows,
            blob,
            read_from: Vec::new(),
            answers: None,
        })
    }
}

/// The rows in the content of a result's blob.
pub fn rows_in(content: &[u8]) -> Result<Vec<Row>, String> {
    serde_json::from_slice(content).map_err(|error| format!("the rows of a result cannot be read: {error}"))
}

/// A result's rows, read off the async threads.
pub async fn read_rows(result: &ResultTable, blobs: &Blobs) -> Result<Vec<Row>, String> {
    let content = blobs.read(&result.blob).await?;
    tokio::task::spawn_blocking(move || rows_in(&content)).await.map_err(|error| error.to_string())?
}

/// The table of an output that is a JSON list of records, or an object with just one such list.
pub fn table_of_records(output: &str) -> Option<ResultTable> {
    if !output.trim_start().starts_with(['[', '{']) {
        return None;
    }
    let output: Value = serde_json::from_str(output).ok()?;
    let candidates = output.as_object().map_or_else(|| vec![&output], |fields| fields.values().collect());
    let lists: Vec<_> = candidates.into_iter().filter_map(as_records).collect();
    let [records] = lists.as_slice() else { return None };
    table_of(records)
}

/// The table of a JSON list. Unless its values are all records, it has the one column `name`.
pub fn table_of_list(values: &[Value], name: &str) -> Option<ResultTable> {
    let records: Option<Vec<_>> = values.iter().map(Value::as_object).collect();
    records.and_then(|records| table_of(&records)).or_else(|| {
        let mut table = TableBuilder::new(&[name]);
        values.iter().all(|value| table.add(&[cell_of_json(value)])).then(|| table.finish())?
    })
}

fn table_of(records: &[&Map<String, Value>]) -> Option<ResultTable> {
    let mut seen = HashSet::new();
    let names: Vec<&String> =
        records.iter().flat_map(|record| record.keys()).filter(|name| seen.insert(*name)).collect();
    if names.is_empty() || names.len() > MAX_COLUMNS {
        return None;
    }
    let mut table = TableBuilder::new(&names);
    for record in records {
        let cells: Vec<TypedCell> = names.iter().map(|name| record.get(*name).and_then(cell_of_json)).collect();
        if !table.add(&cells) {
            break;
        }
    }
    table.finish()
}

fn as_records(list: &Value) -> Option<Vec<&Map<String, Value>>> {
    list.as_array().filter(|items| !items.is_empty())?.iter().map(Value::as_object).collect()
}

pub fn cell_of_json(value: &Value) -> TypedCell {
    let kind = match value {
        Value::Null => return None,
        Value::Bool(_) => ColumnKind::Boolean,
        Value::Number(number) if number.is_f64() => ColumnKind::Real,
        Value::Number(_) => ColumnKind::Integer,
        _ => ColumnKind::Text,
    };
    Some((kind, as_text(value)))
}

/// The rows that a query's answer shows, for a test in which a script answers the query.
pub fn table_of_answer(answer: &str) -> Option<ResultTable> {
    let cells = |line: &str| -> Option<Vec<String>> {
        let inside = line.trim().strip_prefix('|')?.strip_suffix('|')?.replace("\\|", "\0");
        Some(inside.split('|').map(|cell| cell.trim().replace('\0', "|")).collect())
    };
    let mut lines = answer.lines().map_while(cells);
    let mut table = TableBuilder::new(&lines.next()?);
    let width = lines.next().filter(|rule| rule.iter().all(|cell| cell.contains("--")))?.len();
    for mut row in lines {
        row.resize(width, "NULL".into());
        table.add(&row.into_iter().map(cell_of_text).collect::<Vec<_>>());
    }
    table.finish()
}

fn cell_of_text(text: String) -> TypedCell {
    let kind = serde_json::from_str::<serde_json::Number>(&text).ok().and_then(|number| cell_of_json(&number.into()));
    (text != "NULL").then(|| (kind.map_or(ColumnKind::Text, |(kind, _)| kind), text))
}

/// Whether an output is empty, or says that its tool has found nothing.
pub fn is_nothing(output: &str) -> bool {
    output.trim().is_empty()
        || output.starts_with(NO_MATCH)
        || output.starts_with(NO_PASSAGE)
        || output.lines().any(|line| line == NO_ROWS)
        || output.parse().is_ok_and(|json| !guildhall_protocol::json::is_something(&json))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn contents(table: Option<ResultTable>) -> Value {
        let table = table.unwrap();
        let columns: Vec<Value> = table.columns.iter().map(|column| json!([column.name, column.kind])).collect();
        json!([columns, rows_in(table.blob.content().unwrap()).unwrap()])
    }

    #[test]
    fn records_with_different_fields_make_one_typed_table() {
        let records = json!([{"id": "007", "net": 5, "open": true}, {"net": 2.5, "Net": null, "tags": ["a"]}]);

        let table = contents(table_of_records(&records.to_string()));

        let columns =
            json!([["id", "text"], ["net", "real"], ["open", "boolean"], ["Net_2", "text"], ["tags", "text"]]);
        assert_eq!(table, json!([columns, [["007", "5", "true", null, null], [null, "2.5", null, null, "[\"a\"]"]]]));
        assert_eq!(contents(table_of_records(&json!({"next": null, "items": records}).to_string())), table);
    }

    #[test]
    fn other_outputs_are_no_table() {
        for output in
            ["[]", "[1, 2]", "[{}]", "[{\"a\": 1}, 2]", "{\"a\": [{\"x\": 1}], \"b\": [{\"x\": 1}]}", "[Page 1]"]
        {
            assert_eq!(table_of_records(output), None, "{output}");
        }
    }

    #[test]
    fn an_answer_is_read_back_with_its_types() {
        let answer = "| shop | net |\n| --- | --- |\n| A\\|B | 30.50 |\n| 007 | NULL |\n\n[A note.]";

        let expected = json!([[["shop", "text"], ["net", "real"]], [["A|B", "30.50"], ["007", null]]]);
        assert_eq!(contents(table_of_answer(answer)), expected);
    }

    #[test]
    fn digits_that_are_text_stay_text_beside_numbers() {
        let table = table_of_records(r#"[{"id": "007", "net": "n/a"}, {"id": 7, "net": 2}]"#);

        assert_eq!(contents(table)[0], json!([["id", "text"], ["net", "integer"]]));
    }

    #[test]
    fn a_table_past_the_limit_is_not_kept_in_part() {
        let mut table = TableBuilder::new(&["n"]);

        let added = std::iter::repeat_with(|| table.add(&[None])).take_while(|has_room| *has_room).count();

        assert_eq!((added, table.finish()), (MAX_RESULT_ROWS, None));
    }
}
