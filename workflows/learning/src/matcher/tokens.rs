//! A goal or a step, as the words that carry its meaning.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const SMALL_NUMBERS: &str = "two three four five six seven eight nine ten eleven twelve";
const NUMERALS: &str = "零一二两三四五六七八九十百千万";
/// These words change no work.
const FILLERS: &str = "the a an please pls kindly 的 吧 呢";

static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let letter = r"[\p{L}\p{N}--\p{Han}]";
    let file = format!(r"(?:{letter}|[_./-])+\.[A-Za-z][A-Za-z0-9]{{1,4}}(?-u:\b)");
    let code = format!(
        r"[0-9]{{1,3}}(?:,[0-9]{{3}})+(?:\.[0-9]+)?|(?:{letter}+[_-])*{letter}*[0-9]{letter}*(?:[_./:-][0-9]{letter}*)*"
    );
    let word = format!(r"{letter}+(?:_{letter}+)*");
    Regex::new(&format!(r"(?<file>{file})|(?<code>{code})|{word}|[{NUMERALS}]+|\p{{Han}}|-[0-9]+|[\p{{S}}%&*#!/-]=?"))
        .expect("a constant")
});

static COURTESIES: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"(?:hi|hey|hello|please|(?:can|could|would) you)(?-u:\b)|你好|麻烦你?|请你?帮我|帮我|帮忙|请";
    let after = r"(?-u:\b)(?:thanks|thank you|thx|cheers|ta)|谢谢你?|多谢|辛苦了";
    Regex::new(&format!(r"(?im)\A(?:\s*(?:{before})[\s,，!！]*)+|(?:{after})[\s.!。！]*$|['’]s(?-u:\b)|一下|!(?:\s|$)"))
        .expect("a constant")
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// Letters or signs, with digits: a date, a quarter, a version, an id.
    Code,
    Month,
    Weekday,
    File,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    /// A form that is the same for all of the token's spellings.
    pub key: String,
    pub kind: Kind,
    pub at: Range<usize>,
}

pub fn is_among(word: &str, words: &str) -> bool {
    words.split_whitespace().any(|own| own == word || own.len() >= 8 && one_spelling(own.into()) == word)
}

/// The name among `names` that `word` is, or is short for.
fn in_full(word: &str, mut names: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let is_short = |name: &str| name.starts_with(word) && (word.len() == 3 || is_among(word, "sept tues thur thurs"));
    names.find(|name| *name == word || is_short(name) && !is_among(word, "sat sun"))
}

pub fn month(word: &str) -> Option<&'static str> {
    in_full(word, guildhall_text::months::english())
}

/// British or American, and with a doubled letter or without.
fn one_spelling(word: String) -> String {
    match word.len() {
        _ if word == "&" => "and".into(),
        0..8 => word,
        _ => {
            let mut letters: Vec<char> = word.replace("iz", "is").replace("yz", "ys").chars().collect();
            letters.dedup();
            letters.into_iter().collect()
        }
    }
}

pub fn of(text: &str) -> Vec<Token<'_>> {
    let courtesies: Vec<Range<usize>> = COURTESIES.find_iter(text).map(|found| found.range()).collect();
    let blanked = courtesies.iter().fold(text.to_owned(), |mut blanked, at| {
        blanked.replace_range(at.clone(), &" ".repeat(at.len()));
        blanked
    });
    let token = |found: regex::Captures| {
        let at = found.get(0)?.range();
        let key = text[at.clone()].to_lowercase();
        let is_number = key.chars().all(|sign| sign.is_ascii_digit() || ",.".contains(sign) || NUMERALS.contains(sign))
            || is_among(&key, SMALL_NUMBERS);
        let is_digit = |sign: char| sign.is_ascii_digit();
        let is_between_numbers =
            text[..at.start].trim_end().ends_with(is_digit) && text[at.end..].trim_start().starts_with(is_digit);
        let (kind, key) = match (month(&key), in_full(&key, WEEKDAYS.split(' '))) {
            _ if is_among(&key, "- /") && !is_between_numbers => return None,
            _ if is_among(&key, FILLERS) && (key != "a" || at.start == 0 || &text[at.clone()] == "a") => return None,
            _ if is_number => (Kind::Number, key),
            _ if found.name("file").is_some() => (Kind::File, key),
            _ if found.name("code").is_some() => (Kind::Code, key),
            (Some(month), _) => (Kind::Month, month.into()),
            (_, Some(day)) => (Kind::Weekday, day.into()),
            _ => (Kind::Word, one_spelling(key)),
        };
        Some(Token { text: &text[at.clone()], key, kind, at })
    };
    TOKENS.captures_iter(&blanked).filter_map(token).collect()
}
