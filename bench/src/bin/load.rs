//! Carries many standard tasks through the daemon, with a slow model over HTTP and `kill -9` in between.
//!
//! It fails unless each acknowledged task is stored once and completes. It reads memory from `/proc`, so it needs Linux.

use std::collections::BTreeSet;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use axum::routing::post;
use clap::Parser;
use futures::{FutureExt, StreamExt, stream};
use guildhall_bench::{GOAL, MODEL_CALLS, NOTES, answer, final_draft};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::sync::watch;
use tokio::time::sleep;

type Outcome<T> = Result<T, Box<dyn Error>>;

const TOKEN: &str = "the-token-of-the-load-run";
const PAUSE: Duration = Duration::from_millis(50);

#[derive(Parser)]
struct Args {
    /// The guildhall binary
    program: PathBuf,
    /// All of them are in flight at once
    #[arg(long, default_value_t = 2000)]
    tasks: u64,
    #[arg(long, default_value_t = 3)]
    kills: u64,
    #[arg(long, default_value_t = 1000)]
    model_millis: u64,
    /// How many calls the model's provider is given at once
    #[arg(long, default_value_t = 2000)]
    calls: u64,
    /// The run fails if the daemon's peak memory is above this
    #[arg(long, default_value_t = 300)]
    most_mb: u64,
}

#[tokio::main]
async fn main() -> Outcome<()> {
    let args = Args::parse();
    let most_files = getrlimit(Resource::RLIMIT_NOFILE)?.1;
    setrlimit(Resource::RLIMIT_NOFILE, most_files, most_files)?;
    let (folder, answered) = (tempfile::tempdir_in(".")?, Arc::new(AtomicU64::new(0)));
    let (submitted, all_submitted) = watch::channel(false);
    let model = start_model(Duration::from_millis(args.model_millis), answered.clone(), all_submitted)?;
    let address = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let roles =
        ["planner", "executor", "writer", "reviewer"].map(|role| format!("agents.{role}.model = 'bench/{role}'\n"));
    let provider = format!("providers.bench = {{ base_url = '{model}', max_concurrency = {} }}", args.calls);
    let config =
        format!("{provider}\nqueue.max_running = {}\nserver.listen = '{address}'\n{}", args.tasks, roles.concat());
    std::fs::write(folder.path().join("guildhall.toml"), config)?;
    std::fs::write(folder.path().join("notes.md"), NOTES)?;
    let api = Api { http: reqwest::Client::builder().no_proxy().build()?, url: format!("http://{address}") };
    let (began, mut daemon) = (Instant::now(), Daemon::start(&args.program, folder.path())?);

    let submit =
        stream::iter(0..args.tasks).map(|number| api.submit(number)).buffer_unordered(200).collect::<BTreeSet<_>>();
    let (mut peak_kb, mut most_running) = (0, 0);
    let disturb = async {
        for kill in 0..args.kills {
            // The first falls among the submissions, and the others are spread over the work.
            while answered.load(Ordering::SeqCst) < args.tasks * MODEL_CALLS * kill / args.kills
                || api.running().await < args.tasks / 2 && kill == 0
            {
                most_running = most_running.max(api.running().await);
                sleep(PAUSE).await;
            }
            peak_kb = peak_kb.max(daemon.peak_kb()?);
            daemon.kill();
            daemon = Daemon::start(&args.program, folder.path())?;
        }
        Outcome::Ok(())
    };
    let (acknowledged, disturbed) = tokio::join!(submit.inspect(|_| _ = submitted.send(true)), disturb);
    disturbed?;
    while let running @ 1.. = api.running().await {
        most_running = most_running.max(running);
        sleep(PAUSE).await;
    }
    let took = began.elapsed();
    peak_kb = peak_kb.max(daemon.peak_kb()?);

    let stored = api.all_tasks().await;
    let ids: BTreeSet<String> = stored.iter().map(|task| task["id"].to_string()).collect();
    let completed = stored.iter().filter(|task| task["output"] == final_draft()).count();
    println!("acknowledged   {}\nstored         {}\ncompleted      {completed}", acknowledged.len(), stored.len());
    println!("most in flight {most_running}\nkills          {}", args.kills);
    println!("model answers  {} for {} calls", answered.load(Ordering::SeqCst), args.tasks * MODEL_CALLS);
    println!("time           {:.1} s\npeak memory    {:.0} MB", took.as_secs_f64(), peak_kb as f64 * 1024.0 / 1e6);
    if peak_kb * 1024 > args.most_mb * 1_000_000 {
        return Err(format!("the daemon took more than {} MB", args.most_mb).into());
    }
    let is_right = ids == acknowledged && [stored.len(), completed] == [args.tasks as usize; 2];
    is_right.then_some(()).ok_or_else(|| "a task was lost, doubled or left unfinished".into())
}

