//! What a column holds, as far as its heading and its first cells tell.

use super::label::{Label, MAX_LABEL_BYTES};
use crate::cells::language::compounds;
use crate::cells::language::period::{self, MONTH, QUARTER, Relative, WEEK, YEAR};
use crate::cells::language::tokens::{Class, Token};
use crate::cells::language::vocabulary::{CHANGE, COSTS, DIFFERENCE, KINDS_OF_ROW, PLAN, SHARE, TOTAL};
use crate::cells::language::wording::{self, Direction};
use crate::read::heading_scale;
use crate::words::{has_any, is_any};

#[rustfmt::skip]
const COUNTS: &[&str] = &[
    "orders", "order", "count", "units", "n", "num", "number", "customers", "transactions", "visits", "rank",
];
const PERCENT: &[&str] = &["%", "percent"];
/// With one of these, a rate or a margin is money.
const MONEY: &[&str] = &["$", "€", "£", "¥", "usd", "eur", "gbp", "cny", "rmb", "元", "price"];
/// After one of these, or `per` one of these, a rate is a price.
#[rustfmt::skip]
const PRICED: &[&str] = &[
    "hour", "hourly", "day", "daily", "night", "nightly", "room", "units", "mile", "pay", "wage", "billing", "freight",
    "exchange", "run", "汇",
];
/// A column of fractions may reach 1.2 for 120%, but seldom this.
const MAX_FRACTION: f64 = 3.0;
/// A heading that ends in one of these holds money, whatever it counts before.
const AMOUNTS: &[&str] = &["sales", "spend", "profit", "income", "costs", "fee", "fees", "margin"];

#[derive(Clone, PartialEq)]
pub enum Content {
    /// Names of rows, or dates.
    Labels,
    /// Numbers that name rows, with the word for what they name: `shop` for `shop_id`.
    Ids(String),
    /// Numbers that are this part of a period.
    Periods(usize),
    Values,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Actual,
    Plan,
    /// A positive value goes this way: down under `shortfall`.
    Change(Direction),
    /// `variance`, which may have been taken either way round.
    Difference,
}

pub struct Column {
    pub heading: String,
    pub label: Label,
    /// The key of the word for what a column of labels names: `shop` for `shop_name`.
    pub thing: Option<u64>,
    pub content: Content,
    pub measure: Measure,
    /// What the heading says that each number is to be multiplied by: 1,000, or 0.01 for cents.
    pub scale: Option<f64>,
    pub is_share: bool,
    /// Its 0.4 is surely 0.4%, and no fraction that stands for 40%.
    pub is_in_percent: bool,
    pub is_count: bool,
    pub is_cost: bool,
    /// `$ per ticket` is another measure than `tickets`.
    pub is_per_unit: bool,
    /// The heading speaks of a plan, as `target` and `vs_target` both do.
    pub names_plan: bool,
    pub names_total: bool,
    /// The heading gives each cell as an average or a rate, so that their sum is one too: `daily_sales`.
    pub names_mean: bool,
    /// The heading's only period is what its change is reckoned from, as in `Vs October`.
    pub names_only_base: bool,
    /// The heading calls the period of the report `last week` or the like.
    pub is_last_period: bool,
}

impl Column {
    pub fn new(heading: &str, first_cells: &[&str], is_first: bool) -> Self {
        let heading = &heading[..heading.floor_char_boundary(MAX_LABEL_BYTES)];
        let tokens = compounds::split_heading(heading);
        let has = |words: &[&str]| tokens.iter().any(|token| token.is(words));
        let label = Label::of_column(heading, &tokens);
        Self {
            heading: heading.into(),
            thing: tokens
                .iter()
                .rfind(|token| token.class != Class::Mark && !token.is(&["id", "name", "名", "称"]))
                .map(|token| token.key),
            content: content(&tokens, first_cells, is_first),
            measure: measure(&tokens),
            scale: heading_scale(heading),
            is_share: is_share(&tokens),
            is_in_percent: has(PERCENT) && first_cells.iter().any(|cell| is_too_large_for_fraction(cell)),
            is_count: is_count(heading, &tokens, &label),
            is_cost: has(COSTS),
            is_per_unit: has(&["per"]),
            names_plan: has(PLAN),
            names_total: has(TOTAL),
            names_mean: has(&["average", "per", "hourly", "daily", "weekly", "monthly", "均"]),
            names_only_base: names_only_base(heading, &tokens),
            is_last_period: false,
            label,
        }
    }

