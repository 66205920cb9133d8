//! Division as in a spreadsheet. SQL's own makes 0 of 1 / 2.

use guildhall_text::sql::{Dialect, Token, code_tokens, tokens};

/// The operator has the precedence of `/`, and a spelling that no query has, so that it can be taken out of a column's
/// name.
const EXACT: &str = " *1.00e0/";
pub const KEEPS_FRACTIONS: &str = "Here / keeps the fraction. For a whole quotient, write floor(a / b).";

pub fn made_exact(sql: &str) -> String {
    tokens(sql, Dialect::Sqlite).map(|token| if token.is("/") { EXACT } else { token.text }).collect()
}

pub fn as_written(column: &str) -> String {
    column.replace(EXACT, "/")
}

/// A query that counts on losing the remainder, as `year / 10 * 10` does, divides by a whole number that it spells out.
pub fn note(sql: &str) -> Option<String> {
    let tokens: Vec<Token> = code_tokens(sql, Dialect::Sqlite).collect();
    let is_by_whole_number = |pair: &[Token]| pair[0].is("/") && pair[1].text.bytes().all(|byte| byte.is_ascii_digit());
    tokens.windows(2).any(is_by_whole_number).then(|| KEEPS_FRACTIONS.into())
}

/// A server's types are not known here, so its queries are left as they are.
#[cfg(feature = "postgres")]
pub fn note_for_postgres(sql: &str) -> Option<String> {
    let note = "PostgreSQL drops the remainder when it divides whole numbers. Write a::numeric / b to keep it.";
    tokens(sql, Dialect::Postgres).any(|token| token.is("/")).then(|| note.into())
}
