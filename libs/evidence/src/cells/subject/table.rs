//! The subjects of the figures in a table of the draft, from its labels and its headings.

use std::ops::Range;

use super::measure::Measured;
use super::names::Names;
use super::passage::Passage;
use super::setting::Setting;
use super::{Basis, Certainty, Subject, measure, of_passage};
use crate::cells::language::vocabulary::{PLAN, TOTAL};
use crate::cells::language::wording::{self, Direction, Role};
use crate::cells::source::column::{self, Measure};
use crate::cells::source::grid;
use crate::draft::Draft;

/// A row's labels are among its first cells.
const MAX_LABEL_CELLS: usize = 4;
/// A heading is said of a figure that has no more tokens before it in its cell, such as a sign or `about`.
const MAX_LEAD_TOKENS: usize = 2;
#[rustfmt::skip]
const PROPOSALS: &[&str] = &[
    "proposed", "proposal", "recommended", "suggested", "projected", "projection", "forecast", "should", "拟",
];

/// They head the size of a difference, whichever sign a source gives it.
#[rustfmt::skip]
const SIZES: &[&str] = &[
    "deficit", "loss", "lost", "saving", "savings", "saved", "overrun", "overspend", "overspent", "remaining", "left",
    "absolute", "abs", "less", "fewer", "cut",
];

pub struct DraftTable<'d> {
    draft: &'d Draft<'d>,
    names: &'d Names<'d>,
    setting: Setting,
    header: Vec<Passage<'d>>,
    has_column_of_plans: bool,
    /// Some heading is `This week`, or `Sales` without a period.
    has_present: bool,
}

impl<'d> DraftTable<'d> {
    pub fn new(header: Range<usize>, mut setting: Setting, draft: &'d Draft<'d>, names: &'d Names<'d>) -> Self {
        setting.doubt_rows();
        setting.is_of_latest = false;
        let read = |cell| Passage::new(draft.text, cell, &[], names);
        let header: Vec<_> = grid::markdown_cells(draft.text, header).into_iter().map(read).collect();
        let has_column_of_plans = header.iter().any(|heading| column::measure(&heading.tokens) == Measure::Plan);
        let is_present = |heading: &Passage| match heading.periods.first() {
            Some((_, period)) => !period.is_previous(),
            None => measure::of_title(heading).is_outcome,
        };
        let has_present = header.iter().any(is_present);
        Self { draft, names, setting, header, has_column_of_plans, has_present }
    }

    /// The subjects of a row's figures, cell by cell.
    pub fn row(&self, line: Range<usize>) -> Vec<Vec<Subject>> {
        let read = |cell| Passage::new(self.draft.text, cell, &self.draft.claims, self.names);
        let cells: Vec<_> = grid::markdown_cells(self.draft.text, line).into_iter().map(read).collect();
        let Some(first) = cells.first() else { return Vec::new() };
        let mut row = self.setting.clone();
        for label in cells.iter().take(MAX_LABEL_CELLS).rev().filter(|cell| cell.figures.is_empty()) {
            row = row.under(label, Certainty::Sure);
        }
        for name in (0..MAX_LABEL_CELLS).filter_map(|at| self.numbered_name(&cells, at)) {
            row = row.under(&Passage::new(&name, 0..name.len(), &[], self.names), Certainty::Sure);
        }
        // In a table that is turned on its side, the label is the measure.
        let measure =
            Some(first).filter(|label| label.figures.is_empty() && label.rows.iter().all(|row| !row.is_clear));
        let line_has_direction = cells.iter().any(gives_direction);
        let mut subjects = Vec::new();
        for (cell, heading) in cells.iter().zip(&self.header).skip(1) {
            let Some(figure) = cell.figures.first() else {
                // A name further along the row holds for the figures to its right.
                if !subjects.is_empty() && cell.is_name.iter().all(|is_name| *is_name) {
                    row = row.under(cell, Certainty::Sure);
                }
                continue;
            };
            let mut of_cell = of_passage(cell, &row.under(heading, Certainty::Sure));
            // `Sales / target` heads two figures.
            let is_shared = cell.figures.len() > 1 && heading.has(heading.all(), &["/", "and", "versus", "("]);
            if figure.tokens.start <= MAX_LEAD_TOKENS && !is_shared {
                self.head(&mut of_cell[0], cell, heading, measure);
                let has_direction = of_cell[0].wording.direction.is_some() || of_cell[0].wording.is_sign;
                of_cell[0].is_unsigned = !has_direction && !line_has_direction && !gives_direction(heading);
            }
            subjects.push(of_cell);
        }
        subjects
    }

