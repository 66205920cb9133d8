//! Ctrl-C and SIGTERM.

use guildhall::{Error, ErrorKind};
use tokio::signal::unix::{Signal, SignalKind, signal};

pub struct Signals([Signal; 2]);

impl Signals {
    pub fn catch() -> Result<Self, Error> {
        let unheard = |error| Error::new(ErrorKind::Config, format!("cannot catch signals: {error}"), "try again");
        Ok(Self([signal(SignalKind::interrupt()).map_err(unheard)?, signal(SignalKind::terminate()).map_err(unheard)?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    }

    /// `None` after a signal. Dropping the work kills its child processes, which Ctrl-C does not reach.
    pub async fn unless_sent<T>(&mut self, work: impl Future<Output = Result<T, Error>>) -> Result<Option<T>, Error> {
        tokio::select! {
            biased;
            () = self.next() => Ok(None),
            done = work => done.map(Some),
        }
    }
}
