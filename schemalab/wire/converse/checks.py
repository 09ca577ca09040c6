"""What can be wrong with a Converse body's own spelling."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.conversation.tools import Tool
from schemalab.text import jsontext
from schemalab.wire.body import edits, fault, fields, outputs, pairs, tools, turns
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.shapes import as_object

_TOOL_SHAPE = '{"toolSpec": {"name", "description", "inputSchema": {"json": SCHEMA}}}'
_OUTPUT_SHAPE = '{"type": "json_schema", "structure": {"jsonSchema": {"name", "schema": SCHEMA_AS_TEXT}}}'
_LONGEST_ID = 64
_CONFIG = "/inferenceConfig"
_CONFIG_HOMES = {
    **dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), f"{_CONFIG}/maxTokens"),
    **dict.fromkeys(("stop", "stop_sequences"), f"{_CONFIG}/stopSequences"),
    "top_p": f"{_CONFIG}/topP",
}
_CONFIG_NAMES = "maxTokens temperature topP stopSequences"
_FIELDS = fields.Fields(
    """modelId messages system inferenceConfig toolConfig outputConfig guardrailConfig additionalModelRequestFields
    additionalModelResponseFieldPaths promptVariables requestMetadata performanceConfig serviceTier""",
    _CONFIG_HOMES
    | {name: f"{_CONFIG}/{name}" for name in _CONFIG_NAMES.split()}
    | {"tools": "/toolConfig/tools", "tool_choice": "/toolConfig/toolChoice", "toolChoice": "/toolConfig/toolChoice"}
    | {"thinking": "/additionalModelRequestFields/thinking", "input": "/messages"},
    fields.typed(("messages", fault.ARRAY), ("inferenceConfig toolConfig outputConfig", fault.OBJECT)),
)
_CONFIG_FIELDS = fields.Fields(
    _CONFIG_NAMES,
    _CONFIG_HOMES,
    fields.typed(("maxTokens", fault.INTEGER), ("temperature topP", fault.NUMBER), ("stopSequences", fault.ARRAY)),
    _CONFIG,
)


def faults(layout: Layout) -> Iterator[Fault]:
    body = layout.body
    yield from fields.field_faults(layout, _FIELDS)
    yield from fields.field_faults(layout, _CONFIG_FIELDS)
    if "promptVariables" not in body:  # a stored prompt brings turns
        yield from fields.history_faults(layout, _FIELDS)
    yield from turns.bare_text_faults(layout, body, "system", "", "system")
    for place, block in layout.members(body, "system"):
        if block.get("text") == "":
            yield Fault("empty-text", place, partial(edits.splice, body["system"], block))
    yield from outputs.output_faults(layout, _output_faults)
    yield from tools.tool_faults(layout, _TOOL_SHAPE, _is_own)
    if layout.choice is None:
        yield from tools.choice_faults(layout)
    yield from turns.turn_faults(layout, _turn_faults, _id_faults)


def _is_own(tool: Tool) -> bool:
    return tool.schema_pointer.endswith("/toolSpec/inputSchema/json")


def _output_faults(layout: Layout, found: OutputField) -> Iterator[Fault]:
    schema, place = found.output.schema, found.output.schema_pointer
    if as_object(found.value).get("type") != "json_schema" and schema is None:
        yield outputs.mode_fault(layout, found, _OUTPUT_SHAPE)
    elif schema is None:
        yield Fault("no-schema", found.details_pointer, outputs.respelling(layout, found), shape=_OUTPUT_SHAPE)
    elif "structure" not in found.value:
        yield Fault("format-shape", found.pointer, outputs.respelling(layout, found), shape=_OUTPUT_SHAPE)
    elif not isinstance(schema, str):
        yield Fault("schema-not-text", place, partial(layout.put_schema, place, schema))


def _turn_faults(layout: Layout, turn: dict[str, Any], place: str) -> Iterator[Fault]:
    yield from turns.system_turn_faults(layout, turn, place, ("user", "assistant"))
    if not turn.get("content"):
        yield Fault("empty-turn", place, partial(edits.splice, layout.turns, turn))
    else:
        yield from turns.bare_text_faults(layout, turn, "content", place, "content")
    for at, block in layout.members(turn, "content", place):
        remove = partial(edits.remove_part, layout, turn, block)
        if _is_blank(block.get("text"), is_alone=len(turn["content"]) == 1):
            yield Fault("empty-text", at, remove)
        elif thought := as_object(as_object(block.get("reasoningContent")).get("reasoningText")):
            yield Fault("bad-signature" if thought.get("signature") else "no-signature", at, remove)
    for half in layout.halves(turn, place):
        yield from turns.arguments_object_faults(half, "input") if half.is_call else _result_faults(layout, half)
    settings = as_object(layout.body.get("additionalModelRequestFields"))
    kinds = {key for _, block in layout.members(turn, "content") for key in block}
    is_thinking = as_object(settings.get("thinking")).get("type") == "enabled"
    if is_thinking and "toolUse" in kinds and "reasoningContent" not in kinds and place in layout.current_turns:
        yield Fault("thinking-dropped", place, partial(settings.pop, "thinking", None))


def _is_blank(text: Any, is_alone: bool) -> bool:
    """White space passes between other blocks."""
    return isinstance(text, str) and not (text.strip() if is_alone else text)


def _result_faults(layout: Layout, result: Half) -> Iterator[Fault]:
    yield from turns.bare_text_faults(layout, result.value, "content", result.value_pointer, "content")
    for at, block in layout.members(result.value, "content", result.value_pointer):
        if not isinstance(block.get("json", {}), dict):
            mend = partial(edits.rename, block, "json", "text", jsontext.compact(block["json"]))
            yield Fault("result-not-object", f"{at}/json", mend)


def _id_faults(call: Half) -> Iterator[Fault]:
    if re.search(r"[^\w.:-]", call.id, re.ASCII):
        yield pairs.id_fault("call-id-characters", call)
    else:
        yield from pairs.long_id_faults(_LONGEST_ID, call)
