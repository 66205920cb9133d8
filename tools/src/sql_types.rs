//! What other crates know of SQL, with or without the feature `sql`.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

/// What the answer to a query ends with if it has found nothing.
pub const NO_ROWS: &str = "[No rows.]";

/// One `[databases.NAME]` of the configuration, with either of its keys.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabaseConfig {
    /// The environment variable that holds a PostgreSQL URL.
    pub url_env: Option<String>,
    /// A SQLite file, relative to the configuration.
    pub path: Option<PathBuf>,
}
