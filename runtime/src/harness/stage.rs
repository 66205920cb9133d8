//! Setting a harness up, and starting and killing its process.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use guildhall_agents::Agent;
use guildhall_bus::World;
use guildhall_config::{Config, Loader, Unresolved};
use guildhall_doubles::{Disk, Script, ScriptedModel, Shared, tapped_bus, watched};
use guildhall_protocol::{Address, Effect, Error, Millis};
use guildhall_tools::Tool;

use super::sweep::SweepRun;
use super::{Harness, Process};
use crate::engine::Engine;
use crate::hall::{Builder, Opening};

/// The virtual clock starts on 2026-01-05 at 09:00 UTC.
const DAWN: Millis = Millis(1_767_603_600_000);
const COMMIT_TIME: Duration = Duration::from_millis(1);
/// How long a crash lets a running effect take to finish.
const LAST_BREATH: Duration = Duration::from_secs(600);

/// Describes a [`Harness`]. By default every actor is real, every model is the script, and there is no workspace.
#[derive(Clone, Default)]
#[must_use]
pub struct Stage {
    builder: Builder,
    script: Script,
    pub(super) stand_ins: BTreeSet<Address>,
    seed: u64,
    config_fault: Option<Error>,
    pub(super) has_real_clock: bool,
    pub(super) sweep: Option<SweepRun>,
    /// For test files: a tool that changes something never runs its own code.
    pub(super) effects_need_cues: bool,
    /// A failure unwinds without the panic message that Rust would print.
    pub(super) is_quiet: bool,
    has_started: bool,
}

impl Stage {
    /// Takes the builder that your program uses, with its tools, agents and configuration. What the stage itself is
    /// given goes before them. In a [restart](Harness::restart), it replaces all that there was.
    pub fn host(mut self, mut builder: Builder) -> Self {
        if !self.has_started {
            let own = std::mem::take(&mut self.builder).given;
            let given = &mut builder.given;
            given.tools.extend(own.tools);
            given.agents.extend(own.agents);
            given.workspace = own.workspace.or(given.workspace.take());
            if !own.config.source.is_empty() {
                given.config = own.config;
            }
        }
        Self { builder, ..self }
    }

    /// Takes a configuration, written as in `guildhall.toml`.
    pub fn config(self, toml: &str) -> Self {
        match Config::parse(toml) {
            Ok(config) => Self { builder: self.builder.config(config), ..self },
            Err(fault) => Self { config_fault: Some(fault), ..self },
        }
    }

    /// The folder that file tools may see.
    pub fn workspace(self, folder: impl Into<PathBuf>) -> Self {
        Self { builder: self.builder.workspace(folder), ..self }
    }

    /// Adds a tool of your own.
    pub fn tool(self, tool: Tool) -> Self {
        Self { builder: self.builder.tool(tool), ..self }
    }

    /// Adds a role of your own.
    pub fn agent(self, role: &str, agent: impl Agent) -> Self {
        Self { builder: self.builder.agent(role, format!("Plays {role}."), agent), ..self }
    }

    /// What the model and the scripted tools answer.
    pub fn script(self, script: Script) -> Self {
        Self { script, ..self }
    }

    /// The test plays this role, or `coordinator`: it expects the actor's messages, and injects its answers.
    pub fn stand_in(mut self, actor: &str) -> Self {
        self.stand_ins.insert(actor.to_owned().into());
        self
    }

    /// Decides ids and jitter. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// For tools that wait for real processes or sockets, which a virtual clock would time out at once. Only with it
    /// are MCP servers started, and do the web tools and commands run.
    pub fn real_clock(self) -> Self {
        Self { has_real_clock: true, ..self }
    }

    /// Starts the actors.
    #[track_caller]
    pub fn start(mut self) -> Harness {
        // Only by trying does tokio tell whether this thread may block.
        let may_block = std::panic::catch_unwind(|| drop(tokio::sync::Mutex::new(()).blocking_lock())).is_ok();
        assert!(may_block, "a harness has a runtime of its own; use a plain #[test], not #[tokio::test]");
        self.has_started = true;
        let latency = if self.has_real_clock { Duration::ZERO } else { COMMIT_TIME };
        let shared = Shared::new(Disk::new(latency, self.sweep.as_ref().and_then(|sweep| sweep.crash_point)), DAWN);
        shared.script.lock().extend(std::mem::take(&mut self.script));
        let mut harness = Harness { stage: self, shared, process: None };
        harness.start_process();
        harness
    }

