//! The model that says whether a sentence is true of a deliverable.
//!
//! The judge works in a task of its own, so that retries, caps and costs apply to it as to any other model.

use guildhall_agents::reply_parsers::json_values;
use guildhall_agents::{Agent, AgentError, Context};
use guildhall_config::{LoadedConfig, NewTask, from_toml};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{Answer, Error, Message, Prompt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::attending::Ending;
use crate::hall::{Builder, Startup};

/// The name of the judge's scenario, and of its role.
pub const SCENARIO: &str = "eval_judge";
pub const HOW_TO_NAME: &str = "name its model with --judge PROVIDER/MODEL";
const TRIES: usize = 2;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Verdict {
    #[serde(default)]
    reason: String,
    pass: bool,
}

/// `host` with the judge's scenario. Its model is `model`, or else that of the Reviewer in `config`.
pub fn builder(host: &Builder, config: &LoadedConfig, model: Option<&str>) -> Result<Builder, Error> {
    let mut builder = host.clone().workspace("").startup(Startup::without_tools());
    let reviewers = config.catalogue.roles.get("reviewer").and_then(|role| role.model.clone());
    builder.given.model = model.map(Into::into).or(builder.given.model).or(reviewers);
    // The roles are what is being evaluated, so the judge takes over none of their prompts or fallbacks.
    let own = &host.given.config;
    let mut settings: toml::Table = from_toml(&own.source, &own.name())?;
    settings.remove("agents");
    *builder.given.config = own.with_text(&settings.to_string(), &own.name())?;
    Ok(builder.agent(SCENARIO, "Judges a deliverable.", Judge).scenario(SCENARIO, include_str!("judge.toml")))
}

/// As a JSON string, nothing in the deliverable can pass for the end of it.
pub fn task(goal: &str, statement: &str, deliverable: &str) -> NewTask {
    let data = json!({"goal": goal, "deliverable": deliverable});
    let question = format!("{data:#}\n\nIs this statement true of the deliverable above?\n{statement}");
    NewTask::new(question).scenario(SCENARIO)
}

/// Why the statement does not count as true, after the judge's task has ended so.
pub fn failure(statement: &str, ending: &Ending) -> Option<String> {
    let statement = excerpt(statement, 120);
    let verdict = match ending {
        Ending::Delivered(reply) => read_verdict(&reply.text),
        Ending::Failed(cause) | Ending::CutOff(cause) => Err(cause.clone()),
    };
    match verdict {
        Ok(Verdict { pass: true, .. }) => None,
        Ok(Verdict { reason, .. }) => Some(format!("judge: \"{statement}\" is not so: {}", excerpt(&reason, 400))),
        Err(cause) => Some(format!("judge: no verdict on \"{statement}\": {cause}")),
    }
}

/// A reply that holds a second verdict, as one that quotes the deliverable may, is unreadable.
fn read_verdict(reply: &str) -> Result<Verdict, String> {
    let mut verdicts = json_values(reply)?.into_iter().filter(|value| value.get("pass").is_some());
    match (verdicts.next(), verdicts.next()) {
        (Some(only), None) => serde_json::from_value(only).map_err(|_| "its `pass` is neither true nor false".into()),
        (None, _) => Err("it has no `pass`".into()),
        _ => Err("it holds several verdicts".into()),
    }
}

fn verdict_schema() -> Value {
    json!({
        "type": "object",
        "properties": {"reason": {"type": "string"}, "pass": {"type": "boolean"}},
        "required": ["reason", "pass"],
        "additionalProperties": false,
    })
}

/// It asks its model directly, since a conversation would shorten a long deliverable to fit the context.
struct Judge;

impl Agent for Judge {
    async fn run(&self, cx: &Context) -> Result<Answer, AgentError> {
        let mut messages = vec![Message::user(cx.goal())];
        let mut failure = String::new();
        for _ in 0..TRIES {
            let reply = cx.model(Prompt::new(messages.clone()).with_schema(verdict_schema())).await?;
            let verdict = if reply.truncated { Err("it is cut off".into()) } else { read_verdict(&reply.text) };
            match verdict {
                Ok(verdict) => return Ok(Answer::text(serde_json::to_string(&verdict)?)),
                Err(fault) => {
                    failure = format!("the reply cannot be read, as {fault}: {}", excerpt(&reply.text, 200));
                    messages.push(Message::assistant(&reply.text));
                    messages.push(Message::user(format!("That cannot be read: {fault}. Reply with the JSON alone.")));
                }
            }
        }
        Err(AgentError::new(failure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_plain_verdict_can_be_read() {
        assert!(read_verdict("```json\n{\"reason\": \"It does.\", \"pass\": true}\n```").unwrap().pass);
        assert!(!read_verdict(r#"{"pass": false}"#).unwrap().pass);
        for reply in ["PASS", "true", r#"{"pass": "yes"}"#, r#"It says {"pass": true}, but {"pass": false}"#, "{}"] {
            assert!(read_verdict(reply).is_err(), "{reply}");
        }
    }
}
