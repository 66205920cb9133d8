//! Evidence grades: what a finding rests on.

use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::Failure;
use guildhall::{Grade, Subtask};
use serde_json::json;

use crate::support::*;

#[test]
fn a_grade_follows_from_what_a_step_did_and_its_model_can_only_lower_it() {
    let look = |what: &str| Cue::call("lookup", json!({"what": what}));
    let problem = Cue::call("report_problem", json!({"kind": "missing_data", "reason": "No ledger."}));
    let steps = [
        ("read", None, vec![look("here"), Cue::text("Seen.")], Grade::A),
        ("derived", Some("read"), vec![Cue::text("It follows.\nEvidence grade: A")], Grade::B),
        ("recalled", None, vec![Cue::text("I read the file.\nEvidence grade: A")], Grade::C),
        ("hearsay", Some("recalled"), vec![Cue::text("It follows.")], Grade::C),
        ("counted", None, vec![Cue::call("calculate", json!({"expression": "1+1"})), Cue::text("Two.")], Grade::C),
        ("modest", None, vec![look("here"), Cue::text("A guess.\n\n**Evidence grade: c**")], Grade::C),
        ("pupil", None, vec![look("here"), Cue::text("Essay\nGrade: D")], Grade::A),
        ("shut_out", None, vec![look("gone"), Cue::text("All is well."), Cue::text("It is.")], Grade::D),
        ("missing", None, vec![look("here"), problem], Grade::D),
    ];
    let plan = steps.iter().map(|(id, after, ..)| Subtask::new(*id, "executor", "Do it.").after(*after));
    let results = [Cue::text("It.").when("here").always(), Cue::error(Failure::Rejected, "not found").when("gone")];
    let script = Script::new().on("planner", [Cue::subtasks(plan)]).tool("lookup", results);
    let script = steps.iter().fold(script, |script, (id, _, cues, _)| script.on(id, cues.clone()));
    let script = script.on("writer", [Cue::text("The report.")]).on("reviewer", [Cue::pass()]);
    let mut team = Harness::stage().tool(lookup()).script(script).start();

    let task = team.complete("Go");

    let grades = steps.iter().map(|(id, .., grade)| (id.to_string(), *grade)).chain([("draft".into(), Grade::D)]);
    assert_eq!(task.grades, grades.collect());
    assert_has(&team.prompts("write")[0], "`modest` (general knowledge, from no source)\nA guess.\n\n##");
}
