//! What a task is doing, on stderr: plain lines in a pipe, and on a terminal a live line for each step as well.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::time::Duration;

use console::style;
use guildhall::{Task, TaskId, WaitCause};
use guildhall_protocol::text::{excerpt, some};
use guildhall_protocol::{
    Call, CallResult, Ending, Event, ItemEnding, ItemList, Millis, Payload, Record, Seq, Step, Subtask, Text, item_of,
};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::print::{self, harmless};
use crate::render;

/// In a pipe, a step with items says how far it has come this often at most.
const PROGRESS_LINES: usize = 20;
/// Of a step's further failed items only the number is shown.
const SHOWN_FAILURES: usize = 10;

pub struct Progress {
    task: TaskId,
    news_from: Millis,
    shown: Seq,
    last_at: Millis,
    /// `None` in a pipe.
    screen: Option<MultiProgress>,
    running: BTreeMap<String, Running>,
    last_wait: Option<WaitCause>,
    /// By step: why its last attempt failed, in words that begin with the model.
    failures: BTreeMap<String, Text>,
    fallbacks_named: BTreeSet<String>,
    /// By step: its items.
    lists: BTreeMap<String, Arc<ItemList>>,
    /// Whether the records are those by which a follow-up takes over its parent's work.
    is_inheriting: bool,
}

struct Running {
    role: String,
    began: Millis,
    tokens: u64,
    doing: String,
    line: Option<ProgressBar>,
    has_items: bool,
}

impl Running {
    fn new(role: &str, began: Millis) -> Self {
        Self { role: role.into(), began, tokens: 0, doing: String::new(), line: None, has_items: false }
    }
}

impl Progress {
    pub fn new(task: TaskId, news_from: Millis) -> Self {
        print::note(&format!("task {}", task.short()));
        let screen = io::stderr().is_terminal().then(MultiProgress::new);
        Self {
            task,
            news_from,
            shown: 0,
            last_at: news_from,
            screen,
            running: BTreeMap::new(),
            last_wait: None,
            failures: BTreeMap::new(),
            fallbacks_named: BTreeSet::new(),
            lists: BTreeMap::new(),
            is_inheriting: false,
        }
    }

    /// An event that has been shown already is passed over.
    pub fn show(&mut self, event: &guildhall::Event) {
        let record = event.record();
        if let Event::Listed { step, list, .. } = &record.event {
            self.lists.insert(step.clone(), list.clone());
        }
        if record.seq <= self.shown || record.at < self.news_from {
            return;
        }
        self.shown = record.seq;
        self.last_at = record.at;
        match record.event {
            Event::Inherited { .. } => self.is_inheriting = true,
            Event::Message(_) => self.is_inheriting = false,
            _ => {}
        }
        if self.show_item(&record.event) {
            return;
        }
        match &record.event {
            Event::Message(message) => {
                self.message(&message.ticket.step, &message.to.to_string(), &message.payload, record)
            }
            Event::CallBegan(began) => match (&began.request, &began.model) {
                (_, Some(model)) => self.asking(&began.step, model),
                (Some(Call::Tool { name, arguments }), _) => {
                    let call = format!("{name} {}", excerpt(arguments, 80));
                    self.say("·", &format!("{}: {call}", began.step));
                    self.doing(&began.step, call);
                }
                _ => {}
            },
            Event::CallFinished { step, spent, ending, .. } => {
                if let Some(running) = self.running.get_mut(step) {
                    running.tokens += spent.tokens();
                }
                if let Ending::Void(why) | Ending::Lost(why) = ending {
                    self.failures.insert(step.clone(), why.clone());
                }
                if let Ending::Settled(CallResult::Error(why)) = ending {
                    self.say("!", &format!("{step}: the call failed: {}", excerpt(why, 300)));
                }
                if let Ending::Settled(CallResult::Completion(reply)) = ending {
                    if reply.truncated {
                        let limit = reply.exchange.as_ref().map(|sent| format!(" of {}", sent.max_tokens));
                        let limit = limit.unwrap_or_default();
                        self.say("!", &format!("{step}: the reply was cut off by its token limit{limit}"));
                    } else if let Some(why) = &reply.unusable {
                        self.say("!", &format!("{step}: the reply cannot be used: {}", excerpt(why, 300)));
                    }
                }
                self.doing(step, String::new());
            }
            Event::Planned { steps, .. } => self.say("≡", &plan(steps)),
            Event::Routed { .. } => self.say("≡", &format!("the task {event}")),
            Event::StepDone { step } => self.ended(step, "✓", "done"),
            Event::SentBack { by, step, objections, .. } => {
                self.ended(by, "↩", &format!("sent {step} back"));
                objections.iter().for_each(|objection| self.say(" ", &format!("  {}", excerpt(objection, 300))));
            }
            Event::Replanning { .. } | Event::Interrupted | Event::Forked { .. } => self.say("!", &event.to_string()),
            // On a terminal the gate itself follows.
            Event::GateOpened { gate } if self.screen.is_none() => {
                self.say(
                    "?",
                    &format!("{} gate {}.{}: {}", gate.subject.kind(), self.task.short(), gate.number, gate.reason),
                );
            }
            _ => {}
        }
    }

