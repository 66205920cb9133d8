use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::results::NO_MATCH;
use crate::sql_types::{USE_SQL, is_spreadsheet};
use crate::{Tool, ToolContext, ToolError, Workspace};

const MAX_LISTED: usize = 200;
const MAX_SEARCHED: usize = 20_000;
const MAX_LINE_BYTES: usize = 400;

#[derive(Deserialize, JsonSchema)]
struct ListFiles {
    /// A folder; the whole workspace if left out
    path: Option<String>,
}

pub fn list_files() -> Tool {
    Tool::read_only("list_files", "List the names of files.", |ListFiles { path }, context: ToolContext| {
        context.in_workspace(move |workspace, _| {
            Ok(match workspace.files(&path.unwrap_or_default(), MAX_LISTED)? {
                (files, _) if files.is_empty() => "There are no files.".into(),
                (files, false) => files.join("\n"),
                (files, true) => files.join("\n") + "\n[There are more. Name a folder to see them.]",
            })
        })
    })
}

#[derive(Deserialize, JsonSchema)]
struct Grep {
    /// A regular expression; case is ignored
    pattern: String,
    /// A file or folder; the whole workspace if left out
    path: Option<String>,
}

pub fn grep() -> Tool {
    Tool::read_only(
        "grep",
        "Find the lines that match a pattern, in many or long files.",
        |grep: Grep, context: ToolContext| {
            context.in_workspace(move |workspace, context| search(&grep, workspace, context))
        },
    )
}

fn search(Grep { pattern, path }: &Grep, workspace: &Workspace, context: &ToolContext) -> Result<String, ToolError> {
    let path = path.as_deref().unwrap_or_default();
    let (files, has_more) = match workspace.attachment_of_mail(path) {
        Some(attachment) => attachment.map(|_| (vec![path.to_owned()], false))?,
        None => workspace.files(path, MAX_SEARCHED)?,
    };
    let has_a_table = cfg!(feature = "sql") && files.iter().any(|file| is_spreadsheet(file));
    let hint = if has_a_table { format!("[{USE_SQL}]\n") } else { String::new() };
    let regex = RegexBuilder::new(pattern).case_insensitive(true).build();
    let regex =
        regex.map_err(|error| ToolError::failed(format!("the pattern is faulty: {error}\n{hint}").trim_end()))?;
    let mut found = String::new();
    let mut unread = Vec::new();
    let mut guessed = Vec::new();
    let mut with_gaps = Vec::new();
    'files: for file in &files {
        let Ok(document) = workspace.document(file).map_err(|why| unread.push(why)) else { continue };
        let doubt = document.doubt.as_deref().or_else(|| note_in(&document.text, "[It is not valid UTF-8"));
        guessed.extend(doubt.map(|doubt| format!("`{file}`: {doubt}")));
        let has_gaps = !document.scanned_pages.is_empty() || note_in(&document.text, "[Not read: ").is_some();
        with_gaps.extend(has_gaps.then_some(file));
        // Masked first, or a pattern could spell a secret out.
        for (line, number) in context.secrets.mask(document.text).lines().zip(1..) {
            let Some(hit) = regex.find(line) else { continue };
            if found.len() + MAX_LINE_BYTES > context.page_bytes {
                found += "[There are more. Narrow the pattern or the path.]\n";
                break 'files;
            }
            let start = if line.len() > MAX_LINE_BYTES { hit.start().saturating_sub(MAX_LINE_BYTES / 4) } else { 0 };
            let shown = &line[line.floor_char_boundary(start)..line.floor_char_boundary(start + MAX_LINE_BYTES)];
            found += &format!("{file}:{number}: {shown}{}\n", if shown.len() < line.len() { " [cut]" } else { "" });
        }
    }
    match (found.is_empty(), guessed.is_empty()) {
        (true, true) => found += &format!("{NO_MATCH}\n{hint}"),
        (true, false) => {
            found += &format!("{NO_MATCH}\n{hint}[A word with other than ASCII letters may have been missed.]\n")
        }
        (false, _) => {}
    }
    if let Some(first) = guessed.first() {
        found += &format!("[Files whose encoding is in doubt: {}. For one, {first}]\n", guessed.len());
    }
    if let Some(first) = with_gaps.first() {
        found += &format!(
            "[Files with scans or other parts that were not searched: {}. One is `{first}`.]\n",
            with_gaps.len()
        );
    }
    if let Some(first) = unread.first() {
        found += &format!("[Files that were not searched: {}. For one, {first}]\n", unread.len());
    }
    if has_more {
        found += &format!("[Only the first {MAX_SEARCHED} files were searched. Name a folder.]\n");
    }
    Ok(found)
}

/// The words of a reader's note on a part of a file, such as a mail's attachment.
fn note_in<'t>(text: &'t str, start: &str) -> Option<&'t str> {
    text.lines().find(|line| line.starts_with(start)).map(|line| line.trim_matches(['[', ']']))
}
