//! Seeded stories in which lists change, items fail, reviews object and the process dies.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::time::Duration;

use fastrand::Rng;
use guildhall::harness::{Fault, Pattern};
use guildhall::{Decision, GateKind};

use super::*;
use crate::support::{Asked, SECOND, number_from, unasked_mail};

const STEPS: [&str; 4] = [
    "{ id = 'tickets', role = 'executor', description = 'Name them.' }",
    REPLY,
    "{ id = 'send', tool = 'mail', for_each = 'reply', arguments = { to = '{item.id}' }, description = 'Send.' }",
    WRITE,
];

fn any_cue(rng: &mut Rng, request: &ModelRequest) -> Cue {
    let cue = match (request.step.as_str(), rng.u8(..8)) {
        ("tickets", _) => {
            let mut ids = ["A", "B", "C", "D", "E"];
            rng.shuffle(&mut ids);
            Cue::text(ids[..rng.usize(1..=5)].iter().map(|id| json!({"id": id})).collect::<serde_json::Value>())
        }
        ("write", _) => Cue::text(TABLE.replace("reply", "send")),
        ("review", 0) => Cue::object("reply/1 and reply/3 are curt.", None),
        ("review", rework @ 1..5) => {
            Cue::object("Again.", Some(["tickets", "tickets", "reply", "send"][usize::from(rework) - 1]))
        }
        ("review", _) => Cue::pass(),
        (_, 0) => give_up(),
        _ => Cue::text(format!("For {}.", item_of(request))),
    };
    cue.after(Duration::from_millis(rng.u64(..300)))
}

#[test]
fn each_answer_stays_with_its_item_and_no_mail_is_repeated_unasked() {
    for seed in 0..number_from("SEEDS", 25) {
        let mut rng = Rng::with_seed(seed);
        let model = Mutex::new(rng.fork());
        let script = Script::new().otherwise(move |request| any_cue(&mut model.lock().unwrap(), request));
        let stage = with(Harness::stage(), &STEPS, "limits.max_parallel_steps = 2").seed(seed);
        let mut team = stage.tool(unasked_mail()).script(script).start();
        let task = team.submit(tickets(0));
        let mut confirmed = 0;
        let mut misfortunes = 30;
        while misfortunes > 0 || team.task(task).state != State::Completed {
            misfortunes -= 1;
            assert!(misfortunes > -200, "seed {seed} is stuck:\n{}", team.transcript());
            match rng.u8(..10) {
                _ if misfortunes < 0 => team.advance(5 * SECOND),
                0 => team.crash(),
                1 => team.intercept(Pattern::reply(), Fault::Duplicate),
                2 => team.intercept(Pattern::reply(), Fault::Delay(Duration::from_millis(200))),
                3 => drop(team.with_task(task, async |task| task.retry().await)),
                _ => team.advance(Duration::from_millis(rng.u64(..400))),
            }
            if let Some(gate) = team.task(task).gates.first() {
                let is_approved = team.with(async |hall| hall.decide(gate.id, Decision::approve()).await).is_ok();
                confirmed +=
                    usize::from(is_approved && matches!(gate.kind, GateKind::Tool | GateKind::UncertainEffect));
            }
        }
        team.stop_intercepting();

        let output = team.task(task).output().unwrap().to_owned();
        for row in output.lines().skip(2).take_while(|line| line.starts_with('|')) {
            let id = &row[2..3];
            let is_answered = row.starts_with(&format!("| {id} | For {id}. | sent to \"{id}\" |"));
            assert!(is_answered || row.starts_with(&format!("| {id} |  |  | it has failed")), "seed {seed}: {output}");
        }
        let mails = team.runs_of("mail");
        let distinct: BTreeSet<String> = mails.iter().map(ToString::to_string).collect();
        assert!(mails.len() <= distinct.len() + confirmed, "seed {seed}");
        replays(&mut team, task);
    }
}
