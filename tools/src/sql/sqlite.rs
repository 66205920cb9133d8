//! A SQLite connection on which a model's statement can only read.

use std::path::Path;
use std::time::Instant;

use guildhall_protocol::ColumnKind;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};

use super::answer::Answer;
use super::catalog::DatabaseFile;
use super::statement::Statement;
use super::{CHECK_THE_SQL, QUERY_TIME, Stop, clock, division, maths, quoted, statistics, sums, too_slow};
use crate::results::TypedCell;
use crate::{ToolContext, ToolError};

const MAX_VALUE_BYTES: i32 = 16 << 20;
const STEPS_BETWEEN_CHECKS: i32 = 1_000;
const READING_PRAGMAS: [&str; 7] =
    ["table_info", "table_xinfo", "table_list", "index_list", "index_info", "foreign_key_list", "data_version"];

pub struct Sqlite {
    pub connection: Connection,
    skipped: sums::Skipped,
    stop: Stop,
    has_clock: bool,
}

pub struct Selection {
    pub answer: Answer,
    pub columns: Vec<String>,
}

pub enum Fault {
    /// The schema would help to mend the query.
    Query(String),
    Other(ToolError),
}

impl Sqlite {
    pub fn open(file: &DatabaseFile, stop: Stop) -> Result<Self, ToolError> {
        let name = &file.name;
        let open = || {
            let sqlite = Self::new(read_only(file)?, stop)?;
            sqlite.connection.execute_batch("SELECT count(*) FROM sqlite_schema")?;
            Ok(sqlite)
        };
        open().map_err(|error: rusqlite::Error| {
            let why = match error.sqlite_error_code() {
                Some(ErrorCode::NotADatabase) => {
                    "it is not a SQLite file, or it is encrypted; for a document, call read_file".into()
                }
                Some(ErrorCode::CannotOpen) => "its file is missing or may not be read".into(),
                _ => error.to_string(),
            };
            ToolError::failed(format!("cannot use the database `{name}`: {why}"))
        })
    }

    pub fn new(mut connection: Connection, stop: Stop) -> rusqlite::Result<Self> {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        // Otherwise a misspelt "column" in quotes is silently taken for a string.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)?;
        maths::install(&connection)?;
        let skipped = sums::install(&mut connection)?;
        statistics::install(&mut connection, &skipped)?;
        Ok(Self { skipped, connection, stop, has_clock: false })
    }

    /// Attaches a file, for reading only.
    pub fn attach(&self, path: &Path, schema: &str) -> rusqlite::Result<()> {
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        self.connection.execute(&format!("ATTACH ? AS {}", quoted(schema)), [format!("file:{path}?mode=ro")]).map(drop)
    }

    pub fn select(&mut self, query: &Statement, context: &ToolContext) -> Result<Selection, Fault> {
        if !self.has_clock && self.needs_clock(query)? {
            clock::install(&self.connection, &context.now)?;
            self.has_clock = true;
        }
        let stop = self.stop.clone();
        let start = Instant::now();
        let is_over = move || stop.is_set() || start.elapsed() > QUERY_TIME;
        self.connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(is_over))?;
        self.connection.execute_batch("PRAGMA query_only = ON")?;
        self.connection.authorizer(Some(only_reading))?;
        let selection = self.rows(query, context);
        self.connection.authorizer(None::<fn(AuthContext) -> Authorization>)?;
        let stop = self.stop.clone();
        self.connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || stop.is_set()))?;
        // What the query has missed is added as temporary tables.
        self.connection.execute_batch("PRAGMA query_only = OFF")?;
        selection
    }

    fn needs_clock(&self, query: &Statement) -> rusqlite::Result<bool> {
        let mut texts = vec![query.sql.clone()];
        texts.extend(query.arguments.iter().flat_map(|arguments| arguments.values()).map(ToString::to_string));
        let mut databases = self.connection.prepare("SELECT name FROM pragma_database_list")?;
        for database in databases.query_map([], |row| row.get::<_, String>(0))? {
            let sql = format!("SELECT sql FROM {}.sqlite_schema WHERE type = 'view'", quoted(&database?));
            texts.extend(self.connection.prepare(&sql)?.query_map([], |row| row.get::<_, String>(0))?.flatten());
        }
        Ok(texts.iter().any(|text| clock::may_be_needed_by(text)))
    }

    fn rows(&self, query: &Statement, context: &ToolContext) -> Result<Selection, Fault> {
        let (sql, parameters) = query.for_sqlite();
        let mut statement = self.connection.prepare(&division::made_exact(&sql))?;
        let width = statement.column_count();
        if !statement.readonly() || width == 0 {
            return Err(Fault::Other(ToolError::failed(CHECK_THE_SQL)));
        }
        let columns: Vec<String> = statement.column_names().map(division::as_written).collect();
        let mut answer = Answer::new(&columns, query, context);
        let mut rows = statement.query(params_from_iter(parameters))?;
        while let Some(row) = rows.next()? {
            let values = (0..width).map(|column| row.get_ref(column)).collect::<Result<Vec<_>, _>>()?;
            if !answer.add(values.into_iter().map(cell).collect()) {
                break;
            }
        }
        answer.notes.extend([sums::note(&self.skipped, &context.secrets), division::note(&sql)].into_iter().flatten());
        Ok(Selection { answer, columns })
    }
}

fn only_reading(context: AuthContext) -> Authorization {
    match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => Authorization::Allow,
        AuthAction::Function { function_name } if !matches!(function_name, "load_extension" | "fts3_tokenizer") => {
            Authorization::Allow
        }
        AuthAction::Pragma { pragma_name, .. } if READING_PRAGMAS.contains(&&*pragma_name.to_lowercase()) => {
            Authorization::Allow
        }
        _ => Authorization::Deny,
    }
}

/// Other files can be attached to the connection by their URIs.
pub fn read_only(file: &DatabaseFile) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(&file.path, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)
}

fn cell(value: ValueRef) -> TypedCell {
    Some(match value {
        ValueRef::Null => return None,
        ValueRef::Integer(number) => (ColumnKind::Integer, number.to_string()),
        ValueRef::Real(number) => (ColumnKind::Real, sums::shown(number)),
        ValueRef::Text(text) => (ColumnKind::Text, String::from_utf8_lossy(text).into()),
        ValueRef::Blob(bytes) => (ColumnKind::Text, format!("[{} bytes]", bytes.len())),
    })
}

impl From<ToolError> for Fault {
    fn from(error: ToolError) -> Self {
        Self::Other(error)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{MultipleStatement, SqlInputError, SqliteFailure};
        let (code, message) = match error {
            MultipleStatement => return Self::Other(ToolError::failed(CHECK_THE_SQL)),
            SqlInputError { error, msg, .. } | SqliteFailure(error, Some(msg)) => (Some(error.code), msg),
            other => (other.sqlite_error_code(), other.to_string()),
        };
        Self::Other(match code {
            Some(ErrorCode::OperationInterrupted) => too_slow(),
            Some(ErrorCode::AuthorizationForStatementDenied | ErrorCode::ReadOnly) => ToolError::failed(CHECK_THE_SQL),
            _ if message.starts_with("cannot modify") => ToolError::failed(CHECK_THE_SQL),
            // As from OFFSET count(*) / 2.
            Some(ErrorCode::TypeMismatch) => {
                ToolError::failed(format!("LIMIT and OFFSET need whole numbers. {}", division::KEEPS_FRACTIONS))
            }
            Some(ErrorCode::Unknown) => return Self::Query(message),
            _ => ToolError::failed(format!("the query failed: {message}")),
        })
    }
}
