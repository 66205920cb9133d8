//! Each read is one statement, and so sees one moment.

use guildhall_protocol::{Account, AccountPlace, Day, Notice, Seq, TaskId, TaskView, Usd};
use serde::de::DeserializeOwned;
use tokio_postgres::Row;
use uuid::Uuid;

use super::connections::{Connections, field, first};
use super::rows::{self, bigint, key_hash, task_id, uuid};
use crate::codec::from_bytes;
use crate::{DayLedger, Disposition, NodeId, Page, StoreError, Tail};

/// Of the day `$1`, with what the nodes other than `$2` have reserved.
pub const SPENDING: &str = "
    SELECT coalesce(sum(spent), 0)::bigint, coalesce(max(allowance), 0),
           (SELECT coalesce(sum(reserved), 0)::bigint FROM guildhall.tasks WHERE owner IS NOT NULL AND owner <> $2)
    FROM guildhall.days WHERE day = $1";

pub fn spending(rows: &[Row]) -> Result<(DayLedger, Usd), StoreError> {
    let money = |place| field(first(rows)?, place).map(Usd::from_billionths);
    Ok((DayLedger { spent: money(0)?, allowance: money(1)? }, money(2)?))
}

/// With what all nodes have reserved.
pub async fn day(db: &Connections, day: Day) -> Result<(DayLedger, Usd), StoreError> {
    spending(&db.query(SPENDING, &[&i64::from(day), &NodeId::default()]).await?)
}

pub async fn tail(db: &Connections, me: NodeId, task: TaskId, after: Seq) -> Result<Option<Tail>, StoreError> {
    let sql = "SELECT t.epoch, t.position, nullif(t.owner, $3), r.frames
               FROM guildhall.tasks t LEFT JOIN guildhall.records r ON r.task = t.id AND r.first > $2
               WHERE t.id = $1 ORDER BY r.first";
    let rows = db.query(sql, &[&uuid(task), &bigint(after), &me]).await?;
    let Some(head) = rows.first() else { return Ok(None) };
    let runs = rows.iter().map(|row| field::<Option<&[u8]>>(row, 3).map(Option::unwrap_or_default));
    Ok(Some(Tail {
        epoch: field::<i64>(head, 0)?.try_into().map_err(StoreError::damaged)?,
        position: field::<i64>(head, 1)?.cast_unsigned(),
        holder: field(head, 2)?,
        frames: runs.collect::<Result<Vec<_>, _>>()?.concat(),
    }))
}

pub async fn blob(db: &Connections, task: TaskId, hash: &str) -> Result<Option<Vec<u8>>, StoreError> {
    let sql = "SELECT content FROM guildhall.blobs WHERE task = $1 AND hash = $2";
    Ok(db.column(sql, &[&uuid(task), &hash]).await?.pop())
}

pub async fn task(db: &Connections, task: TaskId) -> Result<Option<TaskView>, StoreError> {
    let rows = db.query("SELECT view, progress FROM guildhall.tasks WHERE id = $1", &[&uuid(task)]).await?;
    rows.first().map(view).transpose()
}

pub async fn tasks(db: &Connections, page: Page) -> Result<Vec<TaskView>, StoreError> {
    let among = if page.unfinished_only { "shelf <> 'ended' AND" } else { "" };
    let (below, last) = page.before.map_or(("<=", Uuid::max()), |before| ("<", uuid(before)));
    let sql =
        format!("SELECT view, progress FROM guildhall.tasks WHERE {among} id {below} $1 ORDER BY id DESC LIMIT $2");
    db.query(&sql, &[&last, &bigint(page.limit)]).await?.iter().map(view).collect()
}

fn view(row: &Row) -> Result<TaskView, StoreError> {
    Ok(decoded::<TaskView>(row, 0)?.with_progress(decoded(row, 1)?))
}

pub fn decoded<T: DeserializeOwned>(row: &Row, place: usize) -> Result<T, StoreError> {
    from_bytes(field(row, place)?)
}

pub async fn unfinished(db: &Connections) -> Result<Vec<(TaskId, Disposition)>, StoreError> {
    let sql = "SELECT id, shelf, priority, has_gates, due FROM guildhall.tasks WHERE shelf <> 'ended' ORDER BY id";
    let with_disposition = |row: &Row| {
        Ok((
            task_id(field(row, 0)?),
            rows::disposition(field(row, 1)?, field(row, 2)?, field(row, 3)?, field(row, 4)?)?,
        ))
    };
    db.query(sql, &[]).await?.iter().map(with_disposition).collect()
}

pub async fn ending_in(db: &Connections, digits: &str) -> Result<Vec<TaskId>, StoreError> {
    let sql = r#"SELECT id FROM guildhall.tasks WHERE reverse(replace(id::text, '-', '')) COLLATE "C" BETWEEN $1 AND $2
                 ORDER BY reverse(replace(id::text, '-', '')) COLLATE "C" LIMIT 2"#;
    let start: String = digits.chars().rev().collect();
    Ok(db.column(sql, &[&start, &format!("{start}g")]).await?.into_iter().map(task_id).collect())
}

pub async fn with_key(db: &Connections, key: &str) -> Result<Option<TaskId>, StoreError> {
    Ok(db.column("SELECT task FROM guildhall.keys WHERE hash = $1", &[&key_hash(key)]).await?.pop().map(task_id))
}

pub async fn accounts(db: &Connections, (end, task): AccountPlace, limit: usize) -> Result<Vec<Account>, StoreError> {
    let sql = "SELECT account FROM guildhall.accounts WHERE (ended, task) < ($1, $2)
               ORDER BY ended DESC, task DESC LIMIT $3";
    db.query(sql, &[&bigint(end.0), &uuid(task), &bigint(limit)]).await?.iter().map(|row| decoded(row, 0)).collect()
}

pub async fn outbox(db: &Connections, limit: usize) -> Result<Vec<Notice>, StoreError> {
    let sql = "SELECT notice FROM guildhall.outbox ORDER BY task, position LIMIT $1";
    db.query(sql, &[&bigint(limit)]).await?.iter().map(|row| decoded(row, 0)).collect()
}
