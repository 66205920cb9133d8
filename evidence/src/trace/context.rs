//! Whether the words around two equal numbers allow them to be about the same thing.
//!
//! Writers paraphrase and translate, so other words alone are no fault. A match is refused only on signs that the source
//! means something else by its number.

use super::precision::significant_digits;
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::read::Measure::{Celsius, Fahrenheit, Foot, Inch, Star, Year};
use crate::read::{Number, Unit};
use crate::words::{around, fingerprint, has_any, line_around, noun, stem, topics, words};

/// How far from a source's number its words are looked for.
const REACH: usize = 120;
/// How far from it a unit may stand that it shares with another number.
const UNIT_REACH: usize = 30;
const ROW_REACH: usize = 600;
/// Nouns that can stand for most others.
#[rustfmt::skip]
const GENERAL: [&str; 14] = [
    "people", "person", "persons", "individuals", "others", "items", "things", "units", "times", "cases", "members",
    "ways", "types", "entries",
];

pub struct Context<'a> {
    noun: &'a str,
    sentence: Vec<u64>,
    /// What a table's row is about.
    label: &'a str,
    is_english: bool,
    is_year: bool,
}

impl<'a> Context<'a> {
    pub fn new(claim: &Claim, draft: &Draft<'a>) -> Self {
        let row = claim.place.as_ref().filter(|place| !place.is_in_list && place.column.0 > 0);
        Self {
            noun: draft.noun(claim),
            sentence: topics(draft.sentence(claim)).collect(),
            label: row.map_or("", |place| &draft.text[place.label.clone()]),
            is_english: draft.style.is_english,
            is_year: draft.is_year(claim),
        }
    }

    /// How well the entry fits, if it does. `is_loose` says that it is only roughly our number.
    pub fn fit(
        &self,
        ours: Number,
        entry: &Entry,
        ledger: &Ledger,
        is_loose: bool,
        is_converted: bool,
    ) -> Option<usize> {
        let page = ledger.page(entry);
        let Key::Number(_, unit) = entry.key else { return None };
        if self.is_another_row(entry, page) {
            return None;
        }
        let near: Vec<_> = topics(&page.text[line_around(&page.text, entry.range.clone(), REACH)]).collect();
        let shared = near.iter().filter(|topic| self.sentence.contains(topic)).count();
        let their_noun = noun(&page.text[entry.range.end..]);
        let is_same_noun = topics(self.noun).any(|topic| topics(their_noun).any(|theirs| theirs == topic));
        if is_same_noun || is_converted {
            return Some(shared + 10);
        }
        let is_common = significant_digits(ours) <= 2 && ours.value < 1000.0;
        let is_comparable = self.is_english && page.style.is_english;
        let is_ours_near = topics(self.noun).any(|topic| near.contains(&topic));
        let has_nouns = !self.noun.is_empty() && !their_noun.is_empty();
        // A cell or a field has its noun in a header or key.
        let lead = page.text[around(&page.text, entry.range.clone(), 4).start..entry.range.start]
            .trim_end_matches([' ', '"', '\'']);
        let is_listed = lead.strip_suffix(',').is_some_and(|lead| lead.ends_with(char::is_numeric));
        let is_in_prose =
            !(page.style.is_csv || is_listed || lead.is_empty() || lead.ends_with([':', '|', '=', '[', '\t', '\n']));
        let differs = match (ours.unit, unit) {
            _ if self.is_year => false,
            (Unit::Plain, Unit::Ordinal) => true,
            (Unit::Plain, Unit::Percent) => ours.value >= 1.0 && !self.noun.is_empty() && is_comparable,
            (Unit::Plain, Unit::Measure(measure)) if measure.is_named_in(self.noun) => false,
            (Unit::Plain, Unit::Measure(Star)) => {
                ours.step >= 1.0 && words(self.noun).any(|(_, word)| word.ends_with('s'))
            }
            (Unit::Plain, Unit::Money(_) | Unit::Measure(_)) => is_common && !self.noun.is_empty() && is_comparable,
            (Unit::Percent, Unit::Plain) if their_noun.is_empty() && is_in_prose && ours.step >= 1.0 => {
                let line = &page.text[line_around(&page.text, entry.range.clone(), REACH)];
                let is_fraction = matches!(entry.key, Key::Number(..=1.0, _));
                is_common && page.style.is_english && !is_fraction && !line.contains('%') && !line.contains("cent")
            }
            (Unit::Percent | Unit::Money(_), Unit::Plain) => {
                is_common && !their_noun.is_empty() && page.style.is_english
            }
            (Unit::Measure(measure), Unit::Plain) if is_common && page.style.is_english => {
                let is_named =
                    |reach| measure.is_named_in(&page.text[line_around(&page.text, entry.range.clone(), reach)]);
                // Ages, heights, temperatures and scores often go without their unit.
                let is_score = ours.step < 1.0
                    || ["/", " out of"].iter().any(|mark| page.text[entry.range.end..].starts_with(mark));
                let may_be_bare =
                    matches!(measure, Year | Foot | Inch | Celsius | Fahrenheit) || (measure == Star && is_score);
                match their_noun {
                    "" => is_in_prose && !may_be_bare && !is_named(2 * UNIT_REACH),
                    _ => !is_named(UNIT_REACH),
                }
            }
            (Unit::Plain, Unit::Plain) if has_nouns && is_comparable => {
                let is_theirs_here = topics(their_noun).any(|topic| self.sentence.contains(&topic));
                let is_general = has_any(self.noun, &GENERAL) || has_any(their_noun, &GENERAL);
                let is_used_elsewhere = || topics(self.noun).next().is_some_and(|topic| page.knows(topic));
                !is_ours_near
                    && !is_theirs_here
                    && ((shared == 0 && (is_loose || is_common)) || (!is_general && is_used_elsewhere()))
            }
            // The source counts our things elsewhere, and not with this number.
            (Unit::Plain, Unit::Plain) if is_common && is_comparable && is_in_prose => {
                !is_ours_near && !has_any(self.noun, &GENERAL) && ledger.least_count(self.noun).is_some()
            }
            _ => false,
        };
        (!differs).then_some(shared)
    }

    /// The source is a table that has our row, and this number stands in another.
    fn is_another_row(&self, entry: &Entry, page: &Page) -> bool {
        if self.label.is_empty() {
            return false;
        }
        let text = &page.text;
        let row = line_around(text, entry.range.clone(), ROW_REACH);
        if !(page.style.is_csv || page.text.starts_with('|')) || row.len() >= ROW_REACH {
            return false;
        }
        let header = text[around(text, 0..0, ROW_REACH)].lines().next().unwrap_or_default();
        let is_there = |word: &str| {
            let is_same = |(_, other): (_, &str)| {
                fingerprint(other.trim_start_matches('0')) == fingerprint(word.trim_start_matches('0'))
                    || stem(other) == stem(word)
            };
            words(&text[row.clone()]).chain(words(header)).any(is_same)
        };
        let mut names = topics(self.label).peekable();
        names.peek().is_some()
            && !words(self.label).all(|(_, word)| is_there(word))
            && names.all(|name| page.knows(name))
    }
}
