//! An item in the arguments of a call. In the text of a query it stays a value, whatever it holds.

use guildhall_protocol::json::as_text;
use guildhall_protocol::template::fill_json;
use guildhall_protocol::{ITEM, Item, item_columns_in};
use guildhall_text::sql::{Dialect, Kind, Token, tokens};
use serde_json::{Map, Value};

use crate::Context;

const STAND_IN: &str = "guildhall_item_";

/// The arguments of a step's call for one item. `values` are those of the other placeholders.
pub fn arguments_for(cx: &Context, item: &Item, template: &Value, mut values: Map<String, Value>) -> Value {
    let step = cx.settings();
    let names = item_columns_in(&step.arguments).map(|column| format!("{ITEM}.{column}")).chain([ITEM.into()]);
    let (names, own): (Vec<String>, Vec<Value>) =
        names.filter_map(|name| Some((name.clone(), item.value_of(&name)?))).unzip();
    values.extend(names.iter().cloned().zip(own.iter().cloned()));
    let mut arguments = fill_json(template, &values);
    let is_query = cx.properties_of(step.tool.as_deref().unwrap_or_default()).queries_tables;
    // A list of whole queries is run as it is.
    let is_whole = |sql: &&str| names.iter().any(|name| *sql == format!("{{{name}}}"));
    if let Some(sql) = template["sql"].as_str().filter(|sql| is_query && !is_whole(sql)) {
        values.extend(names.iter().enumerate().map(|(number, name)| (name.clone(), stand_in(number).into())));
        arguments["sql"] = with_values(&as_text(&fill_json(&sql.into(), &values)), &own).into();
    }
    arguments
}

/// A word that stands for the value with this number until the query has been read.
fn stand_in(number: usize) -> String {
    format!("{STAND_IN}{number}_")
}

/// The query with each [`stand_in`] replaced: within quotes by its text, and elsewhere by a literal.
fn with_values(sql: &str, values: &[Value]) -> String {
    let text = |value: &Value| if value.is_null() { String::new() } else { as_text(value) };
    let quoted = |text: &str, quote: &str| format!("{quote}{}{quote}", text.replace(quote, &quote.repeat(2)));
    let literal = |value: &Value| match value {
        // The brackets keep a minus from making a comment with the one before it.
        Value::Number(_) => format!("({value})"),
        Value::Null | Value::Bool(_) => format!(" {value} "),
        other => format!(" {} ", quoted(&as_text(other), "'")),
    };
    let filled = |token: Token| match token.kind {
        _ if !token.text.contains(STAND_IN) || token.is_unterminated => token.text.to_owned(),
        Kind::String => quoted(&replaced(&token.unquoted(), values, text), "'"),
        Kind::QuotedName => quoted(&replaced(&token.unquoted(), values, text), "\""),
        Kind::Word => replaced(token.text, values, literal),
        _ => token.text.to_owned(),
    };
    tokens(sql, Dialect::guess(sql)).map(filled).collect()
}

fn replaced(text: &str, values: &[Value], written: impl Fn(&Value) -> String) -> String {
    let mut pieces = text.split(STAND_IN);
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |all, piece| {
        match piece.split_once('_').and_then(|(number, rest)| Some((values.get(number.parse::<usize>().ok()?)?, rest)))
        {
            Some((value, rest)) => all + &written(value) + rest,
            None => all + STAND_IN + piece,
        }
    })
}

#[cfg(test)]
mod tests {
    use guildhall_text::sql::code_tokens;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_quoted_as_its_place_needs() {
        let [name, number] = [0, 1].map(stand_in);
        let sql = format!("SELECT \"{name}\" WHERE a LIKE '%{name}%' AND b ={name} AND c = 1-{number} -- {name}");

        let filled = with_values(&sql, &[json!("O'B\"\n"), json!(-2)]);

        let expected =
            format!("SELECT \"O'B\"\"\n\" WHERE a LIKE '%O''B\"\n%' AND b = 'O''B\"\n'  AND c = 1-(-2) -- {name}");
        assert_eq!(filled, expected);
    }

    #[test]
    fn no_value_changes_what_a_query_is_made_of() {
        let name = stand_in(0);
        let sql = format!("SELECT {name}, '{name}', \"{name}\", E'{name}', $${name}$$ /* {name} */ FROM t");
        for value in ["'", "\\'; --", "\"", "$$", "*/ 1", "", &name] {
            let filled = with_values(&sql, &[json!(value)]);

            for dialect in [Dialect::Sqlite, Dialect::Postgres] {
                assert_eq!(code_tokens(&filled, dialect).count(), 12, "{filled}");
            }
        }
    }
}
