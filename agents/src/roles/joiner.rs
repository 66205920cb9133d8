use guildhall_protocol::json::as_text;
use guildhall_protocol::{Answer, FAILED};
use serde_json::{Map, Value};

use crate::{Agent, AgentError, Context, items};

/// Puts the results of earlier steps together, the latest first. It calls no model.
pub struct Joiner;

impl Agent for Joiner {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let steps = cx.briefing().setup.scenario.steps.iter().rev();
        let results = steps.filter_map(|step| cx.findings().find(|(id, _)| *id == step.id));
        let joined = results
            .map(|(step, result)| items::block_of(cx, step).unwrap_or_else(|| as_markdown(step, result)))
            .collect::<Vec<_>>()
            .join("\n\n");
        items::with_whole_tables(cx, &joined).await
    }
}

/// Each field of a JSON object becomes a section.
fn as_markdown(step: &str, result: &str) -> String {
    if let Some(reason) = result.strip_prefix(FAILED) {
        return format!("The step `{step}` failed: {reason}");
    }
    let Ok(fields) = serde_json::from_str::<Map<String, Value>>(result) else { return result.trim().into() };
    let section = |(name, value): (String, Value)| {
        let (first, rest) = name.split_at(name.ceil_char_boundary(1));
        let body = match value {
            Value::Array(items) if items.is_empty() => "None.".into(),
            Value::Array(items) => items.iter().map(|item| format!("- {}\n", as_text(item))).collect(),
            other => as_text(&other),
        };
        format!("## {}{}\n\n{}", first.to_uppercase(), rest.replace('_', " "), body.trim())
    };
    fields.into_iter().map(section).collect::<Vec<_>>().join("\n\n")
}
