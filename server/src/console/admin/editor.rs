//! Editing one role, scenario, tool or schedule. Only the fields that were changed are saved, and only after their
//! review has been shown.

use axum::extract::Request;
use axum::response::{IntoResponse, Redirect, Response};
use guildhall::api::{ChangeConfig, GetConfig, GetEditableConfig, STARTER_SCENARIO, check_scenario_name};
use guildhall::{ConfigChange, ConfigStatus};
use guildhall_protocol::same_name;
use maud::{Markup, html};
use serde::Deserialize;

use super::review::Review;
use crate::Problem;
use crate::console::Page;
use crate::console::layout::{self, Refresh, Section};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::words::{query, typed};

const USUAL_PERCENT: f64 = 10.0;

enum Field {
    Line,
    Text,
    Code,
    Choice(&'static [&'static str]),
}

/// The end of a key, and its kind. The last one is a whole table, as TOML.
const FIELDS: [(&str, Field); 12] = [
    (".prompt", Field::Text),
    (".red_lines", Field::Text),
    (".description", Field::Line),
    (".model", Field::Line),
    (".temperature", Field::Line),
    (".max_tokens", Field::Line),
    (".reasoning_effort", Field::Choice(&["", "none", "minimal", "low", "medium", "high", "xhigh", "max"])),
    (".tools", Field::Line),
    (".policy", Field::Choice(&["auto", "confirm", "deny"])),
    (".effect", Field::Choice(&["read_only", "idempotent", "effectful"])),
    (".enabled", Field::Choice(&["true", "false"])),
    ("", Field::Code),
];

/// One field of the form.
pub struct Value {
    pub key: String,
    /// What held when the page was opened.
    pub was: String,
    /// What holds now.
    pub now: String,
    pub typed: String,
}

impl Value {
    fn unchanged(key: &str, value: &str) -> Self {
        Self { key: key.into(), was: value.into(), now: value.into(), typed: value.into() }
    }

    fn is_edited(&self) -> bool {
        self.typed.trim() != self.was.trim()
    }
}

/// The table that a key belongs to, such as `agents.writer` for `agents.writer.prompt`.
pub fn part_of(key: &str) -> &str {
    key.rsplit_once('.')
        .filter(|(part, _)| part.contains('.') && !key.starts_with("scenarios."))
        .map_or(key, |(part, _)| part)
}

pub fn url(visitor: &Visitor, part: &str) -> String {
    visitor.url(&format!("/admin/edit?{}", query([("part", part)])))
}

pub fn name_of(visitor: &Visitor, part: &str) -> String {
    match part.split_once('.').unwrap_or_default() {
        ("agents", name) => visitor.name("role", name),
        ("scenarios", name) => visitor.scenario_title(name, None),
        (_, name) => name.into(),
    }
}

/// The field's name in the messages.
fn field_of(key: &str) -> &str {
    key[part_of(key).len()..].strip_prefix('.').unwrap_or("toml")
}

pub fn label_of(visitor: &Visitor, key: &str) -> String {
    t!(visitor, format!("field-{}", field_of(key)))
}

#[derive(Deserialize)]
struct Query {
    part: String,
    /// For a new scenario, the one to copy. An empty name stands for the starter.
    from: Option<Vec<String>>,
}

pub async fn page(visitor: Visitor) -> Page {
    let status = visitor.run(GetConfig).await?;
    let Query { part, from } = visitor.query()?;
    let mut values = values_of(&visitor, &part).await?;
    if let Some(from) = from.filter(|_| values.is_empty() && part.starts_with("scenarios.")) {
        let copied = values_of(&visitor, &format!("scenarios.{}", from.concat())).await?.pop();
        let typed = copied.map_or(STARTER_SCENARIO.into(), |copied| copied.now);
        values.push(Value { typed, ..Value::unchanged(&part, "") });
    }
    if values.is_empty() {
        return Err(Problem::no_route());
    }
    form(&visitor, &part, &values, &status, html! {}).await
}

async fn values_of(visitor: &Visitor, part: &str) -> Result<Vec<Value>, Problem> {
    let all = visitor.run(GetEditableConfig).await?;
    let found = FIELDS.iter().filter_map(|(end, _)| all.get_key_value(&format!("{part}{end}")));
    Ok(found.map(|(key, value)| Value::unchanged(key, &typed(value))).collect())
}

async fn form(visitor: &Visitor, part: &str, values: &[Value], status: &ConfigStatus, review: Markup) -> Page {
    let table = part.split('.').next().unwrap_or_default();
    let title = t!(visitor, format!("editing-{table}"), name = name_of(visitor, part));
    let content = html! {
        div {
            h1 { (title) }
            p.muted { (t!(visitor, "editor-about")) }
        }
        form.card.sheet.stack.roomy[table == "scenarios"] method="post" action={ (visitor.url("/admin/edit")) "#review" } {
            input type="hidden" name="part" value=(part);
            @for value in values { (field(visitor, value, status)) }
            // As the first button, this is the one that Enter in a field presses.
            div { button.primary[review.0.is_empty()] name="do" value="review" formnovalidate { (t!(visitor, "review-change")) } }
            (review)
        }
    };
    layout::page(visitor, Section::Admin, &title, Refresh::Frame, content).await
}

