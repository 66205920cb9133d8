//! Starting the tasks of `[schedules]`, and showing when they are due.

mod listing;
mod runner;

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_protocol::Error;
use parking_lot::Mutex;

use crate::archive::KeyOwner;
use crate::engine::Engine;
use crate::tasks::Tasks;
use crate::versions::Versions;

pub use listing::{ScheduleInfo, ScheduleRun, Timetable};

pub(crate) struct Schedules {
    engine: Arc<Engine>,
    versions: Arc<Versions>,
    tasks: Tasks,
    /// By name, why a schedule's last run could not start.
    failures: Mutex<BTreeMap<String, Error>>,
}

impl Schedules {
    /// The store that an export comes from may have started runs since, which must not be made up for here.
    pub const KEY_OWNER: KeyOwner = KeyOwner {
        owns: |key| key.split('/').next() == Some(runner::SHARED_KEY),
        is_readable: |_, _| true,
        is_imported: false,
    };

    pub fn new(engine: Arc<Engine>, versions: Arc<Versions>, tasks: Tasks) -> Arc<Self> {
        Arc::new(Self { engine, versions, tasks, failures: Mutex::default() })
    }
}
