//! Writes the values of a bar chart in a row over the labels of their bars. Read row by row, they would come in the
//! order of their heights.

use hayro_interpret::kurbo::Rect;

use super::rows::Row;
use super::spans::Span;

/// In ems. How far from the end of its bar a value or a label can stand.
const REACH: f64 = 2.5;

/// Replaces the values and labels of one chart by one span that holds both rows. The bars come from left to right.
pub fn gather(bars: &[Rect], spans: &mut Vec<Span>) {
    let axis = bars.iter().map(|bar| bar.y1).fold(f64::MAX, f64::min);
    let bounds = bars.iter().fold(bars[0], |all, bar| all.union(*bar));
    // The line of labels may run across the bars that hang from the axis.
    let is_under = |span: &&Span| {
        let is_at = |bar: &Rect| bar.y1 < axis + 1.0 && span.left < bar.x1 && bar.x0 < span.right;
        span.middle() > axis && bars.iter().any(is_at)
    };
    let label_line = spans.iter().filter(is_under).map(|span| span.baseline).fold(f64::MAX, f64::min);
    let is_value_of = |span: &Span, bar: &Rect| {
        let hangs = bar.y1 > axis + 1.0;
        let reach = REACH * span.size;
        let heights = if hangs { bar.y0..bar.y1 + 0.6 * reach } else { bar.y0 - reach..bar.y1 };
        let is_label = (span.baseline - label_line).abs() < 0.1 * span.size;
        span.is_figure() && !is_label && (bar.x0..bar.x1).contains(&span.centre()) && heights.contains(&span.middle())
    };
    let mut values: Vec<Span> =
        spans.extract_if(.., |span| !span.is_chart && bars.iter().any(|bar| is_value_of(span, bar))).collect();
    let Some(first) = values.first().cloned() else { return };
    let labels = take_labels(bars, axis, bounds, spans);

    let mut columns: Vec<(Rect, &str)> = bars.iter().map(|bar| (*bar, label_of(bar, bars, &labels))).collect();
    // A value of nought has a label but no bar.
    for label in &labels {
        if !columns.iter().any(|(_, text)| std::ptr::eq(*text, label.text.as_str())) {
            let place = Rect::from_center_size((label.centre(), axis), (bars[0].width(), 0.0));
            values.extend(spans.extract_if(.., |span| !span.is_chart && is_value_of(span, &place)));
            columns.push((place, &label.text));
        }
    }
    columns.sort_by(|one, other| one.0.x0.total_cmp(&other.0.x0));
    values.sort_by(|one, other| one.baseline.total_cmp(&other.baseline));

    let mut cells = vec![Vec::new(); columns.len()];
    for value in &values {
        let column = columns.iter().position(|(bar, _)| is_value_of(value, bar)).unwrap_or(0);
        cells[column].push(value.text.as_str());
    }
    let mut text = cells.iter().map(|stack| stack.join("; ")).collect::<Vec<_>>().join("\t");
    if !labels.is_empty() {
        text = text + "\n" + &columns.iter().map(|(_, label)| *label).collect::<Vec<_>>().join("\t");
    }
    spans.push(Span { text, left: bounds.x0, right: bounds.x1, baseline: axis, is_chart: true, ..first });
}

/// Cuts a region at its charts, so that none becomes a cell. Each part is some rows and the charts that follow them.
pub fn set_apart(region: Vec<Row>) -> Vec<(Vec<Row>, Vec<String>)> {
    let (mut parts, mut rows) = (Vec::new(), Vec::new());
    for mut row in region {
        let charts: Vec<String> = row.spans.extract_if(.., |span| span.is_chart).map(|span| span.text).collect();
        if !row.spans.is_empty() {
            rows.push(row);
        }
        if !charts.is_empty() {
            parts.push((std::mem::take(&mut rows), charts));
        }
    }
    parts.push((rows, Vec::new()));
    parts
}

/// The first line beneath the axis, from left to right, with the further lines of each label joined to it.
fn take_labels(bars: &[Rect], axis: f64, bounds: Rect, spans: &mut Vec<Span>) -> Vec<Span> {
    let is_beneath = |span: &Span| {
        (axis..bounds.y1 + REACH * span.size).contains(&span.middle())
            && span.right > bounds.x0
            && span.left < bounds.x1
            && span.middle() > axis + 0.3 * span.size
            && !span.is_chart
    };
    let top = spans.iter().filter(|span| is_beneath(span)).map(|span| span.baseline).fold(f64::MAX, f64::min);
    let is_label = |span: &Span| is_beneath(span) && span.baseline - top < 0.5 * span.size;
    // A caption, or labels that have run together, cannot be shared out among the bars.
    let widest = even_pitch(bars).map_or(0.6 * bounds.width(), |pitch| 1.3 * pitch);
    if spans.iter().any(|span| is_label(span) && span.width() > widest) {
        return Vec::new();
    }
    let mut labels: Vec<Span> = spans.extract_if(.., |span| is_label(span)).collect();
    labels.sort_by(|one, other| one.left.total_cmp(&other.left));
    for label in &mut labels {
        while let Some(next) = spans.iter().position(|span| is_next_line(label, span, widest)) {
            let next = spans.swap_remove(next);
            label.text = format!("{} {}", label.text, next.text);
            label.baseline = next.baseline;
        }
    }
    labels
}

fn is_next_line(label: &Span, span: &Span, widest: f64) -> bool {
    (0.8..1.35).contains(&((span.baseline - label.baseline) / label.size))
        && (span.centre() - label.centre()).abs() < 0.3 * label.size
        && span.width() < widest
        && !span.is_amount()
        && !span.is_chart
}

/// The distance from bar to bar, unless they stand in groups.
fn even_pitch(bars: &[Rect]) -> Option<f64> {
    let pitch = bars.get(1)?.x0 - bars[0].x0;
    bars.windows(2).all(|pair| (pair[1].x0 - pair[0].x0 - pitch).abs() < 0.1 * pitch).then_some(pitch)
}

/// The bars of a group share a label. Among single bars, only every second or third may have one.
fn label_of<'a>(bar: &Rect, bars: &[Rect], labels: &'a [Span]) -> &'a str {
    let mut groups = bars.chunk_by(|one, next| next.x0 - one.x1 < 0.5 * one.width());
    let group = groups.find(|group| group.contains(bar) && even_pitch(bars).is_none());
    let (left, right) = group.map_or((bar.x0, bar.x1), |group| (group[0].x0, group[group.len() - 1].x1));
    let slack = if group.is_some() { 0.5 * bar.width() } else { 0.0 };
    let distance = |label: &&Span| (label.centre() - bar.center().x).abs();
    let near = labels.iter().filter(|label| (left - slack..right + slack).contains(&label.centre()));
    near.min_by(|one, other| distance(one).total_cmp(&distance(other))).map_or("", |label| &label.text)
}
