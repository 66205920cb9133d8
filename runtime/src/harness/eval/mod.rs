//! Evals: cases with known answers, run on the real model.
//!
//! Invariant: an eval changes nothing. Its tasks live in stores in memory, no tool runs unless it only reads, and
//! nothing is published or notified. Every run ends without a person.

mod attending;
mod case_form;
mod checks;
mod comparison;
mod delivered;
mod export;
mod file;
mod judge;
mod results;
mod team;
mod written;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use guildhall_config::{NewTask, resolve};
use guildhall_protocol::Error;

pub use comparison::{Comparison, Difference, Verdict};
pub use export::as_case;
pub use file::{Case, EvalFile};
pub use results::{CaseResult, Run, Spent, Tally};

use crate::hall::Builder;
use attending::{Attended, Ending};
use team::Team;

/// One configuration under evaluation.
#[derive(Clone)]
pub struct Side {
    pub name: String,
    pub builder: Builder,
    /// Where it keeps its real tasks. An eval uses only the caches in it, if it exists.
    pub data_dir: PathBuf,
}

impl Side {
    /// The workspace of a task that names none.
    pub fn usual_workspace(&self) -> Result<PathBuf, Error> {
        guildhall_config::workspace(&self.builder.unresolved())
    }
}

pub struct Options {
    /// The model that judges. The default is the Reviewer's, in the first configuration.
    pub judge_model: Option<String>,
    /// How long a run waits out a provider's outage.
    pub patience: Duration,
    /// What is left of today's cap on money, for all runs and their judge together.
    pub usd_left_today: Option<f64>,
    /// The files and folders that the results are written to. File tools cannot see them.
    pub outputs: Vec<PathBuf>,
}

/// The running teams of an eval: one for each configuration, and one judge for them all.
pub struct Evaluation {
    teams: Vec<Team>,
    judge: Option<Team>,
    options: Options,
}

/// The lowest `max_daily_usd` of these configurations.
pub fn daily_cap(sides: &[Side]) -> Option<f64> {
    sides.iter().filter_map(|side| resolve(&side.builder.unresolved()).ok()?.daily_cap).reduce(f64::min)
}

/// The canonical path that `path` has, or will have once it is made.
fn canonical(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors().find_map(|above| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?)))
}

impl Evaluation {
    /// Starts the teams, and calls no model. The errors are all the reasons why a chosen case could not begin.
    pub async fn start(file: &EvalFile, sides: &[Side], options: Options) -> Result<Self, Vec<Error>> {
        let mut evaluation = Self { teams: Vec::new(), judge: None, options };
        let opened = Box::pin(evaluation.open_teams(file, sides)).await;
        let mut faults = file.faults().to_vec();
        faults.extend(opened.err());
        for (team, side) in evaluation.teams.iter().zip(sides) {
            let under = (sides.len() > 1).then_some(side.name.as_str());
            faults.extend(file.faults_under(&team.config(), under));
        }
        if faults.is_empty() {
            return Ok(evaluation);
        }
        evaluation.end().await;
        let mut distinct = Vec::new();
        for fault in faults {
            if !distinct.contains(&fault) {
                distinct.push(fault);
            }
        }
        Err(distinct)
    }

    async fn open_teams(&mut self, file: &EvalFile, sides: &[Side]) -> Result<(), Error> {
        // A model that searches the workspace must not find the answers.
        let closed = sides.iter().map(|side| side.data_dir.as_path()).chain([file.path()]);
        let closed = closed.chain(self.options.outputs.iter().map(PathBuf::as_path));
        let closed: Vec<PathBuf> = closed.filter_map(canonical).collect();
        for side in sides {
            let mut builder = side.builder.clone();
            builder.given.scenarios.extend(file.scenarios().clone());
            builder.given.data_dir = std::path::absolute(&side.data_dir).ok();
            self.teams.push(Team::open(builder, closed.clone()).await?);
        }
        if let (Some(first), Some(team)) = (sides.first(), self.teams.first())
            && file.cases().iter().any(|case| !case.checks.judged.is_empty())
        {
            let builder = judge::builder(&first.builder, &team.config(), self.options.judge_model.as_deref())?;
            let judge = Team::open(builder, closed).await.map_err(|error| error.within("the judge"))?;
            let config = self.judge.insert(judge).config();
            let ready = config.catalogue.get(Some(judge::SCENARIO))?.check_ready(&config.no_key.lock());
            ready.map_err(|error| Error::config(format!("the judge: {}", error.message()), judge::HOW_TO_NAME))?;
        }
        Ok(())
    }

    /// The model that judges, if a case needs one.
    pub fn judge_model(&self) -> Option<String> {
        self.judge.as_ref()?.config().catalogue.get(Some(judge::SCENARIO)).ok()?.models().next().cloned()
    }

    /// Runs `case` once under the configuration with this index. An error would meet every later run too.
    pub async fn run(&self, side: usize, case: &Case) -> Result<Run, Error> {
        let team = self.teams.get(side).ok_or_else(|| Error::invalid("there is no such configuration", "give one"))?;
        let began = Instant::now();
        let attended = self.attend(team, case.task()?, &case.answers).await?;
        let mut run = Run::of(&attended, began.elapsed());
        if let Ending::Delivered(deliverable) = &attended.ending {
            run.failures = case.checks.failures(deliverable);
            // A run that has failed is not worth a judge's fee.
            let statements = if run.failures.is_empty() { case.checks.judged.as_slice() } else { &[] };
            for statement in statements {
                self.judge(&mut run, &attended.goal, statement, &deliverable.whole()).await?;
            }
        }
        run.passed = run.failures.is_empty();
        Ok(run)
    }

    async fn judge(&self, run: &mut Run, goal: &str, statement: &str, deliverable: &str) -> Result<(), Error> {
        let Some(judge) = &self.judge else { return Err(Error::config("there is no judge", judge::HOW_TO_NAME)) };
        let began = Instant::now();
        match self.attend(judge, judge::task(goal, statement, deliverable), &[]).await {
            Ok(attended) => {
                run.judging += Spent::of(&attended, began.elapsed());
                run.failures.extend(judge::failure(statement, &attended.ending));
                run.is_cut_off |= matches!(attended.ending, Ending::CutOff(_));
            }
            Err(error) if error.kind() == crate::ErrorKind::TooLarge => {
                run.failures.push("judge: the deliverable is larger than the 1 MB that can be judged".into());
            }
            Err(error) => return Err(error.within("the judge")),
        }
        Ok(())
    }

    async fn attend(&self, team: &Team, task: NewTask, answers: &[String]) -> Result<Attended, Error> {
        if let Some(left) = self.options.usd_left_today {
            // Each team has a ledger of its own, and knows only what it has spent itself.
            let spent_by_all: f64 = self.teams.iter().chain(&self.judge).map(Team::usd_spent).sum();
            team.limit_spending(left - spent_by_all + team.usd_spent());
        }
        Box::pin(team.run(task, answers, self.options.patience)).await
    }

    /// Aborts whatever still runs, and ends the MCP servers.
    pub async fn end(self) {
        for team in self.teams.into_iter().chain(self.judge) {
            team.close().await;
        }
    }
}
