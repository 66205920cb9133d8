//! Drives the state machine: loads tasks, commits their records, and carries out effects at the right moment.

mod alarm;
mod forwarding;
mod node;
mod turns;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use actix::{Actor, ActorContext, AsyncContext, Context, Handler, SpawnHandle};
use guildhall_blackboard::{
    Appender, Blackboard, DayLedger, Journal, NodeId, Report, Signal, StoreError, group_commit,
};
use guildhall_bus::{Bus, Letter, Notices, World};
use guildhall_protocol::{Address, Day, Envelope, Millis, Record, TaskId, Usd, WaitCause};
use tokio::sync::oneshot;

use self::node::Node;
use crate::books::Measured;
use crate::handle::{Ack, Denied, Handle, Load, Settings};
use crate::live::Live;
use crate::machine::{DailyBudget, Input, Surroundings};
use crate::queue::Queue;

/// The waiting steps of fewer tasks take little memory.
const SMALLEST_CROWD: usize = 256;

pub(crate) struct Coordinator {
    blackboard: Blackboard,
    appender: Appender,
    bus: Bus,
    notices: Notices,
    world: World,
    live: BTreeMap<TaskId, Box<Live>>,
    /// Inputs for tasks that are being read from the store.
    loading: BTreeMap<TaskId, Vec<(Input, Option<Ack>)>>,
    queue: Queue,
    deadlines: BTreeSet<(Millis, TaskId)>,
    /// Timed publications. One that was withdrawn stays, and waking it changes nothing.
    timed: BTreeSet<(Millis, TaskId)>,
    alarm: Option<(Millis, SpawnHandle)>,
    deferring: BTreeSet<TaskId>,
    settings: Settings,
    count: Box<dyn Fn(Measured)>,
    days: BTreeMap<Day, DayLedger>,
    reserved: Usd,
    /// Those who wait for the stop. Once there is one, nothing new starts.
    stoppers: Vec<Ack>,
    is_halting: bool,
    failure: Arc<OnceLock<StoreError>>,
    /// If other nodes share the store.
    node: Option<Node>,
}

pub(crate) enum Loaded {
    Here(Box<Live>),
    Elsewhere(NodeId),
}

pub(crate) enum Command {
    Give {
        task: TaskId,
        input: Input,
        ack: Ack,
    },
    Create {
        task: TaskId,
        history: Vec<Record>,
        input: Input,
        ack: Ack,
    },
    Enqueue(Vec<(TaskId, i32)>),
    WakeAt(Vec<(Millis, TaskId)>),
    Count(oneshot::Sender<Load>),
    Configure(Settings),
    RaiseDay(Day, DayLedger),
    /// With what each running task is told.
    Stop(fn() -> Input, Ack),
    TakeWork,
    Loaded(TaskId, Result<Loaded, Denied>),
    Written(Report),
    Heard(Signal),
    Answer {
        to: NodeId,
        number: u64,
        outcome: forwarding::Outcome,
    },
}

impl actix::Message for Command {
    type Result = ();
}

/// Starts the Coordinator on the current actix thread.
pub async fn start(
    blackboard: Blackboard,
    bus: Bus,
    notices: Notices,
    world: World,
    settings: Settings,
    count: impl Fn(Measured) + 'static,
) -> Result<Handle, StoreError> {
    let today = world.now().day();
    // A node counts only its own spending, and is told the rest.
    let is_node = blackboard.store().cluster().is_some();
    let days = if is_node { BTreeMap::new() } else { [(today, blackboard.store().day(today).await?)].into() };
    let failure = Arc::new(OnceLock::new());
    let address = Coordinator::create(|context| {
        let address = context.address();
        bus.listen(Address::Coordinator, address.clone().recipient());
        let report = move |report| address.do_send(Command::Written(report));
        let (appender, writer) = group_commit(blackboard.store().clone(), report);
        actix::spawn(writer);
        Coordinator {
            node: Node::start(blackboard.store(), context),
            blackboard,
            appender,
            bus,
            notices,
            world,
            live: BTreeMap::new(),
            loading: BTreeMap::new(),
            queue: Queue::new(settings.capacity),
            deadlines: BTreeSet::new(),
            timed: BTreeSet::new(),
            alarm: None,
            deferring: BTreeSet::new(),
            settings,
            count: Box::new(count),
            days,
            reserved: Usd::default(),
            stoppers: Vec::new(),
            is_halting: false,
            failure: failure.clone(),
        }
    });
    Ok(Handle { address, failure, is_node })
}

impl Actor for Coordinator {
    type Context = Context<Self>;

    fn started(&mut self, context: &mut Context<Self>) {
        self.configure(self.settings);
        self.tidy(context);
    }

    fn stopped(&mut self, _: &mut Context<Self>) {
        self.notices.close();
    }
}

impl Handler<Letter> for Coordinator {
    type Result = ();

    fn handle(&mut self, Letter(envelope): Letter, context: &mut Context<Self>) {
        let Some(envelope) = self.unless_stray(envelope) else { return };
        self.give(envelope.task, Input::Message(envelope), None, context);
        self.tidy(context);
    }
}

impl Handler<Command> for Coordinator {
    type Result = ();

