//! One connection for each call, so that nothing a statement sets can outlive it.

use std::pin::pin;
use std::time::Duration;

use futures::TryStreamExt;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{CancelToken, Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::answer::{self, Answer, Entry, MAX_ROWS};
use super::postgres_tls::Trust;
use super::request::Request;
use super::statement::Statement;
use super::{CHECK_THE_SQL, QUERY_TIME, division, postgres_functions, postgres_parameters, sums, too_slow};
use crate::{Secrets, ToolContext, ToolError};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const TABLES: &str = "
    SELECT c.oid::regclass::text,
           '(' || string_agg(quote_ident(a.attname) || ' ' || format_type(a.atttypid, NULL), ', ' ORDER BY a.attnum) || ')'
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relkind IN ('r', 'v', 'm', 'p', 'f') AND NOT c.relispartition AND a.attnum > 0 AND NOT a.attisdropped
      AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND has_column_privilege(c.oid, a.attnum, 'SELECT')
    GROUP BY c.oid ORDER BY 1 LIMIT 5000";

/// A PostgreSQL URL, read as libpq reads it.
pub struct Server {
    config: Config,
    trust: Trust,
}

impl Server {
    pub fn new(url: &str, secrets: &Secrets) -> Result<Self, String> {
        // As it is written in the URL, which may differ from what it means.
        let login = url.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'));
        // A password such as `postgres` is an everyday word too, so it is masked only where it stands in a URL.
        let hide = |password: &str| {
            if password.chars().all(|sign| sign.is_ascii_lowercase()) {
                secrets.add(&format!(":{password}@"))
            } else {
                secrets.add(password)
            }
        };
        login.inspect(|(_, password)| hide(password));
        let (url, trust) = Trust::from_url(url);
        let example = "write it as postgres://user:password@host:5432/database";
        let mut config: Config = url.parse().map_err(|error| {
            if url.starts_with("postgres") { format!("{}; {example}", causes(&error)) } else { example.into() }
        })?;
        config.get_password().inspect(|password| hide(&String::from_utf8_lossy(password)));
        if config.get_application_name().is_none() {
            config.application_name("guildhall");
        }
        Ok(Self { config, trust })
    }

    /// What a connection is made with.
    pub fn target(&self) -> Result<(Config, MakeRustlsConnect), String> {
        Ok((self.config.clone(), self.trust.connector()?))
    }

    pub(super) async fn run(&self, name: &str, request: &Request, context: &ToolContext) -> Result<String, ToolError> {
        let unusable = |why: String| ToolError::failed(format!("cannot use the database `{name}`: {why}"));
        let tls = self.trust.connector().map_err(unusable)?;
        let connecting = tokio::time::timeout(CONNECT_TIME, self.config.connect(tls.clone())).await;
        let connected = connecting.map_err(|_| unusable("the server does not answer".into()))?;
        let (client, connection) = connected.map_err(|error| unusable(causes(&error)))?;
        let mut running =
            Running { cancel: Some((client.cancel_token(), tls)), driver: tokio::spawn(connection).abort_handle() };
        // A statement can lift the server's limit on time, and a network can fall silent.
        let result = tokio::time::timeout(QUERY_TIME + CONNECT_TIME, ask(&client, request, context)).await;
        let result = result.map_err(|_| too_slow())?;
        running.cancel = None;
        result
    }
}

/// Stops the server's work if the call is dropped, and closes the connection.
struct Running {
    cancel: Option<(CancelToken, MakeRustlsConnect)>,
    driver: tokio::task::AbortHandle,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.driver.abort();
        if let (Some((token, tls)), Ok(runtime)) = (self.cancel.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move { tokio::time::timeout(CONNECT_TIME, token.cancel_query(tls)).await });
        }
    }
}

async fn ask(client: &Client, request: &Request, context: &ToolContext) -> Result<String, ToolError> {
    let failed = |error: tokio_postgres::Error| ToolError::failed(format!("the query failed: {}", causes(&error)));
    // With the second setting the server ends each string where the lexer does, which the function check relies on.
    let begin = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL standard_conforming_strings = on; SAVEPOINT start",
        QUERY_TIME.as_millis()
    );
    client.batch_execute(&begin).await.map_err(failed)?;
    let Request::Select(query) = request else {
        return Ok(answer::schema(tables(client).await.map_err(failed)?, "", context.page_bytes));
    };
    if let Some(why) = postgres_functions::refusal(client, &query.sql).await.map_err(failed)? {
        return Err(ToolError::failed(format!("the query is refused: {why}")));
    }
    let error = match select(client, query, context).await {
        Ok(answer) => return Ok(answer),
        Err(error) => error,
    };
    Err(match error.code() {
        Some(&SqlState::QUERY_CANCELED) => too_slow(),
        Some(&SqlState::UNDEFINED_TABLE | &SqlState::UNDEFINED_COLUMN) => {
            client.batch_execute("ROLLBACK TO start").await.map_err(failed)?;
            let schema = answer::schema(tables(client).await.map_err(failed)?, &query.sql, context.page_bytes);
            ToolError::failed(format!("{}\n{schema}", causes(&error)))
        }
        Some(&SqlState::SYNTAX_ERROR | &SqlState::READ_ONLY_SQL_TRANSACTION | &SqlState::FEATURE_NOT_SUPPORTED) => {
            ToolError::failed(format!("{}; {CHECK_THE_SQL}", causes(&error)))
        }
        _ => failed(error),
    })
}

async fn select(client: &Client, query: &Statement, context: &ToolContext) -> Result<String, tokio_postgres::Error> {
    // The server prepares one statement only, and a cursor takes only a query. That also bars COPY and DO, which a
    // read-only transaction allows.
    postgres_parameters::execute(client, "DECLARE answer NO SCROLL CURSOR FOR", query).await?;
    let fetch = format!("FETCH {} FROM answer", MAX_ROWS + 1);
    let statement = client.prepare(&fetch).await?;
    let columns = statement.columns();
    let mut answer = Answer::new(&columns.iter().map(|column| column.name()).collect::<Vec<_>>(), context);
    // A simple query has the server write every type as text.
    let mut messages = pin!(client.simple_query_raw(&fetch).await?);
    while let Some(message) = messages.try_next().await? {
        let SimpleQueryMessage::Row(row) = message else { continue };
        let cell = |(at, column): (usize, &tokio_postgres::Column)| {
            Ok(match (row.try_get(at)?, column.type_()) {
                (None, _) => "NULL".into(),
                (Some(text), &Type::FLOAT8) => text.parse().map_or(text.into(), sums::shown),
                (Some(text), &Type::BOOL) => (text == "t").to_string(),
                (Some(text), _) => text.to_owned(),
            })
        };
        if !answer.add(&columns.iter().enumerate().map(cell).collect::<Result<Vec<_>, tokio_postgres::Error>>()?) {
            break;
        }
    }
    Ok(answer.finish(division::note_for_postgres(&query.sql).as_slice()))
}

async fn tables(client: &Client) -> Result<Vec<Entry>, tokio_postgres::Error> {
    client.query(TABLES, &[]).await?.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
}

fn causes(error: &tokio_postgres::Error) -> String {
    if let Some(error) = error.as_db_error() {
        return error.hint().map_or(error.message().into(), |hint| format!("{} ({hint})", error.message()));
    }
    let chain = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
