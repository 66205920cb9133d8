//! A SQL lexer for SQLite and PostgreSQL.
//!
//! Invariant: the tokens cover the text with no gap, and each string, quoted name and comment ends where the database
//! ends it. The rules are those of SQLite's `tokenize.c`, and of PostgreSQL's `scan.l` with
//! `standard_conforming_strings` on.
//!
//! ```
//! use guildhall_text::sql::{Dialect, parameters};
//!
//! let sql = "SELECT [Buyer's name] FROM sales WHERE shop = :shop AND kind = ':retail'";
//! let names: Vec<&str> = parameters(sql, Dialect::Sqlite).iter().map(|parameter| parameter.name).collect();
//! assert_eq!(names, ["shop"]);
//! ```

mod scan;
#[cfg(test)]
mod tests;

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Sqlite,
    Postgres,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Space,
    Comment,
    /// A keyword, or a name without quotes.
    Word,
    /// `"name"`. SQLite also has `[name]` and backticks, and PostgreSQL has `U&"name"`.
    QuotedName,
    /// `'text'`. PostgreSQL also has `E'text'`, `U&'text'` and `$tag$text$tag$`.
    String,
    /// `X'00ff'`. PostgreSQL also has `B'01'`.
    Blob,
    Number,
    /// `?`, `?1`, `:name`, `@name` or `$name` in SQLite, and `$1` in PostgreSQL.
    Placeholder,
    /// Any other single character, or PostgreSQL's `::`.
    Symbol,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind,
    /// The token as it is written.
    pub text: &'a str,
    /// The token's offset in the query, in bytes.
    pub start: usize,
    /// The part of `text` between the quotes, or all of `text` if it has none.
    pub content: Range<usize>,
    /// Whether the query ends inside this token, where the database wants a closing mark.
    pub is_unterminated: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether the token is this keyword or symbol, in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(keyword)
    }

    /// The token without its quotes, and with doubled quotes made single. Backslash escapes stay as they are written.
    pub fn unquoted(&self) -> String {
        let content = &self.text[self.content.clone()];
        match self.text[..self.content.start].chars().next_back() {
            Some('\'') => content.replace("''", "'"),
            Some('"') => content.replace("\"\"", "\""),
            Some('`') => content.replace("``", "`"),
            _ => content.into(),
        }
    }
}

/// Every token of `sql`, with its spaces and comments.
pub fn tokens(sql: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let token = scan::token_at(sql, start, dialect)?;
        start = token.end();
        Some(token)
    })
}

/// The tokens that the database's parser sees: all but spaces and comments.
pub fn code_tokens(sql: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    tokens(sql, dialect).filter(|token| !matches!(token.kind, Kind::Space | Kind::Comment))
}

/// One use of `:name` in a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter<'a> {
    pub name: &'a str,
    /// The place of the colon and the name in the query.
    pub range: Range<usize>,
}

/// Each use of a `:name`, in order.
///
/// PostgreSQL has no such syntax of its own, and uses the colon in array slices. Between square brackets, a colon
/// that directly follows an operand belongs to a slice, so `days[1:n]` has no parameter and `days[1: :n]` has one.
pub fn parameters(sql: &str, dialect: Dialect) -> Vec<Parameter<'_>> {
    let tokens: Vec<Token> = tokens(sql, dialect).collect();
    let mut parameters = Vec::new();
    let mut open_brackets = 0_usize;
    for (index, token) in tokens.iter().enumerate() {
        if token.is("[") {
            open_brackets += 1;
        } else if token.is("]") {
            open_brackets = open_brackets.saturating_sub(1);
        } else if token.kind == Kind::Placeholder
            && let Some(name) = token.text.strip_prefix(':')
        {
            parameters.push(Parameter { name, range: token.start..token.end() });
        } else if token.is(":")
            && let Some(word) = tokens.get(index + 1).filter(|next| next.kind == Kind::Word)
        {
            let is_slice = open_brackets > 0 && ends_operand(&tokens[index - 1]);
            if !is_slice {
                parameters.push(Parameter { name: word.text, range: token.start..word.end() });
            }
        }
    }
    parameters
}

fn ends_operand(token: &Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::QuotedName | Kind::Number) || token.is(")") || token.is("]")
}

impl Dialect {
    /// The dialect of a query that has run without parameters, for a reader that does not know its database.
    ///
    /// The guess is PostgreSQL if the query has something that only PostgreSQL takes. Both dialects read nearly all
    /// other PostgreSQL queries alike.
    pub fn guess(sql: &str) -> Self {
        let mut previous: Option<Token> = None;
        for token in tokens(sql, Self::Sqlite) {
            let touching = previous.as_ref().filter(|previous| previous.end() == token.start);
            let is_postgres = match token.kind {
                // SQLite reads `::numeric` and `$$` as placeholders or stray signs.
                Kind::Placeholder => true,
                Kind::Symbol => token.is(":") || token.is("$"),
                Kind::String => touching.is_some_and(|prefix| prefix.is("e")),
                Kind::Comment => token.text.strip_prefix("/*").is_some_and(|inside| inside.contains("/*")),
                Kind::QuotedName if token.text.starts_with('[') => {
                    touching.is_some_and(ends_operand) || previous.as_ref().is_some_and(|word| word.is("array"))
                }
                _ => false,
            };
            if is_postgres {
                return Self::Postgres;
            }
            if token.kind != Kind::Space {
                previous = Some(token);
            }
        }
        Self::Sqlite
    }
}
