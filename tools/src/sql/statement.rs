//! A query, and for a declared one the values of its `:name` parameters.
//!
//! Invariant: no value becomes part of the query's text. The database gets each one as a bound parameter.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use guildhall_protocol::json::as_text;
use guildhall_protocol::text::excerpt;
use guildhall_text::sql::{self, Dialect, Kind, Token};
use rusqlite::types::Value as SqliteValue;
use serde_json::{Map, Value};

use super::empty_lists::without_empty_lists;

pub struct Statement {
    pub sql: String,
    /// The values by name. A model's own query has none, and reaches the database as it is written.
    pub arguments: Option<Map<String, Value>>,
    /// For a look at a table, whose result is not kept: how many rows to show.
    pub sample_rows: Option<usize>,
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
        let sql = without_empty_lists(&self.sql, Dialect::Sqlite, arguments);
        let mut text = String::new();
        let mut values = Vec::new();
        let mut named = HashSet::new();
        let mut copied = 0;
        for usage in uses(&sql, Dialect::Sqlite, arguments) {
            let items = if usage.empty_list_test.is_some() { Vec::new() } else { usage.items };
            if items.len() != 1 {
                text += &sql[copied..usage.range.start];
                text += &vec!["?"; items.len()].join(", ");
                copied = usage.range.end;
            } else if !named.insert(usage.name) {
                // SQLite reads `:name` itself, and gives all uses of a name one number.
                continue;
            }
            values.extend(items.into_iter().map(sqlite_value));
        }
        text += &sql[copied..];
        (text.into(), values)
    }
}

/// One use of `:name`, with what it stands for in its place.
#[cfg_attr(not(feature = "postgres"), expect(dead_code, reason = "SQLite needs only some of the fields"))]
pub struct Use<'a> {
    pub name: &'a str,
    /// The place of the colon and the name in the query.
    pub range: Range<usize>,
    /// The argument, or the items of a list. A missing argument or an empty list is one NULL.
    pub items: Vec<&'a Value>,
    pub previous: Option<Token<'a>>,
    /// Whether it stands alone before `IS NULL` or `IS NOT NULL`, as an optional argument does. A list then gives only
    /// its first item.
    pub is_null_test: bool,
    /// The `IN (:name)` around it, if the list is empty. With a NULL in its place, `NOT IN` would match no row.
    pub empty_list_test: Option<ListTest>,
}

/// `IN (:name)` or `NOT IN (:name)`.
#[cfg_attr(not(feature = "postgres"), expect(dead_code, reason = "SQLite needs only some of the fields"))]
pub struct ListTest {
    pub range: Range<usize>,
    pub is_negated: bool,
}

pub fn uses<'a>(sql: &'a str, dialect: Dialect, arguments: &'a Map<String, Value>) -> Vec<Use<'a>> {
    let tokens: Vec<Token> = sql::code_tokens(sql, dialect).collect();
    let mut uses = Vec::new();
    for sql::Parameter { name, range } in sql::parameters(sql, dialect) {
        let before = &tokens[..tokens.partition_point(|token| token.start < range.start)];
        let after = &tokens[tokens.partition_point(|token| token.start < range.end)..];
        let argument = arguments.get(name).unwrap_or(&Value::Null);
        let is_null_test = is_null_test(before.last(), after);
        let mut items = items_of(argument);
        if is_null_test {
            items.truncate(1);
        }
        let empty_list_test = list_test(before, after).filter(|_| argument.as_array().is_some_and(Vec::is_empty));
        uses.push(Use { name, range, items, previous: before.last().cloned(), is_null_test, empty_list_test });
    }
    uses
}

fn items_of(argument: &Value) -> Vec<&Value> {
    match argument {
        Value::Array(items) if items.is_empty() => vec![&Value::Null],
        Value::Array(items) => items.iter().flat_map(items_of).collect(),
        value => vec![value],
    }
}

fn is_null_test(previous: Option<&Token>, following: &[Token]) -> bool {
    let comes_next = |words: &[&str]| {
        following.len() >= words.len() && following.iter().zip(words).all(|(token, word)| token.is(word))
    };
    let starts_condition =
        previous.is_some_and(|token| ["(", "where", "and", "or", "when"].iter().any(|start| token.is(start)));
    starts_condition && (comes_next(&["is", "null"]) || comes_next(&["is", "not", "null"]))
}

fn list_test(before: &[Token], after: &[Token]) -> Option<ListTest> {
    let ([.., operand, keyword, open], [close, ..]) = (before, after) else { return None };
    let is_negated = operand.is("not");
    let start = if is_negated { operand.start } else { keyword.start };
    (keyword.is("in") && open.is("(") && close.is(")")).then(|| ListTest { range: start..close.end(), is_negated })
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
        let statement = Statement { sql: sql.into(), arguments: arguments.as_object().cloned(), sample_rows: None };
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
    fn a_list_of_any_length_can_exclude_or_be_optional() {
        let sql = "SELECT json_array(2 IN (:l), 2 not in ( :l ), (:l IS NULL OR 2 IN (:l)), :n, 3 IN (:l))";
        for (list, answer) in [
            (json!([]), "[0,1,1,9,0]"),
            (json!([1]), "[0,1,0,9,0]"),
            (json!([1, 2]), "[1,0,1,9,0]"),
            (json!(null), "[null,null,1,9,null]"),
        ] {
            assert_eq!(run(sql, json!({"l": list, "n": 9})).1, answer, "{list}");
        }
    }

    #[test]
    fn an_empty_list_beside_other_items_excludes_nothing() {
        let sql = "SELECT json_array(2 NOT IN (:e, 1), 1 NOT IN (:n, :e), 2 NOT IN (:e, :e), 2 IN (:e, :n))";

        assert_eq!(run(sql, json!({"e": [], "n": 1})).1, "[1,0,1,0]");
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
