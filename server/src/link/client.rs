//! The other end of the holder's socket, or of a daemon's URL.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use futures::stream::BoxStream;
use futures::{Stream, StreamExt, stream};
use guildhall::api::{Request, other_release};
use guildhall::{Error, ErrorKind, Event, TaskId};
use guildhall_protocol::Seq;
use reqwest::{RequestBuilder, StatusCode, Url};
use sse_stream::SseStream;
use tokio::time::{Instant, timeout};

use super::COMMAND_ROUTE;
use super::holder::{ATTACH_ROUTE, Address};
use crate::Problem;
use crate::events::KEEP_ALIVE;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: String,
    token: Option<String>,
    /// How long a daemon may be away while a task is followed.
    patience: Duration,
    has_answered: Arc<AtomicBool>,
    /// The open response that keeps a local holder from leaving.
    attachment: Option<Arc<(Address, reqwest::Response)>>,
}

impl Client {
    pub fn remote(url: &str, token: Option<String>, patience: Duration) -> Result<Self, Error> {
        let written = if url.contains("://") { url.trim().to_owned() } else { format!("http://{}", url.trim()) };
        let is_sound = |url: &Url| matches!(url.scheme(), "http" | "https") && url.password().is_none();
        let faulty = |why: String| {
            Error::new(ErrorKind::Config, why, "give one such as http://127.0.0.1:7878, and set GUILDHALL_TOKEN")
        };
        let url =
            Url::parse(&written).ok().filter(is_sound).ok_or_else(|| faulty("that is no URL of a daemon".into()))?;
        let mut http =
            reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).redirect(reqwest::redirect::Policy::none());
        if guildhall_protocol::http::is_local(url.host_str()) {
            http = http.no_proxy();
        }
        if url.scheme() == "http" {
            http = http.tls_certs_only([]);
        }
        let http = http.build().map_err(|error| faulty(format!("cannot set up HTTP: {error}")))?;
        let base = format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/'));
        Ok(Self { http, base, token, patience, has_answered: Arc::default(), attachment: None })
    }

    /// `None` if no process serves there.
    pub(super) async fn of_holder(data_dir: &Path) -> Option<Self> {
        let address = Address::of(data_dir).ok()?;
        let http = reqwest::Client::builder().unix_socket(address.path.as_path()).tls_certs_only([]).build().ok()?;
        let base = "http://localhost".to_owned();
        let response = timeout(CONNECT_TIMEOUT, http.get(format!("{base}{ATTACH_ROUTE}")).send()).await.ok()?.ok()?;
        let attachment = Some(Arc::new((address, response.error_for_status().ok()?)));
        Some(Self { http, base, token: None, patience: Duration::ZERO, has_answered: Arc::default(), attachment })
    }

    pub fn is_local(&self) -> bool {
        self.attachment.is_some()
    }

    /// Sends a request once, and returns the reply as JSON.
    pub(super) async fn call(&self, request: &Request) -> Result<Bytes, Error> {
        let body = serde_json::to_vec(request)
            .map_err(|error| Error::new(ErrorKind::Invalid, format!("cannot send that: {error}"), "use UTF-8 names"))?;
        let post = self.http.post(format!("{}{COMMAND_ROUTE}", self.base)).header("content-type", "application/json");
        let reply = self.send(post.body(body)).await?.bytes().await.map_err(|error| self.gone(&error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        Ok(reply)
    }

    /// Sends a request that only reads, and repeats it while a daemon that has answered before restarts.
    pub(super) async fn call_with_retries(&self, request: &Request) -> Result<Bytes, Error> {
        let may_repeat = self.has_answered.load(Ordering::Relaxed);
        let give_up_at = Instant::now() + self.patience;
        loop {
            match self.call(request).await {
                Err(error) if may_repeat && may_pass(&error) && Instant::now() < give_up_at => {
                    tokio::time::sleep(RECONNECT_PAUSE).await;
                }
                reply => return reply,
            }
        }
    }

    pub(super) async fn export(&self, mut to: impl std::io::Write) -> Result<(), Error> {
        let mut answer = self.send(self.http.get(format!("{}/v1/export", self.base))).await?;
        let unwritten =
            |error| Error::new(ErrorKind::Store, format!("cannot write the export: {error}"), "check where it goes");
        let cut_short = |_| {
            Error::new(
                ErrorKind::Store,
                "the export broke off",
                "`guildhall doctor` checks the store; then export again",
            )
        };
        while let Some(piece) = answer.chunk().await.map_err(cut_short)? {
            to.write_all(&piece).map_err(unwritten)?;
        }
        to.flush().map_err(unwritten)
    }

    /// Follows a journal. The client connects again where the stream breaks off, and ends only when the server says
    /// that nothing is left.
    pub(super) fn events(self, task: TaskId, after: Seq) -> impl Stream<Item = Result<Event, Error>> {
        stream::try_unfold((self, after, None), move |(client, after, mut open)| async move {
            let mut give_up_at = None;
            loop {
                if let Some(event) = next_record(&mut open).await? {
                    let after = event.seq();
                    return Ok(Some((event, (client, after, open))));
                }
                let get = client.http.get(format!("{}/v1/tasks/{task}/events", client.base));
                match client.send(get.header("last-event-id", after)).await {
                    Ok(answer) if answer.status() == StatusCode::NO_CONTENT => return Ok(None),
                    Ok(answer) => {
                        open = Some(SseStream::from_bytes_stream(answer.bytes_stream()).boxed());
                        give_up_at = None;
                    }
                    Err(error) => {
                        let give_up_at = *give_up_at.get_or_insert(Instant::now() + client.patience);
                        if !may_pass(&error) || Instant::now() >= give_up_at {
                            return Err(error);
                        }
                        tokio::time::sleep(RECONNECT_PAUSE).await;
                    }
                }
            }
        })
    }

    async fn send(&self, mut request: RequestBuilder) -> Result<reqwest::Response, Error> {
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        let answer = request.send().await.map_err(|error| self.gone(&error))?;
        let status = answer.status();
        if status.is_success() {
            return Ok(answer);
        }
        let problem = answer.bytes().await.ok().and_then(|body| serde_json::from_slice::<Problem>(&body).ok());
        let kind = if status.is_server_error() { ErrorKind::Closed } else { ErrorKind::Config };
        let message = format!("{} answers {status}, and not as Guildhall does", self.base);
        Err(problem.map_or_else(|| Error::new(kind, message, "check --url"), Into::into))
    }

    fn gone(&self, error: &reqwest::Error) -> Error {
        if self.is_local() {
            let hint =
                "nothing recorded is lost: `guildhall list` shows how things stand, and `guildhall resume` goes on";
            return Error::new(ErrorKind::Closed, "the Guildhall that held the store has stopped", hint);
        }
        let message = format!("cannot reach {}: {}", self.base, guildhall_protocol::http::root_cause(error));
        Error::new(ErrorKind::Closed, message, "check --url, and that `guildhall serve` runs there")
    }
}

type Open = Option<BoxStream<'static, Result<sse_stream::Sse, sse_stream::Error>>>;

/// `None` when the stream has ended, broken off, or been silent for so long that it may have.
async fn next_record(open: &mut Open) -> Result<Option<Event>, Error> {
    while let Some(events) = open {
        match timeout(KEEP_ALIVE * 8, events.next()).await {
            Ok(Some(Ok(sse_stream::Sse { id: Some(_), data: Some(data), .. }))) => {
                return serde_json::from_str(&data).map(Some).map_err(|_| other_release());
            }
            Ok(Some(Ok(_))) => {}
            _ => *open = None,
        }
    }
    Ok(None)
}

fn may_pass(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Closed | ErrorKind::Unavailable)
}
