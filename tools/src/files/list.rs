//! The tool `list_files`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::listing::MAX_FILES;
use super::notes::{counted, next_page, past_the_end};
use crate::{Tool, ToolContext, ToolError, Workspace};

const FILES_A_PAGE: usize = 200;

#[derive(Deserialize, JsonSchema)]
struct ListFiles {
    /// A folder; the whole workspace if left out
    path: Option<String>,
    /// Only if there are more: the page to show
    page: Option<usize>,
}

pub fn list_files() -> Tool {
    Tool::read_only("list_files", "List the names of files.", |request: ListFiles, context: ToolContext| {
        context.in_workspace(move |workspace, _| list(&request, workspace))
    })
}

fn list(ListFiles { path, page }: &ListFiles, workspace: &Workspace) -> Result<String, ToolError> {
    let mut listing = workspace.all_files(path.as_deref().unwrap_or_default())?;
    let total = listing.files.len();
    let last = total.div_ceil(FILES_A_PAGE).max(1);
    let page = page.unwrap_or(1).max(1);
    if page > last {
        return Err(past_the_end(last));
    }
    if last > 1 {
        // A large folder must not crowd the files at the top out of the first page.
        listing.files.sort_by_key(|file| file.matches('/').count());
    }
    let mut lines = Vec::from_iter(listing.files.into_iter().skip((page - 1) * FILES_A_PAGE).take(FILES_A_PAGE));
    if total == 0 {
        lines.push("There are no files.".into());
    }
    if listing.is_cut {
        lines.push(format!("[Only the first {MAX_FILES} files are listed. Name a folder.]"));
    } else if last > 1 {
        lines.push(format!("[In all: {}.]", counted(total, "file")));
    }
    lines.extend(next_page("list_files", page, last));
    if let Some(first) = listing.faults.first() {
        lines.push(format!("[Files or folders that cannot be listed: {}. For one, {first}]", listing.faults.len()));
    }
    Ok(lines.join("\n"))
}
