//! Quotations. One is traced when each run of four words in it stands in a source.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::draft::{Claim, Draft};
use crate::ledger::Ledger;
use crate::words::{fingerprint, is_any, is_unspaced, words};
use crate::{How, laundering};

const RUN: usize = 4;
/// Fewer words in quotation marks are mostly a name or a term. A character of an unspaced script is half a word.
const MIN_WORDS: usize = 5;
const MAX_BYTES: usize = 2000;
const MARKS: [(char, char); 6] = [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」'), ('『', '』')];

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

fn may_open(before: &str, after: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || ",=.".contains(c)) && !after.starts_with([' ', ','])
}

pub fn trace(draft: &mut Draft, ledger: &Ledger) {
    let quoted = || draft.claims.iter().enumerate().filter(|(_, claim)| claim.readings.is_empty());
    let quotations: Vec<_> = quoted().map(|(at, claim)| (at, runs_of(draft.written(claim)))).collect();
    if quotations.is_empty() {
        return;
    }
    let places = find_runs(quotations.iter().flat_map(|(_, runs)| runs).copied().collect(), ledger);
    for (at, runs) in quotations {
        if let Some(found) = runs.iter().map(|run| places.get(run)).collect::<Option<Vec<_>>>()
            && let Some((source, range)) = found.first()
        {
            draft.claims[at].trace = Some(ledger.trace_at(*source, range.clone(), How::Exact));
        }
    }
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
