//! Tells an Executor which calls reach the data that its step names. Among a dozen tools a small model picks by the
//! step's verb, such as `fetch_url` for "fetch the budget", unless it is shown the call.

use guildhall_protocol::text::has_name;
use guildhall_protocol::wishes::OpenWishes;
use guildhall_protocol::{FileUse, Policy, ToolSpec};
use guildhall_tools::{DOCUMENTS, holds_tables};
use serde_json::json;

use crate::Context;
use crate::context::Listing;

const MAX_FILES: usize = 4;
/// A shorter name without its extension is more often a word of the sentence.
const MIN_STEM_BYTES: usize = 4;

/// Sentences for the end of a prompt, each with a space before it.
pub fn to_data(cx: &Context, listing: &Listing) -> String {
    let setup = &cx.briefing().setup;
    let step = cx.settings();
    let query_tool = setup.query_tool(&step.role).filter(|_| !listing.tables.is_empty());

    let mut leads = String::new();
    if let Some(reader) = reader(cx) {
        let (paths, is_whole) = listing.paths();
        let files = Files { paths, is_whole };
        let texts = cx.texts_naming_data().map(|text| text.to_lowercase());
        // Beside tables, a word such as "stock" more likely means a table than a document.
        let by_stem = texts.iter().filter(|_| query_tool.is_none()).map(|text| files.with_stem_in(text));
        let named = texts.iter().map(|text| files.named_in(text)).chain(by_stem).find(|named| !named.is_empty());
        let documents = named.into_iter().flatten().filter(|path| query_tool.is_none() || !holds_tables(path));
        let calls: Vec<String> =
            documents.take(MAX_FILES).map(|path| format!("{} {}", reader.name, json!({"path": path}))).collect();
        if !calls.is_empty() {
            leads += &format!(" It names files of the workspace: to read them, call {}.", calls.join(" and "));
        }
    }
    if let Some(tool) = query_tool {
        leads += &format!(" To read, filter or add up a table, call {}.", tool.name);
        if let Some(wish) = OpenWishes::of(cx.goal(), &[]).in_words() {
            leads +=
                &format!(" The Writer can make {wish} only from the result of such a call, so make one for the data.");
        }
    }
    leads
}

/// How to hand on the items for each of which a later step is done, with a space before it.
pub fn to_items(cx: &Context) -> String {
    let step = cx.settings();
    if !step.gives_items || !step.schema.is_empty() {
        return String::new();
    }
    let by_query = cx.briefing().setup.query_tool(&step.role).map(|tool| {
        format!(" as one call of {} with \"name\": \"{}\" if they are in a table, and otherwise", tool.name, step.id)
    });
    format!(
        " A later step is done once for each item that you find, so give exactly those, with all that is known of each:{} \
         as one JSON list in your report.",
        by_query.unwrap_or_default()
    )
}

/// The role's tool that reads a file.
pub fn reader(cx: &Context) -> Option<&ToolSpec> {
    cx.tools().iter().filter_map(|name| Some(&**cx.briefing().setup.tools.get(name)?)).find(|tool| reads_a_path(tool))
}

fn reads_a_path(tool: &ToolSpec) -> bool {
    tool.properties.files == FileUse::Reads
        && tool.policy != Policy::Deny
        && tool.parameters["required"] == json!(["path"])
}

/// The texts that its methods take are in lower case.
struct Files<'a> {
    paths: Vec<&'a str>,
    /// Whether these are all the workspace's files.
    is_whole: bool,
}

impl<'a> Files<'a> {
    /// The files that the text names by their path, or by a name that no other file has.
    fn named_in(&self, text: &str) -> Vec<&'a str> {
        let is_named = |path: &&str| {
            path.contains('.')
                && (has_name(text, &path.to_lowercase()) || self.own_name(path).is_some_and(|own| has_name(text, &own)))
        };
        self.paths.iter().copied().filter(is_named).collect()
    }

    /// The documents that the text names without their extension.
    fn with_stem_in(&self, text: &str) -> Vec<&'a str> {
        let is_named = |name: String| {
            name.rsplit_once('.').is_some_and(|(stem, extension)| {
                stem.len() >= MIN_STEM_BYTES && DOCUMENTS.contains(&extension) && has_name(text, stem)
            })
        };
        self.paths.iter().copied().filter(|path| self.own_name(path).is_some_and(is_named)).collect()
    }

    /// The file's name without its folder, if surely no other file has it.
    fn own_name(&self, path: &str) -> Option<String> {
        let name_of = |path: &str| path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let name = name_of(path);
        let namesakes = self.paths.iter().filter(|other| name_of(other) == name).count();
        (self.is_whole && namesakes == 1).then_some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 8] = [
        "a.md",
        "2024/report.md",
        "2025/report.md",
        "notes/Budget.pdf",
        "plan.md",
        "q3-plan.md",
        "stock.png",
        "合同.docx",
    ];

    #[test]
    fn a_file_is_named_by_its_path_or_by_a_name_of_its_own() {
        let files = Files { paths: PATHS.into(), is_whole: true };
        for (text, named) in [
            ("read 2025/report.md and budget.pdf.", vec!["2025/report.md", "notes/Budget.pdf"]),
            ("read report.md, data.md and old/plan.md", vec![]),
            ("read `q3-plan.md`", vec!["q3-plan.md"]),
            ("总结合同.docx的要点", vec!["合同.docx"]),
        ] {
            assert_eq!(files.named_in(text), named, "{text}");
        }
    }

    #[test]
    fn only_a_document_with_a_name_of_its_own_is_named_by_its_stem() {
        let files = Files { paths: PATHS.into(), is_whole: true };

        assert_eq!(files.with_stem_in("a report on the stock, by plan.txt and the budget."), ["notes/Budget.pdf"]);
    }

    #[test]
    fn in_a_cut_list_only_a_whole_path_counts() {
        let files = Files { paths: PATHS.into(), is_whole: false };

        assert_eq!(files.named_in("read budget.pdf and plan.md"), ["plan.md"]);
        assert_eq!(files.with_stem_in("the budget"), [""; 0]);
    }
}
