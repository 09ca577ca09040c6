"""What a model's tokens cost at a server: by the server's own model list, or else by the provider's list price."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from schemalab import wire
from schemalab.client.models import Listing
from schemalab.conversation.reply import Usage
from schemalab.pricing.list_prices import list_price
from schemalab.wire.shapes import as_object, as_objects

Source = Literal["charged", "model list", "list price"]


@dataclass(frozen=True)
class Price:
    source: Source
    of: Callable[[Usage], float]  # in dollars


def find_price(url: str, request: wire.Request, listing: Listing | None, when: float) -> Price | None:
    """`url` is any address at the server, and `when` a Unix time: some prices go by the date or the hour."""
    model = wire.model_of(request)
    if (listed := listing and listing.find(model)) and (rates := _listed_rates(listed.entry)):
        return Price("model list", partial(_at_rates, rates))
    priced = list_price(url, model, request.body, when)
    return Price("list price", priced) if priced else None


@dataclass(frozen=True)
class _Rates:
    """In dollars a token, and a request."""

    input: float
    output: float
    cached: float
    cache_write: float
    request: float


def _listed_rates(entry: dict[str, Any]) -> _Rates | None:
    """A router that has several hosts for a model picks one itself, so their prices count only where they agree."""
    holders = [entry] if "pricing" in entry else as_objects(entry.get("providers"))
    rates = {_read_rates(as_object(holder.get("pricing"))) for holder in holders}
    return rates.pop() if len(rates) == 1 else None


def _read_rates(pricing: dict[str, Any]) -> _Rates | None:
    def rate(name: str, tokens: int = 1, otherwise: float | None = None) -> float | None:
        try:
            dollars = float(pricing[name]) / tokens
        except (KeyError, TypeError, ValueError, OverflowError):
            return otherwise
        return dollars if math.isfinite(dollars) and dollars >= 0 else None  # -1 is "it varies"

    read = rate("prompt", otherwise=rate("input", 10**6))
    written = rate("completion", otherwise=rate("output", 10**6))
    cached = rate("input_cache_read", otherwise=rate("cached_input", 10**6, otherwise=read))
    if read is None or written is None or cached is None:
        return None
    return _Rates(read, written, cached, rate("input_cache_write") or read, rate("request") or 0)


def _at_rates(rates: _Rates, usage: Usage) -> float:
    cached, stored = usage.cached_tokens or 0, usage.cache_write_tokens or 0
    fresh = max(0, (usage.input_tokens or 0) - cached - stored)
    read = fresh * rates.input + cached * rates.cached + stored * rates.cache_write
    return read + (usage.output_tokens or 0) * rates.output + rates.request
