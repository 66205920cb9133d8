//! The rules for a step that is done for each of some items: which start, and what their replies lead to.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use guildhall_protocol::{
    Answer, Briefing, EntryRef, Event, Evidence, ITEM_ANSWERS, Item, ItemEnding, ItemList, ListedItem, Next, Subject,
    Text, item_of,
};

use super::item_list::List;
use super::item_redos::Reopened;
use super::steps::StepState;
use super::{Moves, Task, replies};

/// If so many items fail before any has an answer, the fault is the step's, and the rest are not paid for.
const MAX_FIRST_FAILURES: usize = 10;

impl Task {
    /// The step's list, unless the step or one of its inputs has changed since that was made.
    pub(super) fn current_list<'a>(&self, step: &'a StepState) -> Option<&'a List> {
        step.list.as_deref().filter(|list| list.spec == step.spec && list.inputs == self.versions_read_by(&step.spec))
    }

    /// What could start of a step whose inputs are ready. An item at a gate keeps its place among those that run, so
    /// that no more gates open than a person can read.
    pub(super) fn step_or_its_items<'a>(&'a self, step: &'a StepState) -> Vec<&'a StepState> {
        let held = self.gates.values().filter_map(|gate| gate.step.as_ref()).chain(self.out.keys());
        let mut busy: Vec<usize> =
            held.filter_map(|id| item_of(id).filter(|(owner, _)| *owner == step.spec.id)).map(|(_, at)| at).collect();
        busy.sort_unstable();
        busy.dedup();
        let Some(list) = self.current_list(step).filter(|list| !list.open.is_empty()) else {
            return if busy.is_empty() { vec![step] } else { Vec::new() };
        };
        let free = (self.limits().max_parallel_steps.max(1) as usize).saturating_sub(busy.len());
        let next = list.open.iter().filter(|place| busy.binary_search(place).is_err()).take(free);
        next.filter_map(|place| list.steps.get(*place)).collect()
    }

    pub(super) fn list_of(&self, item: &StepState) -> Option<(&StepState, &List, usize)> {
        let (id, place) = item_of(&item.spec.id)?;
        let step = self.steps.get(id)?;
        Some((step, step.list.as_deref()?, place))
    }

    /// What a gate says beyond its reason: which item it is about, or how a comment can name some.
    pub(super) fn words_on_items(&self, step: Option<&str>, subject: &Subject) -> Option<String> {
        if let Some((_, list, place)) = self.steps.get(step?).and_then(|step| self.list_of(step)) {
            return Some(format!("the item is {}", list.items.name_of(place)));
        }
        let mut lists = self.lists_in_use().filter(|(_, list)| !list.steps.is_empty());
        let (step, list) = lists.next().filter(|_| matches!(subject, Subject::Review { .. }))?;
        let (id, first) = (&step.spec.id, list.items.name_of(0));
        Some(format!("to have items done again, name them in the comment, as in `{id}/{first}` or `{id}/all`"))
    }

    /// Puts the item into its step's words.
    pub(super) fn brief_item(&self, step: &StepState, briefing: &mut Briefing) {
        let Some((owner, list, place)) = self.list_of(step) else { return };
        let item = Item { list: list.items.clone(), place };
        briefing.step.description = item.fill(&step.spec.description).into();
        briefing.step.expected_output = item.fill(&step.spec.expected_output).into();
        briefing.item_template = format!("{} {}", step.spec.description, step.spec.expected_output).into();
        briefing.upstream.clear();
        // What gave the list has the other items' figures too, and so has any other table of answers.
        let source = owner.spec.item_source().and_then(|(id, _)| self.steps.get(id));
        let behind_list = source
            .into_iter()
            .flat_map(|source| self.upstream_of(&source.spec, usize::MAX).into_iter().chain([source]));
        let hidden: Vec<&String> =
            behind_list.map(|it| &it.spec.id).filter(|id| !step.spec.depends_on.contains(id)).collect();
        let is_of_others = |call: &Evidence| call.tool == ITEM_ANSWERS && !step.spec.depends_on.contains(&call.step);
        briefing.evidence.retain(|call| !hidden.contains(&&call.step) && !is_of_others(call));
        briefing.previous = match list.endings.get(place) {
            Some(Some(ItemEnding::Answered { text, .. })) if !step.objections.is_empty() => Some(text.clone()),
            _ => None,
        };
        briefing.item = Some(item);
    }

    /// Whether the items would be told something other than they were, apart from the list itself.
    fn tells_items_otherwise(&self, step: &StepState, earlier: &List) -> bool {
        let source = step.spec.item_source().and_then(|(id, _)| self.steps.get(id)).map(|source| source.spec.key());
        let texts = |read: &[EntryRef]| -> Vec<Option<&Text>> {
            let others = read.iter().filter(|read| Some(read.key.as_str()) != source);
            let entry = |read: &EntryRef| self.board.history(&read.key).iter().find(|it| it.version == read.version);
            others.map(|read| entry(read).map(|entry| &entry.value)).collect()
        };
        earlier.spec != step.spec || texts(&earlier.inputs) != texts(&self.versions_read_by(&step.spec))
    }
}

