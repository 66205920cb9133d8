//! A host registers a workflow of its own, on the documented API of `guildhall` alone.

use std::path::Path;

use guildhall::harness::{Cue, Harness, Script, Stage, crash_sweep};
use guildhall::workflow::{RelatedTask, TaskFiles};
use guildhall::{
    Agent, AgentError, Answer, Builder, Config, Context, Decision, Error, ErrorKind, GateKind, Guildhall, NewTask,
    Outcome, Purge, State, TaskId, Tool, Workflow,
};

use crate::support::*;

const INSPECTION: &str = r#"
description = "Counts the faults of a batch, and says whether it may ship."
figures = "off"
review.by_model = false

[inputs.batch]

[[steps]]
id = "count"
tool = "count_faults"
arguments = { batch = "{batch}" }
description = "Count the faults."

[[steps]]
id = "grade"
code = "grade_batch"
description = "Grade the batch."
"#;

const COVER_NOTE: &str = "[[steps]]\nid = 'note'\nrole = 'writer'\ndescription = 'Write a cover note.'";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Batch {
    batch: String,
}

struct GradeBatch;

impl Agent for GradeBatch {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let faults = &cx.dependencies()[0].text;
        let report = format!("The batch has {faults} faults.");
        Ok(Answer::text(report.as_str()).with_artifact("faults.txt", faults).with_artifact("report.md", report + "\n"))
    }
}

fn outcome(files: &TaskFiles) -> Outcome {
    match files["faults.txt"].as_str() {
        "0" => Outcome::Passed,
        "1" => Outcome::NeedsReview,
        _ => Outcome::Failed,
    }
}

fn hand_over(inspection: &RelatedTask, task: NewTask, _: &Path) -> Result<NewTask, Error> {
    if outcome(&inspection.files) == Outcome::Passed {
        return Err(Error::new(ErrorKind::Conflict, "there is nothing to mend", "ship it"));
    }
    assert_has(&inspection.files["report.md"], "The batch has");
    Ok(task.or_goal(&format!("Explain the {} faults.", inspection.files["faults.txt"])))
}

fn host() -> Builder {
    let count = async |given: Batch, _| Ok(given.batch.matches('x').count());
    let workflow = Workflow::new()
        .scenario("inspection", INSPECTION)
        .tool(Tool::read_only("count_faults", "Count a batch's faults.", count))
        .code("grade_batch", GradeBatch)
        .outcome(outcome)
        .hand_over("inspection", hand_over)
        .update_files(|mut files, handed_to| {
            files.insert("followed_up.txt".into(), handed_to.len().to_string());
            files.entry("report.md".into()).and_modify(|report| report.push_str("Followed up.\n"));
            files
        });
    Guildhall::builder().workflow(workflow)
}

fn stage(host: Builder) -> Stage {
    Harness::stage().host(host).script(Script::new().otherwise(|_| Cue::text("A note.")))
}

fn inspect(team: &mut Harness, scenario: &str, batch: &str) -> TaskId {
    let id = team.submit(NewTask::new("Inspect it.").scenario(scenario).input("batch", batch));
    team.expect_state(id, State::Completed).id
}

#[test]
fn a_workflows_tool_and_code_run_with_no_model_and_its_outcome_is_the_tasks() {
    let mut team = stage(host()).start();
    for (batch, expected) in [("ooo", Outcome::Passed), ("oxo", Outcome::NeedsReview), ("xxo", Outcome::Failed)] {
        let id = inspect(&mut team, "inspection", batch);

        assert_eq!(team.with_task(id, async |task| task.outcome().await).unwrap(), Some(expected));
    }
    assert!(team.model_requests().is_empty());
    let tools = team.with(async |hall| Ok(hall.tools().tools)).unwrap();
    assert_eq!(tools.iter().find(|tool| tool.name == "count_faults").unwrap().roles, ["action"]);
}

#[test]
fn the_outcome_follows_the_code_step_whatever_the_scenario_is_called_and_whoever_writes_the_deliverable() {
    let host = host().scenario("copy", INSPECTION).scenario("with_a_note", format!("{INSPECTION}{COVER_NOTE}"));
    let mut team = stage(host).start();

    for scenario in ["copy", "with_a_note"] {
        let id = inspect(&mut team, scenario, "xx");
        assert_eq!(team.with_task(id, async |task| task.outcome().await).unwrap(), Some(Outcome::Failed), "{scenario}");
    }
    let other = team.submit(NewTask::new("Say hello.").scenario("direct_answer"));
    let other = team.expect_state(other, State::Completed);
    assert_eq!(team.with_task(other.id, async |task| task.outcome().await).unwrap(), None);
}

