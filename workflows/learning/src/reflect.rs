//! From an audit, or from repeated calls, to proposals and a report.

use std::path::Path;

use guildhall_protocol::Error;
use guildhall_protocol::text::{section, some};

use super::causes::{self};
use crate::audit::{Audit, UNUSED_TOOLS};
use crate::causes::{Cause, Finding};
use crate::proposals::{Proposed, open_proposal};
use crate::runtime::{AccountRange, Controls};
use crate::sequences::Sequences;
use crate::survey::{is_work, read_trails};

/// `reply` is a model's, about the findings.
pub async fn report_audit(
    controls: &dyn Controls,
    workspace: &Path,
    audit: Audit,
    reply: Option<String>,
) -> Result<String, Error> {
    let causes = causes::read(reply.as_deref(), &audit.findings);
    let cause_of =
        |finding: &Finding| causes.iter().find(|cause| cause.findings.iter().any(|own| own.number == finding.number));
    let mut proposed: Vec<Proposed> = causes.iter().filter_map(Cause::setting_proposal).collect();
    if let Some(finding) = audit.findings.iter().find(|finding| finding.kind == UNUSED_TOOLS) {
        let set: std::collections::BTreeMap<_, _> =
            audit.unused_tools.iter().map(|name| (format!("tools.{name}.policy"), "deny".to_owned())).collect();
        proposed.retain(|other| other.set.keys().all(|key| !set.contains_key(key)));
        proposed.push(Proposed {
            title: format!("Deny {} that no task calls", some(set.len() as f64, "tool")),
            evidence: vec![finding.line()],
            cause: "Each tool on offer is paid for in every prompt, and is one more for a model to confuse.".into(),
            risk: "Work that is done less often may need one of them.".into(),
            verify: "`guildhall costs --by role` shows fewer input tokens for each call.".into(),
            set,
            ..Proposed::default()
        });
    }
    let told = |finding: &Finding| {
        let cause = cause_of(finding).map(|cause| format!("\n  - Cause: {}", cause.text())).unwrap_or_default();
        let files =
            if finding.files.is_empty() { String::new() } else { format!("\n  - Files: {}", finding.files.join(", ")) };
        format!("- {}{cause}{files}", finding.line())
    };
    let summary = format!(
        "{} in the set-up and the last {}",
        some(audit.findings.len() as f64, "finding"),
        some(audit.tasks as f64, "task")
    );
    let findings = section("Findings", audit.findings.iter().map(told))
        + &section("Root causes", causes::failure(reply.as_deref()));
    Ok(format!(
        "# Audit\n\n{summary}. Nothing was changed.\n{findings}{}",
        propose_all(controls, workspace, proposed).await?
    ))
}

pub async fn propose_tools(controls: &dyn Controls, workspace: &Path) -> Result<String, Error> {
    let store = controls.store();
    let mut sequences = Sequences::default();
    let mut tasks = 0;
    let see = |_: &_, trail: super::trail::Trail| {
        if trail.is_in(workspace) {
            sequences.add(&trail);
            tasks += 1;
        }
    };
    read_trails(store, AccountRange::Ended, is_work, see).await?;
    let proposed = sequences.proposals(&store.config());
    let summary =
        format!("{} in the last {}", some(proposed.len() as f64, "repeated sequence"), some(tasks.into(), "task"));
    Ok(format!(
        "# Repeated calls\n\n{summary}. Nothing was changed.\n{}",
        propose_all(controls, workspace, proposed).await?
    ))
}

async fn propose_all(controls: &dyn Controls, workspace: &Path, proposed: Vec<Proposed>) -> Result<String, Error> {
    let mut parts = Vec::new();
    for proposed in proposed {
        parts.push(open_proposal(controls, workspace, proposed).await?);
    }
    Ok(section("Proposals", parts))
}
