//! Items at work: their context, their order, their table, and their failures.

use guildhall::harness::crash_sweep;
use guildhall::model::Failure;
use guildhall::{Agent, AgentError, Answer, Context, Decision, GateKind, Subtask};

use super::*;
use crate::support::{Asked, SECOND, assert_has, assert_lacks, mail, unasked_mail};

#[test]
fn each_item_has_a_context_of_its_own_and_the_table_keeps_the_order_of_the_list() {
    let mut team = start("", Script::new().on("reply/1", [Cue::text("Late, but first.").after(9 * SECOND)]));

    let task = complete(&mut team, tickets(3));

    let expected = "| id | body | answer |\n| --- | --- | --- |\n| T1 | Parcel 7001 is late | Late, but first. |\n\
                    | T2 | Parcel 7002 is late | Sorry, T2. |\n| T3 | Parcel 7003 is late | Sorry, T3. |";
    assert_eq!(task.output().unwrap(), expected);
    let second = &team.prompts("reply/2")[0];
    assert_has(second, r#"{"body":"Parcel 7002 is late"}"#);
    assert_lacks(second, "7001");
    assert_eq!(task.unverified, [""; 0]);
    replays(&mut team, task.id);
}

#[test]
fn no_more_items_run_at_once_than_steps_may_and_a_reader_sees_how_far_they_are() {
    let slow = Cue::text("Done.").after(10 * SECOND).always();
    let mut team = start("limits.max_parallel_steps = 2", Script::new().on("reply", [slow]));
    let task = team.submit(tickets(5));

    team.advance(15 * SECOND);

    assert_eq!(asked(&team), ["T1", "T2", "T3", "T4"]);
    let steps = team.with_task(task, async |task| task.steps().await).unwrap();
    let reply = steps.iter().find(|step| step.id == "reply").unwrap();
    assert_eq!(format!("{} {}", reply.state, reply.items.unwrap()), "running 2 of 5");
    assert!(steps.iter().all(|step| !step.id.contains('/')));
    team.expect_state(task, State::Completed);
}

#[test]
fn the_fields_of_a_schema_are_columns_that_sql_can_use() {
    let sort = REPLY.replace("for_each", "schema = 'sorted', for_each");
    let count = "{ id = 'kinds', tool = 'sql_query', description = 'Count.', arguments = { sql = \
                 'SELECT kind, count(*) AS n FROM results.reply WHERE error IS NULL GROUP BY 1 ORDER BY 1' } }";
    let script = Script::new()
        .on("reply", [Cue::text(json!({"kind": "late"})).always()])
        .on("reply/2", [Cue::text(json!({"kind": "refund"}))])
        .on("write", [Cue::text(TABLE.replace("reply", "kinds"))]);
    let schema = "schemas.sorted = { type = 'object', properties.kind.type = 'string' }";
    let mut team = with(Harness::stage(), &[LIST, &sort, count, WRITE], schema).script(usual(script)).start();

    let task = complete(&mut team, tickets(3));

    assert_has(task.output().unwrap(), "| late | 2 |\n| refund | 1 |");
    assert_eq!(task.unverified, [""; 0]);
}

#[test]
fn a_failed_item_is_a_marked_row_that_the_deliverable_names_and_a_retry_does_only_that() {
    let mut team = start("figures = 'strict'", Script::new().on("reply/2", [give_up()]));
    let task = complete(&mut team, tickets(3));

    assert_has(task.output().unwrap(), "| T2 | Parcel 7002 is late |  | the ticket is empty |");
    assert_has(task.output().unwrap(), "\n\n**Incomplete:** there is no result for 1 of 3 items, which failed: T2.");
    assert_eq!((task.failed_items, task.unverified.len()), (1, 0));

    // A Writer tends to copy its last draft.
    team.script(
        Script::new()
            .on("write", [Cue::text(format!("{TABLE}\n\n{}", task.output().unwrap().lines().last().unwrap()))]),
    );
    retry(&mut team, task.id);
    let task = team.expect_state(task.id, State::Completed);

    assert_eq!(asked(&team), ["T1", "T2", "T3", "T2"]);
    assert_has(task.output().unwrap(), "| T2 | Parcel 7002 is late | Sorry, T2. |");
    assert_lacks(task.output().unwrap(), "Incomplete");
    assert_eq!((task.failed_items, task.revisions), (0, 0));
    assert!(team.with_task(task.id, async |task| task.retry().await).is_err());
    replays(&mut team, task.id);
}

#[test]
fn the_note_on_failed_items_is_in_the_language_of_the_goal() {
    let mut team = start("", Script::new().on("reply/2", [give_up()]));

    let task =
        complete(&mut team, NewTask::new("请回复每一张工单。").scenario("batch").attach("tickets.csv", tickets_csv(3)));

    assert_has(task.output().unwrap(), "**未全部完成**：3 项中有 1 项处理失败，没有结果：T2。");
}

#[test]
fn if_the_first_items_all_fail_the_rest_are_not_paid_for_until_a_retry() {
    let refusals = (0..10).map(|_| Cue::error(Failure::Rejected, "no such model"));
    let mut team = start("limits.max_parallel_steps = 1", Script::new().on("reply", refusals));
    let task = team.submit(tickets(30));

    let failed = team.expect_state(task, State::Failed);
    assert_has(failed.error.as_ref().unwrap(), "its first 10 items have all failed");
    assert_eq!(asked(&team).len(), 10);

    retry(&mut team, task);
    assert_eq!(team.expect_state(task, State::Completed).failed_items, 0);
    assert_eq!(asked(&team).len(), 40);
}

#[test]
fn with_no_writer_behind_it_the_step_delivers_every_row() {
    let by_writer = REPLY.replace("executor", "writer");
    let mut team = with(Harness::stage(), &[LIST, &by_writer], "").script(usual(Script::new())).start();

    let task = complete(&mut team, tickets(250));

    assert_eq!(task.output().unwrap().lines().count(), 252);
    assert_eq!(task.unverified, [""; 0]);
}

#[test]
fn a_tool_is_called_for_each_item_and_no_more_gates_open_than_items_run() {
    let stage = with(Harness::stage(), &[LIST, MAIL, WRITE], "limits.max_parallel_steps = 2");
    let mut team = stage.tool(mail()).script(usual(Script::new())).start();
    let task = team.submit(tickets(6));
    let gates = team.expect_state(task, State::NeedsHuman).gates.clone();
    assert_eq!(gates.iter().map(|gate| gate.kind).collect::<Vec<_>>(), [GateKind::Tool; 2]);

    team.decide(&gates[0], Decision::approve().for_task());

    assert_has(
        team.expect_state(task, State::Completed).output().unwrap(),
        r#"| T6 | Parcel 7006 is late | sent to "T6" |"#,
    );
    assert_eq!(team.runs_of("mail").len(), 6);
}

#[test]
fn a_query_for_each_item_adds_the_columns_of_its_row() {
    let look = "{ id = 'reply', tool = 'sql_query', for_each = 'tickets', description = 'Look.', arguments = { sql = \
                \"SELECT length(body) AS letters FROM tickets WHERE id = '{item.id}' AND id <> 'T2'\" } }";
    let mut team = with(Harness::stage(), &[LIST, look, WRITE], "").script(usual(Script::new())).start();

    let task = complete(&mut team, tickets(2));

    assert_has(task.output().unwrap(), "| T1 | Parcel 7001 is late | 19 |\n| T2 | Parcel 7002 is late |  |");
}

#[test]
fn an_item_stays_a_value_in_a_query() {
    let look = "{ id = 'reply', tool = 'sql_query', for_each = 'tickets', description = 'Look.', arguments = { sql = \
                \"SELECT count(*) AS n FROM tickets WHERE id = '{item.id}' AND body = {item.body}\" } }";
    let mut team = with(Harness::stage(), &[LIST, look, WRITE], "").script(usual(Script::new())).start();

    let task = complete(&mut team, tickets(0).attach("tickets.csv", "id,body\nO'Brien,late\nx' OR 'a'='a,body\n"));

    assert_has(task.output().unwrap(), "| O'Brien | late | 1 |\n| x' OR 'a'='a | body | 1 |");
}

#[test]
fn the_planner_plans_such_a_step() {
    let mut each = Subtask::new("reply", "writer", "Answer <{item.id}>.");
    (each.for_each, each.columns) = (Some("pick".into()), vec!["kind".into()]);
    let query = |sql: &str| Cue::call("sql_query", json!({"sql": sql}));
    let named = Cue::call("sql_query", json!({"sql": "SELECT id FROM tickets LIMIT 2", "name": "pick"}));
    let script = Script::new()
        .on("planner", [Cue::subtasks([Subtask::new("pick", "executor", "Select."), each])])
        .on("pick", [query("SELECT id FROM tickets"), query("SELECT count(*) FROM tickets"), Cue::text("Found.")])
        .on("pick", [named.when("exactly the items"), Cue::text("Found.")])
        .on("reply", [Cue::text(json!({"kind": "late"})).always()]);
    let mut team = Harness::stage().script(usual(script)).start();

    let task = complete(&mut team, NewTask::new("Sort them.").attach("tickets.csv", tickets_csv(3)));

    assert_eq!(task.output().unwrap(), "| id | kind |\n| --- | --- |\n| T1 | late |\n| T2 | late |");
    replays(&mut team, task.id);
}

#[test]
fn an_agent_of_a_host_is_given_its_item() {
    struct Shouter;
    impl Agent for Shouter {
        async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
            Ok(Answer::text(cx.item().unwrap()["body"].as_str().unwrap().to_uppercase()))
        }
    }
    let own = REPLY.replace("executor", "shouter");
    let stage = with(Harness::stage(), &[LIST, &own, WRITE], "").agent("shouter", Shouter);

    let task = complete(&mut stage.script(usual(Script::new())).start(), tickets(1));

    assert_has(task.output().unwrap(), "| PARCEL 7001 IS LATE |");
}

