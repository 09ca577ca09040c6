"""What reading a schema out of code needs in any language: limits, origins, and the list of unknowns."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.text import jsontext, pointer
from schemalab.text.document import DocumentError, Origin, Source, Unknown
from schemalab.text.document.model import Places, Syntax, too_deep

Schema = dict[str, Any]

ORIGIN = "\0origin"  # the key under which a schema carries its Origin while it is being built

_FENCE = re.compile(r"^```[\w+-]*[ \t]*$", re.MULTILINE)
_STEPS_IN_A_VALUE = 20_000


class Computed(SchemaLabError):
    """Only running the code would tell."""


class Budget:
    """Names that stand for names can double at every step, so work is counted as it is done."""

    def __init__(self) -> None:
        self._steps = 0
        self._value_ends = 0

    def spend(self, line: int, steps: int = 1) -> None:
        self._steps += steps
        if self._steps > limits.SOURCE_STEPS:
            raise DocumentError(f"written out, this passes the limit of {limits.SOURCE_STEPS:,} types and values", line)

    def begin_value(self) -> None:
        self._value_ends = self._steps + _STEPS_IN_A_VALUE

    def spend_on_value(self, line: int, steps: int = 1) -> None:
        """One huge constant is merely unknown; it does not spoil the rest."""
        self.spend(line, steps)
        if self._steps > self._value_ends:
            raise Computed


class Reading:
    """Collects what cannot be known, under the name of the field that is being read."""

    def __init__(self) -> None:
        self.field = ""
        self._unknowns: dict[tuple[int, str, str], Unknown] = {}

    @contextmanager
    def at(self, field: str) -> Iterator[None]:
        outer, self.field = self.field, field
        try:
            yield
        finally:
            self.field = outer

    def unknown(
        self, line: int, what: str, *, is_rule: bool = True, is_type: bool = False, stops_library: bool = False
    ) -> None:
        unknown = Unknown(line, self.field, what, is_rule, is_type, stops_library)
        self._unknowns.setdefault((line, self.field, what), unknown)

    @property
    def unknowns(self) -> tuple[Unknown, ...]:
        return tuple(self._unknowns[key] for key in sorted(self._unknowns))


def code_in(text: str) -> tuple[str, str]:
    """The text as an editor holds it, and its code. Around a Markdown answer's blocks, blanks keep every position."""
    if len(text.encode(errors="replace")) > limits.SOURCE_BYTES:
        raise DocumentError(f"larger than the limit of {limits.describe_size(limits.SOURCE_BYTES)} for source code")
    text = re.sub(r"\r\n?", "\n", jsontext.mend(text).removeprefix("\ufeff"))
    code = text.replace("\xa0", " ") if re.search(r"(?m)^ *\xa0", text) else text  # indented by a web page
    fences = list(_FENCE.finditer(code))
    if not fences or re.search(r"\"\"\"|'''|/\*|[=:(] *`", code[: fences[0].start()]):
        return text, code
    edges = [0, *(fence.start() if index % 2 else fence.end() for index, fence in enumerate(fences)), len(code)]
    pieces = (code[edges[index] : edges[index + 1]] for index in range(len(edges) - 1))
    return text, "".join(piece if index % 2 else re.sub(r".", " ", piece) for index, piece in enumerate(pieces))


@contextmanager
def within_depth() -> Iterator[None]:
    try:
        yield
    except (RecursionError, MemoryError):
        raise DocumentError("this source is nested too deeply to read") from None


def brief(code: str) -> str:
    words = " ".join(code.split())
    return f"`{words if len(words) <= 60 else words[:59] + '…'}`"


def _settled(marked: Schema) -> tuple[Schema, dict[str, Origin]]:
    """A plain copy of a schema within the limits of one, and its origins by pointer."""
    origins: dict[str, Origin] = {}
    room = limits.SCHEMA_BYTES

    def copy(value: Any, place: str, depth: int, line: int) -> Any:
        nonlocal room
        room -= len(value) + 4 if isinstance(value, str) else 8
        if room < 0:
            limit = limits.describe_size(limits.SCHEMA_BYTES)
            raise DocumentError(f"its JSON Schema would be larger than the limit of {limit}", line)
        if depth > limits.SCHEMA_DEPTH:
            raise too_deep(limits.SCHEMA_DEPTH, line)
        if isinstance(value, list):
            return [copy(item, pointer.child(place, index), depth + 1, line) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if isinstance(origin := value.get(ORIGIN), Origin):
            origins[place], line = origin, origin.span.line
        room -= sum(map(len, value)) + len(place) // 16
        return {
            key: copy(item, pointer.child(place, key), depth + 1, line) for key, item in value.items() if key != ORIGIN
        }

    return copy(marked, "", 1, 1), origins


def source_from(
    text: str, syntax: Syntax, marked: Schema, root: Origin, roots: tuple[str, ...], unknowns: tuple[Unknown, ...]
) -> Source:
    schema, origins = _settled({ORIGIN: root} | marked)
    places = Places({place: origin.span.line for place, origin in origins.items()})
    return Source(
        text, schema, syntax, lambda: places, False, root=root.field, roots=roots, origins=origins, unknowns=unknowns
    )


def with_root_on_top(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """The root's definition stands at the top, unless something refers to it."""
    name = definition_name(schema)
    if list(schema) == ["$ref"] and name in definitions and name not in _used(definitions[name], definitions):
        schema = definitions[name]
    used = _used(schema, definitions)
    return schema | ({"$defs": used} if used else {})


def _used(schema: Schema, definitions: Mapping[str, Schema]) -> dict[str, Schema]:
    """Those that `schema` reaches, in their own order."""
    used: set[str] = set()
    pending: list[Any] = [schema]
    seen: set[int] = set()
    for value in pending:
        if not isinstance(value, dict | list) or id(value) in seen:
            continue
        seen.add(id(value))
        pending += value.values() if isinstance(value, dict) else value
        if isinstance(value, dict) and (name := definition_name(value)) in definitions:
            used.add(name)
            pending.append(definitions[name])
    return {name: definition for name, definition in definitions.items() if name in used}


def reference_to(name: str) -> Schema:
    return {"$ref": pointer.child("#/$defs", name)}


def definition_name(schema: Schema) -> str:
    reference = schema.get("$ref")
    return pointer.last(reference) if isinstance(reference, str) else ""


def json_type(value: Any) -> str:
    names = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
    return names.get(type(value), "null")
