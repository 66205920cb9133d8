//! An Executor's way to the data, and what the Reviewer is shown of it.

use guildhall::{Decision, GateKind, Guildhall};

use super::*;
use crate::support::*;

fn plan(description: &str) -> Cue {
    Cue::subtasks([step("a", description), Subtask::new("write", "writer", "Write.").after(["a"])])
}

fn sum_by_hand() -> Cue {
    Cue::call("calculate", json!({"expression": "sum(net)"}))
}

#[test]
fn the_tables_are_shown_and_the_first_rows_of_one_that_the_step_names_are_a_source() {
    let script = Script::new()
        .on("planner", [plan("Find the best shop in Sales.CSV.")])
        .on("a", [Cue::text("Harbour.")])
        .on("writer", [Cue::text("Harbour is the best of 3 shops, with 41,234.50.")]);
    let mut team = start(Harness::stage(), script);

    let task = complete(&mut team, weekly().attach("staff.csv", "shop,heads\nMill,4\n"));

    let seen = team.prompts("a").remove(0);
    for prompt in [&team.prompts("plan")[0], &seen] {
        assert_has(prompt, "\nsales(shop, net, target)\nstaff(shop, heads)");
    }
    assert_has(&seen, "| Station | 17650 | 17000 |");
    assert_lacks(&seen, "| Mill | 4 |");
    assert_has(&team.prompts("review")[0], "| Station | 17650 | 17000 |");
    assert_eq!((task.unverified.len(), task.usage.tool_calls), (0, 0));
    assert_has(&task.sources[1].source, "the first rows of");
    assert_eq!(team.with_task(task.id, async |task| task.replay().await).unwrap().difference, None);
}

#[test]
fn a_role_that_may_not_query_unasked_is_shown_no_rows() {
    for config in [
        "tools.sql_query.policy = 'confirm'",
        "tools.sql_query.policy = 'deny'",
        "agents.executor.tools = ['calculate']",
    ] {
        let script = Script::new()
            .on("planner", [plan("Read sales.")])
            .on("a", [Cue::text("No.")])
            .on("writer", [Cue::text("No.")]);
        let mut team = start(Harness::stage().config(config), script);

        complete(&mut team, weekly());

        assert_lacks(&team.prompts("a")[0], "Harbour");
        assert_lacks(&team.prompts("plan")[0], "sales(shop");
    }
}

#[test]
fn a_secret_in_the_first_line_of_a_table_is_masked() {
    let home = crate::support::binary::Home::new("");
    home.write(".env", "API_TOKEN=zq81-long-enough-secret\n");
    home.write("keys.csv", "service,zq81-long-enough-secret\nmail,other\n");
    let script = Script::new().on("planner", [plan("Read keys.")]).otherwise(|_| Cue::text("Done."));
    let mut team = Harness::stage().workspace(home.path("")).script(script.on("reviewer", [Cue::pass()])).start();

    let task = team.complete("Go.");

    assert_has(&team.prompts("plan")[0], "keys(service, \"[secret]\")");
    assert_lacks(format!("{:?}", team.journal(task.id)), "zq81");
}

#[test]
fn a_step_whose_calls_all_failed_or_found_nothing_is_told_so_once() {
    let search = Cue::call("grep", json!({"pattern": "total"}));
    let give_up = Cue::call("report_problem", json!({"reason": "No totals."}));
    for ending in [Cue::text("Nothing."), give_up] {
        let script = Script::new()
            .on("planner", [Cue::plan(["a"])])
            .on(
                "a",
                [
                    sum_by_hand(),
                    search.clone(),
                    ending.clone(),
                    sum_by_hand().when("All your calls have failed"),
                    ending,
                ],
            )
            .on("writer", [Cue::text("There is no data.")]);
        let mut team = start(Harness::stage(), script);

        assert_eq!(complete(&mut team, weekly()).revisions, 0);

        let prompts = team.prompts("a");
        let pointers =
            |turn: usize| prompts[turn].matches("To read, filter or add up a table, call sql_query.").count();
        assert_eq!(pointers(2) - pointers(0), 2);
    }
}

#[test]
fn a_step_that_has_seen_every_row_tries_again_unless_its_query_is_just_empty() {
    let nothing = query("SELECT * FROM sales WHERE net < 0", "");
    let search = Cue::call("grep", json!({"pattern": "total"}));
    let give_up_unclearly = Cue::call("report_problem", json!({}));
    for (call, turns) in [(sum_by_hand(), 3), (search, 3), (give_up_unclearly, 3), (nothing, 2)] {
        let script = Script::new()
            .on("planner", [plan("Add up the sales.")])
            .on("a", [call, Cue::text("Nothing.").always()])
            .on("writer", [Cue::text("Nothing.")]);
        let mut team = start(Harness::stage(), script);

        complete(&mut team, weekly());

        assert_eq!(team.prompts("a").len(), turns);
    }
}

