use guildhall::harness::{Harness, Script};

use super::verdicts::{about, hold};
use super::*;
use crate::support::*;

fn column(result: &Value, field: &str) -> Vec<String> {
    result["agent_opinions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one[field].as_str().unwrap_or_default().into())
        .collect()
}

#[test]
fn only_the_seated_experts_are_asked_and_the_designer_only_about_screens() {
    for (requirement, seats, has_screens) in [
        ("Fix a typo in the log line.", 4, false),
        ("Add a reset link to the sign-in page.", 5, true),
        ("Deploy billing on a new database in the next phase.", 8, false),
    ] {
        let held = hold(Harness::stage(), Script::new(), about(requirement));

        assert_eq!(column(&held.result, "seat").len(), seats, "{requirement}");
        assert_eq!(held.team.model_requests().len(), 1 + seats + usize::from(has_screens));
    }
}

#[test]
fn a_registry_briefs_the_seats_and_supplies_as_many_specialists_as_the_size_allows() {
    let folder = tempfile::tempdir().unwrap();
    let write = |path: &str, description: &str| {
        let path = folder.path().join(".agents").join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        let name = path.file_stem().unwrap().display();
        std::fs::write(&path, format!("---\ndescription: {description}\ntools: Bash, Write\n---\nThe lore of {name}."))
            .unwrap();
    };
    write("engineering/engineering-software-architect.md", "Designs systems.");
    write("marketing/podcaster.md", "Grows podcast audiences.");
    write("skills/sorting/notes.md", "Knows newest orders.");
    ["braille keyboards", "tax invoices", "voice menus", "offline maps", "barcode labels"]
        .iter()
        .for_each(|field| write(&format!("special/{}.md", field.replace(' ', "_")), &format!("Knows {field}.")));
    let requirement = format!(
        "{REQUIREMENT} Mind the database, braille keyboards, tax invoices, voice menus, offline maps and barcode labels."
    );
    let at = |size: &str| {
        hold(Harness::stage().workspace(folder.path()), Script::new(), about(&requirement).input("size", size))
    };

    let [mini, standard, full] = ["mini", "Standard", "full"].map(at);

    assert_eq!([&mini, &standard, &full].map(|held| column(&held.result, "seat").len()), [4, 7, 9]);
    assert_has(&mini.files["report.md"], "**Data**: Not asked, since the roundtable had the size `mini`.");
    assert_eq!(
        column(&full.result, "agent_ref")[..2],
        ["built_in/product", "engineering/engineering-software-architect.md"]
    );
    assert_eq!(column(&full.result, "review_mode")[..2], ["fallback", "brief_only"]);
    assert_has(&column(&full.result, "degraded_reason")[0], ".agents has no file for this seat");
    assert!(column(&full.result, "agent_ref")[5..].iter().all(|path| path.starts_with("special/")));
    let architect = full.team.model_requests().into_iter().find(|request| request.step == "architect").unwrap();
    assert_eq!(prompt(&architect).matches("The lore of").count(), 1);
    let mut tools = Vec::from_iter(architect.tools.iter().map(|tool| tool.name.as_str()));
    tools.sort_unstable();
    assert_eq!(tools, ["grep", "list_files", "read_file", "read_result", "search", "sql_query"]);
}
