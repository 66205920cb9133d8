//! Totals that show only by their figures: each is the sum of a run of rows next to it.

use super::figures::Match;
use super::{Outline, Parent, Side};
use crate::table::column::Kind;
use crate::table::finding::Finding;

/// The bits that a match needs if totals and their parts make up the whole table. That 3 follows 1 and 2 has fewer.
const PATTERN_BITS: [f64; 2] = [7.0, 3.0];
/// The bits that a match needs if a label such as "All" and a natural first part speak for it too.
const CLAIMED_BITS: f64 = 2.0;
/// A run that begins where the table or the last total does is the likelier of two.
const NATURAL_START_BITS: f64 = 3.0;
const MAX_RUN: usize = 1_000;
/// Past this much work only short runs are tried. A column with negative figures has to be tried at each length of run.
const MAX_STEPS: usize = 5_000_000;
const SHORT_RUN: usize = 10;
/// The lengths of run that are compared in full for one row.
const MAX_TRIES: usize = 6;
/// Running subtotals can nest without end, and only so many levels of labels are kept.
const MAX_HEIGHT: usize = super::groups::MAX_DEPTH;

struct Total {
    parent: Parent,
    found: Match,
    /// Whether its run begins at the table's edge or at the last total.
    has_natural_start: bool,
    /// The totals among its parts.
    subtotals: Vec<usize>,
    height: usize,
}

/// A row that is not yet a part of a total.
struct Item {
    entry: usize,
    furthest: usize,
    total: Option<usize>,
}

pub fn find(outline: &mut Outline) {
    if outline.figures.positions.is_empty() {
        return;
    }
    let evidence = |totals: &[Total]| totals.iter().map(|total| total.found.bits.max(0.0)).sum::<f64>();
    let [above, below] = [Side::Above, Side::Below].map(|side| best_search(outline, side));
    let (side, totals, other_side) = if evidence(&below) > evidence(&above) {
        (Side::Below, below, Side::Above)
    } else {
        (Side::Above, above, Side::Below)
    };
    if !totals.is_empty() {
        settle(outline, side, totals);
        // A grand total may stand at the top of a table whose subtotals stand below their parts.
        let totals = best_search(outline, other_side);
        settle(outline, other_side, totals);
    }
}

/// Weak matches count only if they account for nearly all rows, which chance does not bring about.
fn best_search(outline: &Outline, side: Side) -> Vec<Total> {
    let is_searched = |at: &usize| match outline.entries[*at].finding {
        Some(Finding::Total) => side == Side::Above,
        Some(Finding::SumOfAbove | Finding::SumOfBelow) => false,
        _ => outline.entries[*at].is_data(),
    };
    let has_figures = |at: &usize| !outline.figures.rows[*at].is_empty();
    let rows = side.order((0..outline.entries.len()).filter(is_searched).filter(has_figures));
    let mut strict = None;
    // In a long table, weak matches are so many that they break up the runs of true totals.
    let weak = PATTERN_BITS.into_iter().filter(|_| rows.len() <= MAX_RUN);
    for least_bits in [outline.figures.beyond_chance()].into_iter().chain(weak) {
        let mut search = Search::new(outline, side, least_bits);
        rows.iter().for_each(|entry| search.take(*entry));
        if search.stack.iter().filter(|item| item.total.is_none()).count() * 10 <= rows.len() {
            return search.totals;
        }
        strict.get_or_insert(search.totals);
    }
    strict.unwrap_or_default()
}

fn settle(outline: &mut Outline, side: Side, totals: Vec<Total>) {
    let beyond_chance = outline.figures.beyond_chance();
    let is_dated = |entry: usize| {
        let mut dates = outline.columns.iter().filter(|column| column.kind == Kind::Date);
        dates.any(|column| outline.entries[entry].text(column.position).starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_sure_alone = |Total { parent, found, has_natural_start, subtotals, .. }: &Total| {
        let is_plain = found.bits >= beyond_chance;
        if !outline.entries[parent.entry].is_data() {
            true
        } else if outline.claims_to_be_total(parent.entry) {
            (found.is_broad() && *has_natural_start) || is_plain
        } else {
            let nested_bits: f64 = subtotals.iter().map(|at| totals[*at].found.bits).sum();
            let is_nested = subtotals.len() > 1 && found.is_broad() && found.bits + nested_bits >= beyond_chance;
            // A row with a date of its own is an event, such as a payment.
            !outline.labels.is_empty() && !is_dated(parent.entry) && (is_nested || found.is_proof(beyond_chance))
        }
    };
    let mut are_sure: Vec<bool> = totals.iter().map(is_sure_alone).collect();
    // A sure total adds up only if the totals among its parts are totals indeed.
    for (at, total) in totals.iter().enumerate().rev() {
        for subtotal in &total.subtotals {
            are_sure[*subtotal] |= are_sure[at];
        }
    }
    let can_leave_out = outline.is_whole && totals.iter().all(|total| total.height <= MAX_HEIGHT);
    for (total, is_sure) in totals.into_iter().zip(are_sure) {
        if is_sure && can_leave_out {
            outline.leave_out(total.parent, Finding::Parent);
        } else {
            outline.entries[total.parent.entry].doubt(side.doubt());
        }
    }
}

/// Takes rows with the parts first. A total replaces its parts on the stack, and can so be a part of the next.
struct Search<'a> {
    outline: &'a Outline<'a>,
    side: Side,
    least_bits: f64,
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
    fn new(outline: &'a Outline, side: Side, least_bits: f64) -> Self {
        let columns = outline.figures.positions.len();
        Self {
            outline,
            side,
            least_bits,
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
        let mut starts = self.starts(entry, if is_known { 1 } else { 2 });
        starts.retain(|start| self.steps < MAX_STEPS || self.stack.len() - start <= SHORT_RUN);
        self.steps += starts.iter().map(|start| (self.stack.len() - start) * figures.positions.len()).sum::<usize>();
        let judge = |start: usize| {
            let found = figures.rows[entry].compare(&figures.sum(self.stack[start..].iter().map(|item| item.entry)));
            let is_natural = start == 0 || start == self.natural_start;
            let is_enough = if is_known {
                found.is_broad()
            } else {
                let is_claimed = || is_natural && found.bits >= CLAIMED_BITS && self.outline.claims_to_be_total(entry);
                found.independent > 0 && (found.bits >= self.least_bits || is_claimed())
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
