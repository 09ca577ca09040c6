"""Tells what kind of text holds the tools, and reads a plain tool list."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from schemalab.conversation.tools import Tool
from schemalab.importers.imported import Imported, collect
from schemalab.importers.openapi import read_openapi
from schemalab.importers.python import has_tool_functions, read_python
from schemalab.importers.sources import NoSchema, language_of, read_schema
from schemalab.schema.recognise import why_no_schema
from schemalab.text.document import Document, DocumentError, Source, parse
from schemalab.wire.tools import find_tools, read_tools

_FUNCTION = re.compile(r"^\ufeff?[ \t]*(?:async[ \t]+)?def[ \t]+\w", re.MULTILINE)
_OPENAPI = re.compile(r"""^\ufeff?(?:openapi|swagger):|"(?:openapi|swagger)"\s*:\s*"\d""", re.MULTILINE)


def tools_from(text: str, name: str = "") -> Imported:
    """Tools from an MCP `tools/list` result, OpenAPI or source code. `name` is the file's. Raises DocumentError."""
    # An OpenAPI document may quote Python as a sample.
    is_python = name.lower().endswith((".py", ".pyi")) or (_FUNCTION.search(text) and not _OPENAPI.search(text))
    if language_of(text, name) and not (is_python and has_tool_functions(text)):
        with contextlib.suppress(NoSchema):
            if isinstance(source := read_schema(text, name), Source):
                return _read_model(source)
    if is_python:
        return read_python(text)
    document = parse(text, name=name)
    value = document.value
    if isinstance(value, dict) and value.keys() & {"openapi", "swagger"}:
        return read_openapi(document)
    if isinstance(value, dict) and "jsonrpc" in str(value.get("data"))[:200]:  # an event, as MCP over HTTP sends it
        document = Document.of(value["data"])
    if find_tools(document.value) is None:
        cause = "expected an MCP tools/list result, an OpenAPI document, or Python functions that start with def"
        raise DocumentError(cause, document.line(""))
    return _read_list(document)


def _read_model(source: Source) -> Imported:
    """One tool, whose arguments are the fields of the root."""
    if not isinstance(source.value, dict) or source.value.get("type") != "object":
        raise DocumentError(f"a tool's arguments are an object, which {source.root} is not", source.line(""))
    notes = [f"{each.field} is read without {each.what}." for each in source.unknowns]
    parameters = {key: value for key, value in source.value.items() if key not in ("description", "$schema")}
    return collect(f"{source.syntax} source", [(source.root, source.value.get("description", ""), parameters)], notes)


def _read_list(document: Document) -> Imported:
    tools, notes = read_tools(document), []
    is_mcp = any("inputSchema" in tool.written for tool in tools)
    if isinstance(document.value, dict):
        result = document.value.get("result", document.value)
        if isinstance(result, dict) and result.get("nextCursor"):
            notes.append("This is one page of the server's tools: nextCursor says that there are more.")
    return collect("an MCP tool list" if is_mcp else "a tool list", _listed(tools, document, notes), notes)


def _listed(tools: tuple[Tool, ...], document: Document, notes: list[str]) -> Iterator[tuple[str, str, Any]]:
    for tool in tools:
        if tool.built_in:
            notes.append(f"{tool.name or tool.written['type']} is left out: it is a provider's built-in tool.")
            continue
        if not tool.name:
            raise DocumentError("this tool has no name", document.line(tool.name_pointer))
        if tool.is_data:
            raise DocumentError(
                "this is not a tool: it has no schema, and fields that no tool has", document.line(tool.pointer)
            )
        if reason := tool.parameters is not None and why_no_schema(tool.parameters):
            raise DocumentError(
                f"a tool's schema must be a JSON Schema: {reason.cause}", document.line(tool.schema_pointer)
            )
        if not tool.parameters:
            notes.append(f"{tool.name} has no schema, so it takes no arguments.")
        if tool.written.keys() & {"outputSchema", "annotations"}:
            notes.append("Output schemas and annotations are left out: a model does not receive them.")
        if tool.strict:
            notes.append("strict is left out; paste the list into the editor to keep it as written.")
        yield tool.name, tool.description or "", tool.parameters or {"type": "object", "properties": {}}
