//! Finds where a sentence names the rows of the sources, in full or in part.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::cells::language::fiscal;
use crate::cells::language::period::YEAR;
use crate::cells::language::tokens::{self, Class, Token};
use crate::cells::language::vocabulary::KINDS_OF_ROW;
use crate::cells::source::Tables;
use crate::cells::source::label::{Label, LabelId, Weight, Word};
use crate::cells::source::labels::{Family, Labels};
use crate::words::fingerprint;

/// A word, or a pair of words, that more labels share does not lead to any of them.
const MAX_SHARED: usize = 32;
/// A part of a name that fits more labels of a family names none.
const MAX_NAMESAKES: usize = 3;
/// No more of the draft's first line is read for what it says of the whole report.
const MAX_OPENING_BYTES: usize = 1000;

/// Words that name a row, or one of a few.
#[derive(Clone)]
pub struct Mention {
    pub tokens: Range<usize>,
    pub family: Family,
    pub labels: Vec<LabelId>,
    /// Otherwise the words may be there by chance, and can only speak for a cell, never against one.
    pub is_clear: bool,
}

/// How well some words fit a label. The best comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Chance,
    Shortened,
    Complete,
    Exact,
}

pub struct Names<'t> {
    tables: &'t Tables<'t>,
    labels: &'t Labels,
    by_word: HashMap<u64, Vec<LabelId>>,
    /// The words of the headings of all columns of values.
    heading_words: HashSet<u64>,
    /// Each two words that follow one another in such a heading.
    heading_pairs: HashSet<u64>,
    /// The years of all tables.
    years: HashSet<u16>,
    /// The words of the goal and of the draft's title. They say what the whole report is about.
    topics: HashSet<u64>,
    /// The goal or the draft's first line speaks of a fiscal year, so a bare `Q2` may be any three months.
    pub has_fiscal_quarters: bool,
}

impl<'t> Names<'t> {
    /// Only the words of the `draft` are indexed.
    pub fn new(tables: &'t Tables<'t>, draft: &str, goal: &str) -> Self {
        let keys_of = |text: &str| tokens::split(text, 0..text.len()).iter().map(|token| token.key).collect();
        let vocabulary: HashSet<_> = keys_of(draft);
        let title = draft.lines().next().filter(|line| line.starts_with("# ")).unwrap_or_default();
        let topics = &keys_of(goal) | &keys_of(title);
        let mut by_word: HashMap<u64, Vec<LabelId>> = HashMap::new();
        for (id, label) in tables.labels.all.iter().enumerate() {
            let keys: Vec<_> = label.keys().filter(|key| vocabulary.contains(key)).collect();
            let pairs = keys.windows(2).map(|two| pair(two[0], two[1]));
            for key in pairs.chain(keys.iter().copied()) {
                let ids = by_word.entry(key).or_default();
                if ids.len() <= MAX_SHARED && ids.last() != Some(&id) {
                    ids.push(id);
                }
            }
        }
        by_word.retain(|_, ids| ids.len() <= MAX_SHARED);
        let columns = tables.all.iter().flat_map(|table| table.value_columns().map(|at| &table.columns[at]));
        let mut heading_words = HashSet::new();
        let mut heading_pairs = HashSet::new();
        for column in columns {
            let keys: Vec<_> = column.label.keys().collect();
            heading_pairs.extend(keys.windows(2).map(|two| pair(two[0], two[1])));
            heading_words.extend(keys);
        }
        let years = tables.all.iter().flat_map(|table| &table.periods).map(|period| period.parts[YEAR]).collect();
        let opening = draft.lines().next().unwrap_or_default();
        let has_fiscal_quarters = fiscal::is_spoken_of(goal)
            || fiscal::is_spoken_of(&opening[..opening.floor_char_boundary(MAX_OPENING_BYTES)]);
        Self {
            tables,
            labels: &tables.labels,
            by_word,
            heading_words,
            heading_pairs,
            years,
            topics,
            has_fiscal_quarters,
        }
    }

    pub fn is_in_heading(&self, token: &Token) -> bool {
        self.heading_words.contains(&token.key)
    }

    /// Whether a table, the goal or the title has this number as a year.
    pub fn has_year(&self, number: &Token) -> bool {
        self.topics.contains(&number.key) || number.word.parse().is_ok_and(|year| self.years.contains(&year))
    }

    /// Reads the `应` of `应收账款` as the heading of that column has it, and not as the word `should`.
    pub fn read_as_headings<'a>(&self, text: &'a str, tokens: &mut [Token<'a>]) {
        for next in (1..tokens.len()).rev() {
            let own = &tokens[next - 1];
            let as_written = || pair(fingerprint(&text[own.range.clone()]), tokens[next].key);
            if own.is_lone_character() && self.heading_pairs.contains(&as_written()) {
                tokens[next - 1].read_literally(text);
            }
        }
    }

    /// `beans` for `Coffee beans`. In a statement, whose rows are measures, `revenue` is not `Deferred revenue`.
    fn is_head_noun(&self, written: &[Token], id: LabelId) -> bool {
        let label = &self.labels.all[id];
        let [word] = written else { return false };
        let names_measures = |&(table, _): &(usize, usize)| {
            let table = &self.tables.all[table];
            table.value_columns().all(|at| !table.columns[at].label.words.is_empty())
        };
        !label.is_proper_name
            && label.words.len() == 2
            && label.words[1].key == word.key
            && !self.is_in_heading(word)
            && self.labels.places(id).first().is_some_and(names_measures)
    }

