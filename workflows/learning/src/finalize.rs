//! Applying what a look back has found, and taking that back.

use std::path::Path;

use guildhall_protocol::text::{excerpt, section, some};
use guildhall_protocol::{Error, ErrorKind, TaskId};
use serde::{Deserialize, Serialize};

use super::causes::{self};
use super::templates::{self};
use crate::causes::Cause;
use crate::friction::{LookBack, Mark, mark_id};
use crate::hand_over::{compose_hand_over, read_hand_over, set_hand_over};
use crate::memory::{Body, Item, Items, change_memory, id_of, stored_items};
use crate::proposals::open_proposal;
use crate::runtime::{Controls, TaskStore};
use crate::templates::Pattern;
use crate::trail::Trail;
use crate::{lessons, survey};

const MOST_NEW_TEMPLATES: usize = 50;

/// What the last `finalize` of a workspace did. After a crash it also keeps that from being done twice.
#[derive(Clone, Serialize, Deserialize)]
pub struct Undo {
    /// The `finalize` task, and the latest one since that found nothing new.
    by: Vec<TaskId>,
    added: Vec<String>,
    replaced: Vec<Item>,
    applied: Vec<String>,
    mark_before: Mark,
    hand_over_before: Option<String>,
}

fn undo_id(workspace: &Path) -> String {
    id_of(workspace, "undo")
}

/// `own` and `outside` are a model's replies about the two lists of friction. It returns the report.
pub async fn keep_findings(
    controls: &dyn Controls,
    task: TaskId,
    workspace: &Path,
    look: LookBack,
    [own, outside]: [Option<String>; 2],
) -> Result<String, Error> {
    let store = controls.store();
    let failures: Vec<_> = [&own, &outside].into_iter().filter_map(|reply| causes::failure(reply.as_deref())).collect();
    let own = causes::read(own.as_deref(), &look.own);
    let outside = causes::read(outside.as_deref(), &look.outside);
    let known = stored_items(store).await?;
    let is_new =
        |cause: &&Cause| cause.lesson().is_some_and(|lesson| lessons::known(&known, workspace, &lesson.text).is_none());
    let lessons = outside.iter().filter(is_new).filter_map(Cause::lesson_proposal);
    let proposed: Vec<_> = lessons.chain(own.iter().chain(&outside).filter_map(Cause::setting_proposal)).collect();
    let mut proposals = Vec::new();
    for proposed in proposed {
        proposals.push(open_proposal(controls, workspace, proposed).await?);
    }
    let mut applied = apply_look_back(store, task, workspace, &look, &own).await?;
    if !workspace.as_os_str().is_empty() {
        let note = compose_hand_over(store, workspace, &look.failed).await?;
        applied.push(match set_hand_over(store, workspace, Some(note.clone())).await {
            Ok(name) => format!(
                "- The hand-over in {name}:{}",
                note.lines().skip(2).map(|line| format!("\n  {line}")).collect::<String>()
            ),
            Err(fault) => format!("- The hand-over was NOT written: {fault}"),
        });
    }
    let completed = look.completed.len();
    let failed = look.failed.len();
    let cancelled = look.cancelled;
    let mut summary = match completed + failed + cancelled {
        0 => "No task has ended since the last look back.".into(),
        all => format!(
            "{} since the last look back: {completed} completed, {failed} failed, {cancelled} cancelled.",
            some(all as f64, "task")
        ),
    };
    if !look.has_seen_all {
        summary += &format!(" Only the latest {} journals were read.", survey::MOST_READ);
    }
    let friction = look.own.iter().chain(&look.outside).map(|finding| format!("- {}", finding.line()));
    let friction = friction.chain((look.left_out > 0).then(|| format!("- And {} of a rarer kind.", look.left_out)));
    Ok([
        format!("# Look back\n\n{summary}\n"),
        section("Friction", friction),
        section("Root causes", own.iter().chain(&outside).map(|cause| format!("- {}", cause.text())).chain(failures)),
        section("Applied", applied),
        format!("\n`guildhall finalize --undo {}` takes that back.\n", task.short()),
        section("Proposals", proposals),
    ]
    .concat())
}

