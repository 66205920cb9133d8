//! The Coordinator's refusals as the errors that users see.

use guildhall_protocol::{Error, ErrorKind};

use crate::Denied;
use crate::machine::{Ground, Refusal};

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
            Denied::NoTask(id) => Self::no_task(&id.to_string()),
            Denied::QueueFull(_) => {
                Self::new(ErrorKind::Busy, denied.to_string(), "try again later, or raise `max_waiting` in [queue]")
            }
            Denied::Refused(refusal) => refusal.into(),
            Denied::Store(error) => error.into(),
        }
    }
}
