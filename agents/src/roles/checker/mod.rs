//! The step that traces a draft's figures, and decides what goes back for them. It calls no model.

mod edits;
mod further_rows;
mod pictures;

use std::collections::{HashMap, HashSet};

use guildhall_protocol::{
    Answer, BlockForm, Briefing, FigureMode, FigureNote, Figures, FilledBlock, Finding, Grade, Next, Row,
};

use super::executor::MISSING_DATA;
use crate::blocks::{self, Filled};
use crate::sources::{self, Recorded};
use crate::{Agent, AgentError, Context, figures, no_data};

/// Below this, the check takes less time than handing it to another thread.
const QUICK_BYTES: usize = 256 << 10;
/// The most bytes of results that one check reads from the store. Of further ones it has the first page.
const MAX_LOADED_BYTES: usize = 128 << 20;

/// Each item that is sent back is told the ids of all.
const MAX_BLAMED_ITEMS: usize = 200;

/// The rows of results, by the hashes of their blobs.
type Loaded = HashMap<String, Vec<Row>>;

pub struct Checker;

impl Agent for Checker {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let briefing = cx.briefing();
        let mut tables = blocks::filled_so_far(briefing);
        tables.retain(|block| matches!(block.form, BlockForm::Table { .. }));
        let loaded = load_rows(cx, &tables).await?;
        let bytes: usize = briefing.evidence.iter().map(|item| item.result.len()).sum();
        let figures = if bytes < QUICK_BYTES && loaded.is_empty() {
            check(briefing, &tables, &loaded)
        } else {
            let cx = cx.share();
            tokio::task::spawn_blocking(move || check(cx.briefing(), &tables, &loaded)).await?
        };
        let mut answer = verdict(briefing, &figures).unwrap_or_default();
        answer.text = Some(serde_json::to_string(&figures)?.into());
        Ok(answer)
    }
}

/// The results that tables of the draft were filled from, and then those with rows beyond their first page.
async fn load_rows(cx: &Context, filled: &[FilledBlock]) -> Result<Loaded, AgentError> {
    let briefing = cx.briefing();
    let latest_first = || briefing.evidence.iter().rev().filter_map(|item| Some((item, item.table.as_ref()?)));
    let shown = latest_first().filter(|(_, table)| filled.iter().any(|filled| filled.rows == table.blob.hash()));
    let cut = latest_first().filter(|(item, _)| further_rows::is_cut(&item.result));
    let wanted: Vec<_> = shown.chain(cut).map(|(_, table)| table).collect();
    let mut loaded = Loaded::new();
    let mut room = MAX_LOADED_BYTES;
    for table in wanted {
        if table.blob.size() <= room && !loaded.contains_key(table.blob.hash()) {
            room -= table.blob.size();
            loaded.insert(table.blob.hash().into(), cx.rows_of(table).await?);
        }
    }
    Ok(loaded)
}

fn check(briefing: &Briefing, tables: &[FilledBlock], loaded: &Loaded) -> Figures {
    let draft = draft(briefing);
    let mut recorded = Recorded::all(&briefing.evidence);
    further_rows::add_those_named(&mut recorded, loaded, draft);
    let mut sources = sources::given(briefing);
    let mut results = Vec::new();
    for call in &recorded {
        results.extend(call.item.table.as_ref().map(|table| (table, sources.len())));
        call.add_to(&mut sources, briefing);
    }
    sources.extend(briefing.failures.iter().map(sources::failed));
    let filled = tables.iter().filter_map(|table| {
        // Results with equal rows share a blob, so the block's name for its result goes first, and then the latest.
        let with_its_rows = results.iter().filter(|(result, _)| result.blob.hash() == table.rows);
        let &(result, source) = with_its_rows.max_by_key(|(result, _)| result.is_called(&table.result))?;
        Some(Filled { table, result, rows: loaded.get(&table.rows)?, source })
    });
    let copied = blocks::copied_cells(draft, &filled.collect::<Vec<_>>());
    let mut figures = figures::trace(draft, &sources, &copied);
    pictures::mark_read(&mut figures, draft, briefing, &sources, &copied);
    edits::mark_typed(&mut figures, draft, &briefing.evidence);
    figures
}

fn draft(briefing: &Briefing) -> &str {
    briefing.inputs.first().map_or("", |draft| &draft.text)
}

