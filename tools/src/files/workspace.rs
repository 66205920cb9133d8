//! The one door to the file system. `cap-std` keeps every path inside the workspace, symbolic links included.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use cap_std::fs::{Dir, Metadata};
use guildhall_protocol::{Blob, STANDING_DOCUMENTS, Submission, Text, spellings};

use super::Guarded;
use super::converted::{self, Converted};
use crate::{Blobs, ToolError, credentials};

const MAX_FILE_BYTES: u64 = 128 << 20;
/// A task's attachments appear as files in this folder.
pub(super) const ATTACHMENTS: &str = "attachments";
const TO_OPEN: &str = "a person can list it in `open_files` in guildhall.toml";

/// A file that is open for reading.
pub enum Input<'a> {
    /// Of the task, or of a mail.
    Attachment(Cow<'a, [u8]>),
    /// With its real path.
    #[cfg_attr(not(feature = "sql"), expect(dead_code))]
    File(std::fs::File, PathBuf),
}

pub struct Workspace<'a> {
    /// `None` for a task that has only its attachments.
    dir: Option<Dir>,
    pub(super) submission: &'a Submission,
    pub(super) guarded: &'a Guarded,
    blobs: &'a Blobs,
    attachments: BTreeMap<&'a str, Attachment<'a>>,
}

/// With its content, once that has been asked for.
pub(super) type Attachment<'a> = (&'a Blob, OnceCell<Arc<[u8]>>);

impl<'a> Workspace<'a> {
    pub fn open(submission: &'a Submission, guarded: &'a Guarded, blobs: &'a Blobs) -> Result<Self, ToolError> {
        let root = Some(&submission.workspace).filter(|root| !root.as_os_str().is_empty());
        let dir = root.map(|root| Dir::open_ambient_dir(root, cap_std::ambient_authority())).transpose();
        let dir = dir.map_err(|error| ToolError::failed(format!("cannot open the workspace: {error}")))?;
        let attachments = submission.attachments.iter().map(|(name, blob)| (name.as_str(), (blob, OnceCell::new())));
        Ok(Self { dir, submission, guarded, blobs, attachments: attachments.collect() })
    }

    fn dir(&self) -> io::Result<&Dir> {
        self.dir.as_ref().ok_or(io::ErrorKind::NotFound.into())
    }

