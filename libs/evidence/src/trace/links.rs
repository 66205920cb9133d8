//! A figure beside a link must be on the page that the link leads to, if that page is among the sources.

use std::collections::HashMap;
use std::ops::Range;

use super::numbers::Tracer;
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::read::Value;
use crate::{How, Trace};

/// A link is held to no more parts of the sources than this.
const MAX_PARTS: usize = 16;
/// The figures of a sentence that has more claims than this are not held to its links.
const MAX_CLAIMS: usize = 40;
/// A citation after the full stop has no more bytes than this before its address.
const MAX_CITATION_LEAD: usize = 60;

/// A source, and the part of its text that is about one address.
type Part = (usize, Range<usize>);

pub fn compare(draft: &mut Draft, ledger: &Ledger) {
    if !draft.claims.iter().any(|claim| address(claim).is_some()) {
        return;
    }
    let parts = parts_by_address(ledger);
    let tracer = Tracer::new(ledger);
    let mut revised = Vec::new();
    for group in groups(draft).into_iter().filter(|group| group.len() <= MAX_CLAIMS) {
        let mut missing = Vec::new();
        let mut has_found = false;
        for at in group.clone().filter(|at| !draft.claims[*at].is_copied) {
            let claim = &draft.claims[at];
            let Some(trace) = claim.trace.as_ref().filter(|trace| is_held_to_links(claim, trace, draft, ledger)) else {
                continue;
            };
            let cited: Option<Vec<_>> =
                cited(at, group.clone(), draft).iter().map(|address| parts.get(address)).collect();
            let Some(cited) = cited.filter(|cited| !cited.is_empty()) else { continue };
            let is_cited = |entry: &Entry| {
                cited
                    .iter()
                    .copied()
                    .flatten()
                    .any(|(source, part)| *source == entry.source() && part.contains(&entry.range.start))
            };
            match tracer.find_among(claim, draft, &is_cited) {
                Some(found) if found.entry.source() == trace.source && trace.cell.is_some() => has_found = true,
                Some(found) => {
                    has_found = true;
                    revised.push((at, Some(ledger.trace(found.entry, found.how))));
                }
                None => missing.push((at, is_from_web(&ledger.pages[trace.source]))),
            }
        }
        // In `our $40 is below the $55 of [a rival]`, the link is not given for the first figure.
        revised.extend(
            missing.into_iter().filter(|&(_, is_from_web)| is_from_web || !has_found).map(|(at, _)| (at, None)),
        );
    }
    for (at, trace) in revised {
        draft.claims[at].trace = trace;
    }
}

fn address(claim: &Claim) -> Option<u64> {
    claim.readings.iter().find_map(|value| if let Value::Link(address) = value { Some(*address) } else { None })
}

fn is_from_web(page: &Page) -> bool {
    page.source.call.is_some_and(|call| matches!(call.tool, "fetch_url" | "web_search"))
}

/// Years, and figures that come from a sum or from the user's own tables, may stand beside any link.
fn is_held_to_links(claim: &Claim, trace: &Trace, draft: &Draft, ledger: &Ledger) -> bool {
    let page = &ledger.pages[trace.source];
    let is_own =
        page.source.call.is_some_and(|call| call.tool == "calculate") || (trace.cell.is_some() && !is_from_web(page));
    claim.number().is_some() && !draft.is_year(claim) && !is_own && !matches!(trace.how, How::Derived(_))
}

/// The claims of each sentence, with those of a citation that follows its full stop.
fn groups(draft: &Draft) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut start = 0;
    for claims in draft.claims.chunk_by(|one, other| one.sentence == other.sentence) {
        let sentence = &draft.sentences[claims[0].sentence];
        let lead = draft.text[sentence.start..claims[0].range.start].trim_start();
        let is_citation = claims.iter().all(|claim| address(claim).is_some())
            && lead.len() <= MAX_CITATION_LEAD
            && (lead.is_empty()
                || lead.starts_with(['[', '(', '<', '（'])
                || lead.starts_with("Source")
                || lead.starts_with("来源"))
            && !draft.text[..sentence.start].ends_with('\n');
        let follows = start > 0 && draft.claims[start - 1].sentence + 1 == claims[0].sentence;
        match groups.last_mut().filter(|_| is_citation && follows) {
            Some(last) => last.end += claims.len(),
            None => groups.push(start..start + claims.len()),
        }
        start += claims.len();
    }
    groups
}

/// The addresses that are given for a figure: those next to it, on the side on which its sentence puts its links.
fn cited(figure: usize, group: Range<usize>, draft: &Draft) -> Vec<u64> {
    let link = |at: usize| address(&draft.claims[at]);
    let before = (group.start..figure).rev().map(link).skip_while(Option::is_none).map_while(|address| address);
    let after = (figure + 1..group.end).map(link).skip_while(Option::is_none).map_while(|address| address);
    match (link(group.start).is_some(), link(group.end - 1).is_some()) {
        (false, true) => after.collect(),
        (true, false) => before.collect(),
        _ => before.chain(after).collect(),
    }
}

/// A fetched page is all about its address, and an entry of a search result about the first address in it.
fn parts_by_address(ledger: &Ledger) -> HashMap<u64, Vec<Part>> {
    let mut parts: HashMap<u64, Vec<Part>> = HashMap::new();
    for (source, page) in ledger.pages.iter().enumerate().filter(|(_, page)| is_from_web(page)) {
        let entries = ledger.entries[page.entries.clone()].iter();
        let mut links = entries
            .filter_map(
                |entry| if let Key::Link(address) = entry.key { Some((address, entry.range.start)) } else { None },
            )
            .peekable();
        let mut add = |address: u64, part: Range<usize>| {
            let known = parts.entry(address).or_default();
            if known.len() < MAX_PARTS {
                known.push((source, part));
            }
        };
        if page.source.call.is_some_and(|call| call.tool == "fetch_url") {
            // The ledger puts the address that was fetched on the last line.
            let last_line = page.text.rfind('\n').unwrap_or(0);
            if let Some((address, _)) = links.find(|(_, at)| *at > last_line) {
                add(address, 0..page.text.len());
            }
            continue;
        }
        let mut start = 0;
        for result in page.text.split_inclusive("\n\n") {
            let end = start + result.len();
            if let Some((address, _)) = links.next_if(|(_, at)| *at < end) {
                add(address, start..end);
            }
            while links.next_if(|(_, at)| *at < end).is_some() {}
            start = end;
        }
    }
    parts
}
