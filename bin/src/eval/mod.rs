//! `guildhall eval`: runs cases on the real model, and reports each as it ends.

mod formats;
mod text;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clap::Args;
use guildhall::api::GetCosts;
use guildhall::harness::eval::{self, CaseResult, Comparison, EvalFile, Evaluation, Run, Side, Tally};
use guildhall::{CostQuery, Error, Millis};

use crate::args::Global;
use crate::files::usage;
use crate::setup::{CONFIG_FILE, Settings};
use crate::signals::Signals;
use crate::{Exit, print, render, show};

#[derive(Args)]
pub struct Options {
    /// A TOML file of [[cases]]
    file: PathBuf,
    /// Run only this case, or with NAME* those that begin so. It may be given several times
    #[arg(long = "case", value_name = "NAME")]
    cases: Vec<String>,
    /// Run each case this often
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=1000))]
    repeat: u16,
    /// Also run each case under this configuration, and compare the two
    #[arg(long, value_name = "CONFIG")]
    against: Option<PathBuf>,
    /// The model for `judge` [default: the Reviewer's]
    #[arg(long, value_name = "PROVIDER/MODEL")]
    judge: Option<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write each run's journal into this folder, with all that its models saw
    #[arg(long, value_name = "DIR")]
    logs: Option<PathBuf>,
}

/// All that has been run so far.
struct Results {
    /// The names of the configurations.
    sides: Vec<String>,
    judge_model: Option<String>,
    cases: Vec<CaseResult>,
    /// How many runs there are under each configuration once all have ended.
    planned_runs: usize,
}

impl Results {
    fn tally(&self, side: usize) -> Tally {
        Tally::of(self.cases.iter().flat_map(|case| &case.runs[side]))
    }

    fn is_complete(&self) -> bool {
        (0..self.sides.len()).all(|side| self.tally(side).total == self.planned_runs)
    }

    fn comparison(&self) -> Option<Comparison> {
        (self.sides.len() > 1).then(|| Comparison::of(&self.cases))
    }
}

/// The configuration that the global flags name.
pub fn side(global: &Global) -> Result<Side, Error> {
    let Settings { builder, data_dir } = Settings::of(global)?;
    let name = global.config.as_deref().unwrap_or(Path::new(CONFIG_FILE)).display().to_string();
    Ok(Side { name, builder, data_dir })
}

pub async fn run(global: &Global, options: Options) -> Result<Exit, Error> {
    if global.url.as_ref().is_some_and(|url| !url.is_empty()) {
        print::note("An eval runs here, under the configuration here, and not on the daemon at --url.");
    }
    let global = &Global { url: None, ..global.clone() };
    let mut file = EvalFile::load(&options.file)?;
    file.choose(&options.cases);
    options.junit.as_deref().map_or(Ok(()), check_replaceable)?;
    let mut sides = vec![side(global)?];
    if let Some(config) = &options.against {
        let mut other = side(&Global { config: Some(config.clone()), ..global.clone() })?;
        if other.name == sides[0].name {
            other.name += " again";
        }
        sides.push(other);
    }
    let usd_left_today = match eval::daily_cap(&sides) {
        Some(cap) => Some(cap - usd_spent_today(global).await?),
        None => None,
    };
    let outputs = options.junit.iter().chain(&options.logs).cloned().collect();
    let settings =
        eval::Options { judge_model: options.judge.clone(), patience: global.patience(), usd_left_today, outputs };

    let mut signals = Signals::catch()?;
    let starting = Box::pin(async { Ok(Evaluation::start(&file, &sides, settings).await) });
    let evaluation = match signals.unless_sent(starting).await? {
        Some(Ok(evaluation)) => evaluation,
        Some(Err(faults)) => {
            faults.iter().for_each(|fault| _ = print::error(fault));
            return Ok(Exit::Usage);
        }
        None => return Ok(Exit::Interrupted),
    };
    let mut results = Results {
        sides: sides.into_iter().map(|side| side.name).collect(),
        judge_model: evaluation.judge_model(),
        cases: Vec::new(),
        planned_runs: file.cases().len() * usize::from(options.repeat),
    };
    let ran = signals.unless_sent(Box::pin(run_cases(global, &options, &file, &evaluation, &mut results))).await;
    evaluation.end().await;

    if global.json {
        print::json(&formats::json(&results))?;
    } else if !results.cases.is_empty() {
        print::out(&text::summary(&results))?;
    }
    let has_failure = results.cases.iter().flat_map(|case| &case.runs).flatten().any(|run| !run.passed);
    Ok(match ran? {
        None => Exit::Interrupted,
        Some(()) if has_failure => Exit::Failed,
        Some(()) => Exit::Done,
    })
}

