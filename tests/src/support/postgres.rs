//! A real PostgreSQL server on loopback, with a folder of its own.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;
use tokio::net::TcpSocket;

use super::install::from_conda_forge;

pub const PASSWORD: &str = "pg-7c1e9b52aa";
/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65_534;
/// Ends the server when its input closes, so that it does not outlive a test that is killed.
pub const TETHERED: &str = r#"exec 3<&0; (read _ <&3; kill -QUIT $$) >/dev/null 2>&1 & exec "$@""#;

static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| found().unwrap_or_else(installed));

fn found() -> Option<PathBuf> {
    let configured = output(Command::new("pg_config").arg("--bindir")).ok().map(PathBuf::from);
    let on_path: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let usual = ["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/usr"];
    let usual = usual.into_iter().flat_map(std::fs::read_dir).flatten().flatten().map(|entry| entry.path().join("bin"));
    let is_complete = |folder: &PathBuf| ["initdb", "postgres", "psql"].iter().all(|name| folder.join(name).exists());
    configured.into_iter().chain(on_path).chain(usual).find(is_complete)
}

fn installed() -> PathBuf {
    from_conda_forge("postgresql", "", "PostgreSQL (`apt install postgresql`, `brew install postgresql`)")
}

fn output(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|error| format!("{}: {error}", command.get_program().display()))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

/// A program that runs in `folder`, as the folder's owner.
fn command(folder: &TempDir, program: impl AsRef<Path>) -> Command {
    let (mut command, owner) = (Command::new(program.as_ref()), folder.path().metadata().unwrap());
    command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).env("LC_ALL", "C");
    command.current_dir(folder);
    if owner.uid() == NOBODY {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn serve(folder: &TempDir, port: u16) -> Child {
    let (mut server, mut log) = (command(folder, "sh"), String::new());
    server.args(["-c", TETHERED, "sh"]).arg(PROGRAMS.join("postgres"));
    server.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-F", "-l", "-p", &port.to_string()]);
    let mut process = server.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
    let is_ready = lines.by_ref().inspect(|line| log += line).any(|line| line.contains("ready to accept connections"));
    assert!(is_ready, "PostgreSQL did not start: {log}");
    std::thread::spawn(move || lines.count());
    process
}

/// Its user `owner` may do anything. It offers TLS, with a self-signed certificate for `localhost`.
pub struct Postgres {
    process: Child,
    folder: TempDir,
    pub port: u16,
    /// Bound but not listening, so that no other test gets the port while the server is down.
    _reserved: TcpSocket,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        std::fs::write(folder.path().join("password"), PASSWORD).unwrap();
        let flags = "-D data -U owner -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync";
        output(command(&folder, PROGRAMS.join("initdb")).args(flags.split(' ')))
            .expect("initdb failed; under root, the user `nobody` must be able to run it");
        let flags = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost \
                     -keyout data/server.key -out data/server.crt";
        output(command(&folder, "openssl").args(flags.split(' '))).expect("install openssl");
        output(command(&folder, "chmod").args(["600", "data/server.key"])).unwrap();

        let reserved = TcpSocket::new_v4().unwrap();
        reserved.set_reuseaddr(true).unwrap();
        reserved.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let port = reserved.local_addr().unwrap().port();
        Self { process: serve(&folder, port), folder, port, _reserved: reserved }
    }

    /// With no shutdown, so that the next start recovers from the log.
    pub fn crash(&mut self) {
        // Waiting closes its input first.
        let _ = self.process.wait();
    }

    pub fn restart(&mut self) {
        self.process = serve(&self.folder, self.port);
    }

    pub fn url(&self) -> String {
        format!("postgres://owner:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("data/server.crt")
    }

    /// Runs statements with `psql`, and gives the bare values.
    pub fn run(&self, sql: &str) -> String {
        output(command(&self.folder, PROGRAMS.join("psql")).args(["-XAtq", "-c", sql, "-d", &self.url()])).unwrap()
    }

    /// Plain statements, which any version of `psql` reads.
    pub fn dump(&self) -> String {
        let flags = ["--no-owner", "--inserts", "--schema", "guildhall", "-d", &self.url()];
        let dump = output(command(&self.folder, PROGRAMS.join("pg_dump")).args(flags)).unwrap();
        let is_noise =
            |line: &&str| line.is_empty() || ["--", "\\", "SET "].iter().any(|start| line.starts_with(start));
        dump.lines().filter(|line| !is_noise(line)).flat_map(|line| [line, "\n"]).collect()
    }

    pub fn restore(&self, dump: &str) {
        std::fs::write(self.folder.path().join("dump.sql"), format!("SET check_function_bodies = false;\n{dump}"))
            .unwrap();
        let flags = ["-Xq", "-v", "ON_ERROR_STOP=1", "-f", "dump.sql", "-d", &self.url()];
        output(command(&self.folder, PROGRAMS.join("psql")).args(flags)).unwrap();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
