//! What a release has stored opens in every later one. `tests/stored/README.md` says what a sample holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use base64::prelude::{BASE64_STANDARD, Engine};
use guildhall::api;
use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::Failure;
use guildhall::{Config, ConfigChange, Decision, GateKind, Guildhall, NewTask, Purge, Role, State, Subtask};
use guildhall_bench::{GOAL, final_draft};
use guildhall_protocol::{Blob, Event, FORMAT, Setup, ToolProperties};
use serde_json::{Value, json};
use strum::VariantNames;

use crate::support::binary::{Home, repository};
use crate::support::postgres::Postgres;
use crate::support::server::Server;
use crate::support::stored::files;
use crate::support::*;

/// One names a folder of the machine, and the other needs an outage and has no fields.
const LEFT_OUT: [&str; 2] = ["entered", "reconnected"];

fn sample(format: u32) -> PathBuf {
    repository().join(format!("tests/stored/{format}"))
}

fn lines(export: &str) -> Vec<Value> {
    export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A later release may add fields.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(key, then)| now.get(key).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

/// An export's lines with the content of each blob in place of its name, as format 1 has its attachments.
fn with_blobs_in_place(lines: &[Value]) -> Vec<Value> {
    fn replace(value: &mut Value, contents: &BTreeMap<String, Value>) {
        match value {
            Value::Object(fields) => match fields.get("hash").and_then(|hash| contents.get(hash.as_str()?)) {
                Some(content) => *value = content.clone(),
                None => fields.values_mut().for_each(|field| replace(field, contents)),
            },
            Value::Array(items) => items.iter_mut().for_each(|item| replace(item, contents)),
            _ => {}
        }
    }
    let (blobs, mut others): (Vec<Value>, Vec<Value>) = lines.iter().cloned().partition(|line| line["type"] == "blob");
    let hash = |content: &Value| serde_json::from_value::<Blob>(content.clone()).unwrap().hash().to_owned();
    let contents = blobs.iter().map(|line| (hash(&line["content"]), line["content"].clone())).collect();
    others.iter_mut().for_each(|line| replace(line, &contents));
    others
}

#[track_caller]
fn assert_whole(home: &Home, then: &[Value]) {
    let now = with_blobs_in_place(&lines(&home.run(&["export"]).exits(0).out));
    let then = with_blobs_in_place(then);
    assert_eq!(now.len(), then.len());
    // The first line names the format, and the last counts the others.
    for (now, then) in now.iter().zip(&then[..then.len() - 1]).skip(1) {
        // The ledger's line bears the date of the export.
        let (now, then) = if then["type"] == "day" { (&now["ledger"], &then["ledger"]) } else { (now, then) };
        assert!(keeps(now, then), "{now}\nwas\n{then}");
    }

    home.run(&["tokens"]).exits(0).says("maria");
    home.run(&["lessons"]).exits(0).says("books/ledger.txt");
    home.run(&["config", "history"]).exits(0).says("lee");
    home.run(&["doctor"]).says("every journal reads, and the ledger equals them");
}

#[track_caller]
fn assert_delivers_its_files(home: &Home) {
    let tasks = home.run(&["list", "--search", "What is left", "--json"]).json();
    let task = tasks.as_array().unwrap().last().unwrap();
    home.run(&["show", task["id"].as_str().unwrap(), "--out", "r.md"]).exits(0);
    assert_has(home.read(task["enclosures"][0].as_str().unwrap()).unwrap(), "apples");
    assert_has(home.read("all.csv").unwrap(), "pears,75");
    assert_eq!(home.read("note.txt").unwrap(), "Order pears.");
}

#[test]
fn the_sample_of_each_format_opens_whole_in_each_form_and_its_unfinished_tasks_finish() {
    for sample in (1..=FORMAT).map(sample) {
        let export = fs::read_to_string(sample.join("export.jsonl")).unwrap();
        let (server, database) = (Server::standard(), Postgres::start());
        let [imported, opened] = [(); 2].map(|()| Home::new(&server.config()));
        let node = Home::new(&format!("store = '{}'\n{}", database.url(), server.config()));
        imported.pipe(&["import"], &export).exits(0);
        for (path, content) in files(&sample.join("data")) {
            opened.write(&format!(".guildhall/{}", path.strip_prefix(sample.join("data")).unwrap().display()), content);
        }
        database.restore(&fs::read_to_string(sample.join("postgres.sql")).unwrap());

        let mut stored = lines(&export);
        assert_whole(&opened, &stored);
        // An import leaves out since when each schedule has run.
        stored.retain(|line| line["key"] != "schedules");
        assert_whole(&imported, &stored);
        assert_whole(&node, &stored);
        if !sample.ends_with("1") {
            [&opened, &imported, &node].into_iter().for_each(assert_delivers_its_files);
        }

        let asked_before = server.requests().len();
        opened.run(&["approve", &opened.gate_id()]).exits(0);
        opened.run(&["resume"]).exits(0);
        let tasks = opened.run(&["list", "--label", "sample=standard", "--json"]).json();
        let outputs: Vec<_> = tasks.as_array().unwrap().iter().map(|task| task["output"].as_str().unwrap()).collect();
        assert_eq!(outputs, [&final_draft(); 3]);
        // Ten for the task whose plan waited, and four for the one that died in its first draft.
        assert_eq!(server.requests().len() - asked_before, 14);
        // The Reviewer of format 1 was not told the draft's length.
        let replay = opened.run(&["replay", tasks[2]["id"].as_str().unwrap()]);
        if sample.ends_with("1") {
            replay.exits(1).says("differs")
        } else {
            replay.exits(0)
        };
    }
}

/// Format 1 knew tools by their names, and has stored no properties.
#[tokio::test]
async fn the_tools_of_format_1_have_the_properties_of_todays_and_their_setups_keep_their_names() {
    let sample = sample(1);
    let home = Home::new("");
    for (path, content) in files(&sample.join("data")) {
        home.write(&format!("data/{}", path.strip_prefix(sample.join("data")).unwrap().display()), content);
    }
    let store = guildhall_blackboard::open_sled(&home.path("data")).unwrap();
    let blackboard = guildhall_blackboard::Blackboard::new(store);
    let export = lines(&fs::read_to_string(sample.join("export.jsonl")).unwrap());

    let mut setups = BTreeMap::new();
    for task in export.iter().filter(|line| line["type"] == "task") {
        let id = task["id"].as_str().unwrap().parse().unwrap();
        for mut record in blackboard.cursor(id).read().await.unwrap() {
            if let Some(pinned) = record.event.pinned_mut() {
                setups.insert(pinned.version.clone(), pinned.setup.clone());
            }
        }
    }

    assert_eq!(setups.len(), 10);
    for line in export.iter().filter(|line| line["type"] == "setup") {
        let exported: Setup = serde_json::from_value(line["setup"].clone()).unwrap();
        assert_eq!(exported, *setups[line["version"].as_str().unwrap()]);
        // Format 1 had no `search`.
        for tool in guildhall_tools::built_in().iter().filter(|tool| tool.spec().name != guildhall_tools::SEARCH) {
            // The agents of format 1 were not shown the tables, and go on without.
            let properties = ToolProperties { queries_tables: false, ..tool.spec().properties.clone() };
            assert_eq!(exported.properties_of(&tool.spec().name), &properties, "{}", tool.spec().name);
        }
        assert_eq!(guildhall_blackboard::pin(exported).unwrap().version, line["version"]);
    }
    assert!(setups.values().any(|setup| setup.channel_of("channel:hook") == Some("hook")));
    assert!(setups.values().any(|setup| setup.default_route.as_deref() == Some("report")));
}

fn types(export: &str) -> BTreeSet<String> {
    lines(export).iter().filter(|line| line["seq"].is_u64()).map(|line| line["type"].as_str().unwrap().into()).collect()
}

pub fn export_of(team: &mut Harness) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    team.with(async |hall| hall.export(file.reopen().unwrap()).await).unwrap();
    fs::read_to_string(file).unwrap()
}

