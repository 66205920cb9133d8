//! What people are shown of a scenario, in each language. No model sees it, and no task is pinned to it.

use std::collections::BTreeMap;

use guildhall_locale::{Locale, Template};
use guildhall_protocol::Error;
use guildhall_protocol::template::fill_text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compile::{Places, as_written};
use super::file::File;
use crate::suggest::did_you_mean;

/// A scenario's words for people. In `[languages.TAG]`, one that is left out is the scenario's own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Labels {
    pub title: String,
    pub description: String,
    /// The heading that it is listed under.
    pub group: String,
    /// The title of a task that has the scenario's own goal, with `{NAME}` for an input. Empty shows the goal.
    pub goal: String,
    pub inputs: BTreeMap<String, InputLabels>,
    pub targets: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
#[doc(hidden)]
pub struct InputLabels {
    pub title: String,
    pub description: String,
    /// By value, for a choice that is not shown as it is written.
    pub choices: BTreeMap<String, String>,
}

/// The file's own labels.
pub(super) fn own(name: &str, file: &File) -> Labels {
    let title = |given: &Option<String>, name: &str| given.clone().unwrap_or_else(|| as_title(name));
    let inputs = file.inputs.0.iter().map(|(name, form)| {
        let title = title(&form.title, name.get_ref());
        (name.get_ref().clone(), InputLabels { title, description: form.description.clone(), choices: BTreeMap::new() })
    });
    Labels {
        title: title(&file.title, name),
        description: file.description.clone(),
        group: file.group.clone(),
        goal: String::new(),
        inputs: inputs.collect(),
        targets: file.targets.0.iter().map(|(name, _)| (name.get_ref().clone(), as_title(name.get_ref()))).collect(),
    }
}

/// `fresh_daily` as `Fresh daily`.
fn as_title(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if "_-".contains(letter) { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Each `[languages.TAG]` as it is written, by the console's tag for that language.
pub(super) fn translations(file: &File, own: &Labels, places: &Places) -> Result<BTreeMap<String, Labels>, Error> {
    let mut all = BTreeMap::new();
    for (tag, labels) in &file.languages.0 {
        let known = |name: &String, what: &str, names: Vec<&str>| {
            if names.contains(&name.as_str()) {
                return Ok(());
            }
            Err(places.fault(tag, format!("`{name}` is none of the scenario's `{what}`"), did_you_mean(name, names)))
        };
        for (name, input) in &labels.inputs {
            known(name, "inputs", own.inputs.keys().map(String::as_str).collect())?;
            let form = file.inputs.0.iter().filter(|(own, form)| own.get_ref() == name && form.choices_from.is_none());
            for choices in form.map(|(_, form)| form.choices.iter().map(as_written).collect::<Vec<_>>()) {
                let choices = || choices.iter().map(String::as_str).collect();
                input.choices.keys().try_for_each(|choice| known(choice, "choices", choices()))?;
            }
        }
        for name in labels.targets.keys() {
            known(name, "targets", own.targets.keys().map(String::as_str).collect())?;
        }
        let goal = Template::parse(&labels.goal);
        for name in goal.names() {
            known(&name.into(), "inputs", own.inputs.keys().map(String::as_str).collect())?;
        }
        let unknown = || places.fault(tag, format!("the console has no language `{tag}`"), "use en or zh-CN");
        all.insert(Locale::of_tag(tag.get_ref()).ok_or_else(unknown)?.tag().to_owned(), labels.clone());
    }
    Ok(all)
}

impl Labels {
    /// The title of a task, if its goal was made from the scenario's `own_goal` and these labels word that.
    pub fn title_of_task(&self, own_goal: Option<&str>, goal: &str) -> Option<String> {
        let template = Template::parse(own_goal.filter(|_| !self.goal.is_empty())?);
        let inputs = template.read(goal)?;
        let input = |wanted: &str| inputs.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_string());
        Some(fill_text(&self.goal, input))
    }

    /// These labels, with each that `translation` has in its place.
    pub(super) fn translated(mut self, translation: &Self) -> Self {
        let replace = |own: &mut String, other: &String| {
            if !other.is_empty() {
                own.clone_from(other);
            }
        };
        replace(&mut self.title, &translation.title);
        replace(&mut self.description, &translation.description);
        replace(&mut self.group, &translation.group);
        replace(&mut self.goal, &translation.goal);
        self.targets.extend(translation.targets.clone());
        for (name, other) in &translation.inputs {
            let own = self.inputs.entry(name.clone()).or_default();
            replace(&mut own.title, &other.title);
            replace(&mut own.description, &other.description);
            own.choices.clone_from(&other.choices);
        }
        self
    }
}
