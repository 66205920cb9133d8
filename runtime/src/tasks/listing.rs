//! Finding tasks and gates, and how busy the team is.

use std::collections::BTreeSet;
use std::path::PathBuf;

use guildhall_blackboard::{Disposition, Page};
use guildhall_protocol::{Error, ErrorKind, Event, Gate, GateId, Millis, TaskId, TaskView};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Tasks;
use super::filter::Filter;
use super::task::Task;

/// The store is read in pages, so that a long search holds up no commit.
const READ_AT_ONCE: usize = 200;

/// What a running Guildhall works with, and how busy it is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Status {
    pub version: String,
    pub time: Millis,
    /// The version of the configuration that is in force.
    pub config_version: u32,
    /// How many tasks run.
    pub running: usize,
    /// How many of those wait for a provider that is down or refuses.
    pub stalled: usize,
    /// How many wait for their turn.
    pub queued: usize,
    pub models: BTreeSet<String>,
    pub scenarios: Vec<String>,
    pub channels: Vec<String>,
    /// The folder of the tasks that name none.
    pub workspace: PathBuf,
    /// The names that a task may give instead.
    pub workspaces: Vec<String>,
}

const MIN_ID_DIGITS: usize = 4;

impl Tasks {
    /// The task whose id is, or ends in, what is written.
    pub async fn id_of(&self, written: &str) -> Result<TaskId, Error> {
        let digits = written.trim().replace('-', "").to_lowercase();
        if digits.len() < MIN_ID_DIGITS || digits.len() > 32 || !digits.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::no_task(written));
        }
        match self.engine.store().ending_in(&digits).await?.as_slice() {
            [id] if self.sees_task(*id).await? => Ok(*id),
            [] | [_] => Err(Error::no_task(written)),
            _ => {
                Err(Error::new(ErrorKind::Conflict, format!("several tasks end in `{written}`"), "give more of the id"))
            }
        }
    }

    /// The id of every task, oldest first.
    pub async fn all_ids(&self) -> Result<Vec<TaskId>, Error> {
        let mut ids = Vec::new();
        loop {
            let page = self
                .engine
                .store()
                .tasks(Page { unfinished_only: false, before: ids.last().copied(), limit: 500 })
                .await?;
            if page.is_empty() {
                return Ok(ids.into_iter().rev().collect());
            }
            ids.extend(page.iter().map(|task| task.id));
        }
    }

    pub async fn find(&self, filter: &Filter, before: Option<TaskId>, limit: usize) -> Result<Vec<Task>, Error> {
        let unfinished_only = filter.admits_only_unfinished();
        let at_once = if *filter == Filter::default() && self.limited_caller().is_none() {
            limit.min(READ_AT_ONCE)
        } else {
            READ_AT_ONCE
        };
        let mut page = Page { unfinished_only, before, limit: at_once };
        let config = self.engine.current_config();
        let is_found = |task: &TaskView| {
            let scenario = || config.catalogue.loaded().find(|entry| entry.setup.scenario.name == task.scenario);
            filter.finds_phrases_in(task, || scenario().map(|entry| entry.titles_for(task.title())).unwrap_or_default())
        };
        let mut found = Vec::new();
        while found.len() < limit {
            let tasks = self.engine.store().tasks(page).await?;
            let Some(last) = tasks.last() else { break };
            page.before = Some(last.id);
            for task in tasks.into_iter().filter(|task| filter.admits_unsearched(task)) {
                if found.len() == limit || !self.sees(&task).await? {
                    continue;
                }
                let needs_journal = task.has_attachments.is_none() && (task.parent.is_some() || !is_found(&task));
                let task = if needs_journal { self.with_what_format_1_lacks(task).await? } else { task };
                if is_found(&task) {
                    found.push(self.as_shown(task).await?.into());
                }
            }
        }
        Ok(found)
    }

    /// A summary of format 1 has neither the attachments' names nor the original's goal. The first record has both.
    pub(super) async fn with_what_format_1_lacks(&self, mut task: TaskView) -> Result<TaskView, Error> {
        if task.has_attachments.is_some() {
            return Ok(task);
        }
        let start = self.engine.blackboard().cursor(task.id).read_some().await?;
        if let Some(Event::Submitted { submission, .. }) = start.first().map(|record| &record.event) {
            task.attachments = submission.attachments.keys().cloned().collect();
            task.first_goal = submission.earlier_goals.first().map(ToString::to_string);
        }
        Ok(task)
    }

    /// Up to `limit` open gates, those of the oldest task first. For the next page, pass the last one's id as `after`.
    pub async fn gates_after(&self, after: Option<GateId>, limit: usize) -> Result<Vec<Gate>, Error> {
        let mut gates = Vec::new();
        for (id, disposition) in self.engine.store().unfinished().await? {
            if gates.len() >= limit {
                break;
            }
            let is_past = after.is_some_and(|after| id < after.task());
            if !is_past
                && !matches!(disposition, Disposition::Queued { has_gates: false, .. } | Disposition::Timed { .. })
            {
                let open = self.visible_task(id).await?.into_iter().flat_map(|task| task.gates);
                gates.extend(open.filter(|gate| Some(gate.id) > after).take(limit - gates.len()));
            }
        }
        Ok(gates)
    }

    pub async fn load(&self) -> Status {
        let config = self.engine.current_config();
        let load = self.engine.coordinator().load().await;
        Status {
            version: env!("CARGO_PKG_VERSION").into(),
            time: self.engine.now(),
            config_version: config.version,
            running: load.running,
            stalled: load.stalled,
            queued: load.queued,
            models: config.catalogue.loaded().flat_map(|entry| entry.models()).cloned().collect(),
            scenarios: config.catalogue.loaded().map(|entry| entry.setup.scenario.name.clone()).collect(),
            channels: config.channels.all.keys().cloned().collect(),
            workspace: Some(config.workspace.clone()).filter(|usual| self.sees_workspace(usual)).unwrap_or_default(),
            workspaces: self.visible_workspaces(),
        }
    }
}
