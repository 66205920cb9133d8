//! Queries on the workspace's spreadsheets. SQLite itself says which tables a query needs, by missing them.

use guildhall_text::sql::{Dialect, Kind, Token, code_tokens};
use rusqlite::Connection;

use super::answer::{self, Entry, written};
use super::cache;
use super::catalog::{Catalog, key};
use super::request::Request;
use super::sqlite::{Fault, Selection, Sqlite};
use super::statement::Statement;
use super::{Stop, quoted};
use crate::{ToolContext, ToolError, Workspace};

/// SQLite attaches ten files at most. Further tables are copied.
const MAX_ATTACHED: usize = 9;
const MAX_TABLES: usize = 200;
/// How many files are opened to list their columns.
const MAX_DESCRIBED: usize = 30;
const LISTS_OF_TABLES: [&str; 5] =
    ["sqlite_master", "sqlite_schema", "information_schema", "table_list", "pragma_table_list"];

pub struct Spreadsheets<'a> {
    pub catalog: Catalog<'a>,
    pub workspace: &'a Workspace<'a>,
    pub context: &'a ToolContext,
    pub stop: Stop,
}

struct Loaded {
    name: String,
    path: String,
    /// Each with the column that it is about, if it is about one.
    notes: Vec<(Option<String>, String)>,
}

impl Spreadsheets<'_> {
    pub fn run(&self, request: &Request) -> Result<String, ToolError> {
        let Request::Select(query) = request else { return Ok(self.schema("")) };
        // Nothing is loaded yet, so the database's own lists would be empty.
        let tokens: Vec<Token> = code_tokens(&query.sql, Dialect::Sqlite).collect();
        if tokens.iter().any(is_list_of_tables) {
            return Ok(self.schema(&query.sql));
        }
        match table_of_pragma(&tokens) {
            Some(table) => self.select(&Request::sample(&quoted(&table))),
            None => self.select(query),
        }
    }

    fn select(&self, query: &Statement) -> Result<String, ToolError> {
        let sql = query.sql.as_str();
        let mut sqlite = Sqlite::new(Connection::open_in_memory()?, self.stop.clone())?;
        let mut loaded = Vec::<Loaded>::new();
        loop {
            let fault = match sqlite.select(query, self.context) {
                Ok(selection) => return Ok(with_notes(selection, sql, &loaded)),
                Err(Fault::Other(error)) => return Err(error),
                Err(Fault::Query(fault)) => fault,
            };
            let help = match fault.strip_prefix("no such table: ") {
                Some(_) if loaded.len() == MAX_TABLES => format!("A query may name {MAX_TABLES} tables at most."),
                Some(name) if loaded.iter().all(|table| table.name != name) => {
                    loaded.push(self.load(name, &sqlite.connection, loaded.len(), sql)?);
                    continue;
                }
                None if !loaded.is_empty() => answer::schema(sqlite.tables()?, sql, self.context.page_bytes),
                _ => self.schema(sql),
            };
            return Err(ToolError::failed(format!("{fault}\n{help}")));
        }
    }

    fn load(&self, name: &str, connection: &Connection, number: usize, sql: &str) -> Result<Loaded, ToolError> {
        let place = self.catalog.find(name).map_err(|why| ToolError::failed(format!("{why}\n{}", self.schema(sql))))?;
        let file = cache::table(self.workspace, &place, &self.context.secrets, &self.stop)?;
        let schema = format!("file{number}");
        let table = quoted(name);
        connection.execute(&format!("ATTACH ? AS {schema}"), [file.to_string_lossy()])?;
        let notes = connection
            .prepare(&format!("SELECT * FROM {schema}.guildhall_notes"))?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<Result<_, _>>()?;
        let rows = format!("SELECT * FROM {schema}.guildhall_rows");
        connection.execute_batch(&if number < MAX_ATTACHED {
            format!("CREATE TEMP VIEW {table} AS {rows}")
        } else {
            format!("CREATE TEMP TABLE {table} AS {rows}; DETACH {schema}")
        })?;
        Ok(Loaded { name: name.into(), path: place.path, notes })
    }

    fn schema(&self, sql: &str) -> String {
        let mut tables = self.catalog.tables();
        let named = key(sql);
        tables.sort_by_key(|(name, _)| !named.contains(name));
        let entries = tables.iter().enumerate().flat_map(|(number, (name, path))| {
            if number < MAX_DESCRIBED {
                self.entries(name, path).unwrap_or_else(|why| vec![(written(name), format!(": unreadable, as {why}"))])
            } else {
                vec![(written(name), String::new())]
            }
        });
        let schema = answer::schema(entries.collect(), sql, self.context.page_bytes);
        self.catalog.databases().map_or(schema.clone(), |databases| format!("{schema}\n{databases}"))
    }

    /// Reads only the start of each sheet.
    fn entries(&self, name: &str, path: &str) -> Result<Vec<Entry>, ToolError> {
        let sheets = cache::open(self.workspace.input(path, u64::MAX)?, path, &self.stop)?.sheets()?;
        let entry = |(sheet, columns): &(String, Vec<String>)| {
            let table = if sheets.len() > 1 { format!("{name}_{}", key(sheet)) } else { name.into() };
            (written(&table), format!("({})", columns.iter().map(|name| written(name)).collect::<Vec<_>>().join(", ")))
        };
        if sheets.is_empty() { Err(ToolError::failed("it is empty")) } else { Ok(sheets.iter().map(entry).collect()) }
    }
}

fn is_list_of_tables(token: &Token) -> bool {
    matches!(token.kind, Kind::Word | Kind::QuotedName)
        && LISTS_OF_TABLES.contains(&token.unquoted().to_ascii_lowercase().as_str())
}

/// The table that `PRAGMA table_info(NAME)` or `pragma_table_info('NAME')` asks about.
fn table_of_pragma(tokens: &[Token]) -> Option<String> {
    let is_pragma = tokens.first()?.is("pragma");
    let asks = |token: &Token| token.is("pragma_table_info") || (is_pragma && token.is("table_info"));
    let start = tokens.windows(2).position(|pair| asks(&pair[0]) && pair[1].is("("))?;
    Some(tokens[start + 2..].iter().take_while(|token| !token.is(")")).map(Token::unquoted).collect())
}

/// Adds the notes on each table, and on those of its columns that the query uses.
fn with_notes(Selection { answer, columns, mut notes }: Selection, sql: &str, loaded: &[Loaded]) -> String {
    let used = format!("_{}_{}_", key(sql), key(&columns.join(" ")));
    for Loaded { path, notes: own, .. } in loaded {
        notes.extend(own.iter().filter_map(|(column, note)| match column {
            None => Some(format!("{path}: {note}")),
            Some(column) if key(column).is_empty() || used.contains(&format!("_{}_", key(column))) => {
                Some(format!("{path}, column {}: {note}", written(column)))
            }
            Some(_) => None,
        }));
    }
    answer.finish(&notes)
}
