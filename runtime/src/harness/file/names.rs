//! A misspelt name would let a story pass without testing anything, so each is checked before it is told.

use guildhall_config::{covers, did_you_mean, place, resolve};
use guildhall_protocol::{Error, without_item};

use super::TestFile;
use super::format::Action;
use crate::hall::Builder;
use crate::harness::stage::with_script_as_model;

impl TestFile {
    pub(super) fn check_names(&self, builder: &Builder) -> Result<(), Error> {
        let story = &self.story;
        let resolved =
            resolve(&with_script_as_model(builder.unresolved(), None)).map_err(|error| self.at("config", error))?;
        let entry = resolved.catalogue.get(story.scenario.as_deref()).map_err(|error| self.at("scenario", error))?;
        self.new_task()?
            .checked(entry, &resolved.channels, &resolved.secrets)
            .map_err(|error| self.at("goal", error))?;
        let scenarios = || entry.setup.routes.iter().map(|(scenario, _)| scenario).chain([&entry.setup.scenario]);
        let own_steps = || scenarios().flat_map(|scenario| &scenario.steps);

        let roles = scenarios().flat_map(|scenario| scenario.roles.keys());
        let actors: Vec<&str> = roles.map(String::as_str).chain(["coordinator"]).collect();
        let tools: Vec<&str> =
            resolved.tools.keys().chain(resolved.connectors.absent().keys()).map(String::as_str).collect();
        // A plan that is written as text, or that a test injects, may have any steps.
        let plans = story
            .model
            .iter()
            .filter(|(name, _)| own_steps().any(|step| step.plans && [&step.id, &step.role].contains(name)));
        let planned: Option<Vec<Vec<&str>>> =
            plans.flat_map(|(_, forms)| forms).map(|form| form.get_ref().0.planned()).collect();
        let steps: Vec<&str> = match planned.filter(|plans| !plans.is_empty() || !own_steps().any(|step| step.plans)) {
            Some(plans) => {
                plans.concat().into_iter().chain(own_steps().map(|step| &*step.id)).chain(["write"]).collect()
            }
            None => vec!["*"],
        };
        let check = |place: String, kind: &str, name: &str, known: &[&str]| {
            let name = without_item(name);
            // A planned step gets `_` behind an id that the scenario has.
            if known.iter().any(|known| covers(known, name) || *known == name.trim_end_matches('_')) {
                Ok(())
            } else {
                Err(Error::invalid(
                    format!("{place}: there is no {kind} `{name}`"),
                    did_you_mean(name, known.iter().copied()),
                ))
            }
        };

        story.stand_in.iter().try_for_each(|name| check(self.place_of("stand_in"), "role", name, &actors))?;
        for (name, form) in story.model.iter().flat_map(|(name, forms)| forms.iter().map(move |form| (name, form))) {
            check(self.place(form), "role or step", name, &[&actors[..], &steps].concat())?;
            form.get_ref().0.rework().map_or(Ok(()), |step| check(self.place(form), "step", step, &steps))?;
        }
        for (name, form) in story.tools.iter().filter_map(|(name, forms)| Some((name, forms.first()?))) {
            check(self.place(form), "tool", name, &tools)?;
        }
        for action in &story.then {
            if let Some((mut named, step)) = action.get_ref().pattern().map(|pattern| pattern.names()) {
                named.try_for_each(|name| check(self.place(action), "role", name, &actors))?;
                step.map_or(Ok(()), |step| check(self.place(action), "step", step, &steps))?;
            }
            match action.get_ref() {
                Action::Assign(role) => check(self.place(action), "role", role, &actors)?,
                Action::ExpectToolRuns(runs) => {
                    runs.keys().try_for_each(|name| check(self.place(action), "tool", name, &tools))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `error`, at one of the file's top-level keys.
    pub(super) fn at(&self, key: &str, error: Error) -> Error {
        Error::new(error.kind(), format!("{}: {}", self.place_of(key), error.message()), error.hint())
    }

    fn place_of(&self, key: &str) -> String {
        let table = toml::de::DeTable::parse(&self.source).ok();
        let start =
            table.and_then(|table| Some(table.get_ref().keys().find(|name| name.get_ref() == key)?.span().start));
        start.map_or(self.name.clone(), |start| place(&self.source, &self.name, start))
    }
}
