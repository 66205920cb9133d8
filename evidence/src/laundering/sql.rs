//! Which cells of a query's result come from its tables, and which from numbers written into the query.
//!
//! No parser is needed, and no dialect assumed: it is enough to know whether a literal is selected or only selects.

use std::collections::HashSet;
use std::ops::Range;

use super::arithmetic::Literal;
use super::{Void, identity, invented};
use crate::ledger::{Key, Ledger};
use crate::words::{Lower, fingerprint, is_any, last_word};

/// Their later arguments shape a value and add nothing to it.
#[rustfmt::skip]
const SHAPING: [&str; 20] = [
    "round", "trunc", "substr", "substring", "left", "right", "split_part", "decimal", "numeric", "varchar", "lag",
    "lead", "nullif", "to_char", "date", "datetime", "strftime", "date_trunc", "like", "instr",
];

/// One level of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// What stands here ends up in the result.
    selects: bool,
    /// Between `WHEN` and `THEN`.
    tests: bool,
    is_shaping: bool,
    is_subquery: bool,
    /// After `FROM`, where a comma leads to another table.
    lists_tables: bool,
}

#[derive(Default)]
struct Query {
    /// Each with its column of the result, where that is known.
    selected: Vec<(Literal, Option<usize>)>,
    /// Selected strings, and the names given to columns.
    texts: Vec<String>,
    tables: Vec<u64>,
    has_star: bool,
}

pub fn query(sql: &str, result: &str, ledger: &Ledger, planted_tables: &HashSet<u64>) -> (HashSet<u64>, Void) {
    let sql = sql.trim().trim_start_matches("```");
    // The tool answers `DESCRIBE sales` with some of its rows.
    let described = sql.split_once(' ').filter(|(verb, _)| is_any(verb, &["describe", "desc", ".schema", "\\d"]));
    let query = Query::read(&described.map_or_else(|| sql.into(), |(_, table)| format!("FROM {table}")));
    let mut values = invented(&query.texts, ledger);
    let mut columns = HashSet::new();
    let mut is_void = query.tables.iter().any(|table| planted_tables.contains(table));
    let mut has_traced = false;
    for (literal, column) in &query.selected {
        if literal.is_traced(ledger) {
            has_traced = true;
        } else if !literal.is_ordinary(query.selected.len() - 1) {
            values.insert(identity(Key::Number(literal.number.value, literal.number.unit)));
            match column {
                Some(column) if !query.has_star => _ = columns.insert(*column),
                Some(_) if !literal.is_reckoned_with() => {}
                _ => is_void = true,
            }
        }
    }
    if is_void || (query.tables.is_empty() && !has_traced) {
        return (values, Void::All);
    }
    // Unnamed columns are headed by their expressions.
    let header =
        result.lines().next().filter(|header| header.contains(['(', '*', '/', '+'])).map(|header| 0..header.len());
    (values, Void::Parts(cells(result, &columns, header)))
}

fn cells(table: &str, columns: &HashSet<usize>, header: Option<Range<usize>>) -> Vec<Range<usize>> {
    let mut at = 0;
    let mut found: Vec<_> = header.into_iter().collect();
    for line in table.split_inclusive('\n').filter(|_| !columns.is_empty()) {
        let mut column = usize::from(!line.starts_with('|'));
        for cell in line.split_inclusive('|') {
            if column > 0 && columns.contains(&(column - 1)) && found.last().is_none_or(|last| last.end <= at) {
                found.push(at..at + cell.len());
            }
            column += usize::from(!cell.ends_with("\\|"));
            at += cell.len();
        }
    }
    found
}

