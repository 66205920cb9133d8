//! Holding what a document names against what is so. No command that it names is run.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use guildhall_protocol::State;
use guildhall_protocol::text::excerpt;
use guildhall_protocol::words::{holds, plain};
use guildhall_tools::Workspace;
use regex::Regex;

use crate::documents::in_files;
use crate::hand_over::standing;
use crate::runtime::TaskStore;
use crate::survey::IDS;

/// The most claims of each kind that are checked in one document.
const MOST_CHECKED: usize = 200;
const MOST_LISTED_FILES: usize = 5_000;
const OPEN: &str =
    "waits waiting running pending unfinished open blocked needs approve decide resume 等待 待审 进行中 未完成 运行中";
const DONE: &str = "completed complete done finished delivered 已完成 完成了";
const FAILED: &str = "failed fails retry 失败";
const RUNS: &str = "run runs running execute command with via 运行 执行 命令";
const MAKES: &str = "create write make generate produce save 创建 新建 生成 写";
const SHELL_WORDS: &str = "cd export source set if for while echo then do done fi";

static FILES: LazyLock<Regex> = LazyLock::new(|| {
    let ends = "md|txt|csv|tsv|xlsx?|docx|pdf|json|toml|ya?ml|sql|sh|py|rs|go|java|ts|html|log|db|ini|cfg";
    let web = r"(?:[a-z]+://|[\w.-]+\.(?:com|org|net|io|dev|cn|uk|de)/)\S+";
    // Chinese has no spaces, so there only a code span shows where a name begins.
    Regex::new(&format!(
        r"{web}|`(?<spanned>[^`\s]+(?:\.(?:{ends})|/))`|(?<bare>[\w./~*<>{{}}$\-&&[:ascii:]]+\.(?:{ends}))(?-u:\b)"
    ))
    .expect("a constant")
});

#[derive(Default)]
pub struct Claims {
    pub sound: usize,
    pub stale: Vec<String>,
}

fn says(line: &str, words: &str) -> bool {
    words.split(' ').any(|word| holds(line, word))
}

fn clauses(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\n', ';', '；', '。']).flat_map(|line| line.split(". "))
}

pub async fn check_claims(store: &dyn TaskStore, workspace: &Path, text: &str) -> Claims {
    let mut checked = check_tasks_named(store, workspace, text).await;
    let commands = commands(text);
    let text = text.to_owned();
    let scenarios = commands.iter().flat_map(|words| words.windows(2)).filter(|pair| pair[0] == "--scenario");
    for name in scenarios.map(|pair| &pair[1]).filter(|name| name.starts_with(char::is_lowercase)) {
        checked.push(store.config().catalogue.info(name).map(drop).map_err(|fault| fault.message().to_owned()));
    }
    let look = move |files: &Workspace| Ok([check_files(files, &text), check_programs(files, &commands)].concat());
    checked.extend(in_files(store, workspace, look).await.unwrap_or_default());
    let sound = checked.iter().flatten().count();
    let mut seen = BTreeSet::new();
    Claims {
        sound,
        stale: checked.into_iter().filter_map(Result::err).filter(|stale| seen.insert(stale.clone())).collect(),
    }
}

async fn check_tasks_named(store: &dyn TaskStore, workspace: &Path, text: &str) -> Vec<Result<(), String>> {
    let mut checked = Vec::new();
    let named = |line: &str| -> Vec<_> {
        let named = IDS
            .captures_iter(line)
            .map(|id| (id["task"].to_lowercase(), id.name("gate").and_then(|gate| gate.as_str().parse::<u32>().ok())));
        named.map(|(id, gate)| (plain(line), id, gate)).collect()
    };
    for (line, id, gate) in clauses(text).flat_map(named).take(MOST_CHECKED).collect::<Vec<_>>() {
        let task = async { store.journal(store.task_named(&id).await.ok()?).await.ok()? }.await;
        let Some(task) = task.filter(|task| task.submission.first_workspace() == workspace).map(|task| task.view)
        else {
            // Eight hex digits may as well be a commit, or a date.
            let is_one = ["task", "task:", "gate", "gate:", "任务", "show", "retry", "resume", "approve"]
                .iter()
                .any(|word| line.replace(['`', ' '], "").contains(&format!("{word}{id}")));
            if is_one {
                checked.push(Err(format!("there is no task {id} in this workspace")));
            }
            continue;
        };
        let really = if task.state.has_ended() {
            format!("task {id} is {}", task.state)
        } else {
            standing(&task).replacen('T', "t", 1)
        };
        let is_negated = says(&line, "not isn't hasn't 没有 尚未");
        let claimed = [
            (OPEN, !task.state.has_ended()),
            (DONE, task.state == State::Completed),
            (FAILED, task.state == State::Failed),
        ];
        let claimed: Vec<bool> = claimed
            .into_iter()
            .filter(|(words, _)| !is_negated && says(&line, words))
            .map(|(_, is_so)| is_so)
            .collect();
        checked.push(match gate {
            Some(number) if task.gates.iter().any(|gate| gate.id.number() == number) => Ok(()),
            Some(number) if says(&line, OPEN) || !says(&line, "approved rejected decided 已") => {
                Err(format!("gate {id}.{number} is not open: {really}"))
            }
            None if !claimed.is_empty() && !claimed.contains(&true) => {
                Err(format!("it says “{}”, but {really}", excerpt(line.trim_start_matches(['-', ' ']), 100)))
            }
            _ => Ok(()),
        });
    }
    checked
}

