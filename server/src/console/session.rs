//! Signing in, knowing who has, and choosing a language.

use std::ops::Deref;

use axum::extract::{FromRequestParts, RawPathParams, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use guildhall::api::{self, Caller, Definitions, GetDefinitions, Operation};
use guildhall::{Error, ErrorKind, Guildhall};
use guildhall_locale::Locale;
use maud::html;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::reader::{LANGUAGE_COOKIE, Reader, t};
use super::{layout, words};
use crate::guard::{self, Credential};
use crate::incoming::base;
use crate::{Problem, incoming};

const SIGNED_IN_SECONDS: u32 = 14 * 24 * 3600;
const LANGUAGE_SECONDS: u32 = 365 * 24 * 3600;

/// A request of someone who is signed in. If it may change something, it comes from the console's own pages.
pub struct Visitor {
    hall: Guildhall,
    pub caller: Caller,
    credential: Credential,
    /// The path under which a host has mounted the console.
    pub base: String,
    /// The path's parameters.
    pub ids: Vec<String>,
    query: String,
    reader: Reader,
    /// The scenarios, whose titles most pages show.
    pub definitions: Definitions,
}

impl Deref for Visitor {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl FromRequestParts<Guildhall> for Visitor {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, hall: &Guildhall) -> Result<Self, Response> {
        let only_reads = matches!(parts.method, Method::GET | Method::HEAD);
        if !only_reads {
            guard::check_same_origin(&parts.headers).map_err(Problem::into_response)?;
        }
        let base = base(parts);
        let reader = Reader::of(&parts.headers, &hall.time_zone());
        let credential = Credential(cookie(&parts.headers, &cookie_name(&parts.headers)).unwrap_or_default().into());
        let caller = credential.caller(hall).await.map_err(|error| match error.kind() {
            ErrorKind::Unauthorized if only_reads => {
                let here = parts.uri.path_and_query().map_or("/", |here| here.as_str());
                let query = words::query([("next", here)]);
                Redirect::to(&format!("{base}/sign-in?{query}")).into_response()
            }
            ErrorKind::Unauthorized => {
                let words = t!(reader, "signed-out");
                Problem::from(Error::new(ErrorKind::Unauthorized, words, "")).into_response()
            }
            _ => Problem::from(error).into_response(),
        })?;
        let ids =
            RawPathParams::from_request_parts(parts, &()).await.map_err(|_| Problem::no_route().into_response())?;
        let ids = ids.iter().filter(|(name, _)| matches!(*name, "id" | "seq")).map(|(_, id)| id.into()).collect();
        let definitions = api::call_as(hall, &caller, GetDefinitions).await;
        Ok(Self {
            definitions: definitions.map_err(|error| Problem::from(error).into_response())?,
            reader,
            hall: hall.clone(),
            caller,
            credential,
            base,
            ids,
            query: parts.uri.query().unwrap_or_default().into(),
        })
    }
}

impl Visitor {
    pub fn url(&self, path: &str) -> String {
        layout::join(&self.base, path)
    }

    pub fn task_url(&self, task: guildhall::TaskId, rest: &str) -> String {
        format!("{}/tasks/{task}{rest}", self.base)
    }

    pub fn id(&self) -> &str {
        self.ids.first().map_or("", String::as_str)
    }

    pub fn query<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        incoming::fields(self.query.as_bytes())
    }

    pub async fn form<T: DeserializeOwned>(&self, request: Request) -> Result<T, Problem> {
        incoming::fields(&self.body(request, incoming::TEXT_MB).await?)
    }

    pub async fn body(&self, request: Request, limit_mb: usize) -> Result<Vec<u8>, Problem> {
        incoming::body(&self.hall, request, limit_mb).await
    }

    /// Runs an operation as the visitor. A page has no other way to the runtime's data.
    pub async fn run<O: Operation>(&self, operation: O) -> Result<O::Reply, Problem> {
        Ok(api::call_as(&self.hall, &self.caller, operation).await?)
    }

    /// Refuses a visitor whose role does not allow `O`, before a form for it is shown or read.
    pub fn require<O: Operation>(&self) -> Result<(), Problem> {
        Ok(self.caller.require(O::ROLE)?)
    }

    /// Whether the visitor's role allows `O`.
    pub fn may<O: Operation>(&self) -> bool {
        self.require::<O>().is_ok()
    }

    /// The visitor's token, for a stream that checks it again.
    pub fn token(&self) -> (Guildhall, Credential) {
        (self.hall.clone(), self.credential.clone())
    }
}

