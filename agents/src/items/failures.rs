//! What models and readers are told of items that have failed.

use guildhall_documents::{Language, markdown_text};
use guildhall_protocol::{Answers, REPORT_PROBLEM, ResultTable};

use crate::Context;

/// For a model, and as the source of the note's figures.
pub fn failures_in_words(table: &ResultTable) -> Option<String> {
    let answers = table.answers.as_ref().filter(|answers| answers.failed > 0)?;
    Some(format!(
        "Failed: {} of {} items, which leaves {}. Each has no answer, and the reason in its last column: {}",
        answers.failed,
        table.rows,
        table.rows - answers.failed.min(table.rows),
        names(answers, ", ", str::to_owned)
    ))
}

/// What the Writer must know of each table of answers: what is missing from it, and that only its step can change it.
pub fn words_for_writer(cx: &Context) -> Vec<String> {
    let is_a_redo = cx.briefing().previous.is_some() && cx.tools().iter().any(|tool| tool == REPORT_PROBLEM);
    let mut words = Vec::new();
    for call in &cx.briefing().results {
        let Some(table) = call.table.as_ref().filter(|table| table.answers.is_some()) else { continue };
        let (id, name) = (&call.step, &table.name);
        words.extend(failures_in_words(table).map(|failed| match cx.deliverable_schema() {
            Some(_) => format!("In `{name}`: {failed}. Say so, where the deliverable has room for it."),
            None => format!(
                "Items of `{name}` have failed. Code names them at the end, so only say where a total lacks them."
            ),
        }));
        words.extend(is_a_redo.then(|| {
            format!(
                "You cannot change the answers in `{name}`, and any that were named as `{id}/…` have been done again. If \
                 others must change, call {REPORT_PROBLEM} with the step `{id}`. In its reason say how, and name each as \
                 `{id}/` and its first cell, or write `{id}/all`."
            )
        }));
    }
    words
}

fn names(answers: &Answers, comma: &str, written: impl Fn(&str) -> String) -> String {
    let more = (answers.failed > answers.first_failed.len()).then(|| "…".to_owned());
    answers.first_failed.iter().map(|name| written(name)).chain(more).collect::<Vec<_>>().join(comma)
}

/// The draft with a last paragraph on each step's failed items, in place of any that it has from an earlier draft.
pub fn with_note_on_failures(cx: &Context, draft: &str) -> String {
    let mut tables = cx.results();
    tables.retain(|table| table.answers.is_some());
    if tables.is_empty() {
        return draft.into();
    }
    let text = without_note_on_failures(draft);
    let language = Language::of(cx.goal());
    let note = |table: &ResultTable| {
        let answers = table.answers.as_ref().filter(|answers| answers.failed > 0)?;
        let names = names(answers, language.label("comma"), markdown_text);
        let values =
            [("failed", &*answers.failed.to_string()), ("total", &*table.rows.to_string()), ("names", &*names)];
        Some(format!("{}{}", language.label("incomplete"), language.fill("failed_items", &values)))
    };
    let mut notes: Vec<String> = tables.iter().filter_map(note).collect();
    // An item that has failed in one step fails in each that takes its answer.
    notes.dedup();
    [text.trim_end().to_owned()].into_iter().chain(notes).collect::<Vec<_>>().join("\n\n")
}

/// The draft as its writer can change it.
pub fn without_note_on_failures(draft: &str) -> String {
    let is_note_in = |language: &Language, line: &str| {
        let mut words = language.label("failed_items").split(['{', '}']).step_by(2);
        line.starts_with(language.label("incomplete")) && words.all(|words| line.contains(words))
    };
    let kept =
        draft.split_inclusive('\n').filter(|line| !Language::ALL.iter().any(|language| is_note_in(language, line)));
    let kept: String = kept.collect();
    if kept.len() < draft.len() { kept.trim_end().into() } else { kept }
}
