"""The schemas that a document holds: itself, one part of it, or those of its tools."""

from typing import Any

from msgspec import Struct

from schemalab.conversation.tools import Tool, find_tools, read_tools
from schemalab.doctor.finding import Role
from schemalab.errors import SchemaLabError
from schemalab.text import pointer
from schemalab.text.document import Document


class Subject(Struct, frozen=True):
    schema: Any
    pointer: str
    role: Role
    strict: bool | None
    tool: str = ""

    @staticmethod
    def of(tool: Tool, strict: bool | None) -> "Subject":
        """A tool's own `strict` wins."""
        strict = strict if tool.strict is None else tool.strict
        return Subject(tool.parameters, tool.schema_pointer, "tool", strict, tool.name)


def tools_in(document: Document, role: Role | None, at: str = "") -> tuple[Tool, ...] | None:
    """The document's tools, unless it is to be read as one schema."""
    if at or role == "output" or not find_tools(document.value):
        return None
    tools = read_tools(document)
    return None if tools and all(tool.is_data for tool in tools) else tools


def subjects(document: Document, role: Role | None, strict: bool | None, at: str = "") -> list[Subject]:
    if (tools := tools_in(document, role, at)) is not None:
        return [Subject.of(tool, strict) for tool in tools if tool.parameters is not None]
    try:
        return [Subject(pointer.lookup(document.value, at), at, role or "output", strict)]
    except LookupError:
        raise SchemaLabError(f"There is nothing at {at}.") from None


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
