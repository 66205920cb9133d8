//! Guildhall inside a host's own tokio runtime, on a real store.

use std::io::{BufRead, BufReader};

use futures::{StreamExt, TryStreamExt};
use guildhall::api;
use guildhall::{Agent, AgentError, Answer, Builder, Config, Context, ErrorKind, Guildhall, State, Tool};
use guildhall_bench::{GOAL, final_draft};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::binary::{self, Home, Ran};
use crate::support::server::{self, Server};
use crate::support::*;

fn host(home: &Home, server: &Server) -> Builder {
    Guildhall::builder().config(Config::parse(&server.config()).unwrap()).workspace(home.path(""))
}

#[tokio::test]
async fn two_instances_live_in_one_process_and_each_keeps_its_own_tasks() {
    let (server, home) = (Server::standard(), Home::new(""));
    let first = host(&home, &server).open(home.path(".first")).await.unwrap();
    let second = host(&home, &server).open(home.path(".second")).await.unwrap();
    assert_eq!(host(&home, &server).open(home.path(".first")).await.err().unwrap().kind(), ErrorKind::InUse);

    let (one, other) = (first.submit(GOAL).await.unwrap(), second.submit(GOAL).await.unwrap());
    assert_eq!(one.wait().await.unwrap().output().unwrap(), final_draft());
    first.shutdown().await.unwrap();

    assert_eq!(other.wait().await.unwrap().output().unwrap(), final_draft());
    assert_eq!(second.task(one.id()).await.unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(first.submit(GOAL).await.unwrap_err().kind(), ErrorKind::Closed);
}

#[tokio::test]
async fn a_reader_that_comes_back_for_each_event_gets_every_one_once() {
    let (server, home) = (Server::standard(), Home::new(""));
    let hall = host(&home, &server).open(home.path(".data")).await.unwrap();
    let task = hall.submit(GOAL).await.unwrap();
    let never_read = task.events(0);

    let mut seen = Vec::new();
    while let Some(event) = task.events(seen.len() as u64).next().await {
        seen.push(event.unwrap());
    }

    assert_eq!(seen.last().unwrap().state(), Some(State::Completed));
    assert_eq!(seen, task.log().await.unwrap());
    assert_eq!(seen, never_read.try_collect::<Vec<_>>().await.unwrap());
}

/// Reports what the host's tool returns.
struct Clerk;

impl Agent for Clerk {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        Ok(Answer::text(cx.tool("thread", json!({})).await?))
    }
}

#[tokio::test]
async fn a_hosts_tool_runs_on_the_hosts_own_runtime() {
    let (server, home) = (Server::standard(), Home::new(""));
    let thread = || format!("{:?}", std::thread::current().id());
    let tool = Tool::read_only("thread", "Names its thread.", move |_: Value, _| async move { Ok(thread()) });
    let hall = host(&home, &server).tool(tool).agent("executor", "Asks.", Clerk).open_in_memory().await.unwrap();

    let task = hall.submit(GOAL).await.unwrap();
    task.wait().await.unwrap();

    assert_eq!(task.board(Some("atlas"), None).await.unwrap()[0].value.as_str(), thread());
}

#[tokio::test]
async fn opening_resumes_unfinished_tasks_unless_told_not_to() {
    let (asked, mut is_asked) = mpsc::unbounded_channel();
    let no_writer = Server::start(move |request| match request["model"].as_str() {
        Some("writer") => asked.send(()).map(|()| server::never()).unwrap(),
        _ => server::standard(request),
    });
    let (server, home) = (Server::standard(), Home::new(""));
    let hall = host(&home, &no_writer).open(home.path(".data")).await.unwrap();
    let id = hall.submit(GOAL).await.unwrap().id();
    is_asked.recv().await;
    hall.shutdown().await.unwrap();

    let hall = host(&home, &server).resume(false).open(home.path(".data")).await.unwrap();
    assert_eq!(
        hall.task(id).await.unwrap().status().await.unwrap().output().unwrap_err().kind(),
        ErrorKind::Unfinished
    );
    hall.shutdown().await.unwrap();
    assert_eq!(server.requests().len(), 0);

    let hall = host(&home, &server).open(home.path(".data")).await.unwrap();
    assert_eq!(hall.task(id).await.unwrap().wait().await.unwrap().output().unwrap(), final_draft());
    assert_eq!(server.requests().len(), 4);
}

#[tokio::test]
async fn a_new_key_frees_the_tasks_that_waited_for_it() {
    let server = Server::start(|request| match request["authorization"].as_str() {
        Some("Bearer right") => server::standard(request),
        _ => server::raw(401, &[], "no"),
    });
    let home = Home::new("");
    let hall = host(&home, &server).api_key("mock", "wrong").open_in_memory().await.unwrap();
    let tasks = [hall.submit(GOAL).await.unwrap(), hall.submit(GOAL).await.unwrap()];
    for task in &tasks {
        assert_has(task.wait().await.unwrap().output().unwrap_err().message(), "refused the API key");
    }

    hall.set_api_key("mock", "right").unwrap();

    for task in &tasks {
        assert_eq!(task.wait().await.unwrap().state, State::Completed);
    }
}

#[tokio::test]
async fn requests_and_responses_travel_as_json() {
    let (server, home) = (Server::standard(), Home::new(""));
    let hall = host(&home, &server).open_in_memory().await.unwrap();
    let call = async |operation: &str, arguments: Value| {
        let request = json!({"operation": operation, "by": "someone", "arguments": arguments});
        let handler = api::handlers().into_iter().find(|handler| handler.operation == operation).unwrap();
        let reply = handler.serve(&hall, None, serde_json::from_value(request).unwrap()).await.unwrap();
        serde_json::from_slice::<Value>(&reply).unwrap()
    };

    let id = call("Submit", json!({"goal": GOAL, "by": "someone else"})).await["id"].take();
    let task = hall.task(id.as_str().unwrap()).await.unwrap();
    assert_eq!(task.wait().await.unwrap().submitted_by.as_deref(), Some("someone"));

    assert_eq!(call("GetTask", json!({"task": id})).await["output"], final_draft());
    let log = call("GetLog", json!({"task": id, "full": true})).await;
    assert_eq!(log, json!(task.full_log().await.unwrap()));
}

#[tokio::test]
async fn the_example_service_takes_a_task_streams_its_events_and_stops_cleanly() {
    let server = Server::standard();
    let home = Home::new(&server.config());
    let mut service = home.command(binary::program("examples/service")).env("PORT", "0").spawn().unwrap();
    let mut greeting = String::new();
    BufReader::new(service.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
    let tasks = format!("http://{}/tasks", greeting.trim().rsplit(' ').next().unwrap());
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let text = async |request: reqwest::RequestBuilder| request.send().await.unwrap().text().await.unwrap();

    let submit = client.post(&tasks).header("content-type", "application/json").body(json!({"goal": GOAL}).to_string());
    let id = serde_json::from_str::<Value>(&text(submit).await).unwrap()["id"].take();
    let task = format!("{tasks}/{}", id.as_str().unwrap());

    assert_has(text(client.get(format!("{task}/events"))).await, r#""state":"completed""#);
    assert_has(text(client.get(task)).await, "Owner: Finance.");
    binary::interrupt(&service);
    Ran::of(service).exits(0);
}
