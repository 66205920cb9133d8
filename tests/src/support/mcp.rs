//! The real MCP servers, installed once under `target/`, and a faulty one of our own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use serde_json::json;

use super::binary::repository;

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

static PYPI: LazyLock<PathBuf> = LazyLock::new(|| {
    installed(&format!("pypi-{PYPI_VERSION}-{SDK_VERSION}"), "Python 3.10 or later, with venv", |folder| {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let packages = [format!("mcp-server-time=={PYPI_VERSION}"), format!("mcp=={SDK_VERSION}")];
        succeed(Command::new(folder.join("bin/pip")).arg("install").args(packages))
    })
});

fn installed(name: &str, needs: &str, install: impl Fn(&Path) -> Result<(), String>) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mcp").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    // Some runners give each test a process of its own.
    let lock = std::fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("installed").exists() {
        install(&folder).unwrap_or_else(|fault| panic!("cannot install the MCP servers; install {needs}: {fault}"));
        std::fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}

fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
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
        Self::listening(Command::new(PYPI.join("bin/python")).arg(script).env_clear().current_dir(folder))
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
