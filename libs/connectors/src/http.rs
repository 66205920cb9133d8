//! What every HTTP request here shares.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::OnceLock;

use guildhall_protocol::http::root_cause;
use guildhall_protocol::text::excerpt;
use guildhall_tools::{Secrets, ToolError};
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::{ClientBuilder, RequestBuilder, Response, StatusCode, redirect};
use url::Url;

use crate::Fault;
use crate::template::Variables;

const MAX_BODY_BYTES: usize = 20 << 20;
const CONNECT_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(15);
pub const MAX_REDIRECTS: usize = 10;

/// A client that is built at its first use, because loading the certificates is slow.
pub struct Client {
    built: OnceLock<Result<reqwest::Client, String>>,
    settings: Box<dyn Fn(ClientBuilder) -> ClientBuilder + Send + Sync>,
}

impl Client {
    /// Unless `settings` say otherwise, it follows no redirect.
    pub fn new(settings: impl Fn(ClientBuilder) -> ClientBuilder + Send + Sync + 'static) -> Self {
        Self { built: OnceLock::new(), settings: Box::new(settings) }
    }

    /// For a service that the configuration names. Its headers never follow a redirect to another origin.
    pub fn for_service(url: &Url) -> Self {
        let is_local = guildhall_protocol::http::is_local(url.host_str());
        let origin = url.origin();
        Self::new(move |builder| {
            let origin = origin.clone();
            // These two say that the request was not carried out, and keep its method and body.
            let moves = [StatusCode::TEMPORARY_REDIRECT, StatusCode::PERMANENT_REDIRECT];
            let builder = builder.redirect(redirect::Policy::custom(move |hop| {
                let is_safe = moves.contains(&hop.status()) && hop.url().origin() == origin;
                if is_safe && hop.previous().len() <= MAX_REDIRECTS { hop.follow() } else { hop.stop() }
            }));
            if is_local { builder.no_proxy() } else { builder }
        })
    }

    pub fn get(&self) -> Result<&reqwest::Client, ToolError> {
        let built = self.built.get_or_init(|| {
            let builder = reqwest::Client::builder()
                .user_agent(concat!("guildhall/", env!("CARGO_PKG_VERSION")))
                .connect_timeout(CONNECT_TIMEOUT)
                // A kept connection that the server has closed would make the next effect uncertain.
                .pool_max_idle_per_host(0)
                .redirect(redirect::Policy::none())
                .retry(reqwest::retry::never());
            (self.settings)(builder).build().map_err(|error| root_cause(&error))
        });
        built.as_ref().map_err(|cause| ToolError::failed(format!("cannot set up HTTP: {cause}")))
    }
}

/// An address from the configuration. A fault does not quote it, since it may hold a key.
pub fn parse_url(key: &str, written: &str) -> Result<Url, Fault> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Fault::new(format!("`{key}` is not a web address"), "begin it with http:// or https://"))
}

/// Headers as the configuration has them. Each variable that they name becomes a secret.
pub fn expand_headers(written: &BTreeMap<String, String>, secrets: &Secrets) -> Result<HeaderMap, Fault> {
    headers(Variables(secrets).table(written)?)
}

pub fn headers(table: BTreeMap<String, String>) -> Result<HeaderMap, Fault> {
    let header = |(name, value): (String, String)| {
        let faulty = |hint| Fault::new(format!("the header `{name}` is faulty"), hint);
        let mut value = HeaderValue::try_from(value).map_err(|_| faulty("write its value on one line"))?;
        value.set_sensitive(true);
        Ok((
            HeaderName::try_from(&name).map_err(|_| faulty("use only letters, digits and hyphens in its name"))?,
            value,
        ))
    };
    table.into_iter().map(header).collect()
}

/// The innermost message, which names the cause and not the address.
/// Without a connection nothing was sent. After that, nobody knows.
pub async fn send(request: RequestBuilder) -> Result<Response, ToolError> {
    request.send().await.map_err(|error| {
        let host = error.url().and_then(Url::host_str).unwrap_or("the server").to_owned();
        let was_sent = !error.is_connect() && !error.is_builder();
        let cause = root_cause(&error.without_url());
        if was_sent {
            ToolError::uncertain(format!("the connection to {host} was lost: {cause}"))
        } else {
            ToolError::failed(format!("cannot reach {host}: {cause}"))
        }
    })
}

pub struct Body {
    pub bytes: Vec<u8>,
    pub media_type: Option<mime::Mime>,
}

impl Body {
    pub async fn of(mut response: Response) -> Result<Self, ToolError> {
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let media_type = header(CONTENT_TYPE).and_then(|value| value.parse().ok());
        let packing = header(CONTENT_ENCODING).unwrap_or_default().to_lowercase();
        if ["br", "zstd", "deflate"].contains(&packing.as_str()) {
            return Err(ToolError::uncertain(format!("the server packed its answer with {packing}, unasked")));
        }
        let too_large = || ToolError::uncertain(format!("the answer is larger than {} MB", MAX_BODY_BYTES >> 20));
        if response.content_length().is_some_and(|length| length > MAX_BODY_BYTES as u64) {
            return Err(too_large());
        }
        let broke = |error: reqwest::Error| {
            ToolError::uncertain(format!("the answer broke off: {}", root_cause(&error.without_url())))
        };
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broke)? {
            if bytes.len() + chunk.len() > MAX_BODY_BYTES {
                return Err(too_large());
            }
            bytes.extend_from_slice(&chunk);
        }
        // Static hosts serve what was stored packed, whatever the request says.
        if packing.ends_with("gzip") && !bytes.is_empty() {
            let packed = std::mem::take(&mut bytes);
            let unpacked =
                flate2::read::MultiGzDecoder::new(&packed[..]).take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut bytes);
            if unpacked.map_err(|why| ToolError::uncertain(format!("the answer's gzip is damaged: {why}")))?
                > MAX_BODY_BYTES
            {
                return Err(too_large());
            }
        }
        Ok(Self { bytes, media_type })
    }

    /// The text, if the server named its charset.
    pub fn labelled_text(&self) -> Option<String> {
        let charset = self.media_type.as_ref()?.get_param(mime::CHARSET)?;
        let encoding = encoding_rs::Encoding::for_label(charset.as_str().as_bytes())?;
        Some(encoding.decode(&self.bytes).0.into_owned())
    }

    pub fn text(&self) -> String {
        self.labelled_text().unwrap_or_else(|| guildhall_tools::decode(&self.bytes))
    }
}

/// The status of an answer that is no success, and the start of what it says.
pub async fn complaint(response: Response, secrets: &Secrets) -> String {
    let status = response.status();
    let said = Body::of(response).await.map(|body| body.text()).unwrap_or_default();
    format!("HTTP {status} {}", excerpt(&secrets.mask(said), 600)).trim_end().into()
}

pub fn retry_after(response: &Response) -> Option<std::time::Duration> {
    let written = response.headers().get(reqwest::header::RETRY_AFTER)?.to_str().ok()?;
    guildhall_protocol::http::retry_after(written, std::time::SystemTime::now())
}
