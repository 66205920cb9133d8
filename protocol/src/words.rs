//! Matching texts by their words, in English and Chinese.

use std::collections::{BTreeMap, BTreeSet};

use crate::text::is_unspaced;

/// One shared word is chance, unless it is the name.
const LEAST_SHARED: usize = 2;
const READ_CHARS: usize = 2_000;
/// Words that any goal and any description may have.
const COMMON: &str = "the and for with from that this these those when whenever what which who how are was will can \
    any all each its their them they you your use used using user users skill skills also into about such like should \
    need needs want wants ask asks asked make help helps file files task tasks work write writing create creating \
    find answer goal deliverable not has have one new other more then than out 使用 用户 需要 可以 进行 一个 技能 任务 用于";

/// Words without a plural's ending. Chinese has no spaces, so each pair of its letters counts as one.
pub fn terms(text: &str) -> BTreeSet<String> {
    let text = text.chars().take(READ_CHARS).collect::<String>().to_lowercase();
    let words = text.split(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter));
    let words = words.filter(|word| word.chars().count() >= 3 && !word.bytes().all(|byte| byte.is_ascii_digit()));
    let pairs = text.chars().zip(text.chars().skip(1)).filter(|(a, b)| is_unspaced(*a) && is_unspaced(*b));
    let mut terms: BTreeSet<String> = words.map(Into::into).chain(pairs.map(|(a, b)| format!("{a}{b}"))).collect();
    COMMON.split_whitespace().for_each(|word| _ = terms.remove(word));
    terms.into_iter().map(|term| term.strip_suffix('s').map(Into::into).unwrap_or(term)).collect()
}

/// The words in their order, with a space on each side.
fn as_phrase(text: &str) -> String {
    let text = text.chars().take(READ_CHARS).collect::<String>().to_lowercase();
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |phrase, word| phrase + word.strip_suffix('s').unwrap_or(word) + " ")
}

/// A name such as `go` counts only where it is called a skill.
fn is_named(name: &str, phrase: &str) -> bool {
    let own = as_phrase(name);
    let is_telling = !terms(name).is_empty() || name.contains('-');
    own != " " && phrase.contains(&if is_telling { own } else { own + "skill " })
}

/// The names whose descriptions share words with `text`, with their scores, the best first. A word scores 1,000, divided
/// by how many of the descriptions have it.
pub fn fitting<'a>(described: impl Iterator<Item = (&'a String, &'a str)>, text: &str) -> Vec<(&'a String, usize)> {
    let wanted = terms(text);
    let phrase = as_phrase(text);
    let shared = |(name, description): (&'a String, &str)| (name, &terms(&format!("{name} {description}")) & &wanted);
    let shared: Vec<_> = described.map(shared).collect();
    let mut having: BTreeMap<&String, usize> = BTreeMap::new();
    shared.iter().flat_map(|(_, terms)| terms).for_each(|term| *having.entry(term).or_default() += 1);
    let scored = shared.iter().filter_map(|(name, shared)| {
        let is_named = is_named(name, &phrase);
        let score = shared.iter().map(|term| 1000 / having[term]).sum::<usize>() + if is_named { 2000 } else { 0 };
        (is_named || shared.len() >= LEAST_SHARED).then_some((std::cmp::Reverse(score), *name))
    });
    scored.collect::<BTreeSet<_>>().into_iter().map(|(score, name)| (name, score.0)).collect()
}

/// `text` made fit for comparing: in lower case, on one line, and without `*` or curled apostrophes.
pub fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace(['*', '\u{200b}'], "").replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// As whole words, so that "secure" does not hold "cure".
pub fn holds(text: &str, phrase: &str) -> bool {
    let joins = |letter: Option<char>| letter.is_some_and(|letter| letter.is_alphanumeric() && !is_unspaced(letter));
    let is_whole = |(at, _): (usize, &str)| {
        let goes_back = joins(phrase.chars().next()) && joins(text[..at].chars().next_back());
        let goes_on = joins(phrase.chars().next_back()) && joins(text[at + phrase.len()..].chars().next());
        !goes_back && !goes_on
    };
    text.match_indices(phrase).any(is_whole)
}
