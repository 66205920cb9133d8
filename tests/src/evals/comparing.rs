//! `--against`.

use serde_json::json;

use super::*;
use crate::support::assert_lacks;
use crate::support::server::raw;

/// `next.toml` has a Writer that is always wrong, and a Reviewer of its own.
fn with_a_bad_prompt(cases: usize, checks: &str) -> (Server, Home) {
    let server = Server::start(|request| match request["model"].as_str().unwrap() {
        "reviewer" | "lenient" => say(Completion::text(r#"{"reason": "Yes.", "pass": true}"#)),
        _ if seen(request).contains("Always guess") => say(Completion::text("It is 7.")),
        _ => echo(request),
    });
    let cases: String = (0..cases).map(|number| case(&format!("sum-{number}"), "It is 42.", checks)).collect();
    let home = home(&server, "", &cases);
    let next = server.config().replace("mock/reviewer", "mock/lenient");
    home.write("next.toml", format!("agents.writer.red_lines = ['Always guess.']\n{next}"));
    (server, home)
}

#[test]
fn a_prompt_that_gets_every_answer_wrong_is_called_clearly_worse() {
    let (_server, home) = with_a_bad_prompt(21, "figures = 42");

    let ran = home.run(&["eval", "cases.toml", "--against", "next.toml"]).exits(1);

    let ran = ran.says("guildhall.toml: 21 of 21 passed").says("next.toml: 0 of 21 passed").says("1/1 → 0/1");
    ran.says("next.toml is clearly worse than guildhall.toml: it did worse on 21 of 21 cases, and better on 0.");
    let report = home.run(&["eval", "cases.toml", "--config", "next.toml", "--against", "guildhall.toml", "--json"]);
    let report = report.exits(1).json();
    assert_eq!([&report["passed"], &report["against"]["passed"]], [0, 21]);
    assert_eq!(report["comparison"]["passes"]["verdict"], "better");
    assert!((report["comparison"]["passes"]["p_value"].as_f64().unwrap() * 2f64.powi(20) - 1.0).abs() < 1e-9);
}

#[test]
fn repeats_of_a_few_cases_cannot_rule_chance_out() {
    let (_server, home) = with_a_bad_prompt(2, "figures = 42");

    let ran = home.run(&["eval", "cases.toml", "--against", "next.toml", "--repeat", "10"]).exits(1);

    let ran = ran.says("10/10 → 0/10").says("That could be chance (p = 0.500)").says("It takes 6 cases that differ");
    assert_lacks(ran.out, "clearly");
}

#[test]
fn a_model_that_the_provider_does_not_know_is_a_fault_of_the_configuration() {
    let server = Server::start(|request| match request["model"].as_str() {
        Some("nosuch") => raw(404, &[], "not found"),
        _ => echo(request),
    });
    let home = home(&server, "", &case("hello", "Hi", "judge = 'It greets.'"));
    home.write("next.toml", server.config().replace("mock/writer", "mock/nosuch"));

    let ran = home.run(&["eval", "cases.toml", "--against", "next.toml"]).exits(2).says("no case can run: mock/nosuch");

    assert_lacks(ran.out, "worse");
    home.run(&["eval", "cases.toml", "--judge", "mock/nosuch"]).exits(2).says("the judge: no case can run");
}

#[test]
fn cost_is_not_compared_with_that_of_a_model_without_a_price() {
    let server = Server::start(echo);
    let price = "models.'mock/writer' = { input_usd_per_mtok = 1, output_usd_per_mtok = 1 }";
    let home = home(&server, price, &case("hello", "Hi", "contains = 'Hi'"));
    home.write("next.toml", server.config());

    let ran = home.run(&["eval", "cases.toml", "--against", "next.toml"]).exits(0);

    assert_lacks(ran.says("$0.0006 → ?").says("Cost is not compared").out, "cost less");
    home.run(&["eval", "cases.toml", "--against", "guildhall.toml"]).exits(0).says("$0.0006 → $0.0006");
}

#[test]
fn both_sides_have_the_same_judge() {
    let (server, home) = with_a_bad_prompt(1, "judge = 'It gives a number.'");

    home.run(&["eval", "cases.toml", "--against", "next.toml"]).exits(0).says("passed equally often");

    let models: Vec<Value> = server.requests().iter().map(|request| request["model"].clone()).collect();
    assert_eq!(json!(models), json!(["writer", "reviewer", "writer", "reviewer"]));
}

#[test]
fn the_judge_is_told_nothing_of_the_roles_under_evaluation() {
    let (server, home) = with_a_bad_prompt(1, "judge = 'It gives a number.'");

    home.run(&["eval", "cases.toml", "--config", "next.toml"]).exits(0);

    assert_eq!(server.requests()[1]["model"], "lenient");
    assert_lacks(seen(&server.requests()[1]), "Always guess");
}
