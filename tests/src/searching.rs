//! Finding things among many files: `search`, and the pages and totals of `grep` and `list_files`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use guildhall::harness::{Cue, Harness, Script};
use guildhall::{NewTask, State};
use guildhall_protocol::Passage;
use serde_json::json;

use crate::support::binary::{Home, Ran};
use crate::support::outside::*;
use crate::support::*;

fn search(home: &Home, query: &str) -> Ran {
    call(home, "search", json!({"query": query})).exits(0)
}

/// The file and the place of each passage, the best first.
fn origins(ran: Ran) -> Vec<String> {
    Passage::all_in(&ran.out).iter().map(Passage::origin).collect()
}

/// A PDF with these pages of lines.
fn pdf(pages: &[&str]) -> Vec<u8> {
    let line = |line: &str| format!("({line}) Tj 0 -14 Td ");
    let page = |page: &&str| format!("BT /F 12 Tf 50 700 Td {}ET", String::from_iter(page.lines().map(line)));
    let pages = Vec::from_iter(pages.iter().map(page));
    office::pdf(&Vec::from_iter(pages.iter().map(String::as_str)), "")
}

fn indexes(home: &Home) -> Vec<PathBuf> {
    let files = fs::read_dir(home.path(".guildhall/tables")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "index")).collect()
}

#[test]
fn a_question_finds_its_passage_with_file_and_page_in_english_and_chinese() {
    let home = Home::new("");
    home.write("lease.pdf", pdf(&["The tenant pays monthly.", "Either party terminates the lease on notice."]));
    home.write("supply.md", "What is the price of a party? It is what it is.");
    home.write("采购.txt", "乙方逾期交货的，应支付违\n约金三万元。");
    home.write("劳动.txt", "双方另有约定的除外。");
    office::samples().into_iter().for_each(|(name, bytes)| home.write(name, bytes));

    assert_eq!(origins(search(&home, "How is a lease terminated by a party?"))[0], "lease.pdf, PDF page 2");
    for query in ["违约", "违约金是多少？", "逾"] {
        assert_eq!(origins(search(&home, query)), ["采购.txt, line 1"], "{query}");
    }
    let mut tea = origins(search(&home, "TEAS"));
    tea.sort();
    assert_eq!(tea, ["a.docx", "a.pdf, PDF page 1", "a.xlsx, sheet Sales"]);
    call(&home, "search", json!({"query": "party", "path": "supply.md"})).says("1 passage in 1 file, of 1 file");
    call(&home, "search", json!({"query": "?!"})).exits(1).says("the query has no word");
    call(&home, "search", json!({"query": "tea", "path": "gone"})).exits(1).says("there is no `gone`");
}

#[test]
fn the_pages_of_a_search_hold_each_passage_once_and_lead_to_the_page_of_read_file() {
    let home = Home::new("");
    (0..25).for_each(|number| home.write(&format!("c/{number}.txt"), "tulip"));
    home.write("long.txt", "Nothing to see here.\n".repeat(3_000) + "An orchid.");
    let page = |page| call(&home, "search", json!({"query": "tulip", "page": page}));

    page(1).says("25 passages in 25 files").says("call search again with page 2");
    let all: std::collections::BTreeSet<String> = (1..=3).flat_map(|number| origins(page(number))).collect();
    assert_eq!(all.len(), 25);
    page(4).exits(1).says("end with page 3");
    let page = Passage::all_in(&search(&home, "orchid").out)[0].read_file_page.unwrap();
    call(&home, "read_file", json!({"path": "long.txt", "page": page})).says("An orchid.");
}

#[test]
fn the_index_follows_each_change_and_is_made_again_when_it_is_damaged() {
    let home = Home::new("");
    home.write("a.txt", "tulip");
    assert_eq!(origins(search(&home, "tulip")), ["a.txt, line 1"]);

    home.write("a.txt", "daisy");
    search(&home, "tulip").says("No passage matches.");
    fs::rename(home.path("a.txt"), home.path("b.txt")).unwrap();
    home.write("c.txt", "A daisy among many other flowers.");
    assert_eq!(origins(search(&home, "daisy")), ["b.txt, line 1", "c.txt, line 1"]);
    fs::remove_file(home.path("b.txt")).unwrap();
    assert_eq!(origins(search(&home, "daisy")), ["c.txt, line 1"]);

    let [index] = &indexes(&home)[..] else { panic!("there is not one index") };
    let whole = fs::read(index).unwrap();
    for damaged in [b"no database".repeat(500), whole[..whole.len() / 2].to_vec()] {
        fs::write(index, damaged).unwrap();
        assert_eq!(origins(search(&home, "daisy")), ["c.txt, line 1"]);
    }
}

