//! A declared HTTP request. An argument cannot change its host, leave its place in the path, or add a field.

use std::collections::BTreeSet;
use std::sync::Arc;

use guildhall_tools::{Tool, ToolContext, ToolError};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;
use url::Url;

use super::{Arguments, Parameters, fill, items, names, plain};
use crate::config::seconds;
use crate::http::{self, Body, Client};
use crate::template::{Piece, Variables};
use crate::{Fault, ToolConfig};

const DEFAULT_SECONDS: u32 = 60;
const METHODS: [Method; 5] = [Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE];
/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

struct Request {
    client: Client,
    method: Method,
    url: Vec<Piece>,
    headers: HeaderMap,
    body: Option<Json>,
    /// The parameters that `url` and `body` use.
    placed: BTreeSet<String>,
}

pub fn implement(
    contract: Tool,
    config: &ToolConfig,
    parameters: Parameters,
    variables: &Variables,
) -> Result<Tool, Fault> {
    let written = config.method.as_deref().unwrap_or(if config.body.is_some() { "POST" } else { "GET" });
    let method = METHODS.into_iter().find(|method| method.as_str().eq_ignore_ascii_case(written));
    let method = method
        .ok_or_else(|| Fault::new(format!("there is no method `{written}`"), "use GET, POST, PUT, PATCH or DELETE"))?;
    let url = variables.pieces(config.url.as_deref().unwrap_or_default())?;
    parameters.check(&url, false)?;
    let mut placed = names(&url).map(Into::into).collect();
    let mut read = |text: &str| {
        let pieces = variables.pieces(text)?;
        parameters.check(&pieces, pieces.len() == 1)?;
        BTreeSet::extend(&mut placed, names(&pieces).map(String::from));
        Ok(pieces)
    };
    let body = config.body.as_ref().map(|body| Json::of(body, &mut read)).transpose()?;
    let client = Client::for_service(&fixed_start(&url)?);
    let headers = http::headers(variables.table(&config.headers)?)?;
    let request = Arc::new(Request { client, method, url, headers, body, placed });
    Ok(contract.timeout(seconds(config.timeout_seconds, DEFAULT_SECONDS)).played_by(move |arguments, context| {
        let request = request.clone();
        let arguments = parameters.complete(arguments);
        async move { request.send(arguments, context).await }
    }))
}

/// The address up to its first parameter, which must come after the host.
fn fixed_start(url: &[Piece]) -> Result<Url, Fault> {
    let start = if let Some(Piece::Text(start)) = url.first() { start } else { "" };
    if url.len() > 1
        && !start.split_once("://").is_some_and(|(_, rest)| rest.trim_start_matches('/').contains(['/', '?']))
    {
        let hint = "write the host out, and use parameters in the path or the query";
        return Err(Fault::new("a parameter in `url` could change its host", hint));
    }
    http::parse_url("url", start)
}

impl Request {
    async fn send(&self, arguments: Arguments, call: ToolContext) -> Result<String, ToolError> {
        let mut url = self.url(&arguments)?;
        let mut rest = arguments.clone();
        rest.retain(|name, _| !self.placed.contains(name));
        let body = match &self.body {
            None if ![Method::GET, Method::DELETE].contains(&self.method) => Some(std::mem::take(&mut rest).into()),
            body => body.as_ref().and_then(|body| body.fill(&arguments)),
        };
        for (name, value) in &rest {
            url.query_pairs_mut().extend_pairs(items(value).iter().map(|item| (name, plain(item))));
        }
        let mut request = self.client.get()?.request(self.method.clone(), url);
        if let Some(body) = body {
            request = request.header(CONTENT_TYPE, "application/json").body(body.to_string());
        }
        if self.method != Method::GET {
            request = request.header("idempotency-key", call.idempotency_key());
        }
        let response = http::send(request.headers(self.headers.clone())).await?;
        let status = response.status();
        match status.as_u16() {
            200..=299 | 303 => {
                let text = Body::of(response).await?.text();
                Ok(if text.trim().is_empty() { format!("HTTP {status}") } else { text })
            }
            301 | 307 | 308 => Err(ToolError::failed(format!("HTTP {status}: the tool's `url` is out of date"))),
            400..=499 => Err(ToolError::failed(http::complaint(response, call.secrets()).await)),
            // A server can fail, and a gateway give up, after the work is done.
            _ => Err(ToolError::uncertain(http::complaint(response, call.secrets()).await)),
        }
    }

    fn url(&self, arguments: &Arguments) -> Result<Url, ToolError> {
        let in_path = self.url.iter().take_while(|piece| !matches!(piece, Piece::Text(text) if text.contains('?')));
        for piece in in_path {
            let Piece::Parameter(name) = piece else { continue };
            let value = arguments.get(name).map(plain).unwrap_or_default();
            // Some servers decode `%2F` before they resolve the dots.
            if value.is_empty() || value.split(['/', '\\']).any(|part| part == "." || part == "..") {
                return Err(ToolError::failed(format!(
                    "`{name}` is part of a path, so it cannot be empty, `.` or `..`"
                )));
            }
        }
        let url = fill(&self.url, arguments, |value| utf8_percent_encode(&plain(value), ESCAPED).to_string());
        Url::parse(&url.unwrap_or_default())
            .map_err(|error| ToolError::failed(format!("the address is faulty: {error}")))
    }
}

/// A body with parameters in its strings.
enum Json {
    Fixed(Value),
    Text(Vec<Piece>),
    List(Vec<Json>),
    Table(Vec<(String, Json)>),
}

impl Json {
    fn of(written: &Value, read: &mut impl FnMut(&str) -> Result<Vec<Piece>, Fault>) -> Result<Self, Fault> {
        Ok(match written {
            Value::String(text) => Self::Text(read(text)?),
            Value::Array(items) => Self::List(items.iter().map(|item| Self::of(item, read)).collect::<Result<_, _>>()?),
            Value::Object(fields) => {
                let field = |(name, value): (&String, _)| Ok((name.clone(), Self::of(value, read)?));
                Self::Table(fields.iter().map(field).collect::<Result<_, Fault>>()?)
            }
            other => Self::Fixed(other.clone()),
        })
    }

    /// A string that is one parameter takes the argument's own type, or is left out with it.
    fn fill(&self, arguments: &Arguments) -> Option<Value> {
        match self {
            Self::Fixed(value) => Some(value.clone()),
            Self::Text(pieces) => match pieces.as_slice() {
                [Piece::Parameter(name)] => arguments.get(name).cloned(),
                pieces => fill(pieces, arguments, plain).map(Value::String),
            },
            Self::List(items) => Some(items.iter().filter_map(|item| item.fill(arguments)).collect()),
            Self::Table(fields) => {
                Some(fields.iter().filter_map(|(name, value)| Some((name.clone(), value.fill(arguments)?))).collect())
            }
        }
    }
}
