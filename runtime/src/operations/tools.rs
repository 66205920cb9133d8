//! Calling a tool outside any task: to try it, or for an input's choices.

use std::collections::BTreeSet;
use std::path::Path;

use guildhall_config::PAGE_BYTES;
use guildhall_protocol::{Effect, Error, ErrorKind, Policy, ResultTable};
use guildhall_tools::results::{rows_in, table_of_list, table_of_records};

use crate::engine::Engine;

/// A longer list is of no use in a form.
const MAX_CHOICES: usize = 5_000;

pub async fn call_tool(engine: &Engine, name: &str, arguments: &str) -> Result<String, Error> {
    Ok(call(engine, name, arguments, &engine.current_config().workspace).await?.0)
}

/// The distinct values in the first column of a tool's table, or in its JSON list.
pub async fn choices(engine: &Engine, name: &str, workspace: &Path) -> Result<Vec<String>, Error> {
    let cannot = |hint| Error::invalid(format!("`{name}` cannot list choices"), hint);
    let spec = engine.current_config().offered_tool(name)?.spec().clone();
    if spec.effect != Effect::ReadOnly || spec.policy != Policy::Auto {
        return Err(cannot("name a tool that only reads, and whose policy is auto"));
    }
    let (output, table) = call(engine, name, "{}", workspace).await?;
    let as_list = || table_of_list(&serde_json::from_str::<Vec<_>>(&output).ok()?, name);
    let table = table.or_else(|| table_of_records(&output)).or_else(as_list);
    let rows = table.and_then(|table| rows_in(table.blob.content()?).ok()).filter(|rows| rows.len() <= MAX_CHOICES);
    let rows = rows.ok_or_else(|| cannot("have it return a table or a JSON list, of at most 5,000 rows"))?;
    let values = rows.into_iter().filter_map(|row| row.into_iter().next()?).filter(|value| !value.trim().is_empty());
    let mut seen = BTreeSet::new();
    Ok(values
        .map(|value| engine.secrets().mask(value).to_string())
        .filter(|value| seen.insert(value.clone()))
        .collect())
}

/// The tool's output, and the table that it has kept.
async fn call(
    engine: &Engine,
    name: &str,
    arguments: &str,
    workspace: &Path,
) -> Result<(String, Option<ResultTable>), Error> {
    let config = engine.current_config();
    let tool = config.offered_tool(name)?;
    let masked = |text: String| engine.secrets().mask(text).to_string();
    if tool.spec().policy == Policy::Deny {
        let hint = format!("set another `policy` in [tools.{name}]");
        return Err(Error::invalid(format!("the tool `{name}` is denied by policy"), hint));
    }
    let arguments = tool
        .check(arguments)
        .map_err(|fault| Error::invalid(masked(fault), format!("its schema is {}", tool.spec().parameters)))?;
    let id = engine.world().task_id();
    let context = engine.tool_context(id, workspace, PAGE_BYTES);
    context.clone().learn_env_secrets().await;
    let output = tool.within_limits(async { tool.call(arguments, context.clone().keyed(id.to_string())).await }).await;
    output.map(|output| (masked(output), context.take_kept())).map_err(|error| {
        let hint = if error.is_definite() || tool.spec().effect != Effect::Effectful {
            "mend the cause and call it again"
        } else {
            "it may have taken effect, so find out before you call it again"
        };
        Error::new(ErrorKind::Failed, masked(error.to_string()), hint)
    })
}
