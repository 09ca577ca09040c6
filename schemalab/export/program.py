"""What exported code has to do for a request, in no language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemalab import wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.tools import Tool, read_tool
from schemalab.importers.imported import Names
from schemalab.text import pointer

_SCHEMA_PLACES = {
    "chat": ("/response_format/json_schema/schema", "/response_format/schema"),
    "responses": ("/text/format/schema", "/text/format/json_schema/schema"),
    "messages": ("/output_config/format/schema", "/output_format/schema"),
}


class Schema(NamedTuple):
    """Code points at a schema inside the body, by `path`, so that there is one copy to edit."""

    path: list[str | int]
    value: Any


class Stub(NamedTuple):
    name: str
    identifier: str
    schema: Schema
    result: str | None


_ANY_OBJECT = Schema([], {"type": "object"})


@dataclass(frozen=True)
class Program:
    body: dict[str, Any]
    endpoint: Endpoint
    stream: bool
    answer: Schema | None  # None for prose
    answer_tool: str
    tools: list[Stub]
    looping: bool
    forced: bool  # whether a call to one of `tools` is forced
    history: str  # the field that holds the conversation


def program_for(
    body: dict[str, Any], endpoint: Endpoint, loop: bool, results: Mapping[str, str], answer_tool: str
) -> Program:
    task = wire.read_request(wire.Request(endpoint, body))
    entries = enumerate(body["tools"] if isinstance(body.get("tools"), list) else [])
    read = (read_tool(entry, f"/tools/{index}") for index, entry in entries if isinstance(entry, dict))
    tools = {tool.name: tool for tool in read if not tool.built_in}
    carrier = tools.pop(answer_tool, None) if answer_tool else None
    answer = _tool_schema(carrier) if carrier else None
    if answer is None and task.output.mode != "text":
        answer = next(filter(None, (_schema_at(body, place) for place in _SCHEMA_PLACES[endpoint])), _ANY_OBJECT)
    names = Names()
    stubs = [
        Stub(name, names.take(f"run_{re.sub(r'[^A-Za-z0-9]', '_', name)}"), _tool_schema(tool), results.get(name))
        for name, tool in tools.items()
    ]
    choice = task.tool_choice
    return Program(
        body=body,
        endpoint=endpoint,
        stream=task.settings.stream,
        answer=answer,
        answer_tool=answer_tool if carrier else "",
        tools=stubs,
        looping=loop and bool(stubs),
        forced=bool(stubs and choice and choice.is_forced and not (carrier and choice.name == answer_tool)),
        history="input" if endpoint == "responses" else "messages",
    )


def _tool_schema(tool: Tool) -> Schema:
    if tool.parameters is None:
        return _ANY_OBJECT
    return Schema([int(key) if key.isdigit() else key for key in pointer.split(tool.schema_pointer)], tool.parameters)


def _schema_at(body: dict[str, Any], place: str) -> Schema | None:
    try:
        return Schema([*pointer.split(place)], pointer.lookup(body, place))
    except LookupError:
        return None
