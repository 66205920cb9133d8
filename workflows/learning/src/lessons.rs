//! Lessons: keeping them, and finding those that fit a goal.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use guildhall_protocol::text::excerpt;
use guildhall_protocol::words::{holds, plain, terms};
use guildhall_protocol::{Millis, Submission, TaskId, Text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::memory::{Body, IndexedItem, Item, Items, id_of};

const MOST_KEPT: usize = 500;
const MOST_GIVEN: usize = 5;
pub const MOST_CHARS: usize = 400;
/// One shared word is chance, unless it is a keyword.
const LEAST_SHARED: usize = 2;
/// Of two lessons that are as alike as this, the newer may correct the older, and takes its place.
const SAME: f64 = 0.8;

/// Something that the agents of fitting goals are told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Lesson {
    pub id: String,
    pub workspace: PathBuf,
    pub text: String,
    /// The root cause that it answers.
    pub cause: String,
    /// A goal that has one of these gets it.
    pub keywords: Vec<String>,
    /// The tasks that it was drawn from.
    pub tasks: Vec<TaskId>,
    /// Set if it was a proposal.
    pub approved_by: Option<String>,
    pub created_at: Millis,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Advice {
    pub text: String,
    pub cause: String,
    pub keywords: Vec<String>,
    /// The starts of the goals that it was drawn from.
    pub goals: Vec<String>,
    pub approved_by: Option<String>,
}

impl Advice {
    pub fn described(&self) -> String {
        format!("{} {} {}", self.keywords.join(" "), self.text, self.goals.join(" "))
    }

    pub fn shown(&self, item: &Item) -> Lesson {
        let Self { text, cause, keywords, approved_by, .. } = self.clone();
        let Item { id, workspace, tasks, at, .. } = item.clone();
        Lesson { id, workspace, text, cause, keywords, tasks, approved_by, created_at: at }
    }
}

/// How alike two sets of words are, from 0 to 1.
pub fn likeness(one: &BTreeSet<String>, other: &BTreeSet<String>) -> f64 {
    2.0 * one.intersection(other).count() as f64 / (one.len() + other.len()).max(1) as f64
}

fn of<'a>(items: &'a Items, workspace: &'a Path) -> impl Iterator<Item = (&'a IndexedItem, &'a Advice)> {
    items.of(workspace).filter_map(|indexed| {
        if let Body::Lesson(advice) = &indexed.item.body { Some((indexed, advice)) } else { None }
    })
}

/// The id of the lesson that says the same.
pub fn known(items: &Items, workspace: &Path, text: &str) -> Option<String> {
    of(items, workspace)
        .find(|(_, advice)| plain(&advice.text) == plain(text))
        .map(|(indexed, _)| indexed.item.id.clone())
}

/// Keeps a lesson, and returns its id, or why it was not kept.
pub fn keep(
    items: &mut Items,
    workspace: &Path,
    advice: Advice,
    tasks: Vec<TaskId>,
    at: Millis,
) -> Result<String, String> {
    let words = terms(&advice.text);
    let is_outdated = |(_, older): &(&IndexedItem, &Advice)| likeness(&terms(&older.text), &words) >= SAME;
    let outdated: Vec<String> =
        of(items, workspace).filter(is_outdated).map(|(indexed, _)| indexed.item.id.clone()).collect();
    for id in &outdated {
        items.remove(id);
    }
    if of(items, workspace).count() >= MOST_KEPT {
        return Err(format!("the workspace has {MOST_KEPT} lessons; `guildhall lessons forget` makes room"));
    }
    let id = id_of(workspace, &format!("lesson {}", plain(&advice.text)));
    let advice = Advice { text: excerpt(&advice.text, MOST_CHARS), ..advice };
    items.put(Item { id: id.clone(), workspace: workspace.into(), tasks, at, body: Body::Lesson(advice) });
    Ok(id)
}

/// The best first, and among equals the newest.
pub fn fitting(items: &Items, task: &Submission) -> Vec<(String, Text)> {
    let mut lessons = of(items, &task.workspace).peekable();
    if lessons.peek().is_none() {
        return Vec::new();
    }
    let goals = [&task.goal].into_iter().chain(&task.earlier_goals);
    let goal = plain(&goals.map(|goal| excerpt(goal, 2_000)).collect::<Vec<_>>().join(" "));
    let wanted = terms(&goal);
    let is_named = |keyword: &&String| {
        let own = terms(keyword);
        !own.is_empty() && (own.is_subset(&wanted) || holds(&goal, &plain(keyword)))
    };
    let scored = lessons.filter_map(|(indexed, advice)| {
        let score = indexed.terms.intersection(&wanted).count()
            + LEAST_SHARED * advice.keywords.iter().filter(is_named).count();
        (score >= LEAST_SHARED).then_some((Reverse((score, indexed.item.at)), &indexed.item.id, advice.text.as_str()))
    });
    scored
        .collect::<BTreeSet<_>>()
        .into_iter()
        .take(MOST_GIVEN)
        .map(|(_, id, text)| (id.clone(), text.into()))
        .collect()
}
