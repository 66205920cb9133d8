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
