//! Cuts a document's text into passages, and says where in its file a passage stands.
//!
//! A passage is known by the offset at which it begins. Its end follows from the text.

use std::borrow::Cow;
use std::ops::Range;

use guildhall_protocol::text::{excerpt, is_unspaced};

use crate::files::mail::HEADING as ATTACHMENT;
use crate::files::pdf_pages::PAGE_MARK;
use crate::sql_types::has_extension;

pub const MAX_PASSAGE_BYTES: usize = 800;
const SLIDE: &str = "## Slide ";
const SHEET: &str = "## Sheet: ";
/// After which signs a passage ends, the best first: a paragraph, a sentence with its line, a line, a sentence, a word.
const ENDINGS: [&[&str]; 5] = [&["\n\n"], &[".\n", "。\n"], &["\n"], &[". ", "。", "；"], &[" ", "，"]];
/// A longer header of a table is not repeated above its later rows.
const MAX_HEADER_BYTES: usize = 400;

/// The passages of a text. No passage runs over the start of a page, a slide, a sheet or an attachment.
pub fn all(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        start = text.len() - text[start..].trim_start_matches('\n').len();
        let passage = start..start + length(&text[start..]);
        start = passage.end;
        (!passage.is_empty()).then_some(passage)
    })
}

/// The length of the passage with which `rest` begins.
fn length(rest: &str) -> usize {
    let most = &rest[..rest.floor_char_boundary(MAX_PASSAGE_BYTES)];
    let mut line_starts = most.match_indices('\n').map(|(at, _)| at + 1);
    if let Some(section) = line_starts.find(|start| begins_a_section(&rest[*start..])) {
        return section;
    }
    if most.len() == rest.len() {
        return rest.len();
    }
    let last_end = |ending: &&str| {
        let mut ends = most.rmatch_indices(*ending).map(|(at, _)| at + ending.len());
        ends.find(|end| !most[..*end].ends_with("-\n"))
    };
    let mut ends = ENDINGS.iter().filter_map(|endings| endings.iter().filter_map(last_end).max());
    ends.find(|end| *end >= MAX_PASSAGE_BYTES / 3).unwrap_or(most.len())
}

fn begins_a_section(line: &str) -> bool {
    [PAGE_MARK, SLIDE, SHEET, ATTACHMENT.trim_start()].iter().any(|start| line.starts_with(start))
}

/// A page's mark is no part of the document.
fn without_page_mark(passage: &str) -> &str {
    if passage.starts_with(PAGE_MARK) { passage.split_once('\n').map_or("", |(_, rest)| rest) } else { passage }
}

/// The words by which a passage is found. A Chinese word that its end splits is among them.
pub fn searchable(text: &str, passage: Range<usize>) -> String {
    let next = text[passage.end..].chars().take(3).find(|sign| !sign.is_whitespace());
    let mut words = without_page_mark(&text[passage]).to_owned();
    words.extend(next.filter(|sign| is_unspaced(*sign)));
    words
}

/// A document's text, as the index keeps it.
pub struct Document<'a> {
    pub name: &'a str,
    pub text: &'a str,
    /// Whether the lines of the text are not those of the file.
    pub is_converted: bool,
}

impl<'a> Document<'a> {
    /// The place and the text of the passage that begins at `start`. Rows of a table come under its header.
    pub fn passage_at(&self, start: usize) -> Option<(String, Cow<'a, str>)> {
        let (before, rest) = self.text.split_at_checked(start)?;
        let own = &rest[..length(rest)];
        let header = self.header(before, own).filter(|header| header.len() <= MAX_HEADER_BYTES);
        let place = if self.is_converted {
            section(before.lines().chain(own.lines().next()))
        } else {
            let from = if header.is_some() { "rows from " } else { "" };
            format!("{from}line {}", before.matches('\n').count() + 1)
        };
        let own = without_page_mark(own).trim_end();
        Some((place, header.map_or(own.into(), |header| format!("{header}\n{own}").into())))
    }

