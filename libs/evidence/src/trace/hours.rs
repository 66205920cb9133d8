//! Hours by weekday. Where a source gives a timetable, a time must be right for the days that it is said of.

use std::collections::HashSet;
use std::ops::Range;

use crate::How;
use crate::draft::Draft;
use crate::ledger::{Entry, Key, Ledger};
use crate::read::Value;
use crate::words::{Lower, around, has_any, is_any, line_around, words};

/// One bit a day, from Monday.
type Days = u8;
const WEEK: Days = 0x7f;
const VAGUE: [&str; 10] =
    ["vary", "varies", "varying", "varied", "ranging", "most", "typically", "generally", "usually", "different"];
const OPENS: [&str; 3] = ["open at ", "opens at ", "opening at "];
const CLOSES: [&str; 5] = ["close at ", "closes at ", "closing at ", "until ", "till "];
const BETWEEN: [&str; 2] = ["between ", "between the hours of "];
const SHUT: [&str; 4] = ["closed", "except", "exception", "excluding"];

#[derive(Default)]
struct Timetable<'l> {
    days: Days,
    /// Records write `0:0-0:0` for all day, for closed and for unknown.
    unclear: Days,
    opens: HashSet<(u32, u32)>,
    closes: HashSet<(u32, u32)>,
    /// Spans that the sources give without a day.
    free: HashSet<(u32, u32)>,
    first: Option<&'l Entry>,
}

pub fn compare(draft: &mut Draft, ledger: &Ledger) {
    if !has_any(draft.text, &["week", "7", "24"])
        && !draft.claims.iter().any(|claim| !minutes(&claim.readings).is_empty())
    {
        return;
    }
    let timetable = Timetable::of(ledger);
    let Some(first) = timetable.first.filter(|_| timetable.days.count_ones() >= 3) else { return };
    let mut faults = Vec::new();
    let mut offset = 0;
    for claims in draft.claims.chunk_by(|one, next| one.sentence == next.sentence) {
        let is_time = |at: usize| !minutes(&claims[at].readings).is_empty();
        let follows =
            |at: usize, leads: &[&str]| leads.iter().any(|lead| draft.text[..claims[at].range.start].ends_with(lead));
        let joins = |at: usize| {
            at + 1 < claims.len() && is_time(at) && is_time(at + 1) && {
                let gap = &draft.text[claims[at].range.end..claims[at + 1].range.start];
                is_span_mark(gap) || (gap == " and " && follows(at, &BETWEEN))
            }
        };
        // The start and the end of each span, of which one may be left unsaid.
        let span = |at: usize| match () {
            () if joins(at) => Some([Some(at), Some(at + 1)]),
            () if !is_time(at) || (at > 0 && joins(at - 1)) => None,
            () if follows(at, &OPENS) => Some([Some(at), None]),
            () => follows(at, &CLOSES).then_some([None, Some(at)]),
        };
        let spans: Vec<_> = (0..claims.len()).filter_map(span).take(14).collect();
        let range =
            |&[from, to]: &[Option<usize>; 2]| Some(claims[from.or(to)?].range.start..claims[to.or(from)?].range.end);
        let ranges: Vec<_> = spans.iter().filter_map(range).collect();
        for (ends, days) in spans.into_iter().zip(days_of_spans(draft, claims[0].sentence, &ranges)) {
            let [opens, closes] = ends.map(|end| end.map_or(Vec::new(), |at| minutes(&claims[at].readings)));
            let wrong = ends.into_iter().zip(timetable.faults(days, &opens, &closes)).filter(|(_, is_wrong)| *is_wrong);
            faults.extend(wrong.filter_map(|(at, _)| Some(offset + at?)));
        }
        offset += claims.len();
    }
    faults.retain(|&at| !draft.claims[at].is_copied);
    for at in faults {
        draft.claims[at].trace = None;
    }
    for claim in draft.claims.iter_mut().filter(|claim| !claim.is_copied) {
        let after = &draft.text[claim.range.end..];
        let Some(number) = claim.number() else { continue };
        let is_days =
            [" days a week", " days per week", " days of the week"].iter().any(|phrase| after.starts_with(phrase));
        let open_days = (timetable.days & !timetable.unclear).count_ones()..=timetable.days.count_ones();
        let is_all_day = (number.value == 24.0 && (after.starts_with("/7") || after.starts_with(" hours")))
            || (number.value == 7.0 && draft.text[..claim.range.start].ends_with("24/"));
        let names_unclear_day = || {
            let groups = named_days(&draft.text[line_around(draft.text, claim.range.clone(), 60)]);
            groups.iter().any(|(_, days)| days & !timetable.unclear == 0)
        };
        if is_days {
            let how = How::Derived("the count of days with hours".into());
            claim.trace = open_days.contains(&(number.value as u32)).then(|| ledger.trace(first, how));
        } else if is_all_day && (timetable.unclear == timetable.days || (timetable.unclear != 0 && names_unclear_day()))
        {
            claim.trace = Some(ledger.trace(first, How::Derived("midnight to midnight".into())));
        }
    }
}

