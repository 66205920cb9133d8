"""Writes models.json and NOTICE from the data in genai-prices and litellm.

    python3 -m venv target/catalogue
    target/catalogue/bin/pip install --upgrade genai-prices litellm
    target/catalogue/bin/python libs/models/catalogue/update.py

litellm has the output limits, the abilities and the retirement dates. genai-prices
has OpenRouter's models, and fills in prices and sizes that litellm lacks.
"""

from __future__ import annotations

import json
import re
from datetime import UTC, datetime, timedelta
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from genai_prices.data import providers as priced_providers

Row = dict[str, Any]

HERE = Path(__file__).resolve().parent
NOW = datetime.now(UTC)
# A model stays listed this long after it is retired, so that its users are told.
OLDEST_RETIREMENT = (NOW - timedelta(days=365)).date().isoformat()

# Our name of a provider, and its names in litellm, genai-prices and OpenRouter.
PROVIDERS = {
    "anthropic": ("anthropic", "anthropic", "anthropic"),
    "azure": ("azure", "azure", None),
    "deepseek": ("deepseek", "deepseek", "deepseek"),
    "gemini": ("gemini", "google", "google"),
    "groq": ("groq", "groq", None),
    "kimi": ("moonshot", "moonshotai", "moonshotai"),
    "mistral": ("mistral", "mistral", "mistralai"),
    "openai": ("openai", "openai", "openai"),
    "qwen": ("dashscope", None, "qwen"),
    "xai": ("xai", "x-ai", "x-ai"),
    "zai": ("zai", "zai", "z-ai"),
}
# The reasoning models of these refuse a temperature, which the data does not say.
FIXED_TEMPERATURE = ("openai", "azure", "kimi")
# Fine-tunes, batch prices, regional copies, and models for other work than chat.
LEFT_OUT = re.compile(
    r":|^(us|eu|apac|global|global-standard)/"
    r"|audio|realtime|tts|lyria|image|search|robotics|computer-use|guard|decision"
    r"|beta|-exp"
)
# Our key of a price, and its keys in litellm and genai-prices.
PRICES = {
    "input_usd_per_mtok": ("input_cost_per_token", "input_mtok"),
    "output_usd_per_mtok": ("output_cost_per_token", "output_mtok"),
    "cached_input_usd_per_mtok": ("cache_read_input_token_cost", "cache_read_mtok"),
    "cache_write_usd_per_mtok": ("cache_creation_input_token_cost", "cache_write_mtok"),
}
ABILITIES = ("max_output_tokens", "reasoning", "image_input", "takes_temperature")


def known(row: Row) -> Row:
    return {key: value for key, value in row.items() if value not in (None, [])}


def litellm_prices(entry: Row) -> Row:
    def prices(source: Row, suffix: str = "") -> Row:
        return {
            ours: round(source[theirs + suffix] * 1e6, 6)
            for ours, (theirs, _) in PRICES.items()
            if theirs + suffix in source
            # litellm writes 0 where a cache write costs nothing extra.
            and (source[theirs + suffix] or ours != "cache_write_usd_per_mtok")
        }

    if "tiered_pricing" in entry:
        first, *higher = entry["tiered_pricing"]
        base = prices(first)
        tiers = {int(tier["range"][0]): prices(tier) for tier in higher}
    else:
        base, tiers = prices(entry), {}
        for key in entry:
            if found := re.fullmatch(
                r"input_cost_per_token(_above_(\d+)k_tokens)", key
            ):
                tiers[int(found[2]) * 1000] = {**base, **prices(entry, found[1])}
    return with_tiers(base, tiers)


def genai_prices(model: Any) -> Row:
    """Where the price depends on the hour, the dearest counts."""
    hours = (NOW.replace(hour=hour) for hour in range(24))

    def at(price: Any, tokens: int) -> float:
        if not hasattr(price, "tiers"):
            return float(price or 0)
        reached = [tier.price for tier in price.tiers if tier.start <= tokens]
        return float(reached[-1] if reached else price.base)

    dearest = max(map(model.get_prices, hours), key=lambda it: at(it.input_mtok, 0))
    listed = known({ours: getattr(dearest, key) for ours, (_, key) in PRICES.items()})

    def prices(tokens: int) -> Row:
        return {key: round(at(price, tokens), 6) for key, price in listed.items()}

    starts = {t.start for price in listed.values() for t in getattr(price, "tiers", [])}
    return with_tiers(prices(0), {start: prices(start) for start in starts})


