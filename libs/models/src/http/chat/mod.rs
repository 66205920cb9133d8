//! OpenAI's Chat Completions, which most servers speak with quirks of their own.

mod reasoning;
mod reply;
mod request;

pub use reply::Assembly;
pub use request::body;
