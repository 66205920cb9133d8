use guildhall::harness::{Cue, Harness, Script};
use guildhall::model::ModelRequest;
use guildhall::{Config, Effect, Guildhall, NewTask, State};

use super::{memo, with_memo};
use crate::support::binary::Home;
use crate::support::*;

fn tools(request: &ModelRequest) -> Vec<&str> {
    request.tools.iter().map(|tool| tool.name.as_str()).collect()
}

fn any_answer() -> Script {
    Script::new().otherwise(|request| if request.role == "reviewer" { Cue::pass() } else { Cue::text("Done.") })
}

#[test]
fn a_read_only_role_is_offered_no_effect_and_cannot_have_one_even_when_a_tool_turns_out_to() {
    let script = any_answer().on("research", [mail_to("all").after(SECOND), Cue::stall(), Cue::call("lookup", "{}")]);
    let role = "roles.executor = { read_only = true, tools = ['mail', 'lookup'], red_lines = ['Never mail.'] }";
    let mut team = with_memo(role).tool(unasked_mail()).tool(lookup()).script(script).start();
    let id = team.submit(NewTask::new("Look.").scenario("memo"));
    team.advance(SECOND * 3 / 2);

    team.restart(|stage| stage.tool(lookup().effect(Effect::Effectful)));

    team.expect_state(id, State::Completed);
    assert_eq!(
        (tools(&team.model_requests()[0]), team.tool_runs().len()),
        (vec!["lookup", "report_problem", "read_result"], 0)
    );
    let last = team.prompts("research").pop().unwrap();
    ["Red lines", "- Never mail.", "there is no tool `mail`", "this role may only read"]
        .iter()
        .for_each(|part| assert_has(&last, part));
}

#[test]
fn agent_files_load_as_people_have_them_and_a_broken_one_spoils_no_other() {
    let home =
        Home::new("tiers.haiku = 'script/small'\nfolders.agents = ['.claude/agents', '.opencode/agents', 'agency']");
    let files = [
        (
            ".claude/agents/auditor.md",
            "---\nname: auditor\ndescription: Use it when: books are due.\\n<example>\nuser: \"Audit\"\n</example>\ntools: Read, Grep, Bash(git:*), TodoWrite\ndisallowedTools:\n  - Bash\nmodel: haiku\n---\nYou audit.\n---\nCarefully.",
        ),
        (
            ".opencode/agents/scout.md",
            "\u{feff}---\r\ndescription: >\r\n  Scouts\r\n  around.\r\nmodel: elsewhere/big\r\ntemperature: 0.7\r\ntools:\r\n  \"*\": false\r\n  read: true\r\n  edit: true\r\npermission:\r\n  edit: deny\r\n---\r\nYou scout.\u{1}",
        ),
        (
            "agency/data/engineering-data.md",
            "---\nname: Data Steward\ndescription: Keeps data: clean\ncolor: #0af\nemoji: 📊\nmodel: inherit\npermissionMode: plan\n---\n# Data Steward",
        ),
        ("agency/README.md", "# A collection"),
        ("agency/cut.md", "---\nname: cut"),
    ];
    files.iter().for_each(|(name, text)| home.write(name, text));
    let steps = ["auditor", "scout", "data steward", "writer"]
        .map(|role| format!("{{ id = '{role}', role = '{role}', description = 'Go.' }}"));
    home.write("scenarios/all.toml", format!("description = 'All.'\nsteps = [{}]", steps.join(", ")));
    let host = Guildhall::builder().config(Config::load(home.path("guildhall.toml")).unwrap()).workspace(home.path(""));
    let mut team = Harness::stage().host(host).script(any_answer()).start();

    let id = team.submit(NewTask::new("Go.").scenario("all"));

    team.expect_state(id, State::Completed);
    let asked = team.model_requests();
    let told = |place: usize| (asked[place].model.as_str(), asked[place].messages[0].text(), tools(&asked[place]));
    assert_eq!(
        told(0),
        ("small", "You audit.\n---\nCarefully.".into(), vec!["grep", "read_file", "report_problem", "read_result"])
    );
    assert_eq!(
        (told(1), asked[1].temperature),
        (("model", "You scout.".into(), vec!["read_file", "report_problem"]), Some(0.7))
    );
    assert!(told(2).2.contains(&"sql_query") && !told(2).2.contains(&"write_file"));
    home.write("guildhall.toml", "folders.agents = ['.claude/agents', '.opencode/agents', 'agency']");
    let listed = home.run(&["agents"]).exits(0).says("Use it when: books are due.").says("Scouts around.");
    assert_eq!((listed.err.lines().count(), listed.err.contains("cut.md")), (1, true));
}

#[test]
fn a_role_takes_the_model_of_its_kind_and_the_configuration_has_the_last_word_on_its_own_name() {
    let file = memo("roles.poet = { like = 'writer', prompt = 'Rhyme.', temperature = 1.0 }")
        .replace("role = 'writer'", "role = 'poet'");
    let config = "agents.writer = { model = 'script/writes', prompt = 'Prose.' }\nagents.poet.temperature = 0.5";
    let mut team =
        Harness::stage().host(Guildhall::builder().scenario("memo", file)).config(config).script(any_answer()).start();

    let id = team.submit(NewTask::new("Go.").scenario("memo"));

    team.expect_state(id, State::Completed);
    let poet = &team.model_requests()[1];
    assert_eq!(
        (poet.model.as_str(), poet.messages[0].text().as_str(), poet.temperature),
        ("writes", "Rhyme.", Some(0.5))
    );
}

#[test]
fn what_an_agent_file_forbids_stays_forbidden_however_it_is_written() {
    let headers = [
        ("permission: deny", false),
        ("disallowedTools: Write Bash(git push:*)", true),
        ("permission:\n  edit: deny\n  bash:\n    *: deny", true),
        ("permission: {\"*\": deny, read: allow, grep: ask}", true),
        ("tools: Read Grep", true),
    ];
    for (header, reads) in headers {
        let home = Home::new("");
        home.write(".claude/agents/executor-2.md", format!("---\ndescription: Posts to #general\n{header}\n---\nGo."));
        let host = Guildhall::builder().scenario("memo", memo("").replace("'executor'", "'executor-2'"));
        let mut team = Harness::stage().host(host).workspace(home.path("")).script(any_answer()).start();

        let id = team.submit(NewTask::new("Go.").scenario("memo"));

        team.expect_state(id, State::Completed);
        let has =
            ["read_file", "write_file", "run_command"].map(|tool| tools(&team.model_requests()[0]).contains(&tool));
        assert_eq!(has, [reads, false, false], "{header}");
        home.run(&["agents"]).exits(0).says("Posts to #general");
    }
}
