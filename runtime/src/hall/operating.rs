//! [`Guildhall`]'s methods for monitoring, tokens and the store.

use std::io::Write;

use futures::Stream;
use guildhall_protocol::Error;

use super::Guildhall;
use crate::archive::{Compacted, Imported, Purge, Purged, write_export};
use crate::operations::{self, Alert, CostQuery, Costs, Timetable, Token, Tokens};
use crate::tasks::{Caller, Role};

impl Guildhall {
    /// What was spent on models, by purged tasks too. An attempt counts once it has ended, however it ended.
    pub async fn costs(&self, query: &CostQuery) -> Result<Costs, Error> {
        operations::costs(&self.rooms.engine, &self.tasks, query).await
    }

    /// The metrics, in Prometheus's text format.
    pub async fn metrics(&self) -> Result<String, Error> {
        self.tasks.check_sees_all("the metrics")?;
        self.rooms.metrics.render().await
    }

    /// The alerts that fire, and then the last 20 that do not, the latest first.
    pub async fn alerts(&self) -> Result<Vec<Alert>, Error> {
        // Alerts are about everybody's tasks.
        if self.tasks.limited_caller().is_some() {
            return Ok(Vec::new());
        }
        self.rooms.alerts.list().await
    }

    /// The schedules, and the publications that wait for their time.
    #[doc(hidden)]
    pub async fn timetable(&self) -> Result<Timetable, Error> {
        self.rooms.schedules.timetable(&self.tasks).await
    }

    /// Calls a tool with arguments in JSON, and records nothing. The caller stands for the person who would confirm
    /// it; a denied tool is refused. The tool's own error is of the kind [`Failed`](crate::ErrorKind::Failed).
    pub async fn call_tool(&self, name: &str, arguments: impl ToString) -> Result<String, Error> {
        operations::call_tool(&self.rooms.engine, name, &arguments.to_string()).await
    }

    /// The stored tokens, by name.
    pub async fn tokens(&self) -> Result<Vec<Token>, Error> {
        self.rooms.tokens.list().await
    }

    /// Makes a token. Its `secret` is shown this once.
    pub async fn add_token(&self, name: &str, role: Role) -> Result<Token, Error> {
        self.add_limited_token(name, role, &[]).await
    }

    /// Makes a token for someone who is to see and use only these of `[workspaces]`.
    pub async fn add_limited_token(&self, name: &str, role: Role, workspaces: &[&str]) -> Result<Token, Error> {
        self.rooms.tokens.add(name, role, workspaces).await
    }

    /// Ends a token at once, in the console too.
    pub async fn revoke_token(&self, name: &str) -> Result<(), Error> {
        self.rooms.tokens.revoke(name).await
    }

    /// Accepts a secret of your own until this process ends, unless it is a stored token, which keeps its role.
    pub async fn accept_token(&self, secret: &str, name: &str, role: Role) -> Result<(), Error> {
        self.rooms.tokens.accept(secret, name, role).await
    }

    #[doc(hidden)]
    pub fn pass_of(secret: &str) -> String {
        Tokens::pass_of(secret)
    }

    #[doc(hidden)]
    pub async fn authenticate_pass(&self, pass: &str) -> Result<Caller, Error> {
        self.rooms.tokens.authenticate(pass).await
    }

    /// Writes the whole store as JSON Lines, for [`Guildhall::import`], while tasks go on. Each task is as it stood at
    /// one moment.
    pub async fn export(&self, to: impl Write) -> Result<(), Error> {
        write_export(self.export_stream(), to).await
    }

    /// The export in pieces, which are made as they are read.
    #[doc(hidden)]
    pub fn export_stream(&self) -> impl Stream<Item = Result<Vec<u8>, Error>> + Send + use<> {
        self.rooms.archive.export_all()
    }

    /// Stores all of an export, or nothing. It starts nothing: an unfinished task stays put until it is resumed.
    /// It may have gone on since the export, so each of its effectful calls then goes to a person.
    pub async fn import(&self, export: &str) -> Result<Imported, Error> {
        self.rooms.archive.import(export).await
    }

    /// Deletes tasks with their follow-ups, forks, lessons and templates, all or none. What they cost stays in the
    /// ledger, without their labels. It empties the cache of spreadsheets too.
    /// Their bytes stay in the store's files until [`Guildhall::compact`].
    pub async fn purge(&self, purge: &Purge) -> Result<Purged, Error> {
        self.rooms.archive.purge(purge).await
    }

    /// Rewrites the store and empties the cache of spreadsheets, so that nothing purged is left in the data directory.
    /// Tasks go on meanwhile, but on PostgreSQL they wait. It needs room for a second copy.
    pub async fn compact(&self) -> Result<Compacted, Error> {
        self.rooms.archive.compact().await
    }
}
