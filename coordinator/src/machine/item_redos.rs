//! Which items are done again: after an objection, for a retry, and in a follow-up.

use guildhall_protocol::{Event, ItemEnding, ItemProgress, Text, item_id, items_named};

use super::Task;
use super::steps::{Status, StepState};

/// Items that are to be done again.
pub struct Reopened {
    pub step: String,
    places: Vec<usize>,
    objection: Option<Text>,
}

impl Reopened {
    pub fn new(step: &str, places: impl IntoIterator<Item = usize>, objection: Option<&Text>) -> Self {
        Self { step: step.into(), places: places.into_iter().collect(), objection: objection.cloned() }
    }
}

impl From<Reopened> for Event {
    fn from(Reopened { step, places, objection }: Reopened) -> Self {
        Self::ItemsReopened { step, places, objection }
    }
}

/// The items upstream of `by` that the objections name. If they name none, all those of the `target` are meant.
pub fn objected_to(task: &Task, by: &str, target: &str, objections: &[Text]) -> Vec<Reopened> {
    let mut reopened: Vec<Reopened> = objections.iter().flat_map(|objection| named_in(task, objection)).collect();
    reopened.retain(|named| task.downstream_of(&named.step).iter().any(|later| later == by));
    let list = task.steps.get(target).and_then(|step| step.list.as_ref());
    if let Some(list) = list.filter(|_| reopened.is_empty()) {
        let all = |objection| Reopened::new(target, 0..list.steps.len(), objection);
        reopened.extend(objections.iter().map(Some).chain(objections.is_empty().then_some(None)).map(all));
    }
    reopened
}

/// Whether to send `target` back with these objections would buy all its items again.
pub fn would_redo_all(task: &Task, target: &str, objections: &[Text]) -> bool {
    let has_items = task.steps.get(target).is_some_and(|step| step.list.is_some());
    has_items && objections.iter().all(|objection| named_in(task, objection).is_empty())
}

/// The items that a text names by their ids.
pub fn named_in(task: &Task, text: &Text) -> Vec<Reopened> {
    let named = task.lists_in_use().map(|(step, list)| {
        let places = items_named(&step.spec.id, &list.items, text);
        Reopened::new(&step.spec.id, places, Some(text))
    });
    named.filter(|named| !named.places.is_empty()).collect()
}

/// Has the failed items done again.
pub fn reopen_failed(task: &Task) -> Vec<Event> {
    const NEWS: &str = "Items that had failed have been done again. Go by the results as they are now.";
    let failed = task.lists_in_use().filter(|(_, list)| !list.failed.is_empty());
    let reopened = failed.map(|(step, list)| Reopened::new(&step.spec.id, list.failed.iter().copied(), None));
    with_what_follows(task, reopened.collect(), Some(NEWS))
}

/// Reopens the items, and each finished step that was made from them. `news` is for the writer of the deliverable.
pub fn with_what_follows(task: &Task, reopened: Vec<Reopened>, news: Option<&str>) -> Vec<Event> {
    let mut events = Vec::new();
    for items in reopened {
        let is_done = task.steps.get(&items.step).is_some_and(|step| step.status == Status::Done);
        for stale in task.downstream_of(&items.step).into_iter().chain([items.step.clone()]).filter(|_| is_done) {
            let writes = task.steps.get(&stale).is_some_and(|it| it.spec.key() == task.setup().scenario.deliverable);
            events.push(Event::Restarted { step: stale, objection: news.filter(|_| writes).map(Text::from) });
        }
        events.push(items.into());
    }
    events
}

/// The events by which a follow-up takes over a finished step's items.
pub fn inherited(step: &StepState) -> Vec<Event> {
    let Some((list, endings)) = step.list.as_ref().and_then(|list| list.ended()) else { return Vec::new() };
    let mut progress = ItemProgress::default();
    progress.total = endings.len();
    let ended = endings.into_iter().enumerate().map(|(place, ending)| {
        progress.finished += 1;
        progress.failed += usize::from(matches!(ending, ItemEnding::Failed(_)));
        Event::ItemEnded { item: item_id(&step.spec.id, place), ending, progress }
    });
    [Event::Listed { step: step.spec.id.clone(), list, kept: Vec::new() }].into_iter().chain(ended).collect()
}
