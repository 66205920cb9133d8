//! Branches: a step that runs only if an earlier result has a certain value.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::json::as_text;
use crate::{ITEM, Step, same_name};

/// One entry of `when = { "STEP.field" = … }`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub step: String,
    /// The way into the step's JSON result. With none, the whole result is meant.
    pub fields: Vec<String>,
    pub values: Vec<String>,
}

impl Condition {
    /// Whether it holds for its step's result: JSON, a query's answer of one row, or a word.
    pub fn holds_for(&self, result: &str) -> bool {
        let whole = result.parse().ok().or_else(|| only_row(result)).unwrap_or_else(|| Value::from(result));
        let part = self.fields.iter().try_fold(&whole, |part, name| {
            let fields = part.as_object()?;
            fields.get(name).or_else(|| fields.iter().find(|(key, _)| same_name(key, name)).map(|(_, value)| value))
        });
        match part {
            Some(Value::Array(values)) => values.iter().any(|value| self.takes(&as_text(value))),
            Some(Value::Object(fields)) => fields.len() == 1 && fields.values().all(|it| self.takes(&as_text(it))),
            Some(Value::Null) | None => false,
            Some(value) => self.takes(&as_text(value)),
        }
    }

    /// Whether this is one of its values, in any letter case, and whatever marks a model has put around it.
    pub fn takes(&self, value: &str) -> bool {
        fn bare(text: &str) -> &str {
            text.trim().trim_end_matches(['.', '。']).trim_matches(['"', '\'', '`', '*']).trim_end_matches(['.', '。'])
        }
        let is_same = |wanted: &str| match (number(wanted), number(bare(value))) {
            (Some(wanted), Some(found)) => wanted == found,
            _ => same_name(bare(wanted), bare(value)),
        };
        self.values.iter().any(|wanted| is_same(wanted))
    }
}

/// A long run of digits is an id, which a float could not tell from its neighbours.
fn number(text: &str) -> Option<f64> {
    match text {
        "true" => Some(1.0),
        "false" => Some(0.0),
        _ => text.parse::<serde_json::Number>().ok().filter(|_| text.len() < 16)?.as_f64(),
    }
}

/// The row of a Markdown table that has just one.
fn only_row(table: &str) -> Option<Value> {
    fn cells(line: &str) -> Option<impl Iterator<Item = &str>> {
        Some(line.strip_prefix("| ")?.strip_suffix(" |")?.split(" | "))
    }
    let lines: Vec<&str> = table.lines().take_while(|line| line.starts_with('|')).take(4).collect();
    let [names, _, values] = lines.as_slice() else { return None };
    Some(cells(names)?.zip(cells(values)?).collect())
}

#[doc(hidden)]
impl Step {
    /// The column that a condition tests, if it picks among this step's items.
    pub fn column_tested_by<'a>(&self, condition: &'a Condition) -> Option<&'a str> {
        let picks = self.for_each.is_some() && condition.step == ITEM;
        picks.then(|| condition.fields.first().map_or(ITEM, String::as_str))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_however_its_step_has_written_it() {
        let holds = |fields: &[&str], wanted: &str, result: &str| {
            let fields = fields.iter().map(|field| (*field).into()).collect();
            Condition { step: "triage".into(), fields, values: vec!["other".into(), wanted.into()] }.holds_for(result)
        };

        assert!(holds(&["kind"], "refund", r#"{"Kind": " Refund"}"#));
        assert!(holds(&["tags"], "refund", r#"{"tags": ["late", "refund"]}"#));
        assert!(holds(&["a", "n"], "2", r#"{"a": {"n": 2.0}}"#));
        assert!(holds(&[], "refund", "**Refund**."));
        assert!(holds(&["late"], "true", "| id | late |\n| --- | --- |\n| 7 | 1 |"));
        assert!(holds(&["late"], "false", r#"{"late": false}"#));

        assert!(!holds(&[], "refund", "No refund."));
        assert!(!holds(&["kind"], "refund", "refund"));
        assert!(!holds(&["late"], "false", r#"{"late": null}"#));
        assert!(!holds(&["code"], "7", r#"{"code": "007"}"#));
        assert!(!holds(&["late"], "1", "| late |\n| --- |\n| 1 |\n| 0 |"));
    }
}
