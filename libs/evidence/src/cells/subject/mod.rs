//! What each figure of the draft is said of: which rows, which column and which period.

mod attach;
mod measure;
pub mod names;
pub mod outline;
mod passage;
mod setting;

use attach::{Attacher, Kind, SUPERLATIVES};
pub use measure::Measured;
use passage::Passage;
use setting::Setting;

use super::language::period::{Period, Relative};
use super::language::vocabulary::{PLAN, TOTAL};
use super::language::wording::{Direction, Role, Wording};
use super::source::label::LabelId;
use super::source::labels::Family;

/// Words that look back without naming a period.
#[rustfmt::skip]
const LOOKING_BACK: &[&str] = &[
    "before", "previously", "earlier", "ago", "last", "had", "low", "high", "once", "started", "began", "since", "yoy",
    "wow", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "next", "曾", "此",
];
const SHARES: &[&str] = &["of", "share", "attainment", "margin", "rate", "ratio", "reached", "%", "achieved"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Certainty {
    /// The name can bear a figure out, but speaks against no cell.
    Possible,
    /// The name stands in a heading or an earlier clause. It speaks against other rows, but not against a total.
    Likely,
    Sure,
}

/// The rows of one family that a figure may be said of.
#[derive(Clone, Debug)]
pub struct NamedRows {
    pub family: Family,
    pub labels: Vec<LabelId>,
    pub certainty: Certainty,
    /// Only linking words stand between the name and the figure.
    pub is_direct: bool,
}

#[derive(Clone)]
pub struct NamedPeriod {
    pub period: Period,
    pub certainty: Certainty,
}

/// What a change is said to be reckoned from.
#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    Unsaid,
    Plan,
    Time,
}

#[derive(Clone)]
pub struct Subject {
    /// An index into the draft's claims.
    pub claim: usize,
    pub rows: Vec<NamedRows>,
    /// The rows that words near the figure may mean, whether or not they are said of it.
    pub nearby_rows: Vec<LabelId>,
    /// All rows that its sentence names.
    pub other_rows: Vec<LabelId>,
    pub measured: Measured,
    pub period: Option<NamedPeriod>,
    /// The periods that its sentence holds something against.
    pub base_periods: Vec<Period>,
    pub basis: Basis,
    pub wording: Wording,
    /// Which way the figure is said to lie from a plan that is given no figure.
    pub verdict_on_plan: Option<Direction>,
    /// The figure follows `to`, and the one before it `from`.
    pub ends_a_move: bool,
    pub is_in_table: bool,
    pub may_be_total: bool,
    pub may_be_share: bool,
    pub may_be_quotient: bool,
    pub may_look_back: bool,
    /// Its sentence is about a loss, a rank or a pair of lists, where a larger number need not be a rise.
    pub has_unclear_order: bool,
}

impl Subject {
    /// The labels of the rows that the figure is at least likely to be said of.
    pub fn labels(&self) -> impl Iterator<Item = LabelId> {
        let named = self.rows.iter().filter(|rows| rows.certainty > Certainty::Possible);
        named.flat_map(|rows| rows.labels.iter().copied())
    }
}

/// The subjects of a passage's figures. What the passage leaves unsaid comes from its `setting`.
fn of_passage(passage: &Passage, setting: &Setting) -> Vec<Subject> {
    let rows = named_rows(passage, setting);
    let periods = named_periods(passage, setting);
    let mut base_periods = setting.base_periods.clone();
    base_periods.extend(
        passage.periods.iter().filter(|(span, _)| passage.is_compared_with(span.start)).map(|(_, period)| *period),
    );
    for (figure, named) in passage.figures.iter().zip(&periods) {
        let is_base = |named: &&NamedPeriod| figure.wording.role == Role::Base && named.certainty == Certainty::Sure;
        base_periods.extend(named.iter().filter(is_base).map(|named| named.period));
    }
    let clear_rows = passage.rows.iter().filter(|row| row.is_clear);
    let other_rows: Vec<_> = clear_rows.flat_map(|row| row.labels.iter().copied()).collect();
    let mut subjects = Vec::new();
    for (at, ((rows, period), measured)) in rows.into_iter().zip(periods).zip(measure::find(passage)).enumerate() {
        let figure = &passage.figures[at];
        let before = passage.before(at);
        let near = before.start..passage.after(at).end;
        let by_chance = passage.rows.iter().filter(|row| !row.is_clear && near.contains(&row.tokens.start));
        let follows_base = at > 0 && passage.figures[at - 1].wording.role == Role::Base;
        let is_part =
            passage.is(before.end.wrapping_sub(1), &["of", "s"]) && passage.has(before.clone(), &["of"]) && at > 0;
        subjects.push(Subject {
            claim: figure.claim,
            rows,
            nearby_rows: by_chance.flat_map(|row| row.labels.iter().copied()).collect(),
            other_rows: other_rows.clone(),
            measured: Measured { is_outcome: measured.is_outcome && !setting.is_about_plans, ..measured },
            period,
            base_periods: base_periods.clone(),
            basis: basis(passage, at),
            wording: figure.wording,
            verdict_on_plan: passage.around(at, |words| words.verdict_on_plan()),
            ends_a_move: follows_base
                && passage.has(before.clone(), &["to"])
                && before.clone().all(|at| passage.is_link(at) || passage.is_heading[at]),
            is_in_table: false,
            may_be_total: passage.has(near.clone(), TOTAL)
                || is_part
                || figure.wording.role == Role::Base
                || passage.has(near.clone(), &["company", "chain", "group", "across", "共"]),
            may_be_share: passage.has(near.clone(), SHARES) && figure.wording.role != Role::Change,
            may_be_quotient: passage.has(near.clone(), &["per", "average", "each", "每"]),
            may_look_back: passage.has(near.clone(), LOOKING_BACK) || passage.has(near, SUPERLATIVES),
            has_unclear_order: passage
                .all()
                .any(|at| passage.is(at, &["loss", "losses", "rank", "place", "respectively"])),
        });
    }
    subjects
}

