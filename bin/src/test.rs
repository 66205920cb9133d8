//! `guildhall test`: runs test files, and reports like any test runner.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use guildhall::harness::TestFile;
use guildhall::{Builder, Error};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use crate::args::Global;
use crate::files::usage;
use crate::setup::Settings;
use crate::{Exit, print};

struct Outcome {
    name: String,
    took: Duration,
    /// How many crashes it survived, or the report.
    result: Result<usize, String>,
}

pub async fn run(global: &Global, paths: Vec<PathBuf>, sweep: bool, junit: Option<PathBuf>) -> Result<Exit, Error> {
    let (host, files) = (Settings::of(global)?.builder, find(paths)?);
    let mut outcomes = Vec::new();
    for path in files {
        let host = host.clone();
        // A harness has a runtime of its own.
        let outcome = tokio::task::spawn_blocking(move || run_file(path, &host, sweep)).await;
        let outcome = outcome
            .map_err(|error| usage(format!("the test runner failed: {error}"), "report it with the test file"))?;
        let verdict = match &outcome.result {
            Ok(0) => "ok".into(),
            Ok(crashes) => format!("ok, through {crashes} crashes"),
            Err(_) => "FAILED".into(),
        };
        if !global.json {
            print::out(&format!("test {} ... {verdict}", outcome.name))?;
        }
        outcomes.push(outcome);
    }
    if let Some(path) = junit {
        let written = std::fs::write(&path, as_junit(&outcomes));
        written.map_err(|error| usage(format!("cannot write {}: {error}", path.display()), "check the folder"))?;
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
    Ok(if failures.is_empty() { Exit::Done } else { Exit::Failed })
}

/// A folder stands for the TOML files in it.
fn find(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in paths {
        let mut found: Vec<PathBuf> = match path.read_dir() {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(_) if path.exists() => {
                files.push(path);
                continue;
            }
            Err(_) => Vec::new(),
        };
        found.retain(|file| {
            file.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml")) && !file.ends_with("guildhall.toml")
        });
        if found.is_empty() {
            return Err(usage(
                format!("there is no test file at {}", path.display()),
                "name a TOML file, or a folder of them",
            ));
        }
        found.sort();
        files.extend(found);
    }
    Ok(files)
}

fn run_file(path: PathBuf, host: &Builder, sweep: bool) -> Outcome {
    let began = Instant::now();
    let result = TestFile::load(&path).map_err(|error| error.to_string()).and_then(|file| match sweep {
        true => file.sweep(host).map(|sweep| sweep.crashes),
        false => file.run(host).map(|()| 0),
    });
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
