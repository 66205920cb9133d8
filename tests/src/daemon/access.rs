use std::os::unix::fs::PermissionsExt;

use guildhall_bench::GOAL;
use reqwest::Method;
use serde_json::{Value, json};

use super::serving;
use crate::support::binary::Home;
use crate::support::daemon::{Api, Daemon, Reply};
use crate::support::server::{self, Server};
use crate::support::*;

#[test]
fn each_route_refuses_no_token_and_every_role_below_the_one_that_its_description_names() {
    let model = Server::standard();
    let (_home, daemon) = serving(&model, "");
    let roles = ["viewer", "submitter", "approver", "admin"];
    let callers = roles.map(|role| daemon.api.as_new(&format!("a-{role}"), role));
    let description = daemon.api.get("/openapi.json").json(200);

    for (path, operations) in description["paths"].as_object().unwrap().iter().filter(|(path, _)| *path != "/healthz") {
        for (method, operation) in operations.as_object().unwrap() {
            let ask = |api: &Api| {
                Reply::to(api.request(method.to_uppercase().parse().unwrap(), &path.replace("{id}", "abcd")))
            };
            let least =
                roles.iter().position(|role| operation["description"].as_str().unwrap().contains(&format!("`{role}`")));
            assert_eq!(
                ask(&Api::new(&daemon.api.url, "unknown")).refuses(401, "token").header("www-authenticate"),
                "Bearer"
            );
            let refused = callers.iter().filter(|caller| ask(caller).status == 403).count();
            // The metrics are about everybody's tasks, which a submitter does not see.
            assert_eq!(Some(refused - usize::from(path == "/metrics")), least, "{method} {path}");
            assert!(method == "get" || refused > 0, "{method} {path}");
        }
    }
    assert_eq!(Reply::to(daemon.api.http.get(daemon.api.url.clone() + "/healthz")).json(200), json!({"status": "ok"}));
}