/// Fills the shared space, and makes the records that the simulation does not.
fn everyday_work() -> String {
    let config = "channels.hook = { kind = 'webhook', url = 'http://localhost' }\ntools.write_file.policy = 'auto'";
    let chart = json!({"data": "stock", "type": "bar", "x": "item", "y": "count"});
    let blocks = format!("```chart\n{chart}\n```\n```table\n{}\n```", json!({"data": "stock", "file": "all.csv"}));
    let post = "description = 'A post.'
        review.by_model = false
        schemas.need = { type = 'object', properties.more.type = 'string' }
        steps = [
            { id = 'need', role = 'executor', description = 'Look.', schema = 'need' },
            { id = 'more', role = 'executor', description = 'Dig.', depends_on = ['need'], when = 'need.more' },
            { id = 'write', role = 'writer', description = 'Write.', depends_on = ['more'] },
        ]
        [publish]";
    let cause = json!({"about": [1], "cause": "It guessed.", "lesson": "The ledger is books/ledger.txt.", "keywords": ["invoice"], "setting": "", "value": "", "risk": "", "verify": ""});
    let script = Script::new()
        .on("work", [Cue::call("read_file", json!({"path": "ledger.txt"}))])
        .on(
            "count",
            [
                Cue::call("sql_query", json!({"sql": "SELECT * FROM stock", "name": "stock"})),
                Cue::call("write_file", json!({"path": "note.txt", "content": "Order pears."})),
                Cue::text("Counted."),
            ],
        )
        .on(
            "show",
            [
                Cue::text(format!("{blocks}\n```table\n{{\"data\": \"stock\"}}\n```\nPears have a count of 120.")),
                Cue::text(&blocks),
            ],
        )
        .on("causes", [Cue::text(json!({"causes": [cause]}))])
        .on("need", [Cue::text("{}")])
        .on("router", [Cue::text(json!({"scenario": "direct_answer"}))])
        .tool("channel:hook", [Cue::text("taken")])
        .otherwise(|request| match request.role.as_str() {
            "planner" => Cue::plan(["work"]),
            "reviewer" => Cue::pass(),
            _ => Cue::text("Done."),
        });
    let folder = tempfile::tempdir().unwrap();
    let host = Guildhall::builder().scenario("post", post).workspace(folder.path());
    let mut team = Harness::stage().config(config).host(host).script(script).start();
    let complete = |team: &mut Harness, task: NewTask| {
        let task = team.submit(task);
        team.expect_state(task, State::Completed).id
    };

    let first = complete(&mut team, "Which invoices are unpaid?".into());
    complete(&mut team, "Count the stock of week 12.".into());
    complete(&mut team, NewTask::new("").scenario("finalize"));
    complete(&mut team, NewTask::new("Why?").scenario("auto"));
    let show = Subtask::new("show", "writer", "Show it.").after(["count"]);
    team.script(
        Script::new().on("planner", [Cue::subtasks([Subtask::new("count", "executor", "Count stock."), show])]),
    );
    let counted =
        complete(&mut team, NewTask::new("What is left?").attach("stock.csv", "item,count\napples,120\npears,75\n"));
    let shorter = team.with_task(counted, async |task| task.revise("Shorter.").await).unwrap().id();
    team.expect_state(shorter, State::Completed);
    let purged = complete(&mut team, NewTask::new("Forget this.").scenario("direct_answer"));
    team.with(async |hall| hall.purge(&Purge::default().task(purged)).await).unwrap();
    team.with(async |hall| hall.add_token("maria", Role::Viewer).await).unwrap();
    let change = ConfigChange::default().set("agents.writer.prompt", "Be brief.").by("lee");
    team.with(async |hall| hall.change_config(change.clone()).await).unwrap();
    let revised = team.with_task(first, async |task| task.revise("Shorter.").await).unwrap().id();
    team.expect_state(revised, State::Completed);
    let fork = team.with_task(first, async |task| task.fork(3).await).unwrap().id();
    team.expect_state(fork, State::Completed);

    let post = team.submit(NewTask::new("Write a post.").scenario("post"));
    let (gate, later) = (team.expect_gate(post, GateKind::Publish), SystemTime::from(team.now()) + 3600 * SECOND);
    team.decide(&gate, Decision::approve().at(later).comment("Tonight.").by("lee"));
    team.with_task(post, async |task| task.withdraw("lee").await).unwrap();
    let gate = team.expect_gate(post, GateKind::Publish);
    team.decide(&gate, Decision::approve());
    team.expect_state(post, State::Completed);

    team.script(Script::new().on("need", [Cue::error(Failure::Rejected, "no"), Cue::text("{}")]));
    let unsent = team.submit(NewTask::new("Write another post.").scenario("post"));
    team.expect_state(unsent, State::Failed);
    team.with(async |hall| api::call(hall, "lee", api::Retry { task: unsent.to_string() }).await).unwrap();
    let gate = team.expect_gate(unsent, GateKind::Publish);
    team.decide(&gate, Decision::skip().by("lee"));
    team.expect_state(unsent, State::Completed);
    moved(&export_of(&mut team), folder.path().canonicalize().unwrap().to_str().unwrap(), "/shop")
}

