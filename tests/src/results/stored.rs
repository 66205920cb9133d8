//! Results and attachments are stored apart from the journal, and go wherever their task goes.

use serde_json::Value;

use super::*;
use crate::support::binary::Home;
use crate::support::outside::model_calling_each;
use crate::support::postgres::Postgres;
use crate::support::stored::holds;
use crate::support::*;

/// It stands only in a row that no model sees.
const UNSEEN: &str = "zebra-crossing-quay";

fn blobs(export: &str) -> usize {
    export.lines().filter(|line| line.starts_with(r#"{"type":"blob""#)).count()
}

#[test]
fn export_import_and_purge_cover_results_and_attachments_on_sled_and_on_postgres() {
    let all = json!({"sql": "SELECT * FROM shops", "name": "shops"});
    let server = model_calling_each("sql_query", vec![all, json!({"sql": "SELECT count(*) FROM results.shops"})]);
    let database = Postgres::start();
    let embedded = Home::new(&server.config());
    let node = Home::new(&format!("store = '{}'\n{}", database.url(), server.config()));
    let elsewhere = Home::new("");
    elsewhere.write("shops.csv", format!("shop,net\n{}{UNSEEN},2\n", "Mill,1\n".repeat(500)));
    let file = elsewhere.path("shops.csv").display().to_string();

    for (home, other) in [(&embedded, &node), (&node, &embedded)] {
        let task = home.run(&["run", "Count.", "--attach", &file, "--json"]).exits(0).json();
        let id = task["id"].as_str().unwrap();
        assert_has(home.run(&["log", id, "--json"]).out, "| 501 |");
        let export = home.run(&["export", id]).exits(0).out;
        assert_eq!(blobs(&export), 3);
        let without_one: Vec<&str> = export.lines().filter(|line| blobs(line) == 0).collect();
        other.pipe(&["import"], &without_one.join("\n")).exits(2).says("names a missing attachment or result");

        other.pipe(&["import"], &export).exits(0);
        assert_eq!(other.run(&["export", id]).exits(0).out, export);
        other.run(&["doctor"]).says("every journal reads");
        for home in [home, other] {
            home.run(&["purge", id, "--yes"]).exits(0);
            home.run(&["compact"]).exits(0);
        }

        assert!(!holds(&embedded.path(".guildhall"), UNSEEN));
        assert_eq!(database.run("SELECT count(*) FROM guildhall.blobs"), "0");
    }
}

#[test]
fn a_fork_and_a_follow_up_have_their_own_copies() {
    let block = "```table\n{\"data\": \"week\"}\n```";
    let mut team = start(Harness::stage(), gathering(&[block, block]));
    let parent = complete(&mut team, weekly());
    let written = team.expect_board(parent.id, "a", 1).seq;

    let fork = team.with_task(parent.id, async |task| Ok(task.fork(written + 1).await?.id())).unwrap();
    let fork = team.expect_state(fork, State::Completed);
    let follow_up = revise(&mut team, parent.id, block);
    team.crash();

    for task in [&fork, &follow_up] {
        assert_eq!(task.output().unwrap(), parent.output().unwrap());
        assert_eq!(team.with_task(task.id, async |task| task.replay().await).unwrap().difference, None);
    }
    let export = crate::samples::export_of(&mut team);
    assert_eq!(blobs(&export), 3 * 2);
    let first: Value =
        export.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).find(|line| line["seq"] == 1).unwrap();
    assert_eq!(first["submission"]["attachments"]["sales.csv"]["size"], SALES.len());
}
