//! What has been learned, as keys of the shared space. Each has one version, so that what is forgotten is gone.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use guildhall_blackboard::{Change, Fenced, Store};
use guildhall_protocol::{Error, Millis, TaskId, terms};
use serde::{Deserialize, Serialize};

use super::finalize::Undo;
use super::friction::Mark;
use super::lessons::Advice;
use super::proposals::Proposed;
use super::templates::Pattern;
use crate::hall::Guildhall;

pub const PREFIX: &str = "learned/";
const TOPIC: &str = "learned";

#[derive(Clone, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub workspace: PathBuf,
    /// It is purged with any of these.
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
}

/// An item, with the words by which a goal finds it.
pub struct Held {
    pub item: Item,
    pub terms: BTreeSet<String>,
}

#[derive(Clone, Default)]
pub struct Items(BTreeMap<String, Arc<Held>>);

/// With the stamp that they were read at.
type Cache = Option<(u64, Arc<Items>)>;

#[derive(Default)]
pub struct Memory(tokio::sync::Mutex<Cache>);

pub fn id_of(workspace: &Path, name: &str) -> String {
    blake3::hash(format!("{}\n{name}", workspace.display()).as_bytes()).to_hex()[..10].into()
}

pub fn is_readable(key: &str, value: &[u8]) -> bool {
    serde_json::from_slice::<Item>(value).is_ok_and(|item| key.strip_prefix(PREFIX) == Some(&item.id))
}

impl Items {
    pub fn get(&self, id: &str) -> Option<&Item> {
        self.0.get(id).map(|held| &held.item)
    }

    pub fn all(&self) -> impl Iterator<Item = &Item> {
        self.0.values().map(|held| &held.item)
    }

    pub fn of<'a>(&'a self, workspace: &'a Path) -> impl Iterator<Item = &'a Held> {
        self.0.values().map(Arc::as_ref).filter(move |held| held.item.workspace == workspace)
    }

    pub fn put(&mut self, item: Item) {
        let terms = match &item.body {
            Body::Lesson(advice) => terms(&advice.described()),
            Body::Template(pattern) => terms(&pattern.goal),
            _ => BTreeSet::new(),
        };
        self.0.insert(item.id.clone(), Held { item, terms }.into());
    }

    pub fn remove(&mut self, id: &str) -> bool {
        self.0.remove(id).is_some()
    }

    /// Those that `other` lacks, or has otherwise.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (String, &'a Item)> {
        let differs = |(id, held): &(&String, &Arc<Held>)| !other.0.get(*id).is_some_and(|own| Arc::ptr_eq(own, held));
        self.0.iter().filter(differs).map(|(id, held)| (format!("{PREFIX}{id}"), &held.item))
    }

    async fn read(store: &Arc<dyn Store>) -> Result<Arc<Self>, Error> {
        let mut items = Self::default();
        for key in store.shared_keys().await?.into_iter().filter(|key| key.starts_with(PREFIX)) {
            match store.shared(&key).await?.last().map(|value| serde_json::from_slice(value)) {
                Some(Ok(item)) => items.put(item),
                _ => tracing::warn!(key, "cannot read what was learned"),
            }
        }
        Ok(items.into())
    }
}

impl Guildhall {
    pub(super) async fn remembered(&self) -> Result<Arc<Items>, Error> {
        let stamp = self.store().stamp(TOPIC).await?;
        Ok(self.as_of(stamp, &mut *self.0.memory.0.lock().await).await?.1)
    }

    async fn as_of(&self, stamp: u64, cache: &mut Cache) -> Result<(u64, Arc<Items>), Error> {
        Ok(match cache.as_ref().filter(|(read_at, _)| *read_at >= stamp) {
            Some(cached) => cached.clone(),
            None => cache.insert((stamp, Items::read(self.store()).await?)).clone(),
        })
    }

    /// Stores all of the change, or none of it. It is made anew if another node has changed something meanwhile.
    pub(super) async fn change_memory<T>(&self, change: impl Fn(&mut Items) -> Result<T, Error>) -> Result<T, Error> {
        let mut cache = self.0.memory.0.lock().await;
        loop {
            let (stamp, old) = self.as_of(self.store().stamp(TOPIC).await?, &mut cache).await?;
            let mut new = Items::clone(&old);
            let result = change(&mut new)?;
            let written = |(key, item)| (key, 0, serde_json::to_vec(item).unwrap_or_default());
            let shared: Vec<_> = new.unlike(&old).map(written).collect();
            let erased: Vec<_> =
                old.unlike(&new).map(|(key, _)| key).chain(shared.iter().map(|(key, ..)| key.clone())).collect();
            if erased.is_empty() {
                return Ok(result);
            }
            let change = Change { shared, erased, based_on: Some((TOPIC, stamp)), ..Change::default() };
            if self.store().apply(change).await?.is_ok() {
                *cache = Some((stamp + 1, new.into()));
                return Ok(result);
            }
        }
    }

    /// Purges the tasks with all that was drawn from them, and names the lessons and templates among that.
    pub(crate) async fn purge_with_memory(
        &self,
        tasks: &BTreeSet<TaskId>,
        dry_run: bool,
    ) -> Result<Result<Vec<String>, Fenced>, Error> {
        let mut cache = self.0.memory.0.lock().await;
        let (_, items) = self.as_of(self.store().stamp(TOPIC).await?, &mut cache).await?;
        let drawn = || items.all().filter(|item| item.tasks.iter().any(|task| tasks.contains(task)));
        let named = drawn().filter(|item| matches!(item.body, Body::Lesson(_) | Body::Template(_)));
        let (named, keys) =
            (named.map(|item| item.id.clone()).collect(), drawn().map(|item| format!("{PREFIX}{}", item.id)).collect());
        Ok(if dry_run { Ok(()) } else { self.store().purge(tasks.iter().copied().collect(), keys).await? }
            .map(|()| named))
    }
}
