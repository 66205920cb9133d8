//! An agent's conversation with its model: kept within the context, with every call paired with its result.

use guildhall_protocol::text::excerpt;
use guildhall_protocol::{
    Completion, FileUse, Message, Policy, Prompt, Purpose, READ_RESULT, RaisedLimit, Speaker, Text, ToolCall,
};
use guildhall_tools::Schema;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::Cause;
use crate::budget::Budget;
use crate::repeats::Repeats;
use crate::tool_batches::{self, Shown};
use crate::{AgentError, Context, extract, written_calls};

/// How often a model is asked again, between two tool calls, after a reply that cannot be used.
const MAX_CORRECTIONS: u32 = 2;
const MAX_SHRINKS: u32 = 4;

const CALL_AS_TEXT: &str = "it has a tool call written as text, so no tool has run; make a real tool call, or answer";
const NO_TOOLS: &str = "it has a tool call written as text, and you have no tools; answer from what you were given";
const TOO_LONG: &str = "give the model a larger context, or the role fewer tools";

/// The tool loop of the built-in agents.
///
/// It offers the role's tools to its model, runs the calls, and asks again until there is a reply that you accept. On
/// the way it trims the conversation to the model's context, pages long results, asks again after a reply that is cut
/// off or unusable, and stops a model that repeats itself. Every call goes through the [`Context`], so it is recorded.
#[must_use]
pub struct Conversation<'a> {
    cx: &'a Context,
    prompt: Prompt,
    turns: u32,
    corrections: u32,
    repeats: Repeats,
    /// The schema of the reply, while the server is not told of it because tools are on offer.
    withheld_schema: Option<Text>,
    /// Made at the first turn.
    budget: Option<Budget>,
    /// The reply that ended the last run.
    last_reply: Option<Completion>,
}

/// How a [`Conversation`] for a text ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Conclusion<T> {
    /// The reply that was accepted.
    Answer(T),
    /// The model gave up through the tool `report_problem`, because data is missing.
    MissingData {
        /// What is missing.
        reason: String,
        /// The earlier step that should supply it, in the model's words. It may be no step's id.
        step: Option<String>,
    },
}

/// The arguments with which a model gives up.
#[derive(Deserialize)]
struct Problem {
    #[serde(default)]
    kind: String,
    reason: String,
    step: Option<String>,
}

impl Problem {
    /// A plan that cannot work fails the step, which is what brings the Planner back.
    fn conclusion<T>(self) -> Result<Conclusion<T>, AgentError> {
        if self.kind == "plan_cannot_work" {
            return Err(AgentError::new(format!("the plan cannot work: {}", self.reason)));
        }
        Ok(Conclusion::MissingData { reason: self.reason, step: self.step })
    }
}

impl<'a> Conversation<'a> {
    /// Starts with this message, which a [`PromptBuilder`](crate::PromptBuilder) usually makes.
    pub fn new(cx: &'a Context, opening: Message) -> Self {
        let is_allowed =
            |name: &&String| cx.briefing().setup.tools.get(*name).is_some_and(|tool| tool.policy != Policy::Deny);
        let prompt = Prompt::new(vec![opening]).with_tools(cx.tools().iter().filter(is_allowed).cloned().collect());
        Self {
            cx,
            prompt,
            turns: 0,
            corrections: 0,
            repeats: Repeats::default(),
            withheld_schema: None,
            budget: None,
            last_reply: None,
        }
    }

    /// Goes on until `accept` takes the model's reply, or the model gives up.
    ///
    /// `accept` gets the reply without any reasoning in front of it. Its error is shown to the model, which may try
    /// twice more. The step fails if no try is accepted, or if the model reports that the plan cannot work.
    pub async fn until<T>(mut self, accept: impl Fn(&str) -> Result<T, String>) -> Result<Conclusion<T>, AgentError> {
        self.next(accept).await
    }

