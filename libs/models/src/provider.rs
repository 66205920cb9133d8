//! The line in front of a provider, and its breaker.
//!
//! While the provider is well, `window` calls go through at once. In trouble only probes do, at growing intervals.
//! After the first answer the window starts small, and grows by one with each answer up to the configured limit.
//!
//! A failure does not show whether the provider or the request is at fault. So requests that have not failed yet have
//! a line and a probe of their own, and a request that fails while others are answered does not trip the breaker.

use std::sync::Arc;
use std::time::Duration;

use guildhall_protocol::{WaitCause, Waiting};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::model::Cause;
use crate::{Failure, ModelError, SharedModel};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(3600);
/// A probe that takes longer than this, or than the pause, no longer keeps the next one back.
const PROBE_PATIENCE: Duration = Duration::from_secs(10);
/// When both lines are due to probe, this lets the untried request go first.
const HEAD_START: Duration = Duration::from_millis(10);
/// So many untried requests in a row may probe with no pause between them, if each fails as a bad request would.
const QUICK_PROBES: u32 = 8;
/// How often a request may fail while others are answered. It takes three minutes, which outlasts most flaky spells.
const MAX_OWN_FAILURES: u32 = 8;

pub struct Provider {
    name: String,
    health: Mutex<Health>,
    /// Their fairness is the queue. Only a caller that holds one waits for `changed`.
    untried_line: tokio::sync::Mutex<()>,
    failed_line: tokio::sync::Mutex<()>,
    changed: Notify,
}

/// How fast a provider may be asked. Calls are spaced evenly, since providers count in less than a minute too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rate {
    pub requests_per_minute: Option<f64>,
    pub tokens_per_minute: Option<f64>,
}

fn share_of_minute(used: f64, limit: Option<f64>) -> Duration {
    let share = limit.map(|limit| Duration::try_from_secs_f64(60.0 * used / limit).unwrap_or(Duration::MAX));
    share.unwrap_or_default().min(LONGEST_RETRY_AFTER)
}

struct Health {
    max_concurrency: usize,
    max_retries: u32,
    rate: Rate,
    next_request: Instant,
    next_tokens: Instant,
    model: SharedModel,
    in_flight: usize,
    /// Those of them whose request has failed before. They leave one place in the window to the others.
    failed_in_flight: usize,
    window: usize,
    /// Slots are numbered from 1, in the order in which they are given.
    slots_given: u64,
    /// The highest number of a slot whose call was answered, or 0.
    newest_answered: u64,
    /// With a reply, or with an error that shows a server is there.
    has_answered: bool,
    trouble: Option<Trouble>,
    tripped: CancellationToken,
}

struct Trouble {
    since: Instant,
    waiting: Waiting,
    /// Only the probes of untried requests put this one off, so a request that always fails holds nobody up.
    untried: Probing,
    /// Every probe puts this one off.
    failed: Probing,
    quick_probes_left: u32,
}

#[derive(Clone, Copy)]
struct Probing {
    pause: Duration,
    next: Instant,
}

impl Trouble {
    fn put_off(&mut self, by_untried: bool, change: impl Fn(&mut Probing)) {
        change(&mut self.failed);
        if by_untried {
            change(&mut self.untried);
        }
    }
}

/// How one request has fared at one provider.
#[derive(Clone, Copy, Debug, Default)]
pub struct Failures {
    /// How many slots had been given when the request first failed, and from then on when it last lost its slot.
    slots_given: Option<u64>,
    /// The slots that it has lost by failing.
    rounds: u32,
    /// Those of the rounds before which another request was answered.
    own: u32,
    not_before: Option<Instant>,
}

impl Failures {
    /// Whether the provider has answered other requests between so many failures of this one that it never will this.
    pub fn is_hopeless(&self) -> bool {
        self.own >= MAX_OWN_FAILURES
    }

    /// Whether it has failed once while others were answered, and again since. With no others left, more cannot be known.
    pub fn is_suspect(&self) -> bool {
        self.own > 0 && self.rounds > 1
    }

    fn is_untried(&self) -> bool {
        self.rounds == 0
    }
}

impl Provider {
    pub fn new(name: impl Into<String>, model: SharedModel, max_concurrency: usize, max_retries: u32) -> Arc<Self> {
        let health = Health {
            max_concurrency,
            max_retries,
            rate: Rate::default(),
            next_request: Instant::now(),
            next_tokens: Instant::now(),
            model,
            in_flight: 0,
            failed_in_flight: 0,
            window: max_concurrency,
            slots_given: 0,
            newest_answered: 0,
            has_answered: false,
            trouble: None,
            tripped: CancellationToken::new(),
        };
        Arc::new(Self {
            name: name.into(),
            health: Mutex::new(health),
            untried_line: Default::default(),
            failed_line: Default::default(),
            changed: Notify::new(),
        })
    }

    pub fn limited_to(self: Arc<Self>, rate: Rate) -> Arc<Self> {
        self.health.lock().rate = rate;
        self
    }

