use guildhall_protocol::{Answer, Rules};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Agent, AgentError, Context};

/// Holds the draft to the rules that need no judgement. It calls no model.
pub struct RuleKeeper;

impl Agent for RuleKeeper {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let broken = broken(cx.rules(), cx.findings().next().map_or("", |(_, draft)| draft));
        Ok(if broken.is_empty() {
            Answer::text("The draft keeps every rule.")
        } else {
            Answer::send_back(None, broken)
        })
    }
}

/// For the Writer, so that the first draft can keep them.
pub fn in_words(rules: &Rules) -> Vec<String> {
    let sections: Vec<String> = rules.sections.iter().map(|names| heading(names)).collect();
    let said = [
        rules.min_words.map(|least| format!("Write at least {least} words.")),
        rules.max_words.map(|most| format!("Write at most {most} words.")),
        rules.max_chars.map(|most| format!("Write at most {most} characters.")),
        (!sections.is_empty()).then(|| format!("Have a Markdown heading for each of: {}.", sections.join("; "))),
        (!rules.forbidden.is_empty()).then(|| format!("Never write: {}.", rules.forbidden.join("; "))),
    ];
    said.into_iter().flatten().collect()
}

fn heading(names: &str) -> String {
    names.split('|').map(|name| format!("\"{}\"", name.trim())).collect::<Vec<_>>().join(" or ")
}

fn broken(rules: &Rules, draft: &str) -> Vec<String> {
    let (text, headings) = read(draft);
    let (words, chars) = (count_words(&text), draft.trim().chars().count());
    let has = |name: &str| headings.iter().any(|heading| heading.starts_with(unnumbered(&plain(name))));
    let is_missing = |names: &&String| !names.split('|').any(has);
    let lengths = [
        rules
            .min_words
            .filter(|least| words < *least as usize)
            .map(|least| format!("It has {words} words, and needs at least {least}.")),
        rules
            .max_words
            .filter(|most| words > *most as usize)
            .map(|most| format!("It has {words} words, and may have at most {most}.")),
        rules
            .max_chars
            .filter(|most| chars > *most as usize)
            .map(|most| format!("It has {chars} characters, and may have at most {most}.")),
    ];
    let sections = rules
        .sections
        .iter()
        .filter(is_missing)
        .map(|names| format!("It needs a section with the heading {}.", heading(names)));
    let forbidden = rules.forbidden.iter().filter(|phrase| holds(&text, &plain(phrase)));
    lengths
        .into_iter()
        .flatten()
        .chain(sections)
        .chain(forbidden.map(|phrase| format!("It must not say \"{phrase}\".")))
        .collect()
}

/// Chinese and Japanese have no spaces, and their texts are measured by the letter.
fn stands_alone(letter: char) -> bool {
    ('\u{3040}'..='\u{9fff}').contains(&letter)
}

fn count_words(text: &str) -> usize {
    let pieces = text.split(|letter: char| letter.is_whitespace() || letter == '|' || stands_alone(letter));
    pieces.filter(|piece| piece.contains(char::is_alphanumeric)).count() + text.matches(stands_alone).count()
}

/// Without letter case, curled apostrophes or line breaks.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace(['*', '\u{200b}'], "").replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn unnumbered(heading: &str) -> &str {
    let heading =
        heading.split_once('、').filter(|(number, _)| number.chars().count() <= 2).map_or(heading, |(_, rest)| rest);
    heading.trim_start_matches(|sign: char| !sign.is_alphabetic())
}

/// As whole words, so that "secure" does not hold "cure".
fn holds(text: &str, phrase: &str) -> bool {
    let joins = |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() && !stands_alone(letter));
    let is_whole = |(at, _): (usize, &str)| {
        let goes_back = joins(phrase.chars().next()) && joins(text[..at].chars().next_back());
        let goes_on = joins(phrase.chars().next_back()) && joins(text[at + phrase.len()..].chars().next());
        !goes_back && !goes_on
    };
    text.match_indices(phrase).any(is_whole)
}

/// What a reader sees, and its headings: Markdown's, and lines that open in bold or in 【】, as models write them too.
fn read(draft: &str) -> (String, Vec<String>) {
    let (mut text, mut starts) = (String::new(), Vec::new());
    let mut is_in_code = false;
    for event in Parser::new_ext(draft, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        let opens_line = !is_in_code && (text.is_empty() || text.ends_with('\n'));
        match event {
            Event::Start(Tag::Heading { .. } | Tag::Strong) if opens_line => starts.push(text.len()),
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::Text(words) | Event::Code(words) | Event::Html(words) => {
                // Between Chinese letters, Markdown often leaves `**` as it is.
                starts.extend((opens_line && words.starts_with(['【', '*'])).then_some(text.len()));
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
    let heading = |start: &usize| unnumbered(&plain(text[*start..].lines().next().unwrap_or_default())).to_owned();
    (plain(&text), starts.iter().map(heading).collect())
}