/// What the real tasks have spent of the daily cap. Whoever holds the store answers.
async fn usd_spent_today(global: &Global) -> Result<f64, Error> {
    let today = Millis::from(SystemTime::now()).utc_date().to_string();
    let costs = Box::pin(show::call(global, GetCosts(CostQuery::default().since(today)))).await?;
    Ok(costs.reply.total.spent.dollars())
}

/// Runs go one at a time, so that their times can be compared.
async fn run_cases(
    global: &Global,
    options: &Options,
    file: &EvalFile,
    evaluation: &Evaluation,
    results: &mut Results,
) -> Result<(), Error> {
    // A place that cannot be written to shows before any model is paid.
    save_junit(options, results)?;
    if let Some(folder) = &options.logs {
        std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
    }
    let side_count = results.sides.len();
    for (index, case) in file.cases().iter().enumerate() {
        for round in 0..usize::from(options.repeat) {
            // The sides take turns at going first, since the second may find its prompt in the provider's cache.
            for side in (0..side_count).map(|turn| (turn + index + round) % side_count) {
                let mut run = Box::pin(evaluation.run(side, case)).await?;
                let label = text::label(&case.name, results, side, (options.repeat > 1).then_some(round + 1));
                let report = text::run(&label, &run);
                if global.json {
                    print::note(&report);
                } else {
                    print::out(&format!("{}\n", print::harmless(&report)))?;
                }
                let journal = std::mem::take(&mut run.journal);
                if results.cases.len() == index {
                    let runs = (0..side_count).map(|_| Vec::<Run>::new()).collect();
                    results.cases.push(CaseResult { name: case.name.clone(), runs });
                }
                results.cases[index].runs[side].push(run);
                save_junit(options, results)?;
                if let Some(folder) = &options.logs {
                    let events: Vec<String> = journal.iter().map(|event| render::event(event, true)).collect();
                    let log = print::harmless(&format!("{report}\n\n{}\n", events.join("\n")));
                    save(&folder.join(log_name(index, &case.name, side, round)), &log)?;
                }
            }
        }
    }
    Ok(())
}

/// Such as `03-total_spent-against-2.log`. The number keeps apart two names that differ only in their signs.
fn log_name(index: usize, case: &str, side: usize, round: usize) -> String {
    let is_safe = |sign: char| sign.is_alphanumeric() || sign == '-';
    let name: String = case.chars().take(50).map(|sign| if is_safe(sign) { sign } else { '_' }).collect();
    format!("{:02}-{name}{}-{}.log", index + 1, if side == 0 { "" } else { "-against" }, round + 1)
}

/// A report replaces only an earlier report, and never the eval file or another of the user's.
fn check_replaceable(junit: &Path) -> Result<(), Error> {
    let holds_other_data =
        |bytes: Vec<u8>| !bytes.is_empty() && !String::from_utf8_lossy(&bytes).contains("<testsuite");
    if junit.is_file() && std::fs::read(junit).is_ok_and(holds_other_data) {
        let message = format!("--junit would overwrite {}, which is no JUnit report", junit.display());
        return Err(usage(message, "name another file, such as report.xml"));
    }
    Ok(())
}

fn save_junit(options: &Options, results: &Results) -> Result<(), Error> {
    options.junit.as_ref().map_or(Ok(()), |path| save(path, &formats::junit(results)))
}

fn save(path: &Path, text: &str) -> Result<(), Error> {
    std::fs::write(path, text).map_err(|error| unwritable(path, &error))
}

fn unwritable(path: &Path, error: &std::io::Error) -> Error {
    usage(format!("cannot write {}: {error}", path.display()), "check the folder")
}
