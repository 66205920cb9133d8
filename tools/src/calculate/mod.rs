//! Arithmetic on exact fractions, so that a third times three is one.

mod maths;
mod parser;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
struct Calculate {
    /// Such as round((1250.50 - 980) / 980 * 100, 1)
    expression: String,
}

pub fn calculate() -> Tool {
    Tool::read_only("calculate", "Do exact arithmetic.", async |Calculate { expression }, _| {
        let work = move || {
            let expression = expression.trim().trim_end_matches(['=', '?', ' ']);
            let value = parser::evaluate(expression).map_err(|why| format!("cannot calculate this: {why}"));
            value.map(|value| format!("{expression} = {}", maths::decimal(&value))).map_err(ToolError::failed)
        };
        tokio::task::spawn_blocking(work).await?
    })
}
