//! Walks through the draft's headings, lists, paragraphs and tables, and gives each passage its setting.

use std::ops::Range;

use super::names::Names;
use super::passage::Passage;
use super::setting::Setting;
use super::table::DraftTable;
use super::{Certainty, NamedRows, Subject, of_passage};
use crate::cells::source::grid;
use crate::draft::{Draft, is_item};

/// A line without figures that is no longer than this may be a heading in bold.
const MAX_TITLE_BYTES: usize = 60;
/// A heading with more words than this beside a row's name is a headline, and not the title of a part about that row.
const MAX_TITLE_WORDS: usize = 2;
/// How deep a line stands. A Markdown heading stands at its level, and an item below a paragraph, by its indentation.
const TITLE_DEPTH: usize = 7;
const PARAGRAPH_DEPTH: usize = 8;

struct Outline<'d> {
    draft: &'d Draft<'d>,
    names: &'d Names<'d>,
    /// What holds where no heading says otherwise.
    report: Setting,
    /// The headings and items above this line, each with its depth.
    above: Vec<(usize, Setting)>,
    /// The rows that the last line was about, if it was part of a paragraph.
    paragraph: Option<Vec<NamedRows>>,
    subjects: Vec<Vec<Subject>>,
}

/// The subjects of the draft's figures, passage by passage. The `goal` is what the draft was asked to be, or empty.
pub fn subjects(draft: &Draft, goal: &str, names: &Names) -> Vec<Vec<Subject>> {
    let is_report = !goal.is_empty() || draft.text.starts_with("# ");
    let goal = Passage::new(goal, 0..goal.len(), &[], names);
    let report = if is_report { Setting::of_report(&goal) } else { Setting::default() };
    let mut outline = Outline { draft, names, report, above: Vec::new(), paragraph: None, subjects: Vec::new() };
    let mut table: Option<DraftTable> = None;
    let mut lines = grid::lines(draft.text).peekable();
    while let Some(range) = lines.next() {
        let line = &draft.text[range.clone()];
        let has_rule = lines.peek().is_some_and(|next| grid::is_rule(&draft.text[next.clone()]));
        match &table {
            _ if grid::is_rule(line) => {}
            Some(table) if line.contains('|') => outline.subjects.extend(table.row(range)),
            _ if line.trim_start().starts_with('|') || (line.contains('|') && has_rule) => {
                table = Some(DraftTable::new(range, outline.setting(), draft, names));
            }
            _ => {
                table = None;
                outline.text_line(range);
            }
        }
    }
    outline.subjects
}

impl Outline<'_> {
    fn setting(&self) -> Setting {
        self.above.last().map_or(&self.report, |(_, setting)| setting).clone()
    }

    fn text_line(&mut self, range: Range<usize>) {
        let draft = self.draft;
        let line = draft.text[range.clone()].trim_end();
        let first = draft.sentences.partition_point(|sentence| sentence.end <= range.start);
        let sentences = draft.sentences[first..].iter().take_while(|sentence| sentence.start < range.end);
        let read = |sentence: &Range<usize>| Passage::new(draft.text, sentence.clone(), &draft.claims, self.names);
        let sentences: Vec<_> = sentences.map(read).filter(|sentence| !sentence.tokens.is_empty()).collect();
        // The number of an item, as in `1. Harbour`, is a sentence of its own.
        let has_words =
            |sentence: &&Passage| sentence.tokens.iter().any(|token| token.word.starts_with(char::is_alphabetic));
        let Some(opening) = sentences.iter().find(has_words).or(sentences.first()) else { return };
        let depth = depth(line, opening);
        self.above.retain(|(above, _)| *above < depth);
        let outer = self.setting();
        // All sentences of an item are about the row that it begins with.
        let heading = if depth > PARAGRAPH_DEPTH { outer.under(opening, Certainty::Likely) } else { outer.clone() };
        let mut setting = outer.clone();
        if let Some(rows) = self.paragraph.take().filter(|_| depth == PARAGRAPH_DEPTH) {
            setting.rows = rows;
        }
        for sentence in &sentences {
            self.subjects.push(of_passage(sentence, &setting.for_sentence(sentence, &heading)));
            setting = setting.after(sentence, &heading);
        }
        self.paragraph = (depth == PARAGRAPH_DEPTH).then_some(setting.rows);
        let introduction = sentences.last().filter(|_| line.ends_with([':', '：']));
        if let Some(title) = introduction.or((depth != PARAGRAPH_DEPTH).then_some(opening)) {
            let mut setting = outer.under(title, Certainty::Likely);
            if depth <= PARAGRAPH_DEPTH && is_headline(title) {
                setting.doubt_rows();
            }
            // A part below the title that names a period may be about an earlier one.
            setting.is_of_latest &= depth == 1 || title.own_periods().next().is_none();
            self.above.push((depth, setting));
        }
    }
}

fn depth(line: &str, opening: &Passage) -> usize {
    let is_title =
        line.len() <= MAX_TITLE_BYTES && opening.figures.is_empty() && !line.ends_with(['.', '。', ':', '：']);
    match line.bytes().take_while(|byte| *byte == b'#').count() {
        0 if is_item(line) => PARAGRAPH_DEPTH + 1 + line.len() - line.trim_start().len(),
        0 if is_title => TITLE_DEPTH,
        0 => PARAGRAPH_DEPTH,
        level => level.min(TITLE_DEPTH - 1),
    }
}

/// `Harbour leads a strong week`.
fn is_headline(title: &Passage) -> bool {
    let is_other_word = |&at: &usize| !title.is_link(at) && title.tokens[at].word.starts_with(char::is_alphabetic);
    title.rows.iter().any(|row| row.is_clear) && title.all().filter(is_other_word).count() > MAX_TITLE_WORDS
}
