"""The schemas that a document holds: itself, one part of it, or those of its tools."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.tools import Tool
from schemalab.doctor.facts import Situation
from schemalab.doctor.finding import Role
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.schema.openapi_subset import Dialect, has_capital_types, keyword_for, respelt
from schemalab.text import pointer
from schemalab.text.document import Document
from schemalab.wire.tools import find_tools, read_tools


class Subject(Struct, frozen=True):
    schema: Any
    pointer: str
    role: Role
    strict: bool | None
    tool: str = ""
    dialect: Dialect = "json-schema"  # that it is written in
    written: Any = None  # where that may differ from `schema`

    @staticmethod
    def of(tool: Tool, strict: bool | None) -> "Subject":
        """A tool's own `strict` wins."""
        strict = strict if tool.strict is None else tool.strict
        is_respelt = tool.dialect != "json-schema"
        written = pointer.lookup(tool.written, tool.schema_pointer.removeprefix(tool.pointer)) if is_respelt else None
        return Subject(tool.parameters, tool.schema_pointer, "tool", strict, tool.name, tool.dialect, written)

    def read_by(self, target: Target) -> "Subject":
        """A format that has the dialect gets the schema as written. Any other gets `schema`, as JSON Schema."""
        if self.dialect == "json-schema":
            return self
        if self.dialect in wire.FORMATS[target.endpoint].layout.dialects:
            return replace(self, schema=respelt(self.written))
        return replace(self, dialect="json-schema")

    def situation(self, target: Target) -> Situation:
        return Situation.of(target, self.role, self.strict, self.dialect)

    def written_pointer(self, place: str) -> str:
        """From a pointer that leads into `schema`, the nearest one that leads into the document."""
        if self.written is None or self.written is self.schema or not pointer.is_within(place, self.pointer):
            return place
        value, found = self.written, self.pointer
        for step in pointer.split(place.removeprefix(self.pointer)):
            keys = value if isinstance(value, dict) and step not in value else ()
            key = pointer.child("", next((key for key in keys if keyword_for(key) == step), step))
            try:
                value, found = pointer.lookup(value, key), found + key
            except LookupError:
                break
        return found


def tools_in(document: Document, role: Role | None, at: str = "") -> tuple[Tool, ...] | None:
    """The document's tools, unless it is to be read as one schema."""
    if at or role == "output" or not find_tools(document.value):
        return None
    tools = read_tools(document)
    is_bare_list = role is None and isinstance(document.value, list)  # else the user or the holder says what it is
    is_data = all(not tool.is_evident if is_bare_list else tool.is_data for tool in tools)
    return None if tools and is_data else tools


def subjects(document: Document, role: Role | None, strict: bool | None, at: str = "") -> list[Subject]:
    if (tools := tools_in(document, role, at)) is not None:
        return [Subject.of(tool, strict) for tool in tools if tool.parameters is not None]
    try:
        schema = pointer.lookup(document.value, at)
    except LookupError:
        raise SchemaLabError(f"There is nothing at {at}.") from None
    dialect: Dialect = "openapi" if has_capital_types(schema) else "json-schema"
    return [Subject(schema, at, role or "output", strict, dialect=dialect, written=schema)]


def replaced(value: Any, changes: dict[str, Any]) -> Any:
    """A copy of `value` with the given value at each pointer. What does not change is shared."""
    if "" in changes:
        return changes[""]
    below: dict[str, dict[str, Any]] = {}
    for place, change in changes.items():
        first, slash, rest = place[1:].partition("/")
        below.setdefault(pointer.unescape(first), {})[slash + rest] = change
    if isinstance(value, list):
        return [replaced(item, below[str(index)]) if str(index) in below else item for index, item in enumerate(value)]
    return value | {key: replaced(value[key], inner) for key, inner in below.items()} if below else value
