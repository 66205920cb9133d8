//! Runs the manual's Rust examples as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/extending.md")]
#[doc = include_str!("../../docs/figures.md")]
#[doc = include_str!("../../docs/library.md")]
#[doc = include_str!("../../docs/testing.md")]
struct Manual;
