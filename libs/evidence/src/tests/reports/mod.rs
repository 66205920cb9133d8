//! Whole reports over query results, as a strong model writes them.
//!
//! `{right¦wrong}` marks a place for a planted error. The right report must have no flag, and each error, planted on
//! its own, must bring a flag on its line.

mod budgets;
mod sales;
mod services;

use crate::{Source, check};

fn query<'a>(arguments: &'a str, result: &'a str) -> Source<'a> {
    Source::tool("sql_query", arguments, result)
}

/// The report with the error at the place `planted`, if any, and where that place begins.
fn write(template: &str, planted: Option<usize>) -> (String, usize) {
    let mut parts = template.split('{');
    let mut report = parts.next().unwrap().to_owned();
    let mut place = 0;
    for (at, part) in parts.enumerate() {
        let (choices, rest) = part.split_once('}').unwrap();
        let (right, wrong) = choices.split_once('¦').unwrap();
        if planted == Some(at) {
            place = report.len();
        }
        report += if planted == Some(at) { wrong } else { right };
        report += rest;
    }
    (report, place)
}

#[track_caller]
fn assert_report(sources: &[Source], template: &str) {
    let flags = |report: &str| {
        let untraced = check(report, sources).figures.into_iter().filter(|figure| figure.trace.is_none());
        untraced.map(|figure| (report[..figure.range.start].matches('\n').count(), figure)).collect::<Vec<_>>()
    };
    let (right, _) = write(template, None);
    let mut faults = String::new();
    for (line, figure) in flags(&right) {
        let line = right.lines().nth(line).unwrap();
        faults += &format!("\nflagged {} ({:?}) in: {line}", figure.text, figure.contradiction);
    }
    for planted in 0..template.matches('{').count() {
        let (wrong, place) = write(template, Some(planted));
        let own_line = wrong[..place].matches('\n').count();
        if flags(&wrong).iter().all(|(line, _)| *line != own_line) {
            faults += &format!("\nmissed: {}", wrong[place..].lines().next().unwrap());
        }
    }
    assert!(faults.is_empty(), "{faults}");
}
