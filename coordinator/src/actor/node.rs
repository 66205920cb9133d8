//! The Coordinator as one node among others: its rounds, the tasks that it claims and loses, and outages.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use actix::{AsyncContext, Context};
use guildhall_blackboard::{DayShare, NodeId, Round, RoundRequest, Signal, Store, StoreError};
use guildhall_bus::News;
use guildhall_protocol::{Day, Envelope, Outcome, Payload, Permit, Reply, TaskId, Ticket};

use super::forwarding::Mailbox;
use super::{Command, Coordinator, send};
use crate::machine::Input;

const LONGEST_POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLLS_IN_A_LEASE: u32 = 4;

pub(super) struct Node {
    pub id: NodeId,
    pub lease: Duration,
    pub mailbox: Mailbox,
    pub days: BTreeMap<Day, DayShare>,
    pub outage: Option<StoreError>,
    /// Deliveries of tasks that were lost. They have been halted, and have yet to reply.
    pub orphaned: BTreeSet<(TaskId, Ticket)>,
    /// Tasks that cannot be read. This node keeps them, or each of the others would claim them in turn.
    pub unreadable: BTreeSet<TaskId>,
    pub may_have_work: bool,
    /// Whether the next round also counts the tasks that wait in the shared queue.
    should_count_queue: bool,
    has_mail: bool,
    pub is_on_round: bool,
}

impl Node {
    /// `None` for a store that one process has to itself.
    pub fn start(store: &Arc<dyn Store>, context: &mut Context<Coordinator>) -> Option<Self> {
        let (id, lease) = store.cluster().map(|cluster| (cluster.node(), cluster.lease()))?;
        let store = store.clone();
        let address = context.address();
        actix::spawn(async move {
            if let Some(cluster) = store.cluster() {
                cluster.converse(&move |signal| address.do_send(Command::Heard(signal))).await;
            }
        });
        context.run_interval(LONGEST_POLL_INTERVAL.min(lease / POLLS_IN_A_LEASE), |coordinator, context| {
            if let Some(node) = &mut coordinator.node {
                node.should_count_queue = true;
            }
            coordinator.tidy(context);
        });
        // In case that a signal was lost.
        context.run_interval(lease, |coordinator, _| coordinator.notices.wake_all());
        Some(Self {
            id,
            lease,
            mailbox: Mailbox::default(),
            days: BTreeMap::new(),
            outage: None,
            orphaned: BTreeSet::new(),
            unreadable: BTreeSet::new(),
            may_have_work: false,
            should_count_queue: true,
            has_mail: false,
            is_on_round: false,
        })
    }
}

impl Coordinator {
    pub(super) fn outage(&self) -> Option<&StoreError> {
        self.node.as_ref()?.outage.as_ref()
    }

    pub(super) fn hear(&mut self, signal: Signal) {
        let Some(node) = &mut self.node else { return };
        match signal {
            Signal::Record(task) => self.notices.publish(task, News::Record),
            Signal::Milestone(task) => self.notices.publish(task, News::Milestone),
            Signal::Work => node.may_have_work = true,
            Signal::Mail(addressee) => node.has_mail |= addressee == node.id,
            Signal::Gap => {
                node.should_count_queue = true;
                self.notices.wake_all();
            }
        }
    }

    pub(super) fn begin_round_if_due(&mut self) {
        let Some(node) = self.node.as_mut().filter(|node| !node.is_on_round) else { return };
        let room = self.queue.room_for_claims().filter(|_| self.stoppers.is_empty());
        let may_claim = room.is_some_and(|room| room > 0) && (node.may_have_work || self.queue.depth() > 0);
        if !(may_claim || node.should_count_queue || node.has_mail || node.mailbox.has_outgoing()) {
            return;
        }
        // One more than may wait, so that a limit of 0 still shows whether any do.
        let count_up_to =
            std::mem::take(&mut node.should_count_queue).then(|| self.settings.capacity.waiting.saturating_add(1));
        node.is_on_round = true;
        node.has_mail = false;
        node.may_have_work &= !may_claim;
        self.queue.begin_claim(room.unwrap_or(0));
        self.appender
            .round(RoundRequest { now: self.world.now(), room, letters: node.mailbox.take_outgoing() }, count_up_to);
    }

    pub(super) fn end_round(&mut self, Round { findings, lost, waiting }: Round, context: &mut Context<Self>) {
        if !lost.is_empty() {
            tracing::warn!(tasks = lost.len(), "this node's lease ran out, and its tasks are taken over");
        }
        lost.into_iter().for_each(|task| self.abandon(task, &StoreError::Fenced));
        let Some(node) = &mut self.node else { return };
        node.is_on_round = false;
        let is_unknown = |task: &TaskId| !self.loading.contains_key(task) && !node.unreadable.contains(task);
        let claimed = findings.claimed.into_iter().filter(|task| is_unknown(task) && !findings.due.contains(task));
        node.may_have_work |= self.queue.end_claim(claimed.collect(), waiting);
        for task in findings.due {
            self.give(task, Input::Advance, None, context);
        }
        self.read_mail(findings.mail, &findings.nodes, context);
    }

    pub(super) fn note_outage(&mut self, outage: Option<StoreError>) {
        let Some(node) = &mut self.node else { return };
        match (std::mem::replace(&mut node.outage, outage.clone()), outage) {
            (None, Some(error)) => {
                tracing::error!(%error, "nothing is acknowledged and no call starts until the database is back");
                let acks = self.live.values_mut().flat_map(|live| live.take_acks()).chain(node.mailbox.take_acks());
                acks.for_each(|ack| drop(ack.send(Err(error.clone().into()))));
            }
            (Some(_), None) => {
                tracing::info!("the database is back");
                for task in self.live.keys().copied().collect::<Vec<_>>() {
                    self.run(task, Input::Reconnected, Vec::new(), None);
                }
                self.notices.wake_all();
            }
            _ => {}
        }
    }

    pub(super) fn note_spending(&mut self, day: Day, share: DayShare) {
        if let Some(node) = &mut self.node {
            node.days.insert(day, share);
        }
        self.offer_deferred(None);
    }

    /// Whether other nodes have reserved the same money at the same moment.
    pub(super) fn is_overdrawn(&self, day: Day) -> bool {
        let total = self.node.as_ref().and_then(|node| node.days.get(&day)).map(|share| share.total);
        total.zip(self.settings.daily_cap).is_some_and(|(total, cap)| total.spent > cap.max(total.allowance))
    }

    /// Keeps from the journal what is about a task that this node does not run.
    pub(super) fn unless_stray(&mut self, envelope: Envelope) -> Option<Envelope> {
        let Some(node) = &mut self.node else { return Some(envelope) };
        let key = (envelope.task, envelope.ticket.clone());
        let live = self.live.get(&envelope.task);
        if live.is_some() && !node.orphaned.contains(&key) {
            return Some(envelope);
        }
        match envelope.payload {
            // The task is back here and has given out the same ticket, which the role took for a repeat.
            Payload::Reply(_)
                if node.orphaned.remove(&key) && live.is_some_and(|live| live.task.is_current(&envelope)) =>
            {
                let payload = Payload::Reply(Reply { read: Vec::new(), outcome: Outcome::Stopped });
                return Some(Envelope { kind: payload.kind(), payload, ..envelope });
            }
            Payload::Begin(_) | Payload::Finish(_) => {
                let suspend = Payload::Permit(Permit::Suspend);
                send(&self.bus, envelope.answer(self.world.message_id(), self.world.now(), suspend));
            }
            _ => {}
        }
        None
    }
}
