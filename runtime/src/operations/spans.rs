//! A journal as OTLP spans, in OpenTelemetry's conventions for generative AI.

use std::collections::BTreeMap;

use guildhall_connectors::TracesConfig;
use guildhall_coordinator::machine::Task;
use guildhall_protocol::{
    Call, CallBegan, CallResult, Cost, Ending, Event, Exchange, Message, Millis, Outcome, Payload, Record, Seq,
    Speaker, State, TaskId,
};
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse};
use opentelemetry_proto::tonic::common::v1::any_value::Value as Any;
use opentelemetry_proto::tonic::common::v1::{AnyValue, ArrayValue, InstrumentationScope, KeyValue};
use opentelemetry_proto::tonic::resource::v1::Resource;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, ScopeSpans, Span, Status};
use prost::Message as _;
use serde_json::{Value, json};

/// The limit of one text. Collectors refuse large requests.
const MAX_CONTENT_BYTES: usize = 16 << 10;
const MAX_TOKENS: &str = "gen_ai.request.max_tokens";

fn pair(key: &str, value: Any) -> KeyValue {
    KeyValue { key: key.into(), value: Some(AnyValue { value: Some(value) }), ..KeyValue::default() }
}

fn text(key: &str, value: impl ToString) -> KeyValue {
    pair(key, Any::StringValue(value.to_string()))
}

fn number(key: &str, value: impl Into<i64>) -> KeyValue {
    pair(key, Any::IntValue(value.into()))
}

fn cut(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_CONTENT_BYTES)]
}

fn nanos(moment: Millis) -> u64 {
    moment.0.saturating_mul(1_000_000)
}

/// The spans of the run that ended at `end`. A retry is another run in the same trace, whose id is the task's.
pub fn request(id: TaskId, records: &[Record], end: Millis, config: &TracesConfig) -> Vec<u8> {
    let mut run = Run {
        task: Task::new(id),
        has_content: config.content,
        open: BTreeMap::new(),
        tools: BTreeMap::new(),
        done: Vec::new(),
    };
    for record in records {
        let had_ended = run.task.state().has_ended();
        let before = run.task.progress().updated_at;
        let restarts = had_ended
            && matches!(
                record.event,
                Event::Retried { .. }
                    | Event::Restarted { .. }
                    | Event::ItemsReopened { .. }
                    | Event::Reconfigured { .. }
                    | Event::State { .. }
            );
        if restarts && before >= end {
            break;
        }
        run.task.apply(record);
        if restarts || matches!(record.event, Event::Submitted { .. } | Event::Forked { .. }) {
            (run.open, run.done) = Default::default();
            run.begin(Key::Task, None, "invoke_workflow", "", record);
        }
        run.take(record);
    }
    let scope = InstrumentationScope {
        name: "guildhall".into(),
        version: env!("CARGO_PKG_VERSION").into(),
        ..Default::default()
    };
    let service = text("service.name", config.service_name.as_deref().unwrap_or("guildhall"));
    let spans = ResourceSpans {
        resource: Some(Resource { attributes: vec![service], ..Default::default() }),
        scope_spans: vec![ScopeSpans { scope: Some(scope), spans: run.finish(end), ..Default::default() }],
        ..Default::default()
    };
    ExportTraceServiceRequest { resource_spans: vec![spans] }.encode_to_vec()
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Task,
    Step(String),
    Call(String, u32),
    Gate(u32),
}

struct Run {
    task: Task,
    has_content: bool,
    open: BTreeMap<Key, Span>,
    /// The name and the arguments of each tool call, which only its first attempt has.
    tools: BTreeMap<Key, (String, String)>,
    done: Vec<Span>,
}

