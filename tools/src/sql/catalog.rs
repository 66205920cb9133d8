//! Which file a table's or a database's name means.

use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use guildhall_protocol::text::excerpt;
use unicode_normalization::UnicodeNormalization;

use super::answer::written;
use super::{Databases, Stop, cache, quoted};
use crate::sql_types::{
    DOCUMENTS, SPREADSHEETS, has_extension, holds_records, is_database, is_spreadsheet, may_be_a_table,
};
use crate::{ToolError, Workspace};

/// How many spreadsheets and SQLite files are looked for.
const MAX_FILES: usize = 20_000;
/// With more JSON and Parquet files than this, each goes by its path, and none counts towards [`MAX_FILES`].
const MAX_RECORD_FILES: usize = 4_000;
/// With more SQLite files than this in the workspace, a query must name the one that it means.
const MAX_DATABASES: usize = 30;
/// The names of SQLite's own databases, and of the results.
const SCHEMAS: [&str; 3] = ["main", "temp", "results"];

/// It searches the workspace only once it is asked about a file there.
pub struct Catalog<'a> {
    pub workspace: &'a Workspace<'a>,
    configured: &'a Databases,
    found: OnceCell<Found>,
    databases: OnceCell<Vec<DatabaseFile>>,
}

struct Found {
    spreadsheets: Vec<String>,
    record_files: Vec<String>,
    database_files: Vec<String>,
    /// The workspace may have more such files.
    is_cut: bool,
}

/// A SQLite file, with the name that a query may put before its tables.
#[derive(Clone)]
pub struct DatabaseFile {
    pub name: String,
    pub path: PathBuf,
}

