//! Reading a workspace's standing documents.

use std::path::Path;

use guildhall_protocol::text::is_blank;
use guildhall_protocol::{STANDING_DOCUMENTS, Text, spellings, within};
use guildhall_tools::{ToolError, Workspace};

use crate::runtime::TaskStore;

/// The limit for all of a task's documents together.
pub const BUDGET_BYTES: usize = 24_000;
/// How much of a document is held against the facts.
const READ_BYTES: u64 = 256 << 10;

pub struct Document {
    pub name: String,
    pub bytes: u64,
    /// The document's start, or why it cannot be read.
    pub text: Result<Text, String>,
}

/// The readable ones, cut to the budget.
pub fn pinned(documents: &[Document]) -> Vec<(String, Text)> {
    let readable = documents.iter().filter_map(|document| Some((document.name.clone(), document.text.clone().ok()?)));
    within(&readable.filter(|(_, text)| !is_blank(text)).collect::<Vec<_>>(), BUDGET_BYTES)
}

pub async fn read_documents(store: &dyn TaskStore, workspace: &Path) -> Vec<Document> {
    // Most workspaces have none, and submitting to those should not cost a thread.
    let is_there = |name: String| workspace.join(name).symlink_metadata().is_ok();
    if workspace.as_os_str().is_empty() || !STANDING_DOCUMENTS.into_iter().flat_map(spellings).any(is_there) {
        return Vec::new();
    }
    let secrets = store.config().secrets.clone();
    let read = move |files: &Workspace| {
        let document = |(name, bytes): (String, u64)| {
            let text = files.read_start(&name, READ_BYTES).map_err(|error| error.to_string());
            let text = text.and_then(|text| if text.contains('\0') { Err("it is no text".into()) } else { Ok(text) });
            Document { text: text.map(|text| secrets.mask(text.replace("\r\n", "\n").trim())), name, bytes }
        };
        Ok(STANDING_DOCUMENTS.into_iter().filter_map(|name| files.find_standing(name)).map(document).collect())
    };
    in_files(store, workspace, read).await.unwrap_or_default()
}

/// Does file work in a workspace, as file tools see it.
pub async fn in_files<R: Send + 'static>(
    store: &dyn TaskStore,
    workspace: &Path,
    work: impl FnOnce(&Workspace) -> Result<R, ToolError> + Send + 'static,
) -> Result<R, ToolError> {
    store.tool_context(workspace).read_workspace(|files, _| work(files)).await
}
