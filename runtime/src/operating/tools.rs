//! Trying a tool outside any task.

use guildhall_config::PAGE_BYTES;
use guildhall_protocol::{Effect, Error, ErrorKind, Policy, Submission};
use guildhall_tools::ToolContext;

use crate::hall::Guildhall;

impl Guildhall {
    /// Calls a tool with arguments in JSON, and records nothing. The caller stands for the person who would confirm
    /// it; a denied tool is refused. The tool's own error is of the kind [`ErrorKind::Failed`].
    pub async fn call_tool(&self, name: &str, arguments: impl ToString) -> Result<String, Error> {
        let (team, tool) = (&self.0.team, self.0.today().offered_tool(name)?);
        let masked = |text: String| team.secrets.mask(text).to_string();
        if tool.spec().policy == Policy::Deny {
            let hint = format!("set another `policy` in [tools.{name}]");
            return Err(Error::invalid(format!("the tool `{name}` is denied by policy"), hint));
        }
        let arguments = tool
            .check(&arguments.to_string())
            .map_err(|fault| Error::invalid(masked(fault), format!("its schema is {}", tool.spec().parameters)))?;
        let submission = Submission { workspace: self.0.today().workspace.clone(), ..Submission::default() }.into();
        let id = team.world.task_id();
        let context = ToolContext::new(id, submission, team.kit().guarded.clone(), team.secrets.clone(), PAGE_BYTES);
        context.clone().learn_env_secrets().await;
        tool.within_limits(async { tool.call(arguments, context.keyed(id.to_string())).await })
            .await
            .map(masked)
            .map_err(|error| {
                let hint = match error.is_definite() || tool.spec().effect != Effect::Effectful {
                    true => "mend the cause and call it again",
                    false => "it may have taken effect, so find out before you call it again",
                };
                Error::new(ErrorKind::Failed, masked(error.to_string()), hint)
            })
    }
}
