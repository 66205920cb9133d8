//! Results are kept under a name, and later queries read them.

use guildhall::harness::crash_sweep;
use guildhall::{Guildhall, Tool, ToolError};
use serde_json::Value;

use super::*;
use crate::support::*;

fn then_write(steps: impl IntoIterator<Item = Subtask>, last: &[&str]) -> Cue {
    Cue::subtasks(steps.into_iter().chain([Subtask::new("write", "writer", "Write.").after(last.iter().copied())]))
}

#[test]
fn a_whole_result_is_kept_though_its_model_sees_one_page() {
    let calls = [query("SELECT * FROM shops", "Many shops"), query("SELECT sum(net) FROM results.many_shops", "")];
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", calls.into_iter().chain([Cue::text("Done.")]))
        .on("writer", [Cue::text("They add up to 88,250,882,500,000, in 100,000 shops.")]);
    let mut team = start(Harness::stage(), script);

    let task = complete(&mut team, with_shops(100_000));

    let seen = team.prompts("a").pop().unwrap();
    assert_has(&seen, "| S200 | 3530000 |\n\n[Cut after 200 of 100000 rows.");
    assert_has(&seen, "[100000 rows, kept as results.many_shops.]");
    assert_has(&seen, "| 88250882500000 |\n\n[1 row, kept as results.a_");
    assert_eq!(task.unverified, [""; 0]);
    assert_has(team.expect_board(task.id, "results.many_shops", 1).value.as_str(), "| S1 | 17650 |");
    assert_lacks(serde_json::to_string(&team.journal(task.id)).unwrap(), "S99999");
}

#[test]
fn a_result_past_the_limit_is_not_kept_in_part() {
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [query("SELECT a.shop FROM shops a, shops b", "pairs")])
        .on("a", [query("SELECT count(*) FROM results.pairs", ""), Cue::text("Done.")])
        .on("writer", [Cue::text("Done.")]);
    let mut team = start(Harness::stage(), script);

    complete(&mut team, with_shops(450));

    let seen = team.prompts("a").pop().unwrap();
    assert_has(&seen, "more than 200000 rows or 64 MB, and is not kept");
    assert_has(&seen, "Error: no such result: results.pairs");
}

#[test]
fn a_later_step_joins_a_result_with_the_spreadsheet_of_the_same_name_whatever_crashes() {
    crash_sweep(|stage| {
        let joined = "SELECT sales.shop, r.gap, sales.net FROM results.sales r JOIN sales USING (shop) WHERE r.gap < 0";
        let script = Script::new()
            .on("planner", [then_write([step("a", "Look."), step("b", "Join.").after(["a"])], &["b"])])
            .on("a", [query("SELECT shop, net - target AS gap FROM sales", "sales"), Cue::text("Kept.")])
            .on("b", [query(joined, "short").when("- results.sales, 3 rows of shop, gap")])
            .on("b", [Cue::text("Joined.").when("| Mill | -2709.75 | 28790.25 |")])
            .on("writer", [Cue::text("Mill is 2,709.75 short.").when("## Result `short`, 1 row of shop, gap, net")]);
        let mut team = start(stage, script);

        assert_eq!(cells(&complete(&mut team, weekly())), ["2,709.75 Mill gap"]);
    });
}

#[test]
fn a_query_may_use_the_result_of_a_call_in_the_same_turn() {
    let both = query(ALL_SALES, "week").and_call("sql_query", json!({"sql": "SELECT max(net) FROM Results.Week"}));
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [both, Cue::text("Done.").when("| max(net) |\n| --- |\n| 41234.5 |")])
        .on("writer", [Cue::text("Done.")]);

    assert_eq!(complete(&mut start(Harness::stage(), script), weekly()).usage.tool_calls, 2);
}

