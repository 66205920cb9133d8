//! Which of a draft's unverified figures a person has typed.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use guildhall_protocol::{Evidence, FigureNote, Figures};
use guildhall_text::diff::{self, Change};

/// Past this, more of a heavily edited draft counts as typed.
const DIFF_TIME: Duration = Duration::from_secs(2);

/// Notes who typed each unverified figure that an edit has brought into this draft or an earlier one.
pub fn mark_typed(figures: &mut Figures, draft: &str, evidence: &[Evidence]) {
    let mut typists = HashMap::new();
    for edit in evidence.iter().filter(|_| !figures.unverified.is_empty()) {
        if let Some(person) = &edit.edited_by {
            typists.extend(typed(&edit.arguments, &edit.result).into_iter().map(|figure| (figure, person)));
        }
    }
    let notes = std::mem::take(&mut figures.unverified_notes);
    let mut notes: BTreeMap<usize, FigureNote> = notes.into_iter().map(|note| (note.at.start, note)).collect();
    for figure in guildhall_evidence::check(if typists.is_empty() { "" } else { draft }, &[]).figures {
        let is_flagged = figures.unverified_at.binary_search_by_key(&figure.range.start, |at| at.start).is_ok();
        if let Some(person) = typists.get(&figure.text).filter(|_| is_flagged) {
            let note = notes.entry(figure.range.start).or_default();
            note.typed_by = Some(person.to_string());
            note.figure = figure.text;
            note.at = figure.range;
        }
    }
    figures.unverified_notes = notes.into_values().collect();
}

/// The figures of `edit` of which some part is not in `before`.
fn typed(before: &str, edit: &str) -> Vec<String> {
    let mut is_new = Vec::with_capacity(edit.len());
    for (change, word) in
        diff::words(before, edit, DIFF_TIME).into_iter().filter(|(change, _)| *change != Change::Delete)
    {
        is_new.resize(is_new.len() + word.len(), change == Change::Insert);
    }
    let figures = guildhall_evidence::check(edit, &[]).figures.into_iter();
    let new = figures.filter(|figure| is_new.get(figure.range.clone()).is_some_and(|bytes| bytes.contains(&true)));
    new.map(|figure| figure.text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_figures_that_an_edit_changes_or_adds_are_typed() {
        let before = "Atlas spent $134,500 of $120,000.\n朝阳店销售额为3.5万元，目标4万元。";
        let edit = "In all, Atlas spent **$143,500** of $120,000, on 14 servers.\n朝阳店销售额为5.3万元，目标4万元。";

        assert_eq!(typed(before, edit), ["$143,500", "14", "5.3万元"]);
    }
}
