//! The roundtable and the development team.

mod command;
mod seats;
pub mod team;
mod verdicts;

use serde_json::{Value, json};

const REQUIREMENT: &str = "Sort the list of orders by date. The newest order comes first.";
const QUOTE: &str = "the newest order  comes first";

fn context() -> Value {
    let criterion =
        json!({"quote": QUOTE, "criterion": "Newest first.", "check": "List two orders.", "is_checkable": true});
    json!({"title": "Sorted orders", "constraints": [], "out_of_scope": [], "acceptance": [criterion], "risks": [], "topics": []})
}

fn finding(kind: &str, severity: &str, quote: &str) -> Value {
    json!({"quote": quote, "claim": "A claim.", "kind": kind, "severity": severity, "recommendation": "Mind it."})
}

/// It has one sound finding beside `more`.
fn opinion(stance: &str, more: &[Value]) -> Value {
    let findings = [&[finding("design", "info", QUOTE)], more].concat();
    let tasks = [json!({"title": "Sort the query", "criteria": [1, 9]})];
    json!({"findings": findings, "missing_information": [], "tasks": tasks, "summary": "In short.", "stance": stance})
}

/// What a model with no objection says to this prompt.
fn agreeable(prompt: &str) -> String {
    match () {
        () if prompt.contains("Write the context pack") => context().to_string(),
        () if prompt.contains("You are one expert") => opinion("support", &[]).to_string(),
        () => "Some advice.".into(),
    }
}
