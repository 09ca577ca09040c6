"""Tool lists as people write them: any of the three spellings, or an MCP `tools/list` result."""

from typing import Any, Literal

from msgspec import Struct

from schemalab.text.document import Document, DocumentError

Spelling = Literal["chat", "responses", "messages", "other"]

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")
_BARE_TOOL_KEYS = frozenset({"name", "title", "description", "strict", "annotations", "cache_control", "outputSchema"})


class Tool(Struct, frozen=True):
    """One tool. The pointers lead into the value that it was read from."""

    name: str
    description: str | None = None
    parameters: Any = None  # None where the tool has no schema
    strict: bool | None = None
    spelling: Spelling = "other"
    written: Any = None  # sent as it is to the endpoint of its spelling
    built_in: bool = False  # run by the provider, like web search
    pointer: str = ""
    name_pointer: str = ""
    schema_pointer: str = ""

    @property
    def is_data(self) -> bool:
        """Whether it is some other record that happens to stand in a list: no schema, and fields that no tool has."""
        is_bare = self.parameters is None and self.spelling == "other" and not self.built_in
        return is_bare and not _BARE_TOOL_KEYS.issuperset(self.written or ())


def read_tool(entry: dict[str, Any], place: str = "") -> Tool:
    nested = isinstance(entry.get("function"), dict)
    fields, inner = (entry["function"], f"{place}/function") if nested else (entry, place)
    schema_key = next((key for key in _SCHEMA_KEYS if key in fields), None)
    kind = entry.get("type")
    if isinstance(kind, str) and ":" in kind:  # a router's own tool, whose `parameters` are settings
        schema_key = None
    spelling: Spelling = "other"
    if nested and schema_key in (None, "parameters"):
        spelling = "chat"
    elif not nested and kind == "function" and schema_key in (None, "parameters"):
        spelling = "responses"
    elif not nested and kind != "function" and schema_key == "input_schema":
        spelling = "messages"
    name, description, strict = fields.get("name"), fields.get("description"), fields.get("strict")
    return Tool(
        name=name if isinstance(name, str) else "",
        description=description if isinstance(description, str) else None,
        parameters=fields[schema_key] if schema_key else None,
        strict=strict if isinstance(strict, bool) else None,
        spelling=spelling,
        written=entry,
        built_in=not nested and schema_key is None and isinstance(kind, str) and kind != "function",
        pointer=place,
        name_pointer=f"{inner}/name",
        schema_pointer=f"{inner}/{schema_key}" if schema_key else inner,
    )


def find_tools(value: Any) -> tuple[str, Any] | None:
    """(pointer, list or lone tool) where `value` holds tools; None where it looks like a schema instead."""
    if isinstance(value, list):
        return "", value
    if not isinstance(value, dict):
        return None
    if isinstance(value.get("tools"), list):
        return "/tools", value["tools"]
    if isinstance(result := value.get("result"), dict) and isinstance(result.get("tools"), list):
        return "/result/tools", result["tools"]
    named = isinstance(value.get("name"), str) and "properties" not in value
    if value.get("type") == "function" or (named and any(isinstance(value.get(key), dict) for key in _SCHEMA_KEYS)):
        return "", value
    return None


def read_tools(document: Document) -> tuple[Tool, ...]:
    """Raises DocumentError where the document holds no tools."""
    found = find_tools(document.value)
    if found is None:
        raise DocumentError('expected a list of tools, such as [{"name": ..., "parameters": {...}}]', document.line(""))
    place, entries = found
    if isinstance(entries, dict):
        return (read_tool(entries, place),)
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict):
            raise DocumentError("a tool is an object with a name and a schema", document.line(f"{place}/{index}"))
    return tuple(read_tool(entry, f"{place}/{index}") for index, entry in enumerate(entries))
