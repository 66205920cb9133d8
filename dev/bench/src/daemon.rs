//! The real binary as a daemon in a folder of its own, and a client for it.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use guildhall_bench::NOTES;
use serde_json::Value;
use tempfile::TempDir;
use tokio::time::sleep;

use crate::Outcome;
use crate::http_model::HttpModel;

const TOKEN: &str = "the-token-of-the-benchmark";
pub const PAUSE: Duration = Duration::from_millis(50);

pub struct Site {
    folder: TempDir,
    http: reqwest::Client,
    url: String,
}

impl Site {
    /// For so many running tasks, and so many model calls at once.
    pub fn new(model: &HttpModel, tasks: u64, calls: u64) -> Outcome<Self> {
        let folder = tempfile::tempdir_in(crate::target()?)?;
        let address = std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let roles =
            ["planner", "executor", "writer", "reviewer"].map(|role| format!("agents.{role}.model = 'bench/{role}'\n"));
        let config = format!(
            "providers.bench = {{ base_url = '{}', max_concurrency = {calls} }}\nqueue.max_running = {tasks}\n\
             server.listen = '{address}'\nworkspace = 'workspace'\n{}",
            model.url,
            roles.concat()
        );
        std::fs::write(folder.path().join("guildhall.toml"), config)?;
        std::fs::create_dir(folder.path().join("workspace"))?;
        std::fs::write(folder.path().join("workspace/notes.md"), NOTES)?;
        Ok(Self { folder, http: reqwest::Client::builder().no_proxy().build()?, url: format!("http://{address}") })
    }

    pub fn stored_in(self, url: &str) -> Outcome<Self> {
        let file = self.folder.path().join("guildhall.toml");
        std::fs::write(&file, format!("store = '{url}'\n{}", std::fs::read_to_string(&file)?))?;
        Ok(self)
    }

    pub fn write(&self, path: &str, content: &str) -> Outcome<()> {
        let path = self.folder.path().join(path);
        std::fs::create_dir_all(path.parent().ok_or("a file has no folder")?)?;
        Ok(std::fs::write(path, content)?)
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join(".guildhall")
    }

    pub fn command(&self, arguments: &[&str]) -> Outcome<Command> {
        let mut command = Command::new(std::env::current_exe()?.with_file_name("guildhall"));
        command.args(arguments).current_dir(&self.folder).env_clear().stdout(Stdio::null());
        Ok(command)
    }

    /// Returns when it answers.
    pub async fn serve(&self) -> Outcome<Daemon> {
        let log = std::fs::File::create(self.folder.path().join("log"))?;
        let daemon = Daemon(self.command(&["serve"])?.env("GUILDHALL_TOKEN", TOKEN).stderr(log).spawn()?);
        self.running().await?;
        Ok(daemon)
    }

    /// One more node, which the client does not ask. Returns when it has said where it listens.
    pub async fn serve_beside(&self) -> Outcome<Daemon> {
        let mut command = self.command(&["serve", "--listen", "0"])?;
        let mut daemon =
            Daemon(command.env("GUILDHALL_TOKEN", TOKEN).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?);
        let greeting = BufReader::new(daemon.0.stdout.take().ok_or("it has no output")?);
        tokio::task::spawn_blocking(|| greeting.lines().next()).await?.ok_or("a node did not start")??;
        Ok(daemon)
    }

    /// Asks again, as a service would, until the daemon is back.
    async fn ask(&self, request: impl Fn() -> reqwest::RequestBuilder) -> Outcome<Value> {
        let mut failures = 0;
        loop {
            match async { request().bearer_auth(TOKEN).send().await?.error_for_status()?.bytes().await }.await {
                Ok(body) => return Ok(serde_json::from_slice(&body)?),
                Err(error) if failures == 1200 || error.is_status() => return Err(error.into()),
                Err(_) => failures += 1,
            }
            sleep(PAUSE).await;
        }
    }

    pub async fn submit(&self, task: &Value, key: Option<u64>) -> Outcome<Value> {
        let post = || self.http.post(format!("{}/v1/tasks", self.url)).header("content-type", "application/json");
        self.ask(|| key.iter().fold(post(), |post, key| post.header("idempotency-key", *key)).body(task.to_string()))
            .await
    }

    /// Submits a task, and asks after it until it is in this state.
    pub async fn run_until(&self, task: &Value, state: &str) -> Outcome<Value> {
        let mut task = self.submit(task, None).await?;
        while task["state"] != state {
            if !task["error"].is_null() || task["state"] == "needs_human" {
                return Err(format!("a task went wrong: {task}").into());
            }
            sleep(PAUSE).await;
            task = self.get(&format!("/v1/tasks/{}", task["id"].as_str().unwrap_or_default())).await?;
        }
        Ok(task)
    }

    async fn get(&self, path: &str) -> Outcome<Value> {
        self.ask(|| self.http.get(format!("{}{path}", self.url))).await
    }

    pub async fn running(&self) -> Outcome<u64> {
        Ok(self.get("/v1/status").await?["running"].as_u64().unwrap_or_default())
    }

    pub async fn all_tasks<T>(&self, keep: impl Fn(&Value) -> T) -> Outcome<Vec<T>> {
        let (mut tasks, mut before) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("/v1/tasks?limit=1000{before}")).await?;
            let page = page.as_array().ok_or("a page is no list")?;
            let Some(last) = page.last().and_then(|task| task["id"].as_str()) else { return Ok(tasks) };
            before = format!("&before={last}");
            tasks.extend(page.iter().map(&keep));
        }
    }
}

/// Dropping it is `kill -9`.
pub struct Daemon(pub Child);

impl Daemon {
    pub fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
