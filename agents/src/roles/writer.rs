use guildhall_protocol::Answer;

use super::not_empty;
use crate::{Agent, AgentError, Conclusion, Context, Conversation, PromptBuilder, chatter, extract};

/// Writes from the findings, or sends back the step whose findings are not enough.
pub struct Writer;

impl Agent for Writer {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let mut prompt = PromptBuilder::for_task(cx).earlier_work(cx.dependencies()).own_step();
        if cx.writes_deliverable() {
            let rules = cx.rules();
            prompt = prompt.list("Rules for the deliverable", rules.judged.iter().chain(&rules.in_words()));
        }
        prompt = prompt.rework("Your last draft");

        if let Some(schema) = cx.deliverable_schema().filter(|_| cx.writes_deliverable()) {
            let opening = prompt
                .section("JSON Schema of the deliverable", schema)
                .finish("Reply with the deliverable as JSON that fits the schema, and nothing else.");
            let deliverable = Conversation::new(cx, opening).until_valid(schema).await?;
            return Ok(Answer::text(format!("{deliverable:#}")));
        }
        let opening = prompt.finish("Write the answer to the goal, with the figures, in the language of the goal.");
        match Conversation::new(cx, opening).until(|reply| not_empty(chatter::removed(reply))).await? {
            Conclusion::Answer(draft) => Ok(extract::graded(&draft)),
            Conclusion::MissingData { reason, step: named } => {
                let ids = || cx.dependencies().iter().chain(cx.upstream()).map(|finding| finding.step.id.as_str());
                let step = ids().find(|id| Some(*id) == named.as_deref()).or_else(|| ids().next());
                Ok(Answer::send_back(step, [format!("The data is not enough to write from: {reason}")]))
            }
        }
    }
}