fn check_files(files: &Workspace, text: &str) -> Vec<Result<(), String>> {
    // A file that is yet to be made is not missing.
    let clauses = clauses(text).flat_map(|clause| clause.split('，'));
    let found = clauses.filter(|clause| !says(&plain(clause), MAKES)).flat_map(|clause| FILES.captures_iter(clause));
    let named = found.filter_map(|found| Some(found.name("spanned").or(found.name("bare"))?.as_str()));
    let named: BTreeSet<&str> =
        named.filter(|name| !name.contains(['*', '<', '>', '{', '}', '$', '~'])).take(MOST_CHECKED).collect();
    let listed = LazyLock::new(|| files.files("", MOST_LISTED_FILES).unwrap_or_default().0);
    // Of a name with spaces, only the last word is found.
    let is_it = |file: &String, name: &str| {
        file.strip_suffix(name).is_some_and(|start| start.is_empty() || start.ends_with(['/', ' ']))
    };
    let check = |name: &str| {
        if files.has(name)? || listed.iter().any(|file| is_it(file, name)) {
            Some(Ok(()))
        } else {
            Some(Err(format!("`{name}` is not in the workspace")))
        }
    };
    named.into_iter().filter_map(check).collect()
}

/// Word by word: the lines of shell blocks, and the code spans of lines that speak of running something.
fn commands(text: &str) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut block = None;
    let mut is_continued = false;
    for line in text.lines().map(str::trim) {
        match (line.strip_prefix("```"), block) {
            (Some(language), None) => block = Some(["sh", "bash", "shell", "zsh"].contains(&language)),
            (Some(_), Some(_)) => block = None,
            (None, Some(is_shell)) => {
                if is_shell && !is_continued {
                    commands.push(line.trim_start_matches("$ "));
                }
            }
            (None, None) => {
                let is_one = |span: &&str| {
                    span.starts_with("guildhall ")
                        || span.starts_with("./")
                        || plain(line).contains(&format!("run `{span}`"))
                        || span.contains(' ') && (span.contains(" -") || says(&plain(line), RUNS))
                };
                commands.extend(line.split('`').skip(1).step_by(2).filter(is_one));
            }
        }
        is_continued = line.ends_with('\\');
    }
    commands
        .into_iter()
        .take(MOST_CHECKED)
        .map(|command| command.split_whitespace().map(Into::into).collect())
        .collect()
}

fn check_programs(files: &Workspace, commands: &[Vec<String>]) -> Vec<Result<(), String>> {
    let is_program = |word: &&String| {
        word.chars().all(|sign| sign.is_ascii_lowercase() || sign.is_ascii_digit() || "._-/".contains(sign))
            && !word.starts_with('-')
            && !SHELL_WORDS.split(' ').any(|own| own == *word)
    };
    let commands = commands.iter().filter(|words| files.has(&words.join(" ")) != Some(true));
    let programs: BTreeSet<&String> = commands.filter_map(|words| words.first()).filter(is_program).collect();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let check = |program: &String| {
        if program.contains('/') {
            Some(files.has(program)?.then_some(()).ok_or(format!("`{program}` is not in the workspace")))
        } else if program == "guildhall" || std::env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
            Some(Ok(()))
        } else {
            Some(Err(format!("the program `{program}` is not installed")))
        }
    };
    programs.into_iter().filter_map(check).collect()
}
