//! Differences between two texts.
//!
//! `similar` is generic, so each crate that called it would compile its own copies of every algorithm. Only this
//! module calls it, with one type, and no function here is generic.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffTag, DiffableStr, TextDiff};

/// A run of `old` items that a run of `new` items replaces. One of the two may be empty.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What happens to a word between the old text and the new one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Keep,
    Delete,
    Insert,
}

/// A unified diff of the lines, under the names of the old and the new text. Past `time_limit` the diff is coarser.
pub fn unified([old_name, new_name]: [&str; 2], old: &str, new: &str, time_limit: Duration) -> String {
    let diff = TextDiff::configure().timeout(time_limit).diff_lines(old, new);
    diff.unified_diff().header(old_name, new_name).to_string()
}

/// The words and spaces of both texts, in reading order. Past `time_limit` the diff is coarser.
pub fn words<'a>(old: &'a str, new: &'a str, time_limit: Duration) -> Vec<(Change, &'a str)> {
    let old = old.tokenize_unicode_words();
    let new = new.tokenize_unicode_words();
    let mut words = Vec::new();
    for operation in TextDiff::configure().timeout(time_limit).diff_slices(&old, &new).ops() {
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            words.extend(old[old_range].iter().map(|word| (Change::Keep, *word)));
        } else {
            words.extend(old[old_range].iter().map(|word| (Change::Delete, *word)));
            words.extend(new[new_range].iter().map(|word| (Change::Insert, *word)));
        }
    }
    words
}

/// The edits that turn `old` into `new`. There is no time limit, so the result depends on the items alone.
pub fn edits(old: &[&str], new: &[&str]) -> Vec<Edit> {
    let diff = TextDiff::configure().diff_slices(old, new);
    let changed = diff.ops().iter().filter(|operation| operation.tag() != DiffTag::Equal);
    changed.map(|operation| Edit { old: operation.old_range(), new: operation.new_range() }).collect()
}

#[cfg(test)]
mod tests {
    use super::Change::{Delete, Insert, Keep};
    use super::*;

    const AMPLE: Duration = Duration::from_secs(600);

    #[test]
    fn lines_words_and_items_show_what_was_replaced() {
        assert_eq!(unified(["a", "b"], "x\ny\n", "x\nz\n", AMPLE), "--- a\n+++ b\n@@ -1,2 +1,2 @@\n x\n-y\n+z\n");
        assert_eq!(words("a cat", "a dog", AMPLE), [(Keep, "a"), (Keep, " "), (Delete, "cat"), (Insert, "dog")]);
        assert_eq!(edits(&["a", "b", "c"], &["a", "x", "y", "c"]), [Edit { old: 1..2, new: 1..3 }]);
    }
}
