//! What has been learned, as keys of the shared space. Each has one version, so that what is removed is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_protocol::words::terms;
use guildhall_protocol::{Error, Millis, TaskId};
use serde::{Deserialize, Serialize};

use crate::finalize::Undo;
use crate::friction::Mark;
use crate::lessons::Advice;
use crate::proposals::Proposed;
use crate::runtime::{SharedChange, TaskStore};
use crate::templates::Pattern;

const PREFIX: &str = "learned/";
const TOPIC: &str = "learned";

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub workspace: PathBuf,
    /// The item is purged with any of these tasks.
    pub tasks: Vec<TaskId>,
    pub at: Millis,
    pub body: Body,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Lesson(Advice),
    Template(Pattern),
    Proposal(Box<Proposed>),
    Mark(Mark),
    Undo(Undo),
    /// A lesson or a template that no task gets, and that can be brought back for a while.
    Forgotten {
        since: Millis,
        body: Box<Body>,
    },
}

/// An item, with the words by which a goal finds it.
pub struct IndexedItem {
    pub item: Item,
    pub terms: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Items(BTreeMap<String, Arc<IndexedItem>>);

/// The items, with the stamp that they were read at.
type Cache = Option<(u64, Arc<Items>)>;

#[derive(Default)]
pub struct Memory(tokio::sync::Mutex<Cache>);

pub fn id_of(workspace: &Path, name: &str) -> String {
    blake3::hash(format!("{}\n{name}", workspace.display()).as_bytes()).to_hex()[..10].into()
}

/// Whether this key of the shared space holds something that has been learned.
pub fn owns_key(key: &str) -> bool {
    key.starts_with(PREFIX)
}

pub fn is_readable(key: &str, value: &[u8]) -> bool {
    serde_json::from_slice::<Item>(value).is_ok_and(|item| key.strip_prefix(PREFIX) == Some(&item.id))
}

impl Items {
    pub fn get(&self, id: &str) -> Option<&Item> {
        self.0.get(id).map(|indexed| &indexed.item)
    }

    pub fn all(&self) -> impl Iterator<Item = &Item> {
        self.0.values().map(|indexed| &indexed.item)
    }

    pub fn of<'a>(&'a self, workspace: &'a Path) -> impl Iterator<Item = &'a IndexedItem> {
        self.0.values().map(Arc::as_ref).filter(move |indexed| indexed.item.workspace == workspace)
    }

    pub fn put(&mut self, item: Item) {
        let terms = match &item.body {
            Body::Lesson(advice) => terms(&advice.described()),
            Body::Template(pattern) => terms(&pattern.goal),
            _ => BTreeSet::new(),
        };
        self.0.insert(item.id.clone(), IndexedItem { item, terms }.into());
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.0.remove(id).is_some()
    }

    /// The items that `other` lacks, or has otherwise.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (String, &'a Item)> {
        let differs = |(id, indexed): &(&String, &Arc<IndexedItem>)| {
            !other.0.get(*id).is_some_and(|own| Arc::ptr_eq(own, indexed))
        };
        self.0.iter().filter(differs).map(|(id, indexed)| (format!("{PREFIX}{id}"), &indexed.item))
    }

    async fn read(store: &dyn TaskStore) -> Result<Arc<Self>, Error> {
        let mut items = Self::default();
        for (key, value) in store.shared(PREFIX).await? {
            match serde_json::from_slice(&value) {
                Ok(item) => items.put(item),
                Err(_) => tracing::warn!(key, "cannot read what was learned"),
            }
        }
        Ok(items.into())
    }
}

pub async fn stored_items(store: &dyn TaskStore) -> Result<Arc<Items>, Error> {
    let stamp = store.stamp(TOPIC).await?;
    Ok(as_of(store, stamp, &mut *store.memory().0.lock().await).await?.1)
}

async fn as_of(store: &dyn TaskStore, stamp: u64, cache: &mut Cache) -> Result<(u64, Arc<Items>), Error> {
    Ok(match cache.as_ref().filter(|(read_at, _)| *read_at >= stamp) {
        Some(cached) => cached.clone(),
        None => cache.insert((stamp, Items::read(store).await?)).clone(),
    })
}

/// Stores all of the change, or none of it. It is made anew if another node has changed something meanwhile.
pub async fn change_memory<T>(
    store: &dyn TaskStore,
    change: impl Fn(&mut Items) -> Result<T, Error>,
) -> Result<T, Error> {
    let mut cache = store.memory().0.lock().await;
    loop {
        let (stamp, old) = as_of(store, store.stamp(TOPIC).await?, &mut cache).await?;
        let mut new = Items::clone(&old);
        let result = change(&mut new)?;
        let written = |(key, item)| (key, serde_json::to_vec(item).unwrap_or_default());
        let shared: Vec<_> = new.unlike(&old).map(written).collect();
        let erased: Vec<_> =
            old.unlike(&new).map(|(key, _)| key).chain(shared.iter().map(|(key, ..)| key.clone())).collect();
        if erased.is_empty() {
            return Ok(result);
        }
        if store.change_shared(SharedChange { topic: TOPIC, stamp, erased, written: shared }).await? {
            *cache = Some((stamp + 1, new.into()));
            return Ok(result);
        }
    }
}

/// Purges the tasks with all that was drawn from them, and names the lessons and templates among that. It returns
/// `None`, and purges nothing, if one of the tasks has not ended.
pub async fn purge(
    store: &dyn TaskStore,
    tasks: &BTreeSet<TaskId>,
    dry_run: bool,
) -> Result<Option<Vec<String>>, Error> {
    let mut cache = store.memory().0.lock().await;
    let (_, items) = as_of(store, store.stamp(TOPIC).await?, &mut cache).await?;
    let drawn = || items.all().filter(|item| item.tasks.iter().any(|task| tasks.contains(task)));
    let keys = drawn().map(|item| format!("{PREFIX}{}", item.id)).collect();
    if !dry_run && !store.purge(tasks.iter().copied().collect(), keys).await? {
        return Ok(None);
    }
    let named =
        drawn().filter(|item| matches!(item.body, Body::Lesson(_) | Body::Template(_) | Body::Forgotten { .. }));
    Ok(Some(named.map(|item| item.id.clone()).collect()))
}
