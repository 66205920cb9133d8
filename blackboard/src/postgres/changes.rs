//! The writes that are not a node's commits: the shared space, imports, purges and the outbox.

use std::collections::BTreeSet;

use deadpool_postgres::{Client, Transaction};
use guildhall_protocol::{Account, Notice, TaskId};
use tokio_postgres::{IsolationLevel, Row};

use super::connections::{Connections, Values, field, first};
use super::reads::decoded;
use super::rows::{AppendRow, bigint, uuid};
use crate::codec::to_bytes;
use crate::{Change, Fenced, NodeId, StoreError};

const AT_ONCE: usize = 100;
/// Those that have held a task's text.
const REWRITTEN: [&str; 6] = ["records", "blobs", "tasks", "accounts", "shared", "mail"];

type Written = Result<Result<(), Fenced>, StoreError>;

/// The server ends it if this node falls silent, or its locks would stop the others.
pub async fn begin<'a>(client: &'a mut Client, db: &Connections) -> Result<Transaction<'a>, StoreError> {
    let transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await?;
    let millis = db.lease.as_millis().clamp(5_000, 60_000);
    transaction.batch_execute(&format!("SET LOCAL idle_in_transaction_session_timeout = {millis}")).await?;
    Ok(transaction)
}

async fn run(transaction: &Transaction<'_>, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
    Ok(transaction.query(&transaction.prepare_cached(sql).await?, values).await?)
}

async fn end(transaction: Transaction<'_>, outcome: Result<(), Fenced>) -> Written {
    match outcome {
        Ok(()) => {
            run(&transaction, "SELECT guildhall.insist_on_sync()", &[]).await?;
            transaction.commit().await?;
        }
        Err(Fenced) => transaction.rollback().await?,
    }
    Ok(outcome)
}

pub async fn apply(db: &Connections, me: NodeId, change: &Change) -> Written {
    db.unless_down(async {
        let mut lent = db.take().await?;
        let transaction = begin(lent.client()?, db).await?;
        let mut outcome = change_shared(&transaction, change).await?;
        if outcome.is_ok() {
            outcome = add_rows(&transaction, me, change).await?;
        }
        end(transaction, outcome).await.inspect(|_| lent.give_back())
    })
    .await
}

async fn change_shared(transaction: &Transaction<'_>, change: &Change) -> Written {
    // Its row's lock lets one writer of a topic in at a time.
    let restamp = "INSERT INTO guildhall.topics AS t VALUES ($1, 1)
                   ON CONFLICT (name) DO UPDATE SET stamp = t.stamp + 1 RETURNING stamp - 1";
    for topic in change.topics() {
        let stamp: i64 = field(first(&run(transaction, restamp, &[&topic]).await?)?, 0)?;
        if change.is_outdated_by(topic, stamp.cast_unsigned()) {
            return Ok(Err(Fenced));
        }
    }
    run(transaction, "DELETE FROM guildhall.shared WHERE key = ANY ($1)", &[&change.erased]).await?;
    let add = "INSERT INTO guildhall.shared SELECT $1, $2::bigint + 1, $3
               WHERE (SELECT coalesce(max(version), 0) FROM guildhall.shared WHERE key = $1) = $2 RETURNING version";
    for (key, read, value) in &change.shared {
        if run(transaction, add, &[key, &i64::from(*read), value]).await?.is_empty() {
            return Ok(Err(Fenced));
        }
    }
    Ok(Ok(()))
}

async fn add_rows(transaction: &Transaction<'_>, me: NodeId, change: &Change) -> Written {
    for appends in change.appends.chunks(AT_ONCE) {
        let appends = appends.iter().map(AppendRow::of).collect::<Result<Vec<_>, _>>()?;
        let stored = run(transaction, "SELECT guildhall.store($1, NULL, $2, false)", &[&me, &appends]).await?;
        if field::<Vec<bool>>(first(&stored)?, 0)?.contains(&false) {
            return Ok(Err(Fenced));
        }
    }
    for notice in &change.notices {
        let sql =
            "INSERT INTO guildhall.outbox VALUES ($1, $2, $3) ON CONFLICT (task, position) DO UPDATE SET notice = $3";
        run(transaction, sql, &[&uuid(notice.task), &bigint(notice.seq), &to_bytes(notice)?]).await?;
    }
    for account in &change.accounts {
        let sql = "INSERT INTO guildhall.accounts SELECT $1, $2, $3
                   WHERE NOT EXISTS (SELECT FROM guildhall.tasks WHERE id = $1) ON CONFLICT DO NOTHING";
        let purged = to_bytes(&account.clone().purged())?;
        run(transaction, sql, &[&uuid(account.task), &bigint(account.place().0.0), &purged]).await?;
    }
    // Under no node's id, so that this waits for no commit.
    let raise = "INSERT INTO guildhall.days AS d
                 SELECT $1, 0, greatest(0, $2::bigint - coalesce(sum(spent), 0)), $3 FROM guildhall.days WHERE day = $1
                 ON CONFLICT (day, node) DO UPDATE
                 SET spent = d.spent + excluded.spent, allowance = greatest(d.allowance, excluded.allowance)";
    for (day, ledger) in &change.days {
        run(transaction, raise, &[&i64::from(*day), &ledger.spent.billionths(), &ledger.allowance.billionths()])
            .await?;
    }
    Ok(Ok(()))
}

