use guildhall::harness::{Cue, Harness, Script};
use guildhall::{Decision, ErrorKind, GateKind, Guildhall, NewTask, State};

use super::with_memo;
use crate::support::*;

fn drafts<const N: usize>(drafts: [&str; N]) -> Script {
    Script::new()
        .on("research", [Cue::text("Found.")])
        .on("write", drafts.map(Cue::text))
        .on("reviewer", [Cue::pass().always()])
}

fn task() -> NewTask {
    NewTask::new("Write a memo.").scenario("memo")
}

#[test]
fn steps_follow_their_graph_and_work_that_nothing_takes_up_reaches_the_writer() {
    let file = "description = 'Fans out.'\nsteps = [
        { id = 'slow', role = 'executor', description = 'Slow.' },
        { id = 'quick', role = 'executor', description = 'Quick.', depends_on = [] },
        { id = 'write', role = 'writer', description = 'Write.' },
        { id = 'render', role = 'executor', description = 'Render.' }]";
    let script = Script::new()
        .otherwise(|_| Cue::text("Quick news."))
        .on("slow", [Cue::text("Slow news.").after(SECOND)])
        .on("write", [Cue::text("The memo.")])
        .on("render", [Cue::text("Rendered.")])
        .on("reviewer", [Cue::pass()]);
    let mut team = Harness::stage().host(Guildhall::builder().scenario("memo", file)).script(script).start();

    let id = team.submit(task());

    assert_eq!(team.expect_state(id, State::Completed).output().unwrap(), "The memo.");
    assert_eq!(team.assigned(id), ["slow", "quick", "write", "render", "figures", "review"]);
    assert_has(&team.prompts("write")[0], "Slow news.");
    assert_eq!(team.prompts("review")[0].matches("## Draft").count(), 1);
}

#[test]
fn code_sends_a_draft_back_for_each_broken_rule_before_the_reviewer_is_paid() {
    let rules = "review = { rules = ['It is kind.'], sections = ['Next steps|下一步'], forbidden = ['cure', '最好'] }
        targets.long.max_words = 100\ntargets.short = { brief = 'For a phone.', max_words = 9, min_words = 2 }";
    let script = drafts(["Next steps are the **Cure**, 这是最好的 one two", "**下一步：** secure it, obscure it"]);
    let mut team = with_memo(rules).script(script).start();

    let id = team.submit(task().target("Short"));

    let done = team.expect_state(id, State::Completed);
    let (written, reviewed) = (team.prompts("write"), team.prompts("review"));
    assert_eq!((done.revisions, done.target.as_deref(), reviewed.len()), (1, Some("short"), 1));
    ["For a phone.", "It is kind.", "at most 9 words", "Never write: cure; 最好."]
        .iter()
        .for_each(|told| assert_has(&written[0], told));
    for objection in
        ["It has 12 words", "the heading \"Next steps\" or \"下一步\"", "not say \"cure\"", "not say \"最好\""]
    {
        assert_has(&written[1], objection);
    }
    assert_has(&reviewed[0], "It is kind.");
}

#[test]
fn a_person_reviews_whatever_the_reviewer_says_and_may_send_it_back_or_edit_it() {
    let mut team = with_memo("review.by_person = true").script(drafts(["First.", "Second."])).start();
    let id = team.submit(task());

    let gate = team.expect_gate(id, GateKind::Review);
    team.crash();
    team.decide(&gate, Decision::reject().comment("Warmer."));
    let gate = team.expect_gate(id, GateKind::Review);
    assert_eq!(gate.content["draft"], "Second.");
    team.decide(&gate, Decision::approve().edit("Mine."));

    assert_eq!(team.expect_state(id, State::Completed).output().unwrap(), "Mine.");
    assert_has(&team.prompts("write")[1], "Warmer.");
    assert_eq!(team.with_task(id, async |task| task.replay().await).unwrap().difference, None);
}

#[test]
fn a_follow_up_keeps_the_research_and_only_writes_again() {
    let mut team = with_memo("").script(drafts(["First.", "Second."])).start();
    let id = team.submit(task());
    team.expect_state(id, State::Completed);

    let child = team.with_task(id, async |task| task.revise("Shorter.").await).unwrap().id();

    assert_eq!(team.expect_state(child, State::Completed).scenario, "memo");
    assert_eq!(team.assigned(child), ["write", "figures", "review"]);
    ["Found.", "First.", "Shorter."].iter().for_each(|seen| assert_has(&team.prompts("write")[1], seen));
}

const INPUTS: &str = "goal = 'Stock of {item} on {day}.'
    inputs.item.description = 'The product'
    inputs.day = { type = 'date', default = 2026-03-01 }
    inputs.left = { type = 'integer', required = false }
    inputs.is_fresh = { type = 'boolean', default = false }
    inputs.shop = { choices = ['North', 'South'], required = false }";

