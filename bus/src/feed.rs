//! A read-only copy of what the bus delivers, for a host to watch.
//!
//! Invariant: the bus never waits for a reader, and copies nothing while there is none.

use std::sync::Arc;

use futures::Stream;
use guildhall_protocol::{Envelope, Kind, Millis, TaskId, Text};
use parking_lot::RwLock;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::broadcast::{self, error::RecvError};

/// How many messages a reader may be behind before it misses the oldest.
const BACKLOG: usize = 1024;

/// A message between the Coordinator and a role.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// When it was sent.
    pub at: Millis,
    /// The sender: `coordinator`, or a role.
    pub from: String,
    /// The receiver: a role, or `coordinator`.
    pub to: String,
    /// The task that it is about.
    pub task: TaskId,
    /// The step that it is about.
    pub step: String,
    /// What it is for.
    pub kind: Kind,
    /// `assign`, `halt` or `permit` from the Coordinator, and `begin`, `finish`, `waiting` or `reply` from a role. A later
    /// release may add others.
    pub name: String,
    /// What it says, with known secrets masked. The fields depend on `name`. They are for people and logs, and a later
    /// release may change them.
    pub content: Value,
    /// How many messages just before this one were dropped because the reader had fallen behind.
    pub missed: u64,
}

#[derive(Clone, Default)]
pub struct Feed(Arc<RwLock<State>>);

#[derive(Default)]
enum State {
    /// Nobody has subscribed yet, so no backlog is allocated.
    #[default]
    Unread,
    Open(broadcast::Sender<Arc<Envelope>>),
    Closed,
}

impl Feed {
    pub(crate) fn publish(&self, envelope: &Envelope) {
        if let State::Open(sender) = &*self.0.read()
            && sender.receiver_count() > 0
        {
            // The last reader may have left meanwhile.
            let _ = sender.send(Arc::new(envelope.clone()));
        }
    }

    /// Ends each stream, once it has given what it holds.
    pub fn close(&self) {
        *self.0.write() = State::Closed;
    }

    /// The messages from now on, with each string put through `mask`.
    pub fn subscribe<M: Fn(&str) -> Text + Send + 'static>(
        &self,
        mask: M,
    ) -> impl Stream<Item = Message> + Send + Unpin + use<M> {
        let reader = Reader { receiver: self.receiver(), mask };
        Box::pin(futures::stream::unfold(reader, |mut reader| async move { Some((reader.next().await?, reader)) }))
    }

    fn receiver(&self) -> broadcast::Receiver<Arc<Envelope>> {
        let mut state = self.0.write();
        match &*state {
            State::Open(sender) => sender.subscribe(),
            State::Closed => broadcast::channel(1).1,
            State::Unread => {
                let (sender, receiver) = broadcast::channel(BACKLOG);
                *state = State::Open(sender);
                receiver
            }
        }
    }
}

struct Reader<M> {
    receiver: broadcast::Receiver<Arc<Envelope>>,
    mask: M,
}

impl<M: Fn(&str) -> Text> Reader<M> {
    async fn next(&mut self) -> Option<Message> {
        let mut missed = 0;
        loop {
            match self.receiver.recv().await {
                Ok(envelope) => return Some(self.message(&envelope, missed)),
                Err(RecvError::Lagged(count)) => missed += count,
                Err(RecvError::Closed) => return None,
            }
        }
    }

    fn message(&self, envelope: &Envelope, missed: u64) -> Message {
        let name = envelope.payload.name();
        let mut payload = serde_json::to_value(&envelope.payload).unwrap_or_default();
        Message {
            at: envelope.time,
            from: envelope.from.to_string(),
            to: envelope.to.to_string(),
            task: envelope.task,
            step: envelope.ticket.step.clone(),
            kind: envelope.kind,
            name: name.into(),
            content: self.masked(payload.get_mut(name).map(Value::take).unwrap_or_default()),
            missed,
        }
    }

    /// Results are masked before they reach the bus, but a host's agent may put anything into a prompt or an answer.
    fn masked(&self, value: Value) -> Value {
        let mask = |text: &str| (self.mask)(text).to_string();
        match value {
            Value::String(text) => mask(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.masked(item)).collect(),
            Value::Object(fields) => fields.into_iter().map(|(key, field)| (mask(&key), self.masked(field))).collect(),
            other => other,
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::{FutureExt, StreamExt};
    use guildhall_protocol::{Address, Assignment, Briefing, MessageId, Payload, Ticket};

    use super::*;

    fn envelope(step: &str, payload: Payload) -> Envelope {
        Envelope {
            id: MessageId::default(),
            task: TaskId::default(),
            from: Address::Coordinator,
            to: Address::Role("writer".into()),
            kind: payload.kind(),
            ticket: Ticket { step: step.into(), delivery: 1 },
            payload,
            time: Millis(0),
            caused_by: None,
        }
    }

    fn assign() -> Payload {
        let briefing = Arc::new(Briefing::default());
        Payload::Assign(Assignment { round: 1, inputs: vec![], objections: vec![], skills: vec![], briefing })
    }

    /// Closes the feed, and reads a stream that must then end without waiting.
    fn rest(feed: &Feed, stream: impl Stream<Item = Message>) -> Vec<Message> {
        feed.close();
        stream.collect().now_or_never().expect("the stream ends")
    }

    fn unmasked(text: &str) -> Text {
        text.into()
    }

    #[test]
    fn a_slow_reader_loses_the_oldest_and_is_told_how_many() {
        let feed = Feed::default();
        let slow = feed.subscribe(unmasked);
        for number in 0..BACKLOG + 5 {
            feed.publish(&envelope(&number.to_string(), Payload::Halt));
        }

        let messages = rest(&feed, slow);

        assert_eq!(messages.len(), BACKLOG);
        assert_eq!((messages[0].step.as_str(), messages[0].missed, messages[1].missed), ("5", 5, 0));
        assert_eq!(rest(&feed, feed.subscribe(unmasked)), []);
    }

    #[test]
    fn nothing_is_kept_while_nobody_reads() {
        let feed = Feed::default();
        let sent = envelope("a", assign());
        let Payload::Assign(Assignment { briefing, .. }) = &sent.payload else { panic!("no assignment") };
        let copies_after_publishing = || {
            feed.publish(&sent);
            Arc::strong_count(briefing) - 1
        };

        assert_eq!(copies_after_publishing(), 0);
        let reader = feed.subscribe(unmasked);
        assert_eq!(copies_after_publishing(), 1);
        drop(reader);
        assert_eq!(copies_after_publishing(), 0);
    }
}
