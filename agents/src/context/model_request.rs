//! From an agent's prompt to what a model is sent, and the reservation for it.

use guildhall_models::ModelRequest;
use guildhall_protocol::{Blob, Cost, Message, ModelSpec, Prompt, READ_RESULT, Role, Setup, Speaker};
use guildhall_tools::Blobs;

use crate::large_results;

/// For what a server's chat template adds: to each message, and to the whole.
const TEMPLATE_TOKENS: (usize, usize) = (16, 256);
/// A cap lowers the default output limit no further than this. Below it, a call is not worth its prompt.
const LEAST_OUTPUT_TOKENS: u32 = 256;
/// For a fallback model that takes no images.
const UNSEEN: &str =
    "\n[The picture cannot be shown to you after all. Do not guess what it holds: say that it is unread.]";
/// This model counts a picture as so many tokens that it costs as much as with gpt-4o: 2,833, and 5,667 for each of up
/// to eight tiles.
const DEAR_PICTURES: (&str, usize) = ("gpt-4o-mini", 48_169);

/// All that the role's own model sees when `role` sends `prompt`, unless a cap lowers the output limit.
pub fn model_request(setup: &Setup, role: &str, step: &str, prompt: &Prompt) -> ModelRequest {
    let spec = setup.scenario.roles.get(role).and_then(|role| setup.spec_of(role));
    request_to(spec.unwrap_or(&ModelSpec::default()), setup, role, step, prompt)
}

/// The same for any model, such as a fallback.
pub fn request_to(spec: &ModelSpec, setup: &Setup, role: &str, step: &str, prompt: &Prompt) -> ModelRequest {
    let mut request = ModelRequest::default();
    request.role = role.into();
    request.step = step.into();
    request.schema = prompt.schema.clone();
    let tool = |name: &String| if name == READ_RESULT { Some(&*large_results::TOOL) } else { setup.tools.get(name) };
    request.tools = prompt.tools.iter().filter_map(tool).cloned().collect();
    if let Some(role) = setup.scenario.roles.get(role) {
        request.model = role.model.clone().unwrap_or_default();
        request.temperature = role.temperature.filter(|_| spec.takes_temperature != Some(false));
        request.reasoning_effort = role.reasoning_effort.filter(|_| spec.reasoning != Some(false));
        request.max_tokens = spec.output_limit(role.max_tokens.or(prompt.raised_limit.map(|limit| limit.most)));
        if !role.prompt.is_empty() {
            request.messages.push(Message::new(Speaker::System, vec![role.prompt.clone()]));
        }
    }
    request.context_tokens = spec.context_tokens;
    request.extra_body.clone_from(&spec.extra_body);
    request.messages.extend(prompt.messages.iter().cloned());
    if spec.image_input != Some(true) {
        request.messages.iter_mut().for_each(|message| message.drop_pictures(UNSEEN));
    }
    request
}

/// Fills in the content of the request's pictures, which a prompt only names.
pub async fn load_pictures(request: &mut ModelRequest, blobs: &Blobs) -> Result<(), String> {
    for picture in request.messages.iter_mut().flat_map(|message| &mut message.pictures) {
        picture.blob = Blob::new(blobs.read(&picture.blob).await?);
    }
    Ok(())
}

/// The worst case of a request, and the worst case at the lowest output limit to which a cap may lower it. A limit
/// that the role sets is not lowered.
pub fn reservations(spec: &ModelSpec, role: &Role, prompt: &Prompt, request: &ModelRequest) -> (Cost, Option<Cost>) {
    let input_tokens = most_input_tokens(request);
    let least = prompt.raised_limit.map_or(LEAST_OUTPUT_TOKENS, |limit| limit.least.max(LEAST_OUTPUT_TOKENS));
    let may_be_lowered = role.max_tokens.is_none() && least < request.max_tokens;
    (spec.worst_cost(input_tokens, request.max_tokens), may_be_lowered.then(|| spec.worst_cost(input_tokens, least)))
}

/// A bound and no estimate, or a cap could be passed: no tokenizer makes more than one token of a byte.
fn most_input_tokens(request: &ModelRequest) -> u32 {
    let (each, whole) = TEMPLATE_TOKENS;
    let messages = request.messages.iter().map(|message| message.byte_len() + each);
    let tools =
        request.tools.iter().map(|tool| tool.name.len() + tool.description.len() + json_len(&tool.parameters) + each);
    let (dear_model, dear_tokens) = DEAR_PICTURES;
    let pictures = request.messages.iter().flat_map(|message| &message.pictures);
    let surcharge = if request.model.contains(dear_model) { pictures.count() * dear_tokens } else { 0 };
    let bytes =
        messages.chain(tools).sum::<usize>() + surcharge + request.schema.as_deref().map_or(0, str::len) + whole;
    u32::try_from(bytes).unwrap_or(u32::MAX)
}

fn json_len(value: &serde_json::Value) -> usize {
    let mut bytes = Vec::with_capacity(1000);
    serde_json::to_writer(&mut bytes, value).map_or(0, |()| bytes.len())
}
