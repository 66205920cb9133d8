//! The form for a new task.

mod submission;

use guildhall::api::{
    DEFAULT_SCENARIO, GetChoices, GetScenario, GetStatus, Input, InputKind, InputLabels, LOOK_BACK_ROLE, Sample, Submit,
};
use guildhall_protocol::template::fill_text;
use maud::{Markup, html};
use serde::Deserialize;

pub use self::submission::submit;
use super::layout::{self, Refresh, Section};
use super::reader::t;
use super::session::Visitor;
use super::{Page, words};
use crate::Problem;

/// What the fields of a scenario's inputs are named with.
const INPUT: &str = "input.";

#[derive(Deserialize)]
struct Query {
    scenario: Option<String>,
    #[serde(default)]
    sample: bool,
}

/// An input's field. `queried` are the choices that its query has given, or why that has failed.
fn field(
    visitor: &Visitor,
    input: &Input,
    labels: &InputLabels,
    sample: Option<&Sample>,
    queried: &Result<Vec<String>, Problem>,
) -> Markup {
    let default = sample.and_then(|sample| sample.inputs.get(&input.name)).or(input.default.as_ref());
    let name = format!("{INPUT}{}", input.name);
    let default = default.map(String::as_str);
    let flags = ["true", "false"].map(String::from);
    let choices = match queried {
        _ if input.kind == InputKind::Boolean => &flags[..],
        Ok(choices) if !choices.is_empty() => choices,
        _ => &input.choices,
    };
    let shown = |choice: &String| match (input.kind, choice.as_str()) {
        (InputKind::Boolean, "true") => t!(visitor, "yes"),
        (InputKind::Boolean, _) => t!(visitor, "no"),
        _ => labels.choices.get(choice).unwrap_or(choice).clone(),
    };
    let is_offered = choices.iter().any(|choice| default == Some(choice));
    html! {
        label {
            @if input.required || input.default.is_some() { (labels.title) } @else { (t!(visitor, "optional", name = &labels.title)) }
            @if !labels.description.is_empty() { span.muted { (labels.description) } }
            @if let Err(problem) = queried {
                span.notice.warn.small { (t!(visitor, "no-choices")) " " (visitor.sentence(&problem.detail)) }
            }
            @match input.kind {
                _ if !choices.is_empty() => select name=(name) required[input.required] {
                    @if input.default.is_none() || !is_offered { option value="" {} }
                    @for choice in choices { option value=(choice) selected[default == Some(choice)] { (shown(choice)) } }
                },
                InputKind::Date => input type="date" name=(name) value=[default] required[input.required];,
                InputKind::Integer => input type="number" name=(name) value=[default] required[input.required];,
                InputKind::Number => input type="number" step="any" name=(name) value=[default] required[input.required];,
                _ => textarea name=(name) rows="2" required[input.required] { (default.unwrap_or_default()) },
            }
        }
    }
}

