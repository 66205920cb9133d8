//! Labels whose rows hold the totals over a column's other labels, such as "All" among the sexes in each year.

use std::collections::{BTreeMap, BTreeSet};

use super::Outline;
use super::figures::Sums;
use crate::table::finding::{Finding, Findings};
use crate::table::tally::joined;
use crate::table::words::suggests_total;

/// A column with more labels than these is no set of categories.
const MAX_LABELS: usize = 2_000;
const MAX_SEARCHED_COLUMNS: usize = 8;

/// The rows that have one label.
struct Category {
    rows: Vec<usize>,
    sums: Sums,
}

/// Gives the lines that are left out. `added` are the positions of the further columns with groups.
pub fn find(outline: &mut Outline, added: &[usize], findings: &mut Findings) -> BTreeSet<u64> {
    let mut left_out = BTreeSet::new();
    let columns: Vec<usize> = outline.labels.iter().take(MAX_SEARCHED_COLUMNS).chain(added).copied().collect();
    for column in columns {
        let Some((rows, is_sure)) = margin(outline, column) else { continue };
        let finding = if is_sure && outline.is_whole { Finding::Margin } else { Finding::MaybeMargin };
        for at in rows {
            let entry = &mut outline.entries[at];
            if finding == Finding::Margin {
                entry.finding = Some(finding);
                left_out.insert(entry.line);
            } else if entry.finding.is_some() {
                continue;
            }
            let label = entry.text(column);
            let others = entry.cells.iter().enumerate().filter(|(at, _)| *at != column).map(|(_, cell)| cell.clone());
            let with_figures = || format!("{label} | {}", joined(&others.collect::<Vec<_>>()));
            findings.add(finding, entry.line, || if is_sure { with_figures() } else { label.into() });
        }
    }
    left_out
}

/// The rows with the label that has the largest figures, if they may be totals, and whether that is sure.
fn margin(outline: &Outline, column: usize) -> Option<(Vec<usize>, bool)> {
    let figures = &outline.figures;
    let mut categories = BTreeMap::<&str, Category>::new();
    let is_whole_row = |at: &usize| outline.entries[*at].finding != Some(Finding::PartlyTotal);
    for at in outline.data().filter(|at| !figures.rows[*at].is_empty()).filter(is_whole_row) {
        let new = || Category { rows: Vec::new(), sums: figures.sum([]) };
        let category = categories.entry(outline.entries[at].text(column)).or_insert_with(new);
        category.rows.push(at);
        category.sums.add(&figures.rows[at]);
        if categories.len() > MAX_LABELS {
            return None;
        }
    }
    let size = |category: &Category| category.sums.0[0].value.abs();
    let label = *categories.iter().max_by(|a, b| size(a.1).total_cmp(&size(b.1)))?.0;
    let largest = categories.remove(label).filter(|_| categories.len() > 1 && !label.is_empty())?;
    let mut others = figures.sum([]);
    categories.values().for_each(|category| others.add(&category.sums));
    let found = largest.sums.compare(&others);
    let beyond_chance = figures.beyond_chance();
    if suggests_total(label) {
        // With some of its parts missing, a total is still about as large as those that are there.
        let is_large = size(&largest) >= others.0[0].value.abs() * 0.9;
        let is_sure = found.bits >= if found.is_broad() { 4.0 } else { beyond_chance };
        return (is_large || found.is_broad()).then_some((largest.rows, is_sure));
    }
    // Totals have one row for each row of a part. Payments that settle invoices have no such order.
    // The rows are kept even so, since their label may be that of a result, such as a profit.
    let is_crossed = largest.rows.len() > 1 && categories.values().all(|other| other.rows.len() <= largest.rows.len());
    (is_crossed && found.is_broad() && found.bits >= 8.0).then_some((largest.rows, false))
}
