//! One connection for each call, so that nothing a statement sets can outlive it.

use std::pin::pin;
use std::time::Duration;

use futures::TryStreamExt;
use guildhall_protocol::ColumnKind;
use jiff::ZonedDateTime;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::Type;
use tokio_postgres::{CancelToken, Client, Config, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::answer::{self, Answer, Entry};
use super::postgres_tls::Trust;
use super::request::Request;
use super::statement::Statement;
use super::{CHECK_THE_SQL, QUERY_TIME, division, postgres_functions, postgres_parameters, sums, too_slow};
use crate::results::TypedCell;
use crate::{Secrets, ToolContext, ToolError};

const CONNECT_TIME: Duration = Duration::from_secs(10);
const ROWS_AT_ONCE: usize = 5_000;
const ONLY_ITS_OWN: &str = "PostgreSQL has only its own tables. To join one with a spreadsheet or a result, query it with a \
                            `name`, and then query results.NAME with `database` left out.";
const TABLES: &str = "
    SELECT c.oid::regclass::text,
           '(' || string_agg(concat(
               quote_ident(a.attname), ' ', format_type(a.atttypid, NULL),
               ' /* ' || left(col_description(c.oid, a.attnum), 200) || ' */'), ', ' ORDER BY a.attnum)
           || coalesce((SELECT ', ' || string_agg(pg_get_constraintdef(k.oid, true), ', ' ORDER BY k.contype DESC, k.conname)
                        FROM pg_constraint k WHERE k.conrelid = c.oid AND k.contype IN ('p', 'f')), '')
           || ')' || coalesce(' /* ' || left(obj_description(c.oid, 'pg_class'), 400) || ' */', '')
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
        let (client, mut running) = self.connect(name).await?;
        // A statement can lift the server's limit on time, and a network can fall silent.
        let result = tokio::time::timeout(QUERY_TIME + CONNECT_TIME, ask(&client, request, context)).await;
        let result = result.map_err(|_| too_slow())?;
        running.cancel = None;
        result
    }

    pub(super) async fn tables(&self, name: &str) -> Result<Vec<Entry>, ToolError> {
        let (client, mut running) = self.connect(name).await?;
        // A pooler keeps a prepared statement on one connection only within a transaction.
        client.batch_execute("BEGIN READ ONLY").await.map_err(failed)?;
        let tables = tables(&client).await.map_err(failed);
        running.cancel = None;
        tables
    }

    async fn connect(&self, name: &str) -> Result<(Client, Running), ToolError> {
        let unusable = |why: String| ToolError::failed(format!("cannot use the database `{name}`: {why}"));
        let tls = self.trust.connector().map_err(unusable)?;
        let connecting = tokio::time::timeout(CONNECT_TIME, self.config.connect(tls.clone())).await;
        let connected = connecting.map_err(|_| unusable("the server does not answer".into()))?;
        let (client, connection) = connected.map_err(|error| unusable(causes(&error)))?;
        let cancel = Some((client.cancel_token(), tls));
        Ok((client, Running { cancel, driver: tokio::spawn(connection).abort_handle() }))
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
    // With the second setting the server ends each string where the lexer does, which the function check relies on.
    let begin = format!(
        "BEGIN READ ONLY; SET LOCAL statement_timeout = {}; SET LOCAL standard_conforming_strings = on; SAVEPOINT start",
        QUERY_TIME.as_millis()
    );
    client.batch_execute(&begin).await.map_err(failed)?;
    set_time_zone(client, &context.now).await.map_err(failed)?;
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
            let is_table = error.code() == Some(&SqlState::UNDEFINED_TABLE);
            let hint = if is_table { format!("\n{ONLY_ITS_OWN}") } else { String::new() };
            ToolError::failed(format!("{}\n{schema}{hint}", causes(&error)))
        }
        Some(&SqlState::UNDEFINED_FUNCTION) if causes(&error).contains("median(") => {
            ToolError::failed("PostgreSQL has no median(x); write percentile_cont(0.5) WITHIN GROUP (ORDER BY x)")
        }
        Some(&SqlState::SYNTAX_ERROR | &SqlState::READ_ONLY_SQL_TRANSACTION | &SqlState::FEATURE_NOT_SUPPORTED) => {
            ToolError::failed(format!("{}; {CHECK_THE_SQL}", causes(&error)))
        }
        _ => failed(error),
    })
}

/// Sets the zone by its name or, if it has none that the server knows, by today's offset. The savepoint `start` then
/// lies behind the setting.
async fn set_time_zone(client: &Client, now: &ZonedDateTime) -> Result<(), tokio_postgres::Error> {
    let set = async |zone: String| client.batch_execute(&format!("SET LOCAL TIME ZONE {zone}; SAVEPOINT start")).await;
    if let Some(name) = now.time_zone().iana_name() {
        if set(format!("'{}'", name.replace('\'', "''"))).await.is_ok() {
            return Ok(());
        }
        client.batch_execute("ROLLBACK TO start").await?;
    }
    set(format!("INTERVAL '{}' HOUR TO MINUTE", now.strftime("%:z"))).await
}

async fn select(client: &Client, query: &Statement, context: &ToolContext) -> Result<String, tokio_postgres::Error> {
    // The server prepares one statement only, and a cursor takes only a query. That also bars COPY and DO, which a
    // read-only transaction allows.
    postgres_parameters::execute(client, "DECLARE answer NO SCROLL CURSOR FOR", query).await?;
    let at_once = query.sample_rows.map_or(ROWS_AT_ONCE, |rows| rows + 1);
    let fetch = format!("FETCH {at_once} FROM answer");
    let statement = client.prepare(&fetch).await?;
    let columns = statement.columns();
    let mut answer = Answer::new(&columns.iter().map(|column| column.name()).collect::<Vec<_>>(), query, context);
    let mut fetched = at_once;
    while fetched == at_once {
        fetched = 0;
        // A simple query has the server write every type as text.
        let mut messages = pin!(client.simple_query_raw(&fetch).await?);
        while let Some(message) = messages.try_next().await? {
            let SimpleQueryMessage::Row(row) = message else { continue };
            let cells = columns.iter().enumerate().map(|(at, column)| Ok(cell(row.try_get(at)?, column.type_())));
            if !answer.add(cells.collect::<Result<_, tokio_postgres::Error>>()?) {
                break;
            }
            fetched += 1;
        }
    }
    answer.notes.extend(division::note_for_postgres(&query.sql));
    Ok(answer.finish(context))
}

fn cell(text: Option<&str>, kind: &Type) -> TypedCell {
    let text = text?;
    Some(match *kind {
        Type::INT2 | Type::INT4 | Type::INT8 => (ColumnKind::Integer, text.into()),
        Type::NUMERIC if !text.contains('.') => (ColumnKind::Integer, text.into()),
        Type::NUMERIC => (ColumnKind::Real, text.into()),
        Type::FLOAT4 | Type::FLOAT8 => (ColumnKind::Real, text.parse().map_or(text.into(), sums::shown)),
        Type::BOOL => (ColumnKind::Boolean, (text == "t").to_string()),
        _ => (ColumnKind::Text, text.into()),
    })
}

fn failed(error: tokio_postgres::Error) -> ToolError {
    ToolError::failed(format!("the query failed: {}", causes(&error)))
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