impl Run {
    fn take(&mut self, record: &Record) {
        match &record.event {
            Event::Message(message) => {
                let step = Key::Step(message.ticket.step.clone());
                let role = message.to.to_string();
                match &message.payload {
                    Payload::Assign(assignment) => {
                        self.end(&step, record.at, Some("interrupted"), Vec::new());
                        let model = self.task.setup().scenario.roles.get(&role).and_then(|role| role.model.clone());
                        let mut attributes =
                            vec![text("gen_ai.agent.name", &role), number("guildhall.round", assignment.round)];
                        attributes.extend(model.iter().flat_map(|model| of_model(model)));
                        // A Planner names its steps after the goal.
                        if self.has_content {
                            attributes.push(text("guildhall.step", &message.ticket.step));
                        }
                        self.begin(step, Some(Key::Task), "invoke_agent", &role, record).attributes.extend(attributes);
                    }
                    Payload::Reply(reply) => {
                        let fault = matches!(reply.outcome, Outcome::Failed { .. }).then_some("step_failed");
                        self.end(&step, record.at, fault, Vec::new());
                    }
                    _ => {}
                }
            }
            Event::CallBegan(began) => self.call_began(began, record),
            Event::CallFinished { step, call, ending, spent } => {
                let fault = match ending {
                    Ending::Settled(CallResult::Overflow(_)) => Some("context_overflow"),
                    Ending::Settled(CallResult::Error(_)) => Some("failed"),
                    Ending::Settled(_) => None,
                    Ending::Void(_) => Some("not_taken"),
                    Ending::Lost(_) => Some("no_result"),
                };
                self.end(&Key::Call(step.clone(), *call), record.at, fault, self.of_result(ending, *spent));
            }
            Event::GateOpened { gate } => {
                let span = self.begin(Key::Gate(gate.number), Some(Key::Task), "", "", record);
                span.name = format!("gate {}", gate.subject.kind());
                span.attributes = Vec::new();
            }
            Event::GateDecided { gate, decision } => {
                self.end(&Key::Gate(*gate), record.at, None, vec![text("guildhall.decision", decision.decision)]);
            }
            Event::GateWithdrawn { gate } => self.end(&Key::Gate(*gate), record.at, None, Vec::new()),
            _ => {}
        }
    }

    fn call_began(&mut self, began: &CallBegan, record: &Record) {
        let key = Key::Call(began.step.clone(), began.call);
        let step = Some(Key::Step(began.step.clone()));
        match &began.request {
            Some(Call::Tool { name, arguments }) => {
                drop(self.tools.insert(key.clone(), (name.clone(), cut(arguments).into())))
            }
            Some(_) => drop(self.tools.remove(&key)),
            None => {}
        }
        if let Some(model) = &began.model {
            let role = self.task.role_of(&began.step).and_then(|role| self.task.setup().scenario.roles.get(role));
            let mut attributes = of_model(model);
            attributes.push(number(MAX_TOKENS, began.reserved.output_tokens));
            if let Some((role, prompt)) = role
                .filter(|_| self.has_content)
                .and_then(|role| Some((role, self.task.prompt(&began.step, began.call)?)))
            {
                attributes
                    .push(text("gen_ai.system_instructions", json!([{"type": "text", "content": cut(&role.prompt)}])));
                attributes.push(text("gen_ai.input.messages", prompt.messages.iter().map(message).collect::<Value>()));
            }
            let span = self.begin(key, step, "chat", model.split_once('/').map_or(model, |(_, name)| name), record);
            span.set_kind(SpanKind::Client);
            span.attributes.extend(attributes);
        } else if let Some((name, arguments)) = self.tools.get(&key).cloned() {
            let mut attributes = vec![text("gen_ai.tool.name", &name), text("gen_ai.tool.call.id", record.seq)];
            if self.has_content {
                attributes.push(text("gen_ai.tool.call.arguments", arguments));
            }
            self.begin(key, step, "execute_tool", &name, record).attributes.extend(attributes);
        }
    }

    fn of_result(&self, ending: &Ending, spent: Cost) -> Vec<KeyValue> {
        let mut attributes = Vec::new();
        if spent.tokens() > 0 {
            attributes.extend([
                number("gen_ai.usage.input_tokens", spent.input_tokens),
                number("gen_ai.usage.output_tokens", spent.output_tokens),
                number("gen_ai.usage.cache_read.input_tokens", spent.cached_tokens),
                pair("guildhall.cost_usd", Any::DoubleValue(spent.usd.into())),
                pair("guildhall.usage.estimated", Any::BoolValue(spent.estimated)),
            ]);
        }
        match ending {
            Ending::Settled(CallResult::Completion(reply)) => {
                let reason = if reply.truncated {
                    "length"
                } else if reply.unusable.is_some() {
                    "error"
                } else if reply.tool_calls.is_empty() {
                    "stop"
                } else {
                    "tool_call"
                };
                attributes.extend(reply.exchange.iter().flat_map(|exchange| of_exchange(exchange)));
                let values = vec![AnyValue { value: Some(Any::StringValue(reason.into())) }];
                attributes.push(pair("gen_ai.response.finish_reasons", Any::ArrayValue(ArrayValue { values })));
                if self.has_content {
                    let mut said = message(&reply.to_message());
                    said["finish_reason"] = reason.into();
                    attributes.push(text("gen_ai.output.messages", json!([said])));
                }
            }
            _ if !self.has_content => {}
            Ending::Settled(CallResult::Output(result) | CallResult::Kept { text: result, .. }) => {
                attributes.push(text("gen_ai.tool.call.result", cut(result)))
            }
            Ending::Settled(CallResult::Error(fault) | CallResult::Overflow(fault))
            | Ending::Void(fault)
            | Ending::Lost(fault) => {
                attributes.push(text("guildhall.error", cut(fault)));
            }
        }
        attributes
    }

