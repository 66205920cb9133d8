//! The tools through which the scenarios reach all this. No pattern gives one to a role.

use std::path::PathBuf;
use std::time::Duration;

use guildhall_protocol::{APPLY_PROPOSAL, Error, Policy};
use guildhall_tools::{Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::engine::Engine;
use crate::hall::Guildhall;

pub const KEEP_LESSONS: &str = "keep_lessons";
/// They may read thousands of journals.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

#[derive(Deserialize, JsonSchema)]
struct Judged {
    /// What `find_friction` or `audit_setup` returned.
    found: String,
    /// A model's root causes.
    causes: Option<String>,
    /// Those of the friction that outside text has touched.
    outside_causes: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Decided {
    /// As JSON.
    proposal: String,
}

pub fn workflow() -> guildhall_config::workflow::Workflow {
    let workflow = guildhall_config::workflow::Workflow::new()
        .scenario("brief", include_str!("../../scenarios/brief.toml"))
        .scenario("finalize", include_str!("../../scenarios/finalize.toml"))
        .scenario("proposal", include_str!("../../scenarios/proposal.toml"))
        .scenario("reflect", include_str!("../../scenarios/reflect.toml"))
        .scenario("reflect_tools", include_str!("../../scenarios/reflect_tools.toml"));
    let tools = [
        Tool::read_only(
            "check_state",
            "Holds the hand-over against the tasks, the files and the set-up.",
            async |_: Nothing, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.check_state(&workspace).await.map_err(failed)
            },
        ),
        Tool::read_only(
            "find_friction",
            "Finds the friction in the tasks since the last look back.",
            async |_: Nothing, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.look_back(&workspace).await.map_err(failed)
            },
        ),
        Tool::idempotent(
            KEEP_LESSONS,
            "Keeps lessons, templates and the hand-over, and proposes the rest.",
            async |judged: Judged, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.finalize(cx.task(), &workspace, parsed(&judged.found)?, [judged.causes, judged.outside_causes])
                    .await
                    .map_err(failed)
            },
        ),
        Tool::read_only(
            "audit_setup",
            "Finds what is amiss in the roles, tools, skills and documents.",
            async |_: Nothing, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.audit(&workspace).await.map_err(failed)
            },
        ),
        Tool::idempotent(
            "propose_changes",
            "Opens a proposal for each change that an audit has led to.",
            async |judged: Judged, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.reflect(&workspace, parsed(&judged.found)?, judged.causes).await.map_err(failed)
            },
        ),
        Tool::idempotent(
            "propose_tools",
            "Proposes a tool for each sequence of calls that models repeat.",
            async |_: Nothing, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.propose_tools(&workspace).await.map_err(failed)
            },
        ),
        Tool::idempotent(
            APPLY_PROPOSAL,
            "Applies a proposal that a person has approved.",
            async |decided: Decided, cx| {
                let (hall, workspace) = place(&cx)?;
                hall.apply_proposal(cx.task(), &workspace, parsed(&decided.proposal)?).await.map_err(failed)
            },
        )
        .proposal()
        .preview(async |decided: Decided, cx| place(&cx)?.0.preview(&parsed(&decided.proposal)?).await.map_err(failed)),
    ];
    let unasked = |tool: Tool| if tool.spec().name == APPLY_PROPOSAL { tool } else { tool.policy(Policy::Auto) };
    tools
        .into_iter()
        .fold(workflow, |workflow, tool| workflow.tool(unasked(tool).reading_other_tasks().timeout(PATIENCE)))
}

fn place(cx: &ToolContext) -> Result<(Guildhall, PathBuf), ToolError> {
    let engine = cx.hall::<Engine>().ok_or_else(|| ToolError::failed("it works only as a step of a task"))?;
    Ok((Guildhall::of(engine), cx.submission().first_workspace().clone()))
}

fn parsed<T: DeserializeOwned>(json: &str) -> Result<T, ToolError> {
    serde_json::from_str(json).map_err(|fault| ToolError::failed(format!("bad arguments: {fault}")))
}

fn failed(error: Error) -> ToolError {
    ToolError::failed(error.to_string())
}
