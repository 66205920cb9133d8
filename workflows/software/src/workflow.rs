//! The workflow as it is registered: how its tasks come out, and the way from a roundtable to the change it asks for.

use std::path::Path;

use guildhall_config::NewTask;
use guildhall_config::workflow::{Outcome, RelatedTask, TaskFiles, Workflow};
use guildhall_protocol::{Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::handover::Handover;
use crate::verdict::DeriveVerdict;
use crate::{Execution, RESULT, Review, TEAM_RESULT, Verdict, registry};

const ROUNDTABLE: &str = include_str!("../scenarios/roundtable.toml");

/// The scenarios `roundtable` and `team`, with their code.
pub fn workflow() -> Workflow {
    Workflow::new()
        .scenario("roundtable", for_this_build(ROUNDTABLE))
        .scenario("team", for_this_build(include_str!("../scenarios/team.toml")))
        .code("verdict", DeriveVerdict)
        .code("handover", Handover)
        .tools_from(|environment| vec![registry::choose_seats(environment)])
        .checks(registry::checks)
        .outcome(outcome)
        .hand_over("roundtable", hand_over)
        .update_files(with_progress)
}

/// A role may name only tools that there are, and a build without SQL has neither `sql_query` nor `search`.
fn for_this_build(scenario: &str) -> String {
    if cfg!(feature = "sql") {
        return scenario.into();
    }
    scenario.replace(r#", "sql_query"]"#, "]").replace(r#""grep", "search""#, r#""grep""#)
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Continue => Self::Passed,
            Verdict::NeedsHumanReview => Self::NeedsReview,
            Verdict::Blocked => Self::Failed,
        }
    }
}

/// A field of one of the files in JSON.
fn field<T: DeserializeOwned>(files: &TaskFiles, file: &str, name: &str) -> Option<T> {
    let json: Value = serde_json::from_str(files.get(file)?).ok()?;
    T::deserialize(json.get(name)?).ok()
}

fn execution(files: &TaskFiles) -> Option<Execution> {
    field(files, TEAM_RESULT, "execution_result_state")
}

/// A step that has left neither a verdict nor a checked change has failed.
fn outcome(files: &TaskFiles) -> Outcome {
    match field::<Verdict>(files, RESULT, "verdict") {
        Some(verdict) => verdict.into(),
        None if execution(files) == Some(Execution::ExecutedReviewed) => Outcome::Passed,
        None => Outcome::Failed,
    }
}

fn review_in(files: &TaskFiles) -> Option<Review> {
    Review::stored(|name| files.get(name).cloned())
}

/// Gives `task` the requirement, the tasks and the acceptance criteria of a roundtable.
fn hand_over(roundtable: &RelatedTask, task: NewTask, workspace: &Path) -> Result<NewTask, Error> {
    let id = roundtable.id.short();
    let Some(review) = review_in(&roundtable.files) else {
        let hint = "`guildhall roundtable FILE` holds one";
        return Err(Error::new(ErrorKind::Invalid, format!("task {id} is no roundtable"), hint));
    };
    let escalations = review.result.escalations.iter();
    let open_points: Vec<String> = escalations.map(|one| format!("For the {}: {}", one.role, one.reason)).collect();
    if review.result.verdict == Verdict::Blocked {
        let message =
            format!("the roundtable {id} has blocked this. {}", open_points.first().map_or("", String::as_str));
        return Err(Error::new(ErrorKind::Conflict, message, "mend the requirement, and hold another roundtable"));
    }
    if !workspace.starts_with(&roundtable.workspace) && !roundtable.workspace.starts_with(workspace) {
        let message = format!("the roundtable {id} was held on {}", roundtable.workspace.display());
        return Err(Error::new(ErrorKind::Conflict, message, "run the team there, or hold another roundtable here"));
    }
    let criteria = review.pack.acceptance_criteria.iter();
    let criteria: Vec<_> = criteria.map(|one| format!("{}: {} Check: {}", one.id, one.criterion, one.check)).collect();
    let tasks = review.tasks().tasks.into_iter();
    let tasks: Vec<_> = tasks.map(|one| format!("{}: {} {}", one.id, one.title, one.criteria.join(" "))).collect();
    Ok(task
        .input("requirement", &review.pack.requirement)
        .input("tasks", tasks.join("\n"))
        .input("acceptance_criteria", criteria.join("\n"))
        .input("open_points", open_points.join("\n"))
        .or_goal(&review.result.title))
}

/// Has a roundtable's files say how far its work has come. The newest task that has changed anything counts.
fn with_progress(files: TaskFiles, handed_to: &[RelatedTask]) -> TaskFiles {
    let Some(mut review) = review_in(&files) else { return files };
    for task in handed_to {
        let unfinished = if task.has_acted { Execution::ExecutedUnverified } else { Execution::NotExecuted };
        let state = execution(&task.files).unwrap_or(unfinished);
        if state != Execution::NotExecuted {
            review.result.execution_result_state = state;
            review.result.execution_task = Some(task.id.to_string());
            break;
        }
    }
    review.files()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_experts_have_sql_query_and_search_exactly_if_the_build_has() {
        let scenario: toml::Value = toml::from_str(&super::for_this_build(super::ROUNDTABLE)).unwrap();

        let tools = scenario["roles"]["expert"]["tools"].as_array().unwrap();

        assert_eq!(tools.contains(&"sql_query".into()), cfg!(feature = "sql"));
        assert_eq!(tools.contains(&"search".into()), cfg!(feature = "sql"));
    }
}
