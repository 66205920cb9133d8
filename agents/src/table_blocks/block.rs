//! One `table` block: what it asks for, and the Markdown table that it stands for.

use guildhall_documents::NumberFormat;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{ColumnKind, ResultTable, Row};
use serde::Deserialize;
use serde_json::{Map, Value};

/// Words by which a column's name says that its numbers are percentages already.
const PERCENT_WORDS: [&str; 4] = ["pct", "percent", "%", "百分"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    data: String,
    /// Names with their headings, or a list of names.
    #[serde(default)]
    columns: Value,
    formats: Option<Map<String, Value>>,
    rows: Option<usize>,
}

pub struct Block<'a> {
    pub result: &'a ResultTable,
    pub columns: Vec<Shown>,
    rows: usize,
}

pub struct Shown {
    /// Among the result's columns.
    pub place: usize,
    heading: String,
    format: Option<NumberFormat>,
}

impl<'a> Block<'a> {
    /// The error tells a model what to mend.
    pub fn read(json: &str, results: &'a [ResultTable]) -> Result<Self, String> {
        let written: Written = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let Some(result) = results.iter().find(|result| result.is_called(&written.data)) else {
            let names: Vec<&str> = results.iter().map(|result| result.name.as_str()).collect();
            return Err(if names.is_empty() {
                "there are no results, so type the table yourself".into()
            } else {
                format!("there is no result `{}`; the results are: {}", written.data, names.join(", "))
            });
        };
        let mut block = Self { result, columns: Vec::new(), rows: written.rows.unwrap_or(usize::MAX).min(result.rows) };
        let mut faults = Vec::new();
        for (name, heading) in headings(&written.columns, result)? {
            match place_of(&name, result) {
                Ok(place) => block.columns.push(Shown { place, heading, format: None }),
                Err(fault) => faults.push(fault),
            }
        }
        faults.extend(written.formats.iter().flatten().filter_map(|(name, code)| block.set_format(name, code).err()));
        faults.extend((written.rows == Some(0)).then(|| "\"rows\" must be at least 1".into()));
        if faults.is_empty() { Ok(block) } else { Err(faults.join("; ")) }
    }

    /// `name` is a column's name or its heading.
    fn set_format(&mut self, name: &str, code: &Value) -> Result<(), String> {
        let by_heading = self.columns.iter().find(|column| column.heading == name).map(|column| column.place);
        let place = place_of(name, self.result).or_else(|fault| by_heading.ok_or(fault))?;
        let code = code.as_str().ok_or_else(|| format!("the format of `{name}` must be a string"))?;
        if let Some(column) = self.columns.iter_mut().find(|column| column.place == place && !code.is_empty()) {
            column.format = Some(NumberFormat::parse(code).map_err(|why| format!("`{code}` is no format: {why}"))?);
        }
        Ok(())
    }

    pub fn cells(&self) -> usize {
        self.rows * self.columns.len()
    }

    /// What its Writer should look at again. `rows` are the result's.
    pub fn doubts(&self, rows: &[Row]) -> Vec<String> {
        self.columns.iter().filter_map(|column| column.doubt(self.result, &rows[..self.rows.min(rows.len())])).collect()
    }

    /// `rows` are the result's. The error tells a model of a format that does not fit them.
    pub fn markdown(&self, rows: &[Row]) -> Result<String, String> {
        let rows = &rows[..self.rows.min(rows.len())];
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let mut rule = Vec::new();
        for column in &self.columns {
            let source = &self.result.columns[column.place];
            column.check_format(&source.name, rows)?;
            rule.push(if source.kind >= ColumnKind::Integer { "---:" } else { "---" }.to_owned());
        }
        let mut lines = vec![line(self.columns.iter().map(|column| as_text(&column.heading)).collect()), line(rule)];
        lines.extend(rows.iter().map(|row| line(self.columns.iter().map(|column| column.cell(row)).collect())));
        Ok(lines.join("\n"))
    }
}

