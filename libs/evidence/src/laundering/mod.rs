//! Decides, source by source, which figures count.
//!
//! A figure that a model put into a call without having it from an earlier source is *invented*. It does not count when
//! it comes back, in that result or in a later one, and neither does anything that was reckoned from it.

mod arithmetic;
mod calls;
mod inherited;
mod relation;
mod results;
mod scales;
mod sql;
mod warning;

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::Draft;
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::plain::Plain;
use crate::read::{self, Unit, Value};
use crate::words::{around, fingerprint, has_any, is_within, line_around, words};
use crate::{notes, trace};
use calls::{arguments, file_name};
pub use calls::{fetched_address, may_come_back, query_text, request, requested_address};
use relation::table_name;
use results::{Tables, Taint};
pub use warning::{Invented, invented_in_last};

/// Their results only say what they did.
const WRITERS: [&str; 3] = ["write_file", "edit_file", "delete_file"];
/// How the lines begin in which a built-in tool says how its call went. The notes on a file's content are left to
/// [`notes`], since they also come in texts that no call gave.
const REMARKS: [&str; 4] = ["[Cut", "[There are ", "[Only the first ", "[exit status "];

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
    tables: Tables,
    /// Some were stored by a tool that does not say where.
    may_be_anywhere: bool,
}

/// What does not count in the results that are tables, including the rows that their texts do not show.
pub struct Admitted {
    /// How many sources there are.
    pub sources: usize,
    /// By the index of the source.
    taints: HashMap<usize, Taint>,
}

impl Admitted {
    /// Whether a cell with these figures counts, in this column of this source.
    pub fn counts(&self, source: usize, column: usize, figures: &[Value]) -> bool {
        let Some(taint) = self.taints.get(&source) else { return true };
        let is_echo = |&figure: &Value| {
            let mut whole = None;
            Key::each(figure, |key| whole = whole.or(Some(key)));
            whole.is_some_and(|key| taint.echoes.contains(&identity(key)))
        };
        let origin = taint.origin(column);
        !(origin.is_void || (origin.has_echoes && figures.iter().any(is_echo)))
    }

    /// Whether words that a model wrote may come back in this column of this source.
    pub fn may_echo(&self, source: usize, column: usize) -> bool {
        self.taints.get(&source).is_some_and(|taint| taint.origin(column).has_echoes)
    }
}

pub fn admit(ledger: &mut Ledger) -> Admitted {
    let mut planted = Planted::default();
    let mut taints = HashMap::new();
    for source in 0..ledger.pages.len() {
        let page = &ledger.pages[source];
        let entries = page.entries.clone();
        let verdicts = match (page.source.call, page.source.said) {
            (Some(_), _) => {
                let (verdicts, taint) = judge(page, &ledger.entries[entries.clone()], ledger, &mut planted);
                if let Some(name) = page.source.kept_as.filter(|_| page.source.error.is_none()) {
                    planted.tables.keep(name, &taint);
                }
                ledger.pages[source].inherit(taint.scales());
                taints.insert(source, taint);
                verdicts
            }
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
    Admitted { sources: ledger.pages.len(), taints }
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

/// Whether each entry of a call's result counts, and what does not count if the result is read as a table.
fn judge(page: &Page, entries: &[Entry], ledger: &Ledger, planted: &mut Planted) -> (Vec<bool>, Taint) {
    let source = &page.source;
    let tool = source.call.map_or("", |call| call.tool);
    let arguments = arguments(source);
    let passed = may_come_back(source);
    let text_of = |name: &str| arguments[name].as_str().map_or_else(|| passed.join(" "), Into::into);
    let (invented, void) = match tool {
        "calculate" => (HashSet::new(), arithmetic::calculation(&text_of("expression"), &page.text, ledger)),
        "sql_query" => (HashSet::new(), Void::Parts(Vec::new())),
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
        let is_in = |parts: &[Range<usize>]| is_within(parts, entry.range.start);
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
    let mut verdicts: Vec<_> = entries.iter().map(counts).collect();
    let mut taint = if let Some(query) = query_text(source) {
        let taint = sql::follow(&query, source.text, ledger, &planted.tables);
        for (verdict, counts) in verdicts.iter_mut().zip(taint.verdicts(&page.text, entries)) {
            *verdict &= counts;
        }
        planted.tables.stored.extend(&taint.stored_tables);
        taint
    } else if let Some(unsourced) = source.unsourced {
        let taint = Taint::of_filled_in(source.text, unsourced);
        for (verdict, counts) in verdicts.iter_mut().zip(taint.verdicts(&page.text, entries)) {
            *verdict &= counts;
        }
        taint
    } else if matches!(void, Void::All) {
        Taint::void()
    } else {
        let refused = entries.iter().zip(&verdicts).filter(|(_, counts)| !**counts);
        let is_invented = |&key: &Key| invented.contains(&identity(key)) || planted.figures.contains(&identity(key));
        Taint::of_records(source.text, &arguments, &invented, refused.map(|(entry, _)| entry.key).filter(is_invented))
    };
    if !reads_other_file && (source.kept_as.is_some() || tool == "sql_query") {
        taint.add_echoes(&planted.figures);
    }
    if source.changes_something {
        let names = passed
            .iter()
            .flat_map(|text| text.split(|c: char| c.is_whitespace() || "\"'<>;()".contains(c)).chain([text.as_str()]));
        planted.names.extend(names.map(|name| fingerprint(file_name(name))));
        if let Some(path) = arguments["path"].as_str().filter(|_| !invented.is_empty()) {
            let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
            planted.tables.planted.extend([path, bare, file_name(path), file_name(bare)].map(table_name));
        }
        planted.may_be_anywhere |= !WRITERS.contains(&tool) && !invented.is_empty();
        planted.figures.extend(invented);
    }
    (verdicts, taint)
}

/// Notes such as `[Cut after 200 rows…]`, and the `file:12:` or `file:12-` before each line that `grep` shows.
fn remarks(tool: &str, result: &str) -> Vec<Range<usize>> {
    let mut all = Vec::new();
    let mut at = 0;
    for line in result.split_inclusive('\n') {
        let is_note = notes::is_page_count(line) || REMARKS.iter().any(|start| line.starts_with(start));
        let length =
            if is_note { Some(line.len()) } else { (tool == "grep").then(|| notes::place_length(line)).flatten() };
        all.extend(length.map(|length| at..at + length));
        at += line.len();
    }
    all
}

/// All figures of a text.
fn identities(text: &str) -> HashSet<u64> {
    let mut figures = HashSet::new();
    for mention in read::mentions(text) {
        Key::each(mention.value, |key| _ = figures.insert(identity(key)));
    }
    figures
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
