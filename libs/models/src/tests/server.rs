//! A model server on loopback that answers as a test says. The stories in `tests` use this file too.

use std::sync::{Arc, LazyLock, Mutex};

use axum::body::Body;
use axum::http::HeaderMap;
use axum::response::Response;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use guildhall_protocol::{Completion, ToolCall};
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

    pub fn requests(&self) -> Vec<Value> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.serving.abort();
    }
}

pub fn say(reply: Completion) -> Answer {
    let call = |(index, call): (usize, &ToolCall)| json!({"index": index, "id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
    let calls: Vec<Value> = reply.tool_calls.iter().enumerate().map(call).collect();
    chunks(&[
        json!({"choices": [{"delta": {"content": reply.text, "tool_calls": calls}}]}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 100}}),
    ])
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
