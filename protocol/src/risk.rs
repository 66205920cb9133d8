//! What the Coordinator is told about one call of a tool, beyond the tool's effect and policy.

use serde::{Deserialize, Serialize};

use crate::Text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Risk {
    pub trust: Trust,
    /// The web addresses that the call asks, which could carry data out.
    pub addresses: Vec<Text>,
    /// The call puts private data that it reads itself into one of them.
    pub sends_what_it_reads: bool,
    /// As they stand the addresses are none of the web's, so the call fails before anything is sent.
    #[serde(skip_serializing_if = "crate::is_default")]
    pub sends_nothing: bool,
}

impl From<Trust> for Risk {
    fn from(trust: Trust) -> Self {
        Self { trust, ..Self::default() }
    }
}

/// What an approval of a call for the whole task lets run unasked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// Every ordinary call of its tool.
    #[default]
    Tool,
    /// The calls that these words describe, such as "fetching from example.com", whichever tool makes them.
    Only(String),
    /// No other call.
    Never,
}

impl Trust {
    /// The name under which a task remembers the approval.
    pub fn key<'a>(&'a self, tool: &'a str) -> Option<&'a str> {
        match self {
            Self::Tool => Some(tool),
            Self::Only(calls) => Some(calls),
            Self::Never => None,
        }
    }
}

/// What a task learns from a tool's results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reveals {
    /// Data that must not leave in an address.
    #[default]
    Private,
    /// Web pages or a person's words. An address that stands in them may be fetched unasked.
    Public,
    /// Only names, or what the model knew already.
    Nothing,
}

/// Whether `address` stands whole in `text`. The scheme, a last `/` and a fragment, which is never sent, may differ.
pub fn holds_address(text: &str, address: &str) -> bool {
    let sent = address.trim().split('#').next().unwrap_or_default();
    let wanted = sent.strip_prefix("https://").or(sent.strip_prefix("http://")).unwrap_or(sent).trim_end_matches('/');
    let with_letters = percent_encoding::percent_decode_str(wanted).decode_utf8().ok().filter(|text| !text.is_ascii());
    // Markdown escapes brackets in a link's target.
    let spellings = [
        wanted.to_owned(),
        with_letters.unwrap_or(wanted.into()).into(),
        wanted.replace('(', "\\(").replace(')', "\\)"),
    ];
    let stands_whole = |(start, found): (usize, &str)| begins(&text[..start]) && ends(&text[start + found.len()..]);
    !wanted.is_empty() && spellings.iter().any(|spelling| text.match_indices(spelling.as_str()).any(stands_whole))
}

/// Whether an address can begin behind this text.
fn begins(before: &str) -> bool {
    before.ends_with("://")
        || !before.ends_with(|sign: char| sign.is_ascii_alphanumeric() || "./-_@=&?%".contains(sign))
}

/// Whether an address ends in front of this text: all that is left of its word is a sentence's punctuation.
fn ends(after: &str) -> bool {
    let is_of_the_word = |sign: &char| sign.is_ascii_graphic() && !"#<>\"`|)]".contains(*sign);
    after.chars().take_while(is_of_the_word).all(|sign| "/.,;:!?'*_".contains(sign))
}

#[cfg(test)]
mod tests {
    use super::holds_address;

    #[test]
    fn an_address_is_found_as_people_and_pages_write_it() {
        for text in [
            "https://a.example/x?q=1",
            "See https://a.example/x?q=1.",
            "(http://a.example/x?q=1), and",
            "[it](https://a.example/x?q=1 \"Title\")",
            "[it](https://a.example/x?q=1)[next](https://b.example)",
            "<https://a.example/x?q=1#part>",
            "read a.example/x?q=1, please",
            "请看https://a.example/x?q=1。谢谢",
            r#"{"url":"https://a.example/x?q=1"}"#,
        ] {
            assert!(holds_address(text, "https://a.example/x?q=1"), "{text}");
        }
        assert!(holds_address("See https://a.example/wiki/苏 now", "https://a.example/wiki/%E8%8B%8F"));
        assert!(holds_address("Look at a.example.", "https://a.example/#top"));
        assert!(holds_address(r"[it](https://a.example/Rust_\(language\))", "https://a.example/Rust_(language)"));
    }

    #[test]
    fn an_address_with_anything_added_or_left_out_is_not() {
        let given = "https://www.a.example/reports/2026?page=10";
        let text = format!("See {given} today.");
        for end in "https://".len()..given.len() {
            assert!(!holds_address(&text, &given[..end]), "{end}");
        }
        for start in "https://w".len()..given.len() {
            assert!(!holds_address(&text, &format!("https://{}", &given[start..])), "{start}");
        }
        for added in ["0", "&d=1", "/x", "?", "%20"] {
            assert!(!holds_address(&text, &format!("{given}{added}")), "{added}");
        }
    }
}
