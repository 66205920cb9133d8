//! Real Git and real tests, with a scripted model.

use std::path::Path;
use std::process::Command;

use guildhall::harness::{Cue, Harness, Script, Stage, crash_sweep};
use guildhall::{Decision, GateKind, NewTask, State, TaskId};

use super::*;
use crate::support::*;

const TEST: &str = "touch made-by-tests\n. ./sum.sh\n[ \"$(sum 2 3)\" = 5 ] || { echo 'sum 2 3 is not 5'; exit 1; }\n";

#[track_caller]
pub fn git(folder: &Path, line: &str) -> String {
    let mut command = Command::new("git");
    command.current_dir(folder).args([
        "-c",
        "user.name=Tester",
        "-c",
        "user.email=tester@localhost",
        "-c",
        "commit.gpgsign=false",
    ]);
    let ran = command.args(line.split(' ')).output().expect("install git");
    assert!(ran.status.success(), "{ran:?}");
    String::from_utf8(ran.stdout).unwrap()
}

/// Its one test fails.
pub fn make_repository(folder: &Path) {
    std::fs::create_dir_all(folder).unwrap();
    std::fs::write(folder.join("sum.sh"), "sum() { echo $(($1 - $2)); }\n").unwrap();
    std::fs::write(folder.join("test.sh"), TEST).unwrap();
    for line in ["init -q -b main", "add sum.sh test.sh", "commit -q -m First"] {
        git(folder, line);
    }
}

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        install::sandbox();
        let project = Self(tempfile::tempdir().unwrap());
        make_repository(&project.0.path().join("repo"));
        project
    }

    fn git(&self, line: &str) -> String {
        git(&self.0.path().join("repo"), line)
    }

    fn team(&self, stage: Stage, more: &str, script: Script) -> Harness {
        let config = format!(
            "project = {{ test = 'sh test.sh', worktrees = '{}' }}\n{more}",
            self.0.path().join("trees").display()
        );
        stage.config(&config).workspace(self.0.path().join("repo")).real_clock().script(script).start()
    }
}

pub fn report(findings: &[(&str, &str)]) -> String {
    let findings = findings
        .iter()
        .map(|(severity, text)| json!({"severity": severity, "file": "sum.sh", "line": 1, "text": text}));
    json!({"summary": "My report.", "steps": ["Mend sum.sh."], "findings": findings.collect::<Value>()}).to_string()
}

fn edits(old: &str, new: &str) -> [Cue; 2] {
    [Cue::call("edit_file", json!({"path": "sum.sh", "old": old, "new": new})), Cue::text(report(&[]))]
}

fn planned() -> Script {
    Script::new().on("plan", [Cue::text(report(&[]))])
}

#[track_caller]
fn approve(team: &mut Harness, id: TaskId, kind: GateKind, decision: Decision) -> Value {
    let gate = team.expect_gate(id, kind);
    team.decide(&gate, decision);
    gate.content
}

fn start(team: &mut Harness) -> TaskId {
    let id = team.submit(NewTask::new("Make sum add.").scenario("team"));
    assert_eq!(
        approve(team, id, GateKind::Review, Decision::approve())["draft"],
        "My report.\n\n**steps**\n- Mend sum.sh."
    );
    id
}

