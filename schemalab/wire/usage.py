"""A server's token counts and its charge, in every dialect, as one `Usage`."""

import math
from typing import Any

from schemalab.conversation.reply import Usage
from schemalab.wire.shapes import as_count, as_object, values_at

_TICKS_IN_A_DOLLAR = 10**10  # xAI's unit

# The first place that holds a count wins. A format that has other names, or counts cached input apart, maps to these.
_PLACES = {
    "input_tokens": ("/prompt_tokens", "/input_tokens"),
    "output_tokens": ("/completion_tokens", "/output_tokens"),
    "reasoning_tokens": (
        "/completion_tokens_details/reasoning_tokens",
        "/output_tokens_details/reasoning_tokens",
        "/output_tokens_details/thinking_tokens",
        "/reasoning_tokens",
    ),
    "cached_tokens": (
        "/prompt_tokens_details/cached_tokens",
        "/input_tokens_details/cached_tokens",
        "/cache_read_input_tokens",
        "/prompt_cache_hit_tokens",
        "/cached_tokens",
    ),
    "cache_write_tokens": (
        "/prompt_tokens_details/cache_write_tokens",
        "/input_tokens_details/cache_write_tokens",
        "/prompt_tokens_details/cache_creation_input_tokens",
        "/cache_creation_input_tokens",
    ),
    "hour_cache_write_tokens": ("/cache_creation/ephemeral_1h_input_tokens",),
}


def read_usage(fields: dict[str, Any]) -> dict[str, Any]:
    """Those fields of a `Usage` that the server gives. A stream may give the others in another event."""
    found = {name: _first_count(fields, places) for name, places in _PLACES.items()}
    counts = {name: count for name, count in found.items() if count is not None}
    known: dict[str, Any] = counts | _counted_apart(Usage(**counts), as_count(fields.get("total_tokens")))
    return known if (dollars := _charge(fields)) is None else known | {"charged": dollars}


def _first_count(fields: dict[str, Any], places: tuple[str, ...]) -> int | None:
    return next((count for count in values_at(fields, places).values() if as_count(count) is not None), None)


def _counted_apart(usage: Usage, total: int | None) -> dict[str, int]:
    """Some servers leave reasoning out of the output, or the cache out of the input. Only their sums show it."""
    if usage.input_tokens is None:
        return {}
    read, written = usage.input_tokens, usage.output_tokens or 0
    cached, reasoning = (usage.cached_tokens or 0) + (usage.cache_write_tokens or 0), usage.reasoning_tokens or 0
    unlisted, mended = (total or 0) - read - written, {}
    if cached > read or (cached and unlisted == cached != reasoning):
        mended["input_tokens"] = read + cached
        unlisted -= cached
    if unlisted > 0:
        mended |= {"output_tokens": written + unlisted, "reasoning_tokens": reasoning or unlisted}
    elif reasoning > written:
        mended["output_tokens"] = written + reasoning
    return mended


def _charge(fields: dict[str, Any]) -> float | None:
    if ticks := as_count(fields.get("cost_in_usd_ticks")):  # a reseller passes 0 on, and sends its own bill
        return ticks / _TICKS_IN_A_DOLLAR
    cost = fields.get("cost", fields.get("estimated_cost"))
    dollars = _dollars(as_object(cost).get("total_cost", cost))
    if dollars is not None and fields.get("is_byok") is True:  # then it is only the gateway's fee
        return dollars + (_dollars(as_object(fields.get("cost_details")).get("upstream_inference_cost")) or 0)
    return dollars


def _dollars(value: Any) -> float | None:
    is_amount = as_count(value) is not None or (type(value) is float and math.isfinite(value) and value >= 0)
    return float(value) if is_amount else None
