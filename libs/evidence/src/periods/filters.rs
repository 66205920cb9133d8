//! The days at which a query's conditions begin and end a period. A date that is only selected is none of them.

use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};
use jiff::civil::Date;

use super::Period;

/// They may stand between an operator and its date, as in `>= DATE '2026-03-01'` or `>= date('2026-03-01')`.
const WRAPPERS: [&str; 6] = ["(", "date", "datetime", "timestamp", "julianday", "cast"];
/// A `BETWEEN` or a `'%Y'` is looked for this many tokens before a date.
const REACH: usize = 12;

pub fn periods(sql: &str) -> Vec<Period> {
    let tokens: Vec<_> = code_tokens(sql, Dialect::guess(sql)).collect();
    let mut periods = Vec::new();
    let mut is_in_list = false;
    for (at, token) in tokens.iter().enumerate() {
        let before = &tokens[at.saturating_sub(REACH)..at];
        if token.kind == Kind::String {
            periods.extend(bound(token, before, &tokens[at + 1..], is_in_list));
        } else if !token.is(",") {
            let follows_in = before.last().is_some_and(|word| word.is("in"));
            is_in_list = token.is("(") && follows_in && !is_negated(&before[..before.len() - 1]);
        }
    }
    periods
}

/// What the comparison with the string `literal` lets through: a whole period, or its first or last day.
fn bound(literal: &Token, before: &[Token], after: &[Token], is_in_list: bool) -> Option<Period> {
    let text = literal.unquoted();
    let is_year = text.ends_with(['%', '*']) || before.iter().any(|token| token.text == "'%Y'");
    let period = written_period(text.trim_end_matches(['%', '*', '-', '_']), is_year)?;
    if is_in_list {
        return Some(period);
    }
    let wrappers = before.iter().rev().take_while(|token| WRAPPERS.iter().any(|word| token.is(word))).count();
    let (before, wrappers) = before.split_at(before.len() - wrappers);
    // `date('2026-03-01', '+1 month')` and `'2026-03-01' + interval '1 month'` are other days.
    let is_call = wrappers.iter().any(|token| token.is("("));
    if after.first().is_some_and(|next| next.is("+") || next.is("-") || (is_call && next.is(","))) {
        return None;
    }
    // After midnight, a time makes its own day the last or first one whatever the operator.
    let has_time = text.get(11..).is_some_and(|time| time.contains(|c| ('1'..='9').contains(&c)));
    let ends_day = text.get(11..).is_some_and(|time| time.starts_with("23:59"));
    match before {
        [.., sign, equals] if equals.is("=") && sign.is(">") => Some(Period::day(period.first)),
        [.., sign, equals] if equals.is("=") && sign.is("<") => Some(Period::day(period.last)),
        [.., left, _] if left.is("!") || left.is("<") || left.is("not") => None,
        [.., and] if and.is("and") => before.iter().any(|word| word.is("between")).then_some(Period::day(period.last)),
        [.., left, _] if left.kind == Kind::String => None,
        [.., between] if between.is("between") => Some(Period::day(period.first)),
        [.., sign] if sign.is("<") && has_time => Some(period),
        [.., sign] if sign.is(">") && has_time && !ends_day => Some(period),
        [.., sign] if sign.is("<") => period.first.yesterday().ok().map(Period::day),
        [.., sign] if sign.is(">") => period.last.tomorrow().ok().map(Period::day),
        [.., sign] if sign.is("=") || sign.is("like") || sign.is("glob") => Some(period),
        _ => None,
    }
}

fn is_negated(before: &[Token]) -> bool {
    before.last().is_some_and(|word| word.is("not"))
}

/// `2026-03-01` with or without a time, `2026-03`, or `2026` if that is known to be a year.
fn written_period(text: &str, is_year: bool) -> Option<Period> {
    let year = text.get(..4)?.parse().ok().filter(|year| (1900..2200).contains(year))?;
    let part = |at: usize| text.get(at..at + 3)?.strip_prefix(['-', '/'])?.parse().ok();
    match text.len() {
        4 if is_year => Period::nth_of_year(year, 1, 12),
        7 => Period::nth_of_year(year, part(4)?, 1),
        _ => Date::new(year, part(4)?, part(7)?).ok().map(Period::day),
    }
}
