"""What in a request decides its cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from schemalab import providers
from schemalab.conversation.request import Request
from schemalab.conversation.task import Settings, Task
from schemalab.text import pointer
from schemalab.wire.registry import FORMATS
from schemalab.wire.request import encode, model_of, overlay
from schemalab.wire.shapes import as_object


@dataclass(frozen=True)
class Cost:
    """The values are as written, by their pointers: any may be of the wrong type, and 0 or -1 may mean no limit."""

    model: str
    token_limits: dict[str, Any]
    choice_counts: dict[str, Any]
    other_fields: tuple[str, ...]  # not known to be harmless


def cost_of(request: Request) -> Cost:
    spec, body = FORMATS[request.endpoint], request.body
    known = spec.harmless_fields.union(spec.token_limits, spec.choice_counts)
    return Cost(
        model_of(request),
        _values_at(body, spec.token_limits),
        _values_at(body, spec.choice_counts),
        tuple(_fields_outside(known, body, "")),
    )


def with_token_limit(request: Request, limit: int, provider: str) -> Request:
    """Sets every limit that the body has, or else adds one as this provider spells it."""
    places = list(cost_of(request).token_limits)
    if not places:
        target = providers.Target(provider, model_of(request), request.endpoint)
        places = list(cost_of(encode(Task((), settings=Settings(max_tokens=limit)), target).request).token_limits)
    body = request.body
    for place in places:
        field: Any = limit
        for name in reversed(place.split("/")[1:]):
            field = {name: field}
        body = overlay(body, field)
    return request.with_body(body)


def _values_at(body: dict[str, Any], places: tuple[str, ...]) -> dict[str, Any]:
    found = {}
    for place in places:
        value: Any = body
        for name in place.split("/")[1:]:
            value = as_object(value).get(name)
        if value is not None:
            found[place] = value
    return found


def _fields_outside(known: frozenset[str], holder: dict[str, Any], at: str) -> Iterator[str]:
    for name, value in holder.items():
        place = pointer.child(at, name)
        if place in known:
            continue
        if isinstance(value, dict) and any(field.startswith(f"{place}/") for field in known):
            yield from _fields_outside(known, value, place)
        else:
            yield place
