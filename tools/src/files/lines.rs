//! Finds the lines of a text that match a pattern, as a person would who reads the text and does not see its layout.

use std::borrow::Cow;
use std::ops::Range;

use regex::{Regex, RegexBuilder};

use super::pdf_pages::PAGE_MARK;
use super::typography::{needs_no_space, plain, plain_sign};

/// A match may run over this many lines of text.
const MAX_WRAPPED_LINES: usize = 3;
/// Parts of a pattern that match nearly anything, and so would tie unrelated lines together.
const WILDCARDS: [&str; 4] = [".*", ".+", ".{", "[^"];

pub struct Pattern {
    as_written: Regex,
    /// For text that has been through [`plain`].
    plain: Regex,
    has_wildcard: bool,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, regex::Error> {
        let build = |pattern: &str| RegexBuilder::new(pattern).case_insensitive(true).build();
        let as_written = build(pattern)?;
        let plain = build(&pattern.chars().map(plain_sign).collect::<String>()).unwrap_or_else(|_| as_written.clone());
        Ok(Self { as_written, plain, has_wildcard: WILDCARDS.iter().any(|wildcard| pattern.contains(wildcard)) })
    }

    /// About where in `line` the match begins, if the line matches by itself.
    pub fn start_in(&self, line: &str) -> Option<usize> {
        let start = |regex: &Regex, line: &str| regex.find(line).map(|found| found.start());
        start(&self.as_written, line).or_else(|| start(&self.plain, &plain(line)))
    }

    /// The lines of each match, in order. A range has several lines where a phrase wraps.
    pub fn matches(&self, lines: &[&str]) -> Vec<Range<usize>> {
        // The lines of a PDF are only its layout. Those of a log or a table each stand for themselves.
        let is_pdf = lines.iter().any(|line| line.starts_with(PAGE_MARK));
        let mut found = Vec::new();
        // The lines just before this one, on none of which a match is known to begin.
        let mut before: Vec<(usize, Cow<str>)> = Vec::new();
        for (number, line) in lines.iter().enumerate() {
            let plain_line = plain(line);
            let matches_alone =
                self.as_written.is_match(line) || (!plain_line.is_empty() && self.plain.is_match(&plain_line));
            let may_wrap = !plain_line.is_empty() && (!self.has_wildcard || (is_pdf && !line.contains('\t')));
            // A sentence goes on over a gap or the end of a page.
            if !matches_alone && is_pdf && (plain_line.is_empty() || line.starts_with(PAGE_MARK)) {
                continue;
            }
            if may_wrap {
                before.push((number, plain_line));
                if let Some(first) = self.start_of_wrapped(&before) {
                    found.push(first..number + 1);
                    before.drain(..before.len() - 1);
                } else if before.len() == MAX_WRAPPED_LINES {
                    before.remove(0);
                }
            }
            if matches_alone {
                found.push(number..number + 1);
            }
            if matches_alone || !may_wrap {
                before.clear();
            }
        }
        found
    }

    /// The number of the line on which a match begins that ends on the last of `lines`, ahead of that line's own match.
    fn start_of_wrapped(&self, lines: &[(usize, Cow<str>)]) -> Option<usize> {
        let last = lines.last()?.1.trim_start();
        let own_start = self.plain.find(last).map_or(last.len(), |own| own.start());
        let wraps_in = |text: String| {
            let last_start = text.len() - last.len();
            let ends = last_start..=last_start + own_start;
            self.plain.find_iter(&text).any(|found| found.start() < last_start && ends.contains(&found.end()))
        };
        let matches_from = |first: &usize| {
            let lines = &lines[*first..];
            // The hyphen belongs to `third-party`, and not to `termi-nation`.
            let has_hyphen = lines.iter().any(|(_, line)| line.ends_with('-'));
            wraps_in(joined(lines, true)) || (has_hyphen && wraps_in(joined(lines, false)))
        };
        (0..lines.len() - 1).rev().find(matches_from).map(|first| lines[first].0)
    }
}

