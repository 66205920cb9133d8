//! A column of a result as a block shows it: with a heading, and in a format.

use guildhall_documents::{NumberFormat, markdown_text};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{ResultTable, Row, ShownColumn};
use serde_json::Value;

/// Words by which a column's name says that its numbers are percentages already.
const PERCENT_WORDS: [&str; 4] = ["pct", "percent", "%", "百分"];

pub struct Shown {
    /// Among the result's columns.
    pub place: usize,
    pub heading: String,
    format: Option<NumberFormat>,
    /// The format as it was written.
    pub code: Option<String>,
}

impl Shown {
    pub fn new(name: &str, heading: String, result: &ResultTable) -> Result<Self, String> {
        Ok(Self { place: place_of(name, result)?, heading, format: None, code: None })
    }

    /// An empty code is no format.
    pub fn set_format(&mut self, code: &str) -> Result<(), String> {
        if !code.is_empty() {
            self.format = Some(NumberFormat::parse(code).map_err(|why| format!("`{code}` is no format: {why}"))?);
            self.code = Some(code.into());
        }
        Ok(())
    }

    pub fn stored(&self) -> ShownColumn {
        ShownColumn { place: self.place, heading: self.heading.clone(), format: self.code.clone() }
    }

    pub fn value<'r>(&self, row: &'r Row) -> Option<&'r str> {
        row.get(self.place)?.as_deref()
    }

    pub fn cell(&self, row: &Row) -> String {
        let value = self.value(row).unwrap_or_default();
        let formatted = self.format.as_ref().and_then(|format| format.apply(value));
        formatted.as_deref().unwrap_or(value).trim().lines().map(markdown_text).collect::<Vec<_>>().join("<br>")
    }

    pub fn check_format(&self, name: &str, rows: &[Row]) -> Result<(), String> {
        let Some(format) = &self.format else { return Ok(()) };
        let values: Vec<&str> = rows.iter().filter_map(|row| self.value(row)).collect();
        let Some(example) = values.first().map(|value| excerpt(value, 40)) else { return Ok(()) };
        if values.iter().all(|value| format.apply(value).is_none()) {
            let kind = if format.is_for_dates() { "dates" } else { "numbers" };
            return Err(format!("the format of `{name}` is for {kind}, and it has values such as {example}"));
        }
        Ok(())
    }

    /// What is allowed, and far more often a mistake.
    pub fn doubt(&self, result: &ResultTable, rows: &[Row]) -> Option<String> {
        let name = &result.columns[self.place].name;
        let is_heading =
            |name: &str| name.to_lowercase().replace('_', " ") == self.heading.to_lowercase().replace('_', " ");
        if !is_heading(name) && result.columns.iter().any(|other| is_heading(&other.name)) {
            return Some(format!("`{name}` has the heading \"{}\", which is the name of another column", self.heading));
        }
        if is_in_cents(name) && !is_in_cents(&self.heading) {
            return Some(format!("`{name}` is in hundredths, and no format divides by 100; say so in its heading"));
        }
        let format = self.format.as_ref()?;
        let numbers: Vec<f64> = rows.iter().filter_map(|row| self.value(row)?.parse().ok()).collect();
        let shown = |number: f64| format.apply(&number.to_string());
        if numbers
            .iter()
            .any(|number| *number < 0.0 && shown(*number) == shown(-number) && shown(*number) != shown(0.0))
        {
            return Some(format!("the format of `{name}` shows negative numbers without their sign"));
        }
        let above = |limit: f64| numbers.iter().filter(|number| number.abs() > limit).count();
        let is_called_percent = PERCENT_WORDS.iter().any(|word| name.to_lowercase().contains(word));
        let has_percentages = 2 * above(2.0) > numbers.len() || (is_called_percent && above(1.0) > 0);
        (format.is_percentage() && has_percentages).then(|| {
            format!(
                r#"% multiplies by 100, and `{name}` seems to have percentages already; for those write "0.0\"%\"""#
            )
        })
    }
}

/// Whether a column's name or heading says that its amounts are in cents, pence or fen.
fn is_in_cents(name: &str) -> bool {
    name.to_lowercase()
        .split(|sign: char| !sign.is_alphanumeric())
        .any(|word| ["cents", "pence", "fen", "分"].contains(&word))
}

/// The name and the heading of each column that a block's `key` picks.
pub fn headings(key: &str, columns: &Value) -> Result<Vec<(String, String)>, String> {
    let own = |name: &str| (name.to_owned(), name.to_owned());
    let given = match columns {
        Value::Null => Some(Vec::new()),
        Value::String(name) => Some(vec![own(name)]),
        Value::Array(names) => names.iter().map(|name| name.as_str().map(own)).collect(),
        Value::Object(named) => {
            named.iter().map(|(name, heading)| Some((name.clone(), heading.as_str()?.into()))).collect()
        }
        _ => None,
    };
    given.ok_or_else(|| format!("\"{key}\" must give each column's heading, as in {{\"net\": \"Net sales\"}}"))
}

pub fn place_of(name: &str, result: &ResultTable) -> Result<usize, String> {
    let names = || result.columns.iter().map(|column| column.name.as_str());
    names().position(|own| own.to_lowercase() == name.trim().to_lowercase()).ok_or_else(|| {
        let all = excerpt(&names().collect::<Vec<_>>().join(", "), 1_000);
        format!("`{}` has no column `{name}`; its columns are: {all}", result.name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_says_whether_amounts_are_in_hundredths() {
        let names = ["net_cents", "Net (pence)", "金额_分", "Net sales", "percent", "评分"];

        assert_eq!(names.map(is_in_cents), [true, true, true, false, false, false]);
    }
}
