//! Literals that restate a source's number at another scale, such as 35000 for 3.5 under `目标(万元)`.

use super::arithmetic::Literal;
use crate::ledger::{Entry, Key, Ledger, Page};
use crate::read::{CENTS, Style, Unit};
use crate::trace::precision::significant_digits;
use crate::words::has_any;

const SCALES: [f64; 5] = [1e3, 1e4, 1e6, 1e8, 1e9];
/// For each scale, this many of the sources' numbers are looked at.
const MAX_CANDIDATES: usize = 32;
/// Scales that a heading may state without brackets.
const HEADING_SCALES: [(&str, f64); 7] =
    [("'000", 1e3), ("’000", 1e3), ("千元", 1e3), ("百万", 1e6), ("千万", 1e7), ("万", 1e4), ("亿", 1e8)];
#[rustfmt::skip]
const MONEY: [&str; 16] = [
    "usd", "eur", "gbp", "cny", "rmb", "yuan", "dollars", "euros", "price", "cost", "budget", "revenue", "amount", "元",
    "金额", "预算",
];

pub fn is_restated(literal: &Literal, ledger: &Ledger) -> bool {
    let value = literal.number.value;
    let has = |value: f64, fits: &dyn Fn(&Entry, &Page, Unit) -> bool| {
        ledger.between(value, value).take(MAX_CANDIDATES).any(|entry| match entry.key {
            Key::Number(_, unit @ (Unit::Plain | Unit::Money(_))) => {
                !ledger.is_year(entry) && fits(entry, ledger.page(entry), unit)
            }
            _ => false,
        })
    };
    // A short number such as 700 is too often a hundred times some price.
    let may_be_cents = value >= 1e4 || significant_digits(literal.number) >= 3;
    let under_scale = |scale: f64| {
        let fits = |entry: &Entry, page: &Page, _| is_bare(entry, page) && has_scale(entry, page, scale);
        has(value / scale, &fits) || has(value / scale / 100.0, &fits)
    };
    // The 3.5 of `3.5 万元`. A single digit is too easily met by chance, unless the query goes on to multiply it.
    let without_scale = |scale: f64| {
        let is_telling = significant_digits(literal.number) > 1 || literal.after == '*';
        is_telling && has(value * scale, &|entry, page, _| written_digits(entry, page) == Some(value))
    };
    let is_money = |entry: &Entry, page: &Page, unit| {
        let heading = page.heading(entry.range.start);
        unit != Unit::Plain || has_any(heading, &MONEY) || heading.contains(['$', '€', '£', '¥'])
    };
    let is_in_cents = |entry: &Entry, page: &Page, _| {
        has_any(page.heading(entry.range.start), CENTS) || page.inherited_scale(entry.range.start) == Some(0.01)
    };
    let is_in_percent = |entry: &Entry, page: &Page, _| {
        let heading = page.heading(entry.range.start);
        heading.contains('%') || has_any(heading, &["pct", "percent"])
    };
    // Taking the 1 off a factor such as 1.07 leaves noise in the last digits.
    let percent = |share: f64| (share * 1e11).round() / 1e9;
    let is_rate = || [value, (value - 1.0).abs()].into_iter().any(|share| has(percent(share), &is_in_percent));
    value > 0.0
        && (SCALES.into_iter().any(|scale| under_scale(scale) || without_scale(scale))
            || (may_be_cents && has(value / 100.0, &is_money))
            || has(value * 100.0, &is_in_cents)
            || (value < 2.0 && value != 1.0 && is_rate()))
}

/// Whether the number is written without a scale of its own.
fn is_bare(entry: &Entry, page: &Page) -> bool {
    page.text[entry.range.clone()].ends_with(|c: char| c.is_ascii_digit())
}

/// The value of the digits alone: 3.5 for `$3.5M`.
fn written_digits(entry: &Entry, page: &Page) -> Option<f64> {
    page.text[entry.range.clone()].trim_matches(|c: char| !c.is_ascii_digit()).replace(',', "").parse().ok()
}

/// Whether the number's heading states this scale, or its source does so for all columns.
fn has_scale(entry: &Entry, page: &Page, scale: f64) -> bool {
    let heading = page.heading(entry.range.start);
    let stated_in = |text: &str| {
        let listed = HEADING_SCALES.iter().find(|(mark, _)| text.contains(mark));
        listed.map(|&(_, scale)| scale).or_else(|| Style::of(text).scales.first().copied())
    };
    match stated_in(heading) {
        _ if page.has_full_value(entry.range.start) => false,
        Some(stated) => stated == scale,
        // The scale of another column is not this one's.
        None if !heading.is_empty() && stated_in(page.header()).is_some() => false,
        None => page.style.scales.contains(&scale),
    }
}
