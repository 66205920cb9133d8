use std::sync::Arc;

use guildhall_protocol::{Risk, Trust};
use guildhall_tools::{Tool, ToolError};
use reqwest::header::{ACCEPT, ACCEPT_ENCODING, LOCATION};
use url::{Host, Position, Url};

use super::guard::{self, Allowed, PublicOnly, is_public};
use crate::config::seconds;
use crate::http::{self, Body, Client, MAX_REDIRECTS};
use crate::template::Variables;
use crate::{Fault, ToolConfig, WebConfig};

pub const FETCH_URL: &str = "fetch_url";
const DEFAULT_SECONDS: u32 = 60;
const NO_WEB_ADDRESS: &str = "only an address that begins with http:// or https:// can be fetched";

pub fn contract() -> Tool {
    super::reader(FETCH_URL, "Read a web page or an online document, as Markdown.", "url").assessed_by(
        |arguments, _| {
            let written = arguments["url"].as_str().unwrap_or_default();
            let of_its_host =
                |url: Url| Trust::Only(format!("fetching from {}", &url[Position::BeforeHost..Position::AfterPort]));
            let url = web_address(written);
            let sends_nothing = url.is_err();
            // With no host, there is nothing that an approval could be limited to.
            Risk { addresses: vec![written.into()], sends_nothing, ..url.map_or(Trust::Never, of_its_host).into() }
        },
    )
}

fn is_http(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn web_address(written: &str) -> Result<Url, ToolError> {
    let url = Url::parse(written).ok().filter(is_http);
    let next_step = "For a file of the workspace, call read_file. Before a site's name, put https://";
    url.ok_or_else(|| ToolError::failed(format!("{NO_WEB_ADDRESS}. {next_step}")))
}

pub fn fetch_url(contract: Tool, config: &ToolConfig, web: &WebConfig, variables: &Variables) -> Result<Tool, Fault> {
    let allowed = web.allow_hosts.iter().map(|host| Allowed::parse(host)).collect::<Result<_, _>>()?;
    let proxy = Some(variables.expand(web.proxy.as_deref().unwrap_or_default())?).filter(|proxy| !proxy.is_empty());
    let proxy = proxy.map(|proxy| http::parse_url("proxy", &proxy)).transpose()?;
    let proxy = proxy.and_then(|proxy| reqwest::Proxy::all(proxy).ok());
    // A proxy resolves names where the guard cannot see it, so the environment's is never used.
    let fetcher = Arc::new(Fetcher {
        allowed,
        has_proxy: proxy.is_some(),
        for_allowed: Client::new(|builder| builder.no_proxy()),
        for_public: Client::new(move |builder| match &proxy {
            Some(proxy) => builder.proxy(proxy.clone()),
            None => builder.no_proxy().dns_resolver(PublicOnly),
        }),
    });
    Ok(contract.timeout(seconds(config.timeout_seconds, DEFAULT_SECONDS)).played_by(move |arguments, context| {
        let fetcher = fetcher.clone();
        async move { fetcher.fetch(arguments["url"].as_str().unwrap_or_default(), &context).await }
    }))
}

struct Fetcher {
    allowed: Vec<Allowed>,
    has_proxy: bool,
    for_allowed: Client,
    for_public: Client,
}

impl Fetcher {
    async fn fetch(&self, written: &str, context: &guildhall_tools::ToolContext) -> Result<String, ToolError> {
        let faulty = |error| ToolError::failed(format!("the page redirects to a faulty address ({error})"));
        let mut url = web_address(written)?;
        for hops in 0..=MAX_REDIRECTS {
            let request = self.client_for(&url).await?.get()?.get(url.clone());
            let request = request.header(ACCEPT, "text/markdown, text/html, */*;q=0.8");
            let response = http::send(request.header(ACCEPT_ENCODING, "identity")).await?;
            let status = response.status();
            if let Some(location) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
                url = url.join(&String::from_utf8_lossy(location.as_bytes())).map_err(faulty)?;
            } else if status.is_success() {
                let moved = if hops > 0 { format!("[Redirected to {url}]\n\n") } else { String::new() };
                let body = Body::of(response).await?;
                if guildhall_documents::picture_format(&body.bytes).is_some() {
                    return Ok(moved + &context.show_picture(url.as_str(), body.bytes).await?);
                }
                return Ok(moved + &tokio::task::spawn_blocking(move || readable(&url, body)).await??);
            } else {
                return Err(ToolError::failed(format!("HTTP {status} from {url}")));
            }
        }
        Err(ToolError::failed(format!("the page redirects more than {MAX_REDIRECTS} times")))
    }

    /// The guard, for the first address and for each redirect.
    async fn client_for(&self, url: &Url) -> Result<&Client, ToolError> {
        let Some(host) = url.host().filter(|_| is_http(url)) else {
            return Err(ToolError::failed(NO_WEB_ADDRESS));
        };
        if self.allowed.iter().any(|allowed| allowed.covers(url)) {
            return Ok(&self.for_allowed);
        }
        let checked = match host {
            Host::Domain(name) if self.has_proxy => guard::public_addresses(name).await.map(drop),
            // The client's resolver checks it.
            Host::Domain(_) => Ok(()),
            Host::Ipv4(address) if is_public(address.into()) => Ok(()),
            Host::Ipv6(address) if is_public(address.into()) => Ok(()),
            _ => Err(guard::refusal(&host.to_string())),
        };
        checked.map(|()| &self.for_public).map_err(ToolError::failed)
    }
}

fn readable(url: &Url, body: Body) -> Result<String, ToolError> {
    // An address's ending says nothing about what is served there.
    let name = match body.media_type.as_ref().map(mime::Mime::essence_str) {
        Some("text/html" | "application/xhtml+xml") => "page.html",
        Some("text/plain" | "text/markdown") => "page.txt",
        _ => "page",
    };
    // Servers put a charset on anything, and only text may be decoded.
    let is_binary = body.bytes.starts_with(b"%PDF-") || body.bytes.starts_with(b"PK\x03\x04");
    let labelled = body.labelled_text().filter(|_| !is_binary).map(String::into_bytes);
    match guildhall_documents::text_from(url, name, &labelled.unwrap_or(body.bytes)) {
        Ok(text) if text.trim().is_empty() => {
            Ok("The page has no text. It may need a browser to run its scripts.".into())
        }
        Ok(text) => Ok(text),
        Err(fault) => Err(ToolError::failed(format!("cannot read {url}: {fault}"))),
    }
}
