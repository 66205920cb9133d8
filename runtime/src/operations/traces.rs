//! Sending the traces of tasks that have ended. They wait in memory, so a crash loses those not yet sent.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use guildhall_protocol::AccountPlace;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::engine::Engine;
use crate::tasks::Tasks;

const MOST_WAITING: usize = 100_000;
const FIRST_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const LONGEST_ASKED_WAIT: Duration = Duration::from_secs(3600);
/// A batch ends behind the task with which it passes this.
const BATCH_BYTES: usize = 1 << 20;

/// The ends of the tasks whose traces have not been sent.
#[derive(Default)]
pub(crate) struct TraceQueue {
    ends: Mutex<VecDeque<AccountPlace>>,
    news: watch::Sender<()>,
}

impl TraceQueue {
    pub fn push(&self, end: AccountPlace) {
        let mut ends = self.ends.lock();
        if ends.len() < MOST_WAITING {
            ends.push_back(end);
            self.news.send_replace(());
        }
    }
}

pub(crate) struct Traces {
    engine: Arc<Engine>,
    #[cfg_attr(not(feature = "otlp"), expect(dead_code))]
    tasks: Tasks,
    queue: Arc<TraceQueue>,
    /// Held while sending, so that no trace goes twice.
    sending: tokio::sync::Mutex<()>,
}

impl Traces {
    pub fn new(engine: Arc<Engine>, tasks: Tasks, queue: Arc<TraceQueue>) -> Arc<Self> {
        Arc::new(Self { engine, tasks, queue, sending: Default::default() })
    }

    /// Sends traces for as long as `self` is there.
    pub fn start(self: &Arc<Self>) {
        let weak = Arc::downgrade(self);
        let mut news = self.queue.news.subscribe();
        self.engine.spawn(async move {
            let mut wait = FIRST_WAIT;
            while let Some(traces) = weak.upgrade() {
                let sent = traces.send().await;
                let jitter = traces.engine.world().jitter();
                drop(traces);
                if let Err(asked) = sent {
                    tokio::time::sleep(wait.mul_f64(1.0 + jitter / 2.0).max(asked.min(LONGEST_ASKED_WAIT))).await;
                } else if news.changed().await.is_err() {
                    return;
                }
                wait = if sent.is_ok() { FIRST_WAIT } else { LONGEST_WAIT.min(wait * 2) };
            }
        });
    }

    /// Sends the waiting traces. If some are left, the error is the time for which the receiver asks to be left alone.
    pub async fn send(&self) -> Result<(), Duration> {
        let _turn = self.sending.lock().await;
        let current = self.engine.current_config();
        let Some((collector, config)) = current.collector.as_ref().zip(current.config.traces.as_ref()) else {
            self.queue.ends.lock().clear();
            return Ok(());
        };
        loop {
            // Protobuf messages in a row are one message, with all their spans.
            let mut batch = Vec::new();
            let mut taken = 0;
            while let Some(end) = { self.queue.ends.lock().get(taken).copied().filter(|_| batch.len() < BATCH_BYTES) } {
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
            self.queue.ends.lock().drain(..taken);
        }
    }

    #[cfg(feature = "otlp")]
    async fn trace_of(&self, (end, task): AccountPlace, config: &guildhall_connectors::TracesConfig) -> Vec<u8> {
        super::spans::request(task, &self.tasks.records(task).await.unwrap_or_default(), end, config)
    }

    /// Without the feature, a configuration with `[traces]` is refused.
    #[cfg(not(feature = "otlp"))]
    async fn trace_of(&self, _: AccountPlace, _: &guildhall_connectors::TracesConfig) -> Vec<u8> {
        Vec::new()
    }
}
