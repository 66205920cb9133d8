//! The code step `verdict`.

use guildhall_agents::{Agent, AgentError, Context};
use guildhall_protocol::Answer;

use crate::{REPORT, Review};

/// Derives a roundtable's verdict and its files from the opinions and the journal. It calls no model.
pub struct DeriveVerdict;

impl Agent for DeriveVerdict {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let requirement = cx.input("requirement").ok_or_else(|| AgentError::new("there is no input `requirement`"))?;
        let files = Review::of(requirement, cx.dependencies(), cx.evidence()).map_err(AgentError::new)?.files();
        let report = Answer::text(files.get(REPORT).map_or("", String::as_str));
        Ok(files.into_iter().fold(report, |answer, (name, text)| answer.with_artifact(name, text)))
    }
}
