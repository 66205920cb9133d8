//! Whether the words around two equal numbers allow them to be about the same thing.
//!
//! Writers paraphrase and translate, so other words alone are no fault. A match is refused only on signs that the
//! source means something else by its number.

use super::precision::significant_digits;
use crate::draft::{Claim, Draft};
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::read::Measure::{Celsius, Fahrenheit, Foot, Inch, Star, Year};
use crate::read::{Number, Style, Unit};
use crate::words::{around, has_any, line_around, noun, topics, words};

/// How far from a source's number its words are looked for.
const REACH: usize = 120;
/// How far from it a unit may stand that it shares with another number.
const UNIT_REACH: usize = 30;
/// How many figures to each side are looked at for one with the same value.
const TWIN_REACH: usize = 6;
const SHARES: [&str; 5] = ["margin", "rate", "share", "ratio", "fraction"];
/// Nouns that can stand for most others.
#[rustfmt::skip]
const GENERAL: [&str; 14] = [
    "people", "person", "persons", "individuals", "others", "items", "things", "units", "times", "cases", "members",
    "ways", "types", "entries",
];

pub struct Context<'a> {
    noun: &'a str,
    sentence: Vec<u64>,
    is_english: bool,
    is_year: bool,
    /// Also the `24` of `2023-24`, and a year in Chinese numerals.
    may_be_year: bool,
    is_decade: bool,
    /// The sentence also has this value as something other than a percentage.
    has_twin: bool,
    states_scale: bool,
}

impl<'a> Context<'a> {
    pub fn new(claim: &Claim, draft: &Draft<'a>) -> Self {
        let written = draft.written(claim);
        let at = draft.claims.partition_point(|other| other.range.end <= claim.range.start);
        let is_twin = |other: &Claim| {
            let numbers = other.number().zip(claim.number()).filter(|_| other.sentence == claim.sentence);
            numbers.is_some_and(|(theirs, ours)| theirs.value == ours.value && theirs.unit != Unit::Percent)
        };
        Self {
            noun: draft.noun(claim),
            sentence: topics(draft.sentence(claim)).collect(),
            is_english: draft.style.is_english,
            is_year: draft.is_year(claim),
            may_be_year: written.parse::<u32>().is_ok() || draft.text[claim.range.end..].starts_with('年'),
            is_decade: draft.text[claim.range.end..].starts_with('s'),
            has_twin: draft.claims[at.saturating_sub(TWIN_REACH)..].iter().take(2 * TWIN_REACH + 1).any(is_twin),
            states_scale: !draft.style.scales.is_empty(),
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
        let Key::Number(value, unit) = entry.key else { return None };
        if self.has_lost_scale(ours, entry, page) {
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
        let is_in_prose = !(page.style.is_csv_at(entry.range.start)
            || is_listed
            || lead.is_empty()
            || lead.ends_with([':', '|', '=', '[', '\t', '\n']));
        let differs = match (ours.unit, unit) {
            _ if ledger.is_year(entry) => {
                !(self.may_be_year && ours.unit == Unit::Plain && (ours.value == value || self.is_decade))
            }
            _ if self.is_year => false,
            // In `from 100 to 125, up 125%` the source's 125 is spoken for.
            (Unit::Percent, Unit::Plain) if self.has_twin && value > 1.0 && (is_in_prose || !is_common) => true,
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

    /// The draft copies the digits of a bare number that the source gives in millions, say, or as a fraction.
    fn has_lost_scale(&self, ours: Number, entry: &Entry, page: &Page) -> bool {
        let is_copy =
            matches!(entry.key, Key::Number(value, Unit::Plain) if (value - ours.value).abs() <= ours.step / 2.0);
        if !is_copy || !page.text[entry.range.clone()].ends_with(|c: char| c.is_ascii_digit()) {
            return false;
        }
        let heading = || page.heading(entry.range.start);
        match ours.unit {
            // Neither `cost_per_million` nor `price_b` states a scale.
            Unit::Money(_) if !self.states_scale && !page.style.scales.is_empty() => {
                (page.style.is_all_scaled || !Style::of(heading()).scales.is_empty())
                    && !has_any(heading(), &["per", "b", "t"])
                    && !page.has_full_value(entry.range.start)
            }
            // Percentages seldom have three decimals. A query may have multiplied by 100.
            Unit::Percent if ours.value < 1.0 && ours.step < 0.005 => {
                has_any(heading(), &SHARES)
                    && !(heading().contains('%') || has_any(heading(), &["pct", "percent", "percentage"]))
                    && !page.source.call.is_some_and(|call| call.arguments.contains("100"))
            }
            _ => false,
        }
    }
}
