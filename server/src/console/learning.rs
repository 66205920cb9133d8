//! What has been learned, and where from.

use std::collections::BTreeSet;
use std::path::Path;

use axum::response::Redirect;
use guildhall::TaskId;
use guildhall::api::{LOOK_BACK_ROLE, Learned, Lesson, ListLearned, Proposal, ProposalState, SetForgotten, Template};
use maud::{Markup, html};
use serde::Deserialize;

use super::Page;
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use crate::Problem;

const DECIDED_SHOWN: usize = 20;

struct View<'a> {
    visitor: &'a Visitor,
    has_several_workspaces: bool,
    forgotten: BTreeSet<String>,
}

pub async fn page(visitor: Visitor) -> Page {
    let Learned { mut lessons, mut templates, proposals, forgotten_lessons, forgotten_templates, .. } =
        visitor.run(ListLearned).await?;
    let forgotten = forgotten_lessons
        .iter()
        .map(|one| one.id.clone())
        .chain(forgotten_templates.iter().map(|one| one.id.clone()))
        .collect();
    // What is forgotten keeps its row, so that the next one does not slide under the pointer.
    lessons.extend(forgotten_lessons);
    lessons.sort_by(|a, b| (b.created_at, &a.id).cmp(&(a.created_at, &b.id)));
    templates.extend(forgotten_templates);
    templates.sort_by(|a, b| (b.updated_at, &a.id).cmp(&(a.updated_at, &b.id)));
    let workspaces = lessons.iter().map(|one| &one.workspace).chain(templates.iter().map(|one| &one.workspace));
    let workspaces: BTreeSet<_> = workspaces.chain(proposals.iter().map(|one| &one.workspace)).collect();
    let view = View { visitor: &visitor, has_several_workspaces: workspaces.len() > 1, forgotten };
    let (open, decided): (Vec<_>, Vec<_>) = proposals.iter().partition(|one| one.state == ProposalState::Open);
    let content = html! {
        div.heading data-key="heading" {
            div { h1 { (t!(visitor, "learning")) } p.muted { (t!(visitor, "learning-about")) } }
            @if visitor.caller.role >= LOOK_BACK_ROLE {
                div.buttons {
                    a.button href=(visitor.url("/new?scenario=reflect")) { (t!(visitor, "audit")) }
                    a.button.primary href=(visitor.url("/new?scenario=finalize")) { (t!(visitor, "look-back")) }
                }
            }
        }
        section.card data-key="proposals" data-live {
            h2 { (t!(visitor, "proposals")) }
            @if proposals.is_empty() { p.muted { (t!(visitor, "no-proposals")) } }
            @for proposal in open.iter().chain(decided.iter().take(DECIDED_SHOWN)) { (view.proposal(proposal)) }
        }
        section.card data-key="lessons" data-live {
            h2 { (t!(visitor, "lessons")) }
            @if lessons.is_empty() { p.muted { (t!(visitor, "no-lessons")) } }
            @for lesson in &lessons { (view.lesson(lesson)) }
        }
        section.card data-key="templates" data-live {
            h2 { (t!(visitor, "templates")) }
            @if templates.is_empty() { p.muted { (t!(visitor, "no-templates")) } }
            @for template in &templates { (view.template(template)) }
        }
    };
    layout::page(&visitor, Section::Learning, &t!(visitor, "learning"), Refresh::Whole, content).await
}

#[derive(Deserialize)]
struct Form {
    forgotten: bool,
}

pub async fn set_forgotten(visitor: Visitor, request: axum::extract::Request) -> Result<Redirect, Problem> {
    let Form { forgotten } = visitor.form(request).await?;
    visitor.run(SetForgotten { id: visitor.id().into(), is_forgotten: forgotten }).await?;
    Ok(Redirect::to(&visitor.url("/learning")))
}

impl View<'_> {
    fn links(&self, words: String, tasks: &[TaskId]) -> Markup {
        html! { @if !tasks.is_empty() { span { (words) @for task in tasks { " " a href=(self.visitor.task_url(*task, "")) { (task.short()) } } } } }
    }

    fn origin(&self, tasks: &[TaskId], workspace: &Path) -> Markup {
        html! { (self.links(t!(self.visitor, "drawn-from"), tasks)) @if self.has_several_workspaces { span.tag { (workspace.display()) } } }
    }

    /// A lesson or a template, with the button that forgets it or brings it back. The two are in different places.
    fn row(&self, id: &str, content: Markup) -> Markup {
        let visitor = self.visitor;
        let is_forgotten = self.forgotten.contains(id);
        let button = |words: String| {
            html! {
                @if visitor.may::<SetForgotten>() {
                    form method="post" action=(visitor.url(&format!("/learning/{id}"))) data-stay {
                        button name="forgotten" value=(!is_forgotten) aria-label={ (words) " " (id) } { (words) }
                    }
                }
            }
        };
        html! {
            div.heading.timed.gone[is_forgotten] data-key=(id) {
                div {
                    (content)
                    @if is_forgotten { div.facts { (button(t!(visitor, "bring-back"))) (t!(visitor, "kept-a-week")) } }
                }
                @if is_forgotten { span.badge { (t!(visitor, "proposal-forgotten")) } } @else { (button(t!(visitor, "forget"))) }
            }
        }
    }

    fn proposal(&self, Proposal { id, workspace, state, outcome, proposed, created_at, .. }: &Proposal) -> Markup {
        let visitor = self.visitor;
        let is_open = *state == ProposalState::Open;
        html! {
            div.heading.timed data-key=(id) {
                div {
                    p { (visitor.quoted(&proposed.title)) }
                    p.muted.small { @if let Some(outcome) = outcome { (visitor.sentence(outcome)) } @else { (visitor.quoted(&proposed.cause)) } }
                    p.facts { span.tag.warn[is_open] { (t!(visitor, format!("proposal-{state}"))) } (visitor.time(*created_at)) (self.origin(&proposed.tasks, workspace)) }
                }
                a.button href=(visitor.task_url(*id, "")) {
                    @if is_open && visitor.caller.role >= LOOK_BACK_ROLE { (t!(visitor, "decide")) } @else { (t!(visitor, "open")) }
                }
            }
        }
    }

    fn lesson(&self, Lesson { id, workspace, text, cause, keywords, tasks, approved_by, .. }: &Lesson) -> Markup {
        let visitor = self.visitor;
        let content = html! {
            p { (text) }
            p.muted.small { (cause) }
            p.facts {
                span.id { (id) }
                (self.origin(tasks, workspace))
                @if let Some(by) = approved_by { span { (t!(visitor, "approved-by", name = by)) } }
                @for keyword in keywords { span.tag { (keyword) } }
            }
        };
        self.row(id, content)
    }

    fn template(
        &self,
        Template { id, workspace, scenario, goal, plan, tasks, uses, retired_for, .. }: &Template,
    ) -> Markup {
        let visitor = self.visitor;
        let content = html! {
            p { (goal) }
            details {
                summary { (t!(visitor, "step-count", count = plan.subtasks.len())) }
                (super::gate::plan_steps(visitor, plan))
            }
            p.facts {
                span.id { (id) }
                (self.origin(tasks, workspace))
                span { (t!(visitor, "used-times", count = *uses)) }
                span.tag { (visitor.scenario_title(scenario, None)) }
                @if !retired_for.is_empty() { span.tag.warn { (t!(visitor, "retired")) } (self.links(t!(visitor, "retired-after"), retired_for)) }
            }
        };
        self.row(id, content)
    }
}
