//! Arithmetic on exact fractions, so that a third times three is one.

mod maths;
mod parser;
#[cfg(test)]
mod tests;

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
        tokio::task::spawn_blocking(move || answer(&expression)).await?
    })
}

/// The expression and its value, as in `1 + 2 = 3`.
fn answer(expression: &str) -> Result<String, ToolError> {
    let expression = expression.trim().trim_end_matches(['=', '?', ' ']);
    let value =
        parser::evaluate(expression).map_err(|why| ToolError::failed(format!("cannot calculate this: {why}")))?;
    Ok(format!("{expression} = {}", maths::decimal(&value)))
}
