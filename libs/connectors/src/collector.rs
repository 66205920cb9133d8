//! `[traces]`, and the OTLP receiver that it names.

use std::collections::BTreeMap;
use std::time::Duration;

use guildhall_tools::Secrets;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use crate::Fault;
use crate::http::{self, Client};
use crate::template::Variables;

const TIMEOUT: Duration = Duration::from_secs(10);
const ROUTE: &str = "/v1/traces";

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TracesConfig {
    /// The receiver of OTLP over HTTP.
    #[serde(alias = "endpoint")]
    url: String,
    /// Sent with each batch. They may hold `${VARIABLES}`.
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// The default is `guildhall`.
    pub service_name: Option<String>,
    /// Whether spans hold prompts, replies and tools' arguments and results.
    #[serde(default)]
    pub content: bool,
}

pub struct Collector {
    url: Url,
    headers: HeaderMap,
    client: Client,
}

/// Why a batch was not taken.
pub struct Undelivered {
    pub cause: String,
    pub may_pass: bool,
    pub retry_after: Option<Duration>,
}

impl Collector {
    pub fn new(config: &TracesConfig, secrets: &Secrets) -> Result<Self, Fault> {
        let variables = Variables(secrets);
        let mut url = http::parse_url("url", variables.expand(&config.url)?.trim())?;
        let base = url.path().trim_end_matches('/').trim_end_matches(ROUTE);
        url.set_path(&format!("{base}{ROUTE}"));
        Ok(Self { headers: http::headers(variables.table(&config.headers)?)?, client: Client::for_service(&url), url })
    }

    /// Posts an `ExportTraceServiceRequest` in protobuf. No bytes are a request with no spans. It returns the response.
    pub async fn send(&self, request: Vec<u8>) -> Result<Vec<u8>, Undelivered> {
        let sent = async {
            let post = self.client.get()?.post(self.url.clone()).timeout(TIMEOUT).headers(self.headers.clone());
            http::send(post.header(CONTENT_TYPE, "application/x-protobuf").body(request)).await
        };
        let response =
            sent.await.map_err(|error| Undelivered { cause: error.to_string(), may_pass: true, retry_after: None })?;
        let status = response.status();
        let retry_after = http::retry_after(&response);
        // OTLP forbids trying again after any other.
        let may_pass = matches!(status.as_u16(), 429 | 502 | 503 | 504);
        if !status.is_success() {
            return Err(Undelivered { cause: format!("HTTP {status}"), may_pass, retry_after });
        }
        Ok(http::Body::of(response).await.map(|body| body.bytes).unwrap_or_default())
    }
}
