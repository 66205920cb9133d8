//! A runtime in memory that can change nothing outside itself.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use guildhall_bus::World;
use guildhall_config::{LoadedConfig, Loader, NewTask};
use guildhall_protocol::{CallResult, Effect, Error};
use parking_lot::Mutex;

use super::attending::{Attended, attend, model_results};
use crate::engine::Engine;
use crate::hall::{Builder, Guildhall, Opening};

/// The result of each call that would change something.
pub const NOT_RUN: &str =
    "This call was not run, because this is a trial that changes nothing. Go on without its result.";

pub struct Team {
    hall: Guildhall,
    usd_spent: Mutex<f64>,
    /// The models that have answered at least once.
    proven_models: Mutex<BTreeSet<String>>,
}

impl Team {
    /// File tools cannot see the `closed` files and folders. No schedule, upkeep or outbox is started.
    pub async fn open(builder: Builder, closed: Vec<PathBuf>) -> Result<Self, Error> {
        let loader = |given| Loader {
            after: Box::new(move |resolved| {
                for tool in resolved.tools.values_mut().filter(|tool| tool.spec().effect != Effect::ReadOnly) {
                    // The model is offered the same tool as in real work.
                    *tool = tool.clone().played_by(async |_, _| Ok(NOT_RUN.to_owned()));
                }
                resolved.notifier = None;
                resolved.collector = None;
                resolved.config.closed_paths.clone_from(&closed);
            }),
            ..Loader::new(given)
        };
        let opening = Box::pin(Opening::new(&builder, loader)).await?;
        let store = guildhall_blackboard::in_memory();
        // Real work's search index and cached tables are used, so that no case is charged the time to make them.
        let caches = builder.given.data_dir.as_ref().and_then(|folder| folder.canonicalize().ok());
        let hall = Box::pin(opening.open(store, caches, World::real(), Engine::on_own_thread)).await?;
        Ok(Self { hall, usd_spent: Mutex::default(), proven_models: Mutex::default() })
    }

    pub fn config(&self) -> Arc<LoadedConfig> {
        self.hall.rooms.engine.current_config()
    }

    pub fn usd_spent(&self) -> f64 {
        *self.usd_spent.lock()
    }

    /// Puts `usd` in the place of `max_daily_usd`.
    pub fn limit_spending(&self, usd: f64) {
        self.hall.rooms.engine.replace_daily_cap(usd.max(0.0));
    }

    pub async fn run(&self, task: NewTask, answers: &[String], patience: Duration) -> Result<Attended, Error> {
        let task = self.hall.submit(task.channels(Vec::<String>::new())).await?;
        let attended = attend(&task, answers, patience).await?;
        *self.usd_spent.lock() += attended.usage.cost_usd;
        self.check_models(&attended)?;
        Ok(attended)
    }

    /// A model that has never answered, and is itself the reason for a rejection, would fail every case.
    fn check_models(&self, attended: &Attended) -> Result<(), Error> {
        let results = model_results(&attended.journal);
        let mut proven = self.proven_models.lock();
        proven.extend(results.iter().filter(|(_, result)| !result.is_error()).map(|(model, _)| (*model).to_owned()));
        for (model, result) in results {
            if let CallResult::Error(why) = result
                && !proven.contains(model)
                && why.trim_start_matches(model).to_lowercase().contains("model")
            {
                return Err(Error::config(format!("no case can run: {why}"), "`guildhall doctor` tries each model"));
            }
        }
        Ok(())
    }

    pub async fn close(self) {
        let guarded = self.hall.rooms.engine.team().resources().guarded.clone();
        // A store in memory has nothing to lose, and a cache that stays does not change the results.
        let _ = self.hall.shutdown().await;
        let _ = guildhall_tools::drop_cached_attachments(&guarded, Duration::ZERO);
        let _ = guarded.remove_temporary();
    }
}
