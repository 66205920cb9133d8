//! The manual against the product: it names all that there is, and its examples and links are sound.

use std::collections::BTreeSet;
use std::path::PathBuf;

use guildhall::Config;
use serde_json::Value;

use crate::support::binary::{Home, repository};
use crate::support::daemon::Daemon;
use crate::support::server::Server;

fn pages() -> Vec<(PathBuf, String)> {
    let files = ["", "docs"].into_iter().flat_map(|folder| repository().join(folder).read_dir().unwrap());
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The prose and the fenced blocks of a page, each with whether it is a block. A block begins with its language.
fn parts(page: &str) -> impl Iterator<Item = (bool, &str)> {
    page.split("```").enumerate().map(|(place, part)| (place % 2 == 1, part))
}

fn page(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// The pages that tell a user how things work today.
fn manual() -> Vec<String> {
    let is_manual = |path: &PathBuf| !path.ends_with("CHANGELOG.md") && !path.ends_with("CONTRIBUTING.md");
    pages().into_iter().filter(|(path, _)| is_manual(path)).map(|(_, page)| page).collect()
}

/// The pieces of code in a text: each line of a block, and each span between backticks.
fn code(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    for (is_block, part) in parts(text) {
        if is_block {
            pieces.extend(part.lines());
        } else {
            pieces.extend(part.split('`').skip(1).step_by(2));
        }
    }
    pieces
}

fn words(code: &str) -> Vec<&str> {
    code.split(|sign: char| !sign.is_alphanumeric() && !"_-".contains(sign)).filter(|word| !word.is_empty()).collect()
}

/// The cells of each row of a page's tables.
fn rows(page: &str) -> impl Iterator<Item = Vec<&str>> {
    page.lines().filter_map(|line| line.strip_prefix('|')).map(|row| row.split('|').map(str::trim).collect())
}

/// The code of each passage of a page. A passage is a line of a block, a row of a table, or a paragraph.
fn passages(page: &str) -> Vec<Vec<&str>> {
    let mut passages = Vec::new();
    for (is_block, part) in parts(page) {
        if is_block {
            passages.extend(part.lines().map(|line| vec![line]));
        } else {
            passages.extend(part.split("\n\n").flat_map(|paragraph| paragraph.split("\n|")).map(code));
        }
    }
    passages
}

/// Whether a piece of code begins with `name`, in the first column of a table whose first heading is `column`.
fn has_row(path: &str, column: &str, name: &str) -> bool {
    let page = page(path);
    let tables = page.split("\n\n").filter(|table| table.starts_with(&format!("| {column} |")));
    tables.flat_map(rows).flat_map(|cells| code(cells[0])).any(|piece| words(piece).starts_with(&words(name)))
}

/// Whether the manual shows `guildhall COMMAND`, or the command has a row in a table of commands.
fn has_command(command: &str) -> bool {
    let typed = format!("guildhall {command} ");
    let is_typed = |piece: &&str| format!("{piece} ").contains(&typed);
    if manual().iter().any(|page| code(page).iter().any(is_typed)) {
        return true;
    }
    has_row("docs/commands.md", "Command", command)
}

/// Whether the flag stands in one passage with its command. A global flag's command is empty.
fn has_flag(command: &str, flag: &str) -> bool {
    if command.is_empty() {
        return has_row("docs/commands.md", "Global flag", flag);
    }
    let is_command = |piece: &&str| {
        let typed = piece.split_once("guildhall ").map_or(*piece, |(_, rest)| rest);
        words(typed).starts_with(&words(command))
    };
    let is_beside = |passage: &Vec<&str>| {
        passage.iter().any(is_command) && passage.iter().any(|piece| words(piece).contains(&flag))
    };
    manual().iter().any(|page| passages(page).iter().any(is_beside))
}

/// Whether a section that names the key's table names the key too. A key in no table needs a row in the table of keys.
fn has_key(key: &str) -> bool {
    let Some((table, _)) = key.split_once('.') else {
        return has_row("docs/configuration.md", "Key or table", key);
    };
    let describes = |section: &str| {
        let pieces = code(section);
        let named: BTreeSet<&str> = pieces.iter().flat_map(|piece| words(piece)).collect();
        let is_header = |piece: &&str| piece.starts_with('[') && words(piece).first() == Some(&table);
        pieces.iter().any(is_header) && key.split('.').all(|name| named.contains(name))
    };
    manual().iter().any(|page| page.split("\n## ").any(describes))
}

/// The role in the route's row of the API's page. A route is written `METHOD /whole/path`.
fn documented_role(route: &str) -> Option<String> {
    let api = page("docs/api.md");
    let row = rows(&api).find(|cells| code(cells[0]).contains(&route))?;
    Some(row[1].to_owned())
}

/// The commands from `command` down, each with its own flags. `guildhall` itself is the empty command.
fn commands(home: &Home, command: &str) -> Vec<(String, Vec<String>)> {
    let help = home.run(&[words(command), vec!["--help"]].concat()).exits(0).out;
    let own_help = if command.is_empty() { &help } else { help.split("Global options:").next().unwrap() };
    let mut flags = Vec::new();
    // An option's line begins with `-y, --yes` or `    --flag`.
    for line in own_help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --")) {
        let flag = words(line).into_iter().find(|word| word.starts_with("--")).unwrap();
        if flag != "--help" && flag != "--version" {
            flags.push(flag.to_owned());
        }
    }
    let mut found = vec![(command.to_owned(), flags)];
    let listed = help.split("Commands:\n").nth(1).unwrap_or_default().lines().take_while(|line| !line.is_empty());
    for name in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        if !["", "help"].contains(&name) {
            found.extend(commands(home, format!("{command} {name}").trim_start()));
        }
    }
    found
}

