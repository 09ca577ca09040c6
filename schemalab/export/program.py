"""What exported code has to do for a request, in no language."""

import re
from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemalab import providers, wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.tools import Tool
from schemalab.importers.imported import Names
from schemalab.schema.dialects import in_newest_draft, subschemas
from schemalab.session.fixing import Original
from schemalab.text import pointer


class Schema(NamedTuple):
    """Code points at a schema inside the body, by `path`, so that there is one copy to edit.

    It has no path where the body holds it as text, in another dialect, or in the keywords of an older draft.
    """

    path: list[str | int]
    value: Any


class Stub(NamedTuple):
    name: str
    identifier: str
    schema: Schema
    result: str | None
    fails: bool  # the result is a failure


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
    forced: list[str]  # the path of the tool choice, if it forces a call to one of `tools`
    owed_call: str | None  # the tool that the first reply must call; "" for any
    history: str  # the field that holds the conversation
    respelt: bool  # whether any schema has to be written out a second time
    has_dependencies: bool  # the one older keyword that has no single successor
    original: dict[str, Any] | None  # the answer's `schema` as written, and the `mappings` back to it
    tool_originals: dict[str, dict[str, Any]]
    reshapes: bool  # whether any of those has a mapping


def program_for(
    request: wire.Request,
    loop: bool,
    results: Mapping[str, str],
    failing: Container[str],
    answer_tool: str,
    originals: Mapping[str, Original],
) -> Program:
    task, body = wire.read_request(request), request.body
    layout = wire.layout_of(body, providers.target(providers.GENERIC, "", request.endpoint))
    tools = {tool.name: tool for tool in task.tools if not tool.built_in}
    carrier = tools.pop(answer_tool, None) if answer_tool else None
    answer = _tool_schema(body, carrier) if carrier else None
    if answer is None and task.output.mode != "text":
        answer = _schema(body, task.output.schema_pointer, task.output.schema)
    names = Names()
    stubs = [
        Stub(
            name,
            names.take(f"run_{re.sub(r'[^A-Za-z0-9]', '_', name)}"),
            _tool_schema(body, tool),
            results.get(name),
            name in failing,
        )
        for name, tool in tools.items()
    ]
    schemas = [schema for schema in (answer, *(stub.schema for stub in stubs)) if schema and schema is not _ANY_OBJECT]
    written = {
        name: {"schema": in_newest_draft(each.schema), "mappings": each.mappings}
        for name, each in originals.items()
        if name in tools or (answer and not name)
    }
    checked_by = [*(each.value for each in schemas), *(each["schema"] for each in written.values())]
    choice = task.tool_choice
    is_forced = stubs and choice and choice.is_forced and not (carrier and choice.name == answer_tool)
    return Program(
        body=body,
        endpoint=request.endpoint,
        stream=task.settings.stream,
        answer=answer,
        answer_tool=answer_tool if carrier else "",
        tools=stubs,
        looping=loop and bool(stubs),
        forced=pointer.split(layout.spelt(layout.choice_place)) if is_forced else [],
        owed_call=(choice.name or "") if choice and choice.is_forced and (stubs or carrier) else None,
        history=layout.turns_key,
        respelt=not all(schema.path for schema in schemas),
        has_dependencies=any("dependencies" in node for each in checked_by for node in subschemas(each).values()),
        original=written.get(""),
        tool_originals={name: each for name, each in written.items() if name},
        reshapes=any(each["mappings"] for each in written.values()),
    )


def _tool_schema(body: dict[str, Any], tool: Tool) -> Schema:
    return _schema(body, tool.schema_pointer, tool.parameters)


def _schema(body: dict[str, Any], place: str, schema: Any) -> Schema:
    if schema is None:
        return _ANY_OBJECT
    newest = in_newest_draft(schema)
    with suppress(LookupError):
        if _without_label(pointer.lookup(body, place)) == _without_label(newest):
            return Schema([int(key) if key.isdigit() else key for key in pointer.split(place)], newest)
    return Schema([], newest)


def _without_label(schema: Any) -> Any:
    return {key: schema[key] for key in schema if key not in ("$schema", "$id")} if isinstance(schema, dict) else schema