/// Who must do their work again, if anybody. A person's edit, and a figure that a person typed, block nothing.
fn verdict(briefing: &Briefing, figures: &Figures) -> Option<Answer> {
    let writer = briefing.inputs.first().filter(|draft| !draft.is_edited)?;
    let is_strict = briefing.setup.scenario.figures == FigureMode::Strict;
    let listed = figures::listed(figures, draft(briefing), |note| !is_strict && figures::is_only_from_a_picture(note))?;
    if let Some(step) = step_without_data(briefing, figures) {
        let objection = format!(
            "The draft has figures without a source, and the step `{step}` got no data. It must look again, in another \
             way. If the data is not there, the draft must say so."
        );
        return Some(Answer::send_back(Some(step), [objection]));
    }
    if briefing.has_a_correction_left && is_done_by_a_model(briefing, writer) && has_news(briefing, figures) {
        let objection = format!(
            "Code has compared the draft with its sources, and doubts these figures. The check may be mistaken: mend \
             what is wrong, and keep what is right.\n{listed}"
        );
        let mut answer = Answer::default();
        answer.next = Next::Correct(objection.into());
        return Some(answer);
    }
    let objection = format!(
        "These figures have no source. Copy the right ones from the findings, work them out with `calculate`, or leave \
         them out.\n{listed}"
    );
    is_strict.then(|| Answer::send_back(None, [objection].into_iter().chain(items_to_blame(briefing, figures))))
}

/// Names the items whose answers have figures without a source, if the draft has any of those.
fn items_to_blame(briefing: &Briefing, figures: &Figures) -> Option<String> {
    let flagged: HashSet<&String> = figures.unverified.iter().collect();
    let tables = briefing.results.iter().filter_map(|call| Some((&call.step, call.table.as_ref()?.answers.as_ref()?)));
    let to_blame =
        tables.filter(|(_, answers)| answers.unsourced.iter().flatten().any(|figure| flagged.contains(figure)));
    let ids = to_blame.flat_map(|(step, answers)| answers.doubtful_rows.iter().map(move |row| format!("{step}/{row}")));
    let ids: Vec<String> = ids.take(MAX_BLAMED_ITEMS).collect();
    (!ids.is_empty()).then(|| {
        format!(
            "Each of these items has answered with a figure that its sources lack. It must copy the right one, work it \
             out with `calculate`, or leave it out: {}",
            ids.join(", ")
        )
    })
}

/// The earliest step behind the draft that got no data, and has not been sent back yet.
fn step_without_data<'a>(briefing: &'a Briefing, figures: &Figures) -> Option<&'a str> {
    // A figure with a note is a person's or a picture's, or has a source that says otherwise.
    if !briefing.has_a_revision_left || figures.unverified_at.len() == figures.unverified_notes.len() {
        return None;
    }
    let got_none = |finding: &&Finding| {
        let id = &finding.step.id;
        let results = || briefing.evidence.iter().filter(|item| item.step == *id && item.task.is_none());
        let failures = || briefing.failures.iter().filter(|item| item.step == *id && item.task.is_none());
        let gave_up = finding.grade == Some(Grade::D) && finding.text.starts_with(MISSING_DATA);
        let has_called = results().chain(failures()).next().is_some();
        (gave_up && !has_called) || no_data::is_worth_another_try(&briefing.setup, results(), failures())
    };
    let may_be_redone = |finding: &&Finding| finding.rounds == 1 && is_done_by_a_model(briefing, finding);
    briefing.upstream.iter().rev().filter(may_be_redone).find(got_none).map(|finding| finding.step.id.as_str())
}

/// Code would only do the same again, and a step with items would buy them all again.
fn is_done_by_a_model(briefing: &Briefing, finding: &Finding) -> bool {
    let role = briefing.setup.scenario.roles.get(&finding.step.role);
    finding.step.tool.is_none() && finding.step.for_each.is_none() && role.is_some_and(|role| !role.is_plain_code)
}

/// Whether a source contradicts a model's figure in a way that the last check had not found.
fn has_news(briefing: &Briefing, figures: &Figures) -> bool {
    let last: Figures =
        briefing.previous.as_deref().and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let is_known = |note: &FigureNote| {
        last.unverified_notes.iter().any(|old| (&old.figure, &old.contradiction) == (&note.figure, &note.contradiction))
    };
    figures
        .unverified_notes
        .iter()
        .any(|note| note.typed_by.is_none() && note.contradiction.is_some() && !is_known(note))
}
