//! JSON Schemas in the forms that servers take. Replies and arguments are still checked against the whole schema.

use guildhall_protocol::ToolSpec;
use serde_json::{Value, json};

use crate::ModelRequest;

const BOUNDS: [&str; 10] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
];

/// The reply's schema, if it is that of an object, which is all that servers can enforce.
pub fn of_reply(request: &ModelRequest) -> Option<Value> {
    serde_json::from_str::<Value>(request.schema.as_deref()?).ok().filter(|schema| schema["type"] == "object")
}

/// OpenAI's description of a reply's format.
pub fn named(mut schema: Value) -> Value {
    Value::from_iter([("name", "reply".into()), ("strict", is_closed(&mut schema).into()), ("schema", schema)])
}

/// Strict modes take only closed objects whose properties are all required.
pub fn is_closed(schema: &mut Value) -> bool {
    let mut is_closed = true;
    visit(schema, &mut |schema| {
        let properties = schema.get("properties").and_then(Value::as_object).map_or(0, |properties| properties.len());
        let required = schema.get("required").and_then(Value::as_array).map_or(0, Vec::len);
        let is_object = properties > 0 || schema.get("type").is_some_and(|kind| kind == "object");
        is_closed &=
            !is_object || (schema.get("additionalProperties") == Some(&json!(false)) && required == properties);
    });
    is_closed
}

/// Anthropic refuses bounds on numbers and lengths.
pub fn without_bounds(mut schema: Value) -> Value {
    visit(&mut schema, &mut |schema| schema.retain(|keyword, _| !BOUNDS.contains(&keyword.as_str())));
    schema
}

/// The tools in the form of Chat Completions, which Ollama takes too.
pub fn functions(request: &ModelRequest) -> Value {
    let function = |tool: &ToolSpec| {
        let mut function = json!({"name": tool.name, "description": tool.description});
        function["parameters"] = parameters(tool);
        Value::from_iter([("type", "function".into()), ("function", function)])
    };
    request.tools.iter().map(|tool| function(tool)).collect()
}

/// Gemini refuses a list of types, and an optional argument needs no `null`.
pub fn parameters(tool: &ToolSpec) -> Value {
    let mut parameters = tool.parameters.clone();
    parameters.as_object_mut().into_iter().for_each(flatten);
    visit(&mut parameters, &mut |schema| {
        if let Some([only, null]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice)
            && null == "null"
        {
            let only = only.clone();
            schema.insert("type".into(), only);
        }
    });
    parameters
}

/// OpenAI and Anthropic refuse a request if one tool has such a keyword at its root. Its branches' arguments are offered.
fn flatten(root: &mut serde_json::Map<String, Value>) {
    for keyword in ["oneOf", "anyOf", "allOf", "enum", "not"] {
        let branches = root.shift_remove(keyword).filter(|_| keyword.ends_with("Of")).unwrap_or_default();
        for branch in branches.as_array().into_iter().flatten() {
            let named = branch["$ref"].as_str().and_then(|path| path.strip_prefix("#/")?.split_once('/'));
            let branch = named.and_then(|(table, name)| root.get(table)?.get(name)).unwrap_or(branch);
            let more = branch["properties"].as_object().cloned().unwrap_or_default();
            let Value::Object(known) = root.entry("properties").or_insert(json!({})) else { continue };
            for (name, schema) in more {
                let either =
                    known.get(&name).filter(|other| **other != schema).map(|other| json!({"anyOf": [other, schema]}));
                known.insert(name, either.unwrap_or(schema));
            }
        }
    }
}

/// Each schema within `schema`, but not a property that merely has a keyword's name.
fn visit(schema: &mut Value, act: &mut impl FnMut(&mut serde_json::Map<String, Value>)) {
    match schema {
        Value::Array(choices) => choices.iter_mut().for_each(|choice| visit(choice, act)),
        Value::Object(keywords) => {
            act(keywords);
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                        named.values_mut().for_each(|schema| visit(schema, act));
                    }
                    ("items" | "prefixItems" | "anyOf" | "allOf" | "oneOf", schemas) => visit(schemas, act),
                    _ => {}
                }
            }
        }
        _ => {}
    }
}
