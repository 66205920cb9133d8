//! One journal, read for what can be learned from it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use guildhall_protocol::words::holds;
use guildhall_protocol::{
    ASK_HUMAN, CALCULATE, Call, CallResult, Ending, Error, Event, FOLLOW_UP, FileUse, LOAD_SKILL, PERSON, Payload,
    READ_RESULT, REPORT_PROBLEM, Record, Seq, Setup, Submission, TaskId, TaskView, Text,
};

use crate::runtime::{Journal, TaskStore};

/// Any other tool brings outside text.
const OWN_WORDS: [&str; 10] = [
    ASK_HUMAN,
    CALCULATE,
    FOLLOW_UP,
    LOAD_SKILL,
    PERSON,
    READ_RESULT,
    REPORT_PROBLEM,
    "write_file",
    "edit_file",
    "delete_file",
];
const OWN_FILES: [&str; 4] = ["read_file", "list_files", "grep", "sql_query"];
/// A file with one of these endings is someone else's, wherever it lies.
const SAVED_FROM_OUTSIDE: [&str; 7] = [".htm", ".xhtm", ".mht", ".eml", ".mbox", ".pdf", ".msg"];
/// A longer goal or input is taken to hold pasted text.
const TYPED_GOAL_CHARS: usize = 500;
const TYPED_INPUT_CHARS: usize = 40;

pub struct Trail {
    pub view: TaskView,
    pub submission: Submission,
    pub setup: Arc<Setup>,
    roles: BTreeMap<String, String>,
    /// The records, without those that a fork has copied.
    pub records: Vec<Record>,
    /// The tool calls, in the order in which they began.
    pub uses: Vec<ToolUse>,
    /// Where outside text first reached the task.
    outside_from: Seq,
}

pub struct ToolUse {
    pub step: String,
    pub round: u32,
    pub tool: String,
    pub arguments: Text,
    pub result: Option<CallResult>,
    pub began: Seq,
    pub ended: Seq,
}

impl ToolUse {
    pub fn output(&self) -> Option<&Text> {
        self.result.as_ref().filter(|result| !result.is_error()).map(CallResult::text)
    }
}

/// The text that says which files a call has read, in small letters.
fn files_named(tool: &str, arguments: &str, result: &str) -> String {
    if matches!(tool, "grep" | "search") { result } else { arguments }.to_lowercase()
}

impl Trail {
    /// `None` if the task has been purged meanwhile.
    pub async fn read(store: &dyn TaskStore, task: TaskId) -> Result<Option<Self>, Error> {
        Ok(store.journal(task).await?.map(Self::of))
    }

    fn of(Journal { view, submission, setup, roles, mut records }: Journal) -> Self {
        let mut outside_from = Seq::MAX;
        let is_outside = |tool: &str, arguments: &str, result: &str| {
            let named = files_named(tool, arguments, result);
            let is_saved =
                !submission.attachments.is_empty() || SAVED_FROM_OUTSIDE.iter().any(|end| named.contains(end));
            // A user's own `search` may bring text from anywhere.
            let is_built_in_search = tool == "search" && setup.properties_of(tool).files == FileUse::Searches;
            let reads_own_files = OWN_FILES.contains(&tool) || is_built_in_search;
            !OWN_WORDS.contains(&tool) && (!reads_own_files || is_saved)
        };
        let mut uses = Vec::<ToolUse>::new();
        let mut running = BTreeMap::new();
        let mut rounds = BTreeMap::new();
        for Record { seq, event, .. } in &records {
            let mut begin = |step: &String, tool: &String, arguments: &Text, result| {
                let round = rounds.get(step).copied().unwrap_or_default();
                let tool = tool.clone();
                let arguments = arguments.clone();
                uses.push(ToolUse { step: step.clone(), round, tool, arguments, result, began: *seq, ended: *seq });
                uses.len() - 1
            };
            let brings_outside_text = match event {
                Event::CallBegan(began) if let Some(Call::Tool { name, arguments }) = &began.request => {
                    running.insert((&began.step, began.call), begin(&began.step, name, arguments, None));
                    false
                }
                Event::CallAnswered { step, request: Call::Tool { name, arguments }, result, .. } => {
                    begin(step, name, arguments, Some(result.clone()));
                    false
                }
                Event::CallFinished { step, call, ending, .. } if let Some(place) = running.get(&(step, *call)) => {
                    let used = &mut uses[*place];
                    if let Ending::Settled(result) = ending {
                        used.result = Some(result.clone());
                        used.ended = *seq;
                        running.remove(&(step, *call));
                    }
                    is_outside(&used.tool, &used.arguments, used.output().map_or("", Text::as_str))
                }
                Event::Message(message) if let Payload::Assign(assignment) = &message.payload => {
                    rounds.insert(&message.ticket.step, assignment.round);
                    false
                }
                Event::Inherited { evidence, .. } => {
                    evidence.iter().any(|item| is_outside(&item.tool, &item.arguments, &item.result))
                }
                Event::Submitted { .. } => {
                    let mut goals = submission.earlier_goals.iter().chain([&submission.goal]);
                    goals.any(|goal| goal.chars().count() > TYPED_GOAL_CHARS)
                        || submission.inputs.values().any(|input| input.chars().count() > TYPED_INPUT_CHARS)
                }
                _ => false,
            };
            outside_from = outside_from.min(if brings_outside_text { *seq } else { Seq::MAX });
        }
        let copied = records.iter().rposition(|record| matches!(record.event, Event::Forked { .. })).unwrap_or(0);
        uses.retain(|used| used.began > copied as Seq);
        records.drain(..copied);
        Self { view, submission, setup, roles, records, uses, outside_from }
    }

    /// `touched` has the names, without their endings, of the files that were written after outside text had come.
    /// Reading one brings outside text, and this task's own are added.
    pub fn follow_files(&mut self, touched: &mut BTreeSet<String>) {
        for used in &self.uses {
            let Some(result) = used.output() else { continue };
            if OWN_FILES.contains(&used.tool.as_str()) && !touched.is_empty() {
                let named = files_named(&used.tool, &used.arguments, result);
                if touched.iter().any(|file| holds(&named, file)) {
                    self.outside_from = self.outside_from.min(used.ended);
                }
            } else if ["write_file", "edit_file"].contains(&used.tool.as_str()) && used.began >= self.outside_from {
                let arguments: serde_json::Value = serde_json::from_str(&used.arguments).unwrap_or_default();
                let name = arguments["path"].as_str().and_then(|path| Path::new(path).file_stem()?.to_str());
                touched.extend(name.map(str::to_lowercase));
            }
        }
    }

    /// Whether what was written at this position may repeat outside text.
    pub fn is_outside(&self, seq: Seq) -> bool {
        seq >= self.outside_from
    }

    pub fn role_of<'a>(&'a self, step: &'a str) -> &'a str {
        self.roles.get(step).map_or(step, String::as_str)
    }

    pub fn has_a_model(&self, step: &str) -> bool {
        self.setup.scenario.roles.get(self.role_of(step)).is_some_and(|role| !role.is_plain_code)
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.records.iter().map(|record| &record.event)
    }
}
