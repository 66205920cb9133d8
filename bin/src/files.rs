//! Files that the user names on the command line.

use std::io::Read;
use std::path::Path;

use guildhall::{Error, ErrorKind};

/// Just above the library's largest limit, so that it is the one to explain.
const MAX_BYTES: u64 = 65 << 20;

pub fn bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| usage(format!("cannot read {}: {error}", path.display()), "check the path"))?;
    Ok(bytes)
}

pub fn text(path: &Path) -> Result<String, Error> {
    bytes(path).map(|bytes| guildhall_tools::decode(&bytes))
}

/// The text of a file in any format that the file tools read.
pub fn document(path: &Path) -> Result<String, Error> {
    let unreadable = |fault: String| {
        usage(
            format!("cannot read {}: {fault}", path.display()),
            "give text, HTML, a PDF, an Office file or a mail of up to 64 MB",
        )
    };
    match bytes(path)? {
        bytes if bytes.len() as u64 == MAX_BYTES => Err(unreadable("it is too large".into())),
        bytes => {
            guildhall_documents::text(&path.to_string_lossy(), &bytes).map_err(|fault| unreadable(fault.to_string()))
        }
    }
}

pub fn stdin() -> Result<String, Error> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|error| usage(format!("cannot read stdin: {error}"), "pipe an export in"))?;
    Ok(guildhall_tools::decode(&bytes))
}

pub fn usage(message: impl Into<String>, hint: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message, hint)
}
