//! Child processes, and `run_command`.

mod allow;
mod children;
mod launch;
mod runner;

use std::sync::Arc;

pub use allow::{allow_list, with_allow_list};
pub use children::{Child, Children};
use guildhall_tools::Tool;
pub use launch::{Launch, find_program};
pub use runner::{Launcher, Runner};
use serde_json::{Value, json};

use crate::template::Variables;
use crate::{Fault, ToolConfig};

pub const RUN_COMMAND: &str = "run_command";

pub fn contract() -> Tool {
    let argv = json!({"type": "array", "items": {"type": "string"}, "minItems": 1});
    let parameters = json!({"type": "object", "properties": {"argv": argv}, "required": ["argv"]});
    let description = "Run a program in the workspace. argv is the program, then each argument. There is no shell.";
    crate::connectors::contract(RUN_COMMAND, description, parameters)
}

pub fn run_command(
    contract: Tool,
    config: &ToolConfig,
    variables: &Variables,
    launcher: &Launcher,
) -> Result<Tool, Fault> {
    let runner = Arc::new(Runner::new(config, variables, launcher)?.sandboxed());
    let tool = runner.describe(contract.timeout(runner.backstop()), argv);
    Ok(tool.played_by(move |arguments, context| {
        let runner = runner.clone();
        async move { runner.run(&argv(&arguments), &context).await }
    }))
}

pub fn argv(arguments: &Value) -> Vec<String> {
    serde_json::from_value(arguments["argv"].clone()).unwrap_or_default()
}
