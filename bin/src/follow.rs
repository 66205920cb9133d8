//! Stays with a task until it ends, needs a person who is not there, or cannot reach its model.

use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use guildhall::api::{Request, Response};
use guildhall::{Error, ErrorKind, Event, Guildhall, State, Task, TaskId, WaitCause};
use guildhall_protocol::{self as protocol, Ending, Millis, Payload};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::Instant;

use crate::args::Global;
use crate::progress::Progress;
use crate::save::Target;
use crate::{Exit, ask, figures, print, render};

pub struct Follower<'a> {
    hall: &'a Guildhall,
    global: &'a Global,
    target: Option<Target>,
    /// What was recorded before this is history, and is not printed as news.
    started: Millis,
    /// When to stop waiting for a provider that is down.
    give_up_at: Option<Instant>,
}

impl<'a> Follower<'a> {
    pub fn new(hall: &'a Guildhall, global: &'a Global, target: Option<Target>) -> Self {
        let started = Millis(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64);
        Self { hall, global, target, started, give_up_at: None }
    }

    /// Makes the request, follows the tasks that it starts, and shuts the runtime down.
    pub async fn carry_out(mut self, request: Request) -> Result<Exit, Error> {
        let is_about_all = matches!(request, Request::Resume { task: None });
        let unheard = |error| Error::new(ErrorKind::Config, format!("cannot catch signals: {error}"), "try again");
        let mut interrupt = signal(SignalKind::interrupt()).map_err(unheard)?;
        let mut terminate = signal(SignalKind::terminate()).map_err(unheard)?;
        let mut interrupted = async || tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} };
        let tasks = match self.hall.call(request).await {
            Ok(Response::Task(task)) => Ok(vec![*task]),
            Ok(Response::Tasks(tasks)) => Ok(tasks),
            other => other.map(|_| Vec::new()),
        };
        let resume = match &tasks {
            Ok(tasks) if !is_about_all => tasks.iter().map(|task| format!(" {}", task.id.short())).collect(),
            _ => String::new(),
        };
        let exit = tokio::select! {
            exit = async { self.follow_all(tasks?, is_about_all).await } => exit,
            () = interrupted() => {
                print::note("\nStopping. A call that changes something is let finish; Ctrl-C again leaves at once.");
                Ok(Exit::Interrupted)
            }
        };
        let closed = tokio::select! { closed = self.hall.shutdown() => closed, () = interrupted() => Ok(()) };
        if exit == Ok(Exit::Interrupted) {
            print::note(&format!("Stopped. Nothing recorded is lost: `guildhall resume{resume}` goes on."));
        }
        exit.and_then(|exit| closed.map(|()| exit))
    }

    async fn follow_all(&mut self, tasks: Vec<Task>, is_about_all: bool) -> Result<Exit, Error> {
        if tasks.is_empty() {
            print::note("No task is unfinished.");
        }
        let (mut exit, mut results, mut reported) = (Exit::Done, Vec::new(), BTreeSet::new());
        for task in tasks {
            let task = self.follow(task.id).await?;
            let is_news = task.wait_cause.is_none() || reported.insert(task.waiting_on.clone());
            exit = exit.max(self.report(&task, is_news)?);
            results.push(task);
        }
        match (self.global.json, is_about_all) {
            (true, true) => print::json(&results)?,
            (true, false) => print::json(&results.first())?,
            (false, _) => {}
        }
        self.target.iter().zip(&results).try_for_each(|(target, task)| target.save_if_completed(task))?;
        Ok(exit)
    }

    fn report(&self, task: &Task, is_news: bool) -> Result<Exit, Error> {
        if let Some(figures) = figures::listed(&task.unverified).filter(|_| task.state == State::Completed) {
            print::note(&format!(
                "unverified: {figures}\n`guildhall show {} --sources` shows where the other figures come from.",
                task.id.short()
            ));
        }
        match task.output() {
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
        let mut events = self.hall.task(id).await?.events(0);
        let mut progress = Progress::new(id, self.started);
        let mut put_off = BTreeSet::new();
        loop {
            let task = self.status(id).await?;
            if let Some(gate) = task.gates.iter().find(|gate| can_ask && !put_off.contains(&gate.id)) {
                self.catch_up(id, &mut progress).await?;
                progress.hide();
                if !ask::at_gate(self.hall, gate).await? {
                    put_off.insert(gate.id);
                }
                continue;
            }
            let is_hopeless = match task.wait_cause {
                Some(WaitCause::Refused | WaitCause::Unreachable) => true,
                Some(WaitCause::Outage) => {
                    let patience = Duration::from_secs(self.global.patience.into());
                    *self.give_up_at.get_or_insert_with(|| Instant::now() + patience) <= Instant::now()
                }
                _ => false,
            };
            if is_hopeless || task.state.has_ended() || task.state == State::NeedsHuman {
                self.catch_up(id, &mut progress).await?;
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

    async fn status(&self, id: TaskId) -> Result<Task, Error> {
        self.hall.task(id).await?.status().await
    }

    async fn catch_up(&self, id: TaskId, progress: &mut Progress) -> Result<(), Error> {
        self.hall.task(id).await?.log().await?.iter().for_each(|event| progress.show(event));
        Ok(())
    }
}
