use guildhall::harness::{Cue, Harness, Pattern, Script, crash_sweep};
use guildhall::model::Failure;
use guildhall::{Config, Decision, GateKind, Guildhall, NewTask, State};
use guildhall_protocol::{Begin, Call, Effect, Payload, Policy, Terms};
use serde_json::json;

use super::*;
use crate::support::*;

const TWO: &str = "channels.hook = { kind = 'webhook', url = 'http://localhost' }
    channels.staff = { kind = 'webhook', url = 'http://localhost' }";

#[test]
fn what_goes_out_is_what_the_gate_showed_and_it_goes_once_whenever_the_process_dies() {
    crash_sweep(|stage| {
        let mut team = staged(stage, HOOK, "").script(taken()).start();
        let (id, gate) = at_gate(&mut team);
        assert!(team.tool_runs().is_empty());

        team.decide(&gate, Decision::approve());

        let done = team.expect_state(id, State::Completed);
        assert_eq!(team.runs_of("channel:hook"), [gate.content["parcels"][0]["arguments"].clone()]);
        assert_eq!(team.with_task(id, async |task| task.replay().await).unwrap().difference, None);
        (done.output().unwrap().to_owned(), done.published.len())
    });
}

#[test]
fn a_rejection_goes_to_the_writer_and_an_edit_gets_a_dry_run_of_its_own() {
    let script = writing(["First.", "Second."]).tool("channel:hook", [Cue::text("taken")]);
    let mut team = staged(Harness::stage(), HOOK, "").script(script).start();
    let (id, gate) = at_gate(&mut team);

    team.decide(&gate, Decision::reject().comment("Warmer, please."));
    let gate = team.expect_gate(id, GateKind::Publish);
    team.decide(&gate, Decision::approve().edit("Mine."));
    let gate = team.expect_gate(id, GateKind::Publish);
    assert!(team.tool_runs().is_empty());
    team.decide(&gate, Decision::approve());

    assert_eq!(team.expect_state(id, State::Completed).output().unwrap(), "Mine.");
    assert_has(&team.prompts("write")[1], "Warmer, please.");
    assert_eq!(texts_sent(&team, "hook"), ["Mine."]);
}

#[test]
fn accepting_a_draft_that_still_has_faults_does_not_publish_it() {
    let config = format!("{HOOK}\nlimits.max_revisions = 0\nscenarios.report.channels = ['hook']");
    let script = Script::new().on("planner", [Cue::plan(["facts"])]).on("facts", [Cue::text("Found.")]);
    let script = script.on("writer", [Cue::text("The report.")]).on("review", [Cue::object("Dull.", None)]);
    let mut team = Harness::stage().config(&config).script(script).start();
    let id = team.submit("Report.");

    let gate = team.expect_gate(id, GateKind::Review);
    team.decide(&gate, Decision::approve());

    assert_eq!(team.expect_gate(id, GateKind::Publish).content["draft"], "The report.");
    assert!(team.tool_runs().is_empty());
}

#[test]
fn the_coordinator_refuses_a_call_to_a_channel_that_nobody_has_approved() {
    let mut team = staged(Harness::stage(), HOOK, "").script(writing(["Fresh."])).stand_in("publisher").start();
    let id = team.submit(post());
    let assignment = team.expect_message(Pattern::assign().to("publisher"));

    let request = Call::Tool { name: "channel:hook".into(), arguments: "{}".into() };
    let terms =
        Terms::Tool { effect: Effect::Effectful, policy: Policy::Auto, preview: None, risk: Default::default() };
    team.answer(&assignment, Payload::Begin(Begin { call: 1, attempt: 0, request, terms }));
    team.settle();

    assert_has(json!(team.journal(id).last()).to_string(), "sends only what a person has approved");
    let list = team.with(async |hall| Ok(hall.tools())).unwrap();
    assert!(list.tools.iter().all(|tool| !tool.name.contains("hook")));
    assert_has(team.with(async |hall| hall.call_tool("channel:hook", "{}").await).unwrap_err().message(), "no tool");
}

