//! `for_each` and `for_each_file`: a step that is done once for each of some items.

use guildhall_protocol::json::{columns_of_list, part_of_schema};
use guildhall_protocol::template::placeholders;
use guildhall_protocol::{Error, FILE_COLUMN, ForEach, ITEM, Scenario, Step, same_name};
use serde_json::Value;

use super::branches::check_values;
use super::compile::Places;
use super::file::StepForm;
use super::flow::wait_for;
use crate::suggest::did_you_mean;

pub fn complete(
    step: &mut Step,
    form: &StepForm,
    above: &[Step],
    scenario: &Scenario,
    places: &Places,
) -> Result<(), Error> {
    let refuse = |why: &str, hint: &str| Err(places.fault(&form.id, format!("the step `{}` {why}", form.id), hint));
    let columns = match (&form.for_each, &form.for_each_file) {
        (None, None) => {
            let is_known = above.iter().any(|step| step.id == ITEM) || scenario.inputs.iter().any(|it| it.name == ITEM);
            return match step.item_columns().first().filter(|_| !is_known) {
                Some(column) => refuse(&format!("has `{{item.{column}}}`, and no items"), "add `for_each = \"STEP\"`"),
                None => Ok(()),
            };
        }
        (Some(_), Some(_)) => return refuse("has both `for_each` and `for_each_file`", "keep one"),
        _ if step.is_gate || step.back_to.is_some() || step.enters || form.code.is_some() => {
            return refuse(
                "cannot be done for each item",
                "remove `back_to`, `enters` and `code`, and give it a role or a tool",
            );
        }
        (Some(source), None) => {
            let written = source.get_ref();
            let is_whole_id = above.iter().any(|step| step.id == *written);
            let (id, fields) = written.split_once('.').filter(|_| !is_whole_id).unwrap_or((written, ""));
            let found = wait_for(step, id, source, above, places)?;
            step.for_each = Some(ForEach::Result(written.clone()));
            let answer: Value = found.schema.parse().ok().filter(|_| found.for_each.is_some()).unwrap_or_default();
            for (when, condition) in form.when.iter().flat_map(|when| step.conditions.iter().map(move |it| (when, it)))
            {
                let part =
                    step.column_tested_by(condition).map_or(&Value::Null, |column| &answer["properties"][column]);
                check_values(condition, part, id, when, places)?;
            }
            // The schema of a step with items is that of one answer.
            let schema: Value = found.schema.parse().ok().filter(|_| found.for_each.is_none()).unwrap_or_default();
            part_of_schema(&schema, fields.split_terminator('.')).map_err(|(field, known)| {
                places.fault(source, format!("the schema of `{id}` has no field `{field}`"), did_you_mean(field, known))
            })?;
            columns_of_list(&schema, fields)
        }
        (None, Some(pattern)) => {
            let inputs = || scenario.inputs.iter().map(|input| input.name.as_str());
            let written = Value::from(pattern.get_ref().as_str());
            if pattern.get_ref().trim().is_empty() {
                return refuse("has an empty `for_each_file`", "write a pattern such as \"contracts/*.pdf\"");
            } else if let Some(name) = placeholders(&written).into_iter().find(|name| !inputs().any(|it| it == *name)) {
                return Err(places.fault(pattern, format!("`{{{name}}}` is no input"), did_you_mean(name, inputs())));
            }
            step.for_each = Some(ForEach::File(pattern.get_ref().clone()));
            Some(vec![FILE_COLUMN.into()])
        }
    };
    let Some(columns) = columns else { return Ok(()) };
    match step.item_columns().into_iter().find(|name| !columns.iter().any(|column| same_name(column, name))) {
        Some(missing) => refuse(
            &format!("names the column `{missing}`, which its items do not have"),
            &did_you_mean(missing, columns.iter().map(String::as_str)),
        ),
        None => Ok(()),
    }
}
