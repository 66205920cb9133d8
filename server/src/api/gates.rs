//! The inbox.

use guildhall::api::{self, ListGates};
use guildhall::{Decision, Gate, GateId, Task};
use guildhall_protocol::{Choice, Millis};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::route::{Body, Context, Json, Paged, Query};
use super::{MAX_PAGE, page_size};
use crate::Problem;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Listing {
    /// Only gates behind this one.
    after: Option<GateId>,
    /// The default is 1000.
    #[schemars(range(min = 1, max = MAX_PAGE))]
    limit: Option<usize>,
}

pub async fn list(cx: Context<ListGates>, Query(query): Query<Listing>) -> Result<Paged<Gate>, Problem> {
    let size = page_size(query.limit.or(Some(MAX_PAGE)))?;
    let mut gates = cx.run(ListGates { after: query.after, limit: size + 1 }).await?;
    let has_more = gates.len() > size;
    gates.truncate(size);
    let next = gates.last().filter(|_| has_more).map(|last| format!("after={}&limit={size}", last.id));
    Ok(Paged(gates, next))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Decide {
    /// `answer` is for a question, or records that an uncertain effect happened. `skip` completes a task at its
    /// publish gate without publishing.
    decision: Choice,
    /// The reason, or the answer.
    comment: Option<String>,
    /// Your own version of the plan, the arguments or the draft. With `reject`, the agent goes on from it.
    edit: Option<Edit>,
    /// With `approve` at a budget gate: what to add, in the cap's unit.
    #[schemars(extend("exclusiveMinimum" = 0))]
    amount: Option<f64>,
    /// With `approve` at a tool gate: the tool runs unasked for the rest of the task. For `fetch_url` that covers
    /// one host, and for a command with no sandbox only this call.
    for_task: Option<bool>,
    /// With `approve` at a publish gate: when to publish, if not now.
    at: Option<Millis>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or an object")]
enum Edit {
    Text(String),
    Json(Map<String, Value>),
}

pub async fn decide(cx: Context<api::Decide>, Body(body): Body<Decide>) -> Result<Json<Task>, Problem> {
    let mut decision = Decision::approve();
    decision.decision = body.decision;
    decision.comment = body.comment.map(Into::into);
    decision.amount = body.amount;
    decision.for_task = body.for_task == Some(true);
    decision.publish_at = body.at;
    decision.edit = body.edit.map(|edit| match edit {
        Edit::Text(text) => text.into(),
        Edit::Json(fields) => Value::Object(fields).to_string().into(),
    });
    cx.run(api::Decide { gate: cx.id(), decision, at: None }).await.map(Json)
}
