//! A streaming client for servers that speak OpenAI's Chat Completions.

mod errors;
mod request;
mod stream;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::{Client, Url, header};
use serde::Deserialize;

use crate::{Failure, Model, ModelError, ModelReply, ModelRequest};
use request::Dialect;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The most that a server can do to hold a reply to a schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JsonMode {
    #[default]
    Schema,
    Object,
    None,
}

pub struct OpenAi {
    endpoint: Url,
    api_key: Option<String>,
    /// Where the key comes from, for the message when it is wrong.
    key_hint: String,
    /// How long the server may stay silent.
    timeout: Duration,
    json: JsonMode,
    /// Loading the system's certificates takes longer than a command that calls no model.
    client: OnceLock<Result<Client, String>>,
    /// What each model has turned out to accept.
    dialects: Mutex<BTreeMap<String, Dialect>>,
}

impl OpenAi {
    pub fn new(
        base_url: &str,
        api_key: Option<String>,
        key_hint: String,
        timeout: Duration,
        json: JsonMode,
    ) -> Result<Self, String> {
        let url = Url::parse(base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut endpoint = url.ok_or("it is no http or https URL")?;
        let base = endpoint.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        endpoint.set_path(&format!("{base}/chat/completions"));
        Ok(Self { endpoint, api_key, key_hint, timeout, json, client: OnceLock::new(), dialects: Mutex::default() })
    }

    fn client(&self) -> Result<&Client, ModelError> {
        let client = self.client.get_or_init(|| {
            let mut builder = Client::builder()
                .connect_timeout(CONNECT_TIMEOUT)
                .read_timeout(self.timeout)
                .redirect(reqwest::redirect::Policy::none())
                .user_agent(concat!("guildhall/", env!("CARGO_PKG_VERSION")));
            if matches!(self.endpoint.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
                builder = builder.no_proxy();
                if self.endpoint.scheme() == "http" {
                    builder = builder.tls_certs_only([]);
                }
            }
            builder.build().map_err(|error| errors::root_cause(&error))
        });
        client.as_ref().map_err(|error| ModelError::new(Failure::Refused, format!("cannot set up HTTP: {error}")))
    }

    /// The server's address, without a password or key that its URL may hold.
    fn place(&self) -> String {
        let base = self.endpoint.path().trim_end_matches("/chat/completions");
        format!("{}{base}", self.endpoint.origin().ascii_serialization())
    }

    async fn post(&self, body: String) -> Result<reqwest::Response, ModelError> {
        let mut post = self.client()?.post(self.endpoint.clone()).header(header::CONTENT_TYPE, "application/json");
        if let Some(key) = &self.api_key {
            post = post.bearer_auth(key);
        }
        post.body(body).send().await.map_err(|error| errors::of_transport(&error, &self.place(), &self.key_hint))
    }
}

impl Model for OpenAi {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let known = self.dialects.lock().get(&request.model).copied();
        let mut dialect = known.unwrap_or_else(|| Dialect::first_guess(&self.endpoint, self.json));
        loop {
            let response = self.post(request::body(request, dialect)).await?;
            if response.status().is_success() {
                if known != Some(dialect) {
                    self.dialects.lock().insert(request.model.clone(), dialect);
                }
                return stream::read(response).await;
            }
            let error = errors::of_response(response, &self.place(), &self.key_hint, self.api_key.as_deref()).await;
            // A request that is turned down for a parameter costs nothing, so asking again is the same attempt.
            match dialect.adapted(request, &error) {
                Some(adapted) => dialect = adapted,
                None => return Err(error),
            }
        }
    }
}
