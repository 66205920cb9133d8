//! Declared tools that make several calls, one after the other.

use std::sync::Arc;
use std::time::Duration;

use guildhall_connectors::InnerCall;
use guildhall_protocol::{Effect, Error, Policy, Reveals, Risk, Trust};
use guildhall_tools::{Tool, ToolContext, ToolError};
use serde_json::{Value, json};

use super::tools::Toolbox;
use super::wrappers::{self, Inner, Lookup};
use crate::settings::Config;

const MAX_STEPS: usize = 20;

/// The name of a step's result, counting from 1, or of a field of that.
pub fn result_name(step: usize, field: Option<&str>) -> String {
    format!("result{step}{}", field.map(|field| format!("_{field}")).unwrap_or_default())
}

struct Sequence {
    parameters: Value,
    steps: Vec<Inner>,
    /// For each step, the names of the earlier results that it takes.
    takes: Vec<Vec<String>>,
}

/// Makes the tool, which has the gravest effect and the strictest policy among its steps.
pub(super) fn tool(
    contract: Tool,
    calls: &[InnerCall],
    config: &Config,
    toolbox: &Toolbox,
) -> Result<(Tool, Option<Error>), Error> {
    let is_unclear = |call: &InnerCall| match call.sql {
        Some(_) => call.tool.is_some() || call.arguments.is_some(),
        None => call.tool.is_none() || call.database.is_some(),
    };
    if !(1..=MAX_STEPS).contains(&calls.len()) || calls.iter().any(is_unclear) {
        let hint = format!("give 1 to {MAX_STEPS} of {{ tool, arguments }} or {{ sql, database }}");
        return Err(Error::config("`steps` is faulty", hint));
    }
    let mut sequence =
        Sequence { parameters: contract.spec().parameters.clone(), steps: Vec::new(), takes: Vec::new() };
    for (earlier, call) in calls.iter().enumerate() {
        let takes = std::cell::RefCell::new(Vec::new());
        let is_declared = |name: &str| {
            let is_its = |step| name == result_name(step, None) || name.starts_with(&result_name(step, Some("")));
            let is_result = (1..=earlier).any(is_its);
            if is_result {
                takes.borrow_mut().push(name.to_owned());
            }
            is_result || sequence.parameters["properties"].get(name).is_some()
        };
        let call = InnerCall { arguments: call.arguments.clone().or(Some(json!({}))), ..call.clone() };
        let inner = wrappers::inner(&call, is_declared, config, toolbox);
        match inner.map_err(|error| error.within(&format!("step {}", earlier + 1)))? {
            Lookup::Found(inner) => sequence.steps.push(*inner),
            Lookup::Absent(fault) => return Ok((contract, fault)),
        }
        sequence.takes.push(takes.into_inner());
    }
    let steps = || sequence.steps.iter();
    let tool = contract
        .effect(steps().map(|step| step.effect).fold(Effect::ReadOnly, Effect::max))
        .policy(steps().map(|step| step.policy).fold(Policy::Auto, Policy::max))
        .timeout(steps().map(|step| step.tool.time_limit()).sum::<Duration>());
    let is_public = steps().all(|step| step.tool.spec().reveals == Reveals::Public);
    let running = Arc::new(sequence);
    let showing = running.clone();
    let assessing = running.clone();
    // The tool's result joins those of its steps, so one step that is not public makes all of it private.
    let tool = tool.revealing(if is_public { Reveals::Public } else { Reveals::Private });
    let name = tool.spec().name.clone();
    let tool = tool.assessed_by(move |given, context| assessing.risk(&name, given, context));
    let tool = tool.played_by(move |given, context| running.clone().run(given, context));
    Ok((tool.preview(move |given, context| showing.clone().dry_run(given, context)), None))
}