    /// Shows what an item does as the progress of its step. Returns whether that is all there is to show.
    fn show_item(&mut self, event: &Event) -> bool {
        match event {
            Event::Listed { .. } | Event::ItemEnded { .. } if self.is_inheriting => {}
            Event::Listed { step, list, .. } => {
                self.running.get_mut(step).into_iter().for_each(|running| running.has_items = true);
                self.say("≡", &format!("{step}: {}", some(list.items.len() as f64, "item")))
            }
            Event::ItemEnded { item, ending, progress } => {
                let (step, place) = item_of(item).unwrap_or_default();
                if let ItemEnding::Failed(why) = ending
                    && progress.failed <= SHOWN_FAILURES
                {
                    let name = self.lists.get(step).map(|list| list.name_of(place)).unwrap_or_default();
                    self.say("!", &format!("{item} ({name}) failed: {}", excerpt(why, 300)));
                }
                self.doing(step, progress.to_string());
                let is_due = progress.finished % progress.total.div_ceil(PROGRESS_LINES).max(1) == 0;
                if self.screen.is_none() && (is_due || progress.finished == progress.total) {
                    self.say("·", &format!("{step}: {progress}"));
                }
            }
            Event::Message(message) if let Some((step, _)) = item_of(&message.ticket.step) => match message.payload {
                Payload::Assign(_) => {
                    let running = self
                        .running
                        .entry(step.into())
                        .or_insert_with(|| Running::new(&message.to.to_string(), self.last_at));
                    running.has_items = true;
                    let doing = running.doing.clone();
                    self.doing(step, doing);
                }
                Payload::Waiting(_) => return false,
                _ => {}
            },
            Event::CallBegan(began) if item_of(&began.step).is_some() => {
                began.model.iter().for_each(|model| self.asking(&began.step, model));
            }
            Event::CallFinished { step: item, spent, ending, .. } if let Some((step, _)) = item_of(item) => {
                self.running.get_mut(step).into_iter().for_each(|running| running.tokens += spent.tokens());
                if let Ending::Void(why) | Ending::Lost(why) = ending {
                    self.failures.insert(item.clone(), why.clone());
                }
            }
            _ => return false,
        }
        true
    }

    /// Clears the live lines, as before a question. They come back with the next event.
    pub fn hide(&mut self) {
        self.running.values_mut().filter_map(|running| running.line.take()).for_each(|line| line.finish_and_clear());
    }

    pub fn finish(mut self, task: &Task) {
        self.hide();
        if task.state.has_ended() || task.wait_cause.is_none() {
            let took = render::seconds(self.last_at.since(self.news_from));
            print::note(&format!("task {}: {} after {took}; {}", task.id.short(), task.state, render::usage(task)));
        }
    }

    fn message(&mut self, step: &str, to: &str, payload: &Payload, record: &Record) {
        match payload {
            // The step goes on from its items to their table.
            Payload::Assign(_) if self.running.get(step).is_some_and(|running| running.has_items) => {}
            Payload::Assign(_) => {
                if self.screen.is_none() {
                    self.say("›", &format!("{step} ({to}) started"));
                }
                self.running.insert(step.into(), Running::new(to, record.at));
                self.doing(step, String::new());
            }
            Payload::Waiting(waiting) => {
                if waiting.cause == WaitCause::Outage && self.last_wait.replace(waiting.cause).is_none() {
                    self.say("!", &format!("waiting for {}", waiting.reason));
                }
                self.doing(step, format!("waiting for {}", waiting.reason));
            }
            Payload::Reply(_) => {
                self.running
                    .get_mut(step)
                    .and_then(|running| running.line.take())
                    .inspect(|line| line.finish_and_clear());
            }
            _ => {}
        }
    }

    fn asking(&mut self, step: &str, model: &str) {
        let failure = self.failures.remove(step).filter(|why| why.split_once(": ").is_some_and(|(by, _)| by != model));
        if let Some(why) = failure.filter(|_| self.fallbacks_named.insert(model.into())) {
            self.say("!", &format!("falling back to {model}, after {why}"));
        }
        self.doing(step, format!("asking {model}"));
    }

    fn doing(&mut self, step: &str, doing: String) {
        let (Some(running), Some(screen)) = (self.running.get_mut(step), &self.screen) else { return };
        running.doing = doing;
        let line = running.line.get_or_insert_with(|| {
            let look = ProgressStyle::with_template("{spinner:.cyan} {prefix} {elapsed:.dim} {wide_msg:.dim}");
            let line = screen
                .add(ProgressBar::new_spinner().with_elapsed(Duration::from_millis(self.last_at.since(running.began))));
            line.set_style(look.unwrap_or_else(|_| ProgressStyle::default_spinner()));
            line.set_prefix(harmless(&format!("{step} ({})", running.role)));
            line.enable_steady_tick(Duration::from_millis(120));
            line
        });
        line.set_message(harmless(&format!("{} tokens  {}", render::count(running.tokens), running.doing)));
    }

    fn ended(&mut self, step: &str, mark: &str, how: &str) {
        if let Some(Running { role, began, tokens, .. }) = self.running.remove(step) {
            let took = render::seconds(self.last_at.since(began));
            let tokens = if tokens > 0 { format!(", {} tokens", render::count(tokens)) } else { String::new() };
            self.say(mark, &format!("{step} ({role}) {how}: {took}{tokens}"));
        }
    }

    fn say(&self, mark: &str, text: &str) {
        let Some(screen) = &self.screen else { return print::note(text) };
        let mark = match mark {
            "✓" => style(mark).green(),
            "!" | "?" | "↩" => style(mark).yellow(),
            _ => style(mark).dim(),
        };
        screen.suspend(|| print::styled_note(&format!("{} {}", mark.for_stderr(), harmless(text))));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}

fn plan(steps: &[Step]) -> String {
    let line = |step: &Step| {
        format!(
            "\n    {}",
            render::subtask(&step.id, &step.role, &step.depends_on, &excerpt(&Subtask::from(step).in_words(), 120))
        )
    };
    format!("the plan:{}", steps.iter().map(line).collect::<String>())
}
