//! Whether a step's calls have got it any data.

use guildhall_protocol::{Effect, Evidence, FIRST_ROWS, Policy, Purpose, Setup};
use guildhall_tools::results::is_nothing;

use crate::first_rows;

/// How the Coordinator begins the error of a call that a person has refused.
const REFUSED: &str = "a person refused";

/// Whether all the calls of a step have failed or found nothing, and other calls might do better. They would not if a
/// person has had a say in one, or if one was meant to change something.
pub fn is_worth_another_try<'a>(
    setup: &Setup,
    results: impl IntoIterator<Item = &'a Evidence>,
    failures: impl IntoIterator<Item = &'a Evidence>,
) -> bool {
    let only_looks = |item: &Evidence| {
        let looks_unasked = setup.tools.get(&item.tool).is_none_or(|tool| {
            tool.effect == Effect::ReadOnly
                && tool.policy == Policy::Auto
                && tool.properties.purpose == Purpose::Ordinary
        });
        looks_unasked && !item.result.starts_with(REFUSED)
    };
    let (shown, results): (Vec<&Evidence>, Vec<&Evidence>) =
        results.into_iter().partition(|item| item.tool == FIRST_ROWS);
    let mut calls = results.iter().copied().chain(failures).peekable();
    calls.peek().is_some()
        && calls.all(only_looks)
        && results.iter().all(|item| is_nothing(&item.result))
        && !shown.iter().any(|item| first_rows::is_whole(&item.result))
}
