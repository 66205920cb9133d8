//! One connection to a server, and the process behind it if it is ours.

use std::collections::VecDeque;
use std::os::unix::fs::DirBuilderExt;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use guildhall_tools::{Guarded, Secrets};
use parking_lot::Mutex;
use reqwest::header::HeaderMap;
use rmcp::model::{
    ClientConfig, ClientRequest, DiscoverRequest, DiscoverRequestParams, ErrorCode, Implementation, ProtocolVersion,
};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RunningService, ServiceError};
use rmcp::transport::common::client_side_sse::FixedInterval;
use rmcp::transport::streamable_http_client::{StreamableHttpClientTransportConfig, StreamableHttpError};
use rmcp::transport::{DynamicTransportError, IntoTransport, StreamableHttpClientTransport};
use rmcp::{Peer, RoleClient};
use tokio::io::AsyncReadExt;
use tokio::process::ChildStderr;
use tokio::task::JoinHandle;
use url::Url;

use crate::http::Client;
use crate::programs::{Child, Launch, Launcher};
use crate::sandbox::{Confined, Job};
use guildhall_protocol::http::root_cause;

const KEPT_STDERR_BYTES: usize = 16 << 10;
const SHOWN_STDERR_BYTES: usize = 1200;
const BRIEF: Duration = Duration::from_secs(2);
const PING_TIMEOUT: Duration = Duration::from_secs(10);

pub enum Address {
    /// With what the sandbox must guard, if it runs in one.
    Program(Launch, Launcher, Option<Arc<Guarded>>),
    Http(Url, HeaderMap, Client),
}

/// Dropping it kills the process.
pub struct Session {
    service: RunningService<RoleClient, ClientConfig>,
    process: Option<Process>,
}

impl Session {
    pub async fn start(address: &Address, patience: Duration, secrets: &Secrets) -> Result<Self, String> {
        match address {
            Address::Program(launch, launcher, guarded) => {
                let confined = confine(launch, launcher, guarded.clone()).await?;
                let launch = confined.as_ref().map_or(launch, |confined| &confined.launch);
                let mut child = launcher.children.spawn(launch, None)?;
                let pipes = child.process.stdout.take().zip(child.process.stdin.take()).ok_or("it has no pipes")?;
                let process = Process::new(child, confined, secrets.clone());
                match greet(pipes, patience).await {
                    Ok(service) => Ok(Self { service, process: Some(process) }),
                    Err(cause) => Err(process.explain(cause).await),
                }
            }
            Address::Http(url, headers, client) => {
                let headers = headers.iter().map(|(name, value)| (name.clone(), value.clone())).collect();
                let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
                // It would send a call a second time.
                let mut config = config.reinit_on_expired_session(false);
                // These only pick a broken stream of answers up again. By default they never end.
                let mut reconnects = FixedInterval::default();
                reconnects.max_times = Some(2);
                config.retry_config = Arc::new(reconnects);
                let client = client.get().map_err(|error| error.to_string())?.clone();
                let service = greet(StreamableHttpClientTransport::with_client(client, config), patience).await?;
                Ok(Self { service, process: None })
            }
        }
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    pub async fn list_tools(&self, patience: Duration) -> Result<Vec<rmcp::model::Tool>, String> {
        let cause = match tokio::time::timeout(patience, self.peer().list_all_tools()).await {
            Ok(Ok(tools)) => return Ok(tools),
            // It offers only prompts or resources.
            Ok(Err(ServiceError::McpError(error))) if error.code == ErrorCode::METHOD_NOT_FOUND => {
                return Ok(Vec::new());
            }
            Ok(Err(error)) => call_fault(&error),
            Err(_) => format!("it listed no tools within {patience:?}"),
        };
        Err(self.explain(cause).await)
    }

    /// Finding out before a call is sent keeps its failure definite. A remote server has to be asked.
    pub async fn is_alive(&self) -> bool {
        if let Some(process) = &self.process {
            return !self.peer().is_transport_closed() && !process.has_exited().await;
        }
        // The revisions that have no `initialize` have no `ping` either.
        let question = match self.peer().peer_info() {
            Some(server) if server.protocol_version >= ProtocolVersion::NO_INITIALIZE => {
                ClientRequest::DiscoverRequest(DiscoverRequest::new(DiscoverRequestParams {}))
            }
            _ => ClientRequest::PingRequest(Default::default()),
        };
        match tokio::time::timeout(PING_TIMEOUT, self.peer().send_request(question)).await {
            Ok(Err(ServiceError::McpError(error))) => error.code == ErrorCode::METHOD_NOT_FOUND,
            answer => matches!(answer, Ok(Ok(_))),
        }
    }

    /// `cause`, with what the process has to add.
    pub async fn explain(&self, cause: String) -> String {
        match &self.process {
            Some(process) => process.explain(cause).await,
            None => cause,
        }
    }

    /// In the specification's order: the end of its input, SIGTERM, SIGKILL.
    pub async fn close(mut self) {
        let _ = self.service.close_with_timeout(BRIEF).await;
        if let Some(process) = self.process {
            let mut child = process.child.into_inner();
            child.wait_briefly().await;
            child.terminate().await;
        }
    }
}

async fn confine(
    launch: &Launch,
    launcher: &Launcher,
    guarded: Option<Arc<Guarded>>,
) -> Result<Option<Confined>, String> {
    let Some(guarded) = guarded else { return Ok(None) };
    let launch = launch.clone();
    let sandbox = launcher.sandbox.clone();
    let confining = tokio::task::spawn_blocking(move || {
        // What does not exist when the server starts cannot be hidden from it.
        if let Some(data_dir) = &guarded.data_dir {
            let _ = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(data_dir);
        }
        let workspace = launch.folder.canonicalize().unwrap_or(launch.folder.clone());
        let named: Vec<_> = launch.args.iter().map(Into::into).chain([launch.program.clone().into()]).collect();
        let job =
            Job { workspace: &workspace, guarded: &guarded, is_in_own_worktree: false, fetches: false, named: &named };
        sandbox.confine(&Launch { folder: workspace.clone(), ..launch }, &job)
    });
    confining.await.map_err(|error| error.to_string())?.map(Some)
}

async fn greet<E, A>(
    transport: impl IntoTransport<RoleClient, E, A>,
    patience: Duration,
) -> Result<RunningService<RoleClient, ClientConfig>, String>
where
    E: std::error::Error + Send + Sync + 'static,
{
    let us = ClientConfig::new(Default::default(), Implementation::new("guildhall", env!("CARGO_PKG_VERSION")));
    let lifecycle = ClientLifecycleMode::Auto {
        preferred_versions: vec![ProtocolVersion::LATEST],
        legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
    };
    let greeted = tokio::time::timeout(patience, us.serve_with_lifecycle(transport, lifecycle)).await;
    greeted.map_err(|_| format!("it gave no answer within {patience:?}"))?.map_err(greeting_fault)
}

fn greeting_fault(error: ClientInitializeError) -> String {
    match error {
        error if error.is_authorization_required() => "it wants authorization, in `headers`".into(),
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => greeting_fault(*fallback),
        ClientInitializeError::TransportError { error, .. } => transport_fault(&error),
        ClientInitializeError::ConnectionClosed(_) => "it closed the connection".into(),
        other => other.to_string(),
    }
}

pub fn call_fault(error: &ServiceError) -> String {
    match error {
        ServiceError::McpError(error) => format!("{} (error {})", error.message, error.code.0),
        ServiceError::TransportSend(error) => transport_fault(error),
        ServiceError::TransportClosed => "it closed the connection".into(),
        ServiceError::ResponseTooLarge { max_line_length } => {
            format!("its answer is larger than {} MB", max_line_length >> 20)
        }
        other => other.to_string(),
    }
}

fn transport_fault(error: &DynamicTransportError) -> String {
    match error.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => root_cause(error),
        _ => root_cause(error),
    }
}

