//! What other crates know of SQL, with or without the feature `sql`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// What the answer to a query ends with if it has found nothing.
pub const NO_ROWS: &str = "[No rows.]";

/// What a tool adds to its error if it was used on a table.
pub const USE_SQL: &str = "To read, filter or add up a table, call sql_query.";
pub const SPREADSHEETS: [&str; 7] = ["csv", "tsv", "xlsx", "xlsm", "xlsb", "xls", "ods"];
/// The kinds of document that a text or a query may name without their extension.
pub const DOCUMENTS: [&str; 7] = ["md", "txt", "pdf", "docx", "pptx", "eml", "html"];
/// Programs write these, and not only for data. So a spreadsheet or a database's table keeps a name that one also has.
const RECORDS: [&str; 4] = ["json", "jsonl", "ndjson", "parquet"];
/// These are tables only by their whole path.
#[cfg(feature = "sql")]
const MARKUP: [&str; 5] = ["html", "htm", "mht", "mhtml", "xml"];
const DATABASES: [&str; 4] = ["db", "sqlite", "sqlite3", "db3"];

/// Whether the file is, by its name, of a kind that is better queried than read.
pub fn holds_tables(path: &str) -> bool {
    is_spreadsheet(path) || is_database(path) || (holds_records(path) && !has_extension(path, &["json"]))
}

pub fn is_spreadsheet(path: &str) -> bool {
    has_extension(path, &SPREADSHEETS)
}

pub fn is_database(path: &str) -> bool {
    has_extension(path, &DATABASES)
}

pub fn holds_records(path: &str) -> bool {
    has_extension(path, &RECORDS)
}

/// Whether a query may name the file as a table.
#[cfg(feature = "sql")]
pub fn may_be_a_table(path: &str) -> bool {
    is_spreadsheet(path) || holds_records(path) || has_extension(path, &MARKUP)
}

pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension.to_lowercase().as_str()))
}

/// One `[databases.NAME]` of the configuration, with either of its keys.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabaseConfig {
    /// The environment variable that holds a PostgreSQL URL.
    pub url_env: Option<String>,
    /// A SQLite file, relative to the configuration.
    pub path: Option<PathBuf>,
}

/// The start of a table.
pub struct FirstRows {
    /// Those of the query that gives the table, in JSON.
    pub arguments: String,
    /// Its file or database.
    pub read_from: String,
    pub rows: String,
}
