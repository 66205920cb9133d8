//! How labels and sentences are read: their words, their periods, and what they say of a figure.

pub mod compounds;
pub mod fiscal;
mod glossary;
pub mod lag;
pub mod period;
pub mod tokens;
pub mod vocabulary;
pub mod wording;
