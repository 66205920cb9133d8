//! Whether a step's calls have got it any data.

use guildhall_protocol::{Effect, Evidence, FIRST_ROWS, Policy, Purpose, REFUSED_CALL, Setup};
use guildhall_tools::results::is_nothing;

use crate::first_rows;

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
                && matches!(tool.properties.purpose, Purpose::Ordinary | Purpose::Problem)
        });
        looks_unasked && !item.result.starts_with(REFUSED_CALL)
    };
    let (shown, results): (Vec<&Evidence>, Vec<&Evidence>) =
        results.into_iter().partition(|item| item.tool == FIRST_ROWS);
    let failures: Vec<&Evidence> = failures.into_iter().collect();
    let mut calls = results.iter().chain(&failures).copied().peekable();
    // Whoever has seen every row knows why a query is empty. After a failed call, though, a model adds up in its head.
    let has_seen_all = failures.is_empty()
        && results.iter().all(|item| setup.properties_of(&item.tool).queries_tables)
        && shown.iter().any(|item| first_rows::is_whole(&item.result));
    calls.peek().is_some()
        && calls.all(only_looks)
        && results.iter().all(|item| is_nothing(&item.result))
        && !has_seen_all
}
