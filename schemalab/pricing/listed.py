"""The prices in a server's own model list."""

from typing import Any

import msgspec

from schemalab.client.models import Listing
from schemalab.conversation.prices import TokenPrices
from schemalab.wire.shapes import as_object, as_objects


def listed_prices(listing: Listing) -> dict[str, TokenPrices]:
    """By model, for those that have one price."""
    return {model.id: prices for model in listing.models if (prices := _agreed(model.entry))}


def _agreed(entry: dict[str, Any]) -> TokenPrices | None:
    """A router that has several hosts for a model picks one itself, so their prices count only where they agree."""
    holders = [entry] if "pricing" in entry else as_objects(entry.get("providers"))
    found = {_read(as_object(holder.get("pricing"))) for holder in holders}
    return found.pop() if len(found) == 1 else None


def _read(pricing: dict[str, Any]) -> TokenPrices | None:
    def rate(name: str, tokens: int = 1, otherwise: float | None = None) -> float | None:
        try:
            return float(pricing[name]) / tokens
        except (KeyError, TypeError, ValueError, OverflowError):
            return otherwise

    read = rate("prompt", otherwise=rate("input", 10**6))
    rates = {
        "input": read,
        "output": rate("completion", otherwise=rate("output", 10**6)),
        "cached": rate("input_cache_read", otherwise=rate("cached_input", 10**6, otherwise=read)),
        "cache_write": rate("input_cache_write") or read,
        "request": rate("request") or 0,
    }
    try:
        return msgspec.convert(rates, TokenPrices)
    except msgspec.ValidationError:  # one is missing, or is -1 for "it varies"
        return None
