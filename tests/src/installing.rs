//! The three ways to get Guildhall, each from the last commit and outside the checkout. `.ci/install` runs this.

use std::path::{Path, PathBuf};
use std::process::Command;

use guildhall_bench::{GOAL, final_draft};

use crate::support::binary::{Home, Ran, repository};
use crate::support::daemon::{Api, client};
use crate::support::server::{self, Server};
use crate::support::*;

/// Unoptimised, and with one folder for what the three have in common.
fn cargo(folder: &Path, arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).args(arguments.split(' '));
    cargo.env("CARGO_TARGET_DIR", built()).env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0");
    cargo
}

fn built() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("installing")
}

#[track_caller]
fn succeed(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

fn git_url() -> String {
    format!("file://{}", repository().display())
}

/// With the prompts, scenarios and console that are inside it.
fn does_the_main_job(binary: &Path) {
    let model = Server::standard();
    let home = Home::new(&model.config());
    let run = |arguments: &[&str]| Ran::of(home.command(binary).args(arguments).spawn().unwrap()).exits(0);
    assert_eq!(run(&["run", GOAL, "--out", "report.docx"]).out.trim(), final_draft());
    run(&["init", "--pack", "grocer"]);
    run(&["scenarios", "check"]);
    assert_has(run(&["scenarios"]).out, "last_stock_push");

    let daemon = daemon::Daemon::of_program(binary, &home, Some(daemon::ADMIN), "127.0.0.1:0");
    let Api { url, .. } = &daemon.api;
    let page =
        reqwest::blocking::Client::builder().no_proxy().build().unwrap().get(url).send().unwrap().text().unwrap();
    let style = page.split("href=\"").find(|link| link.split('"').next().unwrap().contains(".css")).unwrap();
    let style = format!("{url}/{}", style.split('"').next().unwrap().trim_start_matches(['.', '/']));
    assert_has(client().get(style).send().unwrap().text().unwrap(), "font");
}

#[test]
#[ignore = "builds everything again"]
fn the_binary_installs_from_the_packages() {
    let (sources, root) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    succeed(Command::new("git").args(["clone", "--quiet", &git_url(), "clone"]).current_dir(&sources));
    let _ = std::fs::remove_dir_all(built().join("package"));
    let unpublished = "--exclude guildhall-tests --exclude guildhall-bench --exclude guildhall-fuzz";
    succeed(&mut cargo(
        &sources.path().join("clone"),
        &format!("package --workspace --locked --no-verify {unpublished}"),
    ));
    std::fs::remove_dir_all(sources.path().join("clone")).unwrap();

    // In place of a registry, each package stands for its name.
    let version = env!("CARGO_PKG_VERSION");
    let mut install = cargo(sources.path(), &format!("install --debug --locked --path guildhall-cli-{version} --root"));
    install.arg(root.path());
    for package in built().join("package").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let file = package.file_name().unwrap().to_str().unwrap();
        let Some(name) = file.strip_suffix(&format!("-{version}.crate")) else { continue };
        succeed(Command::new("tar").arg("-xf").arg(&package).current_dir(&sources));
        let folder = sources.path().join(format!("{name}-{version}"));
        assert!(folder.join("LICENSE").exists() && package.metadata().unwrap().len() < 10_000_000, "{name}");
        if name != "guildhall-cli" {
            install.args(["--config", &format!("patch.crates-io.{name}.path = '{}'", folder.display())]);
        }
    }
    succeed(&mut install);
    drop(sources);

    does_the_main_job(&root.path().join("bin/guildhall"));
}

#[test]
#[ignore = "builds everything again"]
fn the_binary_installs_from_git() {
    let root = tempfile::tempdir().unwrap();

    succeed(cargo(root.path(), "install --debug --locked --root . guildhall-cli --git").arg(git_url()));

    does_the_main_job(&root.path().join("bin/guildhall"));
}

#[test]
#[ignore = "builds everything again"]
fn a_new_crate_depends_on_the_library_by_git_and_runs_the_readmes_example() {
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let example = readme.split("```rust,no_run\n").nth(1).unwrap().split("```").next().unwrap();
    let mut home = Home::new("");
    succeed(&mut cargo(&home.path(""), "init --vcs none --name newcomer"));
    for line in readme.lines().filter_map(|line| line.strip_prefix("cargo add ")) {
        succeed(&mut cargo(&home.path(""), &format!("add {}", line.replace("REPOSITORY", &git_url()))));
    }
    home.write("src/main.rs", example);
    succeed(&mut cargo(&home.path(""), "build"));

    let model = Server::start(|request| {
        // The stand-in speaks only Chat Completions, and `openai` tries Responses first.
        if request["path"] == "/v1/responses" {
            return server::raw(404, &[], "Not Found");
        }
        let (mut request, prompt) = (request.clone(), request["messages"][0].to_string());
        let roles = ["Planner", "Executor", "Writer", "Reviewer"];
        request["model"] =
            roles.iter().find(|role| prompt.contains(&format!("You are the {role}"))).unwrap().to_lowercase().into();
        server::standard(&request)
    });
    home.env.extend([("OPENAI_BASE_URL", model.url.clone()), ("OPENAI_API_KEY", "a-key-for-the-stand-in".into())]);
    let ran = Ran::of(home.command(built().join("debug/newcomer")).spawn().unwrap());

    assert_eq!(ran.exits(0).out.trim(), final_draft());
    assert_has(model.requests()[0].to_string(), "List a quarter's incidents.");
}
