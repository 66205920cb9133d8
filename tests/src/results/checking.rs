//! What follows when a source contradicts a figure, and when a person edits a draft.

use guildhall::harness::crash_sweep;
use guildhall::{Decision, GateKind};

use super::*;
use crate::support::*;

const STRICT: &str = "scenarios.report.figures = 'strict'";
const SWAPPED: &str = "Mill had net sales of 41,234.50.";
const RIGHT: &str = "Mill had net sales of 28,790.25.";

#[test]
fn a_contradicted_figure_goes_back_before_any_review_and_uses_no_revision_whatever_crashes() {
    crash_sweep(|stage| {
        let mut team = start(stage.config("limits.max_revisions = 0"), gathering(&[SWAPPED, RIGHT]));

        let task = complete(&mut team, weekly());

        assert_eq!((cells(&task), task.revisions), (vec!["28,790.25 Mill net".into()], 0));
        let told = team.prompts("write").pop().unwrap();
        assert_has(&told, "The check may be mistaken");
        assert_has(&told, "row Mill, column net has 28790.25");
        assert!(team.prompts("review").iter().all(|seen| !seen.contains(SWAPPED)));
    });
}

#[test]
fn a_contradicted_figure_that_stays_is_flagged_and_does_not_go_back_again() {
    let script = gathering(&[SWAPPED; 3]).on("reviewer", [Cue::object("Too short.", None)]);
    let mut team = start(Harness::stage(), script);

    let task = complete(&mut team, weekly());

    assert_eq!((&task.unverified[..], task.revisions), (&["41,234.50".to_owned()][..], 1));
    assert_eq!(task.unverified_notes[0].contradiction.as_deref(), Some("row Mill, column net has 28790.25"));
    assert_has(&team.prompts("review")[0], "row Mill, column net has 28790.25");
}

#[test]
fn a_writer_that_makes_a_new_mistake_each_time_gets_one_correction_between_revisions() {
    let mut team = start(Harness::stage(), gathering(&[SWAPPED, "Station had net sales of 41,234.50."]));

    assert_eq!(complete(&mut team, weekly()).unverified, ["41,234.50"]);
}

#[test]
fn a_row_beyond_the_first_page_bears_a_figure_out_if_the_draft_names_it() {
    let draft = Cue::text("S801 made 14,137,650.\n\nRent came to 12,372,650.");
    let script = selecting("SELECT * FROM shops").on("writer", [draft]);

    let task = complete(&mut start(Harness::stage(), script), with_shops(900));

    assert_eq!(
        (cells(&task), task.unverified.clone()),
        (vec!["14,137,650 S801 net".into()], vec!["12,372,650".into()])
    );
}

#[test]
fn an_executor_is_told_at_once_which_columns_rest_on_a_number_that_it_made_up() {
    let sql = "WITH t(shop, goal) AS (VALUES ('Mill', 33333)) SELECT shop, net, net - goal AS gap FROM sales JOIN t USING (shop)";
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("a", [query(sql, "week"), query("SELECT abs(gap) AS size, net FROM results.week", ""), Cue::text("Done.")])
        .on("writer", [Cue::text("It made 28,790.25.\n\nThe gap is 4,542.75.")]);
    let mut team = start(Harness::stage(), script);

    assert_eq!(complete(&mut team, weekly()).unverified, ["4,542.75"]);
    assert_has(&team.prompts("a")[1], "[No source has 33333, so these columns cannot back a figure: gap.");
}

#[test]
fn a_persons_edit_is_checked_and_blocks_nothing_then_or_later() {
    let draft = "Harbour made 41,234.50 and Station 17,650, a total of 58,884.50.";
    let edit = "Harbour made 41,234.50 and Station 16,750, a total of 58,884.50.";
    let script = gathering(&[draft]).on("reviewer", [Cue::object("No.", None)]);
    let mut team = start(Harness::stage().config(&format!("{STRICT}\nlimits.max_revisions = 0")), script);
    let id = team.submit(weekly());
    let gate = team.expect_gate(id, GateKind::Review);

    team.decide(&gate, Decision::approve().edit(edit).by("lee"));
    let edited = team.expect_state(id, State::Completed);
    let child = revise(&mut team, id, "Harbour made 41,234.50 and Station 16,750.");

    assert_eq!(edited.output().unwrap(), edit);
    assert_eq!(
        (edited.unverified.clone(), child.unverified.clone()),
        (vec!["16,750".into(), "58,884.50".into()], vec!["16,750".into()])
    );
    for task in [&edited, &child] {
        let typed = task.unverified_notes.iter().filter_map(|note| Some((&*note.figure, note.typed_by.as_deref()?)));
        assert_eq!(Vec::from_iter(typed), [("16,750", "lee")]);
        assert_eq!(cells(task), ["41,234.50 Harbour net"]);
        assert_has(&task.sources[0].source, "sql_query");
    }
    assert_lacks(team.prompts("review").pop().unwrap(), "code found no source");
}

#[test]
fn an_edit_at_the_publish_gate_is_checked_before_the_next_gate_opens() {
    let config = "channels.hook = { kind = 'webhook', url = 'http://localhost' }";
    let mut team = start(Harness::stage().config(config), gathering(&[RIGHT]));
    let id = team.submit(weekly().channels(["hook"]));
    let gate = team.expect_gate(id, GateKind::Publish);

    team.decide(&gate, Decision::approve().edit(RIGHT.replace("790", "970")).by("lee"));

    let gate = team.expect_gate(id, GateKind::Publish);
    assert_eq!(gate.content["unverified"], json!(["28,970.25"]));
    assert_eq!(gate.content["unverified_notes"][0]["typed_by"], "lee");
}
