use std::collections::BTreeSet;
use std::sync::LazyLock;

use guildhall_protocol::{Answer, FIGURES, Figures, Message, Next, json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::closed_object;
use crate::items::ItemsToReview;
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

const ABOUT_ITEMS: &str = "You are not shown the files that an item has read. Code has checked its figures against those. \
                           If an answer is wrong, fail accuracy and say what to mend. Add \"items\" to your JSON: a list \
                           of the labels that stand before the wrong rows, each written in full. Only those are done \
                           again. Set rework to their step only if it must do every item again.";

impl Agent for Reviewer {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let (few, pages) = match items::to_review(cx).await? {
            ItemsToReview::None => (None, Vec::new()),
            ItemsToReview::Few(items) => (Some(items), Vec::new()),
            ItemsToReview::Pages(pages) => (None, pages),
        };
        let mut answer = ask(cx, draft_prompt(cx, few.as_deref(), !pages.is_empty()), few.as_deref()).await?;
        for page in &pages {
            let further = ask(cx, items_prompt(cx, page), Some(page)).await?;
            match (&mut answer.next, &further.next) {
                (Next::SendBack { step, objections }, Next::SendBack { step: named, objections: more }) => {
                    *step = step.take().or(named.clone());
                    objections.extend_from_slice(more);
                }
                (_, Next::SendBack { .. }) => answer = further,
                _ => {}
            }
        }
        Ok(answer)
    }
}

/// `items` are those that the prompt shows.
async fn ask(cx: &Context, opening: Message, items: Option<&str>) -> Result<Answer, AgentError> {
    let ids: Vec<&str> = cx.upstream().iter().map(|finding| finding.step.id.as_str()).collect();
    let is_step = |id: &str| ids.contains(&id) || cx.draft().is_some_and(|draft| draft.step.id == id);
    let accept = |review: Value| verdict(&review, &items_sent_back(&review, items)?, is_step, &ids);
    Conversation::new(cx, opening).until_json(schema(&ids, items.is_some()), accept).await
}

/// The words by which an objection names the items that the review lists.
fn items_sent_back(review: &Value, shown: Option<&str>) -> Result<String, String> {
    let labels: Vec<String> =
        json::items(&review["items"]).iter().filter(|_| shown.is_some()).map(json::as_text).collect();
    let is_shown =
        |label: &&String| [':', ' '].iter().any(|end| shown.unwrap_or_default().contains(&format!("\n{label}{end}")));
    match labels.iter().find(|label| !is_shown(label)) {
        Some(unknown) => {
            Err(format!("`items` must list labels as they stand before the rows, and {unknown:?} is none"))
        }
        None if labels.is_empty() => Ok(String::new()),
        None => Ok(format!(" (Items: {})", labels.join(", "))),
    }
}

fn items_prompt(cx: &Context, page: &str) -> Message {
    let steps = cx.earlier_steps().filter(|step| step.for_each.is_some());
    PromptBuilder::for_task(cx)
        .list("What was to be done for each item", steps.map(|step| format!("`{}`: {}", step.id, step.description)))
        .list("Rules. Fail constraints if an answer breaks one that is about it", &cx.rules().judged)
        .section("Items to check", page)
        .paragraph(ABOUT_ITEMS)
        .finish("The draft is reviewed apart. Review only these items' answers, and reply with the JSON.")
}

/// `items` are shown beside the draft, unless they `are_apart`.
fn draft_prompt(cx: &Context, items: Option<&str>, are_apart: bool) -> Message {
    let steps = cx.upstream().iter().rev().map(|found| format!("`{}`: {}", found.step.id, found.step.description));
    let mut prompt = PromptBuilder::for_task(cx)
        .list("Steps that gathered the data", steps)
        .evidence()
        .failures()
        .list("Rules. Fail constraints if the draft breaks one", &cx.rules().judged);
    if let Some(items) = items {
        prompt = prompt.section("Items to check", items).paragraph(ABOUT_ITEMS);
    } else if are_apart {
        prompt = prompt
            .paragraph("The items' answers are reviewed apart. Code has filled the draft's tables with every row.");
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
    prompt.list(heading, read).finish("Review the draft, and reply with the JSON.")
}

fn figure_check(cx: &Context) -> Option<Figures> {
    let check = cx.dependencies().iter().find(|finding| finding.step.key() == FIGURES)?;
    serde_json::from_str(&check.text).ok()
}

/// Code derives the verdict from the marks, and passes the reasons on word for word.
fn verdict(review: &Value, items: &str, is_step: impl Fn(&str) -> bool, ids: &[&str]) -> Result<Answer, String> {
    let mut objections = Vec::new();
    for dimension in DIMENSIONS {
        let mark = Mark::deserialize(&review[dimension]);
        let mark = mark.map_err(|_| format!("`{dimension}` must be {{\"reason\": text, \"pass\": true or false}}"))?;
        if mark.reason.trim().is_empty() && !mark.pass {
            return Err(format!("`{dimension}` fails without a reason"));
        }
        if !mark.pass {
            objections.push(format!("{dimension}: {}{items}", mark.reason));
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

fn schema(ids: &[&str], has_items: bool) -> String {
    fn frame(has_items: bool) -> String {
        let mark = closed_object(json!({"reason": {"type": "string"}, "pass": {"type": "boolean"}}));
        let marks = DIMENSIONS.into_iter().map(|name| (name, mark.clone()));
        let items = has_items.then(|| ("items", json!({"type": "array", "items": {"type": "string"}})));
        closed_object(marks.chain([("rework", json!({"anyOf": []}))]).chain(items).collect()).to_string()
    }
    // All but the choices is the same for each review.
    static FRAMES: LazyLock<[String; 2]> = LazyLock::new(|| [false, true].map(frame));
    let step = (!ids.is_empty()).then(|| json!({"type": "string", "enum": ids}));
    let choices: Value = [json!({"type": "null"})].into_iter().chain(step).collect();
    FRAMES[usize::from(has_items)].replacen("[]", &choices.to_string(), 1)
}
