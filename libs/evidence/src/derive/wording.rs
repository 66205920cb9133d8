//! What a sentence says about how its percentage was reckoned.

use super::formula::{Formula, Step, Term};
use super::is_derived;
use crate::draft::Draft;
use crate::words::{around, first_word, has_any, is_any, last_word};

const FROM: [&str; 4] = ["from", "von", "从", "由"];
#[rustfmt::skip]
const BEFORE_CHANGE: [&str; 24] = [
    "up", "down", "by", "rose", "fell", "grew", "dropped", "increased", "decreased", "declined", "jumped", "climbed",
    "gained", "lost", "added", "cut", "saved", "saving", "um", "+", "增长", "下降", "增加", "减少",
];
#[rustfmt::skip]
const AFTER_CHANGE: [&str; 13] = [
    "increase", "decrease", "rise", "fall", "drop", "decline", "growth", "gain", "higher", "lower", "more", "less",
    "fewer",
];

/// `from A to B` makes A the base, and a percentage that is said to be a change is no share of one level in another.
pub fn allows(formula: &Formula, target: &Term, draft: &Draft) -> bool {
    let [part, base] = formula.operands[..] else { return true };
    match formula.step {
        Step::Change => !follows(part, &FROM, draft) || follows(base, &FROM, draft),
        Step::Share if is_change(target, draft) => {
            // The part may be the change itself: `up $25 on $100`, `closed 12 of its 120 shops`.
            let start = draft.claims[base.at].range.start;
            let is_of_base = has_any(&draft.text[around(draft.text, start..start, 12).start..start], &["of"]);
            is_change(part, draft) || is_derived(&draft.claims[part.at]) || is_of_base || !is_level(part, base, draft)
        }
        _ => true,
    }
}

/// One of the two is where a change starts or ends, or what the other is held against.
fn is_level(part: &Term, base: &Term, draft: &Draft) -> bool {
    let marks = ["to", "auf", "against", "versus", "vs", "with", "after", "到", "至"];
    [part, base].into_iter().any(|term| follows(term, &FROM, draft) || follows(term, &marks, draft))
}

fn is_change(term: &Term, draft: &Draft) -> bool {
    let after = &draft.text[draft.claims[term.at].range.end..];
    follows(term, &BEFORE_CHANGE, draft) || is_any(first_word(after.strip_prefix(' ').unwrap_or(after)), &AFTER_CHANGE)
}

fn follows(term: &Term, words: &[&str], draft: &Draft) -> bool {
    let before = &draft.text[..draft.claims[term.at].range.start];
    let before = before.strip_suffix(' ').unwrap_or(before);
    match last_word(before) {
        "" => words.iter().any(|word| before.ends_with(word)),
        word => is_any(word, words),
    }
}
