//! What an agent sees and does.

mod data;
mod drafting;
mod dry_run;
mod model_call;
mod model_request;
mod permits;
mod tool_call;

use std::collections::BTreeMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

pub(crate) use data::Listing;
use futures::FutureExt;
use guildhall_protocol::{
    ASK_HUMAN, Assignment, Briefing, Call, CallResult, Completion, Evidence, Finding, Item, Kept, Outcome, Prompt,
    Role, Rules, Skill, Step, TaskId, Terms, Text, ToolProperties,
};
use guildhall_tools::panic_message;
pub use model_request::model_request;
use parking_lot::Mutex;
pub use permits::Line;
use permits::{Attempts, Began, Stopped};
use serde_json::json;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::Instrument;

use crate::agent::Cause;
use crate::{AgentError, Team};

/// An agent's assignment, and its only way to the outside.
///
/// Each call is numbered and started when its method is called, so several can run side by side. When the assignment
/// has to wait, as at a gate, the agent's future is dropped, and it is run again later.
pub struct Context(Arc<Shared>);

struct Shared {
    team: Arc<Team>,
    task: TaskId,
    assignment: Assignment,
    line: Arc<dyn Line>,
    next_call: AtomicU32,
    calls: TaskTracker,
    halt: CancellationToken,
    /// Set by a suspension or a halt: nothing new begins.
    stop: CancellationToken,
    blocked: Mutex<Option<Text>>,
    /// Set once the secrets of the workspace's `.env` files are known.
    env_files_read: tokio::sync::OnceCell<()>,
    /// By their numbers.
    own_calls: Mutex<BTreeMap<u32, data::OwnCall>>,
}

impl Context {
    /// The task's goal.
    pub fn goal(&self) -> &str {
        &self.briefing().submission.goal
    }

    /// The id of this step.
    pub fn step(&self) -> &str {
        &self.briefing().step.id
    }

    /// What the plan asks of this step.
    pub fn description(&self) -> &str {
        &self.briefing().step.description
    }

    /// The item that this assignment is about, if its step has `for_each` or `for_each_file`: each column's name and value.
    /// The description has the item in the place of `{item}` already.
    pub fn item(&self) -> Option<serde_json::Map<String, serde_json::Value>> {
        self.briefing().item.as_ref().map(Item::fields)
    }

    /// The task's named inputs.
    pub fn input(&self, name: &str) -> Option<&str> {
        self.briefing().submission.inputs.get(name).map(Text::as_str)
    }

    /// The task's labels.
    pub fn labels(&self) -> &BTreeMap<String, String> {
        &self.briefing().submission.labels
    }