/// Keeps the lessons and the templates, and moves the mark, all at once. It returns lines of the report.
async fn apply_look_back(
    store: &dyn TaskStore,
    task: TaskId,
    workspace: &Path,
    look: &LookBack,
    causes: &[Cause<'_>],
) -> Result<Vec<String>, Error> {
    let mut patterns: Vec<(TaskId, Pattern)> = Vec::new();
    for id in &look.completed {
        let pattern =
            Trail::read(store, *id).await?.filter(|trail| trail.is_in(workspace)).as_ref().and_then(Pattern::of);
        let is_new = |pattern: &Pattern| patterns.iter().all(|(_, newer)| !newer.is_for_the_work_of(pattern));
        patterns.extend(pattern.filter(is_new).map(|pattern| (*id, pattern)));
        if patterns.len() == MOST_NEW_TEMPLATES {
            break;
        }
    }
    let now = store.now();
    let hand_over_before = read_hand_over(store, workspace).await;
    change_memory(store, |items: &mut Items| {
        let item = |id, tasks, body| Item { id, workspace: workspace.into(), tasks, at: now, body };
        if let Some(last @ Item { body: Body::Undo(done), .. }) = items.get(&undo_id(workspace)) {
            if done.by.first() == Some(&task) {
                return Ok(done.applied.clone());
            }
            if look.completed.len() + look.failed.len() + look.cancelled == 0 {
                let by = done.by.iter().take(1).copied().chain([task]).collect();
                items.put(Item { body: Body::Undo(Undo { by, ..done.clone() }), ..last.clone() });
                return Ok(Vec::new());
            }
        }
        let before = items.clone();
        let mark_before = match items.get(&mark_id(workspace)) {
            Some(Item { body: Body::Mark(mark), .. }) => mark.clone(),
            _ => Mark::default(),
        };
        let mut undo = Undo {
            by: vec![task],
            added: Vec::new(),
            replaced: Vec::new(),
            applied: Vec::new(),
            mark_before,
            hand_over_before: hand_over_before.clone(),
        };
        for (cause, lesson) in causes.iter().filter_map(|cause| Some((cause, cause.lesson()?))) {
            let text = lesson.text.clone();
            let kept = match lessons::known(items, workspace, &text) {
                Some(id) => Err(format!("the lesson {id} says the same")),
                None => lessons::keep(items, workspace, lesson, cause.tasks(), now),
            };
            undo.added.extend(kept.clone());
            undo.applied.push(
                kept.map_or_else(
                    |why| format!("- Not kept, since {why}: {text}"),
                    |id| format!("- Lesson {id}: {text}"),
                ),
            );
        }
        for (source, pattern) in patterns.iter().cloned() {
            let goal = excerpt(&pattern.goal, 100);
            let id = templates::keep(items, workspace, pattern, source, now);
            undo.applied.push(format!("- Template {id}, from task {}: {goal}", source.short()));
            undo.added.push(id);
        }
        undo.replaced = before.unlike(items).map(|(_, item)| item.clone()).collect();
        let gone = undo.replaced.iter().filter(|old| items.get(&old.id).is_none());
        undo.applied.extend(gone.map(|old| format!("- Removed, since a newer one takes its place: {}", old.id)));
        // What it keeps of them is purged with their tasks.
        let tasks = [task].into_iter().chain(undo.replaced.iter().flat_map(|old| old.tasks.clone())).collect();
        let applied = undo.applied.clone();
        items.put(item(mark_id(workspace), Vec::new(), Body::Mark(look.mark.clone())));
        items.put(item(undo_id(workspace), tasks, Body::Undo(undo)));
        Ok(applied)
    })
    .await
}

/// Takes back the last `finalize` of a workspace, or the one that `task` names.
pub async fn undo_finalize(
    store: &dyn TaskStore,
    task: Option<&str>,
    workspace: Option<&Path>,
) -> Result<String, Error> {
    let meant = store.config().workspace_named(workspace)?;
    let named = if let Some(task) = task { Some(store.task_named(task).await?) } else { None };
    let items = stored_items(store).await?;
    let is_meant = |item: &Item, undo: &Undo| named.map_or(item.workspace == meant, |task| undo.by.contains(&task));
    let found = items.all().find_map(|item| match &item.body {
        Body::Undo(undo) if is_meant(item, undo) => Some((item, undo)),
        _ => None,
    });
    let Some((item, undo)) = found.filter(|(item, _)| store.shows_workspace(&item.workspace)) else {
        let hint = "only a workspace's last one can be undone, and once; `guildhall lessons forget` removes a lesson";
        return Err(Error::new(ErrorKind::Conflict, "there is no such `finalize` to undo", hint));
    };
    let workspace = &item.workspace;
    if workspace.is_dir() && read_hand_over(store, workspace).await != undo.hand_over_before {
        set_hand_over(store, workspace, undo.hand_over_before.clone()).await.map_err(|fault| {
            Error::new(
                ErrorKind::Failed,
                format!("cannot put the hand-over back: {fault}"),
                "mend that and try again; nothing was undone",
            )
        })?;
    }
    let removed = change_memory(store, |items| {
        items.remove(&item.id);
        items.put(Item {
            id: mark_id(workspace),
            tasks: Vec::new(),
            body: Body::Mark(undo.mark_before.clone()),
            ..item.clone()
        });
        let removed: Vec<_> = undo.added.iter().filter(|id| items.remove(id)).cloned().collect();
        for old in &undo.replaced {
            items.put(old.clone());
        }
        Ok(removed)
    });
    let removed =
        Some(removed.await?.join(", ")).filter(|ids| !ids.is_empty()).map(|ids| format!(" Forgotten: {ids}."));
    Ok(format!(
        "Undone.{} The hand-over is as it was, and the next `finalize` looks at the same tasks.",
        removed.unwrap_or_default()
    ))
}
