//! From format 1 to format 2. The engine of format 1 knew tools and one scenario by name, so its setups lack the
//! properties that the engine now tests. They get them here, whenever one is read: from sled, from PostgreSQL or from
//! an export.
//!
//! Invariant: a setup is written exactly as it was read. Journals name it by the hash of those bytes, so its name stays
//! true without any journal being rewritten.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Account, FORMAT, FileUse, Informs, Purpose, Setup, TaskId, ToolProperties};

/// The format in which a setup was first stored. The default is the current one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SetupFormat(u32);

impl Default for SetupFormat {
    fn default() -> Self {
        Self(FORMAT)
    }
}

impl SetupFormat {
    /// Format 1, whose setups do not say what format they are in.
    pub(crate) fn first() -> Self {
        Self(1)
    }

    pub(crate) fn is_first(&self) -> bool {
        *self == Self::first()
    }
}

// `Setup::deserialize` and `Setup::serialize` are the derived functions, which `#[serde(remote = "Self")]` makes inherent.
impl<'de> Deserialize<'de> for Setup {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let mut setup = Setup::deserialize(from)?;
        if setup.format.is_first() {
            set_properties(&mut setup, properties_by_name);
            setup.default_route = (!setup.routes.is_empty()).then(|| "report".into());
        }
        Ok(setup)
    }
}

impl Serialize for Setup {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if !self.format.is_first() {
            return Setup::serialize(self, to);
        }
        let mut as_read = Setup { default_route: None, ..self.clone() };
        set_properties(&mut as_read, |_| ToolProperties::default());
        Setup::serialize(&as_read, to)
    }
}

fn set_properties(setup: &mut Setup, properties_of: impl Fn(&str) -> ToolProperties) {
    for (name, spec) in &mut setup.tools {
        Arc::make_mut(spec).properties = properties_of(name);
    }
}

/// What the engine of format 1 did for a tool of this name, whoever had supplied it.
fn properties_by_name(name: &str) -> ToolProperties {
    ToolProperties {
        purpose: match name {
            "ask_human" => Purpose::Question,
            "report_problem" => Purpose::Problem,
            "apply_proposal" => Purpose::Proposal,
            _ => name.strip_prefix("channel:").map_or(Purpose::Ordinary, |channel| Purpose::Channel(channel.into())),
        },
        informs: match name {
            "list_files" | "web_search" => Informs::SecondHand,
            "calculate" | "write_file" | "edit_file" | "delete_file" => Informs::Nothing,
            _ => Informs::FirstHand,
        },
        files: match name {
            "read_file" => FileUse::Reads,
            "list_files" | "grep" => FileUse::Searches,
            _ => FileUse::Other,
        },
        has_short_results: matches!(name, "calculate" | "report_problem" | "read_file"),
        is_dispensable: matches!(name, "calculate" | "report_problem"),
        reads_other_tasks: matches!(
            name,
            "check_state"
                | "find_friction"
                | "keep_lessons"
                | "audit_setup"
                | "propose_changes"
                | "propose_tools"
                | "apply_proposal"
        ),
        ..ToolProperties::default()
    }
}

impl Account {
    /// The tasks that this one was made from. A task of format 1 names its roundtable only in a label.
    pub fn made_from(&self) -> impl Iterator<Item = TaskId> {
        let by_label = || self.labels.get("roundtable")?.parse().ok();
        [self.parent, self.based_on.or_else(by_label)].into_iter().flatten()
    }

    /// Whether the task is about other tasks, so that its journal quotes them. An account of format 1, which has no
    /// workspace, says so only by its scenario's name.
    pub fn is_about_other_tasks(&self) -> bool {
        let by_name = ["brief", "finalize", "proposal", "reflect", "reflect_tools"].contains(&self.scenario.as_str());
        self.reads_other_tasks || (self.workspace.is_none() && by_name)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::ToolSpec;

    /// A setup of today, whose tools have only built-in names.
    fn stored() -> Value {
        let mut setup = Setup { routes: vec![Default::default()], ..Setup::default() };
        for name in ["apply_proposal", "web_search", "channel:news"] {
            setup.tools.insert(name.into(), ToolSpec::new(name.into(), String::new(), json!({})).into());
        }
        json!(setup)
    }

    #[test]
    fn a_setup_of_format_1_gets_its_properties_and_is_written_as_it_was_read() {
        let mut stored = stored();
        stored.as_object_mut().unwrap().remove("format");

        let setup: Setup = serde_json::from_value(stored.clone()).unwrap();

        assert!(setup.tools["apply_proposal"].opens_proposal());
        assert_eq!(setup.properties_of("web_search").informs, Informs::SecondHand);
        assert_eq!(setup.channel_of("channel:news"), Some("news"));
        assert_eq!(setup.default_route.as_deref(), Some("report"));
        assert_eq!(json!(setup), stored);
    }

    #[test]
    fn a_later_setup_gets_nothing_by_a_name() {
        let setup: Setup = serde_json::from_value(stored()).unwrap();

        assert!(setup.tools.values().all(|spec| spec.properties == ToolProperties::default()));
        assert_eq!(setup.default_route, None);
    }
}
