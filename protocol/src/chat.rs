//! Conversations with a model, in a form that belongs to no provider.

use serde::{Deserialize, Serialize};

use crate::{Picture, Text};

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Speaker {
    /// The role's prompt.
    System,
    /// The agent.
    User,
    /// The model.
    Assistant,
    /// A tool, with its result.
    Tool,
}

/// One turn of a conversation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who it is from.
    pub role: Speaker,
    /// The model sees these joined. They are kept apart so that a text used in many prompts is stored once.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub parts: Vec<Text>,
    /// What the model is shown beside the text, in a tool's result or a message from the agent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
    /// The calls that the model asked for in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// For a tool's result, the call that it answers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_call_id: Option<String>,
    /// Some providers refuse a conversation that comes back without the reasoning they sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Text>,
    /// The whole turn as JSON of one protocol, where its reasoning is signed and has to go back unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Text>,
}

impl Message {
    /// A message with these parts.
    #[doc(hidden)]
    pub fn new(role: Speaker, parts: Vec<Text>) -> Self {
        Self {
            role,
            parts,
            pictures: Vec::new(),
            tool_calls: Vec::new(),
            tool_call_id: None,
            reasoning: None,
            opaque: None,
        }
    }

    /// A message from the agent.
    pub fn user(text: impl Into<Text>) -> Self {
        Self::new(Speaker::User, vec![text.into()])
    }

    /// A turn of the model's, as for an example.
    pub fn assistant(text: impl Into<Text>) -> Self {
        Self::new(Speaker::Assistant, vec![text.into()])
    }

    /// The result of one of the model's calls.
    pub fn tool_result(call: &ToolCall, text: impl Into<Text>) -> Self {
        Self { tool_call_id: Some(call.id.clone()), ..Self::new(Speaker::Tool, vec![text.into()]) }
    }

    /// What it says.
    pub fn text(&self) -> String {
        self.parts.iter().map(Text::as_str).collect()
    }

    /// Puts a note in the place of its pictures.
    #[doc(hidden)]
    pub fn drop_pictures(&mut self, note: &str) {
        if !std::mem::take(&mut self.pictures).is_empty() {
            self.parts.push(note.into());
        }
    }

    /// A picture counts as the text that could cost as much.
    #[doc(hidden)]
    pub fn byte_len(&self) -> usize {
        let calls = self.tool_calls.iter().map(|call| call.id.len() + call.name.len() + call.arguments.len());
        let texts = self.parts.iter().chain(&self.reasoning).chain(&self.opaque).map(|part| part.len());
        texts.chain(calls).chain(self.pictures.iter().map(Picture::most_tokens)).sum()
    }
}

/// A model's wish to call a tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's label, which only pairs the call with its result.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// JSON as the model wrote it, so perhaps malformed.
    pub arguments: Text,
    /// JSON that the provider wants back unchanged, such as a thought signature.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Text>,
}

impl ToolCall {
    /// A call, with its arguments as JSON.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<Text>) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.into(), opaque: None }
    }
}

/// What an agent asks of its model. The role supplies the system prompt, the model and its settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prompt {
    /// The conversation. The role's own prompt is put before it.
    pub messages: Vec<Message>,
    /// Names of the tools on offer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// A JSON Schema for the reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Text>,
    /// In place of the default output limit, once a reply has been cut off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub raised_limit: Option<RaisedLimit>,
}

/// An output limit above the default. A cap may lower it as far as `least`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RaisedLimit {
    pub least: u32,
    pub most: u32,
}

impl Prompt {
    /// A prompt with these messages.
    pub fn new(messages: Vec<Message>) -> Self {
        Self { messages, ..Self::default() }
    }

    /// A prompt with one message.
    pub fn user(text: impl Into<Text>) -> Self {
        Self::new(vec![Message::user(text)])
    }

    /// Lets the model ask for these of the role's tools.
    pub fn with_tools(self, tools: Vec<String>) -> Self {
        Self { tools, ..self }
    }

    /// Asks for a reply that fits this JSON Schema.
    pub fn with_schema(self, schema: impl ToString) -> Self {
        Self { schema: Some(schema.to_string().into()), ..self }
    }
}

/// A model's reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Completion {
    /// What it wrote.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub text: Text,
    /// The tools that it asks for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<ToolCall>,
    /// Its reasoning, where the provider shows that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Text>,
    /// See [`Message::opaque`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opaque: Option<Text>,
    /// The token limit cut it off, so no part of it may be taken as whole.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub truncated: bool,
    /// Why the reply is no answer, though it came whole. It then has no text and no calls.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub unusable: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub exchange: Option<Box<Exchange>>,
}

/// What was really sent for a reply, and what the server said about it. It is recorded with the reply, so that an agent
/// which goes by it does the same after a crash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exchange {
    pub max_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The model that answered, as the server names it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u32>,
    /// For a reply that was cut off: the next limit to ask for, if the role and the model allow a higher one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub higher_limit: Option<u32>,
}

impl Completion {
    /// An answer in plain text.
    pub fn text(text: impl Into<Text>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// An answer that only asks for tools.
    pub fn calls(tool_calls: Vec<ToolCall>) -> Self {
        Self { tool_calls, ..Self::default() }
    }

    /// The reply as a turn of the conversation.
    pub fn to_message(&self) -> Message {
        let parts = Some(self.text.clone()).filter(|text| !text.is_empty()).into_iter().collect();
        Message {
            tool_calls: self.tool_calls.clone(),
            reasoning: self.reasoning.clone(),
            opaque: self.opaque.clone(),
            ..Message::new(Speaker::Assistant, parts)
        }
    }
}
