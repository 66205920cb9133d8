//! A task's versions and sources, and finding it again.

use guildhall_protocol::Bytes;
use serde_json::json;

use super::*;
use crate::support::*;

#[test]
fn a_follow_up_keeps_its_title_and_sources_open_their_record_and_their_attachment() {
    let model = writing("North sold 4,120 crates.");
    let home = Home::new(&model.config());
    let read = "{ id = 'read', tool = 'read_file', description = 'Read.', arguments = { path = 'attachments/第三季度 sales.txt' } }";
    home.write(
        "scenarios/sum.toml",
        format!(
            "description = 'A sum.'\nsteps = [{read}, {{ id = 'write', role = 'writer', description = 'Write.' }}]"
        ),
    );
    let daemon = Daemon::start(&home);
    let sales = "North sold 4,120 crates.";
    let task = daemon.api.submit(json!({"goal": "Sum up the quarter.", "scenario": "sum", "attachments": {"第三季度 sales.txt": Bytes(sales.as_bytes().into())}}));
    daemon.api.settled(&task);
    let browser = signed_in(&daemon, "maria", "approver");
    open(&browser, &daemon, &task);
    browser.sees("configuration 1");

    daemon.api.post(&format!("{task}/revise"), json!({"change": "Be warmer."})).json(201);

    browser.press("Revision: Be warmer.");
    browser.find(
        "//*[@class = 'title'][h1 = 'Sum up the quarter.'][p = 'Revision: Be warmer.']//*[@data-state = 'completed']",
    );
    browser.look("follow-up");
    browser.find("//article//footer//li/a[. = 'Open 第三季度 sales.txt']");
    let attachment = "fetch(document.querySelector('article footer li > a').href).then(reply => reply.text())";
    assert_eq!(browser.script(attachment), sales);
    browser.type_into("//article//footer//li/a[starts-with(., 'Record')]", ENTER);
    browser.find("//*[@data-record][contains(., '4,120 crates')]");
    assert_has(browser.script("location.pathname").as_str().unwrap(), task.trim_start_matches("/v1"));

    for (search, found) in
        [("第三季度", 2), ("\"be warmer\"", 1), ("\"warmer be\"", 0), (&task[10..14], 0), (&task[task.len() - 8..], 1)]
    {
        browser.go(&format!("{}/?search={search}", daemon.api.url));
        assert_eq!(browser.script("document.querySelectorAll('.rows li').length"), found, "{search}");
    }

    let viewer = signed_in(&daemon, "lee", "viewer");
    open(&viewer, &daemon, &task);
    assert_eq!(viewer.script("document.querySelectorAll('[href*=attachment]').length"), 0);
    assert_eq!(
        viewer.script("fetch(location.pathname + '/attachment?name=第三季度 sales.txt').then(reply => reply.status)"),
        403
    );
}
