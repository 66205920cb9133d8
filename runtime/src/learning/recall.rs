//! What a new task is given.

use guildhall_protocol::{Error, Recalled, Setup, Submission};

use super::{documents, lessons};
use crate::hall::Guildhall;

impl Guildhall {
    pub(crate) async fn recall(&self, task: &Submission, setup: &Setup) -> Result<Recalled, Error> {
        if setup.scenario.roles.values().all(|role| role.is_plain_code) {
            return Ok(Recalled::default());
        }
        let is_about_itself = super::SCENARIOS.contains(&setup.scenario.name.as_str());
        Ok(Recalled {
            documents: documents::pinned(&self.documents(&task.workspace).await),
            lessons: if is_about_itself { Vec::new() } else { lessons::fitting(&*self.remembered().await?, task) },
            template: self.template_for(task, setup).await?,
        })
    }
}
