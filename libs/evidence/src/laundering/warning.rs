//! Tells at once which literals of a query have no source, so that its author can do better.

use super::results::{Tables, Taint, headings};
use super::{admit, query_text, sql};
use crate::Source;
use crate::ledger::Ledger;
use crate::words::has_any;

/// A column with such a heading numbers the rows for sorting, and no report cites it.
const SORT_KEYS: [&str; 9] = ["sort", "sortorder", "sortkey", "ord", "ordering", "seq", "排序", "序号", "顺序"];

/// The numbers that a query selects without having them from an earlier source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invented {
    /// As they are written in the query, each once, and at most 64.
    pub literals: Vec<String>,
    /// The headings of the result's columns that rest on them, and so bear out no figure.
    pub columns: Vec<String>,
}

/// What the last source invented, if it is a `sql_query` and some column of its result is void for that reason.
///
/// The earlier sources are read only if the query selects a number that is no ordinary constant. A column that is void
/// only because it comes from an earlier result is not reported again.
pub fn invented_in_last(sources: &[Source]) -> Option<Invented> {
    let last = sources.last()?;
    let query = query_text(last)?;
    let without_sources = sql::follow(&query, last.text, &Ledger::new(&[]), &Tables::default());
    report(&without_sources, last.text)?;
    let admitted = admit(&mut Ledger::new(sources));
    report(admitted.taints.get(&(sources.len() - 1))?, last.text)
}

fn report(taint: &Taint, result: &str) -> Option<Invented> {
    let mut columns = Vec::new();
    let mut used = 0;
    for (at, heading) in headings(result).into_iter().enumerate() {
        let origin = taint.origin(at);
        if origin.is_void && origin.literals != 0 && !has_any(&heading, &SORT_KEYS) {
            used |= origin.literals;
            columns.push(heading);
        }
    }
    let literals = taint.literals.iter().enumerate().filter(|(bit, _)| used >> bit & 1 == 1);
    let literals: Vec<_> = literals.map(|(_, literal)| literal.clone()).collect();
    (!literals.is_empty()).then_some(Invented { literals, columns })
}
