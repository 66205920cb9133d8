use std::path::Path;
use std::time::Duration;

use guildhall::{CostQuery, ErrorKind, Purge, State};
use guildhall_bench::GOAL;
use serde_json::json;

use super::{answering, echoing, note, question};
use crate::support::binary::{self, Home, Ran};
use crate::support::daemon::Daemon;
use crate::support::server::{self, Server};
use crate::support::stored::{files_hold, holds};
use crate::support::*;

const MARKER: &str = "ZEBRAFISH7731";
const DAY: Duration = Duration::from_secs(86_400);

fn total(home: &Home) -> serde_json::Value {
    home.run(&["costs", "--json"]).exits(0).json()["total"].take()
}

#[test]
fn after_purge_and_compact_the_marker_is_nowhere_the_totals_stand_and_the_others_replay() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    let query = "steps = [{ id = 'rows', description = 'Look.', tool = 'sql_query', arguments = { sql = 'select * from people' } },
        { id = 'write', role = 'writer', description = 'Write.', depends_on = ['rows'] }]";
    home.write(
        "scenarios/note.toml",
        format!("description = 'A note.'\nreview.by_model = false\nfigures = 'off'\n{query}"),
    );
    let outside = Home::new("");
    outside.write("people.csv", format!("name,age\n{MARKER},31\n"));
    let daemon = Daemon::start(&home);
    home.run(&["run", GOAL]).exits(0);
    let (label, file) = (format!("customer={MARKER}"), outside.path("people.csv"));
    home.run(&[
        "run",
        "--scenario",
        "note",
        &format!("About {MARKER}"),
        "--label",
        &label,
        "--attach",
        file.to_str().unwrap(),
    ])
    .exits(0);
    let marked = home.task_id();
    home.run(&["revise", &marked, "Shorter."]).exits(0);
    home.run(&["fork", &home.task_id(), "--at", "3"]).exits(0);
    home.run(&["run", GOAL]).exits(0);
    let (before, data) = (total(&home), home.path(".guildhall"));
    assert!(files_hold(&data.join("store"), MARKER) && files_hold(&data.join("tables"), MARKER));

    home.run(&["purge", &marked, "--dry-run"]).exits(0).says("3 tasks would be purged");
    home.run(&["purge", &marked]).exits(2).says("add --yes");
    home.run(&["purge", &marked, "--yes"]).exits(0).says("Purged 3 tasks");
    home.run(&["compact"]).exits(0);

    assert!(!holds(&data, MARKER));
    assert_eq!(total(&home), before);
    home.run(&["costs", "--by", "label"]).says("(purged)");
    home.run(&["show", &marked]).exits(2).says("there is no task");
    home.run(&["run", GOAL]).exits(0);
    drop(daemon);
    assert_eq!(home.run(&["replay", "--all", "--json"]).exits(0).json().as_array().unwrap().len(), 3);
    home.run(&["doctor"]).says("ok    store: 3 tasks");
}

#[test]
fn a_purge_by_label_spares_families_that_still_work_and_a_used_key_starts_nothing_again() {
    let mut team = answering("queue.max_running = 1");
    let task = |key: &str, shop: &str| question("Why?").label("shop", shop).idempotency_key(key);
    let [alone, parent, other] =
        [task("a", "north"), task("b", "north"), task("c", "south")].map(|task| team.submit(task));
    team.expect_state(other, State::Completed);
    team.script(guildhall::harness::Script::new().on("writer", [guildhall::harness::Cue::stall()]));
    let child = team.with_task(parent, async |task| task.revise("More.").await).unwrap().id();
    team.settle();
    let mut purge = |purge: Purge| team.with(async |hall| hall.purge(&purge).await);

    assert_has(purge(Purge::default().task(parent)).unwrap_err().hint(), &format!("cancel {}", child.short()));
    assert_eq!(purge(Purge::default()).unwrap_err().kind(), ErrorKind::Invalid);
    let purged = purge(Purge::default().label("shop", "north")).unwrap();

    assert_eq!((purged.tasks.iter().map(|task| task.id).collect::<Vec<_>>(), purged.kept.len()), (vec![alone], 2));
    assert_has(team.with(async |hall| hall.submit(task("a", "north")).await).unwrap_err().message(), "has been purged");
}

#[test]
fn retention_deletes_old_tasks_by_itself_and_a_schedule_does_not_make_them_again() {
    let weekly =
        "schedules.weekly = { cron = '0 10 * * MON', scenario = 'direct_answer', goal = 'Weekly.', missed = 'all' }";
    let mut team = answering(&format!("retention_days = 2\n{weekly}"));
    let stored =
        |team: &mut guildhall::harness::Harness| team.with(async |hall| hall.list(None, 9).await).unwrap().len();
    team.advance(2 * DAY);
    assert_eq!(stored(&mut team), 1);

    team.advance(DAY);
    team.crash();
    team.advance(DAY);

    assert_eq!((stored(&mut team), team.model_requests().len()), (0, 1));
    assert_eq!(team.with(async |hall| hall.costs(&CostQuery::default()).await).unwrap().total.tasks, 1);
}

#[test]
fn tasks_that_run_during_a_compaction_lose_nothing() {
    let model = Server::start(|request| server::draft_or_pass(request, "Done."));
    let home = Home::new(&model.config());
    home.write("scenarios/note.toml", super::NOTE);
    let daemon = Daemon::start(&home);
    let submit = |bytes: usize| {
        daemon.api.submit(json!({"goal": "Go", "scenario": "note", "attachments": {"a": "/+/+".repeat(bytes / 3)}}))
    };
    let mut tasks: Vec<String> = (0..4).map(|_| submit(1 << 20)).collect();

    let mut compacting = home.spawn(&["compact"]);
    while compacting.try_wait().unwrap().is_none() {
        tasks.push(submit(3));
    }

    Ran::of(compacting).exits(0);
    tasks.iter().for_each(|task| assert_eq!(daemon.api.settled(task)["state"], "completed"));
    drop(daemon);
    home.run(&["doctor"]).says(&format!("ok    store: {} tasks, 0 unfinished", tasks.len()));
}

