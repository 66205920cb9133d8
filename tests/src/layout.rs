//! How the crates depend on each other.

use std::collections::BTreeSet;
use std::process::Command;

use crate::support::binary::{Ran, repository};

/// Each crate may use only those behind it.
const TOP_DOWN: [&str; 19] = [
    "guildhall-cli",
    "guildhall-server",
    "guildhall",
    "guildhall-doubles",
    "guildhall-software",
    "guildhall-learning",
    "guildhall-config",
    "guildhall-coordinator",
    "guildhall-agents",
    "guildhall-connectors",
    "guildhall-tools",
    "guildhall-documents",
    "guildhall-models",
    "guildhall-evidence",
    "guildhall-locale",
    "guildhall-text",
    "guildhall-bus",
    "guildhall-blackboard",
    "guildhall-protocol",
];

/// All that building `package` by itself builds, with its default features.
fn built_for(package: &str) -> BTreeSet<String> {
    built_with(package, &[])
}

fn built_with(package: &str, flags: &[&str]) -> BTreeSet<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--frozen", "--edges", "normal", "--prefix", "none", "--package", package]).args(flags);
    let output = cargo.current_dir(repository()).output().unwrap();
    let names = Ran::from(output).exits(0).out;
    names.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

#[test]
fn dependencies_point_one_way_and_each_crate_is_ignorant_of_what_it_should_be() {
    let ignorant_of = |package| match package {
        "guildhall" => &["axum", "tokio-postgres", "calamine", "zip", "hayro-interpret", "prost", "clap"][..],
        "guildhall-coordinator" => &["guildhall-agents", "guildhall-models", "guildhall-tools", "reqwest"],
        "guildhall-config" | "guildhall-learning" | "guildhall-software" => {
            &["guildhall-blackboard", "guildhall-coordinator", "sled"]
        }
        "guildhall-agents" => &["guildhall-blackboard", "sled"],
        "guildhall-blackboard" | "guildhall-models" | "guildhall-tools" => &["actix"],
        "guildhall-protocol" | "guildhall-evidence" => &["tokio", "actix", "sled"],
        _ => &[],
    };
    for (place, package) in TOP_DOWN.into_iter().enumerate() {
        let built = built_for(package);
        let is_below = |name: &&String| TOP_DOWN[place + 1..].contains(&name.as_str());
        assert_eq!(
            built.iter().filter(|name| name.starts_with("guildhall")).find(|name| !is_below(name)),
            None,
            "{package}"
        );
        assert_eq!(ignorant_of(package).iter().find(|name| built.contains(**name)), None, "{package}");
    }
}

#[test]
fn each_feature_of_the_library_builds_only_its_own_dependencies() {
    for (feature, expected) in [
        ("", &[][..]),
        ("sql", &["rusqlite"]),
        ("mcp", &["rmcp"]),
        ("pdf", &["hayro-interpret"]),
        ("ooxml", &["calamine"]),
        ("office", &["calamine", "hayro-interpret"]),
    ] {
        let built = built_with("guildhall", &["--no-default-features", "--features", feature]);
        let heavy = ["calamine", "hayro-interpret", "rmcp", "rusqlite"];
        assert_eq!(heavy.into_iter().filter(|name| built.contains(*name)).collect::<Vec<_>>(), expected, "{feature}");
    }
}

#[test]
fn the_state_machine_imports_only_the_protocol() {
    for (path, content) in crate::support::stored::files(&repository().join("coordinator/src/machine")) {
        let code = String::from_utf8(content).unwrap();
        let foreign = ["actix", "tokio", "guildhall_bus", "guildhall_blackboard", "SystemTime", "Instant", "std::fs"];
        assert_eq!(foreign.iter().find(|name| code.contains(**name)), None, "{}", path.display());
    }
}
