//! Errors that a loop waits out.

use guildhall_protocol::{Error, ErrorKind};

/// `None` while the database is out of reach. Subscribers are woken when it is back.
pub(crate) fn unless_away<T>(result: Result<T, impl Into<Error>>) -> Result<Option<T>, Error> {
    match result.map_err(Into::into) {
        Err(error) if error.kind() == ErrorKind::Unavailable => Ok(None),
        other => other.map(Some),
    }
}
