//! `guildhall serve`.

use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, Instant};

use guildhall::{Error, ErrorKind, Guildhall, Role};
use guildhall_server::link::{Holder, Link};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::json;
use tokio::net::TcpListener;

use crate::args::Global;
use crate::session::token_from_environment;
use crate::setup::Settings;
use crate::signals::Signals;
use crate::{Exit, print};

/// For one that holds the store for a single call.
const WAIT_FOR_HOLDER: Duration = Duration::from_secs(3);
const FIRST_TOKEN: &str = "admin";
const SHORT_TOKEN_BYTES: usize = 16;

pub async fn run(global: &Global, listen: Option<String>) -> Result<Exit, Error> {
    let mut signals = Signals::catch()?;
    let settings = Settings::of(global)?;
    settings.builder.check()?;
    // Each model call and each client is a socket, and the usual soft limit is 1,024.
    let _ = getrlimit(Resource::RLIMIT_NOFILE).and_then(|(_, most)| setrlimit(Resource::RLIMIT_NOFILE, most, most));
    let Some((hall, listener)) = signals.unless_sent(open(&settings, listen)).await? else { return Ok(Exit::Done) };
    let mut holder = Holder::start(&hall, &settings.data_dir);
    let served = async {
        announce(&hall, &listener, global.json).await?;
        let mut again = Signals::catch()?;
        let stop = async {
            signals.next().await;
            holder.stop_admitting();
        };
        tokio::select! {
            served = guildhall_server::serve(&hall, listener, stop) => served.map(|()| Exit::Done),
            () = async { again.next().await; again.next().await } => Ok(Exit::Interrupted),
        }
    };
    let exit = served.await?;
    if exit == Exit::Done {
        holder.close().await;
        tracing::info!("stopped");
    }
    Ok(exit)
}

/// Binds first, so that a daemon which cannot listen resumes nothing.
async fn open(settings: &Settings, listen: Option<String>) -> Result<(Guildhall, TcpListener), Error> {
    let written = listen.unwrap_or_else(|| settings.builder.server_settings().listen.clone());
    let is_port = written.trim_start_matches(':').parse::<u16>().is_ok();
    let address = if is_port { format!("127.0.0.1:{}", written.trim_start_matches(':')) } else { written };
    let listener = TcpListener::bind(&address).await.map_err(|error| {
        let hint = "give a free address and port with --listen, such as 127.0.0.1:7879";
        Error::new(ErrorKind::Config, format!("cannot listen on {address}: {error}"), hint)
    })?;
    let address = listener.local_addr().map_or(address, |bound| bound.to_string());
    let open = || {
        settings.builder.clone().listening_on(address.clone()).resume(true).watch_files(true).open(&settings.data_dir)
    };
    if settings.builder.shares_a_store() {
        return Ok((open().await?, listener));
    }
    let give_up_at = Instant::now() + WAIT_FOR_HOLDER;
    loop {
        if let Link::Own(hall) = Link::reach(&settings.data_dir, open).await? {
            return Ok((hall, listener));
        }
        if Instant::now() >= give_up_at {
            let message = format!("the data directory {} is in use by another Guildhall", settings.data_dir.display());
            let hint = "stop that `serve`, `run` or `mcp`, which loses nothing, or choose another with --data-dir";
            return Err(Error::new(ErrorKind::InUse, message, hint));
        }
        tokio::time::sleep(WAIT_FOR_HOLDER / 10).await;
    }
}

/// systemd names the device and the inode of the stream that goes to its journal.
fn stdout_is_the_system_log() -> bool {
    let stdout =
        std::io::stdout().as_fd().try_clone_to_owned().and_then(|stdout| std::fs::File::from(stdout).metadata());
    stdout.is_ok_and(|stdout| std::env::var("JOURNAL_STREAM") == Ok(format!("{}:{}", stdout.dev(), stdout.ino())))
}

/// Says on stdout where the daemon is, and the first token if it makes one. A secret never goes to the log.
async fn announce(hall: &Guildhall, listener: &TcpListener, as_json: bool) -> Result<(), Error> {
    let address =
        listener.local_addr().map_err(|error| Error::new(ErrorKind::Config, error.to_string(), "try again"))?;
    let made = match token_from_environment() {
        Some(secret) => {
            if secret.len() < SHORT_TOKEN_BYTES {
                tracing::warn!("GUILDHALL_TOKEN is short enough to be guessed");
            }
            hall.accept_token(&secret, FIRST_TOKEN, Role::Admin).await.map(|()| None)?
        }
        None if !hall.tokens().await?.is_empty() => None,
        None if stdout_is_the_system_log() => {
            tracing::warn!("there is no token yet; make one with `guildhall tokens add admin --role admin`");
            None
        }
        None => match hall.add_token(FIRST_TOKEN, Role::Admin).await {
            // Another node has just made it.
            Err(error) if error.kind() == ErrorKind::Conflict => None,
            made => made?.secret,
        },
    };
    hall.tools().faults.iter().for_each(|fault| tracing::warn!(%fault, "a tool or a channel is missing"));
    let definitions = hall.definitions();
    definitions
        .faults
        .iter()
        .chain(&definitions.warnings)
        .for_each(|fault| tracing::warn!(%fault, "a file is left out"));
    if !address.ip().is_loopback() {
        tracing::warn!("other machines can connect, and nothing is encrypted: put a proxy with TLS in front");
    }
    let url = format!("http://{address}");
    let status = hall.status().await;
    tracing::info!(url, running = status.running, queued = status.queued, "listening");
    if as_json {
        return print::out(&json!({"url": url, "token": made}).to_string());
    }
    let made = made.map(|secret| format!("\nThe admin token, shown this once: {secret}")).unwrap_or_default();
    print::out(&format!("Guildhall is at {url}{made}"))
}
