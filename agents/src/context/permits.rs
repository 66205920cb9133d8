//! The agent's side of `Begin` and `Finish`.

use std::sync::Arc;

use futures::future::BoxFuture;
use guildhall_protocol::{Begin, Call, CallResult, Cost, Ending, Finish, Go, Payload, Permit, Terms};

use super::Shared;

/// The way to the Coordinator, or to a journal that stands in for it.
pub trait Line: Send + Sync {
    /// Sends at once, whether or not the future is awaited.
    fn ask(&self, payload: Payload) -> BoxFuture<'static, Permit>;
    fn tell(&self, payload: Payload);

    /// Whether every answer comes from a journal, so that no provider, tool or file may be touched.
    fn is_offline(&self) -> bool {
        false
    }
}

/// The assignment was suspended or halted.
pub struct Stopped;

/// How the Coordinator lets an attempt go on.
pub enum Began {
    /// The attempt may run.
    Go(Go),
    /// The call has this result without running.
    Answered(CallResult),
}

/// One call, through all its attempts.
pub struct Attempts {
    pub(super) cx: Arc<Shared>,
    pub request: Call,
    call: u32,
    attempt: u32,
}

impl Attempts {
    pub(super) fn new(cx: Arc<Shared>, call: u32, request: Call) -> Self {
        Self { cx, request, call, attempt: 0 }
    }

    /// The journal's answer, if the Coordinator has said that there is one. It needs no provider and no tool.
    pub async fn recorded(&mut self) -> Result<Option<CallResult>, Stopped> {
        if !self.cx.assignment.briefing.settled.contains(&self.call) && !self.cx.line.is_offline() {
            return Ok(None);
        }
        self.answer_without_running(Terms::Free).await.map(Some)
    }

    /// Begins a call that cannot run, and so takes nothing but a result for an answer.
    pub async fn answer_without_running(&mut self, terms: Terms) -> Result<CallResult, Stopped> {
        match self.begin(terms).await? {
            Began::Answered(result) => Ok(result),
            Began::Go(_) => Err(Stopped),
        }
    }

    /// Asks the Coordinator for permission to make the next attempt.
    pub async fn begin(&mut self, terms: Terms) -> Result<Began, Stopped> {
        if self.cx.stop.is_cancelled() {
            return Err(Stopped);
        }
        let begin = Begin { call: self.call, attempt: self.attempt, request: self.request.clone(), terms };
        match self.ask(Payload::Begin(begin)).await {
            Some(Permit::Go(go)) => Ok(Began::Go(go)),
            Some(Permit::Recorded(result)) => Ok(Began::Answered(result)),
            Some(Permit::Suspend | Permit::Unsettled) => Err(self.stop()),
            None => {
                self.abandon(Ending::Void("halted before it started".into()), Some(Cost::default()));
                Err(Stopped)
            }
        }
    }

    pub async fn finish(&mut self, ending: Ending, spent: Option<Cost>) -> Result<(), Stopped> {
        self.report(ending, spent).await.map(drop)
    }

    /// Ends a tool's call, and gives its result as it is recorded, where its table may have another name.
    pub async fn settle(&mut self, result: CallResult) -> Result<CallResult, Stopped> {
        self.report(Ending::Settled(result), None).await?.ok_or(Stopped)
    }

    pub fn number(&self) -> u32 {
        self.call
    }

    async fn report(&mut self, ending: Ending, spent: Option<Cost>) -> Result<Option<CallResult>, Stopped> {
        let finish = Finish { call: self.call, attempt: self.attempt, ending, spent };
        self.attempt += 1;
        match self.ask(Payload::Finish(finish)).await {
            Some(Permit::Recorded(result)) => Ok(Some(result)),
            Some(Permit::Unsettled) => Ok(None),
            _ => Err(self.stop()),
        }
    }

    /// Runs an attempt that has begun, and that a halt may abort.
    pub async fn unless_halted<T>(&self, work: impl Future<Output = T>) -> Result<T, Stopped> {
        let done = self.cx.halt.run_until_cancelled(work).await;
        done.ok_or(Stopped).inspect_err(|_| self.abandon(Ending::Lost("aborted".into()), None))
    }

    /// Waits between attempts.
    pub async fn unless_stopped<T>(&self, wait: impl Future<Output = T>) -> Result<T, Stopped> {
        self.cx.stop.run_until_cancelled(wait).await.ok_or(Stopped)
    }

    /// Gives the assignment up until a person has mended what is missing.
    pub fn block(&self, reason: String) -> Stopped {
        *self.cx.blocked.lock() = Some(reason.into());
        self.stop()
    }

    fn stop(&self) -> Stopped {
        self.cx.stop.cancel();
        Stopped
    }

    fn abandon(&self, ending: Ending, spent: Option<Cost>) {
        self.cx.line.tell(Payload::Finish(Finish { call: self.call, attempt: self.attempt, ending, spent }));
    }

    /// `None` after a halt, even if a permit has come: nothing may start then.
    async fn ask(&self, payload: Payload) -> Option<Permit> {
        let answer = self.cx.line.ask(payload);
        tokio::select! {
            biased;
            () = self.cx.halt.cancelled() => None,
            permit = answer => Some(permit),
        }
    }
}
