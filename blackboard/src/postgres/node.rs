//! This process as one node among others.

use std::convert::Infallible;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use async_trait::async_trait;
use guildhall_protocol::{Day, TaskId, Usd};
use tokio::time::Instant;
use tokio_postgres::Row;
use uuid::Uuid;

use super::connections::{Lent, Values, field, first, within};
use super::rows::{AppendRow, bigint, task_id};
use super::{Postgres, migrations, reads, signals};
use crate::{
    Append, Census, Cluster, DayLedger, Disposition, Fenced, Findings, NodeId, RoundRequest, Signal, StoreError,
};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10);
const USUAL_BYTES_A_SECOND: usize = 1 << 20;
const RENEWALS_IN_A_LEASE: u32 = 3;

impl Postgres {
    /// On the node's own connection. Its outcome says whether the database is there.
    async fn ask(&self, sql: &str, values: &Values<'_>, bytes: usize) -> Result<Vec<Row>, StoreError> {
        // Each failure halves the speed that is expected, or a slow link would never get a large commit through.
        let speed = USUAL_BYTES_A_SECOND >> self.failures.load(Relaxed).min(10);
        let began = Instant::now();
        let asking = async { Lent::from(&self.connections.own).await?.query(sql, values).await };
        let answer = tokio::select! {
            answer = within(TIME_TO_ANSWER + Duration::from_secs((bytes / speed) as u64), asking) => answer,
            never = self.keep_the_lease() => match never {},
        };
        let fault = answer.as_ref().err().filter(|error| matches!(error, StoreError::Unavailable(_))).cloned();
        self.failures.store(if fault.is_some() { self.failures.load(Relaxed).saturating_add(1) } else { 0 }, Relaxed);
        if fault.is_some() || began.elapsed() > self.lease / RENEWALS_IN_A_LEASE {
            *self.steady_since.lock() = Instant::now();
        }
        self.connections.fault.send_if_modified(|known| {
            let is_news = !matches!(known, Some(StoreError::Closed)) && (known.is_some() || fault.is_some());
            if is_news {
                *known = fault;
            }
            is_news
        });
        answer
    }

    /// On another connection, while the node's own is slow.
    async fn keep_the_lease(&self) -> Infallible {
        let sql = "UPDATE guildhall.nodes SET lease_until = clock_timestamp() + $2::bigint * interval '1 ms'
                   WHERE id IN (SELECT id FROM guildhall.nodes WHERE id = $1 FOR NO KEY UPDATE SKIP LOCKED)";
        loop {
            tokio::time::sleep((self.lease / RENEWALS_IN_A_LEASE).max(Duration::from_millis(100))).await;
            let _ =
                async { self.connections.take().await?.query(sql, &[&self.node, &self.lease_millis()]).await }.await;
        }
    }

    fn lease_millis(&self) -> i64 {
        bigint(self.lease.as_millis())
    }

    pub(super) async fn leave(&self) -> Result<(), StoreError> {
        // Behind a commit that is on its way, and with none after it, which would renew the lease.
        let own = Lent::from(&self.connections.own).await?;
        self.connections.own.close();
        self.announcer.announce(&self.connections, self.node).await;
        own.query("SELECT guildhall.remove_node($1)", &[&self.node]).await.map(drop)
    }
}

fn tasks(row: &Row, place: usize) -> Result<Vec<TaskId>, StoreError> {
    Ok(field::<Vec<Uuid>>(row, place)?.into_iter().map(task_id).collect())
}

#[async_trait]
impl Cluster for Postgres {
    fn node(&self) -> NodeId {
        self.node
    }

    fn lease(&self) -> Duration {
        self.lease
    }

    async fn store(&self, appends: &[Append], is_repeat: bool) -> Result<Vec<Result<(), Fenced>>, StoreError> {
        let rows = appends.iter().map(AppendRow::of).collect::<Result<Vec<_>, _>>()?;
        let sql = "SELECT guildhall.store($1, $2, $3, $4)";
        let bytes = appends.iter().map(Append::size).sum();
        let answer = self.ask(sql, &[&self.node, &self.lease_millis(), &rows, &is_repeat], bytes).await?;
        let stored: Vec<bool> = field(first(&answer)?, 0)?;
        for (Append { task, rows, .. }, _) in appends.iter().zip(&stored).filter(|(_, is_stored)| **is_stored) {
            self.announcer.add(if rows.view.is_some() { Signal::Milestone(*task) } else { Signal::Record(*task) });
            if rows.hold.is_none() && matches!(rows.disposition, Disposition::Active | Disposition::Queued { .. }) {
                self.announcer.add(Signal::Work);
            }
        }
        Ok(stored.into_iter().map(|is_stored| is_stored.then_some(()).ok_or(Fenced)).collect())
    }

