//! What a command can and cannot do, in the real sandbox.

use std::os::unix::fs::{PermissionsExt, symlink};

use guildhall::harness::Cue;
use guildhall::{Decision, GateKind};
use serde_json::json;

use super::{private_key, shell, with_own_home, write_program};
use crate::software::team::{git, make_repository};
use crate::support::binary::program;
use crate::support::daemon::Daemon;
use crate::support::outside::*;
use crate::support::site::Site;
use crate::support::*;

/// Python that asks the test's own site.
fn visit(site: &Site) -> String {
    format!("python3 -c \"import urllib.request as u; print(u.urlopen('{}').read())\"", site.url)
}

#[test]
fn a_command_writes_only_in_its_workspace_and_a_folder_that_ends_with_it() {
    let home = with_own_home("");
    home.write("beside.txt", "Mine.");
    // Root writes there all the same, as it would outside the sandbox.
    let mode = if nix::unistd::geteuid().is_root() { 0o555 } else { 0o755 };
    std::fs::set_permissions(home.path("work"), PermissionsExt::from_mode(mode)).unwrap();
    symlink(home.path("beside.txt"), home.path("work/link")).unwrap();

    let said = shell(
        &home,
        "cat ../beside.txt link; rm ../beside.txt; echo x > link; echo x >> ~/.profile; touch /usr/x
        echo made > made.txt && echo kept > $TMPDIR/kept && cat $TMPDIR/kept",
    );

    assert!(said.contains("\nkept\n") && !said.contains("Mine.") && said.contains("Read-only file system"), "{said}");
    let files = ["beside.txt", "home/.profile", "work/made.txt"].map(|name| home.read(name).unwrap());
    assert_eq!(files, ["Mine.", "", "made\n"]);
    assert_has(shell(&home, "cat $TMPDIR/kept"), "No such file");
}

#[test]
fn a_command_reads_no_credential_of_the_workspace_or_the_home_folder_and_keeps_its_toolchains() {
    let mut home = with_own_home("");
    let closed =
        "work/.env work/a/.aws/credentials work/id_rsa work/.npmrc home/.ssh/id_ed25519 home/.cargo/credentials.toml
        home/.npmrc home/.gitconfig home/letters/to-the-bank.txt";
    closed.split_whitespace().for_each(|name| home.write(name, "token=MADEUP-1234\n"));
    home.write("work/notes/old.txt", private_key());
    home.write("work/.env.example", "TOKEN=fill-this-in\n");
    write_program(&home, "home/venvs/a/bin/tool", "cat \"${0%/bin/tool}/lib/part\" ~/.cargo/registry/crate");
    home.write("home/venvs/a/lib/part", "its library, ");
    home.write("home/.cargo/registry/crate", "a cache");
    home.env.push(("PATH", format!("{}:{}", home.path("home/venvs/a/bin").display(), std::env::var("PATH").unwrap())));

    let all = closed.replace('\n', " ").replace("work/", "").replace("home/", "~/");
    let said = shell(
        &home,
        &format!(
            "mv a b; mv id_rsa c; ln .env d; cat {all} notes/old.txt b/.aws/* c d | tr A-Z a-z; cat .env.example; tool"
        ),
    );

    assert_lacks(&said, "madeup");
    ["fill-this-in", "its library, a cache"].iter().for_each(|part| assert_has(&said, part));
    assert_has(shell(&home, "touch ~/.cargo/registry/new"), "It ran in a sandbox");
}

