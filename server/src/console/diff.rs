//! What differs between two texts.

use std::time::Duration;

use guildhall_protocol::text::harmless;
use guildhall_text::diff::{self, Change};
use maud::{Markup, html};

use super::reader::{Reader, t};

/// Past this the difference is coarser.
const TIME_FOR_DIFF: Duration = Duration::from_millis(200);
/// Past this it is not shown.
pub const MAX_BYTES: usize = 200_000;
/// How many letters of unchanged text stand on each side of a change.
const CONTEXT_CHARS: usize = 80;

/// Word by word, with long unchanged stretches left out.
pub fn words(reader: &Reader, old: &str, new: &str) -> Markup {
    // What stays, what goes after it, and what comes instead.
    let mut runs = vec![<[String; 3]>::default()];
    for (change, word) in diff::words(old, new, TIME_FOR_DIFF) {
        let Some([same, gone, come]) = runs.last_mut() else { break };
        match change {
            Change::Delete => gone.push_str(word),
            Change::Insert => come.push_str(word),
            Change::Keep if gone.is_empty() && come.is_empty() => same.push_str(word),
            // A space between two replaced words would cut a rewritten sentence into confetti.
            Change::Keep if word == " " && !gone.is_empty() && !come.is_empty() => {
                gone.push(' ');
                come.push(' ');
            }
            Change::Keep => runs.push([word.into(), String::new(), String::new()]),
        }
    }
    html! {
        pre.diff tabindex="0" {
            @if old == new { span.muted { (t!(reader, "nothing-changed")) } } @else {
                @for [same, gone, come] in runs {
                    (shortened(&same))
                    @if !gone.is_empty() { del { (gone) } }
                    @if !come.is_empty() { ins { (come) } }
                }
            }
        }
    }
}

fn shortened(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    if letters.len() <= 3 * CONTEXT_CHARS {
        return text.into();
    }
    let [start, end] = [&letters[..CONTEXT_CHARS], &letters[letters.len() - CONTEXT_CHARS..]].map(String::from_iter);
    format!("{start} […] {end}")
}

/// A unified diff, in colours.
pub fn lines(diff: &str) -> Markup {
    html! { pre.diff.lines tabindex="0" { @for text in harmless(diff).lines() { (line(text)) } } }
}

/// The same, with each part's name in the reader's language in place of the two lines that head it.
pub fn of_configuration(reader: &Reader, diff: &str) -> Markup {
    let diff = harmless(diff);
    let part = |line: &str, sign| Some(line.strip_prefix(sign)?.rsplit_once(", ")?.0.to_owned());
    let mut lines = diff.lines().peekable();
    html! {
        pre.diff.lines tabindex="0" {
            @while let Some(text) = lines.next() {
                @match part(text, "--- ").filter(|name| lines.next_if(|next| part(next, "+++ ").as_ref() == Some(name)).is_some()) {
                    Some(name) => b { (reader.translated(&name)) },
                    None => (line(text)),
                }
            }
        }
    }
}

fn line(line: &str) -> Markup {
    html! {
        @if line.starts_with("@@") { span.muted { (line) } }
        @else if line.starts_with('+') { ins { (line) } }
        @else if line.starts_with('-') { del { (line) } }
        @else { span { (line) } }
    }
}
