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
fn each_requirement_gets_the_seats_that_its_topics_call_for() {
    for (requirement, size, further, has_screens) in [
        ("Fix the author's name in the payload of the weekly log line.", "mini", "", false),
        ("Users who forget their Password get a reset link on the sign-in page.", "standard", "security", true),
        ("Split the address into two columns, and migrate existing rows.", "standard", "data", false),
        ("We are deploying the indexer to Kubernetes, with payments for priority.", "standard", "security sre", false),
        (
            "Over three quarters, move billing to a new database, with a canary rollout.",
            "full",
            "data project_manager security sre",
            false,
        ),
        ("When a user logs in, add a column to the visits table.", "standard", "data security", false),
        ("用SSO进入后，在生产环境生效。", "standard", "security sre", false),
        ("把首页的按钮文案改为“立即查看”。", "mini", "", true),
        ("支持微信支付，并在用户登录后显示余额。", "standard", "security", false),
        ("重新设计订单的数据模型，历史数据需要保留。", "standard", "data", false),
        ("将推荐服务部署到新机房，先灰度再全量。", "standard", "sre", false),
        ("会员系统分阶段建设，工期六个月：新的表结构、权限管理页面。", "full", "data project_manager security", true),
    ] {
        let held = hold(Harness::stage(), Script::new(), about(requirement));

        assert_eq!(
            column(&held.result, "seat").join(" "),
            format!("product architect developer qa {further}").trim(),
            "{requirement}"
        );
        assert_eq!(
            (&held.result["size"], held.files.contains_key("prototype-handoff.md")),
            (&json!(size), has_screens),
            "{requirement}"
        );
        assert_eq!(held.team.model_requests().len(), 1 + column(&held.result, "seat").len() + usize::from(has_screens));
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
    assert_has(&mini.files["report.md"], "The size mini leaves the seat `data` out.");
    assert_eq!(
        column(&full.result, "agent_ref")[..2],
        ["built_in/product", "engineering/engineering-software-architect.md"]
    );
    assert_eq!(column(&full.result, "review_mode")[..2], ["fallback", "brief_only"]);
    assert_has(&column(&full.result, "degraded_reason")[0], ".agents has no file for this seat");
    assert!(column(&full.result, "agent_ref")[5..].iter().all(|path| path.starts_with("special/")));
    let architect = full.team.model_requests().into_iter().find(|request| request.step == "architect").unwrap();
    assert_eq!((prompt(&architect).matches("The lore of").count(), architect.tools.len()), (1, 4));
}