#[test]
fn a_step_with_a_schema_tries_again_too() {
    let scenario = "description = 'Adds up.'\n\
        [[steps]]\nid = 'a'\nrole = 'executor'\ndescription = 'Add up.'\nschema = 'total'\n\
        [[steps]]\nid = 'write'\nrole = 'writer'\ndescription = 'Write.'\n\
        [schemas.total]\ntype = 'object'\n";
    let mended = query("SELECT sum(net) FROM sales", "").when("All your calls have failed");
    let script = Script::new()
        .on(
            "a",
            [query("SELECT sum(gross) FROM sales", ""), Cue::text("{}"), mended, Cue::text(r#"{"net": 87674.75}"#)],
        )
        .on("writer", [Cue::text("They made 87,674.75.").when("87674.75")]);
    let mut team = start(Harness::stage().host(Guildhall::builder().scenario("sum", scenario)), script);

    let task = complete(&mut team, weekly().scenario("sum"));

    assert_eq!((task.revisions, task.unverified.len()), (0, 0));
}

#[test]
fn a_step_is_shown_the_calls_that_reach_the_data_that_it_names() {
    let read = r#"call read_file {"path":"attachments/notes.md"}."#;
    let query = "call sql_query.";
    for (config, expected) in [
        ("", [true, true]),
        ("tools.read_file.policy = 'deny'", [false, true]),
        ("agents.executor.tools = ['calculate']", [false, false]),
    ] {
        let script = Script::new().on("planner", [plan("Fetch notes.md and sales.csv.")]);
        let mut team = start(Harness::stage().config(config), script.otherwise(|_| Cue::text("Done.")));

        complete(&mut team, weekly().attach("notes.md", "Mill was shut.").attach("menu.md", "Soup."));

        let seen = team.prompts("a").remove(0);
        assert_eq!([read, query].map(|lead| seen.contains(lead)), expected, "{seen}");
    }
}

#[test]
fn fetching_a_files_name_fails_and_asks_nobody() {
    for name in ["sales.csv", "file:///sales.csv"] {
        let script = Script::new()
            .on("planner", [plan("Fetch the sales.")])
            .on("a", [Cue::call("fetch_url", json!({"url": name})), Cue::text("Nothing.").always()])
            .on("writer", [Cue::text("Nothing.")]);

        let mut team = start(Harness::stage(), script);

        complete(&mut team, weekly());

        assert_has(&team.prompts("a")[1], "Error: ");
    }
}

#[test]
fn a_step_is_not_urged_on_after_a_person_has_refused_its_call() {
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [query(ALL_SALES, "week"), Cue::text("Refused.")])
        .on("writer", [Cue::text("Perhaps 52,000.")]);
    let mut team = start(Harness::stage().config("tools.sql_query.policy = 'confirm'"), script);
    let id = team.submit(weekly());
    let gate = team.expect_gate(id, GateKind::Tool);

    team.decide(&gate, Decision::reject());

    assert_eq!(team.expect_state(id, State::Completed).revisions, 0);
}

#[test]
fn figures_without_a_source_send_back_the_step_that_got_no_data_and_only_once() {
    let fails = || [sum_by_hand(), Cue::text("Nothing."), Cue::text("Nothing.")];
    let finds = [query("SELECT sum(net) FROM sales", "").when("the step `a` got no data"), Cue::text("87674.75")];
    for (second_round, unverified) in [(finds.to_vec(), 0), (fails().to_vec(), 1)] {
        let script = Script::new()
            .on("planner", [Cue::plan(["a"])])
            .on("a", fails().into_iter().chain(second_round))
            .on("writer", [Cue::text("They made 90,000."), Cue::text("They made 87,674.75.")]);
        let mut team = start(Harness::stage(), script);

        let task = complete(&mut team, weekly());

        assert_eq!(team.assigned(task.id), ["plan", "a", "write", "figures", "a", "write", "figures", "review"]);
        assert_eq!((task.revisions, task.unverified.len()), (1, unverified));
    }
}

#[test]
fn the_reviewer_sees_whole_queries_failed_calls_and_the_drafts_length() {
    let long = format!("{ALL_SALES} /* {} */ WHERE shop <> 'Mill'", "a remark ".repeat(60));
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [query("SELECT gross FROM sales", ""), query(&long, ""), Cue::text("Done.")])
        .on("writer", [Cue::text("Harbour did **best**.")]);
    let mut team = start(Harness::stage(), script);

    complete(&mut team, weekly());

    let seen = &team.prompts("review")[0];
    assert_has(seen, &long);
    assert_has(
        seen,
        "## Calls that failed\n- sql_query {\"sql\":\"SELECT gross FROM sales\",\"name\":\"\"} in `a`: no such column: gross",
    );
    assert_has(seen, "the draft has 3 words and 21 characters");
}
