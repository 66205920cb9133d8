//! A durable runtime in which a team of LLM agents turns a goal into a reviewed deliverable.
//!
//! ```no_run
//! # async fn example() -> Result<(), guildhall::Error> {
//! use guildhall::Guildhall;
//!
//! let hall = Guildhall::builder().model("openai/gpt-6.1-terra").open(".guildhall").await?;
//! let task = hall.submit("Summarise last quarter's incidents").await?;
//! println!("{}", task.wait().await?.output()?);
//! hall.shutdown().await
//! # }
//! ```
//!
//! Invariant: whatever a method acknowledges or shows is on disk, but for a streamed draft and the messages of the bus.
//! No actix or sled type shows in this API.
//!
//! What these pages show keeps working in every later release. What they hide is for the `guildhall` command and the
//! server alone, and may change.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod api;
mod archive;
mod engine;
mod hall;
#[cfg(feature = "harness")]
pub mod harness;
mod operations;
mod tasks;
mod versions;

pub use archive::{Compacted, Imported, Purge, Purged, PurgedTask};
pub use guildhall_agents::{Agent, AgentError, Context, check_figures};
pub use guildhall_config::workflow::{Outcome, Workflow};
pub use guildhall_config::{Check, Comparison, Config, NewTask, Override, Rollout, ToolInfo, ToolList};
pub use guildhall_protocol::{
    Answer, Choice, Decision, Effect, Entry, Error, ErrorKind, FigureNote, Figures, Gate, GateId, GateKind, Grade,
    ItemProgress, Millis, Origin, OriginKind, PictureLink, Plan, Policy, Receipt, Seq, SourceValue, Spending, State,
    StepStanding, StepView, Subtask, TaskId, TaskView, Text, TracedFigure, Usage, Usd, WaitCause,
};
pub use guildhall_tools::{Tool, ToolContext, ToolError};
pub use hall::{Builder, Guildhall, TaskHandle};
pub use operations::{Alert, CostQuery, CostRow, Costs, Token};
pub use tasks::{Difference, DraftText, Enclosure, Event, Filter, Format, Replay, Role, Task, Update};
pub use versions::{ConfigChange, ConfigStatus, ConfigVersion, VersionState};

/// For writing an [`Agent`] that can do what the built-in ones do.
///
/// ```
/// use guildhall::agent::{Conversation, PromptBuilder};
/// use guildhall::{Agent, AgentError, Answer, Context};
///
/// /// Checks another step's work against the tools' raw results.
/// struct Auditor;
///
/// impl Agent for Auditor {
///     async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
///         let step = cx.settings();
///         let prompt = PromptBuilder::for_task(cx).evidence().earlier_work(cx.dependencies()).own_step();
///         let opening = prompt.section("JSON Schema", &step.schema).finish("Reply with the JSON.");
///         let report = Conversation::new(cx, opening).until_valid(&step.schema).await?;
///         Ok(step.answer(report.to_string()))
///     }
/// }
/// ```
pub mod agent {
    pub use guildhall_agents::{Conclusion, Conversation, PromptBuilder};
    pub use guildhall_documents::{Catalogue, Language};
    pub use guildhall_protocol::json::outline;
    pub use guildhall_protocol::text::{excerpt, head_and_tail, is_unspaced, section};
    pub use guildhall_protocol::words::{fitting, plain};
    pub use guildhall_protocol::{Evidence, FAILED, Finding, Passage, Rules, Step, same_name};
}

/// What [`Guildhall::messages`] gives.
pub mod bus {
    pub use guildhall_bus::Message;
    pub use guildhall_protocol::Kind;
}

/// For talking to a model from your own agent, and for plugging in a model of your own.
pub mod model {
    #[doc(hidden)]
    pub use guildhall_models::catalogue;
    pub use guildhall_models::{Failure, Model, ModelError, ModelReply, ModelRequest};
    pub use guildhall_protocol::{Completion, Message, Picture, Prompt, ReasoningEffort, Speaker, ToolCall, ToolSpec};
}

/// For the hooks of a [`Workflow`].
pub mod workflow {
    pub use guildhall_config::workflow::{AgentBrief, AgentCollection, Environment, RelatedTask, TaskFiles};
}
