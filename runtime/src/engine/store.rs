//! Opening the store that the settings name.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use guildhall_blackboard::{Store, StoreError};
use guildhall_config::StoreSettings;
use guildhall_protocol::Error;
use guildhall_tools::Secrets;

/// Connects to PostgreSQL, or else opens the embedded store in `data_dir`. A database's password joins `secrets`.
pub async fn open_store(settings: &StoreSettings, data_dir: &Path, secrets: &Secrets) -> Result<Arc<dyn Store>, Error> {
    if let Some(url) = settings.url()? {
        return open_postgres(&url, settings.lease(), secrets).await;
    }
    let data_dir = data_dir.to_owned();
    let opening = tokio::task::spawn_blocking(move || guildhall_blackboard::open_sled(&data_dir));
    Ok(opening.await.map_err(|error| StoreError::Damaged(error.to_string()))??)
}

#[cfg(feature = "postgres")]
async fn open_postgres(url: &str, lease: Duration, secrets: &Secrets) -> Result<Arc<dyn Store>, Error> {
    let server = guildhall_tools::PostgresServer::new(url, secrets).map_err(|fault| {
        // The driver's other reasons may quote a part of the password.
        let is_behind_login = url.split_once('?').is_some_and(|(_, options)| !options.contains('@'));
        match fault.split('`').nth(1).filter(|_| is_behind_login && fault.contains("unknown option")) {
            Some(option) => {
                Error::config(format!("the store's URL has the unknown option `{}`", secrets.mask(option)), "remove it")
            }
            None => {
                Error::config("the store's URL, or an option in it, cannot be read", guildhall_config::STORE_URL_HINT)
            }
        }
    })?;
    let (config, tls) = server.target().map_err(|fault| Error::config(fault, "check the store's URL"))?;
    guildhall_blackboard::open_postgres(config, tls, lease).await.map_err(|error| match error {
        StoreError::Unavailable(cause) => Error::new(
            crate::ErrorKind::Unavailable,
            format!("cannot connect to the store's database: {}", secrets.mask(cause)),
            "check that PostgreSQL runs, and the host, user, password and database in the store's URL",
        ),
        other => other.into(),
    })
}

#[cfg(not(feature = "postgres"))]
async fn open_postgres(_: &str, _: Duration, _: &Secrets) -> Result<Arc<dyn Store>, Error> {
    Err(Error::config("this build has no support for PostgreSQL", "turn on the cargo feature `postgres`"))
}
