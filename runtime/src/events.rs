//! A task's journal, for reading and for following.

use std::fmt;

use futures::{Stream, StreamExt, TryStreamExt, stream};
use guildhall_coordinator::machine;
use guildhall_protocol::{self as protocol, Record, Seq};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, TaskHandle, describe};

/// One record of a task's journal. It serialises to an object with `seq`, `at` and `type`, and displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    record: Record,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    saw: Option<Value>,
}

impl Event {
    /// Its position in the journal, counted from 1.
    pub fn seq(&self) -> Seq {
        self.record.seq
    }

    /// The state that the task enters with this record, if it enters one.
    pub fn state(&self) -> Option<crate::State> {
        state_after(&self.record)
    }

    /// In a [full log](TaskHandle::full_log), the whole request of a model call that begins here.
    pub fn saw(&self) -> Option<&Value> {
        self.saw.as_ref()
    }

    #[doc(hidden)]
    pub fn record(&self) -> &Record {
        &self.record
    }
}

impl From<Record> for Event {
    fn from(record: Record) -> Self {
        Self { record, saw: None }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe::record(&self.record))
    }
}

fn state_after(record: &Record) -> Option<crate::State> {
    match record.event {
        protocol::Event::State { state, .. } => Some(state),
        _ => None,
    }
}

impl TaskHandle {
    /// The journal as it stands.
    pub async fn log(&self) -> Result<Vec<Event>, Error> {
        Ok(self.records().await?.into_iter().map(Event::from).collect())
    }

    /// The journal, with exactly what each model call saw.
    pub async fn full_log(&self) -> Result<Vec<Event>, Error> {
        let mut task = machine::Task::new(self.id);
        let with_request = |record: Record| {
            task.apply(&record);
            let protocol::Event::CallBegan(began) = &record.event else { return record.into() };
            let saw = task.role_of(&began.step).zip(task.prompt(&began.step, began.call)).map(|(role, prompt)| {
                seen(guildhall_agents::model_request(task.setup(), role, &began.step, &prompt), began.model.as_deref())
            });
            Event { record, saw }
        };
        Ok(self.records().await?.into_iter().map(with_request).collect())
    }

    /// The records behind position `after`, each once it is on disk. The stream ends with the task. Nothing waits for
    /// it, so it may be read as slowly as you like.
    pub fn events(&self, after: Seq) -> impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<> {
        let engine = self.hall.0.clone();
        let follower = (engine.notices.subscribe(self.id, true), engine.blackboard.cursor(self.id), engine, false);
        let batches = stream::try_unfold(follower, move |(subscription, mut cursor, engine, has_ended)| async move {
            if has_ended {
                return Ok(None);
            }
            loop {
                let records = cursor.read().await?;
                if !records.is_empty() {
                    let has_ended = records.iter().rev().find_map(state_after).is_some_and(|state| state.has_ended());
                    let events =
                        records.into_iter().filter(move |record| record.seq > after).map(|record| Ok(record.into()));
                    return Ok(Some((stream::iter(events), (subscription, cursor, engine, has_ended))));
                }
                if !subscription.changed().await {
                    return Err(engine.closed());
                }
            }
        });
        batches.try_flatten().boxed()
    }

    /// The task's messages as a Mermaid sequence diagram.
    pub async fn diagram(&self) -> Result<String, Error> {
        Ok(describe::diagram(&self.records().await?))
    }
}

/// A request as JSON, with each message's parts joined as the model got them.
pub(crate) fn seen(request: guildhall_models::ModelRequest, model: Option<&str>) -> Value {
    let message = |message: &protocol::Message| {
        let mut joined = json!(message);
        joined.as_object_mut().map(|fields| fields.shift_remove("parts"));
        joined["content"] = message.text().into();
        joined
    };
    let tool = |tool: &protocol::ToolSpec| json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
    json!({
        "model": model.unwrap_or(&request.model),
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
        "messages": request.messages.iter().map(message).collect::<Value>(),
        "tools": request.tools.iter().map(|spec| tool(spec)).collect::<Value>(),
        "schema": request.schema.and_then(|schema| serde_json::from_str::<Value>(&schema).ok()),
    })
}
