//! The code step `handover`.

use guildhall_agents::{Agent, AgentError, Context};
use guildhall_protocol::json::outline;
use guildhall_protocol::text::{excerpt, head_and_tail};
use guildhall_protocol::{Answer, Finding};
use serde_json::{Map, Value, json};

use crate::{Execution, TEAM_RESULT};

/// How much of the tests' output the report quotes.
const TEST_OUTPUT_BYTES: usize = 6_000;

/// Reports a change as the journal has it, whatever any model has said of it. It calls no model.
pub struct Handover;

impl Agent for Handover {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let named = |id: &str| {
            let found = cx.dependencies().iter().find(|finding| finding.step.id == id);
            found.ok_or_else(|| AgentError::new(format!("the handover must depend on a step `{id}`")))
        };
        let plan = named("plan")?;
        let diff = named("diff")?;
        let audit = named("audit")?;
        let test = named("test")?;
        let commit = named("commit")?;

        let has_failed = |input: &Finding| input.step.back_to.is_some() && !passes(input) && input.failure().is_none();
        let (state, headline) = if !passes(diff) {
            (Execution::NotExecuted, "Nothing was changed")
        } else if cx.dependencies().iter().any(has_failed) {
            (Execution::ExecutedUnverified, "The change has NOT passed its checks, and a person let it through")
        } else if !passes(test) {
            (Execution::ExecutedUnverified, "The change has passed its audit, but its tests did NOT run")
        } else {
            (Execution::ExecutedReviewed, "The change has passed its audit and its tests")
        };
        let mut result = Map::new();
        let place = if let Some(why) = commit.failure() {
            let worktree = named("worktree").map_or("", |worktree| worktree.text.trim());
            result.insert("commit".into(), Value::Null);
            result.insert("worktree".into(), worktree.into());
            format!("It is NOT committed, and stays in the worktree `{worktree}`. The reason: {}", excerpt(why, 400))
        } else {
            result = serde_json::from_str(&commit.text)?;
            format!("It is on the branch `{}`.", result.get("branch").and_then(Value::as_str).unwrap_or_default())
        };
        let files = diff.text.split("\ndiff --git").next().unwrap_or_default();
        let report = format!(
            "# {}\n\n{headline} (`{state}`). {place}\n\n## Changed\n\n{}\n\n## Audit: {}\n\n{}\n\n\
             ## Tests: {}\n\n{}\n\n## The plan that was approved\n\n{}",
            excerpt(cx.goal(), 120),
            as_code(files),
            standing(audit),
            outline(&audit.text),
            standing(test),
            as_code(&head_and_tail(&test.text, TEST_OUTPUT_BYTES)),
            outline(&plan.text),
        );
        let verdicts = [
            ("execution_result_state", json!(state)),
            ("audit_passed", json!(passes(audit))),
            ("tests_ran", json!(test.failure().is_none())),
            ("tests_passed", json!(passes(test))),
        ];
        result.extend(verdicts.map(|(name, value)| (name.into(), value)));
        Ok(Answer::text(report.as_str())
            .with_artifact("report.md", report + "\n")
            .with_artifact(TEAM_RESULT, format!("{:#}\n", Value::from(result)))
            .with_artifact("change.diff", if passes(diff) { &*diff.text } else { "" })
            .with_artifact("audit.json", &audit.text)
            .with_artifact("test-report.txt", &test.text))
    }
}

fn passes(check: &Finding) -> bool {
    check.step.objections(&check.text).is_empty()
}

fn standing(check: &Finding) -> &'static str {
    match check.failure() {
        Some(_) => "did NOT run",
        None if passes(check) => "passed",
        None => "FAILED",
    }
}

/// Indented, since a program's output may hold any fence.
fn as_code(text: &str) -> String {
    text.trim_end().split(['\n', '\r']).map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}
