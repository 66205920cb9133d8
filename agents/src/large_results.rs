//! A large result is on the blackboard. The model gets its first page, and a tool to read on.

use std::sync::{Arc, LazyLock};

use futures::FutureExt;
use futures::future::BoxFuture;
use guildhall_protocol::text::pages;
use guildhall_protocol::{Briefing, READ_RESULT, Text, ToolCall, ToolSpec};
use serde::Deserialize;
use serde_json::json;

use crate::{AgentError, Context};

pub static TOOL: LazyLock<Arc<ToolSpec>> = LazyLock::new(|| {
    let properties = json!({"key": {"type": "string"}, "page": {"type": "integer"}});
    let parameters = json!({"type": "object", "properties": properties, "required": ["key", "page"]});
    Arc::new(ToolSpec::new(
        READ_RESULT.into(),
        "Read another page of a long result, by the key that its first page gives.".into(),
        parameters,
    ))
});

#[derive(Deserialize)]
struct Place {
    key: String,
    page: usize,
}

/// Starts a model's call. It gives what the model is shown.
pub fn call<'a>(cx: &'a Context, call: &'a ToolCall) -> BoxFuture<'a, Text> {
    let briefing = cx.briefing();
    let page_bytes = briefing.setup.page_bytes(&briefing.step.role);
    let shown = match (call.name == READ_RESULT).then(|| serde_json::from_str::<Place>(&call.arguments)) {
        Some(Ok(place)) => {
            let unknown = |error| AgentError::new(format!("{error}; only a result that names a next page has one"));
            cx.board(&place.key).map(move |whole| page(&whole.map_err(unknown)?, &place, page_bytes)).boxed()
        }
        Some(Err(fault)) => std::future::ready(Err(AgentError::new(format!("bad arguments: {fault}")))).boxed(),
        None => {
            let running = cx.tool(&call.name, &call.arguments);
            let number = cx.last_call();
            running.map(move |whole| first_page(cx, number, whole?)).boxed()
        }
    };
    shown.map(|shown| shown.unwrap_or_else(|error| format!("Error: {error}").into())).boxed()
}

/// What a model is shown of the result of the call with this number.
pub fn first_page(cx: &Context, number: u32, whole: Text) -> Result<Text, AgentError> {
    let Briefing { setup, step, .. } = cx.briefing();
    match setup.key_if_large(step, number, &whole) {
        Some(key) => page(&whole, &Place { key, page: 1 }, setup.page_bytes(&step.role)),
        None => Ok(whole),
    }
}

fn page(whole: &str, Place { key, page }: &Place, page_bytes: usize) -> Result<Text, AgentError> {
    let pages = pages(whole, page_bytes);
    let last = pages.len();
    let text = page.checked_sub(1).and_then(|index| pages.get(index));
    let text = text.ok_or_else(|| AgentError::new(format!("`{key}` has the pages 1 to {last}")))?;
    let next = json!({"key": key, "page": page + 1});
    let onward = if *page < last { format!(" To read on, call {READ_RESULT} {next}.") } else { String::new() };
    Ok(format!("{text}\n[Page {page} of {last}.{onward}]").into())
}
