//! People see what is theirs.

use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use guildhall_protocol::Completion;
use reqwest::Method;
use serde_json::{Value, json};

use crate::support::binary::{Home, repository};
use crate::support::daemon::{Api, Daemon, Reply};
use crate::support::outside::model_calling;
use crate::support::server::{Server, say};
use crate::support::*;

const OF_A_TASK: [&str; 9] =
    ["", "/output", "/files", "/events", "/steps", "/log?full=true", "/diagram", "/board", "/replay"];
const PAGES_OF_A_TASK: [&str; 6] = ["", "/live", "/download", "/board", "/timeline", "/timeline/1"];

/// Each task reads `pay.csv`.
fn office() -> (Home, Daemon, Server) {
    let model = model_calling("read_file", json!({"path": "pay.csv"}));
    let nightly = "schedules.nightly = { cron = '0 3 1 1 *', goal = 'THEIRS nightly', workspace = 'hr' }";
    let home = Home::new(&format!("{}workspaces = {{ hr = 'hr', sales = 'sales' }}\n{nightly}", model.config()));
    ["hr/a.md", "sales/a.md"].iter().for_each(|name| home.write(name, ""));
    let daemon = Daemon::start(&home);
    (home, daemon, model)
}

fn limited(admin: &Api, name: &str, role: &str, workspace: &str) -> Api {
    let made = admin.post("/v1/tokens", json!({"name": name, "role": role, "workspaces": [workspace]})).json(201);
    Api::new(&admin.url, made["secret"].as_str().unwrap())
}

/// A page of the console.
fn page(api: &Api, path: &str) -> Reply {
    let request = |method, path: &str| api.http.request(method, format!("{}{path}", api.url));
    let signed_in =
        Reply::to(request(Method::POST, "/sign-in").header("origin", &api.url).body(format!("token={}", api.token)));
    Reply::to(request(Method::GET, path).header("cookie", signed_in.header("set-cookie").split(';').next().unwrap()))
}

fn finished(api: &Api, task: Value) -> String {
    let task = api.submit(task);
    api.settled(&task);
    task
}

#[test]
fn a_submitter_sees_only_their_own_tasks_and_a_limited_token_only_its_workspaces_everywhere() {
    let (mut home, daemon, _model) = office();
    let (admin, hr) = (&daemon.api, daemon.api.as_new("hr", "submitter"));
    let theirs = finished(&hr, json!({"goal": "THEIRS done", "workspace": "hr", "labels": {"a": "THEIRS"}}));
    let waiting = finished(&hr, json!({"goal": "THEIRS waits", "workspace": "hr", "confirm_plan": true}));
    let gate = admin.get(&waiting).json(200)["gates"][0]["id"].as_str().unwrap().to_owned();
    let seller = limited(admin, "seller", "submitter", "sales");
    let ours = finished(&seller, json!({"goal": "OURS"}));
    let other = admin.as_new("other", "submitter");
    let bosses = ["viewer", "approver", "admin"].map(|role| limited(admin, &format!("sales-{role}"), role, "sales"));

    for (api, sees) in bosses.iter().chain([&seller]).map(|api| (api, 1)).chain([(&other, 0)]) {
        let lists =
            ["/v1/tasks", "/v1/tasks?search=done", "/v1/gates", "/v1/costs?by=task,label", "/v1/alerts", "/v1/learned"];
        let pages =
            ["/", "/?search=waits", "/inbox", "/dashboard?by=task", "/dashboard/costs.csv?by=label", "/learning"];
        for shown in lists.map(|path| api.get(path)).iter().chain(&pages.map(|path| page(api, path))) {
            assert_eq!(shown.status, 200, "{}", shown.text);
            ["THEIRS", &theirs[theirs.len() - 8..], &gate[28..36]]
                .iter()
                .for_each(|part| assert_lacks(&shown.text, part));
        }
        OF_A_TASK.iter().for_each(|part| drop(api.get(&format!("{theirs}{part}")).refuses(404, "no task")));
        PAGES_OF_A_TASK.iter().for_each(|part| assert_eq!(page(api, &format!("{}{part}", &theirs[3..])).status, 404));
        assert_eq!(api.get("/v1/costs").json(200)["total"]["tasks"], sees);
        let overview = api.get("/v1/overview").json(200);
        assert_eq!((&overview["total"]["completed"], &overview["open_gates"]), (&json!(sees), &json!({})));
        assert_eq!(api.get(&ours).status, if sees == 1 { 200 } else { 404 });
        api.get("/metrics").refuses(403, "only some tasks");
    }

    let [_, approver, boss] = bosses;
    approver.post(&format!("/v1/gates/{gate}"), json!({"decision": "approve"})).refuses(404, "no gate");
    approver.post(&format!("{waiting}/cancel"), json!({})).refuses(404, "no task");
    approver.post("/v1/schedules/nightly/run", json!({})).refuses(404, "no schedule");
    assert_lacks(approver.get("/v1/schedules").text, "THEIRS");
    for workspace in ["hr", ""] {
        seller.post("/v1/tasks", json!({"goal": "Go", "workspace": workspace})).refuses(403, "use one of: sales");
    }
    other.post("/v1/tasks", json!({"scenario": "brief"})).refuses(403, "needs approver");
    boss.get("/v1/export").refuses(403, "limited to some workspaces");
    boss.post("/v1/tokens", json!({"name": "wider", "role": "admin"})).refuses(403, "limited to some workspaces");
    home.env.push(("GUILDHALL_TOKEN", seller.token));
    assert_lacks(home.run(&["list", "--url", &admin.url]).exits(0).says("OURS").out, "THEIRS");
}

