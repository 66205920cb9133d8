//! Editing one role, scenario or tool.

use axum::extract::Request as HttpRequest;
use axum::response::Redirect;
use guildhall::api::{ChangeConfig, GetConfig, GetEditableConfig};
use guildhall::{ConfigChange, Override};
use maud::{Markup, html};
use serde::Deserialize;

use super::actions::typed;
use super::layout::{self, Refresh, Section};
use super::session::Visitor;
use super::{Page, words};
use crate::Problem;

enum Field {
    Line,
    Text { rows: u8 },
    Code,
    Choice(&'static [&'static str]),
}

/// The end of a key, its label, a word about it, and its kind.
const FIELDS: [(&str, &str, &str, Field); 11] = [
    (".prompt", "Prompt", "A scenario that gives this role a prompt of its own keeps that.", Field::Text { rows: 12 }),
    (".red_lines", "More red lines", "One a line. They add to those of the files.", Field::Text { rows: 2 }),
    (".description", "Description", "What the Planner chooses it by.", Field::Line),
    (".model", "Model", "PROVIDER/MODEL, or a tier.", Field::Line),
    (".temperature", "Temperature", "", Field::Line),
    (".max_tokens", "Most tokens of a reply", "Left empty, the limit suits the model.", Field::Line),
    (
        ".reasoning_effort",
        "Reasoning effort",
        "Left empty, it is the model's own default.",
        Field::Choice(&["", "none", "minimal", "low", "medium", "high", "xhigh", "max"]),
    ),
    (".tools", "Tools", "With commas between them. A name may end in *.", Field::Line),
    (
        ".policy",
        "Policy",
        "A stricter one also holds for tasks that have begun.",
        Field::Choice(&["auto", "confirm", "deny"]),
    ),
    (
        ".effect",
        "Effect",
        "It decides what is done again after a crash.",
        Field::Choice(&["read_only", "idempotent", "effectful"]),
    ),
    ("", "Its TOML", "", Field::Code),
];

/// The table that a key belongs to, such as `agents.writer` for `agents.writer.prompt`.
pub fn part_of(key: &str) -> &str {
    key.rsplit_once('.')
        .filter(|(part, _)| part.contains('.') && !key.starts_with("scenarios."))
        .map_or(key, |(part, _)| part)
}

pub fn url(visitor: &Visitor, part: &str) -> String {
    visitor.url(&format!("/admin/edit?{}", serde_html_form::to_string([("part", part)]).unwrap_or_default()))
}

pub fn share_field(percent: f64) -> Markup {
    html! { label.check { input type="number" name="percent" value=(percent) min="0.1" max="99.9" step="any" required; "% of new tasks" } }
}

#[derive(Deserialize)]
struct Query {
    part: String,
}

pub async fn page(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let Query { part } = visitor.query()?;
    let values = visitor.run(GetEditableConfig).await?;
    let fields: Vec<_> =
        FIELDS.iter().filter_map(|field| Some((values.get_key_value(&format!("{part}{}", field.0))?, field))).collect();
    let (table, name) = part.split_once('.').filter(|_| !fields.is_empty()).ok_or_else(Problem::no_route)?;
    let title = format!(
        "{} {name}",
        match table {
            "agents" => "The role",
            "tools" => "The tool",
            _ => "The scenario",
        }
    );
    let content = html! {
        div { h1 { (title) } p.muted { "What you change is stored on top of the files, as a new version that you can undo." } }
        form.card.sheet.stack.roomy[table == "scenarios"] method="post" action=(visitor.url("/admin/edit")) {
            input type="hidden" name="based_on" value=(status.version);
            @for ((key, value), (_, label, note, kind)) in fields { (field(key, value, (label, note), kind, status.overrides.get(key))) }
            div.inline {
                (share_field(10.0))
                button.primary name="do" value="roll_out" { "Roll out" }
                button name="do" value="apply" formnovalidate { "Apply to all" }
            }
        }
    };
    layout::page(&visitor, Section::Admin, &title, Refresh::Never, content).await
}

fn field(key: &str, value: &str, (label, note): (&str, &str), kind: &Field, edit: Option<&Override>) -> Markup {
    html! {
        input type="hidden" name="key" value=(key);
        label {
            span { (label) @if let Some(edit) = edit { " " span.tag.warn { "Overridden by " (edit.by) } } }
            @if !note.is_empty() { span.muted { (note) } }
            // A browser drops the first line end of a text area.
            @match kind {
                Field::Line => input name="value" id=(key) value=(value);,
                Field::Text { rows } => textarea name="value" id=(key) rows=(rows) { "\n" (value) },
                Field::Code => textarea.code name="value" id=(key) rows="28" spellcheck="false" { "\n" (value) },
                Field::Choice(choices) => select name="value" id=(key) { @for choice in *choices { option selected[*choice == value] { (choice) } } },
            }
        }
        @if let Some(edit) = edit { details { summary { "What it replaced" } (words::block("Before the override", &edit.instead_of)) } }
    }
}

#[derive(Deserialize)]
struct Save {
    r#do: String,
    based_on: u32,
    key: Vec<String>,
    value: Vec<String>,
    percent: Option<f64>,
}

pub async fn save(visitor: Visitor, request: HttpRequest) -> Result<Redirect, Problem> {
    visitor.require::<ChangeConfig>()?;
    let form: Save = visitor.form(request).await?;
    let change = ConfigChange::default().based_on(form.based_on);
    let change =
        form.key.into_iter().zip(&form.value).fold(change, |change, (key, value)| change.set(key, typed(value)));
    let change = if form.r#do == "apply" { change } else { change.percent(form.percent.unwrap_or_default()) };
    visitor.run(ChangeConfig(change)).await?;
    Ok(Redirect::to(&visitor.url("/admin")))
}
