//! Arithmetic on exact fractions, so that a third times three is one.

mod maths;
mod parser;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::sql_types::USE_SQL;
use crate::{Tool, ToolError};

#[derive(Deserialize, JsonSchema)]
struct Calculate {
    /// Such as round((1250.50 - 980) / 980 * 100, 1)
    expression: String,
}

pub fn calculate() -> Tool {
    Tool::read_only(
        "calculate",
        "Do exact arithmetic on the numbers that you give.",
        async |Calculate { expression }, _| tokio::task::spawn_blocking(move || answer(&expression)).await?,
    )
}

/// The expression and its value, as in `1 + 2 = 3`.
fn answer(expression: &str) -> Result<String, ToolError> {
    let expression = expression.trim().trim_end_matches(['=', '?', ' ']);
    let value = parser::evaluate(expression).map_err(|why| {
        let hint = if cfg!(feature = "sql") && names_data(expression) { format!(". {USE_SQL}") } else { String::new() };
        ToolError::failed(format!("cannot calculate this: {why}{hint}"))
    })?;
    Ok(format!("{expression} = {}", maths::decimal(&value)))
}

/// Whether the expression has a name that is no function's, as `sum(amount)` and `sales.csv` have.
fn names_data(expression: &str) -> bool {
    let mut words = expression.split_inclusive(|sign: char| !sign.is_alphanumeric());
    words.any(|word| word.starts_with(char::is_alphabetic) && !word.ends_with('('))
}