pub async fn purge(db: &Connections, tasks: Vec<TaskId>, erased: Vec<String>) -> Written {
    db.unless_down(async {
        let mut lent = db.take().await?;
        let transaction = begin(lent.client()?, db).await?;
        let mut outcome = change_shared(&transaction, &Change { erased, ..Change::default() }).await?;
        let ids = Vec::from_iter(tasks.into_iter().map(uuid).collect::<BTreeSet<_>>());
        for ids in ids.chunks(AT_ONCE) {
            outcome = outcome.and(remove(&transaction, ids).await?);
        }
        end(transaction, outcome).await.inspect(|_| lent.give_back())
    })
    .await
}

async fn remove(transaction: &Transaction<'_>, ids: &[uuid::Uuid]) -> Written {
    let sql = "DELETE FROM guildhall.tasks WHERE id = ANY ($1) AND shelf = 'ended' RETURNING id";
    if run(transaction, sql, &[&ids]).await?.len() < ids.len() {
        return Ok(Err(Fenced));
    }
    run(transaction, "DELETE FROM guildhall.records WHERE task = ANY ($1)", &[&ids]).await?;
    run(transaction, "DELETE FROM guildhall.blobs WHERE task = ANY ($1)", &[&ids]).await?;
    run(transaction, "DELETE FROM guildhall.outbox WHERE task = ANY ($1)", &[&ids]).await?;
    let mut tasks = Vec::new();
    let mut purged = Vec::new();
    for row in run(transaction, "SELECT account FROM guildhall.accounts WHERE task = ANY ($1)", &[&ids]).await? {
        let account: Account = decoded(&row, 0)?;
        tasks.push(uuid(account.task));
        purged.push(to_bytes(&account.purged())?);
    }
    let sql = "UPDATE guildhall.accounts a SET account = p.account
               FROM unnest($1::uuid[], $2::bytea[]) p (task, account) WHERE a.task = p.task";
    run(transaction, sql, &[&tasks, &purged]).await.map(|_| Ok(()))
}

/// A plain VACUUM would leave removed rows' bytes in the pages.
pub async fn compact(db: &Connections) -> Result<(), StoreError> {
    let mut lent = db.unless_down(db.take()).await?;
    for table in REWRITTEN {
        lent.client()?.batch_execute(&format!("VACUUM FULL guildhall.{table}")).await?;
    }
    lent.give_back();
    Ok(())
}

pub async fn take_notice(db: &Connections, me: NodeId, notice: Notice) -> Result<bool, StoreError> {
    let sql = "UPDATE guildhall.outbox SET sender = $1, notice = $5
               WHERE task = $2 AND position = $3 AND notice = $4 AND coalesce(sender, $1) = $1
                 AND EXISTS (SELECT FROM guildhall.nodes WHERE id = $1 FOR KEY SHARE) RETURNING task";
    let read = to_bytes(&notice)?;
    let marked = to_bytes(&Notice { may_have_gone: true, ..notice })?;
    Ok(!db.query(sql, &[&me, &uuid(notice.task), &bigint(notice.seq), &read, &marked]).await?.is_empty())
}

pub async fn set_notice(db: &Connections, notice: Notice, keep: bool) -> Result<(), StoreError> {
    let task = uuid(notice.task);
    let position = bigint(notice.seq);
    let changed = if keep {
        let sql = "UPDATE guildhall.outbox SET notice = $3, sender = NULL WHERE task = $1 AND position = $2";
        db.query(sql, &[&task, &position, &to_bytes(&notice)?]).await
    } else {
        db.query("DELETE FROM guildhall.outbox WHERE task = $1 AND position = $2", &[&task, &position]).await
    };
    changed.map(drop)
}
