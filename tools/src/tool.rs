use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use guildhall_protocol::{Effect, FileUse, Informs, Policy, Purpose, Reveals, Risk, ToolSpec};
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Databases, Schema, ToolContext, ToolError};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(120);

type Handler = Arc<dyn Fn(Value, ToolContext) -> BoxFuture<'static, Result<String, ToolError>> + Send + Sync>;
type Rule = Arc<dyn Fn(&Value, &ToolSpec, &Risk) -> Policy + Send + Sync>;
type Assessment = Arc<dyn Fn(&Value, &ToolContext) -> Risk + Send + Sync>;

/// Something that a model can call: a typed async function whose schema is derived from its argument.
///
/// The constructor says what a call does to the world. A tool that changes something needs a person's confirmation
/// unless [`Tool::policy`] or the configuration says otherwise.
#[derive(Clone)]
pub struct Tool {
    spec: ToolSpec,
    timeout: Duration,
    run: Handler,
    preview: Option<Handler>,
    rule: Option<Rule>,
    assessment: Option<Assessment>,
    schema: Arc<OnceLock<Result<Schema, String>>>,
    databases: Option<Databases>,
}

impl Tool {
    /// A tool that changes nothing. Calls may run side by side, and are repeated after a crash.
    pub fn read_only<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(A, ToolContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        let name = name.into();
        let description = description.into();
        let parameters = parameters::<A>();
        let spec = ToolSpec::new(name, description, parameters);
        let (preview, rule, assessment, schema, databases) = Default::default();
        Self { spec, timeout: DEFAULT_TIMEOUT, run: handler(run), preview, rule, assessment, schema, databases }
    }

    /// A tool that is safe to repeat with the same [`ToolContext::idempotency_key`], as it is after a crash.
    pub fn idempotent<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(A, ToolContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        Self::read_only(name, description, run).effect(Effect::Idempotent).policy(Policy::Confirm)
    }