#[test]
fn one_channels_failure_spares_the_others_and_a_retry_sends_only_what_failed() {
    let script = writing(["Fresh."])
        .tool("channel:hook", [Cue::error(Failure::Rejected, "HTTP 404"), Cue::text("taken")])
        .tool("channel:staff", [Cue::text("taken")]);
    let mut team = staged(Harness::stage(), TWO, "").script(script).start();
    let (id, gate) = at_gate(&mut team);

    team.decide(&gate, Decision::approve());
    assert_has(team.expect_state(id, State::Failed).error.as_ref().unwrap(), "the channel `hook`: HTTP 404");
    team.with_task(id, async |task| task.retry().await).unwrap();

    assert_eq!(team.expect_state(id, State::Completed).published.len(), 2);
    assert_eq!((texts_sent(&team, "hook").len(), texts_sent(&team, "staff").len()), (2, 1));
}

#[test]
fn a_fork_and_a_follow_up_ask_again_and_say_what_has_gone_out() {
    let mut team = staged(Harness::stage(), HOOK, "").script(taken()).start();
    let (id, gate) = at_gate(&mut team);
    team.decide(&gate, Decision::approve());
    team.expect_state(id, State::Completed);
    let decided = team.journal(id).iter().find(|record| json!(record)["type"] == "gate_decided").unwrap().seq;
    team.script(writing(["Fresher."]));

    let fork = team.with_task(id, async |task| Ok(task.fork(decided).await?.id())).unwrap();
    let child = team.with_task(id, async |task| Ok(task.revise("Shorter.").await?.id())).unwrap();

    for task in [fork, child] {
        let gate = team.expect_gate(task, GateKind::Publish);
        assert_eq!(gate.content["done_before"][0]["result"], "taken");
        assert_eq!(gate.content["parcels"][0]["arguments"]["data"]["task"], json!(task));
    }
    assert_eq!(team.tool_runs().len(), 1);
}

#[test]
fn each_channel_gets_only_its_own_section_however_the_headings_are_written() {
    for draft in [
        "# Notice\n\n## For customers\n**Rain** is due.\n\n---\n\n## Orders\nLess fruit.",
        "**Orders:** Less fruit.\n\n**For customers**\n**Rain** is due.",
        "### 1. For Customers\n**Rain** is due.\n\n**订货**\nLess fruit.",
        "# For customers and staff\n## For customers\n**Rain** is due.\n## Orders\nLess fruit.",
        "**For customers**\n**Rain** is due.\n\n**Staff note**\nHush.\n\n**Orders**\nLess fruit.",
        "【For customers】\n**Rain** is due.\n【订货】：Less fruit.",
    ] {
        let sections = "sections = { hook = 'For customers', staff = 'Orders|订货' }";
        let mut team = staged(Harness::stage(), TWO, sections).script(writing([draft])).start();

        let (_, gate) = at_gate(&mut team);

        let text = |place: usize| &gate.content["parcels"][place]["arguments"]["data"]["text"];
        assert_eq!([text(0), text(1)], ["**Rain** is due.", "Less fruit."], "{draft}");
        let refused = team.with(async |hall| hall.decide(gate.id, Decision::approve().edit("No heading.")).await);
        assert_has(refused.unwrap_err().message(), "needs text under the heading \"For customers\"");
    }
}

#[test]
fn a_channel_with_no_part_of_its_own_is_refused_and_a_headings_own_words_go_out() {
    let config = format!("{TWO}\nchannels.all = {{ kind = 'webhook', url = 'http://localhost' }}");
    let draft = "## Notice: heavy rain\nTake care.\n## Orders\nLess.";
    let more = "channels = ['hook', 'staff']\nsections = { hook = 'Notice', staff = '*' }";
    let mut team = staged(Harness::stage(), &config, more).script(writing([draft])).start();

    let (_, gate) = at_gate(&mut team);

    let text = |place: usize| &gate.content["parcels"][place]["arguments"]["data"]["text"];
    assert_eq!([text(0), text(1)], ["## Notice: heavy rain\nTake care.", draft]);
    assert_has(
        team.with(async |hall| hall.submit(post().channels(["all"])).await).unwrap_err().message(),
        "has none for `all`",
    );
}

