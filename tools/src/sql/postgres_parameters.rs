//! Binds a declared query's values on PostgreSQL, each with the type that a literal would have in its place.
//!
//! A number or a boolean has its own type. A string or a NULL takes the type that its place asks for, so a string can
//! be compared with a date, a UUID or an enum. Values travel as text, which the server parses for any type.

use std::collections::HashMap;

use bytes::BytesMut;
use guildhall_text::sql::Dialect;
use serde_json::Value;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Error};

use super::empty_lists::without_empty_lists;
use super::statement::{self, Statement};

/// The types that people write before a literal, as in `date '2024-01-31'`. Only a cast does that for a parameter.
const LITERAL_TYPES: [&str; 5] = ["date", "time", "timestamp", "timestamptz", "interval"];

/// Runs `command` followed by the query. The transaction must have a savepoint `start`.
pub async fn execute(client: &Client, command: &str, statement: &Statement) -> Result<(), Error> {
    let mut numbering = Numbering::EachUse;
    let mut bound = Bound::new(statement, numbering);
    let prepared = loop {
        let error = match client.prepare_typed(&format!("{command} {}", bound.sql), &bound.types).await {
            Ok(prepared) => break prepared,
            Err(error) => error,
        };
        let is_about_grouping =
            matches!(error.code(), Some(&SqlState::GROUPING_ERROR | &SqlState::INVALID_COLUMN_REFERENCE));
        if let Some(untyped) = bound.untyped_by(&error) {
            // Nothing asks for a type, as in `concat(:a, :b)`.
            *untyped = Type::TEXT;
        } else if is_about_grouping && numbering == Numbering::EachUse && !bound.values.is_empty() {
            numbering = Numbering::EachName;
            bound = Bound::new(statement, numbering);
        } else {
            return Err(error);
        }
        client.batch_execute("ROLLBACK TO start").await?;
    };
    client.execute_raw(&prepared, &bound.values).await?;
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Numbering {
    /// Each use of a name has a number of its own, and so can have a type of its own.
    EachUse,
    /// The uses of a name share a number. `GROUP BY` and `DISTINCT` need that to see two expressions as the same.
    EachName,
}

/// A query with `$1`, `$2` and so on, and the type and the value of each.
struct Bound {
    sql: String,
    types: Vec<Type>,
    values: Vec<TextValue>,
}

impl Bound {
    fn new(statement: &Statement, numbering: Numbering) -> Self {
        let mut bound = Self { sql: String::new(), types: Vec::new(), values: Vec::new() };
        let Some(arguments) = &statement.arguments else { return Self { sql: statement.sql.clone(), ..bound } };
        let sql = &without_empty_lists(&statement.sql, Dialect::Postgres, arguments);
        let mut earlier_uses = HashMap::new();
        let mut copied = 0;
        for usage in statement::uses(sql, Dialect::Postgres, arguments) {
            if let Some(test) = &usage.empty_list_test {
                bound.sql += &sql[copied..test.range.start];
                // PostgreSQL has no `IN ()`.
                bound.sql += if test.is_negated { " <> ALL ('{}')" } else { " = ANY ('{}')" };
                copied = test.range.end;
                continue;
            }
            let literal_type = usage.previous.filter(|token| LITERAL_TYPES.iter().any(|name| token.is(name)));
            if numbering == Numbering::EachUse {
                earlier_uses.clear();
            }
            let placeholders = earlier_uses
                .entry((usage.name, usage.is_null_test))
                .or_insert_with(|| bound.add(&usage.items, usage.is_null_test));

            bound.sql += &sql[copied..literal_type.as_ref().map_or(usage.range.start, |token| token.start)];
            // Without the space, `LIMIT:n` would become the one name `LIMIT$1`.
            bound.sql += &format!(" {placeholders}");
            if let Some(literal_type) = literal_type {
                bound.sql += &format!("::{}", literal_type.text);
            }
            copied = usage.range.end;
        }
        bound.sql += &sql[copied..];
        bound
    }

    /// Adds the values, and returns their placeholders.
    fn add(&mut self, items: &[&Value], is_null_test: bool) -> String {
        let mut placeholders = Vec::new();
        for item in items {
            // The server infers no type in a test for NULL, and would log an error for each query before the retry.
            self.types.push(if is_null_test { Type::TEXT } else { type_of(item) });
            self.values.push(TextValue((!item.is_null()).then(|| statement::text_of(item))));
            placeholders.push(format!("${}", self.values.len()));
        }
        placeholders.join(", ")
    }

    /// The type of the parameter that the server could not infer, if that is the error. The message names the
    /// parameter as `$N` in each of the server's languages.
    fn untyped_by(&mut self, error: &Error) -> Option<&mut Type> {
        let error = error.as_db_error().filter(|error| *error.code() == SqlState::INDETERMINATE_DATATYPE)?;
        let (_, after) = error.message().split_once('$')?;
        let number: usize = after.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok()?;
        self.types.get_mut(number.checked_sub(1)?).filter(|kind| **kind == Type::UNKNOWN)
    }
}

fn type_of(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::BOOL,
        Value::Number(number) => match number.as_i64() {
            Some(integer) if i32::try_from(integer).is_ok() => Type::INT4,
            Some(_) => Type::INT8,
            None => Type::NUMERIC,
        },
        _ => Type::UNKNOWN,
    }
}

/// A value in PostgreSQL's text format, or NULL.
#[derive(Debug)]
struct TextValue(Option<String>);

impl ToSql for TextValue {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        let Some(text) = &self.0 else { return Ok(IsNull::Yes) };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_become_numbers_and_no_value_enters_the_query() {
        let sql = "SELECT ':a' WHERE (:a IS NULL OR day = date :a) AND b IN (:b) AND c = :a LIMIT:n";
        let arguments = json!({"a": "2024-01-31", "b": [0.5, 3_000_000_000_u64, true], "n": 5});
        let statement = Statement { sql: sql.into(), arguments: arguments.as_object().cloned(), sample_rows: None };

        let each_use = Bound::new(&statement, Numbering::EachUse);
        let each_name = Bound::new(&statement, Numbering::EachName);

        let start = "SELECT ':a' WHERE ( $1 IS NULL OR day =  $2::date) AND b IN ( $3, $4, $5) AND c = ";
        assert_eq!([each_use.sql, each_name.sql], [format!("{start} $6 LIMIT $7"), format!("{start} $2 LIMIT $6")]);
        assert_eq!(each_name.types, [Type::TEXT, Type::UNKNOWN, Type::NUMERIC, Type::INT8, Type::BOOL, Type::INT4]);
    }
}
