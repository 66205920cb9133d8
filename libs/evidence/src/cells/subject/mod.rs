//! What each figure of the draft is said of: which rows, which column and which period.

mod against_plan;
mod attach;
mod basis;
mod counts;
mod cues;
mod lead;
mod measure;
pub mod names;
pub mod outline;
mod passage;
mod profit;
mod rival;
mod setting;
mod span;
mod table;

use attach::{Attacher, Attachment, Kind};
pub use basis::Basis;
use cues::Cues;
use lead::Lead;
use measure::Measured;
use names::Mention;
use passage::Passage;
pub use rival::Unnamed;
use setting::Setting;

use super::language::period::{Period, Relative};
use super::language::wording::{Direction, Role, Wording};
use super::source::label::LabelId;
use super::source::labels::Family;

/// How sure it is that a name is said of a figure.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The name can bear a figure out, but speaks against no cell.
    Possible,
    /// The name stands in a heading or an earlier clause. It speaks against other rows, but not against a total.
    Likely,
    Sure,
}

/// The rows of one family that a figure may be said of.
#[derive(Clone)]
pub struct NamedRows {
    pub family: Family,
    pub labels: Vec<LabelId>,
    pub certainty: Certainty,
    /// Only linking words stand between the name and the figure.
    pub is_direct: bool,
}

#[derive(Clone, Copy)]
pub struct NamedPeriod {
    pub period: Period,
    pub certainty: Certainty,
}

pub struct Subject {
    /// An index into the draft's claims.
    pub claim: usize,
    pub rows: Vec<NamedRows>,
    /// The rows that words near the figure may mean, though they name none clearly.
    pub nearby_rows: Vec<LabelId>,
    /// All rows that its sentence names.
    pub rows_of_sentence: Vec<LabelId>,
    pub measured: Measured,
    /// The keys of the words of headings that follow the figure, even if it is only wished for.
    pub noun: Vec<u64>,
    /// The keys of all words of headings that its sentence has.
    pub heading_words: Vec<u64>,
    /// The key of the word for what the figure counts, in Chinese.
    pub counted: Option<u64>,
    pub period: Option<NamedPeriod>,
    /// The unit of `last week` or `last year`, if that is the only period that its sentence names.
    pub last_unit: Option<&'static str>,
    /// Without a period, the figure is about the later of two.
    pub is_of_latest: bool,
    /// The first and the last period that its sentence names.
    pub span: Option<(Period, Period)>,
    /// The figure is of its period and of no other, so it is no running total.
    pub is_of_period_alone: bool,
    /// The periods that its sentence holds something against.
    pub base_periods: Vec<Period>,
    pub wording: Wording,
    /// The figure opens a cell without a sign, and neither its heading nor its line gives a direction.
    pub is_unsigned: bool,
    /// The two rows that the figure is given as the gap between.
    pub lead: Option<Lead>,
    /// Its sentence compares a named row with one that has only a rank.
    pub unnamed_rival: Option<Unnamed>,
    /// Which way the figure is said to lie from a plan that is given no figure.
    pub verdict_on_plan: Option<Direction>,
    pub cues: Cues,
    /// The figure opens a cell of a table.
    pub is_cell: bool,
    /// The heading of its cell has the percent sign that the figure may leave out.
    pub is_headed_percent: bool,
}

impl Subject {
    /// The labels of the rows that the figure is at least likely to be said of.
    pub fn labels(&self) -> impl Iterator<Item = LabelId> {
        let named = self.rows.iter().filter(|rows| rows.certainty > Certainty::Possible);
        named.flat_map(|rows| rows.labels.iter().copied())
    }

    pub fn is_sure_of_row(&self) -> bool {
        self.rows.iter().any(|rows| rows.certainty == Certainty::Sure)
    }

    /// Whether the figure is given as the value of a row: `Revenue came to $120`.
    pub fn is_said_directly(&self) -> bool {
        self.rows.iter().any(|rows| rows.certainty == Certainty::Sure && rows.is_direct)
    }

    /// Whether the figure's period, or else the last that its sentence names, is a quarter.
    pub fn is_of_quarter(&self) -> bool {
        let period = self.period.map(|named| named.period).or(self.span.map(|(_, last)| last));
        period.is_some_and(Period::is_quarter)
    }

    pub fn is_change(&self) -> bool {
        self.wording.role == Role::Change || self.wording.is_sign
    }
}

