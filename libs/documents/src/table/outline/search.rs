//! Finding the rows whose figures are the sums of a run of rows next to them.

use super::figures::Match;
use super::{Outline, Parent, Side};
use crate::table::finding::Finding;

/// The bits that a match needs if a label such as "All" and a natural first part speak for it too.
const CLAIMED_BITS: f64 = 2.0;
/// A run that begins where the table or the last total does is the likelier of two.
const NATURAL_START_BITS: f64 = 3.0;
pub const MAX_RUN: usize = 1_000;
/// Past this much work only short runs are tried. A column with negative figures has to be tried at each length of run.
const MAX_STEPS: usize = 5_000_000;
const SHORT_RUN: usize = 10;
/// The lengths of run that are compared in full for one row.
const MAX_TRIES: usize = 6;

/// What it takes for a row to count as a total.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    Bits(f64),
    /// A grand total has shown that every row is within a subtotal, so a natural run will do, even of one row.
    Any,
}

pub struct Total {
    pub parent: Parent,
    pub found: Match,
    /// Whether its run begins at the table's edge or at the last total.
    pub has_natural_start: bool,
    /// The totals among its parts.
    pub subtotals: Vec<usize>,
    pub height: usize,
}

/// A row that is not yet a part of a total.
struct Item {
    entry: usize,
    furthest: usize,
    total: Option<usize>,
}

pub struct Found {
    pub totals: Vec<Total>,
    /// The rows that are no part of a total, each with whether it is a total itself.
    pub outermost: Vec<(usize, bool)>,
}

/// `rows` are in the order of `side`.
pub fn search(outline: &Outline, side: Side, demand: Demand, rows: &[usize]) -> Found {
    let mut search = Search::new(outline, side, demand);
    rows.iter().for_each(|entry| search.take(*entry));
    let outermost = search.stack.iter().map(|item| (item.entry, item.total.is_some())).collect();
    Found { totals: search.totals, outermost }
}

/// Takes rows with the parts first. A total replaces its parts on the stack, and can so be a part of the next.
struct Search<'a> {
    outline: &'a Outline<'a>,
    side: Side,
    demand: Demand,
    stack: Vec<Item>,
    /// For each column, the sums of the stack's first 0, 1, 2… items.
    running: Vec<Vec<f64>>,
    has_negatives: Vec<bool>,
    /// The stack's height after the last total or heading.
    natural_start: usize,
    /// The entry that was taken last.
    last: Option<usize>,
    /// How many figures have been added up to compare runs.
    steps: usize,
    totals: Vec<Total>,
}

impl<'a> Search<'a> {
    fn new(outline: &'a Outline, side: Side, demand: Demand) -> Self {
        let columns = outline.figures.positions.len();
        Self {
            outline,
            side,
            demand,
            stack: Vec::new(),
            running: vec![vec![0.0]; columns],
            has_negatives: vec![false; columns],
            natural_start: 0,
            last: None,
            steps: 0,
            totals: Vec::new(),
        }
    }

    fn take(&mut self, entry: usize) {
        let entries = &self.outline.entries;
        if let Some(last) = self.last.replace(entry)
            && entries[last.min(entry)..last.max(entry)].iter().any(|row| row.finding == Some(Finding::Heading))
        {
            self.natural_start = self.stack.len();
        }
        let Some((start, found)) = self.best_run(entry) else {
            if entries[entry].is_data() {
                self.push(Item { entry, furthest: entry, total: None });
            } else {
                self.natural_start = self.stack.len();
            }
            return;
        };
        let parts = self.stack.split_off(start);
        self.running.iter_mut().for_each(|sums| sums.truncate(start + 1));
        let furthest = parts[0].furthest;
        let subtotals: Vec<usize> = parts.iter().filter_map(|part| part.total).collect();
        self.totals.push(Total {
            parent: Parent { entry, parts: self.side.parts(entry, furthest) },
            found,
            has_natural_start: start == 0 || start == self.natural_start,
            height: 1 + subtotals.iter().map(|at| self.totals[*at].height).max().unwrap_or(0),
            subtotals,
        });
        self.push(Item { entry, furthest, total: Some(self.totals.len() - 1) });
        self.natural_start = self.stack.len();
    }

