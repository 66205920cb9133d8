//! Our values as the database's.

use std::error::Error;

use bytes::{BufMut, BytesMut};
use guildhall_protocol::{Day, Millis, TaskId};
use tokio_postgres::types::{IsNull, Kind, ToSql, Type, to_sql_checked};
use uuid::Uuid;

use crate::codec::to_bytes;
use crate::{Append, DayLedger, Disposition, StoreError};

/// The fields of the SQL type `guildhall.append`, in their order.
#[derive(Debug)]
pub struct AppendRow<'a>([Box<dyn ToSql + Send + Sync + 'a>; 23]);

impl<'a> AppendRow<'a> {
    pub fn of(Append { task, epoch, after, position, frames, blobs, rows }: &'a Append) -> Result<Self, StoreError> {
        let (disposition, priority, has_gates, due) = match rows.disposition {
            Disposition::Active => ("active", 0, false, 0),
            Disposition::AtGate => ("at_gate", 0, true, 0),
            Disposition::Queued { priority, has_gates } => ("queued", priority, has_gates, 0),
            Disposition::Timed { at } => ("timed", 0, false, bigint(at.0)),
            Disposition::Imported => ("imported", 0, false, 0),
            Disposition::Ended => ("ended", 0, false, 0),
        };
        let of_days = |part: fn(&(Day, DayLedger)) -> i64| Box::new(rows.ledger.iter().map(part).collect::<Vec<_>>());
        Ok(Self([
            Box::new(uuid(*task)),
            Box::new(i64::from(*epoch)),
            Box::new(bigint(*after)),
            Box::new(bigint(*position)),
            Box::new(frames),
            Box::new(rows.hold.is_some()),
            Box::new(rows.hold.map_or(0, |hold| hold.reserved.billionths())),
            Box::new(disposition),
            Box::new(priority),
            Box::new(has_gates),
            Box::new(due),
            Box::new(to_bytes(&rows.progress)?),
            Box::new(rows.view.as_ref().map(to_bytes).transpose()?),
            Box::new(rows.unique_key.as_deref().map(key_hash)),
            Box::new(rows.account.as_ref().map(|account| bigint(account.place().0.0))),
            Box::new(rows.account.as_ref().map(to_bytes).transpose()?),
            of_days(|(day, _)| (*day).into()),
            of_days(|(_, change)| change.spent.billionths()),
            of_days(|(_, change)| change.allowance.billionths()),
            Box::new(rows.notices.iter().map(|notice| bigint(notice.seq)).collect::<Vec<_>>()),
            Box::new(rows.notices.iter().map(to_bytes).collect::<Result<Vec<_>, _>>()?),
            Box::new(blobs.keys().collect::<Vec<_>>()),
            Box::new(blobs.values().map(|content| &content[..]).collect::<Vec<_>>()),
        ]))
    }
}

impl ToSql for AppendRow<'_> {
    /// As `record_recv` reads it: a count, and then each field's type, length and bytes.
    fn to_sql(&self, of: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Send + Sync>> {
        let Kind::Composite(fields) = of.kind() else { return Err("not a composite type".into()) };
        out.put_i32(self.0.len().try_into()?);
        for (field, value) in fields.iter().zip(&self.0) {
            out.put_u32(field.type_().oid());
            out.put_i32(-1);
            let start = out.len();
            if let IsNull::No = value.to_sql_checked(field.type_(), out)? {
                let length = i32::try_from(out.len() - start)?;
                out[start - 4..start].copy_from_slice(&length.to_be_bytes());
            }
        }
        Ok(IsNull::No)
    }

    fn accepts(of: &Type) -> bool {
        of.name() == "append"
    }

    to_sql_checked!();
}

pub fn disposition(name: &str, priority: i32, has_gates: bool, due: i64) -> Result<Disposition, StoreError> {
    Ok(match name {
        "active" => Disposition::Active,
        "at_gate" => Disposition::AtGate,
        "queued" => Disposition::Queued { priority, has_gates },
        "timed" => Disposition::Timed { at: Millis(due.cast_unsigned()) },
        "imported" => Disposition::Imported,
        _ => return Err(StoreError::damaged(format!("an unfinished task has the disposition `{name}`"))),
    })
}

/// The largest values stand for "no limit" and "not ended", so they keep their order.
pub fn bigint(number: impl TryInto<i64>) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn uuid(task: TaskId) -> Uuid {
    Uuid::from_bytes(*task.as_bytes())
}

pub fn task_id(id: Uuid) -> TaskId {
    TaskId::from_bytes(id.into_bytes())
}

pub fn key_hash(key: &str) -> Vec<u8> {
    blake3::hash(key.as_bytes()).as_bytes().into()
}
