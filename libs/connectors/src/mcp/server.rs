//! A configured server. It has one session at a time, and gets a new one after any doubt about the last.

use std::sync::Arc;
use std::time::Duration;

use guildhall_tools::{Secrets, Tool, ToolContext, ToolError, credentials};
use parking_lot::Mutex;
use rmcp::model::{CallToolRequestParams, ErrorCode};
use rmcp::service::ServiceError;
use serde_json::Value;
use tokio::time::{Instant, timeout};

use super::session::{Address, Session, call_fault};
use super::translate;
use crate::config::seconds;
use crate::http::{self, Client};
use crate::programs::{Launch, Launcher};
use crate::template::Variables;
use crate::{Fault, ServerConfig, Settings};

const DEFAULT_CALL_SECONDS: u32 = 120;
const DEFAULT_START_SECONDS: u32 = 60;
/// For finding out that a session is dead, and why.
const MARGIN: Duration = Duration::from_secs(15);
/// The pause before a server that has never started is tried again. It doubles from the first to the second.
const RETRY_PAUSES: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(30));
const MAX_CAUSE_BYTES: usize = 2000;
/// These say that the request was not taken up.
const REFUSALS: [ErrorCode; 4] =
    [ErrorCode::PARSE_ERROR, ErrorCode::INVALID_REQUEST, ErrorCode::METHOD_NOT_FOUND, ErrorCode::INVALID_PARAMS];

pub struct Server {
    name: String,
    address: Address,
    call_limit: Duration,
    start_limit: Duration,
    secrets: Secrets,
    session: tokio::sync::Mutex<Option<Arc<Session>>>,
    /// What its newest session has listed. `None` until one has.
    listed: Mutex<Option<Listing>>,
    /// When to look at it next, and the pause after that.
    retry: Mutex<(Instant, Duration)>,
}

pub type Listing = Arc<[rmcp::model::Tool]>;

impl Server {
    /// Starts nothing.
    pub fn new(
        name: &str,
        config: &ServerConfig,
        settings: &Settings,
        variables: &Variables,
        launcher: &Launcher,
    ) -> Result<Arc<Self>, Fault> {
        let expand = |written: &Option<String>| variables.expand(written.as_deref().unwrap_or_default());
        let address = match config.transport.as_deref() {
            Some("sse" | "ws") => {
                let hint = "use the server's Streamable HTTP address, which often ends in /mcp";
                return Err(Fault::new("only stdio and Streamable HTTP are supported", hint));
            }
            _ if config.url.is_some() => {
                let url = http::parse_url("url", &expand(&config.url)?)?;
                let client = Client::for_service(&url);
                Address::Http(url, http::headers(variables.table(&config.headers)?)?, client)
            }
            _ => {
                let args = config.args.iter().map(|arg| variables.expand(arg)).collect::<Result<Vec<_>, _>>()?;
                let env = variables.environment(&config.env)?;
                let folder = settings.folder.join(expand(&config.cwd)?);
                if config.sandbox {
                    launcher.sandbox.require()?;
                }
                let guarded = (config.sandbox && launcher.sandbox.works()).then(|| settings.guarded.clone());
                Address::Program(Launch::new(&expand(&config.command)?, args, env, folder), launcher.clone(), guarded)
            }
        };
        Ok(Arc::new(Self {
            name: name.into(),
            address,
            call_limit: seconds(config.timeout_seconds, DEFAULT_CALL_SECONDS),
            start_limit: seconds(config.start_timeout_seconds, DEFAULT_START_SECONDS),
            secrets: variables.0.clone(),
            session: Default::default(),
            listed: Mutex::default(),
            retry: Mutex::new((Instant::now(), RETRY_PAUSES.0)),
        }))
    }

    /// The server's tools as it last listed them. A server that has never started is started.
    pub async fn listing(&self) -> Result<Listing, Fault> {
        if self.listed.lock().is_none() {
            let hint = format!("mend [mcp.{}] or the server, or set `disabled = true` there", self.name);
            self.session().await.map_err(|cause| Fault::new(self.tell("cannot start", &cause), hint))?;
        }
        Ok(self.listed.lock().clone().unwrap_or_default())
    }

