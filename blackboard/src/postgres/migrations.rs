//! The schema's versions. Each is that of a stored format, and one that is released never changes.

use deadpool_postgres::GenericClient;
use guildhall_protocol::FORMAT;

use super::changes::begin;
use super::connections::{Connections, connect_within_limit, field};
use crate::{NodeId, StoreError};

const MIGRATIONS: [&str; FORMAT as usize] = [include_str!("format_1.sql"), include_str!("format_2.sql")];
/// "guildhal".
const ADVISORY_LOCK: i64 = 0x6775_696c_6468_616c;

/// Brings the schema up to date, and gives this process an id.
pub async fn join(connections: &Connections) -> Result<NodeId, StoreError> {
    let mut lent = connect_within_limit(connections).await?;
    let client = lent.client()?;
    if stored_format(client).await? < FORMAT {
        let transaction = begin(client, connections).await?;
        // Nodes that start together wait here, and then find the work done.
        transaction.batch_execute("SET LOCAL lock_timeout = 0").await?;
        transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&ADVISORY_LOCK]).await?;
        let found = stored_format(&transaction).await?;
        if found == 0 {
            // Even with IF NOT EXISTS it would take a right that the owner of a ready schema may lack.
            if transaction.query_opt("SELECT FROM pg_namespace WHERE nspname = 'guildhall'", &[]).await?.is_none() {
                transaction.batch_execute("CREATE SCHEMA guildhall").await?;
            }
            transaction.batch_execute("CREATE TABLE guildhall.formats (version integer PRIMARY KEY)").await?;
        }
        for (version, sql) in (1..).zip(MIGRATIONS).skip(found as usize) {
            transaction.batch_execute(sql).await?;
            transaction.execute("INSERT INTO guildhall.formats VALUES ($1)", &[&version as &i32]).await?;
        }
        transaction.commit().await?;
    }
    let node = field(&client.query_one("SELECT nextval('guildhall.node_ids')", &[]).await?, 0)?;
    lent.give_back();
    Ok(node)
}

/// 0 for a database that is new to Guildhall.
async fn stored_format(client: &impl GenericClient) -> Result<u32, StoreError> {
    let sql = "SELECT FROM pg_tables WHERE schemaname = 'guildhall' AND tablename = 'formats'";
    if client.query_opt(sql, &[]).await?.is_none() {
        return Ok(0);
    }
    check(field(&client.query_one("SELECT max(version) FROM guildhall.formats", &[]).await?, 0)?)
}

pub fn check(version: Option<i32>) -> Result<u32, StoreError> {
    match version.and_then(|version| u32::try_from(version).ok()) {
        Some(newer) if newer > FORMAT => Err(StoreError::Newer(newer)),
        Some(known @ 1..) => Ok(known),
        _ => Err(StoreError::damaged("the table guildhall.formats names no format")),
    }
}
