//! Pure text helpers that several crates share: a SQL lexer, the names of the months, and diffs.
//!
//! Invariant: any text gives a result. Without the feature `diff` this crate has no dependency, so that the figure
//! check stays quick to build.

#[cfg(feature = "diff")]
pub mod diff;
pub mod months;
pub mod sql;
