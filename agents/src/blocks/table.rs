//! One `table` block: what it asks for, and the Markdown table or the file that it stands for.

use guildhall_documents::{OutputFormat, markdown_text};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{BlockForm, ColumnKind, ResultTable, Row};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::column::{Shown, headings, place_of};
use super::{Filling, parsed, result_called};

const MAX_FILE_NAME_CHARS: usize = 60;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    data: String,
    /// Names with their headings, or a list of names.
    #[serde(default)]
    columns: Value,
    formats: Option<Map<String, Value>>,
    rows: Option<usize>,
    file: Option<String>,
    title: Option<String>,
}

pub struct TableBlock<'a> {
    pub result: &'a ResultTable,
    columns: Vec<Shown>,
    rows: usize,
    /// The file that gets the table in place of the text.
    file: Option<String>,
    title: Option<String>,
}

impl<'a> TableBlock<'a> {
    /// The error tells a model what to mend.
    pub fn read(json: &str, results: &'a [ResultTable]) -> Result<Self, String> {
        let written: Written = parsed(json)?;
        let result = result_called(&written.data, results, "there are no results, so type the table yourself")?;
        let mut faults = Vec::new();
        let file = written.file.and_then(|name| file_name(&name).map_err(|fault| faults.push(fault)).ok());
        let title = written.title.map(|title| excerpt(&title, 200)).filter(|title| !title.is_empty());
        let rows = written.rows.unwrap_or(usize::MAX).min(result.rows);
        let mut block = Self { result, columns: Vec::new(), rows, file, title };
        let mut picked = headings("columns", &written.columns)?;
        if picked.is_empty() {
            picked = result.columns.iter().map(|column| (column.name.clone(), column.name.clone())).collect();
            // The last column of a table of answers is empty unless an item has failed.
            picked.pop_if(|_| result.answers.as_ref().is_some_and(|answers| answers.failed == 0));
        }
        for (name, heading) in picked {
            block.columns.extend(Shown::new(&name, heading, result).map_err(|fault| faults.push(fault)));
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
        self.columns.iter_mut().filter(|column| column.place == place).try_for_each(|column| column.set_format(code))
    }

    /// How many cells it adds to the text.
    pub fn cells(&self) -> usize {
        if self.file.is_some() { 0 } else { self.rows * self.columns.len() }
    }

    /// `rows` are the result's. The error tells a model of a format that does not fit them.
    pub fn fill(&self, rows: &[Row]) -> Result<Filling, String> {
        let rows = &rows[..self.rows.min(rows.len())];
        for column in &self.columns {
            column.check_format(&self.result.columns[column.place].name, rows)?;
        }
        let doubts = self.columns.iter().filter_map(|column| column.doubt(self.result, rows)).collect();
        let columns = self.columns.iter().map(Shown::stored).collect();
        let Some(name) = self.file.clone() else {
            return Ok(Filling { markdown: self.markdown(rows), form: BlockForm::Table { columns }, doubts });
        };
        let title = self.title.clone().unwrap_or_else(|| self.result.name.replace('_', " "));
        let markdown = format!("[{}]({name})", markdown_text(&name));
        Ok(Filling { markdown, form: BlockForm::File { name, title, columns, rows: rows.len() }, doubts })
    }

    fn markdown(&self, rows: &[Row]) -> String {
        let line = |cells: Vec<String>| format!("| {} |", cells.join(" | "));
        let is_number = |column: &Shown| self.result.columns[column.place].kind >= ColumnKind::Integer;
        let rule = self.columns.iter().map(|column| if is_number(column) { "---:" } else { "---" }.to_owned());
        let mut lines = Vec::from_iter(self.title.iter().map(|title| format!("**{}**\n", markdown_text(title))));
        lines.push(line(self.columns.iter().map(|column| markdown_text(&column.heading)).collect()));
        lines.push(line(rule.collect()));
        lines.extend(rows.iter().map(|row| line(self.columns.iter().map(|column| column.cell(row)).collect())));
        lines.join("\n")
    }
}

/// A name that is safe as a file's and as a link's address: `Q3 sales.XLSX` is `Q3-sales.xlsx`.
fn file_name(written: &str) -> Result<String, String> {
    let (stem, extension) = written.trim().rsplit_once('.').unwrap_or_default();
    let words: Vec<&str> =
        stem.split(|sign: char| !sign.is_alphanumeric() && sign != '_').filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").chars().take(MAX_FILE_NAME_CHARS).collect();
    match OutputFormat::of_extension(extension).filter(|_| !stem.is_empty()) {
        Some(format @ (OutputFormat::Xlsx | OutputFormat::Csv)) if format.is_built_in() => {
            Ok(format!("{stem}.{}", format.extension()))
        }
        Some(OutputFormat::Xlsx) => Err("this build makes no workbooks, so \"file\" must end in .csv".into()),
        _ => Err("\"file\" must be a name such as sales.xlsx or sales.csv".into()),
    }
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
        let block = TableBlock::read(&block.to_string(), &results)?;
        let mut filling = block.fill(&rows)?;
        filling.doubts.pop().map_or(Ok(filling.markdown), Err)
    }

    #[test]
    fn the_named_columns_are_shown_in_their_order_and_values_stay_text() {
        let columns = json!({"NET": "Net sales", "shop": "Shop", "share": "Net %"});
        let block = json!({"data": "results.Sales", "columns": columns, "formats": {"net": "#,##0.00", "Net %": "0%"}});

        let expected = "| Net sales | Shop | Net % |\n| ---: | --- | ---: |\n| 1,234.50 | North | 25% |\n\
                        |  | a\\|b<br>\\[x\\](y) \\<i> \\*z\\* R&D net_a | 75% |";
        assert_eq!(filled(block).unwrap(), expected);
    }

    #[test]
    fn only_the_data_must_be_named() {
        let expected = "| shop | net | gap_pct | share | day |\n| --- | ---: | ---: | ---: | --- |\n\
                        | North | 1234.5 | -3.2 | 0.25 | 2026-03-02 |";
        assert_eq!(filled(json!({"data": "sales", "rows": 1})).unwrap(), expected);
    }

    #[test]
    fn a_table_for_a_file_leaves_a_link_in_the_text() {
        assert_eq!(
            filled(json!({"data": "sales", "file": "../Q3 sales.CSV"})).unwrap(),
            "[Q3-sales.csv](Q3-sales.csv)"
        );
        assert_eq!(
            filled(json!({"data": "sales", "file": "门店.csv", "title": "[All]"})).unwrap(),
            "[门店.csv](门店.csv)"
        );
    }

    #[test]
    fn a_fault_says_what_to_write_instead() {
        for (block, words) in [
            (json!({"data": "targets"}), "the results are: sales"),
            (json!({"data": "sales", "columns": ["gross"]}), "its columns are: shop, net"),
            (json!({"data": "sales", "columns": ["gross"], "formats": {"tax": "0"}}), "; `sales` has no column `tax`"),
            (json!({"data": "sales", "file": "sales.pdf"}), "such as sales.xlsx"),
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
