//! The range of each number in the configuration.

use guildhall_protocol::{Error, Limits};

use super::Config;
use crate::catalogue::RoleSpec;

type Numbers = Vec<(&'static str, Option<f64>)>;

pub fn check_limits(limits: &Limits) -> Result<(), Error> {
    let positive = vec![
        ("max_plan_steps", Some(f64::from(limits.max_plan_steps))),
        ("max_parallel_steps", Some(limits.max_parallel_steps.into())),
        ("max_turns", Some(limits.max_turns.into())),
        ("max_tool_calls", Some(limits.max_tool_calls as f64)),
        ("max_task_seconds", Some(limits.max_task_seconds as f64)),
        ("max_task_tokens", Some(limits.max_task_tokens as f64)),
        ("max_task_usd", limits.max_task_usd),
        ("max_daily_usd", limits.max_daily_usd),
    ];
    in_range(positive, Vec::new())
}

pub fn check_role(role: &RoleSpec) -> Result<(), Error> {
    in_range(vec![("max_tokens", role.max_tokens.map(f64::from))], vec![("temperature", role.temperature)])
}

pub fn check(config: &Config) -> Result<(), Error> {
    check_limits(&config.limits)?;
    config.agents.values().chain(config.role_overrides.values()).try_for_each(check_role)?;
    let mut positive = vec![
        ("max_running", Some(config.queue.max_running as f64)),
        ("client_timeout_seconds", Some(config.server.client_timeout_seconds.into())),
    ];
    positive.push(("retention_days", config.retention_days.map(f64::from)));
    positive.push(("lease_seconds", config.lease_seconds.map(f64::from)));
    positive.extend(config.alerts.iter().flat_map(|alerts| alerts.numbers()));
    let mut not_negative = Vec::new();
    for provider in config.providers.values() {
        positive.push(("max_concurrency", provider.max_concurrency.map(|slots| slots as f64)));
        positive.push(("requests_per_minute", provider.requests_per_minute));
        positive.push(("tokens_per_minute", provider.tokens_per_minute));
        positive.push(("timeout_seconds", provider.timeout_seconds.map(f64::from)));
    }
    for model in config.models.values() {
        positive.push(("context_tokens", model.context_tokens.map(f64::from)));
        positive.push(("max_output_tokens", model.max_output_tokens.map(f64::from)));
        for tier in &model.price_tiers {
            not_negative.extend([
                ("input_usd_per_mtok", Some(tier.input_usd_per_mtok)),
                ("output_usd_per_mtok", Some(tier.output_usd_per_mtok)),
                ("cached_input_usd_per_mtok", tier.cached_input_usd_per_mtok),
                ("cache_write_usd_per_mtok", tier.cache_write_usd_per_mtok),
            ]);
        }
        not_negative.extend([
            ("input_usd_per_mtok", model.input_usd_per_mtok),
            ("output_usd_per_mtok", model.output_usd_per_mtok),
            ("cached_input_usd_per_mtok", model.cached_input_usd_per_mtok),
            ("cache_write_usd_per_mtok", model.cache_write_usd_per_mtok),
        ]);
    }
    in_range(positive, not_negative)
}

fn in_range(positive: Numbers, not_negative: Numbers) -> Result<(), Error> {
    for (numbers, least, hint) in
        [(positive, f64::MIN_POSITIVE, "give a number above 0"), (not_negative, 0.0, "give 0 or more")]
    {
        if let Some((key, Some(value))) =
            numbers.into_iter().find(|(_, value)| value.is_some_and(|value| !(least..f64::MAX).contains(&value)))
        {
            return Err(Error::config(format!("`{key}` cannot be {value}"), hint));
        }
    }
    Ok(())
}