    /// `12` under `Week` or `Shop` is a name only together with its heading.
    fn numbered_name(&self, cells: &[Passage], column: usize) -> Option<String> {
        let [number] = &cells.get(column)?.tokens[..] else { return None };
        let heading = self.header.get(column)?;
        let is_period = heading.tokens.len() == 1 && heading.is(0, &["year", "week"]);
        let thing = heading.tokens.first().filter(|_| column == 0 || is_period)?;
        number.integer().map(|number| format!("{} {number}", thing.word))
    }

    fn head(&self, subject: &mut Subject, cell: &Passage, heading: &Passage, measure: Option<&Passage>) {
        subject.is_cell = true;
        subject.cues.has_present = self.has_present;
        subject.is_headed_percent = cell.figures.len() == 1
            && heading.has(heading.all(), &["%", "percent"])
            && !heading.has(heading.all(), &["$", "€", "£", "/", "point", "points"]);
        let is_bracketed = cell.is(0, &["("]) && cell.is(cell.figures[0].tokens.end, &[")"]);
        if is_bracketed && subject.wording.direction.is_none() {
            subject.wording.direction = Some(Direction::Down);
            subject.wording.is_sign = true;
        }
        // Beside a column of plans, a column for a period holds outcomes.
        subject.measured.is_outcome |= self.has_column_of_plans && !heading.periods.is_empty();
        for title in [Some(heading), measure].into_iter().flatten() {
            apply(title, subject);
        }
        subject.measured.is_outcome &= !subject.measured.is_plan && subject.wording.role != Role::Change;
        if self.is_proposal(heading) {
            subject.cues.is_wish = true;
            subject.measured = Measured::default();
            subject.wording.direction = None;
        }
    }

    /// Whether a heading proposes or foretells something that no source has a column for.
    fn is_proposal(&self, heading: &Passage) -> bool {
        heading.tokens.iter().any(|token| token.is(PROPOSALS) && !self.names.is_in_heading(token))
    }
}

/// Whether a heading or a cell has a word that takes the place of a minus. `Growth` does not: it may be negative.
fn gives_direction(passage: &Passage) -> bool {
    passage.tokens.iter().any(|token| match wording::direction(&token.word, false) {
        Some(Direction::Down) => true,
        Some(Direction::Up) if wording::movement(&token.word).is_none() => true,
        _ => token.is(SIZES),
    })
}

/// Gives a figure what a heading or a label says that it measures.
fn apply(title: &Passage, subject: &mut Subject) {
    let has = |words: &[&str]| title.has(title.all(), words);
    let measured = measure::of_title(title);
    let kind = column::measure(&title.tokens);
    let is_change = matches!(kind, Measure::Change(_) | Measure::Difference);
    subject.heading_words.extend(&measured.words);
    subject.measured.words.extend(measured.words);
    subject.measured.is_plan |= kind == Measure::Plan;
    subject.measured.is_outcome |= measured.is_outcome;
    subject.measured.is_qualified |= measured.is_qualified;

    subject.cues.may_be_quotient |= has(&["per", "average"]);
    subject.cues.may_be_total |= has(TOTAL);
    subject.nearby_rows.extend(title.rows.iter().filter(|row| !row.is_clear).flat_map(|row| &row.labels));
    if !is_change {
        return;
    }
    subject.wording.role = Role::Change;
    subject.cues.lag = subject.cues.lag.or(title.lag(title.all()));
    if has(PLAN) {
        subject.cues.basis = Basis::Plan;
    } else if !subject.base_periods.is_empty() || has(&["yoy", "wow", "mom", "qoq"]) {
        subject.cues.basis = Basis::Time;
    }
    // Under `Shortfall` or `Remaining`, a sign is not the direction of the row.
    if kind == Measure::Change(Direction::Down) || has(&["remaining", "left"]) {
        subject.wording.direction = None;
    }
}
