//! Which file a table's or a database's name means.

use std::collections::HashMap;
use std::path::Path;

use guildhall_protocol::text::excerpt;
use unicode_normalization::UnicodeNormalization;

use super::answer::written;
use crate::Workspace;

const MAX_FILES: usize = 20_000;
const SPREADSHEETS: [&str; 6] = ["csv", "tsv", "xlsx", "xlsm", "xls", "ods"];
const DATABASES: [&str; 4] = ["db", "sqlite", "sqlite3", "db3"];

pub struct Catalog<'a> {
    workspace: &'a Workspace<'a>,
    spreadsheets: Vec<String>,
    database_files: Vec<String>,
    configured: Vec<String>,
}

/// A file, and the [`key`] of one of its sheets if the name gives one.
pub struct Place {
    pub path: String,
    pub sheet: Option<String>,
}

/// A name with its case and punctuation levelled, so that `Q1 Sales` is `q1_sales`.
pub fn key(name: &str) -> String {
    let name = name.nfc().collect::<String>().to_lowercase();
    name.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extensions.contains(&extension.to_lowercase().as_str()))
}

/// A file's names, from the shortest to the one that is most surely its own.
fn names(path: &str) -> [String; 4] {
    let file = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
    let bare = |name: &str| key(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    [bare(file), bare(path), key(file), key(path)]
}

impl<'a> Catalog<'a> {
    pub fn of(workspace: &'a Workspace<'a>, configured: Vec<String>) -> Self {
        // A task with no workspace and no attachments can still calculate in SQL.
        let files = workspace.data_files(MAX_FILES);
        // Excel keeps a lock file beside each open workbook.
        let with = |extensions| {
            files.iter().filter(|path| has_extension(path, extensions) && !path.contains("~$")).cloned().collect()
        };
        Self { workspace, spreadsheets: with(&SPREADSHEETS), database_files: with(&DATABASES), configured }
    }

    /// Each spreadsheet's path, with the shortest name that no other has.
    pub fn tables(&self) -> Vec<(String, &str)> {
        let mut owners = HashMap::<String, Vec<&str>>::new();
        for path in &self.spreadsheets {
            names(path).into_iter().for_each(|name| owners.entry(name).or_default().push(path));
        }
        let own = |path: &str| {
            let is_own = |name: &String| !name.is_empty() && owners[name].iter().all(|owner| *owner == path);
            names(path).into_iter().find(is_own).unwrap_or(path.into())
        };
        self.spreadsheets.iter().map(|path| (own(path), path.as_str())).collect()
    }

    pub fn find(&self, table: &str) -> Result<Place, String> {
        // By its exact path a file is found even if it is hidden.
        if has_extension(table, &SPREADSHEETS) && self.exists(table) {
            return Ok(Place { path: table.into(), sheet: None });
        }
        let wanted = key(table);
        let mut places = Vec::new();
        for path in &self.spreadsheets {
            let sheet_of = |name: &String| match wanted.strip_prefix(name)? {
                "" => Some(None),
                rest if !has_extension(path, &["csv", "tsv"]) => Some(Some(rest.strip_prefix('_')?.to_owned())),
                _ => None,
            };
            places.extend(names(path).iter().rev().find_map(sheet_of).map(|sheet| Place { path: path.clone(), sheet }));
        }
        // The file that accounts for the most of the name is meant.
        let unexplained = |place: &Place| place.sheet.as_ref().map_or(0, String::len);
        let least = places.iter().map(unexplained).min();
        places.retain(|place| Some(unexplained(place)) == least);
        if places.len() > 1 {
            let tables = self.tables().into_iter().filter(|(_, path)| places.iter().any(|place| place.path == *path));
            let names: Vec<String> = tables.map(|(name, path)| format!("{} for `{path}`", written(&name))).collect();
            return Err(format!("`{table}` could be several files; write {}", excerpt(&names.join(", or "), 1_000)));
        }
        let unlisted = || SPREADSHEETS.iter().map(|end| format!("{table}.{end}")).find(|path| self.exists(path));
        let place = places.pop().or_else(|| unlisted().map(|path| Place { path, sheet: None }));
        place.ok_or_else(|| format!("no such table: {table}"))
    }

    /// The path of the SQLite file that `name` means.
    pub fn database(&self, name: &str) -> Option<String> {
        if !name.is_empty() && !has_extension(name, &SPREADSHEETS) && self.exists(name) {
            return Some(name.into());
        }
        let mut named = self.database_files.iter().filter(|path| names(path).contains(&key(name)));
        named.next().filter(|_| !name.is_empty() && named.next().is_none()).cloned()
    }

    /// A line that says which databases there are.
    pub fn databases(&self) -> Option<String> {
        let files = self.database_files.iter().map(|path| format!("`{path}`"));
        let all: Vec<String> = self.configured.iter().cloned().chain(files).collect();
        (!all.is_empty()).then(|| format!("For other tables, set `database` to: {}", excerpt(&all.join(", "), 1_000)))
    }

    fn exists(&self, path: &str) -> bool {
        self.workspace.input(path, u64::MAX).is_ok()
    }
}
