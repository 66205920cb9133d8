//! A notice says only that a journal or a draft has grown. Subscribers read it themselves, so a slow one costs nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use dashmap::DashMap;
use guildhall_protocol::TaskId;
use tokio::sync::Notify;

#[derive(Clone, Default)]
pub struct Notices(Arc<Topics>);

#[derive(Default)]
struct Topics {
    by_task: DashMap<TaskId, Topic>,
    drafts_begun: AtomicU64,
    closed: AtomicBool,
}

#[derive(Default)]
struct Topic {
    subscribers: Vec<Arc<Subscriber>>,
    /// A finished draft stays while there are subscribers, who may not have read its end.
    draft: Option<Draft>,
}

struct Draft {
    number: u64,
    step: String,
    text: String,
    is_finished: bool,
}

/// What wakes a subscriber. Each includes the ones before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    /// The task ends, opens a gate, or begins or stops waiting.
    Milestone,
    Record,
    Text,
}

struct Subscriber {
    wanted: News,
    wakeup: Notify,
    has_records: AtomicBool,
}

impl Topic {
    fn wake(&self, news: News) {
        for subscriber in self.subscribers.iter().filter(|subscriber| news <= subscriber.wanted) {
            subscriber.has_records.fetch_or(news != News::Text, Ordering::SeqCst);
            subscriber.wakeup.notify_one();
        }
    }
}

impl Notices {
    pub fn subscribe(&self, task: TaskId, wanted: News) -> Subscription {
        let subscriber = Arc::new(Subscriber { wanted, wakeup: Notify::new(), has_records: AtomicBool::new(true) });
        let mut topic = self.0.by_task.entry(task).or_default();
        topic.subscribers.push(subscriber.clone());
        let stale = topic.draft.as_ref().filter(|draft| draft.is_finished);
        let read = stale.map(|draft| (draft.number, draft.text.len()));
        Subscription { notices: self.clone(), task, subscriber, read }
    }

    pub fn publish(&self, task: TaskId, news: News) {
        if let Some(topic) = self.0.by_task.get(&task) {
            topic.wake(news);
        }
    }

    /// Begins a provisional text, which replaces the task's last one.
    pub fn draft(&self, task: TaskId, step: &str) -> DraftWriter {
        let number = self.0.drafts_begun.fetch_add(1, Ordering::SeqCst);
        let draft = Draft { number, step: step.into(), text: String::new(), is_finished: false };
        self.0.by_task.entry(task).or_default().draft = Some(draft);
        DraftWriter { notices: self.clone(), task, number }
    }

    /// Tells everyone that no journal will grow any more.
    pub fn close(&self) {
        self.0.closed.store(true, Ordering::SeqCst);
        self.wake_all();
    }

    pub fn wake_all(&self) {
        self.0.by_task.iter().for_each(|topic| topic.wake(News::Milestone));
    }

    /// Changes a topic, and forgets it once nobody reads or writes there.
    fn leave(&self, task: TaskId, change: impl FnOnce(&mut Topic)) {
        self.0.by_task.remove_if_mut(&task, |_, topic| {
            change(topic);
            topic.subscribers.is_empty() && topic.draft.as_ref().is_none_or(|draft| draft.is_finished)
        });
    }
}

/// Writes one draft, until it is dropped.
pub struct DraftWriter {
    notices: Notices,
    task: TaskId,
    number: u64,
}

impl DraftWriter {
    pub fn write(&self, text: &str) {
        if let Some(mut topic) = self.notices.0.by_task.get_mut(&self.task)
            && let Some(draft) = topic.draft.as_mut().filter(|draft| draft.number == self.number)
        {
            draft.text.push_str(text);
            topic.wake(News::Text);
        }
    }
}

impl Drop for DraftWriter {
    fn drop(&mut self) {
        self.notices.leave(self.task, |topic| {
            if let Some(draft) = &mut topic.draft
                && draft.number == self.number
            {
                draft.is_finished = true;
            }
        });
    }
}

/// What a draft has gained since a subscriber last looked.
pub struct DraftDelta {
    pub step: String,
    pub text: String,
    pub is_first: bool,
}

pub struct Subscription {
    notices: Notices,
    task: TaskId,
    subscriber: Arc<Subscriber>,
    /// The number of a draft, and how many of its bytes.
    read: Option<(u64, usize)>,
}

impl Subscription {
    /// Waits for a notice, which may have come since the last call. False once there will be no more.
    pub async fn changed(&self) -> bool {
        if self.notices.0.closed.load(Ordering::SeqCst) {
            return false;
        }
        self.subscriber.wakeup.notified().await;
        true
    }

    /// Whether the journal may have grown since the last call.
    pub fn take_records(&self) -> bool {
        self.subscriber.has_records.swap(false, Ordering::SeqCst)
    }

    pub fn take_text(&mut self) -> Option<DraftDelta> {
        let topic = self.notices.0.by_task.get(&self.task).filter(|_| self.subscriber.wanted == News::Text)?;
        let draft = topic.draft.as_ref()?;
        let from = self.read.filter(|(number, _)| *number == draft.number).map_or(0, |(_, bytes)| bytes);
        self.read = Some((draft.number, draft.text.len()));
        let text = draft.text.get(from..).filter(|text| !text.is_empty())?;
        Some(DraftDelta { step: draft.step.clone(), text: text.into(), is_first: from == 0 })
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        self.notices.leave(self.task, |topic| {
            topic.subscribers.retain(|subscriber| !Arc::ptr_eq(subscriber, &self.subscriber))
        });
    }
}