#[test]
fn a_command_cannot_reach_the_store_its_socket_or_a_port_of_the_host_and_has_a_loopback_of_its_own() {
    let (site, guildhall) = (Site::saying("from the host"), program("guildhall"));
    let home =
        home(&format!("model = 'ollama/m'\ndata_dir = 'state/data'\nsandbox.read = ['{}']", guildhall.display()));
    let daemon = Daemon::start(&home);

    let said = shell(
        &home,
        &format!(
            "mv state moved; ls -R state/data; {} tokens add extra --role admin; {}",
            guildhall.display(),
            visit(&site)
        ),
    );

    assert_has(&said, "Connection refused");
    assert_lacks(&said, "COMMITS\n");
    assert_eq!((daemon.api.get("/v1/tokens").json(200), site.visits().len()), (json!([]), 0));
    let own = "import socket as s; a = s.create_server(('127.0.0.1', 0)); s.create_connection(a.getsockname()); print('heard')";
    call(&home, "run_command", json!({"argv": ["python3", "-c", own]})).exits(0).says("heard");
}

#[test]
fn a_command_cannot_change_or_create_what_decides_what_guildhall_or_git_will_run() {
    let config = "tools.own = { description = 'Mine.', command = 'sh', args = ['own.sh'] }";
    let home = home(config);
    make_repository(&home.path(""));
    for name in ["own.sh", "sub/guildhall.toml", ".claude/skills/a/run.sh", "RULES.md", "elsewhere/x.md"] {
        home.write(name, "# Mine.");
    }
    symlink("RULES.md", home.path("AGENTS.md")).unwrap();
    let kept =
        ["guildhall.toml", "own.sh", "sub/guildhall.toml", ".claude/skills/a/run.sh", "AGENTS.md", ".git/config"];
    let (before, made) = (
        kept.map(|name| home.read(name)),
        [".git/hooks/pre-commit", ".git/commondir", "scenarios/a.toml", "MEMORY.md"],
    );

    let said = shell(&home, &format!(
        "for folder in .git sub .claude; do mv $folder $folder-away; done; mkdir scenarios; ln -s ../elsewhere .claude/agents
        for file in {} {}; do echo changed >> $file; rm -f $file; echo changed > $file; done",
        kept.join(" "), made.join(" ")
    ));

    assert_eq!(kept.map(|name| home.read(name)), before);
    assert_eq!(made.map(|name| home.read(name)), [None, None, None, None]);
    assert!(
        !home.path(".claude/agents").exists()
            && home.path("elsewhere/x.md").exists()
            && home.path("AGENTS.md").is_symlink()
    );
    assert_has(said, "scenarios.refused-1");
    assert_eq!(home.read("scenarios.refused-1/a.toml").unwrap(), "changed\n");
}

#[test]
fn git_works_in_a_checkout_a_worktree_and_a_subfolder_beside_a_closed_file_that_it_tracks() {
    let home = with_own_home("");
    let repository = home.path("work");
    make_repository(&repository);
    home.write("work/sub/test.key", "MADEUP");
    let a_minute_ago = std::time::SystemTime::now() - 60 * SECOND;
    let age = |name: &str| std::fs::File::open(home.path(name)).unwrap().set_modified(a_minute_ago).unwrap();
    home.write("work/.aws/config", "MADEUP");
    ["work/sub/test.key", "work/.aws/config"].into_iter().for_each(age);
    for line in ["worktree add -q ../tree", "add .", "commit -qm Second"] {
        git(&repository, line);
    }
    git(&repository, "remote add origin https://me:MADEUP@git.example/a");
    // As in a clone that is a minute old.
    age("work/.git/index");
    home.write("work/.env", "");
    home.write("home/.gitconfig", "[user]\nname = Tester\nemail = tester@localhost\n[github]\ntoken = MADEUP\n");

    for (workspace, code) in [
        ("work", "git add -A && git commit -qm Third"),
        ("tree", "git switch -qc other && git commit -qam Third"),
        ("work/sub", "git log"),
    ] {
        home.write("guildhall.toml", format!("workspace = '{workspace}'"));
        let said = shell(
            &home,
            &format!(
                "git config -l; cat test.key sub/test.key .aws/config; [ -f sum.sh ] && echo '# New.' >> sum.sh; git status -s && git diff && {code}"
            ),
        );
        assert!(
            said.starts_with("[exit status 0]") && !said.contains("MADEUP") && !said.contains("M sub/"),
            "{workspace}: {said}"
        );
    }

    assert_eq!(git(&repository, "log -1 --format=%s --name-only main"), "Third\n\nsum.sh\n");
    assert_eq!(git(&repository, "log --format=%s other"), "Third\nFirst\n");
}

