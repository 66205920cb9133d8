//! A notice says only that a journal has grown. Subscribers read it themselves, so a slow one costs nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use dashmap::DashMap;
use guildhall_protocol::TaskId;
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub struct Notices(Arc<Subscribers>);

#[derive(Default)]
struct Subscribers {
    by_task: DashMap<TaskId, Vec<Subscriber>>,
    closed: AtomicBool,
}

struct Subscriber {
    bell: Arc<Notify>,
    every_record: bool,
}

impl Notices {
    /// Without `every_record`, it wakes only when the task ends, opens a gate or begins or stops waiting.
    pub fn subscribe(&self, task: TaskId, every_record: bool) -> Subscription {
        let bell = Arc::new(Notify::new());
        self.0.by_task.entry(task).or_default().push(Subscriber { bell: bell.clone(), every_record });
        Subscription { notices: self.clone(), task, bell }
    }

    pub fn publish(&self, task: TaskId, milestone: bool) {
        for subscriber in self.0.by_task.get(&task).iter().flat_map(|subscribers| subscribers.iter()) {
            if milestone || subscriber.every_record {
                subscriber.bell.notify_one();
            }
        }
    }

    /// Tells everyone that no journal will grow any more.
    pub fn close(&self) {
        self.0.closed.store(true, Ordering::SeqCst);
        self.0.by_task.iter().for_each(|entry| entry.iter().for_each(|subscriber| subscriber.bell.notify_one()));
    }
}

pub struct Subscription {
    notices: Notices,
    task: TaskId,
    bell: Arc<Notify>,
}

impl Subscription {
    /// Waits for a notice, which may have come since the last call. False once there will be no more.
    pub async fn changed(&self) -> bool {
        if self.notices.0.closed.load(Ordering::SeqCst) {
            return false;
        }
        self.bell.notified().await;
        true
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.notices.0.by_task.remove_if_mut(&self.task, |_, subscribers| {
            subscribers.retain(|subscriber| !Arc::ptr_eq(&subscriber.bell, &self.bell));
            subscribers.is_empty()
        });
    }
}
