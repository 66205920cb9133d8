//! Quotations. One is traced when each run of four words in it stands in a source.
//!
//! A question asserts nothing, so it is no quotation, and the figures in it are checked on their own.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::{Claim, Draft};
use crate::ledger::Ledger;
use crate::words::{fingerprint, has_any, is_any, is_unspaced, words};
use crate::{How, Trace, laundering};

const RUN: usize = 4;
/// Fewer words in quotation marks are mostly a name or a term. A character of an unspaced script is half a word.
const MIN_WORDS: usize = 5;
const MAX_BYTES: usize = 2000;
const MAX_EXCERPT_BYTES: usize = 200;
const MARKS: [(char, char); 6] = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」'), ('『', '』')];
/// A sentence with one of these words reports what was searched for or asked, and not what a source says.
#[rustfmt::skip]
const REQUESTS: [&str; 15] = [
    "search", "searches", "searched", "searching", "query", "queries", "queried", "keywords", "asked", "question", "搜索",
    "检索", "查询", "关键词", "询问",
];

pub fn find(text: &str) -> Vec<Claim> {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok() && !text.starts_with('"');
    let mut found = Vec::new();
    let mut start = 0;
    let mut is_fenced = false;
    for line in text.split_inclusive('\n') {
        is_fenced ^= line.trim_start().starts_with("```");
        let mut open = None;
        for (at, mark) in line.char_indices() {
            match open {
                Some((from, closing)) if mark == closing => {
                    open = None;
                    let inside = &line[from..at];
                    let halves: usize =
                        words(inside).map(|(_, word)| if word.starts_with(is_unspaced) { 1 } else { 2 }).sum();
                    if halves >= 2 * MIN_WORDS
                        && inside.len() <= MAX_BYTES
                        && !inside.contains("://")
                        && !is_question(inside)
                        && !runs_of(inside).is_empty()
                    {
                        found.push(Claim::new(start + from..start + at, Vec::new(), false));
                    }
                }
                Some(_) => {}
                // Straight marks also close JSON strings, CSV cells and HTML attributes, and stand for inches.
                None if mark == '"' && (is_json || is_fenced || !may_open(&line[..at], &line[at + 1..])) => {}
                None => open = MARKS.iter().find(|marks| marks.0 == mark).map(|marks| (at + mark.len_utf8(), marks.1)),
            }
        }
        start += line.len();
    }
    found
}

/// Whether each sentence of the text is a question.
fn is_question(text: &str) -> bool {
    let states_something =
        text.contains(['。', '！', '!']) || text.split(". ").skip(1).any(|next| next.starts_with(char::is_uppercase));
    text.trim_end_matches([' ', ',', '*', '_']).ends_with(['?', '？']) && !states_something
}

fn may_open(before: &str, after: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || ",=.".contains(c)) && !after.starts_with([' ', ','])
}

pub fn trace(draft: &mut Draft, ledger: &Ledger) {
    let quoted = || draft.claims.iter().enumerate().filter(|(_, claim)| claim.readings.is_empty() && !claim.is_copied);
    let quotations: Vec<_> = quoted().map(|(at, claim)| (at, runs_of(draft.written(claim)))).collect();
    if quotations.is_empty() {
        return;
    }
    let wanted: HashSet<_> = quotations.iter().flat_map(|(_, runs)| runs).copied().collect();
    let requests = find_requests(&wanted, ledger);
    let places = find_runs(wanted, ledger);
    for (at, runs) in quotations {
        if let Some(found) = runs.iter().map(|run| places.get(run)).collect::<Option<Vec<_>>>()
            && let Some((source, range)) = found.first()
        {
            draft.claims[at].trace = Some(ledger.trace_at(*source, range.clone(), How::Exact));
        } else if runs.iter().all(|run| requests.contains_key(run)) && reports_request(&draft.claims[at], draft) {
            draft.claims[at].trace = runs.first().and_then(|run| requests.get(run)).cloned();
        }
    }
}

/// Whether the words around the quotation present it as a search or a question.
fn reports_request(claim: &Claim, draft: &Draft) -> bool {
    let around = draft.sentence(claim).replace(draft.written(claim), " ");
    let reports_finding = has_any(&around, &["says", "said", "states", "stated", "wrote", "称", "表示"]);
    has_any(&around, &REQUESTS) && !reports_finding
}

/// The wanted runs that stand in the words of a search, or in a question that was put to a person.
fn find_requests(wanted: &HashSet<u64>, ledger: &Ledger) -> HashMap<u64, Trace> {
    let mut requests = HashMap::new();
    for (source, page) in ledger.pages.iter().enumerate() {
        let Some(request) = laundering::request(&page.source) else { continue };
        let excerpt = request[..request.floor_char_boundary(MAX_EXCERPT_BYTES)].replace(char::is_control, " ");
        each_run(&request, |run, _| {
            if wanted.contains(&run) {
                let trace = || Trace { source, excerpt: excerpt.clone(), how: How::Exact, cell: None };
                requests.entry(run).or_insert_with(trace);
            }
        });
    }
    requests
}

/// Where each wanted run first stands, leaving out what a model wrote into a call.
fn find_runs(mut wanted: HashSet<u64>, ledger: &Ledger) -> HashMap<u64, (usize, Range<usize>)> {
    let mut places = HashMap::new();
    let mut planted = HashSet::new();
    for (source, page) in ledger.pages.iter().enumerate() {
        let mut passed = HashSet::new();
        for argument in laundering::may_come_back(&page.source) {
            each_run(&argument, |run, _| passed.extend(wanted.get(&run)));
        }
        each_run(&page.text, |run, range| {
            let is_own = || passed.contains(&run) || (page.source.call.is_some() && planted.contains(&run));
            if wanted.contains(&run) && !is_own() {
                wanted.remove(&run);
                places.insert(run, (source, range));
            }
        });
        if page.source.changes_something {
            planted.extend::<HashSet<u64>>(passed);
        }
    }
    places
}

/// An ellipsis or a note in brackets parts a quotation into pieces.
fn runs_of(quotation: &str) -> Vec<u64> {
    let mut runs = Vec::new();
    let spoken = quotation.split('[').map(|part| part.split_once(']').map_or(part, |(_, after)| after));
    for piece in spoken.flat_map(|part| part.split("...")).flat_map(|part| part.split('…')) {
        each_run(piece, |run, _| runs.push(run));
    }
    runs
}

fn each_run(text: &str, mut found: impl FnMut(u64, Range<usize>)) {
    let mut last = [(0, 0u64); RUN];
    // Writers add, drop and contract these to fit a quotation into their sentence.
    let kept =
        words(text).filter(|(_, word)| !is_any(word, &["a", "an", "the", "and", "is", "s", "are", "re", "have", "ve"]));
    for (seen, (at, word)) in kept.enumerate() {
        last = [last[1], last[2], last[3], (at, fingerprint(word))];
        if seen + 1 >= RUN {
            found(last.iter().fold(0, |run: u64, (_, word)| run.rotate_left(13) ^ word), last[0].0..at + word.len());
        }
    }
}