    /// The id and the result of each step that this one depends on.
    pub fn findings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.briefing().inputs.iter().map(|Finding { step, text, .. }| (step.id.as_str(), text.as_str()))
    }

    /// This step's settings, such as its schema and the step that it checks.
    pub fn settings(&self) -> &Step {
        &self.briefing().step
    }

    /// The steps that this one depends on, each with its settings, its result and its grade. A skipped step is left
    /// out, and the order is not that of `depends_on`.
    pub fn dependencies(&self) -> &[Finding] {
        &self.briefing().inputs
    }

    /// The steps before those, nearest first. A step that reviews sees all of them, and any other the nearest 24.
    pub fn upstream(&self) -> &[Finding] {
        &self.briefing().upstream
    }

    /// The settings of the steps in [`Self::dependencies`] and [`Self::upstream`], nearest first.
    pub(crate) fn earlier_steps(&self) -> impl Iterator<Item = &Step> {
        self.dependencies().iter().chain(self.upstream()).map(|finding| &finding.step)
    }

    /// The deliverable as it stands, if this step depends on the one that wrote it.
    pub fn draft(&self) -> Option<&Finding> {
        self.dependencies().iter().find(|finding| finding.step.key() == self.briefing().setup.scenario.deliverable)
    }

    /// Whether this step's result is the task's deliverable.
    pub fn writes_deliverable(&self) -> bool {
        self.settings().key() == self.briefing().setup.scenario.deliverable
    }

    /// The JSON Schema that the deliverable must fit, if the task has one.
    pub fn deliverable_schema(&self) -> Option<&Text> {
        self.briefing().submission.schema.as_ref()
    }

    /// The rules that the deliverable is held to.
    pub fn rules(&self) -> &Rules {
        self.briefing().setup.scenario.rules_of(self.briefing().submission.target.as_deref())
    }

    /// What the task's tools have returned and people have said, oldest first.
    ///
    /// Only the review, a step with `back_to` and a `code` step are given evidence. For any other step it is empty.
    pub fn evidence(&self) -> &[Evidence] {
        if self.briefing().shows_evidence() { &self.briefing().evidence } else { &[] }
    }

    /// The name and the text of each skill that this step is given.
    pub fn skills(&self) -> impl Iterator<Item = (&str, &str)> {
        self.given_skills().map(|(name, skill)| (name.as_str(), skill.text.as_str()))
    }

    /// The name and the text of each of the workspace's standing documents, as they were when the task began.
    pub fn standing_documents(&self) -> impl Iterator<Item = (&str, &str)> {
        self.briefing().submission.recalled.documents.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// The lessons that fit the goal.
    pub fn lessons(&self) -> impl Iterator<Item = &str> {
        self.briefing().submission.recalled.lessons.iter().map(|(_, text)| text.as_str())
    }

    /// Why the step was sent back, word for word.
    pub fn objections(&self) -> &[Text] {
        &self.0.assignment.objections
    }

    /// The date on which this round of the step began, such as `2026-03-01 (Sunday)`.
    pub fn today(&self) -> &str {
        &self.briefing().today
    }

    /// The names of this role's tools.
    pub fn tools(&self) -> &[String] {
        self.0.tools()
    }

    /// Asks the role's model. Retries, fallbacks and outages are dealt with before it returns.
    pub fn model(&self, prompt: Prompt) -> impl Future<Output = Result<Completion, AgentError>> + Send + use<> {
        self.model_as_recorded(prompt).map(|reply| {
            let mut reply = reply?;
            reply.exchange = None;
            match &reply.unusable {
                Some(why) => Err(AgentError::new(format!("the model's reply cannot be used: {why}"))),
                None => Ok(reply),
            }
        })
    }

    /// [`Self::model`] with all that the journal has about the reply, for an agent that asks again by itself.
    pub(crate) fn model_as_recorded(
        &self,
        prompt: Prompt,
    ) -> impl Future<Output = Result<Completion, AgentError>> + Send + use<> {
        self.start(Call::Model(prompt), model_call::run).map(|result| match result {
            CallResult::Completion(completion) => Ok(completion),
            CallResult::Overflow(message) => Err(AgentError { message, cause: Cause::Overflow }),
            other => Err(AgentError { message: other.text().clone(), cause: Cause::Model }),
        })
    }

    /// Calls a tool with arguments in JSON, such as a `serde_json::Value`.
    pub fn tool<A: ToString>(
        &self,
        name: &str,
        arguments: A,
    ) -> impl Future<Output = Result<Text, AgentError>> + Send + use<A> {
        let call = Call::Tool { name: name.into(), arguments: arguments.to_string().into() };
        self.start(call, tool_call::run).map(output)
    }

    /// Asks a person, at a `question` gate. It is an error if they decline to answer.
    pub fn ask_human(&self, question: &str) -> impl Future<Output = Result<Text, AgentError>> + Send + use<> {
        self.tool(ASK_HUMAN, json!({"question": question}))
    }

    /// The latest version of a key of the task's blackboard.
    pub fn board(&self, key: &str) -> impl Future<Output = Result<Text, AgentError>> + Send + use<> {
        self.read(Call::Board { key: key.into() }, async { Default::default() })
    }

    /// Records a look at something that changes, such as the time or a database. A later delivery gets the same
    /// answer, and `look` is not run. It must have no effect; that is what tools are for.
    pub fn remember<F>(&self, what: &str, look: F) -> impl Future<Output = Result<Text, AgentError>> + Send + use<F>
    where
        F: Future<Output = String> + Send + 'static,
    {
        self.read(Call::Read { what: what.into() }, look.map(|text| (text, Kept::default())))
    }

    fn read<F>(&self, call: Call, look: F) -> impl Future<Output = Result<Text, AgentError>> + Send + use<F>
    where
        F: Future<Output = (String, Kept)> + Send + 'static,
    {
        self.read_whole(call, look).map(output)
    }

    /// [`Self::read`] with what the task keeps of it.
    fn read_whole<F>(&self, call: Call, look: F) -> impl Future<Output = CallResult> + Send + use<F>
    where
        F: Future<Output = (String, Kept)> + Send + 'static,
    {
        let run = async move |mut attempts: Attempts| {
            if let Began::Answered(recorded) = attempts.begin(Terms::Free).await? {
                return Ok(recorded);
            }
            let result = match attempts.unless_halted(AssertUnwindSafe(look).catch_unwind()).await? {
                Ok((text, kept)) => CallResult::keeping(attempts.cx.team.secrets.mask(text), kept),
                Err(panic) => CallResult::Error(attempts.cx.team.secrets.mask(panic_message(&*panic))),
            };
            attempts.settle(result).await
        };
        self.start(call, run)
    }

    /// A call is a task of its own, so that it settles and is recorded whatever becomes of the agent's future.
    fn start<R, F>(&self, request: Call, run: R) -> impl Future<Output = CallResult> + Send + use<R, F>
    where
        R: FnOnce(Attempts) -> F,
        F: Future<Output = Result<CallResult, Stopped>> + Send + 'static,
    {
        let number = self.0.next_call.fetch_add(1, Ordering::SeqCst) + 1;
        let call = run(Attempts::new(self.0.clone(), number, request)).in_current_span();
        let running = self.0.calls.spawn_on(call, &self.0.team.runtime);
        async move {
            match running.await {
                Ok(Ok(result)) => result,
                // The agent is about to be dropped, and must not take this for a failure and act on it.
                Ok(Err(Stopped)) => std::future::pending().await,
                Err(error) => CallResult::Error(error.to_string().into()),
            }
        }
    }
}

