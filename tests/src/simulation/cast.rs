//! A random model, random tools and a random configuration. All that they say has a number, so that it can be traced.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use fastrand::Rng;
use guildhall::harness::{Cue, Harness, Script, Stage};
use guildhall::model::{Failure, ModelRequest, Speaker};
use guildhall::{Policy, Subtask, Tool, ToolError};
use serde_json::{Value, json};

use crate::support::prompt;

#[derive(Clone)]
pub struct Cast(Arc<Mutex<Mind>>);

pub struct Mind {
    rng: Rng,
    is_calm: bool,
    serial: u32,
    pub must_confirm: bool,
    pub is_strict: bool,
    pub daily_cap: Option<f64>,
    /// The drafts that the Reviewer's model has let pass.
    pub passed: BTreeSet<String>,
}

/// An amount that no other number gives or rounds to.
pub fn price(number: u64) -> String {
    format!("${}7", 100_003 + number * 7919)
}

pub fn result(number: u64) -> String {
    format!("result#{number}; It costs {}.", price(number))
}

impl Cast {
    pub fn new(mut rng: Rng) -> Self {
        let (must_confirm, daily_cap) = (rng.bool(), (rng.u8(..4) == 0).then(|| rng.u32(5..20).into()));
        Self(Arc::new(Mutex::new(Mind {
            is_strict: rng.u8(..4) == 0,
            rng,
            is_calm: false,
            serial: 0,
            must_confirm,
            daily_cap,
            passed: BTreeSet::new(),
        })))
    }

    pub fn mind(&self) -> MutexGuard<'_, Mind> {
        self.0.lock().unwrap()
    }

    pub fn calm_down(&self) {
        self.mind().is_calm = true;
    }

    pub fn stage(&self) -> Stage {
        let (config, must_confirm) = {
            let mut mind = self.mind();
            (mind.config(), mind.must_confirm)
        };
        let cast = self.clone();
        Harness::stage()
            .config(&config)
            .script(Script::new().otherwise(move |request| cast.mind().reply(request)))
            .tool(Tool::read_only("look", "Looks.", self.tool()))
            .tool(Tool::idempotent("store", "Stores.", self.tool()).policy(Policy::Auto))
            .tool(Tool::effectful("send", "Sends.", self.tool()).policy(if must_confirm {
                Policy::Confirm
            } else {
                Policy::Auto
            }))
    }

    fn tool(
        &self,
    ) -> impl Fn(Value, guildhall::ToolContext) -> futures::future::BoxFuture<'static, Result<String, ToolError>> + use<>
    {
        let cast = self.clone();
        move |arguments, _| {
            let mut mind = cast.mind();
            let (delay, luck) = (mind.delay(), mind.luck());
            Box::pin(async move {
                tokio::time::sleep(delay).await;
                match luck {
                    0..5 => Err(ToolError::failed("refused")),
                    5..10 => Err(ToolError::uncertain("connection lost")),
                    10..12 => std::future::pending().await,
                    12..14 => std::panic::resume_unwind(Box::new("a bug")),
                    _ => Ok(result(arguments["n"].as_u64().unwrap_or(0))),
                }
            })
        }
    }
}

impl Mind {
    fn config(&mut self) -> String {
        let rng = &mut self.rng;
        let mut sometimes = |key: &str, range: std::ops::Range<u32>| match rng.u8(..3) {
            0 => format!("{key} = {}\n", rng.u32(range)),
            _ => String::new(),
        };
        let keys = [
            sometimes("limits.max_revisions", 0..3),
            sometimes("limits.max_parallel_steps", 1..3),
            sometimes("limits.max_turns", 2..4),
            sometimes("limits.max_tool_calls", 1..5),
            sometimes("limits.max_task_seconds", 2..60),
            sometimes("limits.max_task_tokens", 4000..9000),
            sometimes("limits.max_task_usd", 4..9),
            sometimes("providers.script.max_concurrency", 1..3),
            if self.is_strict { "scenarios.report.figures = 'strict'\n".into() } else { String::new() },
            self.daily_cap.map(|cap| format!("limits.max_daily_usd = {cap}\n")).unwrap_or_default(),
            if self.rng.bool() { "agents.executor.fallback = ['ollama/m']\n".into() } else { String::new() },
        ];
        let prices = ["script", "ollama"]
            .map(|name| format!("models.'{name}/m' = {{ input_usd_per_mtok = 1000, output_usd_per_mtok = 1000 }}\n"));
        let roles =
            ["planner", "executor", "writer", "reviewer"].map(|role| format!("agents.{role}.max_tokens = 400\n"));
        let tools = "agents.executor.tools = ['look', 'store', 'send', 'ask_human']\n";
        format!("model = 'script/m'\n{tools}{}{}{}", keys.concat(), prices.concat(), roles.concat())
    }

