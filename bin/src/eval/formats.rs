//! An eval's results for programs: JSON and JUnit XML.

use std::time::Duration;

use guildhall::harness::eval::{Run, Tally};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::{Value, json};

use super::{Results, text};
use crate::print::harmless;

/// The first configuration's results, with those of the second under `against`.
pub fn json(results: &Results) -> Value {
    let of_side = |side: usize| {
        let cases = results.cases.iter().map(|case| {
            let Tally { passed, total, .. } = Tally::of(&case.runs[side]);
            json!({"name": case.name, "passed": passed, "total": total, "runs": case.runs[side]})
        });
        let mut report = json!(results.tally(side));
        report["config"] = json!(results.sides[side]);
        report["cases"] = cases.collect();
        report
    };
    let mut report = of_side(0);
    report["complete"] = json!(results.is_complete());
    report["judge"] = json!(results.judge_model);
    if let Some(comparison) = results.comparison() {
        report["against"] = of_side(1);
        report["comparison"] = json!(comparison);
    }
    report
}

/// A suite for each configuration, and a test for each run.
pub fn junit(results: &Results) -> String {
    let mut report = Report::new("guildhall eval");
    for (side, config) in results.sides.iter().enumerate() {
        let mut suite = TestSuite::new(config.as_str());
        for case in &results.cases {
            let is_repeated = results.cases[0].runs[side].len() > 1;
            for (run, round) in case.runs[side].iter().zip(1..) {
                let name = if is_repeated { format!("{} #{round}", case.name) } else { case.name.clone() };
                let mut test = TestCase::new(for_xml(&name), status(run));
                test.set_classname(config.as_str()).set_time(Duration::from_secs_f64(run.spent.seconds));
                suite.add_test_case(test);
            }
        }
        report.add_test_suite(suite);
    }
    report.to_string().unwrap_or_default()
}

fn status(run: &Run) -> TestCaseStatus {
    if run.passed {
        return TestCaseStatus::success();
    }
    let kind = if run.is_cut_off { NonSuccessKind::Error } else { NonSuccessKind::Failure };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(for_xml(&run.failures.join("; "))).set_description(for_xml(&text::details(run)));
    status
}

/// XML has no way to write most control characters, or these two.
fn for_xml(text: &str) -> String {
    harmless(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
