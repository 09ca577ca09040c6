"""What a batch may cost, before it starts."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from schemalab import wire
from schemalab.client.connection import Connection
from schemalab.conversation.reply import Usage
from schemalab.pricing.money import describe_dollars
from schemalab.pricing.prices import find_price
from schemalab.text import folding, jsontext
from schemalab.wire.shapes import as_count

GUESSED_OUTPUT_TOKENS = 500
_BYTES_IN_A_TOKEN = 4
_TOKENS_IN_A_FILE = 1500  # about one image, or one page


@dataclass(frozen=True)
class Planned:
    """A request that will be sent `times` times."""

    connection: Connection
    request: wire.Request
    times: int = 1


@dataclass(frozen=True)
class Estimate:
    """Both amounts cover only the `priced` requests."""

    dollars: float  # if answers are as long as we guess
    at_limit: float | None  # if each runs to its token limit; None where one has no limit
    priced: int
    requests: int

    def __str__(self) -> str:
        share = f" for the {self.priced:,} of {self.requests:,} requests with a known price"
        cost = f"Roughly {describe_dollars(self.dollars)}{share if self.priced < self.requests else ''}"
        if self.at_limit == self.dollars:
            return f"{cost}, if every answer runs to its token limit."
        guess = f"{cost}, guessing {GUESSED_OUTPUT_TOKENS} tokens an answer"
        if self.at_limit is None:
            return f"{guess}. No token limit is set, and reasoning can take many times that."
        return f"{guess}; {describe_dollars(self.at_limit)} if every answer runs to its token limit."


def estimate(batch: Iterable[Planned]) -> Estimate | None:
    """None where no request has a known price. It counts on no cache."""
    now, dollars, at_limit, priced, requests, is_limited = time.time(), 0.0, 0.0, 0, 0, True
    for planned in batch:
        requests += planned.times
        to = planned.connection
        if not (price := find_price(to.base_url, planned.request, to.prices_for(planned.request), now)):
            continue
        asked, read = wire.cost_of(planned.request), _input_tokens(planned.request)
        limit = max(filter(None, map(as_count, asked.token_limits.values())), default=None)
        choices = max(filter(None, map(as_count, asked.choice_counts.values())), default=1)
        guess = min(GUESSED_OUTPUT_TOKENS, limit or GUESSED_OUTPUT_TOKENS)
        dollars += planned.times * price.of(Usage(read, choices * guess))
        at_limit += planned.times * price.of(Usage(read, choices * (limit or 0)))
        priced, is_limited = priced + planned.times, is_limited and limit is not None
    return Estimate(dollars, at_limit if is_limited else None, priced, requests) if priced else None


def _input_tokens(request: wire.Request) -> int:
    text = folding.fold(jsontext.compact(request.body))
    return len(text.encode(errors="replace")) // _BYTES_IN_A_TOKEN + len(folding.marks_in(text)) * _TOKENS_IN_A_FILE
