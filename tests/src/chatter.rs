//! What is taken from around a deliverable, and what must stay.

use guildhall::harness::{Cue, Harness, Script};

use crate::support::*;

fn delivered(reply: &str) -> String {
    let script = Script::new().on("planner", [Cue::plan(["a"])]).on("a", [Cue::text("Facts.")]);
    let script = script.on("writer", [Cue::text(reply)]).on("reviewer", [Cue::pass()]);
    Harness::stage().script(script).start().complete("Go").output().unwrap().into()
}

#[test]
fn chatter_goes_in_its_common_forms() {
    for reply in [
        "Here it is:\n```\nSales rose.\n```",
        "```\nSales rose.\n```\nLet me know if you want changes.",
        "Voici le rapport :\n\n```markdown\nSales rose.\n```\n\nBonne lecture.",
        "Sure! Here is the Q3 report:\n\nSales rose.\n\nLet me know if you need anything else.",
        "Sure, I can help with that.\n\nSales rose.",
        "Hier ist der Bericht:\n```\nSales rose.\n```",
        "Here is the report:\r\n\r\nSales rose.\r\n",
        "Hmm, so it rose.\n</think>\n\nSales rose.",
        "Sales rose.\nEvidence grade: D (a guess)",
        "Sure! Here is the report:\n\n```\nSales rose.\n```\n\nLet me know if you need more.",
        "\"Sales rose.\"",
        "<think>Hm.</think>\n“Sales rose.”",
        "好的，以下是您要的报告：\nSales rose.\n\n希望这对您有帮助！",
    ] {
        assert_eq!(delivered(reply), "Sales rose.", "{reply:?}");
    }
    assert_eq!(delivered("```markdown\n# Sales\n```sh\nls\n```\n```"), "# Sales\n```sh\nls\n```");
}

#[test]
fn content_that_looks_like_chatter_stays() {
    for reply in [
        "Dear Bob,\n\nThe meeting moves to Friday.\n\nLet me know if that works for you.",
        "The model emits </think> after reasoning. That is the bug.",
        "```markdown\n# Before\n```\nIt becomes:\n```\n<h1>Before</h1>\n```",
        "Run this:\n```sh\nls\n```",
        "\"Yes\" is what they said, not \"no\"",
        "```sh\nls\n```\nand then\n```sh\npwd\n```",
        "Sure things are rare.\nSales rose.",
        "Use <think> and </think> as tags.",
        "Here is the report on all 12 shops:\n\nSales rose.",
    ] {
        assert_eq!(delivered(reply), reply);
    }
}
