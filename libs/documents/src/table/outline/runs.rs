//! Totals that show only by their figures: each is the sum of a run of rows next to it.
//!
//! Figures alone leave out no row that has a name of its own: "Closing cash" is a sum, and is what a query asks for.

use super::groups::MAX_DEPTH;
use super::search::{Demand, Found, MAX_RUN, Total, search};
use super::{Outline, Parent, Side};
use crate::table::finding::Finding;

/// The bits that a match needs if totals and their parts make up most of the table.
const PATTERN_BITS: [f64; 3] = [7.0, 3.0, 0.5];
/// The bits that such matches need together. That 3 follows 1 and 2 has fewer.
const LEAST_BITS: f64 = 3.0;
/// With fewer bits than these in each column, the leader of a ranking equals the rest by chance.
const LEADER_BITS: f64 = 5.0;

pub fn find(outline: &mut Outline) {
    if outline.figures.positions.is_empty() || find_below_grand_total(outline) {
        return;
    }

    let [above, below] = [Side::Above, Side::Below].map(|side| best_search(outline, side));
    let (side, totals, other_side) = if evidence(&below) > evidence(&above) {
        (Side::Below, below, Side::Above)
    } else {
        (Side::Above, above, Side::Below)
    };
    if !totals.is_empty() && !is_leader_of_ranking(outline, &totals) {
        settle(outline, side, totals);
        // A grand total may stand at the top of a table whose subtotals stand below their parts.
        let totals = best_search(outline, other_side);
        settle(outline, other_side, totals);
    }
}

/// In a list that is sorted by size, the first of a few round figures is often as large as the others together.
fn is_leader_of_ranking(outline: &Outline, totals: &[Total]) -> bool {
    let [Total { parent, found, .. }] = totals else { return false };
    let sizes = outline.data().map(|at| outline.figures.rows[at].0[0].value);
    parent.entry == 0
        && parent.parts.len() > 2
        && !outline.claims_to_be_total(parent.entry)
        && found.bits < LEADER_BITS * found.independent as f64
        && sizes.rev().is_sorted()
}

fn evidence(totals: &[Total]) -> f64 {
    totals.iter().map(|total| total.found.bits.max(0.0)).sum()
}

/// In a pivot table with subtotals, the rows add up to a multiple of the grand total. Says whether they were found so.
fn find_below_grand_total(outline: &mut Outline) -> bool {
    let figures = &outline.figures;
    let with_figures = || (0..outline.entries.len()).filter(|at| !figures.rows[*at].is_empty());
    let others =
        |grand: usize| with_figures().filter(move |at| *at != grand).filter(|at| outline.entries[*at].is_data());
    let is_fraction = |grand: &usize| {
        let all = figures.sum(others(*grand));
        let is_one_in = |levels: usize| {
            let found = figures.sum(vec![*grand; levels]).compare(&all);
            found.is_broad() && found.bits >= LEAST_BITS
        };

        outline.is_whole && outline.claims_to_be_total(*grand) && others(*grand).count() > 3 && (2..=4).any(is_one_in)
    };
    let Some(grand) = [with_figures().next_back(), with_figures().next()].into_iter().flatten().find(is_fraction)
    else {
        return false;
    };
    let adds_up = |found: &Found| {
        let outermost = figures.sum(found.outermost.iter().map(|(entry, _)| *entry));
        figures.rows[grand].compare(&outermost).is_broad() && found.totals.iter().all(|total| total.height <= MAX_DEPTH)
    };
    let searches =
        [Side::Below, Side::Above].map(|side| search(outline, side, Demand::Any, &side.order(others(grand))));
    let Some(found) = searches.into_iter().find(adds_up) else {
        if outline.entries[grand].is_data() {
            outline.entries[grand].finding = Some(Finding::Fraction);
        }
        return false;
    };
    for total in found.totals {
        outline.leave_out(total.parent, Finding::Parent);
    }
    outline.leave_out(Parent { entry: grand, parts: 0..0 }, Finding::Parent);
    true
}

/// Weak matches count only if they account for most rows, which chance does not bring about.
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
        let Found { totals, outermost } = search(outline, side, Demand::Bits(least_bits), &rows);
        let strays = outermost.iter().filter(|(_, is_total)| !is_total).count();
        let is_complete = strays * 10 <= rows.len() && evidence(&totals) >= LEAST_BITS;
        let is_ample = strays * 3 <= rows.len() && evidence(&totals) >= outline.figures.beyond_chance();
        // True groups follow each other, while chance takes its runs from anywhere.

        let are_in_order = totals.iter().filter(|total| total.has_natural_start).count() * 3 >= totals.len() * 2;
        if are_in_order && (is_complete || (is_ample && least_bits == LEAST_BITS)) {
            return totals;
        }
        strict.get_or_insert(totals);
    }
    strict.unwrap_or_default()
}

fn settle(outline: &mut Outline, side: Side, totals: Vec<Total>) {
    let beyond_chance = outline.figures.beyond_chance();
    let with_figures = || outline.data().filter(|at| !outline.figures.rows[*at].is_empty());
    let (first, last) = (with_figures().next(), with_figures().next_back());
    let claims = totals.iter().filter(|total| outline.claims_to_be_total(total.parent.entry)).count();
    // A gift with no donor may equal the two before it, but not every such gift does.
    let unlabelled = totals.iter().filter(|total| outline.has_no_label(total.parent.entry));
    let unlabelled_totals = unlabelled.clone().filter(|total| outline.entries[total.parent.entry].is_data()).count();
    let do_all_unlabelled_add_up =
        unlabelled.count() > 1 && unlabelled_totals == with_figures().filter(|at| outline.has_no_label(*at)).count();
    let is_sure_alone = |Total { parent, found, has_natural_start, .. }: &Total| {
        let adds_up = (found.is_broad() && *has_natural_start) || found.bits >= beyond_chance;
        if !outline.entries[parent.entry].is_data() {
            true
        } else if outline.has_no_label(parent.entry) {
            let is_sum_of_all = Some(parent.entry) == last && parent.parts.start == 0;
            found.is_proof(beyond_chance) || (adds_up && (do_all_unlabelled_add_up || is_sum_of_all))
        } else {
            // "All Bran" amid a list may equal the rows before it.
            let stands_out = [first, last].contains(&Some(parent.entry)) || claims > 1 || found.bits >= beyond_chance;
            adds_up && stands_out && outline.claims_to_be_total(parent.entry)
        }
    };
    let mut are_sure: Vec<bool> = totals.iter().map(is_sure_alone).collect();
    // A sure total of several sums shows that those are groups. A single sum among its parts is a running result.
    for (at, total) in totals.iter().enumerate().rev().filter(|(_, total)| total.subtotals.len() > 1) {
        for subtotal in &total.subtotals {
            are_sure[*subtotal] |= are_sure[at];
        }
    }
    // Running subtotals can nest without end, and only so many levels of labels are kept.
    let can_leave_out = outline.is_whole && totals.iter().all(|total| total.height <= MAX_DEPTH);
    for (total, is_sure) in totals.into_iter().zip(are_sure) {
        if is_sure && can_leave_out {
            outline.leave_out(total.parent, Finding::Parent);
        } else {
            outline.entries[total.parent.entry].doubt(side.doubt());
        }
    }
}