/// A task that was imported while it waited, and then cancelled.
fn restored_work() -> String {
    let start =
        || Harness::stage().workspace("").seed(1_000).script(Script::new().otherwise(|_| Cue::plan(["a"]))).start();
    let (mut first, mut team) = (start(), start());
    let task = first.submit(NewTask::new("Wait.").confirm_plan());
    first.expect_gate(task, GateKind::Plan);
    let backup = export_of(&mut first);
    team.with(async |hall| hall.import(&backup).await).unwrap();
    team.cancel(task);
    export_of(&mut team)
}

fn moved(export: &str, from: &str, to: &str) -> String {
    let mut lines = lines(&export.replace(from, to));
    for version in lines.iter_mut().filter_map(|line| line.get_mut("versions")?.as_array_mut()).flatten() {
        let text = String::from_utf8(BASE64_STANDARD.decode(version.as_str().unwrap()).unwrap()).unwrap();
        *version = BASE64_STANDARD.encode(text.replace(from, to)).into();
    }
    lines.iter().map(|line| line.to_string() + "\n").collect()
}

/// Small ones, that have every type of record between them.
fn exports() -> Vec<String> {
    let mut chosen = vec![everyday_work()];
    let mut missing: BTreeSet<String> = Event::VARIANTS.iter().map(|name| name.to_string()).collect();
    missing.retain(|name| !LEFT_OUT.contains(&name.as_str()));
    chosen.push(restored_work());
    chosen.push(export_of(&mut crate::items::stored_work()));
    missing = &missing - &types(&chosen.concat());
    let simulated = (0..60).map(|seed| export_of(&mut crate::simulation::simulate(seed)));
    let simulated: Vec<_> = simulated.map(|export| (types(&export), export)).collect();
    while !missing.is_empty() {
        let gain = |(types, export): &&(BTreeSet<String>, String)| (types & &missing).len() * 10_000_000 / export.len();
        let best = simulated.iter().max_by_key(gain).filter(|best| gain(best) > 0);
        let (types, export) = best.unwrap_or_else(|| panic!("no story has {missing:?}"));
        missing = &missing - types;
        chosen.push(export.clone());
    }
    chosen
}

