//! Steps that check another's work. Code decides, from an exit status or from findings' severities.

use serde_json::{Value, json};

use crate::json::outline;
use crate::text::head_and_tail;
use crate::{Answer, FAILED, Step, Text};

/// How much of a failed command's output an objection quotes.
const QUOTED_BYTES: usize = 6_000;

impl Step {
    /// What `result`, as this step's result, holds against the work that it checks: a command that failed, or each
    /// JSON object whose `severity` is in [`fails_on`](Self::fails_on). The check passes if there is nothing.
    pub fn objections(&self, result: &str) -> Vec<String> {
        let has_failed = [FAILED, "[exit status ", "[ended by signal "].iter().any(|start| result.starts_with(start));
        if has_failed && !result.starts_with("[exit status 0]") {
            return vec![format!("`{}` failed: {}", self.id, head_and_tail(result, QUOTED_BYTES))];
        }
        let json = serde_json::from_str(result).unwrap_or_default();
        let mut grave = Vec::new();
        find_grave(&json, &self.fails_on, &mut grave);
        let objection =
            |finding| format!("`{}` found this. {}", self.id, outline(&json!({"finding": finding}).to_string()));
        grave.into_iter().map(objection).collect()
    }

    /// The answer that delivers `result`. If the step has a [`back_to`](Self::back_to) and the result holds
    /// [`objections`](Self::objections), the answer also sends that step back.
    pub fn answer(&self, result: impl Into<Text>) -> Answer {
        let result = result.into();
        let Some(checked) = &self.back_to else { return Answer::text(result) };
        let objections = self.objections(&result);
        if objections.is_empty() {
            return Answer::text(result);
        }
        Answer { text: Some(result), ..Answer::send_back(Some(checked), objections) }
    }
}

fn find_grave<'a>(value: &'a Value, severities: &[String], grave: &mut Vec<&'a Value>) {
    let is_grave = |severity: &str| severities.iter().any(|listed| listed.eq_ignore_ascii_case(severity));
    match value {
        _ if value["severity"].as_str().is_some_and(is_grave) => grave.push(value),
        Value::Object(fields) => fields.values().for_each(|field| find_grave(field, severities, grave)),
        Value::Array(items) => items.iter().for_each(|item| find_grave(item, severities, grave)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use crate::{Answer, Next, Step};

    fn audit() -> Step {
        Step { id: "audit".into(), back_to: Some("code".into()), fails_on: vec!["high".into()], ..Step::default() }
    }

    #[test]
    fn a_check_fails_by_an_exit_status_or_by_a_listed_severity_at_any_depth() {
        for (result, objections) in [
            ("[exit status 0]\nok", 0),
            ("[exit status 101]\nfailed", 1),
            ("[ended by signal 9]", 1),
            ("[failed] the call was refused", 1),
            ("It is high time.", 0),
            (r#"{"findings": [{"severity": "low"}]}"#, 0),
            (r#"{"files": [{"findings": [{"severity": "HIGH"}, {"severity": "high"}]}]}"#, 2),
        ] {
            assert_eq!(audit().objections(result).len(), objections, "{result}");
        }
    }

    #[test]
    fn only_a_step_with_back_to_sends_work_back() {
        let result = r#"{"severity": "high"}"#;
        let answer = audit().answer(result);
        assert!(matches!(answer.next, Next::SendBack { step: Some(step), .. } if step == "code"));
        assert_eq!(answer.text.as_deref(), Some(result));
        assert_eq!(Step { back_to: None, ..audit() }.answer(result), Answer::text(result));
    }
}
