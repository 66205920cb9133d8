//! Probing a model for what its roles need of it: a tool call, and JSON that fits a schema.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use guildhall_agents::reply_parsers::json_values;
use guildhall_models::{ModelReply, ModelRequest, Provider, catalogue};
use guildhall_protocol::text::excerpt;
use guildhall_protocol::{CALCULATE, LOAD_SKILL, Message, Millis, ModelSpec, REPORT_PROBLEM, Role, ToolSpec};
use serde_json::json;

use super::Check;
use crate::resolve::Resolved;
use crate::settings::models;
use crate::suggest::nearest;

/// A local server loads the model first, and a model may reason before it answers.
const PATIENCE: Duration = Duration::from_secs(180);
const DAYS_OF_NOTICE: i64 = 90;

/// The model's own check, and its warnings.
pub async fn check(resolved: &Resolved, model: &str) -> Vec<Check> {
    let Some((provider, name)) = model.split_once('/') else { return Vec::new() };
    let Some(provider) = resolved.providers.get(provider) else { return Vec::new() };
    let spec = resolved.config.model_spec(model);
    let is_unknown = spec.is_none();
    let spec = spec.unwrap_or_default();
    let today = Millis::from(std::time::SystemTime::now()).utc_date();
    let mut warnings = Vec::from_iter(spec.retirement_notice(today, DAYS_OF_NOTICE));
    if models::is_hosted(model) && is_unknown {
        let nearest = models::nearest_listed(model).map(|nearest| format!("; did you mean `{nearest}`?"));
        warnings
            .push(format!("is not in the catalogue, so its size and price are unknown{}", nearest.unwrap_or_default()));
    }
    let probe = Probe { provider, name, spec: &spec, needs: Needs::of(resolved, model) };
    let finding = probe.run(&mut warnings).await.map_err(|fault| resolved.secrets.mask(fault));
    let warnings = warnings.iter().map(|warning| Check::warning(resolved.secrets.mask(format!("{model} {warning}"))));
    [Check::new(format!("model {model}"), finding)].into_iter().chain(warnings).collect()
}

/// Warns of each table in `[models]` that looks like a misspelling of a model in use, which would keep its list prices.
pub fn misnamed_tables(resolved: &Resolved, in_use: &BTreeSet<&String>) -> Vec<Check> {
    let config = &resolved.config;
    let is_idle = |name: &&String| {
        !in_use.contains(name) && !config.tiers.values().any(|model| model == *name) && catalogue::find(name).is_none()
    };
    let warning = |name: &String| {
        let without_table =
            || in_use.iter().map(|model| model.as_str()).filter(|model| !config.models.contains_key(*model));
        let with_provider = without_table().find(|model| model.ends_with(&format!("/{name}")));
        let meant = with_provider.or_else(|| nearest(name, without_table()))?;
        Some(Check::warning(format!("no role uses [models.\"{name}\"]; did you mean `{meant}`?")))
    };
    config.models.keys().filter(is_idle).filter_map(warning).collect()
}

/// What the roles that a model plays cannot work without.
struct Needs {
    tool_calls: bool,
    json: bool,
}

impl Needs {
    fn of(resolved: &Resolved, model: &str) -> Self {
        let catalogue = &resolved.catalogue;
        let falls_back =
            |name: &String| catalogue.fallbacks.get(name).is_some_and(|all| all.iter().any(|it| it == model));
        let roles = catalogue.loaded().flat_map(|entry| &entry.setup.scenario.roles);
        let roles = roles.filter(|(name, role)| role.model.as_deref() == Some(model) || falls_back(name));
        let roles: Vec<&Role> = roles.map(|(_, role)| role).collect();
        let is_for_work = |tool: &String| ![CALCULATE, REPORT_PROBLEM, LOAD_SKILL].contains(&tool.as_str());
        Self {
            tool_calls: roles.iter().any(|role| role.agent == "executor" && role.tools.iter().any(is_for_work)),
            json: roles.iter().any(|role| ["planner", "reviewer"].contains(&role.agent.as_str())),
        }
    }
}

struct Probe<'a> {
    provider: &'a Provider,
    name: &'a str,
    spec: &'a ModelSpec,
    needs: Needs,
}

impl Probe<'_> {
    /// What the model can do, or why no task would get through with it. Lesser faults go into `warnings`.
    async fn run(&self, warnings: &mut Vec<String>) -> Result<String, String> {
        let mut abilities = vec!["answers".to_owned()];
        let reply = self.ask(self.schema_request()).await?;
        let values = json_values(&reply.completion.text).unwrap_or_default();
        if values.iter().any(|value| value["capital"].is_string()) {
            abilities.push("keeps to a schema".into());
        } else if values.is_empty() && self.needs.json {
            return Err(format!(
                "asked for JSON, it {}; the Planner and the Reviewer need another model",
                said(&reply)
            ));
        } else {
            warnings.push("did not keep to a schema, so replies in JSON may take several tries".into());
        }
        if reply.usage.is_none() {
            warnings.push("reports no usage, so its calls count at their worst case".into());
        }
        let called = self.ask(self.tool_request()).await.and_then(|reply| match &reply.completion.tool_calls[..] {
            [] => Err(format!(
                "asked to call a tool, it {}; name a model that can call tools, or turn them on in its server",
                said(&reply)
            )),
            _ => Ok(()),
        });
        match called {
            Ok(()) => abilities.push("calls tools".into()),
            Err(fault) if self.needs.tool_calls => return Err(fault),
            Err(fault) => warnings.push(format!("made no tool call: {fault}")),
        }
        let context = match self.spec.context_tokens {
            None => self.provider.model().context_tokens(self.name).await,
            known => known,
        };
        abilities.extend(context.map(|tokens| format!("has a context of {tokens} tokens")));
        Ok(abilities.join(", "))
    }

    async fn ask(&self, request: ModelRequest) -> Result<ModelReply, String> {
        match tokio::time::timeout(PATIENCE, self.provider.model().complete(&request)).await {
            Ok(answer) => answer.map_err(|error| error.message),
            Err(_) => Err(format!("no answer within {PATIENCE:?}; check the server")),
        }
    }

    fn request(&self, prompt: &str) -> ModelRequest {
        let mut request = ModelRequest::default();
        request.model = self.name.into();
        request.messages = vec![Message::user(prompt)];
        request.max_tokens = self.spec.output_limit(None);
        request.context_tokens = self.spec.context_tokens;
        request.extra_body.clone_from(&self.spec.extra_body);
        request
    }

    fn schema_request(&self) -> ModelRequest {
        let mut request = self.request(r#"What is the capital of France? Reply with JSON only: {"capital": "..."}"#);
        request.schema = Some(one_string("capital").to_string().into());
        request
    }

    fn tool_request(&self) -> ModelRequest {
        let mut request = self.request("Call the tool read_file to read the file notes.md.");
        request.tools = vec![Arc::new(ToolSpec::new("read_file".into(), "Read a file.".into(), one_string("path")))];
        request
    }
}

/// The schema of an object with one text in it.
fn one_string(name: &str) -> serde_json::Value {
    json!({"type": "object", "properties": {name: {"type": "string"}}, "required": [name], "additionalProperties": false})
}

fn said(reply: &ModelReply) -> String {
    match &reply.completion.unusable {
        Some(why) => format!("gave no answer ({why})"),
        None if reply.completion.truncated => "ran into the limit of its reply".into(),
        None => format!("wrote {:?}", excerpt(&reply.completion.text, 100)),
    }
}