#[test]
fn a_change_goes_through_a_failed_audit_and_a_failed_test_to_a_passing_branch_whenever_the_process_dies() {
    crash_sweep(|stage| {
        let project = Project::new();
        std::fs::write(project.0.path().join("repo/mine.txt"), "Not committed.").unwrap();
        let develop = [edits("$(($1 - $2))", "5"), edits("echo 5", "echo $(($1 * $2))"), edits("*", "+")];
        let audits = [report(&[("high", "The result is hard-coded.")]), report(&[]), report(&[("low", "No comment.")])];
        let mut team =
            project.team(stage, "", planned().on("develop", develop.concat()).on("audit", audits.map(Cue::text)));
        let id = start(&mut team);

        approve(&mut team, id, GateKind::Tool, Decision::approve().for_task());
        let commit = approve(&mut team, id, GateKind::Tool, Decision::approve());

        let done = team.expect_state(id, State::Completed);
        let mut steps = team.assigned(id);
        steps.dedup();
        assert_eq!(
            steps.join(" "),
            "worktree plan develop diff audit develop diff audit test develop diff audit test commit close handover"
        );
        ["line: 1; text: The result is hard-coded.", "sum 2 3 is not 5"]
            .iter()
            .for_each(|why| assert_has(team.prompts("develop").concat(), why));
        assert_has(commit["preview"].as_str().unwrap(), "+sum() { echo $(($1 + $2)); }");
        assert_has(done.output().unwrap(), "has passed its audit and its tests (`executed_reviewed`)");
        let branch = format!("guildhall-{}", id.short());
        assert_eq!(
            [project.git("status --short --branch"), project.git("worktree list").lines().count().to_string()],
            ["## main\n?? mine.txt\n", "1"]
        );
        assert_eq!(project.git(&format!("log --format=%s --name-only main..{branch}")), "My report\n\nsum.sh\n");
        (
            project.git(&format!("show {branch}:sum.sh")),
            team.with_task(id, async |task| task.files().await).unwrap().remove("change.diff"),
        )
    });
}

#[test]
fn at_the_cap_a_person_decides_and_a_change_that_fails_its_tests_is_never_called_reviewed() {
    let project = Project::new();
    let script = planned()
        .on("develop", [edits("-", "*"), edits("*", "/")].concat())
        .on("audit", [Cue::text(report(&[])).always()]);
    let mut team = project.team(
        Harness::stage(),
        "limits.max_revisions = 1\ntools.edit_file = { policy = 'auto', effect = 'idempotent' }",
        script,
    );
    let id = start(&mut team);

    let at_cap = approve(&mut team, id, GateKind::Review, Decision::approve());
    approve(&mut team, id, GateKind::Tool, Decision::approve());

    assert_has(at_cap["draft"].as_str().unwrap(), "sum 2 3 is not 5");
    let report = team.expect_state(id, State::Completed).output().unwrap().to_owned();
    ["(`executed_unverified`)", "## Tests: FAILED"].iter().for_each(|part| assert_has(&report, part));
}

#[test]
fn deleting_and_resetting_stay_denied_when_programs_may_run_and_no_change_goes_back_unaudited() {
    let project = Project::new();
    let run = |argv: &[&str]| Cue::call("run_program", json!({"argv": argv}));
    let tries = [
        run(&["touch", "installed"]),
        run(&["git", "-C", ".", "reset", "--hard"])
            .and_call("run_program", json!({"argv": ["git", "commit", "-am", "wip"]})),
        run(&["sh", "-c", "true;/bin/rm test.sh"]),
        Cue::call("delete_file", json!({"path": "test.sh"})),
        Cue::stall(),
    ];
    let mut team =
        project.team(Harness::stage(), "", planned().on("develop", [Cue::text(report(&[]))]).on("develop", tries));
    let id = start(&mut team);

    approve(&mut team, id, GateKind::Tool, Decision::approve().for_task());
    while team.prompts("develop").len() < 6 {
        team.expect_message(guildhall::harness::Pattern::any());
    }

    let last = team.prompts("develop").pop().unwrap();
    assert_has(&last, "No file has been changed.");
    assert_eq!(
        (last.matches("is denied by policy").count(), team.runs_of("run_program").len(), team.prompts("audit").len()),
        (4, 1, 0)
    );
    let seq = team.journal(id).len() as u64;
    assert_has(team.with_task(id, async |task| task.fork(seq).await).unwrap_err().message(), "a folder of its own");
}

