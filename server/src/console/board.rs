//! The blackboard: every version of every key, and what changed between two.

use std::time::Duration;

use guildhall::{Entry, Event, Grade};
use guildhall_protocol::Board;
use guildhall_text::diff::{self, Change};
use maud::{Markup, html};
use serde::Deserialize;

use super::session::Visitor;
use super::{Page, task, words};

/// Past either limit the difference is coarser, or is not shown.
const TIME_FOR_DIFF: Duration = Duration::from_millis(200);
const MAX_DIFF_BYTES: usize = 200_000;

#[derive(Deserialize)]
struct Query {
    key: Option<String>,
    version: Option<u32>,
}

pub async fn page(visitor: Visitor) -> Page {
    let query: Query = visitor.query()?;
    let (task, log) = task::read(&visitor).await?;
    let board = Board::of(log.iter().map(Event::record));
    let mut keys: Vec<&Entry> = board.entries().filter(|entry| entry.version == 1).collect();
    keys.sort_by_key(|first| first.seq);
    let usual =
        task::deliverable_key(&log).filter(|key| board.latest(key).is_some()).or(keys.last().map(|first| &*first.key));
    let key = query.key.as_deref().or(usual).unwrap_or_default();
    let versions = board.history(key);
    let place =
        versions.iter().position(|entry| Some(entry.version) == query.version).or(versions.len().checked_sub(1));
    let link = |key: &str, version: Option<u32>| {
        let version = version.map(|version| ("version", version.to_string()));
        let query =
            serde_html_form::to_string([("key", key.to_owned())].into_iter().chain(version).collect::<Vec<_>>());
        visitor.task_url(task.id, &format!("/board?{}", query.unwrap_or_default()))
    };
    let content = html! {
        div.columns.board data-live {
            nav.card.keys aria-label="Keys" {
                @for first in &keys {
                    a href=(link(&first.key, None)) aria-current=[(first.key == key).then_some("true")] {
                        span { (first.key) } span.muted { "v" (board.history(&first.key).len()) }
                    }
                }
                @if keys.is_empty() { p.muted { "No keys yet." } }
            }
            section.card {
                @if let Some(place) = place {
                    div.heading {
                        h2 { (key) }
                        nav.chips aria-label="Versions" {
                            @for (own, entry) in versions.iter().enumerate() {
                                a href=(link(key, Some(entry.version))) aria-current=[(own == place).then_some("true")] { "Version " (entry.version) }
                            }
                        }
                    }
                    (version(&visitor, task.id, &versions[place], place.checked_sub(1).map(|before| &versions[before])))
                } @else {
                    p.muted { "Nothing is written here yet." }
                }
            }
        }
    };
    task::page(&visitor, &task, &log, "/board", content).await
}

fn version(visitor: &Visitor, task: guildhall::TaskId, entry: &Entry, before: Option<&Entry>) -> Markup {
    let text = words::pretty(&entry.value);
    let grade = entry.grade.map(|grade| match grade {
        Grade::A => "A: seen at first hand",
        Grade::B => "B: derived from the task's material",
        Grade::C => "C: general knowledge",
        _ => "D: made with information missing",
    });
    html! {
        p.facts {
            span { "by " (entry.author) }
            a href=(visitor.task_url(task, &format!("/timeline/{}", entry.seq))) { "record " (entry.seq) }
            @if let Some(grade) = grade { span.tag { "Grade " (grade) } }
        }
        @if let Some(before) = before.filter(|before| before.value.len().max(text.len()) <= MAX_DIFF_BYTES) {
            div.block { h4 { "Changes since version " (before.version) } pre.diff tabindex="0" { (difference(&words::pretty(&before.value), &text)) } }
        }
        (words::block("Text", &text))
    }
}

fn difference(old: &str, new: &str) -> Markup {
    // What stays, what goes after it, and what comes instead.
    let mut runs = vec![<[String; 3]>::default()];
    for (change, word) in diff::words(old, new, TIME_FOR_DIFF) {
        let Some([same, gone, come]) = runs.last_mut() else { break };
        match change {
            Change::Delete => gone.push_str(word),
            Change::Insert => come.push_str(word),
            Change::Keep if gone.is_empty() && come.is_empty() => same.push_str(word),
            // A space between two replaced words would cut a rewritten sentence into confetti.
            Change::Keep if word == " " && !gone.is_empty() && !come.is_empty() => {
                gone.push(' ');
                come.push(' ');
            }
            Change::Keep => runs.push([word.into(), String::new(), String::new()]),
        }
    }
    html! {
        @if old == new { span.muted { "Nothing changed." } } @else {
            @for [same, gone, come] in runs {
                (same)
                @if !gone.is_empty() { del { (gone) } }
                @if !come.is_empty() { ins { (come) } }
            }
        }
    }
}
