//! Stays with a task until it ends, needs a person who is not there, or cannot reach its model.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};

use futures::StreamExt;
use guildhall::api::GetOutcome;
use guildhall::{Error, ErrorKind, Event, State, Task, TaskId, WaitCause};
use guildhall_protocol::{self as protocol, Ending, Millis, Payload};
use guildhall_server::link::Link;
use tokio::time::Instant;

use crate::args::Global;
use crate::progress::Progress;
use crate::save::{self, Keeping};
use crate::{Exit, ask, figures, print, render};

/// The tasks that an operation has set going.
pub enum Started {
    One(TaskId),
    /// Every task that was unfinished, or that has a label. `--json` prints a list of them.
    All(Vec<TaskId>),
}

pub struct Follower<'a> {
    link: &'a Link,
    global: &'a Global,
    keeping: Keeping,
    /// What was recorded before this is history, and is not printed as news.
    started: Millis,
    /// When to stop waiting for a provider that is down.
    give_up_at: Option<Instant>,
    named_task: Option<TaskId>,
}

impl<'a> Follower<'a> {
    pub fn new(link: &'a Link, global: &'a Global, keeping: Keeping) -> Self {
        Self { link, global, keeping, started: Millis::default(), give_up_at: None, named_task: None }
    }

    /// The one task that the request was about, in short.
    pub fn named_task(&self) -> Option<String> {
        self.named_task.map(|task| task.short())
    }

    /// Follows each task in turn. `since` is the runtime's time from before the tasks were set going.
    pub async fn follow_started(&mut self, started: Started, since: Millis) -> Result<Exit, Error> {
        self.started = since;
        match started {
            Started::One(task) => {
                self.named_task = Some(task);
                self.follow_all(vec![task], false).await
            }
            Started::All(tasks) => self.follow_all(tasks, true).await,
        }
    }

    async fn follow_all(&mut self, tasks: Vec<TaskId>, is_about_all: bool) -> Result<Exit, Error> {
        let mut exit = Exit::Done;
        let mut results = Vec::new();
        let mut reported = BTreeSet::new();
        for task in tasks {
            let task = self.follow(task).await?;
            let is_news = task.wait_cause.is_none() || reported.insert(task.waiting_on.clone());
            exit = exit.max(self.report(&task, is_news)?);
            results.push(task);
        }
        match (self.global.json, is_about_all) {
            (true, true) => print::json(&results)?,
            (true, false) => print::json(&results.first())?,
            (false, _) => {}
        }
        for task in &results {
            exit = exit.max(self.keep(task).await?);
        }
        Ok(exit)
    }

    /// Saves what the command was asked to, and returns the exit status that the task's outcome calls for.
    async fn keep(&self, task: &Task) -> Result<Exit, Error> {
        let Keeping { file, folder } = &self.keeping;
        if folder.is_none() && task.output().is_ok() {
            save::say_what_is_missing(task, file.as_ref());
        }
        match file {
            Some(file) if task.output().is_ok() => file.save(task, self.link).await?,
            Some(file) => file.say_how_to_save(task),
            None if folder.is_none() && task.output().is_ok() => save::say_what_comes_with(task),
            None => {}
        }
        if task.state != State::Completed {
            if let Some(folder) = folder {
                folder.say_how_to_save(&task.id.short());
            }
            return Ok(Exit::Done);
        }
        if let Some(folder) = folder {
            folder.save(task, self.link).await?;
        }
        let outcome = self.link.call(GetOutcome { task: task.id.to_string() }).await?;
        Ok(outcome.map_or(Exit::Done, Exit::from))
    }

    fn report(&self, task: &Task, is_news: bool) -> Result<Exit, Error> {
        if let Some(figures) =
            figures::listed(&task.unverified, &task.unverified_notes).filter(|_| task.state == State::Completed)
        {
            print::note(&format!(
                "unverified: {figures}\n`guildhall show {} --sources` shows where the other figures come from.",
                task.id.short()
            ));
        }
        if let Some(note) = render::failed_items(task) {
            print::note(&note);
        }
        task.published.iter().for_each(|receipt| print::note(&render::receipt(receipt)));
        match task.output() {
            Err(waits) if task.publish_at.is_some() => {
                print::note(&format!("Approved: {waits}."));
                if !matches!(self.link, Link::Other(_)) {
                    print::note("It needs a daemon then. Keep `guildhall serve` running, or run `guildhall resume`.");
                }
                Ok(Exit::Done)
            }
            Ok(_) if self.global.json => Ok(Exit::Done),
            Ok(output) => print::out(output).map(|()| Exit::Done),
            Err(error) if error.kind() == ErrorKind::NeedsHuman => {
                print::note(&format!("\n{}", render::gates(&task.gates)));
                Ok(Exit::Waiting)
            }
            Err(error) if is_news => Ok(print::error(&error)),
            Err(error) => {
                print::note(&format!("task {} waits for the same.", task.id.short()));
                Ok((&error).into())
            }
        }
    }

    async fn follow(&mut self, id: TaskId) -> Result<Task, Error> {
        let can_ask = !self.global.json && io::stdin().is_terminal() && io::stderr().is_terminal();
        let mut events = self.link.events(id, 0).await?;
        let mut progress = Progress::new(id, self.started);
        let mut put_off = BTreeSet::new();
        let mut was_queued = false;
        loop {
            let task = self.link.task(id).await?;
            if let Some(gate) = task.gates.iter().find(|gate| can_ask && !put_off.contains(&gate.id)) {
                self.catch_up(id, &mut progress).await?;
                progress.hide();
                if !ask::at_gate(self.link, gate).await? {
                    put_off.insert(gate.id);
                }
                continue;
            }
            let is_hopeless = match task.wait_cause {
                Some(WaitCause::Refused | WaitCause::Unreachable) => true,
                Some(WaitCause::Outage) => {
                    *self.give_up_at.get_or_insert_with(|| Instant::now() + self.global.patience()) <= Instant::now()
                }
                _ => false,
            };
            if task.state == State::Pending && !std::mem::replace(&mut was_queued, true) {
                print::note("It waits for its turn in the queue.");
            }
            if is_hopeless || task.state.has_ended() || task.state == State::NeedsHuman || task.publish_at.is_some() {
                if task.state.has_ended() {
                    // The stream ends with the task, and need not be held in memory whole as the log would.
                    while let Some(event) = events.next().await {
                        progress.show(&event?);
                    }
                } else {
                    self.catch_up(id, &mut progress).await?;
                }
                progress.finish(&task);
                return Ok(task);
            }
            loop {
                let give_up_at = self.give_up_at.filter(|_| task.wait_cause == Some(WaitCause::Outage));
                let next = match give_up_at {
                    Some(moment) => tokio::time::timeout_at(moment, events.next()).await.ok().flatten(),
                    None => events.next().await,
                };
                let Some(event) = next.transpose()? else { break };
                progress.show(&event);
                if self.is_milestone(&event) {
                    break;
                }
            }
        }
    }

    fn is_milestone(&mut self, event: &Event) -> bool {
        match &event.record().event {
            protocol::Event::CallFinished { ending: Ending::Settled(_), spent, .. } if spent.tokens() > 0 => {
                self.give_up_at = None;
                false
            }
            protocol::Event::Message(message) => matches!(message.payload, Payload::Waiting(_)),
            other => matches!(other, protocol::Event::State { .. } | protocol::Event::GateOpened { .. }),
        }
    }

    async fn catch_up(&self, id: TaskId, progress: &mut Progress) -> Result<(), Error> {
        self.link.log(id).await?.iter().for_each(|event| progress.show(event));
        Ok(())
    }
}
