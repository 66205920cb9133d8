use guildhall::harness::{Cue, Harness, Script, as_test};
use guildhall::{NewTask, State};

use super::with_memo;
use crate::support::*;

fn auto(goal: &str) -> NewTask {
    NewTask::new(goal).scenario("auto")
}

#[test]
fn a_simple_question_costs_one_cheap_call_and_one_answer_through_a_crash() {
    let script = Script::new()
        .on("router", [Cue::text(r#"{"scenario": "direct_answer"}"#)])
        .on("writer", [Cue::text("Paris.").after(SECOND).always()]);
    let mut team = Harness::stage().config("tiers.cheap = 'script/small'").script(script).start();
    let id = team.submit(auto("What is the capital of France?"));
    team.advance(SECOND / 2);
    team.crash();

    let done = team.expect_state(id, State::Completed);

    assert_eq!((done.scenario.as_str(), done.output().unwrap()), ("direct_answer", "Paris."));
    let asked: Vec<_> = team.model_requests().into_iter().map(|request| (request.model, request.tools.len())).collect();
    assert_eq!(asked, [("small".into(), 0), ("model".into(), 0), ("model".into(), 0)]);
    assert_eq!(team.with_task(id, async |task| task.replay().await).unwrap().difference, None);
    assert_eq!(team.with_task(id, async |task| task.rehearse().await).unwrap().difference, None);
}

#[test]
fn only_scenarios_whose_inputs_are_given_are_offered_and_nonsense_falls_back_to_a_report() {
    let script = story(["a"]).on("a", [Cue::text("Found.")]).on("router", [Cue::text("memo, I suppose")]);
    let mut team = with_memo("inputs.item.description = 'The product'").script(script).start();

    let id = team.submit(auto("Anything."));

    assert_eq!(team.expect_state(id, State::Completed).scenario, "report");
    assert_has(&team.prompts("route")[0], "content/article, content/wechat_article");
    assert_lacks(&team.prompts("route")[0], "memo:");
}

#[test]
fn a_routed_task_takes_the_target_and_the_defaults_and_can_be_revised_forked_and_told_as_a_test() {
    let script = Script::new().otherwise(|request| match request.role.as_str() {
        "router" => Cue::text("```json\n{\"scenario\": \"content/social_post\"}\n```"),
        "reviewer" => Cue::pass(),
        _ => Cue::text("Pears are in."),
    });
    let mut team = Harness::stage().script(script).start();
    let id = team.submit(auto("Post about pears."));
    assert_eq!(team.expect_state(id, State::Completed).target.as_deref(), Some("social_post"));
    assert_has(&team.prompts("write")[0], "general readers");

    let routed_at =
        team.journal(id).iter().position(|record| serde_json::json!(record)["type"] == "routed").unwrap() as u64;
    let revised = team.with_task(id, async |task| task.revise("Shorter.").await).unwrap().id();
    let forks =
        [1, routed_at, routed_at + 1].map(|at| team.with_task(id, async |task| task.fork(at).await).unwrap().id());

    for child in forks.into_iter().chain([revised]) {
        let child = team.expect_state(child, State::Completed);
        assert_eq!((child.scenario.as_str(), child.target.as_deref()), ("content", Some("social_post")));
    }
    assert_has(team.with_task(id, async |task| as_test(&task).await).unwrap(), "scenario = \"auto\"");
}
