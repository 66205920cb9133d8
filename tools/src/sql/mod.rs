//! `sql_query`: one reading statement on the task's spreadsheets, SQLite files and results, or on a PostgreSQL server.

mod answer;
mod cache;
mod catalog;
mod clock;
mod division;
mod empty_lists;
mod listing;
mod maths;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
mod postgres_functions;
#[cfg(feature = "postgres")]
mod postgres_parameters;
#[cfg(feature = "postgres")]
mod postgres_tls;
mod request;
mod space;
mod sqlite;
mod sqlite_schema;
mod statement;
mod statistics;
mod sums;
mod survey;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use guildhall_text::sql::Dialect;
#[cfg(feature = "postgres")]
pub use postgres::Server as PostgresServer;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::catalog::Catalog;
use self::request::Request;
use self::space::Space;
use crate::stop::{Stop, StopOnDrop};
use crate::{DatabaseConfig, Secrets, Tool, ToolContext, ToolError, Workspace};

const QUERY_TIME: Duration = Duration::from_secs(30);
/// Loading a large spreadsheet comes on top of the query.
const CALL_TIME: Duration = Duration::from_secs(300);
const CHECK_THE_SQL: &str = "only one statement that reads, such as SELECT, is allowed";
/// What models write when they mean no database.
const DEFAULT_NAMES: [&str; 8] = ["", "default", "main", "workspace", "results", "sqlite", "null", "none"];

enum Database {
    Sqlite(PathBuf),
    #[cfg(feature = "postgres")]
    Postgres(Arc<postgres::Server>),
    /// A PostgreSQL server that cannot be reached. The cause is told when it is queried, so that tasks which do not
    /// need it can run.
    Unusable(String),
}

/// The configured databases, by name.
#[derive(Clone, Default)]
pub struct Databases(Arc<BTreeMap<String, Database>>);

#[derive(Deserialize, JsonSchema)]
struct SqlQuery {
    sql: String,
    /// Leave out for CSV, XLSX and SQLite files
    database: Option<String>,
    /// Keeps the result as the table results.NAME. A report can show it, in its order
    name: Option<String>,
}

/// A declared query with the values of its parameters.
#[derive(Deserialize, JsonSchema)]
struct BoundQuery {
    sql: String,
    database: Option<String>,
    parameters: Map<String, Value>,
}

