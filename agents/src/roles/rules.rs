use guildhall_protocol::words::{holds, plain};
use guildhall_protocol::{Answer, Rules, either_heading};

use crate::items::without_note_on_failures;
use crate::reading::{Length, read};
use crate::{Agent, AgentError, Context};

/// Holds the draft to the rules that need no judgement. It calls no model.
pub struct RuleKeeper;

impl Agent for RuleKeeper {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let broken = broken(cx.rules(), &without_note_on_failures(cx.findings().next().map_or("", |(_, draft)| draft)));
        Ok(if broken.is_empty() {
            Answer::text("The draft keeps every rule.")
        } else {
            Answer::send_back(None, broken)
        })
    }
}

fn broken(rules: &Rules, draft: &str) -> Vec<String> {
    let (text, headings) = read(draft);
    let Length { words, chars } = Length::of(draft);
    let is_missing = |names: &&String| !headings.iter().any(|heading| heading.is_one_of(names));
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
        .map(|names| format!("It needs a section with the heading {}.", either_heading(names)));
    let forbidden = rules.forbidden.iter().filter(|phrase| holds(&text, &plain(phrase)));
    lengths
        .into_iter()
        .flatten()
        .chain(sections)
        .chain(forbidden.map(|phrase| format!("It must not say \"{phrase}\".")))
        .collect()
}