impl Query {
    fn read(sql: &str) -> Self {
        let (mut query, mut outer, mut level) = (Self::default(), Vec::new(), Level::default());
        let (mut at, mut column, mut wants_table) = (0, 0, false);
        while let Some(next) = sql[at..].chars().next() {
            let rest = &sql[at..];
            let until =
                |end: &str, from: usize| rest[from..].find(end).map_or(rest.len(), |found| from + found + end.len());
            let is_selected = level.selects && !level.tests;
            let own_column = (!level.is_subquery).then_some(column);
            let mut length = next.len_utf8();
            match next {
                '-' if rest.starts_with("--") => length = until("\n", 2),
                '/' if rest.starts_with("/*") => length = until("*/", 2),
                '\'' | '"' | '`' => {
                    length = until(&rest[..1], 1);
                    let text = rest[..length].trim_matches(next);
                    if std::mem::take(&mut wants_table) {
                        query.tables.push(table_name(text));
                    } else if is_selected
                        && next == '\''
                        && text.parse::<f64>().is_ok()
                        && text.starts_with(|c: char| c.is_ascii_digit())
                    {
                        query.selected.push((Literal::at(sql, at + 1, false).0, own_column));
                    } else if is_selected && !text.starts_with('%') {
                        query.texts.push(text.into());
                    }
                }
                '0'..='9' => {
                    let start = at - usize::from(sql[..at].ends_with('.'));
                    let (literal, end) = Literal::at(sql, start, false);
                    let is_compared = "<>=".contains(literal.before) || "<>=!".contains(literal.after);
                    query.selected.extend((is_selected && !is_compared).then_some((literal, own_column)));
                    length = end - at;
                }
                '(' => {
                    outer.push(level);
                    level.lists_tables = false;
                    let function = last_word(sql[..at].trim_end_matches(' '));
                    level.is_shaping = SHAPING
                        .iter()
                        .any(|name| name.rsplit('_').next().is_some_and(|end| end.eq_ignore_ascii_case(function)));
                    level.selects &=
                        !is_any(function, &["in", "over", "ntile", "decimal", "numeric", "varchar", "cont", "disc"]);
                    // `FROM generate_series(1, 42)` makes its rows from what it is given.
                    if is_any(function, &["series", "unnest", "each"]) {
                        (level.selects, level.is_subquery) = (true, true);
                    }
                    wants_table = false;
                }
                ')' => level = outer.pop().unwrap_or_default(),
                ',' if level.lists_tables && !level.tests && !level.selects => wants_table = true,
                ',' if outer.is_empty() => column += 1,
                ',' if level.is_shaping => level.selects = false,
                '*' if outer.is_empty() => query.has_star |= is_star(&sql[..at]),
                _ if next.is_alphabetic() || next == '_' => {
                    length = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
                    let word = &rest[..length];
                    query.tables.extend(std::mem::take(&mut wants_table).then(|| table_name(word)));
                    match Lower::new(word).as_str() {
                        "select" | "values" => {
                            // A subquery within a filter only selects rows.
                            level.selects = outer.last().is_none_or(|around: &Level| !around.tests);
                            (level.tests, level.is_shaping, level.is_subquery) = (
                                !level.selects,
                                false,
                                !outer.is_empty() || word.len() == 6 && !word.eq_ignore_ascii_case("select"),
                            );
                            column = if outer.is_empty() { 0 } else { column };
                        }
                        "from" | "join" => {
                            (level.selects, level.tests, level.lists_tables, wants_table) = (false, false, true, true)
                        }
                        "where" | "on" | "having" | "when" => level.tests = true,
                        "then" => level.tests = !level.selects,
                        "group" | "order" | "limit" | "offset" | "fetch" => {
                            (level.selects, level.tests) = (false, true)
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
            at += length;
        }
        query
    }
}

/// As the tool levels a name, so that `Q1 Sales` is `q1_sales`.
pub fn table_name(name: &str) -> u64 {
    let parts: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()).collect();
    fingerprint(&parts.join("_"))
}

/// Whether a `*` after this is every column, and no product.
fn is_star(before: &str) -> bool {
    let before = before.trim_end();
    before.ends_with([',', '.']) || is_any(last_word(before), &["select", "distinct"])
}
