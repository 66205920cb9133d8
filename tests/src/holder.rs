//! Commands in a second terminal, while a plain `run` holds the store.

use guildhall_bench::{GOAL, final_draft};
use serde_json::Value;

use crate::support::binary::{self, Home, Ran, await_line};
use crate::support::server::{self, Server, Sluice};
use crate::support::*;

const STAYING: &str = "Staying until the work";

/// Holds the Planner's answer to each of two goals.
fn two_goals() -> (Server, [Sluice; 2]) {
    let sluices = [Sluice::shut(), Sluice::shut()];
    let held = sluices.clone();
    let model = Server::start(move |request| {
        if request["model"] == "planner" {
            held[usize::from(request.to_string().contains("The second"))].hold(server::standard(request))
        } else {
            server::standard(request)
        }
    });
    (model, sluices)
}

#[test]
fn a_running_task_is_listed_and_cancelled_from_another_terminal_however_long_the_path() {
    let (model, planner) = server::holding("planner");
    let home = Home::new(&format!("data_dir = '{}'\n{}", "deep/".repeat(30), model.config()));
    let running = home.spawn(&["run", GOAL]);
    planner.await_arrival();

    assert_lacks(home.run(&["list"]).exits(0).says("running").out, "stopped");
    home.run(&["cancel", &home.task_id()]).exits(0);

    Ran::of(running).exits(1).says("cancelled by tester");
    assert!(!home.path(&"deep/".repeat(30)).join("holder").exists());
}

#[test]
fn a_second_run_needs_no_model_of_its_own_and_the_holder_stays_for_it() {
    let (model, [first, second]) = two_goals();
    let (home, elsewhere) = (Home::new(&model.config()), Home::new(""));
    let mut holder = home.spawn(&["run", GOAL]);
    first.await_arrival();
    let guest = elsewhere.spawn(&["run", "The second", "--data-dir", home.path(".guildhall").to_str().unwrap()]);
    second.await_arrival();

    first.open();
    await_line(&mut holder, STAYING);
    second.open();

    assert_eq!(Ran::of(guest).exits(0).says("with its own configuration and mock/executor").out.trim(), final_draft());
    assert_eq!(Ran::of(holder).exits(0).out.trim(), final_draft());
}

#[test]
fn the_holder_finishes_a_task_whose_command_has_left() {
    let (model, [first, second]) = two_goals();
    let home = Home::new(&model.config());
    let mut holder = home.spawn(&["run", GOAL]);
    first.await_arrival();
    let mut guest = home.spawn(&["run", "The second"]);
    await_line(&mut guest, "plan (planner) started");

    binary::interrupt(&guest);
    Ran::of(guest).exits(130).says("goes on in the other process");
    first.open();
    await_line(&mut holder, STAYING);
    second.open();

    Ran::of(holder).exits(0);
    assert_eq!(home.task()["output"], final_draft());
}

#[test]
fn when_the_holder_is_killed_its_guest_says_so_and_the_next_command_takes_over() {
    let (model, [first, second]) = two_goals();
    let home = Home::new(&model.config());
    let mut holder = home.spawn(&["run", GOAL]);
    first.await_arrival();
    let mut guest = home.spawn(&["run", "The second"]);
    await_line(&mut guest, "plan (planner) started");

    holder.kill().unwrap();
    holder.wait().unwrap();
    Ran::of(guest).exits(1).says("has stopped").says("guildhall resume");
    [first, second].iter().for_each(Sluice::open);

    assert_eq!(home.run(&["resume"]).exits(0).out.matches("Owner: Finance").count(), 2);
}

#[test]
fn commands_that_start_together_all_succeed_whichever_gets_the_store() {
    let model = Server::standard();
    let home = Home::new(&model.config());

    let commands: Vec<_> =
        (0..8).map(|turn| home.spawn(if turn % 2 == 0 { &["run", GOAL] } else { &["list"] })).collect();
    commands.into_iter().for_each(|command| drop(Ran::of(command).exits(0)));

    let tasks = home.run(&["list", "--json"]).json();
    let states: Vec<&Value> = tasks.as_array().unwrap().iter().map(|task| &task["state"]).collect();
    assert_eq!((states, model.requests().len()), (vec![&Value::from("completed"); 4], 44));
}
