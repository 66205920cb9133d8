//! Programs that tests need, installed once under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn installed(name: &str, needs: &str, install: impl Fn(&Path) -> Result<(), String>) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("installed").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    // Some runners give each test a process of its own.
    let lock = std::fs::File::create(folder.join("lock")).unwrap();
    lock.lock().unwrap();
    if !folder.join("installed").exists() {
        install(&folder).unwrap_or_else(|fault| panic!("cannot install {name}; install {needs}: {fault}"));
        std::fs::write(folder.join("installed"), "").unwrap();
    }
    folder
}

/// A virtual environment.
pub fn python_with(packages: &[&str]) -> PathBuf {
    installed(&packages.join("-").replace("==", "-"), "Python 3.10 or later, with venv", |folder| {
        succeed(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        succeed(Command::new(folder.join("bin/pip")).arg("install").args(packages))
    })
}

/// The folder with a package's programs. `version` is empty, or as conda writes it: `>=1.2`.
pub fn from_conda_forge(name: &str, version: &str, needs: &str) -> PathBuf {
    let install = |folder: &Path| {
        let flags = ["create", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"];
        succeed(Command::new("micromamba").args(flags).arg(folder.join("env")).arg(format!("{name}{version}")))
    };
    installed(name, &format!("{needs} or micromamba"), install).join("env/bin")
}

pub fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
