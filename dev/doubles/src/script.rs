//! The scripted model and tools, and the record of what they were asked.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_models::{Failure, Model, ModelError, ModelReply, ModelRequest};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Completion, Effect, TaskId};
use guildhall_tools::{Tool, ToolContext, ToolError};
use serde_json::Value;

use crate::cue::{Act, Cue};
use crate::shared::Shared;

type Improviser = Arc<dyn Fn(&ModelRequest) -> Cue + Send + Sync>;

/// What models and tools answer. A call that has no cue fails the test, and so does a cue that is never used.
#[derive(Clone, Default)]
#[must_use]
pub struct Script {
    lines: Vec<Line>,
    otherwise: Option<Improviser>,
}

#[derive(Clone)]
struct Line {
    speaker: Caller,
    cue: Cue,
    is_used: bool,
}

/// A step (or in a script, a role), or a tool.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caller {
    Model(String),
    Tool(String),
}

impl Script {
    /// A script with no cues.
    pub fn new() -> Self {
        Self::default()
    }

    /// The model's next replies to a role, or to one step by its id. A step's own cues come first. Those of a step with
    /// items serve each item that has none under its own id, such as `reply/2`.
    pub fn on(self, role_or_step: &str, cues: impl IntoIterator<Item = Cue>) -> Self {
        self.add(Caller::Model(role_or_step.into()), cues)
    }

    /// A tool's next results. A tool that has cues never runs its own code.
    pub fn tool(self, name: &str, cues: impl IntoIterator<Item = Cue>) -> Self {
        self.add(Caller::Tool(name.into()), cues)
    }

    /// Answers the model calls that have no cue.
    pub fn otherwise(self, reply: impl Fn(&ModelRequest) -> Cue + Send + Sync + 'static) -> Self {
        Self { otherwise: Some(Arc::new(reply)), ..self }
    }

    fn add(mut self, speaker: Caller, cues: impl IntoIterator<Item = Cue>) -> Self {
        self.lines.extend(cues.into_iter().map(|cue| Line { speaker: speaker.clone(), cue, is_used: false }));
        self
    }
}

/// One run of a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolRun {
    /// The task that made the call.
    pub task: TaskId,
    /// The tool's name.
    pub tool: String,
    /// The arguments, as the tool got them.
    pub arguments: Value,
    /// What the tool declares.
    pub effect: Effect,
    /// The key that the tool was given.
    pub idempotency_key: String,
    /// `None` while it runs.
    pub result: Option<Result<String, String>>,
    #[doc(hidden)]
    pub is_definite: bool,
}

/// A script as it is being played.
#[derive(Default)]
pub struct Performance {
    script: Script,
    /// The lines that each step and tool has used, in order.
    served: BTreeMap<Caller, Vec<Option<usize>>>,
    pub requests: Vec<ModelRequest>,
    pub runs: Vec<ToolRun>,
    /// The first thing that went against the script or the runtime's promises.
    pub fault: Option<String>,
}

impl Performance {
    pub fn extend(&mut self, more: Script) {
        self.script.lines.extend(more.lines);
        self.script.otherwise = more.otherwise.or(self.script.otherwise.take());
    }

    /// After a crash, a call whose answer was not recorded is made again, and must get the same cue.
    pub fn rewind(&mut self, recorded: &BTreeMap<Caller, usize>) {
        for (caller, served) in &mut self.served {
            let keep = recorded.get(caller).copied().unwrap_or(0).min(served.len());
            served.drain(keep..).flatten().for_each(|line| self.script.lines[line].is_used = false);
        }
    }

    pub fn leftovers(&self) -> Option<String> {
        let unused = self.script.lines.iter().filter(|line| !line.is_used && !line.cue.repeats);
        let describe = |Line { speaker: Caller::Model(name) | Caller::Tool(name), cue, .. }: &Line| {
            format!("\n  {name}: {}", cue.summary())
        };
        let unused: String = unused.map(describe).collect();
        self.fault
            .clone()
            .or((!unused.is_empty()).then(|| format!("the script has replies that were never used:{unused}")))
    }

    /// `speakers` are the script's names for the caller, the closest first.
    fn take(&mut self, speakers: &[Caller], asked: &str, counts: bool) -> Option<Cue> {
        let lines = &mut self.script.lines;
        let fits = |line: &Line| !line.is_used && line.cue.expects.iter().all(|text| asked.contains(text));
        let place =
            speakers.iter().find_map(|speaker| lines.iter().position(|line| line.speaker == *speaker && fits(line)));
        if let Some(caller) = speakers.first().filter(|_| counts) {
            self.served.entry(caller.clone()).or_default().push(place);
        }
        let line = &mut lines[place?];
        line.is_used = !line.cue.repeats;
        Some(line.cue.clone())
    }

