//! How labels and sentences are read: their words, their periods, and what they say of a figure.

mod glossary;
pub mod period;
pub mod tokens;
pub mod vocabulary;
pub mod wording;
