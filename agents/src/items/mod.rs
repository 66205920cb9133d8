//! A step that is done for each of some items: listing them, doing one, and putting their answers into a table.

mod arguments;
mod checks;
mod failures;
mod figures;
mod gather;
mod list;
mod missing_data;
mod review;
mod work;

pub(crate) use arguments::arguments_for;
use failures::failures_in_words;
pub(crate) use failures::{with_note_on_failures, without_note_on_failures, words_for_writer};
pub(crate) use gather::{block_of, with_whole_tables};
use guildhall_protocol::{Answer, Next};
pub(crate) use list::unclear_result;
pub(crate) use missing_data::to_ask_for_data;
pub(crate) use review::{ItemsToReview, to_review};
use work::ANSWER_COLUMN;
pub(crate) use work::{by_model, result_as_answer};

use crate::agent::Cause;
use crate::{AgentError, Context, SharedAgent};

/// Does a delivery. Code does that of a step with items, and the role's agent that of an item or of any other step.
pub async fn run(agent: &SharedAgent, cx: &Context) -> Result<Answer, AgentError> {
    let briefing = cx.briefing();
    match (&briefing.item, &briefing.step.for_each, &briefing.ended_items) {
        (Some(item), ..) => {
            if let Some(failure) = item.listed().and_then(|listed| listed.failure.as_ref()) {
                return Err(AgentError::new(failure));
            }
            let mut answer = agent(cx.share()).await?;
            answer.unsourced = figures::of_answer(cx, item, answer.text.clone().unwrap_or_default()).await?;
            Ok(answer)
        }
        // Another plan would only buy all the answers again.
        (_, Some(_), Some((list, endings))) => {
            gather::answer(cx, list, endings).await.map_err(|error| AgentError { cause: Cause::Model, ..error })
        }
        (_, Some(for_each), None) => {
            let mut answer = Answer::default();
            answer.next = Next::Items(list::of(cx, for_each).await?.into());
            Ok(answer)
        }
        (None, None, _) => agent(cx.share()).await,
    }
}
