use std::collections::BTreeSet;
use std::path::Path;

use guildhall::GateKind;

use super::MESSAGES;

/// The crate's code, without its comments and its tests.
fn code(folder: &Path) -> String {
    let read = |path: std::path::PathBuf| match path.extension() {
        None => code(&path),
        Some(extension) if extension == "rs" && !path.ends_with("tests.rs") => {
            let text = std::fs::read_to_string(path).unwrap();
            let lines = text.split("#[cfg(test)]").next().unwrap().lines().map(str::trim);
            lines.filter(|line| !line.starts_with("//")).collect::<Vec<_>>().join(" ")
        }
        _ => String::new(),
    };
    std::fs::read_dir(folder).unwrap().map(|entry| read(entry.unwrap().path())).collect()
}

fn source() -> String {
    code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"))
}

#[test]
fn every_message_is_translated() {
    assert_eq!(MESSAGES.faults(), Vec::<String>::new());
}

#[test]
fn every_message_that_the_code_names_exists() {
    let (source, ids) = (source(), MESSAGES.ids().collect::<BTreeSet<_>>());
    let calls = [" t!(", "(t!(", "&t!("].into_iter().flat_map(|call| source.split(call).skip(1));
    let named = calls.filter_map(|call| call.split_once(", ")?.1.strip_prefix('"')?.split('"').next());
    let named: BTreeSet<&str> = named.collect();

    assert!(named.len() > 200);
    assert_eq!(&named - &ids, BTreeSet::new());
}

#[test]
fn every_message_is_used() {
    let source = source();
    let is_named = |id: &&str| {
        // The test below has the buttons of gates.
        let is_button = ["approve-", "answer-", "reject-", "skip-"].iter().any(|choice| id.starts_with(choice));
        let mut kinds = id.match_indices('-').map(|(end, _)| &id[..end]);
        is_button
            || source.contains(&format!("\"{id}\""))
            || kinds
                .any(|kind| source.contains(&format!("\"{kind}-{{")) || source.contains(&format!("name(\"{kind}\"")))
    };

    assert_eq!(MESSAGES.ids().filter(|id| !is_named(id)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_gate_has_a_title_and_a_button_for_each_of_its_choices() {
    let ids: BTreeSet<_> = MESSAGES.ids().collect();
    for kind in GateKind::ALL {
        let choices = kind.choices();
        let offered = [
            ("approve", choices.approve.is_some()),
            ("answer", choices.answer.is_some()),
            ("skip", choices.skip.is_some()),
        ];
        for (word, is_needed) in offered.into_iter().chain([("gate", true), ("reject", true)]) {
            assert_eq!(ids.contains(&*format!("{word}-{kind}")), is_needed, "{word}-{kind}");
        }
    }
}