    pub(super) fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.dir()?.metadata(Path::new(".").join(path))
    }

    /// The text of a file or attachment of any format, with plain line ends.
    pub fn read(&self, path: &str) -> Result<Text, ToolError> {
        self.document(path).map(|document| document.text)
    }

    /// The same, with what is missing from it or in doubt.
    pub(super) fn document(&self, path: &str) -> Result<Converted, ToolError> {
        self.text_of(path, &self.bytes(path)?)
    }

    pub(super) fn text_of(&self, path: &str, bytes: &[u8]) -> Result<Converted, ToolError> {
        let document = self.convert(path, bytes)?;
        if document.is_only_scans { Err(unreadable(path, guildhall_documents::ONLY_SCANS)) } else { Ok(document) }
    }

    pub(super) fn convert(&self, path: &str, bytes: &[u8]) -> Result<Converted, ToolError> {
        let document = converted::read(path, bytes).map_err(|why| unreadable(path, why))?;
        self.check_for_key(path, document.holds_a_private_key).map(|()| document)
    }

    /// A text file as it is written, with plain line ends.
    pub(crate) fn read_source(&self, path: &str) -> Result<String, ToolError> {
        guildhall_documents::plain_text(&self.bytes(path)?).map_err(|why| unreadable(path, why))
    }

    pub(crate) fn bytes(&self, path: &str) -> Result<Cow<'_, [u8]>, ToolError> {
        match self.input(path, MAX_FILE_BYTES)? {
            Input::Attachment(bytes) => Ok(bytes),
            Input::File(file, _) => {
                let mut bytes = Vec::new();
                file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(|error| explain(path, &error))?;
                self.check_for_key(path, credentials::holds_a_private_key(&bytes))?;
                Ok(bytes.into())
            }
        }
    }

    pub(crate) fn input(&self, path: &str, max_bytes: u64) -> Result<Input<'_>, ToolError> {
        if let Some((blob, loaded)) = self.attachment(path) {
            let content = loaded.get().cloned().map_or_else(|| self.blobs.read_blocking(blob), Ok)?;
            return Ok(Input::Attachment(Cow::Borrowed(loaded.get_or_init(|| content))));
        }
        if let Some(content) = self.attachment_of_mail(path) {
            return Ok(Input::Attachment(content?.into()));
        }
        let real = self.resolve(path)?;
        let open = || {
            // Looking first also keeps a named pipe from blocking for ever.
            let metadata = self.metadata(&real)?;
            if !metadata.is_file() {
                return Err(io::Error::other("it is a folder or a device, not a file"));
            }
            if metadata.len() > max_bytes {
                let limit = max_bytes >> 20;
                return Err(io::Error::other(format!("it is larger than {limit} MB; ask for it in smaller parts")));
            }
            Ok(Input::File(self.dir()?.open(&real)?.into_std(), self.submission.workspace.join(&real)))
        };
        open().map_err(|error| explain(path, &error))
    }

    #[cfg(feature = "sql")]
    pub(crate) fn guarded(&self) -> &Guarded {
        self.guarded
    }

    /// Whether `path` may be written, and whether it exists.
    pub fn check_writable(&self, path: &str) -> Result<bool, ToolError> {
        self.resolve_writable(path).map(|path| self.metadata(&path).is_ok())
    }

    /// Replaces a file whole, so that a crash leaves the old content or the new.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<(), ToolError> {
        self.replace(path, &self.resolve_writable(path)?, content)
    }

    /// The same for the runtime, which alone may write a standing document. `None` removes it.
    pub fn set_standing(&self, name: &str, content: Option<&str>) -> Result<(), ToolError> {
        let target = self.resolve(name)?;
        match content {
            Some(text) => {
                let encoded = guildhall_documents::rewrite(&self.bytes(name).unwrap_or_default(), text);
                self.replace(name, &target, encoded.map_err(|why| unreadable(name, why))?)
            }
            None => self.dir().and_then(|dir| dir.remove_file(target)).map_err(|error| explain(name, &error)),
        }
    }

    /// The name under which the workspace has this standing document, and its size.
    pub fn find_standing(&self, document: &str) -> Option<(String, u64)> {
        spellings(document).into_iter().find_map(|name| {
            let size = match self.metadata(Path::new(&name)) {
                Ok(found) => found.is_file().then(|| found.len())?,
                // A link that leads nowhere, or out of the workspace. Reading it says so.
                Err(_) => self.dir().ok()?.symlink_metadata(&name).map(|_| 0).ok()?,
            };
            Some((name, size))
        })
    }

    /// The text of a file's first bytes, however large it is.
    pub fn read_start(&self, path: &str, most_bytes: u64) -> Result<String, ToolError> {
        let mut bytes = Vec::new();
        self.dir()?.open(self.resolve(path)?)?.take(most_bytes).read_to_end(&mut bytes)?;
        if let Err(error) = str::from_utf8(&bytes)
            && error.error_len().is_none()
            && bytes.len() as u64 == most_bytes
        {
            bytes.truncate(error.valid_up_to());
        }
        Ok(crate::decode(&bytes))
    }

    /// Whether a file or a folder is there. `None` if tools may not know.
    pub fn has(&self, path: &str) -> Option<bool> {
        self.resolve(path).ok().map(|real| self.metadata(&real).is_ok())
    }

    fn replace(&self, path: &str, target: &Path, content: impl AsRef<[u8]>) -> Result<(), ToolError> {
        let dir = self.dir().map_err(|_| ToolError::failed("this task has no workspace"))?;
        let folder = target.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let draft = folder.join(format!(".guildhall-{:016x}.tmp", fastrand::u64(..)));
        let replace = || {
            dir.create_dir_all(folder)?;
            let mut file = dir.create(&draft)?;
            if let Ok(old) = dir.metadata(target) {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(content.as_ref())?;
            file.sync_all()?;
            dir.rename(&draft, dir, target)
        };
        replace().map_err(|error| {
            let _ = dir.remove_file(&draft);
            explain(path, &error)
        })?;
        Ok(dir.open(folder)?.sync_all()?)
    }

    /// Removes a file. Of a symbolic link it removes the link.
    pub(crate) fn delete(&self, path: &str) -> Result<(), ToolError> {
        self.resolve_writable(path)?;
        self.dir().and_then(|dir| dir.remove_file(self.relative(path))).map_err(|error| explain(path, &error))
    }

    pub(super) fn attachment(&self, path: &str) -> Option<&Attachment<'a>> {
        let path = self.relative(path);
        // Models often drop the folder.
        let name = path.strip_prefix(ATTACHMENTS).ok().or_else(|| self.metadata(&path).is_err().then_some(&path))?;
        self.attachments.get(name.to_str()?)
    }

    pub(super) fn relative(&self, path: &str) -> PathBuf {
        let path = Path::new(path.trim());
        let inside = path.strip_prefix(&self.submission.workspace).unwrap_or(path);
        inside.components().filter(|part| *part != Component::CurDir).collect()
    }

    /// Where `path` really leads, whether or not it exists yet.
    pub(super) fn resolve(&self, path: &str) -> Result<PathBuf, ToolError> {
        let asked = self.relative(path);
        let mut real = asked.clone();
        for known in asked.ancestors().filter(|known| *known != Path::new("")) {
            match self.dir().and_then(|dir| dir.canonicalize(known)) {
                Ok(found) => {
                    let rest = asked.strip_prefix(known).unwrap_or(Path::new(""));
                    real =
                        found.components().chain(rest.components()).filter(|part| *part != Component::CurDir).collect();
                    break;
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(explain(path, &error)),
            }
        }
        if real.components().any(|part| !matches!(part, Component::Normal(_))) {
            return Err(ToolError::failed(outside(path)));
        }
        if self.is_secret(&asked) || self.is_secret(&real) {
            let why = if credentials::is_named_so(&real) {
                format!(": it may hold credentials; {TO_OPEN}")
            } else {
                String::new()
            };
            return Err(ToolError::failed(format!("`{path}` is not open to tools{why}")));
        }
        Ok(real)
    }

    fn resolve_writable(&self, path: &str) -> Result<PathBuf, ToolError> {
        let real = self.resolve(path)?;
        let is_config = [&real, &self.relative(path)]
            .iter()
            .any(|path| self.guarded.is_configuration(&self.submission.workspace.join(path)));
        let is_it = |name: String| {
            real.as_os_str().eq_ignore_ascii_case(&name)
                || self.dir().and_then(|dir| dir.canonicalize(name)).is_ok_and(|linked| linked == real)
        };
        // What is written in a worktree, a person merges.
        if self.submission.origin.is_none() && STANDING_DOCUMENTS.into_iter().flat_map(spellings).any(is_it) {
            let why = "it instructs every later task, so only a person changes it; put your text into another file";
            return Err(ToolError::failed(format!("`{path}` cannot be changed: {why}")));
        }
        let is_attachment = real.starts_with(ATTACHMENTS) && self.attachment(path).is_some();
        if is_config
            || is_attachment
            || real.file_name().is_none()
            || self.metadata(&real).is_ok_and(|found| found.is_dir())
        {
            return Err(ToolError::failed(format!(
                "`{path}` cannot be changed: it is a folder, an attachment or the configuration"
            )));
        }
        Ok(real)
    }

    pub(super) fn is_secret(&self, path: &Path) -> bool {
        self.guarded.closes(&self.submission.workspace, path)
    }

    /// Refuses a file that holds a private key, whatever its name.
    pub(crate) fn check_for_key(&self, path: &str, holds_a_private_key: bool) -> Result<(), ToolError> {
        let is_opened = || self.guarded.opens(&self.submission.workspace, &self.relative(path));
        if holds_a_private_key && !is_opened() {
            return Err(ToolError::failed(format!("`{path}` is not open to tools: it holds a private key; {TO_OPEN}")));
        }
        Ok(())
    }
}

pub(super) fn unreadable(path: &str, why: impl std::fmt::Display) -> ToolError {
    ToolError::failed(format!("cannot read `{path}`: {why}"))
}

fn outside(path: &str) -> String {
    format!("`{path}` is outside the workspace; name a file as the workspace lists it, with no `/` or `..` in front")
}

pub(super) fn explain(path: &str, error: &io::Error) -> ToolError {
    ToolError::failed(match error.kind() {
        io::ErrorKind::NotFound => format!("there is no `{path}` in the workspace"),
        // This is how `cap-std` reports an escape; the system's own refusals have a code.
        io::ErrorKind::PermissionDenied if error.raw_os_error().is_none() => outside(path),
        _ => format!("cannot use `{path}`: {error}"),
    })
}
