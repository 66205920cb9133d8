//! What holds for all nodes together.

use std::collections::BTreeSet;

use guildhall_bench::GOAL;

use super::*;
use crate::support::*;

const QUESTION: &str = "direct_answer";

fn answering() -> Server {
    Server::start(|_| server::say(Completion::text("Yes.")))
}

#[test]
fn the_daily_cap_holds_for_three_nodes_that_spend_at_once_and_a_grant_on_one_holds_on_all() {
    let (database, model) = (Postgres::start(), answering());
    // A call reserves $1 and costs $1.
    let prices = "models.'mock/writer' = { input_usd_per_mtok = 0, output_usd_per_mtok = 10000 }
        agents.writer.max_tokens = 100\nlimits.max_daily_usd = 10.5";
    let home = Home::new(&format!(
        "store = '{}'\nproviders.mock.base_url = '{}'\nmodel = 'mock/writer'\n{LONG_LEASE}{prices}",
        database.url(),
        model.url
    ));
    let all: [Daemon; 3] = nodes(&home);

    let tasks: Vec<Value> = std::thread::scope(|scope| {
        let run = |api: &Api| api.settled(&api.submit(json!({"scenario": QUESTION, "goal": "Is it?"})));
        let runs: Vec<_> = all.iter().cycle().take(24).map(|node| scope.spawn(move || run(&node.api))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });

    let waiting: Vec<&Value> = tasks.iter().filter(|task| task["gates"][0]["kind"] == "budget").collect();
    assert_eq!((model.requests().len(), waiting.len()), (10, 14));
    let path = |task: &Value| format!("/v1/tasks/{}", task["id"].as_str().unwrap());
    decide(&all[0].api, waiting[0], json!({"decision": "approve", "amount": 1.75}));
    assert_eq!(all[0].api.settled(&path(waiting[0]))["state"], "completed");
    until(|| all[1].api.get("/metrics").text.contains("guildhall_spent_today_dollars 11\n"));
    all[1].api.post(&format!("{}/resume", path(waiting[1])), json!({})).json(200);
    assert_eq!(all[2].api.settled(&path(waiting[1]))["state"], "completed");
    assert_eq!(model.requests().len(), 12);
}

#[test]
fn a_grant_that_was_never_stored_raises_no_cap() {
    let (database, model) = (Postgres::start(), answering());
    let prices =
        "models.'mock/writer' = { input_usd_per_mtok = 0, output_usd_per_mtok = 10000 }\nlimits.max_daily_usd = 0.5";
    let home = Home::new(&format!(
        "store = '{}'\nproviders.mock.base_url = '{}'\nmodel = 'mock/writer'\n{prices}",
        database.url(),
        model.url
    ));
    let node = Daemon::start(&home);
    let ask = || node.api.settled(&node.api.submit(json!({"scenario": QUESTION, "goal": "Is it?"})));
    let gate = format!("/v1/gates/{}", ask()["gates"][0]["id"].as_str().unwrap());
    // As if another node always wrote first.
    database.run(
        "CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
         CREATE TRIGGER lose BEFORE UPDATE ON guildhall.tasks FOR EACH ROW EXECUTE FUNCTION skip()",
    );
    node.api.post(&gate, json!({"decision": "approve", "amount": 500})).refuses(503, "try again");
    database.run("DROP TRIGGER lose ON guildhall.tasks");

    let next = ask();

    assert_eq!((&next["gates"][0]["kind"], &next["usage"]["model_calls"]), (&json!("budget"), &json!(0)));
}

#[test]
fn a_node_can_roll_back_a_version_that_works_only_on_a_node_which_has_gone() {
    let (database, model) = (Postgres::start(), answering());
    let old = home(&database, &model, LONG_LEASE);
    let mut new = home(&database, &model, "channels.hook = { kind = 'webhook', url_env = 'HOOK' }");
    new.env.push(("HOOK", model.url.clone()));
    let node = Daemon::start(&old);
    drop(Daemon::start(&new));
    assert_has(node.api.get("/v1/config").json(200)["refused"].as_str().unwrap(), "another node's, as version 2");

    let status = node.api.post("/v1/config/rollback", json!({})).json(200);

    assert_eq!((&status["version"], &status["refused"]), (&json!(3), &Value::Null));
}

#[test]
fn a_schedule_an_alert_and_each_notice_go_out_once_among_three_nodes() {
    let (database, model, ops) = (Postgres::start(), answering(), Site::saying(""));
    let home = home(
        &database,
        &model,
        &format!(
            "{LONG_LEASE}channels.ops = {{ kind = 'webhook', url = '{}' }}\nnotify.channel = 'ops'
            alerts = {{ check_seconds = 1, disk_percent = 0.0001 }}
            schedules.tick = {{ cron = '* * * * * *', scenario = '{QUESTION}', goal = 'Is it?' }}",
            ops.url
        ),
    );
    let all: [Daemon; 3] = nodes(&home);

    ops.await_visits(7);

    let told: Vec<Value> = ops.visits().iter().map(|visit| serde_json::from_str(&visit.body).unwrap()).collect();
    assert_eq!(told.iter().filter(|notice| notice["type"] == "alert.fired").count(), 1, "{told:?}");
    assert_eq!(
        told.iter()
            .map(|notice| notice["data"]["link"].to_string().rsplit('/').next().unwrap().to_owned())
            .collect::<BTreeSet<_>>()
            .len(),
        told.len()
    );
    assert_eq!(all[0].api.get("/v1/alerts").json(200).as_array().unwrap().len(), 1);
    let export = all[1].api.get("/v1/export").text;
    let runs: Vec<&str> = export.split("\"idempotency_key\":\"").skip(1).map(|rest| &rest[..19]).collect();
    assert!(runs.len() >= 6 && runs.iter().collect::<BTreeSet<_>>().len() == runs.len(), "{runs:?}");
}

#[test]
fn tokens_versions_and_rollouts_made_on_one_node_hold_on_another_at_once_and_a_stray_command_changes_none() {
    let (database, model) = (Postgres::start(), answering());
    let (one, other) = (home(&database, &model, LONG_LEASE), home(&database, &model, LONG_LEASE));
    let (first, second) = (Daemon::start(&one), Daemon::start(&other));
    let temperature_on_second = || {
        second.api.settled(&second.api.submit(json!({"scenario": QUESTION, "goal": "Is it?"})));
        model.requests().pop().unwrap()["temperature"].take()
    };

    let maria = Api::new(&second.api.url, &first.api.as_new("maria", "viewer").token);
    maria.get("/v1/tasks").json(200);
    daemon::Reply::to(first.api.request(reqwest::Method::DELETE, "/v1/tokens/maria"));
    maria.get("/v1/tasks").refuses(401, "revoked");

    one.write("guildhall.toml", one.read("guildhall.toml").unwrap() + "agents.writer.temperature = 0.25\n");
    first.api.post("/v1/config/reload", json!({})).json(200);
    assert_eq!(temperature_on_second(), 0.25);
    let warmer = one.read("guildhall.toml").unwrap().replace("0.25", "0.75");
    first.api.post("/v1/config", json!({"file": warmer, "percent": 99.999_999})).json(200);
    assert_eq!(temperature_on_second(), 0.75);
    first.api.post("/v1/config/rollback", json!({})).json(200);
    assert_eq!(temperature_on_second(), 0.25);

    let laptop = home(&database, &model, "agents.writer.temperature = 1.5");
    laptop.run(&["run", "--scenario", QUESTION, "Is it?"]).exits(0);
    assert_eq!(model.requests().pop().unwrap()["temperature"], 0.25);
    assert_eq!(second.api.get("/v1/config").json(200)["history"].as_array().unwrap().len(), 3);
}

#[test]
fn a_template_learned_on_one_node_is_used_and_forgotten_on_another() {
    let database = Postgres::start();
    let model = Server::start(|request| {
        if request.to_string().contains("root causes") {
            server::say(Completion::text(r#"{"causes": []}"#))
        } else {
            server::standard(request)
        }
    });
    let home = home(&database, &model, LONG_LEASE);
    let [first, second] = nodes(&home);
    let plans = || model.requests().iter().filter(|request| request["model"] == "planner").count();
    let run_on_second = || second.api.settled(&second.api.submit(json!({"goal": GOAL})));
    run_on_second();

    assert_eq!(first.api.settled(&first.api.submit(json!({"scenario": "finalize"})))["state"], "completed");
    let before = plans();
    run_on_second();
    assert_eq!(plans(), before);

    let template =
        format!("/v1/learned/{}", first.api.get("/v1/learned").json(200)["templates"][0]["id"].as_str().unwrap());
    assert_eq!(daemon::Reply::to(first.api.request(reqwest::Method::DELETE, &template)).status, 204);
    run_on_second();
    assert_eq!(plans(), before + 1);
}
