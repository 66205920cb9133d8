use guildhall_protocol::{Answer, GivenTemplate, Plan, Policy, Purpose, Setup};
use serde_json::{Value, json};

use super::closed_object;
use crate::{Agent, AgentError, Context, Conversation, PromptBuilder};

/// Turns the goal into subtasks, and revises what is left when a step has failed.
pub struct Planner;

impl Agent for Planner {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let briefing = cx.briefing();
        let setup = &*briefing.setup;
        let is_first_plan = briefing.upstream.is_empty() && cx.objections().is_empty();
        let template = briefing.submission.recalled.template.as_ref();
        let template = template.filter(|template| is_first_plan && template.scenario == setup.scenario.name);
        if let Some(GivenTemplate { plan, hint_from: None, .. }) = template
            && plan.check(setup, &[]).is_ok()
        {
            return Ok(Answer::plan(plan.clone()));
        }
        let mut prompt = PromptBuilder::for_task(cx);
        if let Some(GivenTemplate { plan, hint_from: Some(goal), .. }) = template {
            prompt = prompt
                .section("Another goal, which was similar", goal)
                .section("Its plan, which passed review. Take only what fits", json!(plan).to_string());
        }
        let finished = "Finished subtasks. They are kept: do not plan them again, and name them in depends_on";
        let prompt = prompt.paragraph(&format!("## Roles\n{}", roles(setup))).files().await?;
        let opening = prompt
            .digests(finished, cx.upstream().iter())
            .objections("Why a new plan is needed")
            .finish(&format!("Reply with the plan, of at most {} subtasks.", setup.limits.max_plan_steps));

        let kept: Vec<_> = briefing.upstream.iter().map(|finding| &finding.step).collect();
        let accept = |reply: Value| {
            let has_subtasks = reply.as_array().is_some_and(|items| items.first().is_some_and(Value::is_object));
            let reply = if has_subtasks { json!({"subtasks": reply}) } else { reply };
            let plan: Plan = serde_json::from_value(reply).map_err(|error| format!("it is no plan: {error}"))?;
            plan.check(setup, &kept).map_err(|faults| faults.join("; "))?;
            Ok(plan)
        };
        Conversation::new(cx, opening).until_json(schema(setup).to_string(), accept).await.map(Answer::plan)
    }
}

fn roles(setup: &Setup) -> String {
    let mut lines = Vec::new();
    for (name, role) in setup.scenario.plannable_roles() {
        lines.push(format!("- {name}: {}", role.description));
        let tools = role.tools.iter().filter_map(|tool| setup.tools.get(tool));
        lines.extend(
            tools
                .filter(|tool| tool.policy != Policy::Deny && tool.properties.purpose != Purpose::Problem)
                .map(|tool| format!("  - tool {}: {}", tool.name, tool.description)),
        );
    }
    lines.join("\n")
}

fn schema(setup: &Setup) -> Value {
    let roles: Vec<&String> = setup.scenario.plannable_roles().map(|(name, _)| name).collect();
    let subtask = closed_object(json!({
        "id": {"type": "string"},
        "description": {"type": "string"},
        "role": {"type": "string", "enum": roles},
        "depends_on": {"type": "array", "items": {"type": "string"}},
        "priority": {"type": "integer"},
        "expected_output": {"type": "string"},
        "for_each": {"anyOf": [{"type": "null"}, {"type": "string"}]},
        "for_each_file": {"anyOf": [{"type": "null"}, {"type": "string"}]},
        "columns": {"type": "array", "items": {"type": "string"}},
    }));
    let most = setup.limits.max_plan_steps;
    let list = [("type", "array".into()), ("items", subtask), ("minItems", 1.into()), ("maxItems", most.into())];
    closed_object(Value::from_iter([("subtasks", Value::from_iter(list))]))
}
