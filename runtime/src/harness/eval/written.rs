//! What a case's TOML says as it is written, and the parser's values no longer show.

use guildhall_protocol::Error;
use serde::Deserialize;
use toml::{Spanned, Value};

pub const CHECKS: [&str; 5] = ["contains", "lacks", "figures", "json", "judge"];
/// The keys that take texts, for which people also write bare numbers and dates.
pub const TEXT_KEYS: [&str; 4] = ["contains", "lacks", "figures", "answers"];

/// `value` with each number and date as the text that it has in `written`, so that `19.90` keeps its zero.
pub fn as_texts(value: Value, written: &str) -> Value {
    #[derive(Deserialize)]
    struct Line {
        list: Vec<Spanned<Value>>,
    }
    match value {
        Value::Array(_) => {
            let line = format!("list = {written}");
            let Ok(Line { list }) = toml::from_str(&line) else { return value };
            let items = list.into_iter().map(|item| (&line[item.span()], item.into_inner()));
            Value::Array(items.map(|(written, item)| as_texts(item, written)).collect())
        }
        Value::Integer(number) => number.to_string().into(),
        Value::Float(number) if written.contains(['e', 'E']) => number.to_string().into(),
        Value::Float(_) | Value::Datetime(_) => written.trim_start_matches('+').replace('_', "").into(),
        other => other,
    }
}

/// The fault of a value such as `[1,234]`, which TOML takes for two numbers.
pub fn comma_in_a_number(written: &str) -> Option<Error> {
    let is_grouped = |bare: &str| {
        bare.match_indices(',').any(|(at, _)| {
            let digits_behind = bare[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
            digits_behind == 3 && bare[..at].ends_with(|sign: char| sign.is_ascii_digit())
        })
    };
    // A value with a long text cannot be told from its bare parts so simply.
    let has_texts = written.contains("\"\"\"") || written.contains("'''") || written.contains('\\');
    let mut quote = None;
    let mut bare = String::new();
    for sign in written.chars() {
        match (quote, sign) {
            (None, '"' | '\'') => quote = Some(sign),
            (None, '#') => quote = Some('\n'),
            (None, _) => bare.push(sign),
            (Some(end), _) => quote = quote.filter(|_| sign != end),
        }
    }
    let hint = "write 1234 or \"1,234\" for one number, and put a space after the comma between two";
    (!has_texts && is_grouped(&bare)).then(|| Error::invalid("a comma stands within a number", hint))
}

/// The same for a file that cannot be parsed, as one with `[433,000]`. The offset is that of the line.
pub fn comma_in_any_number(source: &str) -> Option<(usize, Error)> {
    let mut end = 0;
    source.split_inclusive('\n').find_map(|line| {
        end += line.len();
        let (_, value) = line.split_once('=').filter(|(key, _)| TEXT_KEYS.contains(&key.trim()))?;
        Some((end - line.len(), comma_in_a_number(value)?))
    })
}

/// The fault of a check below a line such as `[cases.inputs]`, which makes it a part of that table.
pub fn stray_check(source: &str, key: &Spanned<String>, value: &Value) -> Option<Error> {
    let table = key.get_ref().as_str();
    let line = source.get(..key.span().start)?.rsplit('\n').next()?;
    let has_a_heading = ["inputs", "labels", "attach"].contains(&table) && line.trim_start().starts_with('[');
    let check = CHECKS.iter().find(|check| has_a_heading && value.get(**check).is_some())?;
    let hint = format!("move it above that line; if it is no check, write `{table} = {{ {check} = … }}`");
    Some(Error::invalid(format!("`{check}` stands under [cases.{table}], where it checks nothing"), hint))
}
