"""Tool lists as people write them: in any format's spelling, or as an MCP `tools/list` result.

The spellings stand together because every format takes a list in any of them, and a list may mix them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.tools import Spelling, Tool
from schemalab.schema.naming import field_name
from schemalab.schema.openapi_subset import as_json_schema, has_capital_types
from schemalab.text import pointer
from schemalab.text.document import Document, DocumentError

_DECLARATION_LISTS = ("functionDeclarations", "function_declarations")
_DECLARED_SCHEMA_KEYS = ("parametersJsonSchema", "parameters_json_schema")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", *_DECLARED_SCHEMA_KEYS)
_LISTS_OF_SERVERS = ("mcpServers", "mcp_servers")
_CONVERSE_ENTRIES = ("toolSpec", "systemTool", "cachePoint")
_LIST_PLACES = ("/tools", "/result/tools", "/toolConfig/tools")


def read_tool(entry: dict[str, Any], place: str = "") -> Tool:
    if isinstance(entry.get("toolSpec"), dict):
        return _tool_spec(entry, place)
    if _is_named_by_its_key(entry):
        name = next(iter(entry))
        spelling: Spelling = "converse" if name in _CONVERSE_ENTRIES else "gemini"
        return Tool(name, None, None, None, spelling, entry, True, place, place, place)
    kind = entry.get("type")
    if isinstance(entry.get("function"), dict):
        tool = _tool(entry, place, entry["function"], f"{place}/function")
        return replace(tool, spelling="chat") if _schema_key(entry["function"]) in (None, "parameters") else tool
    tool, schema_key = _tool(entry, place, entry, place), _schema_key(entry)
    # A provider's own tool may have `parameters` too, as a router's settings or a tool search's query.
    if isinstance(kind, str) and (":" in kind or (kind not in ("function", "object") and "name" not in entry)):
        return replace(tool, parameters=None, schema_pointer=place, built_in=True)
    if kind == "function":
        return replace(tool, spelling="responses") if schema_key in (None, "parameters") else tool
    if schema_key == "input_schema":
        return replace(tool, spelling="messages")
    if schema_key in _DECLARED_SCHEMA_KEYS or (schema_key == "parameters" and has_capital_types(tool.parameters)):
        return _declaration(entry, place)
    return replace(tool, built_in=schema_key is None and isinstance(kind, str))


def _tool(entry: dict[str, Any], place: str, fields: dict[str, Any], inner: str) -> Tool:
    """`fields`, at `inner`, is the object in the entry that holds the name and the schema."""
    name, description, strict = fields.get("name"), fields.get("description"), fields.get("strict")
    schema_key = _schema_key(fields)
    return Tool(
        name=name if isinstance(name, str) else "",
        description=description if isinstance(description, str) else None,
        parameters=fields[schema_key] if schema_key else None,
        strict=strict if isinstance(strict, bool) else None,
        written=entry,
        pointer=place,
        name_pointer=f"{inner}/name",
        schema_pointer=f"{inner}/{schema_key}" if schema_key else inner,
    )


def _tool_spec(entry: dict[str, Any], place: str) -> Tool:
    tool = replace(_tool(entry, place, entry["toolSpec"], f"{place}/toolSpec"), spelling="converse")
    if isinstance(tool.parameters, dict) and "json" in tool.parameters:
        return replace(tool, parameters=tool.parameters["json"], schema_pointer=f"{tool.schema_pointer}/json")
    return tool


def _declaration(entry: dict[str, Any], place: str) -> Tool:
    tool = replace(_tool(entry, place, entry, place), spelling="gemini")
    if "parameters" not in entry:
        return tool
    return replace(tool, parameters=as_json_schema(tool.parameters), dialect="openapi")


def _schema_key(fields: dict[str, Any]) -> str | None:
    return next((key for key in _SCHEMA_KEYS if key in fields), None)


def _is_named_by_its_key(entry: dict[str, Any]) -> bool:
    """As {"googleSearch": {}} is."""
    is_function = entry.keys() & {"function", "type", "name", *_SCHEMA_KEYS}
    named = [isinstance(value, dict) or key in _LISTS_OF_SERVERS for key, value in entry.items() if value is not None]
    return bool(named) and not is_function and all(named)


def read_entries(entries: Any, place: str = "") -> tuple[Tool, ...]:
    """From a list or a lone entry, however wrong. An entry that holds declarations gives a tool for each."""
    return tuple(tool for at, entry in _entries(entries, place) for tool in _tools_of(entry, at))


def _entries(entries: Any, place: str) -> list[tuple[str, dict[str, Any]]]:
    if isinstance(entries, list):
        return [(f"{place}/{index}", entry) for index, entry in enumerate(entries) if isinstance(entry, dict)]
    return [(place, entries)] if isinstance(entries, dict) and entries else []


def _tools_of(entry: dict[str, Any], place: str) -> Iterator[Tool]:
    others = {key: value for key, value in entry.items() if key not in _DECLARATION_LISTS}
    for key in _DECLARATION_LISTS:
        yield from (_declaration(each, at) for at, each in _entries(entry.get(key), f"{place}/{key}"))
    if len(others) == len(entry):
        yield read_tool(entry, place)
    elif others:
        yield read_tool(others, place)


def as_written(tools: Iterable[Tool]) -> list[Any]:
    """A list that reads as these tools again. Declarations go back into their holder, which tells their dialect."""
    entries: list[Any] = []
    declarations: list[Any] = []
    for tool in tools:
        is_declaration = tool.spelling == "gemini" and not tool.built_in
        if is_declaration and not declarations:
            entries.append({_DECLARATION_LISTS[0]: declarations})
        (declarations if is_declaration else entries).append(tool.written)
    return entries


def field_among(tools: Iterable[Tool], place: str) -> str:
    """Such as `order.lines[]`, after the name of the tool that the place lies in, if any."""
    for tool in tools:
        if pointer.is_within(place, tool.pointer):
            return field_name(place.removeprefix(tool.schema_pointer), tool.name)
    return field_name(place)


def find_tools(value: Any) -> tuple[str, Any] | None:
    """(pointer, list or lone tool) where `value` holds tools; None where it looks like a schema instead."""
    if isinstance(value, list):
        return "", value
    if not isinstance(value, dict):
        return None
    for place in _LIST_PLACES:
        with suppress(LookupError):
            if isinstance(found := pointer.lookup(value, place), list) or _is_holder(found):
                return place, found
    named = isinstance(value.get("name"), str) and "properties" not in value
    has_schema = named and any(isinstance(value.get(key), dict) for key in _SCHEMA_KEYS)
    return ("", value) if value.get("type") == "function" or has_schema or _is_holder(value) else None


def _is_holder(value: Any) -> bool:
    return isinstance(value, dict) and any(key in value for key in ("toolSpec", *_DECLARATION_LISTS))


def read_tools(document: Document) -> tuple[Tool, ...]:
    """Raises DocumentError where the document holds no tools."""
    found = find_tools(document.value)
    if found is None:
        raise DocumentError('expected a list of tools, such as [{"name": ..., "parameters": {...}}]', document.line(""))
    place, entries = found
    for index, entry in enumerate(entries if isinstance(entries, list) else ()):
        if not isinstance(entry, dict):
            raise DocumentError("a tool is an object with a name and a schema", document.line(f"{place}/{index}"))
    return read_entries(entries, place)
