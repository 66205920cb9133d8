//! Text without its escapes and bold marks, and with ASCII digits.

use std::borrow::Cow;
use std::ops::Range;

/// The zeros of the full-width, Arabic, Persian, Devanagari, Bengali and Thai digits.
const ZEROS: [char; 6] = ['０', '٠', '۰', '०', '০', '๐'];

pub struct Plain<'a> {
    pub text: Cow<'a, str>,
    shifts: Vec<Shift>,
}

/// One replacement.
struct Shift {
    plain: Range<usize>,
    original_end: usize,
}

impl<'a> Plain<'a> {
    pub fn new(original: &'a str) -> Self {
        let mut text = String::new();
        let mut shifts = Vec::new();
        let mut copied = 0;
        for (at, first) in original.char_indices() {
            if at < copied || (first.is_ascii() && !matches!(first, '\\' | '*' | '&')) {
                continue;
            }
            let Some((length, plain)) = replacement(&original[..at], first, &original[at..]) else { continue };
            text.push_str(&original[copied..at]);
            let start = text.len();
            text.extend(plain);
            copied = at + length;
            shifts.push(Shift { plain: start..text.len(), original_end: copied });
        }
        let text = if copied == 0 { original.into() } else { (text + &original[copied..]).into() };
        Self { text, shifts }
    }

    /// The place of `range` in the original, without the marks that were dropped at its ends.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let shifted = |at: usize, passed: usize| {
            self.shifts[..passed].last().map_or(at, |shift| shift.original_end + at - shift.plain.end)
        };
        let before_start = self.shifts.partition_point(|shift| shift.plain.end <= range.start);
        let before_end = self.shifts.partition_point(|shift| shift.plain.start < range.end);
        shifted(range.start, before_start)..shifted(range.end, before_end)
    }
}

/// How many bytes of `rest` to replace, and with what.
fn replacement(before: &str, first: char, rest: &str) -> Option<(usize, Option<char>)> {
    let is_between_digits = |length: usize| {
        before.ends_with(char::is_numeric)
            && rest.get(length..).is_some_and(|after| after.starts_with(char::is_numeric))
    };
    let single = |plain| Some((first.len_utf8(), Some(plain)));
    match first {
        '*' => (rest.starts_with("**") && !is_between_digits(2)).then_some((2, None)),
        '&' => [("&nbsp;", '\u{a0}'), ("&amp;", '&')]
            .into_iter()
            .find_map(|(entity, plain)| rest.starts_with(entity).then_some((entity.len(), Some(plain)))),
        '\\' => escape(rest).map(|(length, plain)| (length, Some(plain))),
        '％' | '٪' => single('%'),
        '．' | '٫' if is_between_digits(first.len_utf8()) => single('.'),
        '：' if is_between_digits(first.len_utf8()) => single(':'),
        '٬' => single(','),
        _ => ZEROS
            .iter()
            .find_map(|&zero| char::from_digit((first as u32).checked_sub(zero as u32)?, 10))
            .and_then(single),
    }
}

fn escape(rest: &str) -> Option<(usize, char)> {
    match *rest.as_bytes().get(1)? {
        b'n' => Some((2, '\n')),
        b't' | b'r' => Some((2, ' ')),
        b'u' => {
            let code = u32::from_str_radix(rest.get(2..6)?, 16).ok()?;
            // Half of a surrogate pair is part of an emoji or the like, never of a figure.
            Some((6, char::from_u32(code).unwrap_or(' ')))
        }
        mark @ (b'\\' | b'"' | b'\'' | b'/' | b'$' | b'%' | b'.' | b'-' | b'_' | b'~') => Some((2, mark.into())),
        _ => None,
    }
}