    pub fn max_concurrency(&self) -> usize {
        self.health.lock().max_concurrency
    }

    /// Takes the limits of `newer`, and keeps its own line and its calls in flight.
    pub fn adopt(&self, newer: &Self, client_too: bool) {
        let newer = newer.health.lock();
        let Health { max_concurrency, max_retries, rate, ref model, .. } = *newer;
        let mut health = self.health.lock();
        if health.window >= health.max_concurrency.min(max_concurrency) && health.trouble.is_none() {
            health.window = max_concurrency;
        }
        health.max_concurrency = max_concurrency;
        health.max_retries = max_retries;
        health.rate = rate;
        drop(health);
        if client_too { self.replace(model.clone()) } else { self.changed.notify_waiters() }
    }

    /// For how long it has been in trouble: zero if it is well, and `None` if no call has shown either.
    pub fn down_for(&self) -> Option<Duration> {
        let health = self.health.lock();
        let down = health.trouble.as_ref().map(|trouble| trouble.since.elapsed().max(Duration::from_nanos(1)));
        down.or((health.newest_answered > 0).then_some(Duration::ZERO))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The client. A call that belongs to a task needs a [`Slot`] first.
    pub fn model(&self) -> SharedModel {
        self.health.lock().model.clone()
    }

    pub fn trouble(&self) -> Option<Waiting> {
        self.health.lock().trouble.as_ref().map(|trouble| trouble.waiting.clone())
    }

    /// Swaps the client, as for a new key, and probes at once.
    pub fn replace(&self, model: SharedModel) {
        let mut health = self.health.lock();
        health.model = model;
        if let Some(trouble) = &mut health.trouble {
            trouble.put_off(true, |probing| probing.next = Instant::now());
            trouble.waiting.cause = WaitCause::Outage;
        }
        self.changed.notify_waiters();
    }

    /// Waits for a slot while the provider is well. In trouble it gives the probe, if that is due, or nothing. A
    /// request that has to pause after a failure gets nothing either.
    pub async fn enter(self: &Arc<Self>, failures: Failures) -> Option<Slot> {
        if failures.not_before.is_some_and(|pause_ends| pause_ends > Instant::now()) {
            return None;
        }
        let tripped = self.health.lock().tripped.clone();
        tokio::select! {
            biased;
            () = tripped.cancelled() => self.try_take(failures).ok(),
            slot = self.wait(failures) => Some(slot),
        }
    }

    /// Waits for a slot however long the trouble lasts.
    pub async fn wait(self: &Arc<Self>, failures: Failures) -> Slot {
        if let Some(pause_ends) = failures.not_before {
            tokio::time::sleep_until(pause_ends).await;
        }
        let line = if failures.is_untried() { &self.untried_line } else { &self.failed_line };
        let _first_in_line = line.lock().await;
        loop {
            let changed = self.changed.notified();
            match self.try_take(failures) {
                Ok(slot) => return slot,
                Err(Some(next_probe)) => drop(tokio::time::timeout_at(next_probe, changed).await),
                Err(None) => changed.await,
            }
        }
    }

    /// Without a slot, it gives the time of the next probe if that is what is in the way.
    fn try_take(self: &Arc<Self>, failures: Failures) -> Result<Slot, Option<Instant>> {
        let health = &mut *self.health.lock();
        let now = Instant::now();
        let is_untried = failures.is_untried();
        match &mut health.trouble {
            None if health.in_flight >= health.window => return Err(None),
            None if !is_untried && health.failed_in_flight + 1 >= health.window.max(2) => return Err(None),
            None => {}
            Some(trouble) => {
                let due = if is_untried { trouble.untried.next } else { trouble.failed.next + HEAD_START };
                if due > now {
                    return Err(Some(due));
                }
                if health.in_flight >= health.max_concurrency {
                    return Err(None);
                }
                trouble.put_off(is_untried, |probing| probing.next = now + probing.pause.max(PROBE_PATIENCE));
            }
        }
        health.in_flight += 1;
        health.failed_in_flight += usize::from(!is_untried);
        health.slots_given += 1;
        Ok(Slot { provider: self.clone(), number: health.slots_given, is_probe: health.trouble.is_some(), is_untried })
    }
}

/// The right to have one call in flight.
pub struct Slot {
    provider: Arc<Provider>,
    number: u64,
    is_probe: bool,
    is_untried: bool,
}

impl Slot {
    pub fn model(&self) -> SharedModel {
        self.provider.model()
    }

    /// Whether this call is to find out if the provider is back.
    pub fn is_probe(&self) -> bool {
        self.is_probe && self.provider.health.lock().trouble.is_some()
    }

    /// Books a request of about this many input tokens, and says how long it must wait for its turn.
    pub fn book(&self, tokens: u32) -> Duration {
        let mut health = self.provider.health.lock();
        let now = Instant::now();
        let start = now.max(health.next_request).max(health.next_tokens);
        health.next_request = start + share_of_minute(1.0, health.rate.requests_per_minute);
        health.next_tokens = start + share_of_minute(tokens.into(), health.rate.tokens_per_minute);
        start - now
    }

