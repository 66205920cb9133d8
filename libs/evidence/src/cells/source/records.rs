//! Reads a list of JSON records as a table, whose headings are the keys of the first record.

use std::ops::Range;

use super::grid::{Format, Grid, Line, trimmed};

/// A key and its value.
type Field = (Range<usize>, Range<usize>);

pub fn find(text: &str, max_columns: usize) -> Vec<Grid> {
    let mut grids: Vec<Grid> = Vec::new();
    let mut last_end = None;
    let mut at = 0;
    while let Some(start) = text[at..].find('{').map(|skipped| at + skipped) {
        let (end, fields) = record(text, start);
        at = end;
        let Some(fields) = fields else { continue };
        let goes_on = last_end.is_some_and(|end| text[end..start].chars().all(|c| c == ',' || c.is_whitespace()));
        last_end = Some(end);
        let is_alike = grids.last().is_some_and(|grid| 2 * fields.len() >= grid.lines[0].len());
        if !goes_on || !is_alike {
            let header = fields.iter().take(max_columns).map(|(key, _)| key.clone()).collect();
            grids.push(Grid { lines: vec![header], format: Format::Records });
        }
        let Some(grid) = grids.last_mut() else { continue };
        let value = |heading: &Range<usize>| {
            let field = fields.iter().take(max_columns).find(|(key, _)| text[key.clone()] == text[heading.clone()]);
            field.map_or(start..start, |(_, value)| value.clone())
        };
        let line: Line = grid.lines[0].iter().map(value).collect();
        grid.lines.push(line);
    }
    // A lone object is a record only inside a list.
    grids.retain(|grid| {
        let before = grid.lines[0].first().map_or("", |key| &text[..key.start]);
        grid.lines.len() > 2
            || before.trim_end_matches(['"', ' ', '\n']).trim_end_matches('{').trim_end().ends_with('[')
    });
    grids
}

/// Where reading stopped, and the fields of the object at `start` unless it holds another object.
fn record(text: &str, start: usize) -> (usize, Option<Vec<Field>>) {
    let mut fields = Vec::new();
    let mut key = None;
    let mut part = start + 1;
    let mut is_quoted = false;
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate().skip(start + 1) {
        match byte {
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'{' => return (at, None),
            b'[' => depth += 1,
            b']' => depth -= 1,
            b':' if key.is_none() => {
                key = Some(trimmed(text, part..at));
                part = at + 1;
            }
            b',' | b'}' if depth == 0 => {
                fields.extend(key.take().map(|key| (key, trimmed(text, part..at))));
                part = at + 1;
                if byte == b'}' {
                    return (at + 1, Some(fields).filter(|fields| !fields.is_empty()));
                }
            }
            _ => {}
        }
    }
    (text.len(), None)
}
