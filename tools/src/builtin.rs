use guildhall_protocol::{ASK_HUMAN, Purpose, REPORT_PROBLEM, Reveals};
use serde_json::{Value, json};

use crate::{Databases, Tool, ToolError, calculate, files};

/// The name of the built-in search. A user's own tool of this name takes its place.
pub const SEARCH: &str = "search";

/// The tools that every runtime has.
pub fn built_in() -> Vec<Tool> {
    let question = json!({"question": {"type": "string", "minLength": 1}});
    let problem = json!({
        "kind": {"type": "string", "enum": ["missing_data", "plan_cannot_work"]},
        "reason": {"type": "string", "description": "What exactly is missing or impossible"},
        "step": {"type": "string", "description": "The id of the earlier step that should supply the missing data"},
    });
    let mut tools = vec![
        files::read_file().reads_files().short_results(),
        files::list_files().searches_files().second_hand().revealing(Reveals::Nothing),
        files::grep().searches_files(),
        files::write_file().ungraded().revealing(Reveals::Nothing),
        files::edit_file().ungraded(),
        files::delete_file().ungraded().revealing(Reveals::Nothing),
        calculate::calculate().ungraded().short_results().dispensable().revealing(Reveals::Nothing),
        control(
            ASK_HUMAN,
            "Ask the person who set the goal something that only they can know.",
            question,
            &["question"],
        )
        .purpose(Purpose::Question)
        .revealing(Reveals::Public),
        control(REPORT_PROBLEM, "Give up, because data is missing or the plan cannot work.", problem, &["reason"])
            .purpose(Purpose::Problem)
            .short_results()
            .dispensable(),
    ];
    #[cfg(feature = "sql")]
    tools.push(files::search().searches_files());
    tools.extend(Databases::default().tool());
    tools
}

/// A tool that the runtime or the agent answers itself, so that only its contract is here.
fn control(name: &'static str, description: &str, properties: Value, required: &[&str]) -> Tool {
    let unanswered = move |_: Value, _| async move {
        Err::<(), _>(ToolError::failed(format!(
            "`{name}` did nothing, since only an agent can call it, and not beside another call"
        )))
    };
    Tool::read_only(name, description, unanswered)
        .with_parameters(json!({"type": "object", "properties": properties, "required": required}))
}
