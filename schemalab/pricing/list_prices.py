"""Providers' list prices, from the table that is installed with genai-prices.

The library matches addresses and model names by their start, and so prices hosts and models that do not exist. Here
both must match whole. It takes a quarter of a second to load, so it loads only for a server that could have a price.
"""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from schemalab.conversation.reply import Usage

if TYPE_CHECKING:
    from genai_prices.types import MatchLogic, ModelInfo, Provider

_LONGEST_NAME = 260
_TIER_FIELDS = ("service_tier", "speed")
_HOST = re.compile(r"https://([a-z0-9.-]+\.[a-z]+)(?::443)?(?=/|$)")
_REGION = re.compile(r"^(global|regional|us|us-gov|eu|apac|au|jp|ca)\.")
_SNAPSHOT = re.compile(r"([-@]20[23]\d-?[01]\d-?[0-3]\d|-latest|-00\d)?(-v\d(:\d)?)?$")


def list_price(url: str, model: str, body: dict[str, Any], when: float) -> Callable[[Usage], float] | None:
    found = _find(url.partition("?")[0].lower(), model.lower()) if len(model) <= _LONGEST_NAME else None
    if found is None:
        return None
    provider, info = found
    tier = {name: body[name] for name in _TIER_FIELDS if isinstance(body.get(name), str)}
    is_resold = not any(info is own for own in provider.models)  # the maker's tiers are not the reseller's
    prices = info.get_prices(datetime.fromtimestamp(when, UTC), None if is_resold else tier)
    if prices.input_mtok is None or prices.output_mtok is None:
        return None
    return lambda usage: float(prices.calc_price(_counts(usage))["total_price"])


@lru_cache(maxsize=256)
def _find(url: str, model: str) -> "tuple[Provider, ModelInfo] | None":
    if not (host := _HOST.match(url)):
        return None
    from genai_prices.data import providers

    url = f"https://{host[1]}{url[host.end() :]}"
    provider = next((each for each in providers if _is_at(each.api_pattern, url, host.end(1))), None)
    info = provider and provider.find_model(model, all_providers=providers)
    return (provider, info) if provider and info and _is_named(info, model) else None


def _is_at(pattern: str, url: str, host_end: int) -> bool:
    """A pattern that ends in a dot leaves the top-level domain open."""
    if not (found := re.match(pattern, url)):
        return False
    rest = url[found.end() : host_end]
    return not rest or (found[0].endswith(".") and "." not in rest)


def _is_named(info: "ModelInfo", model: str) -> bool:
    """Whether this is the model itself, or a dated snapshot of it, and not just a name that starts alike."""
    return _undated(model) in map(_undated, [info.id, *_names(info.match, model)])


def _undated(name: str) -> str:
    return _SNAPSHOT.sub("", _REGION.sub("", name.lower()), count=1)


def _names(clause: "MatchLogic", model: str) -> Iterator[str]:
    from genai_prices import types

    match clause:
        case types.ClauseOr(members) | types.ClauseAnd(members):
            for member in members:
                yield from _names(member, model)
        case types.ClauseRegex(pattern):
            yield from [model] if pattern.endswith("$") and re.fullmatch(pattern, model) else []
        case (
            types.ClauseEquals(name)
            | types.ClauseStartsWith(name)
            | types.ClauseEndsWith(name)
            | types.ClauseContains(name)
        ):
            yield name


def _counts(usage: Usage) -> Any:
    """The library refuses a part that exceeds its whole, which a server may yet report."""
    from genai_prices import Usage as Counts

    read, written = usage.input_tokens or 0, usage.output_tokens or 0
    cached = min(usage.cached_tokens or 0, read)
    stored = min(usage.cache_write_tokens or 0, read - cached)
    return Counts(
        input_tokens=read,
        cache_read_tokens=cached,
        cache_write_tokens=stored,
        cache_write_1h_tokens=min(usage.hour_cache_write_tokens or 0, stored),
        output_tokens=written,
        output_reasoning_tokens=min(usage.reasoning_tokens or 0, written),
    )