pub async fn page(visitor: Visitor) -> Page {
    visitor.require::<Submit>()?;
    let Query { scenario: chosen, sample } = visitor.query()?;
    let status = visitor.run(GetStatus).await?;
    let scenario = visitor.run(GetScenario { name: chosen.as_deref().unwrap_or(DEFAULT_SCENARIO).into() }).await?;
    let sample = scenario.sample.as_ref().filter(|_| sample);
    let (goal, target) = sample.map_or((None, None), |sample| (sample.goal.as_deref(), sample.target.as_ref()));
    let with_sample = words::query([("scenario", &*scenario.name), ("sample", "true")]);
    if scenario.holds_a_proposal {
        return Err(Problem::no_route());
    }
    if scenario.reads_other_tasks {
        visitor.caller.require(LOOK_BACK_ROLE)?;
    }
    let labels = scenario.labels_in(visitor.locale.tag());
    let mut inputs = Vec::new();
    for input in &scenario.inputs {
        let queried = visitor.run(GetChoices { scenario: scenario.name.clone(), input: input.name.clone() }).await;
        inputs.extend(labels.inputs.get(&input.name).map(|labels| field(&visitor, input, labels, sample, &queried)));
    }
    let title = if chosen.is_some() { labels.title.clone() } else { t!(visitor, "new-task") };
    let title_of_input = |name: &str| labels.inputs.get(name).map(|input| format!("[{}]", input.title));
    let content = html! {
        div.heading {
            div {
                h1 { (title) }
                p.muted { (super::prose::with_code(&labels.description)) " " a href=(visitor.url("/scenarios")) { (t!(visitor, "see-other-scenarios")) } }
            }
            @if scenario.sample.is_some() && sample.is_none() {
                a.button href=(visitor.url(&format!("/new?{with_sample}"))) { (t!(visitor, "fill-sample")) }
            }
        }
        form.card.stack.sheet method="post" action=(visitor.url("/new")) enctype="multipart/form-data" {
            (words::once_field())
            input type="hidden" name="scenario" value=(scenario.name);
            @if let Some(own) = &scenario.goal {
                label { (t!(visitor, "optional", name = t!(visitor, "goal"))) textarea name="goal" rows="2" placeholder=(if labels.goal.is_empty() { own.clone() } else { fill_text(&labels.goal, title_of_input) }) { (goal.unwrap_or_default()) } }
            } @else {
                label { (t!(visitor, "goal")) textarea name="goal" rows="5" required autofocus placeholder=(t!(visitor, "goal-hint")) { (goal.unwrap_or_default()) } }
            }
            @if !scenario.targets.is_empty() {
                label {
                    (t!(visitor, "deliver-as"))
                    select name="target" { @for each in &scenario.targets { option value=(each.name) selected[target == Some(&each.name)] { (labels.targets.get(&each.name).unwrap_or(&each.name)) } } }
                }
            }
            @for input in inputs { (input) }
            label {
                (t!(visitor, "attachments")) span.muted { (t!(visitor, "attachments-note")) }
                input type="file" name="attachment" multiple;
            }
            @if !status.workspaces.is_empty() {
                label {
                    (t!(visitor, "workspace"))
                    select name="workspace" {
                        @if visitor.caller.workspaces.is_empty() { option value="" { (t!(visitor, "default-workspace")) } }
                        @for name in &status.workspaces { option value=(name) { (name) } }
                    }
                }
            }
            @if !status.channels.is_empty() {
                // With no box ticked, a scenario that a router chooses keeps its own channels.
                @if !scenario.chooses_a_scenario { input type="hidden" name="has_channels" value="true"; }
                div.stack role="group" aria-label=(t!(visitor, "channels")) {
                    @for name in &status.channels {
                        label.check { input type="checkbox" name="channel" value=(name) checked[scenario.channels.contains(name)]; (t!(visitor, "publish-to", channel = visitor.name("channel", name))) }
                    }
                }
            }
            @if scenario.makes_a_plan {
                label.check { input type="checkbox" name="confirm_plan"; (t!(visitor, "confirm-plan")) }
            }
            details {
                summary { (t!(visitor, "more-options")) }
                div.stack {
                    @if scenario.inputs.is_empty() {
                        label { (t!(visitor, "inputs")) span.muted { (t!(visitor, "inputs-note")) } textarea name="inputs" rows="2" {} }
                    }
                    label { (t!(visitor, "labels")) span.muted { (t!(visitor, "labels-note")) } textarea name="labels" rows="2" {} }
                    label { (t!(visitor, "priority")) span.muted { (t!(visitor, "priority-note")) } input type="number" name="priority" value="0"; }
                }
            }
            div.buttons { button.primary { (t!(visitor, "start-task")) } a.button href=(visitor.url("/")) { (t!(visitor, "back")) } }
        }
    };
    layout::page(&visitor, Section::Tasks, &title, Refresh::Frame, content).await
}
