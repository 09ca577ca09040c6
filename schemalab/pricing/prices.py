"""What a model's tokens cost at a server: by the server's own model list, or else by the provider's list price."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from schemalab import wire
from schemalab.conversation.prices import TokenPrices
from schemalab.conversation.reply import Usage
from schemalab.pricing.list_prices import list_price

Source = Literal["charged", "model list", "list price"]


@dataclass(frozen=True)
class Price:
    source: Source
    of: Callable[[Usage], float]  # in dollars


def find_price(url: str, request: wire.Request, listed: TokenPrices | None, when: float) -> Price | None:
    """`url` is any address at the server, and `when` a Unix time: some prices go by the date or the hour."""
    if listed:
        return Price("model list", listed.of)
    priced = list_price(url, wire.model_of(request), request.body, when)
    return Price("list price", priced) if priced else None
