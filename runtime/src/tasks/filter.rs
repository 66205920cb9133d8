//! Which tasks a list or a search has.

use std::collections::BTreeMap;

use guildhall_protocol::words::plain;
use guildhall_protocol::{State, TaskId, TaskView};
use serde::{Deserialize, Serialize};

const QUOTES: [char; 5] = ['"', '“', '”', '「', '」'];

/// Which tasks to list. All of its parts must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[must_use]
pub struct Filter {
    states: Vec<State>,
    phrases: Vec<String>,
    labels: BTreeMap<String, String>,
}

impl Filter {
    /// Only tasks in this state, or in another that is named too.
    pub fn state(mut self, state: State) -> Self {
        self.states.push(state);
        self
    }

    /// Only tasks with each of these words, in any case, in their goal, scenario, submitter, labels, attachments' names
    /// or deliverable. Words between quotes must stand together. An id, whole or short, finds its task.
    pub fn search(mut self, words: &str) -> Self {
        for (place, part) in words.split(QUOTES).map(plain).enumerate().filter(|(_, part)| !part.is_empty()) {
            if place % 2 == 1 { self.phrases.push(part) } else { self.phrases.extend(part.split(' ').map(Into::into)) }
        }
        self
    }

    /// Only tasks with this label.
    pub fn label(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.labels.insert(name.into(), value.into());
        self
    }

    pub(super) fn admits_only_unfinished(&self) -> bool {
        !self.states.is_empty() && self.states.iter().all(|state| !state.has_ended())
    }

    /// Whether all holds but the search.
    pub(super) fn admits_unsearched(&self, task: &TaskView) -> bool {
        (self.states.is_empty() || self.states.contains(&task.state))
            && self.labels.iter().all(|(name, value)| task.labels.get(name) == Some(value))
    }

    /// `titles` gives what the console shows the task as.
    pub(super) fn finds_phrases_in(&self, task: &TaskView, titles: impl FnOnce() -> Vec<String>) -> bool {
        if self.phrases.is_empty() {
            return true;
        }
        let mut ids = vec![task.id];
        let own = [&task.goal, &task.scenario].into_iter().chain(&task.first_goal).chain(&task.submitted_by);
        let mut texts: Vec<String> = own.chain(&task.attachments).chain(&task.output).map(|text| plain(text)).collect();
        texts.extend(titles().iter().map(|title| plain(title)));
        // The digits of an id are chance, so `2026` or `300` must not find them.
        for (name, value) in &task.labels {
            let id = value.parse::<TaskId>().ok();
            texts.push(plain(&format!("{name}={}", if id.is_some() { "" } else { value })));
            ids.extend(id);
        }
        self.phrases.iter().all(|phrase| {
            let named = phrase.rsplit('=').next().unwrap_or_default();
            texts.iter().any(|text| text.contains(phrase))
                || ids.iter().any(|id| named == id.short() || named == id.to_string())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_words_phrases_attachments_and_whole_ids() {
        let mut task = TaskView::default();
        task.id = "01992026-7300-7000-8000-0000ab123456".parse().unwrap();
        task.goal = "Compare North with South".into();
        task.attachments = vec!["门店销售 Q3.xlsx".into()];
        task.output = Some("Atlas is **over**\nbudget.".into());
        task.labels.insert("roundtable".into(), "01994444-0000-7000-8000-0000cd987654".into());
        let finds = |words| Filter::default().search(words).finds_phrases_in(&task, Vec::new);

        for found in
            ["south NORTH", "\"over budget\"", "“north with” q3.xlsx", "销售", "AB123456", "cd987654", "\"with south"]
        {
            assert!(finds(found), "{found}");
        }
        assert!(finds("01992026-7300-7000-8000-0000ab123456"));
        for missed in ["\"south north\"", "\"atlas budget\"", "2026", "300", "1234", "4444"] {
            assert!(!finds(missed), "{missed}");
        }
    }
}