/// Cookies know no ports, and two daemons on one machine must not sign each other out.
fn cookie_name(headers: &HeaderMap) -> String {
    let port = guard::text(headers, "host").and_then(|host| host.rsplit_once(':')?.1.parse::<u16>().ok());
    port.map_or("guildhall".into(), |port| format!("guildhall_{port}"))
}

pub fn cookie<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let start = format!("{name}=");
    let all = headers.get_all(header::COOKIE).into_iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    all.filter_map(|cookie| str::from_utf8(cookie).ok()).find_map(|cookie| cookie.trim().strip_prefix(&start))
}

fn with_cookie(parts: &Parts, credential: &str, seconds: u32, next: &str) -> Response {
    let name = cookie_name(&parts.headers);
    let base = base(parts);
    let is_https = guard::text(&parts.headers, "origin").is_some_and(|origin| origin.starts_with("https://"));
    let path = if base.is_empty() { "/" } else { &base };
    let secure = if is_https { "; Secure" } else { "" };
    // Lax, so that a link from a chat opens its task. No GET changes anything.
    let cookie = format!("{name}={credential}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}");
    ([(header::SET_COOKIE, cookie)], Redirect::to(&layout::join(&base, next))).into_response()
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SignIn {
    token: String,
    next: String,
}

pub async fn page(State(hall): State<Guildhall>, parts: Parts) -> Html<String> {
    let reader = Reader::of(&parts.headers, &hall.time_zone());
    let base = base(&parts);
    let SignIn { next, .. } = incoming::fields(parts.uri.query().unwrap_or_default().as_bytes()).unwrap_or_default();
    let content = html! {
        form.card.narrow.stack method="post" action={ (base) "/sign-in" } {
            p.brand { img src={ (base) "/assets/icon.svg" } alt="" width="28" height="28"; "Guildhall" }
            h1 { (t!(reader, "sign-in")) }
            input type="hidden" name="next" value=(next);
            label { (t!(reader, "token")) input type="password" name="token" required autofocus autocomplete="current-password"; }
            div { button.primary { (t!(reader, "sign-in")) } }
            p.muted.small { (t!(reader, "ask-for-token")) }
        }
    };
    layout::bare(&reader, &base, &t!(reader, "sign-in"), content)
}

/// Reads a form of at most 1 MB that anyone may send from the console's own pages.
async fn form_without_sign_in<T: DeserializeOwned>(hall: &Guildhall, request: Request) -> Result<(Parts, T), Problem> {
    guard::check_same_origin(request.headers())?;
    let (parts, body) = request.into_parts();
    let body = incoming::body(hall, Request::from_parts(parts.clone(), body), 1).await?;
    Ok((parts, incoming::fields(&body)?))
}

pub async fn sign_in(State(hall): State<Guildhall>, request: Request) -> Result<Response, Problem> {
    let (parts, SignIn { token, next }) = form_without_sign_in(&hall, request).await?;
    let credential = Credential(Guildhall::pass_of(token.trim()));
    let caller = credential.caller(&hall).await.inspect_err(|_| tracing::warn!("a sign-in was refused"))?;
    tracing::info!(name = caller.name, "signed in");
    Ok(with_cookie(&parts, &credential.0, SIGNED_IN_SECONDS, if is_our_path(&next) { &next } else { "/" }))
}

pub async fn sign_out(parts: Parts) -> Result<Response, Problem> {
    guard::check_same_origin(&parts.headers)?;
    Ok(with_cookie(&parts, "", 0, "/sign-in"))
}

fn is_our_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

#[derive(Deserialize)]
struct Language {
    language: String,
}

/// Leads back to the page that has the switch.
pub async fn set_language(State(hall): State<Guildhall>, request: Request) -> Result<Response, Problem> {
    let (parts, Language { language }) = form_without_sign_in(&hall, request).await?;
    let tag = Locale::of_tag(&language).unwrap_or_default().tag();
    let cookie = format!("{LANGUAGE_COOKIE}={tag}; Path=/; Max-Age={LANGUAGE_SECONDS}; SameSite=Lax");
    let from = guard::text(&parts.headers, "referer").and_then(|address| address.parse::<axum::http::Uri>().ok());
    let back = from.and_then(|from| Some(from.path_and_query()?.to_string())).filter(|path| is_our_path(path));
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(&back.unwrap_or(layout::join(&base(&parts), "/"))))
        .into_response())
}
