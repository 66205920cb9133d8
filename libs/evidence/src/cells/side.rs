//! The side of an account on which an amount stands: `200.00 Dr` is not `200.00 Cr`.

use crate::Contradiction;
use crate::ledger::{Entry, Ledger};
use crate::words::{first_word, is_any};

/// No name of a side is this long.
const WORD_REACH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Debit,
    Credit,
}

impl Side {
    /// The side that the text after an amount begins with, and the length of that word with its space.
    pub fn after(text: &str) -> Option<(Self, usize)> {
        let rest = text.strip_prefix([' ', '\u{a0}']).unwrap_or(text);
        let word = first_word(&rest[..rest.floor_char_boundary(WORD_REACH)]);
        let length = text.len() - rest.len() + word.len();
        let sides = [(Self::Debit, ["dr", "debit"]), (Self::Credit, ["cr", "credit"])];
        sides.into_iter().find(|(_, names)| is_any(word, names)).map(|(side, _)| (side, length))
    }

    /// What the source has, if it puts the amount on the other side.
    pub fn opposite_at(self, entry: &Entry, ledger: &Ledger) -> Option<Contradiction> {
        let text = &ledger.page(entry).text;
        let (_, length) = Self::after(&text[entry.range.end..]).filter(|(side, _)| *side != self)?;
        let value = text[entry.range.start..entry.range.end + length].into();
        Some(Contradiction { source: entry.source(), cell: None, value })
    }
}
