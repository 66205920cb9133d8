//! What follows from one task's journal.

use axum::response::Response;
use guildhall::api::{GetBoard, GetLog, WatchTask};
use guildhall::{Entry, Event};
use guildhall_protocol::Seq;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::route::{Context, Json, Output, Query, Schemas};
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

pub async fn follow(cx: Context<WatchTask>, Query(query): Query<Following>) -> Result<EventStream, Problem> {
    let after = events::position(&cx.headers, query.after)?;
    let updates = cx.run(WatchTask { task: cx.id(), after }).await?;
    Ok(EventStream(events::respond(updates, Some(cx.token()), events::whole)))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    /// Adds `saw` to each model call: all that the model was shown.
    full: Option<bool>,
}

pub async fn log(cx: Context<GetLog>, Query(query): Query<Detail>) -> Result<Json<Vec<Event>>, Problem> {
    cx.run(GetLog { task: cx.id(), full: query.full == Some(true) }).await.map(Json)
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

pub async fn board(cx: Context<GetBoard>, Query(query): Query<Part>) -> Result<Json<Vec<Entry>>, Problem> {
    cx.run(GetBoard { task: cx.id(), key: query.key, at: query.at }).await.map(Json)
}
