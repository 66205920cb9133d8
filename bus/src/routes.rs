use std::sync::{Arc, OnceLock};

use actix::Recipient;
use dashmap::DashMap;
use guildhall_protocol::{Address, Envelope};

use crate::Feed;

/// An envelope in an actor's mailbox.
pub struct Letter(pub Envelope);

impl actix::Message for Letter {
    type Result = ();
}

/// Sees each envelope first, and returns it to let it pass.
pub type Tap = Box<dyn Fn(&Bus, Envelope) -> Option<Envelope> + Send + Sync>;
type Starter = Box<dyn Fn(&Bus) -> Recipient<Letter> + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("`{from}` may not write to `{to}`: every message is to or from the Coordinator")]
    BetweenAgents { from: Address, to: Address },
    #[error("nobody listens at `{0}`")]
    NoRoute(Address),
}

#[derive(Clone, Default)]
pub struct Bus(Arc<Routes>);

#[derive(Default)]
struct Routes {
    mailboxes: DashMap<Address, Recipient<Letter>>,
    starter: OnceLock<Starter>,
    tap: Option<Tap>,
    feed: Feed,
}

impl Bus {
    pub fn tapped(tap: Tap) -> Self {
        Self(Arc::new(Routes { tap: Some(tap), ..Routes::default() }))
    }

    /// A copy of each envelope that is delivered.
    pub fn feed(&self) -> &Feed {
        &self.0.feed
    }

    pub fn listen(&self, address: Address, mailbox: Recipient<Letter>) {
        self.0.mailboxes.insert(address, mailbox);
    }

    /// Starts a role's actor on its first message, since a stored task may name roles that today's configuration
    /// lacks. Only the Coordinator writes to roles, so `start` runs on the actors' thread.
    pub fn start_roles_with(&self, start: impl Fn(&Bus) -> Recipient<Letter> + Send + Sync + 'static) {
        let _ = self.0.starter.set(Box::new(start));
    }

    pub fn send(&self, envelope: Envelope) -> Result<(), Refused> {
        if (envelope.from == Address::Coordinator) == (envelope.to == Address::Coordinator) {
            return Err(Refused::BetweenAgents { from: envelope.from, to: envelope.to });
        }
        match &self.0.tap {
            Some(tap) => tap(self, envelope).map_or(Ok(()), |envelope| self.deliver(envelope)),
            None => self.deliver(envelope),
        }
    }

    /// Delivers an envelope that the tap has seen already.
    pub fn deliver(&self, envelope: Envelope) -> Result<(), Refused> {
        tracing::trace!(task = %envelope.task, from = %envelope.from, to = %envelope.to, "{}", envelope.payload.name());
        self.0.feed.publish(&envelope);
        if let Some(mailbox) = self.0.mailboxes.get(&envelope.to) {
            mailbox.do_send(Letter(envelope));
            return Ok(());
        }
        match self.0.starter.get().filter(|_| envelope.to != Address::Coordinator) {
            Some(start) => {
                self.0.mailboxes.entry(envelope.to.clone()).or_insert_with(|| start(self)).do_send(Letter(envelope));
                Ok(())
            }
            None => Err(Refused::NoRoute(envelope.to)),
        }
    }

    /// Lets go of every mailbox. The actors hold the bus, so without this neither would be freed.
    pub fn close(&self) {
        self.0.mailboxes.clear();
        self.0.feed.close();
    }
}
