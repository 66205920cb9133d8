//! Operations as JSON, for a command that reaches another process. Both processes must be of one release.

use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    Caller, Context, Operation, catalogue, config, downloads, learning, monitoring, reading, store, task_commands,
    tokens,
};
use crate::{Error, Guildhall};

/// An operation that a command can send to another process. Only `register!` implements this trait, so a command
/// that uses an unregistered operation does not compile.
pub trait Remote: Operation<Reply: Serialize + DeserializeOwned> + Serialize + DeserializeOwned {
    const NAME: &'static str;
}

/// Implements [`Remote`] for the operations of one file, and lists them in that file's `HANDLERS`.
macro_rules! register {
    ($($operation:ident),+ $(,)?) => {
        $(impl $crate::api::Remote for $operation {
            const NAME: &'static str = stringify!($operation);
        })+

        pub(crate) const HANDLERS: &[$crate::api::Handler] = &[$($crate::api::Handler::of::<$operation>()),+];
    };
}
pub(crate) use register;

/// The handlers of all operations that this module registers.
pub fn handlers() -> Vec<Handler> {
    [
        catalogue::HANDLERS,
        config::HANDLERS,
        learning::HANDLERS,
        monitoring::HANDLERS,
        downloads::HANDLERS,
        reading::HANDLERS,
        store::HANDLERS,
        task_commands::HANDLERS,
        tokens::HANDLERS,
    ]
    .concat()
}

/// One operation on its way to another process.
#[derive(Serialize, Deserialize)]
pub struct Request {
    pub operation: String,
    /// The local user's name. A token's name replaces it.
    by: String,
    arguments: Value,
}

impl Request {
    pub fn new<O: Remote>(by: &str, operation: O) -> Result<Self, Error> {
        let arguments = serde_json::to_value(operation)
            .map_err(|error| Error::invalid(format!("cannot send that: {error}"), "use UTF-8 names"))?;
        Ok(Self { operation: O::NAME.into(), by: by.into(), arguments })
    }
}

type JsonReply = BoxFuture<'static, Result<Vec<u8>, Error>>;

/// Serves the requests for one operation.
#[derive(Clone, Copy)]
pub struct Handler {
    pub operation: &'static str,
    run: fn(Context, Value) -> JsonReply,
}

impl Handler {
    pub(crate) const fn of<O: Remote>() -> Self {
        Self { operation: O::NAME, run: run::<O> }
    }

    /// Returns the reply as JSON. `caller` is `None` for a request from the socket in the data directory.
    pub fn serve(self, hall: &Guildhall, caller: Option<&Caller>, request: Request) -> JsonReply {
        let context = match caller {
            Some(caller) => Context::with_token(hall, caller),
            None => Context::local(hall, &request.by),
        };
        (self.run)(context, request.arguments)
    }
}

fn run<O: Remote>(context: Context, arguments: Value) -> JsonReply {
    async move {
        let operation: O = serde_json::from_value(arguments).map_err(|_| other_release())?;
        let reply = context.call(operation).await?;
        serde_json::to_vec(&reply)
            .map_err(|error| Error::invalid(format!("cannot send the reply: {error}"), "use UTF-8 names"))
    }
    .boxed()
}

pub fn other_release() -> Error {
    Error::config(
        "the Guildhall that holds the store does not understand this one",
        "use the same release on both sides",
    )
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    #[test]
    fn no_two_operations_share_a_name() {
        let mut names = BTreeSet::new();
        for handler in super::handlers() {
            assert!(names.insert(handler.operation), "{} is registered twice", handler.operation);
        }
    }
}
