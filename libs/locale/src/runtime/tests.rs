use std::collections::HashSet;

use super::literals::Literal;
use super::*;
use crate::Locale::{Chinese, English};

/// Sources in which every sentence needs an entry.
const FOR_PEOPLE: &[&str] = &[
    "config/src/catalogue",
    "config/src/moment.rs",
    "config/src/new_task.rs",
    "config/src/resolve",
    "config/src/settings",
    "config/src/suggest.rs",
    "config/src/version",
    "coordinator/src/handle.rs",
    "coordinator/src/hints.rs",
    "coordinator/src/machine",
    "libs/connectors/src/channels",
    "libs/models/src",
    "protocol/src/inputs.rs",
    "protocol/src/plan.rs",
    "runtime/src/api",
    "runtime/src/operations/alerts.rs",
    "runtime/src/operations/schedules",
    "runtime/src/operations/tokens.rs",
    "runtime/src/operations/tools.rs",
    "runtime/src/tasks",
    "runtime/src/versions",
    "server/src/guard.rs",
    "server/src/incoming.rs",
    "server/src/problem.rs",
    "workflows/learning/src/listing.rs",
    "workflows/learning/src/proposals.rs",
];

/// The other sources of messages. They have many texts for models too.
const MIXED: &[&str] = &[
    "agents/src",
    "blackboard/src",
    "coordinator/src/actor",
    "coordinator/src/live.rs",
    "libs/connectors/src",
    "libs/evidence/src",
    "protocol/src",
    "runtime/src/hall/rooms.rs",
    "tools/src",
    "workflows/learning/src",
];

/// The files of [`FOR_PEOPLE`] that the console never reaches.
const NOT_IN_THE_CONSOLE: &[&str] =
    &["config/src/catalogue/packs.rs", "runtime/src/api/wire.rs", "runtime/src/tasks/replay.rs"];

/// The files of [`FOR_PEOPLE`] whose texts are mostly a provider's words, which the code looks for.
const OF_PROVIDERS: &[&str] =
    &["libs/models/src/http/dialect.rs", "libs/models/src/http/errors.rs", "libs/models/src/http/output_limit.rs"];

/// How the texts of [`FOR_PEOPLE`] begin that no user of the console reads.
const NOT_SHOWN: &[&str] = &[
    // For a model.
    "A person rejected this plan",
    "A person sent this back",
    "Go on from their own version",
    "I will look at the pictures",
    "Items that had failed",
    "Read the instructions of a skill",
    "Red lines",
    "The picture `",
    "These pictures belong",
    "[Its files",
    "the call reserved nothing",
    "the skill has no file",
    "there is no answer",
    "there is no such skill",
    "was called without its terms",
    // What a model is told of a channel.
    "A CSV file in",
    "A Feishu group",
    "A Markdown file in",
    "A Slack channel",
    "A WeCom group",
    "A Word document in",
    "A web page in",
    "A webhook: a program",
    "A workbook in",
    "An email, whose",
    "Sends to the channel",
    "So is a workbook",
    "The tool {tool}, which gets",
    "{place}, read on phones",
    // For the report of a look back or an audit, which is a deliverable.
    "- Not proposed",
    "- Proposed before",
    "- {title}",
    // Another's words, which the code looks for.
    "a map",
    "a sequence",
    "struct variant",
    "too many request",
    "unit variant",
    "unknown variant",
    "wanted exactly 1 element",
    // For a program, or for whoever starts the server.
    "One record of a task's journal",
    "a list has task",
    "name its file with --config",
    "submit the task with the type's schema",
    "take the task from its handle",
    "task {id} waits at",
    "the configuration here is missing",
    "the deliverable is not of that type",
    // Two entries, `at-line` and `is-missing`.
    "{place}: `{key}` is missing",
    // No sentences.
    "%",
    "<br />",
    "Its title",
    "default-src",
    "the retry",
    "{guess}; charset",
];

/// How the ids begin of what the operating system or a library words. The last has the name of an enum's variant.
const THIRD_PARTY: &[&str] = &["os-", "toml-", "serde-", "jsonschema-", "sqlite-", "variant-"];

/// How many literals one run of fixed words may be put together from.
const MAX_PIECES: usize = 4;

#[track_caller]
fn assert_none(what: &str, found: impl IntoIterator<Item = String>) {
    let found: Vec<String> = found.into_iter().collect();
    assert!(found.is_empty(), "{what}:\n{}", found.join("\n"));
}

/// An entry with a sample for each variable.
fn filled(locale: Locale, id: &str, template: &Template) -> String {
    let blank = template.words().collect::<Vec<_>>().join("\0");
    let sample = |name: &str| if Kind::of(name) == Kind::Number { "12".into() } else { format!("<{name}>") };
    let names = template.read(&blank).unwrap();
    let arguments: Vec<(&str, Argument)> = names.iter().map(|(name, _)| (*name, sample(name).into())).collect();
    MESSAGES.get(locale, id, &arguments).unwrap()
}

#[test]
fn every_message_is_in_chinese() {
    assert_eq!(MESSAGES.faults(), [""; 0]);
    for (id, template) in WORDINGS.iter() {
        let (english, chinese) = (filled(English, id, template), filled(Chinese, id, template));
        let is_dropped = English.translate(&english).is_empty();
        assert_eq!(chinese.contains(|sign| sign >= '、'), !is_dropped, "{id}: {chinese}");
        assert!(!chinese.ends_with(['。', '.']), "{id}: {chinese}");
        // Such a cause may hold the clauses around the message.
        if english.starts_with("<cause") {
            assert!(chinese.starts_with("<cause"), "{id}: {chinese}");
        }
        if let Some(last) = english.rfind("<cause").map(|start| &english[start..]).filter(|last| !last.contains(' ')) {
            assert!(!last.ends_with('>') || chinese.ends_with(last), "{id}: {chinese}");
        }
    }
}

