"""What an exchange cost."""

from collections.abc import Iterable
from dataclasses import dataclass

from schemalab import wire
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Reply
from schemalab.pricing.money import describe_dollars
from schemalab.pricing.prices import Source, find_price

_BASES: dict[Source, str] = {
    "charged": "as the server reports",
    "model list": "at the server's prices",
    "list price": "at list prices",
}


@dataclass(frozen=True)
class Cost:
    dollars: float
    source: Source

    def __str__(self) -> str:
        return f"{describe_dollars(self.dollars)} {_BASES[self.source]}"


def exchange_cost(exchange: Exchange, reply: Reply) -> Cost | None:
    """None where it is not known."""
    usage = reply.usage
    if usage is None or exchange.simulated:
        return None
    if usage.charged is not None:
        return Cost(usage.charged, "charged")
    if not reply.finished or usage.input_tokens is None or usage.output_tokens is None:
        return None  # a stream that broke off has only its opening counts
    price = find_price(exchange.url, wire.request_of(exchange), exchange.prices, exchange.started)
    return Cost(price.of(usage), price.source) if price else None


def total_cost(costs: Iterable[Cost | None]) -> str:
    """Such as "$0.031", or "$0.012 for 4 of 9 requests". Empty where none is known."""
    every = list(costs)
    known = [cost.dollars for cost in every if cost]
    share = f" for {len(known):,} of {len(every):,} requests" if len(known) < len(every) else ""
    return describe_dollars(sum(known)) + share if known else ""
