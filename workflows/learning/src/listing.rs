//! Seeing what has been learned, and forgetting it.

use guildhall_protocol::{Error, ErrorKind, Millis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::lessons::Lesson;
use crate::memory::{Body, Item, Items, change_memory, stored_items};
use crate::proposals::Proposal;
use crate::runtime::TaskStore;
use crate::templates::{Template, is_in_use};

const FORGOTTEN_IS_KEPT_MILLIS: u64 = 7 * Millis::IN_A_DAY;

/// What all workspaces have learned, the newest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Learned {
    pub lessons: Vec<Lesson>,
    pub templates: Vec<Template>,
    pub proposals: Vec<Proposal>,
    /// The lessons that were forgotten in the console within a week, and can be brought back there.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgotten_lessons: Vec<Lesson>,
    /// The same, of templates.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forgotten_templates: Vec<Template>,
}

impl Learned {
    fn is_empty(&self) -> bool {
        self.lessons.is_empty() && self.templates.is_empty()
    }
}

pub async fn list_learned(store: &dyn TaskStore) -> Result<Learned, Error> {
    for item in stored_items(store).await?.all() {
        is_in_use(store, item).await?;
        if matches!(item.body, Body::Forgotten { since, .. } if store.now().since(since) > FORGOTTEN_IS_KEPT_MILLIS) {
            change_memory(store, |items| Ok(items.remove(&item.id))).await?;
        }
    }
    let mut values = store.config().editable();
    values.extend(store.overrides().await?.into_iter().map(|(key, edit)| (key, edit.value)));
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
                learned.proposals.extend(
                    task.map(|task| Proposal::of(&task, &item.workspace, proposed).updated(&remembered, &values)),
                );
            }
            (Body::Forgotten { body, .. }, _) => match &**body {
                Body::Lesson(advice) => learned.forgotten_lessons.push(advice.shown(item)),
                Body::Template(pattern) => learned.forgotten_templates.push(pattern.shown(item)),
                _ => {}
            },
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
    let all = list_learned(store).await?;
    let mut found = Learned {
        lessons: [all.lessons, all.forgotten_lessons].concat(),
        templates: [all.templates, all.forgotten_templates].concat(),
        ..Learned::default()
    };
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

/// Removes it for good.
pub async fn forget(store: &dyn TaskStore, id: &str) -> Result<Learned, Error> {
    let found = learned_item(store, id).await?;
    change_memory(store, |items| Ok(items.remove(&id.trim().to_lowercase()))).await.map(|_| found)
}

/// Stops using a lesson or a template and keeps it for a week, or brings such a one back. Doing either twice changes
/// nothing.
pub async fn set_forgotten(store: &dyn TaskStore, id: &str, is_forgotten: bool) -> Result<(), Error> {
    learned_item(store, id).await?;
    let since = store.now();
    let change = |items: &mut Items| {
        let Some(item) = items.get(&id.trim().to_lowercase()).cloned() else { return Ok(()) };
        let body = match (item.body, is_forgotten) {
            (Body::Forgotten { body, .. }, false) => *body,
            (Body::Forgotten { .. }, true) | (_, false) => return Ok(()),
            (body, true) => Body::Forgotten { since, body: body.into() },
        };
        items.put(Item { body, ..item });
        Ok(())
    };
    change_memory(store, change).await
}
