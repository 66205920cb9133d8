//! What a heading, a label or an earlier sentence says of the figures that follow it.

use super::cues::{self, PARTS, SUPERLATIVES};
use super::passage::Passage;
use super::{Certainty, NamedPeriod, NamedRows};
use crate::cells::language::period::{DAY, Period, WEEK};
use crate::cells::language::vocabulary::{PLAN, TOTAL};
use crate::cells::source::labels::Family;

/// A passage is bound to the rows of no more families than this.
const MAX_FAMILIES: usize = 6;
/// A pronoun for the last sentence's subject is among this many first words.
const PRONOUN_REACH: usize = 3;

#[derive(Clone, Default)]
pub struct Setting {
    pub rows: Vec<NamedRows>,
    pub period: Option<NamedPeriod>,
    /// The draft is a report, and nothing has turned away from the latest period of its tables.
    pub is_of_latest: bool,
    pub base_periods: Vec<Period>,
    /// A heading such as `Targets` stands above.
    pub is_about_plans: bool,
    /// From this token on, the sentence may be about other rows than these.
    turns_away_at: Option<usize>,
}

/// The families of the rows that a passage clearly names.
pub fn families(passage: &Passage) -> Vec<Family> {
    let mut families = Vec::new();
    for row in passage.clear_rows() {
        if !families.contains(&row.family) && families.len() < MAX_FAMILIES {
            families.push(row.family);
        }
    }
    families
}

impl Setting {
    /// The setting of a whole report. Its period is the one that the `goal` names, if that names just one.
    pub fn of_report(goal: &Passage) -> Self {
        let periods: Vec<_> = goal.own_periods().filter(|period| period.is_dated()).collect();
        let period = match periods[..] {
            [only] if only.parts[DAY] == 0 => Some(NamedPeriod { period: only, certainty: Certainty::Likely }),
            _ => None,
        };
        Self { period, is_of_latest: true, ..Self::default() }
    }

    /// The setting below a heading or beside a label, which replaces what it names.
    pub fn under(&self, title: &Passage, certainty: Certainty) -> Self {
        let mut setting = self.clone();
        setting.name_rows(title, certainty);
        setting.base_periods = title.base_periods().collect();
        let mut periods = title.own_periods();
        if let Some(first) = periods.next() {
            let merge = |all: Period, next| (all.has_parts_of(next) != Some(false)).then(|| all.with(next));
            // A row's label may give the month, and the column's heading the year.
            let outer = self.period.filter(|outer| outer.certainty == Certainty::Sure).map(|outer| outer.period);
            let merged = periods.try_fold(first, merge).map(|period| period.with(outer.unwrap_or_default()));
            // A date in a heading is often the day on which the report was written.
            let usable = merged.filter(|period| certainty == Certainty::Sure || period.parts[DAY] == 0);
            let mut weeks = title.own_periods().map(|period| period.parts[WEEK]).filter(|&week| week > 0);
            let only_week = weeks.next().filter(|_| weeks.next().is_none());
            let week = only_week.map(|week| Period::of(WEEK, week.into()));
            setting.period = usable.or(week).map(|period| NamedPeriod { period, certainty });
            setting.is_of_latest &= certainty != Certainty::Sure;
        }
        let names_plan = title.all().any(|at| title.is(at, PLAN) && !title.is_compared_with(at));
        setting.is_about_plans =
            names_plan && !title.has(title.all(), &["and", "versus", "actual", "report", "review"]);
        setting
    }

