//! What stands on one side of a white strip: prose, a table, values, or a block of its own.

use super::spans::Span;
use crate::read::pdf::median;

/// An address, a signature block or a card has no more lines than this.
const MAX_BLOCK_LINES: usize = 10;
/// The figure on a card is at least this many times as large as its caption.
pub const CARD_SCALE: f64 = 1.5;

/// The lines on one side of a strip, from top to bottom. None is empty.
pub struct Side<'a>(pub Vec<&'a [Span]>);

impl Side<'_> {
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.0.iter().copied().flatten()
    }

    pub fn is_prose(&self) -> bool {
        let all: usize = self.spans().map(|span| span.text.len()).sum();
        let wordy: usize = self.spans().filter(|span| span.is_wordy()).map(|span| span.text.len()).sum();
        let running = self.spans().filter(|span| span.is_running_text()).count();
        wordy * 2 > all && running > 0 && running * 8 >= self.0.len()
    }

    /// Whether it is beyond doubt paragraphs, and not a list of long labels.
    pub fn runs_on(&self) -> bool {
        let running = self.spans().filter(|span| span.is_running_text()).count();
        self.is_prose() && running >= 3 && running * 3 >= self.0.len()
    }

    /// Whether it is figures or check boxes, as the answers on a form are.
    pub fn is_values(&self) -> bool {
        let values = self.spans().filter(|span| span.is_figure() || span.text.contains(['☐', '☒'])).count();
        values * 2 >= self.0.len()
    }

    /// Whether it has both labels and values.
    pub fn is_table(&self) -> bool {
        let labelled = self.0.iter().filter(|line| line.len() > 1 && !line[0].is_figure()).count();
        labelled > 1 && labelled * 2 >= self.0.len()
    }

    /// Whether the lines of the shorter side keep step with lines of the other.
    pub fn is_paired_with(&self, other: &Self) -> bool {
        let (short, long) = if self.0.len() <= other.0.len() { (self, other) } else { (other, self) };
        let offset = |line: &&[Span]| {
            let next = long.0.partition_point(|other| other[0].baseline < line[0].baseline);
            let near = long.0[next.saturating_sub(1)..].iter().take(2);
            let offsets = near.map(|other| (other[0].baseline - line[0].baseline) / line[0].size);
            offsets.min_by(|one, other| one.abs().total_cmp(&other.abs())).unwrap_or(0.0)
        };
        let usual = median(short.0.iter().map(offset)).unwrap_or(0.0);
        let in_step = short.0.iter().map(offset).filter(|offset| (offset - usual).abs() < 0.15).count();
        usual.abs() < 0.5 && in_step * 5 >= short.0.len() * 3
    }
}

/// Whether two sides that are drawn one after the other are blocks of their own. A table can be drawn column by column
/// too, so there must be a further sign.
pub fn are_blocks(left: &Side, right: &Side) -> bool {
    let sides = [left, right];
    if sides.iter().any(|side| side.0.len() < 2) {
        return false;
    }
    if sides.iter().all(|side| side.is_card()) {
        return true;
    }
    if sides.iter().any(|side| side.may_be_columns()) {
        return false;
    }
    let both = |is_kind: fn(&Side) -> bool| sides.into_iter().all(is_kind);
    // The answers on a form are out of step with their labels too, so that alone is not enough.
    let is_whole = both(|side| side.has_headings())
        || sides.iter().any(|side| side.is_list())
        || (sides.iter().any(|side| side.is_address()) && both(|side| side.spans().any(has_digit)));
    both(|side| side.is_list()) || both(|side| side.is_address()) || (is_whole && !left.is_paired_with(right))
}

fn has_digit(span: &Span) -> bool {
    span.text.contains(char::is_numeric)
}

impl Side<'_> {
    /// Whether it has the values of a table whose labels are on the other side.
    fn may_be_columns(&self) -> bool {
        let is_value = |span: &Span| span.is_figure() || span.text.contains(['☐', '☒', '✓', '✗']);
        let bare = self.0.iter().filter(|line| is_value(&line[0])).count();
        let with_value = self.0.iter().filter(|line| line.iter().any(is_value)).count();
        bare * 2 >= self.0.len() || (self.0.len() > 4 && with_value * 2 > self.0.len())
    }

    fn has_headings(&self) -> bool {
        let usual = median(self.spans().map(|span| span.size)).unwrap_or(0.0);
        self.0.len() > 3 && self.spans().any(|span| span.size > 1.1 * usual)
    }

    fn is_list(&self) -> bool {
        let is_item = |line: &&&[Span]| {
            let text = &line[0].text;
            text.starts_with(['•', '◦', '▪', '‣', '●', '■', '➢']) && (line.len() > 1 || text.contains(' '))
        };
        self.0.iter().filter(is_item).count() > 1
    }

    /// Whether its lines are of different kinds, as in an address or under a signature. A column's cells are of one kind.
    fn is_address(&self) -> bool {
        let body = || self.0[1..].iter().copied().flatten();
        let is_mixed = body().any(|span| has_digit(span) && !span.is_figure()) && !body().all(has_digit);
        let has_fields = body().filter(|span| span.text.contains(": ")).count() > 1;
        let has_labels = body().any(|span| span.text.ends_with(':'));
        let figures = body().filter(|span| span.is_figure()).count();
        self.0.len() <= MAX_BLOCK_LINES && (is_mixed || has_fields) && !has_labels && figures * 3 < self.0.len()
    }

    /// Whether it is a large figure with small captions.
    fn is_card(&self) -> bool {
        let Some(largest) = self.spans().max_by(|one, other| one.size.total_cmp(&other.size)) else { return false };
        let is_caption = |span: &Span| span.size * CARD_SCALE <= largest.size;
        self.0.len() <= MAX_BLOCK_LINES
            && largest.is_figure()
            && self.spans().any(|span| is_caption(span) && !span.is_figure())
            && self.spans().all(|span| is_caption(span) || span.is_figure())
    }
}
