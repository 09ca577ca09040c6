"""What a server says that a model costs."""

from typing import Annotated

from msgspec import Meta, Struct

from schemalab.conversation.reply import Usage

Dollars = Annotated[float, Meta(ge=0, le=1000)]


class TokenPrices(Struct, frozen=True):
    """For one token of each kind, and for a request."""

    input: Dollars
    output: Dollars
    cached: Dollars
    cache_write: Dollars
    request: Dollars

    def of(self, usage: Usage) -> float:
        cached, stored = usage.cached_tokens or 0, usage.cache_write_tokens or 0
        fresh = max(0, (usage.input_tokens or 0) - cached - stored)
        read = fresh * self.input + cached * self.cached + stored * self.cache_write
        return read + (usage.output_tokens or 0) * self.output + self.request
