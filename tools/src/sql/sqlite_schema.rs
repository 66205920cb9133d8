//! The tables of a SQLite database, with their columns and keys.

use rusqlite::{Connection, Result};

use super::answer::{Entry, written};
use super::catalog::DatabaseFile;
use super::sqlite::read_only;

const COLUMNS: &str = "
    SELECT c.name, c.type, c.pk > 0 AND max(c.pk) OVER () = 1, f.[table], f.[to]
    FROM pragma_table_info(?1, ?2) c LEFT JOIN pragma_foreign_key_list(?1, ?2) f ON f.[from] = c.name
    GROUP BY c.cid ORDER BY c.cid";

pub fn table_names(connection: &Connection, schema: &str) -> Result<Vec<String>> {
    let mut list = connection.prepare(
        "SELECT name FROM pragma_table_list WHERE schema = ? COLLATE NOCASE AND type != 'shadow' \
         AND name NOT LIKE 'sqlite\\_%' ESCAPE '\\' ORDER BY name",
    )?;
    list.query_map([schema], |row| row.get(0))?.collect()
}

pub fn tables(connection: &Connection, schema: &str) -> Result<Vec<Entry>> {
    // A broken view must not hide the other tables.
    let entry = |name: &String| (written(name), columns(connection, schema, name).unwrap_or_default());
    Ok(table_names(connection, schema)?.iter().map(entry).collect())
}

fn columns(connection: &Connection, schema: &str, table: &str) -> Result<String> {
    let column = |row: &rusqlite::Row| {
        let mut words = vec![written(&row.get::<_, String>(0)?), row.get(1)?];
        words.extend(row.get::<_, bool>(2)?.then(|| "PRIMARY KEY".into()));
        if let Some(parent) = row.get::<_, Option<String>>(3)? {
            let key = row.get::<_, Option<String>>(4)?.map(|key| format!("({})", written(&key)));
            words.push(format!("REFERENCES {}{}", written(&parent), key.unwrap_or_default()));
        }
        words.retain(|word| !word.is_empty());
        Ok(words.join(" "))
    };
    Ok(format!(
        "({})",
        connection.prepare(COLUMNS)?.query_map([table, schema], column)?.collect::<Result<Vec<_>>>()?.join(", ")
    ))
}

impl DatabaseFile {
    /// A file that cannot be read has none. A query that names the file is told why.
    pub fn tables(&self) -> Vec<Entry> {
        read_only(self).and_then(|connection| tables(&connection, "main")).unwrap_or_default()
    }

    pub fn has_table(&self, name: &str) -> bool {
        let names = read_only(self).and_then(|connection| table_names(&connection, "main"));
        names.is_ok_and(|names| names.iter().any(|own| own.eq_ignore_ascii_case(name)))
    }
}
