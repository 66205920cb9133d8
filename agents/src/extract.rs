//! Finding what was asked for in what a model wrote.

use std::sync::LazyLock;

use guildhall_protocol::Grade;
use regex::Regex;
use serde_json::Value;

/// Bounds the work on a reply that is full of brackets.
const MAX_JSON_STARTS: usize = 256;
/// A longer line is content, and so is one with a figure in it.
const MAX_CHATTER_BYTES: usize = 180;

/// The reply without the reasoning that some servers leave in it, at times with no opening tag.
pub fn without_reasoning(reply: &str) -> &str {
    let reply = reply.trim();
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")] {
        match reply.split_once(close) {
            // Further in, a pair of tags is something that the text talks about.
            Some((before, after)) if before.starts_with(open) || !before.contains(open) => return after.trim(),
            None if reply.starts_with(open) => return "",
            _ => {}
        }
    }
    reply
}

/// Each whole JSON object or array in a reply, in order. Nothing is repaired. With none, it says why.
pub fn json_values(reply: &str) -> Result<Vec<Value>, String> {
    if let Ok(whole) = serde_json::from_str(reply) {
        return Ok(vec![whole]);
    }
    let mut rest = without_reasoning(reply);
    let (mut values, mut fault) = (Vec::new(), None);
    for _ in 0..MAX_JSON_STARTS {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut parser = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        match parser.next() {
            Some(Ok(value)) => {
                values.push(value);
                rest = &rest[start + parser.byte_offset()..];
            }
            // What is left lies inside an unclosed value, and a piece of that is not the answer.
            Some(Err(error)) if error.is_eof() => return values_or(values, Some(error)),
            failed => {
                fault = fault.or(failed.and_then(Result::err));
                rest = &rest[start + 1..];
            }
        }
    }
    values_or(values, fault)
}

fn values_or(values: Vec<Value>, fault: Option<serde_json::Error>) -> Result<Vec<Value>, String> {
    match fault {
        _ if !values.is_empty() => Ok(values),
        Some(error) => Err(format!("its JSON is malformed: {error}")),
        None => Err("it holds no JSON".into()),
    }
}

/// A finding without its last line, if that gives its evidence grade.
pub fn graded(finding: &str) -> (&str, Option<Grade>) {
    let Some((text, last)) = finding.rsplit_once('\n') else { return (finding, None) };
    let words: String = last.chars().take(40).filter(char::is_ascii_alphanumeric).collect();
    let letter = words.to_ascii_uppercase().strip_prefix("EVIDENCEGRADE").map(Value::from);
    let grade = letter.and_then(|letter| serde_json::from_value(letter).ok());
    (if grade.is_some() { text.trim_end() } else { finding }, grade)
}

static GREETING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let assent = r"(?:sure|certainly|of course|okay|ok|absolutely|好的|当然)[!！,，.。]";
    let handover = r"(?:here(?:'s|’s| is)|below is|以下是|下面是)[^\n0-9]*";
    let thing =
        r"(?:report|answer|draft|deliverable|version|summary|response|text|报告|回答|版本|内容|总结)[^\n0-9]*[:：]";
    Regex::new(&format!(r"(?i)\A(?:(?:{assent} *)?{handover}{thing}|{assent})[ \t]*\n")).ok()
});

static FAREWELL: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let offer = r"(?:please )?let me know if|i hope this helps|hope this helps|would you like me to|如需(?:进一步)?(?:修改|调整)|希望(?:这|以上|对)[^\n]*帮助";
    Regex::new(&format!(r"(?i)\n[ \t]*\n(?:{offer})[^\n0-9]*\z")).ok()
});

/// The deliverable alone: no reasoning, no chatter before or after it, no fence or quotation marks around it.
pub fn deliverable(reply: &str) -> &str {
    let is_brief = |chatter: &regex::Match| chatter.len() <= MAX_CHATTER_BYTES;
    let mut text = without_reasoning(reply);
    if let Some(greeting) = GREETING.as_ref().and_then(|pattern| pattern.find(text)).filter(is_brief) {
        text = text[greeting.end()..].trim();
    }
    if let Some(farewell) = FAREWELL.as_ref().and_then(|pattern| pattern.find(text)).filter(is_brief) {
        text = text[..farewell.start()].trim();
    }
    let ruled = text.strip_prefix("---\n").and_then(|text| text.strip_suffix("\n---"));
    let text = ruled.unwrap_or(text).trim();
    unquoted(unfenced(text).unwrap_or(text))
}

/// The inside of one fence that holds the whole text. Two code blocks with prose between them are no such fence.
fn unfenced(text: &str) -> Option<&str> {
    let (opening, rest) = text.split_once('\n')?;
    let language = opening.trim_start_matches(['`', '~']);
    let fence = &opening[..opening.len() - language.len()];
    let inside = rest.strip_suffix(fence).filter(|_| fence.len() >= 3)?;
    let is_document = matches!(language.trim(), "markdown" | "md");
    (is_document || !inside.lines().any(|line| line.starts_with(fence))).then(|| inside.trim())
}

fn unquoted(text: &str) -> &str {
    let pairs = [("\"\"\"", "\"\"\""), ("\"", "\""), ("“", "”"), ("「", "」"), ("'", "'")];
    let inside = pairs.into_iter().find_map(|(open, close)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(open) && !inside.contains(close))
    });
    inside.map_or(text, str::trim)
}
