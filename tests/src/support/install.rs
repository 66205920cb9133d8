//! Programs that tests need, installed once under `target/`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use nix::unistd::geteuid;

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

pub fn on_path(name: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

/// A program on the `PATH`, from these Debian packages if it is not there yet.
pub fn from_apt(program: &str, packages: &str, needs: &str) -> PathBuf {
    on_path(program).unwrap_or_else(|| {
        // One lock serves all packages, since apt runs only once at a time.
        let folder = installed("apt", needs, |_| Ok(()));
        let lock = std::fs::File::create(folder.join("lock")).unwrap();
        lock.lock().unwrap();
        if on_path(program).is_none() {
            let apt = format!("apt-get update && apt-get install --yes --no-install-recommends {packages}");
            let as_root = if geteuid().is_root() { &["sh", "-c"][..] } else { &["sudo", "-n", "sh", "-c"] };
            let ran =
                succeed(Command::new(as_root[0]).args(&as_root[1..]).arg(apt).env("DEBIAN_FRONTEND", "noninteractive"));
            ran.unwrap_or_else(|fault| panic!("cannot install {program}; install {needs}: {fault}"));
        }
        on_path(program).unwrap_or_else(|| panic!("install {needs}"))
    })
}

/// Every story that runs a command, or the binary, needs the sandbox.
pub fn sandbox() {
    static WORKS: LazyLock<Result<(), String>> = LazyLock::new(|| {
        let bubblewrap = from_apt("bwrap", "bubblewrap", "bubblewrap (`apt install bubblewrap`)");
        succeed(Command::new(bubblewrap).args(["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]))
    });
    if cfg!(target_os = "linux")
        && let Err(fault) = &*WORKS
    {
        panic!("bubblewrap cannot run here; allow user namespaces (docs/sandbox.md says how): {fault}");
    }
}

pub fn succeed(command: &mut Command) -> Result<(), String> {
    let output = command.output().map_err(|error| error.to_string())?;
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}
