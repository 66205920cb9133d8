//! The writer of one node among others. It commits in groups, outlasts outages, and makes the Coordinator's rounds.
//! All of that is in one line, so what it reports is never older than what it has reported before.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use guildhall_protocol::{Day, TaskId, Usd};

use crate::writer::{Line, Order, Report, merge};
use crate::{Append, Cluster, DayLedger, Findings, RoundRequest, StoreError};

const BETWEEN_ATTEMPTS: Duration = Duration::from_millis(250);

/// What a round has brought.
#[derive(Debug)]
pub struct Round {
    pub findings: Findings,
    /// Taken over by another node, or free to be.
    pub lost: Vec<TaskId>,
    /// After a census: how many tasks wait for any node.
    pub waiting: Option<usize>,
}

/// A day's money, as the store had it after a commit or a round.
#[derive(Clone, Copy, Debug, Default)]
pub struct DayShare {
    pub total: DayLedger,
    /// The total, less what this node's appends have asked to add to it.
    pub spent_elsewhere: Usd,
    pub reserved_elsewhere: Usd,
}

pub(crate) struct NodeWriter<'a, R> {
    cluster: &'a dyn Cluster,
    report: R,
    /// With their epochs, the tasks whose last append holds them.
    holding: BTreeMap<TaskId, u32>,
    /// The appends that follow a fenced one might fit the journal by chance, so they are dropped.
    fenced: BTreeSet<TaskId>,
    charged: BTreeMap<Day, Usd>,
    has_daily_cap: bool,
}

impl<'a, R: Fn(Report)> NodeWriter<'a, R> {
    pub fn new(cluster: &'a dyn Cluster, report: R) -> Self {
        let (holding, fenced, charged, has_daily_cap) = Default::default();
        Self { cluster, report, holding, fenced, charged, has_daily_cap }
    }

    pub async fn run(mut self, mut line: Line) {
        while let Some(orders) = line.next().await {
            if let Err(error) = self.carry_out(orders).await {
                return (self.report)(Report::Failed(error));
            }
        }
    }

    async fn carry_out(&mut self, orders: Vec<Order>) -> Result<(), StoreError> {
        let mut appends = Vec::new();
        let mut rounds = Vec::new();
        for order in orders {
            match order {
                Order::Append(append) => {
                    for (day, change) in &append.rows.ledger {
                        let charged = self.charged.entry(*day).or_default();
                        *charged = *charged + change.spent;
                    }
                    if !self.fenced.contains(&append.task) {
                        appends.push(append);
                    }
                }
                Order::Forget(task) => {
                    appends.retain(|append| append.task != task);
                    self.fenced.remove(&task);
                    self.holding.remove(&task);
                }
                Order::Cap(has_daily_cap) => self.has_daily_cap = has_daily_cap,
                Order::Round(request, census) => rounds.push((request, census)),
            }
        }
        if !appends.is_empty() {
            self.commit(merge(appends.into_iter())).await?;
        }
        for (request, census) in rounds {
            self.round(request, census).await?;
        }
        Ok(())
    }

    async fn commit(&mut self, group: Vec<Append>) -> Result<(), StoreError> {
        let began = Instant::now();
        let mut results = self.persist(|is_repeat| self.cluster.store(&group, is_repeat)).await?;
        // The process may have been paused with the answer unread, and must not start a call that others have given up.
        if began.elapsed() > self.cluster.lease() {
            results = self.persist(|_| self.cluster.store(&group, true)).await?;
        }
        let mut committed = Vec::new();
        let mut days = BTreeSet::new();
        for (append, result) in group.iter().zip(results) {
            match (result, append.rows.hold) {
                (Ok(()), Some(_)) => drop(self.holding.insert(append.task, append.epoch)),
                (Ok(()), None) => drop(self.holding.remove(&append.task)),
                (Err(_), _) => drop((self.holding.remove(&append.task), self.fenced.insert(append.task))),
            }
            days.extend(append.rows.ledger.iter().filter(|_| self.has_daily_cap).map(|(day, _)| *day));
            committed.push((append.task, result.map(|()| append.position).or(Err(StoreError::Fenced))));
        }
        // Each node reads behind its own commit, so of two that reserve at once, one at least sees both.
        self.count(days).await?;
        (self.report)(Report::Committed(committed));
        Ok(())
    }

    async fn count(&self, days: impl IntoIterator<Item = Day>) -> Result<(), StoreError> {
        for day in days {
            let (total, reserved_elsewhere) = self.persist(|_| self.cluster.spending(day)).await?;
            let spent_elsewhere = total.spent - self.charged.get(&day).copied().unwrap_or_default();
            (self.report)(Report::Day(day, DayShare { total, spent_elsewhere, reserved_elsewhere }));
        }
        Ok(())
    }

    async fn round(&mut self, request: RoundRequest, count_up_to: Option<usize>) -> Result<(), StoreError> {
        // A failed attempt may have claimed tasks, which a census finds, and may have sent the letters.
        let bare = RoundRequest { now: request.now, room: request.room.map(|_| 0), letters: Vec::new() };
        let mut findings =
            self.persist(|is_repeat| self.cluster.round(if is_repeat { &bare } else { &request })).await?;
        // To be claimed, a task was free.
        let claimed = findings.claimed.iter().chain(&findings.due);
        let mut lost: Vec<TaskId> = claimed.filter(|task| self.holding.remove(task).is_some()).copied().collect();
        let mut waiting = None;
        if let Some(count_up_to) = count_up_to {
            let census = self.persist(|_| self.cluster.census(count_up_to)).await?;
            lost.extend(
                self.holding.extract_if(.., |task, epoch| census.held.get(task) != Some(epoch)).map(|(id, _)| id),
            );
            findings.claimed = census.held.into_keys().filter(|task| !self.holding.contains_key(task)).collect();
            waiting = Some(census.waiting);
            self.count([request.now.day()]).await?;
        }
        // What is still in line for them was made before the Coordinator knew.
        self.fenced.extend(&lost);
        (self.report)(Report::Round(Round { findings, lost, waiting }));
        Ok(())
    }

    /// Tries until the database answers.
    async fn persist<T, F>(&self, attempt: impl Fn(bool) -> F) -> Result<T, StoreError>
    where
        F: Future<Output = Result<T, StoreError>>,
    {
        let mut is_repeat = false;
        loop {
            match attempt(is_repeat).await {
                Err(error @ StoreError::Unavailable(_)) => (self.report)(Report::Outage(Some(error))),
                Ok(done) if is_repeat => {
                    (self.report)(Report::Outage(None));
                    return Ok(done);
                }
                other => return other,
            }
            is_repeat = true;
            tokio::time::sleep(BETWEEN_ATTEMPTS).await;
        }
    }
}
