//! `guildhall mcp`. It holds the store only while there is work, so that it never keeps a daemon from starting for long.

use std::sync::Arc;

use futures::FutureExt;
use guildhall::Error;
use guildhall::api::Needs;
use guildhall_server::link::{Clients, Holder, Link};
use guildhall_server::mcp::Connection;
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::Exit;
use crate::args::Global;
use crate::session::Session;
use crate::signals::Signals;

struct Holding {
    link: Link,
    clients: Clients,
    /// Ends when the store is free again.
    staying: JoinHandle<Result<(), Error>>,
}

struct Access {
    global: Global,
    holding: Mutex<Option<Holding>>,
    leave: CancellationToken,
}

pub async fn run(global: &Global) -> Result<Exit, Error> {
    let mut signals = Signals::catch()?;
    let access =
        Arc::new(Access { global: global.clone(), holding: Mutex::default(), leave: CancellationToken::new() });
    let for_calls = access.clone();
    let connect = Arc::new(move |submits| for_calls.clone().reach(submits).boxed());
    let served = signals.unless_sent(guildhall_server::mcp::serve(connect)).await;
    if let Some(Holding { mut staying, .. }) = access.holding.lock().await.take()
        && (served == Ok(None) || signals.unless_sent((&mut staying).map(Ok)).await?.is_none())
    {
        access.leave.cancel();
        signals.unless_sent(staying.map(Ok)).await?;
    }
    served.map(|_| Exit::Done)
}

impl Access {
    async fn reach(self: Arc<Self>, submits: bool) -> Result<Connection, Error> {
        let mut holding = self.holding.lock().await;
        if let Some(held) = holding.as_ref()
            && let Some(guard) = held.clients.attach()
        {
            return Ok(Connection { link: held.link.clone(), guard: Some(guard) });
        }
        let needs = if submits { Needs::NewTask(None) } else { Needs::StoredTasks };
        let session = Session::begin(&self.global, &needs).await?;
        let link = session.link.clone();
        let Some(clients) = session.holder.as_ref().map(Holder::clients) else {
            return Ok(Connection { link, guard: None });
        };
        let guard = clients.attach();
        let access = self.clone();
        let staying = tokio::spawn(async move {
            if let Some(holder) = &session.holder {
                access.leave.run_until_cancelled(holder.until_idle(access.global.patience())).await;
            }
            session.end().await
        });
        *holding = Some(Holding { link: link.clone(), clients, staying });
        Ok(Connection { link, guard })
    }
}
