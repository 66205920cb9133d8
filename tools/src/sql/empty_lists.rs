//! Takes empty lists out of `IN (…)` where they stand beside other items. Bound as a NULL, such a list would make
//! `NOT IN` match no row.

use std::collections::HashSet;

use guildhall_text::sql::{self, Dialect, Token};
use serde_json::{Map, Value};

/// The query with spaces in place of each such list and its comma. If all items are empty lists, the last one stays.
pub fn without_empty_lists(sql: &str, dialect: Dialect, arguments: &Map<String, Value>) -> String {
    let mut tokens: Vec<Token> = sql::code_tokens(sql, dialect).collect();
    let listed = starts_directly_in_a_list(&tokens);
    let mut text = sql.to_owned();
    for sql::Parameter { name, range } in sql::parameters(sql, dialect) {
        let is_empty = arguments.get(name).and_then(Value::as_array).is_some_and(Vec::is_empty);
        if !is_empty || !listed.contains(&range.start) {
            continue;
        }
        let previous = tokens.iter().rfind(|token| token.start < range.start);
        let next = tokens.iter().find(|token| token.start >= range.end);
        let removed = match previous.zip(next) {
            Some((previous, next)) if (previous.is("(") || previous.is(",")) && next.is(",") => range.start..next.end(),
            Some((previous, next)) if previous.is(",") && next.is(")") => previous.start..range.end,
            _ => continue,
        };
        tokens.retain(|token| !removed.contains(&token.start));
        text.replace_range(removed.clone(), &" ".repeat(removed.len()));
    }
    text
}

/// The start of each token whose innermost parentheses are those of `IN (…)`, and hold no subquery.
fn starts_directly_in_a_list(tokens: &[Token]) -> HashSet<usize> {
    let mut open_lists = Vec::new();
    let mut starts = HashSet::new();
    for (index, token) in tokens.iter().enumerate() {
        if open_lists.last() == Some(&true) {
            starts.insert(token.start);
        }
        if token.is("(") {
            let follows_in = tokens[..index].last().is_some_and(|previous| previous.is("in"));
            let starts_query = |next: &Token| ["select", "with", "values"].iter().any(|keyword| next.is(keyword));
            open_lists.push(follows_in && !tokens.get(index + 1).is_some_and(starts_query));
        } else if token.is(")") {
            open_lists.pop();
        }
    }
    starts
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_empty_list_goes_only_where_it_is_one_item_of_several() {
        let arguments = json!({"e": [], "full": [1]});
        for (written, expected) in [
            ("x IN (:e, 1)", "xIN(1)"),
            ("x IN (1, :e)", "xIN(1)"),
            ("x IN (:e, :full, :e, /* é */ :e)", "xIN(:full)"),
            ("x IN (:e, :e, :e)", "xIN(:e)"),
            ("x IN (f(1, 2), :e) OR y IN (:e, 3)", "xIN(f(1,2))ORyIN(3)"),
            ("x IN (coalesce(:e, 1), :e + 1)", "xIN(coalesce(:e,1),:e+1)"),
            ("(x, y) IN (SELECT 1, :e)", "(x,y)IN(SELECT1,:e)"),
        ] {
            for dialect in [Dialect::Sqlite, Dialect::Postgres] {
                let text = without_empty_lists(written, dialect, arguments.as_object().unwrap());
                assert_eq!(text.replace(' ', ""), expected);
            }
        }
    }
}
