//! A task's journal, for reading and for following.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use guildhall_bus::{Gain, News};
use guildhall_coordinator::machine;
use guildhall_protocol::{self as protocol, Error, ErrorKind, Record, Seq};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::unless_away;
use crate::task::TaskHandle;
use crate::{describe, visibility};

/// One record of a task's journal. It serialises to an object with `seq`, `at` and `type`, and displays as one line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    #[serde(flatten)]
    record: Record,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    saw: Option<Value>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attachment_bytes: BTreeMap<String, usize>,
}

impl Event {
    /// Its position in the journal, counted from 1.
    pub fn seq(&self) -> Seq {
        self.record.seq
    }

    /// When it was recorded.
    pub fn at(&self) -> protocol::Millis {
        self.record.at
    }

    /// Its `type` in JSON, such as `step_done` or `gate_opened`.
    pub fn kind(&self) -> &'static str {
        self.record.event.name()
    }

    /// The state that the task enters with this record, if it enters one.
    pub fn state(&self) -> Option<crate::State> {
        state_after(&self.record)
    }

    /// In a [full log](TaskHandle::full_log), the whole request of a model call that begins here.
    pub fn saw(&self) -> Option<&Value> {
        self.saw.as_ref()
    }

    /// In the first record, the size of each attachment. Only an export has their content.
    #[doc(hidden)]
    pub fn attachment_bytes(&self) -> &BTreeMap<String, usize> {
        &self.attachment_bytes
    }

    #[doc(hidden)]
    pub fn record(&self) -> &Record {
        &self.record
    }
}

impl JsonSchema for Event {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Event".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "One record of a task's journal. Its other fields depend on its type.",
            "type": "object",
            "required": ["seq", "at", "type"],
            "properties": {
                "seq": {"type": "integer", "minimum": 1},
                "at": {"type": "string", "format": "date-time"},
                "type": {"type": "string"},
            },
        })
    }
}

#[doc(hidden)]
impl From<Record> for Event {
    fn from(mut record: Record) -> Self {
        let mut attachment_bytes = BTreeMap::new();
        if let protocol::Event::Submitted { submission, .. } = &mut record.event {
            let attachments = std::mem::take(&mut Arc::make_mut(submission).attachments);
            attachment_bytes.extend(attachments.into_iter().map(|(name, content)| (name, content.0.len())));
        }
        Self { record, saw: None, attachment_bytes }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe::record(&self.record))
    }
}

/// What [`TaskHandle::watch`] brings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Update {
    /// A record that is on disk.
    Event(Box<Event>),
    /// A piece of the deliverable that is not.
    Text(DraftText),
}

/// A piece of the deliverable as the model writes it. It is provisional: only the journal says what was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DraftText {
    /// The step that writes it.
    pub step: String,
    /// The piece.
    pub text: String,
    /// It replaces the pieces before it.
    pub first: bool,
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
        self.log_with_requests(|_| true).await
    }

    /// One record of the full log.
    #[doc(hidden)]
    pub async fn event(&self, seq: Seq) -> Result<Event, Error> {
        let found =
            self.log_with_requests(|record| record.seq == seq).await?.into_iter().find(|event| event.seq() == seq);
        found.ok_or_else(|| {
            let message = format!("task {} has no record {seq}", self.id.short());
            Error::new(ErrorKind::NotFound, message, format!("`guildhall log {}` shows its records", self.id.short()))
        })
    }

    async fn log_with_requests(&self, is_wanted: impl Fn(&Record) -> bool) -> Result<Vec<Event>, Error> {
        let mut task = machine::Task::new(self.id);
        let with_request = |record: Record| {
            task.apply(&record);
            let (protocol::Event::CallBegan(began), true) = (&record.event, is_wanted(&record)) else {
                return record.into();
            };
            let saw = task.role_of(&began.step).zip(task.prompt(&began.step, began.call)).map(|(role, prompt)| {
                let mut request = guildhall_agents::model_request(task.setup(), role, &began.step, &prompt);
                request.max_tokens = began.reserved.output_tokens;
                seen(request, began.model.as_deref())
            });
            Event { saw, ..record.into() }
        };
        Ok(self.records().await?.into_iter().map(with_request).collect())
    }

    /// The records behind position `after`, each once it is on disk. The stream ends with the task. Nothing waits for
    /// it, so it may be read as slowly as you like.
    pub fn events(&self, after: Seq) -> impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<> {
        let event = |update| future::ok(if let Update::Event(event) = update { Some(*event) } else { None });
        self.follow(after, News::Record).try_filter_map(event)
    }

    /// The same, and the deliverable's text as it streams.
    pub fn watch(&self, after: Seq) -> impl Stream<Item = Result<Update, Error>> + Send + Unpin + use<> {
        self.follow(after, News::Text)
    }

    fn follow(&self, after: Seq, news: News) -> stream::BoxStream<'static, Result<Update, Error>> {
        let (hall, engine) = (self.hall.clone(), &self.hall.0);
        let follower = (engine.notices.subscribe(self.id, news), engine.blackboard.cursor(self.id), hall, true, false);
        let batches = stream::try_unfold(Some(follower), move |follower| async move {
            let Some((mut subscription, mut cursor, hall, is_new, mut withholds)) = follower else { return Ok(None) };
            loop {
                let records = if subscription.take_records() { unless_away(cursor.read().await)? } else { None };
                let mut records = records.unwrap_or_default();
                withholds |= hall.withholds(records.first());
                records.iter_mut().filter(|_| withholds).for_each(visibility::withhold);
                let has_ended = records.iter().rev().find_map(state_after).is_some_and(|state| state.has_ended());
                // A newcomer gets the history first. Later, a text comes before the record of its end.
                let gain = if is_new && !records.is_empty() { None } else { subscription.take_text() };
                if !records.is_empty() || gain.is_some() {
                    let text = gain
                        .map(|Gain { step, text, is_first }| Update::Text(DraftText { step, text, first: is_first }));
                    let news = records.into_iter().filter(move |record| record.seq > after);
                    let updates = text.into_iter().chain(news.map(|record| Update::Event(Box::new(record.into()))));
                    let follower = (!has_ended).then_some((subscription, cursor, hall, false, withholds));
                    return Ok(Some((stream::iter(updates.map(Ok)), follower)));
                }
                if !subscription.changed().await {
                    return Err(hall.0.closed());
                }
            }
        });
        batches.try_flatten().boxed()
    }

    /// The task's messages as a Mermaid sequence diagram.
    #[doc(hidden)]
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
        "reasoning_effort": request.reasoning_effort,
        "messages": request.messages.iter().map(message).collect::<Value>(),
        "tools": request.tools.iter().map(|spec| tool(spec)).collect::<Value>(),
        "schema": request.schema.and_then(|schema| serde_json::from_str::<Value>(&schema).ok()),
    })
}
