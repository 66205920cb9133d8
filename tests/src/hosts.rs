//! A host builds roles and tools like the built-in ones, on the documented API of `guildhall` alone.

use futures::StreamExt;
use guildhall::agent::{Conclusion, Conversation, PromptBuilder};
use guildhall::api::{self, Decide};
use guildhall::bus::{Kind, Message};
use guildhall::harness::{Cue, Harness, Script, Stage, crash_sweep};
use guildhall::{
    Agent, AgentError, Answer, Config, Context, Decision, GateKind, Grade, Guildhall, NewTask, State, Tool, ToolContext,
};
use serde_json::{Value, json};

use crate::support::binary::{self, Home, Ran};
use crate::support::*;

/// Works like the Executor, and insists on a source.
struct Researcher;

impl Agent for Researcher {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let prompt = PromptBuilder::for_task(cx).files().await?;
        let opening = prompt.earlier_work(cx.dependencies()).own_step().rework("Your last try").finish("Research.");
        let accept = |reply: &str| {
            if reply.contains("Source:") { Ok(reply.to_owned()) } else { Err("it names no source".into()) }
        };
        Ok(match Conversation::new(cx, opening).until(accept).await? {
            Conclusion::Answer(findings) => Answer::text(findings),
            Conclusion::MissingData { reason, .. } => Answer::text(format!("Not found: {reason}")).at_best(Grade::D),
        })
    }
}

#[test]
fn a_hosts_executor_runs_the_tool_loop() {
    let facts = [
        Cue::call("lookup", "{}"),
        Cue::text("Seven.").when("looked up"),
        Cue::text("<think>Oh.</think>Seven. Source: the ledger.").when("it names no source"),
    ];
    let gap = Cue::call("report_problem", json!({"kind": "missing_data", "reason": "No ledger."}));
    let script = story(["facts", "gap"]).on("facts", facts).on("gap", [gap]);
    let mut team = Harness::stage().tool(lookup()).agent("executor", Researcher).script(script).start();

    let task = team.complete("How many are left?");

    assert_has(&team.prompts("facts")[0], "## Goal\nHow many are left?\n\n## Files in the workspace");
    assert_eq!(team.expect_board(task.id, "facts", 1).value.as_str(), "Seven. Source: the ledger.");
    assert_eq!(team.expect_board(task.id, "gap", 1).value.as_str(), "Not found: No ledger.");
    assert_eq!([task.grades["facts"], task.grades["gap"]], [Grade::A, Grade::D]);
}

const AUDITED: &str = r#"
description = "Counts, audits and writes."
figures = "off"

[[steps]]
id = "count"
role = "executor"
description = "Count the stock."

[[steps]]
id = "audit"
role = "auditor"
description = "Audit the count."
schema = "audit"
back_to = "count"
fails_on = ["high"]

[[steps]]
id = "write"
role = "writer"
description = "Write it down."

[schemas.audit]
type = "object"
required = ["severity"]

[review]
rules = ["Name the shop."]
by_model = false
"#;

/// Holds a step's result against the raw results of its tools.
struct Auditor;

impl Agent for Auditor {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let step = cx.settings();
        let grades = cx.dependencies().iter().map(|found| format!("{}: {:?}", found.step.id, found.grade));
        let callers = cx.evidence().iter().map(|item| format!("{} called {}", item.step, item.tool));
        let opening = PromptBuilder::for_task(cx)
            .evidence()
            .list("Callers", callers)
            .list("Grades", grades)
            .list("Rules", &cx.rules().judged)
            .section("Schema", &step.schema)
            .finish("Audit it.");
        let report = Conversation::new(cx, opening).until_valid(&step.schema).await?;
        Ok(step.answer(report.to_string()))
    }
}

/// Wants a source for the count, and needs no model to say so.
struct SourceChecker;

impl Agent for SourceChecker {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let objection = || Answer::send_back(cx.settings().back_to.as_deref(), ["Look it up."]);
        Ok(if cx.evidence().is_empty() { objection() } else { Answer::text("It has a source.") })
    }
}

#[test]
fn a_hosts_own_check_sends_work_back_without_a_schema() {
    let scenario = AUDITED.replace("schema = \"audit\"\n", "").replace("fails_on = [\"high\"]\n", "");
    let count = [Cue::text("Nine."), Cue::call("lookup", "{}").when("Look it up."), Cue::text("Seven.")];
    let script = Script::new().on("count", count).on("writer", [Cue::text("North has some.")]);
    let stage = Harness::stage().host(Guildhall::builder().scenario("audited", scenario).workspace(""));
    let mut team = stage.tool(lookup()).agent("auditor", SourceChecker).script(script).start();

    let task = team.submit(NewTask::new("Count.").scenario("audited"));

    team.expect_state(task, State::Completed);
    assert_eq!(team.expect_board(task, "count", 2).value.as_str(), "Seven.");
}

