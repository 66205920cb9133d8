//! What a user is told to do about each error of the store.

use guildhall_protocol::{Error, ErrorKind};

use crate::StoreError;

#[doc(hidden)]
impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let (kind, hint) = match error {
            StoreError::InUse(_) => (
                ErrorKind::InUse,
                "wait for that one, or stop it with Ctrl-C, which loses nothing; for other work, choose another with --data-dir",
            ),
            StoreError::Newer(_) => (ErrorKind::Store, "upgrade Guildhall; nothing was changed"),
            StoreError::Damaged(_) => (
                ErrorKind::Store,
                "keep a copy of the data directory, and restore a backup or `import` an export into a new one",
            ),
            StoreError::Forbidden(_) => {
                (ErrorKind::Config, "run as the data directory's owner, or give it to this user with `chown -R`")
            }
            StoreError::Io(_) => {
                (ErrorKind::Store, "check the disk's free space and the permissions, then `guildhall resume` goes on")
            }
            StoreError::Unavailable(_) => (
                ErrorKind::Unavailable,
                "nothing recorded is lost; try again when it is back, and look whether a change on its way was made",
            ),
            StoreError::Database(_) => {
                (ErrorKind::Store, "check that its user may create and use the schema `guildhall`, and see its log")
            }
            StoreError::Pooler(_) => {
                (ErrorKind::Store, "connect to PostgreSQL itself, or set the pooler's `pool_mode` to session")
            }
            StoreError::Fenced => (ErrorKind::Store, "try again"),
            StoreError::Closed => {
                let hint = "nothing recorded is lost; try again once it has been started anew";
                return Self::new(ErrorKind::Closed, "Guildhall is stopping, or has stopped", hint);
            }
        };
        Self::new(kind, error.to_string(), hint)
    }
}
