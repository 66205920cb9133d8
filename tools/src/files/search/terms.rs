//! Turns a text into the terms that are indexed, and a query into an FTS5 expression of such terms.
//!
//! FTS5 folds case and accents, and stems English. It cannot find the words of Chinese, Japanese or Thai, or the stems
//! of Korean, so each pair of neighbouring characters is a term.

use std::sync::LazyLock;

use guildhall_protocol::text::is_unspaced;
use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::files::typography::is_invisible;

/// A question has these whatever it is about. A query that has no other words keeps them.
const FILLERS: &str = "a about an and any are as at be been by can could did do does for from had has have how i if in \
    into is it its many me much my of on or our s should so than that the their them there these they this those to us \
    was we were what when where which who whom whose why will with would you your";
/// The same in Chinese. A longer one stands before its parts.
const CHINESE_FILLERS: &str = "请问 是多少 是什么 为什么 有哪些 有没有 怎么样 多少 什么 哪些 哪个 如何 怎么 是否 吗 呢";

#[derive(Debug, PartialEq)]
enum Word {
    Spaced(String),
    /// A run of characters that are indexed in pairs.
    Unspaced(Vec<char>),
}

/// The terms of a passage, with spaces between them.
pub fn of_text(text: &str) -> String {
    let mut terms = Vec::new();
    for word in words(text, true) {
        match word {
            Word::Spaced(word) => terms.push(word),
            // Each character begins a term, so a query of one character finds it as a prefix.
            Word::Unspaced(run) => terms.extend(pairs(&run).chain(run.last().map(char::to_string))),
        }
    }
    // A hyphen at the end of a line may have split one word, or stand between two.
    for (at, mark) in text.match_indices("-\n") {
        let start = text[..at].rsplit(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default();
        let end = text[at + mark.len()..].split(|sign: char| !sign.is_alphabetic()).next().unwrap_or_default();
        if !start.is_empty() && !end.is_empty() {
            terms.push(format!("{start}{end}"));
        }
    }
    terms.extend(ungrouped_numbers(text));
    terms.join(" ")
}

/// `1250` for `1,250.00`. The groups are terms too, since they may be the cells of a CSV file.
fn ungrouped_numbers(text: &str) -> impl Iterator<Item = String> {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:\b)[0-9]{1,3}(([,'’\u{A0}\u{202F}][0-9]{3})+|(\.[0-9]{3})+)(?-u:\b)").expect("a constant")
    });
    GROUPED.find_iter(text).map(|number| number.as_str().chars().filter(char::is_ascii_digit).collect())
}

/// An expression that any word of the query satisfies. Neighbouring words also count as a phrase, so a passage that has
/// them side by side ranks higher. `None` if the query has no word.
///
/// Each term is quoted and has only letters and digits, so nothing in a query is syntax.
pub fn expression(query: &str) -> Option<String> {
    let without_fillers = CHINESE_FILLERS.split(' ').fold(query.to_owned(), |query, filler| query.replace(filler, " "));
    let is_filler = |word: &str| FILLERS.split(' ').any(|filler| filler == word);
    alternatives(&without_fillers, is_filler).or_else(|| alternatives(query, |_| false))
}

fn alternatives(query: &str, is_filler: impl Fn(&str) -> bool) -> Option<String> {
    let mut phrases = Vec::from_iter(ungrouped_numbers(query).map(|number| format!("\"{number}\"")));
    // The last word that was no filler, and the fillers since.
    let mut lead: Option<String> = None;
    for word in words(&query.to_lowercase(), false) {
        match word {
            Word::Spaced(word) if is_filler(&word) => lead = lead.map(|lead| format!("{lead} {word}")),
            Word::Spaced(word) => {
                phrases.push(format!("\"{word}\""));
                phrases.extend(lead.map(|lead| format!("\"{lead} {word}\"")));
                lead = Some(word);
            }
            Word::Unspaced(run) => {
                lead = None;
                match run[..] {
                    [only] => phrases.push(format!("\"{only}\"*")),
                    _ => phrases.extend(pairs(&run).map(|pair| format!("\"{pair}\""))),
                }
            }
        }
    }
    phrases.sort();
    phrases.dedup();
    (!phrases.is_empty()).then(|| phrases.join(" OR "))
}

fn pairs(run: &[char]) -> impl Iterator<Item = String> {
    run.windows(2).map(String::from_iter)
}

/// In a document, a space or a line end within Chinese is layout, so a run goes on over it. In a query it parts words.
fn words(text: &str, runs_go_over_spaces: bool) -> Vec<Word> {
    let mut words = Vec::new();
    let mut goes_on = false;
    for sign in text.nfkc().filter(|sign| !is_invisible(*sign) && !is_loose_mark(*sign)) {
        // FTS5 does not fold the Turkish forms of `i`.
        let sign = if matches!(sign, 'İ' | 'ı') { 'i' } else { sign };
        if !sign.is_alphanumeric() {
            goes_on &= runs_go_over_spaces && sign.is_whitespace() && matches!(words.last(), Some(Word::Unspaced(_)));
            continue;
        }
        match (words.last_mut().filter(|_| goes_on), is_indexed_in_pairs(sign)) {
            (Some(Word::Unspaced(run)), true) => run.push(sign),
            (Some(Word::Spaced(word)), false) => word.push(sign),
            (_, true) => words.push(Word::Unspaced(vec![sign])),
            (_, false) => words.push(Word::Spaced(sign.into())),
        }
        goes_on = true;
    }
    words
}

/// Chinese, Japanese, Korean and Thai.
fn is_indexed_in_pairs(sign: char) -> bool {
    is_unspaced(sign) || matches!(sign, '\u{AC00}'..='\u{D7A3}' | '\u{E01}'..='\u{E46}')
}

/// An accent that composes with no letter, as the dot of a lower-case `İ`, or a Thai mark. It must not end a word.
fn is_loose_mark(sign: char) -> bool {
    matches!(sign, '\u{300}'..='\u{36F}' | '\u{E31}' | '\u{E34}'..='\u{E3A}' | '\u{E47}'..='\u{E4E}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chinese_is_indexed_in_pairs_over_line_ends_but_not_over_punctuation() {
        assert_eq!(of_text("违约\n金。按ＵＳＤ计"), "违约 约金 金 按 USD 计");
    }

    #[test]
    fn a_word_that_a_line_end_splits_is_also_indexed_whole() {
        assert_eq!(of_text("termi-\nnation, 3-\n4"), "termi nation 3 4 termination");
    }

    #[test]
    fn a_question_asks_for_its_words_and_their_phrases() {
        let expression = |query| expression(query).unwrap();
        assert_eq!(expression("What is a change of control?"), r#""change of control" OR "change" OR "control""#);
        assert_eq!(expression("请问违约金是多少 税"), r#""税"* OR "约金" OR "违约""#);
        assert_eq!(expression("The Who"), r#""the who" OR "the" OR "who""#);
    }

    #[test]
    fn signs_alone_are_no_query() {
        assert_eq!(expression(" \"*\" - "), None);
    }
}
