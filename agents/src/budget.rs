//! How much of a conversation fits its model's context, beside the system prompt, the tools and the reply.

use guildhall_protocol::{Message, Prompt, READ_RESULT, Setup, Text, estimate_tokens};

use crate::{large_results, trimming};

/// The bounds on what reported usage can teach. Some servers leave cached tokens out, and some add a prompt of their own.
const REAL_TO_ESTIMATED: (f64, f64) = (0.8, 4.0);
/// Trimming changes the mix of digits and prose, so its result is measured again.
const MAX_PASSES: usize = 4;

pub struct Budget {
    /// For the whole request, in the model's own tokens.
    input_tokens: usize,
    max_bytes: usize,
    /// The estimate for the system prompt, the tools and the schema.
    fixed_tokens: usize,
    /// The estimate for the whole request that was fitted last.
    last_estimate: usize,
    /// How many of the model's tokens an estimated one has turned out to be.
    ratio: f64,
}

impl Budget {
    pub fn new(setup: &Setup, role: &str, prompt: &Prompt) -> Self {
        let pages = if prompt.tools.iter().any(|tool| tool == READ_RESULT) {
            large_results::TOOL.estimated_tokens()
        } else {
            0
        };
        let schema = prompt.schema.as_deref().map_or(0, estimate_tokens);
        Self {
            input_tokens: setup.input_tokens(role),
            max_bytes: setup.max_prompt_bytes(),
            fixed_tokens: setup.fixed_tokens(role, &prompt.tools) + pages + schema,
            last_estimate: 0,
            ratio: 1.0,
        }
    }

    /// Trims `messages` until the request fits, or until only what must stay is left. Returns their size in bytes.
    pub fn fit(&mut self, messages: &mut Vec<Message>, goal: &Text) -> usize {
        let room = (self.input_tokens as f64 / self.ratio) as usize;
        // With so many tools the server has to say whether they fit. Cutting the conversation away would not help.
        let room = room.saturating_sub(self.fixed_tokens).max(room / 4);
        let mut bytes = trimming::fit(messages, self.max_bytes, goal);
        let mut tokens = estimate(messages);
        for _ in 0..MAX_PASSES {
            if tokens > room {
                bytes = trimming::fit(messages, (bytes as f64 * room as f64 / tokens as f64) as usize, goal);
                tokens = estimate(messages);
            }
        }
        self.last_estimate = self.fixed_tokens + tokens;
        bytes
    }

    /// Takes the input tokens that the server counted in the request that was fitted last.
    pub fn learn(&mut self, reported: u32) {
        let (least, most) = REAL_TO_ESTIMATED;
        self.ratio = (f64::from(reported) / self.last_estimate.max(1) as f64).clamp(least, most);
    }

    /// For when the server has refused a conversation of this many bytes as too long.
    pub fn halve(&mut self, refused_bytes: usize) {
        self.max_bytes = refused_bytes / 2;
    }
}

fn estimate(messages: &[Message]) -> usize {
    messages.iter().map(Message::estimated_tokens).sum()
}
