//! Reading from a refusal that a request's output limit was too high, and which limit the server would take.

use super::errors::{Refusal, mentions};
use crate::Failure;

/// What servers call the limit, without the signs between its words.
const NAMES: [&str; 7] = [
    "maxtokens",
    "maximumtokens",
    "maxcompletiontokens",
    "maxoutputtokens",
    "maximumoutputtokens",
    "maxnewtokens",
    "maxgenlen",
];
const TOO_HIGH: [&str; 11] = [
    "too large",
    "too high",
    "at most",
    "range",
    "between",
    "less than",
    "greater than",
    "maximum",
    "exceed",
    ">",
    "<",
];
/// What stands before the size of the context.
const CONTEXT_IS: [&str; 5] =
    ["context length is", "context length of", "max_model_len", "context size", "+ `max_new_tokens` must be"];
/// A smaller number in a refusal is a status or a part of a range, and no model's limit.
const SMALLEST_CEILING: u32 = 512;
/// With less room than this for a reply, it is better to shorten the prompt.
const ROOM_WORTH_KEEPING: u32 = 2000;

#[derive(Debug, PartialEq)]
pub enum Lower {
    /// The model never takes more.
    Always(u32),
    /// The prompt, the minute's tokens or the account's credit leave no more.
    ThisTime(u32),
}

/// `None` if the refusal is about something else, or if no useful limit is left below the one that was sent.
pub fn lower(sent: u32, refusal: &Refusal) -> Option<Lower> {
    let said = refusal.said.to_lowercase();
    let named = || numbers(&said).filter(|number| (SMALLEST_CEILING..sent).contains(number)).max();
    let is_named = mentions(&said.replace(['_', ' '], ""), &NAMES);
    match refusal.error.failure {
        // OpenRouter says how many tokens the credit pays for.
        Failure::Refused if is_named && said.contains("afford") => named().map(Lower::ThisTime),
        // The prompt and the limit together are more than the context, or than the tokens of a minute.
        Failure::Overflow if is_named || numbers(&said).any(|number| number == sent) || said.contains("per min") => {
            let after = |words| numbers(said.split_once(words)?.1).next().filter(|size| *size >= SMALLEST_CEILING);
            match CONTEXT_IS.into_iter().find_map(after) {
                Some(context) if sent >= context => Some(Lower::Always(context / 2)),
                context => {
                    let least = ROOM_WORTH_KEEPING.min(context.map_or(u32::MAX, |context| context / 4));
                    (sent / 2 >= least).then_some(Lower::ThisTime(sent / 2))
                }
            }
        }
        Failure::Rejected if is_named && mentions(&said, &TOO_HIGH) => {
            named().or(Some(sent / 2).filter(|half| *half >= SMALLEST_CEILING)).map(Lower::Always)
        }
        _ => None,
    }
}

/// The whole numbers that stand alone, and not in a name such as `model-2024`.
fn numbers(text: &str) -> impl Iterator<Item = u32> {
    let words = text.split(|sign: char| !sign.is_alphanumeric() && !"-_.".contains(sign));
    words.filter_map(|word| word.trim_end_matches('.').parse().ok())
}