fn is_made_of(words: &str, runs: &HashSet<String>, pieces: usize) -> bool {
    let words = words.trim();
    let splits = |end: usize| runs.contains(&words[..end]) && is_made_of(&words[end..], runs, pieces - 1);
    !words.contains(char::is_alphabetic)
        || pieces > 0 && words.char_indices().map(|(start, sign)| start + sign.len_utf8()).any(splits)
}

#[test]
fn each_entry_has_words_that_the_code_writes() {
    let literals = FOR_PEOPLE.iter().chain(MIXED).flat_map(|path| Literal::all_in(path));
    let mut runs = HashSet::from(["`".into()]);
    for literal in literals {
        runs.extend(literal.clauses().into_iter().flatten());
        // It may be no format string.
        runs.insert(literal.text);
    }

    let own = WORDINGS.iter().filter(|(id, _)| !THIRD_PARTY.iter().any(|start| id.starts_with(start)));
    let stale = own.filter_map(|(id, template)| {
        let mut words = template.words().flat_map(|words| words.split(JOINT));
        words.find(|words| !is_made_of(words, &runs, MAX_PIECES)).map(|words| format!("{id}: {words}"))
    });
    assert_none("the code no longer has these words, so reword or remove their entries in libs/locale/messages", stale);
}

#[test]
fn each_sentence_for_people_has_an_entry() {
    let entries: Vec<String> =
        WORDINGS.iter().map(|(_, template)| template.words().collect::<Vec<_>>().join("\0")).collect();
    let is_covered = |runs: &Vec<String>| entries.iter().any(|entry| runs.iter().all(|run| entry.contains(run)));
    let has_words = |runs: &&Vec<String>| runs.concat().contains(char::is_lowercase);
    // Such as "it has no `path`", where the entry has a variable for the name.
    let is_an_instance = |text: &str| {
        let are_names = |found: Found| found.values.iter().all(|(_, value)| Kind::Word.may_hold(value));
        Found::at_start_of(text).filter(|found| found.length == text.len()).is_some_and(are_names)
    };

    let literals = FOR_PEOPLE.iter().flat_map(|path| Literal::all_in(path));
    let missing = literals
        .filter(|literal| literal.text.contains(' ') && !NOT_IN_THE_CONSOLE.contains(&literal.file.as_str()))
        .filter(|literal| !OF_PROVIDERS.contains(&literal.file.as_str()))
        .filter(|literal| !NOT_SHOWN.iter().any(|start| literal.text.trim_start().starts_with(start)))
        .filter(|literal| {
            !literal.clauses().iter().filter(has_words).all(is_covered) && !is_an_instance(&literal.text)
        });
    assert_none(
        "add these to libs/locale/messages, or to NOT_SHOWN if the console never shows them",
        missing.map(|literal| format!("{}: {}", literal.file, literal.text)),
    );
}

#[test]
fn each_entry_is_recognised_as_itself() {
    let mistaken = WORDINGS.iter().filter_map(|(id, template)| {
        let text = filled(English, id, template);
        let found = Found::at_start_of(&text).map(|found| (found.id, found.length));
        (found != Some((id, text.len()))).then(|| format!("{id} as {found:?}"))
    });
    assert_none("these are read as another entry", mistaken);
}

#[test]
fn no_entry_is_shown_with_advice_for_the_command_line() {
    let advice = ["`guildhall ", "guildhall tools", " --", "`approve", "`reject", "`retry", "openapi", "GUILDHALL_"];
    let shown = WORDINGS
        .iter()
        .flat_map(|(id, template)| Locale::ALL.map(|locale| locale.translate(&filled(English, id, template))));
    assert_none("these need `.shown`", shown.filter(|text| advice.iter().any(|advice| text.contains(advice))));
}

#[test]
fn english_changes_only_where_it_speaks_of_the_command_line() {
    for (text, expected) in [
        (
            "there is no gate 4f2a; `guildhall gates` lists the open ones",
            "there is no gate 4f2a; the Inbox lists the open ones",
        ),
        ("there is no such route; /openapi.json lists the routes", "there is no such route"),
        ("it is odd; `guildhall odd` says why", "it is odd"),
        ("step `send` failed: HTTP 400 a; b", "step `send` failed: HTTP 400 a; b"),
    ] {
        assert_eq!(English.translate(text), expected);
    }
}

#[test]
fn unknown_text_stays_as_it_is() {
    for text in [
        "",
        "Note: we need more tokens; the shop has 3",
        "the last train has passed",
        "check the stock of apples, and set a price",
        "Set the table to please the guests",
        "今天的推文; 第二条\n\n{\"error\": \"a: b\"}",
    ] {
        assert_eq!(Chinese.translate(text), text);
    }
}

#[test]
fn composed_messages_are_translated_in_all_their_parts() {
    // A line of English, then its line of Chinese.
    let lines: Vec<&str> = include_str!("composed.txt").lines().filter(|line| !line.is_empty()).collect();
    for pair in lines.chunks(2) {
        assert_eq!(Chinese.translate(pair[0]), pair[1]);
    }
}
