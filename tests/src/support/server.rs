//! The model server of `libs/models`, taught to play the standard task and to hold answers back.

#[path = "../../../libs/models/src/tests/server.rs"]
mod loopback;

use std::sync::{Arc, Mutex};

use axum::body::Body;
use axum::response::Response;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};
use guildhall::model::Completion;
pub use loopback::*;
use serde_json::{Value, json};

impl Server {
    /// Plays the standard task. The model's name is the role.
    pub fn standard() -> Self {
        Self::start(standard)
    }

    /// A configuration in which each role's model has the role's name.
    pub fn config(&self) -> String {
        let roles =
            ["planner", "executor", "writer", "reviewer"].map(|role| format!("agents.{role}.model = 'mock/{role}'\n"));
        format!("providers.mock.base_url = '{}'\n{}", self.url, roles.concat())
    }
}

pub fn results(request: &Value) -> usize {
    request["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool").count()
}

pub fn standard(request: &Value) -> Answer {
    let seen = request["messages"].to_string();
    say(guildhall_bench::answer(request["model"].as_str().unwrap(), results(request) > 0, |text| seen.contains(text)))
}

/// A Writer's draft, or from the Reviewer a pass.
pub fn draft_or_pass(request: &Value, draft: &str) -> Answer {
    let pass = || guildhall_bench::answer("reviewer", false, |_| true);
    say(if request["model"] == "reviewer" { pass() } else { Completion::text(draft) })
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
