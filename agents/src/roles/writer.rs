use std::collections::BTreeSet;

use guildhall_protocol::wishes::OpenWishes;
use guildhall_protocol::{Answer, Briefing, Enclosures, WHOLE, channel_tool};

use super::not_empty;
use crate::blocks::{self, FilledDraft, Unfilled, how_to};
use crate::{
    Agent, AgentError, Conclusion, Context, Conversation, Deliverable, PromptBuilder, chatter, extract, items,
    misprints,
};

/// Writes from the findings, or sends back the step whose findings are not enough.
pub struct Writer;

impl Agent for Writer {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        if let Some(item) = &cx.briefing().item {
            return items::by_model(cx, item).await;
        }
        let results = cx.results();
        let mut prompt = PromptBuilder::for_task(cx).earlier_work(cx.dependencies()).results_to_show().own_step();
        if cx.writes_deliverable() {
            let rules = cx.rules();
            prompt = prompt.list("Rules for the deliverable", rules.judged.iter().chain(&rules.in_words()));
            prompt = prompt.list("Where the deliverable is going", destinations(cx.briefing()));
        }
        let earlier_blocks = blocks::filled_so_far(cx.briefing());
        if let Some(last) = &cx.briefing().previous {
            prompt = prompt.section("Your last draft", blocks::with_blocks(last, &earlier_blocks, &results));
        }
        prompt = prompt.objections("Objection to meet");
        for words in items::words_for_writer(cx) {
            prompt = prompt.paragraph(&words);
        }

        if let Some(schema) = cx.deliverable_schema().filter(|_| cx.writes_deliverable()) {
            let opening = prompt
                .section("JSON Schema of the deliverable", schema)
                .finish("Reply with the deliverable as JSON that fits the schema, and nothing else.");
            let deliverable = Conversation::new(cx, opening).until_valid(schema).await?;
            return Ok(Answer::text(format!("{deliverable:#}")));
        }
        for how_to in [how_to::blocks(&results), how_to::files(&cx.briefing().files)].into_iter().flatten() {
            prompt = prompt.paragraph(&how_to);
        }
        let files = Vec::from_iter(cx.briefing().files.iter().map(|file| file.path.clone()));
        if let Some(wish) = OpenWishes::of(cx.goal(), &files).in_words().filter(|_| results.is_empty()) {
            prompt = prompt.paragraph(&format!(
                "If the goal asks for {wish}: that takes a query's result, and there is none. Give the numbers in a \
                 table, and say what could not be made."
            ));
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
                Conclusion::MissingData { reason, step } => match ask_for_data(cx, &reason, step.as_deref()) {
                    Ok(request) => return Ok(request),
                    Err(fault) => {
                        conversation.refuse(&fault)?;
                        continue;
                    }
                },
            };
            let draft = misprints::with_whole_addresses(misprints::with_working_bold(&draft), &cx.kept_files());
            let filled = blocks::fill(cx, &draft, &mut doubted).await;
            match filled.and_then(|filled| check_references(cx, filled, &mut doubted)) {
                Ok(filled) => break filled,
                Err(Unfilled::Faulty(fault)) => conversation.refuse(&fault)?,
                Err(Unfilled::Failed(error)) => return Err(error),
            }
        };
        let mut answer = extract::graded(&draft.text);
        if cx.writes_deliverable() {
            answer.text = answer.text.map(|text| items::with_note_on_failures(cx, &text).into());
        }
        if draft.blocks != earlier_blocks {
            answer.filled_blocks = Some(serde_json::to_string(&draft.blocks)?.into());
        }
        Ok(answer)
    }
}

/// Each of the task's channels with what it can show, and the file that it is saved as if that shows only tables.
fn destinations(briefing: &Briefing) -> Vec<String> {
    let publish = &briefing.setup.scenario.publish;
    let in_words = |channel: &String| {
        let description = &briefing.setup.tools.get(&channel_tool(channel))?.description;
        let part = publish.sections.get(channel).filter(|heading| *heading != WHOLE);
        let only = part.map(|heading| format!(" It gets only the part under {heading}.")).unwrap_or_default();
        Some(format!("{description}{only}"))
    };
    let file = match briefing.submission.saved_as.as_deref() {
        Some("xlsx") => Some("It is saved as a workbook, with a sheet for each table. Put its numbers into tables."),
        Some("csv") => Some("Only its table is saved, as a CSV file. It must have exactly one table."),
        _ => None,
    };
    publish.channels_for(&briefing.submission).iter().filter_map(in_words).chain(file.map(Into::into)).collect()
}

/// A reader must get each picture and file that the deliverable promises. A doubt is told once, as for a block.
fn check_references(cx: &Context, draft: FilledDraft, doubted: &mut BTreeSet<String>) -> Result<FilledDraft, Unfilled> {
    if !cx.writes_deliverable() {
        return Ok(draft);
    }
    let files = cx.kept_files();
    let deliverable = Deliverable::unchecked(&draft.text, &draft.blocks, &files);
    deliverable.check_references().map_err(Unfilled::Faulty)?;
    let Briefing { submission, results, previous, .. } = cx.briefing();
    let doubts_about = |draft: Deliverable| {
        let doubts = draft.doubts(submission.saved_as.as_deref() == Some("csv"), !results.is_empty());
        let enclosures = Enclosures::of(draft.draft, draft.blocks, draft.files).names();
        // A report that is saved as a workbook is that workbook.
        let enclosures = [enclosures, Vec::from_iter(submission.saved_as.iter().map(|end| format!(".{end}")))].concat();
        doubts
            .into_iter()
            .map(String::from)
            .chain(how_to::missing(OpenWishes::of(cx.goal(), &enclosures), &cx.results()))
            .collect()
    };
    // The Writer has stood by what its last draft had. That of a follow-up was written for another goal.
    let last = previous.as_deref().filter(|_| !cx.objections().is_empty());
    let known: Vec<String> =
        last.map(|last| doubts_about(Deliverable { draft: last, ..deliverable })).unwrap_or_default();
    let mut doubts: Vec<String> = doubts_about(deliverable);
    doubts.retain(|doubt| !known.contains(doubt) && doubted.insert(doubt.clone()));
    if doubts.is_empty() {
        return Ok(draft);
    }
    Err(Unfilled::Faulty(format!("{} (if that is as you mean it, keep it)", doubts.join("; "))))
}

/// Sends back the step that the model names, or else the nearest. The error says why the model must choose again.
fn ask_for_data(cx: &Context, reason: &str, named: Option<&str>) -> Result<Answer, String> {
    let send_back = |step, why| Answer::send_back(step, [format!("The data is not enough to write from: {why}")]);
    let steps = Vec::from_iter(cx.earlier_steps());
    if steps.iter().any(|step| Some(step.id.as_str()) == named) {
        return Ok(send_back(named, reason));
    }
    if steps.iter().all(|step| step.for_each.is_none()) {
        return Ok(send_back(steps.first().map(|step| step.id.as_str()), reason));
    }
    // The model may have given an item as the step.
    let words = named.map_or(reason.into(), |named| format!("{reason} ({named})"));
    Ok(send_back(Some(items::to_ask_for_data(&steps, &words)?), &words))
}