/// Why a name means no spreadsheet.
pub struct Miss {
    pub why: String,
    /// It could mean one, but not surely a single one.
    pub is_ambiguous: bool,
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

/// A file's names, from the shortest to the one that is most surely its own.
fn names(path: &str) -> [String; 4] {
    let file = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
    let bare = |name: &str| key(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    [bare(file), bare(path), key(file), key(path)]
}

impl<'a> Catalog<'a> {
    pub fn of(workspace: &'a Workspace<'a>, configured: &'a Databases) -> Self {
        Self { workspace, configured, found: OnceCell::new(), databases: OnceCell::new() }
    }

    fn found(&self) -> &Found {
        self.found.get_or_init(|| {
            let records_seen = Cell::new(0);
            let has_room = || records_seen.replace(records_seen.get() + 1) < MAX_RECORD_FILES;
            let is_data = |name: &str| is_spreadsheet(name) || is_database(name) || (holds_records(name) && has_room());
            // Excel keeps a lock file beside each open workbook.
            let is_wanted = |name: &str| !name.contains("~$") && is_data(name);
            let (files, is_cut) = self.workspace.data_files(MAX_FILES + MAX_RECORD_FILES, is_wanted);
            let (spreadsheets, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_spreadsheet(path));
            let (database_files, mut record_files): (Vec<_>, Vec<_>) =
                others.into_iter().partition(|path| is_database(path));
            let is_cut = is_cut || spreadsheets.len() + database_files.len() > MAX_FILES;
            if records_seen.get() > MAX_RECORD_FILES {
                record_files.clear();
            }
            Found { spreadsheets, record_files, database_files, is_cut }
        })
    }

    /// Each spreadsheet's path and then each file of records', with the shortest name that no other has.
    pub fn tables(&self) -> Vec<(String, &str)> {
        let Found { spreadsheets, record_files, is_cut, .. } = self.found();
        // A file that was not found may have any shorter name too.
        if *is_cut {
            return spreadsheets.iter().chain(record_files).map(|path| (key(path), path.as_str())).collect();
        }
        let mut tables = with_own_names(spreadsheets, &HashSet::new());
        if !record_files.is_empty() {
            let in_databases = self.databases().iter().flat_map(DatabaseFile::tables).map(|(name, _)| key(&name));
            let taken = spreadsheets.iter().flat_map(|path| names(path)).chain(in_databases).collect();
            tables.extend(with_own_names(record_files, &taken));
        }
        tables
    }

    pub fn find(&self, table: &str) -> Result<Place, Miss> {
        // By its exact path a file is found even if it is hidden.
        if may_be_a_table(table) && self.exists(table) {
            return Ok(Place { path: table.into(), sheet: None });
        }
        let Found { spreadsheets, record_files, is_cut, .. } = self.found();
        let is_in_a_database = || self.databases().iter().any(|file| file.has_table(table));
        let record_files = if record_files.is_empty() || is_in_a_database() { &[] } else { record_files.as_slice() };
        let wanted = key(table);
        let mut places = Vec::new();
        for path in spreadsheets.iter().chain(record_files) {
            let sheet_of = |name: &String| match wanted.strip_prefix(name)? {
                "" => Some(None),
                // A text file has no sheets, but its further blocks of rows are numbered.
                rest if has_extension(path, &["csv", "tsv"]) && !is_number_of_block(rest) => None,
                rest => Some(Some(rest.strip_prefix('_')?.to_owned())),
            };
            places.extend(names(path).iter().rev().find_map(sheet_of).map(|sheet| Place { path: path.clone(), sheet }));
        }
        if places.iter().any(|place| holds_records(&place.path)) && places.iter().any(|place| self.has_sheet(place)) {
            places.retain(|place| !holds_records(&place.path));
        }
        // The file that accounts for the most of the name is meant.
        let unexplained = |place: &Place| (place.sheet.as_ref().map_or(0, String::len), holds_records(&place.path));
        let least = places.iter().map(unexplained).min();
        places.retain(|place| Some(unexplained(place)) == least);
        if places.len() > 1 {
            let tables = self.tables().into_iter().filter(|(_, path)| places.iter().any(|place| place.path == *path));
            let names: Vec<String> = tables.map(|(name, path)| format!("{} for `{path}`", written(&name))).collect();
            let why = format!("`{table}` could be several files; write {}", excerpt(&names.join(", or "), 1_000));
            return Err(Miss { why, is_ambiguous: true });
        }
        if let Some(Place { path, .. }) =
            places.first().filter(|place| *is_cut && !wanted.starts_with(&key(&place.path)))
        {
            let why = format!(
                "`{table}` could be `{path}`, or a file that was not found, since the workspace has too many to search; \
                 write its whole path in quotes, such as {}",
                quoted(path)
            );
            return Err(Miss { why, is_ambiguous: true });
        }
        let unlisted = || SPREADSHEETS.iter().map(|end| format!("{table}.{end}")).find(|path| self.exists(path));
        let place = places.pop().or_else(|| unlisted().map(|path| Place { path, sheet: None }));
        let unsure =
            "; a database's table needs that database's name before it, since it might be a file that was not found";
        place.ok_or_else(|| {
            let advice = if *is_cut { unsure.into() } else { self.advice_for_document(table).unwrap_or_default() };
            Miss { why: format!("no such table: {table}{advice}"), is_ambiguous: *is_cut }
        })
    }

    /// What to do instead, if a query has taken a document for a table.
    fn advice_for_document(&self, table: &str) -> Option<String> {
        let paths = DOCUMENTS.iter().map(|end| format!("{table}.{end}")).chain([table.to_owned()]);
        let path = paths.filter(|path| has_extension(path, &DOCUMENTS)).find(|path| self.exists(path))?;
        Some(format!("; `{path}` is a document, so call read_file for it"))
    }

    /// The SQLite file that `name` means: one that is configured, or one of the workspace.
    pub fn database(&self, name: &str) -> Option<Result<DatabaseFile, ToolError>> {
        let file = |path: PathBuf| DatabaseFile { name: name.into(), path };
        if let Some((_, path)) = self.configured.files().find(|(own, _)| own.eq_ignore_ascii_case(name)) {
            return Some(Ok(file(path.clone())));
        }
        if name.is_empty() || may_be_a_table(name) {
            return None;
        }
        let path = if self.exists(name) { name } else { self.only_database_called(name)? };
        Some(cache::database(self.workspace, path).map(file))
    }

    fn only_database_called(&self, name: &str) -> Option<&str> {
        let Found { database_files, is_cut, .. } = self.found();
        let is_it = |path: &&String| if *is_cut { key(path) == key(name) } else { names(path).contains(&key(name)) };
        let mut named = database_files.iter().filter(is_it);
        named.next().filter(|_| named.next().is_none()).map(String::as_str)
    }

    /// The SQLite files whose tables a query may name without naming the file, each once.
    pub fn databases(&self) -> &[DatabaseFile] {
        self.databases.get_or_init(|| {
            let Found { database_files, is_cut, .. } = self.found();
            let searched =
                if *is_cut || database_files.len() > MAX_DATABASES { &[] } else { database_files.as_slice() };
            let taken: HashSet<String> =
                self.configured.0.keys().map(|name| key(name)).chain(SCHEMAS.map(Into::into)).collect();
            let in_workspace = with_own_names(searched, &taken).into_iter().filter_map(|(name, path)| {
                Some(DatabaseFile { name, path: cache::database(self.workspace, path).ok()? })
            });
            let configured = self.configured.files();
            let configured = configured.map(|(name, path)| DatabaseFile { name: name.clone(), path: path.clone() });
            let mut seen = HashSet::new();
            configured.chain(in_workspace).filter(|file| seen.insert(file.path.canonicalize().ok())).collect()
        })
    }

    /// The lines that say which databases there are, and that the list of files is cut.
    pub fn hints(&self) -> Vec<String> {
        let Found { database_files, is_cut, .. } = self.found();
        let files = database_files.iter().map(|path| format!("`{path}`"));
        let all: Vec<String> = self.configured.names().into_iter().chain(files).collect();
        let databases = (!all.is_empty()).then(|| format!("`database` may be: {}", excerpt(&all.join(", "), 1_000)));
        let cut =
            is_cut.then(|| "The workspace has too many files to search. Any other goes by its path, in quotes.".into());
        databases.into_iter().chain(cut).collect()
    }

    /// Whether the place is a sheet that a spreadsheet really has.
    fn has_sheet(&self, Place { path, sheet }: &Place) -> bool {
        let sheets =
            || cache::open(self.workspace.input(path, u64::MAX).ok()?, path, &Stop::default()).ok()?.sheets().ok();
        let is_among_them = |wanted: &String| sheets().unwrap_or_default().iter().any(|(name, _)| key(name) == *wanted);
        is_spreadsheet(path) && sheet.as_ref().is_some_and(is_among_them)
    }

    fn exists(&self, path: &str) -> bool {
        self.workspace.input(path, u64::MAX).is_ok()
    }
}

/// Such as `_2`, but not `_2024`.
fn is_number_of_block(ending: &str) -> bool {
    ending.strip_prefix('_').is_some_and(|number| matches!(number.parse(), Ok(2..1000_u32)))
}

/// Each path, with the shortest name that no other has and that is not `taken`.
fn with_own_names<'p>(paths: &'p [String], taken: &HashSet<String>) -> Vec<(String, &'p str)> {
    let mut owners = HashMap::<String, Vec<&str>>::new();
    for path in paths {
        names(path).into_iter().for_each(|name| owners.entry(name).or_default().push(path));
    }
    let own = |path: &str| {
        let is_own = |name: &String| {
            !name.is_empty() && !taken.contains(name) && owners[name].iter().all(|owner| *owner == path)
        };
        names(path).into_iter().find(is_own).unwrap_or(path.into())
    };
    paths.iter().map(|path| (own(path), path.as_str())).collect()
}
