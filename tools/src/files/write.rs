use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;
use similar::TextDiff;

use crate::{Tool, ToolContext, ToolError, Workspace};

#[derive(Deserialize, JsonSchema)]
struct WriteFile {
    /// The file's path in the workspace
    path: String,
    /// The whole new content
    content: String,
}

pub fn write_file() -> Tool {
    let write = |WriteFile { path, content }, context: ToolContext| {
        context.in_workspace(move |workspace, _| {
            workspace.write(&path, &content).map(|()| format!("Wrote {} bytes to `{path}`.", content.len()))
        })
    };
    Tool::idempotent("write_file", "Create or replace a file. Use it only when asked to save a file.", write).preview(
        |file: WriteFile, context: ToolContext| context.in_workspace(move |workspace, _| diff(&file, workspace)),
    )
}

fn diff(WriteFile { path, content }: &WriteFile, workspace: &Workspace) -> Result<String, ToolError> {
    let (old_name, old) = match workspace.check_writable(path)?.then(|| workspace.read(path)) {
        None => ("/dev/null", String::new()),
        Some(Ok(old)) => (path.as_str(), old),
        Some(Err(why)) => return Ok(format!("This replaces a file that cannot be shown: {why}")),
    };
    let diff = TextDiff::configure().timeout(Duration::from_secs(5)).diff_lines(&old, content);
    Ok(diff.unified_diff().header(old_name, path).to_string())
}
