//! The deliverable's text as it streams from the model, for whoever watches.

use std::sync::Arc;

use guildhall_bus::DraftWriter;
use guildhall_models::ModelRequest;
use guildhall_tools::Secrets;
use parking_lot::Mutex;

use super::Shared;

/// The streaming of one attempt's text.
pub struct Drafting {
    writer: DraftWriter,
    secrets: Secrets,
    held_back: Mutex<String>,
}

impl Drafting {
    /// `None` for a step that does not write the deliverable.
    pub(super) fn of(cx: &Shared, request: &mut ModelRequest) -> Option<Arc<Self>> {
        let briefing = &cx.assignment.briefing;
        if briefing.step.key() != briefing.setup.scenario.deliverable {
            return None;
        }
        let writer = cx.team.notices.draft(cx.task, &briefing.step.id);
        let drafting = Arc::new(Self { writer, secrets: cx.team.secrets.clone(), held_back: Mutex::default() });
        // A host's model may keep the request.
        let weak = Arc::downgrade(&drafting);
        request.listen(move |piece| {
            if let Some(drafting) = weak.upgrade() {
                drafting.add(piece);
            }
        });
        Some(drafting)
    }

    fn add(&self, piece: &str) {
        let mut held_back = self.held_back.lock();
        held_back.push_str(piece);
        self.writer.write(&self.secrets.take_safe(&mut held_back));
    }

    /// Shows what was held back, once the reply has come whole.
    pub fn finish(&self) {
        self.writer.write(&self.secrets.mask(self.held_back.lock().as_str()));
    }
}
