use guildhall_protocol::text::pages;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Tool, ToolContext, ToolError};

#[derive(Deserialize, JsonSchema)]
struct ReadFile {
    /// The file's path in the workspace
    path: String,
    /// Only for a long file: the page to read
    page: Option<usize>,
    /// Only to edit HTML: true shows its tags
    source: Option<bool>,
}

pub fn read_file() -> Tool {
    let description = "Read a text, HTML, PDF, DOCX or spreadsheet file.";
    Tool::read_only("read_file", description, |ReadFile { path, page, source }, context: ToolContext| {
        context.read_workspace(move |workspace, context| {
            let is_source = source == Some(true) && path.to_lowercase().contains("htm");
            let (text, doubt) = if is_source {
                (workspace.read_source(&path)?.into(), None)
            } else {
                workspace.read_with_doubt(&path)?
            };
            let doubt = doubt.map(|doubt| format!("[{doubt}]\n")).unwrap_or_default();
            // Masked before it is cut, or a secret could pass in two halves.
            let text = context.secrets.mask(text);
            let pages = pages(&text, context.page_bytes);
            let number = page.unwrap_or(1).max(1);
            match (pages.get(number - 1), pages.len()) {
                (_, 0) => Ok(format!("`{path}` is empty.")),
                (Some(whole), 1) => Ok(doubt + whole),
                (Some(page), last) if number == last => Ok(format!("{doubt}{page}\n[Page {number} of {last}.]")),
                (Some(page), last) => Ok(format!(
                    "{doubt}{page}\n[Page {number} of {last}. To read on, call read_file again with page {}.]",
                    number + 1
                )),
                (None, last) => Err(ToolError::failed(format!("`{path}` ends with page {last}"))),
            }
        })
    })
}
