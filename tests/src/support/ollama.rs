//! A real Ollama server on loopback, with the model `tiny`: random weights under the demo's template.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use tempfile::TempDir;

use super::binary::repository;
use super::install::{from_conda_forge, python_with, succeed};
use super::postgres::TETHERED;

pub const CONTEXT_TOKENS: u32 = 16_384;

static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .map(|it| it.join("ollama"))
        .find(|it| it.exists());
    on_path.unwrap_or_else(|| from_conda_forge("ollama", ">=0.24=cpu*", "Ollama").join("ollama"))
});

pub struct Ollama {
    process: Child,
    pub url: String,
    _home: TempDir,
}

impl Ollama {
    pub fn start() -> Self {
        let home = tempfile::tempdir().unwrap();
        let command = |program: &std::ffi::OsStr, host: &str| {
            let mut command = Command::new(program);
            command.env_clear().env("HOME", home.path()).env("OLLAMA_HOST", host).env("OLLAMA_NO_CLOUD", "1");
            command.current_dir(&home);
            command
        };
        let mut serve = command("/bin/sh".as_ref(), "127.0.0.1:0");
        // Only after SIGTERM does it end the process that runs its model.
        serve.args(["-c", &TETHERED.replace("QUIT", "TERM"), "sh"]).arg(&*PROGRAM).arg("serve");
        let mut process = serve.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let address = lines.find_map(|line| Some(line.split_once("Listening on ")?.1.split(' ').next()?.to_owned()));
        let address = address.expect("Ollama did not start");
        std::thread::spawn(move || lines.count());

        let mut python = Command::new(python_with(&["gguf==0.19.0"]).join("bin/python"));
        python.arg(repository().join("tests/src/support/tiny_model.py")).arg(home.path().join("tiny.gguf"));
        succeed(python.arg(CONTEXT_TOKENS.to_string())).unwrap();
        let demo = std::fs::read_to_string(repository().join("demo/Modelfile")).unwrap();
        std::fs::write(home.path().join("Modelfile"), demo.replace("SmolLM3-3B-Q4_0", "tiny")).unwrap();
        succeed(command(PROGRAM.as_os_str(), &address).args(["create", "tiny"])).unwrap();
        Self { process, url: format!("http://{address}"), _home: home }
    }
}

impl Drop for Ollama {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.process.wait();
    }
}
