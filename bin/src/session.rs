//! A command's way to the runtime, from opening it to leaving it.

use std::time::Duration;

use guildhall::api::Needs;
use guildhall::{Error, Guildhall};
use guildhall_server::link::{Client, Holder, Link};

use crate::args::Global;
use crate::setup::{self, Settings};
use crate::{print, scenarios, tools};

/// A shorter stay is not worth a word.
const NOTABLE_STAY: Duration = Duration::from_millis(500);

pub struct Session {
    pub link: Link,
    pub holder: Option<Holder>,
}

pub fn token_from_environment() -> Option<String> {
    std::env::var("GUILDHALL_TOKEN").ok().map(|token| token.trim().to_owned()).filter(|token| !token.is_empty())
}

impl Session {
    pub async fn begin(global: &Global, needs: &Needs<'_>) -> Result<Self, Error> {
        if let Some(url) = global.url.as_deref().filter(|url| !url.is_empty()) {
            let link = Link::Other(Client::remote(url, token_from_environment(), global.patience())?);
            return Ok(Self { link, holder: None });
        }
        let settings = match Settings::of(global) {
            Ok(settings) => settings,
            // A daemon goes on with its last sound version, and must be reachable while the file is being mended.
            Err(fault) => {
                return Ok(Self {
                    link: Link::to_holder(&setup::likely_data_dir(global)).await.ok_or(fault)?,
                    holder: None,
                });
            }
        };
        let link = Link::reach(&settings.data_dir, || Box::pin(open(settings.clone(), needs))).await?;
        let holder = match (&link, needs) {
            // Other commands can open a database themselves.
            _ if settings.builder.shares_a_store() => None,
            (Link::Own(hall), Needs::NewTask(_) | Needs::StoredTasks) if settings.data_dir.exists() => {
                Some(Holder::start(hall, &settings.data_dir))
            }
            _ => None,
        };
        Ok(Self { link, holder })
    }

    /// Waits for the work that other commands have started here.
    pub async fn stay(&self, global: &Global) {
        let Some(holder) = self.holder.as_ref().filter(|holder| !holder.close_if_unused()) else {
            return;
        };
        let mut idle = std::pin::pin!(holder.until_idle(global.patience()));
        if tokio::time::timeout(NOTABLE_STAY, &mut idle).await.is_err() {
            print::note(
                "Staying until the work that this process has taken on is done. Ctrl-C leaves it for `resume`.",
            );
            idle.await;
        }
    }

    pub async fn end(self) -> Result<(), Error> {
        let Self { link: Link::Own(hall), mut holder } = self else { return Ok(()) };
        if let Some(holder) = &mut holder {
            holder.stop_admitting();
        }
        let closed = hall.shutdown().await;
        if let Some(holder) = holder {
            holder.close().await;
        }
        closed
    }
}

async fn open(settings: Settings, needs: &Needs<'_>) -> Result<Guildhall, Error> {
    let warn_of_no_sandbox = |hall: &Guildhall| {
        if let Some(fault) = hall.missing_sandbox() {
            print::note(&format!("warning: {fault}"));
        }
    };
    match needs {
        Needs::NewTask(task) => {
            // A store may hold a version that differs from the files, and submitting checks against that one.
            match task {
                None => settings.builder.check()?,
                Some(task) if !settings.has_a_store() => settings.builder.unresolved().check_task(task)?,
                Some(_) => {}
            }
            settings.create().await.inspect(|hall| scenarios::warn(&hall.definitions())).inspect(warn_of_no_sandbox)
        }
        Needs::StoredTasks => settings.open().await.inspect(tools::warn).inspect(warn_of_no_sandbox),
        Needs::Catalogue(startup) => settings.startup(startup).open().await,
        Needs::Configuration(startup) => settings.startup(startup).create().await,
        Needs::Store => settings.store_only().open().await,
        Needs::NewStore => settings.store_only().create().await,
    }
}
