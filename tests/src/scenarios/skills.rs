use guildhall::State;
use guildhall::harness::{Cue, Harness, Script};
use serde_json::json;

use crate::support::binary::Home;
use crate::support::outside::call;
use crate::support::*;

fn skilled() -> Home {
    let home = Home::new("");
    let skills = [
        (".agents/skills/office/budgets", "budgets", "Use when: comparing spending with forecasts", "BUDGET-TEXT"),
        (".claude/skills/budgets", "budgets", "A second of that name, on spending and forecasts", "SHADOWED"),
        (".claude/skills/poems", "poems", "Use this skill when the user wants to write verse", "POEM-TEXT"),
        (".opencode/skills/qingcang", "qingcang", "撰写生鲜晚间清仓文案", "QINGCANG-TEXT"),
    ];
    for (folder, name, description, text) in skills {
        home.write(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\n{text}"),
        );
    }
    home.write(".claude/skills/broken/SKILL.md", "No header.");
    home.write(".claude/skills/poems/references/metre.md", "METRE-TEXT");
    home
}

fn given(team: &mut Harness, task: guildhall::TaskId) -> Vec<String> {
    let assignments = team.journal(task).into_iter().map(|record| json!(record));
    let given = assignments.filter_map(|record| {
        Some(format!("{} {}", record["ticket"]["step"].as_str()?, record["payload"]["assign"].get("skills")?))
    });
    given.collect()
}

#[test]
fn the_planner_gets_summaries_and_work_and_review_get_the_text_of_the_skills_that_fit() {
    let home = skilled();
    let script = story(["a"]).on("a", [Cue::call("load_skill", json!({"name": "poems"})), Cue::text("Found.")]);
    let mut team = Harness::stage().workspace(home.path("")).script(script).start();

    let id = team.submit("Write how the spending compares with the forecast.");

    team.expect_state(id, State::Completed);
    assert_eq!(given(&mut team, id), ["plan", "a", "write", "review"].map(|step| format!("{step} [\"budgets\"]")));
    assert_has(&team.prompts("plan")[0], "- budgets: Use when: comparing");
    assert_lacks(&team.prompts("plan")[0], "-TEXT");
    ["a", "write", "review"].iter().for_each(|step| assert_has(&team.prompts(step)[0], "BUDGET-TEXT"));
    assert_lacks(&team.prompts("a")[0], "POEM-TEXT");
    assert_has(&team.prompts("a")[1], "POEM-TEXT\n\n[Its files: references/metre.md]");
    std::fs::remove_dir_all(home.path(".agents")).unwrap();
    team.crash();
    assert_eq!(team.with_task(id, async |task| task.replay().await).unwrap().difference, None);
}

#[test]
fn a_skill_fits_in_chinese_or_by_name_and_a_role_always_has_its_own() {
    let home = skilled();
    let cases = [
        ("写一条今晚的清仓文案", "[\"poems\",\"qingcang\"]"),
        ("See to the budget.", "[\"poems\",\"budgets\"]"),
        ("Write what the user wants.", "[\"poems\"]"),
    ];
    for (goal, skills) in cases {
        let script = Script::new().on("writer", [Cue::text("Done.")]);
        let mut team =
            Harness::stage().config("agents.writer.skills = ['poems']").workspace(home.path("")).script(script).start();

        let id = team.submit(guildhall::NewTask::new(goal).scenario("direct_answer"));

        team.expect_state(id, State::Completed);
        assert_eq!(given(&mut team, id), [format!("answer {skills}")]);
    }
}

#[test]
fn a_broken_skill_is_a_warning_and_a_skills_files_can_be_read_but_not_left_or_changed() {
    let home = skilled();
    std::os::unix::fs::symlink(home.path("notes.md"), home.path(".claude/skills/poems/link.md")).unwrap();
    let load = |file: &str| call(&home, "load_skill", json!({"name": "poems", "file": file}));

    let listed = home.run(&["skills", "--json"]).exits(0).says("broken/SKILL.md is left out: it has no header");

    assert_eq!(listed.json().as_array().unwrap().len(), 3);
    load("references/metre.md").exits(0).says("METRE-TEXT");
    ["../../../notes.md", "link.md"].iter().for_each(|outside| drop(load(outside).exits(1).says("has no file")));
    call(&home, "write_file", json!({"path": ".agents/skills/new/SKILL.md", "content": ""}))
        .exits(1)
        .says("the configuration");
}
