//! Checks that this crate's source names no tool, role or scenario.
//!
//! A list of the built-in names would go stale. So every string that could be a name is refused, whether it stands here
//! or behind a constant of the protocol, unless it is listed below as something else.

use std::fs;
use std::path::{Path, PathBuf};

/// Words of messages and logs, serde's settings, the blackboard key of the figure check, the recorded read of the
/// workspace's file names, and the mark of an author who is no step.
const NO_NAMES: [&str; 12] = [
    "coordinator",
    "ended",
    "figures",
    "files",
    "permit",
    "person:",
    "revision",
    "second",
    "snake_case",
    "submitted",
    "token",
    "turn",
];
/// These make or take apart the name of a channel's tool.
const NAMING_FUNCTIONS: [&str; 2] = ["channel_tool", "protocol::channel_of"];

/// Each file under `folder`, without tests and comments.
fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            found.extend(sources(&path));
        } else if !path.ends_with("tests.rs") && !path.ends_with("no_names.rs") {
            let text = fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines: Vec<&str> = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
            found.push((path, lines.join("\n")));
        }
    }
    found
}

/// The strings of `code` that have the form of a name.
fn names_in(code: &str) -> Vec<&str> {
    let is_name = |text: &&str| {
        text.starts_with(|sign: char| sign.is_ascii_lowercase())
            && text.chars().all(|sign| sign.is_ascii_lowercase() || sign.is_ascii_digit() || "_:".contains(sign))
    };
    let strings = code.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    strings.filter(is_name).filter(|name| !NO_NAMES.contains(name)).collect()
}

/// The constants of `code` whose value has the form of a name.
fn constants_in(code: &str) -> Vec<&str> {
    let named = code.lines().filter(|line| !names_in(line).is_empty());
    named.filter_map(|line| line.strip_prefix("pub const ")?.split(':').next()).collect()
}

#[test]
fn the_coordinator_names_no_tool_role_or_scenario() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let protocol = sources(&root.join("../protocol/src"));
    let constants: Vec<&str> = protocol.iter().flat_map(|(_, code)| constants_in(code)).collect();
    assert!(constants.contains(&"ASK_HUMAN"), "{constants:?}");

    for (path, code) in sources(&root.join("src")) {
        let mut found = names_in(&code);
        let words = code.split(|sign: char| !sign.is_alphanumeric() && sign != '_');
        found.extend(words.filter(|word| constants.contains(word)));
        found.extend(NAMING_FUNCTIONS.into_iter().filter(|function| code.contains(function)));
        assert!(found.is_empty(), "{} has {found:?}; test a property instead", path.display());
    }
}

#[test]
fn the_check_finds_a_name() {
    assert_eq!(
        names_in(r#"if ["web_search", "channel:"].contains(&name) { fail("it is a search") }"#),
        ["web_search", "channel:"]
    );
    assert_eq!(
        constants_in("pub const SEARCH: &str = \"web_search\";\npub const NOTE: &str = \"A note.\";"),
        ["SEARCH"]
    );
}
