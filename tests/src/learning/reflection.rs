use std::fs;

use guildhall::api::{self, Decide, Operation, ProposalState, Submit};
use guildhall::{ConfigChange, Decision, ErrorKind, GateKind, Role};
use tempfile::tempdir;

use super::*;

const CONFIG: &str = "
agents.counter.description = 'Counts the stock of each store.'
agents.tallier.description = 'Counts stock in the stores.'
tools.idle = { description = 'Never needed.', tool = 'behind' }
tools.behind = { description = 'Behind the other.', sql = 'SELECT 1' }";

#[test]
fn an_audit_finds_each_kind_of_fault_changes_nothing_and_an_approved_proposal_is_a_version() {
    let folder = tempdir().unwrap();
    let skill = folder.path().join(".agents/skills/origami");
    fs::create_dir_all(&skill).unwrap();
    fs::write(skill.join("SKILL.md"), "---\nname: origami\ndescription: Folds paper cranes.\n---\nFold.").unwrap();
    fs::write(folder.path().join("MEMORY.md"), "Prices are in `prices.csv`.\n".repeat(400)).unwrap();
    // Only a form calls this tool, and it is in use all the same.
    let shops = "\ntools.shops = { description = 'Shops.', url = 'http://localhost', effect = 'read_only' }";
    let visit = "description = 'A visit.'\nsteps = 'planned'\ninputs.shop.choices_from = 'shops'";
    let host = Guildhall::builder().scenario("visit", visit);
    let mut team = stage(folder.path(), host).config(&(CONFIG.to_owned() + shops)).start();
    assert_lacks(report(&mut team, "reflect"), "unused");
    for number in 0..10 {
        team.script(Script::new().on("reviewer", (number < 4).then(|| Cue::object("It has no units.", None))));
        team.complete("Report.");
    }
    let said = json!({"setting": "agents.writer.prompt", "value": "Give each figure its unit.", "risk": "Longer drafts.", "lesson": null, "keywords": null});
    team.script(Script::new().on("causes", [cause(said)]));

    let said = report(&mut team, "reflect");

    for part in [
        "sent back in 4 of 10 `report` tasks",
        "`prices.csv` is not in",
        "`counter`",
        "tasks called idle\n",
        "was given origami",
        "MEMORY.md has 11200 bytes",
    ] {
        assert_has(&said, part);
    }
    let version = |team: &mut Harness| team.with(async |hall| hall.config_status().await).unwrap();
    assert_eq!((version(&mut team).version, learned(&mut team).lessons.len(), gates(&mut team).len()), (1, 0, 2));
    assert!(!folder.path().join("NEXT_SESSION.md").exists());
    let gate = gates(&mut team).into_iter().find(|gate| gate.reason.contains("writer")).unwrap();
    for part in [
        "Evidence: a step that keeps failing",
        "Cause: It guessed.",
        "Files: configuration",
        "Risk: Longer drafts.",
        "Verify: ",
        "+Give each figure its unit.",
    ] {
        assert_has(gate.content["preview"].as_str().unwrap(), part);
    }

    // What is approved is a diff, so another one is asked about anew.
    team.with(async |hall| {
        hall.change_config(ConfigChange::default().set("agents.writer.prompt", "Write well.")).await
    })
    .unwrap();
    team.decide(&gate, Decision::approve());
    let gate = team.expect_gate(gate.task, GateKind::Proposal);
    team.decide(&gate, Decision::approve().by("ops"));
    team.expect_state(gate.task, State::Completed);

    assert_eq!(version(&mut team).history[0].by, format!("ops, by proposal {}", gate.task.short()));
    assert_eq!(learned(&mut team).proposals.iter().filter(|one| one.state == ProposalState::Applied).count(), 1);
    team.complete("Report.");
    assert_has(last_prompt(&team, "write"), "Write well.\nGive each figure its unit.");
}

fn call_as<O: Operation + Clone>(team: &mut Harness, role: Role, operation: O) -> Result<O::Reply, ErrorKind> {
    let caller = serde_json::from_value(json!({"name": "someone", "role": role})).unwrap();
    let reply = team.with(async |hall| api::call_as(hall, &caller, operation.clone()).await);
    team.settle();
    reply.map_err(|error| error.kind())
}

#[test]
fn a_submitter_teaches_nothing_and_only_an_admin_approves_a_version() {
    let mut team = team(Path::new(""));
    let proposal =
        |change: Value| Submit(NewTask::new("Change it").scenario("proposal").input("proposal", change.to_string()));
    let approve = |task: &Task| Decide { gate: format!("{}.1", task.id), decision: Decision::approve(), at: None };

    assert_eq!(
        call_as(&mut team, Role::Submitter, Submit(NewTask::new("Teach this").scenario("finalize"))).unwrap_err(),
        ErrorKind::Forbidden
    );
    let [version, lesson] = [json!({"set": {"tools.write_file.policy": "auto"}}), json!({"lesson": "Be brief."})]
        .map(|change| call_as(&mut team, Role::Submitter, proposal(change)).unwrap());

    assert_eq!(call_as(&mut team, Role::Approver, approve(&version)).unwrap_err(), ErrorKind::Forbidden);
    call_as(&mut team, Role::Approver, approve(&lesson)).unwrap();
    call_as(&mut team, Role::Admin, approve(&version)).unwrap();
    let id = learned(&mut team).lessons.remove(0).id;
    assert_eq!(team.with(async |hall| Ok(hall.editable_config())).unwrap()["tools.write_file.policy"], "auto");
    team.with(async |hall| hall.forget(&id).await).unwrap();
}
