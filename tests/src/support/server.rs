//! A model server on loopback that answers as a test says.

use std::sync::{Arc, LazyLock, Mutex};

use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::Response;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use guildhall::model::Completion;
use serde_json::{Value, json};

static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

pub const NOTED_HEADERS: [&str; 4] = ["authorization", "x-api-key", "anthropic-version", "anthropic-workspace-id"];

pub type Answer = BoxFuture<'static, Response>;

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Value>>>,
    serving: tokio::task::JoinHandle<()>,
}

impl Server {
    /// `answer` gets each request's body, with its path and the noted headers added.
    pub fn start(answer: impl Fn(&Value) -> Answer + Send + Sync + 'static) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let (requests, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let seen = requests.clone();
        let handler = move |uri: axum::http::Uri, headers: HeaderMap, body: String| {
            let mut request: Value = serde_json::from_str(&body).unwrap();
            request["path"] = uri.path().into();
            for name in NOTED_HEADERS {
                request[name] = json!(headers.get(name).map(|value| value.to_str().unwrap()));
            }
            seen.lock().unwrap().push(request.clone());
            answer(&request)
        };
        let routes = axum::Router::new().route("/{*route}", axum::routing::post(handler));
        let serve = async { axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), routes).await.unwrap() };
        Self { url, requests, serving: RUNTIME.spawn(serve) }
    }

    /// Plays the standard task. The model's name is the role.
    pub fn standard() -> Self {
        Self::start(standard)
    }

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }

    /// A configuration in which each role's model has the role's name.
    pub fn config(&self) -> String {
        let roles =
            ["planner", "executor", "writer", "reviewer"].map(|role| format!("agents.{role}.model = 'mock/{role}'\n"));
        format!("providers.mock.base_url = '{}'\n{}", self.url, roles.concat())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

pub fn results(request: &Value) -> usize {
    request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool").count()
}

pub fn standard(request: &Value) -> Answer {
    let seen = request["messages"].to_string();
    say(guildhall_bench::answer(request["model"].as_str().unwrap(), results(request) > 0, |text| seen.contains(text)))
}

pub fn say(reply: Completion) -> Answer {
    let call = |(index, call): (usize, &guildhall::model::ToolCall)| json!({"index": index, "id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
    let calls: Vec<Value> = reply.tool_calls.iter().enumerate().map(call).collect();
    chunks(&[
        json!({"choices": [{"delta": {"content": reply.text, "tool_calls": calls}}]}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 100}}),
    ])
}

/// A Writer's draft, or from the Reviewer a pass.
pub fn draft_or_pass(request: &Value, draft: &str) -> Answer {
    let pass = || guildhall_bench::answer("reviewer", false, |_| true);
    say(if request["model"] == "reviewer" { pass() } else { Completion::text(draft) })
}

pub fn chunks(chunks: &[Value]) -> Answer {
    let events: String = chunks.iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
    raw(200, &[("content-type", "text/event-stream")], &(events + "data: [DONE]\n\n"))
}

/// The body goes out in small pieces, so that events and characters are split between them.
pub fn raw(status: u16, headers: &[(&str, &str)], body: &str) -> Answer {
    let response = headers
        .iter()
        .fold(Response::builder().status(status), |response, (name, value)| response.header(*name, *value));
    let pieces: Vec<Vec<u8>> = body.as_bytes().chunks(61).map(Vec::from).collect();
    let body = Body::from_stream(futures::stream::iter(pieces).map(Ok::<_, std::io::Error>));
    std::future::ready(response.body(body).unwrap()).boxed()
}

pub fn never() -> Answer {
    std::future::pending().boxed()
}

/// An address of ours at which nothing listens, for as long as the socket is kept.
pub fn dead_end() -> (tokio::net::TcpSocket, String) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    (socket, url)
}

/// Holds answers back until the test lets them go.
#[derive(Clone)]
pub struct Sluice(Arc<Passage>);

struct Passage {
    permits: tokio::sync::Semaphore,
    arrived: (std::sync::mpsc::Sender<()>, Mutex<std::sync::mpsc::Receiver<()>>),
}

impl Sluice {
    pub fn shut() -> Self {
        let (sender, receiver) = std::sync::mpsc::channel();
        Self(Arc::new(Passage { permits: tokio::sync::Semaphore::new(0), arrived: (sender, receiver.into()) }))
    }

    pub fn hold<T: Send + 'static>(&self, answer: BoxFuture<'static, T>) -> BoxFuture<'static, T> {
        let passage = self.0.clone();
        Box::pin(async move {
            passage.arrived.0.send(()).unwrap();
            let _closed = passage.permits.acquire().await;
            answer.await
        })
    }

    #[track_caller]
    pub fn await_arrival(&self) {
        self.0.arrived.1.lock().unwrap().recv_timeout(super::STUCK).expect("no request came");
    }

    pub fn open(&self) {
        self.0.permits.close();
    }

    /// A reply whose first piece streams at once, and whose second is held.
    pub fn split(&self, first: &str, second: &str) -> Answer {
        let chunk = |text: &str, end| {
            format!("data: {}\n\n", json!({"choices": [{"delta": {"content": text}, "finish_reason": end}]}))
        };
        let usage = json!({"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 100}});
        let rest = format!("{}data: {usage}\n\ndata: [DONE]\n\n", chunk(second, Some("stop")));
        let pieces = [std::future::ready(chunk(first, None)).boxed(), self.hold(std::future::ready(rest).boxed())];
        let body = Body::from_stream(futures::stream::iter(pieces).then(|piece| piece).map(Ok::<_, std::io::Error>));
        std::future::ready(Response::builder().header("content-type", "text/event-stream").body(body).unwrap()).boxed()
    }
}

/// The standard task, with the answers of one role held back.
pub fn holding(role: &'static str) -> (Server, Sluice) {
    let sluice = Sluice::shut();
    let held = sluice.clone();
    let answer =
        move |request: &Value| if request["model"] == role { held.hold(standard(request)) } else { standard(request) };
    (Server::start(answer), sluice)
}
