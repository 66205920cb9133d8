//! A canary, with a model whose luck is seeded.

use std::sync::Mutex;
use std::time::Duration;

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::Failure;
use guildhall::{ConfigChange, Guildhall, NewTask, VersionState};

use super::{NOTE, change, status};
use crate::support::*;

/// Of its drafts 5% fail and 20% are sent back, and their cost and time vary tenfold. The prompt can make each worse.
fn team(seed: u64) -> Harness {
    let luck = Mutex::new(fastrand::Rng::with_seed(seed));
    let script = Script::new().otherwise(move |request| {
        let (told, mut luck) = (prompt(request), luck.lock().unwrap());
        let by = |word: &str, then: f64, usually: f64| if told.contains(word) { then } else { usually };
        let cue = match luck.f64() {
            lot if lot < by("FAILING", 0.6, 0.05) => Cue::error(Failure::Rejected, "no"),
            // Quick and cheap, so that only the first-pass rate gives it away.
            lot if lot < by("SLOPPY", 0.75, 0.0) => {
                return Cue::text(format!("Taboo {}.", luck.alphabetic())).usage(1, 1);
            }
            lot if lot < 0.25 => Cue::text(format!("Taboo {}.", luck.alphabetic())),
            _ => Cue::text("Fine."),
        };
        let (tokens, seconds) =
            (by("WORDY", 400.0, 100.0) * 10_f64.powf(luck.f64()), by("SLOW", 8.0, 2.0) * 10_f64.powf(luck.f64()));
        cue.usage(100, tokens as u32).after(Duration::from_secs_f64(seconds))
    });
    let host = Guildhall::builder().scenario("note", format!("{NOTE}review.forbidden = ['taboo']"));
    Harness::stage().host(host).seed(seed).script(script).start()
}

/// How the trial stands after so many tasks, which come twenty a minute.
fn trial(team: &mut Harness, prompt: &str, percent: u64, tasks: u64) -> VersionState {
    change(team, ConfigChange::default().set("agents.writer.prompt", prompt).percent(percent as f64)).unwrap();
    for _ in 0..tasks / 20 {
        team.with(async |hall| {
            futures::future::try_join_all((0..20).map(|_| hall.submit(NewTask::new("Go").scenario("note")))).await
        })
        .unwrap();
        // In one stride, since the harness would stop at each record.
        team.with(async |_| {
            tokio::time::sleep(60 * SECOND).await;
            Ok(())
        })
        .unwrap();
    }
    status(team).history[0].state
}

#[test]
fn a_bad_prompt_at_ten_percent_is_rolled_back_unattended() {
    for (prompt, measure) in
        [("SLOPPY", "first pass"), ("FAILING", "failures"), ("WORDY", "tokens a task"), ("SLOW", "time a task")]
    {
        let mut team = team(1);

        assert_eq!(trial(&mut team, prompt, 10, 300), VersionState::RolledBack, "{prompt}");

        let (status, alerts) = (status(&mut team), team.with(async |hall| hall.alerts().await).unwrap());
        assert_has(status.history[0].outcome.as_ref().unwrap(), measure);
        assert_has(&alerts[0].text, "Version 2 was rolled back by itself");
        team.crash();
        let next: Vec<_> = (0..30).map(|_| team.submit(NewTask::new("Go").scenario("note"))).collect();
        assert!(next.into_iter().all(|task| team.task(task).config_version == 1));
    }
}

/// Half of 60 tasks give the trial more than a tenth of 200 would, in less than a third of the time.
#[test]
fn an_equally_good_prompt_is_rolled_back_in_under_five_percent_of_200_seeds() {
    let (percent, tasks) = (number_from("ROLLOUT_PERCENT", 50), number_from("ROLLOUT_TASKS", 60));
    let (mut rolled_back, mut judged) = (0, 0);
    for seed in 0..200 {
        let mut team = team(seed);
        rolled_back +=
            usize::from(trial(&mut team, "Write it in other words.", percent, tasks) == VersionState::RolledBack);
        judged += usize::from(status(&mut team).rollout.is_none_or(|rollout| rollout.has_enough_tasks));
    }
    println!("{rolled_back} of 200 were rolled back, and {judged} had enough tasks to be");
    assert!(rolled_back < 10 && judged >= 195, "{rolled_back} of {judged}");
}

#[test]
fn a_trial_outlasts_a_crash_and_takes_only_tasks_that_it_changes_and_a_repeated_key_draws_the_same() {
    let mut team = team(3);
    change(&mut team, ConfigChange::default().set("scenarios.note", NOTE).percent(50.0)).unwrap();
    team.crash();

    let keyed = |number: u32| NewTask::new("Go").scenario("note").idempotency_key(number.to_string());
    let tasks: Vec<_> = (0..40).map(|number| team.submit(keyed(number))).collect();
    let others: Vec<_> = (0..10).map(|_| team.submit(super::question("Why?"))).collect();

    assert_eq!((0..40).map(|number| team.submit(keyed(number))).collect::<Vec<_>>(), tasks);
    assert!((12..=28).contains(&tasks.iter().filter(|task| team.task(**task).config_version == 2).count()));
    assert!(others.iter().all(|task| team.task(*task).config_version == 1));
    let second = change(&mut team, ConfigChange::default().set("agents.writer.prompt", "Another.").percent(5.0));
    assert_has(second.unwrap_err().message(), "version 2 is on trial");

    change(&mut team, ConfigChange::default().set("tools.read_file.policy", "deny")).unwrap();
    team.crash();
    let going_on = status(&mut team);
    assert_eq!(
        (going_on.version, going_on.rollout.map(|rollout| (rollout.version, rollout.percent))),
        (3, Some((4, 50.0)))
    );
    let ended =
        change(&mut team, ConfigChange::default().set("scenarios.note", format!("{NOTE}\n# Another."))).unwrap();
    assert_eq!((ended.rollout, ended.history[1].outcome.as_deref()), (None, Some("ended by version 5")));
}

#[test]
fn a_version_whose_own_provider_does_not_answer_is_rolled_back() {
    let script = Script::new().otherwise(|request| match request.model.as_str() {
        "dead" => Cue::error(Failure::Unreachable, "no route"),
        _ => Cue::text("Fine."),
    });
    let mut team = Harness::stage()
        .config("providers.other = { kind = 'openai', base_url = 'http://127.0.0.1:1' }")
        .script(script)
        .start();
    change(&mut team, ConfigChange::default().set("agents.writer.model", "other/dead").percent(99.0)).unwrap();

    team.submit(super::question("Why?"));
    team.advance(120 * SECOND);

    assert_has(status(&mut team).history[0].outcome.as_ref().unwrap(), "its provider `other` does not answer");
}
