//! Which cells of a query's result come from its tables, and which from numbers written into the query.
//!
//! No parser is needed: it is enough to know whether a literal is selected or only selects.

use std::collections::HashSet;
use std::ops::Range;

use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};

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

/// Through how many subqueries an invented column is followed.
const MAX_DEPTH: usize = 8;

/// One level of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    /// What stands here ends up in the result.
    selects: bool,
    /// Between `WHEN` and `THEN`.
    tests: bool,
    is_shaping: bool,
    /// Before the first comma of an `iif`.
    chooses: bool,
    /// The entry of a `SELECT` that this is part of.
    item: usize,
    /// A comma here leads to the next entry.
    lists_items: bool,
    /// After `FROM`, where a comma leads to another table.
    lists_tables: bool,
}

/// One entry of a `SELECT`, with any subquery in it.
#[derive(Default)]
struct Item {
    literals: Vec<Literal>,
    /// The columns and functions that it uses.
    uses: Vec<u64>,
    alias: Option<u64>,
    /// Its column of the result, unless it belongs to a subquery.
    column: Option<usize>,
}

#[derive(Default)]
struct Query {
    items: Vec<Item>,
    /// Selected strings, and the names given to columns.
    texts: Vec<String>,
    tables: Vec<u64>,
    has_star: bool,
    /// A `UNION` or a `WITH t(a, b)` may give a column another name than its alias.
    renames: bool,
}

pub fn query(sql: &str, result: &str, ledger: &Ledger, planted_tables: &HashSet<u64>) -> (HashSet<u64>, Void) {
    let sql = sql.trim().trim_start_matches("```");
    // The tool answers `DESCRIBE sales` with some of its rows.
    let described = sql.split_once(' ').filter(|(verb, _)| is_any(verb, &["describe", "desc", ".schema", "\\d"]));
    let query = Reader::read(&described.map_or_else(|| sql.into(), |(_, table)| format!("FROM {table}")));
    let mut values = invented(&query.texts, ledger);
    let literals = || query.items.iter().flat_map(|item| &item.literals);
    let others = literals().count().saturating_sub(1);
    let mut is_invented = |item: &Item| {
        let untraced: Vec<_> = item.literals.iter().filter(|literal| !literal.is_traced(ledger)).collect();
        let unusual: Vec<_> = untraced.iter().filter(|literal| !literal.is_ordinary(others)).collect();
        values.extend(unusual.iter().map(|literal| identity(Key::Number(literal.number.value, literal.number.unit))));
        // Constants are ordinary beside a column or a traced number, but `1000 * 100` has neither.
        !unusual.is_empty() || (item.uses.is_empty() && untraced.len() == item.literals.len() && untraced.len() > 1)
    };
    let invented_items = query.items.iter().map(&mut is_invented).collect();
    let has_source = !query.tables.is_empty() || literals().any(|literal| literal.is_traced(ledger));
    let is_planted = query.tables.iter().any(|table| planted_tables.contains(table));
    let Some(columns) = query.columns_from(invented_items, result).filter(|_| has_source && !is_planted) else {
        return (values, Void::All);
    };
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
    /// The columns of the result that rest on the marked items, or nothing if that cannot be told.
    fn columns_from(&self, mut marked: Vec<bool>, result: &str) -> Option<HashSet<usize>> {
        let mut columns = HashSet::new();
        let mut names = HashSet::new();
        for _ in 0..MAX_DEPTH {
            let known = names.len();
            for (item, is_marked) in self.items.iter().zip(&mut marked) {
                *is_marked |= item.uses.iter().any(|name| names.contains(name));
                // It comes back as it is, and is known by its value.
                let is_bare = item.uses.is_empty() && !item.literals.iter().any(Literal::is_reckoned_with);
                match item.column {
                    _ if !*is_marked => {}
                    Some(column) if !self.has_star => _ = columns.insert(column),
                    Some(_) if is_bare => {}
                    _ => _ = names.insert(item.alias.filter(|_| !self.renames)?),
                }
            }
            if names.len() == known {
                let header = result.lines().next().unwrap_or_default().trim_start_matches('|').split('|');
                let named = header.enumerate().filter(|(_, name)| self.has_star && names.contains(&table_name(name)));
                columns.extend(named.map(|(column, _)| column));
                return Some(columns);
            }
        }
        None
    }

    fn begin_item(&mut self, column: Option<usize>) -> usize {
        self.items.push(Item { column, ..Item::default() });
        self.items.len() - 1
    }

    /// Notes a name that is selected. One that follows a whole expression is its alias.
    fn note_name(&mut self, name: &str, before: &str, level: Level) {
        let item = &mut self.items[level.item];
        let before = before.trim_end();
        let is_alias = before.ends_with(|c: char| c.is_alphanumeric() || "_)]'\"`".contains(c))
            && !is_any(last_word(before), &["select", "distinct", "then", "else", "and", "or", "not", "case"]);
        if is_alias && !name.eq_ignore_ascii_case("end") {
            item.alias = level.lists_items.then(|| table_name(name));
        } else {
            item.uses.push(table_name(name));
        }
    }
}

/// Builds a [`Query`] token by token.
#[derive(Default)]
struct Reader<'a> {
    sql: &'a str,
    query: Query,
    level: Level,
    /// The levels around the current one, from the outermost on.
    outer: Vec<Level>,
    /// Whether the next name is that of a table.
    wants_table: bool,
}