/// Makes a list the step's own. An item that the earlier list has too keeps its answer. One that has changed, but for its
/// first cell, is the same item and is done again.
pub fn adopt(moves: &mut Moves, step: &StepState, list: &Arc<ItemList>) {
    let id = &step.spec.id;
    let earlier = step.list.as_deref();
    let old = earlier.map_or(&[][..], |earlier| &earlier.items.items);
    let mut kept = paired(&list.items, old, &[], |item| item);
    let changed = paired(&list.items, old, &kept, |item| item.cells.first());
    let is_stale = earlier.is_some_and(|earlier| moves.task.tells_items_otherwise(step, earlier));
    let again: Vec<usize> = kept.iter().filter(|_| is_stale).chain(&changed).map(|(new, _)| *new).collect();
    kept.extend(changed);
    moves.record(Event::Listed { step: id.clone(), list: list.clone(), kept });
    moves.events.extend((!again.is_empty()).then(|| Reopened::new(id, again, None).into()));
}

/// The new and the old place of each item that has the same key in both lists, and is not among those `taken`.
fn paired<'a, K: Ord>(
    new: &'a [ListedItem],
    old: &'a [ListedItem],
    taken: &[(usize, usize)],
    key: impl Fn(&'a ListedItem) -> K,
) -> Vec<(usize, usize)> {
    let (taken_new, taken_old): (BTreeSet<usize>, BTreeSet<usize>) = taken.iter().copied().unzip();
    let mut places: BTreeMap<K, VecDeque<usize>> = BTreeMap::new();
    for (place, item) in old.iter().enumerate().filter(|(place, _)| !taken_old.contains(place)) {
        places.entry(key(item)).or_default().push_back(place);
    }
    let free = new.iter().enumerate().filter(|(place, _)| !taken_new.contains(place));
    free.filter_map(|(place, item)| Some((place, places.get_mut(&key(item))?.pop_front()?))).collect()
}

pub fn answered(moves: &mut Moves, item: &StepState, answer: &Answer) {
    match &answer.next {
        Next::Continue => {
            let id = &item.spec.id;
            moves.write(id, answer.artifacts.iter().map(|(name, text)| (format!("{id}/{name}"), text.clone())));
            let text = answer.text.clone().unwrap_or_default();
            end(moves, item, ItemEnding::Answered { text, unsourced: answer.unsourced.clone() });
        }
        Next::SendBack { objections, .. } => {
            failed(moves, item, &objections.iter().map(Text::as_str).collect::<Vec<_>>().join(" "));
        }
        _ => failed(moves, item, "its agent gave something other than an answer"),
    }
}

pub fn failed(moves: &mut Moves, item: &StepState, reason: &str) {
    end(moves, item, ItemEnding::Failed(reason.into()));
    let Some((step, list, _)) = moves.task.list_of(item) else { return };
    let failures = list.failed.len() + 1;
    let are_first = list.sample.items() + 1 == failures && list.progress().finished + 1 == failures;
    let has_tried = list.items.items.iter().take(MAX_FIRST_FAILURES).all(|item| item.failure.is_none());
    if failures == MAX_FIRST_FAILURES && are_first && has_tried && list.open.len() > 1 {
        let reason =
            format!("its first {failures} items have all failed, so the others were not begun; the last: {reason}");
        replies::fail(moves, &step.spec, &reason, false);
    }
}

fn end(moves: &mut Moves, item: &StepState, ending: ItemEnding) {
    let Some((_, list, _)) = moves.task.list_of(item) else { return };
    let mut progress = list.progress();
    progress.finished += 1;
    progress.failed += usize::from(matches!(ending, ItemEnding::Failed(_)));
    moves.record(Event::ItemEnded { item: item.spec.id.clone(), ending, progress });
}

/// Once a person has allowed a call for the whole task, the items that wait to make the same ask again.
pub fn withdraw_gates_covered_by(moves: &mut Moves, allowed: Option<&str>, despite_repeats: bool) {
    moves.withdraw_gates(|gate| match &gate.subject {
        Subject::Tool { call, for_task, done_before, .. }
            if (despite_repeats || done_before.is_empty()) && allowed.is_some() =>
        {
            gate.step.as_deref().and_then(item_of).is_some() && for_task.key(&call.tool) == allowed
        }
        _ => false,
    });
}
