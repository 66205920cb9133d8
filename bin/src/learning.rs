//! `guildhall lessons` and `guildhall finalize --undo`.

use std::collections::BTreeSet;
use std::path::Path;

use clap::Subcommand;
use guildhall::api::{Forget, GetLearned, Learned, Lesson, ListLearned, Template, UndoFinalize};
use guildhall::{Error, TaskId};
use guildhall_protocol::text::excerpt;

use crate::Exit;
use crate::args::Global;
use crate::render::{self, table};
use crate::show::{show, show_output};

const SHOWN_CHARS: usize = 80;

#[derive(Subcommand)]
pub enum Action {
    /// List the lessons, the plan templates and the proposals
    List,
    /// Show a lesson or a template, with the tasks that it came from
    Show { id: String },
    /// Remove a lesson or a template
    Forget { id: String },
}

pub async fn lessons(global: &Global, action: Option<Action>) -> Result<Exit, Error> {
    match action.unwrap_or(Action::List) {
        Action::List => show(global, ListLearned, list).await,
        Action::Show { id } => show(global, GetLearned { id }, in_full).await,
        Action::Forget { id } => show(global, Forget { id }, |gone| format!("Forgotten: {}", in_full(gone))).await,
    }
}

pub async fn undo(global: &Global, task: Option<String>) -> Result<Exit, Error> {
    // A workspace that is no folder here may be a name from [workspaces].
    let workspace = global.workspace.as_deref().map(|given| given.canonicalize().unwrap_or_else(|_| given.into()));
    show_output(global, UndoFinalize { task, workspace }).await
}

fn in_full(learned: &Learned) -> String {
    learned.lessons.iter().map(lesson).chain(learned.templates.iter().map(template)).collect()
}

fn list(Learned { lessons, templates, proposals, .. }: &Learned) -> String {
    let workspaces = lessons.iter().map(|one| &one.workspace).chain(templates.iter().map(|one| &one.workspace));
    let workspaces: BTreeSet<_> = workspaces.chain(proposals.iter().map(|one| &one.workspace)).collect();
    let of = |workspace: &Path| {
        let lessons = lessons.iter().filter(|one| one.workspace == workspace);
        let lessons = lessons.map(|one| [one.id.clone(), excerpt(&one.text, SHOWN_CHARS)]);
        let templates = templates.iter().filter(|one| one.workspace == workspace).map(|one| {
            let state = if one.retired_for.is_empty() { "in use" } else { "retired" };
            [one.id.clone(), state.into(), one.uses.to_string(), excerpt(&one.goal, SHOWN_CHARS)]
        });
        let proposals = proposals.iter().filter(|one| one.workspace == workspace).map(|one| {
            let id = one.gate.map_or(one.id.short(), |gate| gate.short());
            [id, one.state.to_string(), excerpt(&one.proposed.title, SHOWN_CHARS)]
        });
        let tables = [
            table(["LESSON", "TEXT"], lessons),
            table(["TEMPLATE", "STATE", "USES", "GOAL"], templates),
            table(["PROPOSAL", "STATE", "CHANGE"], proposals),
        ];
        let tables = tables.iter().map(|table| table.trim_end()).filter(|table| table.contains('\n'));
        format!("{}\n\n{}", place(workspace), tables.collect::<Vec<_>>().join("\n\n"))
    };
    if workspaces.is_empty() {
        "Nothing has been learned yet. `guildhall finalize` looks back over the tasks.".into()
    } else {
        workspaces.into_iter().map(|workspace| of(workspace)).collect::<Vec<_>>().join("\n\n")
    }
}

fn place(workspace: &Path) -> String {
    if workspace.as_os_str().is_empty() { "With no workspace".into() } else { format!("In {}", workspace.display()) }
}

fn ids(tasks: &[TaskId]) -> String {
    tasks.iter().map(TaskId::short).collect::<Vec<_>>().join(", ")
}

fn lesson(Lesson { id, workspace, text, cause, keywords, tasks, approved_by, created_at, .. }: &Lesson) -> String {
    let approved = approved_by.as_ref().map(|by| format!(", approved by {by}")).unwrap_or_default();
    let place = place(workspace);
    let made = render::minute(*created_at);
    let keywords = keywords.join(", ");
    format!(
        "lesson {id}: {text}\n  Cause: {cause}\n  Keywords: {keywords}\n  From: {}, on {made}{approved}\n  {place}\n",
        ids(tasks)
    )
}

fn template(Template { id, workspace, scenario, goal, plan, tasks, uses, retired_for, .. }: &Template) -> String {
    let step = |step: &guildhall::Subtask| render::subtask(&step.id, &step.role, &step.depends_on, &step.in_words());
    let steps: String = plan.subtasks.iter().map(|one| format!("  {}\n", step(one))).collect();
    let retired =
        if retired_for.is_empty() { String::new() } else { format!(", and retired since {} failed", ids(retired_for)) };
    let uses = render::some(*uses, "time");
    let place = place(workspace);
    format!("template {id} of `{scenario}`: {goal}\n{steps}  From: {}. Used {uses}{retired}\n  {place}\n", ids(tasks))
}