    pub fn holds_values(&self) -> bool {
        self.content == Content::Values
    }
}

/// Beside `Week before`, the column `Last week` is the period of the report, unless the table has `This week` too.
pub fn date_last_period(columns: &mut [Column]) {
    let is_last = |column: &Column| column.label.period.is_previous() && has_any(&column.heading, &["last"]);
    let is_before = |column: &Column| column.label.period.is_previous() && has_any(&column.heading, &["before"]);
    let has_present = columns.iter().any(|column| column.label.period.relative == Relative::Current);
    if has_present || !columns.iter().any(is_before) {
        return;
    }
    for column in columns.iter_mut().filter(|column| is_last(column) && !is_before(column)) {
        column.label.period.relative = Relative::Unsaid;
        column.label.period.lag = None;
        column.is_last_period = true;
    }
}

/// `churn_rate` is a share, and `hourly_rate` and `Margin ($)` are not.
fn is_share(heading: &[Token]) -> bool {
    let has = |words: &[&str]| heading.iter().any(|token| token.is(words));
    let is_price = heading.windows(2).any(|two| two[0].is(PRICED) && two[1].is(&["rate"]))
        || heading.windows(3).any(|three| three[0].is(&["rate"]) && three[1].is(&["per"]) && three[2].is(PRICED));
    has(PERCENT) || (has(SHARE) && !is_price && !has(MONEY))
}

fn is_too_large_for_fraction(cell: &str) -> bool {
    cell.parse().is_ok_and(|value: f64| value.abs() >= MAX_FRACTION)
}

/// The last noun decides: `total_orders` and `orders_shipped` count, and `order_total` and `unit_sales` do not.
fn is_count(heading: &str, tokens: &[Token], label: &Label) -> bool {
    let has = |words: &[&str]| tokens.iter().any(|token| token.is(words));
    if !has(COUNTS) || has(&["average", "value", "amount", "price", "cost", "per"]) {
        return false;
    }
    let is_noun = |token: &&Token| {
        label.keys().any(|key| key == token.key) && ![PLAN, CHANGE, DIFFERENCE].iter().any(|words| token.is(words))
    };
    let Some(last) = tokens.iter().rfind(is_noun) else { return false };
    // A noun that only describes the next one is in the singular. Chinese has no plural to tell by.
    let may_describe =
        |token: &Token| token.class == Class::Unspaced || is_any(&heading[token.range.clone()], &["order", "unit"]);
    let has_counted_noun = tokens.iter().any(|token| token.is(COUNTS) && !may_describe(token));
    let has_number_of = has(&["n", "num", "number", "count"]);
    last.is(COUNTS) || last.is(&["数", "量"]) || has_number_of || (has_counted_noun && !last.is(AMOUNTS))
}

fn names_only_base(heading: &str, tokens: &[Token]) -> bool {
    let [(span, period)] = &period::find(heading, tokens)[..] else { return false };
    period.is_dated() && tokens[..span.start].last().is_some_and(|token| token.is(&["versus", "against"]))
}