    /// [`Self::until`], after which the conversation can go on with [`Self::refuse`] or [`Self::answer_with`].
    pub(crate) async fn next<T>(
        &mut self,
        accept: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Conclusion<T>, AgentError> {
        self.run(|reply| accept(extract::without_reasoning(reply))).await
    }

    /// Tells the model that its last reply cannot be used after all. That counts as one of its tries.
    pub(crate) fn refuse(&mut self, fault: &str) -> Result<(), AgentError> {
        self.last_reply.take().map_or(Ok(()), |reply| self.correct(&reply, fault))
    }

    /// Whether the step may ask its model this often again without reaching its cap.
    pub(crate) fn has_turns_left(&self, wanted: u32) -> bool {
        self.turns + wanted <= self.cx.briefing().setup.limits.max_turns
    }

    /// Answers the model's last reply. It may then make its earlier calls again.
    pub(crate) fn answer_with(&mut self, words: &str) {
        self.repeats = Repeats::default();
        // A conversation with calls in it keeps its tools.
        self.withheld_schema = None;
        if let Some(reply) = self.last_reply.take() {
            self.add_exchange(&reply, words.into());
        }
    }

    /// Goes on until the reply holds JSON that fits `schema`, a JSON Schema. Prose or a code fence around it is
    /// dropped.
    pub async fn until_valid(self, schema: impl Into<Text>) -> Result<Value, AgentError> {
        let schema = schema.into();
        let validator = Schema::parse(&schema).map_err(AgentError::new)?;
        self.until_json(schema, |value| validator.check(&value).map(|()| value)).await
    }

    /// Goes on until `accept` takes a JSON value of the reply. `schema` is only sent to the server, which may or may
    /// not hold the model to it, so `accept` must check all that matters.
    pub async fn until_json<T>(
        self,
        schema: impl Into<Text>,
        accept: impl Fn(Value) -> Result<T, String>,
    ) -> Result<T, AgentError> {
        self.asking_for(schema.into()).next_json(accept).await
    }

    pub(crate) fn asking_for(mut self, schema: Text) -> Self {
        // A server that holds a reply to a schema cannot also let it be a tool call. An item must be able to give up,
        // though, or it would have to invent its answer.
        self.prompt
            .tools
            .retain(|tool| !self.cx.properties_of(tool).is_dispensable || self.cx.briefing().item.is_some());
        if self.prompt.tools.is_empty() {
            self.prompt.schema = Some(schema);
        } else {
            self.withheld_schema = Some(schema);
        }
        self
    }

    /// [`Self::next`] for a JSON value, after [`Self::asking_for`].
    pub(crate) async fn next_json<T>(&mut self, accept: impl Fn(Value) -> Result<T, String>) -> Result<T, AgentError> {
        self.run_to_answer(|reply| first_accepted(reply, &accept)).await
    }

    /// Offers no tool, so that the server can hold each reply to `schema`. `accept` gets the whole reply.
    pub(crate) async fn until_held_to<T>(
        mut self,
        schema: Text,
        accept: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, AgentError> {
        self.prompt.tools.clear();
        self.prompt.schema = Some(schema);
        self.run_to_answer(accept).await
    }

    /// With no file to look at, file tools would only keep a server from holding the reply to its schema.
    pub(crate) fn without_idle_tools(mut self) -> Self {
        if !self.cx.has_files() {
            self.prompt.tools.retain(|tool| self.cx.properties_of(tool).files == FileUse::Other);
            // So would a query, with no database, no earlier result and no other tool that could give one.
            let is_idle = |tool: &String| {
                let properties = self.cx.properties_of(tool);
                properties.is_dispensable || (properties.queries_tables && !properties.has_databases)
            };
            if self.cx.results().is_empty() && self.prompt.tools.iter().all(is_idle) {
                self.prompt.tools.clear();
            }
        }
        self
    }

    async fn run_to_answer<T>(&mut self, accept: impl Fn(&str) -> Result<T, String>) -> Result<T, AgentError> {
        match self.run(accept).await? {
            Conclusion::Answer(answer) => Ok(answer),
            Conclusion::MissingData { reason, .. } => Err(AgentError::new(reason)),
        }
    }

    async fn run<T>(&mut self, accept: impl Fn(&str) -> Result<T, String>) -> Result<Conclusion<T>, AgentError> {
        let mut budget = self.budget.take().unwrap_or_else(|| self.begin());
        let (conclusion, reply) = self.take_turns(&mut budget, accept).await?;
        self.budget = Some(budget);
        self.last_reply = Some(reply);
        Ok(conclusion)
    }

    fn begin(&mut self) -> Budget {
        // The tools stay as they are from the first turn on: they begin what a provider caches, and what Claude signs.
        if self.prompt.tools.iter().any(|tool| !self.cx.properties_of(tool).has_short_results) {
            self.prompt.tools.push(READ_RESULT.into());
        }
        let briefing = self.cx.briefing();
        Budget::new(&briefing.setup, &briefing.step.role, &self.prompt)
    }

    async fn take_turns<T>(
        &mut self,
        budget: &mut Budget,
        accept: impl Fn(&str) -> Result<T, String>,
    ) -> Result<(Conclusion<T>, Completion), AgentError> {
        loop {
            let reply = self.ask(budget).await?;
            if reply.truncated {
                self.ask_again_after_a_cut(&reply)?;
            } else if let Some(why) = &reply.unusable {
                self.correct(&reply, why)?;
            } else if !reply.tool_calls.is_empty() {
                if let Some(problem) = self.call_tools(&reply).await? {
                    return Ok((problem.conclusion()?, reply));
                }
            } else if written_calls::holds_a_call(&reply.text, &self.prompt.tools) {
                let fault = if self.prompt.tools.is_empty() { NO_TOOLS } else { CALL_AS_TEXT };
                self.correct(&reply, fault).map_err(|_| self.always_calls_as_text())?;
            } else {
                match accept(&reply.text) {
                    Ok(answer) => return Ok((Conclusion::Answer(answer), reply)),
                    Err(fault) => self.correct(&reply, &fault)?,
                }
            }
        }
    }

    async fn ask(&mut self, budget: &mut Budget) -> Result<Completion, AgentError> {
        let goal = &self.cx.briefing().submission.goal;
        let mut bytes = budget.fit(&mut self.prompt.messages, goal);
        let mut shrinks = 0;
        let reply = loop {
            self.turns += 1;
            match self.cx.model_as_recorded(self.prompt.clone()).await {
                Err(error) if error.cause == Cause::Overflow => {
                    budget.halve(bytes);
                    let shorter = budget.fit(&mut self.prompt.messages, goal);
                    if shorter == bytes || shrinks == MAX_SHRINKS {
                        return Err(AgentError { message: format!("{error}; {TOO_LONG}").into(), ..error });
                    }
                    bytes = shorter;
                    shrinks += 1;
                }
                other => break other?,
            }
        };
        if let Some(input_tokens) = reply.exchange.as_ref().and_then(|exchange| exchange.input_tokens) {
            budget.learn(input_tokens);
        }
        // The raised limit stays, but only the reply that was cut off needed more than its old one.
        if let Some(limit) = &mut self.prompt.raised_limit {
            limit.least = 0;
        }
        Ok(reply)
    }

    /// Asks with a higher limit if there is one, and otherwise for a shorter reply.
    fn ask_again_after_a_cut(&mut self, reply: &Completion) -> Result<(), AgentError> {
        let exchange = reply.exchange.as_deref();
        let Some((cut_at, most)) = exchange.and_then(|exchange| Some((exchange.max_tokens, exchange.higher_limit?)))
        else {
            // At the highest limit each try is dear, so one request for less is enough.
            if self.prompt.raised_limit.is_some() && self.corrections > 0 {
                return Err(self.always_cut_off());
            }
            let fault = "it was cut off by the token limit, so it must be much shorter";
            return self.correct(reply, fault).map_err(|_| self.always_cut_off());
        };
        // A limit that is barely higher would only buy the same reply again.
        self.prompt.raised_limit = Some(RaisedLimit { least: most.min(cut_at.saturating_add(cut_at / 4)), most });
        self.object_to(reply, "it was cut off by the token limit, which is now higher");
        Ok(())
    }

    fn always_cut_off(&self) -> AgentError {
        let step = self.cx.settings();
        let next_step = match self.cx.briefing().setup.scenario.roles.get(&step.role).and_then(|role| role.max_tokens) {
            Some(_) => format!("raise `max_tokens` in [agents.{}], or leave it out", step.role),
            None => {
                format!("ask for less, or set a lower `reasoning_effort` or another `model` in [agents.{}]", step.role)
            }
        };
        // A new plan can make another step smaller, but not the deliverable.
        AgentError {
            message: format!("the model's reply was cut off again; {next_step}").into(),
            cause: if self.cx.writes_deliverable() { Cause::Model } else { Cause::Work },
        }
    }

    fn always_calls_as_text(&self) -> AgentError {
        AgentError::new(format!(
            "the model keeps writing tool calls as text, so they never run; turn tool calls on in its server, or name \
             another `model` in [agents.{}]",
            self.cx.briefing().step.role
        ))
    }

    fn correct(&mut self, reply: &Completion, fault: &str) -> Result<(), AgentError> {
        if self.corrections == MAX_CORRECTIONS {
            let tries = MAX_CORRECTIONS + 1;
            return Err(AgentError::new(format!("the model gave no usable reply in {tries} tries; the last: {fault}")));
        }
        self.corrections += 1;
        // A model that has used no tool by its last try is better off with a server that holds it to the schema.
        if self.corrections == MAX_CORRECTIONS && self.repeats.is_empty() && self.withheld_schema.is_some() {
            self.prompt.tools.clear();
            self.prompt.schema = self.withheld_schema.take();
        }
        self.object_to(reply, fault);
        Ok(())
    }

    fn object_to(&mut self, reply: &Completion, fault: &str) {
        self.add_exchange(reply, format!("That reply cannot be used: {fault}. Give the whole reply again."));
    }

    fn add_exchange(&mut self, reply: &Completion, answer: String) {
        // Calls that were cut off are left out: they are never run, so they would have no results.
        let shown = if reply.truncated || reply.text.is_empty() {
            excerpt(&reply.text, 200) + "…"
        } else {
            reply.text.to_string()
        };
        self.prompt.messages.push(Message::new(Speaker::Assistant, vec![shown.into()]));
        self.prompt.messages.push(Message::user(answer));
    }

    async fn call_tools(&mut self, reply: &Completion) -> Result<Option<Problem>, AgentError> {
        let cx = self.cx;
        let is_problem = |call: &ToolCall| {
            cx.properties_of(&call.name).purpose == Purpose::Problem && self.prompt.tools.contains(&call.name)
        };
        if reply.tool_calls.iter().all(is_problem)
            && let Some(problem) = reply.tool_calls.iter().find_map(|call| serde_json::from_str(&call.arguments).ok())
        {
            return Ok(Some(problem));
        }
        self.prompt.messages.push(reply.to_message());
        self.corrections = 0;
        self.repeats.begin_turn();
        for batch in tool_batches::of(cx, &reply.tool_calls) {
            for (call, Shown { result, note, pictures }) in batch.iter().zip(tool_batches::run(cx, batch).await?) {
                let mut message = Message::tool_result(call, &result);
                message.pictures = pictures;
                message.parts.extend(note);
                message.parts.extend(self.repeats.notice(call, result)?);
                self.prompt.messages.push(message);
            }
        }
        Ok(None)
    }
}

/// Offers the reply's JSON values to `accept`. If it takes none, the fault is that of the first.
fn first_accepted<T>(reply: &str, accept: impl Fn(Value) -> Result<T, String>) -> Result<T, String> {
    let mut values = extract::json_values(reply)?;
    // The largest is the answer more often than an example or an aside is.
    values.sort_by_cached_key(|value| std::cmp::Reverse(value.to_string().len()));
    let mut first_fault = None;
    for value in values {
        match accept(value) {
            Ok(answer) => return Ok(answer),
            Err(fault) => first_fault = first_fault.or(Some(fault)),
        }
    }
    Err(first_fault.unwrap_or_else(|| "it holds no JSON".into()))
}
