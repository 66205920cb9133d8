//! `guildhall config` and `guildhall reload`.

use std::path::PathBuf;

use clap::Subcommand;
use guildhall::api::{ChangeConfig, DiffConfig, GetConfig, GetConfigText, Promote, RollBack};
use guildhall::{ConfigChange, ConfigStatus, ConfigVersion, Error, Rollout};
use guildhall_protocol::text::excerpt;

use crate::args::Global;
use crate::render::{aligned, minute, table};
use crate::show::{show, show_text, show_with};
use crate::{Exit, files, print};

#[derive(Subcommand)]
pub enum Action {
    /// List the versions
    History,
    /// Print the guildhall.toml of a version
    Show { version: Option<u32> },
    /// Show what a version changed, or how two differ
    Diff {
        /// [default: the version on trial, or else the one in force]
        version: Option<u32>,
        other: Option<u32>,
    },
    /// End the rollout, or else go back to the version before, or to this one
    Rollback { version: Option<u32> },
    /// Give a share of new tasks another guildhall.toml, or change the share of the running rollout
    Rollout {
        file: Option<PathBuf>,
        #[arg(long, value_parser = percent, default_value = "10")]
        percent: f64,
        /// The file is a new text for this scenario
        #[arg(long, value_name = "NAME", requires = "file")]
        scenario: Option<String>,
    },
    /// Give every new task the version that is on trial
    Promote,
    /// Store an override on top of the files
    Set {
        /// agents.ROLE.FIELD, tools.NAME.policy, tools.NAME.effect or scenarios.NAME
        key: String,
        #[arg(required_unless_present = "file")]
        value: Option<String>,
        /// Take the value from this file
        #[arg(long, conflicts_with = "value")]
        file: Option<PathBuf>,
        /// Try it on this share of new tasks first
        #[arg(long, value_parser = percent)]
        percent: Option<f64>,
    },
    /// Drop an override
    #[command(alias = "unset")]
    Drop { key: String },
}

fn percent(written: &str) -> Result<f64, &'static str> {
    written
        .trim_end_matches('%')
        .trim()
        .parse()
        .ok()
        .filter(|share: &f64| share.is_finite())
        .ok_or("give a number, such as 10")
}

pub async fn run(global: &Global, action: Option<Action>) -> Result<Exit, Error> {
    let Some(action) = action else { return show(global, GetConfig, status).await };
    let mut change = ConfigChange::default();
    match action {
        Action::History => {
            show_with(global, GetConfig, |done| {
                print::result(global, &done.reply.history, |versions| history(versions))
            })
            .await
        }
        Action::Show { version } => show_text(global, GetConfigText { version }).await,
        Action::Diff { version, other: None } => diff(global, None, version).await,
        Action::Diff { version, other } => diff(global, version, other).await,
        Action::Rollback { version } => show(global, RollBack { to: version }, status).await,
        Action::Promote => show(global, Promote, status).await,
        Action::Drop { key } => show(global, ChangeConfig(change.unset(key)), status).await,
        Action::Rollout { file, percent, scenario } => {
            if let Some(file) = file {
                let text = files::text(&file)?;
                change = match scenario {
                    Some(name) => change.set(format!("scenarios.{name}"), text),
                    None => change.file(text),
                };
            }
            show(global, ChangeConfig(change.percent(percent)), status).await
        }
        Action::Set { key, value, file, percent } => {
            let value = match file {
                Some(file) => files::text(&file)?,
                None => value.unwrap_or_default(),
            };
            if let Some(percent) = percent {
                change = change.percent(percent);
            }
            show(global, ChangeConfig(change.set(key, value)), status).await
        }
    }
}

async fn diff(global: &Global, from: Option<u32>, to: Option<u32>) -> Result<Exit, Error> {
    show_with(global, DiffConfig { from, to }, |done| {
        if done.reply.is_empty() {
            print::note("Nothing differs, but for any secret in the file.");
        } else {
            print::out(&done.reply)?;
        }
        Ok(Exit::Done)
    })
    .await
}

fn history(versions: &[ConfigVersion]) -> String {
    let row = |version: &ConfigVersion| {
        let outcome = version.outcome.as_ref().map(|outcome| format!("; {outcome}")).unwrap_or_default();
        let state = version.state.to_string().replace('_', " ");
        [
            version.number.to_string(),
            state,
            minute(version.at),
            version.by.clone(),
            format!("{}{outcome}", version.note),
        ]
    };
    table(["VERSION", "STATE", "MADE (UTC)", "BY", "CHANGE"], versions.iter().map(row))
}

pub fn status(status: &ConfigStatus) -> String {
    let made = status.history.iter().find(|version| version.number == status.version);
    let made = made.map(|version| format!(" ({}, by {})", version.note, version.by)).unwrap_or_default();
    let mut sections = vec![format!("Version {} is in force{made}.", status.version)];
    let ended = status.history.first().filter(|newest| newest.number != status.version);
    sections.extend(ended.and_then(|newest| Some(format!("Version {}: {}.", newest.number, newest.outcome.as_ref()?))));
    sections.extend(status.rollout.as_ref().map(rollout));
    if !status.overrides.is_empty() {
        let rows = status.overrides.iter().map(|(key, edit)| [key.clone(), edit.by.clone(), excerpt(&edit.value, 60)]);
        sections.push(table(["OVERRIDE", "BY", "VALUE"], rows));
    }
    sections.extend(status.refused.iter().map(|fault| format!("The files were refused, and {fault}")));
    sections.extend(status.warnings.iter().map(|warning| format!("Note: {warning}.")));
    sections.join("\n\n")
}

fn rollout(rollout: &Rollout) -> String {
    let mut rows = vec![
        ["", "IN FORCE", "ON TRIAL"].map(String::from),
        ["tasks".into(), rollout.old_tasks.to_string(), rollout.new_tasks.to_string()],
    ];
    rows.extend(rollout.in_words());
    format!(
        "Version {} is on trial with {}% of the new tasks of: {}.\n\n{}\n\n{} `guildhall config promote` or `guildhall config rollback` ends the trial.",
        rollout.version,
        rollout.percent,
        excerpt(&rollout.scenarios.iter().cloned().collect::<Vec<_>>().join(", "), 120),
        aligned(&rows.into_iter().map(Vec::from).collect::<Vec<_>>(), 1),
        if rollout.comparisons.iter().any(|comparison| comparison.is_clearly_worse) {
            "It is clearly worse."
        } else if rollout.has_enough_tasks {
            "It is not clearly worse so far by these measures. They cannot see a wrong answer, and `guildhall eval` can."
        } else {
            "Too few tasks have an outcome to tell."
        }
    )
}
