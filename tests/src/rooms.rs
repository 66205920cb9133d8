//! How the rooms of `runtime` depend on each other, and what a built-in workflow may use.

use std::collections::BTreeMap;
use std::path::Path;

use regex::Regex;

use crate::support::binary::repository;

/// Each room may use only those behind it.
const TOP_DOWN: [&str; 8] = ["harness", "api", "hall", "operations", "archive", "tasks", "versions", "engine"];

/// The Rust files below a folder, by their paths from there, without comments.
fn sources(folder: &str) -> BTreeMap<String, String> {
    let root = repository().join(folder);
    let comment = Regex::new(r"(?m)^\s*//.*$").unwrap();
    let files = crate::support::stored::files(&root).into_iter();
    let files = files.filter(|(path, _)| path.extension().is_some_and(|extension| extension == "rs"));
    let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
    files.map(|(path, code)| (name(&path), comment.replace_all(str::from_utf8(&code).unwrap(), "").into())).collect()
}

/// The first segment of each path that follows `start`, as in `start::a::b` or `start::{a::b, c}`.
fn first_segments(code: &str, start: &str) -> Vec<String> {
    let word =
        |text: &str| text.trim().split(|sign: char| !sign.is_alphanumeric() && sign != '_').next().unwrap().into();
    let mut segments = Vec::new();
    for found in Regex::new(&format!(r"\b{start}::")).unwrap().find_iter(code) {
        let rest = &code[found.end()..];
        let Some(list) = rest.strip_prefix('{') else {
            segments.push(word(rest));
            continue;
        };
        segments.push(word(list));
        let mut depth = 0;
        for (at, sign) in list.char_indices() {
            match sign {
                '{' => depth += 1,
                '}' if depth == 0 => break,
                '}' => depth -= 1,
                ',' if depth == 0 => segments.push(word(&list[at + 1..])),
                _ => {}
            }
        }
    }
    segments.retain(|segment: &String| !segment.is_empty());
    segments
}

fn faults(sources: &BTreeMap<String, String>) -> Vec<String> {
    let level = |room: &str| TOP_DOWN.iter().position(|known| *known == room);
    // `crate::Guildhall` is a use of the room that `lib.rs` takes that name from.
    let exported =
        |room: &'static str| first_segments(&sources["lib.rs"], room).into_iter().map(move |name| (name, room));
    let room_of_name: BTreeMap<String, &str> = TOP_DOWN.into_iter().flat_map(exported).collect();
    let inherent_impl = Regex::new(r"(?m)^impl(?:<[^>]*>)? (?:\w+::)*(\w+)(?:<[^>]*>)? \{").unwrap();
    let mut faults = Vec::new();
    for (path, code) in sources.iter().filter(|(path, _)| *path != "lib.rs") {
        let room = path.split('/').next().unwrap();
        if level(room).is_none() {
            faults.push(format!("{path} is in no room"));
            continue;
        }
        for name in first_segments(code, "crate") {
            let used = room_of_name.get(&name).copied().unwrap_or(&name);
            if level(used).is_some_and(|used| Some(used) < level(room)) {
                faults.push(format!("{path} uses `{name}` of the room {used}"));
            }
        }
        let depth = path.trim_end_matches("/mod.rs").split('/').count();
        if code.contains(&"super::".repeat(depth)) && !code.contains("#[cfg(test)]") {
            faults.push(format!("{path} leaves its room through `super`"));
        }
        for found in inherent_impl.captures_iter(code) {
            let declaration = Regex::new(&format!(r"\b(struct|enum) {}\b", &found[1])).unwrap();
            let mut of_the_room = sources.iter().filter(|(other, _)| other.starts_with(&format!("{room}/")));
            if !of_the_room.any(|(_, code)| declaration.is_match(code)) {
                faults.push(format!("{path} has methods of `{}`, which is of another room", &found[1]));
            }
        }
    }
    faults
}

#[test]
fn each_room_uses_only_those_below_it_and_has_methods_only_of_its_own_types() {
    let sources = sources("runtime/src");
    for room in TOP_DOWN {
        assert!(sources.contains_key(&format!("{room}/mod.rs")), "{room}");
    }
    assert_eq!(faults(&sources), [""; 0]);
}

#[test]
fn each_way_out_of_a_room_is_found() {
    for (path, code, fault) in [
        ("tasks/new.rs", "use crate::operations::Alerts;", "uses `operations` of the room operations"),
        ("tasks/new.rs", "use crate::{Error, engine::{A, B}, Guildhall};", "uses `Guildhall` of the room hall"),
        ("engine/new.rs", "fn f() { crate::versions::owns_key(\"\"); }", "uses `versions` of the room versions"),
        ("engine/new.rs", "use super::super::hall::Rooms;", "leaves its room through `super`"),
        ("api/new.rs", "impl Guildhall {\n}", "has methods of `Guildhall`, which is of another room"),
        ("loose.rs", "", "is in no room"),
    ] {
        let mut sources = sources("runtime/src");
        sources.insert(path.into(), code.into());
        assert_eq!(faults(&sources), [format!("{path} {fault}")]);
    }
}

#[test]
fn the_software_workflow_imports_only_what_the_library_shows_a_host() {
    let mut allowed = vec!["self".to_owned()];
    let library = Regex::new(r"#\[doc\(hidden\)\][^;]*;")
        .unwrap()
        .replace_all(&sources("runtime/src")["lib.rs"], "")
        .into_owned();
    let of_a_crate = r"guildhall_\w+(?:::(?:json|text|words|workflow))?";
    allowed.extend(first_segments(&library, of_a_crate));

    let mut used = Vec::new();
    for (_, code) in sources("workflows/software/src").iter().filter(|(path, _)| !path.starts_with("tests")) {
        used.extend(first_segments(code, of_a_crate));
        used.extend(first_segments(code, "protocol"));
    }

    assert!(used.contains(&"Workflow".into()), "{used:?}");
    used.retain(|name| !allowed.contains(name));
    assert_eq!(used, [""; 0]);
}
