//! What is done again when the Writer says that the items' answers are not enough.

use guildhall::GateKind;

use super::*;
use crate::support::{Asked, assert_has};

const READ: &str = "{ id = 'reply', role = 'executor', for_each_file = '**/*.md', description = 'Answer <{item}>.' }";
const POLICY: &str = "{ id = 'policy', role = 'executor', description = 'Answer <policy>.' }";

fn lacking(reason: &str, step: Option<&str>) -> Script {
    let problem = json!({"kind": "missing_data", "reason": reason, "step": step});
    Script::new().on("write", [Cue::call("report_problem", problem)])
}

fn start_with(steps: &[&str], script: Script) -> (Harness, TaskId) {
    let mut team = with(Harness::stage(), steps, "").script(usual(script)).start();
    let task = team.submit(tickets(2).attach("a.md", "One.").attach("b.md", "Two."));
    (team, task)
}

#[test]
fn a_writer_that_names_nothing_is_told_to_write_from_what_there_is() {
    for steps in [&[READ, WRITE][..], &[LIST, REPLY, WRITE], &[POLICY, READ, WRITE]] {
        for named in [None, Some("results.reply")] {
            let (mut team, task) = start_with(steps, lacking("no dates are given", named));

            let task = team.expect_state(task, State::Completed);

            assert_eq!((asked(&team).len(), task.revisions), (2, 0), "{steps:?} {named:?}");
            assert_has(&team.prompts("write")[1], "Write from what there is, and say what is missing");
        }
    }
}

#[test]
fn the_items_that_a_writer_names_are_done_again_and_all_if_it_names_their_step() {
    for (reason, named, again) in [
        ("reply/2 has no date", None, 1),
        ("it has no date", Some("reply/2"), 1),
        ("reply/all must give dates", None, 2),
        ("no dates are given", Some("reply"), 2),
    ] {
        for steps in [&[READ, WRITE][..], &[LIST, REPLY, WRITE]] {
            let (mut team, task) = start_with(steps, lacking(reason, named));

            team.expect_state(task, State::Completed);

            assert_eq!(asked(&team).len(), 2 + again, "{reason} {named:?}");
            assert_has(&team.prompts("reply/2")[1], reason);
        }
    }
}

#[test]
fn a_step_behind_the_items_is_asked_in_their_place() {
    let (mut team, task) = start_with(&[READ, POLICY, WRITE], lacking("no policy is given", None));

    team.expect_state(task, State::Completed);

    assert_eq!((asked(&team).len(), team.prompts("policy").len()), (2, 2));
}

#[test]
fn an_item_that_does_not_exist_buys_none_again_unasked() {
    let (mut team, task) = start_with(&[READ, WRITE], lacking("reply/99 has no date", None));

    assert_has(team.expect_gate(task, GateKind::Review).reason, "name no item");
    assert_eq!(asked(&team).len(), 2);
}
