//! The standard task's model, behind OpenAI's chat protocol on loopback. A request's model is the role that asks.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::routing::post;
use guildhall::model::Completion;
use guildhall_bench::answer;
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::sync::watch;

use crate::Outcome;

pub struct HttpModel {
    pub url: String,
    /// While this is set, no answer goes out.
    pub is_held: watch::Sender<bool>,
    answered: Arc<AtomicU64>,
}

impl HttpModel {
    pub fn start(delay: Duration) -> Outcome<Self> {
        Self::answering(delay, |request, body| {
            let has_result = request["messages"].as_array().into_iter().flatten().any(|said| said["role"] == "tool");
            answer(request["model"].as_str().unwrap_or_default(), has_result, |text| body.contains(text))
        })
    }

    /// A model for another task. `answer` gets each request as JSON and as text.
    pub fn answering(
        delay: Duration,
        answer: impl Fn(&Value, &str) -> Completion + Clone + Send + Sync + 'static,
    ) -> Outcome<Self> {
        let ((is_held, mut held), answered) = (watch::channel(false), Arc::new(AtomicU64::new(0)));
        let count = answered.clone();
        let complete = move |body: String| async move {
            let request: Value = serde_json::from_str(&body).unwrap_or_default();
            let reply = encoded(&request, &answer(&request, &body));
            let _ = held.wait_for(|is_held| !is_held).await.is_ok();
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            count.fetch_add(1, Ordering::SeqCst);
            ([("content-type", reply.0)], reply.1)
        };
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let url = format!("http://{}/v1", socket.local_addr()?);
        let routes = axum::Router::new().route("/v1/chat/completions", post(complete));
        tokio::spawn(axum::serve(socket.listen(4096)?, routes).into_future());
        Ok(Self { url, is_held, answered })
    }

    pub fn answered(&self) -> u64 {
        self.answered.load(Ordering::SeqCst)
    }
}

/// Its content type and its body. A stream has three chunks: the message, its end and the usage.
fn encoded(request: &Value, reply: &Completion) -> (&'static str, String) {
    let (message, end) = match reply.tool_calls.first() {
        Some(call) => {
            let function = json!({"name": call.name, "arguments": call.arguments});
            let call = json!({"index": 0, "id": call.id, "type": "function", "function": function});
            (json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": reply.text}), "stop"),
    };
    let usage = json!({"prompt_tokens": 500, "completion_tokens": 100, "total_tokens": 600});
    let wrapped = |object: &str, choices: Value, usage: Value| {
        let model = &request["model"];
        json!({"id": "chatcmpl-1", "created": 1, "model": model, "object": object, "choices": choices, "usage": usage})
    };
    if request["stream"] != true {
        let choices = json!([{"index": 0, "message": message, "finish_reason": end}]);
        return ("application/json", wrapped("chat.completion", choices, usage).to_string());
    }
    let chunks = [
        (json!([{"index": 0, "delta": message, "finish_reason": null}]), Value::Null),
        (json!([{"index": 0, "delta": {}, "finish_reason": end}]), Value::Null),
        (json!([]), usage),
    ];
    let event = |(choices, usage)| format!("data: {}\n\n", wrapped("chat.completion.chunk", choices, usage));
    ("text/event-stream", chunks.map(event).concat() + "data: [DONE]\n\n")
}
