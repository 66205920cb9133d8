use std::fmt;

use guildhall_blackboard::StoreError;
use guildhall_coordinator::Denied;
use guildhall_coordinator::machine::{Ground, Refusal};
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

    pub(crate) fn config(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Config, message, hint)
    }

    pub(crate) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message, hint)
    }

    /// As a fault of the configuration, at this place in it.
    pub(crate) fn within(self, place: &str) -> Self {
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

#[doc(hidden)]
impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let (kind, hint) = match error {
            StoreError::InUse(_) => (
                ErrorKind::InUse,
                "wait for that one, or stop it with Ctrl-C, which loses nothing; for other work, choose another with --data-dir",
            ),
            StoreError::Newer(_) => (ErrorKind::Store, "upgrade Guildhall; nothing was changed"),
            StoreError::Damaged(_) => (
                ErrorKind::Store,
                "keep a copy of the data directory, and restore a backup or `import` an export into a new one",
            ),
            StoreError::Forbidden(_) => {
                (ErrorKind::Config, "run as the data directory's owner, or give it to this user with `chown -R`")
            }
            StoreError::Io(_) => {
                (ErrorKind::Store, "check the disk's free space and the permissions, then `guildhall resume` goes on")
            }
            StoreError::Unavailable(_) => (
                ErrorKind::Unavailable,
                "nothing recorded is lost; try again when it is back, and look whether a change on its way was made",
            ),
            StoreError::Database(_) => {
                (ErrorKind::Store, "check that its user may create and use the schema `guildhall`, and see its log")
            }
            StoreError::Pooler(_) => {
                (ErrorKind::Store, "connect to PostgreSQL itself, or set the pooler's `pool_mode` to session")
            }
            StoreError::Fenced => (ErrorKind::Store, "try again"),
            StoreError::Closed => {
                let hint = "nothing recorded is lost; try again once it has been started anew";
                return Self::new(ErrorKind::Closed, "Guildhall is stopping, or has stopped", hint);
            }
        };
        Self::new(kind, error.to_string(), hint)
    }
}

#[doc(hidden)]
impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let kind = match refusal.ground {
            Ground::Form => ErrorKind::Invalid,
            Ground::State => ErrorKind::Conflict,
            Ground::Missing => ErrorKind::NotFound,
        };
        Self::new(kind, refusal.reason, refusal.hint)
    }
}

#[doc(hidden)]
impl From<Denied> for Error {
    fn from(denied: Denied) -> Self {
        match denied {
            Denied::NoTask(id) => no_task(&id.to_string()),
            Denied::QueueFull(_) => {
                Self::new(ErrorKind::Busy, denied.to_string(), "try again later, or raise `max_waiting` in [queue]")
            }
            Denied::Refused(refusal) => refusal.into(),
            Denied::Store(error) => error.into(),
        }
    }
}

/// `None` while the database is out of reach. Subscribers are woken when it is back.
pub(crate) fn unless_away<T>(result: Result<T, impl Into<Error>>) -> Result<Option<T>, Error> {
    match result.map_err(Into::into) {
        Err(error) if error.kind == ErrorKind::Unavailable => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn no_task(id: &str) -> Error {
    Error::new(
        ErrorKind::NotFound,
        format!("there is no task `{}`", guildhall_protocol::excerpt(id, 80)),
        "`guildhall list` shows the tasks of this data directory",
    )
}

/// The one of `known` that `written` may be a misspelling of.
pub(crate) fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&written, name);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|name| likeness(name) > 0.8)
}

/// Names the nearest of `known`, or else all of them.
pub(crate) fn did_you_mean<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(written, known.iter().copied()) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of: {}", known.join(", ")),
    }
}