#[test]
fn an_attachment_and_what_was_read_of_it_go_to_the_owner_approvers_and_admins() {
    let (_home, daemon, _model) = office();
    let [owner, approver, viewer] =
        ["submitter", "approver", "viewer"].map(|role| daemon.api.as_new(&format!("a-{role}"), role));
    let attached = BASE64_STANDARD.encode("name,pay\nAnn,SALARY\n");
    let task = finished(&owner, json!({"goal": "Go", "attachments": {"pay.csv": attached}}));

    for api in [&owner, &approver, &daemon.api] {
        assert_has(api.get(&format!("{task}/export")).text, &attached);
        assert_has(api.get(&format!("{task}/log")).text, "SALARY");
    }
    for part in ["/export", "/test", "/replay"] {
        assert_eq!(viewer.get(&format!("{task}{part}")).status, 403);
    }
    let records = owner.get(&format!("{task}/log")).json(200).as_array().unwrap().len();
    let of_api = OF_A_TASK[..8].iter().map(|part| viewer.get(&format!("{task}{part}")));
    let pages =
        PAGES_OF_A_TASK.map(String::from).into_iter().chain((2..=records).map(|seq| format!("/timeline/{seq}")));
    for shown in of_api.chain(pages.map(|part| page(&viewer, &format!("{}{part}", &task[3..])))) {
        assert_eq!(shown.status, 200, "{}", shown.text);
        ["SALARY", &attached, r#"path\":\"pay.csv"#].iter().for_each(|part| assert_lacks(&shown.text, part));
    }
    assert_has(viewer.get(&format!("{task}/output")).text, "Done.");
}

#[test]
fn a_viewer_is_not_told_what_an_attachment_has_beside_a_figure_or_in_its_place() {
    let model = Server::start(|request| match request["model"].as_str().unwrap() {
        "planner" => {
            say(Completion::text(r#"{"subtasks": [{"id": "a", "description": "Read pay.", "role": "executor"}]}"#))
        }
        _ => server::draft_or_pass(request, "Ann has a pay of 51,200. Bob has a pay of 51,200."),
    });
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let viewer = daemon.api.as_new("a-viewer", "viewer");
    let attached = BASE64_STANDARD.encode("name,pay,note\nAnn,51200,LEAVING\nBob,48750,\n");

    let task = finished(&daemon.api, json!({"goal": "Go", "attachments": {"pay.csv": attached}}));

    for secret in ["LEAVING", "48750"] {
        assert_has(daemon.api.get(&task).text, secret);
        for path in [task.clone(), format!("{task}/output?format=html"), "/v1/tasks".into()] {
            assert_lacks(viewer.get(&path).text, secret);
        }
    }
}

#[test]
fn a_token_is_limited_from_the_command_line_and_sees_no_task_that_format_1_stored_for_another_workspace() {
    let home = Home::new("model = 'ollama/m'\nworkspaces.sales = '.'");
    let sample = repository().join("tests/stored/1/data");
    for (path, content) in stored::files(&sample) {
        home.write(&format!(".guildhall/{}", path.strip_prefix(&sample).unwrap().display()), content);
    }
    let add = |workspaces| home.run(&["tokens", "add", "lee", "--role", "viewer", "--workspaces", workspaces]);
    add("sales,sale").exits(2).says("did you mean `sales`?");
    let token = add("sales").exits(0).out;
    home.run(&["tokens"]).says("sales");
    let daemon = Daemon::start(&home);

    let lee = Api::new(&daemon.api.url, token.trim());

    assert_eq!(
        (lee.get("/v1/tasks").json(200), &lee.get("/v1/costs").json(200)["total"]["tasks"]),
        (json!([]), &json!(0))
    );
    assert_eq!(home.read(".guildhall/FORMAT").unwrap(), "2\n");
}

#[tokio::test]
async fn a_tokens_view_of_the_runtime_gets_no_message_of_the_bus() {
    let hall = crate::hosts::telling().await;
    let caller = serde_json::from_value(json!({"name": "lee", "role": "submitter"})).unwrap();
    let lees = hall.seen_by(&caller).messages();
    let hosts = hall.messages();

    hall.submit(guildhall::NewTask::new("Tell.").scenario("tell")).await.unwrap().wait().await.unwrap();
    hall.shutdown().await.unwrap();

    assert_eq!(lees.count().await, 0);
    assert_ne!(hosts.count().await, 0);
}
