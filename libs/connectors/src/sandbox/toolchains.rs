//! What ordinary work needs outside its workspace: the system, and the toolchains and caches of the home folder.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use guildhall_tools::credentials;

use super::{Access, Job, View};
use crate::programs::Launch;

/// Each names the folder of a toolchain. Every child process inherits them.
pub const TOOLCHAIN_VARIABLES: [&str; 9] = [
    "CARGO_HOME",
    "RUSTUP_HOME",
    "PYENV_ROOT",
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "NVM_DIR",
    "VOLTA_HOME",
    "JAVA_HOME",
    "GOROOT",
];

const SYSTEM: &str = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix /gnu /run/current-system
    /home/linuxbrew/.linuxbrew /System /Library /Applications";

/// These and the next three lists are relative to the home folder.
const TOOLCHAINS: &str = ".cargo/bin .rustup .pyenv .virtualenvs .local/bin .local/lib .local/pipx .local/share/pipx
    .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs .cache/pypoetry/virtualenvs .conda/envs
    miniconda3 anaconda3 miniforge3 micromamba .nvm .volta .local/share/fnm .bun/bin .deno/bin .cache/node
    .cache/ms-playwright .asdf .tool-versions .local/share/mise .sdkman .gradle/wrapper .m2/wrapper go/bin .rbenv .rvm
    .gem/ruby .dotnet .config/git/ignore .config/git/attributes .gitignore_global";

/// Fetching dependencies may write these.
const CACHES: &str = ".cargo/registry .cargo/git .npm/_cacache .cache/yarn .yarn/berry/cache .local/share/pnpm/store
    .bun/install .cache/pip .cache/uv go/pkg .m2/repository .gradle/caches .nuget/packages";

/// These tools build from their caches, so a first fetch makes them. The others install into the workspace.
const NEEDED_CACHES: [(&str, &str); 4] = [
    ("cargo", ".cargo/registry .cargo/git"),
    ("go", "go/pkg"),
    ("mvn", ".m2/repository"),
    ("dotnet", ".nuget/packages"),
];

/// Shown without their secrets.
const SETTINGS: &str = ".gitconfig .config/git/config .cargo/config.toml .cargo/config .npmrc .yarnrc .yarnrc.yml
    .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/mise/config.toml .config/go/env";

/// The commands that fetch dependencies, with commas between them.
const FETCHES: &str =
    "cargo fetch, cargo add, cargo update, cargo vendor, cargo generate-lockfile, npm ci, npm install,
    npm i, npm update, pnpm install, pnpm add, yarn install, yarn add, bun install, bun add, pip install, pip download,
    python -m pip install, uv sync, uv add, uv lock, uv pip install, poetry install, poetry add, go mod download,
    go mod tidy, go get, bundle install, composer install, dotnet restore, mvn dependency:go-offline";

pub fn fetches(argv: &[String]) -> bool {
    let Some((program, args)) = argv.split_first() else { return false };
    // `.venv/bin/pip3.12` is `pip`.
    let name = program
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == '.');
    let words: Vec<&str> = [name].into_iter().chain(args.iter().map(String::as_str)).collect();
    FETCHES.split(',').any(|line| words.starts_with(&line.split_whitespace().collect::<Vec<_>>()))
}

