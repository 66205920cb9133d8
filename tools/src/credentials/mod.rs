//! Telling credentials from data: files by their names, private keys by their content, and secrets among settings.

mod files;
mod settings;

pub use files::{holds_a_private_key, is_a_template, is_installed, is_named_so, without_private_keys};
pub(crate) use settings::learn_from;
pub use settings::{names_a_secret, secrets_in, without_secrets};