    /// A loader that puts the script behind each provider and an eye on each tool.
    fn scripted(&self, given: Unresolved, shared: &Arc<Shared>) -> Loader {
        let for_models = shared.clone();
        let for_tools = shared.clone();
        let effects_need_cues = self.effects_need_cues;
        Loader {
            given: given.into(),
            time_zone: jiff::tz::TimeZone::UTC,
            is_online: self.has_real_clock,
            before: Box::new(move |given| with_script_as_model(given, Some(&for_models))),
            after: Box::new(move |resolved| {
                for tool in resolved.tools.values_mut() {
                    *tool = watched(tool.clone(), for_tools.clone(), effects_need_cues);
                }
                resolved.notifier = None;
                resolved.collector = None;
                // A test file tells the story of one task.
                resolved.schedules.retain(|_| !effects_need_cues);
                resolved.config.retention_days.take_if(|_| effects_need_cues);
            }),
        }
    }
}

/// With no `shared` there is no script either, and the result is only for looking at.
pub(super) fn with_script_as_model(mut given: Unresolved, shared: Option<&Arc<Shared>>) -> Unresolved {
    if given.workspace.is_none() && given.config.workspace.is_none() && given.config.file.is_none() {
        given.workspace = Some(PathBuf::new());
    }
    let config = &mut given.config;
    let default_model = config.model.get_or_insert_with(|| "script/model".into()).clone();
    if default_model == "script/model" {
        let free = guildhall_protocol::ModelSpec {
            input_usd_per_mtok: Some(0.0),
            output_usd_per_mtok: Some(0.0),
            ..Default::default()
        };
        config.models.entry(default_model).or_insert(free);
    }
    let built_in = Config::built_in_providers().map(|(name, _)| name);
    let named = config.providers.keys().cloned().chain(built_in.chain(["script"]).map(Into::into));
    for provider in named {
        given.providers.entry(provider).or_insert_with(|| guildhall_models::share(ScriptedModel(shared.cloned())));
    }
    given
}

impl Harness {
    #[track_caller]
    pub(super) fn start_process(&mut self) {
        self.stop_process();
        self.shared.disk.reopen();
        let started = self.boot();
        self.process = Some(self.or_fail(started));
        let resumed = self.with(async |hall| hall.rooms.run_by_itself().await);
        self.or_fail(resumed);
    }

    fn boot(&self) -> Result<Process, Error> {
        let stage = &self.stage;
        let shared = &self.shared;
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().start_paused(!stage.has_real_clock).build();
        let runtime =
            runtime.map_err(|error| Error::config(format!("cannot start a runtime: {error}"), "try again"))?;
        let system = actix::System::with_tokio_rt(|| runtime);
        let (hall, bus) = system.block_on(async {
            if let Some(fault) = &stage.config_fault {
                return Err(fault.clone());
            }
            let builder = stage.builder.clone().watch_files(false);
            let opening = Opening::new(&builder, |given| stage.scripted(given, shared)).await?;
            let dawn = shared.clock.load(Ordering::SeqCst) + shared.downtime.swap(0, Ordering::SeqCst);
            let began = tokio::time::Instant::now();
            let seed = stage.seed.wrapping_add(shared.lives.fetch_add(1, Ordering::SeqCst) << 40);
            let world = World::seeded(seed, move || Millis(dawn + began.elapsed().as_millis() as u64));
            let world = if stage.has_real_clock { World::real() } else { world };
            let bus = tapped_bus(shared.clone());
            let start = |parts| Engine::start(parts, bus.clone(), tokio::runtime::Handle::current());
            let hall = opening.open(shared.disk.clone(), None, world, start).await?;
            guildhall_doubles::stand_in(&bus, &stage.stand_ins);
            shared.start_courier();
            Ok::<_, Error>((hall, bus))
        })?;
        Ok(Process { hall, bus, system })
    }

    pub(super) fn stop_process(&mut self) {
        let Some(Process { hall, bus, system }) = self.process.take() else { return };
        // Entering the runtime is enough to read its clock, and works while a panic unwinds.
        let _entered = system.runtime().tokio_runtime().enter();
        self.shared.clock.store(hall.rooms.engine.now().0, Ordering::SeqCst);
        bus.close();
        self.shared.stop_courier();
        self.shared.wire.lock().end_process();
    }

    /// Starts again after a sweep's crash.
    #[track_caller]
    pub(super) fn recover(&mut self) {
        self.shared.wire.lock().rearm();
        self.start_again();
    }

    #[track_caller]
    pub(super) fn start_again(&mut self) {
        let shared = self.shared.clone();
        // Outside, an effect that had started goes on without us.
        let effects_finish = async {
            while shared.script.lock().runs.iter().any(|run| run.effect != Effect::ReadOnly && run.result.is_none()) {
                shared.disk.stirred.notified().await;
            }
        };
        let patience = if self.stage.has_real_clock { Duration::from_secs(5) } else { LAST_BREATH };
        let _ = self.process().system.block_on(async { tokio::time::timeout(patience, effects_finish).await });
        let mut script = shared.script.lock();
        for run in &mut script.runs {
            run.result.get_or_insert(Err("the process died".into()));
        }
        script.rewind(&shared.disk.state().answered);
        drop(script);
        let known = self.shared.disk.state().records.len();
        self.start_process();
        super::sweep::answer_truthfully(self, known);
    }
}
