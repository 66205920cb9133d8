//! The figure check inside a task.

use guildhall::harness::{Cue, Harness, Script, Stage, crash_sweep};
use guildhall::{Decision, GateKind, NewTask, State, Task};
use guildhall_protocol::{CallResult, Ending, Event};
use serde_json::json;

use crate::support::*;

const SALES: &str = "region,revenue\nnorth,134500\nsouth,71250";
const STRICT: &str = "scenarios.report.figures = 'strict'";

/// One step looks the sales up, and then claims a figure of its own.
fn research() -> Script {
    Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [Cue::call("lookup", json!({})), Cue::text("North made 134,500 and has 48 shops.")])
        .tool("lookup", [Cue::text(SALES)])
}

fn team(stage: Stage, drafts: &[&str], reviews: usize) -> Harness {
    let script = research().on("writer", drafts.iter().map(Cue::text)).on("reviewer", vec![Cue::pass(); reviews]);
    stage.tool(lookup()).script(script).start()
}

fn sources(task: &Task) -> Vec<(&str, &str)> {
    task.sources.iter().map(|traced| (traced.figure.as_str(), traced.source.as_str())).collect()
}

#[test]
fn a_figure_is_tied_to_its_record_and_one_that_an_agent_only_said_is_flagged() {
    let mut team = team(Harness::stage(), &["North made 134.5k in 48 shops."], 1);

    let task = team.complete("How did north do?");

    assert_eq!(task.unverified, ["48"]);
    let [traced] = &task.sources[..] else { panic!("{:?}", task.sources) };
    assert_eq!(&task.output().unwrap()[traced.at.clone()], "134.5k");
    assert_eq!((&*traced.source, &*traced.excerpt), ("lookup {}", "north,134500"));
    let record = &team.journal(task.id)[traced.seq.unwrap() as usize - 1].event;
    assert!(
        matches!(record, Event::CallFinished { ending: Ending::Settled(CallResult::Output(text)), .. } if **text == *SALES)
    );
    assert_has(
        &team.prompts("review")[0],
        "for which code found no source\n- 48 (in: North made 134.5k in 48 shops.)\n",
    );
}

#[test]
fn strict_sends_a_draft_back_without_a_review_call_whatever_crashes() {
    crash_sweep(|stage| {
        let mut team = team(stage.config(STRICT), &["North made 143,500.", "North made 134,500."], 1);

        let task = team.complete("Go");

        assert_eq!((task.output().unwrap(), task.revisions, task.unverified.len()), ("North made 134,500.", 1, 0));
        assert_has(team.prompts("write").last().unwrap(), "leave them out.\n- 143,500");
        assert!(team.prompts("review").iter().all(|seen| !seen.contains("143,500")));
    });
}

#[test]
fn strict_delivers_nothing_untraced_without_a_person_who_sees_what_is_untraced() {
    let draft = "It has 48 shops.\nNorth made 134,500.\nSouth made 71,250.";
    for (decision, unverified, traced) in [
        (Decision::approve(), vec!["48"], vec!["134,500", "71,250"]),
        (
            Decision::approve().edit("It has 48,000 shops.\r\n\r\nNorth made 134,500.\r\nSouth made 71,250 million."),
            vec!["48,000", "71,250 million"],
            vec!["134,500"],
        ),
    ] {
        let mut team = team(Harness::stage().config(STRICT), &[draft; 4], 0);
        let task = team.submit("Go");

        let gate = team.expect_gate(task, GateKind::Review);
        assert_eq!(gate.content["unverified"], json!(["48"]));
        team.decide(&gate, decision);

        let task = team.expect_state(task, State::Completed);
        assert_eq!(task.unverified, unverified);
        assert_eq!(
            Vec::from_iter(task.sources.iter().map(|figure| &task.output().unwrap()[figure.at.clone()])),
            traced
        );
        assert_has(gate.reason, "approving skips `review`");
    }
}

#[test]
fn off_runs_no_check() {
    let mut team = team(Harness::stage().config("scenarios.report.figures = 'off'"), &["It has 48 shops."], 1);
    let task = team.complete("Go");
    assert!(task.unverified.is_empty() && task.sources.is_empty());
    assert_eq!(team.assigned(task.id), ["plan", "a", "write", "review"]);
}

