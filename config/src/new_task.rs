//! A task as it is submitted, and its check against its scenario.

use std::collections::BTreeMap;
use std::path::PathBuf;

use guildhall_protocol::template::fill_text;
use guildhall_protocol::text::{excerpt, is_blank};
use guildhall_protocol::{Blob, Bytes, Error, ErrorKind, Scenario, Submission, Text, same_name};
use guildhall_tools::{Schema, Secrets};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::catalogue::LoadedScenario;
use crate::resolve::Channels;
use crate::suggest::did_you_mean;

/// The limit for the goal and the inputs together, and for a schema, an answer or an edit.
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_ATTACHED_BYTES: usize = 64 << 20;
const MAX_NAMES: usize = 256;
const MAX_NAME_BYTES: usize = 255;

/// A goal and what goes with it. A plain string converts into one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct NewTask {
    goal: String,
    #[doc(hidden)]
    pub scenario: Option<String>,
    target: Option<String>,
    inputs: BTreeMap<String, String>,
    labels: BTreeMap<String, String>,
    attachments: BTreeMap<String, Bytes>,
    schema: Option<Value>,
    confirm_plan: bool,
    channels: Option<Vec<String>>,
    sample: bool,
    #[doc(hidden)]
    pub from: Option<String>,
    priority: i32,
    #[doc(hidden)]
    pub workspace: Option<PathBuf>,
    #[doc(hidden)]
    pub by: Option<String>,
    #[doc(hidden)]
    pub idempotency_key: Option<String>,
    #[doc(hidden)]
    pub saved_as: Option<String>,
}

impl<T: Into<String>> From<T> for NewTask {
    fn from(goal: T) -> Self {
        Self::new(goal)
    }
}

impl NewTask {
    /// The goal may be empty if the scenario has one of its own.
    pub fn new(goal: impl Into<String>) -> Self {
        Self { goal: goal.into(), ..Self::default() }
    }

    /// The workflow to run. The default is `report`.
    pub fn scenario(self, name: impl Into<String>) -> Self {
        Self { scenario: Some(name.into()), ..self }
    }

    /// Which of the scenario's variants to deliver. The default is its first.
    pub fn target(self, name: impl Into<String>) -> Self {
        Self { target: Some(name.into()), ..self }
    }

    /// A named text that every agent sees beside the goal.
    pub fn input(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.inputs.insert(name.into(), value.into());
        self
    }

    /// A tag for your own use. Tools are told it, and models are not.
    pub fn label(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.labels.insert(name.into(), value.into());
        self
    }

    /// A file that is stored with the task. File tools see it as `attachments/NAME`.
    pub fn attach(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.attachments.insert(name.into(), Bytes(content.into().into()));
        self
    }

    /// Makes the deliverable JSON that fits this JSON Schema. `Task::output_as` reads it.
    pub fn schema(self, schema: impl Into<Value>) -> Self {
        Self { schema: Some(schema.into()), ..self }
    }

    /// Has a person approve the plan before it runs.
    pub fn confirm_plan(self) -> Self {
        Self { confirm_plan: true, ..self }
    }

