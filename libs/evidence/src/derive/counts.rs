//! Counts that a writer made by counting: the rows or records of a source, or the things that the draft then names.

use std::collections::{HashMap, HashSet};

use crate::draft::{Claim, Draft, is_item};
use crate::ledger::{Ledger, Page};
use crate::read::Measure::{Day, Month, Week, Year};
use crate::read::{self, Unit};
use crate::words::{around, first_word, has_any, is_any, is_letter, topics, words};
use crate::{How, Trace};

const MAX_NAMED: f64 = 12.0;
const LIST_REACH: usize = 4000;
/// The values of no more columns of one table are counted.
const MAX_COLUMNS: usize = 8;

pub fn trace(draft: &mut Draft, ledger: &Ledger) {
    let open: Vec<_> = (0..draft.claims.len()).filter_map(|at| Some((at, count(&draft.claims[at], draft)?))).collect();
    if open.is_empty() {
        return;
    }
    let wanted: HashSet<_> = open.iter().flat_map(|&(at, _)| topics(draft.noun(&draft.claims[at]))).collect();
    let mut tallies = HashMap::new();
    let mut groupings = HashSet::new();
    // A file that a model wrote has as many rows as the model liked.
    for (source, page) in ledger
        .pages
        .iter()
        .enumerate()
        .filter(|(_, page)| ledger.entries[page.entries.clone()].iter().all(|entry| entry.counts))
    {
        let columns = columns(page, &wanted);
        let groups = |thing| columns.iter().any(|column| column.groups_rows && Some(column.thing) == thing);
        for (thing, count, at) in records(page).into_iter().filter(|&(thing, ..)| !groups(thing)) {
            tallies.entry((thing, count)).or_insert((source, at, "the count of its records"));
        }
        for Column { thing, values, groups_rows } in columns {
            tallies.entry((Some(thing), values)).or_insert((source, 0, "the count of the values in a column"));
            if groups_rows {
                groupings.insert(thing);
            }
        }
    }
    for (at, count) in open {
        let claim = &draft.claims[at];
        let noun = draft.noun(claim);
        let is_plain = claim.number().is_some_and(|number| number.unit == Unit::Plain);
        let is_any_record =
            noun.is_empty() && !draft.style.is_english || has_any(noun, &["rows", "records", "entries", "items"]);
        let may_mean_records = is_plain
            && claim.number().is_some_and(|number| number.is_spelled)
            && !topics(noun).any(|thing| groupings.contains(&thing));
        let mut things = topics(noun).map(Some).chain((is_any_record || may_mean_records).then_some(None));
        let found: Option<Trace> = things
            .find_map(|thing| tallies.get(&(thing, count)))
            .map(|&(source, at, sum)| ledger.trace_at(source, at..at, How::Derived(sum.into())));
        draft.claims[at].is_casual |= is_plain && is_spelled_out(claim, count, draft);
        draft.claims[at].trace = found;
    }
}

/// The value of an untraced figure that could be a count.
fn count(claim: &Claim, draft: &Draft) -> Option<usize> {
    // A table may have a row for each month.
    let may_count = |unit| matches!(unit, Unit::Plain | Unit::Measure(Day | Week | Month | Year));
    let number = claim.number().filter(|number| may_count(number.unit) && number.step == 1.0 && claim.is_open())?;
    let is_cell = claim.place.as_ref().is_some_and(|place| !place.is_in_list) && draft.noun(claim).is_empty();
    (!is_cell && !claim.is_copied).then_some(number.value as usize)
}

struct Column {
    thing: u64,
    /// How many different ones it has.
    values: usize,
    /// Its names come again and again, so the table has more rows than such things.
    groups_rows: bool,
}

