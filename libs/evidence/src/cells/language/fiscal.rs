//! Whether a text counts its quarters from the start of a fiscal year, so that its `Q2` need not be April to June.

use super::period::{self, MONTH, Period, QUARTER};
use super::tokens::{self, Token};
use crate::words::has_any;

const FISCAL: [&str; 6] = ["fiscal", "fy", "财年", "财季", "财政年度", "会计年度"];
/// They may stand between a quarter and its first month: `Q2 (July to September)`, `Q2 runs from July`.
const DEFINING: &[&str] = &["(", "is", "was", "means", "runs", "covers", "from"];

pub fn is_spoken_of(text: &str) -> bool {
    let tokens = tokens::split(text, 0..text.len());
    let names_year = tokens.windows(2).any(|two| two[0].is(&["financial", "tax"]) && two[1].is(&["year"]));
    names_year || has_any(text, &FISCAL) || defines_quarter(text, &tokens)
}

/// Whether a quarter is said to begin in a month that the calendar puts into another.
fn defines_quarter(text: &str, tokens: &[Token]) -> bool {
    period::find(text, tokens).windows(2).any(|two| {
        let [(name, quarter), (start, month)] = two else { return false };
        let gap = &tokens[name.end..start.start];
        let is_definition =
            gap.first().is_some_and(|first| !first.is(&["from"])) && gap.iter().all(|token| token.is(DEFINING));
        let is_other_quarter = Period::of(QUARTER, quarter.parts[QUARTER].into()).agrees_with(*month) == Some(false);
        is_definition && month.parts[MONTH] > 0 && is_other_quarter
    })
}
