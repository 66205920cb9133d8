//! Sending the traces of tasks that have ended. They wait in memory, so a crash loses those not yet sent.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use guildhall_protocol::AccountPlace;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::hall::Guildhall;

const MOST_WAITING: usize = 100_000;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(3600);
/// A batch ends behind the task with which it passes this.
const BATCH_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Untraced {
    is_wanted: AtomicBool,
    ends: Mutex<VecDeque<AccountPlace>>,
    news: watch::Sender<()>,
    sending: tokio::sync::Mutex<()>,
}

impl Untraced {
    pub fn want(&self, is_wanted: bool) {
        self.is_wanted.store(is_wanted, Ordering::SeqCst);
    }

    pub fn push(&self, end: AccountPlace) {
        let mut ends = self.ends.lock();
        if self.is_wanted.load(Ordering::SeqCst) && ends.len() < MOST_WAITING {
            ends.push_back(end);
            self.news.send_replace(());
        }
    }
}

impl Guildhall {
    pub(super) fn start_tracing(&self) {
        let (engine, mut news) = (Arc::downgrade(&self.0), self.0.instruments.untraced.news.subscribe());
        self.0.team.runtime.spawn(async move {
            let mut wait = FIRST_WAIT;
            while let Some(hall) = engine.upgrade().map(Self::of) {
                let (sent, jitter) = (hall.send_traces().await, hall.0.team.world.jitter());
                drop(hall);
                if let Err(asked) = sent {
                    tokio::time::sleep(wait.mul_f64(1.0 + jitter / 2.0).max(asked.min(LONGEST_ASKED_WAIT))).await;
                } else if news.changed().await.is_err() {
                    return;
                }
                wait = if sent.is_ok() { FIRST_WAIT } else { LONGEST_WAIT.min(wait * 2) };
            }
        });
    }

    /// If some are left, for how long the receiver asks to be left alone.
    pub(super) async fn send_traces(&self) -> Result<(), Duration> {
        let untraced = &self.0.instruments.untraced;
        let (_turn, today) = (untraced.sending.lock().await, self.0.today());
        let Some((collector, config)) = today.collector.as_ref().zip(today.config.traces.as_ref()) else {
            return Ok(());
        };
        loop {
            // Protobuf messages in a row are one message, with all their spans.
            let (mut batch, mut taken) = (Vec::new(), 0);
            while let Some(end) = { untraced.ends.lock().get(taken).copied().filter(|_| batch.len() < BATCH_BYTES) } {
                batch.extend(self.trace_of(end, config).await);
                taken += 1;
            }
            if taken == 0 {
                return Ok(());
            }
            match collector.send(batch).await {
                #[cfg(feature = "otlp")]
                Ok(response) => super::spans::warn_of_rejections(&response),
                #[cfg(not(feature = "otlp"))]
                Ok(_) => {}
                Err(undelivered) => {
                    tracing::warn!(cause = undelivered.cause, again = undelivered.may_pass, "traces did not go out");
                    if undelivered.may_pass {
                        return Err(undelivered.retry_after.unwrap_or_default());
                    }
                }
            }
            untraced.ends.lock().drain(..taken);
        }
    }

    #[cfg(feature = "otlp")]
    async fn trace_of(&self, (end, task): AccountPlace, config: &guildhall_connectors::TracesConfig) -> Vec<u8> {
        super::spans::request(task, &self.handle(task).records().await.unwrap_or_default(), end, config)
    }

    /// Without the feature, a configuration with `[traces]` is refused.
    #[cfg(not(feature = "otlp"))]
    async fn trace_of(&self, _: AccountPlace, _: &guildhall_connectors::TracesConfig) -> Vec<u8> {
        Vec::new()
    }
}
