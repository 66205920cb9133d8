//! What a case expects of a deliverable.

use guildhall_evidence::Amount;
use guildhall_protocol::text::excerpt;
use guildhall_tools::folded;
use serde_json::Value;

use super::delivered::Delivered;

const SHOWN_CHARS: usize = 120;

#[derive(Default)]
pub struct Checks {
    pub contains: Vec<String>,
    pub lacks: Vec<String>,
    pub figures: Vec<Amount>,
    pub json: Option<ExpectedJson>,
    /// The sentences for the judge.
    pub judged: Vec<String>,
}

pub enum ExpectedJson {
    Any,
    /// Objects may have further keys.
    With(Value),
}

impl Checks {
    /// Why `deliverable` fails the checks that code makes. Each cause begins with the name of its check.
    pub fn failures(&self, deliverable: &Delivered) -> Vec<String> {
        let json = read_json(&deliverable.text);
        let whole = deliverable.whole();
        let texts = [folded(&whole), folded(&json.as_ref().map(unescaped).unwrap_or_default())];
        let has = |phrase: &&String| texts.iter().any(|text| text.contains(&folded(phrase)));
        let mut failures = Vec::new();
        for phrase in self.contains.iter().filter(|phrase| !has(phrase)) {
            failures.push(format!("contains: \"{}\" is missing", excerpt(phrase, SHOWN_CHARS)));
        }
        for phrase in self.lacks.iter().filter(has) {
            failures.push(format!("lacks: \"{}\" is there", excerpt(phrase, SHOWN_CHARS)));
        }
        let stated = if self.figures.is_empty() { Vec::new() } else { deliverable.amounts() };
        for figure in self.figures.iter().filter(|figure| !figure.is_among(&stated)) {
            failures.push(format!("figures: {figure} is missing; {}", instead_of(figure, &stated, &whole)));
        }
        match (&self.json, json) {
            (Some(_), Err(fault)) => failures.push(format!("json: the deliverable is no JSON: {fault}")),
            (Some(ExpectedJson::With(expected)), Ok(found)) => compare(expected, Some(&found), "", &mut failures),
            _ => {}
        }
        failures
    }
}

/// What the deliverable, whose text is `whole`, has in place of `figure`.
fn instead_of(figure: &Amount, stated: &[Amount], whole: &str) -> String {
    let written = figure.to_string();
    if whole.contains(&written) && !stated.iter().any(|amount| amount.to_string().contains(&written)) {
        return "it is there only as a name, a reference or a date, which `contains` can check".into();
    }
    figure.nearest(stated).map_or("the deliverable has no number".into(), |nearest| format!("the nearest is {nearest}"))
}

/// The keys and the texts of some JSON, as a program would read them.
fn unescaped(json: &Value) -> String {
    match json {
        Value::String(text) => format!("\"{text}\""),
        Value::Array(items) => items.iter().map(unescaped).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| format!("\"{key}\": {}", unescaped(field))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}

/// The deliverable as JSON, with or without a code fence around it.
pub fn read_json(deliverable: &str) -> Result<Value, serde_json::Error> {
    let text = deliverable.trim();
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    serde_json::from_str(fenced.map_or(text, |inner| inner.trim_start_matches(char::is_alphabetic)))
}

/// Adds a failure for each place at which `found` differs. `path` is their place in the deliverable.
fn compare(expected: &Value, found: Option<&Value>, path: &str, failures: &mut Vec<String>) {
    let place = if path.is_empty() { "the deliverable".into() } else { format!("`{}`", path.trim_start_matches('.')) };
    let shown = |value: &Value| excerpt(&value.to_string(), SHOWN_CHARS);
    match (expected, found) {
        (_, None) => failures.push(format!("json: {place} is missing; expected {}", shown(expected))),
        (Value::Object(fields), Some(Value::Object(found))) => {
            for (key, field) in fields {
                compare(field, found.get(key), &format!("{path}.{key}"), failures);
            }
        }
        (Value::Array(items), Some(Value::Array(found))) if items.len() == found.len() => {
            for (index, item) in items.iter().enumerate() {
                compare(item, found.get(index), &format!("{path}[{index}]"), failures);
            }
        }
        // 3 is 3.0. Two whole numbers are compared as such, since a float cannot tell large ones apart.
        (Value::Number(one), Some(Value::Number(other)))
            if (one.is_f64() || other.is_f64()) && one.as_f64() == other.as_f64() => {}
        (_, Some(found)) if found == expected => {}
        (_, Some(found)) => failures.push(format!("json: {place} is {}; expected {}", shown(found), shown(expected))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn said(text: &str) -> Delivered {
        Delivered { text: text.into(), ..Delivered::default() }
    }

    #[test]
    fn typography_and_escapes_do_not_hide_a_phrase() {
        for (phrase, text) in [
            ("non-compete", "non\u{2011}compete"),
            ("\"final\"", "“final”"),
            ("30天", "30 天"),
            ("不可抗力", "不可\n抗力"),
            ("user_id", r"user\_id"),
            ("café", "cafe\u{301}"),
            ("超支", r#"{"state": "\u8d85\u652f"}"#),
        ] {
            let checks = Checks { contains: vec![phrase.into()], ..Checks::default() };
            assert!(checks.failures(&said(text)).is_empty(), "{phrase}");
        }
    }

    #[test]
    fn a_number_that_only_names_something_points_to_contains() {
        let checks = Checks { figures: vec!["4711".parse().unwrap()], ..Checks::default() };

        assert!(checks.failures(&said("Order #4711 cost $5."))[0].contains("`contains`"));
    }

    #[test]
    fn a_phrase_is_found_in_any_letter_case_across_lines_and_bold_marks() {
        let phrases = vec!["help centre".to_owned(), "超支".to_owned()];
        let checks = Checks { contains: phrases.clone(), lacks: phrases, ..Checks::default() };

        let failures = checks.failures(&said("The **Help**\nCentre is done."));

        assert_eq!(failures, ["contains: \"超支\" is missing", "lacks: \"help centre\" is there"]);
    }

    #[test]
    fn json_may_have_further_keys_but_no_other_values_or_items() {
        let expected = json!({"total": 3, "rows": [{"id": 9007199254740993u64}], "tags": ["a"]});
        let checks = Checks { json: Some(ExpectedJson::With(expected)), ..Checks::default() };
        let right = r#"{"total": 3.0, "rows": [{"id": 9007199254740993, "more": 1}], "tags": ["a"], "note": ""}"#;

        assert!(checks.failures(&said(&format!("```json\n{right}\n```"))).is_empty());
        assert_eq!(
            checks.failures(&said(r#"{"rows": [{"id": 9007199254740992}], "tags": ["a", "b"]}"#)),
            [
                "json: `total` is missing; expected 3",
                "json: `rows[0].id` is 9007199254740992; expected 9007199254740993",
                "json: `tags` is [\"a\",\"b\"]; expected [\"a\"]",
            ]
        );
        assert!(checks.failures(&said(&format!("Here it is: {right}")))[0].contains("is no JSON"));
    }
}