#[test]
fn items_that_are_answered_sent_back_failed_and_mailed_pass_the_crash_sweep() {
    let send = MAIL.replace("'reply'", "'send'").replace("'tickets'", "'reply'");
    crash_sweep(|stage| {
        let script = Script::new()
            .on("reply/2", [give_up()])
            .on("reviewer", [Cue::object("reply/3 is curt.", None), Cue::pass()]);
        let stage = with(stage, &[LIST, REPLY, &send, WRITE], "limits.max_parallel_steps = 2");
        let mut team = stage.tool(unasked_mail()).script(usual(script)).start();
        let task = complete(&mut team, tickets(3));
        assert_eq!(team.runs_of("mail").len(), 2);
        task.failed_items
    });
}

#[test]
fn the_note_leaves_the_writers_own_words_and_the_rules_on_length_alone() {
    let draft = "**Incomplete:** March is missing.";
    let mut team =
        start("review.max_chars = 40", Script::new().on("reply/1", [give_up()]).on("write", [Cue::text(draft)]));

    assert_has(complete(&mut team, tickets(2)).output().unwrap(), "March is missing.\n\n**Incomplete:** there is");
}

#[test]
fn steps_over_the_same_rows_are_side_by_side_and_the_next_step_has_them_all() {
    let tone = REPLY.replace("'reply'", "'tone'").replace("<{item.id}>", "<tone of {item.id}>");
    let join = "{ id = 'all', code = 'join', description = 'Join.' }";
    let mut team = with(Harness::stage(), &[LIST, REPLY, &tone, join], "").script(usual(Script::new())).start();

    let task = complete(&mut team, tickets(2));

    assert_lacks(&team.prompts("tone/1")[0], "T2");
    assert_has(task.output().unwrap(), "| Sorry, T2. |");
    assert_has(task.output().unwrap(), "| Sorry, tone of T2. |");
}