pub fn show(view: &mut View, launch: &mut Launch, job: &Job) {
    let line = format!("{} {}", launch.program, launch.args.join(" ".as_ref()).display());
    let env = &mut launch.env;
    // pip would otherwise install into the home folder that ends with it, and report success.
    env.entry("PIP_USER".into()).or_insert("false".into());
    SYSTEM.split_whitespace().for_each(|folder| view.read(folder.as_ref()));
    hide_private_files(view, Path::new("/etc"));
    view.scratch(Path::new("/tmp"));
    if view.has_network {
        // It is often a link into `/run`.
        view.read(Path::new("/etc/resolv.conf"));
    } else {
        // They then make do with their caches, and do not wait for a server.
        for name in ["CARGO_NET_OFFLINE", "UV_OFFLINE", "npm_config_offline"] {
            env.entry(name.into()).or_insert("true".into());
        }
    }
    let home = env.get("HOME").map(PathBuf::from).unwrap_or_default();
    view.scratch(&home);
    let cargo_home = env.get("CARGO_HOME").map_or(home.join(".cargo"), PathBuf::from);
    let in_home = |list: &'static str| {
        let place = |name: &str| name.strip_prefix(".cargo/").map_or(home.join(name), |rest| cargo_home.join(rest));
        list.split_whitespace().map(place).filter(|path| path.is_absolute()).collect::<Vec<_>>()
    };
    let of_variables =
        TOOLCHAIN_VARIABLES.iter().filter(|name| **name != "CARGO_HOME").filter_map(|name| env.get(*name));
    let on_path = env.get("PATH").into_iter().flat_map(std::env::split_paths).map(|folder| with_its_libraries(&folder));
    let named = job.named.iter().flat_map(|file| {
        [file.clone(), file.parent().filter(|bin| bin.ends_with("bin")).map(with_its_libraries).unwrap_or_default()]
    });
    for place in in_home(TOOLCHAINS).into_iter().chain(of_variables.map(PathBuf::from)).chain(on_path).chain(named) {
        // An earlier command may have made a path in the workspace a link to anywhere.
        if !place.starts_with(job.workspace) && place.canonicalize().is_ok_and(|real| is_fit_to_show(&real, &home)) {
            view.read(&place);
        }
    }
    for file in in_home(SETTINGS).iter().filter(|file| !file.starts_with(job.workspace)) {
        view.read(file);
        view.strip_secrets(file);
    }
    for (_, caches) in
        NEEDED_CACHES.iter().filter(|(tool, _)| job.fetches && line.split([' ', '/']).any(|word| word == *tool))
    {
        in_home(caches)
            .iter()
            .filter(|cache| !cache.starts_with(job.workspace))
            .for_each(|cache| drop(fs::create_dir_all(cache)));
    }
    for cache in in_home(CACHES).iter().filter(|cache| !cache.starts_with(job.workspace)) {
        if job.fetches {
            view.write(cache);
        } else if !cache.ends_with("uv") {
            // uv cannot work with a cache that it may not write, and makes an empty one instead.
            view.read(cache);
        }
    }
    // `CARGO_HOME` may lie within the system.
    for name in ["credentials.toml", "credentials"] {
        view.hide(&cargo_home.join(name), Access::Hidden);
    }
}

/// A folder of programs, or the installation that it belongs to, such as a virtual environment.
fn with_its_libraries(bin: &Path) -> PathBuf {
    let is_an_installation = |prefix: &&Path| {
        // A project may have a `bin` and a `lib` too.
        let has_libraries = bin.ends_with("bin") && prefix.join("lib").is_dir() && !prefix.join(".git").exists();
        let holds_more =
            prefix.ends_with(".local") || prefix.parent().is_none() || Some(*prefix) == std::env::home_dir().as_deref();
        (has_libraries || bin.ends_with("shims")) && !holds_more
    };
    bin.parent().filter(is_an_installation).unwrap_or(bin).into()
}

fn is_fit_to_show(real: &Path, home: &Path) -> bool {
    let holds = |folder: &Path| folder.canonicalize().is_ok_and(|folder| folder.starts_with(real));
    !holds(home) && !holds(Path::new("/tmp")) && !credentials::is_named_so(real)
}

/// Hides what not everybody may read. Guildhall may run as its owner, as root often does in a container.
fn hide_private_files(view: &mut View, folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        // Most entries are links, which need no look.
        let Some(found) = entry.file_type().ok().filter(|kind| !kind.is_symlink()).and_then(|_| entry.metadata().ok())
        else {
            continue;
        };
        if found.permissions().mode() & 0o004 == 0 {
            view.hide(&entry.path(), Access::Hidden);
        } else if found.is_dir() {
            hide_private_files(view, &entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_package_managers_own_commands_fetch() {
        let fetches = |line: &str| super::fetches(&line.split_whitespace().map(Into::into).collect::<Vec<_>>());
        for line in ["cargo fetch", "npm ci --omit dev", ".venv/bin/pip3.12 install six", "python3 -m pip install -e ."]
        {
            assert!(fetches(line), "{line}");
        }
        for line in ["", "cargo", "cargo test", "npm init", "sh -c npm install", "python3 install.py"] {
            assert!(!fetches(line), "{line}");
        }
    }
}