/// Its URL. It answers nothing before all tasks are submitted, so that all are in flight together.
fn start_model(delay: Duration, answered: Arc<AtomicU64>, mut all_submitted: watch::Receiver<bool>) -> Outcome<String> {
    let complete = move |body: String| async move {
        let request: Value = serde_json::from_str(&body).unwrap_or_default();
        let has_result = request["messages"].as_array().into_iter().flatten().any(|message| message["role"] == "tool");
        let reply = answer(request["model"].as_str().unwrap_or_default(), has_result, |text| body.contains(text));
        let calls = reply
            .tool_calls
            .iter()
            .map(|call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments}}));
        let choice =
            json!({"delta": {"content": reply.text, "tool_calls": calls.collect::<Value>()}, "finish_reason": "stop"});
        let chunk = json!({"choices": [choice], "usage": {"prompt_tokens": 500, "completion_tokens": 100}});
        let _ = all_submitted.wait_for(|is_so| *is_so).await.is_ok();
        sleep(delay).await;
        answered.fetch_add(1, Ordering::SeqCst);
        ([("content-type", "text/event-stream")], format!("data: {chunk}\n\ndata: [DONE]\n\n"))
    };
    let socket = TcpSocket::new_v4()?;
    socket.bind(([127, 0, 0, 1], 0).into())?;
    let url = format!("http://{}/v1", socket.local_addr()?);
    let routes = axum::Router::new().route("/v1/chat/completions", post(complete));
    tokio::spawn(axum::serve(socket.listen(4096)?, routes).into_future());
    Ok(url)
}

struct Daemon(Child);

impl Daemon {
    fn start(program: &Path, folder: &Path) -> Outcome<Self> {
        let mut command = Command::new(program.canonicalize()?);
        command.arg("serve").current_dir(folder).env_clear().env("GUILDHALL_TOKEN", TOKEN).stdout(Stdio::null());
        Ok(Self(command.stderr(std::fs::File::create(folder.join(".log"))?).spawn()?))
    }

    fn peak_kb(&self) -> Outcome<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("the daemon has died")?;
        Ok(peak.trim_end_matches("kB").trim().parse()?)
    }

    fn kill(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

struct Api {
    http: reqwest::Client,
    url: String,
}

impl Api {
    /// Asks again, as a service would, until the daemon is back.
    async fn ask(&self, request: impl Fn() -> reqwest::RequestBuilder) -> Value {
        for _ in 0..1200 {
            let answer = async { request().bearer_auth(TOKEN).send().await?.error_for_status()?.bytes().await };
            match answer.await {
                Ok(body) => return serde_json::from_slice(&body).unwrap_or_default(),
                Err(_) => sleep(PAUSE).await,
            }
        }
        panic!("the daemon has not answered for a minute");
    }

    async fn submit(&self, number: u64) -> String {
        let post = || self.http.post(format!("{}/v1/tasks", self.url)).header("content-type", "application/json");
        self.ask(|| post().header("idempotency-key", number).body(json!({"goal": GOAL}).to_string())).await["id"]
            .to_string()
    }

    async fn get(&self, path: &str) -> Value {
        self.ask(|| self.http.get(format!("{}{path}", self.url))).await
    }

    async fn running(&self) -> u64 {
        self.get("/v1/status").await["running"].as_u64().unwrap_or_default()
    }

    async fn all_tasks(&self) -> Vec<Value> {
        let mut tasks: Vec<Value> = Vec::new();
        loop {
            let before = tasks.last().and_then(|task| task["id"].as_str()).map(|id| format!("&before={id}"));
            match self.get(&format!("/v1/tasks?limit=1000{}", before.unwrap_or_default())).await {
                Value::Array(page) if !page.is_empty() => tasks.extend(page),
                _ => return tasks,
            }
        }
    }
}