    fn handle(&mut self, command: Command, context: &mut Context<Self>) {
        match command {
            // Dropping the acknowledgement tells the caller that the runtime is closed.
            Command::Give { .. } | Command::Create { .. } if !self.stoppers.is_empty() => {}
            Command::Give { ack, .. } | Command::Create { ack, .. } if let Some(error) = self.outage() => {
                drop(ack.send(Err(error.clone().into())));
            }
            Command::Give { task, input, ack } => self.give(task, input, Some(ack), context),
            Command::Create { task, ack, .. } if self.queue.would_overflow(task) => {
                drop(ack.send(Err(Denied::QueueFull(self.queue.depth()))));
            }
            Command::Create { task, history, input, ack } => {
                self.live.insert(task, Box::new(Live::new(task, &history, Journal::new(task))));
                self.run(task, input, history, Some(ack));
            }
            Command::Enqueue(tasks) => tasks.into_iter().for_each(|(task, priority)| self.queue.push(task, priority)),
            Command::TakeWork => self.queue.share(),
            Command::WakeAt(tasks) => self.timed.extend(tasks),
            Command::Count(asker) => drop(asker.send(self.load())),
            Command::Configure(settings) => self.configure(settings),
            Command::RaiseDay(..) if self.node.is_some() => {}
            Command::RaiseDay(day, ledger) => self.days.entry(day).or_default().raise_to(ledger),
            Command::Stop(input, ack) => {
                self.stoppers.push(ack);
                self.is_halting |= matches!(input(), Input::Pause);
                for task in self.live.keys().copied().collect::<Vec<_>>() {
                    self.give(task, input(), None, context);
                }
            }
            Command::Loaded(task, loaded) => self.loaded(task, loaded),
            Command::Written(Report::Committed(group)) => group.into_iter().for_each(|one| self.committed(one)),
            Command::Written(Report::Failed(error)) => return self.fail(error, context),
            Command::Written(Report::Round(round)) => self.end_round(round, context),
            Command::Written(Report::Day(day, share)) => self.note_spending(day, share),
            Command::Written(Report::Outage(outage)) => self.note_outage(outage),
            Command::Heard(signal) => self.hear(signal),
            Command::Answer { to, number, outcome } => {
                if let Some(node) = &mut self.node {
                    node.mailbox.answer(to, number, outcome);
                }
            }
        }
        self.tidy(context);
    }
}

impl Coordinator {
    fn configure(&mut self, settings: Settings) {
        self.settings = settings;
        self.queue.resize(settings.capacity);
        if self.node.is_some() {
            self.appender.watch_spending(settings.daily_cap.is_some());
        }
    }

    fn end(&mut self, context: &mut Context<Self>) {
        self.stoppers.drain(..).for_each(|ack| drop(ack.send(Ok(()))));
        context.stop();
    }

    fn fail(&mut self, error: StoreError, context: &mut Context<Self>) {
        tracing::error!(%error, "a commit failed; nothing more is done until the store is opened again");
        let _ = self.failure.set(error.clone());
        self.live.keys().copied().collect::<Vec<_>>().into_iter().for_each(|task| self.abandon(task, &error));
        context.stop();
    }

    fn surroundings(&self) -> Surroundings {
        let now = self.world.now();
        let daily = self.settings.daily_cap.map(|cap| self.budget(now.day(), cap));
        let is_crowded = self.queue.running().len() > self.settings.model_slots.max(SMALLEST_CROWD);
        let stopping = !self.stoppers.is_empty();
        let is_node = self.node.is_some();
        Surroundings { now, stopping, is_full: false, is_crowded, is_node, daily }
    }

    fn budget(&self, day: Day, cap: Usd) -> DailyBudget {
        let own = self.days.get(&day).copied().unwrap_or_default();
        let share = self.node.as_ref().and_then(|node| node.days.get(&day)).copied().unwrap_or_default();
        let spent = own.spent + share.spent_elsewhere;
        // Just after midnight, some of what is reserved is yesterday's.
        let reserved = spent.min(self.reserved + share.reserved_elsewhere);
        DailyBudget { cap, allowance: own.allowance.max(share.total.allowance), spent: spent - reserved, reserved }
    }

    fn load(&self) -> Load {
        let waits = self.queue.running().filter_map(|task| self.live.get(task)?.task.waiting());
        let stalled = waits.filter(|waiting| waiting.cause != WaitCause::Queue).count();
        Load {
            is_open: self.stoppers.is_empty(),
            running: self.queue.running().len(),
            stalled,
            queued: self.queue.depth(),
            spent_today: self.budget(self.world.now().day(), Usd::default()).spent,
            outage: self.outage().cloned(),
        }
    }

    /// After each message: fills free places, sets the alarm for the nearest deadline, and ends the actor once a stop
    /// has drained it.
    fn tidy(&mut self, context: &mut Context<Self>) {
        match self.outage().cloned() {
            None => {}
            Some(_) if !self.stoppers.is_empty() && self.live.is_empty() => return self.end(context),
            Some(error) if self.is_halting => return self.fail(error, context),
            // An outage is not working time, so no alarm is set.
            Some(_) => return,
        }
        while let Some(task) = self.stoppers.is_empty().then(|| self.queue.call_next()).flatten() {
            self.give(task, Input::Advance, None, context);
        }
        self.begin_round_if_due();
        let owes_nothing = self.node.as_ref().is_none_or(|node| node.mailbox.is_settled() && !node.is_on_round);
        if !self.stoppers.is_empty() && self.live.is_empty() && self.loading.is_empty() && owes_nothing {
            return self.end(context);
        }
        self.set_alarm(context);
    }
}

fn send(bus: &Bus, envelope: Envelope) {
    if let Err(refused) = bus.send(envelope) {
        tracing::debug!(%refused, "a message was not delivered");
    }
}
