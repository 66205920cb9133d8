//! The real binary, in a folder and an environment of its own.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::LazyLock;

use serde_json::Value;

/// Cargo builds a binary only for its own package's tests, so this asks for them.
static BINARIES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--quiet", "--workspace", "--bins", "--examples"])
        .args((!cfg!(debug_assertions)).then_some("--release"));
    // Build scripts that watch these would run again.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    assert!(cargo.current_dir(repository()).status().unwrap().success(), "the binaries did not build");
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().into()
});

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn program(name: &str) -> PathBuf {
    super::install::sandbox();
    BINARIES.join(name)
}

pub struct Home {
    folder: tempfile::TempDir,
    pub env: Vec<(&'static str, String)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Home {
    /// A folder with the standard task's notes and, unless it is empty, this `guildhall.toml`.
    pub fn new(config: &str) -> Self {
        let home = Self { folder: tempfile::tempdir().unwrap(), env: vec![("USER", "tester".into())] };
        home.write("notes.md", guildhall_bench::NOTES);
        if !config.is_empty() {
            home.write("guildhall.toml", config);
        }
        home
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Option<String> {
        std::fs::read_to_string(self.path(name)).ok()
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_clear().envs(self.env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn spawn(&self, args: &[&str]) -> Child {
        self.command(program("guildhall")).args(args).spawn().unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.pipe(args, "")
    }

    pub fn pipe(&self, args: &[&str], input: &str) -> Ran {
        let mut child = self.spawn(args);
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        Ran::of(child)
    }

    /// The newest task.
    pub fn task(&self) -> Value {
        self.run(&["list", "--json"]).exits(0).json()[0].clone()
    }

    pub fn task_id(&self) -> String {
        self.task()["id"].as_str().unwrap()[28..].into()
    }

    pub fn gate_id(&self) -> String {
        self.run(&["gates", "--json"]).exits(0).json()[0]["id"].as_str().expect("an open gate")[28..].into()
    }

    pub fn journal(&self, task: &str) -> Vec<Value> {
        self.run(&["log", task, "--json"])
            .exits(0)
            .out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), out, err }
    }
}

impl Ran {
    pub fn of(child: Child) -> Self {
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        super::assert_has(format!("{}{}", self.out, self.err), part);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// Ctrl-C.
pub fn interrupt(child: &Child) {
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGINT).unwrap();
}

/// Reads stderr up to a line with these words, and leaves the rest.
#[track_caller]
pub fn await_line(child: &mut Child, words: &str) {
    let (stderr, mut said, mut byte) = (child.stderr.as_mut().unwrap(), Vec::new(), [0]);
    while !said.ends_with(words.as_bytes()) {
        assert_eq!(stderr.read(&mut byte).unwrap(), 1, "{words:?} is not in:\n{}", String::from_utf8_lossy(&said));
        said.extend(byte);
    }
}
