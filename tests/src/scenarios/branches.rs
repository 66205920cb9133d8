//! Steps that run only for a certain value of an earlier result.

use guildhall::harness::{Cue, Harness, Script, Stage};
use guildhall::{Guildhall, NewTask, State};
use serde_json::json;

use crate::support::{Asked, assert_has, failure};

const SORTED: &str = r#"
description = "Handles a ticket."
review.by_model = false
schemas.sorted = { type = "object", properties.kind.enum = ["refund", "late", "lost", "praise"] }
steps = [
    { id = "triage", role = "executor", schema = "sorted", description = "Sort it." },
    { id = "order", role = "executor", when = { "triage.kind" = "refund" }, description = "Find the order." },
    { id = "refund", role = "executor", when = { "triage.kind" = "refund" }, description = "Work out the refund." },
    { id = "trace", role = "executor", when = { triage.kind = ["late", "lost"] }, description = "Trace the parcel." },
    { id = "write", role = "writer", description = "Reply." },
]
"#;

fn stage(scenario: &str) -> Stage {
    Harness::stage().host(Guildhall::builder().scenario("ticket", scenario))
}

#[test]
fn only_the_branch_of_the_value_runs_and_the_step_behind_the_branches_has_its_findings_whole() {
    for (kind, branch) in [("refund", &["order", "refund"][..]), ("lost", &["trace"]), ("praise", &[])] {
        let script = Script::new().on("triage", [Cue::text(json!({"kind": kind}))]);
        let mut team =
            stage(SORTED).script(script.otherwise(|request| Cue::text(format!("Did {}.", request.step)))).start();
        let task = team.submit(NewTask::new("My parcel!").scenario("ticket"));

        team.expect_state(task, State::Completed);

        assert_eq!(team.assigned(task), [&["triage"], branch, &["write", "figures"]].concat());
        for step in ["triage"].iter().chain(branch) {
            assert_has(&team.prompts("write")[0], &format!("## Findings of step `{step}`"));
        }
    }
}

#[test]
fn a_branch_that_could_never_run_is_refused() {
    for (right, wrong, words) in [
        (r#"["late", "lost"]"#, r#""lose""#, "`triage` never gives `lose` there"),
        (r#"["late", "lost"]"#, "[]", "needs one value, or a list of them"),
        ("triage.kind =", "triage.kinds =", "did you mean `kind`?"),
        ("triage.kind =", "sort.kind =", "`sort` is no step above this one"),
        ("schema = \"sorted\",", "", "`triage`, which has no `schema`"),
    ] {
        let submit = || _ = stage(&SORTED.replace(right, wrong)).start().submit(NewTask::new("Hi").scenario("ticket"));
        assert_has(failure(submit), words);
    }
}
