//! Amounts in hundredths of a currency: `18p`, `99 cents`, `5分钱`.
//!
//! A source may give such an amount as 0.18 or as 18, so it has two readings.

use super::{Cursor, Number, Unit};
use crate::words::has_any;

/// The unit of the reading that keeps the digits as written. It fits a bare 18, and not `$18`.
const HUNDREDTHS: Unit = Unit::Money('¢');
const NAMES: [(&[&str], char); 4] = [
    (&["cents", "cent", "¢", "美分"], '$'),
    (&["euro cents", "euro cent", "欧分"], '€'),
    (&["pence", "便士"], '£'),
    (&["分钱"], '¥'),
];
/// Before a `p`, these count the lines of a video.
const RESOLUTIONS: [f64; 6] = [360.0, 480.0, 720.0, 1080.0, 1440.0, 2160.0];
/// A bare `分` is a point or a minute, unless one of these stands shortly before it.
const PRICES: [&str; 5] = ["成本", "费", "单价", "价格", "元"];
const PRICE_REACH: usize = 36;

/// The likelier and the other reading of a plain `number`, if such a unit comes next.
pub fn read(here: &mut Cursor, number: Number) -> Option<(Number, Number)> {
    if number.unit != Unit::Plain {
        return None;
    }
    let in_whole_units = |sign: char| number.times(0.01).of(Unit::Money(sign));
    if let Some(sign) = here.attempt(|here| pence(here, number)).or_else(|| here.attempt(named)) {
        return Some((in_whole_units(sign), number.of(HUNDREDTHS)));
    }
    may_be_fen(*here).then(|| (number, in_whole_units('¥')))
}

fn named(here: &mut Cursor) -> Option<char> {
    here.eat_any(&[" ", "-", "\u{a0}", "\u{202f}"]);
    NAMES.iter().find_map(|(names, sign)| here.eat_any(names).map(|_| *sign))
}

/// `18p`, but not `5p.m.` or `720p`.
fn pence(here: &mut Cursor, number: Number) -> Option<char> {
    here.eat("p")?;
    let goes_on = here.byte(0).is_ascii_alphanumeric() || here.rest().starts_with(".m");
    (!goes_on && !number.is_spelled && !RESOLUTIONS.contains(&number.value)).then_some('£')
}

fn may_be_fen(here: Cursor) -> bool {
    let Some(rest) = here.rest().strip_prefix('分') else { return false };
    let before = here.before();
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(PRICE_REACH))..];
    !rest.starts_with(['钟', '之']) && has_any(near, &PRICES)
}