#[test]
fn the_journal_names_the_token_and_a_submitter_steers_only_their_own_tasks() {
    let model = Server::standard();
    let (mut home, daemon) = serving(&model, "");
    let [shop, other, maria] = [("shop", "submitter"), ("other", "submitter"), ("maria", "approver")]
        .map(|(name, role)| daemon.api.as_new(name, role));
    let task = shop.submit(json!({"goal": GOAL, "confirm_plan": true}));
    let gate = shop.settled(&task)["gates"][0]["id"].as_str().unwrap().to_owned();

    other.post(&format!("{task}/cancel"), json!({})).refuses(404, "no task");
    other.post(&format!("{task}/fork"), json!({"at": 1})).refuses(404, "no task");
    home.env.push(("GUILDHALL_TOKEN", shop.token.clone()));
    home.run(&["approve", &gate, "--url", &shop.url]).exits(2).says("this needs approver");
    home.run(&["tools", "call", "list_files", "--url", &shop.url]).exits(2).says("this needs admin");
    home.env.push(("GUILDHALL_TOKEN", maria.token));
    home.run(&["reject", &gate, "--url", &shop.url]).exits(3);
    assert_eq!(shop.post(&format!("{task}/cancel"), json!({})).json(200)["error"], "cancelled by shop");

    assert_has(shop.get(&format!("{task}/log")).text, r#""decision":"reject","by":"maria""#);
}

#[test]
fn a_token_names_a_configured_workspace_or_none() {
    let model = Server::standard();
    let mut home = Home::new(&(model.config() + "workspace = 'usual'\nworkspaces.sales = 'sales'"));
    for folder in ["usual", "sales", "private"] {
        home.write(&format!("{folder}/{folder}.md"), "Notes.");
    }
    let daemon = Daemon::start(&home);
    let tester = daemon.api.as_new("tester", "approver");
    home.env.push(("GUILDHALL_TOKEN", tester.token.clone()));
    let private = home.path("private").display().to_string();

    for outside in [&private, "private", "sales/../private", "sales/", "..", ".", ".guildhall"] {
        tester.post("/v1/tasks", json!({"goal": GOAL, "workspace": outside})).refuses(403, "use one of: sales");
    }
    home.run(&["run", GOAL, "--workspace", &private, "--url", &tester.url]).exits(2).says("use one of: sales");
    tester.settled(&tester.submit(json!({"goal": GOAL, "workspace": "sales", "confirm_plan": true})));
    // The owner of the data directory may, and a token cannot go on from there.
    home.run(&["run", GOAL, "--workspace", "private", "--confirm-plan"]).exits(3);
    tester.post(&format!("/v1/tasks/{}/fork", home.task_id()), json!({"at": 1})).refuses(403, "not configured");

    let seen: Vec<String> = model.requests().iter().map(Value::to_string).collect();
    assert_eq!((seen.len(), seen[0].contains("sales.md"), seen[1].contains("private.md")), (2, true, true));
}

#[test]
fn the_first_token_is_shown_once_no_token_is_stored_and_revoking_ends_an_open_stream() {
    let (model, planner) = server::holding("planner");
    let home = Home::new(&model.config());
    let admin = Daemon::start_with(&home, None, "0").api.token.clone();
    let daemon = Daemon::start_with(&home, None, "0");
    let secret = home.run(&["tokens", "add", "lee", "--role", "viewer"]).exits(0).out.trim().to_owned();
    let [admin, lee] = [admin, secret].map(|token| Api::new(&daemon.api.url, &token));
    assert_eq!(daemon.greeting["token"], Value::Null);
    home.run(&["tokens", "add", "lee", "--role", "admin"]).exits(2).says("already");

    let task = admin.submit(json!({"goal": GOAL}));
    let events = lee.events(&task, 0);
    assert_lacks(home.run(&["tokens", "revoke", "lee"]).exits(0).out, "lee");
    planner.open();

    assert!(events.into_iter().all(|(.., record)| record["type"] != "planned"));
    lee.get(&task).refuses(401, "revoked");
    let is_stored = |text| stored::holds(&home.path(".guildhall"), text);
    assert!(is_stored("\"name\":\"lee\""));
    for secret in [&admin.token, &lee.token] {
        assert!(!is_stored(secret) && !home.read("daemon.log").unwrap().contains(secret));
    }
    assert_eq!(home.path(".guildhall/holder").metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn the_console_refuses_other_sites_and_other_names_and_its_cookie_is_no_token() {
    let model = Server::standard();
    let (_home, daemon) = serving(&model, "server.hosts = ['https://Agents.example.com']");
    let (api, ours) = (&daemon.api, daemon.api.url.as_str());
    let browser = |method, path: &str, headers: &[(&str, &str)], body: &str| {
        let request = api.http.request(method, format!("{ours}{path}")).body(body.to_owned());
        Reply::to(headers.iter().fold(request, |request, (name, value)| request.header(*name, *value)))
    };
    let sign_in = |origin, next: &str| {
        browser(Method::POST, "/sign-in", &[("origin", origin)], &format!("token={}&next={next}", api.token))
    };
    sign_in("http://other.example", "/").refuses(403, "another site");
    for elsewhere in ["//other.example", "/%5Cother.example", "/%09/other.example", "https://other.example"] {
        assert_eq!(sign_in(ours, elsewhere).header("location"), "/");
    }
    let cookie = sign_in(ours, "/inbox").header("set-cookie").to_owned();
    assert_has(&cookie, "HttpOnly; SameSite=Lax");
    let cookie = cookie.split(';').next().unwrap();
    let task = api.submit(json!({"goal": GOAL, "confirm_plan": true}));
    let gate = format!("/gates/{}", api.settled(&task)["gates"][0]["id"].as_str().unwrap());
    let approve = |header| browser(Method::POST, &gate, &[("cookie", cookie), header], "decision=approve");

    for foreign in
        [("origin", "http://127.0.0.1:1"), ("origin", "null"), ("sec-fetch-site", "same-site"), ("accept", "*/*")]
    {
        approve(foreign).refuses(403, "another site");
    }
    browser(Method::GET, "/", &[("cookie", cookie), ("host", "rebound.example")], "").refuses(403, "`hosts`");
    browser(Method::GET, "/v1/tasks", &[("cookie", cookie)], "").refuses(401, "no token");
    Api::new(ours, cookie.split_once('=').unwrap().1).get("/v1/tasks").refuses(401, "not known");
    assert_eq!(browser(Method::GET, "/sign-in", &[("host", "agents.example.com:8443")], "").status, 200);
    assert_has(
        browser(Method::GET, "/", &[("cookie", cookie)], "").header("content-security-policy"),
        "frame-ancestors 'none'",
    );
    assert_eq!(api.get(&task).json(200)["state"], "needs_human");
    assert_eq!(approve(("origin", ours)).status, 303);
}
