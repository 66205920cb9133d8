mod json;
mod markup;
#[cfg(feature = "parquet")]
mod parquet;

use std::io::Cursor;

use crate::Error;
use crate::table::{Spreadsheet, Value};

/// Each sheet's name, columns, rows and notes, with text in quotes.
fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<String, Error> {
    let mut file = Spreadsheet::open(name, Cursor::new(bytes.as_ref()))?;
    let mut lines = Vec::new();
    for (sheet, _) in file.sheets()? {
        let table = file.table(&sheet)?;
        lines.extend((!sheet.is_empty()).then(|| format!("# {sheet}")));
        lines.push(table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join("|"));
        file.rows(&table, |row| {
            let show = |value: &Value| match value {
                Value::Null => "null".into(),
                Value::Number(number) => number.to_string(),
                Value::Text(text) => format!("'{text}'"),
            };
            lines.push(row.iter().map(show).collect::<Vec<_>>().join("|"));
            Ok(())
        })?;
        lines.extend(table.notes.iter().map(|note| format!("[{note}]")));
        for column in &table.columns {
            lines.extend(column.notes.iter().map(|note| format!("[{}: {note}]", column.name)));
        }
    }
    Ok(lines.join("\n"))
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    load(name, bytes).unwrap_err().to_string()
}
