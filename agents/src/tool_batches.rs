//! Runs the tool calls of one reply: those that are independent of each other side by side, and the others in turn.

use futures::future::join_all;
use guildhall_protocol::text::some;
use guildhall_protocol::{Effect, Picture, READ_RESULT, Text, ToolCall};

use crate::{AgentError, Context, large_results, sources};

/// What a model is shown of one call.
pub struct Shown {
    pub result: Text,
    /// Under which name its table is kept, and whether its query has made a number up.
    pub note: Option<Text>,
    pub pictures: Vec<Picture>,
}

/// Parts the calls into batches, of which each may run at once.
pub fn of<'c>(cx: &Context, calls: &'c [ToolCall]) -> Vec<&'c [ToolCall]> {
    let tools = &cx.briefing().setup.tools;
    let only_reads = |call: &ToolCall| tools.get(&call.name).is_none_or(|tool| tool.effect == Effect::ReadOnly);
    let mut batches = Vec::new();
    let mut names = Vec::new();
    let mut start = 0;
    for (place, call) in calls.iter().enumerate() {
        let name = cx.name_asked_for(&call.name, &call.arguments);
        // A query may read the result of a call before it, or replace it.
        let must_wait = call.arguments.to_lowercase().contains("results.") || (name.is_some() && names.contains(&name));
        if place > 0 && (must_wait || !only_reads(call) || !only_reads(&calls[place - 1])) {
            batches.push(&calls[start..place]);
            names.clear();
            start = place;
        }
        names.push(name);
    }
    batches.push(&calls[start..]);
    batches
}

pub async fn run(cx: &Context, batch: &[ToolCall]) -> Result<Vec<Shown>, AgentError> {
    let mut running = Vec::new();
    let mut numbers = Vec::new();
    for call in batch {
        running.push(large_results::call(cx, call));
        numbers.push(cx.last_call());
    }
    let mut shown = Vec::new();
    for ((call, number), result) in batch.iter().zip(numbers).zip(join_all(running).await) {
        let pictures = if call.name == READ_RESULT { Vec::new() } else { cx.pictures_of_call(number) };
        shown.push(Shown { result, note: note_on_table(cx, call, number).await?, pictures });
    }
    Ok(shown)
}

async fn note_on_table(cx: &Context, call: &ToolCall, number: u32) -> Result<Option<Text>, AgentError> {
    let Some(table) = cx.table_of_call(number).filter(|_| call.name != READ_RESULT) else { return Ok(None) };
    let mut note = format!("\n\n[{}, kept as {}.]", some(table.rows as f64, "row"), table.key());
    if cx.properties_of(&call.name).queries_tables && call.arguments.contains(|sign: char| sign.is_ascii_digit()) {
        let cx = cx.share();
        let look = move || sources::warning_of_invention(cx.briefing(), &cx.own_calls(number).0);
        note.extend(tokio::task::spawn_blocking(look).await?);
    }
    Ok(Some(note.into()))
}