fn joined(lines: &[(usize, Cow<str>)], keeps_hyphens: bool) -> String {
    let mut text = String::new();
    for (_, line) in lines {
        let line = if text.is_empty() { line } else { line.trim_start() };
        let is_split_word = text.strip_suffix('-').is_some_and(|start| start.ends_with(char::is_alphanumeric));
        if is_split_word && !keeps_hyphens && line.starts_with(char::is_alphabetic) {
            text.pop();
        }
        let is_chinese = text.ends_with(needs_no_space) || line.starts_with(needs_no_space);
        if !text.is_empty() && !is_split_word && !is_chinese {
            text.push(' ');
        }
        text += line;
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// The first and the last line of each match, from 1.
    fn found(pattern: &str, text: &str) -> Vec<(usize, usize)> {
        let matches = Pattern::new(pattern).unwrap().matches(&Vec::from_iter(text.lines()));
        matches.into_iter().map(|lines| (lines.start + 1, lines.end)).collect()
    }

    #[test]
    fn typography_does_not_hide_a_phrase() {
        for (pattern, line) in [
            ("change of control", "CHANGE\u{A0}OF  **Control**"),
            ("buyer's \"office\"", "Buyer’s “o\u{FB03}ce”"),
            ("buyer’s", "buyer's"),
            ("force majeure event", "a *force majeure* event"),
            ("non-compete", "non\u{2011}com\u{AD}pete"),
            ("ÜBERGABE", "übergabe"),
            ("违约金30", "违 约 金３０"),
            (r"^  a\*\*b$", "  a**b"),
        ] {
            assert_eq!(found(pattern, line), [(1, 1)], "{pattern}");
        }
    }

    #[test]
    fn code_is_matched_as_it_is_written() {
        assert_eq!(found("^def", "def a():\n    def b(*c):\n\tdef d():"), [(1, 1)]);
        assert_eq!(found("23", "2*3\n2-\n3"), []);
    }

    #[test]
    fn a_phrase_is_found_where_it_wraps() {
        assert_eq!(found("change of control", "Intro\non a change\nof\ncontrol, we\nleave"), [(2, 4)]);
        assert_eq!(found("termination|third-party", "termi-\nnation\nby a third-\nparty"), [(1, 2), (3, 4)]);
        assert_eq!(found("不可抗力", "因不可\n抗力"), [(1, 2)]);
        assert_eq!(found("force majeure", "[PDF page 1]\nforce\n\n[PDF page 2]\nmajeure"), [(2, 5)]);
        assert_eq!(found("force majeure", "force\n\nmajeure"), []);
    }

    #[test]
    fn a_phrase_that_wraps_is_found_beside_another_match() {
        let text = "First a change of control.\nThen a change of\ncontrol. And a third change of\ncontrol here.";
        assert_eq!(found("change of control", text), [(1, 1), (2, 3), (3, 4)]);
        assert_eq!(found("change of control", "a change of\ncontrol, or a change of control"), [(1, 2), (2, 2)]);
        assert_eq!(found("(a )?change", "on a\nchange"), [(2, 2)]);
    }

    #[test]
    fn a_wildcard_runs_over_lines_only_in_the_prose_of_a_pdf() {
        assert_eq!(found("end.*notice", "[PDF page 1]\nmay end it\non notice"), [(2, 3)]);
        assert_eq!(found("end.*notice", "[PDF page 1]\nend\t1\nnotice\t2"), []);
        assert_eq!(found("error.*disk", "error: network\ninfo: disk"), []);
        assert_eq!(found(".*notice", "[PDF page 1]\nmay end it\non notice"), [(3, 3)]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn a_phrase_is_found_once_at_any_width(words in 0..30usize, width in 1..12usize) {
            let text = format!("{}change of control{}", "lorem ".repeat(words), " ipsum".repeat(words));
            let words = Vec::from_iter(text.split(' '));
            let wrapped = Vec::from_iter(words.chunks(width).map(|line| line.join(" "))).join("\n");
            prop_assert_eq!(found("change of control", &wrapped).len(), 1);
        }
    }
}