/// The columns that are named for a `wanted` thing: `region`, `sales_region` or `region_id` for regions.
fn columns(page: &Page, wanted: &HashSet<u64>) -> Vec<Column> {
    let Some(separator) = page.separator() else { return Vec::new() };
    let named = read::cells(page.header(), separator).enumerate().filter_map(|(at, name)| {
        let (_, word) = words(name).filter(|(_, word)| !is_any(word, &["id", "name"])).last()?;
        Some((at, topics(word).next().filter(|thing| wanted.contains(thing))?))
    });
    let count = |(at, thing)| {
        let cells = rows(page, separator).filter_map(|row| read::cells(row, separator).nth(at));
        let cells: Vec<_> = cells.filter(|cell| !cell.is_empty()).collect();
        let values = cells.iter().collect::<HashSet<_>>().len();
        // Two payments of the same amount are still two.
        let has_names = cells.first().is_some_and(|cell| cell.contains(char::is_alphabetic));
        Column { thing, values, groups_rows: has_names && 3 * values <= 2 * cells.len() }
    };
    named.take(MAX_COLUMNS).map(count).collect()
}

fn rows<'p>(page: &'p Page, separator: char) -> impl Iterator<Item = &'p str> {
    page.table().lines().skip(1).filter(move |line| line.contains(separator) && line.contains(char::is_alphanumeric))
}

/// What a source has how many of, and where: the rows of a table, by each word of its header and by none, and the
/// JSON records that share a key.
fn records(page: &Page) -> Vec<(Option<u64>, usize, usize)> {
    let text = &page.text;
    if let Some(separator) = page.separator() {
        let rows = rows(page, separator).count();
        let start = page.style.csv().map_or(0, |table| table.start);
        return topics(page.header()).map(Some).chain([None]).map(|thing| (thing, rows, start)).collect();
    }
    let mut keys = HashMap::<&str, (usize, usize)>::new();
    for (colon, _) in text.match_indices(':').filter(|&(at, _)| text[..at].ends_with(['"', '\''])) {
        let near = &text[around(text, colon..colon, 40).start..colon - 1];
        let key = &near[near.trim_end_matches(|c| is_letter(c) || c == '_').len()..];
        keys.entry(key).or_insert((colon, 0)).1 += 1;
    }
    let mut keys: Vec<_> = keys.into_iter().filter(|(_, (_, count))| *count > 1).collect();
    keys.sort_by_key(|(_, (at, _))| *at);
    let things = |key| topics(key).take(1).map(Some).chain([None]);
    keys.into_iter().flat_map(|(key, (at, count))| things(key).map(move |thing| (thing, count, at))).collect()
}

/// `three reasons` before a list of three, `four regions` beside a table of four, `three cities: A, B and C`.
fn is_spelled_out(claim: &Claim, count: usize, draft: &Draft) -> bool {
    if count as f64 > MAX_NAMED || count < 2 || (draft.noun(claim).is_empty() && draft.style.is_english) {
        return false;
    }
    let after = &draft.text[claim.range.end..around(draft.text, claim.range.clone(), LIST_REACH).end];
    let rest = &after[..(draft.sentences[claim.sentence].end.saturating_sub(claim.range.end)).min(after.len())];
    let named = rest.split_once([':', '：', '(', '—']).or_else(|| rest.split_once(',')).map_or(0, |(_, names)| {
        let names = names.split(')').next().unwrap_or_default().split([',', ';', '、', '和']);
        names.flat_map(|name| name.split(" and ")).filter(|name| name.contains(char::is_alphanumeric)).count()
    });
    let mut lines = after.lines().skip(1).filter(|line| !line.trim().is_empty()).peekable();
    let listed = match lines.peek() {
        Some(first) if first.starts_with('|') => lines
            .take_while(|line| line.starts_with('|'))
            .skip(2)
            .filter(|row| !has_any(row, &["total", "合计"]))
            .count(),
        Some(first) if is_item(first) || rest.trim_end().ends_with(':') => {
            let shape = |line: &str| {
                (
                    line.starts_with(|c: char| c.is_ascii_digit()),
                    line.starts_with([' ', '\t']),
                    is_item(line),
                    first_word(line).is_empty(),
                )
            };
            let first = shape(first);
            lines
                .take_while(|line| is_item(line) || line.starts_with(' ') || shape(line) == first)
                .filter(|line| shape(line) == first)
                .count()
        }
        _ => 0,
    };
    named == count || listed == count
}