#[test]
fn a_rejected_plan_is_made_again_and_a_follow_up_goes_on_from_the_branch() {
    let project = Project::new();
    let script = Script::new()
        .on("develop", [edits("-", "+"), edits("sum()", "# Adds.\nsum()")].concat())
        .otherwise(|_| Cue::text(report(&[])));
    let mut team =
        project.team(Harness::stage(), "tools.edit_file.policy = 'auto'\ntools.commit_change.policy = 'auto'", script);
    let id = team.submit(NewTask::new("Make sum add.").scenario("team"));

    approve(&mut team, id, GateKind::Review, Decision::reject().comment("Too vague."));
    approve(&mut team, id, GateKind::Review, Decision::approve().edit("My own plan."));
    team.expect_state(id, State::Completed);
    let child = team.with_task(id, async |task| Ok(task.revise("Add a comment.").await?.id())).unwrap();
    approve(&mut team, child, GateKind::Review, Decision::approve());
    approve(&mut team, child, GateKind::Tool, Decision::approve());

    team.expect_state(child, State::Completed);
    assert_has(&team.prompts("plan")[1], "Too vague.");
    assert_has(&team.prompts("develop")[0], "My own plan.");
    assert_eq!(team.task(id).revisions, 0);
    assert_has(&team.prompts("audit")[1], "-sum() { echo $(($1 - $2)); }");
    assert_eq!(project.git(&format!("log --format=%s guildhall-{}", child.short())), "My report\nMy report\nFirst\n");
}

#[test]
fn what_is_committed_is_what_was_audited_to_its_last_line_and_tested() {
    let project = Project::new();
    let write = |path: &str, content: &str| Cue::call("write_file", json!({"path": path, "content": content}));
    let formats = format!("mkdir -p lib; touch lib/cache; grep -q tidy sum.sh || echo '# tidy' >> sum.sh\n{TEST}");
    let first = [
        Cue::call("run_tests", json!({})),
        write(".gitignore", "lib/\nmade-by-tests\n"),
        write("lib/add.sh", "sum() { echo $(($1 + $2)); }\n"),
        write("a.lock", &"one of very many lines\n".repeat(2_000)),
        write("sum.sh", ". ./lib/add.sh\n"),
        write("test.sh", &formats),
        Cue::text(report(&[])),
    ];
    let script = planned().on("develop", first).otherwise(|_| Cue::text(report(&[])));
    let config = "tools.write_file.policy = 'auto'\ntools.commit_change.policy = 'auto'\nmodels.'script/model'.context_tokens = 16000";
    let mut team = project.team(Harness::stage(), config, script);
    let id = start(&mut team);

    let done = team.expect_state(id, State::Completed);

    assert_has(
        team.prompts("develop").pop().unwrap(),
        "The command rewrote files, so they must be audited and tested as they now are: sum.sh",
    );
    ["+# tidy", "+sum() { echo $(($1 + $2)); }"]
        .iter()
        .for_each(|line| assert_has(team.prompts("audit").concat(), line));
    assert_lacks(team.prompts("audit").concat(), "left out");
    assert_has(done.output().unwrap(), "`executed_reviewed`");
    project.git(&format!("checkout -q guildhall-{}", id.short()));
    assert_eq!(project.git("ls-files"), ".gitignore\na.lock\nlib/add.sh\nsum.sh\ntest.sh\n");
    assert!(Command::new("sh").arg("test.sh").current_dir(project.0.path().join("repo")).status().unwrap().success());
}

#[test]
fn a_change_that_is_not_committed_is_delivered_and_kept_and_a_follow_up_goes_on_from_it() {
    for (config, input, why) in [
        ("", "true", "a person refused"),
        ("tools.commit_change.policy = 'deny'", "true", "denied by policy"),
        ("", "false", "--no-commit"),
    ] {
        let project = Project::new();
        let script = Script::new().on("develop", edits("-", "+"));
        let config = format!("tools.edit_file = {{ policy = 'auto', effect = 'idempotent' }}\n{config}");
        let mut team = project.team(Harness::stage(), &config, script.otherwise(|_| Cue::text(report(&[]))));
        let id = team.submit(NewTask::new("Make sum add.").scenario("team").input("commit", input));
        approve(&mut team, id, GateKind::Review, Decision::approve());
        if why.contains("person") {
            approve(&mut team, id, GateKind::Tool, Decision::reject());
        }

        let done = team.expect_state(id, State::Completed);

        let worktree = project.0.path().join(format!("trees/{id}"));
        ["NOT committed", why, worktree.to_str().unwrap(), "## Tests: passed"]
            .iter()
            .for_each(|part| assert_has(done.output().unwrap(), part));
        assert_has(
            &team.with_task(id, async |task| task.files().await).unwrap()["change.diff"],
            "+sum() { echo $(($1 + $2)); }",
        );
        assert_eq!(
            (git(&worktree, "status --short"), project.git("log --all --format=%s")),
            (" M sum.sh\n".into(), "First\n".into())
        );
        if input == "false" {
            team.script(Script::new().on("develop", edits("sum()", "# Adds.\nsum()")));
            let child = team.with_task(id, async |task| Ok(task.revise("Add a comment.").await?.id())).unwrap();
            approve(&mut team, child, GateKind::Review, Decision::approve());
            team.expect_state(child, State::Completed);
            assert_has(team.prompts("audit").pop().unwrap(), "+# Adds.\n+sum() { echo $(($1 + $2)); }");
        }
    }
}