    /// The setting after a sentence. The next one may go on about its rows, or return to those of the `heading`.
    pub fn after(mut self, sentence: &Passage, heading: &Self) -> Self {
        self.name_rows(sentence, Certainty::Likely);
        for rows in &mut self.rows {
            let of_heading = heading.rows.iter().filter(|outer| outer.family == rows.family);
            rows.labels.extend(of_heading.flat_map(|outer| &outer.labels));
            rows.labels.sort_unstable();
            rows.labels.dedup();
        }
        let reported = heading.period.map(|named| named.period).unwrap_or_default();
        if sentence.own_periods().any(|period| period.is_dated() && period.agrees_with(reported) != Some(true)) {
            self.period = None;
            self.is_of_latest = false;
        }
        // After `The week before was quieter`, a sentence may go on about that week.
        self.is_of_latest &= !sentence.own_periods().any(Period::is_previous);
        self
    }

    /// The setting as it holds for a sentence, which may turn to other rows or to all of them. Only the rows of a
    /// `heading` hold without a pronoun.
    pub fn for_sentence(&self, sentence: &Passage, heading: &Self) -> Self {
        let mut setting = self.clone();
        if speaks_of_the_same(sentence) {
            return setting;
        }
        setting.turns_away_at = turning_point(sentence);
        for rows in &mut setting.rows {
            if heading.rows.iter().all(|outer| outer.labels != rows.labels) {
                rows.certainty = Certainty::Possible;
            }
        }
        setting
    }

    /// The rows as they hold for a figure that begins at the token `at`.
    pub fn rows_at(&self, at: usize) -> impl Iterator<Item = NamedRows> {
        let has_turned = self.turns_away_at.is_some_and(|turn| turn <= at);
        let most = if has_turned { Certainty::Possible } else { Certainty::Sure };
        self.rows.iter().map(move |rows| NamedRows { certainty: rows.certainty.min(most), ..rows.clone() })
    }

    /// Keeps the rows only as a help in bearing figures out.
    pub fn doubt_rows(&mut self) {
        for rows in &mut self.rows {
            rows.certainty = Certainty::Possible;
        }
    }

    pub fn name_rows(&mut self, passage: &Passage, certainty: Certainty) {
        for family in families(passage) {
            let mentions = passage.rows.iter().filter(|row| row.is_clear && row.family == family);
            let mut labels: Vec<_> = mentions.flat_map(|row| row.labels.iter().copied()).collect();
            labels.sort_unstable();
            labels.dedup();
            self.rows.retain(|rows| rows.family != family);
            self.rows.push(NamedRows { family, labels, certainty, is_direct: certainty == Certainty::Sure });
        }
        let surplus = self.rows.len().saturating_sub(MAX_FAMILIES);
        self.rows.drain(..surplus);
    }
}

/// Whether a sentence begins with a word for what the one before it named: `It`, `Its`, `The shop`, `该店`.
fn speaks_of_the_same(sentence: &Passage) -> bool {
    let has_pronoun = (0..PRONOUN_REACH).any(|at| sentence.is(at, &["it", "its", "he", "his", "she", "her"]));
    let names_kind = sentence.is(1, &["shop", "region", "department", "project"]) && !sentence.is(2, &["with", "that"]);
    has_pronoun || (sentence.is(0, &["the", "this", "that"]) && names_kind)
}

/// The start of the first part of a sentence, between semicolons, that turns to other rows or to all of them.
fn turning_point(sentence: &Passage) -> Option<usize> {
    let remark = start_of_remark(sentence);
    let mut start = 0;
    for part in sentence.tokens.split_inclusive(|token| token.is(&[";"])) {
        let end = start + part.len();
        if cues::turns_to_others(sentence, start..end)
            || sentence.has(start..end.min(remark), SUPERLATIVES)
            || [PARTS, TOTAL].iter().any(|words| sentence.has(start..end, words))
        {
            return Some(start);
        }
        start = end;
    }
    None
}

/// Where a remark after the last figure begins. In `Refunds were $90, the highest of any shop` it names no other row.
fn start_of_remark(sentence: &Passage) -> usize {
    let end = sentence.tokens.len();
    let after_figures = sentence.figures.last().map_or(end, |last| last.tokens.end);
    (after_figures..end).find(|&at| sentence.is(at, &[","])).unwrap_or(end)
}