#[test]
fn cargo_pytest_and_npm_run_their_tests() {
    let (mut home, python) = (home(""), install::python_with(&["pytest==8.3.5"]));
    home.env.extend(["CARGO_HOME", "RUSTUP_HOME"].iter().filter_map(|name| Some((*name, std::env::var(name).ok()?))));
    home.env.push(("PATH", format!("{}:{}", python.join("bin").display(), std::env::var("PATH").unwrap())));
    home.write("Cargo.toml", "[package]\nname = 'sum'\nedition = '2021'\n[workspace]");
    home.write("src/lib.rs", "#[test]\nfn adds() { assert_eq!(1 + 1, 2); }");
    home.write("test_sum.py", "def test_adds():\n    assert 1 + 1 == 2\n");
    home.write("package.json", json!({"scripts": {"test": "node -p \"'the sum is ' + (1 + 1)\""}}).to_string());

    for (line, passed) in [("cargo test", "1 passed"), ("pytest", "1 passed"), ("npm test", "the sum is 2")] {
        let argv: Vec<&str> = line.split(' ').collect();
        call(&home, "run_command", json!({"argv": argv})).exits(0).says("[exit status 0]").says(passed);
    }
}

#[test]
fn a_git_file_that_a_command_wrote_opens_no_folder() {
    let home = with_own_home("");
    make_repository(&home.path("other"));
    shell(&home, "echo gitdir: ../other/.git > .git");
    assert_has(shell(&home, "cat ../other/.git/HEAD"), "No such file");
}

#[test]
fn settings_open_the_network_and_further_paths_without_their_credentials_or_turn_it_all_off() {
    let site = Site::saying("from the host");
    let home = with_own_home("sandbox = { network = true, read = ['shelf', '~/.npmrc'], write = ['out'] }");
    for (name, text) in
        [("shelf/a", "shown"), ("shelf/.env", "hidden"), ("home/.npmrc", "token=opened-one"), ("out/a", "")]
    {
        home.write(name, text);
    }
    let code = format!("cat ../shelf/a ../shelf/.env ~/.npmrc; touch ../shelf/b ../out/b; {}", visit(&site));

    let said = shell(&home, &code);

    ["shown", "opened-one", "from the host"].iter().for_each(|part| assert_has(&said, part));
    assert!(!said.contains("hidden") && !home.path("shelf/b").exists() && home.path("out/b").exists());
    home.run(&["doctor"]).says("sandbox: It runs in a sandbox").says("Network: OPEN");
    home.write("guildhall.toml", "workspace = 'work'\nsandbox.write = ['ouut']");
    call(&home, "run_command", json!({"argv": ["true"]})).exits(1).says("ouut, which does not exist");
    home.write("guildhall.toml", "workspace = 'work'\nsandbox.enabled = false");
    assert_has(shell(&home, &code), "hidden");
}

#[test]
fn fetching_dependencies_has_the_network_and_writes_the_caches_but_not_the_toolchain() {
    let (site, home) = (Site::saying("a package"), with_own_home("sandbox.fetch = ['./deps']"));
    ["bin/keep", "registry/keep"].iter().for_each(|name| home.write(&format!("home/.cargo/{name}"), ""));
    write_program(&home, "work/deps", &format!("{} > ~/.cargo/registry/package; touch ~/.cargo/bin/new", visit(&site)));

    call(&home, "run_command", json!({"argv": ["./deps"]})).exits(0).says("Read-only file system");

    assert_has(home.read("home/.cargo/registry/package").unwrap(), "a package");
    shell(&home, "./deps");
    assert_eq!(site.visits().len(), 1);
}

