//! Where items come from, and what is refused before any is paid for.

use super::*;
use crate::support::{Asked, assert_has, assert_lacks};

const NAMES: &str = "{ id = 'tickets', role = 'executor', schema = 'names', description = 'Name them.' }";
const SCHEMA: &str = "schemas.names = { type = 'object', properties.all = { type = 'array', items.type = 'string' } }";

fn for_files(pattern: &str) -> String {
    format!("{{ id = 'reply', role = 'executor', for_each_file = '{pattern}', description = 'Answer <{{item}}>.' }}")
}

fn fault_of(steps: &[&str], more: &str) -> String {
    crate::support::failure(|| _ = with(Harness::stage(), steps, more).start().submit(tickets(1)))
}

#[test]
fn the_items_may_be_a_json_list_that_a_model_gives() {
    let script = Script::new().on("tickets", [Cue::text(json!({"all": ["North", "South"]}))]);
    let each = REPLY.replace("item.id", "item");
    let mut team = with(Harness::stage(), &[NAMES, &each, WRITE], SCHEMA).script(usual(script)).start();

    let task = complete(&mut team, NewTask::new("Answer each.").scenario("batch"));

    assert_has(task.output().unwrap(), "| item | answer |\n| --- | --- |\n| North | Sorry, North. |\n| South |");
}

#[test]
fn each_file_is_read_for_its_item_and_one_that_cannot_be_read_is_marked() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("Contracts/old")).unwrap();
    for (name, content) in [
        ("Contracts/a.txt", "Rent is 900."),
        ("Contracts/B.TXT", "Rent is 750."),
        ("Contracts/~$a.txt", "A lock."),
        ("Contracts/old/c.txt", "Rent is 10."),
        ("Contracts/broken.txt", "%PDF-1.7 and no more"),
        ("Contracts/.env.txt", "KEY=1"),
        (".gitignore", "Contracts\n"),
    ] {
        std::fs::write(folder.path().join(name), content).unwrap();
    }
    let stage = with(Harness::stage(), &[&for_files("./contracts/*.txt"), WRITE], "").workspace(folder.path());
    let mut team = stage.script(usual(Script::new())).start();

    let task = complete(&mut team, NewTask::new("Answer each.").scenario("batch"));

    let mut read = asked(&team);
    read.sort();
    assert_eq!(read, ["Contracts/B.TXT", "Contracts/a.txt"]);
    assert_has(&team.prompts("reply/2")[0], "Rent is 900.");
    assert_lacks(&team.prompts("reply/2")[0], "B.TXT");
    assert_has(task.output().unwrap(), "1 of 3 items, which failed: Contracts/broken.txt.");
    replays(&mut team, task.id);
}

#[test]
fn a_file_of_several_pages_is_shown_to_its_end() {
    let long = format!("{}It renews itself.", "Nothing of note.\n".repeat(1_600));
    let mut team =
        with(Harness::stage(), &[&for_files("**/*.md"), WRITE], "").workspace("").script(usual(Script::new())).start();

    let task = complete(&mut team, NewTask::new("Answer each.").scenario("batch").attach("lease.md", long));

    assert_has(&team.prompts("reply/1")[0], "It renews itself.");
    assert!(task.usage.tool_calls > 1);
}

#[test]
fn brackets_may_be_a_part_of_a_name_and_a_pattern_that_matches_nothing_says_so() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("[2024] deals")).unwrap();
    std::fs::write(folder.path().join("[2024] deals/a.md"), "A deal.").unwrap();
    for (pattern, words) in
        [("[2024] deals", "a.md"), ("[2024] deals/*.{md,pdf}", "a.md"), ("deal/a.md", "No file matches deal/a.md.")]
    {
        let stage = with(Harness::stage(), &[&for_files(pattern)], "").workspace(folder.path());
        let task = complete(&mut stage.script(usual(Script::new())).start(), tickets(0));
        assert_has(task.output().unwrap(), words);
    }
}

#[test]
fn a_pattern_cannot_leave_the_workspace_and_finds_attachments() {
    let run = |pattern: &str| {
        let stage = with(Harness::stage(), &[&for_files(pattern), WRITE], "").workspace(".");
        let mut team = stage.script(usual(Script::new())).start();
        let task = team.submit(tickets(1));
        team.settle();
        (asked(&team), team.task(task).error.clone().unwrap_or_default())
    };

    assert_eq!(run("attachments").0, ["attachments/tickets.csv"]);
    assert_has(run("../*.toml").1, "outside the workspace");
    assert_has(run("/etc/*").1, "outside the workspace");
}

