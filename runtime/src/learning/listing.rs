//! Seeing what has been learned, and forgetting it.

use guildhall_protocol::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lessons::Lesson;
use super::memory::{Body, Item};
use super::proposals::Proposal;
use super::templates::Template;
use crate::hall::Guildhall;
use crate::task::Task;

/// Of all workspaces, the newest first.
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

impl Guildhall {
    #[doc(hidden)]
    pub async fn learned(&self) -> Result<Learned, Error> {
        for item in self.remembered().await?.all() {
            self.is_in_use(item).await?;
        }
        let remembered = self.remembered().await?;
        let (mut items, mut learned): (Vec<&Item>, _) = (remembered.all().collect(), Learned::default());
        items.sort_by_key(|item| std::cmp::Reverse(item.at));
        for item in items {
            if !self.sees_item(item).await? {
                continue;
            }
            match (&item.body, item.tasks.first()) {
                (Body::Lesson(advice), _) => learned.lessons.push(advice.shown(item)),
                (Body::Template(pattern), _) => learned.templates.push(pattern.shown(item)),
                (Body::Proposal(proposed), Some(task)) => {
                    let task = self.store().task(*task).await?.map(Task);
                    learned.proposals.extend(task.map(|task| Proposal::of(&task, &item.workspace, proposed)));
                }
                _ => {}
            }
        }
        Ok(learned)
    }

    /// An item quotes the tasks that it was drawn from.
    pub(super) async fn sees_item(&self, item: &Item) -> Result<bool, Error> {
        for task in &item.tasks {
            if !self.sees_task(*task).await? {
                return Ok(false);
            }
        }
        Ok(self.sees_workspace(&item.workspace))
    }

    /// The one lesson or template with this id.
    pub(crate) async fn learned_item(&self, id: &str) -> Result<Learned, Error> {
        let (mut found, id) = (Learned { proposals: Vec::new(), ..self.learned().await? }, id.trim().to_lowercase());
        found.lessons.retain(|lesson| lesson.id == id);
        found.templates.retain(|template| template.id == id);
        let message = format!("there is no lesson or template `{}`", guildhall_protocol::excerpt(&id, 40));
        if found.is_empty() {
            Err(Error::new(ErrorKind::NotFound, message, "`guildhall lessons` lists them"))
        } else {
            Ok(found)
        }
    }

    /// Removes a lesson or a template, and returns it. Tasks that have been given it keep it.
    #[doc(hidden)]
    pub async fn forget(&self, id: &str) -> Result<Learned, Error> {
        let found = self.learned_item(id).await?;
        self.change_memory(|items| Ok(items.remove(&id.trim().to_lowercase()))).await.map(|_| found)
    }
}
