//! A manager's and an admin's day in Chinese. Each look at a page fails on a word that is not translated.

use guildhall_bench::GOAL;
use serde_json::json;

use super::*;
use crate::support::*;

fn grocer(model: &Server) -> Home {
    let home = Home::new(&(model.config() + &prices()));
    home.run(&["init", "--pack", "grocer"]).exits(0);
    home
}

fn in_shanghai(daemon: &Daemon, role: &str) -> Browser {
    sign_in(Browser::start("zh-CN,zh", "Asia/Shanghai"), daemon, "wang", role)
}

#[test]
fn the_browser_chooses_the_language_and_the_switch_overrides_it() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    let daemon = Daemon::start(&home);
    let browser = Browser::start("zh-CN,zh", "UTC");
    browser.go(&format!("{}/scenarios", daemon.api.url));
    let refused = |words: &str| {
        browser.fill("[name=token]", &format!("wrong{ENTER}"));
        browser.find(&format!("//*[@role = 'alert'][contains(., '{words}')]"));
    };

    refused("令牌");
    browser.look("zh-sign-in");
    browser.press("English");
    browser.sees("Sign in");
    refused("The token is not known");
    browser.look("sign-in");

    browser.fill("[name=token]", &(daemon.api.token.clone() + ENTER));
    browser.find("//h1[. = 'Scenarios']");
    browser.press("中文");
    browser.find("//h1[. = '场景']");
    browser.go(&format!("{}/tasks/0000ffff", daemon.api.url));
    browser.sees("找不到");
    browser.look("zh-not-found");
}

#[test]
fn a_manager_picks_a_store_sends_a_post_back_and_publishes_it_at_eight() {
    let model = Server::start(|request| {
        let is_second = request.to_string().contains("语气再亲切些");
        server::draft_or_pass(
            request,
            if is_second {
                "邻居们早上好呀！今天的草莓到店啦。"
            } else {
                "早上好。今天的草莓到店啦。"
            },
        )
    });
    let home = grocer(&model);
    let daemon = Daemon::start(&home);
    let browser = in_shanghai(&daemon, "approver");
    let day = (jiff::Timestamp::now() + jiff::SignedDuration::from_hours(72)).strftime("%F").to_string();
    let set_time = |time: &str| {
        browser.script(&format!("document.querySelector('[name=at][type=datetime-local]').value = '{time}'"))
    };

    browser.press("场景");
    browser.find(".tiles");
    browser.look("zh-scenarios");
    browser.type_into("[data-key=fresh_daily] a.button", ENTER);
    browser.click("[name='input.store'] [value=滨江店]");
    browser.look("zh-new");
    browser.press("开始任务");
    browser.find("//h1[contains(., '滨江店')][not(contains(., 'Write'))]");
    browser.fill("[name=comment]", "语气再亲切些");
    browser.press("退回撰稿员");
    browser.sees("wang 退回了上一版");
    browser.look("zh-gate");

    browser.press("待办");
    browser.sees("只能由人来做的决定");
    set_time("2020-01-01T20:00");
    browser.press("发布");
    browser.find("//*[@role = 'alert'][contains(., '2020-01-01 20:00（Asia/Shanghai 时间）')]");
    browser.look("zh-inbox");
    set_time(&format!("{day}T20:00"));
    browser.press("发布");
    browser.sees(&format!("定于 {day} 20:00（Asia/Shanghai 时间）发布"));
    assert_eq!(home.task()["publish_at"], format!("{day}T12:00:00.000Z"));

    browser.go(&format!("{}/?search=滨江店今天的早间到货", daemon.api.url));
    browser.find(".rows li");

    browser.press("定时任务");
    browser.sees("每天 07:00");
    browser.look("zh-schedules");
    browser.press("撤回");
    browser.press("发布");
    browser.sees("已发往 顾客");
    browser.find(".badge[data-state=completed]");
    for (page, name, sign) in [
        ("概览", "overview", ".graph"),
        ("时间线", "timeline", ".timeline"),
        ("黑板", "board", ".board"),
        ("任务", "tasks", ".rows"),
        ("看板", "dashboard", ".chart"),
        ("经验", "learning", "[data-key=lessons]"),
    ] {
        browser.press(page);
        browser.find(sign);
        browser.look(&format!("zh-{name}"));
    }
    assert_eq!(browser.faults(), Vec::<Value>::new());
}

#[test]
fn gates_failures_and_the_admins_pages_are_in_chinese() {
    let model = Server::start(|request| {
        if request.to_string().contains("DOOMED") {
            server::raw(400, &[], r#"{"error": {"message": "no"}}"#)
        } else {
            server::standard(request)
        }
    });
    let home = grocer(&model);
    home.write(
        "scenarios/tight.toml",
        "description = '很紧。'\ntitle = '紧'\nsteps = 'planned'\nlimits.max_task_tokens = 10",
    );
    let daemon = Daemon::start(&home);
    let tasks = [
        json!({"goal": "DOOMED"}),
        json!({"goal": GOAL, "confirm_plan": true}),
        json!({"goal": GOAL, "scenario": "tight"}),
    ];
    let [failed, ..] = tasks.map(|task| daemon.api.submit(task)).map(|task| (daemon.api.settled(&task), task).1);
    let browser = in_shanghai(&daemon, "admin");

    browser.press("待办");
    browser.sees("追加的词元数");
    browser.look("zh-gates");
    assert_lacks(
        browser.script("document.querySelector('[data-kind=budget] > p').textContent").as_str().unwrap(),
        "is used",
    );
    open(&browser, &daemon, &failed);
    browser.look("zh-failed");

    browser.press("管理");
    browser.press("撰稿员");
    browser.fill("[id='agents.writer.temperature']", "很高");
    browser.press("预览改动");
    browser.find("[role=alert]");
    browser.look("zh-editor");
    browser.fill("[id='agents.writer.temperature']", "0.9");
    browser.press("预览改动");
    browser.find("#review");
    browser.look("zh-review");
    browser.press("灰度试用于");
    browser.sees("版本 2 正在灰度试用");
    browser.look("zh-admin");
    browser.press("版本 2");
    browser.sees("这个版本的改动");
    browser.look("zh-version");
}

#[test]
fn every_scenario_that_comes_with_guildhall_has_its_words_in_chinese() {
    let model = Server::standard();
    let home = grocer(&model);
    assert_has(home.read("guildhall.toml").unwrap().split("\n[").next().unwrap(), "time_zone = \"Asia/Shanghai\"");
    let daemon = Daemon::start(&home);
    let scenarios = daemon.api.get("/v1/scenarios").json(200);
    assert!(scenarios.as_array().unwrap().len() > 40);

    for scenario in scenarios.as_array().unwrap() {
        let (own, chinese) = (&scenario["labels"], &scenario["languages"]["zh-CN"]);
        let names = |of: &str| own[of].as_object().unwrap().keys();
        let inputs =
            names("inputs").flat_map(|name| ["title", "description"].map(|part| format!("/inputs/{name}/{part}")));
        let paths = ["/title", "/description", "/group"].map(String::from).into_iter().chain(inputs);
        let paths = paths
            .chain(names("targets").map(|name| format!("/targets/{name}")))
            .filter(|path| own.pointer(path).unwrap() != "");
        for path in paths.chain(scenario["goal"].as_str().map(|_| "/goal".into())) {
            let words = chinese.pointer(&path).and_then(Value::as_str).unwrap_or_default();
            assert!(!words.is_ascii(), "{} lacks {path}", scenario["name"]);
        }
        assert!(own["group"] != "" || scenario["housekeeping"] == true, "{} is in no group", scenario["name"]);
    }
}