impl<'a> Reader<'a> {
    fn read(sql: &'a str) -> Query {
        let mut reader = Self { sql, ..Self::default() };
        reader.query.begin_item(None);
        for token in code_tokens(sql, Dialect::guess(sql)) {
            let before = &sql[..token.start];
            match token.kind {
                Kind::String | Kind::QuotedName => reader.quoted(&token),
                Kind::Number => reader.number(&token),
                Kind::Word => reader.word(&token),
                _ if token.is("(") => reader.open_bracket(last_word(before.trim_end_matches(' '))),
                _ if token.is(")") => reader.level = reader.outer.pop().unwrap_or_default(),
                _ if token.is(",") => reader.comma(),
                _ if token.is("*") && reader.outer.is_empty() => reader.query.has_star |= is_star(before),
                _ => {}
            }
        }
        reader.query
    }

    /// Whether the current token ends up in the result.
    fn is_selected(&self) -> bool {
        self.level.selects && !self.level.tests
    }

    fn quoted(&mut self, token: &Token) {
        let text = token.unquoted();
        if std::mem::take(&mut self.wants_table) {
            self.query.tables.push(table_name(&text));
            return;
        }
        if !self.is_selected() || text.starts_with('%') {
            return;
        }
        if token.kind == Kind::QuotedName {
            self.query.note_name(&text, &self.sql[..token.start], self.level);
        } else if text.starts_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok() {
            let (literal, _) = Literal::at(self.sql, token.start + token.content.start, false);
            self.query.items[self.level.item].literals.push(literal);
            return;
        }
        self.query.texts.push(text);
    }

    fn number(&mut self, token: &Token) {
        let (literal, _) = Literal::at(self.sql, token.start, token.text.contains('_'));
        let is_compared = "<>=".contains(literal.before)
            || "<>=!".contains(literal.after)
            || is_any(last_word(self.sql[..token.start].trim_end()), &["between", "and"]);
        if self.is_selected() && !is_compared {
            self.query.items[self.level.item].literals.push(literal);
        }
    }

    /// `function` is the last word before the bracket, which is only the end of a name such as `date_trunc`.
    fn open_bracket(&mut self, function: &str) {
        self.outer.push(self.level);
        self.wants_table = false;
        let level = &mut self.level;
        level.lists_tables = false;
        level.lists_items = false;
        level.chooses = !level.tests && is_any(function, &["iif", "if", "iff"]);
        level.tests |= level.chooses;
        level.is_shaping =
            SHAPING.iter().any(|name| name.rsplit('_').next().is_some_and(|end| end.eq_ignore_ascii_case(function)));
        level.selects &= !is_any(function, &["in", "over", "ntile", "decimal", "numeric", "varchar", "cont", "disc"]);
        // `FROM generate_series(1, 42)` makes its rows from what it is given.
        if is_any(function, &["series", "unnest", "each"]) {
            level.selects = true;
            level.item = self.query.begin_item(None);
        }
    }

    fn comma(&mut self) {
        let level = &mut self.level;
        if level.lists_tables && !level.tests && !level.selects {
            self.wants_table = true;
        } else if level.chooses {
            level.chooses = false;
            level.tests = false;
        } else if level.lists_items && level.selects {
            let next_column = self.query.items[level.item].column.map(|column| column + 1);
            level.item = self.query.begin_item(next_column);
        } else if level.is_shaping {
            level.selects = false;
        }
    }

    fn word(&mut self, token: &Token) {
        if std::mem::take(&mut self.wants_table) {
            self.query.tables.push(table_name(token.text));
        }
        let before = &self.sql[..token.start];
        let after = &self.sql[token.end()..];
        match Lower::new(token.text).as_str() {
            "select" => self.begin_list(self.outer.is_empty().then_some(0)),
            "values" => self.begin_list(None),
            "union" | "intersect" | "except" => {
                self.query.renames = true;
                self.level.selects = false;
            }
            "as" => {
                let names_columns = before.trim_end().ends_with(')') && after.trim_start().starts_with('(');
                self.query.renames |= !self.level.selects && names_columns;
            }
            "from" | "join" => {
                self.level = Level { selects: false, tests: false, lists_tables: true, ..self.level };
                self.wants_table = true;
            }
            "where" | "on" | "having" | "when" => self.level.tests = true,
            "then" => self.level.tests = !self.level.selects,
            "group" | "order" | "limit" | "offset" | "fetch" => {
                self.level = Level { selects: false, tests: true, ..self.level };
            }
            "round" | "cast" | "distinct" => {}
            _ if self.is_selected() => self.query.note_name(token.text, before, self.level),
            _ => {}
        }
    }

    /// Begins the entries of a `SELECT` or of `VALUES`. Only the outermost `SELECT` has a `first_column`.
    fn begin_list(&mut self, first_column: Option<usize>) {
        let around = self.outer.last();
        let level = &mut self.level;
        // A subquery within a filter only selects rows.
        level.selects = around.is_none_or(|around| !around.tests);
        level.tests = !level.selects;
        level.is_shaping = false;
        level.chooses = false;
        level.lists_items = around.is_none_or(|around| !around.selects);
        if level.lists_items {
            level.item = self.query.begin_item(first_column);
        }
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
