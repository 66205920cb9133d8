//! Follow-ups, forks, replays, exports and imports.

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::Prompt;
use guildhall::{Agent, AgentError, Answer, Context, Decision, GateKind, State, TaskId};
use guildhall_protocol::Event;
use serde_json::json;

use crate::support::*;

fn researched() -> (Harness, TaskId) {
    let script = story(["q2"]).on("q2", [Cue::call("lookup", json!({"q": 2})), Cue::text("Q2 was 40.")]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();
    let task = team.complete("Report Q2").id;
    (team, task)
}

fn export(team: &mut Harness) -> String {
    let mut lines = Vec::new();
    let lines_of = std::cell::RefCell::new(&mut lines);
    team.with(async |hall| {
        let mut written = Vec::new();
        hall.export(&mut written).await.map(|()| lines_of.borrow_mut().extend(written))
    })
    .unwrap();
    String::from_utf8(lines).unwrap()
}

#[test]
fn a_follow_up_starts_from_its_parents_findings_and_draft() {
    let (mut team, parent) = researched();
    team.script(
        Script::new()
            .on("planner", [Cue::plan(["q3"]).when("Report Q2").when("add Q3").when("`q2`: Q2 was 40.")])
            .on("q3", [Cue::text("Q3 was 50.")])
            .on("writer", [Cue::text("Both.").when("The report.").when("Q2 was 40.").when("Q3 was 50.")])
            .on("reviewer", [Cue::pass().when(r#"looked up {"q":2}"#)]),
    );
    let child = team.with_task(parent, async |task| task.revise("add Q3").await).unwrap().id();
    let done = team.expect_state(child, State::Completed);
    assert_eq!((done.parent, done.usage.model_calls, done.output().unwrap()), (Some(parent), 4, "Both."));
    assert_eq!(team.assigned(child), ["plan", "q3", "write", "figures", "review"]);
    assert_eq!(team.task(parent).output().unwrap(), "The report.");
}

#[test]
fn a_fork_from_any_position_buys_only_what_came_after_it() {
    let (mut team, parent) = researched();
    let journal = team.journal(parent);
    team.restart(|stage| stage.config("model = 'script/today'"));
    team.script(Script::new().otherwise(|request| match (request.role.as_str(), request.messages.len()) {
        ("planner", _) => Cue::plan(["q2"]),
        ("executor", 2) => Cue::call("lookup", json!({"q": 2})),
        ("reviewer", _) => Cue::pass(),
        _ => Cue::text("Text."),
    }));
    for record in &journal {
        let is_answer = |event: &Event| matches!(event, Event::CallFinished { spent, .. } if spent.tokens() > 0);
        let later = journal[record.seq as usize..].iter().filter(|record| is_answer(&record.event)).count();
        let fork = team.with_task(parent, async |task| task.fork(record.seq).await).unwrap().id();
        let done = team.expect_state(fork, State::Completed);
        assert_eq!((done.usage.model_calls as usize, done.parent), (later, Some(parent)), "at {record:?}");
        assert_eq!(team.with_task(fork, async |task| task.replay().await).unwrap().difference, None);
    }
    assert!(team.model_requests()[5..].iter().all(|request| request.model == "today"));
    assert!(team.with_task(parent, async |task| task.fork(journal.len() as u64 + 1).await).is_err());
}

#[test]
fn a_fork_inherits_no_approval_and_is_shown_what_its_parent_did() {
    let mut team =
        Harness::stage().tool(mail()).script(story(["a"]).on("a", [mail_to("x"), Cue::text("Sent.")])).start();
    let parent = team.submit("Go");
    let gate = team.expect_gate(parent, GateKind::Tool);
    team.decide(&gate, Decision::approve().for_task());
    team.expect_state(parent, State::Completed);
    let approved =
        team.journal(parent).into_iter().find(|record| matches!(record.event, Event::GateDecided { .. })).unwrap();
    team.restart(|stage| stage.tool(unasked_mail()));
    let fork = team.with_task(parent, async |task| task.fork(approved.seq).await).unwrap().id();
    assert_eq!(team.expect_gate(fork, GateKind::Tool).content["done_before"][0]["tool"], "mail");
    assert_eq!(team.runs_of("mail").len(), 1);
}

#[test]
fn the_full_log_shows_exactly_what_each_model_call_saw() {
    let (mut team, task) = researched();
    let log = team.with_task(task, async |task| task.full_log().await).unwrap();
    let content = |message: &serde_json::Value| format!("{}\n", message["content"].as_str().unwrap());
    let saw = log
        .iter()
        .filter_map(|event| Some(event.saw()?["messages"].as_array()?.iter().map(content).collect::<String>()));
    assert_eq!(saw.collect::<Vec<_>>(), team.model_requests().iter().map(prompt).collect::<Vec<_>>());
}

struct Asks(&'static str, &'static str);

impl Agent for Asks {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        Ok(Answer::text(format!("{}{}", cx.model(Prompt::user(self.0)).await?.text, self.1)))
    }
}

#[test]
fn a_replay_calls_nothing_and_names_the_first_difference() {
    let mut team = Harness::stage()
        .agent("executor", Asks("Count pears.", ""))
        .script(story(["a"]).on("a", [Cue::text("7")]))
        .start();
    let task = team.complete("Go").id;
    let journal = team.journal(task);
    let same = team.with_task(task, async |task| task.replay().await).unwrap();
    assert_eq!((same.calls, same.difference), (4, None));
    for (agent, what) in [
        (
            Asks("Count plums.", ""),
            r#"its call 1 differs at /messages/1/content: the journal has "Count pears.", and now it is "Count plums.""#,
        ),
        (Asks("Count pears.", "!"), r#"its reply differs at /answered/text: the journal has "7", and now it is "7!""#),
    ] {
        team.restart(|stage| stage.agent("executor", agent));
        let difference = team.with_task(task, async |task| task.replay().await).unwrap().difference.unwrap();
        assert_eq!((difference.step.as_deref(), difference.what.as_str()), (Some("a"), what));
    }
    assert_eq!((team.model_requests().len(), team.journal(task)), (4, journal));
}

#[test]
fn a_rehearsal_finds_what_a_new_configuration_would_change() {
    let script =
        Script::new().on("planner", [Cue::plan(["a"])]).on("reviewer", [Cue::object("No.", None), Cue::pass()]);
    let mut team = Harness::stage().script(script.otherwise(|_| Cue::text("Text."))).start();
    let task = team.complete("Go").id;
    for (config, found) in [
        ("limits.max_turns = 9", None),
        ("agents.writer.prompt = 'Rhyme.'", Some("Rhyme.")),
        ("agents.reviewer.model = 'script/other'", Some("at /model")),
        ("limits.max_revisions = 0", Some("gate 1 opened (review)")),
        ("limits.max_task_tokens = 300", Some("would have met `max_task_tokens`")),
    ] {
        team.restart(|stage| stage.config(config));
        assert_eq!(team.with_task(task, async |task| task.replay().await).unwrap().difference, None);
        let difference = team.with_task(task, async |task| task.rehearse().await).unwrap().difference;
        assert_eq!(difference.is_some(), found.is_some(), "{config}: {difference:?}");
        difference.zip(found).into_iter().for_each(|(difference, found)| assert_has(difference.what, found));
    }
}

#[test]
fn an_import_brings_whole_tasks_and_starts_nothing() {
    let (mut old, done) = researched();
    old.script(Script::new().on("planner", [Cue::plan(["a"])]).on("a", [Cue::stall()]));
    let unfinished = old.submit(guildhall::NewTask::new("Go").attach("bytes.bin", [0, 159, 146, 150]));
    old.settle();
    let lines = export(&mut old);

    let mut new = Harness::stage().tool(lookup()).seed(1).start();
    assert_eq!(new.with(async |hall| hall.import(&lines).await).unwrap().added, [done, unfinished]);
    new.restart(|stage| stage);
    new.settle();
    assert_eq!((export(&mut new), new.task(done)), (lines.clone(), old.task(done)));
    assert_eq!(new.with(async |hall| hall.import(&lines).await).unwrap().skipped.len(), 2);

    new.script(Script::new().on("reviewer", [Cue::pass()]).otherwise(|_| Cue::text("Text.")));
    new.with(async |hall| hall.resume_all().await).unwrap();
    new.expect_state(unfinished, State::Completed);
    assert_eq!(new.prompts("plan").len(), 0);
}

#[test]
fn an_export_that_is_cut_anywhere_or_lacks_a_line_imports_nothing() {
    let lines = export(&mut researched().0);
    let mut new = Harness::stage().start();
    let cut = (0..lines.len() - 1)
        .step_by(211)
        .chain(lines.match_indices('\n').map(|(end, _)| end).filter(|end| end + 1 < lines.len()));
    let without = |line: usize| {
        lines.lines().enumerate().filter(|(number, _)| *number != line).map(|(_, text)| format!("{text}\n")).collect()
    };
    for damaged in cut.map(|end| lines[..end].to_owned()).chain((0..lines.lines().count()).map(without)) {
        assert_has(new.with(async |hall| hall.import(&damaged).await).unwrap_err().hint(), "nothing was imported");
    }
    let newer = lines.replacen("\"format\":2", "\"format\":3", 1);
    assert_has(new.with(async |hall| hall.import(&newer).await).unwrap_err().hint(), "upgrade");
    assert_eq!(new.with(async |hall| hall.list(None, 9).await).unwrap(), []);
}
