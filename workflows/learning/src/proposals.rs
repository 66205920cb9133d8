//! A proposal is a task of its own, whose one step waits at a `proposal` gate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use guildhall_config::NewTask;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Error, Event, Gate, GateId, GateKind, Millis, State, Submission, TaskId, TaskView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lessons::{self};
use crate::lessons::Advice;
use crate::memory::{Body, Item, Items, change_memory, id_of, stored_items};
use crate::runtime::Controls;

pub const SCENARIO: &str = "proposal";
/// No token can have this name.
const AUTHOR: &str = "the team";
const APPLIED: &str = "Applied";
const TIME_TO_REACH_ITS_GATE: Duration = Duration::from_secs(10);

/// A change that only a person may make, and the case for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Proposed {
    pub title: String,
    pub evidence: Vec<String>,
    pub cause: String,
    /// The files whose settings it would override.
    pub files: Vec<String>,
    pub risk: String,
    /// How to tell that it has helped.
    pub verify: String,
    /// The tasks that it was drawn from.
    pub tasks: Vec<TaskId>,
    /// Overrides, by key.
    pub set: BTreeMap<String, String>,
    /// Lines to add to what these keys hold by then.
    pub append: BTreeMap<String, String>,
    pub lesson: Option<String>,
    /// The lesson's keywords.
    pub keywords: Vec<String>,
    /// The starts of the goals that the lesson was drawn from.
    pub goals: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[doc(hidden)]
pub enum ProposalState {
    Open,
    Applied,
    Dropped,
    /// The proposal was approved, and could not be applied.
    Failed,
    /// It was applied, and the configuration no longer has it.
    RolledBack,
    /// It was applied, and its lesson is no longer in use.
    Forgotten,
}

impl std::fmt::Display for ProposalState {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Proposal {
    /// The task that carries it.
    pub id: TaskId,
    pub workspace: PathBuf,
    pub state: ProposalState,
    /// Where it is decided, while it is open.
    pub gate: Option<GateId>,
    /// What came of it.
    pub outcome: Option<String>,
    pub proposed: Proposed,
    pub created_at: Millis,
}

impl Proposal {
    pub(super) fn of(task: &TaskView, workspace: &Path, proposed: &Proposed) -> Self {
        let state = match task.state {
            State::Completed if task.output.as_ref().is_some_and(|said| said.starts_with(APPLIED)) => {
                ProposalState::Applied
            }
            State::Completed | State::Cancelled => ProposalState::Dropped,
            State::Failed => ProposalState::Failed,
            _ => ProposalState::Open,
        };
        let gate = task.gates.first().map(|gate| gate.id);
        let outcome = task.output.clone().or(task.error.clone());
        Self {
            id: task.id,
            workspace: workspace.into(),
            state,
            gate,
            outcome,
            proposed: proposed.clone(),
            created_at: task.created_at,
        }
    }

    /// An applied proposal may have been undone since. `values` are the configuration's, by key.
    pub(super) fn updated(self, items: &Items, values: &BTreeMap<String, String>) -> Self {
        let has_lost =
            |text: &String| lessons::known(items, &self.workspace, &excerpt(text, lessons::MOST_CHARS)).is_none();
        let (state, outcome) = match self.state {
            ProposalState::Applied if !self.proposed.lacking_in(values).is_empty() => {
                (ProposalState::RolledBack, "it was applied, and the configuration no longer has it")
            }
            ProposalState::Applied if self.proposed.lesson.as_ref().is_some_and(has_lost) => {
                (ProposalState::Forgotten, "it was applied, and its lesson is no longer in use")
            }
            _ => return self,
        };
        Self { state, outcome: Some(outcome.into()), ..self }
    }
}

impl Proposed {
    /// The proposed overrides that do not hold in these values.
    fn lacking_in(&self, values: &BTreeMap<String, String>) -> BTreeMap<String, String> {
        let now = |key: &String| values.get(key).map_or("", |value| value.trim());
        let added = self.append.iter().filter(|(key, line)| !now(key).contains(line.trim()));
        let added = added.map(|(key, line)| (key.clone(), format!("{}\n{line}", now(key)).trim().to_owned()));
        self.set.clone().into_iter().filter(|(key, value)| now(key) != value.trim()).chain(added).collect()
    }

    fn changes_the_configuration(&self) -> bool {
        !self.set.is_empty() || !self.append.is_empty()
    }

    /// Whether approving this gate would make a version.
    pub fn is_for_an_admin(gate: &Gate) -> bool {
        let proposed =
            gate.content["arguments"]["proposal"].as_str().and_then(|text| serde_json::from_str::<Self>(text).ok());
        gate.kind == GateKind::Proposal && proposed.is_none_or(|proposed| proposed.changes_the_configuration())
    }

