//! The names of models.

use std::collections::BTreeMap;
use std::sync::Arc;

use guildhall_models::Provider;
use guildhall_protocol::Limits;

use super::Config;
use crate::Error;
use crate::error::did_you_mean;

pub fn missing(role: &str, config: &Config) -> Error {
    let some_have_one = config.agents.values().any(|role| role.model.is_some());
    let whose = if some_have_one { format!(" for the role `{role}`") } else { String::new() };
    let hint =
        "pass --model PROVIDER/MODEL, such as openai/gpt-5-mini, or set GUILDHALL_MODEL, or `model` in guildhall.toml";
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
        let hint = "write PROVIDER/MODEL, such as openai/gpt-5-mini, or the name of a tier from [tiers]";
        return Err(Error::config(format!("the model `{model}` names no provider"), hint));
    };
    if !providers.contains_key(provider) {
        let known = did_you_mean(provider, providers.keys().map(String::as_str));
        let hint = format!("{known} (Or add [providers.{provider}] with a `base_url` to guildhall.toml.)");
        return Err(Error::config(format!("there is no provider `{provider}`"), hint));
    }
    let caps_money = limits.max_task_usd.is_some() || limits.max_daily_usd.is_some();
    if caps_money && !config.models.get(model).is_some_and(|spec| spec.is_priced()) {
        let hint =
            format!("set `input_usd_per_mtok` and `output_usd_per_mtok` in [models.\"{model}\"]; 0 is a price too");
        return Err(Error::config(format!("a money cap is set, but `{model}` has no price"), hint));
    }
    Ok(model.into())
}