#[test]
fn calls_at_the_same_time_each_get_the_whole_answer() {
    let home = Home::new("");
    (0..40).for_each(|number| home.write(&format!("{number}.txt"), "tulip"));
    let mut team = stage(&home, "", Script::new()).start();

    let calls = async |hall: &guildhall::Guildhall| {
        futures::future::try_join_all((0..6).map(|_| hall.call_tool("search", json!({"query": "tulip"})))).await
    };

    team.with(calls).unwrap().into_iter().for_each(|answer| assert_has(answer, "40 passages in 40 files"));
}

#[test]
fn closed_files_stay_out_even_if_they_were_open_when_they_were_indexed() {
    let (home, other) = (home("open_files = ['secrets.yaml', 'server.txt']"), Home::new(""));
    let key = format!("-----BEGIN {0}-----\n{1}\n-----END {0}-----\n", "PRIVATE KEY", "MIIEvQIB".repeat(8));
    home.write("secrets.yaml", "tulip");
    home.write("server.txt", format!("tulip\n{key}"));
    home.write(".env", format!("TULIP_TOKEN={SECRET}"));
    home.write("setup.md", format!("The login is {SECRET}."));
    other.write("theirs.txt", "tulip");
    symlink(other.path("theirs.txt"), home.path("link.txt")).unwrap();
    assert_eq!(origins(search(&home, "tulip")), ["secrets.yaml, line 1", "server.txt, line 1"]);
    search(&home, "login").says("The login is [secret].");

    home.write("guildhall.toml", "");

    search(&home, "tulip").says("No passage matches.").says("holds a private key");
    let stored = String::from_utf8_lossy(&fs::read(&indexes(&home)[0]).unwrap()).into_owned();
    assert!(!stored.contains(SECRET) && !stored.contains("MIIEvQIB"));
}

#[test]
fn what_could_not_be_read_is_named_each_time() {
    let home = Home::new("");
    home.write("broken.pdf", "%PDF-1.4 and no more");
    fs::File::create(home.path("huge.txt")).unwrap().set_len(129 << 20).unwrap();
    home.write(".gitignore", "old/");
    home.write("old/a.txt", "tulip");

    for (tool, key) in [("search", "query"), ("search", "query"), ("grep", "pattern")] {
        let ran = call(&home, tool, json!({key: "tulip"})).says("not searched: 2").says(".gitignore");
        ran.says("`broken.pdf`").says("`huge.txt`");
        call(&home, tool, json!({key: "tulip", "path": "old"})).says("old/a.txt");
    }
}

#[test]
fn a_task_finds_its_own_attachments_and_no_others() {
    let home = Home::new("");
    let turns = [Cue::call("search", json!({"query": "flower"})), Cue::text("So.")];
    let script = Script::new().on("a", [turns.clone(), turns].concat());
    let script = script.on("planner", vec![Cue::plan(["a"]); 2]).on("writer", vec![Cue::text("So."); 2]);
    let mut team = stage(&home, "", script.on("reviewer", vec![Cue::pass(); 2])).start();
    home.write("garden.txt", "The flower is a rose.");

    for name in ["tulip", "daisy"] {
        let task = team.submit(NewTask::from("Which?").attach("mine.txt", format!("The flower is a {name}.")));
        team.expect_state(task, State::Completed);
    }

    let prompts = team.prompts("a");
    assert!(prompts[1].contains("a tulip") && prompts[1].contains("a rose"));
    assert!(prompts[3].contains("a daisy") && prompts[3].contains("a rose") && !prompts[3].contains("a tulip"));
}

#[test]
fn a_purge_deletes_the_indexes() {
    let model = model_calling("search", json!({"query": "tulip"}));
    let home = Home::new(&model.config());
    home.write("a.txt", "tulip");
    home.run(&["run", "Look.", "--attach", "a.txt"]).exits(0);
    assert_eq!(indexes(&home).len(), 2);

    home.run(&["purge", &home.task_id(), "--yes"]).exits(0);

    assert_eq!(indexes(&home).len(), 0);
    assert_eq!(origins(search(&home, "tulip")), ["a.txt, line 1"]);
}

