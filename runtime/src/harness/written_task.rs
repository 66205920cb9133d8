//! A task as a test file or an eval case writes it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use guildhall_config::NewTask;
use guildhall_protocol::{Bytes, Error, Submission, TaskId};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::hall::Guildhall;

/// Just above the limit of a task's attachments, so that the check of the task is the one to explain.
const MAX_ATTACHMENT_BYTES: u64 = 65 << 20;

/// Declares a table that holds a task beside keys of its own. serde cannot flatten one that refuses unknown keys.
macro_rules! with_task {
    ($(#[$about:meta])* pub struct $name:ident { $($own:tt)* }) => {
        $(#[$about])*
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            #[serde(default)]
            pub goal: String,
            pub scenario: Option<String>,
            pub target: Option<String>,
            #[serde(default)]
            pub inputs: std::collections::BTreeMap<String, toml::Value>,
            #[serde(default)]
            pub labels: std::collections::BTreeMap<String, String>,
            #[serde(default)]
            pub attach: $crate::harness::written_task::Attachments,
            pub schema: Option<$crate::harness::written_task::Json>,
            #[serde(default)]
            pub confirm_plan: bool,
            pub channels: Option<Vec<String>>,
            pub workspace: Option<std::path::PathBuf>,
            $($own)*
        }

        impl $name {
            /// The task without its attachments and its workspace, which are read relative to the file.
            pub fn bare_task(&self) -> guildhall_config::NewTask {
                let mut task = guildhall_config::NewTask::new(&self.goal);
                for (name, value) in &self.inputs {
                    task = task.input(name, guildhall_config::as_written(value));
                }
                for (name, value) in &self.labels {
                    task = task.label(name, value);
                }
                if let Some(schema) = &self.schema {
                    task = task.schema(schema.value());
                }
                if let Some(scenario) = &self.scenario {
                    task = task.scenario(scenario);
                }
                if let Some(target) = &self.target {
                    task = task.target(target);
                }
                if let Some(channels) = &self.channels {
                    task = task.channels(channels);
                }
                if self.confirm_plan { task.confirm_plan() } else { task }
            }
        }
    };
}
pub(super) use with_task;

/// JSON, written as TOML or as a string.
#[derive(Deserialize)]
pub struct Json(Value);

impl Json {
    pub fn text(&self) -> String {
        self.0.as_str().map_or_else(|| self.0.to_string(), Into::into)
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.text()).unwrap_or_else(|_| self.0.clone())
    }
}

#[derive(Deserialize)]
#[serde(
    untagged,
    expecting = "expected a file, a list of files, or a table of names, each with its text or with `{ base64 = \"…\" }`"
)]
pub enum Attachments {
    File(PathBuf),
    Files(Vec<PathBuf>),
    ByName(BTreeMap<String, Content>),
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Content {
    Text(String),
    Binary { base64: Bytes },
}

impl Default for Attachments {
    fn default() -> Self {
        Self::Files(Vec::new())
    }
}

impl Attachments {
    /// Attaches them to `task`, with files read relative to `folder`. The errors are those of each missing file.
    pub fn add_to(&self, mut task: NewTask, folder: &Path) -> (NewTask, Vec<Error>) {
        let mut faults = Vec::new();
        match self {
            Self::File(path) => return Self::Files(vec![path.clone()]).add_to(task, folder),
            Self::Files(paths) => {
                for (place, path) in paths.iter().enumerate() {
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    if paths[..place].iter().any(|earlier| earlier.file_name() == path.file_name()) {
                        faults.push(Error::invalid(format!("two attachments are called {name}"), "rename one"));
                    }
                    match read_attachment(&folder.join(path)) {
                        Ok(bytes) => task = task.attach(name, bytes),
                        Err(fault) => faults.push(fault),
                    }
                }
            }
            Self::ByName(contents) => {
                for (name, content) in contents {
                    task = match content {
                        Content::Text(text) => task.attach(name, text.as_str()),
                        Content::Binary { base64 } => task.attach(name, &*base64.0),
                    };
                }
            }
        }
        (task, faults)
    }
}

fn read_attachment(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_ATTACHMENT_BYTES).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| {
        Error::invalid(
            format!("cannot read the attachment {}: {error}", path.display()),
            "give its path relative to this file",
        )
    })
}

/// The attachments of a stored task, as the value of `attach`.
pub async fn stored_attachments(hall: &Guildhall, task: TaskId, submission: &Submission) -> Result<Value, Error> {
    let mut attach = Map::new();
    for (name, blob) in &submission.attachments {
        let bytes = hall.rooms.engine.blackboard().content(task, blob).await?;
        // Reading a file turns its line ends into `\n`, and an editor may drop other control characters.
        let is_plain = |text: &&str| !text.contains(|sign: char| sign.is_control() && !"\n\t".contains(sign));
        let content = match str::from_utf8(&bytes).ok().filter(is_plain) {
            Some(text) => json!(text),
            None => json!({"base64": Bytes(bytes.clone())}),
        };
        attach.insert(name.clone(), content);
    }
    Ok(attach.into())
}

/// `value` as a TOML file, without the nulls and the empty tables that [`prune`] drops.
pub fn to_toml(mut value: Value) -> Result<String, String> {
    prune(&mut value);
    let mut text = toml::ser::Buffer::new();
    value.serialize(toml::Serializer::new(&mut text)).map_err(|error| error.to_string())?;
    Ok(text.to_string())
}

/// TOML has no null, and an empty table says nothing, unless it is an action such as `cancel = {}`.
fn prune(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(prune),
        Value::Object(fields) => {
            fields.values_mut().for_each(prune);
            let is_action = fields.len() == 1;
            fields.retain(|_, field| {
                !field.is_null() && (is_action || field.as_object().is_none_or(|table| !table.is_empty()))
            });
        }
        _ => {}
    }
}