impl<'l> Timetable<'l> {
    fn of(ledger: &'l Ledger) -> Self {
        let mut timetable = Self::default();
        for page in &ledger.pages {
            let times = ledger.entries[page.entries.clone()]
                .iter()
                .filter(|entry| entry.counts && matches!(entry.key, Key::Time(_)));
            let times: Vec<_> = times.collect();
            let readings: Vec<_> = times.chunk_by(|one, next| one.range == next.range).collect();
            let mut last = (0, 0);
            for pair in readings.windows(2) {
                let from = &pair[0][0].range;
                let to = &pair[1][0].range;
                if page.text.get(from.end..to.start).is_some_and(is_span_mark) {
                    // A second shift on the same day follows the first closely.
                    let lead = &page.text[around(&page.text, from.start..from.start, 40).start..from.start];
                    let days = named_days(lead)
                        .pop()
                        .filter(|(range, _)| words(&lead[range.end..]).all(|(_, word)| word == "from"));
                    let days = days.map_or(if from.start <= last.0 + 5 { last.1 } else { 0 }, |(_, days)| days);
                    timetable.add(days, pair[0], pair[1]);
                    last = (to.end, days);
                }
            }
        }
        timetable
    }

    fn add(&mut self, days: Days, from: &[&'l Entry], to: &[&'l Entry]) {
        for (from, to) in from.iter().flat_map(|from| to.iter().map(move |to| (from, to))) {
            let (Key::Time(opens), Key::Time(closes)) = (from.key, to.key) else { continue };
            if days == 0 {
                self.free.insert((opens, closes));
                continue;
            }
            self.first.get_or_insert(from);
            self.days |= days;
            self.unclear |= if opens == closes { days } else { 0 };
            self.opens.extend(each(days).map(|day| (day, opens)));
            self.closes.extend(each(days).map(|day| (day, closes)));
        }
    }

    /// Whether the start and the end are wrong for one of `days`.
    fn faults(&self, days: Days, opens: &[u32], closes: &[u32]) -> [bool; 2] {
        let is_free = opens.iter().any(|&opens| closes.iter().any(|&closes| self.free.contains(&(opens, closes))));
        let is_lone = opens.is_empty() || closes.is_empty();
        [(opens, &self.opens), (closes, &self.closes)].map(|(said, known)| {
            let holds = |day| said.iter().any(|&minute| known.contains(&(day, minute)));
            // A lone time that the timetable has on no day is about something else.
            !is_free && (!is_lone || each(WEEK).any(holds)) && !each(days & !self.unclear).all(holds)
        })
    }
}

