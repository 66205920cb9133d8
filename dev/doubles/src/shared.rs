//! The state that all the doubles of one test share.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use guildhall_bus::Bus;
use guildhall_protocol::{Envelope, Millis};
use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::disk::Disk;
use crate::script::{Caller, Performance};
use crate::wire::Wire;

type Delayed = (Bus, Envelope, Duration);

/// What outlives a crash: the disk, the outside world, and the test's own notes.
pub struct Shared {
    pub disk: Arc<Disk>,
    pub script: Mutex<Performance>,
    pub wire: Mutex<Wire>,
    /// Counts whatever happens, to tell when nothing does.
    pub stirs: AtomicU64,
    started: Mutex<BTreeMap<Caller, usize>>,
    /// How many processes have been started.
    pub lives: AtomicU64,
    /// The virtual time at which the last process ended.
    pub clock: AtomicU64,
    /// The time that passes before the next process starts, in milliseconds.
    pub downtime: AtomicU64,
    delayed: Mutex<Option<mpsc::UnboundedSender<Delayed>>>,
}

impl Shared {
    pub fn new(disk: Disk, now: Millis) -> Arc<Self> {
        Arc::new(Self {
            disk: Arc::new(disk),
            script: Mutex::default(),
            wire: Mutex::default(),
            stirs: AtomicU64::new(0),
            started: Mutex::default(),
            lives: AtomicU64::new(0),
            clock: AtomicU64::new(now.0),
            downtime: AtomicU64::new(0),
            delayed: Mutex::default(),
        })
    }

    /// From now on, delayed messages are delivered from this thread, which must be the actors'.
    pub fn start_courier(&self) {
        *self.delayed.lock() = Some(courier());
    }

    pub fn stop_courier(&self) {
        self.delayed.lock().take();
    }

    pub fn stir(&self) {
        self.stirs.fetch_add(1, Ordering::SeqCst);
        self.disk.stirred.notify_one();
    }

    /// Whether a call that leaves a trace may start: not in a dead process. It checks the commit rule as well.
    pub fn may_start(&self, caller: &Caller) -> bool {
        if self.disk.has_crashed() {
            return false;
        }
        let recorded = self.disk.state().began.get(caller).copied();
        let mut started = self.started.lock();
        let started = started.entry(caller.clone()).or_default();
        *started += 1;
        let has_coordinator = !self.disk.state().commits.is_empty();
        if has_coordinator && *started > recorded.unwrap_or(0) {
            self.script
                .lock()
                .fault
                .get_or_insert(format!("a call of {caller:?} started before its record was on disk"));
        }
        true
    }

    pub fn delay(&self, bus: Bus, envelope: Envelope, delay: Duration) {
        if let Some(courier) = &*self.delayed.lock() {
            let _ = courier.send((bus, envelope, delay));
        }
    }
}

fn courier() -> mpsc::UnboundedSender<Delayed> {
    let (courier, mut letters) = mpsc::unbounded_channel::<Delayed>();
    actix::spawn(async move {
        while let Some((bus, envelope, delay)) = letters.recv().await {
            actix::spawn(async move {
                tokio::time::sleep(delay).await;
                let _ = bus.deliver(envelope);
            });
        }
    });
    courier
}
