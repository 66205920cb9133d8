//! Noticing a tool call that a model wrote as text, because its server did not recognise it. It never ran, so the text
//! is no finding.

use pulldown_cmark::{Event, Parser, Tag};
use serde_json::Value;

use crate::extract;

/// How the chat templates of the common model families begin a call.
const MARKS: [&str; 14] = [
    "<tool_call",
    "<tool_use>",
    "<tool_code>",
    "<function=",
    "<function_call",
    "<invoke name=",
    "<minimax:tool_call",
    "<|tool_call",
    "<|python_tag|>",
    "<|channel|>",
    "<｜tool▁call",
    "<｜DSML｜",
    "[TOOL_CALLS]",
    "[TOOL_REQUEST]",
];

/// `tools` are the names of those on offer.
pub fn holds_a_call(reply: &str, tools: &[String]) -> bool {
    let reply = extract::without_reasoning(reply);
    match serde_json::from_str(reply) {
        // A mark inside a JSON reply is quoted text.
        Ok(whole) => is_json_call(&whole, tools),
        Err(_) => has_mark(reply) || ends_in_a_call(reply, tools),
    }
}

/// A mark that is shown as code, or named within a sentence, is something that the text talks about.
fn has_mark(reply: &str) -> bool {
    let mut places = MARKS.iter().flat_map(|mark| reply.match_indices(mark)).peekable();
    if places.peek().is_none() {
        return false;
    }
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Parser::new(reply).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range);
    // A reply that is nothing but code does not talk about it.
    let code: Vec<_> = code.filter(|range| range.len() + 4 < reply.len()).collect();
    places.any(|(at, mark)| {
        let next_code = code.get(code.partition_point(|range| range.end <= at));
        let begins_a_line = reply[..at].trim_end_matches(' ').chars().next_back().is_none_or(|sign| sign == '\n');
        let rest = reply[at + mark.len()..].trim_start_matches(['>', '|']);
        let is_named = rest.starts_with([' ', ',', '.']) && !rest.trim_start().starts_with(['{', '[', '<']);
        next_code.is_none_or(|range| range.start > at) && (begins_a_line || !is_named)
    })
}

/// JSON or `name(arguments)` as the reply's last paragraph or block of code.
fn ends_in_a_call(reply: &str, tools: &[String]) -> bool {
    let fenced = reply.strip_suffix("```").and_then(|rest| rest.rsplit_once("```"));
    let last = match fenced {
        Some((_, block)) => block.split_once('\n').map_or(block, |(_language, code)| code),
        None => reply.rsplit("\n\n").next().unwrap_or_default(),
    };
    let last = last.trim();
    let expression = last.trim_start_matches('[').trim_end_matches(']').trim_start_matches("print(");
    let is_expression =
        expression.ends_with(')') && expression.split_once('(').is_some_and(|(name, _)| is_offered(name, tools));
    is_expression
        || last.ends_with(['}', ']'])
            && extract::json_values(last)
                .is_ok_and(|values| values.last().is_some_and(|value| is_json_call(value, tools)))
}

fn is_json_call(value: &Value, tools: &[String]) -> bool {
    let names_a_tool = ["name", "tool", "function", "action"]
        .iter()
        .any(|key| value[key].as_str().is_some_and(|name| is_offered(name, tools)));
    let has_arguments =
        ["arguments", "parameters", "args", "input", "action_input"].iter().any(|key| value.get(key).is_some());
    let mut wrapped =
        [value.get(0), value.get("function"), value.get("tool_call"), value.get("tool_calls")].into_iter();
    names_a_tool && has_arguments || wrapped.any(|inner| inner.is_some_and(|inner| is_json_call(inner, tools)))
}

/// Models put a namespace before the name, as in `functions.read_file`.
fn is_offered(name: &str, tools: &[String]) -> bool {
    let is_one_word = !name.contains(char::is_whitespace);
    is_one_word && tools.iter().any(|tool| Some(tool.as_str()) == name.rsplit('.').next())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(reply: &str) -> bool {
        holds_a_call(reply, &["read_file".into()])
    }

    #[test]
    fn each_familys_way_of_writing_a_call_is_noticed() {
        let call = r#"{"name": "read_file", "arguments": {"path": "a.md"}}"#;
        for reply in [
            &format!("<tool_call>\n{call}\n</tool_call>"),
            &format!("Let me look. <tool_call>{call}</tool_call>"),
            &format!("<think>Hm.</think>\n{call}"),
            &format!("```xml\n<tool_call>{call}</tool_call>\n```"),
            &format!("I will read it:\n```json\n{call}\n```"),
            &format!("I will read it: {call}"),
            &format!("[TOOL_CALLS][{call}]"),
            &format!("[{call}]"),
            &format!(r#"{{"tool_calls": [{{"type": "function", "function": {call}}}]}}"#),
            r#"{"name": "read_file", "parameters": {"path": "a.md"}}"#,
            r#"<tool_call>{"name": "made_up", "arguments": {"#,
            "<tool_call>read_file\n<arg_key>path</arg_key>",
            "<function=read_file>\n<parameter=path>a.md</parameter>\n</function>",
            "One moment.\n<function_calls>\n<invoke name=\"read_file\">",
            "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>read_file",
            "<|channel|>commentary to=functions.read_file <|message|>{}",
            "[read_file(path=\"a.md\")]",
            "```tool_code\nprint(default_api.read_file(path='a.md'))\n```",
        ] {
            assert!(check(reply), "{reply}");
        }
    }

    #[test]
    fn text_about_tool_calls_is_no_call() {
        for reply in [
            "Atlas spent 120 (over budget).",
            "I used read_file(path) on the notes (all of them)",
            "The log has 4 `<tool_call>` tags that were never closed.",
            "The parser drops each <tool_call> tag.",
            "The format is:\n\n```\n<tool_call>{\"name\": \"x\"}</tool_call>\n```\n\nIt appears 4 times.",
            r#"{"reason": "The draft holds <tool_call>{}", "pass": false}"#,
            r#"{"name": "Atlas", "parameters": {"budget": 100}}"#,
            r#"{"name": "read_file", "failures": 3}"#,
        ] {
            assert!(!check(reply), "{reply}");
        }
    }
}
