//! A person's request about a task that another node holds is forwarded to that node, and its answer comes back.

use std::collections::BTreeMap;

use actix::{AsyncContext, Context};
use guildhall_blackboard::{NodeId, StoreError};
use guildhall_protocol::{Millis, TaskId};
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use super::{Command, Coordinator};
use crate::handle::{Ack, Denied};
use crate::machine::{Input, Refusal};

/// How long an answer may take beyond a lease. After a lease, a silent node counts as gone.
const PATIENCE_MILLIS: u64 = 15_000;

/// A message between two nodes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mail {
    Request { from: NodeId, number: u64, task: TaskId, input: Box<Input> },
    Answer { number: u64, outcome: Outcome },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Done,
    Refused(Refusal),
    /// Nothing was done, and the task may be elsewhere by now.
    AskAgain,
    Unknown(String),
}

/// A request that has been forwarded, and has no answer yet.
struct Pending {
    holder: NodeId,
    give_up_at: Millis,
    ack: Ack,
}

/// This node's mail that is yet to be sent or answered.
#[derive(Default)]
pub(super) struct Mailbox {
    outgoing: Vec<(NodeId, Vec<u8>)>,
    /// The forwarded requests, by their numbers.
    pending: BTreeMap<u64, Pending>,
    last_number: u64,
    answers_owed: usize,
}

impl Mailbox {
    /// Queues a request. An input that cannot be serialised is dropped, and its `ack` with it.
    fn request(&mut self, from: NodeId, task: TaskId, input: Input, pending: Pending) {
        self.last_number += 1;
        let number = self.last_number;
        if let Ok(mail) = serde_json::to_vec(&Mail::Request { from, number, task, input: input.into() }) {
            self.outgoing.push((pending.holder, mail));
            self.pending.insert(number, pending);
        }
    }

    pub fn answer(&mut self, to: NodeId, number: u64, outcome: Outcome) {
        self.answers_owed -= 1;
        if let Ok(mail) = serde_json::to_vec(&Mail::Answer { number, outcome }) {
            self.outgoing.push((to, mail));
        }
    }

    pub fn has_outgoing(&self) -> bool {
        !self.outgoing.is_empty()
    }

    pub fn is_settled(&self) -> bool {
        !self.has_outgoing() && self.answers_owed == 0
    }

    pub fn take_outgoing(&mut self) -> Vec<(NodeId, Vec<u8>)> {
        std::mem::take(&mut self.outgoing)
    }

    pub fn take_acks(&mut self) -> impl Iterator<Item = Ack> + use<> {
        std::mem::take(&mut self.pending).into_values().map(|pending| pending.ack)
    }
}

impl Coordinator {
    /// Forwards an input for which someone waits. An input with no `ack` is this node's own, and the holder needs none.
    pub(super) fn forward(&mut self, holder: NodeId, task: TaskId, input: Input, ack: Option<Ack>) {
        let Some(node) = &mut self.node else { return };
        let Some(ack) = ack else { return };
        let give_up_at = Millis(self.world.now().0 + node.lease.as_millis() as u64 + PATIENCE_MILLIS);
        node.mailbox.request(node.id, task, input, Pending { holder, give_up_at, ack });
    }

    /// Handles the mail that has come, and gives up on requests to nodes that are silent or not among `nodes`.
    pub(super) fn read_mail(&mut self, mail: Vec<Vec<u8>>, nodes: &[NodeId], context: &mut Context<Self>) {
        for mail in mail.iter().filter_map(|bytes| serde_json::from_slice(bytes).ok()) {
            match mail {
                Mail::Request { from, number, task, input } => self.serve(from, number, task, *input, context),
                Mail::Answer { number, outcome } => {
                    if let Some(node) = &mut self.node
                        && let Some(pending) = node.mailbox.pending.remove(&number)
                    {
                        pending.finish(outcome);
                    }
                }
            }
        }
        let now = self.world.now();
        let Some(node) = &mut self.node else { return };
        let is_gone = |pending: &Pending| !nodes.contains(&pending.holder);
        for (_, pending) in
            node.mailbox.pending.extract_if(.., |_, pending| is_gone(pending) || pending.give_up_at <= now)
        {
            if is_gone(&pending) {
                pending.finish(Outcome::AskAgain);
            } else {
                pending.finish(Outcome::Unknown("the node that runs the task has not answered through it".into()));
            }
        }
    }

    fn serve(&mut self, from: NodeId, number: u64, task: TaskId, input: Input, context: &mut Context<Self>) {
        if let Some(node) = &mut self.node {
            node.mailbox.answers_owed += 1;
        }
        let (ack, answer) = oneshot::channel();
        let address = context.address();
        // A node that is stopping still answers for what it runs.
        if self.stoppers.is_empty() || self.live.contains_key(&task) {
            self.give(task, input, Some(ack), context);
        }
        actix::spawn(async move {
            let outcome = match answer.await {
                Ok(Ok(())) => Outcome::Done,
                Ok(Err(Denied::Refused(refusal))) => Outcome::Refused(refusal),
                Ok(Err(Denied::Store(StoreError::Unavailable(cause)))) => Outcome::Unknown(cause),
                Ok(Err(_)) | Err(_) => Outcome::AskAgain,
            };
            address.do_send(Command::Answer { to: from, number, outcome });
        });
    }
}

impl Pending {
    fn finish(self, outcome: Outcome) {
        let _ = self.ack.send(match outcome {
            Outcome::Done => Ok(()),
            Outcome::Refused(refusal) => Err(refusal.into()),
            Outcome::AskAgain => Err(StoreError::Fenced.into()),
            Outcome::Unknown(cause) => Err(StoreError::Unavailable(cause).into()),
        });
    }
}

#[cfg(test)]
mod tests {
    use guildhall_protocol::{Decision, Pinned};

    use super::*;

    /// What the holder reads if `input` is forwarded to it.
    fn forwarded(input: Input) -> Option<Input> {
        let mut mailbox = Mailbox::default();
        let pending = Pending { holder: NodeId::default(), give_up_at: Millis(0), ack: oneshot::channel().0 };
        mailbox.request(NodeId::default(), TaskId::default(), input, pending);
        assert_eq!(mailbox.pending.len(), mailbox.outgoing.len());
        match serde_json::from_slice(&mailbox.outgoing.pop()?.1).unwrap() {
            Mail::Request { input, .. } => Some(*input),
            Mail::Answer { .. } => None,
        }
    }

    #[test]
    fn a_request_reaches_the_holder_whole() {
        let sent = Decision::approve().by("ann").amount(2.5);
        let read = forwarded(Input::Decide { gate: 3, decision: sent.clone() });
        assert!(matches!(read, Some(Input::Decide { gate: 3, decision }) if decision == sent));
    }

    #[test]
    fn a_retry_goes_without_its_setup_since_only_the_hash_would_arrive() {
        let retry = Input::Retry { by: Some("lee".into()), setup: Some(Pinned::default()) };
        assert!(matches!(forwarded(retry), Some(Input::Retry { by: Some(_), setup: None })));
    }

    #[test]
    fn a_task_that_runs_elsewhere_is_not_marked_as_restored() {
        assert!(forwarded(Input::Restore).is_none());
    }
}
