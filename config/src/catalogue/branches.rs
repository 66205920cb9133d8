//! `when`: a step that runs only if an earlier result holds something, or has a certain value.

use guildhall_protocol::json::{as_text, items, part_of_schema};
use guildhall_protocol::{Condition, Error, ITEM, Step};
use serde_json::Value;
use toml::Spanned;

use super::compile::{Places, as_written};
use super::file::StepForm;
use super::flow::wait_for;
use super::steps::Performers;
use crate::suggest::did_you_mean;

const EXAMPLE: &str = "write `when = \"STEP.field\"`, or `when = { \"STEP.field\" = \"value\" }`";

pub fn read(step: &mut Step, form: &StepForm, above: &[Step], places: &Places) -> Result<(), Error> {
    match form.when.as_ref().map(|when| (when, when.get_ref())) {
        Some((when, toml::Value::String(part))) if part.contains('=') => {
            return Err(places.fault(when, "`when` compares nothing within a text", EXAMPLE));
        }
        Some((_, toml::Value::String(part))) => step.when = Some(part.clone()),
        Some((when, value)) => {
            add_conditions("", value, &mut step.conditions).map_err(|fault| places.fault(when, fault, EXAMPLE))?;
        }
        None => {}
    }
    let has_items = form.for_each.is_some() || form.for_each_file.is_some();
    if form.depends_on.is_none() {
        step.depends_on = steps_before(step, has_items, above);
    }
    let Some(when) = &form.when else { return Ok(()) };
    if let Some(id) = step.condition().map(|(id, _)| id.to_owned()) {
        wait_for(step, &id, when, above, places)?;
    }
    for condition in step.conditions.clone().iter().filter(|condition| !(has_items && condition.step == ITEM)) {
        check(condition, wait_for(step, &condition.step, when, above, places)?, when, places)?;
    }
    Ok(())
}

/// TOML reads `triage.kind = "refund"` without quotes as a table within a table.
fn add_conditions(name: &str, value: &toml::Value, conditions: &mut Vec<Condition>) -> Result<(), String> {
    let values = match value {
        toml::Value::Table(table) if !table.is_empty() => {
            let inner = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
            return table.iter().try_for_each(|(key, value)| add_conditions(&inner(key), value, conditions));
        }
        _ if name.is_empty() => return Err("`when` names no step".into()),
        toml::Value::Array(values) => values.as_slice(),
        one => std::slice::from_ref(one),
    };
    if values.is_empty() || values.iter().any(|value| value.is_table() || value.is_array()) {
        return Err(format!("`{name}` needs one value, or a list of them"));
    }
    let mut names = name.split('.').map(String::from);
    let step = names.next().unwrap_or_default();
    conditions.push(Condition { step, fields: names.collect(), values: values.iter().map(as_written).collect() });
    Ok(())
}

/// What a step follows unless it says: the step above it. Branches are side by side, though, and so are steps with items.
/// Each follows only what leads to it, and the step behind them follows them all.
fn steps_before(step: &Step, has_items: bool, above: &[Step]) -> Vec<String> {
    let is_branch = |step: &Step| step.conditions.iter().any(|condition| condition.step != ITEM);
    if has_items || is_branch(step) {
        let leads_to_it = |earlier: &&Step| {
            let is_tested = step.conditions.iter().any(|condition| condition.step == earlier.id);
            let is_on_its_way = earlier.conditions.iter().all(|it| it.step == ITEM || step.conditions.contains(it));
            is_tested || ((is_on_its_way || !is_branch(step)) && !(has_items && earlier.for_each.is_some()))
        };
        return above.iter().rfind(leads_to_it).map(|step| step.id.clone()).into_iter().collect();
    }
    let fork = above.iter().rposition(|step| !is_branch(step) && step.for_each.is_none()).unwrap_or(0);
    let latest = &above[fork..];
    // A branch may be skipped, so it cannot stand for the steps that it follows.
    let is_taken_up = |step: &Step| latest.iter().any(|later| !is_branch(later) && later.depends_on.contains(&step.id));
    latest.iter().filter(|step| !is_taken_up(step)).map(|step| step.id.clone()).collect()
}

/// Refuses a condition on a field of a step whose built-in role answers in prose.
pub fn check_sources(
    step: &Step,
    form: &StepForm,
    above: &[Step],
    performers: &Performers,
    places: &Places,
) -> Result<(), Error> {
    let is_prose = |source: &&Step| {
        let is_own_code =
            [&performers.hosts_agents, &performers.code].iter().any(|own| own.contains(&source.role.as_str()));
        source.tool.is_none() && source.schema.is_empty() && !is_own_code
    };
    let has_field_read =
        |source: &&Step| step.conditions.iter().any(|it| it.step == source.id && !it.fields.is_empty());
    match above.iter().filter(has_field_read).find(is_prose) {
        Some(source) => Err(places.fault(
            &form.id,
            format!("`when` names a field of `{}`, which has no `schema`", source.id),
            "give that step one, so that its result is JSON",
        )),
        None => Ok(()),
    }
}

/// Refuses a condition that could never hold.
fn check(condition: &Condition, source: &Step, when: &Spanned<toml::Value>, places: &Places) -> Result<(), Error> {
    let id = &source.id;
    if source.for_each.is_some() {
        let hint = format!("to pick among them, write `for_each = \"{id}\"` and `when = {{ \"item.COLUMN\" = … }}`");
        return Err(places.fault(when, format!("`{id}` has an answer for each of its items"), hint));
    }
    let schema: Value = source.schema.parse().unwrap_or_default();
    let part = part_of_schema(&schema, condition.fields.iter().map(String::as_str)).map_err(|(field, known)| {
        places.fault(when, format!("the schema of `{id}` has no field `{field}`"), did_you_mean(field, known))
    })?;
    check_values(condition, part, id, when, places)
}

/// Refuses a value that the part of the schema of the step `id` rules out.
pub fn check_values(
    condition: &Condition,
    part: &Value,
    id: &str,
    when: &Spanned<toml::Value>,
    places: &Places,
) -> Result<(), Error> {
    let choices: Vec<String> = items(&part["enum"]).iter().map(as_text).collect();
    let can_be = |value: &&String| {
        let alone = Condition { values: vec![(*value).clone()], ..condition.clone() };
        choices.is_empty() || choices.iter().any(|choice| alone.takes(choice))
    };
    match condition.values.iter().find(|value| !can_be(value)) {
        Some(value) => {
            let hint = did_you_mean(value, choices.iter().map(String::as_str));
            Err(places.fault(when, format!("by its schema, `{id}` never gives `{value}` there"), hint))
        }
        None => Ok(()),
    }
}
