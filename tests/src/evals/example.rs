//! `demo/evals.toml`, which users copy.

use serde_json::json;

use super::*;
use crate::support::binary::repository;
use crate::support::server::standard;

fn example() -> String {
    repository().join("demo/evals.toml").display().to_string()
}

#[test]
fn the_example_runs_and_a_model_that_knows_nothing_passes_none_of_its_cases() {
    let server = Server::start(|request| match request["model"].as_str().unwrap() {
        "planner" => standard(request),
        "judge" => say(Completion::text(r#"{"reason": "It does not.", "pass": false}"#)),
        _ => say(Completion::text("Hello.")),
    });

    let report =
        Home::new(&server.config()).run(&["eval", &example(), "--judge", "mock/judge", "--json"]).exits(1).json();

    assert_eq!([&report["passed"], &report["total"]], [0, 22]);
}

#[test]
fn the_examples_figures_follow_from_the_sample_data() {
    let workspace = repository().join("demo/workspace");
    let home = Home::new("");
    let query = |sql: &str| -> Vec<f64> {
        let arguments = json!({"sql": sql}).to_string();
        let ran = home.run(&["--workspace", workspace.to_str().unwrap(), "tools", "call", "sql_query", &arguments]);
        ran.exits(0).out.split('|').filter_map(|cell| cell.trim().parse().ok()).collect()
    };
    let of_project =
        |column: &str, project: &str| query(&format!("SELECT {column} FROM budget WHERE Project = '{project}'"));
    let incidents = std::fs::read_to_string(workspace.join("incidents.md")).unwrap();
    let minutes = incidents.lines().filter_map(|line| line.strip_prefix("- Duration: ")?.strip_suffix(" minutes"));
    let minutes: Vec<f64> = minutes.map(|number| number.parse().unwrap()).collect();
    let total: f64 = minutes.iter().sum();
    let file: toml::Table = std::fs::read_to_string(example()).unwrap().parse().unwrap();
    let expected = |name: &str| -> Vec<f64> {
        let case = file["cases"].as_array().unwrap().iter().find(|case| case["name"].as_str() == Some(name)).unwrap();
        let number = |figure: &toml::Value| figure.to_string().replace(['"', '%'], "").replace('万', "0000").parse();
        case["figures"].as_array().unwrap().iter().map(|figure| number(figure).unwrap()).collect()
    };

    for (name, computed) in [
        ("budget-total", query("SELECT sum(Budget), sum(Spent) FROM budget")),
        ("budget-overrun-percent", of_project("100.0 * (Spent - Budget) / Budget", "Billing Migration")),
        ("budget-share", of_project("round(100.0 * Budget / (SELECT sum(Budget) FROM budget), 2)", "Mobile App")),
        ("budget-left-zh", of_project("Budget - Spent", "Mobile App")),
        ("report-overspent", query("SELECT Spent - Budget FROM budget WHERE Spent > Budget")),
        ("report-two-files", of_project("Spent", "Billing Migration")),
        ("incidents-longest", vec![minutes.iter().copied().fold(0.0, f64::max)]),
        ("incidents-total-zh", vec![total]),
        ("attachment-mean", vec![(100.0 * total / minutes.len() as f64).round() / 100.0]),
        ("report-incidents-zh", minutes.clone()),
    ] {
        assert_eq!(expected(name), computed, "{name}");
    }
}
