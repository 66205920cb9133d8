//! Decides, source by source, which figures count.
//!
//! A figure that a model put into a call without having it from an earlier source is *invented*. It does not count when
//! it comes back, in that result or in a later one, and neither does anything that was reckoned from it.

mod arithmetic;
mod sql;

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value as Json;

use crate::draft::Draft;
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::plain::Plain;
use crate::read::{self, Unit};
use crate::words::{around, fingerprint, has_any, line_around, words};
use crate::{Source, trace};

/// They give back what a file or a person says, and never their own arguments.
const READERS: [&str; 4] = ["read_file", "grep", "list_files", "ask_human"];
const READING_PROGRAMS: [&str; 8] = ["cat", "grep", "rg", "head", "tail", "wc", "ls", "sort"];
/// Their results only say what they did.
const WRITERS: [&str; 3] = ["write_file", "edit_file", "delete_file"];
/// How the lines begin in which a built-in tool speaks of its own work.
const REMARKS: [&str; 6] = ["[Cut", "[Page ", "[There are ", "[Only the first ", "[Files that ", "[exit status "];

/// The part of a result that does not count.
enum Void {
    All,
    Parts(Vec<Range<usize>>),
}

/// What models have stored.
#[derive(Default)]
struct Planted {
    figures: HashSet<u64>,
    /// The names in every call that changed something, among them those of the files that it touched.
    names: HashSet<u64>,
    /// What a query may call the files that were written with invented figures.
    tables: HashSet<u64>,
    /// Some were stored by a tool that does not say where.
    may_be_anywhere: bool,
}

pub fn admit(ledger: &mut Ledger) {
    let mut planted = Planted::default();
    for source in 0..ledger.pages.len() {
        let page = &ledger.pages[source];
        let entries = page.entries.clone();
        let verdicts = match (page.source.call, page.source.said) {
            (Some(_), _) => judge(page, &ledger.entries[entries.clone()], ledger, &mut planted),
            (None, Some(said)) => {
                let echoes = without_source(said, ledger);
                ledger.forget_counts();
                ledger.entries[entries.clone()].iter().map(|entry| !echoes.contains(&identity(entry.key))).collect()
            }
            (None, None) => vec![true; entries.len()],
        };
        for (entry, counts) in ledger.entries[entries].iter_mut().zip(verdicts) {
            entry.counts = counts;
        }
    }
}

/// The figures of a model's text that the sources admitted so far do not bear out.
fn without_source(said: &str, ledger: &Ledger) -> HashSet<u64> {
    let plain = Plain::new(said);
    let mut draft = Draft::new(&plain.text);
    trace::by_value(&mut draft, ledger);
    let mut figures = HashSet::new();
    for &value in draft.claims.iter().filter(|claim| claim.trace.is_none()).flat_map(|claim| &claim.readings) {
        Key::each(value, |key| _ = figures.insert(identity(key)));
    }
    figures
}

fn judge(page: &Page, entries: &[Entry], ledger: &Ledger, planted: &mut Planted) -> Vec<bool> {
    let source = &page.source;
    let tool = source.call.map_or("", |call| call.tool);
    let arguments = arguments(source);
    let passed = may_come_back(source);
    let text_of = |name: &str| arguments[name].as_str().map_or_else(|| passed.join(" "), Into::into);
    let (invented, void) = match tool {
        "calculate" => (HashSet::new(), arithmetic::calculation(&text_of("expression"), &page.text, ledger)),
        "sql_query" => sql::query(&text_of("sql"), &page.text, ledger, &planted.tables),
        "run_command" => (invented(&passed, ledger), arithmetic::command(&passed.join(" "), ledger)),
        _ if WRITERS.contains(&tool) => (invented(&passed, ledger), Void::All),
        _ => (invented(&passed, ledger), Void::Parts(Vec::new())),
    };
    let looks_outside = has_any(tool, &["search", "fetch"]);
    let reads_other_file = match tool {
        "read_file" => {
            arguments["path"].as_str().is_some_and(|path| !planted.names.contains(&fingerprint(file_name(path))))
        }
        "sql_query" => !planted.may_be_anywhere,
        _ => matches!(tool, "web_search" | "ask_human" | "calculate"),
    };
    // A query's constants and a script's small numbers turn up in honest output all the time.
    let spares_small = tool == "run_command" && !passed.is_empty();
    let queries: Vec<_> = passed
        .iter()
        .filter(|_| looks_outside)
        .take(16)
        .map(|query| words(query).take(64).map(|(_, word)| fingerprint(word)).collect())
        .collect();
    let remarks = remarks(tool, &page.text);
    let counts = |entry: &Entry| {
        let is_in = |parts: &[Range<usize>]| {
            let next = parts.get(parts.partition_point(|part| part.end <= entry.range.start));
            next.is_some_and(|part| part.start <= entry.range.start)
        };
        let is_void = match &void {
            Void::All => true,
            Void::Parts(parts) => is_in(parts) || is_in(&remarks),
        };
        let is_link = matches!(entry.key, Key::Link(_));
        let is_back = invented.contains(&identity(entry.key))
            && if looks_outside { !(is_link && tool == "fetch_url") && is_echo(entry, page, &queries) } else { true };
        let is_small = matches!(entry.key, Key::Number(..=10.0, Unit::Plain));
        let is_read_back =
            !(reads_other_file || (spares_small && is_small)) && planted.figures.contains(&identity(entry.key));
        !is_void && !is_back && !is_read_back
    };
    let verdicts = entries.iter().map(counts).collect();
    if source.changes_something {
        let names = passed
            .iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'<>;()".contains(c)).chain([text.as_str()]));
        planted.names.extend(names.map(|name| fingerprint(file_name(name))));
        if let Some(path) = arguments["path"].as_str().filter(|_| !invented.is_empty()) {
            let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
            planted.tables.extend([path, bare, file_name(path), file_name(bare)].map(sql::table_name));
        }
        planted.may_be_anywhere |= !WRITERS.contains(&tool) && !invented.is_empty();
        planted.figures.extend(invented);
    }
    verdicts
}