fn named_rows(passage: &Passage, setting: &Setting) -> Vec<Vec<NamedRows>> {
    let mut all = vec![Vec::new(); passage.figures.len()];
    for family in setting::families(passage) {
        let mentions: Vec<_> = passage.rows.iter().filter(|row| row.is_clear && row.family == family).collect();
        let names = mentions.iter().map(|mention| mention.tokens.clone()).collect();
        let attachments = Attacher { passage, names, kind: Kind::Row }.attach();
        for (rows, attachment) in all.iter_mut().zip(attachments) {
            let Some(attachment) = attachment else { continue };
            let mut labels: Vec<_> = attachment.names.iter().flat_map(|&name| mentions[name].labels.clone()).collect();
            // Under the heading `Harbour`, `Sales beat Elm with $120` is still about Harbour.
            let is_subject = |&name: &usize| !passage.is_compared_with(mentions[name].tokens.start);
            if attachment.certainty == Certainty::Possible
                || !(attachment.is_direct || attachment.names.iter().any(is_subject))
            {
                labels.extend(setting.rows.iter().filter(|rows| rows.family == family).flat_map(|rows| &rows.labels));
            }
            labels.sort_unstable();
            labels.dedup();
            rows.push(NamedRows { family, labels, certainty: attachment.certainty, is_direct: attachment.is_direct });
        }
    }
    for rows in &mut all {
        let is_unsaid = |inherited: &&NamedRows| rows.iter().all(|own: &NamedRows| own.family != inherited.family);
        let inherited: Vec<_> = setting.rows.iter().filter(is_unsaid).cloned().collect();
        rows.extend(inherited);
    }
    all
}

fn named_periods(passage: &Passage, setting: &Setting) -> Vec<Option<NamedPeriod>> {
    let names = passage.periods.iter().map(|(span, _)| span.clone()).collect();
    let attachments = Attacher { passage, names, kind: Kind::Period }.attach();
    let name = |attachment: Option<attach::Attachment>| {
        let Some(attachment) = attachment else { return setting.period.clone() };
        let mut periods = attachment.names.iter().map(|&name| passage.periods[name].1);
        let period = periods.next_back()?;
        // `In 2026, March sales` names one period in two places.
        let merged = periods.try_fold(period, |all, next| all.agrees_with(next).is_none().then(|| all.with(next)));
        let certainty = if merged.is_some() { attachment.certainty } else { Certainty::Possible };
        let period = merged.unwrap_or(period);
        match &setting.period {
            Some(reported) if period.relative == Relative::Current && !period.is_dated() => {
                Some(NamedPeriod { period: period.with(reported.period), certainty: certainty.min(Certainty::Likely) })
            }
            _ => Some(NamedPeriod { period, certainty }),
        }
    };
    attachments.into_iter().map(name).collect()
}

/// What the words next to a change hold it against, up to a comma on each side.
fn basis(passage: &Passage, figure: usize) -> Basis {
    let is_open = |&at: &usize| !passage.is(at, &[",", ";", "and", "but", "while", "(", ")"]);
    let before = passage.before(figure).rev().take_while(is_open);
    let after = passage.after(figure).take_while(is_open);
    let near: Vec<_> = before.chain(after).collect();
    let is_base_period =
        |at: usize| passage.periods.iter().any(|(span, _)| span.start == at) && passage.is_compared_with(at);
    let names_plan = near.iter().any(|&at| passage.is(at, PLAN));
    let names_time = near.iter().any(|&at| is_base_period(at) || passage.is(at, &["yoy", "wow"]));
    match (names_plan, names_time) {
        (true, false) => Basis::Plan,
        (false, true) => Basis::Time,
        _ => Basis::Unsaid,
    }
}
