//! Every scenario that ships.

use std::collections::BTreeSet;

use guildhall::api::ScenarioInfo;
use guildhall::harness::{Cue, Harness, Script};
use guildhall::{Config, Decision, GateKind, Guildhall, NewTask, State, Tool};
use serde_json::Value;

use crate::support::binary::{Home, repository};
use crate::support::server::Server;
use crate::support::*;

fn grocer() -> Home {
    let home = Home::new("");
    home.run(&["init", "--pack", "grocer"]).exits(0).says("Wrote 31 files");
    home
}

/// A draft that keeps the rules which the prompt states.
fn draft(prompt: &str) -> String {
    let after = |words: &str| prompt.split_once(words).map(|(_, rest)| rest.lines().next().unwrap());
    let least = after("Write at least ").map_or(1, |rest| rest.split(' ').next().unwrap().parse().unwrap());
    let headings = after("heading for each of: ").into_iter().flat_map(|list| list.split("; "));
    headings.map(|names| format!("## {}\nFresh.\n", names.split('"').nth(1).unwrap())).collect::<String>()
        + &"Fresh ".repeat(least)
}

fn files(home: &Home) -> usize {
    let folders = ["outbox/customers", "outbox/staff"].map(|folder| std::fs::read_dir(home.path(folder)));
    folders.into_iter().flatten().flatten().count()
}

#[test]
fn each_runs_to_its_end_from_its_sample_and_publishes_nothing_before_its_gate_is_approved() {
    let home = grocer();
    let video = Tool::read_only("make_video", "Makes a video.", async |_: Value, _| Ok("The video is at videos/a.mp4"));
    let builder =
        Guildhall::builder().config(Config::load(home.path("guildhall.toml")).unwrap()).workspace("").tool(video);
    let script =
        Script::new().on("reviewer", [Cue::pass().always()]).otherwise(|request| Cue::text(draft(&prompt(request))));
    let mut team = Harness::stage().host(builder).script(script).start();
    let definitions = team.with(async |hall| Ok(hall.definitions())).unwrap();
    assert_eq!(definitions.faults, []);
    let (mut published, mut reviewed_by_person) = (0, Vec::new());

    // These have stories of their own.
    let is_fixed = |scenario: &&ScenarioInfo| {
        !["auto", "report", "roundtable", "team"].iter().chain(&super::LEARNING).any(|name| *name == scenario.name)
    };
    for scenario in definitions.scenarios.iter().filter(is_fixed) {
        let targets = scenario.targets.iter().map(|target| Some(&target.name));
        for target in targets.chain(scenario.targets.is_empty().then_some(None)) {
            let task = if scenario.sample.is_some() { NewTask::new("").sample() } else { NewTask::new("Why?") };
            let (before, id) =
                (files(&home), team.submit(target.into_iter().fold(task.scenario(&scenario.name), NewTask::target)));
            if scenario.steps.iter().any(|step| step.role == "person") {
                reviewed_by_person.push(&scenario.name);
                let gate = team.expect_gate(id, GateKind::Review);
                team.decide(&gate, Decision::approve());
            }
            if !scenario.channels.is_empty() {
                let gate = team.expect_gate(id, GateKind::Publish);
                assert_eq!(files(&home), before, "{}", scenario.name);
                team.decide(&gate, Decision::approve());
            }
            let done = team.expect_state(id, State::Completed);
            assert_eq!((done.revisions, files(&home) - before), (0, scenario.channels.len()), "{}", scenario.name);
        }
        published += usize::from(!scenario.channels.is_empty());
    }

    reviewed_by_person.dedup();
    assert_eq!(reviewed_by_person, ["food_safety_response", "trust_content", "trust_matrix"]);
    assert_eq!((definitions.scenarios.len(), published), (29 + 12, 25 + 2));
}

#[test]
fn the_pack_installs_every_file_each_with_a_brief_and_rules_of_its_own_and_replaces_none() {
    let home = grocer();
    let (mut briefs, mut rules) = (BTreeSet::new(), BTreeSet::new());
    for entry in std::fs::read_dir(repository().join("config/packs/grocer/scenarios")).unwrap() {
        let name = format!("scenarios/{}", entry.unwrap().file_name().display());
        let file: toml::Table = home.read(&name).expect(&name).parse().unwrap();
        assert!(
            briefs.insert(file["brief"].to_string()) && rules.insert(file["review"]["rules"].to_string()),
            "{name}"
        );
    }
    assert_eq!(briefs.len(), 29);
    home.write("scenarios/fresh_daily.toml", "mine");
    std::fs::remove_file(home.path("scenarios/loss_report.toml")).unwrap();
    let config = home.read("guildhall.toml");

    home.run(&["init", "--pack", "grocer"]).exits(0).says("Wrote 1 file, and left 30");

    assert_eq!(
        (home.read("scenarios/fresh_daily.toml").unwrap(), home.read("guildhall.toml")),
        ("mine".into(), config)
    );
    let other = Home::new("[channels.staff]\nkind = 'folder'\npath = 'a'");
    other.run(&["init", "--pack", "grocer"]).exits(2).says("has [channels.staff], and so has the pack");
    assert!(!other.path("scenarios").exists());
}

#[test]
fn the_packs_schedules_are_sound_once_enabled_and_a_video_scenario_says_what_it_lacks() {
    let mut home = grocer();
    let model = Server::standard();
    home.env.push(("GUILDHALL_MODEL", "mock/any".into()));
    let enabled = home.read("guildhall.toml").unwrap().replace("enabled = false", "enabled = true");
    home.write("guildhall.toml", format!("{enabled}[providers.mock]\nbase_url = '{}'", model.url));

    let listed = home.run(&["schedules", "--json"]).exits(0).json();

    let schedules = listed["schedules"].as_array().unwrap();
    assert!(
        schedules.len() == 7 && schedules.iter().all(|each| each["fault"].is_null() && each["next_at"].is_string()),
        "{listed}"
    );
    home.run(&["run", "--scenario", "video_short", "--sample"]).exits(2).says("declare it as [tools.make_video]");
    home.run(&["run", "--scenario", "last_stock_push", "--input", "store=滨江"])
        .exits(1)
        .says("`stock` found nothing")
        .says("0 model calls");
}
