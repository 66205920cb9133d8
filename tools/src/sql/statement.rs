//! A query, and for a declared one the values of its `:name` parameters.
//!
//! Invariant: no value becomes part of the query's text. The database gets each one as a bound parameter.

use std::borrow::Cow;
use std::collections::HashSet;

use guildhall_protocol::json::as_text;
use guildhall_protocol::text::excerpt;
use guildhall_text::sql::{self, Dialect, Kind};
use rusqlite::types::Value as SqliteValue;
use serde_json::{Map, Value};

pub struct Statement {
    pub sql: String,
    /// The values by name. A model's own query has none, and reaches the database as it is written.
    pub arguments: Option<Map<String, Value>>,
}

/// The names of a declared query's parameters, or what keeps the query from ever running.
pub fn parameter_names(sql: &str, dialect: Dialect) -> Result<Vec<String>, (String, String)> {
    for token in sql::tokens(sql, dialect) {
        if token.is_unterminated {
            let message = format!("`sql` never closes {}", excerpt(token.text, 40));
            return Err((message, "close it; a quote within quotes is written twice".into()));
        }
        if token.kind == Kind::Placeholder && !token.text.starts_with(':') {
            return Err((format!("`sql` has the placeholder `{}`", token.text), "write each argument as :name".into()));
        }
    }
    Ok(sql::parameters(sql, dialect).iter().map(|parameter| parameter.name.into()).collect())
}

impl Statement {
    /// The query for SQLite, and the values of its placeholders in their order.
    pub fn for_sqlite(&self) -> (Cow<'_, str>, Vec<SqliteValue>) {
        let Some(arguments) = &self.arguments else { return (self.sql.as_str().into(), Vec::new()) };
        let mut text = String::new();
        let mut values = Vec::new();
        let mut named = HashSet::new();
        let mut copied = 0;
        for parameter in sql::parameters(&self.sql, Dialect::Sqlite) {
            let items = items(arguments, parameter.name);
            if items.len() > 1 {
                text += &self.sql[copied..parameter.range.start];
                text += &vec!["?"; items.len()].join(", ");
                copied = parameter.range.end;
            } else if !named.insert(parameter.name) {
                // SQLite reads `:name` itself, and gives all uses of a name one number.
                continue;
            }
            values.extend(items.into_iter().map(sqlite_value));
        }
        text += &self.sql[copied..];
        (text.into(), values)
    }
}

/// The values that `:name` stands for: the argument, or the items of a list. A missing argument or an empty list is
/// one NULL.
pub fn items<'a>(arguments: &'a Map<String, Value>, name: &str) -> Vec<&'a Value> {
    fn flatten(value: &Value) -> Vec<&Value> {
        match value {
            Value::Array(items) if items.is_empty() => vec![&Value::Null],
            Value::Array(items) => items.iter().flat_map(flatten).collect(),
            value => vec![value],
        }
    }
    flatten(arguments.get(name).unwrap_or(&Value::Null))
}

/// A value as text, and an object as JSON. NUL characters are left out, since PostgreSQL's text cannot hold them.
pub fn text_of(value: &Value) -> String {
    as_text(value).replace('\0', "")
}

fn sqlite_value(value: &Value) -> SqliteValue {
    match value {
        Value::Null => SqliteValue::Null,
        Value::Bool(flag) => SqliteValue::Integer(i64::from(*flag)),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => SqliteValue::Integer(integer),
            None => number.as_f64().map_or(SqliteValue::Null, SqliteValue::Real),
        },
        text => SqliteValue::Text(text_of(text)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    /// The text that SQLite is given, and the first value of its answer.
    fn run(sql: &str, arguments: Value) -> (String, String) {
        let statement = Statement { sql: sql.into(), arguments: arguments.as_object().cloned() };
        let (text, values) = statement.for_sqlite();
        let connection = rusqlite::Connection::open_in_memory().unwrap();
        let answer = connection.query_row(&text, rusqlite::params_from_iter(values), |row| row.get(0)).unwrap();
        (text.into(), answer)
    }

    #[test]
    fn values_keep_their_types_and_a_list_gives_its_items() {
        let sql = "SELECT json_array(:n, :list, :n, :flag, :missing, :empty, :list, :object, -:half)";
        let arguments = json!({"n": -1, "list": ["a", [2]], "flag": true, "empty": [], "object": {}, "half": 0.5});

        assert_eq!(run(sql, arguments).1, r#"[-1,"a",2,-1,1,null,null,"a",2,"{}",-0.5]"#);
    }

    #[test]
    fn a_query_that_could_never_run_is_refused() {
        let fault = |sql, dialect| parameter_names(sql, dialect).unwrap_err().0;

        assert_eq!(fault("SELECT 'it's' = :a", Dialect::Sqlite), "`sql` never closes ' = :a");
        assert_eq!(fault("SELECT ?", Dialect::Sqlite), "`sql` has the placeholder `?`");
        assert_eq!(fault("SELECT $1", Dialect::Postgres), "`sql` has the placeholder `$1`");
        assert_eq!(parameter_names("SELECT tags ? :tag", Dialect::Postgres).unwrap(), ["tag"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(200) })]

        #[test]
        fn any_text_comes_back_unchanged_and_never_enters_the_query(text in r#"(['"`\[\];?\\ é]|:a|--|/\*){0,12}"#) {
            let (sql, answer) = run("SELECT json_array(:a, :b) AS [it's]", json!({"a": text, "b": [text, text]}));

            prop_assert_eq!(sql, "SELECT json_array(:a, ?, ?) AS [it's]");
            prop_assert_eq!(serde_json::from_str::<Value>(&answer).unwrap(), json!([text, text, text]));
        }
    }
}
