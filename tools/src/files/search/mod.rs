//! The tool `search`: the passages of the workspace's documents that best match some words.
//!
//! A workspace has one index, which its tasks share. A task's attachments have another, so that nothing of them is
//! stored where another task searches.

mod index;
mod passages;
mod query;
mod terms;
#[cfg(test)]
mod tests;
mod update;

use rusqlite::ErrorCode;
use schemars::JsonSchema;
use serde::Deserialize;

use self::index::Turn;
use self::passages::MAX_PASSAGE_BYTES;
use self::query::{Found, Group, Query};
use super::grep::{TIMEOUT, read_many};
use super::notes::{counted, next_page, past_the_end};
use crate::cached_tables::{ATTACHED, FOLDER};
use crate::results::NO_PASSAGE;
use crate::{SEARCH, Tool, ToolContext, ToolError, Workspace};

const MAX_QUERY_CHARS: usize = 1_000;
const MAX_PASSAGES_A_PAGE: usize = 10;

#[derive(Deserialize, JsonSchema)]
struct Search {
    /// Words or a question, in the documents' language
    query: String,
    /// A file or folder; the whole workspace if left out
    path: Option<String>,
    /// Only if there are more: the page to show
    page: Option<usize>,
}

pub fn search() -> Tool {
    let description = "Find the passages that best match some words, in the workspace's documents.";
    let run = |request: Search, context: ToolContext| {
        read_many(context, move |workspace, context, is_late| answer(&request, workspace, context, is_late))
    };
    Tool::read_only(SEARCH, description, run).timeout(TIMEOUT)
}

fn answer(
    request: &Search,
    workspace: &Workspace,
    context: &ToolContext,
    is_late: &dyn Fn() -> bool,
) -> Result<String, ToolError> {
    if request.query.chars().count() > MAX_QUERY_CHARS {
        return Err(ToolError::failed(format!("the query has over {MAX_QUERY_CHARS} characters; give its key words")));
    }
    let expression = terms::expression(&request.query)
        .ok_or_else(|| ToolError::failed("the query has no word; give words to look for, or use grep for signs"))?;
    let listing = workspace.files_to_search(request.path.as_deref().unwrap_or_default())?;
    let page = request.page.unwrap_or(1).max(1);
    // A passage has a heading, and the page has notes.
    let page_size = (context.page_bytes / (MAX_PASSAGE_BYTES * 5 / 4)).clamp(1, MAX_PASSAGES_A_PAGE);
    let query = Query { expression, page, page_size, workspace, context, is_late };

    let groups = groups(&listing.files, workspace, is_late).map_err(no_index)?;
    let found = query.run(&groups).or_else(|error| {
        // An index that is damaged, or that a purge has deleted meanwhile, is made again.
        if error.sqlite_error_code() == Some(ErrorCode::DiskFull) {
            return Err(error);
        }
        groups.iter().for_each(|group| group.turn.discard());
        query.run(&groups)
    });
    let Found { mut shown, passages, files, indexed, coverage } = found.map_err(no_index)?;

    let last = passages.div_ceil(page_size).max(1);
    if page > last {
        return Err(past_the_end(last));
    }
    let searched = counted(coverage.searched, "file");
    let mut notes = vec![if passages == 0 {
        format!("{NO_PASSAGE}\n[Searched: {searched}. Try other words, or grep for a part of a word.]")
    } else {
        let (passages, files) = (counted(passages, "passage"), counted(files, "file"));
        format!("[With a word of the query: {passages} in {files}, of {searched} searched. The best come first.]")
    }];
    notes.extend(next_page(SEARCH, page, last));
    notes.extend(coverage.notes(&listing, passages > 0));
    if indexed < listing.files.len() {
        notes.push(format!(
            "[Files that are not yet indexed, and were not searched: {} of {}. Call search again to go on with them.]",
            listing.files.len() - indexed,
            listing.files.len()
        ));
    }
    shown.push(notes.join("\n"));
    Ok(shown.join("\n\n"))
}

fn no_index(why: impl std::fmt::Display) -> ToolError {
    ToolError::failed(format!("cannot use the index in the data directory: {why}; grep needs no index"))
}

/// The attachments among `files`, and then the others. Every call takes its turns in that order.
fn groups<'a>(
    files: &'a [String],
    workspace: &Workspace,
    is_late: &dyn Fn() -> bool,
) -> Result<Vec<Group<'a>>, ToolError> {
    let folder = workspace.guarded.cache_folder()?.join(FOLDER);
    let (attached, others): (Vec<&str>, Vec<&str>) =
        files.iter().map(String::as_str).partition(|name| workspace.attached_as(name).is_some());
    let mut groups = Vec::new();
    if !attached.is_empty() {
        let all = Vec::from_iter(workspace.submission.attachments.iter().map(|(name, blob)| (name, blob.hash())));
        let turn = Turn::take(&folder, ATTACHED, format!("{all:?}").as_bytes(), is_late)?;
        groups.push(Group { turn, files: attached });
    }
    if !others.is_empty() {
        let root = workspace.submission.workspace.as_os_str().as_encoded_bytes();
        groups.push(Group { turn: Turn::take(&folder, "workspace", root, is_late)?, files: others });
    }
    Ok(groups)
}
