use super::JsonMode;
use crate::{Failure, ModelError, ModelRequest};

/// The parameters that a model accepts. Servers differ and change, so it is learned from their refusals.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dialect {
    pub json: JsonMode,
    pub max_completion_tokens: bool,
    pub temperature: bool,
    pub stream_options: bool,
    pub reasoning_with_tools: bool,
    pub encrypted_reasoning: bool,
    pub cache_marks: bool,
    pub reasoning_content: Field,
    pub thought_signature: Field,
    /// False for one request whose conversation was trimmed, or began with another model.
    pub opaque_turns: bool,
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
    pub fn first_guess(endpoint: &reqwest::Url, json: JsonMode) -> Self {
        Self {
            json,
            // Ollama ignores `max_completion_tokens` without a word, so only OpenAI itself gets it unasked.
            max_completion_tokens: endpoint.host_str() == Some("api.openai.com"),
            temperature: true,
            stream_options: true,
            reasoning_with_tools: true,
            encrypted_reasoning: true,
            cache_marks: true,
            reasoning_content: Field::AsReceived,
            thought_signature: Field::AsReceived,
            opaque_turns: true,
        }
    }

    /// What holds for the model's later requests too.
    pub fn lasting(self) -> Self {
        Self { opaque_turns: true, ..self }
    }

    /// A dialect without what `error` complains of. Each change is one-way, so asking again comes to an end.
    pub fn adapted(mut self, request: &ModelRequest, error: &ModelError) -> Option<Self> {
        let message = (error.failure == Failure::Rejected).then(|| error.message.to_lowercase())?;
        let names = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let has_opaque_turns = self.opaque_turns && request.messages.iter().any(|turn| turn.opaque.is_some());
        if names(&["max_completion_tokens"]) && !self.max_completion_tokens {
            self.max_completion_tokens = true;
        } else if names(&["temperature"]) && self.temperature && request.temperature.is_some() {
            self.temperature = false;
        } else if names(&["stream_options", "include_usage"]) && self.stream_options {
            self.stream_options = false;
        } else if names(&["reasoning_effort"]) && self.reasoning_with_tools && !request.tools.is_empty() {
            self.reasoning_with_tools = false;
        } else if names(&["cache_control"]) && self.cache_marks {
            self.cache_marks = false;
        } else if names(&["reasoning_content"]) {
            self.reasoning_content = self.reasoning_content.next()?;
        } else if names(&["thought_signature", "extra_content"]) {
            self.thought_signature = self.thought_signature.next()?;
        } else if names(&["different conversation", "signature", "thinking", "encrypted", "reasoning"])
            && has_opaque_turns
        {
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