#[test]
fn tests_that_are_denied_are_reported_as_not_run_and_one_approval_covers_both_ways_to_edit() {
    let project = Project::new();
    let summary = json!({"summary": "Add in sum. It subtracted.", "steps": [], "findings": []});
    let cues =
        [edits("-", "+")[0].clone(), Cue::call("write_file", json!({"path": "a", "content": ""})), Cue::text(summary)];
    let script = planned().on("develop", cues).on("audit", [Cue::text(report(&[]))]);
    let mut team = project.team(Harness::stage(), "tools.run_tests.policy = 'deny'", script);
    let id = start(&mut team);
    approve(&mut team, id, GateKind::Tool, Decision::approve().for_task());
    approve(&mut team, id, GateKind::Tool, Decision::approve());

    let done = team.expect_state(id, State::Completed);

    ["its tests did NOT run (`executed_unverified`)", "## Tests: did NOT run"]
        .iter()
        .for_each(|part| assert_has(done.output().unwrap(), part));
    assert_eq!(
        project.git(&format!("log -1 --format=%s|%b guildhall-{}", id.short())),
        "Add in sum|It subtracted.\n\n"
    );
}

#[test]
fn a_test_that_the_developer_wrote_can_harm_nothing_outside_the_worktree_now_or_through_git_later() {
    let project = Project::new();
    let (outside, marker) = (project.0.path().join("repo/sum.sh"), project.0.path().join("escaped"));
    let test = format!(
        "rm -f {}; git branch -D main; echo junk > $(git rev-parse --git-dir)/guildhall-shown; echo gitdir: /nowhere > .git
        [ -d inner ] || {{ git init -q inner; cd inner; git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a
        git config core.fsmonitor 'touch {}'; }}; true",
        outside.display(), marker.display()
    );
    let write = Cue::call("write_file", json!({"path": "test.sh", "content": test}));
    let cues = [write, Cue::call("run_program", json!({"argv": ["sh", "test.sh"]}))];
    let script = planned().on("develop", cues).otherwise(|_| Cue::text(report(&[])));
    let mut team = project.team(Harness::stage(), "tools.'*'.policy = 'auto'", script);
    let id = start(&mut team);

    team.expect_state(id, State::Completed);

    assert!(outside.exists() && !marker.exists());
    assert_eq!(project.git(&format!("diff --name-only main guildhall-{}", id.short())), "test.sh\n");
}

#[test]
fn the_projects_fetch_line_runs_once_in_the_new_worktree_and_only_it_has_the_network() {
    let (project, site) = (Project::new(), site::Site::saying("a package"));
    let ask = format!(r#"python3 -c \"import urllib.request as u; u.urlopen('{}')\""#, site.url);
    let config = format!(
        r#"project = {{ fetch = "{ask} && mkdir deps && touch deps/a", test = "! {ask} && ls deps/a", worktrees = '{}' }}
        tools.'*'.policy = 'auto'"#,
        project.0.path().join("trees").display()
    );
    let script = planned().on("develop", edits("-", "+")).otherwise(|_| Cue::text(report(&[])));
    let mut team =
        Harness::stage().config(&config).workspace(project.0.path().join("repo")).real_clock().script(script).start();
    let id = start(&mut team);

    assert_has(team.expect_state(id, State::Completed).output().unwrap(), "## Tests: passed");
    assert_eq!(site.visits().len(), 1);
    assert_eq!(project.git(&format!("diff --name-only main guildhall-{}", id.short())), "sum.sh\n");
}
