//! `web_search` and `fetch_url`.

mod fetch;
mod guard;
mod search;

pub use fetch::{FETCH_URL, contract as fetch_contract, fetch_url};
use guildhall_protocol::{Effect, Policy, Reveals};
use guildhall_tools::Tool;
pub use search::{WEB_SEARCH, contract as search_contract, web_search};
use serde_json::json;

/// A tool that reads, and takes one text.
fn reader(name: &str, description: &str, parameter: &str) -> Tool {
    let properties = json!({parameter: {"type": "string", "minLength": 1}});
    let parameters = json!({"type": "object", "properties": properties, "required": [parameter]});
    crate::connectors::contract(name, description, parameters)
        .effect(Effect::ReadOnly)
        .policy(Policy::Auto)
        .revealing(Reveals::Public)
}
