//! The blackboard: every version of every key, and what changed between two.

use guildhall::{Entry, Grade};
use maud::{Markup, html};
use serde::Deserialize;

use super::Reading;
use crate::console::reader::t;
use crate::console::session::Visitor;
use crate::console::{Page, diff, words};

#[derive(Deserialize)]
struct Query {
    key: Option<String>,
    version: Option<u32>,
}

pub async fn page(visitor: Visitor) -> Page {
    let query: Query = visitor.query()?;
    let reading = Reading::of(&visitor, visitor.id()).await?;
    let Reading { task, board, .. } = &reading;
    let mut keys: Vec<&Entry> = board.entries().filter(|entry| entry.version == 1).collect();
    keys.sort_by_key(|first| first.seq);
    let usual = reading.latest_draft().or(keys.last().copied()).map(|entry| &*entry.key);
    let key = query.key.as_deref().or(usual).unwrap_or_default();
    let versions = board.history(key);
    let place =
        versions.iter().position(|entry| Some(entry.version) == query.version).or(versions.len().checked_sub(1));
    let link = |key: &str, version: Option<u32>| {
        let version = version.map(|version| ("version", version.to_string()));
        let query = words::query([("key", key.to_owned())].into_iter().chain(version).collect::<Vec<_>>());
        visitor.task_url(task.id, &format!("/board?{query}"))
    };
    let content = html! {
        div.columns.board data-live {
            nav.card.keys aria-label=(t!(visitor, "keys")) {
                @for first in &keys {
                    a href=(link(&first.key, None)) aria-current=[(first.key == key).then_some("true")] {
                        span { (first.key) } span.muted { "v" (board.history(&first.key).len()) }
                    }
                }
                @if keys.is_empty() { p.muted { (t!(visitor, "no-keys")) } }
            }
            section.card {
                @if let Some(place) = place {
                    div.heading {
                        h2 { (key) }
                        nav.chips aria-label=(t!(visitor, "versions")) {
                            @for (own, entry) in versions.iter().enumerate() {
                                a href=(link(key, Some(entry.version))) aria-current=[(own == place).then_some("true")] { (t!(visitor, "version-number", number = entry.version)) }
                            }
                        }
                    }
                    (version(&visitor, task.id, &versions[place], place.checked_sub(1).map(|before| &versions[before])))
                } @else {
                    p.muted { (t!(visitor, "nothing-written")) }
                }
            }
        }
    };
    super::page(&visitor, &reading, "/board", content).await
}

fn version(visitor: &Visitor, task: guildhall::TaskId, entry: &Entry, before: Option<&Entry>) -> Markup {
    let text = words::pretty(&entry.value);
    let grade = entry.grade.map(|grade| match grade {
        Grade::A => t!(visitor, "grade-a"),
        Grade::B => t!(visitor, "grade-b"),
        Grade::C => t!(visitor, "grade-c"),
        _ => t!(visitor, "grade-d"),
    });
    html! {
        p.facts {
            span { (t!(visitor, "written-by", name = visitor.name("step", &visitor.author(&entry.author)))) }
            a href=(visitor.task_url(task, &format!("/timeline/{}", entry.seq))) { (t!(visitor, "record-number", number = entry.seq)) }
            @if let Some(grade) = grade { span.tag { (grade) } }
        }
        @if let Some(before) = before.filter(|before| before.value.len().max(text.len()) <= diff::MAX_BYTES) {
            div.block { h4 { (t!(visitor, "changes-since", number = before.version)) } (diff::words(visitor, &words::pretty(&before.value), &text)) }
        }
        (visitor.block(&t!(visitor, "text"), &text))
    }
}