impl Sequence {
    async fn run(self: Arc<Self>, given: Value, context: ToolContext) -> Result<String, ToolError> {
        let mut values = wrappers::with_defaults(given, &self.parameters);
        let mut results = Vec::new();
        for ((step, takes), number) in self.steps.iter().zip(&self.takes).zip(1..) {
            let call = async {
                if let Some(missing) = takes.iter().find(|name| values.get(name).is_none()) {
                    return Err(ToolError::failed(format!("the earlier results have no `{missing}`")));
                }
                let arguments = step.arguments(&values)?;
                let key = format!("{}-{number}", context.idempotency_key());
                step.tool.within_limits(step.tool.call(arguments, context.clone().keyed(key))).await
            };
            let name = &step.tool.spec().name;
            let result = call.await.map_err(|error| {
                let message = format!("step {number} (`{name}`) failed, and the steps before it have run: {error}");
                let has_acted = self.steps[..number - 1].iter().any(|step| step.effect == Effect::Effectful);
                let may_have = step.effect == Effect::Effectful && !error.is_definite();
                if has_acted || may_have { ToolError::uncertain(message) } else { ToolError::failed(message) }
            })?;
            let fields = serde_json::from_str::<serde_json::Map<String, Value>>(&result).unwrap_or_default();
            for (field, value) in fields {
                values[result_name(number, Some(&field))] = value;
            }
            values[result_name(number, None)] = result.trim().into();
            results.push(format!("[{name}]\n{result}"));
        }
        Ok(results.join("\n\n"))
    }

    /// A call's values, with a name in place of each result that a step takes.
    fn values_before_running(&self, given: Value) -> Value {
        let mut values = wrappers::with_defaults(given, &self.parameters);
        self.takes.iter().flatten().for_each(|name| values[name] = format!("<{name}>").into());
        values
    }

    /// An approval of the tool for the task covers no more than approvals of its steps would.
    fn risk(&self, name: &str, given: &Value, context: &ToolContext) -> Risk {
        let values = self.values_before_running(given.clone());
        let mut whole = Risk::default();
        let mut limits = Vec::new();
        let mut has_read = false;
        for (step, takes) in self.steps.iter().zip(&self.takes) {
            let risk = step.tool.risk_of(&(step.translate)(values.clone()), context);
            whole.sends_what_it_reads |= has_read && !takes.is_empty() && !risk.addresses.is_empty();
            has_read |= step.tool.spec().reveals == Reveals::Private;
            // `sends_nothing` is not passed on: an earlier step's result may yet make an address of a placeholder.
            whole.addresses.extend(risk.addresses);
            match risk.trust {
                Trust::Tool => {}
                Trust::Only(calls) => limits.push(calls),
                Trust::Never => whole.trust = Trust::Never,
            }
        }
        if whole.trust == Trust::Tool && !limits.is_empty() {
            whole.trust = Trust::Only(format!("`{name}` {}", limits.join(" and ")));
        }
        whole
    }

    async fn dry_run(self: Arc<Self>, given: Value, context: ToolContext) -> Result<String, ToolError> {
        let values = self.values_before_running(given);
        let mut lines = Vec::new();
        let mut is_unchanged = true;
        for ((step, takes), number) in self.steps.iter().zip(&self.takes).zip(1..) {
            lines.push(format!("{number}. {} {}", step.tool.spec().name, (step.translate)(values.clone())));
            if takes.is_empty() {
                // A fault in a late step's arguments is found before an early one has acted.
                let arguments = step.arguments(&values)?;
                if let Some(preview) = step.tool.dry_run(arguments, context.clone()).filter(|_| is_unchanged) {
                    lines.push(preview.await?);
                }
            }
            is_unchanged &= step.effect == Effect::ReadOnly;
        }
        Ok(lines.join("\n"))
    }
}

impl Inner {
    fn arguments(&self, values: &Value) -> Result<Value, ToolError> {
        self.tool.check(&(self.translate)(values.clone()).to_string()).map_err(ToolError::failed)
    }
}
