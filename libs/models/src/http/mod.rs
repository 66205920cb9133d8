//! A streaming client for the four protocols. Each has a way to write a request and to put a reply together; the
//! connection, the errors and the learning of a server's dialect are shared.

mod anthropic;
mod chat;
mod connection;
mod dialect;
mod errors;
mod ollama;
mod output_limit;
mod reply;
mod responses;
mod schemas;
mod stream;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

pub use connection::{Connection, JsonMode, Protocol, Quirks};
use dialect::Dialect;
use errors::Refusal;
use guildhall_protocol::{Exchange, Picture};
use parking_lot::Mutex;
use reqwest::{Client, Response, Url, header};
use serde_json::{Value, json};

use crate::model::Cause;
use crate::{Failure, Model, ModelError, ModelReply, ModelRequest};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// What stands before a picture, so that a model can tell several apart.
fn caption(picture: &Picture) -> String {
    format!("The picture `{}`:", picture.name)
}

pub struct HttpModel {
    connection: Connection,
    /// Each route is added to its path.
    base: Url,
    /// The server's address, without a password or key that its URL may hold.
    place: String,
    /// Loading the system's certificates takes longer than a command that calls no model.
    client: OnceLock<Result<Client, String>>,
    /// What each model has turned out to accept.
    dialects: Mutex<BTreeMap<String, Dialect>>,
    /// The context that each of Ollama's models gets unless one is configured.
    contexts: Mutex<BTreeMap<String, u32>>,
}

impl HttpModel {
    pub fn new(connection: Connection) -> Result<Self, String> {
        let base = connection.base().ok_or("it is no http or https URL")?;
        let place = base.origin().ascii_serialization() + base.path().trim_end_matches('/');
        Ok(Self {
            connection,
            base,
            place,
            client: OnceLock::new(),
            dialects: Mutex::default(),
            contexts: Mutex::default(),
        })
    }

    fn client(&self) -> Result<&Client, ModelError> {
        let client = self.client.get_or_init(|| {
            let mut builder = Client::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(self.connection.timeout)
                .redirect(reqwest::redirect::Policy::none())
                .user_agent(concat!("guildhall/", env!("CARGO_PKG_VERSION")));
            if guildhall_protocol::http::is_local(self.base.host_str()) {
                builder = builder.no_proxy();
                if self.base.scheme() == "http" {
                    builder = builder.tls_certs_only([]);
                }
            }
            builder.build().map_err(|error| guildhall_protocol::http::root_cause(&error))
        });
        client.as_ref().map_err(|error| ModelError::new(Failure::Refused, format!("cannot set up HTTP: {error}")))
    }

    /// Apart from `post`, so that a call does not keep the tree of its JSON while it waits for the answer.
    fn body(&self, request: &ModelRequest, dialect: Dialect, ollama_context: u32) -> Box<[u8]> {
        let mut body = match dialect.protocol {
            Protocol::Chat => chat::body(request, dialect, &self.connection.quirks),
            Protocol::Responses => responses::body(request, dialect),
            Protocol::Anthropic => anthropic::body(request, dialect),
            Protocol::Ollama => ollama::body(request, dialect, ollama_context),
        };
        body["model"] = request.model.as_str().into();
        body["stream"] = true.into();
        if let Some(temperature) = dialect.temperature(request) {
            let settings = if dialect.protocol == Protocol::Ollama { &mut body["options"] } else { &mut body };
            settings["temperature"] = temperature.into();
        }
        request.extra_body.iter().for_each(|(key, value)| merge(&mut body[key], value));
        serde_json::to_vec(&body).unwrap_or_default().into()
    }

    async fn post(&self, route: &str, body: Vec<u8>) -> Result<Answer, ModelError> {
        let Connection { protocol, api_key, key_hint, headers, .. } = &self.connection;
        let mut url = self.base.clone();
        url.set_path(&format!("{}{route}", self.base.path().trim_end_matches('/')));
        let mut post = self.client()?.post(url).header(header::CONTENT_TYPE, "application/json");
        if *protocol == Protocol::Anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        post = match api_key {
            Some(key) if *protocol == Protocol::Anthropic => post.header("x-api-key", key),
            Some(key) => post.bearer_auth(key),
            None => post,
        };
        let sent = post.headers(headers.clone()).body(body).send().await;
        let response = sent.map_err(|error| errors::of_transport(&error, &self.place, key_hint))?;
        if response.status().is_success() && !stream::content_type(&response).contains("text/html") {
            return Ok(Answer::Accepted(response));
        }
        Ok(Answer::Refused(Refusal::read(response, &self.place, &self.connection).await))
    }

