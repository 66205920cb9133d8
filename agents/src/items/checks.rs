//! What is refused once a step's items are known, and before any of them is paid for.

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{ITEM, Informs, ItemList, Policy, Purpose, Step, same_name};
use serde_json::Value;

use super::ANSWER_COLUMN;
use crate::{AgentError, Context};

/// A built-in role that can read nothing would answer from the file's name.
pub fn can_read(cx: &Context) -> Result<(), AgentError> {
    let setup = &cx.briefing().setup;
    let role = &cx.settings().role;
    let is_built_in = setup.scenario.roles.get(role).is_some_and(|it| matches!(&*it.agent, "executor" | "writer"));
    let could_read = cx.tools().iter().filter_map(|name| setup.tools.get(name)).any(|tool| {
        let properties = &tool.properties;
        tool.policy != Policy::Deny && properties.purpose == Purpose::Ordinary && properties.informs != Informs::Nothing
    });
    if is_built_in && !could_read {
        return Err(AgentError::new(format!(
            "its role `{role}` has no tool that could read the files; give it `read_file`"
        )));
    }
    Ok(())
}

pub fn can_be_done_on(cx: &Context, list: &ItemList) -> Result<(), AgentError> {
    let step = cx.settings();
    if cx.writes_deliverable() && cx.deliverable_schema().is_some() {
        return Err(AgentError::new("it delivers a table, and the task asks for JSON; add a writer's step behind it"));
    }
    let mut columns: Vec<&str> = list.columns.iter().map(|column| column.name.as_str()).collect();
    if let Some(missing) = missing_column(step, &columns) {
        return Err(AgentError::new(format!("its items have no column {missing}")));
    }
    if let Some((written, column)) = misspelt_placeholder(cx, &columns) {
        return Err(AgentError::new(format!("`{written}` stands for nothing; write `{{{ITEM}.{column}}}`")));
    }
    // The fields of a tool's answers are not known yet.
    let schema: Value = step.schema.parse().unwrap_or_default();
    match schema["properties"].as_object() {
        Some(fields) => columns.extend(fields.keys().map(String::as_str)),
        None if step.tool.is_none() && schema.is_null() => columns.push(ANSWER_COLUMN),
        None => return Ok(()),
    }
    let renamed: Vec<String> = columns.iter().map(|name| format!("{ITEM}_{name}")).collect();
    let takes_its_rows = |later: &&Step| later.item_source().is_some_and(|(source, _)| source == step.id);
    let is_renamed =
        |later: &Step| later.item_columns().iter().any(|name| renamed.iter().any(|it| same_name(it, name)));
    for later in cx.briefing().setup.scenario.steps.iter().filter(takes_its_rows).filter(|later| !is_renamed(later)) {
        if let Some(missing) = missing_column(later, &columns) {
            return Err(AgentError::new(format!("the step `{}` would get no column {missing}", later.id)));
        }
    }
    Ok(())
}

/// The first column that the step names and its items lack, with those that they have.
fn missing_column(step: &Step, columns: &[&str]) -> Option<String> {
    let missing = step.item_columns().into_iter().find(|name| !columns.iter().any(|column| same_name(column, name)))?;
    Some(format!("`{missing}`; use one of these: {}", excerpt(&columns.join(", "), 1_000)))
}

/// Braces that name a column in a way that would stay as it is written, such as `{row.name}` or `{{item.name}}`.
fn misspelt_placeholder<'a>(cx: &Context, columns: &[&'a str]) -> Option<(String, &'a str)> {
    let step = cx.settings();
    let scenario = &cx.briefing().setup.scenario;
    // A model is shown its row in any case, so a plan's slip does no harm.
    scenario.steps.iter().find(|written| written.id == step.id)?;
    let text = format!("{} {}", step.description, step.arguments);
    text.match_indices('{').find_map(|(start, _)| {
        let (inside, rest) = text[start + 1..].split_once('}').filter(|(inside, _)| !inside.contains(['{', '"']))?;
        let (owner, name) = inside.trim().split_once('.').unwrap_or((inside.trim(), inside.trim()));
        let column = *columns.iter().find(|column| same_name(column, name))?;
        let is_doubled = text[..start].ends_with('{') && rest.starts_with('}');
        let is_other =
            step.depends_on.iter().any(|id| id == owner && step.item_source().is_none_or(|(source, _)| source != id))
                || scenario.inputs.iter().any(|input| input.name == owner)
                || ["goal", "date"].contains(&inside);
        let is_right = owner == ITEM && inside == inside.trim() && !is_doubled;
        let written = if is_doubled { format!("{{{{{inside}}}}}") } else { format!("{{{inside}}}") };
        (!is_right && !is_other).then_some((written, column))
    })
}
