//! Spreadsheets, loaded once into SQLite files. Each holds the rows, and the notes on how they were read.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use guildhall_documents::table::{Kind, Spreadsheet, Table, Value};
use rusqlite::Connection;
use rusqlite::types::Null;
use tempfile::NamedTempFile;

use super::catalog::{Place, key};
use super::{Stop, quoted};
use crate::cached_tables::{ATTACHED, FOLDER, change_time, drop_unused};
use crate::credentials::holds_a_private_key;
use crate::files::Input;
use crate::{Secrets, ToolError, Workspace};

const MAX_SPREADSHEET_BYTES: u64 = 1 << 30;
/// Up to this size a file is known by its content, since two saves can fall within one tick of the clock.
const HASHED_BYTES: u64 = 1 << 20;
/// Another version may read a file in another way. The second number rises with such a change between versions.
const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), " 2");

/// The SQLite file that holds this sheet as it is now.
pub fn table(workspace: &Workspace, place: &Place, secrets: &Secrets, stop: &Stop) -> Result<PathBuf, ToolError> {
    let input = workspace.input(&place.path, MAX_SPREADSHEET_BYTES)?;
    let load = || {
        let start = start_of(&input)?;
        workspace.check_for_key(&place.path, holds_a_private_key(&start))?;
        // A key further on, or in a packed file, is found while the rows are loaded.
        let key_refusal = workspace.check_for_key(&place.path, true).err();
        let (owner, version) = identity(&input, &place.path, &start)?;
        let version = hash(format!("{version} {}", key_refusal.is_some()));
        let sheet = hash(place.sheet.as_deref().unwrap_or_default());
        once(workspace, &format!("{owner}{sheet}"), &version, stop, |draft| {
            load(open(input, &place.path, stop)?, place, draft, secrets, key_refusal)
        })
    };
    load().map_err(|why| ToolError::failed(format!("cannot load `{}`: {why}", place.path)))
}

/// Where SQLite can open a database of the workspace. An attachment has to be put on disk first.
pub fn database(workspace: &Workspace, path: &str) -> Result<PathBuf, ToolError> {
    match workspace.input(path, u64::MAX)? {
        Input::File(_, real) => Ok(real),
        Input::Attachment(bytes) => {
            once(workspace, &format!("{ATTACHED}{}", hash(&bytes)), "whole", &Stop::default(), |draft| {
                Ok(draft.write_all(&bytes)?)
            })
        }
    }
}

/// Builds a file unless it is there. Calls that need it at the same time wait for the one that builds it.
fn once(
    workspace: &Workspace,
    owner: &str,
    version: &str,
    stop: &Stop,
    build: impl FnOnce(&mut NamedTempFile) -> Result<(), ToolError>,
) -> Result<PathBuf, ToolError> {
    let folder = workspace.guarded().cache_folder()?.join(FOLDER);
    fs::create_dir_all(&folder)?;
    let path = folder.join(format!("{owner}-{version}.sqlite"));
    if path.exists() {
        return Ok(path);
    }
    let lock = File::create(folder.join(format!("{owner}.lock")))?;
    while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && !stop.is_set() {
        std::thread::sleep(Duration::from_millis(20));
    }
    if !path.exists() {
        let mut draft = NamedTempFile::new_in(&folder)?;
        build(&mut draft)?;
        draft.as_file().sync_all()?;
        prune(&folder, owner)?;
        draft.persist(&path)?;
    }
    Ok(path)
}

fn hash(bytes: impl AsRef<[u8]>) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..24].into()
}

fn start_of(input: &Input) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    match input {
        Input::Attachment(bytes) => _ = bytes.take(HASHED_BYTES).read_to_end(&mut start)?,
        Input::File(file, _) => {
            let mut file = file;
            file.take(HASHED_BYTES).read_to_end(&mut start)?;
            file.rewind()?;
        }
    }
    Ok(start)
}

/// Which file this is, and which state of it.
fn identity(input: &Input, path: &str, start: &[u8]) -> io::Result<(String, String)> {
    let (file, real) = match input {
        Input::Attachment(bytes) => return Ok((format!("{ATTACHED}{}", hash(hash(bytes) + path)), hash(VERSION))),
        Input::File(file, real) => (file, real),
    };
    let metadata = file.metadata()?;
    let changed = if metadata.len() > HASHED_BYTES { format!("{:?}", change_time(&metadata)) } else { String::new() };
    let state = format!("{VERSION} {} {} {changed}", hash(start), metadata.len());
    Ok((hash(real.as_os_str().as_encoded_bytes()), hash(state)))
}

/// Removes the earlier states of one file, and whatever was loaded long ago.
fn prune(folder: &Path, owner: &str) -> io::Result<()> {
    drop_unused(folder);
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(&format!("{owner}-")) {
            // Another process may have been quicker.
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

trait Content: Read + Seek {}

impl<T: Read + Seek> Content for T {}

/// A file whose reading fails once the call is dropped.
struct Stoppable<'a>(Box<dyn Content + 'a>, Stop);

impl Read for Stoppable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.is_set() { Err(io::Error::other("the call was stopped")) } else { self.0.read(buffer) }
    }
}

