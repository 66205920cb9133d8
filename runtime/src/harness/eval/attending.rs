//! Stays with one task of an eval until it ends, and stands in for the person at its gates.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::StreamExt;
use guildhall_config::DELIVERABLE;
use guildhall_protocol::text::{excerpt, some};
use guildhall_protocol::{
    self as protocol, CallResult, Cap, Decision, Effect, Error, ErrorKind, Gate, GateKind, State, Usage, WaitCause,
};
use tokio::time::Instant;

use super::delivered::Delivered;
use crate::hall::TaskHandle;
use crate::tasks::{Event, Task};

/// The name under which gates are decided.
const DECIDER: &str = "eval";
const RECORDS_AT_ONCE: usize = 256;
const NAMED_ITEMS: usize = 10;

pub enum Ending {
    Delivered(Delivered),
    /// The team did not get to a deliverable, for this reason.
    Failed(String),
    /// A provider or the daily cap stopped the task, which says nothing about the team.
    CutOff(String),
}

/// A task that has ended.
pub struct Attended {
    pub ending: Ending,
    pub goal: String,
    /// The last draft, which a task may have although it did not deliver.
    pub draft: Option<String>,
    pub usage: Usage,
    /// Whether a model without a price has answered, so that `usage` lacks some of the cost.
    pub is_unpriced: bool,
    pub journal: Vec<Event>,
}

/// `answers` go to the task's questions, in order. A key that is refused is an error.
pub async fn attend(task: &TaskHandle, answers: &[String], patience: Duration) -> Result<Attended, Error> {
    let ending = until_it_rests(task, answers, patience).await;
    if !task.summary().await?.state.has_ended() {
        // The task may have ended by itself just now.
        let _ = task.cancel(DECIDER).await;
    }
    let status = task.summary().await?;
    let drafts = task.board(Some(DELIVERABLE), None).await.unwrap_or_default();
    let journal = task.full_log().await?;
    let config = task.hall.rooms.engine.current_config();
    let has_a_price = |model: &str| config.catalogue.models.get(model).is_some_and(|spec| spec.is_priced());
    let is_unpriced = model_results(&journal).iter().any(|(model, result)| !result.is_error() && !has_a_price(model));
    Ok(Attended {
        ending: ending?,
        goal: status.goal.clone(),
        draft: drafts.last().map(|entry| entry.value.to_string()),
        usage: status.usage,
        is_unpriced,
        journal,
    })
}

/// Each model call that has a result, with the model that gave it.
pub fn model_results(journal: &[Event]) -> Vec<(&str, &CallResult)> {
    let mut models = BTreeMap::new();
    let mut results = Vec::new();
    for event in journal {
        match &event.record().event {
            protocol::Event::CallBegan(began) => _ = models.insert((&began.step, began.call), began.model.as_deref()),
            protocol::Event::CallFinished { step, call, ending: protocol::Ending::Settled(result), .. } => {
                results.extend(models.remove(&(step, *call)).flatten().map(|model| (model, result)));
            }
            _ => {}
        }
    }
    results
}

async fn until_it_rests(task: &TaskHandle, answers: &[String], patience: Duration) -> Result<Ending, Error> {
    let mut answers = answers.iter();
    let mut records = task.events(0).ready_chunks(RECORDS_AT_ONCE);
    let mut give_up_at = None;
    loop {
        let status = task.summary().await?;
        if status.state.has_ended() {
            return ending_of(task, &status).await;
        }
        if let Some(gate) = status.gates.first() {
            let Some(decision) = decision_at(task, gate, &mut answers).await? else { return Ok(stuck_at(gate)) };
            match task.hall.decide(gate.id, decision.by(DECIDER)).await {
                // Another step has failed meanwhile, and the gate is gone.
                Err(_) if !task.summary().await?.gates.contains(gate) => {}
                decided => drop(decided?),
            }
            continue;
        }
        let waiting_on = status.waiting_on.as_deref().unwrap_or_default();
        let unanswered = || Ending::CutOff(format!("the model gave no answer: {waiting_on}"));
        let news = match status.wait_cause {
            Some(WaitCause::Refused) => {
                let hint = "mend the key or the account; `guildhall doctor` checks both";
                return Err(Error::new(ErrorKind::Config, format!("no case can run: {waiting_on}"), hint));
            }
            Some(WaitCause::Unreachable) => return Ok(unanswered()),
            Some(WaitCause::Outage) => {
                let moment = *give_up_at.get_or_insert_with(|| Instant::now() + patience);
                let Ok(news) = tokio::time::timeout_at(moment, records.next()).await else { return Ok(unanswered()) };
                news
            }
            _ => records.next().await,
        };
        for record in news.unwrap_or_default() {
            if is_a_models_answer(&record?) {
                give_up_at = None;
            }
        }
    }
}

