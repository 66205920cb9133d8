//! Group commit: whatever arrives while one commit is on its way to the disk goes into the next.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use guildhall_protocol::{Day, Seq, TaskId};
use tokio::sync::{Notify, mpsc};

use crate::node_writer::NodeWriter;
use crate::{Append, DayShare, Round, RoundRequest, Store, StoreError};

/// All but the first are for a store that nodes share.
#[expect(clippy::large_enum_variant, reason = "nearly every order is an append")]
pub(crate) enum Order {
    Append(Append),
    Forget(TaskId),
    Cap(bool),
    Round(RoundRequest, Option<usize>),
}

/// If the writer has stopped, what is queued is dropped: its failure has been reported already.
pub struct Appender {
    queue: mpsc::UnboundedSender<Order>,
    hurry: Arc<Notify>,
}

impl Appender {
    pub fn push(&self, append: Append) {
        let _ = self.queue.send(Order::Append(append));
    }

    /// Something waits for what has been queued, so that it must not [linger](Store::linger).
    pub fn hurry(&self) {
        self.hurry.notify_one();
    }

    /// The task has left memory, and its next append follows from a new reading.
    pub fn forget(&self, task: TaskId) {
        let _ = self.queue.send(Order::Forget(task));
    }

    /// Whether a commit that charges money is to be reported with its day's total.
    pub fn watch_spending(&self, has_daily_cap: bool) {
        let _ = self.queue.send(Order::Cap(has_daily_cap));
    }

    /// Asks for a round, and with `count_up_to` for a census and today's total too.
    pub fn round(&self, request: RoundRequest, count_up_to: Option<usize>) {
        let _ = self.queue.send(Order::Round(request, count_up_to));
        self.hurry();
    }
}

/// The position up to which a journal is on disk, or why it is not.
pub type Committed = (TaskId, Result<Seq, StoreError>);

/// All but the first two come only from a store that nodes share.
pub enum Report {
    Committed(Vec<Committed>),
    /// The writer has stopped.
    Failed(StoreError),
    Round(Round),
    /// It comes before the commit that it includes.
    Day(Day, DayShare),
    /// Why nothing is being stored, or that the database is back.
    Outage(Option<StoreError>),
}

pub(crate) struct Line {
    store: Arc<dyn Store>,
    queue: mpsc::UnboundedReceiver<Order>,
    hurry: Arc<Notify>,
    is_behind: bool,
}

impl Line {
    pub async fn next(&mut self) -> Option<Vec<Order>> {
        let first = self.queue.recv().await?;
        if !self.is_behind && !self.store.linger().is_zero() {
            let _ = tokio::time::timeout(self.store.linger(), self.hurry.notified()).await;
        }
        let others = std::iter::from_fn(|| self.queue.try_recv().ok());
        let orders = std::iter::once(first).chain(others).take(self.store.max_group()).collect();
        self.is_behind = !self.queue.is_empty();
        Some(orders)
    }
}

/// The one writer of a process. Run the future; it ends when the `Appender` is dropped or a commit fails.
pub fn group_commit(store: Arc<dyn Store>, report: impl Fn(Report)) -> (Appender, impl Future<Output = ()>) {
    let (sender, queue) = mpsc::unbounded_channel();
    let hurry = Arc::new(Notify::new());
    let appender = Appender { queue: sender, hurry: hurry.clone() };
    let mut line = Line { store: store.clone(), queue, hurry, is_behind: false };
    let writer = async move {
        if let Some(cluster) = store.cluster() {
            return NodeWriter::new(cluster, report).run(line).await;
        }
        while let Some(orders) = line.next().await {
            let append = |order| if let Order::Append(append) = order { Some(append) } else { None };
            let group = merge(orders.into_iter().filter_map(append));
            let positions: Vec<_> = group.iter().map(|append| (append.task, append.position)).collect();
            let results = match store.commit(group).await {
                Ok(results) => results.into_iter().zip(positions),
                Err(error) => return report(Report::Failed(error)),
            };
            let committed =
                results.map(|(result, (task, end))| (task, result.map(|()| end).or(Err(StoreError::Fenced))));
            report(Report::Committed(committed.collect()));
        }
    };
    (appender, writer)
}

/// One append for each task.
pub(crate) fn merge(appends: impl Iterator<Item = Append>) -> Vec<Append> {
    let mut group: Vec<Append> = Vec::new();
    let mut places = HashMap::new();
    for next in appends {
        match places.entry(next.task) {
            Entry::Vacant(place) => {
                place.insert(group.len());
                group.push(next);
            }
            Entry::Occupied(place) => {
                let first = &mut group[*place.get()];
                first.position = next.position;
                first.frames.extend(next.frames);
                first.blobs.extend(next.blobs);
                first.rows.progress = next.rows.progress;
                first.rows.disposition = next.rows.disposition;
                first.rows.hold = next.rows.hold;
                first.rows.view = next.rows.view.or(first.rows.view.take());
                first.rows.account = next.rows.account.or(first.rows.account.take());
                first.rows.ledger.extend(next.rows.ledger);
                first.rows.notices.extend(next.rows.notices);
            }
        }
    }
    group
}