impl Seek for Stoppable<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

pub fn open<'a>(input: Input<'a>, path: &str, stop: &Stop) -> Result<Spreadsheet<'a>, ToolError> {
    let content: Box<dyn Content> = match input {
        Input::Attachment(bytes) => Box::new(Cursor::new(bytes)),
        Input::File(file, _) => Box::new(BufReader::new(file)),
    };
    Ok(Spreadsheet::open(path, Stoppable(content, stop.clone()))?)
}

fn load(
    mut file: Spreadsheet,
    place: &Place,
    draft: &NamedTempFile,
    secrets: &Secrets,
    key_refusal: Option<ToolError>,
) -> Result<(), ToolError> {
    let (table, note) = match (choose_sheet(&file.sheets()?, place.sheet.as_deref()), &place.sheet) {
        (Ok((sheet, note)), _) => (file.table(&sheet)?, note),
        // A table far down a sheet is not listed.
        (Err(why), Some(unlisted)) => (file.table(unlisted).map_err(|_| ToolError::failed(why))?, None),
        (Err(why), None) => return Err(ToolError::failed(why)),
    };
    let connection = Connection::open(draft.path())?;
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN")?;
    create(&connection, &table, note)?;
    let mut insert = connection
        .prepare(&format!("INSERT INTO guildhall_rows VALUES ({})", vec!["?"; table.columns.len()].join(",")))?;
    file.rows(&table, |values| {
        let is_a_key = |value: &Value| matches!(value, Value::Text(text) if holds_a_private_key(text.as_bytes()));
        if let Some(refusal) = key_refusal.as_ref().filter(|_| values.iter().any(is_a_key)) {
            return Err(io::Error::other(refusal.to_string()));
        }
        let bind = |(value, place): (&Value, usize)| match value {
            Value::Null => insert.raw_bind_parameter(place, Null),
            Value::Number(number) => insert.raw_bind_parameter(place, number),
            // Masked here, or a query could spell a secret out.
            Value::Text(text) => insert.raw_bind_parameter(place, &*secrets.hide(text)),
        };
        values
            .iter()
            .zip(1..)
            .try_for_each(bind)
            .and_then(|()| insert.raw_execute())
            .map(drop)
            .map_err(io::Error::other)
    })?;
    Ok(connection.execute_batch("COMMIT")?)
}

fn create(connection: &Connection, table: &Table, sheet_note: Option<String>) -> rusqlite::Result<()> {
    let declared = |kind| match kind {
        Kind::Integer | Kind::Truth => "INTEGER",
        Kind::Real => "REAL",
        Kind::Date | Kind::Text => "TEXT",
    };
    let columns = table.columns.iter().map(|column| format!("{} {}", quoted(&column.name), declared(column.kind)));
    connection.execute(&format!("CREATE TABLE guildhall_rows ({})", columns.collect::<Vec<_>>().join(", ")), [])?;
    connection.execute("CREATE TABLE guildhall_notes (about TEXT, note TEXT)", [])?;
    let of_table = sheet_note.iter().chain(&table.notes).map(|note| (None, note));
    let of_columns = table.columns.iter().flat_map(|column| column.notes.iter().map(|note| (Some(&column.name), note)));
    of_table
        .chain(of_columns)
        .try_for_each(|note| connection.execute("INSERT INTO guildhall_notes VALUES (?, ?)", note).map(drop))
}

/// The sheet that a name gives, or else the first that is more than a cover, with a note if there are others.
fn choose_sheet(sheets: &[(String, Vec<String>)], wanted: Option<&str>) -> Result<(String, Option<String>), String> {
    let named = || sheets.iter().filter(|(name, _)| !name.is_empty());
    let endings = || named().map(|(name, _)| format!("_{}", key(name))).collect::<Vec<_>>().join(", ");
    let chosen = match wanted {
        Some(wanted) => sheets.iter().find(|(name, _)| key(name) == wanted),
        None => sheets.iter().find(|(name, columns)| name.is_empty() || columns.len() > 1).or(sheets.first()),
    };
    match chosen {
        // A text file's own notes name its further tables.
        Some((name, _)) if wanted.is_none() && sheets.len() > 1 && !name.is_empty() => Ok((
            name.clone(),
            Some(format!(
                "This is only the table \"{name}\" of the file. For any one of its tables, end the table's name in {}.",
                endings()
            )),
        )),
        Some((name, _)) => Ok((name.clone(), None)),
        None if sheets.is_empty() => Err("it is empty; ask for a fresh copy".into()),
        None if named().next().is_none() => Err("it has only one table, whose name needs no ending".into()),
        None => Err(format!("it has no such sheet; the table's name may end in {}", endings())),
    }
}
