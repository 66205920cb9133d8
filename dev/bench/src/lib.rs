//! The standard task: a plan, three Executors that each call a tool, a draft, a rejection, a second draft and a pass.
//!
//! Invariant: an answer depends only on its request, so any number of tasks can run at once, and a resumed task gets
//! the same answers.

use guildhall::model::{Completion, ToolCall};
use serde_json::json;

pub const GOAL: &str = "Report each project's spending against its budget, from notes.md.";
pub const NOTES: &str = include_str!("../notes.md");
pub const MODEL_CALLS: u64 = 11;
pub const TOOL_CALLS: u64 = 3;

const PROJECTS: [&str; 3] = ["atlas", "beacon", "cedar"];
const FINDING: &str = "Atlas spent 134,500 USD of 120,000 USD. Beacon spent 71,250 USD of 80,000 USD. \
                       Cedar spent 52,300 USD of 45,000 USD.";

fn first_draft() -> String {
    format!("Atlas and Cedar are over budget, and Beacon is within it.\n\n{FINDING}")
}

pub fn final_draft() -> String {
    format!("{}\n\nOwner: Finance.", first_draft())
}

/// What `role` answers. `has_result` says whether a tool has answered yet, and `sees` whether the prompt holds a text.
pub fn answer(role: &str, has_result: bool, sees: impl Fn(&str) -> bool) -> Completion {
    Completion::text(match role {
        "planner" => plan(),
        "executor" if has_result => FINDING.into(),
        "executor" => return Completion::calls(vec![ToolCall::new("call_1", "read_file", r#"{"path": "notes.md"}"#)]),
        "writer" if sees("MISSING-OWNER") => final_draft(),
        "writer" => first_draft(),
        _ => review(sees("Owner: Finance")),
    })
}

fn plan() -> String {
    let subtask = |id: &str, description: String, role: &str, depends_on: &[&str], expected: &str| json!({"id": id, "description": description, "role": role, "depends_on": depends_on, "priority": 1, "expected_output": expected});
    let find = |name| {
        subtask(
            name,
            format!("Find the budget and spending of {name} in notes.md."),
            "executor",
            &[],
            "Budget, spending and status.",
        )
    };
    let write = subtask("report", "Write the report.".into(), "writer", &PROJECTS, "A short report.");
    json!({"subtasks": PROJECTS.map(find).into_iter().chain([write]).collect::<Vec<_>>()}).to_string()
}

fn review(passes: bool) -> String {
    let fine = json!({"reason": "No fault found.", "pass": true});
    let objection = json!({"reason": "MISSING-OWNER: the report does not say who follows up.", "pass": false});
    let completeness = if passes { &fine } else { &objection };
    json!({"completeness": completeness, "consistency": fine, "accuracy": fine, "format": fine, "constraints": fine, "rework": null})
        .to_string()
}
