//! Steps that call a tool, with no model.

use std::collections::BTreeMap;

use guildhall_protocol::template::placeholders;
use guildhall_protocol::{Effect, Error, ITEM, Scenario, Step};
use serde_json::json;

use super::compile::Places;
use super::file::{File, StepForm};
use crate::resolve::Toolbox;
use crate::suggest::did_you_mean;

pub const ROLE: &str = "action";
const ALWAYS_KNOWN: [&str; 2] = ["goal", "date"];

/// Gives `step` its call, and has it wait for each step that its arguments name.
pub fn complete(
    step: &mut Step,
    form: &StepForm,
    above: &[Step],
    scenario: &Scenario,
    places: &Places,
) -> Result<(), Error> {
    match (form.role.as_ref().or(form.code.as_ref()), &form.tool) {
        (Some(_), None)
            if form.arguments.is_none() && !form.must_find && form.role.is_some() != form.code.is_some() =>
        {
            return Ok(());
        }
        (Some(role), _) => {
            let hint = "a model works with `role`, and code makes one call with `tool` and `arguments`: keep one";
            return Err(places.fault(role, format!("the step `{}` has a role and a call", step.id), hint));
        }
        (None, None) => {
            return Err(places.fault(&form.id, "`role` is missing", "add it, or a `tool` for code to call"));
        }
        (None, Some(tool)) => (step.tool, step.arguments) = (Some(tool.get_ref().clone()), "{}".into()),
    }
    step.must_find = form.must_find;
    let Some(arguments) = &form.arguments else { return Ok(()) };
    let inputs = || scenario.inputs.iter().map(|input| input.name.as_str()).chain(ALWAYS_KNOWN);
    let has_items = form.for_each.is_some() || form.for_each_file.is_some();
    for name in placeholders(arguments.get_ref()).into_iter().filter(|name| !(has_items && *name == ITEM)) {
        match (above.iter().any(|step| step.id == name), inputs().any(|input| input == name)) {
            (true, true) => {
                return Err(places.fault(
                    arguments,
                    format!("`{{{name}}}` is both a step and an input"),
                    "rename the step",
                ));
            }
            (true, false) => {
                if !step.depends_on.iter().any(|id| id == name) {
                    step.depends_on.push(name.into());
                }
            }
            (false, true) => {}
            (false, false) => {
                let hint = did_you_mean(name, inputs().chain(above.iter().map(|step| step.id.as_str())));
                return Err(places.fault(arguments, format!("`{{{name}}}` is no input, and no step above"), hint));
            }
        }
    }
    step.arguments = arguments.get_ref().to_string().into();
    Ok(())
}

/// Why one of the steps' tools cannot work today.
pub fn check_tools(forms: &[StepForm], toolbox: &Toolbox, places: &Places) -> Result<Option<Error>, Error> {
    let mut no_tool = None;
    for (form, name) in forms.iter().filter_map(|form| Some((form, form.tool.as_ref()?))) {
        let faulty = |error: Error| places.fault(name, error.message(), error.hint());
        match (toolbox.behind(name.get_ref()), &form.needs) {
            (Ok((tool, fault)), _) => {
                let arguments = form.arguments.as_ref().map_or(json!({}), |arguments| arguments.get_ref().clone());
                match tool.map_or(Ok(()), |tool| Toolbox::check_names(&tool, &arguments)) {
                    Err(error) if form.needs.is_none() => return Err(faulty(error)),
                    // A check may be refused by a person or a policy, but it must exist.
                    _ if form.optional && form.back_to.is_none() => {}
                    unfit => no_tool = no_tool.or(fault).or(unfit.err().map(faulty)),
                }
            }
            (Err(_), Some(_)) if form.optional => {}
            (Err(_), Some(needs)) => {
                let hint = format!("declare it as [tools.{name}] in guildhall.toml");
                no_tool.get_or_insert(Error::config(format!("this scenario needs `{name}`: {needs}"), hint));
            }
            (Err(error), None) => return Err(faulty(error)),
        }
    }
    Ok(no_tool)
}

/// By input, the tool that lists its choices. Opening a form calls it, so it must only read.
pub fn choice_tools(file: &File, toolbox: &Toolbox, places: &Places) -> Result<BTreeMap<String, String>, Error> {
    let mut tools = BTreeMap::new();
    for (input, form) in &file.inputs.0 {
        let Some(name) = &form.choices_from else { continue };
        let faulty = |error: Error| places.fault(name, error.message(), error.hint());
        if !form.choices.is_empty() {
            return Err(places.fault(name, "the input has both `choices` and `choices_from`", "keep one of the two"));
        }
        let (tool, _) = toolbox.behind(name.get_ref()).map_err(faulty)?;
        if tool.is_some_and(|tool| tool.spec().effect != Effect::ReadOnly || tool.check("{}").is_err()) {
            let hint = "name a tool that only reads, and that needs no arguments";
            return Err(places.fault(name, format!("`{name}` cannot list choices"), hint));
        }
        tools.insert(input.get_ref().clone(), name.get_ref().clone());
    }
    Ok(tools)
}
