"""Checks of a request's own fields: their names, types and ranges."""

import difflib
from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import edits
from schemalab.doctor.request.faults import Fault, Mend, facts
from schemalab.doctor.request.layout import Layout
from schemalab.text import jsontext, pointer
from schemalab.wire.messages.request import DEFAULT_MAX_TOKENS
from schemalab.wire.shapes import as_count, as_object, content_text

_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_TYPES: dict[str, tuple[str, tuple[type, ...]]] = {
    name: (words, types)
    for names, words, types in (
        (("model",), "a string", (str,)),
        (("messages", "tools"), "an array", (list,)),
        (("input", "system", "instructions"), "a string or an array", (str, list)),
        (("stream", "parallel_tool_calls", "store"), "true or false", (bool,)),
        (("temperature", "top_p", "presence_penalty", "frequency_penalty"), "a number", (int, float)),
        ((*_LIMITS, "n", "seed", "top_k"), "an integer", (int,)),
        (("text", "output_config", "stream_options", "thinking", "metadata"), "an object", (dict,)),
        (("tool_choice",), "a string or an object", (str, dict)),
    )
    for name in names
}
_OWN_NAMES: dict[Endpoint, dict[str, str]] = {
    "chat": {"input": "messages", "max_output_tokens": "max_completion_tokens", "stop_sequences": "stop"},
    "responses": {"messages": "input", "system": "instructions"} | dict.fromkeys(_LIMITS[:2], "max_output_tokens"),
    "messages": {"input": "messages", "instructions": "system", "stop": "stop_sequences"}
    | dict.fromkeys(_LIMITS[1:], "max_tokens"),
}
_FORMAT_FIELDS = ("response_format", "text", "output_config", "output_format")


def field_faults(layout: Layout) -> Iterator[Fault]:
    for name, value in layout.body.items():
        yield from _name_faults(layout, name)
        if name in _TYPES and value is not None and type(value) not in _TYPES[name][1]:
            mend = retyping(layout.body, name, _TYPES[name][1])
            yield Fault("wrong-type", f"/{name}", mend, name=name, wanted=_TYPES[name][0])
    yield from _missing(layout)
    yield from _ranges(layout)
    yield from _combinations(layout)


def retyping(holder: dict[str, Any], key: str, types: tuple[type, ...]) -> Mend | None:
    """Mends a value that is JSON inside a string, or a lone member of what should be a list."""
    value = holder[key]
    try:
        value = jsontext.parse_strict(value) if isinstance(value, str) else value
    except ValueError:
        return None
    value = [value] if isinstance(value, dict) and list in types else value
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return partial(holder.update, {key: value}) if type(value) in types else None


def _name_faults(layout: Layout, name: str) -> Iterator[Fault]:
    body, place = layout.body, pointer.child("", name)
    known = facts().fields[layout.endpoint].split()
    remove = partial(body.pop, name, None)
    if own := _OWN_NAMES[layout.endpoint].get(name):
        own = layout.target.facts.wire.chat_token_limit if own == "max_completion_tokens" else own
        rule = "foreign-history-field" if name in ("input", "messages") else "foreign-field"
        yield Fault(rule, place, partial(_move, body, name, own), name=name, own=f"`{own}`")
    elif layout.endpoint == "chat" and name in ("system", "instructions"):
        yield Fault(
            "foreign-field", place, partial(_to_system_message, layout, name), name=name, own="a system message"
        )
    elif name == "max_tokens" and layout.endpoint == "chat":
        yield Fault("old-token-limit", place, partial(_move, body, name, "max_completion_tokens"))
    elif name == "max_completion_tokens":
        yield Fault("new-token-limit", place, partial(_move, body, name, "max_tokens"))
    elif name == "previous_response_id" and body[name]:
        yield Fault("stored-conversation", place)
    elif name == "store":
        yield Fault("store", place, remove)
    elif name in known or (name in _FORMAT_FIELDS and any(each.pointer.startswith(place) for each in layout.formats)):
        if name in known and name not in ("model", "messages", "input"):
            yield Fault("refused-field", place, remove, name=name)
    elif len(body) < 200 and (near := difflib.get_close_matches(name[:50], set(known) - body.keys(), 1, 0.85)):
        yield Fault("misspelt-field", place, partial(_move, body, name, near[0]), name=name, own=near[0])
    else:
        yield Fault("unknown-field", place, remove, name=name)


def _move(body: dict[str, Any], old: str, new: str) -> None:
    value = body.get(old)
    if isinstance(value, str) and new in ("messages", "stop_sequences"):
        value = [{"role": "user", "content": value}] if new == "messages" else [value]
    edits.rename(body, old, new, content_text(value) if new == "instructions" else value)


def _to_system_message(layout: Layout, name: str) -> None:
    edits.add_instruction(layout, content_text(layout.body.pop(name)))


def _missing(layout: Layout) -> Iterator[Fault]:
    body, field = layout.body, layout.history_field
    if body.get("model") in (None, "") and "prompt" not in body:
        yield Fault("no-model", "/model" if "model" in body else "", partial(body.update, model=layout.target.model))
    if not body.get(field) and not (layout.endpoint == "responses" and (layout.continues_stored or "prompt" in body)):
        yield Fault("no-history", f"/{field}" if field in body else "", name=field)
    if layout.endpoint == "messages" and all(body.get(name) is None for name in _LIMITS):
        yield Fault("no-token-limit", "", partial(body.update, max_tokens=DEFAULT_MAX_TOKENS), limit=DEFAULT_MAX_TOKENS)


def _ranges(layout: Layout) -> Iterator[Fault]:
    body = layout.body
    hottest = 1 if layout.target.provider == "anthropic" else 2
    for name, most in (("temperature", hottest), ("top_p", 1)):
        if type(value := body.get(name)) in (int, float) and not 0 <= body[name] <= most:
            mend = partial(body.update, {name: min(max(body[name], 0), most)})
            yield Fault("out-of-range", f"/{name}", mend, name=name, wanted=f"from 0 to {most}")
    for name in _LIMITS:
        least = 16 if name == "max_output_tokens" and layout.target.provider == "openai" else 1
        if type(value := body.get(name)) is int and value < least:
            mend = partial(body.update, {name: DEFAULT_MAX_TOKENS if value < 1 else least})
            yield Fault("out-of-range", f"/{name}", mend, name=name, wanted=f"at least {least}")
        elif type(value) is int:
            yield Fault("token-limit-too-high", f"/{name}", name=name)
    budget, limit = as_count(as_object(body.get("thinking")).get("budget_tokens")), as_count(body.get("max_tokens"))
    if budget and limit and limit <= budget:
        yield Fault("thinking-budget", "/max_tokens", partial(body.update, max_tokens=budget + limit), budget=budget)


def _combinations(layout: Layout) -> Iterator[Fault]:
    body = layout.body
    if body.get("stream_options") is not None and not body.get("stream") and layout.endpoint == "chat":
        yield Fault(
            "needs-another",
            "/stream_options",
            partial(body.pop, "stream_options"),
            name="stream_options",
            other="stream",
        )
    for name in ("tool_choice", "parallel_tool_calls"):
        is_forcing = name == "tool_choice" and body.get(name) not in ("auto", "none")
        if body.get(name) is not None and not body.get("tools") and (layout.endpoint == "chat" or is_forcing):
            yield Fault("needs-another", f"/{name}", partial(body.pop, name), name=name, other="tools")
