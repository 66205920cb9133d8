//! The process that holds a data directory serves the other commands, on a socket in it that only its owner can use.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Path as InPath, Request as HttpRequest, State};
use axum::http::HeaderMap;
use axum::routing::{get, post};
use futures::{StreamExt, stream};
use guildhall::api::{self, ExportAll, WatchTask};
use guildhall::{Error, ErrorKind, Guildhall};
use parking_lot::Mutex;
use tokio::net::UnixListener;
use tokio::time::Instant;

use super::{COMMAND_ROUTE, local_user, serve_operation};
use crate::api::Backup;
use crate::api::route::Output;
use crate::connections::Connections;
use crate::{Problem, events, incoming};

/// The holder stays while a response from this route is open.
pub(super) const ATTACH_ROUTE: &str = "/visit";
const FOLDER: &str = "holder";
const SOCKET: &str = "socket";
const MAX_SOCKET_PATH: usize = 100;
const LOOK_AGAIN: Duration = Duration::from_millis(50);

/// The socket's name, which is good for as long as this is kept.
pub(super) struct Address {
    pub path: PathBuf,
    _folder: File,
}

impl Address {
    pub fn of(data_dir: &Path) -> io::Result<Self> {
        let folder = File::open(data_dir.join(FOLDER))?;
        let mut path = data_dir.join(FOLDER).join(SOCKET);
        // A socket's name is far shorter than a path may be.
        if path.as_os_str().len() > MAX_SOCKET_PATH {
            path = format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()).into();
        }
        Ok(Self { path, _folder: folder })
    }
}

#[derive(Default)]
struct ClientState {
    attached: usize,
    has_had_any: bool,
    is_closed: bool,
}

/// The commands that are attached to a holder. The holding process may attach itself too.
#[derive(Clone, Default)]
pub struct Clients(Arc<Mutex<ClientState>>);

impl Clients {
    /// Returns `None` once the holder is leaving.
    pub fn attach(&self) -> Option<ClientGuard> {
        let mut state = self.0.lock();
        if state.is_closed {
            return None;
        }
        state.attached += 1;
        state.has_had_any = true;
        Some(ClientGuard(self.clone()))
    }

    /// Refuses further clients if none is attached, and returns whether it has.
    fn close_if_none(&self) -> bool {
        let mut state = self.0.lock();
        state.is_closed = state.attached == 0;
        state.is_closed
    }
}

/// Keeps the holder from leaving until the guard is dropped.
pub struct ClientGuard(Clients);

impl Drop for ClientGuard {
    fn drop(&mut self) {
        self.0.0.lock().attached -= 1;
    }
}

pub struct Holder {
    hall: Guildhall,
    clients: Clients,
    /// `None` where the file system has no sockets.
    serving: Option<(Connections, PathBuf)>,
}

impl Holder {
    /// `hall` must hold `data_dir`.
    pub fn start(hall: &Guildhall, data_dir: &Path) -> Self {
        let clients = Clients::default();
        let listener = listen(data_dir).inspect_err(|error| tracing::warn!(%error, "other commands cannot be served"));
        let accept = |listener| (Connections::accept(listener, routes(hall, &clients), None), data_dir.join(FOLDER));
        Self { hall: hall.clone(), serving: listener.ok().map(accept), clients }
    }

    pub fn clients(&self) -> Clients {
        self.clients.clone()
    }

    /// If no command has ever come, there is no work beside this process's own, and from now on none is taken.
    pub fn close_if_unused(&self) -> bool {
        let mut state = self.clients.0.lock();
        state.is_closed = !state.has_had_any;
        state.is_closed
    }

    /// Returns when no command is connected and no task can move, and from then on takes no command. Tasks that only
    /// wait for a provider get `patience`.
    pub async fn until_idle(&self, patience: Duration) {
        let mut give_up_at = None;
        loop {
            // A client may start a task and leave, so clients are counted first.
            if self.clients.close_if_none() {
                let status = self.hall.status().await;
                give_up_at =
                    (status.stalled == status.running).then(|| give_up_at.unwrap_or(Instant::now() + patience));
                if status.running == 0 || give_up_at.is_some_and(|moment| moment <= Instant::now()) {
                    return;
                }
                self.clients.0.lock().is_closed = false;
            }
            tokio::time::sleep(LOOK_AGAIN).await;
        }
    }

    /// To be called while the data directory is still held, or the next holder's socket would go.
    pub fn stop_admitting(&mut self) {
        self.clients.0.lock().is_closed = true;
        if let Some((_, folder)) = &mut self.serving {
            let _ = fs::remove_dir_all(std::mem::take(folder));
        }
    }

    /// After the runtime's shutdown: lets the clients hear of it.
    pub async fn close(self) {
        if let Some((connections, _)) = self.serving {
            connections.close().await;
        }
    }
}

fn listen(data_dir: &Path) -> io::Result<UnixListener> {
    let folder = data_dir.join(FOLDER);
    // A process that was killed has left its own.
    let _ = fs::remove_dir_all(&folder);
    fs::DirBuilder::new().mode(0o700).create(&folder)?;
    let listener = UnixListener::bind(&Address::of(data_dir)?.path)?;
    fs::set_permissions(folder.join(SOCKET), Permissions::from_mode(0o600))?;
    Ok(listener)
}

fn routes(hall: &Guildhall, clients: &Clients) -> Router {
    let clients = clients.clone();
    let attach = move |State(hall): State<Guildhall>| async move {
        let guard = clients.attach().ok_or(Error::new(ErrorKind::Closed, "it is stopping", "try again"))?;
        let until_closed = stream::once(async move { (hall.closed().await, guard) });
        Ok::<_, Problem>(events::stream_of(until_closed.filter_map(|_| std::future::ready(None))))
    };
    let command = async |State(hall): State<Guildhall>, request: HttpRequest| {
        serve_operation(&hall, None, request, incoming::IMPORT_MB).await
    };
    let follow = async |State(hall): State<Guildhall>, InPath(task): InPath<String>, headers: HeaderMap| {
        let after = events::position(&headers, None)?;
        let updates = api::call(&hall, &local_user(), WatchTask { task, after }).await?;
        Ok::<_, Problem>(events::respond(updates, None, events::whole))
    };
    let export = async |State(hall): State<Guildhall>| {
        Ok::<_, Problem>(Backup(api::call(&hall, &local_user(), ExportAll).await?).write())
    };
    Router::new()
        .route(ATTACH_ROUTE, get(attach))
        .route(COMMAND_ROUTE, post(command))
        .route("/v1/export", get(export))
        .route("/v1/tasks/{id}/events", get(follow))
        .with_state(hall.clone())
}
