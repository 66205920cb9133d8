//! `guildhall mcp`.

use std::sync::Arc;

use futures::FutureExt;
use guildhall::Error;
use guildhall_server::link::Link;
use tokio::sync::Mutex;

use crate::Exit;
use crate::args::Global;
use crate::commands::user;
use crate::session::{Needs, Session};
use crate::signals::Signals;

pub async fn run(global: &Global) -> Result<Exit, Error> {
    let (mut signals, held) = (Signals::catch()?, Arc::new(Mutex::new(None)));
    let (settings, for_calls) = (global.clone(), held.clone());
    let connect = Arc::new(move || connect(settings.clone(), for_calls.clone()).boxed());
    let served = signals.unless_sent(guildhall_server::mcp::serve(connect, user())).await;
    if let Some(session) = held.lock().await.take() {
        if served != Ok(None) {
            signals.unless_sent(session.stay(global, true).map(Ok)).await?;
        }
        signals.unless_sent(session.end()).await?;
    }
    served.map(|_| Exit::Done)
}

/// Another holder is looked for on each call, so that a `run` may leave and a daemon restart in between. If there is
/// none, this process holds the store from then on.
async fn connect(global: Global, held: Arc<Mutex<Option<Session>>>) -> Result<Link, Error> {
    let mut held = held.lock().await;
    if let Some(session) = &*held {
        return Ok(session.link.clone());
    }
    let session = Session::begin(&global, Needs::NewTask).await?;
    let link = session.link.clone();
    *held = matches!(link, Link::Own(_)).then_some(session);
    Ok(link)
}
