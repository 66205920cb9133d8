//! Measures the figure check.
//!
//! `measure CASES.jsonl [--list]` prints its rates on labelled drafts, one a line: `{"id", "source", "draft", "clean",
//! "unsupported": [span…]}`. `measure --speed` times it on 10 MB of sources and a 50 KB draft.

use std::error::Error;
use std::time::Instant;

use guildhall_evidence::{Figure, Source, check};
use serde::Deserialize;

#[derive(Deserialize)]
struct Case {
    id: String,
    source: String,
    draft: String,
    clean: bool,
    unsupported: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--speed"] => speed(),
        [path] => rates(path, false)?,
        [path, "--list"] => rates(path, true)?,
        _ => return Err("usage: measure CASES.jsonl [--list], or measure --speed".into()),
    }
    Ok(())
}

fn rates(path: &str, lists: bool) -> Result<(), Box<dyn Error>> {
    let cases = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let mut alarms = Vec::new();
    let mut catches = Vec::new();
    for (line, number) in cases.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let case: Case = serde_json::from_str(line).map_err(|error| format!("{path}, line {number}: {error}"))?;
        let report = check(&case.draft, &[Source::text(&case.source)]);
        let mut flagged = report.figures.iter().filter(|figure| figure.trace.is_none());
        let is_hit = flagged.any(|figure| case.clean || is_unsupported(figure, &case));
        if case.clean { &mut alarms } else { &mut catches }.push(is_hit);
        if lists && is_hit == case.clean {
            let outcome = if case.clean { "false alarm" } else { "missed" };
            println!("{outcome} {}: flagged {:?}, labelled {:?}", case.id, report.unverified(), case.unsupported);
        }
    }
    for (name, hits) in
        [("Clean drafts with a flag", alarms), ("Faulty drafts with a flag in a labelled span", catches)]
    {
        let count = hits.iter().filter(|is_hit| **is_hit).count();
        println!("{name}: {count}/{} ({:.1}%)", hits.len(), 100.0 * count as f64 / hits.len().max(1) as f64);
    }
    Ok(())
}

fn is_unsupported(figure: &Figure, case: &Case) -> bool {
    let mut spans = case.unsupported.iter().flat_map(|span| case.draft.match_indices(span.as_str()));
    spans.any(|(start, span)| figure.range.start < start + span.len() && start < figure.range.end)
}

type Line = fn(u64) -> String;

const PROSE: Line = |n| {
    let day = n % 28 + 1;
    let region = n % 97;
    let units = n % 9973;
    let price = n % 999_983;
    format!("On March {day} the team in region {region} said it was early and sold {units} units for ${price}.\n")
};

const SHAPES: [(&str, Line); 12] = [
    ("prose", PROSE),
    ("Chinese", |n| format!("本季度收入{}.{}万元，同比增长百分之十八，共{}家门店。", n % 997, n % 10, n % 9973)),
    ("CSV", |n| {
        format!("store{},2025-{:02}-{:02},{},{}.{}\n", n % 500, n % 12 + 1, n % 28 + 1, n % 9973, n % 99_991, n % 100)
    }),
    ("JSON", |n| {
        format!(r#"{{"id": {}, "stars": {}.5, "hours": {{"Monday": "{}:0-21:0"}}}},"#, n % 999_983, n % 5, n % 12)
    }),
    ("table", |n| format!("| item | {} | {} | {} | {}% |\n", n % 99_991, n % 9973, n % 997, n % 97)),
    ("one long line", |n| PROSE(n).replace(".\n", ", ")),
    ("quotations", |n| format!("She said \"we shipped w{} of them to w{} early\". ", n % 9973, n % 997)),
    ("links", |n| format!("https://example.com/{} ", n % 999_983)),
    ("all digits", |n| n.to_string()),
    ("numbers alone", |n| format!("{} ", n % 99_991)),
    ("single digits", |n| format!("{} ", n % 10)),
    ("repetition", |_| "5% 1-2-".into()),
];

/// Half of each draft has the shape of its sources, and half is prose. The best of three runs is shown.
fn speed() {
    println!("{:14} {:>8} {:>11} {:>15}", "shape", "figures", "one source", "10,000 sources");
    for (name, line) in SHAPES {
        let draft = fill(line, 0, 25_000) + "\n" + &fill(PROSE, 0, 25_000);
        let [(figures, one), (_, many)] = [1, 10_000].map(|count| {
            let texts: Vec<_> = (1..=count).map(|seed| fill(line, seed as u64, 10_000_000 / count)).collect();
            let sources: Vec<_> = texts.iter().map(|text| Source::tool("read_file", "{}", text)).collect();
            let run = |_| {
                let start = Instant::now();
                (check(&draft, &sources).figures.len(), start.elapsed().as_millis())
            };
            (0..3).map(run).min().unwrap_or_default()
        });
        println!("{name:14} {figures:8} {one:8} ms {many:12} ms");
    }
}

fn fill(line: Line, mut seed: u64, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        text += &line(seed >> 24);
    }
    text
}
