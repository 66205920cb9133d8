use std::borrow::Cow;
use std::sync::{Arc, PoisonError, RwLock};

use guildhall_protocol::Text;
use regex::Regex;

/// Shorter values, such as the `ollama` that stands in for a key, would mask ordinary words.
pub(crate) const MIN_SECRET_BYTES: usize = 8;
pub(crate) const MASK: &str = "[secret]";

/// The secrets that the runtime knows of.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<Secret>>>);

struct Secret {
    plain: String,
    /// `None` if it has nothing to escape, or is too long for a pattern.
    escaped: Option<Regex>,
}

impl Secrets {
    pub fn add(&self, secret: &str) {
        if let Ok(mut secrets) = self.0.write()
            && secret.len() >= MIN_SECRET_BYTES
            && secrets.iter().all(|known| known.plain != secret)
        {
            let has_signs = !secret.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let escaped = has_signs.then(|| Regex::new(&secret.chars().map(spellings).collect::<String>()).ok());
            secrets.push(Secret { plain: secret.into(), escaped: escaped.flatten() });
            // One secret may be the start of another.
            secrets.sort_by_key(|secret| std::cmp::Reverse(secret.plain.len()));
        }
    }

    /// As [`Self::mask`], for the many short texts that hold no secret.
    pub(crate) fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.len() < MIN_SECRET_BYTES {
            return text.into();
        }
        let secrets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        secrets.iter().fold(Cow::Borrowed(text), |text, secret| match &secret.escaped {
            Some(escaped) if escaped.is_match(&text) => escaped.replace_all(&text, MASK).into_owned().into(),
            None if text.contains(&secret.plain) => text.replace(&secret.plain, MASK).into(),
            _ => text,
        })
    }

    pub fn mask(&self, text: impl Into<Text>) -> Text {
        let text = text.into();
        if let Cow::Owned(masked) = self.hide(&text) {
            return masked.into();
        }
        text
    }

    /// Takes from a text that is still arriving the part that cannot be the start of a secret, masked.
    pub fn take_safe(&self, arriving: &mut String) -> String {
        let secrets = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let longest = secrets.first().map_or(0, |secret| secret.plain.len());
        let opens_one =
            |end: &str| secrets.iter().any(|secret| secret.plain.len() > end.len() && secret.plain.starts_with(end));
        let mut starts = arriving.len().saturating_sub(longest)..arriving.len();
        let start = starts.find(|start| arriving.get(*start..).is_some_and(opens_one)).unwrap_or(arriving.len());
        drop(secrets);
        let mut safe = self.hide(&arriving[..start]).into_owned();
        // An escaped secret is one word, and no more than a few times as long.
        let word = safe.bytes().rev().take(longest * 8).take_while(u8::is_ascii_graphic).count();
        *arriving = safe.split_off(safe.len() - word) + &arriving[start..];
        safe
    }
}

/// A pattern for a character as itself, in JSON and in a URL, escaped once or more. Encoders differ in which they escape.
fn spellings(sign: char) -> String {
    if sign.is_ascii_alphanumeric() {
        return sign.into();
    }
    let in_url: String = sign.to_string().bytes().map(|byte| format!("%(?:25)*{byte:02x}")).collect();
    let in_json: String = sign.encode_utf16(&mut [0; 2]).iter().map(|unit| format!(r"\\+u{unit:04x}")).collect();
    let short = match sign {
        ' ' => r"\+|",
        '\n' => r"\\+n|",
        '\r' => r"\\+r|",
        '\t' => r"\\+t|",
        '"' | '/' | '\\' => &format!(r"\\+\x{{{:x}}}|", u32::from(sign)),
        _ => "",
    };
    format!(r"(?:(?i-u:{in_url}|{in_json})|{short}\x{{{:x}}})", u32::from(sign))
}