pub fn measure(heading: &[Token]) -> Measure {
    let has = |words: &[&str]| heading.iter().any(|token| token.is(words));
    let has_direction = |way| heading.iter().any(|token| wording::direction(&token.word, false) == Some(way));
    // `Over 90 days` and `Short term` are no changes, and `Increase (decrease)` is signed.
    let is_change = has(PLAN) || !has(&["over", "under", "above", "below", "short", "up", "down", "higher", "lower"]);
    // `Against standard` is a gap, and `Goals against` is none.
    let is_gap = matches!(heading, [first, base, ..] if first.is(&["against"]) && base.class == Class::Word);
    match (has_direction(Direction::Up), has_direction(Direction::Down)) {
        (true, _) if is_change => Measure::Change(Direction::Up),
        (false, true) if is_change => Measure::Change(Direction::Down),
        _ if has(CHANGE) || ((is_gap || has(&["versus"])) && !has(COSTS)) => Measure::Change(Direction::Up),
        _ if is_gap || has(DIFFERENCE) => Measure::Difference,
        // `Limit (%)` is a limit, and `% of limit` is not.
        _ if has(&["limit"]) && !has(&["of", "used", "share", "attainment"]) => Measure::Plan,
        _ if has(PLAN) && (!has(SHARE) || is_planned_rate(heading)) => Measure::Plan,
        _ => Measure::Actual,
    }
}

/// `Target (%)`, `margin_target` and `target_rate` are plans. `% of target` and `On target (%)` tell how one was met.
fn is_planned_rate(heading: &[Token]) -> bool {
    let name = heading.split(|token| token.is(&["("])).next().unwrap_or_default();
    match name {
        [plan] => plan.is(&["target"]),
        [plan, rate] if plan.is(PLAN) => rate.is(&["rate", "margin"]),
        [.., rate, plan] => rate.is(&["rate", "margin"]) && plan.is(PLAN),
        [] => false,
    }
}

fn content(heading: &[Token], cells: &[&str], is_first: bool) -> Content {
    let filled: Vec<_> = cells.iter().filter(|cell| !is_blank(cell)).collect();
    let words: Vec<_> = heading.iter().filter(|token| token.class != Class::Mark).map(|token| &*token.word).collect();
    let words = words.strip_prefix(&["iso"]).or(words.strip_prefix(&["fiscal"])).unwrap_or(&words);
    let are_integers = filled.iter().all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    let part = match words {
        [unit] | [unit, "no" | "num" | "number"] => {
            [("year", YEAR), ("quarter", QUARTER), ("month", MONTH), ("week", WEEK)]
                .into_iter()
                .find_map(|(name, part)| (name == *unit).then_some(part))
        }
        _ => None,
    };
    match (part, words) {
        _ if filled.is_empty() => Content::Values,
        (Some(part), _) => Content::Periods(part),
        _ if 2 * filled.iter().filter(|cell| is_number(cell)).count() < filled.len() => Content::Labels,
        (_, [.., thing, "id" | "no" | "code"]) if are_integers => Content::Ids((*thing).into()),
        (_, ["id"]) if are_integers => Content::Ids("id".into()),
        (_, [thing]) if are_integers && is_first && KINDS_OF_ROW.contains(thing) => Content::Ids((*thing).into()),
        _ if is_first && filled.iter().all(|cell| is_year(cell)) && filled.len() > 1 => Content::Periods(YEAR),
        _ => Content::Values,
    }
}

pub fn is_blank(cell: &str) -> bool {
    !cell.contains(char::is_alphanumeric) || matches!(cell, "NULL" | "null" | "n/a" | "N/A" | "nm" | "NM")
}

pub fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
}

/// One number, with no more than a sign, a currency and a short unit.
pub fn is_number(cell: &str) -> bool {
    const MAX_UNIT_BYTES: usize = 10;
    let Some(start) = cell.find(|c: char| c.is_ascii_digit()) else { return false };
    let (lead, rest) = cell.split_at(start);
    let unit = rest.trim_start_matches(|c: char| c.is_ascii_digit() || ",. '\u{a0}\u{202f}".contains(c));
    let currency = lead.trim_matches(|c: char| !c.is_alphabetic());
    let is_word =
        unit.starts_with(['年', '月', '周', '号', '季']) || (unit.starts_with(char::is_uppercase) && unit.len() > 3);
    matches!(currency, "" | "US" | "USD" | "EUR" | "GBP" | "RMB" | "CNY" | "HK" | "A" | "C")
        && (currency.len() != 1 || lead.contains('$'))
        && !lead.contains('#')
        && unit.len() <= MAX_UNIT_BYTES
        && !unit.contains(|c: char| c.is_ascii_digit())
        && !is_word
}