    fn unexpected(&mut self, speakers: &[Caller], call: String) -> Cue {
        let next = self.script.lines.iter().find(|line| !line.is_used && speakers.contains(&line.speaker));
        let next = next.map_or("The script has no reply left for it.".into(), |line| {
            format!("Its next reply is {}.", line.cue.summary())
        });
        self.fault.get_or_insert(format!("unexpected {call}\n{next}"));
        Cue::stall()
    }
}

pub struct ScriptedModel(pub Option<Arc<Shared>>);

impl Model for ScriptedModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let Some(shared) = &self.0 else { return std::future::pending().await };
        let mut speakers = [&request.step, guildhall_protocol::without_item(&request.step), &request.role]
            .map(|name| Caller::Model(name.into()))
            .to_vec();
        speakers.dedup();
        if !shared.may_start(&speakers[0]) {
            return std::future::pending().await;
        }
        let prompt: String = request.messages.iter().map(|message| message.text() + "\n").collect();
        let (cue, improviser) = {
            let mut script = shared.script.lock();
            script.requests.push(request.clone());
            (script.take(&speakers, &prompt, true), script.script.otherwise.clone())
        };
        let cue = cue.or_else(|| improviser.map(|improvise| improvise(request))).unwrap_or_else(|| {
            let last = excerpt(&request.messages.last().map(|message| message.text()).unwrap_or_default(), 300);
            let call = format!("model call from step `{}` ({}), which ends: {last}", request.step, request.role);
            shared.script.lock().unexpected(&speakers, call)
        });
        let (input_tokens, output_tokens) = cue.usage;
        play(cue, shared).await.map(|completion| ModelReply::new(completion).with_usage(input_tokens, output_tokens))
    }
}

async fn play(cue: Cue, shared: &Shared) -> Result<Completion, ModelError> {
    shared.stir();
    if !cue.delay.is_zero() {
        tokio::time::sleep(cue.delay).await;
    }
    match cue.act {
        Act::Say(completion) => Ok(completion),
        Act::Fail(error) => Err(error),
        Act::Stall => std::future::pending().await,
        Act::Panic => std::panic::resume_unwind(Box::new("as scripted")),
    }
}

/// `tool`, with each run noted, and answered from the script if that has cues for it.
pub fn watched(tool: Tool, shared: Arc<Shared>, effects_need_cues: bool) -> Tool {
    let real = tool.clone();
    tool.played_by(move |arguments: Value, context: ToolContext| {
        let real = real.clone();
        let shared = shared.clone();
        async move {
            let name = real.spec().name.clone();
            let effect = real.spec().effect;
            let queries_tables = real.spec().properties.queries_tables;
            let speakers = [Caller::Tool(name.clone())];
            if effect != Effect::ReadOnly && !shared.may_start(&speakers[0]) {
                return std::future::pending().await;
            }
            let (run, cue) = {
                let mut script = shared.script.lock();
                let task = context.task();
                let idempotency_key = context.idempotency_key().into();
                script.runs.push(ToolRun {
                    task,
                    tool: name.clone(),
                    arguments: arguments.clone(),
                    effect,
                    idempotency_key,
                    result: None,
                    is_definite: false,
                });
                let is_scripted = script.script.lines.iter().any(|line| line.speaker == speakers[0]);
                let cue = (is_scripted || (effects_need_cues && effect != Effect::ReadOnly)).then(|| {
                    // An effect has happened whether or not it was recorded, so its cue stays used.
                    let cue = script.take(&speakers, &arguments.to_string(), effect != Effect::Effectful);
                    cue.unwrap_or_else(|| script.unexpected(&speakers, format!("call of the tool {name} {arguments}")))
                });
                (script.runs.len() - 1, cue)
            };
            let result = match cue {
                None => real.call(arguments, context).await,
                Some(cue) => {
                    let keep_its_table = |output: &String| {
                        context.keep(guildhall_tools::results::table_of_answer(output));
                        context.name_kept(arguments["name"].as_str().filter(|_| queries_tables).unwrap_or_default());
                    };
                    play(cue, &shared).await.map(|said| said.text.to_string()).inspect(keep_its_table).map_err(
                        |error| match error.failure {
                            Failure::Interrupted => ToolError::uncertain(error.message),
                            _ => ToolError::failed(error.message),
                        },
                    )
                }
            };
            if let Some(run) = shared.script.lock().runs.get_mut(run) {
                run.result = Some(result.clone().map_err(|error| error.to_string()));
                run.is_definite = result.as_ref().err().is_none_or(ToolError::is_definite);
            }
            shared.stir();
            result
        }
    })
}
