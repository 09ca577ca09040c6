"""What can be wrong with a messages body's own spelling."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.wire.body import edits, fields, outputs, pairs, tools, turns
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.messages.request import DEFAULT_MAX_TOKENS
from schemalab.wire.shapes import as_count, as_object, as_objects, as_text

_TOOL_SHAPE = '{"name", "description", "input_schema"}'
_OUTPUT_SHAPE = '{"type": "json_schema", "schema"}'
_OTHER_LIMITS = ("max_completion_tokens", "max_output_tokens")
_FOREIGN_PARTS = {"image_url": "image", "input_image": "image", "file": "document", "input_file": "document"}
_FIELDS = fields.Fields(
    """model messages system tools tool_choice max_tokens temperature top_p top_k stop_sequences stream thinking
    output_config metadata service_tier container mcp_servers context_management cache_control inference_geo speed
    diagnostics user_profile_id workspace_id anthropic_version anthropic_beta betas""",
    {"input": "/messages", "instructions": "/system", "stop": "/stop_sequences"}
    | dict.fromkeys(_OTHER_LIMITS, "/max_tokens"),
)


def faults(layout: Layout) -> Iterator[Fault]:
    yield from fields.field_faults(layout, _FIELDS)
    yield from fields.model_faults(layout)
    yield from fields.history_faults(layout, _FIELDS)
    yield from _limit_faults(layout.body)
    yield from tools.idle_choice_faults(layout)
    yield from outputs.output_faults(layout, _output_faults)
    yield from tools.tool_faults(
        layout, _TOOL_SHAPE, lambda tool: tool.spelling == "messages" or tools.is_unknown_type(tool)
    )
    yield from tools.choice_faults(layout)
    for place, block in layout.members(layout.body, "system"):
        if _is_blank(block):
            yield Fault("empty-text", place, partial(edits.splice, layout.body["system"], block))
    yield from turns.turn_faults(layout, _turn_faults, _id_faults)


def _limit_faults(body: dict[str, Any]) -> Iterator[Fault]:
    if all(body.get(name) is None for name in ("max_tokens", *_OTHER_LIMITS)):
        yield Fault("no-token-limit", "", partial(body.update, max_tokens=DEFAULT_MAX_TOKENS), count=DEFAULT_MAX_TOKENS)
    budget, limit = as_count(as_object(body.get("thinking")).get("budget_tokens")), as_count(body.get("max_tokens"))
    if budget and limit and limit <= budget:
        yield Fault("thinking-budget", "/max_tokens", partial(body.update, max_tokens=budget + limit), budget=budget)


def _output_faults(layout: Layout, found: OutputField) -> Iterator[Fault]:
    respell = outputs.respelling(layout, found)
    if found.pointer != layout.output_place:
        yield Fault("old-format-field", found.pointer, respell)
    elif as_object(found.value).get("type") != "json_schema":
        yield outputs.mode_fault(layout, found, _OUTPUT_SHAPE)
    elif found.output.schema is None:
        yield Fault("no-schema", found.details_pointer, respell, shape=_OUTPUT_SHAPE)
    elif found.details_pointer != found.pointer or found.details.keys() & {"name", "strict"}:
        yield Fault("format-shape", found.pointer, respell, shape=_OUTPUT_SHAPE)


def _turn_faults(layout: Layout, turn: dict[str, Any], place: str) -> Iterator[Fault]:
    yield from turns.system_turn_faults(layout, turn, place, turns.ROLES)
    if (role := turn.get("role")) in turns.SPEAKERS:
        yield from turns.content_type_faults(turn, place)
        if turn.get("content") in (None, "", []) and not (role == "assistant" and turn is layout.turns[-1]):
            at = place + "/content" * ("content" in turn)
            yield Fault("empty-turn", at, partial(edits.splice, layout.turns, turn))
        yield from turns.text_type_faults(layout, turn, place, "text")
        yield from turns.part_type_faults(layout, turn, place, _FOREIGN_PARTS)
        for at, block in layout.members(turn, "content", place):
            yield from _block_faults(layout, turn, block, at)
    halves = list(layout.halves(turn, place))
    for half in halves:
        if half.is_call:
            yield from turns.arguments_object_faults(half, "input")
        else:
            yield from turns.result_text_faults(half, "content", absent="")
    if any(half.is_call for half in halves) and place in layout.current_turns:
        thinks = any("thinking" in as_text(block.get("type")) for block in as_objects(turn.get("content")))
        if not thinks and layout.get("/thinking/type") == "enabled":
            yield Fault("thinking-dropped", place, partial(layout.body.pop, "thinking", None))


def _block_faults(layout: Layout, turn: dict[str, Any], block: dict[str, Any], place: str) -> Iterator[Fault]:
    remove = partial(edits.remove_part, layout, turn, block)
    if _is_blank(block) and not _is_model_s_space(turn, block):
        yield Fault("empty-text", place, remove)
    elif block.get("type") == "thinking":
        signature = as_text(block.get("signature"))
        suspicion = "bad-signature" if re.fullmatch(r"[A-Za-z0-9+/=]{64,}", signature) else "odd-signature"
        yield Fault(suspicion if signature else "no-signature", place, remove)
    elif block.get("type") == "tool_result":
        for at, inner in layout.members(block, "content", place):
            if inner.get("type") == "text" and not inner.get("text"):
                yield Fault("empty-text", at, partial(edits.splice, block["content"], inner))


def _is_blank(block: dict[str, Any]) -> bool:
    return block.get("type") == "text" and not as_text(block.get("text")).strip()


def _is_model_s_space(turn: dict[str, Any], block: dict[str, Any]) -> bool:
    """The model itself writes white space before a call and between citations, and takes it back."""
    return turn.get("role") == "assistant" and bool(block.get("text")) and len(turn["content"]) > 1


def _id_faults(call: Half) -> Iterator[Fault]:
    if re.search(r"[^\w-]", call.id, re.ASCII):
        yield pairs.id_fault("call-id-characters", call)
