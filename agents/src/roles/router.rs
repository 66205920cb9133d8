use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Answer, Next, Scenario, same_name};
use serde_json::json;

use super::closed_object;
use crate::{Agent, AgentError, Context, Conversation, PromptBuilder, extract};

/// Enough of a goal to tell its kind.
const GOAL_CHARS: usize = 2_000;

/// Picks a scenario with one call, among those whose inputs were given.
pub struct Router;

type Choice<'a> = (String, &'a Scenario, Option<&'a String>);

impl Agent for Router {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let briefing = cx.briefing();
        let routes = briefing.setup.routes.iter().map(|(scenario, _)| scenario);
        let open: Vec<&Scenario> =
            routes.filter(|scenario| scenario.read_inputs(&briefing.submission.inputs).is_ok()).collect();
        let choices: Vec<Choice> = open.iter().flat_map(|scenario| choices(scenario)).collect();
        let picked = if choices.len() > 1 { ask(cx, &open, &choices).await? } else { None };
        let default_route = briefing.setup.default_route.as_deref().unwrap_or_default();
        let usual = choices
            .iter()
            .find(|(_, scenario, _)| scenario.name == default_route)
            .or(choices.first().filter(|_| choices.len() == 1));
        let (_, scenario, target) = picked.or(usual).ok_or_else(|| {
            AgentError::new(format!(
                "no scenario was picked, and `{default_route}` cannot stand in; `guildhall doctor` says why"
            ))
        })?;
        let mut routed = Answer::default();
        routed.next = Next::Route { scenario: scenario.name.clone(), target: target.cloned() };
        Ok(routed)
    }
}

fn choices(scenario: &Scenario) -> Vec<Choice<'_>> {
    let targets = scenario
        .targets
        .iter()
        .map(|target| (format!("{}/{}", scenario.name, target.name), scenario, Some(&target.name)));
    targets.chain(scenario.targets.is_empty().then(|| (scenario.name.clone(), scenario, None))).collect()
}

/// A whole reply that names no choice is not worth a second call.
async fn ask<'a>(
    cx: &Context,
    open: &[&Scenario],
    all: &'a [Choice<'a>],
) -> Result<Option<&'a Choice<'a>>, AgentError> {
    let line = |scenario: &&Scenario| {
        let names: Vec<String> = choices(scenario).into_iter().map(|(name, ..)| name).collect();
        format!("{}: {}", names.join(", "), scenario.description)
    };
    let submission = &cx.briefing().submission;
    let opening = PromptBuilder::empty(cx)
        .list("Scenarios", open.iter().map(line))
        .paragraph(&format!("## Goal\n{}", excerpt(cx.goal(), GOAL_CHARS)))
        .list("Given with it", submission.inputs.keys().chain(submission.attachments.keys()))
        .finish("Reply with the JSON.");
    let names: Vec<&String> = all.iter().map(|(name, ..)| name).collect();
    let schema = closed_object(json!({"scenario": {"type": "string", "enum": names}}));
    let pick = |reply: &str| {
        let values = extract::json_values(reply).unwrap_or_default();
        let named =
            values.iter().find_map(|value| value["scenario"].as_str()).unwrap_or(extract::without_reasoning(reply));
        Ok(all.iter().find(|(name, scenario, _)| same_name(name, named) || same_name(&scenario.name, named)))
    };
    Conversation::new(cx, opening).until_held_to(schema.to_string().into(), pick).await
}