    fn span_id(&self, seq: Seq) -> Vec<u8> {
        self.task.id().derive(&seq.to_be_bytes()).as_bytes()[..8].into()
    }

    fn begin(&mut self, key: Key, parent: Option<Key>, operation: &str, of: &str, record: &Record) -> &mut Span {
        let span = Span {
            trace_id: self.task.id().as_bytes().into(),
            span_id: self.span_id(record.seq),
            parent_span_id: parent
                .and_then(|parent| self.open.get(&parent))
                .map(|span| span.span_id.clone())
                .unwrap_or_default(),
            name: format!("{operation} {of}"),
            kind: SpanKind::Internal.into(),
            start_time_unix_nano: nanos(record.at),
            attributes: vec![text("gen_ai.operation.name", operation), text("gen_ai.conversation.id", self.task.id())],
            ..Span::default()
        };
        self.open.entry(key).insert_entry(span).into_mut()
    }

    fn end(&mut self, key: &Key, at: Millis, fault: Option<&str>, attributes: Vec<KeyValue>) {
        let Some(mut span) = self.open.remove(key) else { return };
        span.end_time_unix_nano = nanos(at).max(span.start_time_unix_nano);
        // What was sent in the end replaces what was planned at the start.
        span.attributes.retain(|early| attributes.iter().all(|late| late.key != early.key));
        span.attributes.extend(attributes.into_iter().chain(fault.map(|fault| text("error.type", fault))));
        span.status = fault.map(|_| Status { code: StatusCode::Error.into(), message: String::new() });
        self.done.push(span);
    }

    fn finish(mut self, end: Millis) -> Vec<Span> {
        let setup = self.task.setup().clone();
        let progress = self.task.progress();
        self.open.entry(Key::Task).and_modify(|span| span.name += &setup.scenario.name);
        let attributes = vec![
            text("gen_ai.workflow.name", &setup.scenario.name),
            text("guildhall.state", progress.state),
            number("guildhall.revisions", progress.revisions),
            number("guildhall.config_version", setup.config_version),
        ];
        self.end(&Key::Task, end, (progress.state == State::Failed).then_some("task_failed"), attributes);
        for key in self.open.keys().cloned().collect::<Vec<_>>() {
            self.end(&key, end, None, Vec::new());
        }
        self.done
    }
}

fn of_model(model: &str) -> Vec<KeyValue> {
    let (provider, name) = model.split_once('/').unwrap_or(("", model));
    let in_the_conventions = match provider {
        "gemini" => "gcp.gemini",
        "azure" => "azure.ai.openai",
        "mistral" => "mistral_ai",
        "xai" => "x_ai",
        other => other,
    };
    vec![text("gen_ai.provider.name", in_the_conventions), text("gen_ai.request.model", name)]
}

fn of_exchange(exchange: &Exchange) -> impl Iterator<Item = KeyValue> {
    let attributes = [
        Some(number(MAX_TOKENS, exchange.max_tokens)),
        exchange.temperature.map(|value| pair("gen_ai.request.temperature", Any::DoubleValue(value))),
        exchange.model.as_ref().map(|model| text("gen_ai.response.model", model)),
        exchange.reasoning_tokens.map(|tokens| number("gen_ai.usage.reasoning.output_tokens", tokens)),
    ];
    attributes.into_iter().flatten()
}

fn message(message: &Message) -> Value {
    let said = message.text();
    let first = match message.role {
        Speaker::Tool => {
            Some(json!({"type": "tool_call_response", "id": message.tool_call_id, "response": cut(&said)}))
        }
        _ => (!said.is_empty()).then(|| json!({"type": "text", "content": cut(&said)})),
    };
    let calls = message
        .tool_calls
        .iter()
        .map(|call| json!({"type": "tool_call", "id": call.id, "name": call.name, "arguments": cut(&call.arguments)}));
    json!({"role": message.role, "parts": first.into_iter().chain(calls).collect::<Value>()})
}

/// A receiver may take a batch and drop some of it, which OTLP forbids sending again.
pub(super) fn warn_of_rejections(response: &[u8]) {
    let partial = ExportTraceServiceResponse::decode(response).ok().and_then(|response| response.partial_success);
    if let Some(partial) = partial.filter(|partial| partial.rejected_spans > 0 || !partial.error_message.is_empty()) {
        let cause = guildhall_protocol::text::excerpt(&partial.error_message, 300);
        tracing::warn!(spans = partial.rejected_spans, cause, "the receiver of traces has dropped spans");
    }
}