struct Process {
    child: tokio::sync::Mutex<Child>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    listening: Mutex<Option<JoinHandle<()>>>,
    secrets: Secrets,
    _confined: Option<Confined>,
}

impl Process {
    fn new(mut child: Child, confined: Option<Confined>, secrets: Secrets) -> Self {
        let stderr = Arc::default();
        let listening = child.process.stderr.take().map(|pipe| tokio::spawn(keep_tail(pipe, Arc::clone(&stderr))));
        Self { child: child.into(), stderr, listening: listening.into(), secrets, _confined: confined }
    }

    async fn has_exited(&self) -> bool {
        self.child.lock().await.wait().now_or_never().is_some()
    }

    async fn explain(&self, cause: String) -> String {
        let status = self.child.lock().await.wait_briefly().await;
        let listening = self.listening.lock().take_if(|_| status.is_some());
        if let Some(listening) = listening {
            let _ = tokio::time::timeout(BRIEF, listening).await;
        }
        let cause = status.map_or(cause, |status| format!("it ended with {status}"));
        let said = self.secrets.mask(&*String::from_utf8_lossy(self.stderr.lock().make_contiguous()));
        match said[said.ceil_char_boundary(said.len().saturating_sub(SHOWN_STDERR_BYTES))..].trim() {
            "" => cause,
            tail => format!("{cause}; its stderr ends: {tail}"),
        }
    }
}

async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<VecDeque<u8>>>) {
    let mut buffer = [0; 4096];
    while let Ok(count @ 1..) = pipe.read(&mut buffer).await {
        let mut tail = tail.lock();
        tail.extend(&buffer[..count]);
        let excess = tail.len().saturating_sub(KEPT_STDERR_BYTES);
        tail.drain(..excess);
    }
}