#[test]
fn inputs_as_people_type_them_give_the_same_task() {
    for day in ["2026-03-02", "2026/3/2", "2026.03.02", "2026年3月2日", "2 March 2026", " mar 2, 2026 "] {
        let mut team = with_memo(INPUTS).script(drafts(["Done."])).start();
        let given = [("Item", "{day} pears"), ("day", day), ("left", " 12 "), ("is-fresh", "YES"), ("shop", "south")];
        let id = team.submit(
            given.into_iter().fold(NewTask::new("").scenario("MEMO"), |task, (name, value)| task.input(name, value)),
        );

        assert_eq!(team.expect_state(id, State::Completed).goal, "Stock of {day} pears on 2026-03-02.");
        ["`is_fresh`\ntrue", "`left`\n12\n", "`shop`\nSouth"]
            .iter()
            .for_each(|seen| assert_has(&team.prompts("write")[0], seen));
    }
}

#[test]
fn a_missing_or_faulty_input_is_named_before_any_model_is_asked() {
    let mut team = with_memo(INPUTS).start();
    let given = || task().input("item", "pears");
    let refusals = [
        (task(), "needs `item` (The product)"),
        (task().input("item", " "), "needs `item`"),
        (given().input("day", "03/04/2026"), "its year first"),
        (given().input("day", "03/04/05"), "its year first"),
        (given().input("left", "1,200"), "with no comma"),
        (given().input("shop", "East"), "North, South"),
        (given().input("colour", "red"), "its inputs are: item, day"),
        (given().target("post"), "has no target `post`"),
        (given().confirm_plan(), "no plan to confirm"),
    ];
    for (task, cause) in refusals {
        let error = team.with(async |hall| hall.submit(task.clone()).await).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Invalid);
        assert_has(error.to_string(), cause);
    }
    assert_eq!(team.model_requests().len(), 0);
}

#[test]
fn a_scenarios_limits_lie_over_the_configurations() {
    let file = "limits.max_revisions = 0\nreview = { forbidden = ['bad'], by_model = false }";
    let script = Script::new().on("research", [Cue::text("Found.")]).on("write", [Cue::text("A bad memo.")]);
    let mut team = with_memo(file).config("limits.max_revisions = 5").script(script).start();

    let id = team.submit(task());

    assert_has(team.expect_gate(id, GateKind::Review).reason, "after 0 revisions");
}

#[test]
fn with_no_channel_each_built_in_scenario_for_text_runs_to_its_end() {
    let mut scenarios = Guildhall::builder().unresolved().definitions().unwrap().scenarios;
    scenarios.retain(|scenario| scenario.lacks.is_none() && scenario.name != "roundtable");
    scenarios.retain(|scenario| !super::LEARNING.contains(&&*scenario.name));
    let write = |request: &guildhall::model::ModelRequest| {
        let words = if prompt(request).contains("Write at least") { 400 } else { 3 };
        format!("# Hook\n# Scenes\n# Call to action\n{}", "word ".repeat(words))
    };
    for (scenario, target) in scenarios.iter().flat_map(|scenario| {
        let targets = scenario.targets.iter().map(Some).chain(scenario.targets.is_empty().then_some(None));
        targets.map(move |target| (scenario, target))
    }) {
        let script = Script::new().otherwise(move |request| match request.role.as_str() {
            "planner" => Cue::plan(["a"]),
            "reviewer" => Cue::pass(),
            _ => Cue::text(write(request)),
        });
        let mut team = Harness::stage().script(script).start();
        let task = NewTask::new("Say it.").scenario(&scenario.name);

        let id = team.submit(target.iter().fold(task, |task, target| task.target(&target.name)));

        assert_eq!(team.expect_state(id, State::Completed).revisions, 0, "{}", scenario.name);
    }
    assert_eq!(
        scenarios.iter().map(|scenario| &scenario.name).collect::<Vec<_>>(),
        ["auto", "content", "direct_answer", "report"]
    );
}

#[test]
fn rules_are_held_against_what_a_reader_sees() {
    let broken = [
        "#risks #sale",
        "```\n# Risks\n```",
        "# Plan without risks",
        "# Risks\nThe _best_ ever",
        "# Risks\n[best](http://a.b)\never",
    ];
    let kept = [
        "## 2. Risks and costs",
        "Risks\n---\nBest evergreens.",
        "**Risks:** none",
        "# 二、风险",
        "【风险】无",
        "**风险：**无",
    ];
    for (draft, state) in
        broken.map(|draft| (draft, State::NeedsHuman)).into_iter().chain(kept.map(|draft| (draft, State::Completed)))
    {
        let file = "review = { sections = ['Risks|风险'], forbidden = ['best ever'], by_model = false }\nlimits.max_revisions = 0";
        let script =
            Script::new().on("research", [Cue::text("Found.")]).on("write", [Cue::text(format!("A memo.\n\n{draft}"))]);
        let mut team = with_memo(file).script(script).start();

        let id = team.submit(task());

        team.expect_state(id, state);
    }
}
