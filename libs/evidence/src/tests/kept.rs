//! What is invented in a kept result stays so in the queries that read it.

use serde_json::json;

use super::assert_drafts;
use crate::{Source, invented_in_last};

const PLAN: &str = r#"{"sql": "SELECT shop, sum(x) AS net, sum(x) * 1.37 AS goal, 'about 640' AS note FROM sales"}"#;
const PLAN_RESULT: &str = "| shop | net | goal | note |\n| --- | --- | --- | --- |\n| A | 500 | 685 | about 640 |";
const RESULT: &str = "| a | b |\n| --- | --- |\n| 4217 | 8153 |";
const NONE_VOID: &str = "One is 4,217. The other is 8,153.";
const SECOND_VOID: &str = "One is 4,217. The other is ⟦8,153⟧.";

fn plan() -> Source<'static> {
    Source::tool("sql_query", PLAN, PLAN_RESULT).kept_as("plan")
}

#[track_caller]
fn assert_query(earlier: &[Source], sql: &str, result: &str, draft: &str) {
    let arguments = json!({"sql": sql}).to_string();
    assert_drafts(&[earlier, &[Source::tool("sql_query", &arguments, result)]].concat(), &[draft]);
}

#[test]
fn a_void_column_stays_void_and_the_others_count() {
    for sql in [
        "SELECT sum(net), sum(goal) FROM results.plan",
        "SELECT p.net AS goal, p.GOAL AS net FROM \"RESULTS\".\"Plan\" AS p",
        "SELECT x, x - goal FROM sales JOIN results.plan USING (shop)",
        "WITH t(p, q, r, s) AS (SELECT * FROM results.plan) SELECT q, r FROM t",
        "SELECT results.plan.net, results.plan.goal FROM results.plan",
        "SELECT net, goal FROM plan",
    ] {
        assert_query(&[plan()], sql, RESULT, SECOND_VOID);
    }
    assert_query(&[plan()], "SELECT net, count(*) FROM results.plan WHERE net < goal", RESULT, NONE_VOID);
    assert_query(&[plan()], "SELECT net, goal FROM sales", RESULT, NONE_VOID);
    let all = "| shop | net | goal | note |\n| --- | --- | --- | --- |\n| B | 4217 | 8153 | about 640 |";
    assert_query(&[plan()], "SELECT * FROM results.plan", all, "It sold 4,217. Its goal is ⟦8,153⟧. Or ⟦640⟧.");
}

#[test]
fn a_chain_of_results_washes_nothing_and_a_new_result_replaces_the_old() {
    let renamed = r#"{"sql": "SELECT net AS p, goal AS q FROM results.plan"}"#;
    let second = Source::tool("sql_query", renamed, "| p | q |\n| --- | --- |\n| 500 | 685 |");
    assert_query(&[plan(), second.kept_as("next")], "SELECT p, q FROM results.next", RESULT, SECOND_VOID);
    assert_query(&[plan(), second.kept_as("plan")], "SELECT p, q FROM results.plan", RESULT, SECOND_VOID);
    assert_eq!(invented_in_last(&[plan(), second]), None);

    let sql = "SELECT net, goal FROM results.plan";
    let honest = Source::tool("sql_query", r#"{"sql": "SELECT * FROM targets"}"#, PLAN_RESULT);
    assert_query(&[plan(), honest.kept_as("PLAN")], sql, RESULT, NONE_VOID);
    let failed = Source::failed("sql_query", r#"{"sql": "SELECT * FROM targets"}"#, "no such table");
    assert_query(&[plan(), failed.kept_as("plan")], sql, RESULT, SECOND_VOID);
}

#[test]
fn a_result_does_not_hide_the_stored_table_that_it_is_named_after() {
    assert_query(&[plan().kept_as("sales")], "SELECT net, goal FROM sales", RESULT, NONE_VOID);
}

#[test]
fn a_query_does_not_wash_the_arguments_that_a_tool_said_back() {
    let records = r#"[{"seats": 75, "price": 930}, {"seats": 75, "price": 50}]
[Page 1 of 930.]"#;
    let quote = [Source::tool("quote", r#"{"seats": 75, "limit": 50}"#, records).kept_as("quote")];
    assert_query(&quote, "SELECT sum(price), sum(seats) FROM results.quote", RESULT, SECOND_VOID);
    assert_query(&quote, "SELECT price, s * price FROM (SELECT *, seats s FROM results.quote)", RESULT, SECOND_VOID);
    let copy = "| seats | price |\n| --- | --- |\n| 75 | 4217 |";
    assert_query(&quote, "SELECT * FROM results.quote", copy, "It is ⟦75⟧. The price is 4,217.");
    let asked = [Source::text("We need 75 seats."), quote[0]];
    assert_query(&asked, "SELECT sum(price), sum(seats) FROM results.quote", RESULT, NONE_VOID);
}
