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

/// What models put before a tool's name, as in `functions.read_file`.
const NAMESPACES: [&str; 4] = ["functions.", "default_api.", "tools.", "tool."];
/// How far behind a mark its call begins at the latest.
const MAX_TAG_CHARS: usize = 120;

/// `tools` are the names of those on offer.
pub fn holds_a_call(reply: &str, tools: &[String]) -> bool {
    let reply = extract::without_reasoning(reply);
    let bare = reply.strip_suffix("```").and_then(|rest| rest.strip_prefix("```")?.split_once('\n'));
    let bare = bare.map(|(_language, code)| code).filter(|code| !code.contains("\n```")).unwrap_or(reply);
    if let Ok(whole) = serde_json::from_str(bare) {
        // A mark inside a JSON reply is quoted text.
        return is_json_call(&whole, tools);
    }
    has_mark(bare, tools)
        || extract::json_values(bare).is_ok_and(|values| values.iter().any(|value| is_json_call(value, tools)))
        || has_a_broken_json_call(bare, tools)
        || ends_in_an_expression(bare, tools)
        || has_action_lines(bare, tools)
}

/// A mark that is only named within a sentence, or shown as code with none of `tools`, is something that the text talks
/// about.
fn has_mark(reply: &str, tools: &[String]) -> bool {
    let mut places = MARKS.iter().flat_map(|mark| reply.match_indices(mark)).peekable();
    if places.peek().is_none() {
        return false;
    }
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Parser::new(reply).into_offset_iter().filter(|(event, _)| is_code(event)).map(|(_, range)| range);
    let examples: Vec<_> = code.filter(|range| !tools.iter().any(|tool| reply[range.clone()].contains(tool))).collect();
    places.any(|(at, _)| {
        let next_example = examples.get(examples.partition_point(|range| range.end <= at));
        let begins_a_line = reply[..at].trim_end_matches(' ').chars().next_back().is_none_or(|sign| sign == '\n');
        next_example.is_none_or(|range| range.start > at) && (begins_a_line || opens_a_call(&reply[at..], tools))
    })
}

/// Whether arguments, an inner tag or a tool's name follow the tag that `marked` begins with.
fn opens_a_call(marked: &str, tools: &[String]) -> bool {
    let end = marked.char_indices().take(MAX_TAG_CHARS).find(|(_, sign)| matches!(sign, '>' | ']'));
    let rest = end.map_or("", |(at, _)| marked[at + 1..].trim_start());
    rest.starts_with(['{', '[', '<']) && !rest.starts_with("</") || tools.iter().any(|tool| rest.starts_with(tool))
}

/// A call whose arguments are no valid JSON, which is often why its server did not take it. One within a sentence is
/// something that the text talks about.
fn has_a_broken_json_call(reply: &str, tools: &[String]) -> bool {
    reply.lines().filter(|line| line.trim_start().starts_with('{')).any(|line| {
        let dense: String = line.split_whitespace().collect();
        tools.iter().any(|tool| dense.starts_with(&format!(r#"{{"name":"{tool}","arguments":"#)))
    })
}

/// `name(arguments)` as the reply's last line, paragraph or block of code.
fn ends_in_an_expression(reply: &str, tools: &[String]) -> bool {
    let is_expression = |text: &str| {
        let text = text.trim().trim_start_matches('[').trim_end_matches(']').trim_start_matches("print(");
        text.ends_with(')') && text.split_once('(').is_some_and(|(name, _)| is_offered(name, tools))
    };
    match reply.strip_suffix("```").and_then(|rest| rest.rsplit_once("```")) {
        Some((_, block)) => is_expression(block.split_once('\n').map_or(block, |(_language, code)| code)),
        None => reply.rsplit("\n\n").take(1).chain(reply.lines().next_back()).any(is_expression),
    }
}

/// The `Action:` and `Action Input:` of ReAct prompts.
fn has_action_lines(reply: &str, tools: &[String]) -> bool {
    let mut actions = reply.lines().filter_map(|line| line.strip_prefix("Action:"));
    reply.contains("\nAction Input:") && actions.any(|name| is_offered(name.trim(), tools))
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

fn is_offered(name: &str, tools: &[String]) -> bool {
    let name = NAMESPACES.iter().find_map(|namespace| name.strip_prefix(namespace)).unwrap_or(name);
    tools.iter().any(|tool| tool == name)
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
            &format!("I will read it:\n```xml\n<tool_call>{call}</tool_call>\n```"),
            "I will read it:\n```\n<function=read_file>\n<parameter=path>a.md</parameter>\n```\nOne moment.",
            &format!("{call}\n\nI'll wait for the result."),
            &format!("```json\n{call}\n```\n\nI'll wait for the result."),
            "Sure. [TOOL_CALLS]read_file[ARGS]{}",
            "Let me read it.\nread_file(path=\"a.md\")",
            "Thought: I need the notes.\nAction: read_file\nAction Input: {\"path\": \"a.md\"}",
            "[read_file(path=\"a.md\")]",
            "I called:\n```json\n{\"name\": \"read_file\", \"arguments\": {\"path\": \"a\"b\"}}\n```",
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
            "The parser drops \"<tool_call>\" tags (<tool_call></tool_call>), and 4 <function_calls> blocks.",
            "日志里有<tool_call>标签",
            "Load it so:\n\n```python\ngpd.read_file(\"a.shp\")\n```",
            "```json\n{\"reason\": \"The draft holds <tool_call>{}\", \"pass\": false}\n```",
            "Action: call the supplier.",
            r#"The agent sent {"name": "read_file", "arguments": {...}} twice."#,
            "The format is:\n\n```\n<tool_call>{\"name\": \"x\"}</tool_call>\n```\n\nIt appears 4 times.",
            r#"{"reason": "The draft holds <tool_call>{}", "pass": false}"#,
            r#"{"name": "Atlas", "parameters": {"budget": 100}}"#,
            r#"{"name": "read_file", "failures": 3}"#,
        ] {
            assert!(!check(reply), "{reply}");
        }
    }
}
