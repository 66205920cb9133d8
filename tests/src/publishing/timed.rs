use std::time::{Duration, SystemTime};

use guildhall::harness::{Cue, Harness, Script, crash_sweep};
use guildhall::{Decision, ErrorKind, GateKind, NewTask, State};
use guildhall_protocol::Millis;

use super::*;
use crate::support::*;

const HOUR: Duration = Duration::from_secs(3600);

fn approve_in(team: &mut Harness, gate: &Gate, time: Duration) -> SystemTime {
    let at = SystemTime::from(team.now()) + time;
    team.decide(gate, Decision::approve().at(at));
    at
}

#[test]
fn it_goes_out_at_its_time_and_not_before_whenever_the_process_dies() {
    crash_sweep(|stage| {
        let mut team = staged(stage, HOOK, "").script(taken()).start();
        let (id, gate) = at_gate(&mut team);
        let at = approve_in(&mut team, &gate, 11 * HOUR);

        team.advance(11 * HOUR - 30 * SECOND);
        assert_eq!((team.task(id).publish_at, team.tool_runs().len()), (Some(at.into()), 0));
        team.advance(31 * SECOND);

        assert_eq!(texts_sent(&team, "hook"), ["Fresh today."]);
        team.expect_state(id, State::Completed).publish_at
    });
}

#[test]
fn an_approval_can_be_withdrawn_until_its_time_and_given_again() {
    let mut team = staged(Harness::stage(), HOOK, "").script(taken()).start();
    let (id, first) = at_gate(&mut team);
    approve_in(&mut team, &first, HOUR);
    assert_eq!(team.with(async |hall| hall.timetable().await).unwrap().publications[0].id, id);

    team.with_task(id, async |task| task.withdraw("lee").await).unwrap();
    team.advance(2 * HOUR);

    let second = team.expect_gate(id, GateKind::Publish);
    assert_eq!((&second.content, team.tool_runs().len()), (&first.content, 0));
    assert_has(&second.reason, "lee withdrew");
    team.decide(&second, Decision::approve());
    team.expect_state(id, State::Completed);
    let late = team.with_task(id, async |task| task.withdraw("lee").await).unwrap_err();
    assert_eq!((late.kind(), late.message().ends_with("has been published already")), (ErrorKind::Conflict, true));
}

#[test]
fn a_cancelled_task_publishes_nothing_and_an_imported_one_asks_again() {
    let mut team = staged(Harness::stage(), HOOK, "").script(writing(["Fresh."])).start();
    let (id, gate) = at_gate(&mut team);
    approve_in(&mut team, &gate, HOUR);
    let export = team.with(async |hall| {
        let mut export = Vec::new();
        hall.export(&mut export).await.map(|()| String::from_utf8(export).unwrap())
    });

    team.cancel(id);
    team.advance(2 * HOUR);

    let mut other = staged(Harness::stage(), HOOK, "").start();
    for _ in 0..2 {
        other.with(async |hall| hall.import(export.as_ref().unwrap()).await).unwrap();
    }
    other.advance(2 * HOUR);
    assert_has(other.expect_gate(id, GateKind::Publish).reason, "the import withdrew");
    assert!(team.tool_runs().is_empty() && other.tool_runs().is_empty());
}

#[test]
fn after_downtime_it_goes_out_a_little_late_but_asks_again_when_it_is_very_late() {
    for (down, is_sent) in [(HOUR + 30 * 60 * SECOND, true), (3 * HOUR, false)] {
        let mut team =
            staged(Harness::stage(), HOOK, "").script(if is_sent { taken() } else { writing(["Fresh."]) }).start();
        let (id, gate) = at_gate(&mut team);
        approve_in(&mut team, &gate, HOUR);

        team.crash_for(down);

        if is_sent {
            drop(team.expect_state(id, State::Completed))
        } else {
            assert_has(team.expect_gate(id, GateKind::Publish).reason, "was due at 2026-01-05 10:00 UTC")
        }
    }
}

#[test]
fn a_retry_long_after_its_time_asks_again() {
    let script = writing(["Fresh."])
        .tool("channel:hook", [Cue::error(guildhall::model::Failure::Rejected, "404"), Cue::text("taken")]);
    let mut team = staged(Harness::stage(), HOOK, "").script(script).start();
    let (id, gate) = at_gate(&mut team);
    approve_in(&mut team, &gate, HOUR);
    team.advance(12 * HOUR);

    team.with_task(id, async |task| task.retry().await).unwrap();

    let gate = team.expect_gate(id, GateKind::Publish);
    assert_has(&gate.reason, "too late");
    team.decide(&gate, Decision::approve());
    team.expect_state(id, State::Completed);
}

#[test]
fn a_full_queue_does_not_hold_it_up() {
    let config = format!("{HOOK}\nqueue.max_running = 1\nproviders.script.timeout_seconds = 9000");
    let mut team = staged(Harness::stage(), &config, "").script(taken()).start();
    let (id, gate) = at_gate(&mut team);
    approve_in(&mut team, &gate, 10 * SECOND);
    team.script(Script::new().on("answer", [Cue::stall()]));
    let others = [(); 2].map(|()| team.submit(NewTask::new("Why?").scenario("direct_answer")));

    team.advance(11 * SECOND);

    assert_eq!((team.task(id).state, team.task(others[1]).state), (State::Completed, State::Pending));
}

#[test]
fn a_time_is_read_as_people_type_it_in_the_configured_zone() {
    // It is 17:00 there.
    let mut team =
        staged(Harness::stage(), &format!("{HOOK}\ntime_zone = 'Asia/Shanghai'"), "").script(writing(["Hi."])).start();
    let mut read = |typed: &'static str| {
        let read = team.with(async |hall| hall.moment(typed));
        read.map_or_else(
            |error| error.message().into(),
            |time| Millis::from(time).minute(8 * 3600).replace(" +08:00", ""),
        )
    };
    let tonight = [
        "20:00",
        " 8pm",
        "8:00 PM",
        "20：00",
        "20点",
        "今天20点00",
        "2026-01-05 21:00[Asia/Tokyo]",
        "today at 20:00",
        "in 3h",
        "in 180 minutes",
        "2026-01-05T20:00",
        "2026/1/5 20:00",
        "Jan 5, 2026 8pm",
        "2026-01-05T12:00:00Z",
        "2026-01-05 13:00+01:00",
    ];
    tonight.into_iter().for_each(|typed| assert_eq!(read(typed), "2026-01-05 20:00", "{typed}"));
    ["08:00", "8am", "Tomorrow 8:00", "明天 8点"]
        .into_iter()
        .for_each(|typed| assert_eq!(read(typed), "2026-01-06 08:00", "{typed}"));
    assert_has(read("16:30"), "has just passed");
    ["8", "25:00", "2026-01-06", "01/06/2026 20:00", "soon", ""]
        .into_iter()
        .for_each(|typed| assert_has(read(typed), "is no time"));

    let (_, gate) = at_gate(&mut team);
    let now = SystemTime::from(team.now());
    for (at, why) in [(now - HOUR, "16:00 +08:00 has passed"), (now + 9000 * HOUR, "more than 366 days")] {
        assert_has(
            team.with(async |hall| hall.decide(gate.id, Decision::approve().at(at)).await).unwrap_err().message(),
            why,
        );
    }
}