/// The days that each span of time in a sentence is said of, or none where that is unclear.
fn days_of_spans(draft: &Draft, sentence: usize, spans: &[Range<usize>]) -> Vec<Days> {
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return Vec::new() };
    let whole = &draft.sentences[sentence];
    let text = draft.text;
    let line = line_around(text, first.start..last.end, 300);
    let groups: Vec<_> = named_days(&text[line.clone()])
        .into_iter()
        .map(|(range, days)| (line.start + range.start..line.start + range.end, days))
        .collect();
    let is_shut = |range: &Range<usize>| {
        let near = around(text, range.clone(), 20);
        has_any(&text[near.start..range.start], &SHUT)
            || words(&text[range.end..near.end]).take(2).any(|(_, word)| is_any(word, &["closed"]))
    };
    let open: Vec<_> = groups.iter().filter(|(range, _)| whole.contains(&range.start) && !is_shut(range)).collect();
    if has_any(&text[line.start.max(whole.start)..line.end.min(whole.end).max(whole.start)], &VAGUE) {
        return Vec::new();
    }
    let is_plain = |span: &Range<usize>| {
        let lead = &text[..span.start];
        !OPENS.iter().chain(&CLOSES).chain(&BETWEEN).any(|words| lead.ends_with(words))
    };
    let mut taken = 0;
    let mut all = Vec::new();
    for span in spans {
        let next = open.partition_point(|(range, _)| range.start < span.end);
        let is_joined = |(range, _): &&&(Range<usize>, Days)| {
            words(&text[span.end..range.start]).all(|(_, word)| is_any(word, &["on", "from", "every", "the", "during"]))
        };
        let has_own_span = open.len() - next < spans.len() - all.len();
        let follows = open.get(next).filter(is_joined).filter(|_| next == taken || !has_own_span);
        let (days, used) = match follows {
            Some((_, days)) => (*days, next + 1),
            // A lone time, or a `between`, may be the earliest or latest of the days before it.
            None if next > taken && !is_plain(span) => (0, next),
            None if next > taken => (open[next - 1].1, next),
            None => (0, taken),
        };
        // `daily from 9 to 5, and Sundays until 3` says nothing of 5 on Sundays.
        let exceptions = groups.iter().map(|(_, other)| *other).filter(|&other| other != days && other & !days == 0);
        all.push(exceptions.fold(days, |days, other| days & !other));
        taken = used;
    }
    all
}

/// Each `Monday to Friday`, `Saturdays and Sundays` or `weekends` in `text`.
fn named_days(text: &str) -> Vec<(Range<usize>, Days)> {
    let mut groups: Vec<(Range<usize>, Days)> = Vec::new();
    let mut previous: Days = 0;
    for (at, word) in words(text) {
        let lead = &text[..at];
        let days = match Lower::new(word).as_str().trim_end_matches('s') {
            "daily" | "everyday" => WEEK,
            "day" if lead.ends_with("every ") => WEEK,
            "week" if lead.ends_with("seven days a ") || lead.ends_with("7 days a ") => WEEK,
            "weekday" => 0x1f,
            "weekend" => 0x60,
            name => {
                let names = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
                let is_day = |full: &&str| {
                    *full == name || (name.len() > 2 && word.starts_with(char::is_uppercase) && full.starts_with(name))
                };
                let Some(day) = names.iter().position(is_day) else { continue };
                1 << day
            }
        };
        let start = if days == WEEK {
            ["every ", "seven days a ", "7 days a "]
                .iter()
                .find_map(|words| lead.strip_suffix(words))
                .map_or(at, str::len)
        } else {
            at
        };
        match groups.last_mut().map(|(range, all)| (text.get(range.end..start).unwrap_or_default(), range, all)) {
            Some((gap, range, all)) if is_span_mark(gap) => {
                let from = previous.trailing_zeros();
                let to = days.trailing_zeros();
                *all = (from..=to + if to < from { 7 } else { 0 }).fold(*all, |all, day| all | 1 << (day % 7));
                range.end = at + word.len();
            }
            Some((gap, range, all)) if is_any(gap.trim_matches([' ', ',']), &["", "and", "&", "/"]) && *all != WEEK => {
                *all |= days;
                range.end = at + word.len();
            }
            _ => groups.push((start..at + word.len(), days)),
        }
        previous = days;
    }
    groups
}

fn is_span_mark(gap: &str) -> bool {
    gap.len() < 12 && is_any(gap.trim(), &["-", "–", "—", "to", "through", "thru", "until", "till"])
}

fn minutes(readings: &[Value]) -> Vec<u32> {
    readings.iter().filter_map(|value| if let Value::Time(minute) = value { Some(*minute) } else { None }).collect()
}

fn each(days: Days) -> impl Iterator<Item = u32> {
    (0..7).filter(move |day| days & 1 << day != 0)
}
