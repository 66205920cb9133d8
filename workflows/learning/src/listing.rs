//! Seeing what has been learned, and forgetting it.

use guildhall_protocol::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lessons::Lesson;
use crate::memory::{Body, Item, change_memory, stored_items};
use crate::proposals::Proposal;
use crate::runtime::TaskStore;
use crate::templates::{Template, is_in_use};

/// What all workspaces have learned, the newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Learned {
    pub lessons: Vec<Lesson>,
    pub templates: Vec<Template>,
    pub proposals: Vec<Proposal>,
}

impl Learned {
    fn is_empty(&self) -> bool {
        self.lessons.is_empty() && self.templates.is_empty()
    }
}

pub async fn list_learned(store: &dyn TaskStore) -> Result<Learned, Error> {
    for item in stored_items(store).await?.all() {
        is_in_use(store, item).await?;
    }
    let remembered = stored_items(store).await?;
    let mut items: Vec<&Item> = remembered.all().collect();
    let mut learned = Learned::default();
    items.sort_by_key(|item| std::cmp::Reverse(item.at));
    for item in items {
        if !sees_item(store, item).await? {
            continue;
        }
        match (&item.body, item.tasks.first()) {
            (Body::Lesson(advice), _) => learned.lessons.push(advice.shown(item)),
            (Body::Template(pattern), _) => learned.templates.push(pattern.shown(item)),
            (Body::Proposal(proposed), Some(task)) => {
                let task = store.task(*task).await?;
                learned.proposals.extend(task.map(|task| Proposal::of(&task, &item.workspace, proposed)));
            }
            _ => {}
        }
    }
    Ok(learned)
}

/// An item quotes the tasks that it was drawn from.
pub async fn sees_item(store: &dyn TaskStore, item: &Item) -> Result<bool, Error> {
    for task in &item.tasks {
        if !store.shows_task(*task).await? {
            return Ok(false);
        }
    }
    Ok(store.shows_workspace(&item.workspace))
}

/// The one lesson or template with this id.
pub async fn learned_item(store: &dyn TaskStore, id: &str) -> Result<Learned, Error> {
    let mut found = Learned { proposals: Vec::new(), ..list_learned(store).await? };
    let id = id.trim().to_lowercase();
    found.lessons.retain(|lesson| lesson.id == id);
    found.templates.retain(|template| template.id == id);
    let message = format!("there is no lesson or template `{}`", guildhall_protocol::text::excerpt(&id, 40));
    if found.is_empty() {
        Err(Error::new(ErrorKind::NotFound, message, "`guildhall lessons` lists them"))
    } else {
        Ok(found)
    }
}

pub async fn forget(store: &dyn TaskStore, id: &str) -> Result<Learned, Error> {
    let found = learned_item(store, id).await?;
    change_memory(store, |items| Ok(items.remove(&id.trim().to_lowercase()))).await.map(|_| found)
}
