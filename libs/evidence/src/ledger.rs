//! Every figure of every source, ordered by value.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::plain::Plain;
use crate::read::{self, Date, Mention, Style, Unit, Value};
use crate::words::{first_word, is_any, is_within, last_word, line_around, noun, stem, topics, words};
use crate::{How, Source, Trace, laundering, notes, periods, struck};

/// Two values that differ by less than this share are one value, read by way of different sums.
pub const NOISE: f64 = 2e-15;
/// A look-up passes over no more entries than this.
const MAX_LOOKED_AT: usize = 512;
const EXCERPT_REACH: usize = 70;
#[rustfmt::skip]
const BEFORE_YEAR: [&str; 14] = [
    "in", "since", "until", "during", "early", "late", "year", "fiscal", "fy", "founded", "established", "seit", "jahr",
    "jahre",
];

pub struct Ledger<'a> {
    pub pages: Vec<Page<'a>>,
    /// In the order of the sources and their text.
    pub entries: Vec<Entry>,
    by_key: Vec<(u64, usize)>,
    least_counts: OnceCell<HashMap<u64, f64>>,
}

pub struct Page<'a> {
    pub source: Source<'a>,
    pub text: Cow<'a, str>,
    pub style: Style,
    /// For each column of a query's result, the scale that it has from the columns that the query read. A scale of
    /// [`FULL_VALUES`](crate::table::FULL_VALUES) overrules the heading.
    pub inherited_scales: Vec<Option<f64>>,
    pub entries: Range<usize>,
    vocabulary: OnceCell<HashSet<u64>>,
}

pub struct Entry {
    pub key: Key,
    pub range: Range<usize>,
    page: u32,
    is_from_date: bool,
    /// The source strikes it out.
    pub is_struck: bool,
    /// False until the rules against laundering have admitted it.
    pub counts: bool,
}

impl Entry {
    /// An index into the sources.
    pub fn source(&self) -> usize {
        self.page as usize
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Number(f64, Unit),
    /// A date, or one that it is part of.
    Date(Date),
    /// A date that was written without its year.
    Yearless(Date),
    Time(u32),
    Link(u64),
}

impl Key {
    /// All that `value` bears out.
    pub fn each(value: Value, mut found: impl FnMut(Self)) {
        match value {
            Value::Number(number) => found(Self::Number(number.value, number.unit)),
            Value::Time(minute) => found(Self::Time(minute)),
            Value::Link(address) => found(Self::Link(address)),
            Value::Date(date) => {
                found(Self::Date(date));
                if date.year == 0 {
                    found(Self::Yearless(date));
                } else {
                    found(Self::Number(date.year.into(), Unit::Plain));
                }
                if date.day > 0 {
                    found(Self::Number(date.day.into(), Unit::Ordinal));
                    found(if date.year == 0 {
                        Self::Yearless(Date { day: 0, ..date })
                    } else {
                        Self::Date(Date { day: 0, ..date })
                    });
                }
                if date.day > 0 && date.year > 0 {
                    found(Self::Date(Date { year: 0, ..date }));
                }
            }
        }
    }