    /// The reply in a response with a status of success, to a request in the connection's own protocol.
    pub async fn read(&self, response: Response, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self.read_in(Dialect::first_guess(&self.connection), response, request).await
    }

    async fn read_in(
        &self,
        dialect: Dialect,
        response: Response,
        request: &ModelRequest,
    ) -> Result<ModelReply, ModelError> {
        let patience = self.connection.timeout;
        let max_tokens = dialect.max_tokens(request);
        match dialect.protocol {
            Protocol::Chat => stream::read(response, patience, request, chat::Assembly::new(max_tokens)).await,
            Protocol::Responses => {
                stream::read(response, patience, request, responses::Assembly::new(max_tokens)).await
            }
            Protocol::Anthropic => stream::read(response, patience, request, anthropic::Assembly::default()).await,
            Protocol::Ollama => stream::read(response, patience, request, ollama::Assembly::default()).await,
        }
    }

    async fn ollama_context(&self, model: &str) -> Result<u32, ModelError> {
        if let Some(known) = self.contexts.lock().get(model) {
            return Ok(*known);
        }
        let shown = match self.post("/api/show", json!({"model": model}).to_string().into()).await? {
            Answer::Accepted(response) => stream::whole(response).await?,
            Answer::Refused(refusal) => return Err(refusal.error),
        };
        let context = ollama::context_tokens(&serde_json::from_slice(&shown).unwrap_or_default());
        self.contexts.lock().insert(model.into(), context);
        Ok(context)
    }
}

enum Answer {
    Accepted(Response),
    Refused(Refusal),
}

impl Model for HttpModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let known = self.dialects.lock().get(&request.model).copied();
        let mut dialect = known.unwrap_or_else(|| Dialect::first_guess(&self.connection));
        let ollama_context = match request.context_tokens {
            None if dialect.protocol == Protocol::Ollama => self.ollama_context(&request.model).await?,
            configured => configured.unwrap_or_default(),
        };
        let outcome = loop {
            match self.post(dialect.protocol.route(), self.body(request, dialect, ollama_context).into_vec()).await? {
                Answer::Accepted(response) => {
                    if known != Some(dialect) {
                        self.dialects.lock().insert(request.model.clone(), dialect.lasting());
                    }
                    let refusal = match self.read_in(dialect, response, request).await {
                        Err(error) if error.failure == Failure::Overflow => Refusal::in_stream(error),
                        outcome => break outcome,
                    };
                    match dialect.with_lower_limit(request, &refusal) {
                        Some(lowered) => dialect = lowered,
                        None => break Err(refusal.error),
                    }
                }
                // A request that is turned down for a parameter costs nothing, so asking again is the same attempt.
                Answer::Refused(refusal) => match dialect.adapted(request, &refusal) {
                    Some(adapted) => dialect = adapted,
                    None => break Err(refusal.error),
                },
            }
        };
        let mut reply = match outcome {
            Err(error) if error.cause == Cause::MalformedReply => reply::Reported::default().unusable(error.message),
            other => other?,
        };
        let max_tokens = dialect.max_tokens(request);
        let temperature = dialect.temperature(request);
        reply.exchange = Some(Exchange { max_tokens, temperature, ..reply.exchange.unwrap_or_default() });
        Ok(reply)
    }

    async fn context_tokens(&self, model: &str) -> Option<u32> {
        if self.connection.protocol == Protocol::Ollama { self.ollama_context(model).await.ok() } else { None }
    }
}

fn merge(into: &mut Value, extra: &Value) {
    match extra.as_object().filter(|_| into.is_object()) {
        Some(fields) => fields.iter().for_each(|(key, value)| merge(&mut into[key], value)),
        None => into.clone_from(extra),
    }
}
