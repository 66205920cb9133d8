//! The real MCP servers, installed once under `target/`, and a faulty one of our own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::json;

use super::binary::repository;
use super::install::{installed, python_with, succeed};

const NPM_VERSION: &str = "2026.8.31";
const PYPI_VERSION: &str = "2026.10.19";
const SDK_VERSION: &str = "2.4.1";

static NPM: LazyLock<PathBuf> = LazyLock::new(|| {
    installed(&format!("npm-{NPM_VERSION}"), "Node.js and npm", |folder| {
        let packages =
            ["everything", "filesystem"].map(|name| format!("@modelcontextprotocol/server-{name}@{NPM_VERSION}"));
        let flags = ["install", "--no-audit", "--no-fund", "--ignore-scripts", "--prefix"];
        succeed(Command::new("npm").args(flags).arg(folder).args(packages))
    })
});

static PYPI: LazyLock<PathBuf> =
    LazyLock::new(|| python_with(&[&format!("mcp-server-time=={PYPI_VERSION}"), &format!("mcp=={SDK_VERSION}")]));

/// It has the official MCP SDK.
pub fn python() -> PathBuf {
    PYPI.join("bin/python")
}

/// The script of `everything` or `filesystem`.
pub fn node_server(name: &str) -> PathBuf {
    NPM.join(format!("node_modules/@modelcontextprotocol/server-{name}/dist/index.js"))
}

pub fn time_server() -> PathBuf {
    PYPI.join("bin/mcp-server-time")
}

/// `[mcp.flaky]`, which runs `before` in a shell first.
pub fn flaky(before: &str) -> String {
    let args =
        json!(["-c", format!("{before}\nexec node \"$0\""), repository().join("tests/src/support/flaky_mcp.js")]);
    format!("[mcp.flaky]\ncommand = 'sh'\nargs = {args}\n")
}

/// A server over Streamable HTTP.
pub struct Remote {
    process: Child,
    pub port: u16,
}

impl Remote {
    /// `server-everything`. Port 0 is any.
    pub fn start(port: u16) -> Self {
        // By itself the server listens on every interface.
        let on_loopback = format!(
            "data:text/javascript,import net from 'node:net'; const listen = net.Server.prototype.listen;
            net.Server.prototype.listen = function () {{
                return listen.call(this, {port}, '127.0.0.1', () => console.log('port', this.address().port)) }};"
        );
        let mut node = Command::new("node");
        node.env_clear().env("PATH", std::env::var("PATH").unwrap()).args(["--import", &on_loopback]);
        Self::listening(node.arg(node_server("everything")).arg("streamableHttp"))
    }

    /// `modern_mcp.py`, on the SDK that the time server brings.
    pub fn modern(folder: &Path) -> Self {
        let script = repository().join("tests/src/support/modern_mcp.py");
        Self::listening(Command::new(python()).arg(script).env_clear().current_dir(folder))
    }

    fn listening(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map_while(Result::ok);
        let port = lines.find_map(|line| line.strip_prefix("port ")?.parse().ok()).expect("the server did not start");
        std::thread::spawn(move || lines.count());
        Self { process, port }
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
