//! What a new task is given.

use guildhall_protocol::{Error, Recalled, Setup, Submission};

use crate::documents::read_documents;
use crate::memory::stored_items;
use crate::runtime::TaskStore;
use crate::templates::template_for;
use crate::{documents, lessons};

pub async fn recall(store: &dyn TaskStore, task: &Submission, setup: &Setup) -> Result<Recalled, Error> {
    if setup.scenario.roles.values().all(|role| role.is_plain_code) {
        return Ok(Recalled::default());
    }
    let is_about_itself = setup.reads_other_tasks();
    Ok(Recalled {
        documents: documents::pinned(&read_documents(store, &task.workspace).await),
        lessons: if is_about_itself { Vec::new() } else { lessons::fitting(&*stored_items(store).await?, task) },
        template: template_for(store, task, setup).await?,
    })
}