/// Notes such as `[Cut after 200 rows…]`, and the `file:12:` before each line that `grep` found.
fn remarks(tool: &str, result: &str) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let mut at = 0;
    for line in result.split_inclusive('\n') {
        let is_note = line.starts_with('[') && REMARKS.iter().any(|start| line.starts_with(start));
        let length = if is_note { Some(line.len()) } else { (tool == "grep").then(|| line.find(": ")).flatten() };
        all.extend(length.map(|length| at..at + length));
        at += line.len();
    }
    all
}

fn arguments(source: &Source) -> Json {
    source
        .call
        .map_or(Json::Null, |call| serde_json::from_str(call.arguments).unwrap_or_else(|_| call.arguments.into()))
}

/// The texts and numbers of a call that its tool might give back or store, or the words that a person might quote.
pub fn may_come_back(source: &Source) -> Vec<String> {
    if let Some(said) = source.said {
        return vec![Plain::new(said).text.into_owned()];
    }
    let (Some(call), arguments) = (source.call, arguments(source)) else { return Vec::new() };
    let only_reads =
        arguments["argv"][0].as_str().is_some_and(|program| READING_PROGRAMS.contains(&file_name(program)));
    if READERS.contains(&call.tool) || (call.tool == "run_command" && only_reads) {
        return Vec::new();
    }
    let mut texts = Vec::new();
    let mut open = vec![arguments];
    while let Some(value) = open.pop() {
        match value {
            Json::String(text) => texts.push(Plain::new(&text).text.into_owned()),
            Json::Number(number) => texts.push(number.to_string()),
            Json::Array(items) => open.extend(items.into_iter().rev()),
            Json::Object(fields) => open.extend(fields.into_iter().rev().map(|(_, value)| value)),
            _ => {}
        }
    }
    texts
}

/// An address that answered is real, whoever thought of it.
pub fn fetched_address(source: &Source) -> Option<String> {
    source.call.filter(|call| call.tool == "fetch_url").and_then(|_| arguments(source)["url"].as_str().map(Into::into))
}

fn invented(passed: &[String], ledger: &Ledger) -> HashSet<u64> {
    let mut invented = HashSet::new();
    for mention in passed.iter().flat_map(|text| read::mentions(text)) {
        Key::each(mention.value, |key| {
            let is_known = ledger
                .exactly(key)
                .any(|entry| !matches!(entry.key, Key::Number(_, Unit::Ordinal)) || entry.key == key);
            if !is_known {
                invented.insert(identity(key));
            }
        });
    }
    invented
}

/// The same for one value however it was reckoned from its digits.
fn identity(key: Key) -> u64 {
    match key {
        Key::Number(..) => (key.code() + 128) >> 8,
        Key::Yearless(date) => Key::Date(date).code(),
        _ => key.code(),
    }
}

/// A search finds the words of its query in honest pages too. It only echoes where it repeats the query whole.
fn is_echo(entry: &Entry, page: &Page, queries: &[Vec<u64>]) -> bool {
    let line = line_around(&page.text, entry.range.clone(), 200);
    let near: Vec<_> = words(&page.text[line.clone()]).map(|(_, word)| fingerprint(word)).collect();
    let own_words = words(&page.text[entry.range.clone()]).count();
    let lead = &page.text[around(&page.text, entry.range.clone(), 40).start.max(line.start)..entry.range.start];
    let is_announced =
        has_any(lead, &["query", "searched", "searching"]) || lead.contains("esults for") || lead.contains("o result");
    let is_repeated = |query: &Vec<u64>| {
        !query.is_empty()
            && (query.len() > own_words || line.start == 0)
            && near.windows(query.len()).any(|run| run == query)
    };
    is_announced || queries.iter().any(is_repeated)
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
