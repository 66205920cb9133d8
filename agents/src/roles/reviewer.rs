use std::collections::BTreeSet;
use std::sync::LazyLock;

use guildhall_protocol::{Answer, FIGURES, Figures, Next};
use serde::Deserialize;
use serde_json::{Value, json};

use super::closed_object;
use crate::reading::Length;
use crate::{Agent, AgentError, Context, Conversation, Deliverable, PromptBuilder, blocks, figures, items};

const DIMENSIONS: [&str; 5] = ["completeness", "consistency", "accuracy", "format", "constraints"];

/// Holds the draft against the goal and the tools' raw results. It sees nothing that an agent merely said, and
/// nothing of earlier reviews.
pub struct Reviewer;

#[derive(Deserialize)]
struct Mark {
    reason: String,
    pass: bool,
}

const ABOUT_ITEMS: &str = "Each item was done by itself, and code has traced its figures to what it read, which you are not shown. \
                           If an answer is wrong, fail accuracy, and name the item by its id in the reason, with what to \
                           mend. Only the items that you name are done again. To set rework to their step and name none \
                           has all of them done again.";

impl Agent for Reviewer {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let pages = items::pages_to_review(cx).await?;
        let mut answer = review(cx, pages.first()).await?;
        for page in pages.iter().skip(1) {
            let further = review(cx, Some(page)).await?;
            match (&mut answer.next, &further.next) {
                (Next::SendBack { objections, .. }, Next::SendBack { objections: more, .. }) => {
                    objections.extend_from_slice(more)
                }
                (_, Next::SendBack { .. }) => answer = further,
                _ => {}
            }
        }
        Ok(answer)
    }
}

/// One review of the draft, beside one page of the items' answers if there are any.
async fn review(cx: &Context, items: Option<&String>) -> Result<Answer, AgentError> {
    let steps = cx.upstream().iter().rev().map(|found| format!("`{}`: {}", found.step.id, found.step.description));
    let mut prompt = PromptBuilder::for_task(cx)
        .list("Steps that gathered the data", steps)
        .evidence()
        .failures()
        .list("Rules. Fail constraints if the draft breaks one", &cx.rules().judged);
    if let Some(items) = items {
        prompt = prompt.section("Items to check", items.as_str()).paragraph(ABOUT_ITEMS);
    }
    let draft = cx.draft();
    if let Some(draft) = draft {
        let Length { words, chars } = Length::of(&draft.text);
        let length = format!("By code's count the draft has {words} words and {chars} characters.");
        prompt = prompt.paragraph(&length).section("Draft", &draft.text);
    }
    let text = draft.map_or("", |draft| &draft.text);
    let blocks = blocks::filled_so_far(cx.briefing());
    let mut enclosures = Deliverable::unchecked(text, &blocks, &cx.briefing().files).enclosures_in_words();
    // With a result, the Writer could have made a chart or a workbook that the goal asks for or the draft speaks of.
    if enclosures.is_empty() && !cx.briefing().results.is_empty() {
        enclosures.push("None".into());
    }
    prompt = prompt.list("Charts and files that the reader gets with the draft", enclosures);
    let check = figure_check(cx).unwrap_or_default();
    if let Some(listed) = figures::listed(&check, text, figures::is_only_from_a_picture) {
        prompt = prompt.paragraph(&format!(
            "## Figures of the draft for which code found no source\n{listed}\n\
                 Fail accuracy if one of them is wrong or made up."
        ));
    }
    let read = check.unverified_notes.iter().filter(|note| !note.pictures.is_empty());
    prompt = prompt.pictures_first(read.clone().flat_map(|note| &note.pictures));
    let read: BTreeSet<&str> = read.map(|note| note.figure.as_str()).collect();
    let heading = if cx.briefing().setup.takes_images(&cx.settings().role) {
        "Figures that a model read from the pictures, or worked out from them. Check them against the pictures"
    } else {
        "Figures from pictures, which you cannot see. The reader is told that a model read them. Fail accuracy only if \
             one is at odds with a result, or is not what such a picture would show"
    };
    let opening = prompt.list(heading, read).finish("Review the draft, and reply with the JSON.");

    let ids: Vec<&str> = cx.upstream().iter().map(|finding| finding.step.id.as_str()).collect();
    let is_step = |id: &str| ids.contains(&id) || draft.is_some_and(|draft| draft.step.id == id);
    Conversation::new(cx, opening).until_json(schema(&ids), |review| verdict(&review, is_step, &ids)).await
}

fn figure_check(cx: &Context) -> Option<Figures> {
    let check = cx.dependencies().iter().find(|finding| finding.step.key() == FIGURES)?;
    serde_json::from_str(&check.text).ok()
}

/// Code derives the verdict from the marks, and passes the reasons on word for word.
fn verdict(review: &Value, is_step: impl Fn(&str) -> bool, ids: &[&str]) -> Result<Answer, String> {
    let mut objections = Vec::new();
    for dimension in DIMENSIONS {
        let mark = Mark::deserialize(&review[dimension]);
        let mark = mark.map_err(|_| format!("`{dimension}` must be {{\"reason\": text, \"pass\": true or false}}"))?;
        if mark.reason.trim().is_empty() && !mark.pass {
            return Err(format!("`{dimension}` fails without a reason"));
        }
        if !mark.pass {
            objections.push(format!("{dimension}: {}", mark.reason));
        }
    }
    if objections.is_empty() {
        return Ok(Answer::text(review.to_string()));
    }
    let rework = match &review["rework"] {
        Value::String(id) if matches!(id.trim(), "" | "null" | "none" | "writer") && !is_step(id) => None,
        Value::String(id) => Some(id.trim().to_owned()),
        Value::Null => None,
        number => Some(number.to_string()),
    };
    if rework.as_deref().is_some_and(|id| !is_step(id)) {
        return Err(format!("`rework` must be null or one of {ids:?}"));
    }
    let mut answer = Answer::send_back(rework.as_deref(), objections);
    answer.text = Some(review.to_string().into());
    Ok(answer)
}

fn schema(ids: &[&str]) -> String {
    // All but the choices is the same for each review.
    static FRAME: LazyLock<String> = LazyLock::new(|| {
        let mark = closed_object(json!({"reason": {"type": "string"}, "pass": {"type": "boolean"}}));
        let marks = DIMENSIONS.into_iter().map(|name| (name, mark.clone()));
        closed_object(marks.chain([("rework", json!({"anyOf": []}))]).collect()).to_string()
    });
    let step = (!ids.is_empty()).then(|| json!({"type": "string", "enum": ids}));
    let choices: Value = [json!({"type": "null"})].into_iter().chain(step).collect();
    FRAME.replacen("[]", &choices.to_string(), 1)
}