#[test]
#[ignore = "writes the sample of the current format"]
fn write_the_stored_sample() {
    let (asked, mut is_asked) = tokio::sync::mpsc::unbounded_channel();
    let server = Server::start(move |request| {
        if request["model"] == "writer" && request.to_string().contains("Input `stall`") {
            asked.send(()).map(|()| server::never()).unwrap()
        } else {
            server::standard(request)
        }
    });
    let (sample, home) = (sample(FORMAT), Home::new(""));
    let _ = fs::remove_dir_all(&sample);
    let data = sample.join("data");
    fs::create_dir_all(&data).unwrap();
    for export in exports() {
        home.pipe(&["import", "--data-dir", data.to_str().unwrap()], &export).exits(0);
    }

    tokio::runtime::Runtime::new().unwrap().block_on(async {
        // With no workspace, the tasks name no folder that another machine would lack.
        let yearly = "schedules.yearly = { cron = '0 8 1 1 *', goal = 'Greet.' }\n";
        let host =
            Guildhall::builder().config(Config::parse(&format!("{yearly}{}", server.config())).unwrap()).workspace("");
        let hall = host.open(&data).await.unwrap();
        let task = NewTask::new(GOAL).attach("notes.md", guildhall_bench::NOTES).label("sample", "standard");
        hall.submit(task.clone()).await.unwrap().wait().await.unwrap();
        hall.submit(task.clone().confirm_plan()).await.unwrap().wait().await.unwrap();
        hall.submit(task.input("stall", "yes")).await.unwrap();
        is_asked.recv().await;
        hall.export(fs::File::create(sample.join("export.jsonl")).unwrap()).await.unwrap();
    });

    // It would keep the sample out of the repository.
    fs::remove_file(data.join(".gitignore")).unwrap();

    let database = Postgres::start();
    let node = Home::new(&format!("store = '{}'", database.url()));
    node.pipe(&["import"], &fs::read_to_string(sample.join("export.jsonl")).unwrap()).exits(0);
    fs::write(sample.join("postgres.sql"), database.dump()).unwrap();
}
