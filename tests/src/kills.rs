//! `kill -9` of the real binary at seeded points. `KILLS=200` is the long version.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::MetadataExt;

use guildhall::model::{Completion, ToolCall};
use guildhall_bench::{GOAL, final_draft};
use serde_json::{Value, json};

use crate::support::binary::Home;
use crate::support::server::{self, Server};
use crate::support::*;

const STEPS: [&str; 3] = ["atlas", "beacon", "cedar"];
const EFFECTFUL: &str = "tools.write_file = { effect = 'effectful', policy = 'auto' }\n";
/// About how many messages an undisturbed run sends.
const MESSAGES: usize = 88;

fn step_of(request: &Value) -> &str {
    let opening = request["messages"][1]["content"].as_str().unwrap();
    match request["model"].as_str().unwrap() {
        "executor" => STEPS.into_iter().find(|step| opening.contains(&format!("spending of {step}"))).unwrap(),
        "planner" => "plan",
        "writer" => "report",
        _ => "review",
    }
}

/// The standard task, in which each Executor writes a file.
fn writing(request: &Value) -> server::Answer {
    if request["model"] != "executor" || server::results(request) > 0 {
        return server::standard(request);
    }
    let arguments = json!({"path": format!("{}.txt", step_of(request)), "content": "sent"});
    server::say(Completion::calls(vec![ToolCall::new("1", "write_file", arguments.to_string())]))
}

/// Each write makes a new file, so an effect that is repeated shows as another inode.
fn effect(home: &Home, step: &str) -> Option<u64> {
    let path = home.path(&format!("{step}.txt"));
    let inode = path.metadata().ok()?.ino();
    // A second name keeps the number from being used again.
    let _ = std::fs::hard_link(path, home.path(&format!(".{inode}")));
    Some(inode)
}

/// The point is a message on the bus and some spinning after it, so that kills also land inside commits and writes.
fn kill(home: &Home, args: &[&str], random: &mut fastrand::Rng) {
    let mut command = home.command(binary::program("guildhall"));
    let mut child = command.args(args).env("GUILDHALL_LOG", "guildhall_bus=trace").spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap());
    log.by_ref().lines().map_while(Result::ok).filter(|line| line.contains("TRACE")).nth(random.usize(..MESSAGES));
    (0..random.u32(..300_000)).for_each(|turn| _ = std::hint::black_box(turn));
    child.kill().unwrap();
    child.wait().unwrap();
}

/// For each step: the model calls with a recorded answer, and whether its effect began and has no result.
fn on_disk(journal: &[Value]) -> BTreeMap<String, (usize, bool)> {
    let mut steps: BTreeMap<String, (usize, bool)> = BTreeMap::new();
    for record in journal {
        let (answers, in_flight) = steps.entry(record["step"].as_str().unwrap_or_default().into()).or_default();
        let result = &record["ending"]["settled"];
        *answers += usize::from(result.get("completion").is_some());
        *in_flight = record["effect"] == "effectful" || (*in_flight && result.is_null());
    }
    steps
}

/// Returns whether an effect was in flight.
fn survives(seed: u64) -> bool {
    let (doomed, second) = (Server::start(writing), Server::start(writing));
    let home = Home::new(&format!("{EFFECTFUL}{}", doomed.config()));
    kill(&home, &["run", GOAL], &mut fastrand::Rng::with_seed(seed));
    if home.task().is_null() {
        assert_eq!(doomed.requests().len(), 0, "seed {seed}: a model was asked before the task was stored");
        return false;
    }
    let recorded = on_disk(&home.journal(&home.task_id()));
    let happened = STEPS.map(|step| effect(&home, step));

    // Another server, so that a request which the dead process had sent is not counted as a new one.
    home.write("guildhall.toml", format!("{EFFECTFUL}{}", second.config()));
    let task = home.run(&["resume", &home.task_id(), "--json"]).json();
    let gates = task["gates"].as_array().unwrap();
    let mut asked: Vec<&str> = gates.iter().map(|gate| gate["step"].as_str().unwrap()).collect();
    asked.sort();
    let in_flight = recorded.iter().filter(|(_, (_, in_flight))| *in_flight).map(|(step, _)| step.as_str());
    assert_eq!(asked, in_flight.collect::<Vec<_>>(), "seed {seed}");
    for gate in gates {
        assert_eq!(gate["kind"], "uncertain_effect", "seed {seed}");
        let id = gate["id"].as_str().unwrap();
        match effect(&home, gate["step"].as_str().unwrap()) {
            Some(_) => home.run(&["answer", id, "It was written."]),
            None => home.run(&["approve", id]),
        };
    }

    assert_eq!(home.task()["output"], final_draft(), "seed {seed}");
    for (step, before) in STEPS.into_iter().zip(happened) {
        let after = effect(&home, step);
        assert!(after.is_some() && (before.is_none() || before == after), "seed {seed}: the effect of {step}");
    }
    for (step, calls) in [("plan", 1), ("atlas", 2), ("beacon", 2), ("cedar", 2), ("report", 2), ("review", 2)] {
        let again = second.requests().iter().filter(|request| step_of(request) == step).count();
        assert_eq!(recorded.get(step).map_or(0, |known| known.0) + again, calls, "seed {seed}: calls of {step}");
    }
    !gates.is_empty()
}

#[test]
fn a_killed_task_goes_on_without_repeating_an_effect_or_a_recorded_call() {
    let kills = number_from("KILLS", 12);
    let with_gates = (0..kills).filter(|seed| survives(*seed)).count();
    println!("{kills} kills, {with_gates} of them with an effect in flight");
}