    /// In a review of support, `Support` is all teams, and not short for `Technical Support`.
    fn is_topic(&self, written: &[Token], id: LabelId) -> bool {
        let [word] = written else { return false };
        self.topics.contains(&word.key) && self.labels.all[id].keys().next() != Some(word.key)
    }

    /// The mentions in `tokens`, in order. Those of one family do not overlap.
    pub fn find(&self, tokens: &[Token]) -> Vec<Mention> {
        let mut runs = Vec::new();
        for (at, token) in tokens.iter().enumerate() {
            let with_next = tokens.get(at + 1).map(|next| pair(token.key, next.key));
            let keys = with_next.into_iter().chain([token.key]);
            for &id in keys.filter_map(|key| self.by_word.get(&key)).flatten() {
                let Some((span, fit)) = run(&self.labels.all[id], tokens, at) else { continue };
                let written = &tokens[span.clone()];
                let fit = match fit {
                    Fit::Chance if self.is_head_noun(written, id) => Fit::Shortened,
                    Fit::Shortened if self.is_topic(written, id) => Fit::Chance,
                    fit => fit,
                };
                runs.push((span, fit, id));
            }
        }
        runs.sort_by_key(|(span, fit, id)| {
            (*fit == Fit::Chance, std::cmp::Reverse((span.len(), *fit)), span.start, self.labels.family(*id), *id)
        });
        runs.dedup();
        let mut mentions: Vec<Mention> = Vec::new();
        let is_same_mention = |one: &(Range<usize>, Fit, LabelId), other: &(Range<usize>, Fit, LabelId)| {
            one.0 == other.0 && one.1 == other.1 && self.labels.family(one.2) == self.labels.family(other.2)
        };
        for alike in runs.chunk_by(is_same_mention) {
            let (span, fit, id) = alike[0].clone();
            let family = self.labels.family(id);
            let overlaps = |other: &Mention| {
                other.family == family && other.tokens.start < span.end && span.start < other.tokens.end
            };
            if (fit >= Fit::Complete || alike.len() <= MAX_NAMESAKES) && !mentions.iter().any(overlaps) {
                let labels = alike.iter().map(|(.., id)| *id).collect();
                mentions.push(Mention { tokens: span, family, labels, is_clear: fit > Fit::Chance });
            }
        }
        mentions.sort_by_key(|mention| mention.tokens.start);
        mentions
    }
}

fn pair(first: u64, second: u64) -> u64 {
    first.rotate_left(17) ^ second.wrapping_mul(31)
}

/// The longest run of tokens around `anchor` that are words of the label, in its order.
fn run(label: &Label, tokens: &[Token], anchor: usize) -> Option<(Range<usize>, Fit)> {
    let words = &label.words;
    let own = words.iter().position(|word| word.key == tokens[anchor].key)?;
    let mut matched = vec![(anchor, own)];
    follow((0..anchor).rev(), (0..own).rev(), tokens, words, &mut matched);
    follow(anchor + 1..tokens.len(), own + 1..words.len(), tokens, words, &mut matched);
    matched.retain(|&(_, word)| words[word].weight != Weight::Minor);
    let start = matched.iter().map(|&(token, _)| token).min()?;
    let end = matched.iter().map(|&(token, _)| token).max()? + 1;
    let count = |weight| words.iter().filter(|word| word.weight == weight).count();
    let needed = matched.iter().filter(|&&(_, word)| words[word].weight == Weight::Needed).count();
    let written = &tokens[start..end];
    let fit = match written {
        _ if needed == 0 || written.iter().all(|token| token.class == Class::Digits) => return None,
        // These are labels only with a capital, and `A` only where it is no article.
        [only] if only.is(&["other", "others", "total", "all"]) && only.class == Class::Word && !only.is_capital => {
            Fit::Chance
        }
        [only] if only.is(&["a"]) && !only.is_capital && words.len() > 1 => return None,
        [only] if only.is(&["a", "i"]) && (start == 0 && tokens.len() > 1 || !only.is_capital) => Fit::Chance,
        _ if matched.len() == count(Weight::Needed) + count(Weight::Optional) => Fit::Exact,
        _ if needed == count(Weight::Needed) => Fit::Complete,
        [only] if only.is(KINDS_OF_ROW) || only.range.len() < 3 => return None,
        [only] if only.is_lone_character() => return None,
        _ if label.is_proper_name && written.iter().all(is_name_like) => Fit::Shortened,
        _ => Fit::Chance,
    };
    Some((start..end, fit))
}

fn is_name_like(token: &Token) -> bool {
    token.is_capital || token.class != Class::Word || token.is_minor()
}

/// Matches tokens with words in one direction, for as long as each token is among the words that are left.
fn follow(
    token_indices: impl Iterator<Item = usize>,
    mut word_indices: impl Iterator<Item = usize>,
    tokens: &[Token],
    words: &[Word],
    matched: &mut Vec<(usize, usize)>,
) {
    let is_kept = |&at: &usize| tokens[at].class != Class::Mark || tokens[at].is(&[",", "and", ";"]);
    for token in token_indices.filter(is_kept) {
        let Some(word) = word_indices.find(|&word| words[word].key == tokens[token].key) else { return };
        matched.push((token, word));
    }
}
