//! What a model put into a call.

use serde_json::Value as Json;

use crate::Source;
use crate::plain::Plain;
use crate::words::has_any;

/// They give back what a file or a person says, and never their own arguments.
const READERS: [&str; 4] = ["read_file", "grep", "list_files", "ask_human"];
const READING_PROGRAMS: [&str; 8] = ["cat", "grep", "rg", "head", "tail", "wc", "ls", "sort"];

pub fn arguments(source: &Source) -> Json {
    source
        .call
        .map_or(Json::Null, |call| serde_json::from_str(call.arguments).unwrap_or_else(|_| call.arguments.into()))
}

/// The texts and numbers of a call that its tool might give back or store, or the words that a person might quote.
pub fn may_come_back(source: &Source) -> Vec<String> {
    if let Some(said) = source.said {
        return vec![Plain::new(said).text.into_owned()];
    }
    let (Some(call), arguments) = (source.call, arguments(source)) else { return Vec::new() };
    let only_reads =
        arguments["argv"][0].as_str().is_some_and(|program| READING_PROGRAMS.contains(&file_name(program)));
    if READERS.contains(&call.tool) || (call.tool == "run_command" && only_reads) {
        return Vec::new();
    }
    let mut texts = Vec::new();
    let mut open = vec![arguments];
    while let Some(value) = open.pop() {
        match value {
            Json::String(text) => texts.push(Plain::new(&text).text.into_owned()),
            Json::Number(number) => texts.push(number.to_string()),
            Json::Array(items) => open.extend(items.into_iter().rev()),
            Json::Object(fields) => open.extend(fields.into_iter().rev().map(|(_, value)| value)),
            _ => {}
        }
    }
    texts
}

/// An address that answered is real, whoever thought of it.
pub fn fetched_address(source: &Source) -> Option<String> {
    requested_address(source).filter(|_| source.error.is_none())
}

/// The address that a fetch asked for, whether or not it answered.
pub fn requested_address(source: &Source) -> Option<String> {
    source.call.filter(|call| call.tool == "fetch_url").and_then(|_| arguments(source)["url"].as_str().map(Into::into))
}

/// The SQL of a `sql_query` that succeeded.
pub fn query_text(source: &Source) -> Option<String> {
    source.call.filter(|call| call.tool == "sql_query" && source.error.is_none())?;
    Some(arguments(source)["sql"].as_str().map_or_else(|| may_come_back(source).join(" "), Into::into))
}

/// The words of a search, or a question to a person. A question with digits is left out, since nothing bears them out.
pub fn request(source: &Source) -> Option<String> {
    let tool = source.call?.tool;
    if tool == "ask_human" {
        let question = arguments(source)["question"].as_str()?.to_owned();
        return (!question.contains(char::is_numeric)).then_some(question);
    }
    has_any(tool, &["search"]).then(|| may_come_back(source).join(" "))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
