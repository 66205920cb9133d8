//! Which columns of a query's result come from its tables, and which from numbers written into the query.
//!
//! The query has run, so it is valid and needs no full parser. Its tokens are nested by their brackets, and each
//! selected column is followed back to the tables and literals that it is made of.

mod expression;
mod scope;
mod select;
mod tree;

use std::collections::HashSet;

use super::arithmetic::Literal;
use super::inherited::Scale;
use super::relation::{Column, Heading, Name, Origin, Relation, merged, table_name};
use super::results::{Tables, Taint, headings};
use super::{identities, identity, invented};
use crate::ledger::{Key, Ledger};
use crate::words::is_any;
use crate::{notes, periods};
use scope::Scope;

/// The steps that following a query may take: this many, and `STEPS_PER_BYTE` for each of its bytes.
const BASE_STEPS: usize = 200_000;
const STEPS_PER_BYTE: usize = 100;
/// An origin has a bit for this many literals. Later ones void their columns too, but are not named.
const MAX_NAMED_LITERALS: usize = u64::BITS as usize;
/// No more notes on columns with full values are read.
const MAX_FULL_COLUMNS: usize = 64;

/// The state of following one query.
struct Reader<'r> {
    ledger: &'r Ledger<'r>,
    tables: &'r Tables,
    /// The figures of the periods that the query's own filters set.
    period_figures: HashSet<u64>,
    /// The stored columns that have full values, though their sheet shows them at a scale.
    full_columns: Vec<&'r str>,
    steps_left: usize,
    /// The tables of each `WITH` in reach. One that is still to be read has no relation.
    common_tables: Vec<(Name, Option<Relation>)>,
    used_before_definition: Vec<Name>,
    results_read: HashSet<u64>,
    stored_tables: Vec<u64>,
    /// The query reads a table or selects a traced number.
    has_source: bool,
    /// Something invented went where it could not be followed.
    is_uncertain: bool,
    literals: Vec<String>,
    echoes: HashSet<u64>,
    years: HashSet<u64>,
}

/// Follows `sql` to the columns of `result`, which is a Markdown table.
pub fn follow(sql: &str, result: &str, ledger: &Ledger, tables: &Tables) -> Taint {
    let sql = statement(sql);
    let mut reader = Reader {
        ledger,
        tables,
        period_figures: identities(&periods::of_query(&sql)),
        full_columns: notes::full_value_columns(result).take(MAX_FULL_COLUMNS).collect(),
        steps_left: BASE_STEPS + STEPS_PER_BYTE * sql.len(),
        common_tables: Vec::new(),
        used_before_definition: Vec::new(),
        results_read: HashSet::new(),
        stored_tables: Vec::new(),
        has_source: false,
        is_uncertain: false,
        literals: Vec::new(),
        echoes: HashSet::new(),
        years: HashSet::new(),
    };
    let written_headings = headings(result);
    let headings = distinct(&written_headings);
    let selected = tree::parse(&sql).and_then(|nodes| reader.query(&nodes, &Scope::default()));
    let selected = selected.filter(|selected| reader.spend(selected.columns.len() * headings.len() / 16).is_some());
    let mut relation = match selected {
        Some(_) if reader.is_uncertain => everything_void(),
        Some(selected) if headings.is_empty() => Relation::uniform(merged(&selected.columns).unwrap_or_default()),
        Some(selected) => {
            let origins = selected.origins(&headings);
            let columns = headings.iter().zip(origins).map(|(&heading, origin)| Column { heading, origin });
            Relation { columns: columns.collect(), rows: selected.rows }
        }
        None => everything_void(),
    };
    for column in &mut relation.columns {
        column.origin.is_void |= !reader.has_source;
    }
    for (column, heading) in relation.columns.iter_mut().zip(&written_headings) {
        // A column without a name is headed by its expression, which repeats the scale in the stored column's name.
        let is_expression = |name: &&str| heading.contains(&format!("\"{name}\""));
        if reader.is_stored_in_full(heading, column.origin) || reader.full_columns.iter().any(is_expression) {
            column.origin.scale = Scale::FULL;
        }
    }
    let Reader { literals, echoes, years, stored_tables, .. } = reader;
    Taint { relation, literals, echoes, years, stored_tables }
}

fn everything_void() -> Relation {
    Relation::uniform(Origin { literals: u64::MAX, ..Origin::VOID })
}

/// The query that the tool ran for what it was given.
fn statement(sql: &str) -> String {
    let sql = sql.trim();
    let sql = match sql.strip_prefix("```") {
        Some(fenced) => {
            let fenced = fenced.strip_suffix("```").unwrap_or(fenced);
            let language = fenced.split_once(char::is_whitespace);
            let language = language.filter(|(word, _)| is_any(word, &["sql", "sqlite", "postgres", "postgresql"]));
            language.map_or(fenced, |(_, query)| query).trim()
        }
        None => sql,
    };
    // The tool answers `DESCRIBE sales` with some of its rows.
    match sql.split_once(' ') {
        Some((verb, table)) if is_any(verb, &["describe", "desc", ".schema", "\\d", "table"]) => {
            format!("SELECT * FROM {table}")
        }
        _ => sql.into(),
    }
}

/// A heading that comes twice gets another name in a kept result.
fn distinct(headings: &[String]) -> Vec<Heading> {
    let mut seen = HashSet::new();
    let heading = |text: &String| {
        if seen.insert(text.to_lowercase()) { Heading::Named(Name::new(text)) } else { Heading::Unnamed }
    };
    headings.iter().map(heading).collect()
}

impl Reader<'_> {
    /// Returns nothing once the query has taken too many steps.
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    /// Whether the name is that of a column with full values, and no alias that the query gave to something else.
    fn is_stored_in_full(&self, name: &str, origin: Origin) -> bool {
        origin.scale == Scale::Any && self.full_columns.iter().any(|full| table_name(full) == table_name(name))
    }

    /// Notes a number that has no source, and gives the origin of a value that is made of it.
    fn note_invented(&mut self, written: &str) -> Origin {
        let known = self.literals.iter().position(|literal| literal == written);
        if known.is_none() && self.literals.len() < MAX_NAMED_LITERALS {
            self.literals.push(written.into());
        }
        Origin { literals: 1 << known.unwrap_or(self.literals.len() - 1), ..Origin::VOID }
    }

    /// Notes the invented figures in a selected string or a quoted name, and says whether it has any.
    fn note_text(&mut self, text: &str) -> bool {
        let mut figures = invented(&[text.into()], self.ledger);
        figures.retain(|figure| !self.period_figures.contains(figure));
        self.echoes.extend(&figures);
        !figures.is_empty()
    }

    /// Notes a known year that labels rows, as in `2026 AS year`, and says whether the literal is one.
    fn note_year(&mut self, literal: &Literal) -> bool {
        let key = Key::Number(literal.number.value, literal.number.unit);
        let is_of_period = literal.number.value >= 1900.0 && self.period_figures.contains(&identity(key));
        let is_known = is_of_period || self.ledger.exactly(key).any(|entry| self.ledger.is_year(entry));
        let is_label = is_known && !literal.is_reckoned_with();
        if is_label {
            self.years.insert(identity(key));
        }
        is_label
    }
}