    fn push(&mut self, item: Item) {
        for (column, figure) in self.outline.figures.rows[item.entry].0.iter().enumerate() {
            let sums = &mut self.running[column];
            sums.push(sums[sums.len() - 1] + figure.value);
            self.has_negatives[column] |= figure.value < 0.0;
        }
        self.stack.push(item);
    }

    /// Where on the stack the run begins that the entry is most likely the total of.
    fn best_run(&mut self, entry: usize) -> Option<(usize, Match)> {
        let figures = &self.outline.figures;
        let is_known = !self.outline.entries[entry].is_data();
        let mut starts = self.starts(entry, if is_known || self.demand == Demand::Any { 1 } else { 2 });
        starts.retain(|start| self.steps < MAX_STEPS || self.stack.len() - start <= SHORT_RUN);
        self.steps += starts.iter().map(|start| (self.stack.len() - start) * figures.positions.len()).sum::<usize>();
        let judge = |start: usize| {
            let mut found =
                figures.rows[entry].compare(&figures.sum(self.stack[start..].iter().map(|item| item.entry)));
            let is_natural = start == 0 || start == self.natural_start;
            // A sum that rises and falls passes a figure many times.
            if !is_natural && self.has_negatives.contains(&true) {
                found.bits -= ((self.stack.len() - start) as f64).log2();
            }
            let is_enough = match self.demand {
                _ if is_known => found.is_broad(),
                Demand::Any => {
                    let run = &self.stack[start..];
                    let are_totals = run.len() > 1 && run.iter().all(|item| item.total.is_some());
                    found.is_broad() && (start == self.natural_start || are_totals)
                }
                Demand::Bits(least) => {
                    let is_claimed =
                        || is_natural && found.bits >= CLAIMED_BITS && self.outline.claims_to_be_total(entry);
                    found.independent > 0 && (found.bits >= least || is_claimed())
                }
            };
            is_enough.then_some((start, found, found.bits + if is_natural { NATURAL_START_BITS } else { 0.0 }))
        };
        let runs = starts.into_iter().filter_map(judge);
        runs.max_by(|a, b| a.2.total_cmp(&b.2)).map(|(start, found, _)| (start, found))
    }

    /// The starts of the runs of `shortest` items or more that come near the entry's figure in some column.
    fn starts(&self, entry: usize, shortest: usize) -> Vec<usize> {
        let figures = &self.outline.figures;
        let height = self.stack.len();
        let Some(latest) = height.checked_sub(shortest) else { return Vec::new() };
        let signed_run = (MAX_STEPS / (figures.rows.len() * figures.positions.len())).clamp(SHORT_RUN, MAX_RUN);
        let mut starts = Vec::new();
        for (column, figure) in figures.rows[entry].0.iter().enumerate().filter(|(_, figure)| figure.value != 0.0) {
            let sums = &self.running[column];
            let widest_slack = figure.slack(height);
            let excess = |start: usize| sums[height] - sums[start] - figure.value;
            let is_signed = self.has_negatives[column];
            let near = (0..=latest).rev().take(if is_signed { signed_run } else { MAX_RUN });
            let near = near.take_while(|start| is_signed || excess(*start) <= widest_slack);
            let natural = [0, self.natural_start].into_iter().filter(|start| *start <= latest);
            for start in natural.chain(near) {
                let miss = excess(start).abs();
                if miss <= widest_slack && miss <= figure.slack(height - start) && !starts.contains(&start) {
                    starts.push(start);
                    if starts.len() == MAX_TRIES {
                        return starts;
                    }
                }
            }
        }
        starts
    }
}
