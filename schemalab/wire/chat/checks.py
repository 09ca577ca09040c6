"""What can be wrong with a chat body's own spelling."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.conversation.tools import Tool
from schemalab.wire.body import fields, outputs, pairs, tools, turns
from schemalab.wire.body.fault import ARRAY, Fault, type_faults
from schemalab.wire.body.layout import Half, Layout
from schemalab.wire.body.signatures import UNCHECKED, missing_signature
from schemalab.wire.shapes import as_object

TOOL_SHAPE = '{"type": "function", "function": {"name", "description", "parameters"}}'
_OUTPUT_SHAPE = '{"type": "json_schema", "json_schema": {"name", "strict", "schema"}}'
_LONGEST_ID = 40
_NAMES = """model messages tools tool_choice parallel_tool_calls response_format max_tokens max_completion_tokens
temperature top_p n seed stop stream stream_options presence_penalty frequency_penalty logit_bias logprobs top_logprobs
user metadata store reasoning_effort service_tier modalities audio prediction web_search_options functions function_call
verbosity prompt_cache_key prompt_cache_retention prompt_cache_options safety_identifier moderation extra_body"""
_FOREIGN_PARTS = {"image": "image_url", "input_image": "image_url", "input_file": "file", "document": "file"}
_HOMES = {
    "input": "/messages",
    "stop_sequences": "/stop",
    "system": fields.SYSTEM_PROMPT,
    "instructions": fields.SYSTEM_PROMPT,
}


def faults(layout: Layout) -> Iterator[Fault]:
    own = fields.Fields(_NAMES, _HOMES | {"max_output_tokens": f"/{layout.target.facts.wire.chat_token_limit}"})
    yield from fields.field_faults(layout, own)
    if "prompt" not in layout.body:
        yield from fields.model_faults(layout)
    yield from fields.history_faults(layout, own)
    yield from _lone_field_faults(layout.body)
    yield from outputs.output_faults(layout, partial(outputs.typed_output_faults, shape=_OUTPUT_SHAPE, is_nested=True))
    yield from tools.tool_faults(layout, TOOL_SHAPE, lambda tool: _is_own(tool) or _is_legacy(tool))
    for tool in filter(_is_own, layout.tools):
        yield from outputs.misplaced_strict_faults(tool.written, tool.written["function"], tool.pointer)
    yield from tools.choice_faults(layout)
    yield from turns.turn_faults(layout, _turn_faults, _id_faults)
    yield from turns.order_faults(layout)


def _is_own(tool: Tool) -> bool:
    return tool.spelling == "chat" and tool.written.get("type") == "function"


def _is_legacy(tool: Tool) -> bool:
    return tool.pointer.startswith("/functions/")


def _id_faults(call: Half) -> Iterator[Fault]:
    yield from pairs.long_id_faults(_LONGEST_ID, call)
    if not re.fullmatch(r"[a-zA-Z0-9]{9}", call.id):
        yield pairs.id_fault("call-id-shape", call)


def _lone_field_faults(body: dict[str, Any]) -> Iterator[Fault]:
    for name, other in (("stream_options", "stream"), ("tool_choice", "tools"), ("parallel_tool_calls", "tools")):
        if body.get(name) is not None and not body.get(other):
            yield Fault("needs-another", f"/{name}", partial(body.pop, name), name=name, other=other)


def _turn_faults(layout: Layout, turn: dict[str, Any], place: str) -> Iterator[Fault]:
    yield from turns.role_faults(turn, place)
    if turn.get("tool_calls") == []:
        yield Fault("empty-calls", f"{place}/tool_calls", partial(turn.pop, "tool_calls"))
    yield from type_faults(turn, "tool_calls", place, ARRAY)
    if turn.get("role") in turns.SPEAKERS:
        yield from turns.content_type_faults(turn, place)
        yield from turns.missing_content_faults(turn, place)
        yield from turns.text_type_faults(layout, turn, place, "text")
        yield from turns.part_type_faults(layout, turn, place, _FOREIGN_PARTS)
    halves = list(layout.halves(turn, place))
    for half in halves:
        if not half.is_call:
            yield from turns.result_text_faults(half, "content")
        elif half.value.get("type") in (None, "function"):
            is_nested = isinstance(half.value.get("function"), dict)
            function, at = (half.named, half.at("function")) if is_nested else (half.value, half.pointer)
            yield from turns.arguments_text_faults(function, at)
    if first := next((half for half in halves if half.is_call), None):
        yield from _echo_faults(layout, first, place)


def _echo_faults(layout: Layout, first: Half, place: str) -> Iterator[Fault]:
    """What some servers want back with a turn's calls. Of parallel calls, only the first is signed."""
    if not as_object(as_object(first.value.get("extra_content")).get("google")).get("thought_signature"):
        mend = partial(first.value.update, extra_content={"google": {"thought_signature": UNCHECKED}})
        yield missing_signature(first, place in layout.current_turns, mend, "extra_content.google.thought_signature")
    if "reasoning_content" not in first.turn:
        yield Fault("reasoning-dropped" if place in layout.current_turns else "old-reasoning-dropped", place)
