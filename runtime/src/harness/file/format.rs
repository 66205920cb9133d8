//! What a test file may say.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use guildhall_config::Config;
use guildhall_doubles::{Cue, Pattern};
use guildhall_models::Failure;
use guildhall_protocol::{Effect, GateKind, Payload, Policy, State, Subtask};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Deserializer, IntoDeserializer, MapAccess, Visitor};
use toml::Spanned;

use crate::harness::written_task::{Json, with_task};

with_task! {
    pub struct Story {
        /// The text of each scenario that counts unless the configuration has a file of its name.
        #[serde(default)]
        pub scenarios: BTreeMap<String, String>,
        #[serde(default)]
        pub stand_in: Vec<String>,
        /// Read here only so that a fault has its place; the table itself is laid over the user's.
        #[serde(rename = "config")]
        _config: Option<Config>,
        #[serde(default)]
        pub declare: BTreeMap<String, Declared>,
        #[serde(default)]
        pub model: BTreeMap<String, Vec<Spanned<Short<CueForm>>>>,
        #[serde(default)]
        pub tools: BTreeMap<String, Vec<Spanned<Short<CueForm>>>>,
        #[serde(default)]
        pub then: Vec<Spanned<Action>>,
    }
}

/// A tool that only the host's program has.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declared {
    pub effect: Effect,
    pub policy: Option<Policy>,
    pub parameters: Option<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CueForm {
    text: Option<Json>,
    call: Option<String>,
    arguments: Option<Json>,
    calls: Vec<CallForm>,
    plan: Option<Vec<Short<SubtaskForm>>>,
    pass: bool,
    object: Option<String>,
    rework: Option<String>,
    error: Option<String>,
    failure: Option<Failure>,
    retry_after: Option<Span>,
    stall: bool,
    panic: bool,
    truncated: bool,
    after: Option<Span>,
    usage: Option<(u32, u32)>,
    when: Option<String>,
    always: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallForm {
    tool: String,
    arguments: Option<Json>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SubtaskForm {
    id: String,
    role: Option<String>,
    description: Option<String>,
    #[serde(default)]
    depends_on: Vec<String>,
    priority: Option<i64>,
    for_each: Option<String>,
    for_each_file: Option<String>,
    #[serde(default)]
    columns: Vec<String>,
}

impl CueForm {
    /// The ids of the steps that it plans. `None` if it is a text that may hold a plan.
    pub fn planned(&self) -> Option<Vec<&str>> {
        self.text.is_none().then(|| self.plan.iter().flatten().map(|subtask| &*subtask.0.id).collect())
    }

    pub fn rework(&self) -> Option<&String> {
        self.rework.as_ref()
    }

    pub fn result(&self) -> Result<Cue, &'static str> {
        let is_a_models =
            self.call.is_some() || !self.calls.is_empty() || self.plan.is_some() || self.pass || self.object.is_some();
        if is_a_models { Err("expected a tool's result: `text`, `error`, `stall` or `panic`") } else { self.cue() }
    }

    pub fn cue(&self) -> Result<Cue, &'static str> {
        let says = self.text.is_some() || self.call.is_some() || !self.calls.is_empty();
        let kinds =
            [says, self.plan.is_some(), self.pass, self.object.is_some(), self.error.is_some(), self.stall, self.panic];
        if kinds.into_iter().filter(|is| *is).count() != 1 {
            return Err(
                "expected exactly one of `text`, `call`, `calls`, `plan`, `pass = true`, `object` (a review that fails), `error`, `stall` and `panic`",
            );
        }
        let strays = [
            (self.arguments.is_some() && self.call.is_none(), "expected `call` beside `arguments`"),
            (self.rework.is_some() && self.object.is_none(), "expected `object` beside `rework`"),
            (
                (self.failure.is_some() || self.retry_after.is_some()) && self.error.is_none(),
                "expected `error` beside this",
            ),
        ];
        strays.into_iter().find(|(is_stray, _)| *is_stray).map_or(Ok(()), |(_, fault)| Err(fault))?;
        let arguments = |arguments: &Option<Json>| arguments.as_ref().map_or("{}".into(), Json::text);
        let mut cue = match (&self.plan, &self.object, &self.error) {
            (Some(plan), ..) => Cue::subtasks(plan.iter().map(|subtask| subtask.0.subtask())),
            (_, Some(objection), _) => Cue::object(objection, self.rework.as_deref()),
            (.., Some(error)) => Cue::error(self.failure.unwrap_or(Failure::Rejected), error),
            _ if self.pass => Cue::pass(),
            _ if self.stall => Cue::stall(),
            _ if self.panic => Cue::panic(),
            _ => Cue::text(self.text.as_ref().map(Json::text).unwrap_or_default()),
        };
        let calls = self
            .call
            .iter()
            .map(|tool| (tool, &self.arguments))
            .chain(self.calls.iter().map(|call| (&call.tool, &call.arguments)));
        cue = calls.fold(cue, |cue, (tool, given)| cue.and_call(tool, arguments(given)));
        if let Some(delay) = &self.retry_after {
            cue = cue.retry_after(delay.0);
        }
        cue = if self.truncated { cue.truncated() } else { cue };
        cue.expects.extend(self.when.clone());
        cue.delay = self.after.map_or(cue.delay, |span| span.0);
        cue.usage = self.usage.unwrap_or(cue.usage);
        cue.repeats = self.always;
        Ok(cue)
    }
}