fn audited_count(stage: Stage) -> Harness {
    let count = [
        Cue::call("lookup", "{}"),
        Cue::text("Nine. Source: the shelf."),
        Cue::text("Seven. Source: the shelf.").when("The shelf says seven."),
    ];
    let audit = [
        Cue::text(r#"{"looks": "wrong"}"#),
        Cue::text("Here:\n```json\n{\"severity\": \"high\", \"why\": \"The shelf says seven.\"}\n```").when("required"),
        Cue::text(r#"{"severity": "none"}"#),
    ];
    let script = Script::new()
        .on("count", count)
        .on("audit", audit)
        .on("writer", [Cue::text("North has seven.")])
        .tool("lookup", [Cue::text("7 on the shelf")]);
    let host = Guildhall::builder().scenario("audited", AUDITED).workspace("");
    let stage = stage.host(host).tool(lookup()).agent("executor", Researcher).agent("auditor", Auditor);
    let mut team = stage.script(script).start();
    let task = team.submit(NewTask::new("Count.").scenario("audited"));
    assert_eq!(team.expect_state(task, State::Completed).output().unwrap(), "North has seven.");
    assert_eq!(team.expect_board(task, "count", 2).value.as_str(), "Seven. Source: the shelf.");
    team
}

#[test]
fn a_hosts_reviewer_reads_evidence_rules_and_its_schema_and_sends_work_back() {
    let team = audited_count(Harness::stage());

    let seen = &team.prompts("audit")[0];
    assert_has(seen, "## Result of lookup {} in `count`\n7 on the shelf");
    assert_has(seen, "## Callers\n- count called lookup");
    assert_has(seen, "## Grades\n- count: Some(A)");
    assert_has(seen, "## Rules\n- Name the shop.");
    assert_has(seen, r#""required":["severity"]"#);
    assert_has(&team.prompts("count")[2], "## Your last try\nNine.");
}

#[test]
fn a_hosts_conversations_survive_a_crash_anywhere() {
    let sweep = crash_sweep(|stage| drop(audited_count(stage)));
    assert!(sweep.crashes > 20, "{sweep:?}");
}

#[test]
fn a_hosts_tool_reads_the_workspace_through_the_built_in_guards() {
    let home = Home::new("");
    home.write("shop/notes.md", "The code is opensesame42.");
    home.write("shop/.env", "TOKEN=abcdefgh12345678");
    home.write("beside.md", "Not the shop's.");
    let peek = Tool::read_only("peek", "Reads backwards.", async |arguments: Value, cx: ToolContext| {
        let Some(path) = arguments["path"].as_str() else {
            return Ok(format!("{:?} in {}", cx.list_files("", usize::MAX).await?, cx.workspace_root().display()));
        };
        // Reversed, so that only masking before the tool can have hidden the secret.
        Ok(cx.read_file(path).await?.chars().rev().collect())
    });
    let paths = ["notes.md", ".env", "../beside.md"];
    let calls = paths.iter().fold(Cue::call("peek", "{}"), |cue, path| cue.and_call("peek", json!({"path": path})));
    let host = Guildhall::builder().secret("opensesame42");
    let stage = Harness::stage().host(host).workspace(home.path("shop")).tool(peek).real_clock();
    let mut team = stage.script(story(["look"]).on("look", [calls, Cue::text("Seen.")])).start();

    team.complete("Look around.");

    let seen = &team.prompts("look")[1];
    assert_has(seen, &format!(r#"["notes.md"] in {}"#, home.path("shop").canonicalize().unwrap().display()));
    assert_has(seen, "si edoc ehT");
    assert_lacks(seen, "24emasesnepo");
    assert_has(seen, "`.env` is not open to tools");
    assert_has(seen, "`../beside.md` is outside the workspace");
}

#[test]
fn a_hosts_tool_is_graded_by_its_properties_and_not_by_its_name() {
    let tool = |name: &str| Tool::read_only(name, "Finds.", async |_: Value, _| Ok("Found."));
    let tools = ["search", "scribble", "web_search", "calculate"];
    let script =
        tools.iter().fold(story(tools), |script, name| script.on(name, [Cue::call(name, "{}"), Cue::text("So.")]));
    let stage = Harness::stage().tool(tool("search").second_hand()).tool(tool("scribble").ungraded());
    let mut team = stage.tool(tool("web_search")).tool(tool("calculate")).script(script).start();

    let task = team.complete("Go");

    assert_eq!(tools.map(|step| task.grades[step]), [Grade::B, Grade::C, Grade::A, Grade::A]);
}

#[test]
fn the_configuration_can_say_that_a_tool_is_second_hand() {
    let search = Tool::read_only("search", "Finds.", async |_: Value, _| Ok("Found."));
    let script = story(["a"]).on("a", [Cue::call("search", "{}"), Cue::text("So.")]);
    let mut team = Harness::stage().tool(search).config("tools.search.second_hand = true").script(script).start();

    assert_eq!(team.complete("Go").grades["a"], Grade::B);
}

#[test]
fn the_executor_names_the_files_for_a_hosts_tool_that_reads_them() {
    let is_told = |name: &str, properties: fn(Tool) -> Tool| {
        let tool = properties(Tool::read_only(name, "Reads.", async |_: Value, _| Ok("Text.")));
        let config = format!("agents.executor.tools = ['{name}']");
        let script = story(["a"]).on("a", [Cue::text("So.")]);
        let mut team = Harness::stage().config(&config).tool(tool).script(script).start();
        team.complete("Go");
        let request = team.model_requests().into_iter().find(|request| request.step == "a").unwrap();
        let can_read_on = request.tools.iter().any(|tool| tool.name == "read_result");
        (prompt(&request).contains("## Files in the workspace"), can_read_on)
    };

    assert_eq!(is_told("open", |tool| tool.reads_files().short_results()), (true, false));
    assert_eq!(is_told("read_file", |tool| tool), (false, true));
}

#[test]
fn a_hosts_proposal_waits_for_a_person_whatever_its_policy_and_under_no_other_name() {
    let script = story(["a"]).on("a", [mail_to("x"), Cue::text("Done.").when("sent to")]);
    let mut team = Harness::stage().tool(unasked_mail().proposal()).script(script).start();
    let task = team.submit("Go");

    let gate = team.expect_gate(task, GateKind::Proposal);
    assert!(team.runs_of("mail").is_empty());
    assert_has(gate.content["preview"].as_str().unwrap(), "mail {\n  \"to\": \"x\"");
    let approver = serde_json::from_value(json!({"name": "ada", "role": "approver"})).unwrap();
    let approve = Decide { gate: gate.id.to_string(), decision: Decision::approve(), at: None };
    team.with(async |hall| api::call_as(hall, &approver, approve.clone()).await).unwrap();
    team.expect_state(task, State::Completed);

    for detour in
        ["tools.post = { description = 'Posts.', tool = 'mail' }", "channels.post = { kind = 'tool', tool = 'mail' }"]
    {
        let host = Guildhall::builder().config(Config::parse(detour).unwrap()).tool(mail().proposal());
        assert_has(host.check().unwrap_err().message(), "`mail` cannot be called from here");
    }
}

/// Answers with a text that only the host knows.
struct Teller;

impl Agent for Teller {
    async fn run(&self, _: &Context) -> Result<Answer, AgentError> {
        Ok(Answer::text("The code is opensesame42."))
    }
}

/// A runtime whose scenario `tell` has one step, and needs no model.
pub async fn telling() -> Guildhall {
    let scenario = "description = 'Tells.'
        figures = 'off'
        review.by_model = false
        steps = [{ id = 'tell', role = 'teller', description = 'Tell.' }]";
    let host = Guildhall::builder().agent("teller", "Tells.", Teller).scenario("tell", scenario);
    host.secret("opensesame42").workspace("").open_in_memory().await.unwrap()
}

#[tokio::test]
async fn a_host_watches_the_bus_with_secrets_masked_until_the_shutdown() {
    let hall = telling().await;
    let messages = hall.messages();

    let task = hall.submit(NewTask::new("Tell.").scenario("tell")).await.unwrap();
    task.wait().await.unwrap();
    hall.shutdown().await.unwrap();

    let messages: Vec<Message> = messages.collect().await;
    let outline: Vec<_> = messages.iter().map(|seen| (&*seen.from, &*seen.to, &*seen.name, seen.kind)).collect();
    assert_eq!(
        outline,
        [("coordinator", "teller", "assign", Kind::Request), ("teller", "coordinator", "reply", Kind::Response)]
    );
    assert!(messages.iter().all(|seen| seen.task == task.id() && seen.step == "tell" && seen.missed == 0));
    assert_has(json!(messages[1]).to_string(), "The code is [secret].");
    assert_eq!(hall.messages().next().await, None);
}

#[test]
fn the_example_in_which_a_hosts_actor_serves_a_role_prints_what_the_manual_shows() {
    let home = Home::new("");
    let example = home.command(binary::program("examples/actor")).spawn().unwrap();

    let printed = Ran::of(example).exits(0).out;

    assert_has(&printed, "There are 45 pears left.");
    let manual = std::fs::read_to_string(binary::repository().join("docs/extending.md")).unwrap();
    assert_has(manual, &format!("$ cargo run --example actor\n{printed}```"));
}