    /// Whether its tools are others than `known`. While it has never started, or its new tools are not taken on, it
    /// is looked at again at growing intervals.
    pub async fn has_other_tools(&self, known: Option<&Listing>) -> bool {
        let (next_try, pause) = *self.retry.lock();
        if next_try > Instant::now() {
            return false;
        }
        let listing = self.listing().await.ok();
        *self.retry.lock() = if known.is_some() && listing.as_ref() == known {
            (Instant::now(), RETRY_PAUSES.0)
        } else {
            (Instant::now() + pause, (pause * 2).min(RETRY_PAUSES.1))
        };
        listing.as_ref() != known
    }

    pub fn tools(self: &Arc<Self>, prefix: &str, listing: &Listing) -> Vec<Tool> {
        let tool = |listed: &rmcp::model::Tool| {
            let server = self.clone();
            let name = listed.name.clone();
            let contract = translate::contract(prefix, listed, &self.secrets);
            contract.timeout(2 * self.start_limit + self.call_limit + 2 * MARGIN).played_by(
                move |arguments, context| {
                    let arguments =
                        if let Value::Object(arguments) = arguments { arguments } else { Default::default() };
                    server.clone().call(CallToolRequestParams::new(name.clone()).with_arguments(arguments), context)
                },
            )
        };
        listing.iter().map(tool).collect()
    }

    async fn call(self: Arc<Self>, request: CallToolRequestParams, context: ToolContext) -> Result<String, ToolError> {
        let tool = request.name.clone();
        let session = self.session().await.map_err(|cause| ToolError::failed(self.tell("cannot start", &cause)))?;
        let cause = match timeout(self.call_limit, session.peer().call_tool(request)).await {
            Ok(Ok(result)) => {
                let text = translate::output(&tool, result, &context).await?;
                return Ok(credentials::without_private_keys(&text).into());
            }
            Ok(Err(ServiceError::McpError(error))) => {
                let kind = if REFUSALS.contains(&error.code) { ToolError::failed } else { ToolError::uncertain };
                return Err(kind(self.tell("failed", &call_fault(&ServiceError::McpError(error)))));
            }
            Ok(Err(error)) => call_fault(&error),
            Err(_) => format!("it gave no answer within {:?}", self.call_limit),
        };
        Err(ToolError::uncertain(self.tell("failed", &self.give_up(session, cause).await)))
    }

    async fn session(&self) -> Result<Arc<Session>, String> {
        let live = async {
            let mut slot = self.session.lock().await;
            if let Some(session) = &*slot
                && session.is_alive().await
            {
                return Ok(session.clone());
            }
            *slot = None;
            let session = Session::start(&self.address, self.start_limit, &self.secrets).await?;
            // A server that was started anew may have other tools, and the client takes some headers from their
            // schemas.
            *self.listed.lock() = Some(session.list_tools(self.start_limit).await?.into());
            Ok(slot.insert(Arc::new(session)).clone())
        };
        timeout(2 * self.start_limit + MARGIN, live).await.unwrap_or_else(|_| Err("it is still not up".into()))
    }

    /// The session ends with the last call that is using it, so that one call's time-out fails no other.
    async fn give_up(&self, session: Arc<Session>, cause: String) -> String {
        self.session.lock().await.take_if(|current| Arc::ptr_eq(current, &session));
        session.explain(cause).await
    }

    fn tell(&self, what: &str, cause: &str) -> String {
        let cause = self.secrets.mask(cause);
        format!("the MCP server `{}` {what}: {}", self.name, &cause[..cause.floor_char_boundary(MAX_CAUSE_BYTES)])
    }

    pub async fn close(&self) {
        let idle = self.session.try_lock().ok().and_then(|mut slot| slot.take()).and_then(Arc::into_inner);
        if let Some(session) = idle {
            session.close().await;
        }
    }
}
