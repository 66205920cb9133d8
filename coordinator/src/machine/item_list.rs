//! A step's items, and how the records about them change a task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use guildhall_protocol::{EntryRef, ItemEnding, ItemList, ItemProgress, Step, Text, item_id, item_of};

use super::Task;
use super::forecast::{Sample, Taken};
use super::steps::{Status, StepState};
use super::task::Scope;

#[derive(Clone, Debug, Default)]
pub struct List {
    pub items: Arc<ItemList>,
    /// Each item as a step.
    pub steps: Vec<StepState>,
    /// How each item ended last. One that is done again keeps this until it ends anew.
    pub endings: Vec<Option<ItemEnding>>,
    /// The places of the items that are still to do.
    pub open: BTreeSet<usize>,
    pub failed: BTreeSet<usize>,
    /// The step's settings, and the versions of its inputs, when it made the list.
    pub spec: Step,
    pub inputs: Vec<EntryRef>,
    pub sample: Sample,
}

impl List {
    pub fn progress(&self) -> ItemProgress {
        let mut progress = ItemProgress::default();
        progress.total = self.steps.len();
        progress.finished = progress.total - self.open.len();
        progress.failed = self.failed.len();
        progress
    }

    /// The items and their endings, if none is left to do.
    pub fn ended(&self) -> Option<(Arc<ItemList>, Vec<ItemEnding>)> {
        let endings = self.open.is_empty().then(|| self.endings.iter().cloned().collect())?;
        Some(self.items.clone()).zip(endings)
    }

    pub fn reopen(&mut self, places: &[usize], objection: Option<&Text>) {
        for place in places {
            let Some(item) = self.steps.get_mut(*place) else { continue };
            item.reopen();
            item.objections.extend(objection.cloned());
            self.open.insert(*place);
            self.failed.remove(place);
        }
        self.sample.reopened();
    }
}

impl Task {
    pub(super) fn change_list(&mut self, step: &str, change: impl FnOnce(&mut List)) {
        self.steps.get_mut(step).and_then(|step| step.list.as_deref_mut()).map(change);
    }

    pub(super) fn listed(&mut self, id: &str, items: &Arc<ItemList>, kept: &[(usize, usize)]) {
        let Some(spec) = self.steps.get(id).map(|step| step.spec.clone()) else { return };
        let inputs = self.versions_read_by(&spec);
        let Some(step) = self.steps.get_mut(id) else { return };
        let mut old = step.list.take().unwrap_or_default();
        // Whichever item gets an id, the tickets that were issued under that id stay old.
        let deliveries = old.steps.iter().map(|item| item.deliveries).max().unwrap_or(0);
        let count = items.items.len();
        let mut steps = vec![StepState::default(); count];
        let mut endings = vec![None; count];
        for &(new, earlier) in kept.iter().filter(|(new, earlier)| *new < count && *earlier < old.endings.len()) {
            steps[new] = std::mem::take(&mut old.steps[earlier]);
            endings[new].clone_from(&old.endings[earlier]);
        }
        for (place, item) in steps.iter_mut().enumerate() {
            (item.spec, item.order, item.deliveries) = (spec.for_item(place), step.order, deliveries);
        }
        let places = |is_it: fn(&Status) -> bool| (0..count).filter(|place| is_it(&steps[*place].status)).collect();
        let open = places(|status| *status == Status::Pending);
        let failed = places(|status| matches!(status, Status::Failed(_)));
        old.sample.reopened();
        step.calls.clear();
        step.list = Some(List { items: items.clone(), steps, endings, open, failed, spec, inputs, ..*old }.into());
        self.move_effects(id, kept);
    }

    /// An effect stays with its item. That of an item which has gone might be repeated by any that has come instead.
    fn move_effects(&mut self, step: &str, kept: &[(usize, usize)]) {
        let new_places: BTreeMap<usize, usize> = kept.iter().map(|(new, earlier)| (*earlier, *new)).collect();
        for past in self.effects.iter_mut().filter(|past| matches!(past.scope, Scope::Step { .. })) {
            let Some((_, earlier)) = item_of(&past.what.step).filter(|(owner, _)| *owner == step) else { continue };
            match new_places.get(&earlier) {
                Some(new) => past.what.step = item_id(step, *new),
                None => {
                    past.scope = Scope::Replanned;
                    self.trusted_despite_repeats.clear();
                }
            }
        }
    }

    pub(super) fn item_ended(&mut self, id: &str, ending: &ItemEnding) {
        let Some((step, place)) = item_of(id) else { return };
        let worked = self.meter.worked_millis;
        self.crashes = 0;
        self.change_list(step, |list| {
            let Some(item) = list.steps.get_mut(place) else { return };
            item.calls.clear();
            item.status = match ending {
                ItemEnding::Answered { .. } => Status::Done,
                ItemEnding::Failed(reason) => Status::Failed(reason.clone()),
            };
            list.failed.extend(item.failure().map(|_| place));
            list.open.remove(&place);
            list.endings[place] = Some(ending.clone());
            // A follow-up has inherited its items, and paid for none.
            if item.round > 0 {
                list.sample.add(Taken { millis: worked.saturating_sub(item.worked_before), ..item.taken });
            }
        });
    }

    /// An item counts only in the step where it failed, and not in those that take its row.
    pub(super) fn failed_items(&self) -> usize {
        let own = |list: &List| list.failed.iter().filter(|place| list.items.items[**place].failure.is_none()).count();
        self.lists_in_use().map(|(_, list)| own(list)).sum()
    }

    pub(super) fn lists_in_use(&self) -> impl Iterator<Item = (&StepState, &List)> {
        let in_use = self.steps.values().filter(|step| !matches!(step.status, Status::Dropped | Status::Skipped));
        in_use.filter_map(|step| Some((step, step.list.as_deref()?)))
    }
}
