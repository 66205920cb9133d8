//! How a model's context window is shared between a role's prompt and tools, its conversation, and the reply.
//!
//! The counts here are estimates, and decide only what is trimmed. Reservations against a cap use a bound instead.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::{Message, ModelSpec, Picture, Role, Setup, Step, ToolSpec};

/// The output limit of a first request, unless the role sets one or the model allows less.
pub const FIRST_OUTPUT_TOKENS: u32 = 16_000;
/// Assumed for a model whose context is not known.
pub const ASSUMED_CONTEXT_TOKENS: u32 = 64_000;
/// Room for the messages that show a model its cut reply and ask for it again.
const ASKING_AGAIN_TOKENS: u32 = 512;
/// What a server's chat template adds to each message and each tool.
const TEMPLATE_TOKENS: usize = 8;
/// What it adds to the whole, such as instructions on how to call a tool.
const PREAMBLE_TOKENS: usize = 128;
/// A prompt may have this many bytes however low the cap on tokens is, so that a low cap opens a gate and cuts nothing.
const ALWAYS_ALLOWED_BYTES: u64 = 160_000;

/// About how many tokens the common tokenizers make of a text, rather too many than too few. Most give each digit, each
/// punctuation mark and each Chinese character a token of its own.
pub fn estimate_tokens(text: &str) -> usize {
    let twelfths = |byte: u8| match byte {
        b'a'..=b'z' => 3,
        b'A'..=b'Z' => 6,
        b' ' => 1,
        128.. => 4,
        _ => 12,
    };
    text.bytes().map(twelfths).sum::<usize>().div_ceil(12)
}

fn estimate_json_tokens(value: &Value) -> usize {
    2 + match value {
        Value::String(text) => estimate_tokens(text),
        Value::Array(items) => items.iter().map(estimate_json_tokens).sum(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| estimate_tokens(key) + 1 + estimate_json_tokens(it)).sum()
        }
        _ => 0,
    }
}

impl Message {
    #[doc(hidden)]
    pub fn estimated_tokens(&self) -> usize {
        let said = self.parts.iter().chain(&self.reasoning).map(|text| estimate_tokens(text));
        let calls = self
            .tool_calls
            .iter()
            .map(|call| estimate_tokens(&call.name) + estimate_tokens(&call.arguments) + 2 * TEMPLATE_TOKENS);
        // Signed or encrypted reasoning is mostly Base64, and the model is given only what that stands for.
        let signed = self.opaque.as_ref().map_or(0, |turn| turn.len() / 4);
        said.chain(calls).chain(self.pictures.iter().map(Picture::estimated_tokens)).sum::<usize>()
            + signed
            + TEMPLATE_TOKENS
    }
}

impl ToolSpec {
    #[doc(hidden)]
    pub fn estimated_tokens(&self) -> usize {
        let words = estimate_tokens(&self.name) + estimate_tokens(&self.description);
        words + estimate_json_tokens(&self.parameters) + 2 * TEMPLATE_TOKENS
    }
}

impl ModelSpec {
    /// The output limit for a request that asks for `wanted` tokens, or else for the usual number.
    pub fn output_limit(&self, wanted: Option<u32>) -> u32 {
        let usual = FIRST_OUTPUT_TOKENS.min(self.context_tokens.map_or(u32::MAX, |context| context.div_ceil(2)));
        wanted.unwrap_or(usual).min(self.max_output_tokens.unwrap_or(u32::MAX))
    }

    /// The limit to ask for after a reply to `input_tokens` was cut off at `cut_at`, if the model has room for more.
    pub fn higher_output_limit(&self, cut_at: u32, input_tokens: u32) -> Option<u32> {
        let left_in_context =
            self.context_tokens.map(|context| context.saturating_sub(input_tokens.saturating_add(ASKING_AGAIN_TOKENS)));
        let ceiling = left_in_context.into_iter().chain(self.max_output_tokens).min();
        let doubled = cut_at.saturating_mul(2).max(self.output_limit(None));
        Some(doubled.min(ceiling.unwrap_or(ASSUMED_CONTEXT_TOKENS))).filter(|higher| *higher > cut_at)
    }
}

impl Setup {
    /// About how many tokens each request of a role has beside its conversation: the system prompt and these tools.
    pub fn fixed_tokens(&self, role: &str, tools: &[String]) -> usize {
        let prompt = self.scenario.roles.get(role).map_or(0, |role| estimate_tokens(&role.prompt));
        let tools = tools.iter().filter_map(|name| self.tools.get(name)).map(|tool| tool.estimated_tokens());
        prompt + tools.sum::<usize>() + PREAMBLE_TOKENS
    }