#[test]
fn a_figure_is_tied_to_the_file_and_page_of_its_passage() {
    let home = Home::new("");
    home.write("lease.pdf", pdf(&["Parties.", "A penalty of 4,750 is due."]));
    let script = Script::new()
        .on("planner", [Cue::plan(["a"])])
        .on("reviewer", [Cue::pass()])
        .on("a", [Cue::call("search", json!({"query": "penalty of 4,750"})), Cue::text("So.")])
        .on("writer", [Cue::text("The penalty is 4,750.")]);

    let task = stage(&home, "", script).start().complete("What is the penalty?");

    let [traced] = &task.sources[..] else { panic!("{task:?}") };
    assert_eq!(task.origins[traced.origin.unwrap()].name, "lease.pdf, PDF page 2");
}

#[test]
fn a_users_own_tool_named_search_takes_its_place() {
    let fronting = "tools.search = { description = 'Mine.', tool = 'calculate', arguments = { expression = '6 * 7' } }";
    let declared = "tools.search = { description = 'Mine.', command = 'echo', args = ['42'], effect = 'read_only' }";
    for config in [fronting, declared] {
        call(&home(config), "search", json!({})).exits(0).says("42");
    }
    let hosts = guildhall::Tool::read_only("search", "Mine.", async |_: serde_json::Value, _| Ok("42"));
    let mut team = Harness::stage().tool(hosts).start();
    assert_eq!(team.with(async |hall| hall.call_tool("search", "{}").await).unwrap(), "42");
}

#[test]
fn grep_finds_all_nine_of_five_hundred_contracts_however_they_write_the_phrase() {
    let home = Home::new("");
    (0..491).for_each(|number| home.write(&format!("c/{number}.txt"), "A change of address."));
    let pages = ["upon a change of\ncontrol", "CHANGE OF CONTROL", "a change of con-\ntrol"];
    pages.iter().enumerate().for_each(|(number, page)| home.write(&format!("c/{number}.pdf"), pdf(&[page])));
    home.write("c/split.pdf", pdf(&["upon a change", "of control"]));
    home.write("c/bold.html", "<p>a change of <b>control</b>");
    home.write("c/word.docx", office::docx("<w:p><w:r><w:t>Change\u{A0}of Control</w:t></w:r></w:p>"));
    home.write("c/spaced.txt", "change  of\tcontrol");
    home.write("c/wrapped.txt", "change\r\n   of control");
    home.write("c/z/y/x/w/deep.md", "change of control");

    let ran = call(&home, "grep", json!({"pattern": "change of control", "path": "c"})).exits(0);

    ran.says("9 matching lines in 9 files, of 500 files searched").says("c/wrapped.txt:2-    of control");
}

#[test]
fn the_pages_of_grep_and_list_files_hold_everything_once() {
    let home = Home::new("");
    (0..450).for_each(|number| home.write(&format!("c/{number}.txt"), format!("tulip {}", "x".repeat(100))));

    for (tool, total) in [("list_files", "In all: 450 files"), ("grep", "450 matching lines in 450 files")] {
        let mut lines = Vec::new();
        for page in 1.. {
            let mut arguments = json!({"path": "c", "page": page});
            if tool == "grep" {
                arguments["pattern"] = "tulip".into();
            }
            let out = call(&home, tool, arguments).exits(0).says(total).out;
            lines.extend(out.lines().filter(|line| line.starts_with("c/")).map(String::from));
            if !out.contains(&format!("call {tool} again with page {}", page + 1)) {
                assert!(page > 1);
                break;
            }
        }
        assert_eq!((lines.len(), std::collections::BTreeSet::from_iter(&lines).len()), (450, 450));
    }
    call(&home, "list_files", json!({"page": 4})).exits(1).says("end with page 3");
}

#[test]
fn grep_shows_each_line_of_context_once() {
    let home = Home::new("");
    home.write("a.txt", "one\ntulip\ntwo\ntulip\nthree\nfour");

    let out = call(&home, "grep", json!({"pattern": "tulip", "context": 1})).out;

    assert!(out.starts_with("a.txt:1- one\na.txt:2: tulip\na.txt:3- two\na.txt:4: tulip\na.txt:5- three\n[In all, 2 "));
}
