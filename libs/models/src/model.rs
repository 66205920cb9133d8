use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use guildhall_protocol::{Completion, Exchange, Message, ReasoningEffort, Text, ToolSpec};

/// Something that answers prompts. Implement it to use a model that speaks no supported protocol.
pub trait Model: Send + Sync + 'static {
    /// One attempt. The runtime does the retrying, and drops the future to abort.
    fn complete(&self, request: &ModelRequest) -> impl Future<Output = Result<ModelReply, ModelError>> + Send;

    /// The context that the server will give one of its models, if it can be asked.
    #[doc(hidden)]
    fn context_tokens(&self, _model: &str) -> impl Future<Output = Option<u32>> + Send {
        std::future::ready(None)
    }
}

/// [`Model`] as a trait object.
pub trait AnyModel: Send + Sync {
    fn complete<'a>(&'a self, request: &'a ModelRequest) -> BoxFuture<'a, Result<ModelReply, ModelError>>;
    fn context_tokens<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u32>>;
}

struct Boxing<M>(M);

impl<M: Model> AnyModel for Boxing<M> {
    fn complete<'a>(&'a self, request: &'a ModelRequest) -> BoxFuture<'a, Result<ModelReply, ModelError>> {
        Box::pin(self.0.complete(request))
    }

    fn context_tokens<'a>(&'a self, model: &'a str) -> BoxFuture<'a, Option<u32>> {
        Box::pin(self.0.context_tokens(model))
    }
}

pub type SharedModel = Arc<dyn AnyModel>;

pub fn share(model: impl Model) -> SharedModel {
    Arc::new(Boxing(model))
}

/// Everything that a model sees.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ModelRequest {
    /// The role that asks.
    pub role: String,
    /// The step that it works on.
    pub step: String,
    /// The model's name at its provider.
    pub model: String,
    /// The conversation, with the role's prompt first.
    pub messages: Vec<Message>,
    /// The tools that the model may ask for.
    pub tools: Vec<Arc<ToolSpec>>,
    /// A JSON Schema for the reply.
    pub schema: Option<Text>,
    /// The role's, if it has one.
    pub temperature: Option<f64>,
    /// The most that the answer may have, reasoning included.
    pub max_tokens: u32,
    /// The role's, if it has one.
    pub reasoning_effort: Option<ReasoningEffort>,
    /// The size of the model's context, if it is known.
    pub context_tokens: Option<u32>,
    /// Fields that the configuration adds to the request, as they are.
    pub extra_body: serde_json::Map<String, serde_json::Value>,
    pub(crate) listener: Option<Listener>,
}

#[derive(Clone)]
pub(crate) struct Listener(Arc<dyn Fn(&str) + Send + Sync>);

impl std::fmt::Debug for Listener {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Listener")
    }
}

impl ModelRequest {
    /// Shows the next piece of the reply's text to whoever watches. It is optional, and the reply must hold it too.
    pub fn stream_text(&self, piece: &str) {
        self.listener.iter().filter(|_| !piece.is_empty()).for_each(|Listener(listen)| listen(piece));
    }

    #[doc(hidden)]
    pub fn listen(&mut self, listener: impl Fn(&str) + Send + Sync + 'static) {
        self.listener = Some(Listener(Arc::new(listener)));
    }
}

/// A model's answer, and what it used.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelReply {
    /// The answer.
    pub completion: Completion,
    /// Input and output tokens. Without them, the call is charged at its worst case.
    #[doc(hidden)]
    pub usage: Option<(u32, u32)>,
    /// How many of the input tokens were read from the provider's cache, and how many were written to it.
    #[doc(hidden)]
    pub cache: (u32, u32),
    /// With none, the request was sent as it was given.
    #[doc(hidden)]
    pub exchange: Option<Exchange>,
}

impl ModelReply {
    /// A reply with no usage, for which the reservation counts.
    pub fn new(completion: Completion) -> Self {
        Self { completion, usage: None, cache: (0, 0), exchange: None }
    }

    /// With the tokens of input and of output.
    pub fn with_usage(self, input_tokens: u32, output_tokens: u32) -> Self {
        Self { usage: Some((input_tokens, output_tokens)), ..self }
    }

    /// With how many of the input tokens were read from the provider's cache, and how many were written to it.
    pub fn with_cache(self, read_tokens: u32, written_tokens: u32) -> Self {
        Self { cache: (read_tokens, written_tokens), ..self }
    }
}

/// How an attempt failed, which decides what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Failure {
    /// No connection. It is tried again.
    Unreachable,
    /// The server said "not now". It is tried again.
    Busy,
    /// The reply broke off or never came, and may be billed. It is tried again.
    Interrupted,
    /// A wrong key or an empty account. Tasks wait until it is mended.
    Refused,
    /// The prompt is too long. A built-in agent shrinks it.
    Overflow,
    /// The request can never succeed. The step fails.
    Rejected,
}

/// Why a model gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ModelError {
    /// Its kind, which decides whether the call is tried again.
    pub failure: Failure,
    /// For people.
    pub message: String,
    /// How long the provider asks to be left alone.
    pub retry_after: Option<Duration>,
    /// A reply that was stopped midway, for what it has used.
    #[doc(hidden)]
    pub billed: Option<Box<ModelReply>>,
    pub(crate) cause: Cause,
}

/// What the HTTP client knows about a failure, beyond its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    Unknown,
    /// Not a byte came back.
    Silence,
    /// The provider has said that it has too much to do.
    Overload,
    /// The model has answered, and the server could not read the answer.
    MalformedReply,
}

impl ModelError {
    /// An error of this kind.
    pub fn new(failure: Failure, message: impl Into<String>) -> Self {
        Self { failure, message: message.into(), retry_after: None, billed: None, cause: Cause::Unknown }
    }

    /// With the wait that the provider asks for.
    pub fn retry_after(self, delay: Duration) -> Self {
        Self { retry_after: Some(delay), ..self }
    }

    pub(crate) fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// Whether other requests might be answered while this one fails so.
    #[doc(hidden)]
    pub fn may_be_the_requests_own(&self) -> bool {
        let is_about_load = self.cause == Cause::Overload || self.retry_after.is_some();
        matches!(self.failure, Failure::Busy | Failure::Interrupted) && !is_about_load
    }
}