#[test]
fn two_steps_never_share_a_name_and_a_result_goes_stale_with_its_step() {
    let script = Script::new()
        .on("planner", [then_write([step("a", "Look."), step("b", "Look too.").after(["a"])], &["a", "b"])])
        .on("a", [query("SELECT min(net) FROM sales", "best"), Cue::text("One.")])
        .on("a", [query("SELECT max(net) FROM sales", "top"), Cue::text("Two.")])
        .on("b", [query("SELECT max(target) FROM sales", "best"), Cue::text("One.").when("kept as results.best_2.")])
        .on("b", [Cue::text("Two.")])
        .on("writer", [Cue::text("First."), Cue::text("Second.")])
        .on("reviewer", [Cue::object("That is the least.", Some("a"))]);
    let mut team = start(Harness::stage(), script);

    complete(&mut team, weekly());

    let shown =
        |prompt: &String| ["`best`", "`best_2`", "`top`"].map(|name| prompt.contains(&format!("## Result {name}")));
    assert_eq!(Vec::from_iter(team.prompts("write").iter().map(shown)), [[true, true, false], [false, false, true]]);
}

#[test]
fn a_tool_step_a_declared_query_and_a_list_of_records_are_kept_under_the_steps_id() {
    let staff = Tool::read_only("staff", "Lists the staff.", async |_: Value, _| {
        Ok::<_, ToolError>(
            json!([{"shop": "Harbour", "heads": 5, "open": true}, {"shop": "Mill", "heads": 4, "open": false}]),
        )
    });
    let config = format!("tools.all_sales = {{ description = 'Sales.', sql = '{ALL_SALES}' }}");
    let file = r#"description = 'Joins.'
        steps = [
            { id = 'week-12', tool = 'all_sales', description = 'Sales.' },
            { id = 'crew', tool = 'staff', description = 'Staff.', depends_on = [] },
            { id = 'each', tool = 'sql_query', description = 'Join.', depends_on = ['week-12', 'crew'], arguments.sql = 'SELECT shop, net / heads AS each FROM results.week_12 JOIN results.crew USING (shop) WHERE open' },
            { id = 'write', role = 'writer', description = 'Write.' }]"#;
    let host = Guildhall::builder().scenario("joins", file).tool(staff);
    let script = Script::new().on("writer", [Cue::text("```table\n{\"data\": \"each\"}\n```")]);
    let mut team = start(Harness::stage().config(&config).host(host), script);

    let task = complete(&mut team, weekly().scenario("joins"));

    assert_eq!(task.output().unwrap(), "| shop | each |\n| --- | ---: |\n| Harbour | 8246.9 |");
}

#[test]
fn a_scripted_querys_answer_is_kept_as_a_real_ones_is() {
    let script = gathering(&["```table\n{\"data\": \"week\", \"formats\": {\"net\": \"0.0\"}}\n```"])
        .tool("sql_query", [Cue::text("| shop | net |\n| --- | --- |\n| Quay | 12 |")]);

    let task = complete(&mut start(Harness::stage(), script), weekly());

    assert_eq!(cells(&task), ["12.0 Quay net"]);
}

#[test]
fn a_name_means_what_its_step_asked_for_last() {
    let named = |sql: &str| json!({"sql": sql, "name": "best"});
    let calls = Cue::call("sql_query", named("SELECT min(net) AS net FROM sales"))
        .and_call("sql_query", named("SELECT max(net) AS net FROM sales"))
        .and_call("sql_query", json!({"sql": "SELECT net AS again FROM results.best"}));
    let script = Script::new()
        .on("planner", [then_write([step("a", "Look."), step("b", "Look too.").after(["a"])], &["b"])])
        .on("a", [query("SELECT target AS net FROM sales", "best"), Cue::text("One.")])
        .on("b", [calls, Cue::text("Two.").when("| again |\n| --- |\n| 41234.5 |")])
        .on("writer", [Cue::text("```table\n{\"data\": \"best_2\"}\n```")]);

    let task = complete(&mut start(Harness::stage(), script), weekly());

    assert_eq!(task.output().unwrap(), "| net |\n| ---: |\n| 41234.5 |");
}
