//! The keys by which a step of a graph is optional, structured, or a check of another.

use guildhall_protocol::{Error, Step};
use guildhall_tools::Schema;
use toml::Spanned;

use super::compile::Places;
use super::file::{File, StepForm};
use super::steps::Performers;
use crate::suggest::did_you_mean;

pub const PERSON: &str = "person";
/// The one code step that needs no workflow.
pub const JOIN: &str = "join";

pub fn complete(
    step: &mut Step,
    form: &StepForm,
    above: &[Step],
    file: &File,
    performers: &Performers,
    places: &Places,
) -> Result<(), Error> {
    let refuse = |why: &str, hint: &str| Err(places.fault(&form.id, format!("the step `{}` {why}", form.id), hint));
    if let Some(code) = form.code.as_ref().filter(|code| !performers.code.contains(&code.get_ref().as_str())) {
        return Err(places.fault(
            code,
            format!("there is no code `{code}`"),
            did_you_mean(code.get_ref(), performers.code.iter().copied()),
        ));
    }
    if let Some(name) = &form.schema {
        let schema = file.schemas.get(name.get_ref());
        let schema = schema.ok_or_else(|| {
            places.fault(name, format!("there is no schema `{name}`"), format!("add [schemas.{name}]"))
        })?;
        Schema::new(schema.get_ref()).map_err(|fault| places.fault(schema, fault, "write a JSON Schema"))?;
        step.schema = schema.get_ref().to_string().into();
    }
    if let Some(checked) = &form.back_to {
        step.back_to = Some(wait_for(step, checked.get_ref(), checked, above, places)?.id.clone());
    }
    step.optional = form.optional;
    step.enters = form.enters;
    step.fails_on = form.fails_on.clone();
    step.is_gate = step.role == PERSON;
    step.reviews = step.back_to.is_some();
    // A built-in role sends work back only by its schema. A host's agent may do so as it likes.
    let judges_by_schema =
        step.reviews && form.model_role().is_some() && !performers.hosts_agents.contains(&step.role.as_str());
    match () {
        () if step.is_gate && step.back_to.is_none() => {
            refuse("is a person's, and has no `back_to`", "name the step whose result they approve")
        }
        () if step.enters && step.tool.is_none() => {
            refuse("has `enters`, and no `tool`", "only a tool's result can be entered")
        }
        () if step.optional && (step.enters || (step.reviews && step.tool.is_none())) => {
            refuse("cannot be `optional`", "later steps rely on it, so remove that")
        }
        () if form.schema.is_some() && form.model_role().is_none() => {
            refuse("has a `schema`, and no model", "remove it")
        }
        () if judges_by_schema && (step.fails_on.is_empty() || step.schema.is_empty()) => refuse(
            "could never send work back",
            "give it a `schema` whose findings have a `severity`, and list the grave ones in `fails_on`",
        ),
        () if form.needs.is_some() && form.tool.is_none() && !step.optional => {
            refuse("has `needs`, and no `tool`", "make it `optional`, or remove that")
        }
        () => Ok(()),
    }
}

/// Has `step` wait for the step above it that `key` names as `id`.
pub fn wait_for<'a, T>(
    step: &mut Step,
    id: &str,
    key: &Spanned<T>,
    above: &'a [Step],
    places: &Places,
) -> Result<&'a Step, Error> {
    let Some(found) = above.iter().find(|step| step.id == id) else {
        let hint = did_you_mean(id, above.iter().map(|step| step.id.as_str()));
        return Err(places.fault(key, format!("`{id}` is no step above this one"), hint));
    };
    if !step.depends_on.contains(&found.id) {
        step.depends_on.push(found.id.clone());
    }
    Ok(found)
}

/// Whatever waited for one of `ids` waits for what that one waited for.
pub fn leave_out(steps: &mut Vec<Step>, ids: &[&String]) {
    while let Some(place) = steps.iter().position(|step| ids.contains(&&step.id)) {
        let gone = steps.remove(place);
        for step in steps.iter_mut().filter(|step| step.depends_on.contains(&gone.id)) {
            step.depends_on.retain(|id| *id != gone.id);
            let inherited: Vec<String> =
                gone.depends_on.iter().filter(|id| !step.depends_on.contains(id)).cloned().collect();
            step.depends_on.extend(inherited);
        }
    }
}
