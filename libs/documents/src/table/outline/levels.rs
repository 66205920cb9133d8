//! Totals that show by their level: their parts are indented, or have labels in a further column.

use std::collections::BTreeSet;

use super::figures::{Match, Sums};
use super::{Outline, Parent, Side};
use crate::table::finding::Finding;
use crate::table::words::names_a_part;

/// With more different levels than these, the spaces align the labels and mean nothing.
const MAX_LEVELS: usize = 12;
/// The bits that the rows of a level need together, and again for each that is not the sum of its parts.
const PATTERN_BITS: f64 = 7.0;

/// The last column of labels that a row fills, and then its indent. Parts have a higher level than their total.
pub type Level = (Option<usize>, usize);

pub fn level(outline: &Outline, at: usize) -> Level {
    let column = outline.label_column(at);
    let entry = &outline.entries[at];
    let label = column.map_or("", |column| entry.text(column));
    // Plain text is also indented with dots or dashes.
    let marks = label.chars().take_while(|sign| matches!(sign, '.' | '-' | '–' | '·' | '•' | '>' | ' ')).count();
    (column, entry.indent + marks + usize::from(names_a_part(label)))
}

/// A row with figures, next to rows of a higher level.
struct Candidate {
    parent: Parent,
    /// Those one level down.
    children: Vec<usize>,
    found: Match,
}

pub fn find(outline: &mut Outline) {
    let rows = (0..outline.entries.len()).filter(|at| {
        let entry = &outline.entries[*at];
        entry.is_data() || matches!(entry.finding, Some(Finding::Heading | Finding::Total))
    });
    let rows: Vec<usize> = rows.collect();
    let levels: Vec<Level> = (0..outline.entries.len()).map(|at| level(outline, at)).collect();
    if !(2..=MAX_LEVELS).contains(&rows.iter().map(|at| levels[*at]).collect::<BTreeSet<_>>().len()) {
        return;
    }
    let [below, above] = [Side::Below, Side::Above].map(|side| candidates(outline, &levels, side, &rows));
    let evidence = |all: &[Candidate]| all.iter().map(|candidate| candidate.found.bits.max(0.0)).sum::<f64>();
    let (side, all) = if evidence(&above) > evidence(&below) { (Side::Above, above) } else { (Side::Below, below) };

    let is_indented = |one: &Candidate| levels[one.children[0]].0 == levels[one.parent.entry].0;
    let agreeing = || all.iter().filter(|one| one.found.is_broad());
    let bits: f64 = agreeing().map(|one| one.found.bits).sum();
    let misses = all.len() - agreeing().count();
    // A gap in a column of optional labels also makes a level, so one figure beside one gap shows nothing.
    let is_repeated = agreeing().count() > 1 || agreeing().any(|one| is_indented(one) || one.found.independent > 1);
    // Staff are set in below their manager too, and round salaries may well add up.
    let is_pattern = misses * 2 < all.len() && is_repeated && bits >= PATTERN_BITS * (1 + misses) as f64;
    for one in all {
        let is_total = is_pattern && one.found.is_broad();
        if is_total && outline.is_whole {
            outline.leave_out(one.parent, Finding::Parent);
        } else if is_total {
            outline.entries[one.parent.entry].doubt(side.doubt());
        } else if is_pattern || (is_indented(&one) && (one.found.independent > 0 || is_deliberate(outline, &one))) {
            outline.entries[one.parent.entry].doubt(Finding::MaybeParent);
        }
    }
}

fn candidates(outline: &Outline, levels: &[Level], side: Side, rows: &[usize]) -> Vec<Candidate> {
    /// A row that has no parent yet.
    struct Node {
        entry: usize,
        furthest: usize,
        sums: Sums,
    }
    let mut candidates = Vec::new();
    let mut open: Vec<Node> = Vec::new();
    // A total that is known by its label closes the rows above it.
    let is_known = |at: usize| outline.entries[at].finding == Some(Finding::Total);
    for entry in side.order(rows.iter().copied().filter(|at| side == Side::Above || !is_known(*at))) {
        let first_child = open.iter().rposition(|node| levels[node.entry] <= levels[entry]).map_or(0, |at| at + 1);
        let children = open.split_off(first_child);
        let furthest = children.first().map_or(entry, |child| child.furthest);
        let mut parts = outline.figures.sum([]);
        children.iter().for_each(|child| parts.add(&child.sums));
        let own = &outline.figures.rows[entry];
        let has_figures = !own.is_empty() && !is_known(entry);
        if has_figures && !parts.is_empty() {
            candidates.push(Candidate {
                parent: Parent { entry, parts: side.parts(entry, furthest) },
                children: children.iter().map(|child| child.entry).collect(),
                found: own.compare(&parts),
            });
        }
        // A heading has no figures, and stands for those of its rows.
        open.push(Node { entry, furthest, sums: if has_figures { own.clone() } else { parts } });
    }
    candidates
}

/// Whether the indent is more than a stray space, or labels that are aligned to the right.
fn is_deliberate(outline: &Outline, candidate: &Candidate) -> bool {
    let label = |at: usize| outline.label_column(at).map_or("", |column| outline.entries[at].text(column));
    let indent = |at: usize| level(outline, at).1;
    let end = |at: usize| indent(at) + label(at).chars().count();
    let parent = candidate.parent.entry;
    match candidate.children[..] {
        [child] => names_a_part(label(child)) || (indent(child) > indent(parent) + 1 && end(child) != end(parent)),
        ref children => children.iter().any(|child| end(*child) != end(parent)),
    }
}