/// The subjects of a passage's figures. What the passage leaves unsaid comes from its `setting`.
fn of_passage(passage: &Passage, setting: &Setting) -> Vec<Subject> {
    let periods = named_periods(passage, setting);
    let base_periods = base_periods(passage, &periods, setting);
    let dated = || passage.periods.iter().map(|(_, period)| *period).filter(|period| period.is_dated());
    let span = dated().next().zip(dated().next_back());
    let heading_words = measure::of_title(passage).words;
    let rows_of_sentence: Vec<_> = passage.clear_rows().flat_map(|row| row.labels.iter().copied()).collect();
    let unnamed_rival = rival::find(passage);
    let mut subjects = Vec::new();
    for (at, (rows, mut measured)) in named_rows(passage, setting).into_iter().zip(measure::find(passage)).enumerate() {
        let near = passage.before(at).start..passage.after(at).end;
        let has_rival = |row: &Mention| passage.rows.iter().any(|other| other.is_clear && other.family == row.family);
        let unclear_rows =
            passage.rows.iter().filter(|row| !row.is_clear && (near.contains(&row.tokens.start) || !has_rival(row)));
        let cues = Cues::new(passage, at);
        let mut wording = passage.figures[at].wording;
        let mut verdict_on_plan = passage.around(at, |words| words.verdict_on_plan());
        measured.is_outcome &= !setting.is_about_plans;
        let noun = if measured.is_noun { measured.words.clone() } else { Vec::new() };
        if cues.is_wish || cues.is_multiple {
            measured = Measured::default();
            wording.direction = None;
            verdict_on_plan = None;
        }
        subjects.push(Subject {
            claim: passage.figures[at].claim,
            rows,
            nearby_rows: unclear_rows.flat_map(|row| row.labels.iter().copied()).collect(),
            rows_of_sentence: rows_of_sentence.clone(),
            measured,
            noun,
            heading_words: heading_words.clone(),
            counted: measure::counted(passage, at),
            period: periods[at],
            last_unit: last_unit(passage),
            is_of_latest: setting.is_of_latest,
            span,
            is_of_period_alone: periods[at].is_some_and(|named| span::is_alone(passage, at, named)),
            base_periods: base_periods.clone(),
            wording,
            is_unsigned: false,
            lead: lead::find(passage, at),
            unnamed_rival,
            verdict_on_plan,
            cues,
            is_cell: false,
            is_headed_percent: false,
        });
    }
    subjects
}

/// `In the last week` runs up to today, and `up on last week` names a base.
fn last_unit(passage: &Passage) -> Option<&'static str> {
    let [(span, _)] = &passage.periods[..] else { return None };
    let is_last = passage.is(span.start, &["last"]) && !passage.is(span.start.wrapping_sub(1), &["the"]);
    let unit = ["week", "month", "quarter", "year"].into_iter().find(|unit| passage.is(span.start + 1, &[unit]));
    unit.filter(|_| is_last && !passage.is_compared_with(span.start))
}

/// For each figure, its rows of each family.
fn named_rows(passage: &Passage, setting: &Setting) -> Vec<Vec<NamedRows>> {
    let mut all = vec![Vec::new(); passage.figures.len()];
    let families = setting::families(passage);
    for &family in &families {
        let mentions: Vec<_> = passage.rows.iter().filter(|row| row.is_clear && row.family == family).collect();
        let names = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        let attachments = Attacher { passage, names, kind: Kind::Row }.attach();
        for (rows, attachment) in all.iter_mut().zip(attachments) {
            let Some(Attachment { names, certainty, is_direct }) = attachment else { continue };
            let mut labels: Vec<_> = names.iter().flat_map(|&name| mentions[name].labels.clone()).collect();
            // Under the heading `Harbour`, `Sales beat Elm with $120` is still about Harbour.
            let has_subject = names.iter().any(|&name| !passage.is_compared_with(mentions[name].tokens.start));
            if certainty == Certainty::Possible || !(is_direct || has_subject) {
                labels.extend(setting.rows.iter().filter(|rows| rows.family == family).flat_map(|rows| &rows.labels));
            }
            labels.sort_unstable();
            labels.dedup();
            rows.push(NamedRows { family, labels, certainty, is_direct });
        }
    }
    for (rows, figure) in all.iter_mut().zip(&passage.figures) {
        rows.extend(setting.rows_at(figure.tokens.start).filter(|rows| !families.contains(&rows.family)));
    }
    all
}

/// For each figure, its period.
fn named_periods(passage: &Passage, setting: &Setting) -> Vec<Option<NamedPeriod>> {
    let names = passage.periods.iter().map(|(span, _)| span.clone()).collect();
    let attachments = Attacher { passage, names, kind: Kind::Period }.attach();
    let name = |attachment: Option<Attachment>| {
        let Some(attachment) = attachment else { return setting.period };
        let mut periods = attachment.names.iter().map(|&name| passage.periods[name].1);
        let last = periods.next_back()?;
        // `In 2026, March sales` names one period in two places.
        let merged = periods.try_fold(last, |all, next| all.has_parts_of(next).is_none().then(|| all.with(next)));
        let certainty = if merged.is_some() { attachment.certainty } else { Certainty::Possible };
        let period = merged.unwrap_or(last);
        Some(match setting.period {
            // `This week` is the week of the heading.
            Some(reported) if period.relative == Relative::Current && !period.is_dated() => {
                NamedPeriod { period: period.with(reported.period), certainty: certainty.min(Certainty::Likely) }
            }
            _ => NamedPeriod { period, certainty },
        })
    };
    attachments.into_iter().map(name).collect()
}

fn base_periods(passage: &Passage, periods: &[Option<NamedPeriod>], setting: &Setting) -> Vec<Period> {
    let mut bases = setting.base_periods.clone();
    bases.extend(passage.base_periods());
    for (figure, named) in passage.figures.iter().zip(periods) {
        let named = named.filter(|named| figure.wording.role == Role::Base && named.certainty == Certainty::Sure);
        bases.extend(named.map(|named| named.period));
    }
    bases
}
