//! Walks through the draft's headings, lists, paragraphs and tables, and gives each passage its setting.

use std::ops::Range;

use super::names::Names;
use super::passage::Passage;
use super::setting::{Setting, speaks_of_the_same};
use super::{Basis, Certainty, NamedRows, Subject, measure, of_passage};
use crate::cells::language::vocabulary::{PLAN, SHARE, TOTAL};
use crate::cells::language::wording::{Direction, Role};
use crate::cells::source::column::{self, Measure};
use crate::cells::source::grid;
use crate::draft::{Draft, is_item};

/// The figures of a longer sentence or cell are not bound to anything.
const MAX_PASSAGE_BYTES: usize = 800;
/// A line without figures that is no longer than this may be a heading in bold.
const MAX_TITLE_BYTES: usize = 60;
/// A row's labels are among its first cells.
const MAX_LABEL_CELLS: usize = 4;
/// How deep a line stands that is neither a heading nor an item. Items stand deeper, by their indentation.
const TITLE_DEPTH: usize = 7;
const PARAGRAPH_DEPTH: usize = 8;

struct Outline<'d> {
    draft: &'d Draft<'d>,
    names: &'d Names<'d>,
    /// The headings and items above this line, each with its depth.
    above: Vec<(usize, Setting)>,
    /// The rows that the last line of a paragraph was about.
    paragraph: Option<Vec<NamedRows>>,
    /// The cells of the header, while a table goes on.
    header: Option<Vec<Passage<'d>>>,
    subjects: Vec<Vec<Subject>>,
}

/// The subjects of the draft's figures, passage by passage.
pub fn subjects(draft: &Draft, names: &Names) -> Vec<Vec<Subject>> {
    let mut outline = Outline { draft, names, above: Vec::new(), paragraph: None, header: None, subjects: Vec::new() };
    let mut start = 0;
    for line in draft.text.split_inclusive('\n') {
        let range = start..start + line.len();
        start = range.end;
        if line.contains('|')
            && (line.trim_start().starts_with('|')
                || outline.header.is_some()
                || draft.text[start..].lines().next().is_some_and(grid::is_rule))
        {
            outline.table_line(range);
        } else {
            outline.header = None;
            if !line.trim().is_empty() {
                outline.text_line(range);
            }
        }
    }
    outline.subjects
}

