//! A task's latest draft on a page, and its files as downloads.

use std::collections::{BTreeSet, HashMap};

use axum::response::Response;
use guildhall::Task;
use guildhall::api::{GetAttachment, GetEnclosures, GetPicture};
use guildhall_documents::{File, Origin, Report, SourceLink, Standing};
use guildhall_protocol::text::excerpt;
use maud::{Markup, PreEscaped, html};
use serde::Deserialize;

use super::Reading;
use crate::Problem;
use crate::api::route::Output;
use crate::api::{EnclosedFile, Kind, PictureFile, WantedEnclosure, WantedPicture};
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::words::query;

const FORMATS: [(&str, &str); 4] = [("html", "HTML"), ("docx", "Word"), ("xlsx", "Excel"), ("md", "Markdown")];
const FIGURES_NAMED: usize = 20;

pub fn picture_url(visitor: &Visitor, task: &Task, id: &str) -> String {
    visitor.task_url(task.id, &format!("/picture?picture={id}"))
}

pub fn attachment_url(visitor: &Visitor, task: &Task, name: &str) -> String {
    visitor.task_url(task.id, &format!("/attachment?{}", query([("name", name)])))
}

fn enclosure_url(visitor: &Visitor, task: &Task, name: &str) -> String {
    visitor.task_url(task.id, &format!("/enclosure?{}", query([("name", name)])))
}

/// The draft under a notice of its unverified figures. A report's HTML has raw HTML as text and remote pictures as
/// links, so it needs no further escaping.
pub fn with_notices(visitor: &Visitor, Reading { task, .. }: &Reading, report: &Report) -> Markup {
    let note_on = |figure: &String| task.unverified_notes.iter().find(|note| note.figure == *figure);
    let is_read = |figure: &&String| note_on(figure).is_some_and(|note| !note.pictures.is_empty());
    let (read, unsourced): (Vec<_>, Vec<_>) = task.unverified.iter().partition(is_read);
    let address_of = |file: &File| enclosure_url(visitor, task, &file.name);
    html! {
        @if !unsourced.is_empty() {
            p.notice.warn {
                (t!(visitor, "unsourced", count = unsourced.len()))
                @for figure in unsourced.iter().take(FIGURES_NAMED) {
                    " "
                    span.untraced {
                        (excerpt(figure, 200))
                        @if let Some(note) = note_on(figure) { " (" (visitor.translated(&note.in_words())) ")" }
                    }
                }
            }
        }
        @if !read.is_empty() {
            p.notice {
                (t!(visitor, "read-from-pictures", count = read.len()))
                @for figure in read.iter().take(FIGURES_NAMED) { " " span.pictured { (figure) } }
            }
        }
        article { (PreEscaped(report.html_fragment(&address_of, &source_links(visitor, task, report)))) }
    }
}

/// For each of the report's sources, the attachments that it has read and the records that hold it.
fn source_links(visitor: &Visitor, task: &Task, report: &Report) -> Vec<Vec<SourceLink>> {
    let traced: HashMap<usize, _> = task.sources.iter().map(|figure| (figure.at.start, figure)).collect();
    let mut records = vec![BTreeSet::new(); report.sources.len()];
    for figure in &report.figures {
        if let (Standing::Traced(trace), Some(traced)) = (&figure.standing, traced.get(&figure.at.start))
            && let Some(records) = records.get_mut(trace.source)
        {
            records.extend(traced.seq.map(|seq| (traced.task.unwrap_or(task.id), seq)));
        }
    }
    let record = |(task, seq)| SourceLink {
        words: t!(visitor, "record-number", number = seq),
        address: visitor.task_url(task, &format!("/timeline/{seq}")),
    };
    let attachment = |name: &String| SourceLink {
        words: t!(visitor, "open-attachment", name = name),
        address: attachment_url(visitor, task, name),
    };
    let links = |(source, records): (&guildhall_documents::Source, BTreeSet<_>)| {
        // A name without that folder may be a file of the workspace.
        let is_read = |name: &&String| match &source.origin {
            Origin::Named(files) => files.split(", ").any(|file| file.strip_prefix("attachments/") == Some(name)),
            _ => false,
        };
        let attachments = task.attachments.iter().filter(is_read).filter(|_| visitor.may::<GetAttachment>());
        attachments.map(attachment).chain(records.into_iter().map(record)).collect()
    };
    report.sources.iter().zip(records).map(links).collect()
}

/// Markdown shows its charts as files, so those are offered too.
pub fn downloads(visitor: &Visitor, task: &Task, report: &Report) -> Markup {
    let csv = report.csv().is_ok().then_some(("csv", "CSV"));
    html! {
        p.downloads {
            span.muted { (t!(visitor, "download")) }
            @for (format, name) in FORMATS.into_iter().chain(csv) {
                a href=(visitor.task_url(task.id, &format!("/download?format={format}"))) { (name) }
            }
            @for (chart, number) in report.charts.iter().zip(1..) {
                a href=(enclosure_url(visitor, task, &chart.path)) title=(chart.chart.title) { (t!(visitor, "chart-number", number = number)) }
            }
        }
    }
}

#[derive(Deserialize)]
struct Wanted {
    #[serde(default)]
    format: Kind,
}

pub async fn download(visitor: Visitor) -> Result<Response, Problem> {
    let Wanted { format } = visitor.query()?;
    let rendered = visitor.run(format.request(visitor.id().into())).await?;
    Ok(format.download(rendered))
}

pub async fn picture(visitor: Visitor) -> Result<Response, Problem> {
    let WantedPicture { picture } = visitor.query()?;
    Ok(PictureFile(visitor.run(GetPicture { task: visitor.id().into(), picture }).await?).write())
}

pub async fn enclosure(visitor: Visitor) -> Result<Response, Problem> {
    let WantedEnclosure { name } = visitor.query()?;
    Ok(EnclosedFile(visitor.run(GetEnclosures { task: visitor.id().into(), only: Some(name) }).await?).write())
}

pub async fn attachment(visitor: Visitor) -> Result<Response, Problem> {
    let WantedEnclosure { name } = visitor.query()?;
    let content = visitor.run(GetAttachment { task: visitor.id().into(), name: name.clone() }).await?;
    Ok(EnclosedFile([(name, content)].into()).write())
}