    fn case(&self) -> Vec<String> {
        let files = if self.files.is_empty() { "none".into() } else { self.files.join(", ") };
        let rest = [("Cause", &self.cause), ("Files", &files), ("Risk", &self.risk), ("Verify", &self.verify)];
        let parts = self.evidence.iter().map(|line| ("Evidence", line)).chain(rest);
        parts.map(|(name, text)| format!("{name}: {}", excerpt(text, 1_000))).collect()
    }
}

/// Opens a proposal's gate, unless the same has been proposed before. It returns a part of a report.
pub async fn open_proposal(controls: &dyn Controls, workspace: &Path, mut proposed: Proposed) -> Result<String, Error> {
    let store = controls.store();
    let change = serde_json::json!([proposed.set, proposed.append, proposed.lesson]).to_string();
    let id = id_of(workspace, &format!("proposal {change}"));
    let title = proposed.title.clone();
    if proposed.changes_the_configuration() {
        proposed.files.push(store.config().config.name());
    }
    let task = match store.task_with_key(&Submission::unique_key_of(AUTHOR, &id)).await? {
        Some(earlier) => earlier,
        None => {
            let overrides = proposed.lacking_in(&store.config().editable());
            if proposed.changes_the_configuration() && overrides.is_empty() {
                return Ok(format!("- Not proposed, since it holds already: {title}"));
            }
            if !overrides.is_empty()
                && let Err(fault) = controls.try_overrides(&overrides).await
            {
                return Ok(format!("- Not proposed, since {}: {title}", fault.message()));
            }
            let task = NewTask::new(&title).scenario(SCENARIO).input(SCENARIO, serde_json::json!(proposed).to_string());
            controls.submit(task.workspace(workspace).by(AUTHOR).idempotency_key(&id)).await?
        }
    };
    // The command that asked for it may leave as soon as it has the report.
    let waiting = async {
        let is_queued = store.task(task).await?.is_none_or(|task| task.state == State::Pending);
        if is_queued { Ok(()) } else { controls.wait(task).await }
    };
    let _ = tokio::time::timeout(TIME_TO_REACH_ITS_GATE, waiting).await;
    let Some(stands) = store.task(task).await? else {
        return Ok(format!("- Proposed before, in a task that has been purged: {title}"));
    };
    let items = stored_items(store).await?;
    let shown = Proposal::of(&stands, workspace, &proposed).updated(&items, &store.config().editable());
    let case = proposed.case().join("\n  - ");
    let item = Item {
        id,
        workspace: workspace.into(),
        tasks: vec![task],
        at: stands.created_at,
        body: Body::Proposal(proposed.into()),
    };
    change_memory(store, |items| Ok(items.get(&item.id).is_none().then(|| items.put(item.clone())))).await?;
    let gate = shown.gate.unwrap_or(GateId::new(task, 1)).short();
    Ok(match shown.state {
        ProposalState::Open => format!(
            "- {title}\n  - {case}\n  - `guildhall gates` shows the change, and `guildhall approve {gate}` makes it."
        ),
        state => format!("- Proposed before, and {state} (task {}): {title}", task.short()),
    })
}

pub async fn preview_proposal(controls: &dyn Controls, proposed: &Proposed) -> Result<String, Error> {
    let store = controls.store();
    let mut lines = proposed.case();
    let overrides = proposed.lacking_in(&store.config().editable());
    if let Some(lesson) = &proposed.lesson {
        lines.push(format!("\n+ Lesson: {}", excerpt(lesson, lessons::MOST_CHARS)));
        lines.push(format!(
            "+ For goals about: {}",
            excerpt(&[&proposed.keywords[..], &proposed.goals].concat().join("; "), 2_000)
        ));
    }
    if !overrides.is_empty() {
        lines.push(format!("\n{}", controls.try_overrides(&overrides).await?));
    }
    Ok(lines.join("\n"))
}

/// Applies a proposal that has been approved. Doing it again changes nothing.
pub async fn apply_proposal(
    controls: &dyn Controls,
    task: TaskId,
    workspace: &Path,
    proposed: Proposed,
) -> Result<String, Error> {
    let store = controls.store();
    let decided = |record: guildhall_protocol::Record| match record.event {
        Event::GateDecided { decision, .. } => Some(decision.by),
        _ => None,
    };
    let by = store
        .journal(task)
        .await?
        .into_iter()
        .flat_map(|journal| journal.records)
        .rev()
        .find_map(decided)
        .unwrap_or_default();
    let mut done = Vec::new();
    let overrides = proposed.lacking_in(&store.config().editable());
    if !overrides.is_empty() {
        controls.set_overrides(overrides, format!("{by}, by proposal {}", task.short())).await?;
    }
    if proposed.changes_the_configuration() {
        done.push(format!(
            "version {} of the configuration has it, and `guildhall config rollback` goes back",
            store.config().version
        ));
    }
    if let Some(text) = proposed.lesson {
        let advice = Advice {
            text,
            cause: proposed.cause,
            keywords: proposed.keywords,
            goals: proposed.goals,
            approved_by: Some(by),
        };
        let now = store.now();
        let keep = |items: &mut _| {
            lessons::keep(items, workspace, advice.clone(), proposed.tasks.clone(), now)
                .map_err(|why| Error::invalid(why, "then retry this task"))
        };
        let id = change_memory(store, keep).await?;
        done.push(format!("it is the lesson {id}, and `guildhall lessons forget {id}` removes it"));
    }
    Ok(if done.is_empty() {
        format!("{APPLIED}, and it changes nothing.")
    } else {
        format!("{APPLIED}: {}.", done.join("; "))
    })
}