#[test]
fn whatever_people_gave_is_a_source() {
    let draft =
        "On 2026-01-05, with VAT at 19%, the 250 seats cost $4,300 each; the cap is $900,000 and we ship 75 units.";
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on(
            "a",
            [Cue::call("ask_human", json!({"question": "Is the cap $900,000?"})), mail_to("x"), Cue::text("Asked.")],
        )
        .on("writer", [Cue::text(draft)])
        .on("reviewer", [Cue::pass().when("## Brief\nVAT is 19%.").when("Yes, $900,000.").when("Only 75 units")]);
    let stage = Harness::stage().config("scenarios.report.brief = 'VAT is 19%.'");
    let mut team = stage.tool(mail()).script(script).start();
    let task = team.submit(NewTask::new("Quote for 250 seats").input("price", "$4,300"));

    for (kind, decision) in [
        (GateKind::Question, Decision::answer("Yes, $900,000.")),
        (GateKind::Tool, Decision::reject().comment("Only 75 units")),
    ] {
        let gate = team.expect_gate(task, kind);
        team.decide(&gate, decision);
    }

    let task = team.expect_state(task, State::Completed);
    let named: Vec<&str> = sources(&task).into_iter().map(|(_, source)| source).collect();
    assert_eq!(
        named,
        ["today's date", "the brief", "the goal", "the input price", "a person's answer", "a person, at a gate"]
    );
}

#[test]
fn a_number_that_a_model_passes_through_a_tool_is_no_source_but_a_sum_of_traced_ones_is() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("sales.csv"), SALES).unwrap();
    let executor = [
        Cue::call("sql_query", json!({"sql": "SELECT * FROM sales"})),
        Cue::call("sql_query", json!({"sql": "SELECT 4242 AS shops"})),
        Cue::call("write_file", json!({"path": "notes.txt", "content": "There are 777 staff."})),
        Cue::call("read_file", json!({"path": "notes.txt"})),
        Cue::text("Done."),
    ];
    let writer = [
        Cue::call("calculate", json!({"expression": "134500 + 71250"}))
            .and_call("calculate", json!({"expression": "5000 * 13"})),
        Cue::text("Revenue was 205,750.\n\nThere are 4,242 shops.\n\nThey have 777 staff.\n\nProfit was 65,000."),
    ];
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", executor)
        .on("writer", writer)
        .on("reviewer", [Cue::pass()]);
    let stage = Harness::stage().config("tools.write_file.policy = 'auto'").workspace(folder.path());

    let task = stage.real_clock().script(script).start().complete("Go");

    assert_eq!(task.unverified, ["4,242", "777", "65,000"]);
    assert_eq!(sources(&task), [("205,750", r#"calculate {"expression":"134500 + 71250"}"#)]);
}

#[test]
fn a_follow_up_keeps_its_parents_sources_and_does_not_make_one_of_its_draft() {
    let mut team = team(
        Harness::stage(),
        &["North made 134,500 in 48 shops.", "In 48 shops: 134,500 and 71,250.\n\nThe goal is 300,000."],
        2,
    );
    let parent = team.complete("Go");
    team.script(Script::new().on("planner", [Cue::subtasks([])]));

    let child = team
        .with_task(parent.id, async |task| {
            Ok(task.revise("Add south and our goal of 300,000. Where does 48 come from?").await?.id())
        })
        .unwrap();

    let child = team.expect_state(child, State::Completed);
    assert_eq!(child.unverified, ["48"]);
    let places: Vec<_> = child.sources.iter().map(|traced| (traced.task, traced.seq)).collect();
    let in_parent = (Some(parent.id), parent.sources[0].seq);
    assert_eq!(places, [in_parent, in_parent, (None, Some(1))]);
}

#[test]
fn a_deliverable_in_json_has_figures_and_its_strings_are_no_quotations() {
    let draft = json!({"summary": "The north did better than anyone had hoped for", "revenue": 134500, "shops": 48});
    let mut team = team(Harness::stage(), &[&draft.to_string()], 1);
    let task = team.submit(NewTask::new("Go").schema(json!({"type": "object"})));

    let task = team.expect_state(task, State::Completed);

    assert_eq!((sources(&task), &task.unverified[..]), (vec![("134500", "lookup {}")], &["48".to_owned()][..]));
}

#[test]
fn a_person_who_objects_to_a_figure_does_not_become_its_source() {
    let config = format!("{STRICT}\nlimits.max_revisions = 0");
    let mut team =
        team(Harness::stage().config(&config), &["Profit was $55,123.", "Profit was $55,123.\n\nTax was $9,100."], 0);
    let task = team.submit("Go");
    let gate = team.expect_gate(task, GateKind::Review);

    team.decide(&gate, Decision::reject().comment("$55,123 is wrong. And add the tax of $9,100."));

    assert_eq!(team.expect_gate(task, GateKind::Review).content["unverified"], json!(["$55,123"]));
}
