//! Finding, starting and making scenarios, and their schedules.

use guildhall::model::Completion;
use guildhall_bench::GOAL;
use serde_json::json;

use super::*;
use crate::operating::{echoing, note};
use crate::support::*;

#[test]
fn a_scenario_is_started_from_a_form_that_is_made_from_its_inputs() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    let inputs = "inputs.shop = { description = 'Which shop it is for', choices = ['North', 'South'] }
        inputs.day = { type = 'date', default = 2026-03-01 }\ninputs.left.type = 'integer'
        inputs.is_fresh = { type = 'boolean', default = true }\ninputs.note.required = false";
    let about = "description = 'Says what is left.'\ngoal = '{left} left in {shop} on {day}, fresh: {is_fresh}.'\nsteps = 'planned'";
    home.write("scenarios/last_stock.toml", format!("{about}\n{inputs}\ntargets.post = {{}}\ntargets.poster = {{}}"));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "shop", "submitter");

    browser.press("Scenarios");
    browser.sees("Says what is left.");
    browser.look("scenarios");
    browser.click("[aria-label='Start Last stock']");
    browser.click("[name='input.shop'] [value=South]");
    browser.click("[name=target] [value=poster]");
    browser.fill("[name='input.left']", "12");
    browser.look("scenario-form");
    browser.press("Start the task");

    browser.find("//h1[. = '12 left in South on 2026-03-01, fresh: true.']");
    browser.sees("Last stock · Poster");
}

#[test]
fn a_copy_of_auto_publishes_where_the_scenario_that_it_picks_does() {
    let model = Server::start(|request| match request["model"].as_str().unwrap() {
        "router" => server::say(Completion::text("report")),
        _ => server::standard(request),
    });
    let publishing = "model = 'mock/router'\nagents.router.model = 'mock/router'\n\
        channels.site = { kind = 'folder', path = 'site' }\nscenarios.report.channels = ['site']\n";
    let home = Home::new(&(model.config() + publishing));
    home.run(&["scenarios", "new", "pick", "--from", "auto"]).exits(0);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");

    browser.go(&format!("{}/new?scenario=pick", daemon.api.url));
    browser.fill("[name=goal]", GOAL);
    browser.press("Start the task");

    browser.find(".badge[data-state=needs_human]");
    assert_eq!(daemon.api.get("/v1/gates").json(200)[0]["kind"], "publish");
}

#[test]
fn scenarios_are_grouped_and_searched_with_housekeeping_apart() {
    let model = writing("Fresh today.");
    let home = Home::new(&model.config());
    home.run(&["init", "--pack", "grocer"]).exits(0);
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "approver");

    browser.press("Scenarios");

    browser.find("//details[@open][summary = 'Clearance']//*[@data-key = 'evening_clearance']");
    browser.find("//details[last()][not(@open)][summary = 'Housekeeping']//*[@data-key = 'finalize']");
    browser.fill("[name=search]", &format!("WASTE week{ENTER}"));
    browser.find("//input[@value = 'WASTE week']");
    let found = browser.script("[...document.querySelectorAll('.tiles .id')].map(it => it.textContent).sort()");
    assert_eq!(found, json!(["loss_report", "staff_training", "supply_plan"]));
}

#[test]
fn an_input_whose_query_fails_can_still_be_typed() {
    let model = writing("Fresh today.");
    let home = Home::new(&model.config());
    home.run(&["init", "--pack", "grocer"]).exits(0);
    home.write("guildhall.toml", home.read("guildhall.toml").unwrap().replace("FROM stores ORDER", "FROM shops ORDER"));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "shop", "submitter");

    browser.go(&format!("{}/new?scenario=fresh_daily", daemon.api.url));

    browser.sees("The choices could not be read");
    browser.fill("[name='input.store']", "Riverside");
    browser.press("Start the task");
    browser.sees("Publish this?");
}

#[test]
fn an_admin_copies_a_scenario_and_makes_a_new_one() {
    let (home, _model) = echoing("");
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "admin");
    browser.press("Scenarios");

    browser.type_into("[data-key=note] .menu summary", ENTER);
    browser.fill("[data-key=note] [name=name]", &format!("Report{ENTER}"));
    browser.sees("There is a scenario Report already");
    browser.fill("[data-key=note] [name=name]", &format!("pirate note{ENTER}"));
    browser.type_into("[id='scenarios.pirate_note']", "brief = 'SAY-Ahoy.'\ntitle = 5");
    browser.press("Review the change");
    browser.find("//*[@role = 'alert'][contains(., '6')]");
    assert_eq!(browser.script("document.querySelectorAll('.numbered > span > span').length"), 6);
    browser.look("faulty-scenario");
    browser.type_into("[id='scenarios.pirate_note']", "\u{e003}'Pirate'");
    browser.press("Review the change");
    browser.press("Apply to all");
    browser.find("//h3[. = 'Pirate']");
    assert_eq!(home.run(&["run", "--scenario", "pirate_note", "Go"]).exits(0).out.trim(), "Ahoy");
    assert_eq!(note(&home, "Go"), "Nothing.");

    browser.press("New scenario");
    browser.fill(".heading [name=name]", &format!("summary{ENTER}"));
    browser.press("Review the change");
    browser.press("Apply to all");
    browser.find("[aria-label='Start Summary']");
}

#[test]
fn a_schedule_is_switched_on_and_its_tile_shows_its_runs_and_their_failures() {
    let model = Server::start(|_| server::raw(400, &[], r#"{"error": {"message": "no such model"}}"#));
    let schedule =
        "schedules.morning = { cron = '0 7 1 1 *', goal = 'Greet.', scenario = 'direct_answer', enabled = false }";
    let home = Home::new(&format!("model = 'mock/any'\n{}{schedule}", model.config()));
    let daemon = Daemon::start(&home);
    let browser = signed_in(&daemon, "maria", "admin");
    browser.press("Schedules");
    browser.lacks("Next:");

    browser.press("Switch on");
    browser.sees("Next:");
    assert_eq!(daemon.api.get("/v1/schedules").json(200)["schedules"][0]["enabled"], true);
    let runs = [0; 2].map(|_| daemon.api.post("/v1/schedules/morning/run", json!({})).json(200)["id"].take());

    browser.sees("Its last 2 runs failed.");
    browser.sees("no such model");
    browser.look("failing-schedule");
    assert_has(browser.script("document.querySelector('.run a').href").as_str().unwrap(), runs[1].as_str().unwrap());
    assert_has(home.run(&["schedules"]).exits(0).out, "failed");
}