    /// A tool that must not run twice. If a call has no definite result, a person is asked.
    pub fn effectful<A, R, F>(
        name: &str,
        description: &str,
        run: impl Fn(A, ToolContext) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        R: Serialize,
        F: Future<Output = Result<R, ToolError>> + Send + 'static,
    {
        Self::read_only(name, description, run).effect(Effect::Effectful).policy(Policy::Confirm)
    }

    /// Sets whether it needs confirming, unless the configuration says otherwise.
    pub fn policy(mut self, policy: Policy) -> Self {
        self.spec.policy = policy;
        self
    }

    /// How long a call may take. The default is two minutes.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Shows at a gate what a call would change. It must change nothing itself. If it gives another text after the
    /// approval, the person is asked again.
    pub fn preview<A, F>(self, preview: impl Fn(A, ToolContext) -> F + Send + Sync + 'static) -> Self
    where
        A: DeserializeOwned,
        F: Future<Output = Result<String, ToolError>> + Send + 'static,
    {
        Self { preview: Some(handler(preview)), ..self }
    }

    /// Says that a result tells of things without showing them, as a search or a listing does. A step that has only
    /// such results earns the [`Grade`](guildhall_protocol::Grade) B, where other tools earn it an A.
    pub fn second_hand(mut self) -> Self {
        self.spec.properties.informs = Informs::SecondHand;
        self
    }

    /// Says that a result tells the agent nothing new, as with arithmetic or saving a file. Calls then neither raise
    /// nor lower their step's grade.
    pub fn ungraded(mut self) -> Self {
        self.spec.properties.informs = Informs::Nothing;
        self
    }

    /// Makes each call a proposal, which waits at a `proposal` gate whatever its policy and whatever was approved
    /// before. The gate shows the task's goal, and the [`preview`](Self::preview) or else the call. A rejected call does
    /// not run and is no error.
    pub fn proposal(mut self) -> Self {
        let name = self.spec.name.clone();
        let show_call = move |arguments: Value, _| std::future::ready(Ok(format!("{name} {arguments:#}")));
        self.preview.get_or_insert_with(|| handler(show_call));
        self.purpose(Purpose::Proposal)
    }

    /// Says that all the tool does is to read the file of the task that its model names. The Executor then tells the
    /// model the files' names.
    pub fn reads_files(mut self) -> Self {
        self.spec.properties.files = FileUse::Reads;
        self
    }

    /// Says that all the tool does is to search the task's files. In a task that has none, the Executor does
    /// without it at a step with a schema.
    pub fn searches_files(mut self) -> Self {
        self.spec.properties.files = FileUse::Searches;
        self
    }

    /// Says that a step can do without the tool when its reply must be JSON. A server can hold a reply to a schema only
    /// if no tool is on offer.
    pub fn dispensable(mut self) -> Self {
        self.spec.properties.is_dispensable = true;
        self
    }

    /// Says that no result is longer than a page. A role with only such tools is spared the tool that reads on in a
    /// long result, which a small model would confuse with them.
    pub fn short_results(mut self) -> Self {
        self.spec.properties.has_short_results = true;
        self
    }
}

/// What the runtime needs, and a tool's author does not.
#[doc(hidden)]
impl Tool {
    pub fn effect(mut self, effect: Effect) -> Self {
        self.spec.effect = effect;
        self
    }

    pub fn purpose(mut self, purpose: Purpose) -> Self {
        self.spec.properties.purpose = purpose;
        self
    }

    pub fn reading_other_tasks(mut self) -> Self {
        self.spec.properties.reads_other_tasks = true;
        self
    }

    /// Says that the tool queries the task's tables and these databases, so that its model is told of them.
    pub fn querying(mut self, databases: Databases) -> Self {
        self.spec.properties.queries_tables = true;
        self.spec.properties.has_databases = !databases.is_empty();
        Self { databases: Some(databases), ..self }
    }

    pub fn databases(&self) -> Option<&Databases> {
        self.databases.as_ref()
    }

    pub fn described(mut self, description: String) -> Self {
        self.spec.description = description;
        self
    }

    pub fn revealing(mut self, reveals: Reveals) -> Self {
        self.spec.reveals = reveals;
        self
    }

    /// Says of each call which address it asks, and what approving it for the task covers.
    pub fn assessed_by(self, assessment: impl Fn(&Value, &ToolContext) -> Risk + Send + Sync + 'static) -> Self {
        Self { assessment: Some(Arc::new(assessment)), ..self }
    }

    pub fn risk_of(&self, arguments: &Value, context: &ToolContext) -> Risk {
        self.assessment.as_ref().map(|assess| assess(arguments, context)).unwrap_or_default()
    }

    /// The same tool, whose calls go to no person for their address.
    pub fn with_any_address(self) -> Self {
        let Some(assess) = self.assessment.clone() else { return self };
        self.assessed_by(move |arguments, context| assess(arguments, context).trust.into())
    }

    /// Gives some calls a stricter policy, by their arguments, the contract that their task is pinned to, and their
    /// risk.
    pub fn tightened_by(self, rule: impl Fn(&Value, &ToolSpec, &Risk) -> Policy + Send + Sync + 'static) -> Self {
        Self { rule: Some(Arc::new(rule)), ..self }
    }

    pub fn policy_for(&self, arguments: &Value, pinned: &ToolSpec, risk: &Risk) -> Policy {
        self.rule.iter().map(|rule| rule(arguments, pinned, risk)).fold(self.spec.policy, Policy::max)
    }

    pub fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    pub fn time_limit(&self) -> Duration {
        self.timeout
    }

    /// Turns a hang or a panic into an error.
    pub async fn within_limits<T>(&self, work: impl Future<Output = Result<T, ToolError>>) -> Result<T, ToolError> {
        match tokio::time::timeout(self.timeout, AssertUnwindSafe(work).catch_unwind()).await {
            Ok(Ok(result)) => result,
            Ok(Err(panic)) => Err(ToolError::uncertain(format!("the tool panicked: {}", panic_message(&*panic)))),
            Err(_) => Err(ToolError::uncertain(format!("the tool gave no result within {:?}", self.timeout))),
        }
    }

    /// The same contract with other code behind it.
    pub fn played_by<F>(self, run: impl Fn(Value, ToolContext) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<String, ToolError>> + Send + 'static,
    {
        Self { run: handler(run), ..self }
    }

    /// The same contract with `inner` behind it, which gets the arguments that `translate` makes of a call's.
    pub fn over(self, inner: Tool, translate: impl Fn(Value) -> Value + Send + Sync + 'static) -> Self {
        let timeout = inner.timeout;
        let run = inner.run.clone();
        let preview = inner.preview.clone();
        let reveals = inner.spec.reveals;
        let assessment = inner.assessment.clone();
        let translate = Arc::new(move |arguments| inner.check(&translate(arguments).to_string()));
        let translated = |handler: Handler| -> Handler {
            let translate = translate.clone();
            Arc::new(move |arguments, context| match translate(arguments) {
                Ok(arguments) => handler(arguments, context),
                Err(fault) => std::future::ready(Err(ToolError::failed(fault))).boxed(),
            })
        };
        let tool = Self { timeout, run: translated(run), preview: preview.map(translated), ..self }.revealing(reveals);
        let Some(assess) = assessment else { return tool };
        // A call whose arguments do not fit fails before it reaches `inner`.
        tool.assessed_by(move |given, context| {
            translate(given.clone()).map(|arguments| assess(&arguments, context)).unwrap_or_default()
        })
    }

    pub fn with_parameters(mut self, parameters: Value) -> Self {
        self.spec.parameters = parameters;
        Self { schema: Arc::default(), ..self }
    }

    /// The arguments, or a fault in words that let the model mend its call.
    pub fn check(&self, arguments: &str) -> Result<Value, String> {
        let schema = self.schema.get_or_init(|| Schema::new(&self.spec.parameters)).as_ref();
        let schema = schema.map_err(|fault| format!("the schema of `{}` is faulty: {fault}", self.spec.name))?;
        schema.check_text(arguments).map_err(|fault| format!("bad arguments for `{}`: {fault}", self.spec.name))
    }

    pub fn call(&self, arguments: Value, context: ToolContext) -> BoxFuture<'static, Result<String, ToolError>> {
        (self.run)(arguments, context)
    }

    pub fn dry_run(
        &self,
        arguments: Value,
        context: ToolContext,
    ) -> Option<BoxFuture<'static, Result<String, ToolError>>> {
        self.preview.as_ref().map(|preview| preview(arguments, context))
    }
}

pub fn panic_message(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str)).unwrap_or("no message")
}

fn handler<A, R, F>(run: impl Fn(A, ToolContext) -> F + Send + Sync + 'static) -> Handler
where
    A: DeserializeOwned,
    R: Serialize,
    F: Future<Output = Result<R, ToolError>> + Send + 'static,
{
    Arc::new(move |arguments, context| {
        let running = serde_json::from_value(arguments).map(|arguments| run(arguments, context));
        Box::pin(async move {
            let output = running.map_err(|error| ToolError::failed(format!("bad arguments: {error}")))?.await?;
            Ok(match serde_json::to_value(output)? {
                Value::String(text) => text,
                Value::Null => "Done.".into(),
                other => other.to_string(),
            })
        })
    })
}

/// The plainest schema for `A`, since some providers take no references and small models are led astray by extras.
fn parameters<A: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<A>();
    schema.remove("title");
    if schema.get("type") == Some(&json!("object")) && schema.get("properties").is_none() {
        schema.insert("properties".into(), json!({}));
    }
    schema.to_value()
}
