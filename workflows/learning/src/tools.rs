//! The tools through which the scenarios reach all this. No pattern gives one to a role.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use guildhall_config::workflow::Workflow;
use guildhall_protocol::{Error, Policy, TaskId};
use guildhall_tools::{Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::audit::audit_setup;
use crate::brief::check_state;
use crate::finalize::keep_findings;
use crate::friction::look_back;
use crate::proposals::{apply_proposal, preview_proposal};
use crate::reflect::{propose_tools, report_audit};
use crate::runtime::{Controls, ControlsSlot};

pub const KEEP_LESSONS: &str = "keep_lessons";
/// The tools may read thousands of journals.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
struct Judged {
    /// What `find_friction` or `audit_setup` returned.
    found: String,
    /// A model's root causes.
    causes: Option<String>,
    /// The root causes of the friction that outside text has touched.
    outside_causes: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Decided {
    /// As JSON.
    proposal: String,
}

/// The scenarios, and their tools, which work once `slot` has been filled.
pub fn workflow(slot: &ControlsSlot) -> Workflow {
    let read_only = [
        Tool::read_only(
            "check_state",
            "Holds the hand-over against the tasks, the files and the set-up.",
            handler(slot, async |_: Nothing, call: Call| check_state(&*call.controls, &call.workspace).await),
        ),
        Tool::read_only(
            "find_friction",
            "Finds the friction in the tasks since the last look back.",
            handler(slot, async |_: Nothing, call: Call| look_back(call.controls.store(), &call.workspace).await),
        ),
        Tool::read_only(
            "audit_setup",
            "Finds what is amiss in the roles, tools, skills and documents.",
            handler(slot, async |_: Nothing, call: Call| audit_setup(call.controls.store(), &call.workspace).await),
        ),
    ];
    let unasked = [
        Tool::idempotent(
            KEEP_LESSONS,
            "Keeps lessons, templates and the hand-over, and proposes the rest.",
            handler(slot, async |judged: Judged, call: Call| {
                let causes = [judged.causes, judged.outside_causes];
                keep_findings(&*call.controls, call.task, &call.workspace, parsed(&judged.found)?, causes).await
            }),
        ),
        Tool::idempotent(
            "propose_changes",
            "Opens a proposal for each change that an audit has led to.",
            handler(slot, async |judged: Judged, call: Call| {
                report_audit(&*call.controls, &call.workspace, parsed(&judged.found)?, judged.causes).await
            }),
        ),
        Tool::idempotent(
            "propose_tools",
            "Proposes a tool for each sequence of calls that models repeat.",
            handler(slot, async |_: Nothing, call: Call| propose_tools(&*call.controls, &call.workspace).await),
        ),
    ];
    let apply = Tool::idempotent(
        "apply_proposal",
        "Applies a proposal that a person has approved.",
        handler(slot, async |decided: Decided, call: Call| {
            apply_proposal(&*call.controls, call.task, &call.workspace, parsed(&decided.proposal)?).await
        }),
    )
    .proposal()
    .preview(handler(slot, async |decided: Decided, call: Call| {
        preview_proposal(&*call.controls, &parsed(&decided.proposal)?).await
    }));
    let scenarios = Workflow::new()
        .scenario("brief", include_str!("../scenarios/brief.toml"))
        .scenario("finalize", include_str!("../scenarios/finalize.toml"))
        .scenario("proposal", include_str!("../scenarios/proposal.toml"))
        .scenario("reflect", include_str!("../scenarios/reflect.toml"))
        .scenario("reflect_tools", include_str!("../scenarios/reflect_tools.toml"));
    let tools = read_only.into_iter().chain(unasked.map(|tool| tool.policy(Policy::Auto))).chain([apply]);
    tools.fold(scenarios, |workflow, tool| workflow.tool(tool.reading_other_tasks().timeout(PATIENCE)))
}

/// Where a tool has been called.
struct Call {
    controls: Arc<dyn Controls>,
    task: TaskId,
    workspace: PathBuf,
}

/// A tool's code, from a function that works on the runtime.
fn handler<A, R, F, W>(
    slot: &ControlsSlot,
    work: W,
) -> impl Fn(A, ToolContext) -> BoxFuture<'static, Result<R, ToolError>> + use<A, R, F, W>
where
    W: Fn(A, Call) -> F,
    F: Future<Output = Result<R, Error>> + Send + 'static,
{
    let slot = slot.clone();
    move |arguments, context| {
        let workspace = context.submission().first_workspace().clone();
        let working = slot.get().map(|controls| work(arguments, Call { controls, task: context.task(), workspace }));
        Box::pin(async move {
            let working = working.ok_or_else(|| ToolError::failed("it works only as a step of a task"))?;
            working.await.map_err(|error| ToolError::failed(error.to_string()))
        })
    }
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, Error> {
    serde_json::from_str(json)
        .map_err(|fault| Error::invalid(format!("bad arguments: {fault}"), "pass on what the step before returned"))
}