impl Databases {
    /// Reads the variables that hold URLs, and connects to nothing. An error is a message and the next step.
    pub fn new(
        configs: &BTreeMap<String, DatabaseConfig>,
        folder_of_config: &Path,
        secrets: &Secrets,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, (String, String)> {
        let mut databases = BTreeMap::new();
        let is_name =
            |text: &str| !text.is_empty() && text.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_');
        for (name, config) in configs {
            let database = match (&config.path, &config.url_env) {
                (Some(path), None) => Database::Sqlite(folder_of_config.join(path)),
                (None, Some(url_env)) if is_name(url_env) => {
                    match variable(url_env).filter(|url| !url.trim().is_empty()) {
                        Some(url) => server(url_env, url.trim(), secrets),
                        None => Database::Unusable(format!(
                            "the variable {url_env} is not set; a person must set it and restart"
                        )),
                    }
                }
                // It may be the URL itself, so it is not repeated.
                (None, Some(_)) => {
                    let next = "put the URL in an environment variable, and give its name: url_env = \"DATABASE_URL\"";
                    return Err((
                        format!("`url_env` of [databases.{name}] is not the name of a variable"),
                        next.into(),
                    ));
                }
                _ => {
                    let next = "give `url_env` for PostgreSQL, or `path` for SQLite";
                    return Err((format!("[databases.{name}] needs exactly one of `url_env` and `path`"), next.into()));
                }
            };
            databases.insert(name.clone(), database);
        }
        Ok(Self(Arc::new(databases)))
    }

    /// The tool `sql_query`. A build without SQL has none.
    pub fn tool(&self) -> Option<Tool> {
        let mut description =
            "Read, count, sum, filter or join data with one SQLite SELECT. Each CSV, Excel, JSON or Parquet file is a \
                               table: sales.csv is `sales`. `SHOW TABLES` lists the columns. 7 / 2 is 3.5, and there \
                               are median(x) and stddev(x)."
                .to_owned();
        if !self.is_empty() {
            description += &format!(" Other values for `database`: {}.", self.names().join(", "));
        }
        let databases = self.clone();
        let run = move |query: SqlQuery, context| databases.clone().run(query, None, context);
        Some(Tool::read_only("sql_query", &description, run).timeout(CALL_TIME).querying(self.clone()))
    }

    /// Checks a declared query, and gives the names of its parameters and the tool that runs it. An error is a message
    /// and the next step.
    ///
    /// The tool is `sql_query` with one more argument, `parameters`. No model is offered that argument, since the
    /// figure check would miss a number that a model passed in it.
    pub fn declare(&self, sql: &str, database: Option<&str>) -> Result<(Vec<String>, Tool), (String, String)> {
        let dialect = match database.and_then(|name| self.0.get(name)) {
            None | Some(Database::Sqlite(_)) => Dialect::Sqlite,
            Some(_) => Dialect::Postgres,
        };
        let names = match Request::parse(sql, None) {
            Ok(Request::Select(query)) => statement::parameter_names(&query.sql, dialect)?,
            Ok(Request::Schema) => Vec::new(),
            Err(error) => return Err((error.to_string(), "put a part of it into a view".into())),
        };
        let databases = self.clone();
        let run = move |BoundQuery { sql, database, parameters }, context| {
            databases.clone().run(SqlQuery { sql, database, name: None }, Some(parameters), context)
        };
        Ok((names, Tool::read_only("sql_query", "Runs a declared query.", run).timeout(CALL_TIME)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn names(&self) -> Vec<String> {
        let name = |(name, database): (&String, &Database)| match database {
            Database::Sqlite(_) => format!("`{name}`"),
            _ => format!("`{name}` (PostgreSQL)"),
        };
        self.0.iter().map(name).collect()
    }

    /// The SQLite files, by name.
    fn files(&self) -> impl Iterator<Item = (&String, &PathBuf)> {
        self.0.iter().filter_map(|(name, database)| match database {
            Database::Sqlite(path) => Some((name, path)),
            _ => None,
        })
    }

    async fn run(
        self,
        query: SqlQuery,
        arguments: Option<Map<String, Value>>,
        context: ToolContext,
    ) -> Result<String, ToolError> {
        let request = Request::parse(&query.sql, arguments)?;
        let answer = self.answer(query.database.unwrap_or_default().trim(), request, context.clone()).await?;
        context.name_kept(&query.name.unwrap_or_default());
        Ok(answer)
    }

    async fn answer(&self, name: &str, request: Request, context: ToolContext) -> Result<String, ToolError> {
        let stop = Stop::default();
        let _on_drop = StopOnDrop(stop.clone());
        let named = self.0.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        match self.0.get(name).or(named.map(|(_, database)| database)) {
            Some(Database::Unusable(why)) => Err(ToolError::failed(format!("cannot use the database `{name}`: {why}"))),
            #[cfg(feature = "postgres")]
            Some(Database::Postgres(server)) => {
                context.note_read(name);
                server.run(name, &request, &context).await
            }
            Some(Database::Sqlite(_)) | None => {
                let databases = self.clone();
                let name = name.to_owned();
                context
                    .in_workspace(move |space, context| databases.in_sqlite(&name, &request, space, context, stop))
                    .await
            }
        }
    }

    fn in_sqlite(
        &self,
        name: &str,
        request: &Request,
        workspace: &Workspace,
        context: &ToolContext,
        stop: Stop,
    ) -> Result<String, ToolError> {
        let catalog = Catalog::of(workspace, self);
        let named = catalog.database(name).transpose()?;
        if named.is_none() && !DEFAULT_NAMES.contains(&name.to_lowercase().as_str()) && catalog.find(name).is_err() {
            let others = catalog.hints().join("\n");
            return Err(ToolError::failed(format!(
                "there is no database `{name}`. Leave `database` out for CSV and XLSX files.\n{others}"
            )));
        }
        Space::open(&catalog, named, context, stop)?.run(request)
    }
}

fn server(variable: &str, url: &str, secrets: &Secrets) -> Database {
    secrets.add(url);
    let unusable = |why: &str| Database::Unusable(format!("the URL in {variable} cannot be used: {why}"));
    #[cfg(feature = "postgres")]
    match postgres::Server::new(url, secrets) {
        Ok(server) => Database::Postgres(Arc::new(server)),
        Err(why) => unusable(&why),
    }
    #[cfg(not(feature = "postgres"))]
    unusable("this build has no support for PostgreSQL; turn on the cargo feature `postgres`")
}

/// Makes a SQLite file by running `script`, whole or not at all. It replaces none.
pub fn create_database(path: &Path, script: &str) -> std::io::Result<()> {
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
    let filled = rusqlite::Connection::open(draft.path()).and_then(|database| database.execute_batch(script));
    filled.map_err(std::io::Error::other)?;
    Ok(draft.persist_noclobber(path).map(drop)?)
}

fn too_slow() -> ToolError {
    let seconds = QUERY_TIME.as_secs();
    ToolError::failed(format!("the query was stopped after {seconds} seconds; check its joins, or narrow it"))
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
