"""Reads the ways in which errors spell a location, into pointers of the request."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import unquote

from schemalab import providers
from schemalab.conversation.tools import Tool
from schemalab.doctor.request.error_text import ProviderError
from schemalab.schema.openapi_subset import camel_case
from schemalab.schema.refs import References
from schemalab.schema.walk import DEFINITIONS
from schemalab.text import pointer
from schemalab.wire import Layout
from schemalab.wire.shapes import as_object

_JSON_PATH = re.compile(r"(?<![\w'])\$((?:\.[^\s.\[`]+|\[[^\]]*\])+)")
_MEMBER_IN_WORDS = re.compile(r"(?i)\b(message|tool)(?: #?|[\w' ]{0,40}? (?:index|position):? )(\d{1,6})\b")
_REQUEST_PATH = re.compile(
    r"(?<![\w.\[/$-])(?:body\.|[A-Za-z]{1,40}Request\.)?([a-z][a-zA-Z_]*)((?:\.?\[\d+\]|\.[\w$-]+)*)"
)
_STEP = re.compile(r"""\[["']?([^\]]*?)["']?\]|([^.\[\]]+)""")
_SCHEMA_FIELDS = ("parameters", "input_schema", "schema")


@dataclass(frozen=True)
class Place:
    """An inexact place is a whole tool or schema, somewhere in which the fault lies."""

    pointer: str
    exact: bool = True
    is_hint: bool = False  # from the envelope's `param`, which some servers fill in carelessly


def places_in(error: ProviderError, layout: Layout) -> list[Place]:
    """Likeliest first. One spelling can mean several places, as OpenAI's `()` does."""
    message, reader = error.message, _Reader(layout)
    places = list(reader.protobuf_places(message))
    if not places:
        hints = [replace(place, is_hint=True) for place in reader.request_places(f"'{error.param}'")]
        outer = list(reader.request_places(message)) or hints
        named = reader.named_schemas(message)
        in_outer = [root for root in named or reader.roots if any(pointer.is_within(root, at.pointer) for at in outer)]
        roots = in_outer or named or reader.roots
        places = list(reader.inner_places(message, roots)) or [Place(root, False) for root in named and roots] or outer
    return list(dict.fromkeys(places))


def tool_named_in(message: str) -> str:
    return owner[2] if (owner := _first("owner", message)) and owner[1] == "function" else ""


def _spelt(way: str, message: str) -> Iterator[re.Match[str]]:
    """`way` is a field of `providers.Places`."""
    for pattern in filter(None, (getattr(each.signs.places, way) for each in providers.everyone())):
        yield from re.finditer(pattern, message)


def _first(way: str, message: str) -> re.Match[str] | None:
    return next(_spelt(way, message), None)


class _Reader:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.outputs = layout.output_pointers
        self.roots = layout.schema_pointers

    def named_schemas(self, message: str) -> list[str]:
        """OpenAI names the function, and calls the format `response_format` on responses too."""
        if not (owner := _first("owner", message)):
            return []
        by_name = [tool.schema_pointer for tool in self.layout.tools if tool.name == owner[2]]
        return by_name if owner[1] == "function" else self.outputs

    def request_places(self, message: str) -> Iterator[Place]:
        """`tools[0].function.name`, `messages.2.content.0` and the like. A lone word counts only if it is quoted."""
        for fragment in _spelt("in_body", message):
            if place := _descend(self.layout.body, "", [*pointer.split(fragment[1]), *filter(None, [fragment[2]])])[0]:
                yield Place(place)
        for member in _MEMBER_IN_WORDS.finditer(message):
            is_tool = member[1].lower() == "tool" and not re.search("(?i)call|message|result", member[0])
            place = f"{self.layout.tools_place if is_tool else self.layout.turns_place}/{int(member[2])}"
            if self.layout.get(place) is not None:
                yield Place(place, exact=not is_tool)
        for path in _REQUEST_PATH.finditer(message):
            field, steps = path[1], _steps(path[2])
            before, after = message[: path.start()][-12:], message[path.end() : path.end() + 1]
            is_marked = (after == ":" and not before.strip()) or (after == "'" and before.endswith(("d '", ": '")))
            if not (steps or is_marked or message == f"'{field}'"):
                continue
            if field in ("response_format", "output_config", "output_format", "text") and "schema" in steps:
                if self.outputs:
                    yield self._in_schema(self.outputs[0], steps[steps.index("schema") + 1 :])
            elif field == "tools" and steps:
                at = f"{self.layout.tools_place}/{steps[0]}"
                yield from (self._in_tool(tool, steps[1:]) for tool in self.layout.tools if tool.pointer == at)
            elif (field := field if field in self.layout.body else camel_case(field)) in self.layout.body:
                descents = (_descend(self.layout.body, "", [field, *each]) for each in self._numberings(field, steps))
                place, left = min(descents, key=lambda descent: len(descent[1]))
                if not (left and place.count("/") == 1):
                    is_exact = place.count("/") > 1 or not isinstance(self.layout.body[field], dict | list)
                    yield Place(place, is_exact)

    def _numberings(self, field: str, steps: list[str]) -> Iterator[list[str]]:
        """A gateway that takes the system messages out counts the turns without them."""
        yield steps
        if field == self.layout.turns_key and steps and steps[0].isdecimal():
            kept = [index for index, turn in enumerate(self.layout.turns) if as_object(turn).get("role") != "system"]
            yield from ([str(index), *steps[1:]] for index in kept[int(steps[0][:9]) :][:1])

    def protobuf_places(self, message: str) -> Iterator[Place]:
        for path in _spelt("declaration", message):
            steps = _steps(path[3])
            if path[2] is None:
                yield from (self._in_schema(root, steps, exact=True) for root in self.outputs)
                continue
            # A gateway makes all the functions declarations of `tools[0]`, or each a tool of its own.
            functions = [tool for tool in self.layout.tools if not tool.built_in]
            own = [tool for tool in functions if tool.pointer.startswith(f"{self.layout.tools_place}/{path[1]}/")]
            for tool in (own or functions[int((path[1] or "0")[:9]) :] or functions)[int(path[2][:9]) :][:1]:
                if steps[:1] in (["parameters"], ["parameters_json_schema"]):
                    yield self._in_schema(tool.schema_pointer, steps[1:], exact=True)
                else:
                    yield self._in_tool(tool, steps)

    def inner_places(self, message: str, roots: list[str]) -> Iterator[Place]:
        """A path inside a schema, tried on each of `roots` and, as OpenAI counts from there too, their definitions."""
        steps = _inner_steps(message)
        if steps is None:
            return
        for root in roots:
            schema = pointer.lookup(self.layout.body, root)
            definitions = [
                f"/{key}{pointer.child('', name)}"
                for key in DEFINITIONS
                for name in as_object(as_object(schema).get(key))
            ]
            references = References(schema)
            for start in ("", *definitions):
                place, left = _descend(schema, start, steps, references)
                if not left:
                    yield Place(root + place)

    def _in_tool(self, tool: Tool, steps: list[str]) -> Place:
        steps = [step for at, step in enumerate(steps) if at or step not in ("custom", "function")]
        if steps and steps[0] in _SCHEMA_FIELDS:
            return self._in_schema(tool.schema_pointer, steps[1:])
        place, left = _descend(self.layout.body, pointer.parent(tool.name_pointer), steps)
        return Place(place) if steps and not left else Place(tool.pointer, exact=bool(steps))

    def _in_schema(self, root: str, steps: list[str], *, exact: bool = False) -> Place:
        schema = pointer.lookup(self.layout.body, root)
        return Place(root + _descend(schema, "", steps, References(schema))[0], exact or bool(steps))


def _inner_steps(message: str) -> list[str] | None:
    if context := _first("steps", message):
        return ["".join(step) for step in re.findall(r"""'([^']*)'|"([^"]*)"|(\d+)""", context[1])]
    if fragment := _first("fragment", message):
        return pointer.split(unquote(fragment[1]))
    if words := _first("dotted", message):
        return [] if (path := words[1]) in ("top-level", "root") else _steps(path)
    return _steps(found[1].rstrip(".,")) if (found := _JSON_PATH.search(message)) else None


def _steps(path: str) -> list[str]:
    return ["".join(step) for step in _STEP.findall(path)]


def _descend(root: Any, place: str, steps: list[str], references: References | None = None) -> tuple[str, list[str]]:
    """How far the steps lead from `place`, and those left over. With `references`, `root` is a schema."""
    value, left, hops = pointer.lookup(root, place), steps[::-1], 0
    is_map = False  # whether `value` is keyed by the author's names
    while left:
        step = left[-1]
        if references and not is_map and step == "type" and len(left) > 1 and left[-2].isdecimal():
            del left[-2:]  # OpenAI counts the members of a type list as branches
            continue
        key = _key(value, step, is_map, follows_value=left[-2:-1] == ["value"])
        if not references and len(left) > 1 and is_tag(step, value):
            left.pop()
        elif key is not None:
            is_by_position = is_map and key != step
            del left[-2 if is_by_position else -1 :]
            is_map = references is not None and not is_map and key in ("properties", *DEFINITIONS)
            place, value = pointer.child(place, key), value[key]
        elif references and hops < 64 and (target := references.resolve(as_object(value).get("$ref"), place)):
            (place, value), hops = target, hops + 1
        elif not references and as_object(value).get("type") == step:
            left.pop()  # Anthropic puts a block's type in its path
        else:
            break
    return place, left[::-1]


def is_tag(step: str, holder: Any) -> bool:
    """Whether a step with more after it is a block's type, though a field has that name too: `text.cache_control`."""
    return as_object(holder).get("type") == step and not isinstance(holder.get(step), dict | list)


def _key(value: Any, step: str, is_map: bool, follows_value: bool) -> str | int | None:
    index = int(step) if step.isdecimal() and len(step) < 9 else None
    if isinstance(value, list):
        return index if index is not None and index < len(value) else None
    if not isinstance(value, dict):
        return None
    if is_map and follows_value and index is not None:  # Gemini counts properties: properties[1].value
        return next(iter(list(value)[index:]), None)
    camel = camel_case(step)
    spellings = (step,) if is_map else (step, camel, "oneOf" if camel == "anyOf" else step)
    return next((key for key in spellings if key in value), None)
