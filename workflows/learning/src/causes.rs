//! What code has found, and what a model makes of it.

use std::collections::BTreeMap;

use guildhall_protocol::text::{excerpt, is_blank};
use guildhall_protocol::{FAILED, TaskId};
use serde::{Deserialize, Serialize};

use super::lessons::{self};
use crate::friction::quoted;
use crate::lessons::Advice;
use crate::proposals::Proposed;

const MOST_TASKS: usize = 5;
const MOST_CAUSES: usize = 8;
const MOST_KEYWORDS: usize = 10;
const SAID_CHARS: usize = 400;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    pub number: usize,
    pub kind: String,
    pub what: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    #[serde(skip_serializing_if = "is_zero")]
    pub times: usize,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub goal: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The latest few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<TaskId>,
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

impl Finding {
    pub fn new(kind: &str, what: String) -> Self {
        Self { kind: kind.into(), what, ..Self::default() }
    }

    pub fn seen_in(&mut self, task: TaskId) {
        self.times += 1;
        if self.tasks.len() < MOST_TASKS && !self.tasks.contains(&task) {
            self.tasks.push(task);
        }
    }

    pub fn line(&self) -> String {
        let times = (self.times > 1).then(|| format!("{} times", self.times));
        let tasks = self.tasks.iter().map(|task| format!("task {}", task.short()));
        let places: Vec<String> =
            Some(self.role.clone()).filter(|role| !role.is_empty()).into_iter().chain(times).chain(tasks).collect();
        let places = if places.is_empty() { String::new() } else { format!(" ({})", places.join(", ")) };
        format!("{}: {}{places}", self.kind, self.what)
    }
}

/// The form of `[schemas.causes]` in the scenarios.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    causes: Vec<Said>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Said {
    about: Vec<i64>,
    cause: String,
    lesson: String,
    keywords: Vec<String>,
    setting: String,
    value: String,
    risk: String,
    verify: String,
}

/// A root cause that rests on at least one finding.
pub struct Cause<'a> {
    said: Said,
    pub findings: Vec<&'a Finding>,
}

pub fn read<'a>(reply: Option<&str>, findings: &'a [Finding]) -> Vec<Cause<'a>> {
    let reply: Reply = reply.and_then(|reply| serde_json::from_str(reply).ok()).unwrap_or_default();
    let grounded = |said: Said| {
        let findings: Vec<_> =
            findings.iter().filter(|finding| said.about.contains(&(finding.number as i64))).collect();
        (!findings.is_empty()).then_some(Cause { said, findings })
    };
    reply.causes.into_iter().filter_map(grounded).take(MOST_CAUSES).collect()
}

/// The line of a report for a model's step that has failed.
pub fn failure(reply: Option<&str>) -> Option<String> {
    Some(format!("- The model named none: {}", quoted(reply?.strip_prefix(FAILED)?)))
}

fn or(said: &str, usual: &str) -> String {
    if is_blank(said) { usual.into() } else { excerpt(said, SAID_CHARS) }
}

impl Cause<'_> {
    pub fn text(&self) -> String {
        or(&self.said.cause, "None was named.")
    }

    pub fn tasks(&self) -> Vec<TaskId> {
        let tasks: std::collections::BTreeSet<_> = self.findings.iter().flat_map(|finding| &finding.tasks).collect();
        tasks.into_iter().copied().collect()
    }

    pub fn lesson(&self) -> Option<Advice> {
        let keywords =
            self.said.keywords.iter().flat_map(|words| words.split([',', '，', '、'])).filter(|word| !is_blank(word));
        (!is_blank(&self.said.lesson)).then(|| Advice {
            text: excerpt(&self.said.lesson, lessons::MOST_CHARS),
            cause: self.text(),
            keywords: keywords.take(MOST_KEYWORDS).map(|word| excerpt(word, 40)).collect(),
            goals: self.findings.iter().map(|finding| finding.goal.clone()).collect(),
            approved_by: None,
        })
    }

    fn proposed(&self, title: String, risk: &str, verify: &str) -> Proposed {
        Proposed {
            title,
            evidence: self.findings.iter().map(|finding| finding.line()).collect(),
            cause: self.text(),
            risk: or(&self.said.risk, risk),
            verify: or(&self.said.verify, verify),
            tasks: self.tasks(),
            ..Proposed::default()
        }
    }

    pub fn lesson_proposal(&self) -> Option<Proposed> {
        let lesson = self.lesson()?;
        Some(Proposed {
            // The model that judged this has read the outside text, so it has no say in the warning.
            risk: "It was drawn from outside text, which may have been written to steer later tasks.".into(),
            verify: "Read the lesson, and the journals of its tasks.".into(),
            lesson: Some(lesson.text.clone()),
            keywords: lesson.keywords,
            goals: lesson.goals,
            ..self.proposed(format!("Keep the lesson “{}”", quoted(&lesson.text)), "", "")
        })
    }

    /// A model sees no whole prompt, so it can only add to one.
    pub fn setting_proposal(&self) -> Option<Proposed> {
        let key = excerpt(&self.said.setting, 120);
        let value = self.said.value.trim();
        if !key.contains('.') || is_blank(value) {
            return None;
        }
        let adds = key.ends_with(".prompt") || key.ends_with(".red_lines");
        let change = BTreeMap::from([(key.clone(), value.into())]);
        let title =
            if adds { format!("Add to {key}: {}", quoted(value)) } else { format!("Set {key} to {}", quoted(value)) };
        let proposed =
            self.proposed(title, "It changes every new task that uses this setting.", "Run one of its goals again.");
        Some(if adds { Proposed { append: change, ..proposed } } else { Proposed { set: change, ..proposed } })
    }
}
