//! Measures the figure check.
//!
//! `measure CASES.jsonl [--list]` prints its rates on labelled drafts, one a line: `{"id", "source", "draft", "clean",
//! "unsupported": [span…]}`. With `kind` the rates are given for each kind, with `at` the spans are ranges of
//! characters, and with `twin_of` a catch is also counted only where the clean twin had no flag.
//!
//! `measure --speed` times it on 10 MB of sources and a 50 KB draft, and on a table of 100,000 rows.

use std::collections::{BTreeMap, BTreeSet, HashMap};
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
    kind: Option<String>,
    /// Where the unsupported spans are, in characters.
    at: Option<Vec<(usize, usize)>>,
    /// The clean draft that this one was made from.
    twin_of: Option<String>,
}

#[derive(Default)]
struct Tally {
    drafts: usize,
    flagged: usize,
    /// The faulty drafts whose clean twins had no flag.
    pairs: usize,
    pairs_flagged: usize,
    /// The drafts in which a flag that counts names what the source has instead.
    contradicted: usize,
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
    let mut tallies = BTreeMap::<_, Tally>::new();
    let mut hits = HashMap::new();
    for (line, number) in cases.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let case: Case = serde_json::from_str(line).map_err(|error| format!("{path}, line {number}: {error}"))?;
        let report = check(&case.draft, &[Source::text(&case.source)]);
        let counts = |figure: &&Figure| figure.trace.is_none() && (case.clean || is_unsupported(figure, &case));
        let flagged: Vec<_> = report.figures.iter().filter(counts).collect();
        let is_hit = !flagged.is_empty();
        let is_paired = case.twin_of.as_ref().is_some_and(|twin| hits.get(twin) == Some(&false));
        for kind in [case.kind.clone(), None].into_iter().collect::<BTreeSet<_>>() {
            let tally = tallies.entry((!case.clean, kind.is_none(), kind)).or_default();
            tally.drafts += 1;
            tally.flagged += usize::from(is_hit);
            tally.pairs += usize::from(is_paired);
            tally.pairs_flagged += usize::from(is_paired && is_hit);
            tally.contradicted += usize::from(flagged.iter().any(|figure| figure.contradiction.is_some()));
        }
        if lists && is_hit == case.clean {
            let outcome = if case.clean { "false alarm" } else { "missed" };
            println!("{outcome} {}: flagged {:?}, labelled {:?}", case.id, report.unverified(), case.unsupported);
        }
        hits.insert(case.id, is_hit);
    }
    println!("| Drafts | Kind | Flagged | Paired | Contradicted |\n|---|---|---|---|---|");
    for ((is_faulty, _, kind), tally) in tallies {
        let drafts = if is_faulty { "faulty" } else { "clean" };
        let kind = kind.as_deref().unwrap_or("ALL");
        let flagged = rate(tally.flagged, tally.drafts);
        let paired = rate(tally.pairs_flagged, tally.pairs);
        println!("| {drafts} | {kind} | {flagged} | {paired} | {} |", tally.contradicted);
    }
    Ok(())
}

fn rate(count: usize, total: usize) -> String {
    if total == 0 { String::new() } else { format!("{count}/{total} = {:.1}%", 100.0 * count as f64 / total as f64) }
}

fn is_unsupported(figure: &Figure, case: &Case) -> bool {
    let overlaps = |start: usize, end: usize| figure.range.start < end && start < figure.range.end;
    let byte = |characters: usize| case.draft.char_indices().nth(characters).map_or(case.draft.len(), |(at, _)| at);
    match &case.at {
        Some(spans) => spans.iter().any(|&(start, end)| overlaps(byte(start), byte(end))),
        None => {
            let mut spans = case.unsupported.iter().flat_map(|span| case.draft.match_indices(span.as_str()));
            spans.any(|(start, span)| overlaps(start, start + span.len()))
        }
    }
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
    for shops in [100_000, 2_000, 50] {
        large_table(shops);
    }
}

/// A result of 100,000 rows, with a row for each shop and day, against a table of 2,000 of them with a wrong column.
fn large_table(shops: u64) {
    let row = |n: u64, error: u64| {
        let day = n / shops;
        let date = format!("{}-{:02}-{:02}", 2020 + day / 336, day / 28 % 12 + 1, day % 28 + 1);
        format!(
            "| Shop {} | {date} | {} | {} | {} |\n",
            n % shops,
            n * 7919 % 99_991,
            n * 104_729 % 99_989 + error,
            n % 97
        )
    };
    let header = "| shop | day | sales | target | orders |\n|---|---|---|---|---|\n".to_owned();
    let result: String = std::iter::once(header.clone()).chain((0..100_000).map(|n| row(n, 0))).collect();
    let draft: String = std::iter::once(header).chain((0..2_000).map(|n| row(n * 47, 1))).collect();
    let start = Instant::now();
    let report = check(&draft, &[Source::tool("sql_query", r#"{"sql": "SELECT * FROM sales"}"#, &result)]);
    let time = start.elapsed().as_millis();
    let flagged = report.figures.iter().filter(|figure| figure.trace.is_none()).count();
    println!("100,000 rows of {shops} shops: {} figures, {flagged} flagged, {time} ms", report.figures.len());
}

fn fill(line: Line, mut seed: u64, bytes: usize) -> String {
    let mut text = String::new();
    while text.len() < bytes {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        text += &line(seed >> 24);
    }
    text
}
