//! The names of models, and what is known about each.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use guildhall_models::{Provider, catalogue};
use guildhall_protocol::{Error, Limits, ModelSpec};

use super::{Config, built_in_providers};
use crate::suggest::{did_you_mean, nearest};

/// How long a new task waits for a server to give a model's context.
const TIME_TO_DESCRIBE: Duration = Duration::from_secs(5);

impl Config {
    /// `[models]`, with the catalogue filling in.
    pub(crate) fn model_spec(&self, model: &str) -> Option<ModelSpec> {
        let listed = is_hosted(model).then(|| catalogue::find(model)).flatten();
        match (self.models.get(model), listed) {
            (Some(own), Some(listed)) => Some(own.over(&listed)),
            (own, listed) => own.cloned().or(listed),
        }
    }

    /// A current `PROVIDER/MODEL`, of a provider whose key is in the environment if there is one.
    #[doc(hidden)]
    pub fn example_model() -> String {
        built_in_providers::example_model()
    }

    /// The name of each provider that needs no configuration, with a current model of it if it is hosted.
    #[doc(hidden)]
    pub fn built_in_providers() -> impl Iterator<Item = (&'static str, Option<String>)> {
        built_in_providers::all().map(|known| (known.name.as_str(), known.example_model()))
    }
}

/// Whether a `PROVIDER/MODEL` is of a provider whose models the catalogue lists.
pub fn is_hosted(model: &str) -> bool {
    let provider = model.split_once('/').map(|(provider, _)| provider);
    built_in_providers::all().any(|known| Some(known.name.as_str()) == provider && !known.is_self_hosted)
}

/// The listed model of the same provider that `written` may be a misspelling of.
pub fn nearest_listed(written: &str) -> Option<String> {
    let (provider, name) = written.split_once('/')?;
    let prefix = format!("{}/", provider.to_lowercase());
    let listed = nearest(name, catalogue::names().filter_map(|model| model.strip_prefix(&prefix)))?;
    Some(format!("{prefix}{listed}"))
}

/// The context that a model's own server gives for it. Only Ollama can be asked.
pub async fn context_from_server(providers: &BTreeMap<String, Arc<Provider>>, model: &str) -> Option<u32> {
    let (provider, name) = model.split_once('/')?;
    let client = providers.get(provider)?.model();
    tokio::time::timeout(TIME_TO_DESCRIBE, client.context_tokens(name)).await.ok()?
}

pub fn missing(role: &str, config: &Config) -> Error {
    let some_have_one = config.agents.values().any(|role| role.model.is_some());
    let whose = if some_have_one { format!(" for the role `{role}`") } else { String::new() };
    let hint = match built_in_providers::with_a_key() {
        Some((provider, key, model)) => format!(
            "{key} is set, so run `export GUILDHALL_MODEL={model}` and try again, or pass --model {model}{}",
            provider.note.as_ref().map(|note| format!(". {note}")).unwrap_or_default()
        ),
        None => format!(
            "pass --model PROVIDER/MODEL, such as {} or ollama/NAME, or set GUILDHALL_MODEL, or `model` in guildhall.toml",
            Config::example_model()
        ),
    };
    Error::config(format!("no model is configured{whose}"), hint)
}

/// A tier or `PROVIDER/MODEL`, checked.
pub fn checked(
    written: &str,
    config: &Config,
    limits: &Limits,
    providers: &BTreeMap<String, Arc<Provider>>,
) -> Result<String, Error> {
    let model = config.tiers.get(written).map_or(written, String::as_str).trim();
    let Some((provider, _)) = model.split_once('/').filter(|(_, name)| !name.is_empty()) else {
        let example = with_its_provider(model).unwrap_or_else(Config::example_model);
        let hint = format!("write PROVIDER/MODEL, such as {example}, or the name of a tier from [tiers]");
        return Err(Error::config(format!("the model `{model}` names no provider"), hint));
    };
    if !providers.contains_key(provider) {
        let known = did_you_mean(provider, providers.keys().map(String::as_str));
        let hint = format!("{known} (Or add [providers.{provider}] with a `base_url` to guildhall.toml.)");
        return Err(Error::config(format!("there is no provider `{provider}`"), hint));
    }
    let caps_money = limits.max_task_usd.is_some() || limits.max_daily_usd.is_some();
    if caps_money && !config.model_spec(model).is_some_and(|spec| spec.is_priced()) {
        let hint =
            format!("set `input_usd_per_mtok` and `output_usd_per_mtok` in [models.\"{model}\"]; 0 is a price too");
        return Err(Error::config(format!("a money cap is set, but `{model}` has no price"), hint));
    }
    Ok(model.into())
}

/// The catalogue's name for a model that was written without its provider, or its successor's if it is retired.
fn with_its_provider(name: &str) -> Option<String> {
    built_in_providers::all().map(|provider| format!("{}/{name}", provider.name)).find_map(|model| {
        let spec = catalogue::find(&model)?;
        if spec.retirement_notice(catalogue::date(), 0).is_some() { spec.successor } else { Some(model) }
    })
}
