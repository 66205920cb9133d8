//! The tasks and the shared space, as the learning workflow reads them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::{self, BoxStream};
use guildhall_blackboard::Change;
use guildhall_config::{LoadedConfig, Override};
use guildhall_coordinator::machine;
use guildhall_learning::{AccountRange, Journal, Memory, SharedChange, TaskStore};
use guildhall_protocol::{Account, Error, Event, Millis, Submission, TaskId, TaskView};
use guildhall_tools::ToolContext;

use super::Tasks;
use crate::engine::Accounts;

#[async_trait::async_trait]
impl TaskStore for Tasks {
    fn now(&self) -> Millis {
        self.engine.now()
    }

    fn config(&self) -> Arc<LoadedConfig> {
        self.engine.current_config()
    }

    async fn overrides(&self) -> Result<BTreeMap<String, Override>, Error> {
        self.versions.stored_overrides().await
    }

    fn memory(&self) -> &Memory {
        &self.memory
    }

    fn tool_context(&self, workspace: &Path) -> ToolContext {
        self.engine.tool_context(TaskId::default(), workspace, 0)
    }

    fn shows_workspace(&self, workspace: &Path) -> bool {
        self.sees_workspace(workspace)
    }

    async fn shows_task(&self, task: TaskId) -> Result<bool, Error> {
        self.sees_task(task).await
    }

    async fn task_named(&self, written: &str) -> Result<TaskId, Error> {
        self.id_of(written).await
    }

    async fn task_with_key(&self, key: &str) -> Result<Option<TaskId>, Error> {
        Ok(self.engine.store().with_key(key).await?)
    }

    async fn task(&self, task: TaskId) -> Result<Option<TaskView>, Error> {
        Ok(self.engine.store().task(task).await?)
    }

    async fn journal(&self, task: TaskId) -> Result<Option<Journal>, Error> {
        let records = self.records(task).await?;
        if records.is_empty() {
            return Ok(None);
        }
        let task = machine::Task::of(task, &records);
        let assigned = records.iter().filter_map(|record| match &record.event {
            Event::Message(message) => Some(message.ticket.step.clone()),
            _ => None,
        });
        let steps = assigned.chain(task.step_views().into_iter().map(|step| step.id));
        let roles = steps.filter_map(|step| Some((step.clone(), task.role_of(&step)?.to_owned()))).collect();
        let submission = Submission::clone(task.submission());
        Ok(Some(Journal { view: task.view(), submission, setup: task.setup().clone(), roles, records }))
    }

    fn accounts(&self, range: AccountRange) -> BoxStream<'static, Result<Account, Error>> {
        let accounts = match range {
            AccountRange::Unfinished => Accounts::unfinished(&self.engine),
            AccountRange::Ended => Accounts::ended(&self.engine),
            AccountRange::Since(moment) => Accounts::since(&self.engine, moment),
        };
        stream::try_unfold(accounts, async |mut accounts| Ok(accounts.next().await?.map(|next| (next, accounts))))
            .boxed()
    }

    async fn stamp(&self, topic: &'static str) -> Result<u64, Error> {
        Ok(self.engine.store().stamp(topic).await?)
    }

    async fn shared(&self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, Error> {
        let store = self.engine.store();
        let mut values = Vec::new();
        for key in store.shared_keys().await?.into_iter().filter(|key| key.starts_with(prefix)) {
            let latest = store.shared(&key).await?.pop().unwrap_or_default();
            values.push((key, latest));
        }
        Ok(values)
    }

    async fn change_shared(&self, change: SharedChange) -> Result<bool, Error> {
        let SharedChange { topic, stamp, erased, written } = change;
        let shared = written.into_iter().map(|(key, value)| (key, 0, value)).collect();
        let change = Change { shared, erased, based_on: Some((topic, stamp)), ..Change::default() };
        Ok(self.engine.store().apply(change).await?.is_ok())
    }

    async fn purge(&self, tasks: Vec<TaskId>, keys: Vec<String>) -> Result<bool, Error> {
        Ok(self.engine.store().purge(tasks, keys).await?.is_ok())
    }
}
