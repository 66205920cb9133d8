//! Numbers that look like years and are counts: `Elm had 1950 orders`.

use super::names::Names;
use crate::cells::language::tokens::{Class, Token};
use crate::cells::language::wording;

/// What stands between a Chinese number and the thing that it counts.
pub const COUNTERS: &[&str] = &["笔", "个", "件", "单", "家", "名", "位", "次", "台", "张", "条"];
/// After one of these, `2026 sales` are the sales of that year.
const BEFORE_YEAR: &[&str] = &["s", "the", "its", "our", "their", "in", "for", "on", "year", "since"];
/// Before one of these they are so too: `2026 sales were $120`.
const AFTER_MEASURE: &[&str] = &["of", "was", "were", "is", "are", "came", "reached", "totalled", "totaled"];

/// Whether the number at `at` counts what a heading names, and is the year of no source.
pub fn is_count(tokens: &[Token], at: usize, is_heading: &[bool], names: &Names) -> bool {
    if tokens[at].class != Class::Digits || names.has_year(&tokens[at]) {
        return false;
    }
    if tokens.get(at + 1).is_some_and(|next| next.is(COUNTERS)) {
        return true;
    }
    let noun_length = is_heading[at + 1..].iter().take_while(|is_heading| **is_heading).count();
    let may_be_year = |before: &Token| before.is(BEFORE_YEAR) || wording::compares(&before.word);
    let is_subject = |next: &Token| next.is(AFTER_MEASURE) || wording::movement(&next.word).is_some();
    noun_length > 0
        && tokens[..at].last().is_some_and(|before| !may_be_year(before))
        && !tokens.get(at + 1 + noun_length).is_some_and(is_subject)
}