    /// Publishes to these channels instead of the scenario's, once a person has approved. With none, it publishes
    /// nothing.
    pub fn channels(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { channels: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// For the `team` scenario: takes the requirement, the tasks and the acceptance criteria of this roundtable task.
    /// Submitting fails if its verdict is `blocked`.
    pub fn from_roundtable(self, task: impl ToString) -> Self {
        self.based_on(task)
    }

    /// Has this completed task hand its work over, as the `hand_over` of its workflow says.
    pub fn based_on(self, task: impl ToString) -> Self {
        Self { from: Some(task.to_string()), ..self }
    }

    #[doc(hidden)]
    pub fn names_a_workspace(&self) -> bool {
        self.workspace.is_some()
    }

    /// Gives it this goal, unless it has one.
    pub fn or_goal(self, goal: &str) -> Self {
        if is_blank(&self.goal) { Self { goal: goal.into(), ..self } } else { self }
    }

    /// Takes the goal, the target and the inputs that are not given from the scenario's `[sample]`.
    pub fn sample(self) -> Self {
        Self { sample: true, ..self }
    }

    /// Among tasks that wait for their turn, higher numbers go first. The default is 0.
    pub fn priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// The folder that this task's file tools may see: a name from `[workspaces]`, or a path. An empty one means none.
    pub fn workspace(self, workspace: impl Into<PathBuf>) -> Self {
        Self { workspace: Some(workspace.into()), ..self }
    }

    /// Names who submits it, for the journal.
    pub fn by(self, name: impl Into<String>) -> Self {
        Self { by: Some(name.into()), ..self }
    }

    /// If the same submitter has used this key before, submitting returns that task and starts none. It is an error
    /// if that task was another.
    pub fn idempotency_key(self, key: impl Into<String>) -> Self {
        Self { idempotency_key: Some(key.into()), ..self }
    }

    fn take_sample(&mut self, entry: &LoadedScenario) -> Result<(), Error> {
        let Some(sample) = entry.sample.clone() else {
            let message = format!("the scenario `{}` has no sample", entry.setup.scenario.name);
            return Err(Error::invalid(message, "give a goal and inputs of your own"));
        };
        self.goal = sample.goal.filter(|_| is_blank(&self.goal)).unwrap_or(std::mem::take(&mut self.goal));
        self.target = self.target.take().or(sample.target);
        let given: Vec<String> = self.inputs.keys().cloned().collect();
        self.inputs.extend(sample.inputs.into_iter().filter(|(name, _)| !given.iter().any(|own| same_name(own, name))));
        Ok(())
    }

    #[doc(hidden)]
    pub fn checked(
        mut self,
        entry: &LoadedScenario,
        channels: &Channels,
        secrets: &Secrets,
    ) -> Result<Submission, Error> {
        let scenario = &entry.setup.scenario;
        if self.sample {
            self.take_sample(entry)?;
        }
        let values = self.inputs.values().chain(self.labels.values()).map(String::len);
        check_size("the goal, the inputs and the labels", self.goal.len() + values.sum::<usize>())?;
        let names: Vec<&String> = self.inputs.keys().chain(self.labels.keys()).chain(self.attachments.keys()).collect();
        if names.len() > MAX_NAMES {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "there are too many inputs, labels and attachments",
                format!("give at most {MAX_NAMES}"),
            ));
        }
        if names.iter().any(|name| is_blank(name) || name.len() > MAX_NAME_BYTES) {
            let hint = format!("give each a name of 1 to {MAX_NAME_BYTES} bytes");
            return Err(Error::invalid("the name of an input, a label or an attachment is empty or too long", hint));
        }
        if let Some(name) =
            self.attachments.keys().find(|name| name.contains(['/', '\\', '\n']) || is_blank(&name.replace('.', "")))
        {
            return Err(Error::invalid(
                format!("{name:?} cannot name an attachment"),
                "use a file name without a folder",
            ));
        }
        if self.attachments.values().map(|bytes| bytes.0.len()).sum::<usize>() > MAX_ATTACHED_BYTES {
            return Err(Error::new(
                ErrorKind::TooLarge,
                "the attachments are larger than 64 MB",
                "put large files into the workspace",
            ));
        }
        self.idempotency_key.as_deref().map_or(Ok(()), check_idempotency_key)?;
        let schema = self.schema.map(|schema| schema.to_string());
        if let Some(schema) = &schema {
            check_size("the schema", schema.len())?;
            Schema::parse(schema)
                .map_err(|fault| Error::invalid(format!("the schema is faulty: {fault}"), "give a JSON Schema"))?;
        }
        let masked = |Bytes(bytes): Bytes| match str::from_utf8(&bytes) {
            Ok(text) => Bytes(secrets.mask(text).as_bytes().into()),
            Err(_) => Bytes(bytes),
        };
        let inputs: BTreeMap<String, Text> =
            self.inputs.into_iter().map(|(name, value)| (name, secrets.mask(value))).collect();
        let inputs = scenario.read_inputs(&inputs).map_err(|(message, hint)| Error::invalid(message, hint))?;
        let usual_goal = entry.goal.as_ref().filter(|_| is_blank(&self.goal));
        let usual_goal = usual_goal.map(|goal| fill_text(goal, |name| Some(inputs.get(name)?.trim().into())));
        if self.confirm_plan && !scenario.steps.iter().any(|step| step.plans) {
            let message = format!("the scenario `{}` has no plan to confirm", scenario.name);
            return Err(Error::invalid(message, "leave that out, or use a scenario with a Planner, such as `report`"));
        }
        let channels = self.channels.as_deref().map(|names| channels.find_all(names)).transpose()?;
        scenario
            .publish
            .check_parts(channels.as_deref().unwrap_or_default())
            .map_err(|(fault, remedy)| Error::invalid(fault, remedy))?;
        Ok(Submission {
            goal: checked_goal(usual_goal.as_ref().unwrap_or(&self.goal), secrets)?,
            target: target(scenario, self.target.as_deref())?,
            inputs,
            labels: self.labels,
            attachments: self.attachments.into_iter().map(|(name, bytes)| (name, Blob::new(masked(bytes).0))).collect(),
            schema: schema.map(Into::into),
            confirm_plan: self.confirm_plan,
            saved_as: self.saved_as.clone(),
            channels,
            based_on: self.from.and_then(|task| task.parse().ok()),
            priority: self.priority,
            by: self.by,
            idempotency_key: self.idempotency_key,
            ..Submission::default()
        })
    }
}

pub fn target(scenario: &Scenario, written: Option<&str>) -> Result<Option<String>, Error> {
    let mut names = scenario.targets.iter().map(|target| target.name.as_str());
    let Some(written) = written else { return Ok(names.next().map(Into::into)) };
    let found = names.clone().find(|name| same_name(name, written)).ok_or_else(|| {
        let hint =
            if scenario.targets.is_empty() { "it has none: leave it out".into() } else { did_you_mean(written, names) };
        Error::invalid(format!("the scenario `{}` has no target `{}`", scenario.name, excerpt(written, 80)), hint)
    });
    Ok(Some(found?.into()))
}

pub fn checked_goal(written: &str, secrets: &Secrets) -> Result<Text, Error> {
    check_size("the goal", written.len())?;
    match written.trim() {
        blank if is_blank(blank) => {
            Err(Error::invalid("the goal is empty", "say what the team should deliver, such as \"Summarise notes.md\""))
        }
        goal => Ok(secrets.mask(goal)),
    }
}

pub fn check_size(what: &str, bytes: usize) -> Result<(), Error> {
    if bytes > MAX_TEXT_BYTES {
        return Err(Error::new(
            ErrorKind::TooLarge,
            format!("{what} cannot be larger than 1 MB"),
            "attach long texts as files",
        ));
    }
    Ok(())
}

pub fn check_idempotency_key(key: &str) -> Result<(), Error> {
    if key.is_empty() || key.len() > MAX_NAME_BYTES {
        let hint = format!("give one of 1 to {MAX_NAME_BYTES} bytes, such as a UUID");
        return Err(Error::invalid("the idempotency key is empty or too long", hint));
    }
    Ok(())
}
