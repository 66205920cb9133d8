//! The figure check, through its public function. The cases are model-written and model-labelled.
//!
//! In a draft, `⟦` and `⟧` stand around each figure that must be flagged. No other may be.

mod bases;
mod bounds;
mod cells;
mod cents;
mod columns;
mod comparisons;
mod copied;
mod derived;
mod direction;
mod files;
mod headings;
mod kept;
mod laundering;
mod leads;
mod links;
mod marks;
mod notes;
mod parts;
mod periods;
mod properties;
mod prose;
mod quarters;
mod ranks;
mod reach;
mod records;
mod reports;
mod requests;
mod scales;
mod sentences;
mod sheet_scales;
mod signs;
mod struck;
mod tabbed;
mod totals;
mod unsaid;
mod writing;

use crate::{Source, check};

fn fault(sources: &[Source], marked: &str) -> Option<String> {
    let draft = marked.replace(['⟦', '⟧'], "");
    let (report, mut found) = (check(&draft, sources), draft.clone());
    for figure in report.figures.iter().rev().filter(|figure| figure.trace.is_none()) {
        found.replace_range(figure.range.clone(), &format!("⟦{}⟧", &draft[figure.range.clone()]));
    }
    (found != marked).then(|| format!("\nwanted: {marked}\n   got: {found}\n"))
}

/// What a source is said to have in the place of the draft's first figure.
fn contradiction(sources: &[Source], draft: &str) -> Option<String> {
    check(draft, sources).figures.remove(0).contradiction.map(|contradiction| contradiction.value)
}

#[track_caller]
fn assert_drafts(sources: &[Source], drafts: &[&str]) {
    let faults: String = drafts.iter().filter_map(|draft| fault(sources, draft)).collect();
    assert!(faults.is_empty(), "{faults}");
}

/// Each pair is a source and a draft.
#[track_caller]
fn assert_pairs(pairs: &[(&str, &str)]) {
    let faults: String = pairs.iter().filter_map(|(source, draft)| fault(&[Source::text(source)], draft)).collect();
    assert!(faults.is_empty(), "{faults}");
}
