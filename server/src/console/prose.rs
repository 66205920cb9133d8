//! The runtime's messages on a page: in the reader's language and zone, and without JSON or stray backticks.

use guildhall_locale::Locale;
use guildhall_protocol::json::as_text;
use jiff::Timestamp;
use maud::{Markup, html};
use serde_json::Value;

use super::reader::{Reader, t};

/// How the runtime writes a moment, without the zone that follows.
const MINUTE: &str = "0000-00-00 00:00 ";
const BUILT_IN_STEPS: [&str; 7] = ["plan", "route", "write", "figures", "rules", "review", "publish"];
/// The fields in which servers say what went wrong.
const EXPLAINING: [&str; 6] = ["message", "errmsg", "msg", "detail", "description", "error"];
/// A longer text is no message, and is not searched for JSON.
const MAX_BYTES: usize = 8_000;

impl Reader {
    /// A message as a whole sentence. It is empty if all that it had was advice for the command line.
    pub fn sentence(&self, message: &str) -> Markup {
        let text = self.translated(message);
        let has_end =
            text.is_empty() || text.ends_with(['.', '?', '!', '…', '。', '？', '！']) || text.ends_with("。”");
        let text = if self.locale == Locale::English { capital(&text) } else { text };
        html! { (with_code(&text)) @if !has_end { (t!(self, "full-stop")) } }
    }

    /// A message as a part of a line.
    pub fn phrase(&self, message: &str) -> Markup {
        with_code(&self.translated(message))
    }

    pub fn translated(&self, message: &str) -> String {
        let text = self.in_own_zone(&without_json(&self.locale.translate(message)));
        if self.locale == Locale::English {
            return text;
        }
        // A built-in step has the name that the plan gives it, and a full-width bracket has its own space.
        let renamed = |text: String, id: &str| {
            text.replace(&t!(self, "step-by-id", id = id), &t!(self, "step-by-name", name = self.name("step", id)))
        };
        BUILT_IN_STEPS.into_iter().fold(text, renamed).replace("） ", "）")
    }

    /// A text that code may have worded, or else a model or a person. Theirs stays as it is.
    pub fn quoted(&self, text: &str) -> String {
        if Locale::recognises(text) { self.locale.translate(text) } else { text.into() }
    }

    fn in_own_zone(&self, text: &str) -> String {
        let mut shown = String::new();
        let mut rest = text;
        while let Some(letter) = rest.chars().next() {
            let (part, length) = match moment_at_start(rest) {
                Some((moment, length)) => (self.time_with_zone(moment.into()), length),
                None => (letter.into(), letter.len_utf8()),
            };
            shown += &part;
            rest = &rest[length..];
        }
        shown
    }
}

/// The moment that `text` begins with, as `Millis::minute` writes it, and how long that is.
fn moment_at_start(text: &str) -> Option<(Timestamp, usize)> {
    let (minute, rest) = text.split_at_checked(MINUTE.len()).filter(|_| text.starts_with('2'))?;
    let (offset, length) = if rest.starts_with("UTC") { ("+00:00", 3) } else { (rest.get(..6)?, 6) };
    Some((Timestamp::strptime("%F %R %:z", format!("{minute}{offset}")).ok()?, MINUTE.len() + length))
}

/// Puts each JSON object within the text into words, also one that was cut off.
fn without_json(text: &str) -> String {
    let Some(start) = text.find("{\"").filter(|_| text.len() <= MAX_BYTES) else { return text.into() };
    let (before, json) = text.split_at(start);
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
    match values.next() {
        Some(Ok(value)) => format!("{before}{}{}", in_words(&value), without_json(&json[values.byte_offset()..])),
        _ => format!("{before}{}", json.replace("\":", ": ").replace(",\"", ", ").replace(['{', '}', '"'], "")),
    }
}

fn in_words(value: &Value) -> String {
    match value {
        Value::Object(fields) => {
            let explains = |name: &&String| EXPLAINING.contains(&name.as_str());
            let is_set = |(_, value): &(&String, &Value)| !value.is_null();
            let field = |(name, value): (&String, &Value)| match value {
                Value::String(words) if explains(&name) => format!("“{words}”"),
                _ if explains(&name) => in_words(value),
                _ => format!("{name} = {}", in_words(value)),
            };
            fields.iter().filter(is_set).map(field).collect::<Vec<_>>().join(", ")
        }
        Value::Array(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        other => as_text(other),
    }
}

/// The arguments of a call, on one line.
pub fn arguments(json: &str) -> String {
    if json.trim() == "{}" { String::new() } else { without_json(json) }
}

fn capital(text: &str) -> String {
    // A name, such as a file's, keeps its case.
    if text.split(' ').next().is_some_and(|word| word.trim_end_matches([':', ',', ';', '.']).contains(['_', '.', '/']))
    {
        return text.into();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// The runtime puts names between backticks. One that has lost its partner is left out.
pub fn with_code(text: &str) -> Markup {
    let parts: Vec<&str> = text.split('`').collect();
    html! {
        @for (place, part) in parts.iter().enumerate() {
            @if place % 2 == 1 && place + 1 < parts.len() && !part.is_empty() { code { (part) } } @else { (part) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::reader::zone_named;
    use super::*;

    #[test]
    fn a_message_has_no_json_no_stray_backtick_no_command_and_the_readers_time() {
        let reader = Reader { locale: Locale::English, zone: zone_named("Asia/Shanghai").unwrap() };
        for (message, shown) in [
            (
                r#"it said {"error":{"message":"no room","param":null},"code":7} twice"#,
                "It said “no room”, code = 7 twice.",
            ),
            (r#"it sent {"to":"lee","text":"Dear L…"#, "It sent to: lee, text: Dear L…"),
            ("`a` is not `b", "<code>a</code> is not b."),
            ("it broke; `guildhall mend` mends it", "It broke."),
            ("from 2026-03-01 20:00 UTC on", "From 2026-03-02 04:00, Asia/Shanghai time on."),
            ("from 2026-03-01 20:00 -05:00", "From 2026-03-02 09:00, Asia/Shanghai time."),
            ("2026 has {braces} and <b>", "2026 has {braces} and &lt;b&gt;."),
        ] {
            assert_eq!(reader.sentence(message).into_string(), shown);
        }
        let objection = r#"Write {"a":null}; `guildhall x` was run at 2026-03-01 20:00 UTC"#;
        assert_eq!(reader.quoted(objection), objection);
    }
}
