//! For stories about tools that leave the process.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc;

use guildhall::harness::{Harness, Script, Stage};
use guildhall::model::{Completion, ToolCall};
use serde_json::Value;

use super::STUCK;
use super::binary::{Home, Ran};
use super::server::{Server, results, say, standard};

pub const SECRET: &str = "hush-4f9a1c77e2";

/// A home whose binary can find programs, and has one secret that a configuration may name and one that it does not.
pub fn home(config: &str) -> Home {
    let mut home = Home::new(config);
    home.env.extend(["PATH", "HOME"].into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?))));
    home.env.extend([("NAMED", SECRET.into()), ("UNNAMED", "never-passed-on".into())]);
    home
}

pub fn call(home: &Home, tool: &str, arguments: Value) -> Ran {
    home.run(&["tools", "call", tool, &arguments.to_string()])
}

pub fn stage(home: &Home, config: &str, script: Script) -> Stage {
    super::install::sandbox();
    Harness::stage().config(config).workspace(home.path("")).real_clock().script(script)
}

/// A model for a task of one step, whose Executor makes this call and then ends.
pub fn model_calling(tool: &'static str, arguments: Value) -> Server {
    model_calling_each(tool, vec![arguments])
}

/// The same, with one call after another.
pub fn model_calling_each(tool: &'static str, calls: Vec<Value>) -> Server {
    Server::start(move |request| match (request["model"].as_str().unwrap(), results(request)) {
        ("planner", _) => say(Completion::text(
            r#"{"subtasks": [{"id": "a", "description": "Do it.", "role": "executor"},
                {"id": "w", "description": "Write.", "role": "writer", "depends_on": ["a"]}]}"#,
        )),
        ("executor", done) if let Some(arguments) = calls.get(done) => {
            say(Completion::calls(vec![ToolCall::new("1", tool, arguments.to_string())]))
        }
        ("executor" | "writer", _) => say(Completion::text("Done. Owner: Finance")),
        _ => standard(request),
    })
}

pub fn signal(child: &Child, name: &str) {
    let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(sent.unwrap().success());
}

pub fn make_pipe(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}

/// A named pipe that a process and all its children hold open. It closes when the last of them has ended.
pub struct Lifeline(mpsc::Receiver<String>);

impl Lifeline {
    /// Shell code that takes hold of it.
    pub const HOLD: &str = "exec 9>lifeline; echo up >&9";

    pub fn new(home: &Home) -> Self {
        let (path, (sender, lines)) = (home.path("lifeline"), mpsc::channel());
        let _ = std::fs::remove_file(&path);
        make_pipe(&path);
        std::thread::spawn(move || {
            let pipe = BufReader::new(std::fs::File::open(path).unwrap());
            pipe.lines().map_while(Result::ok).for_each(|line| drop(sender.send(line)));
        });
        Self(lines)
    }

    #[track_caller]
    pub fn await_held(self) -> Self {
        self.0.recv_timeout(STUCK).expect("the process did not start");
        self
    }

    /// The same, while the harness runs.
    pub fn await_held_in(self, team: &mut Harness) -> Self {
        self.beside(team, Self::await_held)
    }

    /// The harness has to run, since it is the one that kills what a leader leaves behind.
    pub fn await_released_in(self, team: &mut Harness) {
        self.beside(team, Self::await_released);
    }

    fn beside<R: Send + 'static>(self, team: &mut Harness, wait: fn(Self) -> R) -> R {
        let lifeline = std::sync::Mutex::new(Some(self));
        let waited = team.with(async |_| {
            let lifeline = lifeline.lock().unwrap().take().unwrap();
            Ok(tokio::task::spawn_blocking(move || wait(lifeline)).await.unwrap())
        });
        waited.unwrap()
    }

    #[track_caller]
    pub fn await_released(self) {
        assert_eq!(self.0.recv_timeout(STUCK), Err(mpsc::RecvTimeoutError::Disconnected), "a process lives on");
    }
}
