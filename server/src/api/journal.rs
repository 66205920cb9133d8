//! What follows from one task's journal.

use axum::response::Response;
use guildhall::{Entry, Event, Replay, StepView};
use guildhall_protocol::Seq;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Asked, Json, Output, Query, Schemas};
use crate::{Problem, events};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Following {
    /// Only records behind this position. `Last-Event-ID` goes before it.
    #[schemars(range(max = u64::MAX))]
    after: Option<Seq>,
}

pub struct EventStream(Response);

impl Output for EventStream {
    fn write(self) -> Response {
        self.0
    }

    fn describe(responses: &mut Value, _: &mut Schemas) {
        let description = "Each record is an event whose id is its position. Events named `text` have no id, and carry \
            the deliverable as it is written: `step`, `text`, and `first` if it replaces what came before.";
        responses["200"] = json!({"description": description, "content": {"text/event-stream": {}}});
        responses["204"] = json!({"description": "The task has ended, and you have all its records"});
    }
}

pub async fn follow(asked: Asked, Query(query): Query<Following>) -> Result<EventStream, Problem> {
    let (after, task) = (events::position(&asked.headers, query.after)?, asked.task().await?);
    Ok(EventStream(events::respond(asked.hall, task, after, Some(asked.pass), events::whole).await?))
}

pub async fn steps(asked: Asked, (): ()) -> Result<Json<Vec<StepView>>, Problem> {
    Ok(Json(asked.task().await?.steps().await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    /// Adds `saw` to each model call: all that the model was shown.
    full: Option<bool>,
}

pub async fn log(asked: Asked, Query(query): Query<Detail>) -> Result<Json<Vec<Event>>, Problem> {
    let task = asked.task().await?;
    Ok(Json(if query.full == Some(true) { task.full_log().await? } else { task.log().await? }))
}

pub async fn diagram(asked: Asked, (): ()) -> Result<String, Problem> {
    Ok(asked.task().await?.diagram().await?)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// Only this key.
    #[schemars(length(min = 1))]
    key: Option<String>,
    /// As of this journal position.
    #[schemars(range(max = u64::MAX))]
    at: Option<Seq>,
}

pub async fn board(asked: Asked, Query(query): Query<Part>) -> Result<Json<Vec<Entry>>, Problem> {
    Ok(Json(asked.task().await?.board(query.key.as_deref(), query.at).await?))
}

pub async fn replay(asked: Asked, (): ()) -> Result<Json<Replay>, Problem> {
    Ok(Json(asked.task().await?.replay().await?))
}
