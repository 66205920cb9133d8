//! The form for a new task.

use std::collections::BTreeSet;

use axum::extract::{FromRequest, Multipart, Request};
use axum::response::Redirect;
use guildhall::NewTask;
use guildhall::api::{DEFAULT_SCENARIO, GetScenario, GetStatus, Input, InputKind, Sample, Submit};
use maud::{Markup, html};
use serde::Deserialize;

use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};
use crate::{Problem, incoming};

/// What the fields of a scenario's inputs are named with.
const INPUT: &str = "input.";

#[derive(Deserialize)]
struct Query {
    scenario: Option<String>,
    #[serde(default)]
    sample: bool,
}

fn field(input: &Input, sample: Option<&Sample>) -> Markup {
    let default = sample.and_then(|sample| sample.inputs.get(&input.name)).or(input.default.as_ref());
    let name = format!("{INPUT}{}", input.name);
    let default = default.map(String::as_str);
    let flags = ["true", "false"].map(String::from);
    let choices = if input.kind == InputKind::Boolean { &flags[..] } else { &input.choices };
    let shown = |choice: &str| match (input.kind, choice) {
        (InputKind::Boolean, "true") => "Yes".into(),
        (InputKind::Boolean, _) => "No".into(),
        _ => choice.to_owned(),
    };
    html! {
        label {
            (words::title(&input.name)) @if !input.required && input.default.is_none() { " (optional)" }
            @if !input.description.is_empty() { span.muted { (input.description) } }
            @match input.kind {
                _ if !choices.is_empty() => select name=(name) required[input.required] {
                    @if input.default.is_none() { option value="" {} }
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
    let with_sample =
        serde_html_form::to_string([("scenario", &*scenario.name), ("sample", "true")]).unwrap_or_default();
    let content = html! {
        div.heading {
            div {
                h1 { @if chosen.is_some() { (words::title(&scenario.name)) } @else { "New task" } }
                p.muted { (scenario.description) " " a href=(visitor.url("/scenarios")) { "Other scenarios" } }
            }
            @if scenario.sample.is_some() && sample.is_none() {
                a.button href=(visitor.url(&format!("/new?{with_sample}"))) { "Fill in the sample" }
            }
        }
        form.card.stack.sheet method="post" action=(visitor.url("/new")) enctype="multipart/form-data" {
            // A form that is sent twice makes one task.
            input type="hidden" name="key" value=(uuid::Uuid::now_v7());
            input type="hidden" name="scenario" value=(scenario.name);
            @if let Some(own) = &scenario.goal {
                label { "Goal (optional)" textarea name="goal" rows="2" placeholder=(own) { (goal.unwrap_or_default()) } }
            } @else {
                label { "Goal" textarea name="goal" rows="5" required autofocus placeholder="What should the team deliver?" { (goal.unwrap_or_default()) } }
            }
            @if !scenario.targets.is_empty() {
                label {
                    "Deliver as"
                    select name="target" { @for each in &scenario.targets { option value=(each.name) selected[target == Some(&each.name)] { (words::title(&each.name)) } } }
                }
            }
            @for input in &scenario.inputs { (field(input, sample)) }
            label {
                "Attachments" span.muted { "Documents and spreadsheets for this task, up to 64 MB together." }
                input type="file" name="attachment" multiple;
            }
            @if !status.workspaces.is_empty() {
                label {
                    "Workspace"
                    select name="workspace" {
                        @if visitor.caller.workspaces.is_empty() { option value="" { "The default" } }
                        @for name in &status.workspaces { option value=(name) { (name) } }
                    }
                }
            }
            @if !status.channels.is_empty() {
                // With no box ticked, a scenario that a router chooses keeps its own channels.
                @if !scenario.chooses_a_scenario { input type="hidden" name="has_channels" value="true"; }
                div.stack role="group" aria-label="Channels" {
                    @for name in &status.channels {
                        label.check { input type="checkbox" name="channel" value=(name) checked[scenario.channels.contains(name)]; "Publish to " (name) ", once a person approves" }
                    }
                }
            }
            @if scenario.makes_a_plan {
                label.check { input type="checkbox" name="confirm_plan"; "Have a person approve the plan before it runs" }
            }
            details {
                summary { "More options" }
                div.stack {
                    @if scenario.inputs.is_empty() {
                        label { "Inputs" span.muted { "One name=value on each line. Every agent sees them." } textarea name="inputs" rows="2" {} }
                    }
                    label { "Labels" span.muted { "One name=value on each line. No model sees them." } textarea name="labels" rows="2" {} }
                    label { "Priority" span.muted { "In the queue, higher numbers go first." } input type="number" name="priority" value="0"; }
                }
            }
            div.buttons { button.primary { "Start the task" } a.button href=(visitor.url("/")) { "Back" } }
        }
    };
    layout::page(&visitor, Section::Tasks, "New task", Refresh::Never, content).await
}

pub async fn submit(visitor: Visitor, request: Request) -> Result<Redirect, Problem> {
    visitor.require::<Submit>()?;
    let fields = fields(&visitor, request).await?;
    let text = |wanted: &str| {
        let field = fields.iter().find(|field| field.name == wanted);
        field
            .map(|field| String::from_utf8_lossy(&field.content).replace("\r\n", "\n"))
            .filter(|text| !text.trim().is_empty())
    };
    let priority = text("priority").map(|number| number.trim().parse()).transpose();
    let priority =
        priority.map_err(|_| Problem::invalid("the priority is not a whole number", "give one such as 0 or 5"))?;
    let mut task = NewTask::new(text("goal").unwrap_or_default()).priority(priority.unwrap_or(0));
    if let Some(key) = text("key") {
        task = task.idempotency_key(key);
    }
    if let Some(scenario) = text("scenario") {
        task = task.scenario(scenario);
    }
    if let Some(target) = text("target") {
        task = task.target(target);
    }
    let declared = fields.iter().filter_map(|field| Some((field.name.strip_prefix(INPUT)?, text(&field.name)?)));
    task = declared.fold(task, |task, (name, value)| task.input(name, value));
    let ticked =
        fields.iter().filter(|field| field.name == "channel").map(|field| String::from_utf8_lossy(&field.content));
    if text("has_channels").is_some() || ticked.clone().next().is_some() {
        task = task.channels(ticked);
    }
    if let Some(workspace) = text("workspace") {
        task = task.workspace(workspace);
    }
    if text("confirm_plan").is_some() {
        task = task.confirm_plan();
    }
    task = pairs("input", text("inputs"))?.into_iter().fold(task, |task, (name, value)| task.input(name, value));
    task = pairs("label", text("labels"))?.into_iter().fold(task, |task, (name, value)| task.label(name, value));
    let mut names = BTreeSet::new();
    for field in fields.into_iter().filter(|field| !field.file.is_empty()) {
        if !names.insert(field.file.clone()) {
            return Err(Problem::invalid(format!("two attachments are named `{}`", field.file), "rename one"));
        }
        task = task.attach(field.file, field.content);
    }
    Ok(Redirect::to(&visitor.task_url(visitor.run(Submit(task)).await?.id, "")))
}

struct Field {
    name: String,
    /// Empty unless it is a file.
    file: String,
    content: axum::body::Bytes,
}

async fn fields(visitor: &Visitor, request: Request) -> Result<Vec<Field>, Problem> {
    let (parts, body) = request.into_parts();
    let body = visitor.body(Request::from_parts(parts.clone(), body), incoming::TASK_MB).await?;
    let faulty = |fault: String| incoming::malformed(format!("the form cannot be read: {fault}"), "send it again");
    let form = Multipart::from_request(Request::from_parts(parts, body.into()), &()).await;
    let mut form = form.map_err(|fault| faulty(fault.body_text()))?;
    let mut fields = Vec::new();
    while let Some(field) = form.next_field().await.map_err(|fault| faulty(fault.body_text()))? {
        let [name, file] = [field.name(), field.file_name()].map(|text| text.unwrap_or_default().to_owned());
        fields.push(Field { name, file, content: field.bytes().await.map_err(|fault| faulty(fault.body_text()))? });
    }
    Ok(fields)
}

fn pairs(what: &str, lines: Option<String>) -> Result<Vec<(String, String)>, Problem> {
    let mut names = BTreeSet::new();
    let pair = |line: &str| match line
        .split_once('=')
        .map(|(name, value)| (name.trim().to_owned(), value.trim().into()))
    {
        Some((name, _)) if !names.insert(name.clone()) => {
            Err(Problem::invalid(format!("the {what} `{name}` is given twice"), "give each its own name"))
        }
        Some(pair) => Ok(pair),
        None => Err(Problem::invalid(format!("the {what} `{}` has no value", line.trim()), "write it as name=value")),
    };
    lines.unwrap_or_default().lines().filter(|line| !line.trim().is_empty()).map(pair).collect()
}