impl<'d> Outline<'d> {
    fn passage(&self, range: Range<usize>) -> Passage<'d> {
        let range = if range.len() > MAX_PASSAGE_BYTES { range.start..range.start } else { range };
        Passage::new(self.draft.text, range, &self.draft.claims, self.names)
    }

    fn setting(&self) -> Setting {
        self.above.last().map(|(_, setting)| setting.clone()).unwrap_or_default()
    }

    fn text_line(&mut self, range: Range<usize>) {
        let line = &self.draft.text[range.clone()];
        let first = self.draft.sentences.partition_point(|sentence| sentence.end <= range.start);
        let sentences = self.draft.sentences[first..].iter().take_while(|sentence| sentence.start < range.end);
        let passages: Vec<_> = sentences.map(|sentence| self.passage(sentence.clone())).collect();
        let Some(opening) = passages.first() else { return };
        let is_title = line.len() <= MAX_TITLE_BYTES
            && opening.figures.is_empty()
            && !line.trim_end().ends_with(['.', '。', ':', '：']);
        let depth = match line.bytes().take_while(|byte| *byte == b'#').count() {
            0 if is_item(line) => PARAGRAPH_DEPTH + 1 + line.len() - line.trim_start().len(),
            0 if is_title => TITLE_DEPTH,
            0 => PARAGRAPH_DEPTH,
            level => level.min(TITLE_DEPTH - 1),
        };
        self.above.retain(|(above, _)| *above < depth);
        let outer = self.setting();
        let mut setting = outer.clone();
        if let Some(paragraph) = self.paragraph.take().filter(|_| depth == PARAGRAPH_DEPTH) {
            setting.rows = paragraph;
        }
        for passage in &passages {
            let mut own = setting.clone();
            if !speaks_of_the_same(passage) && depth <= PARAGRAPH_DEPTH {
                let is_of_heading = |labels: &[usize]| outer.rows.iter().any(|rows| rows.labels == labels);
                for rows in own.rows.iter_mut().filter(|rows| !is_of_heading(&rows.labels)) {
                    rows.certainty = Certainty::Possible;
                }
            }
            self.subjects.push(of_passage(passage, &own.for_sentence(passage)));
            setting = setting.with_rows_of(passage, Certainty::Likely);
            // The period that a sentence names may hold for the next, or the heading's may.
            if passage.periods.iter().any(|(span, period)| period.is_dated() && !passage.is_compared_with(span.start)) {
                let named = outer.under(passage, Certainty::Likely).period;
                let is_same =
                    named.as_ref().zip(outer.period.as_ref()).is_some_and(|(one, other)| one.period == other.period);
                setting.period = named.filter(|_| is_same);
            }
        }
        self.paragraph = (depth == PARAGRAPH_DEPTH).then_some(setting.rows);
        let introduces = line.trim_end().ends_with([':', '：']);
        if depth != PARAGRAPH_DEPTH || introduces {
            let lead = if introduces { passages.last().unwrap_or(opening) } else { opening };
            let mut setting = outer.under(lead, Certainty::Likely);
            // `Harbour leads a strong week` is a headline, and not the title of a part about Harbour.
            let other_words = lead.all().filter(|&at| {
                !lead.is_name[at] && !lead.is_link(at) && lead.tokens[at].word.starts_with(char::is_alphabetic)
            });
            if other_words.count() > 2 && !lead.rows.is_empty() && depth <= PARAGRAPH_DEPTH {
                setting.weaken(Certainty::Possible);
            }
            self.above.push((depth, setting));
        }
    }

    fn table_line(&mut self, range: Range<usize>) {
        let text = self.draft.text;
        if grid::is_rule(&text[range.clone()]) {
            return;
        }
        let ranges = grid::markdown_cells(text, range);
        let cells: Vec<_> = ranges.iter().map(|cell| self.passage(cell.clone())).collect();
        let Some(header) = &self.header else {
            self.header = Some(cells);
            return;
        };
        let mut row = self.setting();
        row.weaken(Certainty::Possible);
        let is_label = |at: &usize| cells[*at].figures.is_empty();
        for at in (0..cells.len().min(MAX_LABEL_CELLS)).rev() {
            let written = &text[ranges[at].clone()];
            // `12` under `Week` or `Shop` is a name only together with its heading.
            let heading = header.get(at).and_then(|heading| heading.tokens.first());
            match heading.filter(|_| at == 0 && written.parse::<u32>().is_ok() && !column::is_year(written)) {
                Some(heading) => {
                    let name = format!("{} {written}", heading.word);
                    row = row.under(&Passage::new(&name, 0..name.len(), &[], self.names), Certainty::Sure);
                }
                None if is_label(&at) => row = row.under(&cells[at], Certainty::Sure),
                None => {}
            }
        }
        // Beside a column of plans, a column for a period holds outcomes.
        let has_plans = header.iter().any(|heading| column::measure(&heading.tokens) == Measure::Plan);
        let mut subjects = Vec::new();
        for (cell, heading) in cells.iter().zip(header).skip(1).filter(|(cell, _)| !cell.figures.is_empty()) {
            let mut setting = row.under(heading, Certainty::Sure);
            for rows in &mut setting.rows {
                rows.is_direct = true;
            }
            let mut of_cell = of_passage(cell, &setting);
            if cell.figures[0].tokens.start <= 2 {
                head(&mut of_cell[0], cell, heading, Some(&cells[0]).filter(|label| label.figures.is_empty()));
            }
            of_cell[0].measured.is_outcome |=
                has_plans && !heading.periods.is_empty() && !heading.has(heading.all(), PLAN);
            subjects.push(of_cell);
        }
        self.subjects.append(&mut subjects);
    }
}

/// Gives the figure that opens a cell what its column's heading and its row's label say. In a table that is turned on
/// its side, the label is the measure.
fn head(subject: &mut Subject, cell: &Passage, heading: &Passage, label: Option<&Passage>) {
    subject.is_in_table = true;
    let is_measure = |label: &&Passage| label.rows.iter().all(|row| !row.is_clear);
    for title in [Some(heading), label.filter(is_measure)].into_iter().flatten() {
        let measured = measure::of_label(title);
        let kind = column::measure(&title.tokens);
        let has = |words: &[&str]| title.has(title.all(), words);
        subject.measured.words.extend(measured.words);
        subject.measured.is_plan |= kind == Measure::Plan;
        subject.measured.is_outcome = (subject.measured.is_outcome || measured.is_outcome) && !subject.measured.is_plan;
        subject.may_be_share |= has(SHARE) && !matches!(kind, Measure::Change(_) | Measure::Difference);
        subject.may_be_quotient |= has(&["per", "average"]);
        subject.may_be_total |= has(TOTAL);
        subject.nearby_rows.extend(title.rows.iter().filter(|row| !row.is_clear).flat_map(|row| &row.labels));
        if matches!(kind, Measure::Change(_) | Measure::Difference) {
            subject.wording.role = Role::Change;
            subject.measured.is_outcome = false;
            if has(PLAN) {
                subject.basis = Basis::Plan;
            } else if !subject.base_periods.is_empty() || has(&["yoy", "wow", "mom", "qoq"]) {
                subject.basis = Basis::Time;
            }
        }
        // Under `Shortfall` or `Remaining`, a sign is not the direction of the row.
        if kind == Measure::Change(Direction::Down) || has(&["remaining", "left"]) {
            subject.wording.direction = None;
            return;
        }
    }
    let is_bracketed = cell.is(0, &["("]) && cell.is(cell.figures[0].tokens.end, &[")"]);
    if is_bracketed && subject.wording.direction.is_none() {
        subject.wording.direction = Some(Direction::Down);
        subject.wording.is_sign = true;
    }
}
