//! Submitting and finding tasks.

use std::collections::BTreeMap;

use guildhall::api::{self, ListTasks};
use guildhall::{Filter, NewTask, State, Task, TaskId};
use guildhall_protocol::Bytes;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Map, Value};

use super::route::{Body, Context, Created, Paged, Query};
use super::{MAX_PAGE, page_size};
use crate::Problem;
use crate::incoming::{TASK_MB, malformed};

/// A character that can be seen.
pub const NOT_BLANK: &str = r"[^\s\x00-\x1f\x7f-\x9f\uFEFF]";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Submit {
    /// What the team should deliver. With the inputs and labels it may have 1 MB. A scenario may have its own.
    goal: Option<String>,
    /// The workflow, or `auto` to have one picked. The default is `report`.
    scenario: Option<String>,
    /// Which of the scenario's variants to deliver. The default is its first.
    target: Option<String>,
    /// Values that every agent sees beside the goal.
    #[schemars(extend("propertyNames" = {"pattern": NOT_BLANK}))]
    inputs: Option<BTreeMap<String, Scalar>>,
    /// Tags for your own use, which no model sees.
    #[schemars(extend("propertyNames" = {"pattern": NOT_BLANK}))]
    labels: Option<BTreeMap<String, String>>,
    /// Files in Base64, by name. Together they may have 64 MB.
    #[schemars(extend("propertyNames" = {"pattern": r"^[^/\\\n]*[^/\\.\s\x00-\x1f\x7f-\x9f\uFEFF][^/\\\n]*$"}))]
    attachments: Option<BTreeMap<String, Bytes>>,
    /// A JSON Schema. The deliverable is then JSON that fits it.
    schema: Option<Map<String, Value>>,
    /// Stops at a gate before the plan runs.
    confirm_plan: Option<bool>,
    /// Where to publish once a person has approved, instead of the scenario's channels. With `[]`, nowhere.
    channels: Option<Vec<String>>,
    /// For the scenario `team`: the id of the roundtable whose tasks and acceptance criteria it takes.
    from: Option<String>,
    /// Among tasks that wait for their turn, higher numbers go first. The default is 0.
    #[schemars(with = "Option<i32>", range(min = i32::MIN, max = i32::MAX))]
    priority: Option<Whole<i32>>,
    /// A name from `[workspaces]`.
    workspace: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, a number, true or false")]
pub enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Flag(bool),
}

impl From<Scalar> for String {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Text(text) => text,
            Scalar::Number(number) => number.to_string(),
            Scalar::Flag(flag) => flag.to_string(),
        }
    }
}

/// To JSON Schema, `5.0` is an integer too.
pub struct Whole<T>(pub T);

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let number = Some(f64::deserialize(from)?).filter(|number| number.fract() == 0.0);
        let whole = number.and_then(|number| T::try_from(number as i64).ok());
        whole.map(Self).ok_or_else(|| de::Error::custom("it is not a whole number, or is out of range"))
    }
}

pub async fn submit(cx: Context<api::Submit>, Body(body): Body<Submit, TASK_MB>) -> Result<Created<Task>, Problem> {
    let mut task =
        NewTask::new(body.goal.unwrap_or_default()).priority(body.priority.map_or(0, |Whole(priority)| priority));
    for (name, value) in body.inputs.unwrap_or_default() {
        task = task.input(name, value);
    }
    for (name, value) in body.labels.unwrap_or_default() {
        task = task.label(name, value);
    }
    for (name, Bytes(bytes)) in body.attachments.unwrap_or_default() {
        task = task.attach(name, &*bytes);
    }
    if let Some(scenario) = body.scenario {
        task = task.scenario(scenario);
    }
    if let Some(target) = body.target {
        task = task.target(target);
    }
    if let Some(channels) = body.channels {
        task = task.channels(channels);
    }
    if let Some(roundtable) = body.from {
        task = task.from_roundtable(roundtable);
    }
    if let Some(schema) = body.schema {
        task = task.schema(schema);
    }
    if let Some(workspace) = body.workspace {
        task = task.workspace(workspace);
    }
    if body.confirm_plan == Some(true) {
        task = task.confirm_plan();
    }
    if let Some(key) = cx.idempotency_key()? {
        task = task.idempotency_key(key);
    }
    cx.run(api::Submit(task)).await.map(Created)
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    /// Only tasks in one of these states.
    #[serde(default)]
    state: Vec<State>,
    /// Words, or phrases between quotes, that must all be in the goal, the submitter, the labels, the attachments'
    /// names or the deliverable. An id, whole or short, finds its task.
    search: Option<String>,
    /// Only tasks with each of these labels, written NAME=VALUE.
    #[serde(default)]
    #[schemars(inner(pattern("=")))]
    label: Vec<String>,
    /// Only tasks older than this one.
    before: Option<TaskId>,
    /// The default is 50.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    limit: Option<usize>,
}

pub async fn list(cx: Context<ListTasks>, Query(query): Query<Listing>) -> Result<Paged<Task>, Problem> {
    let mut filter = Filter::default().search(query.search.as_deref().unwrap_or_default());
    filter = query.state.iter().copied().fold(filter, Filter::state);
    for label in &query.label {
        let (name, value) =
            label.split_once('=').ok_or_else(|| malformed("a label has no value", "write NAME=VALUE"))?;
        filter = filter.label(name, value);
    }
    let size = page_size(query.limit)?;
    let mut tasks = cx.run(ListTasks { filter, before: query.before, limit: size + 1 }).await?;
    let has_more = tasks.len() > size;
    tasks.truncate(size);
    let next = has_more.then(|| Listing { before: tasks.last().map(|task| task.id), ..query });
    Ok(Paged(tasks, next.and_then(|next| serde_html_form::to_string(next).ok())))
}