#[test]
fn an_empty_list_is_an_empty_table() {
    let none = LIST.replace("FROM tickets", "FROM tickets WHERE 0");
    let each = REPLY.replace("item.id", "item");
    for (steps, heading) in [
        (vec![&*none, REPLY], "| id | body | answer | error |"),
        (vec![NAMES, &each], "| item | answer | error |"),
        (vec![&for_files("*.pdf")], "| file | answer | error |"),
    ] {
        let script = Script::new().on("tickets", [Cue::text(json!({"all": []})).always()]);
        let stage = with(Harness::stage(), &[&steps[..], &[WRITE]].concat(), SCHEMA).workspace("");
        let mut team = stage.script(usual(script)).start();

        let task = complete(&mut team, tickets(2));

        assert_has(team.expect_board(task.id, "results.reply", 1).value.as_str(), heading);
        assert_eq!(asked(&team), [""; 0]);
    }
}

#[test]
fn a_missing_column_is_named_before_any_model_is_paid() {
    let misspelt = REPLY.replace("item.id", "item.subject");
    let mut team = with(Harness::stage(), &[LIST, &misspelt, WRITE], "").start();
    let task = team.submit(tickets(2));

    let error = team.expect_state(task, State::Failed).error.clone().unwrap();

    assert_has(error, "its items have no column `subject`; use one of these: id, body");
    assert_eq!(team.model_requests().len(), 0);
    assert_has(fault_of(&[NAMES, &misspelt, WRITE], SCHEMA), "names the column `subject`, which its items do not have");
}

#[test]
fn a_scenario_that_could_not_list_its_items_is_refused() {
    for (step, words) in [
        (REPLY.replace("'tickets'", "'ticket'"), "did you mean `tickets`?"),
        (REPLY.replace("for_each", "for_each_file = '*', for_each"), "has both"),
        (
            REPLY
                .replace("for_each", "back_to = 'tickets', for_each")
                .replace("role = 'executor'", "tool = 'list_files'"),
            "cannot be done for each item",
        ),
        (REPLY.replace("for_each = 'tickets',", ""), "has `{item.id}`, and no items"),
        (REPLY.replace("for_each", "when = 'tickets.id == T1', for_each"), "compares nothing"),
        (for_files("{year}/*.pdf"), "`{year}` is no input"),
    ] {
        assert_has(fault_of(&[LIST, &step, WRITE], ""), words);
    }
}

#[test]
fn a_slip_that_only_the_rows_can_show_is_named_before_any_model_is_paid() {
    let again = REPLY.replace("'reply'", "'again'").replace("'tickets'", "'reply'").replace("item.id", "item.amont");
    for (steps, words) in [
        (vec![REPLY.replace("{item.id}", "{row.id}")], "`{row.id}` stands for nothing; write `{item.id}`"),
        (vec![REPLY.replace("{item.id}", "{{item.id}}")], "`{{item.id}}` stands for nothing"),
        (vec![REPLY.replace("{item.id}", "{ Body }")], "write `{item.body}`"),
        (vec![REPLY.replace("'tickets'", "'tickets.body'")], "write `for_each = \"tickets\"`"),
        (vec![REPLY.into(), again], "the step `again` would get no column `amont`"),
    ] {
        let steps: Vec<&str> = [LIST].into_iter().chain(steps.iter().map(String::as_str)).collect();
        let mut team = with(Harness::stage(), &steps, "").start();
        let task = team.submit(tickets(1));

        assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), words);
    }
}

#[test]
fn too_many_items_are_refused() {
    let mut team = with(Harness::stage(), &[LIST, REPLY, WRITE], "").start();
    let task = team.submit(tickets(20_001));

    assert_has(team.expect_state(task, State::Failed).error.as_ref().unwrap(), "more than 20000 items");
}

#[test]
fn a_second_step_takes_the_rows_that_it_picks_and_leaves_a_failed_one_marked() {
    let again = "{ id = 'again', role = 'executor', for_each = 'reply', when = { 'item.answer' = 'refund' }, \
                 description = 'Answer <{item.id} again>.' }";
    let script = Script::new().on("reply/1", [Cue::text("Refund.")]).on("reply/2", [give_up()]);
    let mut team = with(Harness::stage(), &[LIST, REPLY, again], "").script(usual(script)).start();

    let task = complete(&mut team, tickets(3));

    assert_eq!(asked(&team), ["T1", "T2", "T3", "T1 again"]);
    assert_has(task.output().unwrap(), "it has failed in the step");
    assert_lacks(task.output().unwrap(), "T3");
}
