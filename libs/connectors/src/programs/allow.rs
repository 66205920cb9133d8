//! The allow-list of `run_command`.
//!
//! The Coordinator takes the stricter of a tool's pinned policy and that of the call. So a tool with a list is pinned
//! as `auto`, and each call that is not on the list is tightened to `confirm`. The list ends the tool's description:
//! that tells the model, and pins the list with the task.

use guildhall_protocol::{Policy, ToolSpec, Trust};
use guildhall_tools::Tool;
use serde_json::json;

const LEAD: &str = " A person is asked first, unless argv begins with one of: ";

/// Lets these prefixes run unasked if the tool's policy is `confirm`. Any other policy stands.
pub fn with_allow_list(mut tool: Tool, prefixes: Vec<Vec<String>>) -> Tool {
    if tool.spec().policy == Policy::Confirm && !prefixes.is_empty() {
        let description = format!("{}{LEAD}{}", tool.spec().description, json!(prefixes));
        tool = tool.described(description).policy(Policy::Auto);
    }
    let today = allow_list(tool.spec());
    tool.tightened_by(move |arguments, pinned, risk| {
        let argv = super::argv(arguments);
        // No list covers a command that has the network, or no sandbox.
        let allows =
            |list: &Vec<Vec<String>>| risk.trust == Trust::Tool && list.iter().any(|prefix| argv.starts_with(prefix));
        if today.iter().chain(&allow_list(pinned)).all(allows) { Policy::Auto } else { Policy::Confirm }
    })
}

/// The only prefixes that run unasked, if the tool has such a list.
pub fn allow_list(tool: &ToolSpec) -> Option<Vec<Vec<String>>> {
    let (_, list) = tool.description.split_once(LEAD).filter(|_| tool.name == super::RUN_COMMAND)?;
    serde_json::from_str(list).ok()
}