    /// How many tokens a role's whole request may have, so that the context has room for the reply too.
    pub fn input_tokens(&self, role: &str) -> usize {
        let role = self.scenario.roles.get(role);
        let unknown = ModelSpec::default();
        let spec = role.and_then(|role| self.spec_of(role)).unwrap_or(&unknown);
        let context = spec.context_tokens.unwrap_or(ASSUMED_CONTEXT_TOKENS);
        let reply = match role.and_then(|role| role.max_tokens) {
            Some(set) => spec.output_limit(Some(set)).min(context / 2),
            // Few replies come near the default limit.
            None => spec.output_limit(None).min(context / 4),
        };
        (context - reply) as usize
    }

    /// The most bytes that a conversation may have, whatever the context. A call reserves a token for each byte, so a
    /// longer one would stop its task at the cap on tokens.
    pub fn max_prompt_bytes(&self) -> usize {
        usize::try_from((self.limits.max_task_tokens / 2).max(ALWAYS_ALLOWED_BYTES)).unwrap_or(usize::MAX)
    }

    /// The models whose context is not known, of this scenario's roles and of those that it may turn into.
    pub fn models_without_a_context(&self) -> BTreeSet<&String> {
        let scenarios = self.routes.iter().map(|(scenario, _)| scenario).chain([&self.scenario]);
        let roles = scenarios.flat_map(|scenario| scenario.roles.values());
        let is_unknown = |role: &&Role| self.spec_of(role).is_none_or(|spec| spec.context_tokens.is_none());
        roles.filter(is_unknown).filter_map(|role| role.model.as_ref()).collect()
    }

    pub fn spec_of(&self, role: &Role) -> Option<&ModelSpec> {
        self.models.get(role.model.as_ref()?)
    }

    /// Whether the role's own model is known to read pictures.
    pub fn takes_images(&self, role: &str) -> bool {
        self.scenario.roles.get(role).and_then(|role| self.spec_of(role)?.image_input) == Some(true)
    }

    /// The tokens that are left for a role's conversation. Tools never push it below a quarter of the input.
    fn conversation_tokens(&self, role: &str) -> usize {
        let tools = self.scenario.roles.get(role).map_or(&[][..], |role| &role.tools);
        let input = self.input_tokens(role);
        input.saturating_sub(self.fixed_tokens(role, tools)).max(input / 4)
    }

    /// About how many bytes of mixed text a role's conversation can hold.
    pub fn room_bytes(&self, role: &str) -> usize {
        (self.conversation_tokens(role) * 5 / 2).min(self.max_prompt_bytes())
    }

    /// How much of a file or a result a role is shown at once. Even a page of digits leaves a third of the room free.
    pub fn page_bytes(&self, role: &str) -> usize {
        (self.conversation_tokens(role) * 2 / 3).clamp(1_000, 24_000)
    }

    /// The blackboard key for a tool's result that is too large to be shown whole. A page may have a footer.
    pub fn key_if_large(&self, step: &Step, call: u32, result: &str) -> Option<String> {
        (result.len() > self.page_bytes(&step.role) * 5 / 4).then(|| format!("{}/result-{call}", step.id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(context_tokens: Option<u32>, max_output_tokens: Option<u32>) -> ModelSpec {
        ModelSpec { context_tokens, max_output_tokens, ..ModelSpec::default() }
    }

    #[test]
    fn digits_count_far_more_than_prose_of_the_same_length() {
        assert_eq!(estimate_tokens("2026-03-01,417,1250.50\n"), 23);
        assert_eq!(estimate_tokens("the quarter ended quietly"), 6);
        assert_eq!(estimate_tokens("本季度收入"), 5);
    }

    #[test]
    fn the_first_limit_is_the_least_of_the_default_the_models_own_and_half_its_context() {
        let first = |context, output| model(context, output).output_limit(None);
        assert_eq!(
            [first(None, None), first(Some(32_768), None), first(Some(1_000_000), Some(8192)), first(Some(8192), None)],
            [16_000, 16_000, 8192, 4096]
        );
        assert_eq!(model(None, Some(8192)).output_limit(Some(50_000)), 8192);
    }

    #[test]
    fn a_limit_doubles_until_the_model_or_its_context_has_no_more() {
        let limits = |spec: ModelSpec| -> Vec<u32> {
            std::iter::successors(Some(spec.output_limit(None)), |cut| spec.higher_output_limit(*cut, 3000)).collect()
        };
        assert_eq!(limits(model(None, None)), [16_000, 32_000, 64_000]);
        assert_eq!(limits(model(Some(1_000_000), Some(100_000))), [16_000, 32_000, 64_000, 100_000]);
        assert_eq!(limits(model(Some(32_768), None)), [16_000, 29_256]);
        assert_eq!(limits(model(Some(4096), None)), [2048]);
    }
}
