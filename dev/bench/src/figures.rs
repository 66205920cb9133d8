//! What one run measures, and the medians of several.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use nix::time::clock_getcpuclockid;
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use crate::Outcome;

/// Each run is a process of its own, which prints this as JSON. The peers do too.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Figures {
    pub tasks_per_s: f64,
    pub cpu_ms_per_task: f64,
    pub peak_rss_mb: f64,
    pub disk_kb_per_task: f64,
    /// Before the first task.
    #[serde(default)]
    pub first_rss_mb: f64,
}

impl Figures {
    pub fn of(command: &mut Command) -> Outcome<Self> {
        let output = command.env("TMPDIR", crate::target()?).stderr(Stdio::inherit()).output();
        match output {
            Ok(output) if output.status.success() => Ok(serde_json::from_slice(&output.stdout)?),
            failed => Err(format!("{command:?} failed: {:?}", failed.map(|output| output.status)).into()),
        }
    }

    /// Runs this program again, with arguments that are separated by spaces.
    pub fn of_own(arguments: &str) -> Outcome<Self> {
        Self::of(Command::new(std::env::current_exe()?).args(arguments.split(' ')))
    }

    pub fn print(self) -> Outcome<()> {
        println!("{}", serde_json::to_string(&self)?);
        Ok(())
    }
}

/// Measures a process from now on, so that its start is left out.
pub struct Meter {
    process: u32,
    began: Instant,
    first_cpu_seconds: f64,
    first_rss_mb: f64,
}

impl Meter {
    pub fn start(process: u32) -> Outcome<Self> {
        let (first_cpu_seconds, first_rss_mb) = (cpu_seconds(process)?, megabytes(process, "VmRSS")?);
        Ok(Self { process, began: Instant::now(), first_cpu_seconds, first_rss_mb })
    }

    pub fn read(&self, tasks: u64, store: &Path) -> Outcome<Figures> {
        Ok(Figures {
            tasks_per_s: tasks as f64 / self.began.elapsed().as_secs_f64(),
            cpu_ms_per_task: (cpu_seconds(self.process)? - self.first_cpu_seconds) * 1e3 / tasks as f64,
            peak_rss_mb: megabytes(self.process, "VmHWM")?,
            disk_kb_per_task: bytes_in(store)? as f64 / 1e3 / tasks as f64,
            first_rss_mb: self.first_rss_mb,
        })
    }
}

pub fn cpu_seconds(process: u32) -> Outcome<f64> {
    Ok(std::time::Duration::from(clock_getcpuclockid(Pid::from_raw(process.try_into()?))?.now()?).as_secs_f64())
}

/// `VmRSS` is the resident memory now, and `VmHWM` at its peak.
pub fn megabytes(process: u32, field: &str) -> Outcome<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let size = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().nth(1));
    Ok(size.ok_or("the process has died")?.parse::<f64>()? * 1024.0 / 1e6)
}

pub fn bytes_in(path: &Path) -> std::io::Result<u64> {
    if path.is_dir() {
        path.read_dir()?.map(|entry| bytes_in(&entry?.path())).sum()
    } else {
        Ok(path.metadata()?.len())
    }
}

/// Shown as the median, with the least and the most.
pub struct Spread(Vec<f64>);

impl Spread {
    pub fn median(&self) -> f64 {
        let middle = |place: usize| self.0.get(place / 2).copied().unwrap_or(f64::NAN);
        middle(self.0.len()).midpoint(middle(self.0.len().saturating_sub(1)))
    }
}

impl FromIterator<f64> for Spread {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        Self(values)
    }
}

impl std::fmt::Display for Spread {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let places = [100.0, 10.0].into_iter().filter(|bound| self.median() < *bound).count();
        let [least, most] = [self.0.first(), self.0.last()].map(|end| end.copied().unwrap_or(f64::NAN));
        f.pad(&format!("{:.places$} ({least:.places$}-{most:.places$})", self.median()))
    }
}
