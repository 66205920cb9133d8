//! A task's journal, for reading and for following.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use futures::{Stream, StreamExt, TryStreamExt, future, stream};
use guildhall_bus::News;
use guildhall_coordinator::machine;
use guildhall_protocol::{self as protocol, Error, ErrorKind, Record, Seq, TaskId, describe};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Tasks, visibility};
use crate::engine::unless_away;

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
    /// The record's position in the journal, counted from 1.
    pub fn seq(&self) -> Seq {
        self.record.seq
    }

    /// When it was recorded.
    pub fn at(&self) -> protocol::Millis {
        self.record.at
    }

    /// The record's `type` in JSON, such as `step_done` or `gate_opened`.
    pub fn kind(&self) -> &'static str {
        self.record.event.name()
    }

    /// The state that the task enters with this record, if it enters one.
    pub fn state(&self) -> Option<crate::State> {
        state_after(&self.record)
    }

    /// In a [full log](crate::TaskHandle::full_log), the whole request of a model call that begins here.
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
            attachment_bytes.extend(attachments.into_iter().map(|(name, blob)| (name, blob.size())));
        }
        Self { record, saw: None, attachment_bytes }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&describe::record(&self.record))
    }
}

/// What [`TaskHandle::watch`](crate::TaskHandle::watch) brings.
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
    /// Whether this piece replaces the pieces before it.
    pub first: bool,
}

fn state_after(record: &Record) -> Option<crate::State> {
    match record.event {
        protocol::Event::State { state, .. } => Some(state),
        _ => None,
    }
}

impl Tasks {
    pub async fn log(&self, id: TaskId) -> Result<Vec<Event>, Error> {
        Ok(self.records(id).await?.into_iter().map(Event::from).collect())
    }

    pub async fn full_log(&self, id: TaskId) -> Result<Vec<Event>, Error> {
        self.log_with_requests(id, |_| true).await
    }

    pub async fn event(&self, id: TaskId, seq: Seq) -> Result<Event, Error> {
        let found =
            self.log_with_requests(id, |record| record.seq == seq).await?.into_iter().find(|event| event.seq() == seq);
        found.ok_or_else(|| {
            let message = format!("task {} has no record {seq}", id.short());
            Error::new(ErrorKind::NotFound, message, format!("`guildhall log {}` shows its records", id.short()))
        })
    }

    async fn log_with_requests(&self, id: TaskId, is_wanted: impl Fn(&Record) -> bool) -> Result<Vec<Event>, Error> {
        let mut task = machine::Task::new(id);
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
        Ok(self.records(id).await?.into_iter().map(with_request).collect())
    }

    pub fn events(&self, id: TaskId, after: Seq) -> impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<> {
        let event = |update| future::ok(if let Update::Event(event) = update { Some(*event) } else { None });
        self.follow(id, after, News::Record).try_filter_map(event)
    }

    pub fn watch(&self, id: TaskId, after: Seq) -> impl Stream<Item = Result<Update, Error>> + Send + Unpin + use<> {
        self.follow(id, after, News::Text)
    }

    fn follow(&self, id: TaskId, after: Seq, news: News) -> stream::BoxStream<'static, Result<Update, Error>> {
        let follower = Follower {
            tasks: self.clone(),
            subscription: self.engine.notices().subscribe(id, news),
            cursor: self.engine.blackboard().cursor(id),
            after,
            is_new: true,
            withholds: false,
            state: None,
            has_ended: false,
        };
        let batches = stream::try_unfold(follower, async |mut follower| {
            let updates = follower.next_updates().await?;
            Ok::<_, Error>(updates.map(|updates| (stream::iter(updates.into_iter().map(Ok)), follower)))
        });
        batches.try_flatten().boxed()
    }

    pub async fn diagram(&self, id: TaskId) -> Result<String, Error> {
        Ok(describe::diagram(&self.records(id).await?))
    }
}

/// One reader of a task's journal as it grows.
struct Follower {
    tasks: Tasks,
    subscription: guildhall_bus::Subscription,
    cursor: guildhall_blackboard::Cursor,
    after: Seq,
    is_new: bool,
    withholds: bool,
    state: Option<crate::State>,
    has_ended: bool,
}

impl Follower {
    /// Waits for news. `None` once the task has ended.
    async fn next_updates(&mut self) -> Result<Option<Vec<Update>>, Error> {
        while !self.has_ended {
            let has_news = self.cursor.has_more() || self.subscription.take_records();
            let records = if has_news { unless_away(self.cursor.read_some().await)? } else { None };
            let mut records = records.unwrap_or_default();
            self.withholds |= self.tasks.withholds(records.first());
            if self.withholds {
                records.iter_mut().for_each(visibility::withhold);
            }
            self.state = records.iter().rev().find_map(state_after).or(self.state);
            self.has_ended = !self.cursor.has_more() && self.state.is_some_and(|state| state.has_ended());
            // A newcomer gets the history first. Later, a text comes before the record of its end.
            let text = if self.is_new && !records.is_empty() { None } else { self.subscription.take_text() };
            if !records.is_empty() || text.is_some() {
                self.is_new &= self.cursor.has_more();
                let text =
                    text.map(|new| Update::Text(DraftText { step: new.step, text: new.text, first: new.is_first }));
                let news = records.into_iter().filter(|record| record.seq > self.after);
                return Ok(Some(
                    text.into_iter().chain(news.map(|record| Update::Event(Box::new(record.into())))).collect(),
                ));
            }
            if !self.subscription.changed().await {
                return Err(self.tasks.engine.closed());
            }
        }
        Ok(None)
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
