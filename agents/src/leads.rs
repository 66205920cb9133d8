//! Tells an Executor which calls reach the data that its step names. Among a dozen tools a small model picks by the
//! step's verb, such as `fetch_url` for "fetch the budget", unless it is shown the call.

use guildhall_protocol::words::{holds, plain};
use guildhall_protocol::{FileUse, Policy};
use guildhall_tools::holds_tables;
use serde_json::json;

use crate::Context;

const MAX_FILES: usize = 4;
/// A shorter name without its extension is more often a word of the sentence.
const MIN_STEM_BYTES: usize = 4;

/// Sentences for the end of a prompt, each with a space before it. `files` are the workspace's, one a line.
pub fn to_data(cx: &Context, files: &str, has_tables: bool) -> String {
    let setup = &cx.briefing().setup;
    let step = cx.settings();
    let query_tool = setup.query_tool(&step.role).filter(|_| has_tables);
    let mut tools = cx.tools().iter().filter_map(|name| setup.tools.get(name));
    let reader = tools.find(|tool| tool.properties.files == FileUse::Reads && tool.policy != Policy::Deny);

    let mut leads = String::new();
    if let Some(reader) = reader {
        let files: Vec<&str> = files.lines().collect();
        let texts = [format!("{} {}", step.description, step.expected_output), cx.goal().to_owned()];
        let named = texts.iter().map(|text| named_in(text, &files)).find(|named| !named.is_empty());
        let documents = named.into_iter().flatten().filter(|path| query_tool.is_none() || !holds_tables(path));
        let calls: Vec<String> =
            documents.take(MAX_FILES).map(|path| format!("{} {}", reader.name, json!({"path": path}))).collect();
        if !calls.is_empty() {
            leads += &format!(" It names files of the workspace: to read them, call {}.", calls.join(" and "));
        }
    }
    if let Some(tool) = query_tool {
        leads += &format!(" To read, filter or add up a table, call {}.", tool.name);
    }
    leads
}

/// The files whose names the text has or, if it has none, those that it names without their extensions.
fn named_in<'f>(text: &str, files: &[&'f str]) -> Vec<&'f str> {
    let text = plain(text);
    let name = |path: &'f str| path.rsplit('/').next().unwrap_or(path);
    let has_name = |path: &&'f str| name(path).contains('.') && holds(&text, &plain(name(path)));
    let has_stem = |path: &&'f str| {
        name(path).rsplit_once('.').is_some_and(|(stem, _)| stem.len() >= MIN_STEM_BYTES && holds(&text, &plain(stem)))
    };
    let named: Vec<&str> = files.iter().copied().filter(has_name).collect();
    if named.is_empty() { files.iter().copied().filter(has_stem).collect() } else { named }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_named_by_its_name_or_else_by_its_stem() {
        let files = ["a.md", "notes/Budget.pdf", "projects.md", "合同.docx", "(and more)"];
        for (text, named) in [
            ("Read budget.PDF for the projects.", vec!["notes/Budget.pdf"]),
            ("Gather the budget from a projects file.", vec!["notes/Budget.pdf", "projects.md"]),
            ("总结合同的要点", vec!["合同.docx"]),
            ("Open data.md, the subprojects (and more).", vec![]),
        ] {
            assert_eq!(named_in(text, &files), named, "{text}");
        }
    }
}
