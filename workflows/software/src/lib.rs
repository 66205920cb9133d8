//! The roundtable's rules: who is seated, what a finding rests on, the verdict, and the files that carry it.
//!
//! Invariant: no model states a verdict, a grade or a decision. Each follows from the opinions by one pure function,
//! which writing the files and checking them both use. A gap can only make the verdict worse.

mod check;
mod documents;
mod files;
mod gather;
mod model;
mod rules;
mod seating;
#[cfg(test)]
mod tests;

pub use files::{FILES, REPORT, RESULT, Review, schemas};
pub use model::*;
pub use seating::{Candidate, Registry, SeatRules, seat};

/// The file in which the `team` scenario says how far its change has come.
pub const TEAM_RESULT: &str = "team-result.json";
