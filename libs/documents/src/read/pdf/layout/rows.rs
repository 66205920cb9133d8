//! Spans that stand side by side.

use super::rules::Rules;
use super::spans::Span;

/// In ems. A wider gap is never taken for a space.
const MAX_LOOSE_SPACE: f64 = 1.1;
const MAX_BULLET_GAP: f64 = 3.0;
/// In ems. A short label in Chinese or Japanese is spread to the width of the others.
const MAX_SPREAD: f64 = 5.0;
/// How many rows above and below can show that a narrow gap is the border of a cell.
const NEIGHBOURS: usize = 5;
/// Further spans begin another row, since the work on a row grows with the square of its length.
const MAX_SPANS_A_ROW: usize = 512;

pub struct Row {
    /// From left to right. There is at least one.
    pub spans: Vec<Span>,
    pub baseline: f64,
    pub size: f64,
}

/// From top to bottom.
pub fn of(mut spans: Vec<Span>) -> Vec<Row> {
    spans.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));
    let mut rows: Vec<Row> = Vec::new();
    for span in spans {
        match rows.last_mut() {
            Some(row) if row.takes(&span) => row.spans.push(span),
            _ => rows.push(Row { baseline: span.baseline, size: span.size, spans: vec![span] }),
        }
    }
    for row in &mut rows {
        row.spans.sort_by(|one, other| one.left.total_cmp(&other.left));
    }
    rows
}

impl Row {
    fn takes(&self, span: &Span) -> bool {
        span.baseline - self.baseline < 0.5 * self.size.min(span.size) && self.spans.len() < MAX_SPANS_A_ROW
    }

    /// The white between this row and one below it, in ems. Lines that are set close have about 0.2.
    pub fn space_to(&self, below: &Self) -> f64 {
        (below.baseline - self.baseline - 0.8 * below.size - 0.2 * self.size) / self.size.min(below.size)
    }

    pub fn is_single(&self) -> bool {
        self.spans.len() == 1
    }

    pub fn is_overprinted(&self) -> bool {
        self.spans.windows(2).any(|pair| {
            let has_digit = |span: &Span| span.text.contains(char::is_numeric);
            pair[0].right - pair[1].left > 0.4 * self.size && pair.iter().all(has_digit)
        })
    }

    /// Whether two neighbours in another row stand in different columns of this one.
    fn parts(&self, span: &Span, next: &Span) -> bool {
        let first = self.spans.partition_point(|other| other.right <= span.left).max(1);
        let mut pairs = self.spans[first - 1..].windows(2).take_while(|pair| pair[0].right < next.right);
        pairs.any(|pair| {
            let is_wide = pair[1].left - pair[0].right > MAX_LOOSE_SPACE * self.size;
            let is_flush = (pair[0].right - span.right).abs().min((pair[1].left - next.left).abs()) < 0.1 * self.size;
            let shares_gap = pair[1].left.min(next.left) - pair[0].right.max(span.right) > 0.3 * self.size;
            let (left_lines_up, right_lines_up) = (pair[0].lines_up(span), pair[1].lines_up(next));
            // Lines of prose line up at their margins.
            let is_prose = span.is_wordy() && next.is_wordy();
            let is_column =
                (left_lines_up && right_lines_up) || (shares_gap && is_wide && (left_lines_up || right_lines_up));
            (shares_gap && is_flush) || (is_column && !is_prose)
        })
    }
}

/// Joins the spans whose gap is only a wide space, and not the border of a cell.
pub fn close_word_gaps(rows: &mut [Row], rules: &Rules) {
    let closed: Vec<Vec<bool>> = (0..rows.len()).map(|number| word_gaps(rows, number, rules)).collect();
    for (row, closed) in rows.iter_mut().zip(closed) {
        let mut closed = closed.into_iter();
        row.spans.dedup_by(|next, span| {
            let is_closed = closed.next() == Some(true);
            if is_closed {
                span.text.push(' ');
                span.text += &next.text;
                span.right = span.right.max(next.right);
            }
            is_closed
        });
    }
}

fn word_gaps(rows: &[Row], number: usize, rules: &Rules) -> Vec<bool> {
    let row = &rows[number];
    let near = number.saturating_sub(NEIGHBOURS)..rows.len().min(number + NEIGHBOURS + 1);
    let neighbours: Vec<&Row> = near.filter(|other| *other != number).map(|other| &rows[other]).collect();
    let is_shared = |pair: &[Span]| neighbours.iter().any(|other| other.parts(&pair[0], &pair[1]));
    let is_ruled = |pair: &[Span]| {
        rules.has_upright(pair[0].right - 0.15 * row.size, pair[1].left + 0.15 * row.size, pair[0].middle())
    };
    let is_spread_label = |pair: &[Span]| {
        let bridges = |span: &Span| pair.iter().all(|part| part.overlaps(span));
        let bridging = neighbours.iter().filter(|other| !other.is_single() && other.spans.iter().any(bridges));
        let parting = neighbours.iter().filter(|other| other.parts(&pair[0], &pair[1]));
        pair.iter().all(is_one_ideograph) && bridging.count() >= parting.count().max(1)
    };
    let has_rules = row.spans.windows(2).any(is_ruled);
    let currencies_lead = !row.spans.last().is_some_and(is_currency);
    let is_word_gap = |pair: &[Span]| {
        let [span, next] = pair else { return false };
        if is_ruled(pair) {
            return false;
        }
        let gap = (next.left - span.right) / row.size;
        let is_bullet = matches!(span.text.as_str(), "•" | "◦" | "▪" | "‣") && gap < MAX_BULLET_GAP;
        // Accountants set the currency at the left edge of its amount's cell.
        let opens_amount =
            currencies_lead && is_currency(span) && !is_currency(next) && !next.text.contains(char::is_alphabetic);
        let is_mid_sentence = has_rules && next.starts_small();
        let are_figures = span.is_figure() && next.is_figure();
        let is_loose = gap < MAX_LOOSE_SPACE && (is_mid_sentence || !(are_figures || is_shared(pair)));
        let is_leader = gap < MAX_LOOSE_SPACE && span.is_wordy() && next.text.chars().all(|letter| letter == '.');
        is_bullet || is_leader || opens_amount || is_loose || (gap < MAX_SPREAD && is_spread_label(pair))
    };
    row.spans.windows(2).map(is_word_gap).collect()
}

fn is_one_ideograph(span: &Span) -> bool {
    span.text.parse().is_ok_and(|letter: char| matches!(letter, '\u{3040}'..='\u{9FFF}'))
}

fn is_currency(span: &Span) -> bool {
    matches!(span.text.as_str(), "$" | "£" | "€" | "¥" | "₹")
}