    /// Magnitudes sort as their bits do, and leave the sign bit to the other kinds.
    pub fn code(self) -> u64 {
        let day = |date: Date| u64::from(date.year) << 16 | u64::from(date.month) << 8 | u64::from(date.day);
        match self {
            Self::Number(value, _) => value.abs().to_bits(),
            Self::Date(date) => 4 << 61 | day(date),
            Self::Yearless(date) => 5 << 61 | day(date),
            Self::Time(minute) => 6 << 61 | u64::from(minute),
            Self::Link(address) => 7 << 61 | address >> 3,
        }
    }
}

impl<'a> Ledger<'a> {
    pub fn new(sources: &[Source<'a>]) -> Self {
        let mut pages = Vec::new();
        let mut entries = Vec::new();
        let today = periods::today(sources);
        for (&source, page) in sources.iter().zip(0..) {
            let mut text = Plain::new(source.text).text;
            let mut style = Style::of(&text);
            let first = entries.len();
            // Their `1.234` is never a thousand and more.
            style.has_decimal_points |= source.call.is_some_and(|call| matches!(call.tool, "calculate" | "sql_query"));
            if let Some(address) = laundering::fetched_address(&source) {
                text = format!("{text}\n{address}").into();
            }
            let above_table = style.csv().map_or(&*text, |table| &text[..table.start]);
            let note = periods::note(&source, pages.len(), above_table, today);
            if !note.is_empty() {
                text.to_mut().push_str(&note);
            }
            let tool_words = notes::own_words(&text, source.call.is_some_and(|call| call.tool == "sql_query"));
            let struck = struck::spans(&text);
            read::skim(&text, &style, |Mention { range, value, .. }| {
                if is_within(&tool_words, range.start) {
                    return;
                }
                let is_struck = is_within(&struck, range.end - 1);
                let is_from_date = matches!(value, Value::Date(_));
                Key::each(value, |key| {
                    entries.push(Entry { key, range: range.clone(), page, is_from_date, is_struck, counts: false })
                });
            });
            pages.push(Page {
                source,
                text,
                style,
                inherited_scales: Vec::new(),
                entries: first..entries.len(),
                vocabulary: OnceCell::new(),
            });
        }
        let by_key = index(&entries);
        Self { pages, entries, by_key, least_counts: OnceCell::new() }
    }

    pub fn exactly(&self, key: Key) -> impl Iterator<Item = &Entry> {
        let noise = if let Key::Number(..) = key { (NOISE / f64::EPSILON) as u64 } else { 0 };
        self.coded(key.code().saturating_sub(noise), key.code() + noise)
    }

    pub fn between(&self, low: f64, high: f64) -> impl Iterator<Item = &Entry> {
        self.coded((low.max(0.0) * (1.0 - NOISE)).abs().to_bits(), (high.max(0.0) * (1.0 + NOISE)).abs().to_bits())
    }

    /// The numbers in this range that the rules against laundering have refused.
    pub fn void_between(&self, low: f64, high: f64) -> impl Iterator<Item = &Entry> {
        self.all_coded(low.max(0.0).abs().to_bits(), high.max(0.0).abs().to_bits()).filter(|entry| !entry.counts)
    }

    fn coded(&self, low: u64, high: u64) -> impl Iterator<Item = &Entry> {
        self.all_coded(low, high).filter(|entry| entry.counts)
    }

    fn all_coded(&self, low: u64, high: u64) -> impl Iterator<Item = &Entry> {
        let from = &self.by_key[self.by_key.partition_point(|&(code, _)| code < low)..];
        let found = from.iter().take(MAX_LOOKED_AT).take_while(move |&&(code, _)| code <= high);
        found.map(|&(_, at)| &self.entries[at])
    }

    /// The smallest number from two up with which a source counts what `words` begin with.
    pub fn least_count(&self, words: &str) -> Option<f64> {
        let all = || {
            let mut least = HashMap::new();
            for entry in self.entries.iter().filter(|entry| entry.counts) {
                if let Key::Number(count @ 2.0.., Unit::Plain) = entry.key
                    && let Some(thing) = topics(noun(&self.page(entry).text[entry.range.end..])).next()
                {
                    least.entry(thing).and_modify(|least| *least = count.min(*least)).or_insert(count);
                }
            }
            least
        };
        let thing = topics(words).next()?;
        self.least_counts.get_or_init(all).get(&thing).copied()
    }

    /// `least_count` keeps what it found, which is out of date once more sources are admitted.
    pub fn forget_counts(&mut self) {
        self.least_counts.take();
    }

    /// Whether the entry is surely a year, and so no amount or count.
    pub fn is_year(&self, entry: &Entry) -> bool {
        let page = self.page(entry);
        let range = &entry.range;
        let is_called_so = || {
            let before = &page.text[..range.start];
            // `in 2000 shops` counts them.
            let is_count = first_word(noun(&page.text[range.end..])).ends_with('s');
            (!is_count && is_any(last_word(before.strip_suffix(' ').unwrap_or(before)), &BEFORE_YEAR))
                || page.text[range.end..].starts_with('年')
                || is_any(page.heading(range.start).trim_matches([' ', '"', '\'']), &["year", "jahr", "年份"])
        };
        matches!(entry.key, Key::Number(1500.0..2100.0, Unit::Plain))
            && (entry.is_from_date || (page.text[range.clone()].parse::<u32>().is_ok() && is_called_so()))
    }

    pub fn page(&self, entry: &Entry) -> &Page<'a> {
        &self.pages[entry.page as usize]
    }

    pub fn trace(&self, entry: &Entry, how: How) -> Trace {
        self.trace_at(entry.page as usize, entry.range.clone(), how)
    }

    pub fn trace_at(&self, source: usize, range: Range<usize>, how: How) -> Trace {
        let text = &self.pages[source].text;
        let range = range.start..text.floor_char_boundary(range.end.min(range.start + 2 * EXCERPT_REACH));
        let line = line_around(text, range.clone(), EXCERPT_REACH);
        // A cut through a word or a number would show one that is not there.
        let is_break = |c: char| c == ' ' || !c.is_ascii();
        let is_cut =
            |at: usize| at > 0 && at < text.len() && !text[..at].ends_with('\n') && !text[at..].starts_with('\n');
        let start = text[line.start..range.start]
            .find(is_break)
            .filter(|_| is_cut(line.start))
            .map_or(line.start, |at| line.start + at);
        let end = text[range.end..line.end]
            .rfind(is_break)
            .filter(|_| is_cut(line.end))
            .map_or(line.end, |at| range.end + at);
        Trace { source, excerpt: text[start..end].trim().replace(char::is_control, " "), how, cell: None }
    }
}

/// The code and the index of each entry that a look-up can reach, in the order of the codes.
fn index(entries: &[Entry]) -> Vec<(u64, usize)> {
    // Small numbers can come by the million, and no look-up gets past the first of them.
    let mut repeats = [0; 100];
    let mut by_key = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        if let Key::Number(value, _) = entry.key
            && let Some(seen) = repeats.get_mut(value as usize).filter(|_| value as usize as f64 == value)
        {
            *seen += 1;
            if *seen > MAX_LOOKED_AT {
                continue;
            }
        }
        by_key.push((entry.key.code(), at));
    }
    by_key.sort_by_key(|&(code, _)| code);
    by_key
}

impl Page<'_> {
    /// Whether the text has a word with this stem.
    pub fn knows(&self, word: u64) -> bool {
        let vocabulary = || {
            let mut stems = HashSet::new();
            stems.extend(
                words(&self.text)
                    .filter(|(_, word)| word.len() > 1 && !word.starts_with(char::is_numeric))
                    .map(|(_, word)| stem(word)),
            );
            stems
        };
        self.vocabulary.get_or_init(vocabulary).contains(&word)
    }
}