fn field(visitor: &Visitor, Value { key, was, typed, .. }: &Value, status: &ConfigStatus) -> Markup {
    let end = &key[part_of(key).len()..];
    let kind = FIELDS.iter().find(|(own, _)| *own == end).map_or(&Field::Code, |(_, kind)| kind);
    let edit = status.overrides.get(key);
    html! {
        input type="hidden" name="key" value=(key);
        input type="hidden" name="was" value=(was);
        label {
            span {
                (label_of(visitor, key))
                @if let Some(edit) = edit { " " span.tag.warn { (t!(visitor, "overridden-by", name = visitor.translated(&edit.by))) } }
            }
            span.muted { (t!(visitor, format!("field-{}-note", field_of(key)))) }
            @match kind {
                Field::Line => input name="value" id=(key) value=(typed);,
                // A browser drops the first line end of a text area. The script numbers the lines.
                Field::Text | Field::Code => span.numbered.code[matches!(kind, Field::Code)] {
                    textarea name="value" id=(key) rows=(typed.lines().count().clamp(3, 28)) spellcheck="false" { "\n" (typed) }
                },
                Field::Choice(choices) => select name="value" id=(key) {
                    @for choice in *choices { option value=(choice) selected[choice == typed] { (visitor.name("choice", choice)) } }
                },
            }
        }
        @if let Some(edit) = edit.filter(|edit| !edit.instead_of.is_empty()) {
            details { summary { (t!(visitor, "what-it-replaced")) } (visitor.block(key, &edit.instead_of)) }
        }
    }
}

#[derive(Deserialize)]
struct Save {
    r#do: String,
    part: String,
    key: Vec<String>,
    was: Vec<String>,
    value: Vec<String>,
    /// The fingerprint of the review that the page showed.
    #[serde(default)]
    reviewed: String,
    percent: Option<f64>,
}

pub async fn save(visitor: Visitor, request: Request) -> Result<Response, Problem> {
    visitor.require::<ChangeConfig>()?;
    let form: Save = visitor.form(request).await?;
    let current = values_of(&visitor, &form.part).await?;
    let value = |((key, was), value): ((&String, &String), &String)| {
        let now = current.iter().find(|current| current.key == *key).map_or("", |current| &current.now);
        let value = Value { was: typed(was), typed: typed(value), ..Value::unchanged(key, now) };
        // A field that this admin left alone keeps what a colleague has made of it.
        if value.is_edited() { value } else { Value::unchanged(key, now) }
    };
    let values: Vec<Value> = form.key.iter().zip(&form.was).zip(&form.value).map(value).collect();
    let edited: Vec<&Value> = values.iter().filter(|value| value.is_edited()).collect();
    let review = Review::of(&visitor, &edited).await?;
    let percent = form.percent.unwrap_or(USUAL_PERCENT);
    if form.r#do == "review" || form.reviewed != review.fingerprint {
        let status = visitor.run(GetConfig).await?;
        let card = review.card(&visitor, &edited, &status, percent).await?;
        let is_again = form.r#do != "review";
        let card = html! {
            section.stack.review #review tabindex="-1" {
                @if is_again { p.notice.warn { (t!(visitor, "review-again")) } }
                (card)
            }
        };
        return Ok(self::form(&visitor, &form.part, &values, &status, card).await?.into_response());
    }
    let change = ConfigChange::default().based_on(review.preview.based_on);
    let change = edited.iter().fold(change, |change, value| change.set(&value.key, &value.typed));
    visitor.run(ChangeConfig(if form.r#do == "roll_out" { change.percent(percent) } else { change })).await?;
    let next = match form.part.strip_prefix("scenarios.").filter(|_| current.is_empty()) {
        Some(new) => format!("/scenarios?{}", query([("search", new)])),
        None => "/admin".into(),
    };
    Ok(Redirect::to(&visitor.url(&next)).into_response())
}

#[derive(Deserialize)]
struct NewScenario {
    name: String,
    from: String,
}

/// Checks a new scenario's name, and leads to its editor.
pub async fn begin_scenario(visitor: Visitor, request: Request) -> Result<Redirect, Problem> {
    let all = visitor.run(GetEditableConfig).await?;
    let NewScenario { name, from } = visitor.form(request).await?;
    let name = name.trim().replace(' ', "_");
    check_scenario_name(&name)?;
    let part = format!("scenarios.{name}");
    if all.keys().any(|key| same_name(key, &part)) {
        return Err(Problem::invalid(t!(visitor, "name-is-taken", name = name), ""));
    }
    Ok(Redirect::to(&format!("{}&{}", url(&visitor, &part), query([("from", from)]))))
}
