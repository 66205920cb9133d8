use guildhall_protocol::ReasoningEffort;

use super::errors::{Refusal, mentions};
use super::output_limit::{self, Lower};
use super::{Connection, JsonMode, Protocol};
use crate::model::Cause;
use crate::{Failure, ModelRequest};

/// The parameters that a model accepts. Servers differ and change, so it is learned from their refusals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub protocol: Protocol,
    falls_back_to_chat: bool,
    pub json: JsonMode,
    pub max_completion_tokens: bool,
    output_ceiling: u32,
    takes_temperature: bool,
    /// One bit for each effort.
    refused_efforts: u32,
    pub stream_options: bool,
    reasoning_with_tools: bool,
    pub encrypted_reasoning: bool,
    pub cache_marks: bool,
    /// Whether a user's message may follow a tool's. Mistral's models want one of the assistant's between them.
    pub user_after_tool: bool,
    pub reasoning_content: Field,
    pub thought_signature: Field,
    /// False for one request whose conversation was trimmed, or began with another model.
    pub opaque_turns: bool,
    /// For one request whose prompt leaves less room than the ceiling.
    output_room: u32,
}

/// A field of earlier turns that one server demands and another refuses. A fallback can bring either about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    AsReceived,
    Always,
    Never,
}

impl Field {
    fn next(self) -> Option<Self> {
        match self {
            Self::AsReceived => Some(Self::Always),
            Self::Always => Some(Self::Never),
            Self::Never => None,
        }
    }
}

impl Dialect {
    pub fn first_guess(connection: &Connection) -> Self {
        Self {
            protocol: connection.protocol,
            falls_back_to_chat: connection.falls_back_to_chat,
            json: connection.json,
            max_completion_tokens: connection.quirks.max_completion_tokens,
            output_ceiling: u32::MAX,
            takes_temperature: true,
            refused_efforts: 0,
            stream_options: !connection.quirks.no_stream_options,
            reasoning_with_tools: true,
            encrypted_reasoning: true,
            cache_marks: true,
            user_after_tool: true,
            reasoning_content: Field::AsReceived,
            thought_signature: Field::AsReceived,
            opaque_turns: true,
            output_room: u32::MAX,
        }
    }

    /// What holds for the model's later requests too, once the server has taken one.
    pub fn lasting(self) -> Self {
        Self { opaque_turns: true, output_room: u32::MAX, falls_back_to_chat: false, ..self }
    }

    pub fn max_tokens(&self, request: &ModelRequest) -> u32 {
        request.max_tokens.min(self.output_ceiling).min(self.output_room)
    }

    pub fn temperature(&self, request: &ModelRequest) -> Option<f64> {
        request.temperature.filter(|_| self.takes_temperature)
    }

    /// The role's effort. One that the protocol lacks or the model has refused moves towards the common three.
    pub fn effort(&self, request: &ModelRequest) -> Option<ReasoningEffort> {
        use ReasoningEffort::{High, Low, Max, Minimal, XHigh};
        if !self.reasoning_with_tools && !request.tools.is_empty() {
            return Some(ReasoningEffort::None);
        }
        let nearer = |effort: &ReasoningEffort| match effort {
            ReasoningEffort::None | Minimal => Some(Low),
            Max => Some(XHigh),
            XHigh => Some(High),
            _ => None,
        };
        let is_lacking = |effort| {
            matches!(
                (self.protocol, effort),
                (Protocol::Anthropic, Minimal) | (Protocol::Ollama, Minimal | XHigh | Max)
            )
        };
        std::iter::successors(request.reasoning_effort, nearer)
            .find(|effort| !is_lacking(*effort) && self.refused_efforts & bit(*effort) == 0)
    }

    /// A dialect without what the server complains of. Each parameter goes once, so asking again comes to an end.
    pub fn adapted(self, request: &ModelRequest, refusal: &Refusal) -> Option<Self> {
        if let Some(lowered) = self.with_lower_limit(request, refusal) {
            return Some(lowered);
        }
        let is_rejected = refusal.error.failure == Failure::Rejected && refusal.error.cause != Cause::MalformedReply;
        let adapted = if is_rejected { self.without_parameter(request, &refusal.said) } else { None };
        // The limit may have been lowered only because the complaint about this parameter quoted it.
        adapted.map(|adapted| Self { output_ceiling: u32::MAX, ..adapted }).or_else(|| {
            let may_lack_the_route = is_rejected || refusal.is_web_page || mentions(&refusal.said, &["responses"]);
            let chat = Self { protocol: Protocol::Chat, falls_back_to_chat: false, ..self };
            (self.falls_back_to_chat && may_lack_the_route).then_some(chat)
        })
    }

    /// `None` unless the server complains of the output limit, and a lower one is worth trying.
    pub fn with_lower_limit(self, request: &ModelRequest, refusal: &Refusal) -> Option<Self> {
        Some(match output_limit::lower(self.max_tokens(request), refusal)? {
            Lower::Always(output_ceiling) => Self { output_ceiling, ..self },
            Lower::ThisTime(output_room) => Self { output_room, ..self },
        })
    }

    fn without_parameter(mut self, request: &ModelRequest, said: &str) -> Option<Self> {
        let names = |words: &[&str]| mentions(said, words);
        let has_opaque_turns = self.opaque_turns && request.messages.iter().any(|turn| turn.opaque.is_some());
        let effort = self.effort(request).filter(|effort| self.refused_efforts & bit(*effort) == 0);
        let is_sent_as_thinking = self.protocol == Protocol::Ollama || effort == Some(ReasoningEffort::None);
        if names(&["max_completion_tokens"]) && !self.max_completion_tokens {
            self.max_completion_tokens = true;
        } else if names(&["temperature"]) && self.temperature(request).is_some() {
            self.takes_temperature = false;
        } else if names(&["stream_options", "include_usage"]) && self.stream_options {
            self.stream_options = false;
        } else if names(&["reasoning_effort"])
            && names(&["tool"])
            && self.reasoning_with_tools
            && !request.tools.is_empty()
        {
            self.reasoning_with_tools = false;
        } else if names(&["cache_control"]) && self.cache_marks {
            self.cache_marks = false;
        } else if names(&["after role 'tool'", "roles must alternate"]) && self.user_after_tool {
            self.user_after_tool = false;
        } else if names(&["reasoning_content"]) {
            self.reasoning_content = self.reasoning_content.next()?;
        } else if names(&["thought_signature", "extra_content"]) {
            self.thought_signature = self.thought_signature.next()?;
        } else if names(&["different conversation", "signature"]) && has_opaque_turns {
            self.opaque_turns = false;
        } else if let Some(effort) = effort
            && (names(&["effort", &format!("'{effort}'")]) || is_sent_as_thinking && names(&["think", "reasoning"]))
        {
            tracing::warn!(model = request.model, %effort, "the model does not take this `reasoning_effort`");
            self.refused_efforts |= bit(effort);
        } else if names(&["thinking", "encrypted", "reasoning"]) && has_opaque_turns {
            self.opaque_turns = false;
        } else if names(&["encrypted"]) && self.encrypted_reasoning {
            self.encrypted_reasoning = false;
        } else if names(&["format", "schema", "json_object", "grammar", "output_config"]) && request.schema.is_some() {
            self.json = match self.json {
                JsonMode::Schema => JsonMode::Object,
                JsonMode::Object => JsonMode::None,
                JsonMode::None => return None,
            };
        } else {
            return None;
        }
        Some(self)
    }
}

fn bit(effort: ReasoningEffort) -> u32 {
    1 << effort as u32
}