#[test]
fn a_message_that_a_person_chose_not_to_repeat_needs_a_new_approval_after_a_retry() {
    let script =
        writing(["Fresh."]).tool("channel:hook", [Cue::error(Failure::Interrupted, "502"), Cue::text("taken")]);
    let mut team = staged(Harness::stage(), HOOK, "").script(script).start();
    let (id, gate) = at_gate(&mut team);
    team.decide(&gate, Decision::approve());
    let doubt = team.expect_gate(id, GateKind::UncertainEffect);
    team.decide(&doubt, Decision::reject());
    team.expect_state(id, State::Failed);

    team.with_task(id, async |task| task.retry().await).unwrap();

    let gate = team.expect_gate(id, GateKind::Publish);
    assert_eq!((gate.content["done_before"].as_array().unwrap().len(), team.tool_runs().len()), (1, 1));
    team.decide(&gate, Decision::approve());
    team.expect_state(id, State::Completed);
}

#[test]
fn a_task_may_name_its_own_channels_or_none_and_notices_keep_their_channel_to_themselves() {
    let script = Script::new().otherwise(|_| Cue::text("Fresh."));
    let mut team = staged(Harness::stage(), &format!("{TWO}\nnotify.channel = 'staff'"), "").script(script).start();
    let mut channels_of = |task: NewTask| {
        let id = team.submit(task);
        team.settle();
        let parcels = team.task(id).gates.first().map(|gate| gate.content["parcels"].as_array().unwrap().clone());
        parcels.map(|parcels| parcels.iter().map(|parcel| parcel["channel"].to_string()).collect::<String>())
    };

    assert_eq!(channels_of(post()).unwrap(), "\"hook\"");
    assert_eq!(channels_of(post().channels(["Staff", "staff"])).unwrap(), "\"staff\"");
    assert_eq!(channels_of(post().channels([""; 0])), None);
    assert_eq!(channels_of(NewTask::new("Why?").scenario("direct_answer")), None);
    assert_eq!(channels_of(NewTask::new("Why?").scenario("direct_answer").channels(["hook"])).unwrap(), "\"hook\"");
    let refused = team.with(async |hall| hall.submit(post().channels(["hok"])).await);
    assert_eq!(refused.unwrap_err().to_string(), "there is no channel `hok`; did you mean `hook`?");
}

#[test]
fn any_tool_can_be_a_channel_and_an_error_in_its_result_is_a_failure() {
    let config = "channels.blog = { kind = 'tool', tool = 'blog', arguments = { title = '{title}', body = 'On {date}: {text}' } }";
    let blog = guildhall::Tool::effectful("blog", "Posts.", async |post: serde_json::Value, _| {
        Ok(json!({"errcode": 40001, "errmsg": post["title"]}))
    });
    let builder = Guildhall::builder().config(Config::parse(config).unwrap()).scenario("post", POST).tool(blog);
    let mut team = Harness::stage().host(builder).script(writing(["# Hi {date}"])).start();
    let (id, gate) = at_gate(&mut team);

    team.decide(&gate, Decision::approve());

    assert_eq!(
        gate.content["parcels"][0]["arguments"],
        json!({"title": "Hi {date}", "body": "On 2026-01-05: # Hi {date}"})
    );
    assert_has(
        team.expect_state(id, State::Failed).error.as_ref().unwrap(),
        "its answer holds an error: {\"errcode\":40001",
    );
}

#[test]
fn a_person_finishes_without_publishing_with_or_without_an_edit() {
    for (decision, output) in
        [(Decision::skip(), "Fresh today."), (Decision::skip().edit("Only 12 left."), "Only 12 left.")]
    {
        let mut team = staged(Harness::stage(), HOOK, "channels = ['hook']").script(writing(["Fresh today."])).start();
        let (id, gate) = at_gate(&mut team);

        team.decide(&gate, decision);

        let task = team.expect_state(id, State::Completed);
        assert_eq!((task.output().unwrap(), task.unverified.len()), (output, usize::from(output.contains("12"))));
        assert_eq!(texts_sent(&team, "hook"), [""; 0]);
    }
}
