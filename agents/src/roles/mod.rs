//! The built-in agents. A scenario's roles name them, and supply their prompts, models and tools.

mod action;
mod checker;
mod executor;
mod joiner;
mod planner;
mod publisher;
mod reviewer;
mod router;
mod rules;
mod writer;

use std::collections::BTreeMap;

pub use publisher::dry_run;
use serde_json::Value;

use crate::{SharedAgent, share};

pub fn built_in() -> BTreeMap<String, SharedAgent> {
    BTreeMap::from([
        ("planner".into(), share(planner::Planner)),
        ("executor".into(), share(executor::Executor)),
        ("writer".into(), share(writer::Writer)),
        ("checker".into(), share(checker::Checker)),
        ("rules".into(), share(rules::RuleKeeper)),
        ("action".into(), share(action::Action)),
        ("publisher".into(), share(publisher::Publisher)),
        ("join".into(), share(joiner::Joiner)),
        ("router".into(), share(router::Router)),
        ("reviewer".into(), share(reviewer::Reviewer)),
    ])
}

/// The schema of an object with exactly these properties, which is the only kind that strict servers take.
fn closed_object(properties: Value) -> Value {
    let required = properties.as_object().into_iter().flat_map(|properties| properties.keys().cloned()).collect();
    // `json!` would copy the properties.
    let fields = [("type", "object".into()), ("properties", properties), ("required", required)];
    fields.into_iter().chain([("additionalProperties", Value::Bool(false))]).collect()
}

pub(crate) fn not_empty(text: &str) -> Result<String, String> {
    if text.is_empty() { Err("it is empty".into()) } else { Ok(text.into()) }
}