    /// The header of the table in whose middle a passage begins.
    fn header(&self, before: &str, passage: &str) -> Option<String> {
        let before = before.strip_suffix('\n')?;
        if !self.is_converted && has_extension(self.name, &["csv", "tsv"]) {
            return before.lines().next().map(Into::into);
        }
        let rows = Vec::from_iter(before.rsplit('\n').take_while(|line| line.starts_with('|')));
        match rows[..] {
            [.., rule, header] if passage.starts_with('|') && rule.contains("--") => Some(format!("{header}\n{rule}")),
            _ => None,
        }
    }
}

/// The attachment, and the page, slide or sheet, in which the last of `lines` stands.
fn section<'t>(lines: impl Iterator<Item = &'t str>) -> String {
    let (mut attachment, mut part) = (None, None);
    for line in lines.filter(|line| begins_a_section(line)) {
        if let Some(name) = line.strip_prefix(ATTACHMENT.trim_start()) {
            (attachment, part) = (Some(format!("attachment {name}")), None);
        } else if let Some(number) = line.strip_prefix(SLIDE) {
            part = Some(format!("slide {number}"));
        } else if let Some(name) = line.strip_prefix(SHEET) {
            part = Some(format!("sheet {name}"));
        } else {
            part = Some(line.trim_matches(['[', ']']).into());
        }
    }
    Vec::from_iter([attachment, part].iter().flatten().map(|name| excerpt(name, 80))).join(", ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn shown(name: &str, text: &str, is_converted: bool) -> Vec<(String, String)> {
        let document = Document { name, text, is_converted };
        let passages = all(text).filter_map(|passage| document.passage_at(passage.start));
        passages.map(|(place, text)| (place, text.into_owned())).collect()
    }

    #[test]
    fn a_passage_knows_its_page_slide_sheet_and_attachment() {
        let text = "Hi\n\n## Attachment: a.pdf\n\n[PDF page 1]\nOne\n\n[PDF page 2]\nTwo\n\
                    ## Attachment: b.pptx\n## Slide 4\nFour\n## Attachment: c.xlsx\n## Sheet: East\nFive";
        let shown = shown("m.eml", text, true);
        let place = |word| &shown.iter().find(|(_, text)| text.ends_with(word)).unwrap().0;

        assert_eq!(place("Hi"), "");
        assert_eq!(place("Two"), "attachment a.pdf, PDF page 2");
        assert_eq!(place("Four"), "attachment b.pptx, slide 4");
        assert_eq!(place("Five"), "attachment c.xlsx, sheet East");
    }

    #[test]
    fn later_rows_of_a_table_come_under_its_header() {
        let csv = shown("a.csv", &format!("shop,sales\n{}", "Quay,1000\n".repeat(100)), false);
        assert_eq!(csv[1].0, "rows from line 80");
        assert!(csv[1].1.starts_with("shop,sales\nQuay,1000\n"));
        let sheet = shown("a.docx", &format!("Sales\n\n| shop |\n| --- |\n{}", "| Quay |\n".repeat(200)), true);
        assert!(sheet.len() > 2 && sheet[1..].iter().all(|(_, text)| text.starts_with("| shop |\n| --- |\n| Quay |")));
    }

    #[test]
    fn a_chinese_word_is_not_lost_between_two_passages() {
        let text = format!("{}违\n约{}", "甲".repeat(200), "乙".repeat(200));
        assert!(searchable(&text, all(&text).next().unwrap()).ends_with("违\n约"));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn passages_are_short_and_hold_the_whole_text(text in "([a长é|. 。-]{0,300}\n{0,2}(\\[PDF page 1\\]\n)?){0,12}") {
            let passages = Vec::from_iter(all(&text).map(|passage| &text[passage]));
            prop_assert!(passages.iter().all(|passage| passage.len() <= MAX_PASSAGE_BYTES));
            prop_assert_eq!(passages.concat().replace('\n', ""), text.replace('\n', ""));
            prop_assert_eq!(shown("a.pdf", &text, true).len(), passages.len());
        }
    }
}