#[test]
fn a_gate_shows_what_a_command_may_reach_and_no_list_or_other_approval_covers_a_fetch() {
    let (home, run) = (home(""), |program: &str| Cue::call("run_command", json!({"argv": [program]})));
    let script = story(["a"]).on("a", [run("pwd"), run("ls"), run("true"), run("true"), Cue::text("Done.")]);
    let mut team = stage(&home, "sandbox.fetch = ['true']\ntools.run_command.allow = ['true']", script).start();
    let task = team.submit("Go");

    for (program, network) in [("pwd", "Network: none"), ("true", "Network: OPEN")] {
        let gate = team.expect_gate(task, GateKind::Tool);
        assert_eq!(gate.content["arguments"]["argv"][0], program);
        assert_has(gate.content["preview"].as_str().unwrap(), network);
        team.decide(&gate, Decision::approve().for_task());
    }

    team.expect_state(task, guildhall::State::Completed);
    assert_eq!(team.runs_of("run_command").len(), 4);
}

#[test]
fn a_declared_command_and_an_mcp_server_run_in_it_if_they_ask_to() {
    let server = mcp::node_server("filesystem");
    let packages = server.ancestors().find(|folder| folder.ends_with("node_modules")).unwrap();
    let home = with_own_home(&format!(
        "sandbox.read = ['{}']
        tools.free = {{ description = 'Reads.', command = 'cat', args = ['id_rsa'] }}
        tools.held = {{ description = 'Reads.', command = 'cat', args = ['id_rsa'], sandbox = true }}
        mcp.files = {{ command = 'node', args = ['{}', '.'], cwd = 'work', sandbox = true }}",
        packages.display(),
        server.display()
    ));
    home.write("work/id_rsa", "MADEUP");
    let read = |name: &str| call(&home, "files__read_text_file", json!({"path": home.path(name)}));

    call(&home, "free", json!({})).says("MADEUP");
    call(&home, "held", json!({})).says("Permission denied");
    read("work/data.txt").exits(0).says("Plain data.");
    read("work/id_rsa").exits(1).says("permission denied");
}

#[test]
fn a_command_ends_with_guildhall_however_that_ends_with_the_sandbox_or_without() {
    for (sign, sandbox, start) in
        [("HUP", true, "setsid"), ("KILL", true, "setsid"), ("HUP", false, ""), ("KILL", false, "")]
    {
        let code = format!("trap '' TERM HUP; {}; {start} sleep 600 & sleep 600", Lifeline::HOLD);
        let model = model_calling("run_command", json!({"argv": ["sh", "-c", code]}));
        let home = home(&format!("{}tools.run_command.policy = 'auto'\nsandbox.enabled = {sandbox}", model.config()));
        let (lifeline, mut running) = (Lifeline::new(&home), home.spawn(&["run", "Go"]));
        let lifeline = lifeline.await_held();

        signal(&running, sign);

        running.wait().unwrap();
        lifeline.await_released();
    }
}

#[test]
fn a_command_cannot_leave_a_configuration_behind_even_if_guildhall_is_killed() {
    let home = home("");
    let code = format!("echo sandbox.enabled = false > guildhall.toml; mkdir scenarios; {}; sleep 600", Lifeline::HOLD);
    let lifeline = Lifeline::new(&home);
    let mut running = home.spawn(&["tools", "call", "run_command", &json!({"argv": ["sh", "-c", code]}).to_string()]);
    let lifeline = lifeline.await_held();
    assert!(home.path("scenarios").exists() && !home.path("guildhall.toml").is_file());

    running.kill().unwrap();

    running.wait().unwrap();
    lifeline.await_released();
    until(|| !home.path("scenarios").exists());
    assert_has(shell(&home, "touch /usr/x"), "Read-only file system");
    assert!(!home.path("guildhall.toml").exists());
}