impl Shown {
    fn value<'r>(&self, row: &'r Row) -> Option<&'r str> {
        row.get(self.place)?.as_deref()
    }

    fn cell(&self, row: &Row) -> String {
        let value = self.value(row).unwrap_or_default();
        as_text(self.format.as_ref().and_then(|format| format.apply(value)).as_deref().unwrap_or(value))
    }

    fn check_format(&self, name: &str, rows: &[Row]) -> Result<(), String> {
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
    fn doubt(&self, result: &ResultTable, rows: &[Row]) -> Option<String> {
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

/// The name and the heading of each column to show.
fn headings(columns: &Value, result: &ResultTable) -> Result<Vec<(String, String)>, String> {
    let own = |name: &str| (name.to_owned(), name.to_owned());
    let given = match columns {
        Value::Null => Some(Vec::new()),
        Value::Array(names) => names.iter().map(|name| name.as_str().map(own)).collect(),
        Value::Object(named) => {
            named.iter().map(|(name, heading)| Some((name.clone(), heading.as_str()?.into()))).collect()
        }
        _ => None,
    };
    let given = given.ok_or("\"columns\" must give each column's heading, as in {\"net\": \"Net sales\"}")?;
    Ok(if given.is_empty() { result.columns.iter().map(|column| own(&column.name)).collect() } else { given })
}

fn place_of(name: &str, result: &ResultTable) -> Result<usize, String> {
    let names = || result.columns.iter().map(|column| column.name.as_str());
    names().position(|own| own.to_lowercase() == name.trim().to_lowercase()).ok_or_else(|| {
        let all = excerpt(&names().collect::<Vec<_>>().join(", "), 1_000);
        format!("`{}` has no column `{name}`; its columns are: {all}", result.name)
    })
}

/// A value that stays text in a cell of a Markdown table.
fn as_text(value: &str) -> String {
    let mut text = String::new();
    let mut signs = value.trim().chars().peekable();
    while let Some(sign) = signs.next() {
        let next = signs.peek().copied().unwrap_or(' ');
        let is_markup = match sign {
            '\\' | '|' | '*' | '`' | '[' | ']' | '<' | '~' => true,
            '_' => !(text.ends_with(char::is_alphanumeric) && next.is_alphanumeric()),
            '&' => next != ' ' && value.contains(';'),
            _ => false,
        };
        text.extend(is_markup.then_some('\\'));
        text.push(if sign.is_control() { ' ' } else { sign });
    }
    text
}

#[cfg(test)]
mod tests {
    use guildhall_tools::results::{rows_in, table_of_records};
    use serde_json::json;

    use super::*;

    fn filled(block: Value) -> Result<String, String> {
        let records = json!([
            {"shop": "North", "net": 1234.5, "gap_pct": -3.2, "share": 0.25, "day": "2026-03-02"},
            {"shop": "a|b\n[x](y) <i> *z* R&D net_a", "net": null, "gap_pct": 0.4, "share": 0.75, "day": "2026-03-09"},
        ]);
        let results = [ResultTable { name: "sales".into(), ..table_of_records(&records.to_string()).unwrap() }];
        let rows = rows_in(results[0].blob.content().unwrap()).unwrap();
        let block = Block::read(&block.to_string(), &results)?;
        block.doubts(&rows).pop().map_or_else(|| block.markdown(&rows), Err)
    }

    #[test]
    fn the_named_columns_are_shown_in_their_order_and_values_stay_text() {
        let columns = json!({"NET": "Net sales", "shop": "Shop", "share": "Net %"});
        let block = json!({"data": "results.Sales", "columns": columns, "formats": {"net": "#,##0.00", "Net %": "0%"}});

        let expected = "| Net sales | Shop | Net % |\n| ---: | --- | ---: |\n| 1,234.50 | North | 25% |\n\
                        |  | a\\|b \\[x\\](y) \\<i> \\*z\\* R&D net_a | 75% |";
        assert_eq!(filled(block).unwrap(), expected);
    }

    #[test]
    fn a_heading_says_whether_amounts_are_in_hundredths() {
        let names = ["net_cents", "Net (pence)", "金额_分", "Net sales", "percent", "评分"];

        assert_eq!(names.map(is_in_cents), [true, true, true, false, false, false]);
    }

    #[test]
    fn only_the_data_must_be_named() {
        let expected = "| shop | net | gap_pct | share | day |\n| --- | ---: | ---: | ---: | --- |\n\
                        | North | 1234.5 | -3.2 | 0.25 | 2026-03-02 |";
        assert_eq!(filled(json!({"data": "sales", "rows": 1})).unwrap(), expected);
    }

    #[test]
    fn a_fault_says_what_to_write_instead() {
        for (block, words) in [
            (json!({"data": "targets"}), "the results are: sales"),
            (json!({"data": "sales", "columns": ["gross"]}), "its columns are: shop, net"),
            (json!({"data": "sales", "columns": ["gross"], "formats": {"tax": "0"}}), "; `sales` has no column `tax`"),
            (json!({"data": "sales", "rows": 0}), "at least 1"),
            (json!({"data": "sales", "columns": 3}), "must give each column's heading"),
            (json!({"data": "sales", "sort": "net"}), "unknown field `sort`"),
            (json!({"data": "sales", "formats": {"net": ",.2f"}}), "such as #,##0.00"),
            (json!({"data": "sales", "formats": {"net": "yyyy"}}), "is for dates"),
            (json!({"data": "sales", "formats": {"day": "0.0"}}), "is for numbers"),
            (json!({"data": "sales", "formats": {"gap_pct": "0.0%"}}), "have percentages already"),
            (json!({"data": "sales", "formats": {"gap_pct": "0.0;0.0"}}), "without their sign"),
            (json!({"data": "sales", "columns": {"net": "Share"}}), "the name of another column"),
        ] {
            let fault = filled(block).unwrap_err();
            assert!(fault.contains(words), "{fault}");
        }
    }
}
