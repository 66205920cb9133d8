//! The standard task with a longer plan, or with larger tool results.

use std::fmt::Write;

use guildhall::model::{Completion, ModelRequest, ToolCall};
use guildhall::{Plan, Subtask, Tool};
use guildhall_bench::{MODEL_CALLS, NOTES, TOOL_CALLS};
use serde_json::{Map, Value, json};

use crate::Outcome;
use crate::figures::{Figures, Spread};

const RUNS: usize = 5;

#[derive(clap::Args, Clone, Copy)]
pub struct Shape {
    /// How many Executors' steps the plan has, instead of three
    #[arg(long)]
    steps: Option<u64>,
    /// Each of those depends on the one before
    #[arg(long, requires = "steps")]
    chained: bool,
    /// Each Executor gets a table of this size from its tool
    #[arg(long)]
    result_mb: Option<usize>,
}

impl Shape {
    /// Where it differs from the standard task's.
    pub fn answer(&self, request: &ModelRequest, has_result: bool) -> Option<Completion> {
        if request.role == "executor" && !has_result && self.result_mb.is_some() {
            let arguments = json!({"project": request.step}).to_string();
            return Some(Completion::calls(vec![ToolCall::new("call_1", "invoices", arguments)]));
        }
        let steps = self.steps.filter(|_| request.role == "planner")?;
        let id = |number: u64| format!("part_{number}");
        let find = |number: u64| {
            let step = Subtask::new(id(number), "executor", format!("Find part {number} in notes.md."));
            step.after(number.checked_sub(1).filter(|_| self.chained).map(id))
        };
        let inputs = if self.chained { steps.saturating_sub(1) } else { 0 }..steps;
        let write = Subtask::new("report", "writer", "Write the report.").after(inputs.map(id));
        Some(Completion::text(json!(Plan::new((0..steps).map(find).chain([write]))).to_string()))
    }

    /// No two results are alike, and the draft's figures come last in them.
    pub fn tool(&self) -> Option<Tool> {
        let bytes = self.result_mb? * 1_000_000;
        Some(Tool::read_only("invoices", "A project's invoices.", move |call: Map<String, Value>, _| async move {
            let (mut dice, mut table) = (fastrand::Rng::new(), String::with_capacity(bytes + 2 * NOTES.len()));
            table += "project,invoice,day,amount\n";
            while table.len() < bytes {
                let (day, cents) = (dice.u8(1..29), dice.u32(..10_000_000));
                let (project, amount) = (&call["project"], f64::from(cents) / 100.0);
                let _ = writeln!(table, "{project},INV-{},2026-03-{day:02},{amount:.2}", dice.u32(..));
            }
            Ok(table + "\n" + NOTES)
        }))
    }

    pub fn limits(&self) -> String {
        let Some(steps) = self.steps.map(|steps| steps + 1) else { return String::new() };
        format!("[limits]\nmax_plan_steps = {steps}\nmax_tool_calls = {steps}\nmax_task_tokens = 1_000_000_000")
    }

    /// Of models, and of tools.
    pub fn calls(&self) -> (u64, u64) {
        let steps = self.steps.unwrap_or(TOOL_CALLS);
        (MODEL_CALLS - 2 * TOOL_CALLS + 2 * steps, steps)
    }
}

pub fn compare() -> Outcome<()> {
    println!("One task, {RUNS} runs. Added memory is the peak, less what the process had before the task.\n");
    println!("{:<26}{:>22}{:>22}{:>22}{:>22}", "", "ms", "CPU ms", "peak MB", "added MB");
    for (flag, small) in [("--steps", 100), ("--chained --steps", 100), ("--result-mb", 1)] {
        let mut runs = [small, 10 * small].map(|size| (format!("{flag} {size}"), Vec::new()));
        for _ in 0..RUNS {
            for (shape, runs) in &mut runs {
                runs.push(Figures::of_own(&format!("once --tasks 1 {shape}"))?);
            }
        }
        let [small, large] = runs.map(|(shape, runs)| {
            let column = |figure: fn(&Figures) -> f64| runs.iter().map(figure).collect::<Spread>();
            let (time, cpu) = (column(|run| 1e3 / run.tasks_per_s), column(|run| run.cpu_ms_per_task));
            let (peak, added) = (column(|run| run.peak_rss_mb), column(|run| run.peak_rss_mb - run.first_rss_mb));
            println!("{shape:<26}{time:>22}{cpu:>22}{peak:>22}{added:>22}");
            [time, cpu, peak, added].map(|spread| spread.median())
        });
        let ratios: String = small.iter().zip(large).map(|(small, large)| format!("{:>22.1}", large / small)).collect();
        println!("{:<26}{ratios}\n", "times as much");
    }
    Ok(())
}
