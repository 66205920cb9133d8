//! A scenario's `[publish]`, and the step behind its reviews.

use guildhall_protocol::{Error, PUBLISH, Publishing, Scenario, Step};
use toml::Spanned;

use super::compile::Places;
use super::file::PublishForm;
use super::roles::Casting;
use crate::suggest::did_you_mean;

pub const ROLE: &str = "publisher";

pub fn of(name: &str, form: Option<&PublishForm>, casting: &Casting, places: &Places) -> Result<Publishing, Error> {
    let config = &casting.given.config;
    let known = casting.channels;
    let configured = config.scenarios.get(name).and_then(|own| own.channels.as_deref());
    let configured = configured.map(|names| known.find_all(names)).transpose();
    let configured = configured.map_err(|error| error.within(&format!("[scenarios.{name}]")))?;
    let Some(form) = form else {
        return Ok(Publishing { channels: configured.unwrap_or_default(), ..Publishing::default() });
    };
    let find = |written: &Spanned<String>| match known.find(written.get_ref()) {
        Err(_) if configured.is_some() => Ok(written.get_ref().clone()),
        found => found.map_err(|error| places.fault(written, error.message(), error.hint())),
    };
    let sections = form.sections.0.iter().map(|(channel, heading)| Ok((find(channel)?, heading.clone())));
    let sections = sections.collect::<Result<_, Error>>()?;
    let own = form.channels.as_ref().map(|names| names.iter().map(find).collect::<Result<Vec<_>, _>>()).transpose()?;
    let channels = match (configured, own) {
        (Some(configured), _) => configured,
        (None, Some(own)) => known.find_all(&own)?,
        (None, None) => {
            let for_alerts = config.alerts.as_ref().and_then(|alerts| alerts.channel.as_ref());
            let for_notices = config.notify.iter().map(|notify| &notify.channel).chain(for_alerts);
            let for_notices: Vec<String> = for_notices.flat_map(|name| known.find(name)).collect();
            known.all.keys().filter(|name| known.all.len() == 1 || !for_notices.contains(name)).cloned().collect()
        }
    };
    let publishing =
        Publishing { channels, append: form.append.iter().map(|id| id.get_ref().clone()).collect(), sections };
    match (publishing.check_parts(&publishing.channels), form.sections.0.first()) {
        (Err((fault, remedy)), Some((at, _))) => Err(places.fault(at, fault, remedy)),
        _ => Ok(publishing),
    }
}

/// Any scenario gets it, since any task may name a channel. `before` begins with the step that writes the draft.
pub fn step(
    mut before: Vec<String>,
    form: Option<&PublishForm>,
    scenario: &Scenario,
    places: &Places,
) -> Result<Step, Error> {
    for id in form.iter().flat_map(|form| &form.append) {
        let ids = || scenario.steps.iter().map(|step| step.id.as_str());
        if !ids().any(|known| known == id.get_ref()) {
            return Err(places.fault(id, format!("there is no step `{id}`"), did_you_mean(id.get_ref(), ids())));
        }
        if !before.contains(id.get_ref()) {
            before.push(id.get_ref().clone());
        }
    }
    let description = "Show a person what will go out, and send it once they approve.".into();
    Ok(Step {
        id: PUBLISH.into(),
        role: ROLE.into(),
        description,
        depends_on: before,
        publishes: true,
        ..Step::default()
    })
}
