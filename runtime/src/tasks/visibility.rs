//! What the holder of a token sees. [`Tasks::seen_by`] gives a view that finds no other task,
//! so every list, search, stream and page that is made from it is limited alike.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_config::DELIVERABLE;
use guildhall_protocol::{
    Account, Call, CallResult, Completion, Ending, Error, ErrorKind, Event, ItemEnding, ItemList, Next, OpenGate,
    Origin, OriginKind, Outcome, Parcel, PastEffect, Payload, Prompt, Record, Reply, Subject, TaskId, TaskView, Text,
};
use serde_json::Value;

use super::Tasks;
use super::caller::{Caller, Role};
use crate::engine::Accounts;

const WITHHELD: &str = "[Withheld: this task has attachments, which are for its owner, approvers and admins.]";

impl Tasks {
    pub fn seen_by(&self, caller: &Caller) -> Self {
        Self { viewer: Some(Arc::new(caller.clone())), ..self.clone() }
    }

    /// The caller, if there are tasks that they do not see.
    pub fn limited_caller(&self) -> Option<&Caller> {
        self.viewer.as_deref().filter(|caller| caller.role == Role::Submitter || !caller.workspaces.is_empty())
    }

    /// Refuses a limited caller the figures that are about everybody's tasks.
    pub fn check_sees_all(&self, what: &str) -> Result<(), Error> {
        let Some(caller) = self.limited_caller() else { return Ok(()) };
        let message = format!("`{}` sees only some tasks, and {what} are about all", caller.name);
        Err(Error::new(ErrorKind::Forbidden, message, "use a viewer's token that is not limited to workspaces"))
    }

    pub fn sees_workspace(&self, folder: &Path) -> bool {
        let Some(caller) = self.limited_caller().filter(|caller| !caller.workspaces.is_empty()) else { return true };
        let current = self.engine.current_config();
        caller.workspaces.iter().filter_map(|name| current.workspaces.get(name)).any(|named| named == folder)
    }

    /// The names in `[workspaces]` that the caller may use.
    pub fn visible_workspaces(&self) -> Vec<String> {
        let current = self.engine.current_config();
        current
            .workspaces
            .iter()
            .filter(|(_, folder)| self.sees_workspace(folder))
            .map(|(name, _)| name.clone())
            .collect()
    }

    pub async fn sees(&self, task: &TaskView) -> Result<bool, Error> {
        let Some(caller) = self.limited_caller() else { return Ok(true) };
        if !caller.may_see_work_of(task.submitted_by.as_deref()) {
            return Ok(false);
        }
        Ok(caller.workspaces.is_empty() || self.sees_workspace(&self.workspace_of(task).await?))
    }

    /// The folder that the task was submitted to. Format 1 has it only in the journal.
    pub(crate) async fn workspace_of(&self, task: &TaskView) -> Result<PathBuf, Error> {
        Ok(match &task.workspace {
            Some(folder) => folder.clone(),
            None => self.rebuild(task.id).await?.submission().first_workspace().clone(),
        })
    }

    /// A task that is not there is seen only by those who see all.
    pub async fn sees_task(&self, id: TaskId) -> Result<bool, Error> {
        Ok(self.limited_caller().is_none() || self.visible_task(id).await?.is_some())
    }

    /// `None` if the task is not there, or the caller does not see it.
    pub async fn visible_task(&self, id: TaskId) -> Result<Option<TaskView>, Error> {
        let Some(task) = self.engine.store().task(id).await? else { return Ok(None) };
        if self.sees(&task).await? { self.as_shown(task).await.map(Some) } else { Ok(None) }
    }

    /// The task without what its figures' sources quote, if those may be attachments that the caller may not read.
    pub async fn as_shown(&self, mut task: TaskView) -> Result<TaskView, Error> {
        let is_viewer = self.viewer.as_ref().is_some_and(|caller| caller.role == Role::Viewer);
        if !is_viewer || (task.sources.is_empty() && task.unverified_notes.is_empty() && task.gates.is_empty()) {
            return Ok(task);
        }
        let has_attachments = match task.has_attachments {
            Some(known) => known,
            None => !self.rebuild(task.id).await?.submission().attachments.is_empty(),
        };
        if has_attachments {
            withhold_sources(&mut task);
        }
        Ok(task)
    }

    /// The next account of a task that the caller sees.
    pub async fn next_visible(&self, accounts: &mut Accounts) -> Result<Option<Account>, Error> {
        while let Some(account) = accounts.next().await? {
            if self.sees_account(&account).await? {
                return Ok(Some(account));
            }
        }
        Ok(None)
    }

    async fn sees_account(&self, account: &Account) -> Result<bool, Error> {
        match (self.limited_caller(), &account.workspace) {
            (Some(caller), Some(folder)) => {
                Ok(caller.may_see_work_of(account.by.as_deref()) && self.sees_workspace(folder))
            }
            _ => self.sees_task(account.task).await,
        }
    }

    /// Whether this is a token's view, and not the host's own.
    pub fn has_a_caller(&self) -> bool {
        self.viewer.is_some()
    }

    /// Whether the journal that begins with this record is shown only in outline. What a task has read of an attachment
    /// stands in its results, its prompts and its blackboard.
    pub fn withholds(&self, first: Option<&Record>) -> bool {
        let has_attachments = |record: &Record| matches!(&record.event, Event::Submitted { submission, .. } if !submission.attachments.is_empty());
        self.viewer.as_ref().is_some_and(|caller| caller.role == Role::Viewer) && first.is_some_and(has_attachments)
    }
}

