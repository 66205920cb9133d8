//! What has been learned, and where from.

use std::collections::BTreeSet;
use std::path::Path;

use axum::response::Redirect;
use guildhall::TaskId;
use guildhall::api::{Forget, LOOK_BACK_ROLE, Learned, Lesson, ListLearned, Proposal, ProposalState, Template};
use guildhall_protocol::text::some;
use maud::{Markup, html};

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};
use crate::Problem;

const DECIDED_SHOWN: usize = 20;

struct View<'a> {
    visitor: &'a Visitor,
    has_several_workspaces: bool,
}

pub async fn page(visitor: Visitor) -> Page {
    let Learned { lessons, templates, proposals, .. } = visitor.run(ListLearned).await?;
    let workspaces = lessons.iter().map(|one| &one.workspace).chain(templates.iter().map(|one| &one.workspace));
    let workspaces: BTreeSet<_> = workspaces.chain(proposals.iter().map(|one| &one.workspace)).collect();
    let view = View { visitor: &visitor, has_several_workspaces: workspaces.len() > 1 };
    let (open, decided): (Vec<_>, Vec<_>) = proposals.iter().partition(|one| one.state == ProposalState::Open);
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { "Learning" } p.muted { "What the team has drawn from its tasks." } }
            @if visitor.caller.role >= LOOK_BACK_ROLE {
                div.buttons {
                    a.button href=(visitor.url("/new?scenario=reflect")) { "Audit the set-up" }
                    a.button.primary href=(visitor.url("/new?scenario=finalize")) { "Look back" }
                }
            }
        }
        section.card data-key="proposals" data-live {
            h2 { "Proposals" }
            @if proposals.is_empty() { p.muted { "None. A change to a prompt, a tool or a policy waits here for a person." } }
            @for proposal in open.iter().chain(decided.iter().take(DECIDED_SHOWN)) { (view.proposal(proposal)) }
        }
        section.card data-key="lessons" data-live {
            h2 { "Lessons" }
            @if lessons.is_empty() { p.muted { "None. A look back draws them from the friction in the journals." } }
            @for lesson in &lessons { (view.lesson(lesson)) }
        }
        section.card data-key="templates" data-live {
            h2 { "Plan templates" }
            @if templates.is_empty() { p.muted { "None. A look back keeps the plans that passed review." } }
            @for template in &templates { (view.template(template)) }
        }
    };
    layout::page(&visitor, Section::Learning, "Learning", Refresh::Regularly, content).await
}

pub async fn forget(visitor: Visitor) -> Result<Redirect, Problem> {
    visitor.run(Forget { id: visitor.id().into() }).await?;
    Ok(Redirect::to(&visitor.url("/learning")))
}

impl View<'_> {
    fn links(&self, words: &str, tasks: &[TaskId]) -> Markup {
        html! { @if !tasks.is_empty() { span { (words) @for task in tasks { " " a href=(self.visitor.task_url(*task, "")) { (task.short()) } } } } }
    }

    fn origin(&self, tasks: &[TaskId], workspace: &Path) -> Markup {
        html! { (self.links("From", tasks)) @if self.has_several_workspaces { span.tag { (workspace.display()) } } }
    }

    fn forget_button(&self, id: &str) -> Markup {
        let action = self.visitor.url(&format!("/learning/{id}/forget"));
        html! { @if self.visitor.may::<Forget>() { form method="post" action=(action) { button aria-label={ "Forget " (id) } { "Forget" } } } }
    }

    fn proposal(&self, Proposal { id, workspace, state, outcome, proposed, created_at, .. }: &Proposal) -> Markup {
        let is_open = *state == ProposalState::Open;
        html! {
            div.heading.timed data-key=(id) {
                div {
                    p { (proposed.title) }
                    p.muted.small { (words::with_code(outcome.as_ref().unwrap_or(&proposed.cause))) }
                    p.facts { span.tag.warn[is_open] { (words::capital(&state.to_string())) } (words::time(*created_at)) (self.origin(&proposed.tasks, workspace)) }
                }
                a.button href=(self.visitor.task_url(*id, "")) { @if is_open { "Decide" } @else { "Open" } }
            }
        }
    }

    fn lesson(&self, Lesson { id, workspace, text, cause, keywords, tasks, approved_by, .. }: &Lesson) -> Markup {
        html! {
            div.heading.timed data-key=(id) {
                div {
                    p { (text) }
                    p.muted.small { (cause) }
                    p.facts {
                        span.id { (id) }
                        (self.origin(tasks, workspace))
                        @if let Some(by) = approved_by { span { "Approved by " (by) } }
                        @for keyword in keywords { span.tag { (keyword) } }
                    }
                }
                (self.forget_button(id))
            }
        }
    }

    fn template(
        &self,
        Template { id, workspace, scenario, goal, plan, tasks, uses, retired_for, .. }: &Template,
    ) -> Markup {
        html! {
            div.heading.timed data-key=(id) {
                div {
                    p { (goal) }
                    details {
                        summary { (some(plan.subtasks.len() as f64, "step")) }
                        dl.steps { @for step in &plan.subtasks { dt { (step.id) " " span.muted { (step.role) } } dd { (step.in_words()) } } }
                    }
                    p.facts {
                        span.id { (id) }
                        (self.origin(tasks, workspace))
                        span { "Used " (some(*uses as f64, "time")) }
                        span.tag { (scenario) }
                        @if !retired_for.is_empty() { span.tag.warn { "Retired" } (self.links("after", retired_for)) }
                    }
                }
                (self.forget_button(id))
            }
        }
    }
}
