//! Metrics for Prometheus. Counters begin with the process, and gauges are read at each scrape.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use guildhall_config::LoadedConfig;
use guildhall_coordinator::Measured;
use guildhall_protocol::{Error, GateKind, LedgerLine, Millis, State};
use prometheus::core::Collector;
use prometheus::{CounterVec, GaugeVec, HistogramOpts, HistogramVec, Opts, Registry, TextEncoder};

use super::alerts::Alerts;
use super::overview::open_gates;
use crate::engine::Engine;
use crate::tasks::Tasks;
use crate::versions::Versions;

const TASK_SECONDS: [f64; 12] = [0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
const CALL_SECONDS: [f64; 10] = [0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 60.0, 120.0, 300.0];

/// What the Coordinator has reported since the process began.
pub(crate) struct Counters {
    registry: Registry,
    ended: CounterVec,
    first_passes: CounterVec,
    failures: CounterVec,
    revisions: CounterVec,
    task_seconds: HistogramVec,
    calls: CounterVec,
    call_seconds: HistogramVec,
    tokens: CounterVec,
    dollars: CounterVec,

    has_news: AtomicBool,
}

fn unusable(error: prometheus::Error) -> Error {
    Error::config(format!("cannot make the metrics: {error}"), "report this as a fault in Guildhall")
}

fn named(name: &str, help: &str) -> Opts {
    Opts::new(name, help).namespace("guildhall")
}

fn registered<C: Collector + Clone + 'static>(registry: &Registry, made: prometheus::Result<C>) -> Result<C, Error> {
    made.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric)).map_err(unusable)
}

impl Counters {
    pub fn new() -> Result<Arc<Self>, Error> {
        let registry = Registry::new();
        let counter = |name, help, labels: &[&str]| registered(&registry, CounterVec::new(named(name, help), labels));
        let histogram = |name, help, label, buckets: &[f64]| {
            registered(
                &registry,
                HistogramVec::new(HistogramOpts::from(named(name, help)).buckets(buckets.into()), &[label]),
            )
        };
        Ok(Arc::new(Self {
            ended: counter("tasks_ended_total", "Tasks that ended.", &["scenario", "state"])?,
            first_passes: counter(
                "tasks_first_pass_total",
                "Tasks completed with no revision or retry.",
                &["scenario"],
            )?,
            failures: counter(
                "task_failures_total",
                "Failed tasks, by the role or gate at fault.",
                &["scenario", "stage"],
            )?,
            revisions: counter("revisions_total", "Times that work was sent back.", &["scenario"])?,
            task_seconds: histogram(
                "task_duration_seconds",
                "Working time of ended tasks.",
                "scenario",
                &TASK_SECONDS,
            )?,
            calls: counter("model_calls_total", "Attempts at model calls.", &["model", "role", "outcome"])?,
            call_seconds: histogram(
                "model_call_duration_seconds",
                "Time of answered model calls.",
                "model",
                &CALL_SECONDS,
            )?,
            tokens: counter("tokens_total", "Tokens used.", &["model", "role", "direction", "estimated"])?,
            dollars: counter("cost_dollars_total", "Money spent on models.", &["model", "role", "estimated"])?,
            registry: registry.clone(),
            has_news: true.into(),
        }))
    }

    /// `rate()` misses the first step of a counter that it has not seen at zero.
    fn prepare_for(&self, config: &LoadedConfig) {
        for scenario in config.catalogue.names() {
            for state in [State::Completed, State::Failed, State::Cancelled] {
                self.ended.with_label_values(&[scenario, &state.to_string()]);
            }
            self.first_passes.with_label_values(&[scenario]);
            self.revisions.with_label_values(&[scenario]);
        }
    }

    /// Whether anything has been counted since the last call.
    pub(super) fn take_news(&self) -> bool {
        self.has_news.swap(false, Ordering::SeqCst)
    }

