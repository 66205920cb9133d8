//! Finds the end of one token.
//!
//! The scanner works on bytes. Both databases take every non-ASCII byte for a letter, so no token ends inside a
//! character.

use super::{Dialect, Kind, Token};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// The token that begins at `start`, or `None` at the end of the query.
pub fn token_at(sql: &str, start: usize, dialect: Dialect) -> Option<Token<'_>> {
    let scanner = Scanner { rest: &sql[start..], start, dialect };
    if scanner.rest.is_empty() {
        return None;
    }
    let special = match dialect {
        Dialect::Sqlite => scanner.only_in_sqlite(),
        Dialect::Postgres => scanner.only_in_postgres(),
    };
    Some(special.unwrap_or_else(|| scanner.in_both()))
}

/// The text from a token's start on. All offsets count from there.
struct Scanner<'a> {
    rest: &'a str,
    start: usize,
    dialect: Dialect,
}

impl<'a> Scanner<'a> {
    fn only_in_sqlite(&self) -> Option<Token<'a>> {
        Some(match self.rest.as_bytes() {
            [b'-', b'-', ..] => self.plain(Kind::Comment, self.skip(2, |byte| byte != b'\n')),
            // SQLite lets the end of the query close a comment.
            [b'/', b'*', _, ..] => Token { is_unterminated: false, ..self.up_to(Kind::Comment, 2, "*/") },
            [b'[', ..] => self.up_to(Kind::QuotedName, 1, "]"),
            [b'`', ..] => self.quoted(Kind::QuotedName, 1, b'`'),
            [b'?', ..] => self.plain(Kind::Placeholder, self.skip(1, |byte| byte.is_ascii_digit())),
            [b':' | b'@' | b'$' | b'#', next, ..] if continues_word(*next) => self.named_placeholder(),
            _ if self.rest.starts_with(BYTE_ORDER_MARK) => self.plain(Kind::Space, BYTE_ORDER_MARK.len()),
            _ => return None,
        })
    }

    fn only_in_postgres(&self) -> Option<Token<'a>> {
        Some(match self.rest.as_bytes() {
            [b'-', b'-', ..] => self.plain(Kind::Comment, self.skip(2, |byte| !is_line_end(byte))),
            [b'/', b'*', ..] => self.nested_comment(),
            [b':', b':', ..] => self.plain(Kind::Symbol, 2),
            [b'e' | b'E', b'\'', ..] => self.escape_string(),
            [b'b' | b'B', b'\'', ..] => self.up_to(Kind::Blob, 2, "'"),
            [b'u' | b'U', b'&', b'\'', ..] => self.quoted(Kind::String, 3, b'\''),
            [b'u' | b'U', b'&', b'"', ..] => self.quoted(Kind::QuotedName, 3, b'"'),
            [b'$', b'0'..=b'9', ..] => self.plain(Kind::Placeholder, self.skip(1, |byte| byte.is_ascii_digit())),
            [b'$', ..] => self.dollar_string()?,
            _ => return None,
        })
    }

    fn in_both(&self) -> Token<'a> {
        match self.rest.as_bytes() {
            [b'\'', ..] => self.quoted(Kind::String, 1, b'\''),
            [b'"', ..] => self.quoted(Kind::QuotedName, 1, b'"'),
            [b'x' | b'X', b'\'', ..] => self.up_to(Kind::Blob, 2, "'"),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            [first, ..] if is_space(*first) => self.plain(Kind::Space, self.skip(1, is_space)),
            [first, ..] if starts_word(*first) => self.plain(Kind::Word, self.skip(1, continues_word)),
            _ => self.plain(Kind::Symbol, 1),
        }
    }

    /// A token that the first `closing` ends.
    fn up_to(&self, kind: Kind, opening_length: usize, closing: &str) -> Token<'a> {
        match self.rest[opening_length..].find(closing) {
            Some(length) => self.enclosed(kind, opening_length, opening_length + length, closing.len()),
            None => self.unterminated(kind, opening_length),
        }
    }

    /// A token in which two quotes stand for one.
    fn quoted(&self, kind: Kind, opening_length: usize, quote: u8) -> Token<'a> {
        let mut at = opening_length;
        loop {
            at = self.skip(at, |byte| byte != quote);
            match self.bytes_from(at) {
                [] => return self.unterminated(kind, opening_length),
                [_, next, ..] if *next == quote => at += 2,
                _ => return self.enclosed(kind, opening_length, at, 1),
            }
        }
    }

    /// `E'…'`, in which a backslash escapes the next character.
    fn escape_string(&self) -> Token<'a> {
        let mut at = 2;
        loop {
            match self.bytes_from(at) {
                [] => return self.unterminated(Kind::String, 2),
                [b'\\', ..] | [b'\'', b'\'', ..] => at += 2,
                [b'\'', ..] => match self.continuation(at + 1) {
                    Some(next_part) => at = next_part,
                    None => return self.enclosed(Kind::String, 2, at, 1),
                },
                _ => at += 1,
            }
        }
    }

    /// Where the next part of a string begins. PostgreSQL joins strings that a line break separates, and the
    /// backslashes of the later parts escape as those of the first part do.
    fn continuation(&self, mut at: usize) -> Option<usize> {
        let mut has_line_break = false;
        loop {
            match self.bytes_from(at) {
                [b'\'', ..] if has_line_break => return Some(at + 1),
                [b'-', b'-', ..] => at = self.skip(at, |byte| !is_line_end(byte)),
                [byte, ..] if is_space(*byte) => {
                    has_line_break |= is_line_end(*byte);
                    at += 1;
                }
                _ => return None,
            }
        }
    }

    /// `$tag$…$tag$`, or `None` if this `$` opens no string.
    fn dollar_string(&self) -> Option<Token<'a>> {
        let tag_end = self.skip(1, |byte| continues_word(byte) && byte != b'$');
        if !self.bytes_from(tag_end).starts_with(b"$") {
            return None;
        }
        let delimiter = &self.rest[..=tag_end];
        Some(self.up_to(Kind::String, delimiter.len(), delimiter))
    }

    fn nested_comment(&self) -> Token<'a> {
        let mut depth = 1;
        let mut at = 2;
        loop {
            match self.bytes_from(at) {
                [] => return self.unterminated(Kind::Comment, 2),
                [b'*', b'/', ..] if depth == 1 => return self.enclosed(Kind::Comment, 2, at, 2),
                [b'*', b'/', ..] => {
                    depth -= 1;
                    at += 2;
                }
                [b'/', b'*', ..] => {
                    depth += 1;
                    at += 2;
                }
                _ => at += 1,
            }
        }
    }

    /// SQLite takes the names of Tcl variables, which may hold `::` and end in `(index)`.
    fn named_placeholder(&self) -> Token<'a> {
        let mut at = self.skip(1, continues_word);
        while self.bytes_from(at).starts_with(b"::") {
            at = self.skip(at + 2, continues_word);
        }
        if self.bytes_from(at).starts_with(b"(") {
            at = self.skip(at, |byte| byte != b')' && !is_space(byte));
            at += usize::from(self.bytes_from(at).starts_with(b")"));
        }
        self.plain(Kind::Placeholder, at)
    }

    fn number(&self) -> Token<'a> {
        let end = match (self.rest.as_bytes(), self.dialect) {
            ([b'0', b'x' | b'X', first, ..], _) if first.is_ascii_hexdigit() => {
                self.skip(2, |byte| byte.is_ascii_hexdigit() || byte == b'_')
            }
            ([b'0', b'o' | b'O' | b'b' | b'B', b'0'..=b'9', ..], Dialect::Postgres) => self.skip(2, is_digit),
            _ => self.decimal_end(),
        };
        match self.dialect {
            // SQLite makes one faulty token of `1st`. PostgreSQL up to version 14 reads a number and a word.
            Dialect::Sqlite => self.plain(Kind::Number, self.skip(end, continues_word)),
            Dialect::Postgres => self.plain(Kind::Number, end),
        }
    }

    fn decimal_end(&self) -> usize {
        let mut at = self.skip(0, is_digit);
        if self.bytes_from(at).starts_with(b".") {
            at = self.skip(at + 1, is_digit);
        }
        match self.bytes_from(at) {
            [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => self.skip(at + 2, is_digit),
            _ => at,
        }
    }

    fn bytes_from(&self, at: usize) -> &'a [u8] {
        self.rest.as_bytes().get(at..).unwrap_or_default()
    }

    /// The offset of the first byte from `at` on that `accepts` refuses.
    fn skip(&self, at: usize, accepts: impl Fn(u8) -> bool) -> usize {
        at + self.bytes_from(at).iter().take_while(|byte| accepts(**byte)).count()
    }

    fn plain(&self, kind: Kind, length: usize) -> Token<'a> {
        self.enclosed(kind, 0, length, 0)
    }

    fn enclosed(&self, kind: Kind, content_start: usize, content_end: usize, closing_length: usize) -> Token<'a> {
        let text = &self.rest[..content_end + closing_length];
        Token { kind, text, start: self.start, content: content_start..content_end, is_unterminated: false }
    }

    fn unterminated(&self, kind: Kind, content_start: usize) -> Token<'a> {
        Token { is_unterminated: true, ..self.enclosed(kind, content_start, self.rest.len(), 0) }
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

/// A digit, or the `_` that may group digits.
fn is_digit(byte: u8) -> bool {
    byte.is_ascii_digit() || byte == b'_'
}

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii()
}

fn continues_word(byte: u8) -> bool {
    starts_word(byte) || byte.is_ascii_digit() || byte == b'$'
}
