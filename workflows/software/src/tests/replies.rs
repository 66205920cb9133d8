//! A requirement, and what a roundtable's models reply to it. The stories in `tests` use this file too.

use serde_json::{Value, json};

pub const REQUIREMENT: &str = "Sort the list of orders by date. The newest order comes first.";
pub const QUOTE: &str = "the newest order  comes first";

pub fn context() -> Value {
    let criterion =
        json!({"quote": QUOTE, "criterion": "Newest first.", "check": "List two orders.", "is_checkable": true});
    json!({"title": "Sorted orders", "constraints": [], "out_of_scope": [], "acceptance": [criterion], "risks": [], "topics": []})
}

pub fn finding(kind: &str, severity: &str, quote: &str) -> Value {
    json!({"quote": quote, "claim": "A claim.", "kind": kind, "severity": severity, "recommendation": "Mind it."})
}

/// The opinion has one sound finding beside `more`.
pub fn opinion(stance: &str, more: &[Value]) -> Value {
    let findings = [&[finding("design", "info", QUOTE)], more].concat();
    let tasks = [json!({"title": "Sort the query", "criteria": [1, 9]})];
    json!({"findings": findings, "missing_information": [], "tasks": tasks, "summary": "In short.", "stance": stance})
}

/// The verdict, and each escalation's rule and person.
pub fn outcome(result: &Value) -> String {
    let escalations =
        result["escalations"].as_array().unwrap().iter().map(|one| format!("; {} {}", one["rule"], one["role"]));
    escalations.fold(result["verdict"].to_string(), |all, one| all + &one).replace('"', "")
}
