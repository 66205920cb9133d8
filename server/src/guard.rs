//! Who may ask, and from where.

use std::net::IpAddr;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use guildhall::api::Caller;
use guildhall::{Error, ErrorKind, Guildhall};
use guildhall_protocol::text::excerpt;

use crate::Problem;

/// Markdown's tables align their cells with `style` attributes.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub async fn every_request(State(hall): State<Guildhall>, request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let path = request.uri().path().to_owned();
    let mut response = match check_host(&hall, &request) {
        // A load balancer asks under a name of its own.
        Err(problem) if path != "/healthz" => problem.into_response(),
        _ => next.run(request).await,
    };
    tracing::debug!(%method, path, status = response.status().as_u16(), "request");
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// A page that has rebound its own name to this machine still sends that name.
fn check_host(hall: &Guildhall, request: &Request) -> Result<(), Problem> {
    let written = text(request.headers(), "host").or(request.uri().authority().map(Authority::as_str));
    // No browser leaves it out.
    let Some(written) = written.or(request.headers().get(header::HOST).map(|_| "")) else { return Ok(()) };
    let name = host_name(written);
    let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let is_listed = !name.is_empty() && hall.server_settings().hosts.iter().any(|host| host_name(host) == name);
    if is_address || name == "localhost" || is_listed {
        return Ok(());
    }
    let detail = format!("this server is not known as `{}`", excerpt(written, 80));
    Err(Problem::refusal(StatusCode::FORBIDDEN, detail, "use its address, or add the name to `hosts` in [server]"))
}

/// The name in `host`, `host:port` or a URL.
fn host_name(written: &str) -> String {
    let uri = written.trim().parse::<axum::http::Uri>().ok();
    uri.as_ref().and_then(|uri| uri.host()).unwrap_or_default().trim_end_matches('.').to_lowercase()
}

/// For requests that a cookie alone would authorise.
pub fn check_same_origin(headers: &HeaderMap) -> Result<(), Problem> {
    let origin = text(headers, "origin").and_then(|origin| origin.split_once("://")).map(|(_, host)| host);
    // Browsers send this only to loopback and over HTTPS.
    let is_ours = match text(headers, "sec-fetch-site") {
        Some(site) => site == "same-origin",
        None => origin.is_some() && origin == text(headers, "host"),
    };
    let hint = "open the console and do it there; programs use the API with a token";
    is_ours
        .then_some(())
        .ok_or_else(|| Problem::refusal(StatusCode::FORBIDDEN, "the request is from another site", hint))
}

/// Proof of who asks, which can be checked again while a stream is open.
#[derive(Clone)]
pub struct Credential(pub String);

impl Credential {
    pub fn of_bearer(headers: &HeaderMap) -> Result<Self, Problem> {
        let written = text(headers, "authorization").and_then(|value| value.split_once(' '));
        let token = written.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, token)| token.trim());
        let hint = "send `Authorization: Bearer TOKEN`; commands read it from GUILDHALL_TOKEN";
        let token = token.ok_or_else(|| Error::new(ErrorKind::Unauthorized, "the request has no token", hint))?;
        Ok(Self(Guildhall::pass_of(token)))
    }

    pub async fn caller(&self, hall: &Guildhall) -> Result<Caller, Error> {
        hall.authenticate_pass(&self.0).await
    }
}
