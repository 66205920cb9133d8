//! From an approved task to a case.

use std::path::Path;

use guildhall_config::DELIVERABLE;
use guildhall_evidence::Amount;
use guildhall_protocol::text::some;
use guildhall_protocol::{Choice, Error, ErrorKind, Event, GateKind, Record, State};
use serde_json::{Map, Value, json};

use super::checks::read_json;
use super::delivered::Delivered;
use super::file::EvalFile;
use crate::hall::TaskHandle;
use crate::harness::written_task::{stored_attachments, to_toml};
use crate::tasks::Task;

/// A longer text is free wording, which no later run would repeat.
const MAX_EXACT_CHARS: usize = 40;
const MAX_FIGURES: usize = 12;
const MAX_LINES: usize = 12;

/// A `[[cases]]` table that the task's own deliverable passes. It names the task's workspace unless that is `usual`.
pub async fn as_case(task: &TaskHandle, usual: Option<&Path>) -> Result<String, Error> {
    let status = task.summary().await?;
    let id = status.id.short();
    let refusal = |why: &str, hint: &str| Error::new(ErrorKind::Conflict, format!("task {id} is no case: {why}"), hint);
    let deliverable = match (&status.view.output, status.state) {
        (Some(output), _) => output.clone(),
        (_, State::Approved) => {
            task.board(Some(DELIVERABLE), None).await?.pop().map(|draft| draft.value.to_string()).unwrap_or_default()
        }
        (_, state) => {
            let hint = "take one whose deliverable was accepted; `guildhall list --state completed` shows them";
            return Err(refusal(&format!("its state is {state}"), hint));
        }
    };
    if status.failed_items > 0 {
        let why = format!("{} failed", some(status.failed_items as f64, "item"));
        return Err(refusal(&why, &format!("retry it first: `guildhall retry {id}`")));
    }
    let deliverable = Delivered::of(task, deliverable).await?;
    let records = task.hall.tasks.records(task.id).await?;
    let Some(Event::Submitted { submission, setup }) = records.first().map(|record| &record.event) else {
        return Err(Error::no_task(&id));
    };
    // A follow-up's goal says only what to change.
    let goals: Vec<&str> =
        submission.earlier_goals.iter().chain([&submission.goal]).map(|goal| goal.as_str()).collect();
    let answers = answers(&records);
    let mut case = json!({
        "name": format!("task-{id}"),
        "goal": goals.join("\n\n"),
        "scenario": setup.setup.scenario.name,
        "target": submission.target,
        "workspace": Some(submission.first_workspace()).filter(|folder| Some(folder.as_path()) != usual),
        "schema": submission.schema,
        "answers": (!answers.is_empty()).then_some(answers),
        "inputs": submission.inputs,
        "labels": submission.labels,
        "attach": stored_attachments(&task.hall, task.id, submission).await?,
    });
    let (key, expected) = check_for(&deliverable, &status);
    case[key] = expected;

    let by_hand = "write the case yourself";
    let table = inline_table(case).map_err(|why| refusal(&why, by_hand))?;
    // The empty line keeps the case apart from a file whose last line has no end.
    let source =
        format!("\n# The check comes from the deliverable of task {id}. Keep what every right answer has.\n{table}");
    let file = EvalFile::parse(&source, Path::new("the exported case"))?;
    let faults = file.faults().iter().map(|fault| fault.message().to_owned());
    match faults.chain(file.cases().iter().flat_map(|case| case.checks.failures(&deliverable))).next() {
        Some(fault) => Err(refusal(&fault, by_hand)),
        None => Ok(source),
    }
}

/// The case with no table under a heading of its own, since that would take in a check that is added at the end.
fn inline_table(case: Value) -> Result<String, String> {
    let keys: toml::Table = toml::from_str(&to_toml(case)?).map_err(|error| error.to_string())?;
    Ok(keys.iter().fold("[[cases]]\n".into(), |table, (key, value)| format!("{table}{key} = {value}\n")))
}

/// What a person answered to the task's questions.
fn answers(records: &[Record]) -> Vec<&str> {
    let mut questions = Vec::new();
    let mut answers = Vec::new();
    for record in records {
        match &record.event {
            Event::GateOpened { gate } if gate.subject.kind() == GateKind::Question => questions.push(gate.number),
            Event::GateDecided { gate, decision }
                if questions.contains(gate) && decision.decision == Choice::Answer =>
            {
                answers.extend(decision.comment.as_deref());
            }
            _ => {}
        }
    }
    answers
}

/// The key and the value of the check that fits the deliverable best.
///
/// Even a single word needs a judge, since `contains` finds "No" in "not", and "paid" in "not paid".
fn check_for(Delivered { text: deliverable, files }: &Delivered, task: &Task) -> (&'static str, Value) {
    let json = read_json(deliverable).ok().filter(|json| json.is_object() || json.is_array());
    if let Some(exact) = json.as_ref().and_then(without_free_text).filter(|exact| *exact != json!({})) {
        // As a string, since TOML has no null.
        return ("json", exact.to_string().into());
    }
    let figures = figures_of(deliverable, task);
    let is_a_year = |figure: &String| figure.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    let lines_of_files =
        files.iter().flat_map(|(_, text)| text.lines()).filter(|line| line.contains(char::is_alphanumeric));
    let lines_of_files: Vec<&str> = lines_of_files.take(MAX_LINES).collect();
    if !figures.iter().all(is_a_year) {
        ("figures", figures.into())
    } else if !lines_of_files.is_empty() {
        ("contains", lines_of_files.into())
    } else {
        ("judge", format!("It agrees in substance with this approved answer:\n\n{}", deliverable.trim()).into())
    }
}

/// `None` for a long text, and for a list that holds one.
fn without_free_text(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) if text.chars().count() > MAX_EXACT_CHARS => None,
        Value::Array(items) => items.iter().map(without_free_text).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter_map(|(key, field)| Some((key.clone(), without_free_text(field)?)));
            Some(kept.collect::<Map<_, _>>().into())
        }
        exact => Some(exact.clone()),
    }
}

/// The deliverable's first distinct numbers. Those without a source count only if it has no others.
fn figures_of(deliverable: &str, task: &Task) -> Vec<String> {
    let stated = Amount::all_in(deliverable);
    let is_unverified = |written: &str| task.unverified.iter().any(|figure| figure == written.trim_start_matches('-'));
    let has_verified = stated.iter().any(|amount| !is_unverified(&amount.to_string()));
    let mut figures: Vec<Amount> = Vec::new();
    let candidates = stated.iter().map(Amount::to_string).filter(|written| !has_verified || !is_unverified(written));
    // By itself, a number may read otherwise than in its sentence.
    for figure in candidates.filter_map(|written| written.parse::<Amount>().ok()) {
        if figures.len() < MAX_FIGURES && !figure.is_among(&figures) && figure.is_among(&stated) {
            figures.push(figure);
        }
    }
    figures.iter().map(Amount::to_string).collect()
}
