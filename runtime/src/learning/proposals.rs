//! A proposal is a task of its own, whose one step waits at a `proposal` gate.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use guildhall_config::NewTask;
use guildhall_protocol::{Error, Event, Gate, GateId, GateKind, Millis, State, Submission, TaskId, excerpt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lessons::{self, Advice};
use super::memory::{Body, Item, id_of};
use crate::hall::Guildhall;
use crate::task::Task;
use crate::versions::ConfigChange;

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
    /// Those of the lesson.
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
    /// It was approved, and could not be applied.
    Failed,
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
    pub(super) fn of(task: &Task, workspace: &Path, proposed: &Proposed) -> Self {
        let state = match task.state {
            State::Completed if task.0.output.as_ref().is_some_and(|said| said.starts_with(APPLIED)) => {
                ProposalState::Applied
            }
            State::Completed | State::Cancelled => ProposalState::Dropped,
            State::Failed => ProposalState::Failed,
            _ => ProposalState::Open,
        };
        let (gate, outcome) = (task.gates.first().map(|gate| gate.id), task.0.output.clone().or(task.error.clone()));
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
}

impl Proposed {
    fn changes_the_configuration(&self) -> bool {
        !self.set.is_empty() || !self.append.is_empty()
    }

    /// Whether approving this gate would make a version.
    pub(crate) fn is_for_an_admin(gate: &Gate) -> bool {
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

impl Guildhall {
    /// Those of its overrides that do not hold yet.
    fn overrides_of(&self, proposed: &Proposed) -> BTreeMap<String, String> {
        let values = self.editable_config();
        let now = |key: &String| values.get(key).map_or("", |value| value.trim());
        let added = proposed.append.iter().filter(|(key, line)| !now(key).contains(line.trim()));
        let added = added.map(|(key, line)| (key.clone(), format!("{}\n{line}", now(key)).trim().to_owned()));
        proposed.set.clone().into_iter().filter(|(key, value)| now(key) != value.trim()).chain(added).collect()
    }

    /// Opens its gate, unless the same has been proposed before. It returns a part of a report.
    pub(super) async fn propose(&self, workspace: &Path, mut proposed: Proposed) -> Result<String, Error> {
        let change = serde_json::json!([proposed.set, proposed.append, proposed.lesson]).to_string();
        let id = id_of(workspace, &format!("proposal {change}"));
        let key = Submission { by: Some(AUTHOR.into()), idempotency_key: Some(id.clone()), ..Submission::default() }
            .unique_key();
        let title = proposed.title.clone();
        if proposed.changes_the_configuration() {
            proposed.files.push(self.0.today().config.name());
        }
        let task = match self.store().with_key(&key.unwrap_or_default()).await? {
            Some(earlier) => self.handle(earlier),
            None => {
                let overrides = self.overrides_of(&proposed);
                if proposed.changes_the_configuration() && overrides.is_empty() {
                    return Ok(format!("- Not proposed, since it holds already: {title}"));
                }
                if !overrides.is_empty()
                    && let Err(fault) = self.try_overrides(&overrides).await
                {
                    return Ok(format!("- Not proposed, since {}: {title}", fault.message()));
                }
                let task =
                    NewTask::new(&title).scenario(SCENARIO).input(SCENARIO, serde_json::json!(proposed).to_string());
                self.submit(task.workspace(workspace).by(AUTHOR).idempotency_key(&id)).await?
            }
        };
        // The command that asked for it may leave as soon as it has the report.
        let waiting = async {
            if task.status().await?.state == State::Pending { task.status().await } else { task.wait().await }
        };
        let _ = tokio::time::timeout(TIME_TO_REACH_ITS_GATE, waiting).await;
        let Some(stands) = self.store().task(task.id).await?.map(Task) else {
            return Ok(format!("- Proposed before, in a task that has been purged: {title}"));
        };
        let (shown, case) = (Proposal::of(&stands, workspace, &proposed), proposed.case().join("\n  - "));
        let item = Item {
            id,
            workspace: workspace.into(),
            tasks: vec![task.id],
            at: stands.created_at,
            body: Body::Proposal(proposed.into()),
        };
        self.change_memory(|items| Ok(items.get(&item.id).is_none().then(|| items.put(item.clone())))).await?;
        let gate = shown.gate.unwrap_or(GateId::new(task.id, 1)).short();
        Ok(match shown.state {
            ProposalState::Open => format!(
                "- {title}\n  - {case}\n  - `guildhall gates` shows the change, and `guildhall approve {gate}` makes it."
            ),
            state => format!("- Proposed before, and {state} (task {}): {title}", task.id.short()),
        })
    }

    pub(super) async fn preview(&self, proposed: &Proposed) -> Result<String, Error> {
        let (mut lines, overrides) = (proposed.case(), self.overrides_of(proposed));
        if let Some(lesson) = &proposed.lesson {
            lines.push(format!("\n+ Lesson: {}", excerpt(lesson, lessons::MOST_CHARS)));
            lines.push(format!(
                "+ For goals about: {}",
                excerpt(&[&proposed.keywords[..], &proposed.goals].concat().join("; "), 2_000)
            ));
        }
        if !overrides.is_empty() {
            let trial = self.0.today().canary().map(|canary| canary.config.version);
            lines.extend(trial.map(|version| format!("It ends the rollout of version {version}.")));
            lines.push(format!("\n{}", self.try_overrides(&overrides).await?));
        }
        Ok(lines.join("\n"))
    }

    /// Doing it again changes nothing.
    pub(super) async fn apply_proposal(
        &self,
        task: TaskId,
        workspace: &Path,
        proposed: Proposed,
    ) -> Result<String, Error> {
        let decided = |record: guildhall_protocol::Record| match record.event {
            Event::GateDecided { decision, .. } => Some(decision.by),
            _ => None,
        };
        let by = self.handle(task).records().await?.into_iter().rev().find_map(decided).unwrap_or_default();
        let (mut done, overrides) = (Vec::new(), self.overrides_of(&proposed));
        if !overrides.is_empty() {
            let change = ConfigChange::default().by(format!("{by}, by proposal {}", task.short()));
            self.change_config(overrides.into_iter().fold(change, |change, (key, value)| change.set(key, value)))
                .await?;
        }
        if proposed.changes_the_configuration() {
            done.push(format!(
                "version {} of the configuration has it, and `guildhall config rollback` goes back",
                self.0.today().version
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
            let now = self.0.team.world.now();
            let keep = |items: &mut _| {
                lessons::keep(items, workspace, advice.clone(), proposed.tasks.clone(), now)
                    .map_err(|why| Error::invalid(why, "then retry this task"))
            };
            let id = self.change_memory(keep).await?;
            done.push(format!("it is the lesson {id}, and `guildhall lessons forget {id}` removes it"));
        }
        Ok(if done.is_empty() {
            format!("{APPLIED}, and it changes nothing.")
        } else {
            format!("{APPLIED}: {}.", done.join("; "))
        })
    }
}
