//! The error of every operation.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What went wrong, and what to do next.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: String,
}

/// What a caller may branch on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The configuration is faulty or incomplete, or a provider refuses its key.
    Config,
    /// The request is faulty.
    Invalid,
    /// A part of the request is past a limit of size.
    TooLarge,
    /// The request does not fit the state of the task or the gate.
    Conflict,
    /// There is no such task, gate, key or version.
    NotFound,
    /// There is no token, or it is not known.
    Unauthorized,
    /// The token's role does not allow it.
    Forbidden,
    /// The queue is full.
    Busy,
    /// The data directory is in use.
    InUse,
    /// The store cannot be read or written.
    Store,
    /// The store's database is out of reach for now.
    Unavailable,
    /// The task failed or was cancelled.
    Failed,
    /// The task waits at a gate.
    NeedsHuman,
    /// The task has not ended yet.
    Unfinished,
    /// The runtime has shut down.
    Closed,
}

impl Error {
    /// An error with its cause and its next step.
    pub fn new(kind: ErrorKind, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    #[doc(hidden)]
    pub fn config(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message, hint)
    }

    #[doc(hidden)]
    pub fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message, hint)
    }

    #[doc(hidden)]
    pub fn no_task(id: &str) -> Self {
        let message = format!("there is no task `{}`", crate::text::excerpt(id, 80));
        Self::new(ErrorKind::NotFound, message, "`guildhall list` shows the tasks of this data directory")
    }

    /// The same error as a fault of the configuration, at this place in it.
    #[doc(hidden)]
    pub fn within(self, place: &str) -> Self {
        Self::config(format!("{place}: {}", self.message), self.hint)
    }

    /// What a caller may branch on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The next step.
    pub fn hint(&self) -> &str {
        &self.hint
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.message, self.hint)
    }
}

/// As `Display`, because this is what a `main` that returns an error prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind)
    }
}

impl std::error::Error for Error {}