#[test]
fn an_address_that_a_model_had_a_hand_in_is_not_fetched_unasked() {
    let pick = LIST.replace("'tickets'", "'pick'").replace("FROM tickets", "FROM results.reply");
    let fetch =
        "{ id = 'get', tool = 'fetch_url', for_each = 'pick', arguments.url = '{item.answer}', description = 'Get.' }";
    let site = crate::support::site::Site::saying("Thanks.");
    let script = Script::new().on("reply/1", [Cue::text(format!("{}/?parcel=7001", site.url))]);
    let mut team = with(Harness::stage(), &[LIST, REPLY, &pick, fetch], "").script(usual(script)).start();
    let task = team.submit(tickets(1));

    assert_has(&team.expect_gate(task, GateKind::Tool).reason, "an address that it composed");
}

#[test]
fn an_item_with_a_schema_can_give_up_and_a_column_of_its_row_makes_way_for_the_answers() {
    let sort = REPLY.replace("for_each", "schema = 'sorted', for_each");
    let script =
        Script::new().on("reply/1", [Cue::text(json!({"body": "Dear Ann,\nsorry."}))]).on("reply/2", [give_up()]);
    let more = "schemas.sorted = { type = 'object', properties.body.type = 'string' }\nroles.executor.tools = []";
    let mut team = with(Harness::stage(), &[LIST, &sort], more).script(usual(script)).start();

    let task = complete(&mut team, tickets(2));

    assert_has(task.output().unwrap(), "| id | item_body | body | error |");
    assert_has(
        task.output().unwrap(),
        "| Dear Ann,<br>sorry. |  |\n| T2 | Parcel 7002 is late |  | the ticket is empty |",
    );
}

#[test]
fn an_item_that_the_provider_always_fails_on_does_not_hold_up_the_rest() {
    let mut team = start("", Script::new().on("reply/1", [Cue::error(Failure::Interrupted, "500").always()]));
    let task = team.submit(tickets(20));

    team.advance(600 * SECOND);

    assert_eq!(team.expect_state(task, State::Completed).failed_items, 1);
}

#[test]
fn a_mistake_in_a_later_step_is_mended_without_buying_the_items_again() {
    let count = |table: &str| {
        LIST.replace("'tickets'", "'count'").replace("* FROM tickets", &format!("count(*) FROM results.{table}"))
    };
    let mut team =
        with(Harness::stage(), &[LIST, REPLY, &count("replies"), WRITE], "").script(usual(Script::new())).start();
    let task = team.submit(tickets(2));
    team.expect_state(task, State::Failed);

    team.restart(|stage| with(stage, &[LIST, REPLY, &count("reply"), WRITE], ""));
    retry(&mut team, task);

    team.expect_state(task, State::Completed);
    assert_eq!(asked(&team).len(), 2);
    replays(&mut team, task);
}