fn is_a_models_answer(event: &Event) -> bool {
    use protocol::{CallResult::Completion, Ending::Settled};
    matches!(event.record().event, protocol::Event::CallFinished { ending: Settled(Completion(_)), .. })
}

async fn ending_of(task: &TaskHandle, status: &Task) -> Result<Ending, Error> {
    Ok(match status.view.output.as_ref().filter(|_| status.state == State::Completed) {
        Some(_) if status.failed_items > 0 => {
            let count = some(status.failed_items as f64, "item");
            Ending::Failed(format!("{count} failed: {}", failed_items(&task.log().await?)))
        }
        Some(output) => Ending::Delivered(Delivered::of(task, output.clone()).await?),
        None => Ending::Failed(format!("the task failed: {}", status.error.as_deref().unwrap_or_default())),
    })
}

/// The first items that have failed, each with its reason.
fn failed_items(journal: &[Event]) -> String {
    let mut failed = Vec::new();
    for event in journal {
        let protocol::Event::ItemEnded { item, ending, .. } = &event.record().event else { continue };
        // Only an item's last ending counts.
        failed.retain(|(earlier, _)| *earlier != item);
        if let protocol::ItemEnding::Failed(reason) = ending {
            failed.push((item, reason));
        }
    }
    let named = failed.iter().take(NAMED_ITEMS).map(|(item, reason)| format!("{item} ({})", excerpt(reason, 100)));
    named.chain((failed.len() > NAMED_ITEMS).then(|| "…".into())).collect::<Vec<_>>().join(", ")
}

/// `None` if the gate means that the team is stuck.
async fn decision_at(
    task: &TaskHandle,
    gate: &Gate,
    answers: &mut std::slice::Iter<'_, String>,
) -> Result<Option<Decision>, Error> {
    Ok(match gate.kind {
        GateKind::Plan => Some(Decision::approve()),
        GateKind::Proposal => Some(Decision::reject()),
        GateKind::Question => Some(answers.next().map_or(Decision::reject(), |text| Decision::answer(text.as_str()))),
        GateKind::Tool => {
            let config = task.hall.rooms.engine.current_config();
            let tool = gate.content["tool"].as_str().and_then(|name| config.tools.get(name));
            // A tool that changes something has been replaced. Any other would really run, and may send data out.
            let is_replaced = tool.is_some_and(|tool| tool.spec().effect != Effect::ReadOnly);
            let refusal = || Decision::reject().comment("Nobody is here to confirm it.");
            Some(if is_replaced { Decision::approve() } else { refusal() })
        }
        GateKind::Review => {
            // A scenario may ask a person about every draft. Any other review gate follows the last revision.
            let steps = task.steps().await?;
            let is_routine = steps.iter().any(|step| Some(&step.id) == gate.step.as_ref() && step.role == "person");
            is_routine.then(Decision::approve)
        }
        _ => None,
    })
}

fn stuck_at(gate: &Gate) -> Ending {
    if gate.content["cap"] == Cap::DailyUsd.to_string() {
        return Ending::CutOff(format!("too little is left of today's `{}`", Cap::DailyUsd));
    }
    let objections = protocol::json::items(&gate.content["latest"]).iter().filter_map(|objection| objection.as_str());
    let objections: String = objections.map(|objection| format!("; {}", excerpt(objection, 300))).collect();
    Ending::Failed(format!("the task stopped at a {} gate: {}{objections}", gate.kind, gate.reason))
}
