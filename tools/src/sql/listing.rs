//! The tables that a query can name, with their columns.

use std::collections::HashMap;

use super::answer::{Entry, written};
use super::catalog::{Catalog, key};
use super::{Stop, cache};
use crate::sql_types::has_extension;
use crate::{ToolContext, ToolError};

/// How many spreadsheets are opened to list their columns.
const MAX_DESCRIBED: usize = 30;

pub struct Listed {
    pub entry: Entry,
    /// The [`key`]s by which a text may name the table: its own, and that of its workbook.
    pub keys: Vec<String>,
}

impl Listed {
    pub fn new(entry: Entry) -> Self {
        let table = entry.0.rsplit('.').next().unwrap_or_default();
        Self { keys: vec![key(table)], entry }
    }

    /// `text` is a [`key`]. Chinese has no spaces, so a name in it is found within a longer word too.
    pub fn is_named_in(&self, text: &str) -> bool {
        let is_whole = |name: &String, at: usize| {
            let goes_on = |sign: char| sign.is_ascii_alphanumeric();
            !text[..at].ends_with(goes_on) && !text[at + name.len()..].starts_with(goes_on)
        };
        self.keys.iter().any(|name| !name.is_empty() && text.match_indices(name).any(|(at, _)| is_whole(name, at)))
    }
}

/// The spreadsheets, those that `text` names first, and then the tables of the SQLite files.
pub fn tables(catalog: &Catalog, text: &str, stop: &Stop) -> Vec<Listed> {
    let mut spreadsheets = catalog.tables();
    let named = key(text);
    spreadsheets.retain(|(_, path)| !is_for_a_program(path));
    spreadsheets.sort_by_key(|(name, _)| !named.contains(name));
    let mut listed = Vec::new();
    for (number, (name, path)) in spreadsheets.iter().enumerate() {
        let entries = match (number < MAX_DESCRIBED).then(|| sheets(catalog, name, path, stop)) {
            Some(Ok(entries)) => entries,
            // Most JSON is no table.
            _ if has_extension(path, &["json"]) => continue,
            Some(Err(why)) => vec![(written(name), format!(": unreadable: {why}"))],
            None => vec![(written(name), String::new())],
        };
        listed.extend(entries.into_iter().map(|entry| Listed { keys: vec![key(&entry.0), key(name)], entry }));
    }
    let in_databases: Vec<(String, Entry)> = catalog
        .databases()
        .iter()
        .flat_map(|file| file.tables().into_iter().map(|entry| (written(&file.name), entry)))
        .collect();
    let mut owners = HashMap::<String, usize>::new();
    for name in listed.iter().map(|table| &table.entry.0).chain(in_databases.iter().map(|(_, entry)| &entry.0)) {
        *owners.entry(key(name)).or_default() += 1;
    }
    for (database, (name, columns)) in in_databases {
        let name = if owners.get(&key(&name)) > Some(&1) { format!("{database}.{name}") } else { name };
        listed.push(Listed::new((name, format!("{columns} in the database {database}"))));
    }
    listed
}

/// Whether a JSON file has a name that programs give their settings. A query can still name it.
fn is_for_a_program(path: &str) -> bool {
    const WORDS: [&str; 9] =
        ["package", "composer", "tsconfig", "jsconfig", "config", "settings", "manifest", "schema", "lock"];
    let name = key(path.rsplit('/').next().unwrap_or(path));
    has_extension(path, &["json"]) && name.split('_').any(|word| WORDS.contains(&word))
}

/// Reads only the start of each sheet.
fn sheets(catalog: &Catalog, name: &str, path: &str, stop: &Stop) -> Result<Vec<Entry>, ToolError> {
    let sheets = cache::open(catalog.workspace.input(path, u64::MAX)?, path, stop)?.sheets()?;
    if has_extension(path, &["json"]) && sheets.iter().all(|(_, columns)| *columns == ["value"]) {
        return Err(ToolError::failed("it has only single values"));
    }
    let entry = |(sheet, columns): &(String, Vec<String>)| {
        let table = if sheets.len() > 1 && !sheet.is_empty() { format!("{name}_{}", key(sheet)) } else { name.into() };
        (written(&table), in_brackets(columns.iter()))
    };
    if sheets.is_empty() { Err(ToolError::failed("it is empty")) } else { Ok(sheets.iter().map(entry).collect()) }
}

pub fn results(context: &ToolContext) -> impl Iterator<Item = Entry> {
    context.results.iter().map(|table| (table.key(), in_brackets(table.columns.iter().map(|column| &column.name))))
}

fn in_brackets<'a>(columns: impl Iterator<Item = &'a String>) -> String {
    format!("({})", columns.map(|name| written(name)).collect::<Vec<_>>().join(", "))
}
