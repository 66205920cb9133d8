//! What is known about a model: its sizes, its prices and its abilities.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::Cost;

/// What providers that count cache writes charge for them, against fresh input.
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// What the configuration and the catalogue say about one model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// What a prompt and its reply may have together.
    pub context_tokens: Option<u32>,
    /// The most that one reply can have, reasoning included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<u32>,
    /// Dollars for a million tokens sent.
    pub input_usd_per_mtok: Option<f64>,
    /// Dollars for a million tokens received.
    pub output_usd_per_mtok: Option<f64>,
    /// The same for input that is read from the provider's cache.
    pub cached_input_usd_per_mtok: Option<f64>,
    /// The same for input that is written to it.
    pub cache_write_usd_per_mtok: Option<f64>,
    /// Other prices, for calls with long prompts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub price_tiers: Vec<PriceTier>,
    /// Whether it can reason before it answers. If not, it is sent no `reasoning_effort`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<bool>,
    /// Whether it can read pictures.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_input: Option<bool>,
    /// If false, it is sent no `temperature`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes_temperature: Option<bool>,
    /// The day from which its provider no longer serves it.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "date")]
    #[schemars(with = "Option<String>")]
    pub retirement_date: Option<Date>,
    /// The `PROVIDER/MODEL` to use after that day.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub successor: Option<String>,
    /// Fields that are merged into each request.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
}

/// The prices of a whole call whose prompt is longer than a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PriceTier {
    /// The prices hold for a prompt with more tokens than this.
    pub above_input_tokens: u32,
    /// Dollars for a million tokens sent.
    pub input_usd_per_mtok: f64,
    /// Dollars for a million tokens received.
    pub output_usd_per_mtok: f64,
    /// The same for input that is read from the provider's cache.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input_usd_per_mtok: Option<f64>,
    /// The same for input that is written to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write_usd_per_mtok: Option<f64>,
}

impl ModelSpec {
    /// These settings, with the catalogue's wherever they are silent. The catalogue's prices for the cache and for long
    /// prompts belong to its own base prices, so they are left out beside another.
    pub fn over(&self, listed: &Self) -> Self {
        let unlisted = Self::default();
        let for_cache = if self.input_usd_per_mtok.is_some() { &unlisted } else { listed };
        let has_own_prices =
            self.input_usd_per_mtok.is_some() || self.output_usd_per_mtok.is_some() || !self.price_tiers.is_empty();
        Self {
            context_tokens: self.context_tokens.or(listed.context_tokens),
            max_output_tokens: self.max_output_tokens.or(listed.max_output_tokens),
            input_usd_per_mtok: self.input_usd_per_mtok.or(listed.input_usd_per_mtok),
            output_usd_per_mtok: self.output_usd_per_mtok.or(listed.output_usd_per_mtok),
            cached_input_usd_per_mtok: self.cached_input_usd_per_mtok.or(for_cache.cached_input_usd_per_mtok),
            cache_write_usd_per_mtok: self.cache_write_usd_per_mtok.or(for_cache.cache_write_usd_per_mtok),
            price_tiers: if has_own_prices { self.price_tiers.clone() } else { listed.price_tiers.clone() },
            reasoning: self.reasoning.or(listed.reasoning),
            image_input: self.image_input.or(listed.image_input),
            takes_temperature: self.takes_temperature.or(listed.takes_temperature),
            retirement_date: self.retirement_date.or(listed.retirement_date),
            successor: self.successor.clone().or(listed.successor.clone()),
            extra_body: self.extra_body.clone(),
        }
    }

    pub fn is_priced(&self) -> bool {
        self.input_usd_per_mtok.is_some() && self.output_usd_per_mtok.is_some()
    }

    /// `cache` has the parts of the input that came from the cache, and that went into it.
    pub fn cost(&self, input_tokens: u32, output_tokens: u32, cache: (u32, u32)) -> Cost {
        let tier = self.tiers_reached(input_tokens).max_by_key(|tier| tier.above_input_tokens);
        tier.unwrap_or(self.base_prices()).cost(input_tokens, output_tokens, cache)
    }

    /// The most that a call of up to so many tokens can cost, whatever the cache does.
    pub fn worst_cost(&self, input_tokens: u32, output_tokens: u32) -> Cost {
        let caches = [(0, 0), (input_tokens, 0), (0, input_tokens)];
        let tiers = self.tiers_reached(input_tokens).chain([self.base_prices()]);
        let costs = tiers.flat_map(|tier| caches.map(|cache| tier.cost(input_tokens, output_tokens, cache).usd));
        Cost { input_tokens, output_tokens, usd: costs.max().unwrap_or_default(), ..Cost::default() }
    }

    fn tiers_reached(&self, input_tokens: u32) -> impl Iterator<Item = PriceTier> {
        self.price_tiers.iter().copied().filter(move |tier| input_tokens > tier.above_input_tokens)
    }

