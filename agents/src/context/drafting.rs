//! The deliverable's text as it streams from the model, for whoever watches.

use std::sync::Arc;

use guildhall_bus::Pen;
use guildhall_models::ModelRequest;
use guildhall_tools::Secrets;
use parking_lot::Mutex;

use super::Shared;

/// Lasts for one attempt.
pub struct Drafting {
    pen: Pen,
    secrets: Secrets,
    held_back: Mutex<String>,
}

impl Drafting {
    /// `None` for a step that does not write the deliverable.
    pub(super) fn of(cx: &Shared, request: &mut ModelRequest) -> Option<Arc<Self>> {
        let briefing = &cx.assignment.briefing;
        let pen = (briefing.step.key() == briefing.setup.scenario.deliverable)
            .then(|| cx.team.notices.draft(cx.task, &briefing.step.id))?;
        let drafting = Arc::new(Self { pen, secrets: cx.team.secrets.clone(), held_back: Mutex::default() });
        // A host's model may keep the request.
        let weak = Arc::downgrade(&drafting);
        request.listen(move |piece| weak.upgrade().iter().for_each(|drafting| drafting.add(piece)));
        Some(drafting)
    }

    fn add(&self, piece: &str) {
        let mut held_back = self.held_back.lock();
        held_back.push_str(piece);
        self.pen.write(&self.secrets.take_safe(&mut held_back));
    }

    /// For a reply that has come whole.
    pub fn finish(&self) {
        self.pen.write(&self.secrets.mask(self.held_back.lock().as_str()));
    }
}
