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
from schemalab.wire.shapes import as_text, placed, values_at

_PAST_THE_LIMIT = {"/enable_thinking", "/thinking_budget"}  # reasoning that the token limit does not bound


@dataclass(frozen=True)
class Cost:
    """The values are as written, by their pointers: any may be of the wrong type, and 0 or -1 may mean no limit."""

    model: str
    token_limits: dict[str, Any]
    choice_counts: dict[str, Any]
    other_fields: tuple[str, ...]  # not known to be harmless, written as `Format.harmless_fields` are


def cost_of(request: Request) -> Cost:
    spec, body = FORMATS[request.endpoint], request.body
    limits, counts = values_at(body, spec.token_limits), values_at(body, spec.choice_counts)
    reasoning = spec.layout.reasoning_places - _PAST_THE_LIMIT
    others = [*_fields_outside(spec.harmless_fields.union(limits, counts, reasoning), body)]
    others += spec.implied_fields(body) if spec.implied_fields else ()
    model = request.url_model if spec.route.names_model else as_text(body.get("model"))
    return Cost(model, limits, counts, tuple(dict.fromkeys(others)))


def missing_token_limit(request: Request, provider: str) -> str:
    """Where the body has only a limit that this provider may ignore, the pointer of the one that it reads."""
    spec = FORMATS[request.endpoint]
    given = values_at(request.body, spec.token_limits).keys()
    if not given or not given <= set(spec.optional_token_limits):
        return ""
    return next((place for place in _usual_token_limits(request, provider) if place not in given), "")


def with_token_limit(request: Request, limit: int, provider: str) -> Request:
    """Sets every limit that the body has, or else adds one as this provider and this body spell it."""
    body, layout = request.body, FORMATS[request.endpoint].layout.of(request.body, request.endpoint)
    for place in list(cost_of(request).token_limits) or map(layout.spelt, _usual_token_limits(request, provider)):
        body = overlay(body, placed(place, limit))
    return request.with_body(body)


def _usual_token_limits(request: Request, provider: str) -> list[str]:
    target = providers.Target(provider, model_of(request), request.endpoint)
    return list(cost_of(encode(Task((), settings=Settings(max_tokens=1)), target).request).token_limits)


def _fields_outside(known: frozenset[str], body: dict[str, Any]) -> Iterator[str]:
    """Text may stand for a list of parts. An empty field of a part asks for nothing, but any other may undo a limit."""
    holders = {field[:end] for field in known for end, mark in enumerate(field) if mark == "/"}
    tags = {field.partition("=")[0] for field in known if "=" in field}
    pending: list[tuple[str, Any, bool]] = [("", body, False)]
    for place, value, is_in_list in pending:
        if place in known or (is_in_list and value in (None, [])):
            continue
        if value is None:
            yield f"{place}=null"
        elif place not in holders and place not in tags:
            yield place
        elif isinstance(value, list):
            pending += [(place, item, True) for item in value]
        elif place in tags:
            yield from {f"{place}={value}"} - known
        elif isinstance(value, dict):
            pending += [(pointer.child(place, name), member, is_in_list) for name, member in value.items()]
