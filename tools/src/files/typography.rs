//! Takes from a text what a reader does not see as a difference.

use std::borrow::Cow;
use std::sync::LazyLock;

use guildhall_protocol::text::is_unspaced;
use guildhall_protocol::words;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// A whole text in the form in which phrases are compared: as one would type it, in lower case, on one line, and
/// without Markdown's escapes or any space beside Chinese.
pub fn folded(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\\([[:punct:]])").expect("a constant"));
    let composed: String = text.nfkc().collect();
    let mut folded = String::with_capacity(text.len());
    for word in plain(&words::plain(&ESCAPE.replace_all(&composed, "$1"))).split_whitespace() {
        if !folded.is_empty() && !folded.ends_with(needs_no_space) && !word.starts_with(needs_no_space) {
            folded.push(' ');
        }
        folded += word;
    }
    folded
}

/// Chinese and Japanese letters, and their punctuation.
pub fn needs_no_space(sign: char) -> bool {
    is_unspaced(sign) || matches!(sign, '\u{3001}'..='\u{303F}' | '\u{FF01}'..='\u{FF1F}')
}

/// A line as one would type it: with single spaces and straight quotes, and without ligatures or marks of emphasis.
pub fn plain(line: &str) -> Cow<'_, str> {
    static EMPHASIS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\*\*+|\B\*\b|\b\*\B").expect("a constant"));
    let line = line.trim_end();
    let words = line.trim_start();
    if words.is_ascii() && !words.contains(['\t', '*', '<']) && !words.contains("  ") {
        return line.into();
    }
    let mut text = String::with_capacity(line.len());
    for word in EMPHASIS.replace_all(&words.replace("<br>", " "), "").split_whitespace() {
        let is_within_chinese = text.ends_with(is_unspaced) && word.starts_with(is_unspaced);
        if !text.is_empty() && !is_within_chinese {
            text.push(' ');
        }
        for sign in word.chars().filter(|sign| !is_invisible(*sign)) {
            match sign {
                '\u{FB00}'..='\u{FB04}' => text += ["ff", "fi", "fl", "ffi", "ffl"][sign as usize - 0xFB00],
                _ => text.push(plain_sign(sign)),
            }
        }
    }
    // `^def` must not match an indented line.
    text.insert_str(0, &line[..line.len() - words.len()]);
    text.into()
}

/// A soft hyphen, or a space or joiner with no width.
pub fn is_invisible(sign: char) -> bool {
    matches!(sign, '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}' | '\u{FEFF}')
}

pub fn plain_sign(sign: char) -> char {
    /// From a letter or digit of full width to its ASCII form.
    const FULL_WIDTH: u32 = 0xFEE0;
    match sign {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '\u{2010}'..='\u{2013}' => '-',
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => char::from_u32(sign as u32 - FULL_WIDTH).unwrap_or(sign),
        _ => sign,
    }
}
