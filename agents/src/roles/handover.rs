use guildhall_protocol::{Answer, FAILED, Finding, Grade, excerpt, outline};
use guildhall_roundtable::{Execution, TEAM_RESULT};
use serde_json::{Value, json};

use crate::{Agent, AgentError, Context, checks};

/// Reports a change as the journal has it, whatever any model has said of it. It calls no model.
pub struct Handover;

impl Agent for Handover {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let inputs = &cx.briefing().inputs;
        let named = |id: &str| {
            let found = inputs.iter().find(|finding| finding.step.id == id);
            found.ok_or_else(|| AgentError::new(format!("the handover must depend on a step `{id}`")))
        };
        let [plan, diff, audit, test, commit] = ["plan", "diff", "audit", "test", "commit"].map(named);
        let (plan, diff, audit, test, commit) = (plan?, diff?, audit?, test?, commit?);
        let passes = |check: &Finding| checks::objections(&check.step, &check.text).is_empty();
        let has_failed =
            |input: &Finding| input.step.back_to.is_some() && !passes(input) && why_not_run(input).is_none();
        let (state, headline) = match () {
            () if !passes(diff) => (Execution::NotExecuted, "Nothing was changed"),
            () if inputs.iter().any(has_failed) => {
                (Execution::ExecutedUnverified, "The change has NOT passed its checks, and a person let it through")
            }
            () if !passes(test) => {
                (Execution::ExecutedUnverified, "The change has passed its audit, but its tests did NOT run")
            }
            () => (Execution::ExecutedReviewed, "The change has passed its audit and its tests"),
        };
        let word = |check| match why_not_run(check) {
            Some(_) => "did NOT run",
            None if passes(check) => "passed",
            None => "FAILED",
        };
        let (mut result, place): (serde_json::Map<String, Value>, _) = match why_not_run(commit) {
            Some(why) => {
                let worktree = named("worktree").map_or("", |worktree| worktree.text.trim());
                let fields = [("commit", Value::Null), ("worktree", worktree.into())];
                let place = format!(
                    "It is NOT committed, and stays in the worktree `{worktree}`. The reason: {}",
                    excerpt(why, 400)
                );
                (fields.map(|(name, value)| (name.into(), value)).into_iter().collect(), place)
            }
            None => {
                let committed: serde_json::Map<_, _> = serde_json::from_str(&commit.text)?;
                let branch = committed.get("branch").and_then(Value::as_str).unwrap_or_default();
                let place = format!("It is on the branch `{branch}`.");
                (committed, place)
            }
        };
        let files = diff.text.split("\ndiff --git").next().unwrap_or_default();
        let report = format!(
            "# {}\n\n{headline} (`{state}`). {place}\n\n## Changed\n\n{}\n\n## Audit: {}\n\n{}\n\n\
             ## Tests: {}\n\n{}\n\n## The plan that was approved\n\n{}",
            excerpt(cx.goal(), 120),
            as_code(files),
            word(audit),
            outline(&audit.text),
            word(test),
            as_code(&checks::ends_of(&test.text)),
            outline(&plan.text),
        );
        let verdicts = [
            ("execution_result_state", json!(state)),
            ("audit_passed", json!(passes(audit))),
            ("tests_ran", json!(why_not_run(test).is_none())),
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

/// An optional step that gave no result of its own, as when its call was denied or refused, has the lowest grade.
fn why_not_run(step: &Finding) -> Option<&str> {
    step.text.strip_prefix(FAILED).filter(|_| step.grade == Some(Grade::D))
}

/// Indented, since a program's output may hold any fence.
fn as_code(text: &str) -> String {
    text.trim_end().split(['\n', '\r']).map(|line| format!("    {line}")).collect::<Vec<_>>().join("\n")
}