fn output(result: CallResult) -> Result<Text, AgentError> {
    if result.is_error() { Err(AgentError::new(result.text())) } else { Ok(result.text().clone()) }
}

/// For the runtime and the built-in agents.
impl Context {
    pub(crate) fn new(
        team: Arc<Team>,
        task: TaskId,
        assignment: Assignment,
        line: Arc<dyn Line>,
        halt: CancellationToken,
    ) -> Self {
        let next_call = AtomicU32::new(0);
        let calls = TaskTracker::new();
        let stop = halt.child_token();
        let (blocked, env_files_read, own_calls) = Default::default();
        let shared =
            Shared { team, task, assignment, line, next_call, calls, halt, stop, blocked, env_files_read, own_calls };
        Self(Arc::new(shared))
    }

    pub(crate) fn share(&self) -> Self {
        Self(self.0.clone())
    }

    pub(crate) fn briefing(&self) -> &Briefing {
        &self.0.assignment.briefing
    }

    pub(crate) fn properties_of(&self, tool: &str) -> &ToolProperties {
        self.briefing().setup.properties_of(tool)
    }

    pub(crate) fn given_skills(&self) -> impl Iterator<Item = (&String, &Skill)> {
        self.0.assignment.skills.iter().filter_map(|name| self.briefing().setup.skills.get_key_value(name))
    }

    pub(crate) async fn stopped(&self) {
        self.0.stop.cancelled().await;
    }

    /// Waits for the calls that still run. Gives an outcome if the agent's own no longer counts.
    pub(crate) async fn settle(&self) -> Option<Outcome> {
        self.0.calls.close();
        self.0.calls.wait().await;
        let blocked = self.0.blocked.lock().take().map(Outcome::Blocked);
        blocked.or_else(|| self.0.stop.is_cancelled().then_some(Outcome::Stopped))
    }

    /// The number of the call that was started last.
    pub(crate) fn last_call(&self) -> u32 {
        self.0.next_call.load(Ordering::SeqCst)
    }
}

impl Shared {
    fn role(&self) -> Option<&Role> {
        self.assignment.briefing.setup.scenario.roles.get(&self.assignment.briefing.step.role)
    }

    fn tools(&self) -> &[String] {
        self.role().map_or(&[], |role| &role.tools)
    }
}
