//! Connections, how long an answer may take, and what an error means.

use std::time::Duration;

use deadpool_postgres::{Client, Manager, Pool, PoolError};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_postgres::types::{FromSqlOwned, ToSql};
use tokio_postgres::{Config, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::StoreError;

const POOLED: usize = 6;
const TIME_TO_CONNECT: Duration = Duration::from_secs(10);
const TIME_TO_READ: Duration = Duration::from_secs(120);
const KEEP_ALIVE: Duration = Duration::from_secs(30);

pub type Values<'a> = [&'a (dyn ToSql + Sync)];

pub struct Connections {
    pub config: Config,
    pub tls: MakeRustlsConnect,
    pub lease: Duration,
    /// One connection for commits and rounds, so that they never wait behind a read.
    pub own: Pool,
    others: Pool,
    /// What the last commit or round failed with. While there is a fault, nothing else is tried.
    pub fault: watch::Sender<Option<StoreError>>,
}

impl Connections {
    pub fn new(mut config: Config, tls: MakeRustlsConnect, lease: Duration) -> Result<Self, StoreError> {
        // The limit holds for each host of several, so the next one gets its turn.
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(TIME_TO_CONNECT / 2));
        config.keepalives_idle(config.get_keepalives_idle().min(KEEP_ALIVE));
        let pool = |size| {
            let manager = Manager::new(config.clone(), tls.clone());
            Pool::builder(manager).max_size(size).build().map_err(|error| StoreError::Database(error.to_string()))
        };
        Ok(Self { own: pool(1)?, others: pool(POOLED)?, config, tls, lease, fault: watch::Sender::new(None) })
    }

    pub async fn take(&self) -> Result<Lent, StoreError> {
        Lent::from(&self.others).await
    }

    /// Gives `work` up as soon as the database is known to be away.
    pub async fn unless_down<T>(&self, work: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
        let mut fault = self.fault.subscribe();
        let down = async { fault.wait_for(Option::is_some).await.ok().and_then(|fault| fault.clone()) };
        tokio::select! {
            biased;
            fault = down => Err(fault.unwrap_or(StoreError::Closed)),
            done = work => done,
        }
    }

    pub async fn query(&self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
        self.unless_down(within(TIME_TO_READ, async { self.take().await?.query(sql, values).await })).await
    }

    /// The first column.
    pub async fn column<T: FromSqlOwned>(&self, sql: &str, values: &Values<'_>) -> Result<Vec<T>, StoreError> {
        self.query(sql, values).await?.iter().map(|row| field(row, 0)).collect()
    }

    pub fn close(&self) {
        self.own.close();
        self.others.close();
        self.fault.send_replace(Some(StoreError::Closed));
    }
}

/// A connection that is closed unless it is given back, since one that failed or was given up may be in any state.
pub struct Lent(Option<Client>);

impl Lent {
    pub async fn from(pool: &Pool) -> Result<Self, StoreError> {
        let client = pool.get().await.map_err(|error| match error {
            PoolError::Backend(error) => StoreError::Unavailable(causes(&error)),
            _ => StoreError::Closed,
        })?;
        let is_new = Client::metrics(&client).recycled.is_none();
        let mut lent = Self(Some(client));
        if is_new {
            // The server does not notice that a client has given up while it waits for a lock.
            lent.client()?.batch_execute("SET lock_timeout = '8s'").await?;
        }
        Ok(lent)
    }

    pub fn client(&mut self) -> Result<&mut Client, StoreError> {
        self.0.as_mut().ok_or(StoreError::Closed)
    }

    pub async fn query(mut self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
        let client = self.client()?;
        let rows = client.query(&client.prepare_cached(sql).await?, values).await?;
        self.give_back();
        Ok(rows)
    }

    pub fn give_back(mut self) {
        self.0.take();
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        drop(self.0.take().map(Client::take));
    }
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, StoreError>>) -> Result<T, StoreError> {
    let silent = |_| StoreError::Unavailable(format!("no answer within {} seconds", limit.as_secs()));
    timeout(limit, work).await.map_err(silent)?
}

pub async fn connect_within_limit(connections: &Connections) -> Result<Lent, StoreError> {
    let limit = connections.config.get_connect_timeout().map_or(TIME_TO_CONNECT, |each| each.saturating_mul(2));
    within(limit, connections.take()).await
}

pub fn field<'a, T: tokio_postgres::types::FromSql<'a>>(row: &'a Row, place: usize) -> Result<T, StoreError> {
    row.try_get(place).map_err(StoreError::damaged)
}

pub fn first(rows: &[Row]) -> Result<&Row, StoreError> {
    rows.first().ok_or_else(|| StoreError::damaged("the database gave no row"))
}

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        // The classes of SQLSTATE that no waiting mends: features, data, constraints, schemas, rights, and limits.
        let is_lasting = |code: &str| ["0A", "22", "23", "3F", "42", "54"].iter().any(|class| code.starts_with(class));
        match error.code().map(|code| code.code()) {
            // A statement that this connection prepared is not there, or one that it did not prepare is.
            Some("26000" | "42P05") => Self::Pooler(causes(&error)),
            Some(code) if is_lasting(code) => Self::Database(causes(&error)),
            _ => Self::Unavailable(causes(&error)),
        }
    }
}

/// Without the server's details, which may quote a row.
fn causes(error: &tokio_postgres::Error) -> String {
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    let own = || chain.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    error.as_db_error().map_or_else(own, |error| error.message().into())
}