    pub fn count(&self, measured: Measured) {
        self.has_news.store(true, Ordering::SeqCst);
        match measured {
            Measured::ModelCall { line: LedgerLine { role, model, spent, .. }, millis } => {
                let model = model.as_str();
                let role = role.as_str();
                let estimated = if spent.estimated_tokens > 0 { "true" } else { "false" };
                self.calls
                    .with_label_values(&[model, role, if spent.failed_calls > 0 { "failed" } else { "answered" }])
                    .inc();
                if spent.failed_calls == 0 {
                    self.call_seconds.with_label_values(&[model]).observe(millis as f64 / 1000.0);
                }
                for (direction, tokens) in [("input", spent.input_tokens), ("output", spent.output_tokens)] {
                    self.tokens.with_label_values(&[model, role, direction, estimated]).inc_by(tokens as f64);
                }
                self.dollars.with_label_values(&[model, role, estimated]).inc_by(spent.dollars().max(0.0));
            }
            Measured::Revision { scenario } => self.revisions.with_label_values(&[scenario]).inc(),
            Measured::Ended(account) => {
                let scenario = &account.scenario;
                self.ended.with_label_values(&[scenario, &account.state.to_string()]).inc();
                self.task_seconds.with_label_values(&[scenario]).observe(account.worked_millis as f64 / 1000.0);
                match (account.state, &account.failed_at) {
                    (State::Failed, Some(stage)) => self.failures.with_label_values(&[scenario, stage]).inc(),
                    (State::Completed, None) if account.revisions == 0 => {
                        self.first_passes.with_label_values(&[scenario]).inc()
                    }
                    _ => {}
                }
            }
        }
    }
}

pub(crate) struct Metrics {
    engine: Arc<Engine>,
    versions: Arc<Versions>,
    tasks: Tasks,
    alerts: Arc<Alerts>,
    counters: Arc<Counters>,
}

impl Metrics {
    pub fn new(
        engine: Arc<Engine>,
        versions: Arc<Versions>,
        tasks: Tasks,
        alerts: Arc<Alerts>,
        counters: Arc<Counters>,
    ) -> Self {
        Self { engine, versions, tasks, alerts, counters }
    }

    pub async fn render(&self) -> Result<String, Error> {
        self.counters.prepare_for(&self.engine.current_config());
        let current = self.engine.current_config();
        let now = self.engine.now();
        let load = self.engine.coordinator().load().await;
        let gates = open_gates(&self.engine, &self.tasks).await?;
        let alerts = self.alerts.list().await?;
        let registry = Registry::new();
        let gauges = |name, help, label: &[&str], values: Vec<(String, f64)>| {
            let gauge = registered(&registry, GaugeVec::new(named(name, help), label))?;
            for (of, value) in values {
                gauge.with_label_values(&[of][..label.len()]).set(value);
            }
            Ok::<_, Error>(())
        };
        let gauge = |name, help, value: Option<f64>| {
            gauges(name, help, &[], value.map(|value| (String::new(), value)).into_iter().collect())
        };
        let by_kind = |of: &dyn Fn(u64, Millis) -> f64| {
            let value =
                |kind: String| (kind.clone(), gates.get(&kind).map_or(0.0, |(count, oldest)| of(*count, *oldest)));
            GateKind::ALL.iter().map(|kind| value(kind.to_string())).collect()
        };
        gauge("tasks_running", "Tasks that run.", Some(load.running as f64))?;
        gauge("tasks_stalled", "Running tasks that wait for a provider in trouble.", Some(load.stalled as f64))?;
        gauge("queue_depth", "Tasks that wait for their turn.", Some(load.queued as f64))?;
        gauge("spent_today_dollars", "Money spent on this UTC day.", Some(load.spent_today.into()))?;
        gauge("config_version", "The configuration version in force.", Some(current.version.into()))?;
        gauge(
            "config_refused",
            "1 while the files on disk are refused.",
            Some(self.versions.refusal().is_some().into()),
        )?;
        gauge("disk_used_ratio", "How full the data directory's disk is.", self.engine.disk_used())?;
        gauges("gates_open", "Open gates.", &["kind"], by_kind(&|count, _| count as f64))?;
        gauges(
            "oldest_gate_age_seconds",
            "Age of the oldest open gate.",
            &["kind"],
            by_kind(&|_, oldest| now.since(oldest) as f64 / 1000.0),
        )?;
        let health = current
            .providers
            .iter()
            .filter_map(|(name, provider)| Some((name.clone(), provider.down_for()?.is_zero().into())));
        gauges("provider_up", "Whether a provider that has been called answers.", &["provider"], health.collect())?;
        let firing = alerts.into_iter().filter(|alert| alert.is_firing()).map(|alert| (alert.name, 1.0));
        gauges("alert_firing", "1 for each alert that has not cleared.", &["alert"], firing.collect())?;
        TextEncoder::new()
            .encode_to_string(&[self.counters.registry.gather(), registry.gather()].concat())
            .map_err(unusable)
    }
}
