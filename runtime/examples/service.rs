//! An axum service that embeds Guildhall, with a tool and a role of its own.
//!
//! ```text
//! cargo run --example service -- guildhall.toml
//! curl localhost:3000/tasks --json '{"goal": "How many pears are in stock?"}'
//! curl localhost:3000/tasks/ID/events
//! curl localhost:3000/tasks/ID
//! ```
//!
//! For the whole API and the console, nest `guildhall_server::router` instead of writing routes.
//!
//! It has no authentication, so it listens on loopback only. `PORT` changes the port.

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::sse::{self, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::StreamExt;
use guildhall::{
    Agent, AgentError, Answer, Config, Context, Decision, ErrorKind, Guildhall, NewTask, Task, Tool, ToolError,
};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
struct Product {
    /// The product's name, in the plural
    name: String,
}

fn stock_tool() -> Tool {
    Tool::read_only("stock", "Say how many of a product are in stock.", async |product: Product, _| {
        let shelves = [("apples", 120), ("pears", 45)];
        let found = shelves.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(&product.name));
        found.map(|(_, count)| count).ok_or_else(|| ToolError::failed("we sell apples and pears"))
    })
}

/// A role can be plain code.
struct WordCounter;

impl Agent for WordCounter {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let counts = cx.findings().map(|(step, text)| format!("{step}: {} words", text.split_whitespace().count()));
        Ok(Answer::text(counts.collect::<Vec<_>>().join("\n")))
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = Config::load(std::env::args().nth(1).unwrap_or("guildhall.toml".into()))?;
    let data_dir = config.data_dir();
    let hall = Guildhall::builder()
        .config(config)
        .tool(stock_tool())
        .agent("word_counter", "Counts the words in the results of earlier subtasks.", WordCounter)
        .open(data_dir)
        .await?;

    let routes = Router::new()
        .route("/tasks", post(submit))
        .route("/tasks/{id}", get(show))
        .route("/tasks/{id}/events", get(events))
        .route("/gates/{id}", post(decide))
        .with_state(hall.clone());
    let port = std::env::var("PORT").map_or(Ok(3000), |port| port.parse())?;
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port)).await?;
    println!("listening on {}", listener.local_addr()?);
    tokio::select! {
        served = axum::serve(listener, routes) => served?,
        stopped = tokio::signal::ctrl_c() => stopped?,
    }
    // Unfinished tasks go on at the next start.
    Ok(hall.shutdown().await?)
}

async fn submit(State(hall): State<Guildhall>, Json(task): Json<NewTask>) -> Result<Json<Task>, Problem> {
    Ok(Json(hall.submit(task).await?.status().await?))
}

async fn show(State(hall): State<Guildhall>, Path(id): Path<String>) -> Result<Json<Task>, Problem> {
    Ok(Json(hall.task(id).await?.status().await?))
}

async fn events(State(hall): State<Guildhall>, Path(id): Path<String>) -> Result<impl IntoResponse, Problem> {
    let events = hall.task(id).await?.events(0).map(|event| {
        let event = event.map_err(axum::Error::new)?;
        sse::Event::default().id(event.seq().to_string()).json_data(&event)
    });
    Ok(Sse::new(events))
}

async fn decide(
    State(hall): State<Guildhall>,
    Path(id): Path<String>,
    Json(decision): Json<Decision>,
) -> Result<Json<Task>, Problem> {
    Ok(Json(hall.decide(id, decision).await?.status().await?))
}

struct Problem(guildhall::Error);

impl From<guildhall::Error> for Problem {
    fn from(error: guildhall::Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = match self.0.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Invalid | ErrorKind::TooLarge => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        (status, Json(self.0)).into_response()
    }
}
