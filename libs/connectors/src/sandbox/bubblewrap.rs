//! The sandbox on Linux: bubblewrap, which needs no privilege.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use guildhall_protocol::text::excerpt;
use nix::unistd::geteuid;

use super::{Access, View};
use crate::programs::{Launch, find_program};

/// With a session of its own, a command cannot type into Guildhall's terminal.
const ISOLATION: &str = "--unshare-all --cap-drop ALL --new-session --die-with-parent --as-pid-1";
const NOBODY: u32 = 65_534;
/// The first process of the sandbox. When it ends, the kernel ends all the others before bubblewrap returns.
const INIT: [&str; 4] = ["/bin/sh", "-c", "(exec \"$@\"); exit", "sh"];

fn isolation() -> impl Iterator<Item = &'static str> {
    // Root goes on ignoring the modes of its own files. No other user is known in the sandbox, so theirs hold.
    let for_root = geteuid().is_root().then_some(["--unshare-user", "--cap-add", "CAP_DAC_OVERRIDE"]);
    ISOLATION.split(' ').chain(for_root.into_iter().flatten())
}

/// `PATH` without the folders that a project adds to it, where a command could have left a `bwrap` of its own.
fn trusted_path() -> Option<String> {
    let path = std::env::var("PATH").ok()?;
    let environment = std::env::var("VIRTUAL_ENV").unwrap_or_default();
    let is_a_projects =
        |folder: &str| folder.contains("node_modules") || (!environment.is_empty() && folder.starts_with(&environment));
    Some(path.split(':').filter(|folder| !is_a_projects(folder)).collect::<Vec<_>>().join(":"))
}

/// Finds bubblewrap, and tries it.
pub fn probe() -> Result<PathBuf, String> {
    let program =
        find_program("bwrap", trusted_path().as_deref(), Path::new("/")).ok_or("bubblewrap is not installed")?;
    let mut trial = Command::new(&program);
    trial.args(isolation()).args("--ro-bind / / --dev /dev --proc /proc /bin/sh -c :".split(' '));
    match trial.env_clear().stdin(Stdio::null()).output() {
        Ok(ran) if ran.status.success() => Ok(program),
        Ok(ran) => Err(format!("bubblewrap cannot run here ({})", excerpt(&String::from_utf8_lossy(&ran.stderr), 200))),
        Err(error) => Err(format!("bubblewrap cannot start ({error})")),
    }
}

pub fn wrap(program: &Path, mut launch: Launch, view: &View, scratch: &Path) -> io::Result<Launch> {
    let mut args: Vec<OsString> = isolation().map(Into::into).collect();
    if view.has_network {
        args.push("--share-net".into());
    }
    let mut add = |option: &str, paths: &[&Path]| {
        args.push(option.into());
        args.extend(paths.iter().map(|path| path.as_os_str().to_owned()));
    };
    for (number, (path, access)) in view.rules.iter().enumerate() {
        match access {
            Access::Read => add("--ro-bind", &[path, path]),
            Access::Write => add("--bind", &[path, path]),
            Access::Scratch => add("--tmpfs", &[path]),
            _ if path.is_dir() => add("--tmpfs", &[path]),
            // It is mounted without the right to use devices, so opening it is refused.
            Access::Hidden => add("--ro-bind", &[Path::new("/dev/null"), path]),
            Access::Replaced(text) => {
                let copy = scratch.join(number.to_string());
                fs::write(&copy, text)?;
                add("--ro-bind", &[&copy, path]);
            }
            Access::HiddenFromGitToo => {
                let stand_in = look_alike(path, &scratch.join(number.to_string()));
                add("--ro-bind", &[stand_in.as_deref().unwrap_or(Path::new("/dev/null")), path]);
            }
        }
    }
    view.missing_links().for_each(|(name, real)| add("--symlink", &[real, name]));
    add("--dev", &[Path::new("/dev")]);
    add("--proc", &[Path::new("/proc")]);
    // Last, since there may be mounts to make within them.
    let hidden = view
        .rules
        .iter()
        .filter(|(path, access)| **access == Access::Hidden && path.is_dir())
        .map(|(path, _)| path.as_path());
    let root = Some(Path::new("/")).filter(|root| !view.is_visible(root));
    hidden.chain(root).for_each(|folder| add("--remount-ro", &[folder]));
    add("--chdir", &[&launch.folder]);
    args.extend(INIT.iter().chain([&launch.program.as_str()]).map(Into::into));
    args.append(&mut launch.args);
    launch.env.insert("TMPDIR".into(), "/tmp".into());
    if view.rules.values().any(|access| *access == Access::HiddenFromGitToo) {
        judge_files_by_size_and_age(&mut launch.env);
    }
    Ok(Launch { program: program.to_string_lossy().into(), args, is_bubblewrap: true, ..launch })
}

/// An unreadable file of zeros, in which Git sees no change.
fn look_alike(original: &Path, path: &Path) -> io::Result<PathBuf> {
    let original = fs::metadata(original)?;
    let file = File::create(path)?;
    file.set_len(original.len())?;
    file.set_modified(original.modified()?)?;
    file.set_permissions(Permissions::from_mode(original.permissions().mode() & 0o100))?;
    if geteuid().is_root() {
        std::os::unix::fs::fchown(&file, Some(NOBODY), None)?;
    }
    Ok(path.into())
}

fn judge_files_by_size_and_age(env: &mut BTreeMap<String, String>) {
    let first: usize = env.get("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
    for (number, (key, value)) in (first..).zip([("core.checkStat", "minimal"), ("core.trustctime", "false")]) {
        env.insert(format!("GIT_CONFIG_KEY_{number}"), key.into());
        env.insert(format!("GIT_CONFIG_VALUE_{number}"), value.into());
        env.insert("GIT_CONFIG_COUNT".into(), (number + 1).to_string());
    }
}
