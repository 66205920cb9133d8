use std::time::Duration;

use guildhall_models::{Failure, ModelError};
use guildhall_protocol::{Completion, Plan, Subtask, ToolCall};
use serde_json::{Value, json};

/// One scripted reply of a model or a tool.
#[derive(Clone, Debug)]
#[must_use]
pub struct Cue {
    pub(crate) act: Act,
    #[doc(hidden)]
    pub delay: Duration,
    #[doc(hidden)]
    pub usage: (u32, u32),
    #[doc(hidden)]
    pub expects: Vec<String>,
    #[doc(hidden)]
    pub repeats: bool,
    /// Where a test file has it.
    #[doc(hidden)]
    pub place: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Act {
    Say(Completion),
    Fail(ModelError),
    Stall,
    Panic,
}

impl Cue {
    fn new(act: Act) -> Self {
        Self { act, delay: Duration::ZERO, usage: (100, 20), expects: Vec::new(), repeats: false, place: None }
    }

    /// A model's text, or a tool's result. A `serde_json::Value` will do as well.
    pub fn text(text: impl ToString) -> Self {
        Self::new(Act::Say(Completion::text(text.to_string())))
    }

    /// A model calls a tool. The arguments are JSON, malformed if you like.
    pub fn call(tool: &str, arguments: impl ToString) -> Self {
        Self::text("").and_call(tool, arguments)
    }

    /// One more tool call in the same reply.
    pub fn and_call(mut self, tool: &str, arguments: impl ToString) -> Self {
        if let Act::Say(Completion { tool_calls, .. }) = &mut self.act {
            tool_calls.push(ToolCall::new(format!("call_{}", tool_calls.len() + 1), tool, arguments.to_string()));
        }
        self
    }

    /// A plan with these independent Executor steps. The Planner adds the Writer's, named `write`.
    pub fn plan(steps: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let subtask = |id: &str| Subtask::new(id, "executor", format!("Do {id}."));
        Self::subtasks(steps.into_iter().map(|id| subtask(id.as_ref())))
    }

    /// A plan with exactly these subtasks.
    pub fn subtasks(subtasks: impl IntoIterator<Item = Subtask>) -> Self {
        Self::text(json!(Plan::new(subtasks)))
    }

    /// A review that finds no fault.
    pub fn pass() -> Self {
        Self::text(review())
    }

    /// A review that objects, and sends the work back to the step `rework` or else to the Writer.
    pub fn object(objection: &str, rework: Option<&str>) -> Self {
        let mut review = review();
        review["accuracy"] = json!({"reason": objection, "pass": false});
        review["rework"] = json!(rework);
        Self::text(review)
    }

    /// A failure. From a tool, [`Failure::Interrupted`] means that it has no definite result.
    pub fn error(failure: Failure, message: &str) -> Self {
        Self::new(Act::Fail(ModelError::new(failure, message)))
    }

    /// No reply, ever.
    pub fn stall() -> Self {
        Self::new(Act::Stall)
    }

    /// A panic in the model's client or the tool.
    pub fn panic() -> Self {
        Self::new(Act::Panic)
    }

    /// The reply was cut off by the token limit.
    pub fn truncated(mut self) -> Self {
        if let Act::Say(completion) = &mut self.act {
            completion.truncated = true;
        }
        self
    }

    /// The failure says when to try again.
    pub fn retry_after(mut self, delay: Duration) -> Self {
        if let Act::Fail(error) = &mut self.act {
            error.retry_after = Some(delay);
        }
        self
    }

    /// The reply takes this long.
    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }

    /// The tokens that the reply reports. The default is 100 in and 20 out.
    pub fn usage(self, input_tokens: u32, output_tokens: u32) -> Self {
        Self { usage: (input_tokens, output_tokens), ..self }
    }

    /// Only answers a call whose prompt, or whose arguments, hold this text.
    pub fn when(mut self, text: impl Into<String>) -> Self {
        self.expects.push(text.into());
        self
    }

    /// Answers any number of calls, or none.
    pub fn always(self) -> Self {
        Self { repeats: true, ..self }
    }

    #[doc(hidden)]
    pub fn summary(&self) -> String {
        let act = match &self.act {
            Act::Say(reply) if reply.tool_calls.is_empty() => {
                format!("{:?}", guildhall_protocol::text::excerpt(&reply.text, 60))
            }
            Act::Say(reply) => {
                format!("a call of {}", reply.tool_calls.iter().map(|call| &*call.name).collect::<Vec<_>>().join(", "))
            }
            Act::Fail(error) => format!("the error {:?}", error.message),
            Act::Stall => "a stall".into(),
            Act::Panic => "a panic".into(),
        };
        let summary = self.expects.iter().fold(act, |summary, text| format!("{summary} when it sees {text:?}"));
        match &self.place {
            Some(place) => format!("{summary} ({place})"),
            None => summary,
        }
    }
}

fn review() -> Value {
    let fine = json!({"reason": "No fault found.", "pass": true});
    json!({"completeness": fine, "consistency": fine, "accuracy": fine, "format": fine, "constraints": fine, "rework": null})
}
