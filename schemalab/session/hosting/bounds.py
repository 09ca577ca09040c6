"""What one request to a listed connection may cost. Anything dearer is refused, never cut down to fit."""

from dataclasses import dataclass
from typing import Any

from schemalab import wire
from schemalab.errors import SchemaLabError
from schemalab.session.hosting.budget import Budget
from schemalab.session.hosting.config import Listed
from schemalab.text import folding, jsontext, pointer
from schemalab.text.plural import count
from schemalab.wire.inline_files import apart_from_files


@dataclass(frozen=True)
class Allowance:
    """One visitor's use of one listed connection. It is the Gate of their clients."""

    listed: Listed
    budget: Budget
    visitor: str

    @property
    def token_ceiling(self) -> int:
        return self.listed.max_tokens

    def check(self, request: wire.Request) -> wire.Request:
        """The request, with the ceiling as its token limit if it has none. Raises if it may cost too much."""
        rest, file_bytes, has_attachments = apart_from_files(request)
        if not (most := self.listed.max_attachment_bytes):
            rest = request
        elif file_bytes > most:
            raise SchemaLabError(f"The host allows {most:,} bytes of files a request, and this one has {file_bytes:,}.")
        cost = wire.cost_of(rest)
        if refusal := _refusal(rest, cost, self.listed):
            takes = "uploaded files, but no file by its URL or id" if most else "no attachments; the sandbox does"
            is_about_files = has_attachments and cost.other_fields
            raise SchemaLabError(f"{refusal} This connection takes {takes}." if is_about_files else refusal)
        if cost.token_limits:
            return request
        return wire.with_token_limit(request, self.token_ceiling, self.listed.provider)

    def require(self, requests: int) -> None:
        self.budget.require(self.visitor, requests)

    def spend(self) -> None:
        self.budget.spend(self.visitor)


def _refusal(request: wire.Request, cost: wire.Cost, listed: Listed) -> str:
    if not listed.offers(cost.model):
        return f"The host offers only {', '.join(listed.offered_models)} here, not {jsontext.excerpt(cost.model)}."
    if found := _out_of_range(cost.choice_counts, listed.max_choices):
        return f"The host allows {count(listed.max_choices, 'choice')} a request, and {found}."
    if found := _out_of_range(cost.token_limits, listed.max_tokens):
        return f"The host allows a token limit from 1 to {listed.max_tokens}, and {found}."
    if needed := wire.missing_token_limit(request, listed.provider):
        return f"This server may ignore the token limit as it is spelt, so the host needs it as {needed[1:]}."
    if (size := folding.unfolded_size(wire.serialise(request.body))) > listed.max_request_bytes:
        return f"The host allows {listed.max_request_bytes:,} bytes a request, and this one has {size:,}."
    allowed = [f"/{name.removeprefix('/')}" for name in listed.allow_fields]
    for field in cost.other_fields:
        if not any(pointer.is_within(field, each) or field.startswith(f"{each}=") for each in allowed):
            return f"The host does not allow {field[1:200]} in a request: it could cost more or reach stored data."
    return ""


def _out_of_range(counts: dict[str, Any], most: int) -> str:
    """Some servers read 0 or -1 as no limit, and some take a number as text."""
    wrong = ((place, asked) for place, asked in counts.items() if type(asked) is not int or not 1 <= asked <= most)
    return next((f"{place[1:]} is {jsontext.excerpt(asked)}" for place, asked in wrong), "")
