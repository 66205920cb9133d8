//! What scenarios and tasks are called, in the reader's language.

use guildhall::Task;
use guildhall::api::{Labels, ScenarioInfo};
use guildhall_protocol::text::excerpt;

use super::reader::t;
use super::session::Visitor;

pub const TITLE_CHARS: usize = 200;

impl Visitor {
    pub fn scenario(&self, name: &str) -> Option<&ScenarioInfo> {
        self.definitions.scenarios.iter().find(|scenario| scenario.name == name)
    }

    /// They are empty for a scenario that is no longer there.
    pub fn labels(&self, scenario: &str) -> Labels {
        self.scenario(scenario).map(|scenario| scenario.labels_in(self.locale.tag())).unwrap_or_default()
    }

    pub fn scenario_title(&self, scenario: &str, target: Option<&String>) -> String {
        let labels = self.labels(scenario);
        let title = if labels.title.is_empty() { scenario } else { &labels.title };
        target.map_or(title.into(), |target| format!("{title} · {}", labels.targets.get(target).unwrap_or(target)))
    }

    /// A goal that a scenario has made from its inputs is shown as that scenario words it for the reader.
    pub fn task_title(&self, task: &Task) -> String {
        let worded = self.scenario(&task.scenario).and_then(|scenario| {
            if scenario.holds_a_proposal {
                return Some(self.quoted(task.title()));
            }
            scenario.languages.get(self.locale.tag())?.title_of_task(scenario.goal.as_deref(), task.title())
        });
        excerpt(worded.as_deref().unwrap_or(task.title()), TITLE_CHARS)
    }

    /// A person's name, or what else has submitted a task or made a version.
    pub fn author(&self, name: &str) -> String {
        match name.split_once(':') {
            Some(("schedule", schedule)) => t!(self, "by-schedule", name = schedule),
            Some(("file", owner)) => t!(self, "by-file", name = owner),
            Some(("person", person)) => person.into(),
            _ if name == "the team" => t!(self, "by-team"),
            _ => name.into(),
        }
    }
}
