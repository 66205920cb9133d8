//! Words, and the bounded stretches of text in which they are looked for.

use std::ops::Range;

/// No word in any of our lists is longer.
const MAX_WORD_BYTES: usize = 16;

/// A letter of a script that puts spaces between words and numbers.
pub fn is_letter(c: char) -> bool {
    c.is_ascii_alphabetic() || (!c.is_ascii() && !is_unspaced(c) && c.is_alphabetic())
}

/// Thai, kana, Han or Hangul.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{e7f}' | '〇' | '\u{3041}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Runs of letters and digits with their offsets. In a script without spaces each character is a word.
pub fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let in_word = |c: char| c.is_ascii_digit() || is_letter(c);
    let mut at = 0;
    std::iter::from_fn(move || {
        let (skipped, first) = text[at..].char_indices().find(|&(_, c)| in_word(c) || is_unspaced(c))?;
        let start = at + skipped;
        let rest = &text[at + skipped..];
        at = start
            + if is_unspaced(first) { first.len_utf8() } else { rest.find(|c| !in_word(c)).unwrap_or(rest.len()) };
        Some((start, &text[start..at]))
    })
}

/// A word in lower case, kept on the stack since one is made for each word of each source. Too long a word is empty.
#[derive(Clone, Copy)]
pub struct Lower {
    bytes: [u8; MAX_WORD_BYTES],
    length: usize,
}

impl Lower {
    pub fn new(word: &str) -> Self {
        let mut bytes = [0; MAX_WORD_BYTES];
        let length = if word.len() > MAX_WORD_BYTES { 0 } else { word.len() };
        bytes[..length].copy_from_slice(&word.as_bytes()[..length]);
        bytes.make_ascii_lowercase();
        Self { bytes, length }
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

pub fn is_any(word: &str, list: &[&str]) -> bool {
    list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether `text` holds one of the listed words. Words of a script without spaces are found anywhere.
pub fn has_any(text: &str, list: &[&str]) -> bool {
    words(text).any(|(_, word)| is_any(word, list))
        || (!text.is_ascii() && list.iter().any(|listed| listed.starts_with(is_unspaced) && text.contains(listed)))
}

/// The letters at the start of `text`.
pub fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !is_letter(c)).unwrap_or(text.len())]
}

/// The letters at the end of `text`.
pub fn last_word(text: &str) -> &str {
    let letters = text.char_indices().rev().take(MAX_WORD_BYTES + 1).take_while(|&(_, c)| is_letter(c));
    &text[letters.last().map_or(text.len(), |(at, _)| at)..]
}

/// FNV-1a, whatever the case. Unlike the standard hasher, it is the same in every run and release.
pub fn fingerprint(text: &str) -> u64 {
    let mix = |hash: u64, c: char| (hash ^ c as u64).wrapping_mul(0x100_0000_01b3);
    let seed = 0xcbf2_9ce4_8422_2325;
    if text.is_ascii() {
        text.bytes().map(|byte| byte.to_ascii_lowercase().into()).fold(seed, mix)
    } else {
        text.chars().flat_map(char::to_lowercase).fold(seed, mix)
    }
}

/// The same for most forms of an English word: `review`, `reviews`, `reviewers`.
pub fn stem(word: &str) -> u64 {
    if word.bytes().any(|byte| byte.is_ascii_digit()) {
        return fingerprint(word);
    }
    let endings = ["ies", "ing", "es", "ed", "s", "e", "y"];
    let root =
        endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|root| root.len() > 2)).unwrap_or(word);
    fingerprint(&root[..root.ceil_char_boundary(6)])
}

/// The stems of the words that say what a text is about.
pub fn topics(text: &str) -> impl Iterator<Item = u64> {
    let telling = |word: &&str| !word.starts_with(|c: char| c.is_ascii_digit()) && !is_function_word(word);
    words(text).map(|(_, word)| word).filter(telling).map(stem)
}

#[rustfmt::skip]
pub fn is_function_word(word: &str) -> bool {
    matches!(
        Lower::new(word).as_str(),
        "a" | "about" | "according" | "across" | "after" | "against" | "ago" | "all" | "also" | "among" | "an" | "and"
            | "are" | "as" | "at" | "be" | "because" | "been" | "before" | "being" | "between" | "both" | "but" | "by"
            | "can" | "could" | "did" | "do" | "does" | "due" | "during" | "each" | "for" | "from" | "had" | "has"
            | "have" | "he" | "her" | "his" | "i" | "if" | "in" | "including" | "into" | "is" | "it" | "its" | "last"
            | "may" | "more" | "not" | "of" | "off" | "on" | "or" | "out" | "over" | "per" | "s" | "she" | "should"
            | "since" | "so" | "than" | "that" | "the" | "their" | "then" | "there" | "these" | "they" | "this"
            | "those" | "through" | "to" | "total" | "under" | "until" | "up" | "versus" | "vs" | "was" | "we"
            | "were" | "when" | "where" | "which" | "while" | "who" | "will" | "with" | "within" | "without"
            | "would" | "you" | "your"
    )
}

/// The words that say what a number counts, taken from the text after it: `armed guards` in `12 armed guards left`.
pub fn noun(after: &str) -> &str {
    let after = &after[..after.floor_char_boundary(60)];
    let after = after.strip_prefix('+').unwrap_or(after);
    let mut end = 0;
    for _ in 0..3 {
        let Some(rest) = after[end..].strip_prefix([' ', '-']) else { break };
        let word = first_word(rest);
        if word.is_empty() || is_function_word(word) {
            break;
        }
        end += 1 + word.len();
    }
    after.get(1..end).unwrap_or_default()
}

/// The line that holds `range`, up to `reach` bytes to each side.
pub fn line_around(text: &str, range: Range<usize>, reach: usize) -> Range<usize> {
    let wide = around(text, range.clone(), reach);
    let start = text[wide.start..range.start].rfind('\n').map_or(wide.start, |at| wide.start + at + 1);
    start..text[range.end..wide.end].find('\n').map_or(wide.end, |at| range.end + at)
}

/// Whether a byte is in one of the `ranges`, which must be in order.
pub fn is_within(ranges: &[Range<usize>], at: usize) -> bool {
    ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.start <= at)
}

pub fn around(text: &str, range: Range<usize>, reach: usize) -> Range<usize> {
    text.ceil_char_boundary(range.start.saturating_sub(reach))..text.floor_char_boundary(range.end + reach)
}