impl SubtaskForm {
    fn subtask(&self) -> Subtask {
        let description = self.description.clone().unwrap_or_else(|| format!("Do {}.", self.id));
        let mut subtask =
            Subtask::new(&self.id, self.role.as_deref().unwrap_or("executor"), description).after(&self.depends_on);
        subtask.priority = self.priority.unwrap_or(subtask.priority);
        subtask.for_each.clone_from(&self.for_each);
        subtask.for_each_file.clone_from(&self.for_each_file);
        subtask.columns.clone_from(&self.columns);
        subtask
    }
}

/// One entry of `then`.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    ExpectState(State),
    ExpectOutput(String),
    ExpectOutputContains(String),
    ExpectError(String),
    ExpectUnverified(Vec<String>),
    ExpectGate(Short<GateForm>),
    ExpectBoard {
        key: String,
        version: u32,
        contains: Option<String>,
    },
    ExpectMessage(Pattern),
    ExpectNoMessage(Pattern),
    ExpectToolRuns(BTreeMap<String, usize>),
    Approve {
        edit: Option<Json>,
        amount: Option<f64>,
        #[serde(default)]
        for_task: bool,
    },
    Reject {
        comment: Option<String>,
        edit: Option<Json>,
    },
    Skip {
        edit: Option<Json>,
    },
    Answer(String),
    Cancel {},
    Retry {},
    Revise(String),
    Crash {},
    Advance(Span),
    Hold(Pattern),
    Drop(Pattern),
    Duplicate(Pattern),
    Delay {
        message: Pattern,
        by: Span,
    },
    Release(Pattern),
    Assign(String),
    Reply(Short<ReplyForm>),
    Inject(Payload),
}

impl Action {
    pub fn pattern(&self) -> Option<&Pattern> {
        match self {
            Self::ExpectMessage(pattern)
            | Self::ExpectNoMessage(pattern)
            | Self::Hold(pattern)
            | Self::Drop(pattern)
            | Self::Duplicate(pattern)
            | Self::Delay { message: pattern, .. }
            | Self::Release(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// The state that a story which ends with this must reach, so that none ends without a check.
    pub fn implied_end(&self) -> Option<State> {
        use Action::*;
        match self {
            Cancel {} => Some(State::Cancelled),
            ExpectState(_)
            | ExpectOutput(_)
            | ExpectOutputContains(_)
            | ExpectError(_)
            | ExpectUnverified(_)
            | ExpectGate(_)
            | ExpectBoard { .. }
            | ExpectMessage(_)
            | ExpectNoMessage(_)
            | ExpectToolRuns(_) => None,
            _ => Some(State::Completed),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GateForm {
    pub kind: GateKind,
    pub step: Option<String>,
    pub contains: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ReplyForm {
    pub text: Option<String>,
    pub object: Option<String>,
    pub rework: Option<String>,
    pub fail: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Span(pub Duration);

impl TryFrom<String> for Span {
    type Error = &'static str;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        let span = written.parse::<jiff::SignedDuration>().ok().and_then(|span| Duration::try_from(span).ok());
        span.map(Self).ok_or("expected a length of time in hours or less, such as \"500ms\", \"90s\" or \"1h 30m\"")
    }
}

/// A table that may be written as just the string of its main key.
pub struct Short<T>(pub T);

pub trait HasMainKey {
    const MAIN_KEY: &'static str;
}

impl HasMainKey for CueForm {
    const MAIN_KEY: &'static str = "text";
}

impl HasMainKey for SubtaskForm {
    const MAIN_KEY: &'static str = "id";
}

impl HasMainKey for GateForm {
    const MAIN_KEY: &'static str = "kind";
}

impl HasMainKey for ReplyForm {
    const MAIN_KEY: &'static str = "text";
}

impl<'de, T: HasMainKey + Deserialize<'de>> Deserialize<'de> for Short<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct EitherForm<T>(PhantomData<T>);

        impl<'de, T: HasMainKey + Deserialize<'de>> Visitor<'de> for EitherForm<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string or a table")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
                T::deserialize(serde_json::json!({T::MAIN_KEY: text}).into_deserializer()).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(table))
            }
        }

        from.deserialize_any(EitherForm(PhantomData)).map(Self)
    }
}
