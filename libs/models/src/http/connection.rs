//! Where a server is, and what is known about it before the first request.

use std::time::Duration;

use reqwest::Url;
use reqwest::header::HeaderMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
pub enum Protocol {
    #[default]
    #[serde(rename = "openai")]
    Chat,
    #[serde(rename = "openai-responses")]
    Responses,
    #[serde(rename = "anthropic")]
    Anthropic,
    #[serde(rename = "ollama")]
    Ollama,
}

impl Protocol {
    pub(super) fn route(self) -> &'static str {
        match self {
            Self::Chat => "/chat/completions",
            Self::Responses => "/responses",
            Self::Anthropic => "/messages",
            Self::Ollama => "/api/chat",
        }
    }
}

/// The most that a server can do to hold a reply to a schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JsonMode {
    #[default]
    Schema,
    Object,
    None,
}

/// How a provider's Chat Completions differ from the common ones.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Quirks {
    /// The output limit is called `max_completion_tokens`. Servers that do not know the name ignore it without a word.
    pub max_completion_tokens: bool,
    /// It reports usage unasked, and has no `stream_options`.
    pub no_stream_options: bool,
    /// The fields that switch reasoning off, in place of `reasoning_effort = "none"`.
    pub reasoning_off: Map<String, Value>,
}

#[derive(Clone, Default)]
pub struct Connection {
    pub protocol: Protocol,
    /// Whether Chat Completions is tried when the server turns `protocol` down.
    pub falls_back_to_chat: bool,
    pub base_url: String,
    pub api_key: Option<String>,
    /// Where the key comes from, for the message when it is wrong.
    pub key_hint: String,
    /// Sent with each request, in place of any of the same name.
    pub headers: HeaderMap,
    /// How long the server may stay silent.
    pub timeout: Duration,
    pub json: JsonMode,
    pub quirks: Quirks,
}

impl Connection {
    /// The address without a route, however much of one was written.
    pub(super) fn base(&self) -> Option<Url> {
        let mut url = Url::parse(self.base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let path = url.path().trim_end_matches('/');
        let path = path.trim_end_matches(self.protocol.route()).trim_end_matches(Protocol::Chat.route());
        let path = match self.protocol {
            Protocol::Chat | Protocol::Responses => path.to_owned(),
            // Anthropic's own clients take the address without its version.
            Protocol::Anthropic => format!("{}/v1", path.trim_end_matches("/v1")),
            // Ollama's address is often given as that of its OpenAI-compatible routes.
            Protocol::Ollama => path.trim_end_matches("/v1").trim_end_matches("/api").to_owned(),
        };
        url.set_path(&path);
        Some(url)
    }
}
