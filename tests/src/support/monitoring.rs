//! Prometheus's own checker, and a real OTLP receiver on loopback.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use super::install::{installed, on_path, python_with, succeed};

/// The package is only unpacked, since installing it would start a server.
fn promtool() -> PathBuf {
    on_path("promtool").unwrap_or_else(|| {
        let folder = installed("promtool", "Prometheus's promtool (`apt install prometheus`)", |folder| {
            let apt = "apt-get -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD/cache -o APT::Sandbox::User=$(id -un)";
            let script = format!("mkdir -p lists/partial cache && {apt} update && {apt} download prometheus && dpkg -x prometheus_*.deb .");
            succeed(Command::new("sh").args(["-c", &script]).current_dir(folder))
        });
        folder.join("usr/bin/promtool")
    })
}

#[track_caller]
pub fn check_metrics(text: &str) {
    let mut check = Command::new(promtool());
    let mut check = check.args(["check", "metrics"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    check.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let output = check.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{text}", String::from_utf8_lossy(&output.stderr));
}

/// Rotel, an OpenTelemetry collector, which prints what it has decoded.
pub struct Receiver {
    process: Child,
    lines: Lines<BufReader<ChildStdout>>,
    pub url: String,
}

impl Receiver {
    pub fn start() -> Self {
        let library = python_with(&["rotel==0.0.1a15"]).join("lib").read_dir().unwrap().next().unwrap().unwrap().path();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut command = Command::new(library.join("site-packages/rotel/rotel-agent"));
        command.args([
            "start",
            "--exporter",
            "blackhole",
            "--debug-log",
            "traces",
            "--debug-log-verbosity",
            "detailed",
        ]);
        command.args(["--otlp-grpc-endpoint", "127.0.0.1:0", "--otlp-http-endpoint", &address]);
        let mut process = command.env_clear().env("NO_COLOR", "1").stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let mut receiver = Self { process, lines, url: format!("http://{address}") };
        receiver.read_up_to("Starting Rotel");
        receiver
    }

    #[track_caller]
    pub fn read_up_to(&mut self, words: &str) -> String {
        let mut said = String::new();
        while !said.contains(words) {
            said += &(self.lines.next().unwrap_or_else(|| panic!("{words:?} is not in:\n{said}")).unwrap() + "\n");
        }
        said
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