    async fn round(&self, request: &RoundRequest) -> Result<Findings, StoreError> {
        // What has held this node up, or went before its start, may have held the others up too.
        let is_steady = self.connections.fault.borrow().is_none() && self.steady_since.lock().elapsed() > self.lease;
        let (addressees, letters): (Vec<NodeId>, Vec<&[u8]>) =
            request.letters.iter().map(|(node, letter)| (*node, letter.as_slice())).unzip();
        let values: &Values = &[
            &self.node,
            &self.lease_millis(),
            &request.room.is_some(),
            &bigint(request.room.unwrap_or(0)),
            &bigint(request.now.0),
            &is_steady,
            &addressees,
            &letters,
        ];
        let sql = "SELECT * FROM guildhall.round($1, $2, $3, $4, $5, $6, $7, $8)";
        let answer = self.ask(sql, values, letters.iter().map(|letter| letter.len()).sum()).await?;
        let row = first(&answer)?;
        migrations::check(field(row, 0)?)?;
        addressees.into_iter().for_each(|node| self.announcer.add(Signal::Mail(node)));
        Ok(Findings { claimed: tasks(row, 1)?, due: tasks(row, 2)?, nodes: field(row, 3)?, mail: field(row, 4)? })
    }

    async fn census(&self, count_up_to: usize) -> Result<Census, StoreError> {
        let sql = "SELECT coalesce(array_agg(id), '{}'), coalesce(array_agg(epoch), '{}'), (
                       SELECT count(*) FROM (
                           SELECT FROM guildhall.tasks WHERE owner IS NULL AND shelf IN ('active', 'queued')
                           ORDER BY shelf, priority DESC, id LIMIT $2) line)
                   FROM guildhall.tasks WHERE owner = $1";
        let answer = self.ask(sql, &[&self.node, &bigint(count_up_to)], 0).await?;
        let row = first(&answer)?;
        let epochs = field::<Vec<i64>>(row, 1)?.into_iter().map(|epoch| epoch as u32);
        Ok(Census { held: tasks(row, 0)?.into_iter().zip(epochs).collect(), waiting: field::<i64>(row, 2)? as usize })
    }

    async fn spending(&self, day: Day) -> Result<(DayLedger, Usd), StoreError> {
        reads::spending(&self.ask(reads::SPENDING, &[&i64::from(day), &self.node], 0).await?)
    }

    async fn settled(&self, day: Day) -> Result<Usd, StoreError> {
        let (total, reserved) = reads::day(&self.connections, day).await?;
        Ok(total.spent - reserved.min(total.spent))
    }

    async fn converse(&self, hear: &(dyn Fn(Signal) + Sync)) {
        let db = &self.connections;
        let mut fault = self.connections.fault.subscribe();
        let closed = async { fault.wait_for(|fault| matches!(fault, Some(StoreError::Closed))).await.is_ok() };
        tokio::select! {
            () = signals::keep_listening(db, self.node, hear) => {}
            () = self.announcer.keep_announcing(db, self.node) => {}
            _ = closed => {}
        }
    }

    async fn workers(&self) -> Result<Vec<NodeId>, StoreError> {
        let sql = "SELECT id FROM guildhall.nodes WHERE takes_work AND lease_until > clock_timestamp() ORDER BY id";
        self.connections.column(sql, &[]).await
    }

    async fn bytes(&self) -> Result<u64, StoreError> {
        let sql = "SELECT coalesce(sum(pg_total_relation_size(oid)), 0)::bigint FROM pg_class
                   WHERE relnamespace = 'guildhall'::regnamespace AND relkind = 'r'";
        Ok(self.connections.column(sql, &[]).await?.pop().map_or(0, i64::cast_unsigned))
    }
}
