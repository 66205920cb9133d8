//! A figure that a model makes up for an item is not made right by standing in a table.

use super::*;

const SCHEMA: &str = "schemas.found = { type = 'object', properties = { parcel.type = 'number', \
                      urgency = { type = 'integer', minimum = 1, maximum = 50 } } }";

fn flagged(second_parcel: u32, query: &str, draft: &str) -> Vec<String> {
    let find = REPLY.replace("for_each", "schema = 'found', for_each");
    let sum = format!("{{ id = 'sum', tool = 'sql_query', description = 'Add.', arguments = {{ sql = '{query}' }} }}");
    let script = Script::new()
        .on("reply/1", [Cue::text(json!({"parcel": 7001, "urgency": 37}))])
        .on("reply/2", [Cue::text(json!({"parcel": second_parcel, "urgency": 44}))])
        .on("write", [Cue::text(draft).always()]);
    let mut team = with(Harness::stage(), &[LIST, &find, &sum, WRITE], SCHEMA).script(usual(script)).start();
    complete(&mut team, tickets(2)).unverified.clone()
}

#[test]
fn a_cell_is_flagged_unless_its_own_item_has_the_figure() {
    let count = "SELECT count(*) FROM results.reply";

    assert_eq!(flagged(7002, count, TABLE), [""; 0]);
    assert_eq!(flagged(8_456, count, TABLE), ["8456"]);
    assert_eq!(flagged(8_456, count, "The second parcel is 8456."), ["8456"]);
}

#[test]
fn a_sum_over_a_column_with_such_a_figure_is_flagged() {
    let sums = "SELECT sum(parcel) AS parcels, sum(urgency) AS urgency FROM results.reply";
    let table = TABLE.replace("reply", "sum");

    assert_eq!(flagged(7002, sums, &table), [""; 0]);
    assert_eq!(flagged(8_456, sums, &table), ["15457"]);
}

#[test]
fn what_a_later_step_makes_of_such_a_figure_for_each_row_is_flagged() {
    let find = REPLY.replace("for_each", "schema = 'found', for_each");
    let pick = LIST.replace("'tickets'", "'pick'").replace("FROM tickets", "FROM results.reply");
    let by_tool = "tool = 'sql_query', arguments = { sql = 'SELECT {item.parcel} * 3 AS thrice' }";
    for (source, how) in [("reply", by_tool), ("pick", by_tool), ("pick", "role = 'executor'")] {
        let again = format!("{{ id = 'again', for_each = '{source}', {how}, description = 'Triple it.' }}");
        let mut script = Script::new().on("write", [Cue::text(TABLE.replace("reply", "again")).always()]);
        for (number, parcel) in [(1, 7_001), (2, 8_456)] {
            let triple = Cue::call("calculate", json!({"expression": format!("{parcel} * 3")}));
            script = script.on(&format!("reply/{number}"), [Cue::text(json!({"parcel": parcel}))]);
            if how != by_tool {
                script = script.on(&format!("again/{number}"), [triple, Cue::text(parcel * 3)]);
            }
        }
        let stage = with(Harness::stage(), &[LIST, &find, &pick, &again, WRITE], SCHEMA);

        let task = complete(&mut stage.script(usual(script)).start(), tickets(2));

        assert_eq!(task.unverified, ["8456", "25368"], "{again}");
    }
}

#[test]
fn the_figure_of_another_row_is_no_source_and_in_strict_mode_only_its_item_goes_back() {
    let count = LIST.replace("'tickets'", "'count'").replace('*', "count(*)");
    let script = Script::new().on("reply/2", [Cue::text("It is parcel 7003."), Cue::text("It is parcel 7002.")]);
    let mut team = with(Harness::stage(), &[LIST, &count, REPLY], "figures = 'strict'").script(usual(script)).start();

    let task = complete(&mut team, tickets(3));

    assert_eq!(asked(&team), ["T1", "T2", "T3", "T2"]);
    assert_eq!(task.unverified, [""; 0]);
}

#[test]
fn a_figure_in_a_list_that_a_model_made_up_stays_flagged() {
    let pick = "{ id = 'tickets', role = 'executor', description = 'Name them.' }";
    let script = Script::new().on("tickets", [Cue::text(json!([{"id": "A", "owed": 4_321}])).always()]);
    let mut team = with(Harness::stage(), &[pick, REPLY, WRITE], "").script(usual(script)).start();

    assert_eq!(complete(&mut team, tickets(0)).unverified, ["4321"]);
}