fn withhold_sources(task: &mut TaskView) {
    for traced in &mut task.sources {
        traced.source = WITHHELD.into();
        traced.excerpt.clear();
        // A derivation names its operands.
        traced.how.truncate(traced.how.find(':').unwrap_or(traced.how.len()));
        traced.row = None;
        traced.column = None;
    }
    task.origins.fill(Origin::new(OriginKind::Withheld, "", None));
    task.unverified_notes.retain(|note| note.typed_by.is_some());
    for note in &mut task.unverified_notes {
        note.contradiction = None;
        note.source_has = None;
        note.pictures.clear();
    }
    for content in task.gates.iter_mut().filter_map(|gate| gate.content.as_object_mut()) {
        content.shift_remove("unverified_notes");
        content.shift_remove("failed_calls");
        // A text that goes out may end with a note on what a source has.
        for list in ["parcels", "done_before"] {
            let is_publication = content.contains_key("parcels");
            let calls = content.get_mut(list).filter(|_| is_publication).and_then(Value::as_array_mut);
            calls.into_iter().flatten().for_each(|call| call["arguments"] = WITHHELD.into());
        }
    }
}

fn blank(text: &mut Text) {
    *text = WITHHELD.into();
}

fn blank_call(request: &mut Call) {
    match request {
        Call::Model(prompt) => *prompt = Prompt::default(),
        Call::Tool { arguments, .. } => blank(arguments),
        Call::Read { .. } | Call::Board { .. } => {}
    }
}

fn blank_result(result: &mut CallResult) {
    match result {
        CallResult::Completion(completion) => *completion = Completion::text(WITHHELD),
        CallResult::Kept { .. } => *result = CallResult::Output(WITHHELD.into()),
        CallResult::Output(text) | CallResult::Error(text) | CallResult::Overflow(text) => blank(text),
    }
}

fn blank_effect(effect: &mut PastEffect) {
    effect.result.iter_mut().chain([&mut effect.arguments]).for_each(blank);
}

fn blank_parcels(parcels: &mut [Parcel]) {
    parcels.iter_mut().for_each(|parcel| parcel.arguments = WITHHELD.into());
}

/// Keeps only how many items there are.
fn blank_list(list: &mut Arc<ItemList>) {
    *list = Arc::new(ItemList { items: vec![Default::default(); list.items.len()], ..ItemList::default() });
}

fn blank_message(payload: &mut Payload) {
    match payload {
        Payload::Assign(assignment) => assignment.objections.iter_mut().for_each(blank),
        Payload::Reply(Reply { outcome: Outcome::Answered(answer), .. }) => {
            let texts = answer.text.iter_mut().chain(&mut answer.filled_blocks);
            texts.chain(answer.artifacts.values_mut()).for_each(blank);
            answer.unsourced.clear();
            match &mut answer.next {
                Next::SendBack { objections, .. } => objections.iter_mut().for_each(blank),
                Next::Correct(objection) => blank(objection),
                Next::Items(list) => blank_list(list),
                Next::Publish(parcels) => blank_parcels(parcels),
                _ => {}
            }
        }
        Payload::Reply(Reply { outcome: Outcome::Failed { reason, .. }, .. }) => blank(reason),
        _ => {}
    }
}

/// Takes out every prompt, argument, result and objection, and all of the blackboard but the deliverable.
pub(crate) fn withhold(record: &mut Record) {
    match &mut record.event {
        Event::CallBegan(began) => {
            if let Some(request) = &mut began.request {
                blank_call(request);
            }
            began.extends = None;
            began.edited = None;
        }
        Event::CallFinished { ending: Ending::Settled(result), .. } => blank_result(result),
        Event::CallFinished { ending: Ending::Lost(text) | Ending::Void(text), .. } => blank(text),
        Event::CallAnswered { request, result, .. } => {
            blank_call(request);
            blank_result(result);
        }
        Event::Inherited { evidence, failures, effects, .. } => {
            for item in evidence.iter_mut().chain(failures) {
                item.table = None;
                item.pictures.clear();
                item.files.clear();
                [&mut item.arguments, &mut item.result].into_iter().for_each(blank);
            }
            effects.iter_mut().for_each(blank_effect);
        }
        Event::GateOpened {
            gate: OpenGate { subject: Subject::Publish { parcels, done_before, failed_calls, .. }, .. },
        } => {
            blank_parcels(parcels);
            done_before.iter_mut().for_each(blank_effect);
            failed_calls.clear();
        }
        Event::Forked { effects, .. } => effects.iter_mut().for_each(blank_effect),
        Event::Wrote { writes, .. } => {
            writes.iter_mut().filter(|write| write.key != DELIVERABLE).map(|write| &mut write.value).for_each(blank);
        }
        Event::SentBack { objections, .. } => objections.iter_mut().for_each(blank),
        Event::Listed { list, .. } => blank_list(list),
        Event::ItemEnded { ending: ItemEnding::Failed(why), .. } => blank(why),
        Event::ItemEnded { ending, .. } => {
            *ending = ItemEnding::Answered { text: WITHHELD.into(), unsourced: Vec::new() }
        }
        Event::ItemsReopened { objection, .. } => objection.iter_mut().for_each(blank),
        Event::Message(message) => blank_message(&mut message.payload),
        Event::Ignored { message, .. } => message.payload = Payload::Halt,
        _ => {}
    }
}
