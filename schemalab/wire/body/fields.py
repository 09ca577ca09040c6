"""Checks of the names and types of a body's fields."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from schemalab.text import pointer
from schemalab.wire.body import edits, fault
from schemalab.wire.body.fault import Fault, ValueType, type_faults
from schemalab.wire.body.layout import Layout
from schemalab.wire.body.translation import foreign_history, foreign_outputs, history_translation
from schemalab.wire.shapes import as_object, prompt_text

SYSTEM_PROMPT = "the system prompt"  # in `Fields.homes`, for a format that has no field of text for it
_MOST_FIELDS_TO_RESPELL = 200
_MOST_SLIPS = 2


def typed(*groups: tuple[str, ValueType]) -> dict[str, ValueType]:
    return {name: wanted for names, wanted in groups for name in names.split()}


USUAL_TYPES = typed(
    ("model", fault.STRING),
    ("messages tools", fault.ARRAY),
    ("input system instructions", fault.STRING_OR_ARRAY),
    ("stream parallel_tool_calls store", fault.BOOLEAN),
    ("temperature top_p presence_penalty frequency_penalty", fault.NUMBER),
    ("max_tokens max_completion_tokens max_output_tokens n seed top_k", fault.INTEGER),
    ("text output_config stream_options thinking metadata options", fault.OBJECT),
    ("tool_choice", fault.STRING_OR_OBJECT),
)


@dataclass(frozen=True)
class Fields:
    """The fields of one object of a body."""

    names: str  # separated by white space
    homes: Mapping[str, str] = field(default_factory=dict)  # a name that belongs elsewhere -> the pointer to use
    types: Mapping[str, ValueType] = field(default_factory=lambda: USUAL_TYPES)
    place: str = ""


def field_faults(layout: Layout, fields: Fields) -> Iterator[Fault]:
    holder, place = as_object(layout.get(fields.place)), layout.spelt(fields.place)
    known = {layout.key_in(holder, name): name for name in fields.names.split()}
    outputs = [*layout.outputs, *(found for _, found in foreign_outputs(layout))]
    origin = None if place else foreign_history(layout)
    for key in holder:
        at, remove = pointer.child(place, key), partial(holder.pop, key, None)
        if key in fields.homes:
            yield _foreign_field(layout, holder, at, fields.homes[key])
        elif origin and key == origin.turns_key:
            mend = history_translation(layout, origin)
            yield Fault("foreign-history-field", at, mend, name=key, own=f"`{layout.turns_key}`")
        elif key in known:
            if key not in ("model", layout.turns_key):
                yield Fault("refused-field", at, remove, name=key)
        elif any(pointer.is_within(found.pointer, at) for found in outputs):
            continue
        elif near := _nearest(key, known.keys() - holder.keys(), holder):
            yield Fault("misspelt-field", at, partial(edits.rename, holder, key, near, holder[key]), name=key, own=near)
        else:
            yield Fault("unknown-field", at, remove, name=key)
        if (key in known or key in fields.homes) and (wanted := fields.types.get(known.get(key, key))):
            yield from type_faults(holder, key, place, wanted)


def model_faults(layout: Layout) -> Iterator[Fault]:
    """For a format that names the model in the body."""
    body = layout.body
    if body.get("model") in (None, ""):
        yield Fault("no-model", "/model" if "model" in body else "", partial(body.update, model=layout.target.model))


def history_faults(layout: Layout, fields: Fields) -> Iterator[Fault]:
    body = layout.body
    keys = [layout.turns_key, *(key for key, home in fields.homes.items() if home == layout.turns_place)]
    key = next((key for key in keys if key in body), "")
    if not body.get(key) and not foreign_history(layout):
        yield Fault("no-history", key and f"/{key}", name=key or layout.turns_key)


def dotted(place: str) -> str:
    return place[1:].replace("/", ".")


def _nearest(key: str, unused: set[str], holder: dict[str, Any]) -> str:
    """A slip of a letter or two. A name that only starts like a known one is likelier to be a new field."""
    is_affordable = len(holder) < _MOST_FIELDS_TO_RESPELL
    near = "".join(difflib.get_close_matches(key[:50], unused, 1, 0.85)) if is_affordable else ""
    if not near:
        return ""
    from rapidfuzz.distance import OSA

    return near if OSA.distance(near, key, processor=_letters) <= _MOST_SLIPS else ""


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _foreign_field(layout: Layout, holder: dict[str, Any], place: str, home: str) -> Fault:
    key = pointer.last(place)
    if home == SYSTEM_PROMPT:
        mend = partial(_to_system_prompt, layout, holder, key)
        return Fault("foreign-field", place, mend, name=key, own=SYSTEM_PROMPT)
    rule = "foreign-history-field" if home == layout.turns_place else "foreign-field"
    return Fault(rule, place, partial(_move, layout, holder, key, home), name=key, own=f"`{dotted(home)}`")


def _move(layout: Layout, holder: dict[str, Any], key: str, home: str) -> None:
    value = holder.get(key)
    if key == "system":
        value = prompt_text(value)
    elif isinstance(value, str) and home == layout.turns_place:
        value = [{"role": "user", "content": value}]
    elif isinstance(value, str) and key == "stop":
        value = [value]
    edits.move(layout, holder, key, home, value)


def _to_system_prompt(layout: Layout, holder: dict[str, Any], key: str) -> None:
    layout.add_instruction(prompt_text(holder.pop(key)))
