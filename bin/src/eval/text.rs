//! An eval's results for people.

use guildhall::harness::eval::{Comparison, Difference, Run, Spent, Tally, Verdict};
use guildhall_protocol::text::head_and_tail;

use super::Results;
use crate::render::{aligned, count, indented, some};

/// `--json` and `--logs` have the whole deliverable, and the whole trail.
const SHOWN_BYTES: usize = 4_000;

pub fn label(case: &str, results: &Results, side: usize, round: Option<usize>) -> String {
    let round = round.map(|round| format!(" #{round}")).unwrap_or_default();
    let config = if results.sides.len() > 1 { format!(" under {}", results.sides[side]) } else { String::new() };
    format!("{case}{round}{config}")
}

/// A line for the run, and its details if it failed.
pub fn run(label: &str, run: &Run) -> String {
    let verdict = if run.passed { "ok" } else { "FAILED" };
    let mut text = format!("case {label} ... {verdict} ({})", spending(&run.spent));
    if !run.tools_not_run.is_empty() {
        text += &format!("; not run: {}", Vec::from_iter(run.tools_not_run.iter().cloned()).join(", "));
    }
    if run.passed { text } else { format!("{text}\n{}", indented(&details(run))) }
}

/// Why the run failed, what it delivered and what it did.
pub fn details(run: &Run) -> String {
    let block = |heading: &str, text: &str| format!("── {heading}\n{}", indented(&head_and_tail(text, SHOWN_BYTES)));
    let mut parts = run.failures.clone();
    parts.extend(run.deliverable.as_ref().map(|text| block("what it wrote", text)));
    if !run.trail.is_empty() {
        parts.push(block("what it did", &run.trail.join("\n")));
    }
    parts.join("\n")
}

fn spending(spent: &Spent) -> String {
    let mut parts = vec![seconds(spent), some(spent.tokens(), "token")];
    parts.extend((f64::from(spent.cost_usd) > 0.0).then(|| dollars(spent)));
    parts.join(", ")
}

fn seconds(spent: &Spent) -> String {
    format!("{:.1} s", spent.seconds)
}

fn dollars(spent: &Spent) -> String {
    format!("${:.4}", f64::from(spent.cost_usd))
}

pub fn summary(results: &Results) -> String {
    let mut lines = vec![String::new()];
    let comparison = results.comparison();
    if comparison.is_some() {
        lines.extend([table(results), String::new()]);
    }
    let mut judging = Spent::default();
    for (side, config) in results.sides.iter().enumerate() {
        let tally = results.tally(side);
        judging += tally.judging;
        let config = if comparison.is_some() { format!("{config}: ") } else { String::new() };
        let Spent { model_calls, input_tokens, output_tokens, .. } = tally.spent;
        lines.push(format!(
            "{config}{} of {} passed ({}; {}, {} tokens in, {} out)",
            tally.passed,
            tally.total,
            spending(&tally.spent),
            some(model_calls, "model call"),
            count(input_tokens),
            count(output_tokens),
        ));
        let failed = results.cases.iter().filter(|case| case.runs[side].iter().any(|run| !run.passed));
        let failed: Vec<&str> = failed.map(|case| case.name.as_str()).collect();
        if !failed.is_empty() && comparison.is_none() {
            lines.push(format!("Failed: {}", failed.join(", ")));
        }
    }
    if let Some(model) = results.judge_model.as_ref().filter(|_| judging.model_calls > 0) {
        lines.push(format!("The judge, {model}, took a further {}.", spending(&judging)));
    }
    if !results.is_complete() {
        lines.push(format!("The eval stopped before its {} had ended.", some(results.planned_runs as u64, "run")));
    }
    if let Some(comparison) = &comparison {
        lines.push(String::new());
        lines.extend(verdicts(results, comparison));
    }
    lines.join("\n")
}

/// A row for each case. Each cell has the first configuration's value, and then the second's.
fn table(results: &Results) -> String {
    let header = ["case", "passed", "cost", "tokens", "time"].map(String::from).to_vec();
    let rows = results.cases.iter().map(|case| {
        let cell = |show: fn(&Tally) -> String| {
            case.runs.iter().map(|runs| show(&Tally::of(runs))).collect::<Vec<_>>().join(" → ")
        };
        vec![
            case.name.clone(),
            cell(|tally| format!("{}/{}", tally.passed, tally.total)),
            cell(|tally| if tally.spent.is_unpriced { "?".into() } else { dollars(&tally.spent) }),
            cell(|tally| count(tally.spent.tokens())),
            cell(|tally| seconds(&tally.spent)),
        ]
    });
    format!("{}\n{}", results.sides.join(" → "), aligned(&Vec::from_iter([header].into_iter().chain(rows)), 1))
}

fn verdicts(results: &Results, comparison: &Comparison) -> Vec<String> {
    let [first, second] = [&results.sides[0], &results.sides[1]];
    let Comparison { cases, passes, cost, tokens, time } = comparison;
    let Difference { better, worse, .. } = passes;
    let split = format!("worse on {worse} of {}, and better on {better}", some(*cases as u64, "case"));
    let mut lines = vec![match passes.verdict {
        _ if *cases == 0 => "No case has an answer under both configurations, so nothing can be compared.".into(),
        _ if better + worse == 0 => format!("{second} and {first} passed equally often on every case."),
        Verdict::Worse => format!("{second} is clearly worse than {first}: it did {split}. {}", chance(passes)),
        Verdict::Better => format!("{second} is clearly better than {first}: it did {split}. {}", chance(passes)),
        Verdict::CouldBeChance => format!("{second} did {split}. {}", chance(passes)),
    }];
    if (1..Comparison::FEWEST_CASES).contains(&(better + worse)) {
        lines.push(format!(
            "It takes {} cases that differ to rule chance out, so this does not show that the two are equally good.",
            Comparison::FEWEST_CASES
        ));
    }
    if cost.is_none() {
        lines.push("Cost is not compared, since a model has no price in [models].".into());
    }
    let by_cost = cost.iter().map(|cost| (cost, "cost less", "more"));
    for (difference, less, more) in
        by_cost.chain([(tokens, "used fewer tokens", "more"), (time, "was faster", "slower")])
    {
        let Difference { better, worse, .. } = difference;
        if better + worse > 0 {
            let cases = some(*better as u64, "case");
            lines.push(format!("It {less} on {cases}, and {more} on {worse}. {}", chance(difference)));
        }
    }
    let cut_off = results.cases.iter().flat_map(|case| &case.runs).flatten().filter(|run| run.is_cut_off).count();
    if cut_off > 0 {
        lines.push(format!("Left out: {} that a provider or the daily cap cut off.", some(cut_off as u64, "run")));
    }
    lines
}

fn chance(difference: &Difference) -> String {
    let p = if difference.p_value < 0.001 { "p < 0.001".into() } else { format!("p = {:.3}", difference.p_value) };
    match difference.verdict {
        Verdict::CouldBeChance => format!("That could be chance ({p})."),
        Verdict::Better | Verdict::Worse => format!("That is unlikely to be chance ({p})."),
    }
}
