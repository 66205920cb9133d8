//! From MCP's tools and results to ours.

use base64::prelude::{BASE64_STANDARD, Engine};
use guildhall_protocol::{Effect, Policy};
use guildhall_tools::{Schema, Secrets, Tool, ToolContext, ToolError};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Value, json};

const MAX_NAME_BYTES: usize = 64;
const MAX_DESCRIPTION_BYTES: usize = 2048;

/// It is pinned with tasks, so no secret may be in it.
pub fn contract(prefix: &str, tool: &rmcp::model::Tool, secrets: &Secrets) -> Tool {
    let hints = tool.annotations.clone().unwrap_or_default();
    let (effect, policy) = match (hints.read_only_hint, hints.idempotent_hint) {
        (Some(true), _) => (Effect::ReadOnly, Policy::Auto),
        (_, Some(true)) => (Effect::Idempotent, Policy::Confirm),
        _ => (Effect::Effectful, Policy::Confirm),
    };
    let description = secrets.mask(tool.description.as_deref().or(tool.title.as_deref()).unwrap_or_default().trim());
    let description = &description[..description.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
    let parameters = parameters(&secrets.mask(json!(*tool.input_schema).to_string()));
    crate::connectors::contract(&name(prefix, &tool.name), description, parameters).effect(effect).policy(policy)
}

/// A name that had to change ends in a hash of the real one. So it depends on no other tool, and a policy that is
/// written for it stays with that tool.
fn name(prefix: &str, real: &str) -> String {
    let mut name = prefix.to_owned() + &real.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    if name.len() > MAX_NAME_BYTES || name[prefix.len()..] != *real {
        name.truncate(MAX_NAME_BYTES - 9);
        name = format!("{name}_{}", &blake3::hash(real.as_bytes()).to_hex()[..8]);
    }
    name
}

/// In the form that providers take.
fn parameters(schema: &str) -> Value {
    let mut schema: serde_json::Map<String, Value> = serde_json::from_str(schema).unwrap_or_default();
    schema.insert("type".into(), json!("object"));
    schema.entry("properties").or_insert(json!({}));
    let with_dialect = Value::Object(schema.clone());
    schema.shift_remove("$schema");
    Some(Value::Object(schema)).filter(|plain| Schema::new(plain).is_ok()).unwrap_or(with_dialect)
}

pub async fn output(tool: &str, result: CallToolResult, context: &ToolContext) -> Result<String, ToolError> {
    let mut parts = Vec::new();
    for block in &result.content {
        parts.push(match picture_in(block).filter(|_| result.is_error != Some(true)) {
            // The call may have had an effect, so a picture that cannot be shown does not make it fail.
            Some(encoded) => show(tool, encoded, context).await.unwrap_or_else(|why| format!("[Not shown: {why}]")),
            None => text(block),
        });
    }
    if let Some(data) = result.structured_content.filter(|data| !repeats(&parts, data)) {
        parts.push(data.to_string());
    }
    match (result.is_error == Some(true), parts.is_empty()) {
        (true, true) => Err(ToolError::failed("the tool failed, and gave no reason")),
        (true, false) => Err(ToolError::failed(parts.join("\n"))),
        (false, true) => Ok("Done.".into()),
        (false, false) => Ok(parts.join("\n")),
    }
}

/// Whether a result's texts already hold its structured content. The specification advises that, and many servers give
/// only a summary. The Python SDK wraps a value that is no object as `{"result": value}`, with a text for each item.
fn repeats(texts: &[String], data: &Value) -> bool {
    let holds = |text: &String, value: &Value| {
        value == text || serde_json::from_str::<Value>(text).is_ok_and(|parsed| parsed == *value)
    };
    let is_among = |value: &Value| texts.iter().any(|text| holds(text, value));
    let is_listed = |items: &Vec<Value>| {
        !items.is_empty() && items.len() == texts.len() && texts.iter().zip(items).all(|(text, item)| holds(text, item))
    };
    let wrapped = data.as_object().filter(|fields| fields.len() == 1).and_then(|fields| fields.get("result"));
    is_among(data) || wrapped.is_some_and(|value| is_among(value) || value.as_array().is_some_and(is_listed))
}

/// The Base64 of a block that is a picture.
fn picture_in(block: &ContentBlock) -> Option<&str> {
    match block {
        ContentBlock::Image(image) => Some(&image.data),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::BlobResourceContents { blob, mime_type: Some(kind), .. }
                if kind.starts_with("image/") =>
            {
                Some(blob)
            }
            _ => None,
        },
        _ => None,
    }
}

async fn show(tool: &str, encoded: &str, context: &ToolContext) -> Result<String, ToolError> {
    let faulty = |fault| ToolError::failed(format!("a picture is not valid Base64 ({fault})"));
    context.show_picture(&format!("result of {tool}"), BASE64_STANDARD.decode(encoded).map_err(faulty)?).await
}

fn text(block: &ContentBlock) -> String {
    match block {
        ContentBlock::Text(block) => block.text.clone(),
        ContentBlock::Image(image) => format!("[Not shown: {}]", image.mime_type),
        ContentBlock::Audio(audio) => format!("[Not shown: {}]", audio.mime_type),
        ContentBlock::ResourceLink(link) => format!("[{}]({})", link.name, link.uri),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text.clone(),
            ResourceContents::BlobResourceContents { uri, .. } => format!("[Not shown: {uri}]"),
            _ => "[Not shown]".into(),
        },
        _ => "[Not shown]".into(),
    }
}
