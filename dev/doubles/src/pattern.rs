use std::fmt;

use guildhall_protocol::{Envelope, Kind, TaskId};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Describes a message. What it leaves out may be anything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[must_use]
pub struct Pattern {
    #[serde(rename = "type")]
    payload: Option<PayloadType>,
    from: Option<String>,
    to: Option<String>,
    kind: Option<Kind>,
    step: Option<String>,
    contains: Option<String>,
    #[serde(skip)]
    task: Option<TaskId>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum PayloadType {
    Assign,
    Halt,
    Permit,
    Begin,
    Finish,
    Waiting,
    Reply,
}

impl fmt::Display for PayloadType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Pattern {
    /// Every message.
    pub fn any() -> Self {
        Self::default()
    }

    fn of(payload: PayloadType) -> Self {
        Self { payload: Some(payload), ..Self::default() }
    }

    /// An assignment.
    pub fn assign() -> Self {
        Self::of(PayloadType::Assign)
    }

    /// The order to stop a delivery.
    pub fn halt() -> Self {
        Self::of(PayloadType::Halt)
    }

    /// The answer to a `Begin` or a `Finish`.
    pub fn permit() -> Self {
        Self::of(PayloadType::Permit)
    }

    /// A request to make a call.
    pub fn begin() -> Self {
        Self::of(PayloadType::Begin)
    }

    /// The end of an attempt at a call.
    pub fn finish() -> Self {
        Self::of(PayloadType::Finish)
    }

    /// Word that a step waits for its provider.
    pub fn waiting() -> Self {
        Self::of(PayloadType::Waiting)
    }

    /// The reply to an assignment.
    pub fn reply() -> Self {
        Self::of(PayloadType::Reply)
    }

    /// A role, or `coordinator`.
    pub fn from(self, sender: &str) -> Self {
        Self { from: Some(sender.into()), ..self }
    }

    /// To this role, or to `coordinator`.
    pub fn to(self, receiver: &str) -> Self {
        Self { to: Some(receiver.into()), ..self }
    }

    /// Only messages of this kind.
    pub fn kind(self, kind: Kind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// About this step.
    pub fn step(self, step: &str) -> Self {
        Self { step: Some(step.into()), ..self }
    }

    /// Only messages of this task.
    pub fn task(self, task: TaskId) -> Self {
        Self { task: Some(task), ..self }
    }

    /// Some text in the payload holds `text`.
    pub fn containing(self, text: &str) -> Self {
        Self { contains: Some(text.into()), ..self }
    }

    /// Whether a message fits.
    pub fn matches(&self, envelope: &Envelope) -> bool {
        self.misses(envelope).is_empty()
    }

    /// The ways in which `envelope` is not what is described.
    #[doc(hidden)]
    pub fn misses(&self, envelope: &Envelope) -> Vec<String> {
        let differing = self.fields().into_iter().zip(fields_of(envelope)).filter_map(|((name, wanted), actual)| {
            wanted.filter(|wanted| *wanted != actual).map(|wanted| format!("its `{name}` is {actual}, not {wanted}"))
        });
        let lacking = self.contains.iter().filter(|text| !holds(&serde_json::json!(envelope.payload), text));
        differing.chain(lacking.map(|text| format!("it does not contain {text:?}"))).collect()
    }

    /// How far the names are from the envelope's, so that a misspelt one finds what it meant.
    #[doc(hidden)]
    pub fn distance(&self, envelope: &Envelope) -> usize {
        let pairs = self.fields().into_iter().zip(fields_of(envelope));
        pairs.filter_map(|((_, wanted), actual)| Some(strsim::levenshtein(&wanted?, &actual))).sum()
    }

    /// The actors and the step that it names.
    #[doc(hidden)]
    pub fn names(&self) -> (impl Iterator<Item = &String>, Option<&String>) {
        (self.from.iter().chain(&self.to), self.step.as_ref())
    }

    fn fields(&self) -> [(&'static str, Option<String>); 6] {
        [
            ("type", self.payload.map(|payload| payload.to_string())),
            ("from", self.from.clone()),
            ("to", self.to.clone()),
            ("kind", self.kind.map(|kind| kind.to_string())),
            ("step", self.step.clone()),
            ("task", self.task.map(|task| task.short())),
        ]
    }
}

fn fields_of(envelope: &Envelope) -> [String; 6] {
    [
        envelope.payload.name().to_owned(),
        envelope.from.to_string(),
        envelope.to.to_string(),
        envelope.kind.to_string(),
        envelope.ticket.step.clone(),
        envelope.task.short(),
    ]
}

pub fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields().into_iter().chain([("contains", self.contains.clone())]);
        let given: Vec<String> = fields.filter_map(|(name, value)| Some(format!("{name} = {:?}", value?))).collect();
        write!(f, "{{ {} }}", given.join(", "))
    }
}
