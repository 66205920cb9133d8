use std::collections::BTreeSet;

use guildhall_protocol::Answer;

use super::not_empty;
use crate::table_blocks::{self, Unfilled};
use crate::{Agent, AgentError, Conclusion, Context, Conversation, PromptBuilder, chatter, extract};

/// Writes from the findings, or sends back the step whose findings are not enough.
pub struct Writer;

impl Agent for Writer {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let results = cx.results();
        let mut prompt = PromptBuilder::for_task(cx).earlier_work(cx.dependencies()).results_to_show().own_step();
        if cx.writes_deliverable() {
            let rules = cx.rules();
            prompt = prompt.list("Rules for the deliverable", rules.judged.iter().chain(&rules.in_words()));
        }
        let mut filled_tables = table_blocks::filled_so_far(cx.briefing());
        if let Some(last) = &cx.briefing().previous {
            prompt = prompt.section("Your last draft", table_blocks::with_blocks(last, &filled_tables, &results));
        }
        prompt = prompt.objections("Objection to meet");

        if let Some(schema) = cx.deliverable_schema().filter(|_| cx.writes_deliverable()) {
            let opening = prompt
                .section("JSON Schema of the deliverable", schema)
                .finish("Reply with the deliverable as JSON that fits the schema, and nothing else.");
            let deliverable = Conversation::new(cx, opening).until_valid(schema).await?;
            return Ok(Answer::text(format!("{deliverable:#}")));
        }
        if let Some(how_to) = table_blocks::how_to(&results) {
            prompt = prompt.paragraph(&how_to);
        }
        if !cx.objections().is_empty() {
            prompt = prompt.paragraph("The reader knows of no earlier draft and no objection, so mention neither.");
        }
        let opening = prompt.finish("Write the answer to the goal, with the figures, in the language of the goal.");
        let mut conversation = Conversation::new(cx, opening);
        let mut doubted = BTreeSet::new();
        let draft = loop {
            let draft = match conversation.next(|reply| not_empty(chatter::removed(reply))).await? {
                Conclusion::Answer(draft) => draft,
                Conclusion::MissingData { reason, step } => return Ok(ask_for_data(cx, &reason, step.as_deref())),
            };
            match table_blocks::fill(cx, &draft, &mut doubted).await {
                Ok(filled) => break filled,
                Err(Unfilled::Faulty(fault)) => conversation.refuse(&fault)?,
                Err(Unfilled::Failed(error)) => return Err(error),
            }
        };
        let mut answer = extract::graded(&draft.text);
        if !draft.tables.is_empty() {
            // Earlier tables stay known, since a draft may hold one that a person has changed.
            filled_tables.retain(|table| !draft.tables.contains(table));
            filled_tables.extend(draft.tables);
            answer.filled_tables = Some(serde_json::to_string(&filled_tables)?.into());
        }
        Ok(answer)
    }
}

fn ask_for_data(cx: &Context, reason: &str, named: Option<&str>) -> Answer {
    let ids = || cx.dependencies().iter().chain(cx.upstream()).map(|finding| finding.step.id.as_str());
    let step = ids().find(|id| Some(*id) == named).or_else(|| ids().next());
    Answer::send_back(step, [format!("The data is not enough to write from: {reason}")])
}