    fn base_prices(&self) -> PriceTier {
        PriceTier {
            above_input_tokens: 0,
            input_usd_per_mtok: self.input_usd_per_mtok.unwrap_or(0.0),
            output_usd_per_mtok: self.output_usd_per_mtok.unwrap_or(0.0),
            cached_input_usd_per_mtok: self.cached_input_usd_per_mtok,
            cache_write_usd_per_mtok: self.cache_write_usd_per_mtok,
        }
    }

    /// A sentence without its subject, if the model is retired by `today` or will be within `days`.
    pub fn retirement_notice(&self, today: Date, days: i64) -> Option<String> {
        let date = self.retirement_date.filter(|date| date.duration_since(today).as_hours() <= days * 24)?;
        let verb = if date <= today { "was" } else { "will be" };
        let next_step = match &self.successor {
            Some(successor) => format!("its successor is {successor}"),
            None => "`guildhall models` lists the current ones".into(),
        };
        Some(format!("{verb} retired on {date}; {next_step}"))
    }
}

impl PriceTier {
    fn cost(&self, input_tokens: u32, output_tokens: u32, (read, written): (u32, u32)) -> Cost {
        let cached_tokens = read.min(input_tokens);
        let written = written.min(input_tokens - cached_tokens);
        let input = self.input_usd_per_mtok;
        let millionths = f64::from(input_tokens - cached_tokens - written) * input
            + f64::from(cached_tokens) * self.cached_input_usd_per_mtok.unwrap_or(input)
            + f64::from(written) * self.cache_write_usd_per_mtok.unwrap_or(input * CACHE_WRITE_FACTOR)
            + f64::from(output_tokens) * self.output_usd_per_mtok;
        Cost { input_tokens, output_tokens, cached_tokens, usd: (millionths / 1e6).into(), estimated: false }
    }
}

/// A date in quotation marks or without them. TOML hands the second kind over as a table with one string.
fn date<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Date>, D::Error> {
    struct Written;

    impl<'de> Visitor<'de> for Written {
        type Value = Date;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a date such as 2027-03-31")
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<Date, E> {
            text.parse().map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
        }

        fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Date, A::Error> {
            let (_, text) = table.next_entry::<String, String>()?.unwrap_or_default();
            self.visit_str(&text)
        }
    }

    deserializer.deserialize_any(Written).map(Some)
}

/// How hard a model thinks before it answers, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ReasoningEffort {
    /// It answers at once.
    None,
    /// Next to no reasoning.
    Minimal,
    /// Brief reasoning.
    Low,
    /// What most models do unasked.
    Medium,
    /// Thorough reasoning.
    High,
    /// More than high.
    XHigh,
    /// As much as the model can.
    Max,
}

impl fmt::Display for ReasoningEffort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn spec(fields: Value) -> ModelSpec {
        serde_json::from_value(fields).unwrap()
    }

    fn listed() -> ModelSpec {
        let tier = json!({"above_input_tokens": 1000, "input_usd_per_mtok": 20, "output_usd_per_mtok": 60});
        spec(json!({
            "context_tokens": 9000,
            "input_usd_per_mtok": 10,
            "output_usd_per_mtok": 40,
            "cached_input_usd_per_mtok": 1,
            "price_tiers": [tier],
            "retirement_date": "2027-03-31",
            "successor": "a/next",
        }))
    }

    #[test]
    fn a_prompt_above_a_threshold_pays_that_tiers_prices_for_the_whole_call() {
        let usd = |input| f64::from(listed().cost(input, 100, (0, 0)).usd);
        assert_eq!((usd(1000), usd(1001)), (0.014, 0.02602));
    }

    #[test]
    fn no_smaller_call_costs_more_than_the_worst_cost() {
        let spec = listed();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let input = random.u32(..2000);
            let output = random.u32(..2000);
            let cache = (random.u32(..2000), random.u32(..2000));
            let cost = spec.cost(random.u32(..=input), random.u32(..=output), cache);
            assert!(cost.usd <= spec.worst_cost(input, output).usd);
        }
    }

    #[test]
    fn a_configured_price_is_not_mixed_with_the_catalogues_other_prices() {
        assert_eq!(ModelSpec::default().over(&listed()), listed());
        let free = spec(json!({"input_usd_per_mtok": 0, "output_usd_per_mtok": 0})).over(&listed());
        assert_eq!((free.context_tokens, f64::from(free.worst_cost(5000, 5000).usd)), (Some(9000), 0.0));
    }

    #[test]
    fn a_retirement_is_announced_from_so_many_days_before_it() {
        let notice = |today: &str| listed().retirement_notice(today.parse().unwrap(), 30);
        assert_eq!(notice("2027-02-28"), None);
        assert_eq!(notice("2027-03-01").unwrap(), "will be retired on 2027-03-31; its successor is a/next");
        assert_eq!(notice("2027-03-31").unwrap(), "was retired on 2027-03-31; its successor is a/next");
    }
}
