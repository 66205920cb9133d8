//! A draft as its reader sees it.

use std::ops::Range;

use guildhall_protocol::either_heading;
use guildhall_protocol::text::is_unspaced;
use guildhall_protocol::words::plain;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Below every heading of Markdown's own.
const BOLD_LEVEL: usize = 7;

/// How long a draft is. Each character of a script without spaces is a word.
pub struct Length {
    pub words: usize,
    pub chars: usize,
}

impl Length {
    pub fn of(draft: &str) -> Self {
        let (text, _) = read(draft);
        let pieces = text.split(|letter: char| letter.is_whitespace() || letter == '|' || is_unspaced(letter));
        let words =
            pieces.filter(|piece| piece.contains(char::is_alphanumeric)).count() + text.matches(is_unspaced).count();
        Self { words, chars: draft.trim().chars().count() }
    }
}

pub struct Heading {
    words: String,
    level: usize,
    /// Where in the draft its line begins, and where what follows it does.
    start: usize,
    end: usize,
}

impl Heading {
    /// `names` has `|` between them.
    pub fn is_one_of(&self, names: &str) -> bool {
        names.split('|').any(|name| self.words.starts_with(unnumbered(&plain(name))))
    }
}

fn unnumbered(heading: &str) -> &str {
    let heading =
        heading.split_once('、').filter(|(number, _)| number.chars().count() <= 2).map_or(heading, |(_, rest)| rest);
    heading.trim_start_matches(|sign: char| !sign.is_alphabetic())
}

/// What a reader sees, and its headings: Markdown's, and lines that open in bold or in 【】, as models write them too.
pub fn read(draft: &str) -> (String, Vec<Heading>) {
    let mut text = String::new();
    let mut found = Vec::<(usize, usize, Range<usize>)>::new();
    let mut is_in_code = false;
    for (event, range) in
        Parser::new_ext(draft, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
    {
        let is_new = found.last().is_none_or(|(at, ..)| *at != text.len());
        let opens_line = !is_in_code && is_new && (text.is_empty() || text.ends_with('\n'));
        match event {
            Event::Start(Tag::Heading { level, .. }) if opens_line => found.push((text.len(), level as usize, range)),
            Event::Start(Tag::Strong) if opens_line => found.push((text.len(), BOLD_LEVEL, range)),
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::Text(words) | Event::Code(words) | Event::Html(words) => {
                // Between Chinese letters, Markdown often leaves `**` as it is.
                if opens_line && words.starts_with(['【', '*']) {
                    let line = draft[range.start..].lines().next().unwrap_or_default();
                    let close = ["】", "**"]
                        .into_iter()
                        .find_map(|sign| Some(line.rfind(sign).filter(|at| *at > 0)? + sign.len()));
                    found.push((text.len(), BOLD_LEVEL, range.start..range.start + close.unwrap_or(line.len())));
                }
                text += &words;
            }
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough | TagEnd::Link) => {}
            Event::End(_) | Event::SoftBreak | Event::HardBreak => {
                is_in_code = false;
                text.push('\n');
            }
            Event::Start(Tag::List(_)) => text.push('\n'),
            _ => {}
        }
    }
    let headings = found.into_iter().map(|(at, level, range)| Heading {
        words: unnumbered(&plain(text[at..].lines().next().unwrap_or_default())).to_owned(),
        level,
        start: draft[..range.start].rfind('\n').map_or(0, |end| end + 1),
        end: range.end,
    });
    let headings = headings.collect();
    (plain(&text), headings)
}

/// What stands under a heading, up to the next of its rank or any of `others`. A line that only opens in bold may be a
/// part's own words, so it counts only if it is one of the `required` headings.
pub fn section<'a>(draft: &'a str, names: &str, others: &[&String], required: &[String]) -> Result<&'a str, String> {
    let (_, headings) = read(draft);
    let says_no_more = |heading: &Heading| {
        let bare =
            |text: &str| unnumbered(&plain(text)).trim_end_matches(|sign: char| !sign.is_alphanumeric()).to_owned();
        names.split('|').any(|name| bare(name) == bare(draft[heading.start..heading.end].trim_start_matches('#')))
    };
    let place =
        headings.iter().position(says_no_more).or_else(|| headings.iter().position(|heading| heading.is_one_of(names)));
    let text = place.and_then(|place| {
        let own = &headings[place];
        let ends_it = |next: &&Heading| {
            let fills_line = draft[next.end..].lines().next().is_none_or(|rest| !rest.contains(char::is_alphanumeric));
            let counts = next.level < BOLD_LEVEL || fills_line || required.iter().any(|names| next.is_one_of(names));
            (counts && next.level <= own.level) || others.iter().any(|names| next.is_one_of(names))
        };
        let end = headings[place + 1..].iter().find(ends_it).map_or(draft.len(), |next| next.start);
        draft.get(if says_no_more(own) { own.end } else { own.start }..end)
    });
    let text = text.map(|text| text.trim_start_matches([':', '：']).trim().trim_end_matches("\n---").trim_end());
    text.filter(|text| !text.is_empty())
        .ok_or_else(|| format!("it needs text under the heading {}", either_heading(names)))
}
