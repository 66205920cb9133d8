//! What `guildhall tools` prints.

use guildhall::{Error, Guildhall, ToolInfo, ToolList};
use guildhall_protocol::text::excerpt;
use serde_json::json;

use crate::{Exit, print};

pub fn list(list: &ToolList, json: bool) -> Result<Exit, Error> {
    if json {
        print::json(&list.tools)?;
    } else {
        let width = list.tools.iter().map(|tool| tool.name.len()).max().unwrap_or_default();
        let row = |[name, effect, policy, about]: [&str; 4]| format!("{name:width$}  {effect:10}  {policy:7}  {about}");
        print::out(&row(["TOOL", "EFFECT", "POLICY", "DESCRIPTION"]))?;
        for tool in &list.tools {
            let effect = json!(tool.effect);
            print::out(&row([
                &tool.name,
                effect.as_str().unwrap_or_default(),
                &tool.policy.to_string(),
                &about(tool),
            ]))?;
        }
    }
    Ok(list.faults.iter().map(print::error).max().unwrap_or(Exit::Done))
}

fn about(tool: &ToolInfo) -> String {
    let allowed: Vec<String> = tool.allow.iter().map(|prefix| prefix.join(" ")).collect();
    if allowed.is_empty() { excerpt(&tool.description, 70) } else { format!("Unasked: {}", allowed.join(", ")) }
}

/// Before stored tasks go on: one that needs such a tool will wait at a gate.
pub fn warn(hall: &Guildhall) {
    hall.tools().faults.iter().for_each(|fault| print::note(&format!("warning: {fault}")));
}