def with_tiers(base: Row, tiers: dict[int, Row]) -> Row:
    if "input_usd_per_mtok" not in base or "output_usd_per_mtok" not in base:
        return {}
    listed = [{"above_input_tokens": start, **tiers[start]} for start in sorted(tiers)]
    return {**base, "price_tiers": listed}


def priced_models(provider_id: str | None) -> list[Any]:
    return [m for p in priced_providers if p.id == provider_id for m in p.models]


def provider_rows(provider: str, litellm: dict[str, Row]) -> dict[str, Row]:
    in_litellm, in_genai, _ = PROVIDERS[provider]
    rows = {}
    for key, entry in litellm.items():
        name = key.removeprefix(f"{in_litellm}/")
        retirement = entry.get("deprecation_date")
        if (
            entry.get("litellm_provider") != in_litellm
            or entry.get("mode") not in ("chat", "responses")
            or not entry.get("supports_function_calling")
            or LEFT_OUT.search(name)
            or (provider == "azure" and not re.match(r"gpt-|o\d", name))
            or (retirement and retirement < OLDEST_RETIREMENT)
        ):
            continue
        twin = next((m for m in priced_models(in_genai) if m.is_match(name)), None)
        reasons = entry.get("supports_reasoning")
        refuses_temperature = entry.get("supports_sampling_params") is False or (
            reasons and provider in FIXED_TEMPERATURE
        )
        successor = entry.get("successor_model", "").removeprefix(f"{in_litellm}/")
        rows[f"{provider}/{name}"] = {
            "context_tokens": entry.get("max_input_tokens")
            or (twin and twin.context_window),
            "max_output_tokens": entry.get("max_output_tokens"),
            **(litellm_prices(entry) or (genai_prices(twin) if twin else {})),
            "reasoning": reasons,
            "image_input": entry.get("supports_vision"),
            "takes_temperature": False if refuses_temperature else None,
            "retirement_date": retirement,
            "successor": f"{provider}/{successor}",
        }
    lasting = {name: lasting_successor(name, rows) for name in rows}
    return {name: {**row, "successor": lasting[name]} for name, row in rows.items()}


def lasting_successor(name: str, rows: dict[str, Row]) -> str | None:
    """The first of a model's successors that is listed and not retired itself."""
    seen = {name}
    while rows[name]["retirement_date"]:
        successor: str | None = rows[name]["successor"]
        if successor is None or successor in seen or successor not in rows:
            return None
        name = successor
        seen.add(name)
        if (rows[name]["retirement_date"] or "9999") > NOW.date().isoformat():
            return name
    return None


def openrouter_rows(direct: dict[str, Row]) -> dict[str, Row]:
    """The models of the makers above, each with the abilities it has at its maker."""
    makers = {names[2]: provider for provider, names in PROVIDERS.items()}
    # OpenRouter writes claude-sonnet-5.5 for claude-sonnet-5-5.
    by_plain_name = {name.replace(".", "-"): row for name, row in direct.items()}
    rows = {}
    for model in priced_models("openrouter"):
        maker, _, name = model.id.partition("/")
        twin = by_plain_name.get(f"{makers.get(maker)}/{name}".replace(".", "-"), {})
        context = model.context_window or twin.get("context_tokens")
        if maker in makers and context and not LEFT_OUT.search(name):
            rows[f"openrouter/{model.id}"] = {
                "context_tokens": context,
                **genai_prices(model),
                **{key: twin.get(key) for key in ABILITIES},
            }
    return rows


def notice() -> str:
    parts = [f"models.json was made on {NOW.date()} from data in these packages.\n"]
    for name in ("genai-prices", "litellm"):
        package = distribution(name)
        licence = package.read_text("licenses/LICENSE")
        if licence is None:
            raise SystemExit(f"{name} has no licence file; check its terms.")
        parts.append(f"==== {name} {package.version}\n\n{licence.strip()}\n")
    return "\n".join(parts)


def main() -> None:
    data = "litellm/model_prices_and_context_window_backup.json"
    litellm = json.loads(distribution("litellm").locate_file(data).read_text())
    rows: dict[str, Row] = {}
    for provider in PROVIDERS:
        rows |= provider_rows(provider, litellm)
    rows |= openrouter_rows(rows)
    # One model a line, so that an update is easy to review.
    lines = ",\n".join(
        f"{json.dumps(name)}:{json.dumps(known(row), separators=(',', ':'))}"
        for name, row in sorted(rows.items())
    )
    text = f'{{"date":"{NOW.date()}","models":{{\n{lines}\n}}}}\n'
    (HERE / "models.json").write_text(text)
    (HERE / "NOTICE").write_text(notice())
    print(f"Wrote {len(rows)} models.")


if __name__ == "__main__":
    main()
