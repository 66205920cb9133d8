use guildhall_protocol::{Answer, Rules};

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
    let (words, chars, text) = (count_words(draft), draft.trim().chars().count(), plain(draft));
    let headings: Vec<String> = headings(draft).map(plain).collect();
    let is_missing =
        |names: &&String| !names.split('|').any(|name| headings.iter().any(|line| holds(line, &plain(name))));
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

/// Without letter case, emphasis, curled apostrophes or line breaks.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace(['*', '`', '\u{200b}'], "").replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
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

/// Markdown's two kinds, and a line that opens in bold or in 【】, as models write them too.
fn headings(draft: &str) -> impl Iterator<Item = &str> {
    let lines = || draft.lines().map(str::trim);
    lines().zip(lines().skip(1).chain([""])).filter_map(|(line, next)| {
        let is_underlined = next.len() >= 3 && next.trim_matches(['=', '-']).is_empty();
        let opening = |open, close| Some(line.strip_prefix(open)?.split_once(close)?.0);
        (line.starts_with('#') || is_underlined).then_some(line).or(opening("**", "**")).or(opening("【", "】"))
    })
}