fn copy(from: &Path, to: &Path) {
    let _ = std::fs::remove_dir_all(to);
    assert!(std::process::Command::new("cp").arg("-R").args([from, to]).status().unwrap().success());
}

#[test]
fn a_crash_at_each_step_of_the_swap_leaves_one_whole_store() {
    let (home, _model) = echoing("");
    note(&home, "Go");
    let (data, store) = (home.path(".guildhall"), home.path(".guildhall/store"));
    let steps: [&dyn Fn(); 3] = [
        &|| home.write(".guildhall/store.new/db", "half a copy"),
        &|| {
            copy(&store, &data.join("store.new"));
            std::fs::rename(&store, data.join("store.old")).unwrap();
        },
        &|| home.write(".guildhall/store.old/db", "half removed"),
    ];
    for crash in steps {
        crash();
        home.run(&["doctor"]).says("ok    store: 1 task,");
        assert!(!data.join("store.new").exists() && !data.join("store.old").exists());
    }
}

/// A limit on the size of files kills the process at the write that passes it.
#[test]
fn a_crash_during_purge_compact_or_import_leaves_the_old_state_or_the_new() {
    let (home, _model) = echoing("");
    let mut noise = fastrand::Rng::with_seed(1);
    let mut goal = || (0..20_000).map(|_| noise.alphanumeric()).collect::<String>();
    let count = |home: &Home| home.run(&["list", "--json"]).exits(0).json().as_array().unwrap().len();
    (0..3).for_each(|_| drop(note(&home, &goal())));
    home.write("backup.jsonl", home.run(&["export"]).exits(0).out);
    let data = home.path(".guildhall");
    copy(&data, &home.path("full"));
    std::fs::remove_dir_all(&data).unwrap();
    home.run(&["tokens", "add", "a", "--role", "viewer"]).exits(0);
    copy(&data, &home.path("empty"));

    for (start, command, states) in [
        ("full", "purge --older-than 0 --yes", [3, 0]),
        ("full", "compact", [3, 3]),
        ("empty", "import < backup.jsonl", [0, 3]),
    ] {
        let (mut kilobytes, mut crashes) = (4, 0);
        loop {
            copy(&home.path(start), &data);
            let script = format!("ulimit -c 0 -f {kilobytes}; exec \"$0\" {command}");
            let ran = Ran::of(
                home.command("/bin/bash").args(["-c", &script]).arg(binary::program("guildhall")).spawn().unwrap(),
            );
            let tasks = count(&home);
            assert!(states.contains(&tasks), "{command} left {tasks} at {kilobytes} KB");
            home.run(&["doctor"]).says("ok    store");
            if ran.code == Some(0) {
                assert_eq!(tasks, states[1]);
                break;
            }
            (kilobytes, crashes) = (kilobytes * 3 / 2, crashes + 1);
        }
        assert!(crashes >= 3, "{command}");
    }
}

#[test]
fn a_shorter_retention_deletes_nothing_for_a_day() {
    let hours = |hours: u32| hours * 3600 * SECOND;
    let mut team = super::answering("retention_days = 365");
    let task = team.submit(super::question("Why?"));
    team.expect_state(task, guildhall::State::Completed);
    team.crash_for(hours(24 * 10));
    let count =
        |team: &mut guildhall::harness::Harness| team.with(async |hall| hall.list(None, 9).await).unwrap().len();

    team.restart(|stage| stage.config("retention_days = 3"));
    team.advance(hours(22));

    assert_has(&super::status(&mut team).warnings[0], "older than 3 days will be purged");
    assert_eq!(count(&mut team), 1);
    team.advance(hours(4));
    assert_eq!(count(&mut team), 0);
}

#[test]
fn a_purge_takes_the_cached_table_of_an_attachment() {
    const MARK: &str = "Zq7Xv2Kp9Wm4";
    let model = outside::model_calling("sql_query", json!({"sql": "SELECT count(*) FROM pay"}));
    let home = Home::new(&format!("workspace = 'empty'\n{}", model.config()));
    home.write("empty/a.md", "");
    home.write("pay.csv", format!("name,pay\n{MARK},5\nBob,6\n"));
    let is_in = |folder: &str| stored::files_hold(&home.path(folder), MARK);
    home.run(&["run", "Go", "--attach", "pay.csv"]).exits(0);
    assert!(is_in(".guildhall/tables"));

    home.run(&["purge", &home.task_id(), "--yes"]).exits(0);

    assert!(!is_in(".guildhall/tables"));
}

#[test]
fn retention_takes_the_bytes_off_the_disk_too() {
    const MARK: &str = "Zq7Xv2Kp9Wm4";
    let (mut long_ago, home) = (answering(""), Home::new("model = 'ollama/m'\nretention_days = 1"));
    let task = long_ago.submit(super::question("Why?").attach("a.txt", MARK));
    long_ago.expect_state(task, guildhall::State::Completed);
    let export = home.path("export.jsonl");
    long_ago.with_task(task, async |task| task.export(std::fs::File::create(&export).unwrap()).await).unwrap();
    home.pipe(&["import"], &home.read("export.jsonl").unwrap()).exits(0);
    assert!(stored::files_hold(&home.path(".guildhall"), MARK));

    let daemon = Daemon::start(&home);

    until(|| home.read("daemon.log").unwrap().contains("compacted"));
    drop(daemon);
    assert!(!stored::files_hold(&home.path(".guildhall"), MARK));
}
