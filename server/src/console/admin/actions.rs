//! The buttons that change the configuration. None ends a rollout without asking.

use axum::extract::Request;
use axum::response::{IntoResponse, Redirect, Response};
use guildhall::ConfigChange;
use guildhall::api::{ChangeConfig, GetConfig, GetDroppedOverrides, PreviewChange, Promote, Reload, RollBack};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use crate::console::layout::{self, Refresh, Section};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::{Problem, incoming};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verb {
    Reload,
    Promote,
    RollBack,
    Share,
    Drop,
    /// Brings a dropped override back.
    Restore,
    /// Switches a schedule on or off.
    Switch,
}

#[derive(Deserialize)]
struct Act {
    r#do: Verb,
    /// The version that the page showed on trial.
    trial: Option<u32>,
    /// The version on trial that the admin has agreed to end.
    may_end: Option<u32>,
    to: Option<u32>,
    #[serde(default)]
    key: String,
    #[serde(default)]
    value: String,
    #[serde(default)]
    percent: f64,
}

pub fn button(visitor: &Visitor, verb: Verb, words: &str, fields: &[(&str, String)]) -> Markup {
    let name = serde_json::json!(verb);
    html! {
        form method="post" action=(visitor.url("/admin")) data-stay[verb != Verb::RollBack] {
            @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
            button.primary[verb == Verb::Promote] name="do" value=[name.as_str()] { (words) }
        }
    }
}

pub async fn act(visitor: Visitor, request: Request) -> Result<Response, Problem> {
    visitor.require::<ChangeConfig>()?;
    let body = visitor.body(request, incoming::TEXT_MB).await?;
    let form: Act = incoming::fields(&body)?;
    let on_trial = visitor.run(GetConfig).await?.rollout.map(|rollout| rollout.version);
    // Without a rollout, the same button would undo the version in force.
    if let Some(trial) = form.trial.filter(|_| form.trial != on_trial) {
        return Err(Problem::invalid(t!(visitor, "not-on-trial", number = trial), ""));
    }
    let edit = override_of(&visitor, &form).await?;
    let change = edit.set.iter().fold(ConfigChange::default(), |change, (key, value)| change.set(key, value));
    let change = edit.drop.iter().fold(change, ConfigChange::unset);
    let back = visitor.url(if form.r#do == Verb::Switch { "/schedules" } else { "/admin" });
    if let Some(trial) = on_trial.filter(|_| form.may_end != on_trial && form.trial.is_none())
        && let Some(warning) = danger_to(&visitor, trial, form.r#do, edit).await?
    {
        return Ok(ask(&visitor, trial, &warning, &incoming::fields::<Vec<_>>(&body)?, &back).await?.into_response());
    }
    match form.r#do {
        Verb::Reload => visitor.run(Reload).await?,
        Verb::Promote => visitor.run(Promote).await?,
        Verb::RollBack => visitor.run(RollBack { to: form.to }).await?,
        Verb::Share => visitor.run(ChangeConfig(change.percent(form.percent))).await?,
        Verb::Drop | Verb::Restore | Verb::Switch => visitor.run(ChangeConfig(change)).await?,
    };
    Ok(Redirect::to(&back).into_response())
}

/// The override that the form sets or drops, if any.
async fn override_of(visitor: &Visitor, form: &Act) -> Result<PreviewChange, Problem> {
    let mut edit = PreviewChange::default();
    let key = form.key.clone();
    match form.r#do {
        Verb::Drop => edit.drop.push(key),
        Verb::Switch => drop(edit.set.insert(key, form.value.clone())),
        Verb::Restore => {
            let dropped = visitor.run(GetDroppedOverrides).await?.remove(&key);
            edit.set.extend(dropped.map(|dropped| (key, dropped.value)));
        }
        _ => {}
    }
    Ok(edit)
}

/// The warning, if this could end the trial.
async fn danger_to(visitor: &Visitor, trial: u32, verb: Verb, edit: PreviewChange) -> Result<Option<String>, Problem> {
    let ends = t!(visitor, "ends-rollout", number = trial);
    Ok(match verb {
        Verb::Promote | Verb::Share => None,
        Verb::Reload => Some(t!(visitor, "may-end-rollout", number = trial)),
        Verb::RollBack => Some(ends),
        Verb::Drop | Verb::Restore | Verb::Switch => visitor.run(edit).await?.ends_trial.then_some(ends),
    })
}

async fn ask(
    visitor: &Visitor,
    trial: u32,
    warning: &str,
    fields: &[(String, String)],
    back: &str,
) -> crate::console::Page {
    let title = t!(visitor, "rollout-is-running");
    let content = html! {
        form.card.stack.sheet method="post" action=(visitor.url("/admin")) {
            h1 { (title) }
            p.notice.warn { (warning) }
            @for (name, value) in fields.iter().filter(|(name, _)| name != "may_end") { input type="hidden" name=(name) value=(value); }
            div.buttons {
                button.danger name="may_end" value=(trial) { (t!(visitor, "go-ahead")) }
                a.button href=(back) { (t!(visitor, "back")) }
            }
        }
    };
    layout::page(visitor, Section::Admin, &title, Refresh::Frame, content).await
}