#[test]
fn a_revision_has_the_outcome_of_the_code_step_that_it_keeps() {
    let mut team = stage(host().scenario("with_a_note", format!("{INSPECTION}{COVER_NOTE}"))).start();

    for (batch, expected) in [("ooo", Outcome::Passed), ("xxo", Outcome::Failed)] {
        let mut id = inspect(&mut team, "with_a_note", batch);
        for change in ["Shorter.", "Friendlier."] {
            id = team.with_task(id, async |task| Ok(task.revise(change).await?.id())).unwrap();
            team.expect_state(id, State::Completed);

            assert_eq!(team.with_task(id, async |task| task.outcome().await).unwrap(), Some(expected));
            assert_eq!(team.with_task(id, async |task| task.files().await).unwrap(), TaskFiles::new());
        }
    }
}

#[test]
fn a_persons_edit_of_the_deliverable_keeps_the_files_and_reaches_the_one_that_is_its_copy() {
    let config = Config::parse("channels.hook = { kind = 'webhook', url = 'http://localhost' }").unwrap();
    let host = host().config(config).scenario("published", format!("{INSPECTION}[publish]"));
    let script = Script::new().tool("channel:hook", [Cue::text("taken")]).otherwise(|_| Cue::text("A note."));
    let mut team = Harness::stage().host(host).script(script).start();
    let id = team.submit(NewTask::new("Inspect it.").scenario("published").input("batch", "xx"));

    for decision in [Decision::approve().edit("It may not ship."), Decision::approve()] {
        let gate = team.expect_gate(id, GateKind::Publish);
        team.decide(&gate, decision);
    }

    team.expect_state(id, State::Completed);
    let files = team.with_task(id, async |task| task.files().await).unwrap();
    assert_eq!([&files["faults.txt"], &files["report.md"]], ["2", "It may not ship."]);
    let follower = team.submit(NewTask::new("").scenario("direct_answer").based_on(id));
    assert_eq!(team.expect_state(follower, State::Completed).goal, "Explain the 2 faults.");
}

#[test]
fn a_task_hands_its_work_over_and_is_purged_with_the_task_that_took_it() {
    let mut team = stage(host()).start();
    let sound = inspect(&mut team, "inspection", "ooo");
    let faulty = inspect(&mut team, "inspection", "xxx");
    let based_on = |task: TaskId| NewTask::new("").scenario("direct_answer").based_on(task);

    let follower = team.submit(based_on(faulty));
    let follower = team.expect_state(follower, State::Completed);

    assert_eq!(follower.goal, "Explain the 3 faults.");
    assert_eq!(follower.labels["inspection"], faulty.to_string());
    assert_eq!(team.with_task(faulty, async |task| task.files().await).unwrap()["followed_up.txt"], "1");
    let mut refusal = |task| team.with(async |hall| hall.submit(based_on(task)).await).unwrap_err().to_string();
    assert_has(refusal(sound), "there is nothing to mend");
    assert_has(refusal(follower.id), "is no roundtable or inspection");
    // The command line purges with none of the host's code.
    team.restart(|stage| stage.host(Guildhall::builder()));
    let purged = team.with(async |hall| hall.purge(&Purge::default().task(faulty)).await).unwrap();
    assert_eq!(Vec::from_iter(purged.tasks.iter().map(|task| task.id)), [faulty, follower.id]);
}

#[test]
fn a_workflow_survives_a_crash_at_any_point() {
    crash_sweep(|stage| {
        let mut team = stage.host(host()).start();
        let id = inspect(&mut team, "inspection", "x");
        assert_eq!(team.with_task(id, async |task| task.outcome().await).unwrap(), Some(Outcome::NeedsReview));
    });
}

#[test]
fn a_code_step_cannot_take_the_name_of_another_and_an_outcome_needs_one() {
    let refusal = |workflow| host().model("ollama/any").workflow(workflow).check().unwrap_err().to_string();

    for (names, owner) in
        [(["executor", "checker", "join"], "the engine"), (["verdict", "handover", "grade_batch"], "another workflow")]
    {
        for name in names {
            assert_has(
                refusal(Workflow::new().code(name, GradeBatch)),
                &format!("has the code step `{name}`, and so has {owner}"),
            );
        }
    }
    assert_has(refusal(Workflow::new().outcome(outcome)), "no task would belong to it");
}
