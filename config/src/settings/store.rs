//! `store`, `store_env` and `lease_seconds`: where tasks are kept if not in the data directory.

use std::time::Duration;

use guildhall_protocol::Error;

use super::Config;

const DEFAULT_LEASE_SECONDS: u32 = 15;
pub const STORE_URL_HINT: &str = "write it as postgres://user:password@host:5432/database, with any of @ / ? % in the password \
                       percent-encoded; or leave it out, to keep tasks in the data directory";

/// Where tasks are stored. No message quotes the URL.
#[derive(Clone, Default, PartialEq)]
pub struct StoreSettings {
    url: Option<String>,
    variable: Option<String>,
    lease_seconds: Option<u32>,
}

impl Config {
    #[doc(hidden)]
    pub fn only_the_store(&self) -> Self {
        let StoreSettings { url, variable, lease_seconds } = StoreSettings::of(self);
        Self { store: url, store_env: variable, lease_seconds, ..Self::default() }
    }
}

impl StoreSettings {
    pub fn of(config: &Config) -> Self {
        Self { url: config.store.clone(), variable: config.store_env.clone(), lease_seconds: config.lease_seconds }
    }

    pub fn with_url(self, url: String) -> Self {
        Self { url: Some(url), variable: None, ..self }
    }

    pub fn is_shared(&self) -> bool {
        self.url.is_some() || self.variable.is_some()
    }

    pub fn lease(&self) -> Duration {
        Duration::from_secs(self.lease_seconds.unwrap_or(DEFAULT_LEASE_SECONDS).max(1).into())
    }

    /// `None` for the embedded store.
    pub fn url(&self) -> Result<Option<String>, Error> {
        let url = match (&self.url, &self.variable) {
            (None, None) => return Ok(None),
            (Some(url), None) => url.clone(),
            (Some(_), Some(_)) => return Err(Error::config("both `store` and `store_env` are set", "keep one")),
            (None, Some(name)) if !name.chars().all(|sign| sign.is_ascii_alphanumeric() || sign == '_') => {
                let hint = "give a name such as GUILDHALL_STORE, without `$`; a URL goes into `store`";
                return Err(Error::config("`store_env` is not the name of a variable", hint));
            }
            (None, Some(name)) => std::env::var(name).ok().filter(|url| !url.trim().is_empty()).ok_or_else(|| {
                Error::config(format!("the variable {name}, which `store_env` names, is not set"), "set it to the URL")
            })?,
        };
        let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
        if !["postgres", "postgresql"].contains(&scheme.to_lowercase().as_str()) {
            return Err(Error::config("the store's URL is not one of PostgreSQL", STORE_URL_HINT));
        }
        // The driver would take the rest of the password for the host, and the server might quote it.
        if rest.split('?').next().unwrap_or_default().matches('@').count() > 1 {
            return Err(Error::config("the store's URL has more than one @", STORE_URL_HINT));
        }
        Ok(Some(format!("postgres://{rest}")))
    }
}
