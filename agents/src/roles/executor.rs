use guildhall_protocol::text::pages;
use guildhall_protocol::{Answer, FileUse, Finding, Grade};
use guildhall_tools::Schema;
use serde_json::Value;

use super::not_empty;
use crate::prompt_builder::TABLES_HEADING;
use crate::{
    Agent, AgentError, Conclusion, Context, Conversation, PromptBuilder, extract, first_rows, items, leads, no_data,
};

/// What the findings of a step begin with if its model has given up.
pub const MISSING_DATA: &str = "MISSING DATA:";
const TRY_AGAIN: &str = "All your calls have failed or found nothing, so you have no data yet. Read what they said, and \
                         try once more in another way: mend the call, use another tool, or look at the data itself. \
                         If there really is nothing, give your whole report again and say so.";

/// Does one step with tools, and reports what it found.
pub struct Executor;

impl Agent for Executor {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        if let Some(item) = &cx.briefing().item {
            return items::by_model(cx, item).await;
        }
        if !cx.settings().schema.is_empty() {
            return structured(cx).await;
        }
        let (prompt, leads) = standard_prompt(cx, cx.dependencies()).await?;
        let opening = prompt.finish(&format!(
            "Do your step.{leads} Then report what you found, with every figure exactly as its source has it."
        ));
        let mut conversation = Conversation::new(cx, opening);
        let mut conclusion = conversation.next(not_empty).await?;
        if should_try_again(cx, &conversation) {
            conversation.answer_with(TRY_AGAIN);
            conclusion = conversation.next(not_empty).await?;
        }
        if let Some(request) = items::unclear_result(cx).filter(|_| conversation.has_turns_left(2)) {
            conversation.answer_with(&request);
            conclusion = conversation.next(not_empty).await?;
        }
        Ok(match conclusion {
            Conclusion::Answer(findings) => extract::graded(&findings),
            // That data is missing is a finding, and the deliverable has to say so.
            Conclusion::MissingData { reason, .. } => {
                Answer::text(format!("{MISSING_DATA} {reason}")).at_best(Grade::D)
            }
        })
    }
}

fn should_try_again(cx: &Context, conversation: &Conversation) -> bool {
    let (results, failures) = cx.own_calls(cx.last_call());
    // Another try takes a call and an answer.
    conversation.has_turns_left(2) && no_data::is_worth_another_try(&cx.briefing().setup, &results, &failures)
}

/// The prompt without its last instruction, and the [leads](leads::to_data) that belong into that.
async fn standard_prompt<'a>(cx: &'a Context, inputs: &[Finding]) -> Result<(PromptBuilder<'a>, String), AgentError> {
    let mut prompt = PromptBuilder::for_task(cx);
    let mut leads = String::new();
    let reads_files = cx.tools().iter().any(|tool| cx.properties_of(tool).files == FileUse::Reads);
    let can_query = cx.briefing().setup.query_tool(&cx.settings().role).is_some();
    if reads_files || can_query {
        let listing = cx.listing().await?;
        leads = leads::to_data(cx, &listing);
        if reads_files {
            prompt = prompt.section("Files in the workspace", listing.files);
        }
        if !listing.tables.is_empty() {
            let rows = first_rows::read(cx).await?;
            prompt = prompt.section(TABLES_HEADING, listing.tables).unless_empty("Their first rows", rows);
        }
    }
    if can_query {
        prompt = prompt.results_to_query();
    }
    leads += &leads::to_items(cx);
    Ok((prompt.earlier_work(inputs).own_step().rework("Your last findings, which were sent back"), leads))
}

async fn structured(cx: &Context) -> Result<Answer, AgentError> {
    let step = cx.settings();
    let validator = Schema::parse(&step.schema).map_err(AgentError::new)?;
    let fits = |value: Value| validator.check(&value).map(|()| value);
    let mut whole = Value::Null;
    let mut has_tried_again = false;
    for inputs in in_parts(cx) {
        let (prompt, leads) = standard_prompt(cx, &inputs).await?;
        let opening = prompt
            .section("JSON Schema of your report", &step.schema)
            .finish(&format!("Do your step.{leads} Then reply with JSON that fits the schema, and nothing else."));
        let mut conversation = Conversation::new(cx, opening).without_idle_tools().asking_for(step.schema.clone());
        let mut part = conversation.next_json(fits).await?;
        if !has_tried_again && should_try_again(cx, &conversation) {
            has_tried_again = true;
            conversation.answer_with(&format!("{TRY_AGAIN} Either way, end with JSON that fits the schema."));
            part = conversation.next_json(fits).await?;
        }
        merge(&mut whole, part);
    }
    Ok(step.answer(whole.to_string()))
}

/// A check must not pass what was cut from its prompt, so it reads its longest input a part at a time.
fn in_parts(cx: &Context) -> Vec<Vec<Finding>> {
    let step = cx.settings();
    let inputs = cx.dependencies();
    let longest = inputs.iter().enumerate().max_by_key(|(_, input)| input.text.len());
    let Some((place, longest)) = longest.filter(|_| step.back_to.is_some()) else { return vec![inputs.to_vec()] };
    let parts = pages(&longest.text, cx.briefing().setup.room_bytes(&step.role) / 3);
    if parts.len() <= 1 {
        return vec![inputs.to_vec()];
    }
    let with_part = |(part, number): (&&str, usize)| {
        let mut inputs = inputs.to_vec();
        inputs[place].text =
            format!("(This is part {number} of {}. The others are checked apart.)\n{part}", parts.len()).into();
        inputs
    };
    parts.iter().zip(1..).map(with_part).collect()
}

fn merge(whole: &mut Value, part: Value) {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.into_iter().for_each(|(name, part)| merge(whole.entry(name).or_insert(Value::Null), part));
        }
        (Value::Array(whole), Value::Array(part)) => whole.extend(part),
        (Value::String(whole), Value::String(part)) if *whole != part => *whole += &format!(" {part}"),
        (whole, part) => *whole = part,
    }
}
