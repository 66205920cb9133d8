//! `guildhall test`: runs test files, and reports like any test runner.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use guildhall::harness::TestFile;
use guildhall::{Builder, Error};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use crate::args::Global;
use crate::files::usage;
use crate::setup::Settings;
use crate::{Exit, print};

const OTHER_TOML: [&str; 3] = ["guildhall.toml", "Cargo.toml", "pyproject.toml"];

struct Outcome {
    name: String,
    took: Duration,
    /// How many crashes it survived, or the report.
    result: Result<usize, String>,
}

pub async fn run(global: &Global, paths: Vec<PathBuf>, sweep: bool, junit: Option<PathBuf>) -> Result<Exit, Error> {
    let host = Settings::of(global)?.builder;
    let files = find(paths)?;
    let mut outcomes = Vec::new();
    for path in files {
        let host = host.clone();
        // A harness has a runtime of its own.
        let outcome = tokio::task::spawn_blocking(move || run_file(path, &host, sweep)).await;
        let outcome = outcome
            .map_err(|error| usage(format!("the test runner failed: {error}"), "report it with the test file"))?;
        let verdict = match &outcome.result {
            Ok(0) if sweep => "ok, but not swept: it drops a message, or stores nothing".into(),
            Ok(0) => "ok".into(),
            Ok(crashes) => format!("ok, through {crashes} crashes"),
            Err(_) => "FAILED".into(),
        };
        if !global.json {
            print::out(&format!("test {} ... {verdict}", outcome.name))?;
        }
        outcomes.push(outcome);
    }
    let failures: Vec<_> =
        outcomes.iter().filter_map(|outcome| Some((&outcome.name, outcome.result.as_ref().err()?))).collect();
    if global.json {
        let row = |Outcome { name, result, .. }: &Outcome| json!({"file": name, "ok": result.is_ok(), "report": result.as_ref().err()});
        print::json(&outcomes.iter().map(row).collect::<Vec<_>>())?;
    } else {
        failures.iter().try_for_each(|(name, report)| print::out(&format!("\n---- {name} ----\n{report}")))?;
        print::out(&format!("\n{} passed, {} failed", outcomes.len() - failures.len(), failures.len()))?;
    }
    if let Some(path) = junit {
        let written = std::fs::write(&path, as_junit(&outcomes));
        written.map_err(|error| usage(format!("cannot write {}: {error}", path.display()), "check the folder"))?;
    }
    Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed })
}

/// A folder stands for the TOML files in and below it.
fn find(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let is_story = |file: &Path| {
        file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
            && !OTHER_TOML.iter().any(|name| file.ends_with(name))
    };
    let mut files = Vec::new();
    for path in paths {
        let below = ignore::WalkBuilder::new(&path)
            .sort_by_file_name(Ord::cmp)
            .build()
            .flatten()
            .map(|entry| entry.into_path());
        let found: Vec<PathBuf> = below.filter(|file| file.is_file() && (*file == path || is_story(file))).collect();
        if found.is_empty() {
            return Err(usage(
                format!("there is no test file at {}", path.display()),
                "name a TOML file, or a folder of them",
            ));
        }
        files.extend(found);
    }
    Ok(files)
}

fn run_file(path: PathBuf, host: &Builder, sweep: bool) -> Outcome {
    let began = Instant::now();
    let result = TestFile::load(&path)
        .map_err(|error| error.to_string())
        .and_then(|file| if sweep { file.sweep(host).map(|sweep| sweep.crashes) } else { file.run(host).map(|()| 0) });
    Outcome { name: path.display().to_string(), took: began.elapsed(), result }
}

fn as_junit(outcomes: &[Outcome]) -> String {
    let mut suite = TestSuite::new("guildhall");
    for Outcome { name, took, result } in outcomes {
        let mut status = TestCaseStatus::success();
        if let Err(report) = result {
            status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_message(report.lines().next().unwrap_or_default()).set_description(report.as_str());
        }
        let mut case = TestCase::new(name.as_str(), status);
        case.set_classname("guildhall").set_time(*took);
        suite.add_test_case(case);
    }
    Report::new("guildhall").add_test_suite(suite).to_string().unwrap_or_default()
}
