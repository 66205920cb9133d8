//! Finding what was asked for in what a model wrote.

use guildhall_protocol::Answer;
use serde_json::Value;

/// Bounds the work on a reply that is full of brackets.
const MAX_JSON_STARTS: usize = 256;

/// The reply without the reasoning that some servers leave in it, at times with no opening tag.
pub fn without_reasoning(reply: &str) -> &str {
    let reply = reply.trim();
    for (open, close) in [("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")] {
        match reply.split_once(close) {
            // Further in, a pair of tags or one within a line is something that the text talks about.
            Some((before, after)) if before.starts_with(open) => return after.trim(),
            Some((before, after))
                if !before.contains(open)
                    && (before.is_empty() || before.ends_with('\n') || after.starts_with(['\r', '\n', '{'])) =>
            {
                return after.trim();
            }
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
    let mut values = Vec::new();
    let mut fault = None;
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

/// A result without its last line, if that gives its evidence grade.
pub fn graded(result: &str) -> Answer {
    let (text, last) = result.rsplit_once('\n').unwrap_or_default();
    let last = last.to_ascii_uppercase();
    let mut words = last.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty());
    let letter = words.by_ref().take(2).eq(["EVIDENCE", "GRADE"]).then(|| words.next()).flatten();
    match letter.and_then(|letter| serde_json::from_value(letter.into()).ok()) {
        Some(grade) => Answer::text(text.trim_end()).at_best(grade),
        None => Answer::text(result),
    }
}