/// Adds the keys below `node` to `found`, each as a dotted path without the names that a user chooses.
fn collect_keys(schema: &Value, node: &Value, prefix: &str, found: &mut BTreeSet<String>) {
    if let Some(target) = node["$ref"].as_str() {
        collect_keys(schema, schema.pointer(&target[1..]).unwrap(), prefix, found);
    }
    let alternatives = ["allOf", "anyOf", "oneOf"].into_iter().filter_map(|kind| node[kind].as_array()).flatten();
    for inner in alternatives.chain(node.get("additionalProperties")).chain(node.get("items")) {
        collect_keys(schema, inner, prefix, found);
    }
    if let Some(properties) = node["properties"].as_object() {
        for (name, inner) in properties {
            found.insert(format!("{prefix}{name}"));
            collect_keys(schema, inner, &format!("{prefix}{name}."), found);
        }
    }
}

#[test]
fn a_word_that_the_manual_uses_for_something_else_does_not_pass_for_documentation() {
    for command in ["status", "watch", "open", "start", "wait", "budget", "tokens show"] {
        assert!(!has_command(command), "{command}");
    }
    assert!(has_flag("run", "--out") && !has_flag("cancel", "--out") && !has_flag("", "--out"));
    assert!(has_key("limits.max_turns") && !has_key("traces.max_turns") && !has_key("max_turns"));
    assert_eq!(documented_role("GET /v1/tasks/{id}/steps").as_deref(), Some("viewer"));
    assert_eq!(documented_role("GET /v1/steps"), None);
    assert_eq!(documented_role("DELETE /v1/tasks/{id}"), None);
}

#[test]
fn every_command_and_flag_is_in_the_manual_and_a_shell_completes_them() {
    let home = Home::new("");
    let commands = commands(&home, "");
    assert!(commands.iter().any(|(command, flags)| command == "config set" && flags == &["--file", "--percent"]));
    let mut missing = Vec::new();
    for (command, flags) in commands {
        if !command.is_empty() && !has_command(&command) {
            missing.push(command.clone());
        }
        missing.extend(flags.iter().filter(|flag| !has_flag(&command, flag)).map(|flag| format!("{command} {flag}")));
    }
    assert_eq!(missing, [""; 0]);

    home.write("completions", home.run(&["completions", "bash"]).exits(0).out);
    let tab =
        "source completions; COMP_WORDS=(guildhall appr); COMP_CWORD=1; _guildhall guildhall appr; echo $COMPREPLY";
    assert_eq!(home.command("/bin/bash").args(["-c", tab]).output().unwrap().stdout, b"approve\n");
}

#[test]
fn every_key_is_in_the_manual_and_each_example_of_a_configuration_loads_and_fits_the_schema() {
    let home = Home::new("");
    let schema = home.run(&["schema"]).exits(0).json();
    let mut paths = BTreeSet::new();
    collect_keys(&schema, &schema, "", &mut paths);
    assert!(paths.contains("providers.base_url"), "{paths:?}");
    assert_eq!(Vec::from_iter(paths.iter().filter(|key| !has_key(key))), [""; 0]);
    let tables = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys: Vec<_> = tables.filter_map(|table| table["properties"].as_object()).flatten().collect();
    assert_eq!(keys.iter().find(|(_, about)| !about["description"].is_string()), None, "an editor shows no help");

    let checker = guildhall_tools::Schema::new(&schema).unwrap();
    let fits = |toml: &str| checker.check_text(&serde_json::to_string(&toml.parse::<toml::Table>().unwrap()).unwrap());
    home.run(&["init", "--pack", "grocer"]).exits(0);
    let mut examples = vec![home.read("guildhall.toml").unwrap()];
    for (_, page) in pages() {
        examples.extend(parts(&page).filter_map(|(_, part)| part.strip_prefix("toml\n")).map(String::from));
    }
    // Scenario and test files have keys of their own.
    let is_known = |key: &String| schema["properties"].get(key).is_some();
    examples.retain(|toml| toml.parse::<toml::Table>().unwrap().keys().all(is_known));
    assert!(examples.len() > 20);
    for example in examples {
        assert_eq!((Config::parse(&example).err(), fits(&example).err()), (None, None), "{example}");
    }
    for faulty in ["modle = 'a/b'", "limits.max_turns = 'many'", "channels.a.kind = 'pigeon'"] {
        assert!(fits(faulty).is_err() && Config::parse(faulty).is_err(), "{faulty}");
    }
}

#[test]
fn every_route_is_in_the_manual_with_its_role() {
    let model = Server::standard();
    let home = Home::new(&model.config());
    let described: Value = Daemon::start(&home).api.get("/openapi.json").json(200);
    let paths = described["paths"].as_object().unwrap();
    assert!(paths.len() > 20);
    for (path, methods) in paths {
        for (method, operation) in methods.as_object().unwrap() {
            let route = format!("{} {path}", method.to_uppercase());
            let role = operation["description"].as_str().map_or("none", |sentence| code(sentence)[0]);
            assert_eq!(documented_role(&route).as_deref(), Some(role), "{route}");
        }
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|sign| sign.is_alphanumeric() || " -_".contains(*sign));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let prose: String =
            parts(&page).filter(|(is_block, _)| !is_block).flat_map(|(_, part)| part.split('`').step_by(2)).collect();
        for link in
            prose.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                std::fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{link} in {}", path.display());
        }
    }
}