    /// From 0 to 99. Low numbers are bad luck, which ends with the faults.
    fn luck(&mut self) -> u8 {
        if self.is_calm { 99 } else { self.rng.u8(..100) }
    }

    fn delay(&mut self) -> Duration {
        Duration::from_millis([0, 0, 2, 30, 400][self.rng.usize(..5)])
    }

    fn serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn reply(&mut self, request: &ModelRequest) -> Cue {
        let cue = match self.luck() {
            0..8 => {
                let failures = [
                    Failure::Busy,
                    Failure::Busy,
                    Failure::Unreachable,
                    Failure::Interrupted,
                    Failure::Refused,
                    Failure::Overflow,
                    Failure::Rejected,
                ];
                Cue::error(failures[self.rng.usize(..failures.len())], "trouble")
            }
            8 => Cue::stall(),
            9 => Cue::text("{ nonsense"),
            10 => Cue::call("send", json!({"n": 0})).truncated(),
            _ => match request.role.as_str() {
                "planner" => self.plan(),
                "executor" => self.work(request),
                "writer" if self.luck() < 10 => Cue::call("report_problem", json!({"reason": "More, please."})),
                "writer" => {
                    let serial = self.serial();
                    Cue::text(format!("draft#{serial}; It costs {}.", price(self.rng.u64(1..=serial.into()))))
                }
                _ => self.review(request),
            },
        };
        cue.after(self.delay()).usage(self.rng.u32(100..700), self.rng.u32(1..=400))
    }

    fn plan(&mut self) -> Cue {
        let subtask = |step: usize| {
            let mut subtask = Subtask::new(format!("s{step}"), "executor", "Do it.");
            subtask.priority = self.rng.i64(1..3);
            subtask.after((0..step).filter(|_| self.rng.u8(..3) == 0).map(|earlier| format!("s{earlier}")))
        };
        let subtasks: Vec<_> = (0..4).map(subtask).collect();
        Cue::subtasks(subtasks.into_iter().take(self.rng.usize(1..=4)))
    }

    fn work(&mut self, request: &ModelRequest) -> Cue {
        let turns = request.messages.iter().filter(|message| message.role == Speaker::Assistant).count();
        match self.luck() {
            0..5 => Cue::call("report_problem", json!({"kind": "plan_cannot_work", "reason": "No way."})),
            5..10 => Cue::call("ask_human", json!({"question": format!("Question {}?", self.serial())})),
            _ if self.rng.usize(..3) > turns => (0..self.rng.u8(1..3)).fold(Cue::text(""), |cue, _| {
                cue.and_call(["look", "store", "send", "send"][self.rng.usize(..4)], json!({"n": self.serial()}))
            }),
            // A result that no tool gave.
            _ => Cue::text(format!("finding {}", result(self.serial().into()))),
        }
    }

    fn review(&mut self, request: &ModelRequest) -> Cue {
        match self.luck() {
            0..30 => Cue::object("Wording.", None),
            30..55 => Cue::object("Data.", Some("s0")),
            _ => {
                let seen = prompt(request);
                self.passed
                    .extend(seen.split("## Draft\n").nth(1).and_then(|draft| draft.lines().next()).map(String::from));
                Cue::pass()
            }
        }
    }
}