    /// Counts tokens that a request used beyond what was booked.
    pub fn used_more(&self, tokens: u32) {
        let mut health = self.provider.health.lock();
        let more = share_of_minute(tokens.into(), health.rate.tokens_per_minute);
        health.next_tokens += more;
    }

    /// How long to wait before trying again in this slot after `tries` tries, if at all. `jitter` is from 0 to 1.
    pub fn retry_in(&self, error: &ModelError, tries: u32, jitter: f64, failures: &mut Failures) -> Option<Duration> {
        let mut health = self.provider.health.lock();
        failures.slots_given.get_or_insert(health.slots_given);
        health.has_answered |= matches!(error.failure, Failure::Busy | Failure::Refused);
        let is_hopeless = error.failure == Failure::Refused
            || ((error.failure == Failure::Unreachable || error.cause == Cause::Silence) && !health.has_answered);
        if is_hopeless || health.trouble.is_some() || tries > health.max_retries || !failures.is_untried() {
            return None;
        }
        let backoff = Duration::from_millis(250 << tries.min(5)).mul_f64(1.0 - jitter / 4.0);
        Some(error.retry_after.unwrap_or(backoff)).filter(|delay| *delay <= LONGEST_PAUSE)
    }

    /// The provider is well, even if it did not like this request.
    pub fn answered(self) {
        let mut health = self.provider.health.lock();
        health.has_answered = true;
        health.newest_answered = health.newest_answered.max(self.number);
        // Calls that hang since before the trouble must not fill the whole window.
        health.window = (health.window.max(health.in_flight) + 1).min(health.max_concurrency);
        if health.trouble.take().is_some() {
            health.tripped = CancellationToken::new();
            tracing::info!(provider = self.provider.name, "the provider is back");
        }
    }

    /// Gives the slot up after the last retry. If a call that began after this request's previous failure has been
    /// answered, the request pauses alone. Otherwise every caller is held back until a probe gets through.
    pub fn failed(self, error: &ModelError, failures: &mut Failures) {
        let mut health = self.provider.health.lock();
        let others_are_answered = failures.slots_given.is_some_and(|before| health.newest_answered > before);
        let is_own = others_are_answered && error.may_be_the_requests_own();
        failures.slots_given = Some(health.slots_given);
        failures.rounds = failures.rounds.saturating_add(1);
        failures.own += u32::from(is_own);
        // Without a pause, a request that always fails would trip the breaker again after each answer to another.
        let pause = (FIRST_PAUSE * (1 << failures.rounds.min(5))).min(LONGEST_PAUSE);
        failures.not_before = others_are_answered.then(|| Instant::now() + pause);
        if !is_own || (self.is_probe && health.trouble.is_some()) {
            self.trip(&mut health, error);
        }
    }

    fn trip(&self, health: &mut Health, error: &ModelError) {
        let cause = match error.failure {
            Failure::Refused => WaitCause::Refused,
            _ if health.has_answered => WaitCause::Outage,
            _ => WaitCause::Unreachable,
        };
        let waiting = Waiting { cause, reason: format!("provider `{}`: {error}", self.provider.name).into() };
        let now = Instant::now();
        let asked = error.retry_after.unwrap_or_default().min(LONGEST_RETRY_AFTER);
        let after = |pause: Duration| Probing { pause, next: now + pause.max(asked) };
        let is_news = health.trouble.as_ref().is_none_or(|trouble| trouble.waiting.cause != cause);
        match &mut health.trouble {
            None => {
                let untried = after(if error.may_be_the_requests_own() { Duration::ZERO } else { FIRST_PAUSE });
                health.trouble = Some(Trouble {
                    since: now,
                    waiting,
                    untried,
                    failed: after(FIRST_PAUSE),
                    quick_probes_left: QUICK_PROBES,
                });
            }
            Some(trouble) if self.is_probe => {
                let doubled = |pause: Duration| (pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
                let is_quick = self.is_untried && error.may_be_the_requests_own() && trouble.quick_probes_left > 0;
                trouble.put_off(self.is_untried && !is_quick, |probing| *probing = after(doubled(probing.pause)));
                if is_quick {
                    trouble.quick_probes_left -= 1;
                    trouble.untried.next = now;
                }
                trouble.untried.next = trouble.untried.next.max(now + asked);
                trouble.waiting = waiting;
            }
            // A call from before the trouble brings no news.
            Some(_) => return,
        }
        if is_news {
            tracing::warn!(provider = self.provider.name, %error, "tasks wait for the provider");
        }
        health.window = 1;
        health.tripped.cancel();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut health = self.provider.health.lock();
        health.in_flight -= 1;
        health.failed_in_flight -= usize::from(!self.is_untried);
        drop(health);
        self.provider.changed.notify_waiters();
    }
}
