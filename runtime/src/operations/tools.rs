//! Trying a tool outside any task.

use guildhall_config::PAGE_BYTES;
use guildhall_protocol::{Effect, Error, ErrorKind, Policy};

use crate::engine::Engine;

pub async fn call_tool(engine: &Engine, name: &str, arguments: &str) -> Result<String, Error> {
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
    let context = engine.tool_context(id, &config.workspace, PAGE_BYTES);
    context.clone().learn_env_secrets().await;
    tool.within_limits(async { tool.call(arguments, context.keyed(id.to_string())).await }).await.map(masked).map_err(
        |error| {
            let hint = if error.is_definite() || tool.spec().effect != Effect::Effectful {
                "mend the cause and call it again"
            } else {
                "it may have taken effect, so find out before you call it again"
            };
            Error::new(ErrorKind::Failed, masked(error.to_string()), hint)
        },
    )
}
