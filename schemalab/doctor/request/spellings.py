"""Checks that the output format, the tools and `tool_choice` are spelt as this endpoint spells them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.doctor.request import edits
from schemalab.doctor.request.faults import Fault
from schemalab.doctor.request.layout import FORMAT_PLACES, Format, Layout
from schemalab.text import jsontext
from schemalab.wire.shapes import as_object, as_objects, as_text, content_text
from schemalab.wire.spelling import read_choice

_MODES = ("text", "json_object", "json_schema")
_TOOL_SHAPES = {
    "chat": '{"type": "function", "function": {"name", "description", "parameters"}}',
    "responses": '{"type": "function", "name", "description", "parameters"}',
    "messages": '{"name", "description", "input_schema"}',
}
_FORMAT_SHAPES = {
    "chat": '{"type": "json_schema", "json_schema": {"name", "strict", "schema"}}',
    "responses": '{"type": "json_schema", "name", "strict", "schema"}',
    "messages": '{"type": "json_schema", "schema"}',
}


def spelling_faults(layout: Layout) -> Iterator[Fault]:
    for found in layout.formats:
        yield from _format_faults(layout, found)
    if isinstance(entries := layout.body.get("tools"), list):
        strays = (index for index, entry in enumerate(entries) if not isinstance(entry, dict))
        yield from (
            Fault("wrong-type", f"/tools/{index}", name=f"tools[{index}]", wanted="an object") for index in strays
        )
    for tool in layout.tools:
        yield from _tool_faults(layout, tool)
    yield from _choice_faults(layout)


def _format_faults(layout: Layout, found: Format) -> Iterator[Fault]:
    endpoint, own, kind = layout.endpoint, FORMAT_PLACES[layout.endpoint], as_object(found.value).get("type")
    output, shape = _meant_output(layout, found), _FORMAT_SHAPES[endpoint]
    respell = partial(_respell_format, layout, found, output) if output else None
    name = _dotted(found.pointer)
    if endpoint in layout.target.facts.wire.schema_as_tool:
        yield Fault("no-format-field", found.pointer, respell, name=name)
    elif found.pointer == "/output_format" and endpoint == "messages":
        yield Fault("old-format-field", found.pointer, respell)
    elif found.pointer != own:
        rule = (
            "chat-format-on-responses"
            if (endpoint, found.key) == ("responses", "response_format")
            else "foreign-format"
        )
        yield Fault(rule, found.pointer, respell, name=name.partition(".")[0], own=_dotted(own))
    elif kind not in (_MODES if endpoint != "messages" else ("json_schema",)):
        yield Fault("format-type", found.pointer + "/type" * (kind is not None), respell, name=name, shape=shape)
    elif kind == "json_schema":
        yield from _schema_format_faults(layout, found, respell)
    elif found.is_nested:
        yield Fault("schema-unused", f"{found.pointer}/type", respell, kind=kind)
    elif (
        kind == "json_object"
        and not layout.continues_stored
        and not _mentions_json(layout.body.get(layout.history_field))
    ):
        rule = "json-only-in-instructions" if _mentions_json(layout.body.get("instructions")) else "json-not-mentioned"
        yield Fault(rule, found.pointer, partial(edits.add_instruction, layout, "Reply with a JSON object."))


def _schema_format_faults(layout: Layout, found: Format, respell: "partial[None] | None") -> Iterator[Fault]:
    endpoint, fields, shape = layout.endpoint, found.fields, _FORMAT_SHAPES[layout.endpoint]
    if not found.schema_pointer:
        yield Fault("no-schema", found.fields_pointer, respell, shape=shape)
    elif found.is_nested != (endpoint == "chat") or (endpoint == "messages" and fields.keys() & {"name", "strict"}):
        yield Fault("format-shape", found.pointer, respell, shape=shape)
    elif endpoint != "messages" and "name" not in fields:
        yield Fault("no-format-name", found.fields_pointer, partial(fields.update, name="answer"))
    elif endpoint == "chat" and "strict" in found.value:
        yield Fault("misplaced-strict", f"{found.pointer}/strict", partial(_move_strict, found.value, fields))
    if endpoint != "messages":
        yield from _strict_type(fields, found.fields_pointer)


def _meant_output(layout: Layout, found: Format) -> Output | None:
    """What a misspelt format plainly asks for."""
    kind = found.value if isinstance(found.value, str) else as_object(found.value).get("type")
    if found.schema_pointer:
        return found.output(layout.target)
    if "properties" in found.fields:  # a bare schema where its wrapper belongs
        return Output("json_schema", found.fields, strict=False)
    return Output("json_object") if kind in ("json", "json_object") else Output() if kind == "text" else None


def _respell_format(layout: Layout, found: Format, output: Output) -> None:
    description = found.fields.get("description") if found.schema_pointer else None
    is_overruled = found is not layout.formats[0]
    edits.remove_format(layout, found)
    if not is_overruled:
        edits.write_output(layout, output)
        if description and layout.endpoint != "messages":
            Layout(layout.body, layout.target).formats[0].fields["description"] = description


def _mentions_json(value: Any) -> bool:
    texts = [content_text(item.get("content") or item.get("output")) for item in as_objects(value)]
    return any(re.search("json", text, re.IGNORECASE) for text in (as_text(value), *texts))


def _tool_faults(layout: Layout, tool: Tool) -> Iterator[Fault]:
    entry, endpoint = tool.written, layout.endpoint
    if tool.built_in or (endpoint != "chat" and entry.get("type") not in (None, "function", "custom")):
        return
    if tool.spelling != endpoint or (endpoint == "chat" and entry.get("type") != "function"):
        mend = partial(_respell_tool, layout, tool) if tool.name else None
        yield Fault("tool-shape", tool.pointer, mend, shape=_TOOL_SHAPES[endpoint])
    elif endpoint == "chat" and "strict" in entry:
        yield Fault("misplaced-strict", f"{tool.pointer}/strict", partial(_move_strict, entry, entry["function"]))
    fields, place = as_object(entry.get("function", entry)), tool.name_pointer.removesuffix("/name")
    yield from _strict_type(fields, place)
    if not isinstance(fields.get("description", ""), str | None):
        yield Fault("wrong-type", f"{place}/description", name="description", wanted="a string")


def _strict_type(fields: dict[str, Any], place: str) -> Iterator[Fault]:
    if not isinstance(strict := fields.get("strict"), bool | None):
        mend = partial(fields.update, strict=str(strict).lower() in ("true", "1"))
        yield Fault("wrong-type", f"{place}/strict", mend, name="strict", wanted="true or false")


def _respell_tool(layout: Layout, tool: Tool) -> None:
    respelt = wire.encode(Task((), tools=(replace(tool, written=None),)), layout.target).body["tools"][0]
    tool.written.clear()
    tool.written.update(respelt)


def _move_strict(outer: dict[str, Any], inner: dict[str, Any]) -> None:
    inner.setdefault("strict", outer.pop("strict"))


def _choice_faults(layout: Layout) -> Iterator[Fault]:
    given = layout.body.get("tool_choice")
    if not isinstance(given, str | dict):
        return
    is_tool_name = any(tool.name == given for tool in layout.tools)
    choice = read_choice({"name": given} if is_tool_name and given not in ("auto", "none", "required") else given)
    kind = as_object(given).get("type")
    if kind not in (None, "function", "tool", "auto", "any", "none", "required"):
        return  # a built-in tool, or a list of allowed ones
    if choice is None:
        yield Fault(
            "choice-value", "/tool_choice", partial(layout.body.pop, "tool_choice"), value=jsontext.excerpt(given)
        )
        return
    own = wire.encode(Task((), tool_choice=choice), layout.target).body["tool_choice"]
    if own != (given if isinstance(given, str) or isinstance(own, str) else {key: given.get(key) for key in own}):
        mend = partial(layout.body.update, tool_choice=own)
        yield Fault("choice-shape", "/tool_choice", mend, own=jsontext.excerpt(own, 150))


def _dotted(place: str) -> str:
    return place[1:].replace("/", ".")
